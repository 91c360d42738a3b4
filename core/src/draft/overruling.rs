//! Overrules the draft: turns a change that it left as noise into a check.

use super::changes::Sort;
use super::report::{FileReport, ValueReport};
use crate::error::{Code, Error, Result};
use crate::files::Files;
use crate::outline::Rules;
use crate::pointer::Pointer;
use crate::reading::{Formats, Reading};
use crate::task::kinds::*;
use crate::task::{Check, Target, Task};
use crate::value::Value;

#[derive(Clone)]
pub struct Noise {
    path: String,
    format: Option<&'static str>,
    /// Empty for the whole file.
    pointer: String,
    is_removal: bool,
}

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

    fn narrowest(&self, old: &Value, new: &Value) -> Option<Kind> {
        let pointer = Pointer::parse(&self.pointer).ok().filter(|_| !self.pointer.is_empty())?;
        let value = pointer.resolve(if self.is_removal { old } else { new }).ok()??.clone();
        Some(match (value.as_str(), plain_text(&value)) {
            (Some(line), _) if self.pointer.starts_with("/lines/") => {
                let count = new.field("lines").items().iter().filter(|other| **other == value).count();
                Kind::LineCount(LineCount { test: LineTest::Exact(Line(line.into())), count: Count::exactly(count) })
            }
            _ if self.is_removal => Kind::ValueAbsent(ValueAbsent { pointer }),
            (_, Some(value)) => {
                Kind::TextEquals(TextAt { pointer, value, normalize_whitespace: false, text_attribute: None })
            }
            _ => Kind::ValueEquals(ValueEquals { pointer, value, tolerance: None }),
        })
    }

    /// The narrowest check for `task` that fails on the seed and passes at the end.
    pub fn check(&self, id: &str, task: &Task, seed: &dyn Files, end: &dyn Files) -> Result<Check> {
        let formats = self.format.map_or(Formats::All, Formats::Forced);
        let [before, after] =
            [seed, end].map(|files| files.read_views(&self.path, formats, &task.views).map(Reading::folded));
        let [old, new] =
            [&before, &after].map(|reading| reading.as_ref().and_then(|own| own.view.clone()).unwrap_or_default());
        let whole = || match &after {
            Some(reading) => Kind::ContentEquals(Outline { rules: None, expect: Rules::default().outline(reading) }),
            None => Kind::FileAbsent,
        };
        let format = self.format.or(after.as_ref().and_then(Reading::best_format));
        let check =
            |kind| Check { id: id.to_owned(), ..Check::new(Target::File(self.path.clone()), format, kind) }.spelled();
        let mut candidates = self.narrowest(&old, &new).into_iter().chain(std::iter::once_with(whole)).map(check);
        candidates.find(|check| !task.grader(seed).passes(check) && task.grader(end).passes(check)).ok_or_else(|| {
            let message = format!("no check can tell this change of {} from the seed", self.path);
            Error::new(Code::TaskNotValid, message, "Leave it off. The guards and the other checks still apply.")
        })
    }
}
