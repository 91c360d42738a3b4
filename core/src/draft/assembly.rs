//! Puts the checks together as a task file, and shows one without its bulk data.

use super::checks::Written;
use super::choices::Choice;
use super::evidence::Input;
use crate::error::Result;
use crate::paths;
use crate::reader::{Shape, reader_named};
use crate::reading::Formats;
use crate::stored::{Filled, Stored};
use crate::task::{self, Check, Task, TaskFile, TaskName};
use crate::text::slug;
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The fields that hold an outline, rules or digests.
const BULK_FIELDS: [&str; 8] = ["expect", "rules", "rows", "anywhere", "present", "values", "sets", "assets"];
const ELIDED: &str = "(in the --task-out file)";
const LONGEST_SHOWN_FIELD: usize = 600;

/// Today's version of each view that `checks` rely on.
fn views(checks: &[&Check], compressions: &BTreeSet<&str>) -> BTreeMap<String, u64> {
    let formats = checks.iter().flat_map(|check| check.with_alternatives()).filter_map(|check| check.format.as_deref());
    let later = compressions.iter().filter(|name| !Formats::BASE.contains(name)).filter_map(|name| reader_named(name));
    let mut found: BTreeMap<String, u64> =
        later.map(|own| (own.descriptor().name.to_owned(), own.descriptor().version.into())).collect();
    for own in formats.filter_map(reader_named).map(|reader| reader.descriptor()) {
        let members = Formats::BASE.into_iter().filter(|_| own.shape == Shape::Archive);
        let all = [own.name].into_iter().chain(own.refines).chain(members).filter_map(reader_named);
        found.extend(all.map(|reader| (reader.descriptor().name.to_owned(), reader.descriptor().version.into())));
    }
    found
}

/// The application, and the file that the edit is in.
fn default_name(application: &str, first: &Check) -> String {
    let path = first.target.spelling();
    let stem = if paths::extension(path).is_some() { paths::stem(path) } else { "" };
    let (application, file) = (slug(application, 24), slug(stem, 32));
    let is_telling = !file.is_empty() && file != application && !paths::is_hidden(path);
    let name = slug(&format!("{application} {}", if is_telling { &file } else { &first.id }), 48);
    if task::is_name(&name) { name } else { "task".into() }
}

/// `None` if there is no goal.
pub fn task(input: &Input<'_>, written: Written, choices: &[Choice]) -> Result<Option<Task>> {
    let Written { checks, parts, mut assets, compressions, .. } = written;
    let Some(first) = checks.iter().find(|check| !check.is_guard()) else { return Ok(None) };
    let wording = &input.wording;
    let kept: Vec<&Check> = checks.iter().filter(|check| wording.guards || !check.is_guard()).collect();
    let is_read = |name: &str| {
        kept.iter()
            .flat_map(|own| own.with_alternatives())
            .any(|own| own.kind.document_edit().is_some_and(|own| own.0 == name))
    };
    assets.retain(|name, asset| !matches!(asset, task::Asset::Document(_)) || is_read(name));
    let settled = |own: &Choice| task::Choice {
        id: Filled(own.id.clone()),
        question: Filled(own.question.clone()),
        pinned: own.pinned,
    };
    let file = TaskFile {
        version: Some(task::VERSION.into()),
        name: TaskName(wording.name.map_or_else(|| default_name(&input.application, first), str::to_owned)),
        prompt: Filled(
            wording.prompt.filter(|prompt| !prompt.trim().is_empty()).unwrap_or(task::PLACEHOLDER_PROMPT).into(),
        ),
        views: views(&kept, &compressions),
        readers: Vec::new(),
        parts,
        // A default that frees something may quote a file that is not shipped.
        choices: choices.iter().filter(|own| own.pinned || own.pinned_by_default).map(settled).collect(),
        checks: checks
            .into_iter()
            .filter(|check| wording.guards || !check.is_guard())
            .map(|check| check.spelled().source)
            .collect(),
        assets,
    };
    Task::parse(file.write()).map(Some)
}

/// A check or a task without its bulk data.
pub fn shown(source: &Value) -> Value {
    Value::object(source.members().map(|(key, value)| {
        let is_long = || value.to_string().len() > LONGEST_SHOWN_FIELD;
        match key {
            "checks" => (key, Value::array(value.items().iter().map(shown))),
            "table" if value.is_container() => (key, shown(value)),
            _ if BULK_FIELDS.contains(&key) => (key, ELIDED.into()),
            "changes" | "absent" | "files" | "renamed" | "except" | "others" | "only_folders" if is_long() => {
                (key, ELIDED.into())
            }
            _ => (key, value.clone()),
        }
    }))
}
