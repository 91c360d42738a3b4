//! How a check came out, and what it found.

use crate::pointer::PointerError;
use crate::reader::ViewError;
use crate::text::{counted, list_some, shorten};
use crate::value::Value;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The grader could not read something. It is never a score.
    Undecided,
    Failed,
}

#[derive(Clone, Debug)]
pub enum Found {
    NoFile,
    NoFolder,
    Exists(String),
    SeveralFiles(Vec<String>),
    Unread(ViewError),
    /// The pointer names nothing.
    Nothing,
    NoArray,
    Unfollowed(PointerError),
    BinaryEntry,
    Value(Value),
    NoText(Value),
    NotAnArray(Value),
    NotText,
    Count(usize, &'static str),
    AllOfThem,
    NoneOfThem,
    MissingLines(Vec<String>),
    UnwantedLines(Vec<String>),
    NoTable(String),
    NoColumn {
        table: String,
        column: String,
    },
    NoOtherChange,
    AsExpected,
    /// The first place that is not as expected, in words.
    Difference(String),
    /// What each alternative of an `any_of` found.
    Alternatives(Vec<Found>),
    /// What was found, and why the check may have looked in the wrong way.
    Hinted(Box<Found>, Hint),
    Illustrated(Box<Found>, Box<Pictures>),
}

/// PNG pictures of a picture or a sound that is too far off, each as a `data:` address.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct Pictures {
    pub expected: String,
    pub found: String,
    pub difference: String,
}

const PNG_ADDRESS: &str = "data:image/png;base64,";

impl Pictures {
    /// A stored proof could hold any address, and a page must load none.
    pub fn are_inline(&self) -> bool {
        [&self.expected, &self.found, &self.difference].iter().all(|address| address.starts_with(PNG_ADDRESS))
    }

    pub fn new(pictures: [Vec<u8>; 3]) -> Self {
        let [expected, found, difference] = pictures.map(|png| format!("{PNG_ADDRESS}{}", BASE64_STANDARD.encode(png)));
        Self { expected, found, difference }
    }
}

#[derive(Clone, Debug)]
pub enum Hint {
    PathHasTilde,
    NeedsFormat(&'static str),
    NeedsVersion(&'static str, u32),
}

pub(super) fn shown(value: &Value) -> String {
    shorten(&value.to_string(), 300).into_owned()
}

pub(super) fn quoted<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    list_some(lines.into_iter().map(|line| shown(&line.into())))
}

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFile => write!(out, "no such file"),
            Self::NoFolder => write!(out, "no such folder"),
            Self::Exists(path) => write!(out, "{path} exists"),
            Self::SeveralFiles(paths) => write!(out, "several files fit the pattern: {}", list_some(paths)),
            Self::Unread(error) => write!(out, "the file is {error}"),
            Self::Nothing => write!(out, "nothing"),
            Self::NoArray => write!(out, "no array"),
            Self::Unfollowed(error) => write!(out, "{error}"),
            Self::BinaryEntry => write!(out, "a binary entry, which has no view"),
            Self::Value(value) => write!(out, "{}", shown(value)),
            Self::NoText(value) => write!(out, "{}, which has no text", shown(value)),
            Self::NotAnArray(value) => write!(out, "{}, which is not an array", shown(value)),
            Self::NotText => write!(out, "a file that is not text"),
            Self::Count(count, noun) => write!(out, "{}", counted(*count, noun)),
            Self::AllOfThem => write!(out, "all of them"),
            Self::NoneOfThem => write!(out, "none of them"),
            Self::MissingLines(lines) => write!(out, "no line {}", quoted(lines.iter().map(String::as_str))),
            Self::UnwantedLines(lines) => write!(out, "the line {}", quoted(lines.iter().map(String::as_str))),
            Self::NoTable(name) => write!(out, "no table {name}"),
            Self::NoColumn { table, column } => write!(out, "no column {column} in {table}"),
            Self::NoOtherChange => write!(out, "no other change"),
            Self::Illustrated(found, _) => write!(out, "{found}"),
            Self::AsExpected => write!(out, "just that"),
            Self::Difference(words) => write!(out, "{words}"),
            Self::Alternatives(all) => {
                let mut found: Vec<String> = all.iter().take(8).map(Self::to_string).collect();
                found.dedup();
                write!(out, "{}", found.join("; or "))
            }
            Self::Hinted(found, Hint::PathHasTilde) => {
                write!(out, "{found}; a check's path starts at the home, so leave out the ~/")
            }
            Self::Hinted(found, Hint::NeedsVersion(format, version)) => {
                write!(out, "{found}; the pointer needs \"views\": {{\"{format}\": {version}}} in a task of format 2")
            }
            Self::Hinted(found, Hint::NeedsFormat(format)) => {
                write!(out, "{found}; the pointer needs \"format\": \"{format}\"")
            }
        }
    }
}

impl Serialize for Found {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

pub(super) struct Judgement {
    pub verdict: Verdict,
    pub found: Found,
}

impl Judgement {
    pub fn of(passed: bool, found: Found) -> Self {
        Self { verdict: if passed { Verdict::Passed } else { Verdict::Failed }, found }
    }

    /// It passes if there is no `difference`, and `found` is then what it says.
    pub fn unless(difference: Option<String>, found: Found) -> Self {
        Self::of(difference.is_none(), difference.map_or(found, Found::Difference))
    }
}
