//! The changes that an author makes to a drafted task without editing its file.

use super::{Check, Task};
use crate::error::{Code, Error, Result};
use crate::value::{Number, Value};
use serde::{Deserialize, Serialize};

/// A check with more values than this is one to edit in the file.
const MOST_SETTINGS: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "revision", rename_all = "snake_case")]
pub enum Revision {
    /// Gives one of a check's [`Setting`]s a new value.
    Set {
        check: String,
        label: String,
        text: String,
    },
    Part {
        id: String,
        description: String,
        weight: f64,
    },
    /// Adds a choice that is answered with no.
    LeaveFree {
        id: String,
        question: String,
    },
}

/// A value or a tolerance of a check.
#[derive(Clone, Serialize)]
pub struct Setting {
    pub label: String,
    pub text: String,
    #[serde(skip)]
    is_number: bool,
    /// From the top of the task.
    #[serde(skip)]
    keys: Vec<String>,
}

fn replaced(value: &Value, keys: &[String], new: &Value) -> Value {
    let Some((key, rest)) = keys.split_first() else { return new.clone() };
    match value.as_array() {
        Some(items) => Value::array(
            items
                .iter()
                .enumerate()
                .map(|(at, own)| if at.to_string() == *key { replaced(own, rest, new) } else { own.clone() }),
        ),
        None => value.with(key, replaced(value.field(key), rest, new)),
    }
}

fn refusal(message: String, next_step: &str) -> Error {
    Error::new(Code::InvalidArgument, message, next_step)
}

impl Setting {
    pub fn all_of(task: &Task, check: &Check) -> Vec<Self> {
        let Some(at) = task.checks.iter().position(|own| own.id == check.id) else { return Vec::new() };
        let (at, source, mut found) =
            (at.to_string(), task.source.field("checks").items().get(at).unwrap_or(&check.source), Vec::new());
        let mut add = |label: &str, keys: &[&str], value: &Value| {
            let (is_number, keys) =
                (matches!(value, Value::Number(_)), keys.iter().map(|key| (*key).to_owned()).collect());
            let text = value.as_str().map(str::to_owned).or_else(|| is_number.then(|| value.to_string()));
            found.extend(text.map(|text| Setting { label: label.into(), text, is_number, keys }));
        };
        for key in ["value", "exact", "contains", "equals", "at_least", "at_most"] {
            add(&key.replace('_', " "), &["checks", &at, key], source.field(key));
        }
        if matches!(source.field("value"), Value::Number(_)) && check.kind.name() == "value_equals" {
            add("tolerance", &["checks", &at, "tolerance"], source.get("tolerance").unwrap_or(&0_u64.into()));
        }
        for (line, value) in source.field("lines").items().iter().enumerate() {
            add(
                &if line == 0 { "text".into() } else { format!("text {}", line + 1) },
                &["checks", &at, "lines", &line.to_string()],
                value,
            );
        }
        source.field("where").members().for_each(|(key, value)| add(key, &["checks", &at, "where", key], value));
        source
            .field("record")
            .field("fields")
            .members()
            .for_each(|(key, value)| add(key, &["checks", &at, "record", "fields", key], value));
        // A picture or a sound is held to within a number.
        let asset = source.field("asset").as_str().unwrap_or_default();
        let holds = task.source.field("assets").field(asset).field("document").field("holds");
        for change in source
            .field("changes")
            .items()
            .iter()
            .filter_map(Value::as_str)
            .filter(|own| matches!(holds.field(own), Value::Number(_)))
        {
            let label =
                format!("tolerance for {}", change.trim_start_matches("document").trim_start_matches([' ', '/']));
            add(&label, &["assets", asset, "document", "holds", change], holds.field(change));
        }
        found.truncate(MOST_SETTINGS);
        found
    }
}

impl Revision {
    pub fn applied_to(&self, task: &Task) -> Result<Task> {
        let gone = |what: &str| refusal(format!("the task has no {what}"), "Look at the task as it is now.");
        task.respelled(match self {
            Self::Set { check, label, text } => {
                let mut settings =
                    task.checks.iter().filter(|own| own.id == *check).flat_map(|own| Setting::all_of(task, own));
                let setting = settings
                    .find(|own| own.label == *label)
                    .ok_or_else(|| gone(&format!("{label} in the check {check}")))?;
                let unparsed = || refusal(format!("{text:?} is not a number"), "Write one such as 12 or 0.5.");
                let value = if setting.is_number {
                    Number::parse(text.trim()).ok_or_else(unparsed)?.into()
                } else {
                    text.as_str().into()
                };
                replaced(&task.source, &setting.keys, &value)
            }
            Self::Part { id, description, weight } => {
                let parts = task.source.field("parts").items();
                let at = parts
                    .iter()
                    .position(|own| own.field("id").as_str() == Some(id))
                    .ok_or_else(|| gone(&format!("part {id}")))?;
                let part = parts[at].with("description", description.trim()).with("weight", Number::from_f64(*weight));
                replaced(&task.source, &["parts".into(), at.to_string()], &part)
            }
            Self::LeaveFree { id, question } => {
                let others =
                    task.source.field("choices").items().iter().filter(|own| own.field("id").as_str() != Some(id));
                let choice = Value::object([
                    ("id", id.as_str().into()),
                    ("question", question.as_str().into()),
                    ("pinned", false.into()),
                ]);
                task.source.with("choices", Value::array(others.cloned().chain([choice])))
            }
        })
    }
}
