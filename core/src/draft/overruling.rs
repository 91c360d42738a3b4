//! Overrules the draft: turns a change that it left as noise into a check.

use super::{FileReport, Sort, ValueReport};
use crate::error::{Code, Error, Result};
use crate::outline::Rules;
use crate::pointer::Pointer;
use crate::reading::{Files, Formats};
use crate::task::{Check, Verdict, grade_checks};
use crate::value::Value;

#[derive(Clone)]
pub struct Noise {
    path: String,
    format: Option<&'static str>,
    /// Empty for the whole file.
    pointer: String,
    is_removal: bool,
}

type Fields = Vec<(&'static str, Value)>;

/// The text of an element that has nothing else.
fn plain_text(value: &Value) -> Option<String> {
    let element = value.as_element().filter(|own| own.attributes().count() + own.elements().count() == 0)?;
    Some(element.text()).filter(|text| !text.is_empty())
}

impl Noise {
    /// One value of the file, or else all of it.
    pub fn new(file: &FileReport, value: Option<&ValueReport>) -> Self {
        Self {
            path: file.path.clone(),
            format: file.format,
            pointer: value.map(|value| value.pointer.clone()).unwrap_or_default(),
            is_removal: value.is_some_and(|value| value.change == Sort::Removed),
        }
    }

    /// The narrowest check that fails on the seed and passes at the end.
    pub fn check(&self, id: &str, seed: &dyn Files, end: &dyn Files) -> Result<Check> {
        let formats = self.format.map_or(Formats::All, Formats::Forced);
        let (before, after) = (seed.read(&self.path, formats), end.read(&self.path, formats));
        let [old, new] =
            [&before, &after].map(|reading| reading.as_ref().and_then(|own| own.view.clone()).unwrap_or_default());
        let pointer = Pointer::parse(&self.pointer).ok().filter(|_| !self.pointer.is_empty());
        let changed = if self.is_removal { &old } else { &new };
        let value = pointer.and_then(|pointer| pointer.resolve(changed).ok().flatten().cloned());
        let at = || ("pointer", self.pointer.as_str().into());
        let narrow: Option<Fields> = value.map(|value| {
            if self.pointer.starts_with("/lines/") {
                let count = new.field("lines").items().iter().filter(|line| **line == value).count();
                vec![("kind", "line_count".into()), ("exact", value), ("equals", count.into())]
            } else if self.is_removal {
                vec![("kind", "value_absent".into()), at()]
            } else if let Some(text) = plain_text(&value) {
                vec![("kind", "text_equals".into()), at(), ("value", text.into())]
            } else {
                vec![("kind", "value_equals".into()), at(), ("value", value)]
            }
        });
        let whole = || match &after {
            Some(reading) => {
                vec![("kind", "unchanged".into()), ("expect", Rules::default().outline(reading).to_value())]
            }
            None => vec![("kind", "file_absent".into())],
        };
        let format = self.format.or(after.as_ref().and_then(|reading| reading.document_format.or(reading.format)));
        let parsed = |own: Fields| {
            let common = [("id", id.into()), ("file", self.path.as_str().into())];
            let fields = common.into_iter().chain(format.map(|format| ("format", format.into()))).chain(own);
            Check::parse(&Value::object(fields), 0).ok()
        };
        let gives =
            |check: &Check, files, verdict| grade_checks([check], files).iter().all(|own| own.result == verdict);
        let mut candidates = narrow.into_iter().chain(std::iter::once_with(whole)).filter_map(parsed);
        candidates.find(|check| gives(check, seed, Verdict::Failed) && gives(check, end, Verdict::Passed)).ok_or_else(
            || {
                let message = format!("no check can tell this change of {} from the seed", self.path);
                Error::new(Code::TaskNotValid, message, "Leave it off. The guards and the other checks still apply.")
            },
        )
    }
}
