//! The task file, and grading a set of files against it.

mod fields;
mod grade;
mod judge;
mod parse;

pub use grade::{CheckResult, Grade, Verdict, grade_checks};

use crate::outline::{Node, Query, Rules};
use crate::pointer::{Pointer, Selector};
use crate::value::Value;

pub const VERSION: u32 = 1;
/// What a draft without `--prompt` holds, and an export refuses.
pub const PLACEHOLDER_PROMPT: &str = "REPLACE: say what the agent is to do, as the user would ask for it.";

/// Completes "must be".
pub const NAME_RULE: &str = "up to 64 lowercase letters, digits and single hyphens, and not \"smoke\"";

/// An agentenv bundle has a task `smoke` of its own.
pub fn is_name(name: &str) -> bool {
    crate::text::is_portable_name(name) && name != "smoke"
}

#[derive(Clone, Debug)]
pub struct Task {
    pub name: String,
    pub prompt: String,
    pub checks: Vec<Check>,
    /// The file as it was read, which is also how it is written.
    pub source: Value,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub id: String,
    pub target: Target,
    /// The reader to use. Without one, only the base formats apply.
    pub format: Option<String>,
    pub kind: Kind,
    pub source: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File(String),
    /// The one file whose name fits, among those not excepted.
    Pattern {
        pattern: String,
        except: Vec<String>,
        /// Text that the file holds, in any letter case.
        containing: Option<String>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Count {
    Equals(u64),
    AtLeast(u64),
    AtMost(u64),
}

#[derive(Clone, Debug)]
pub enum Kind {
    File { present: bool },
    Lines { lines: Vec<String>, present: bool },
    LineCount { text: String, whole: bool, count: Count },
    ValueEquals { pointer: Pointer, value: Value, tolerance: Option<f64> },
    ValueAbsent { pointer: Pointer },
    Text { pointer: Pointer, value: String, whole: bool, normalize_whitespace: bool, attribute: Option<String> },
    MemberCount { pointer: Pointer, matching: Option<Selector>, count: Count },
    Rows { table: String, filter: Value, count: Count },
    RecordCount { rules: Box<Rules>, query: Box<Query>, count: Count },
    Unchanged { rules: Box<Rules>, expected: Box<Node> },
}

impl Task {
    /// Each field of a check on a line of its own, so that the file can be read and edited and bulk data stays one line.
    pub fn file_text(&self) -> String {
        let members = |holder: &Value, indent: &str| {
            let members = holder.members().filter(|(key, _)| *key != "checks");
            members.map(|(key, value)| format!("{indent}{}: {value}", Value::from(key))).collect::<Vec<_>>().join(",\n")
        };
        let checks = self.checks.iter().map(|check| format!("    {{\n{}\n    }}", members(&check.source, "      ")));
        let checks = checks.collect::<Vec<_>>().join(",\n");
        format!("{{\n{},\n  \"checks\": [\n{checks}\n  ]\n}}\n", members(&self.source, "  "))
    }

    /// The same for any layout of the same file.
    pub fn digest(&self) -> String {
        crate::text::sha256(self.source.to_string().as_bytes())
    }
}

impl Kind {
    fn pointer(&self) -> Option<&Pointer> {
        match self {
            Self::ValueEquals { pointer, .. }
            | Self::ValueAbsent { pointer }
            | Self::Text { pointer, .. }
            | Self::MemberCount { pointer, .. } => Some(pointer),
            _ => None,
        }
    }
}

impl Count {
    fn holds(self, found: usize) -> bool {
        let found = found as u64;
        match self {
            Self::Equals(count) => found == count,
            Self::AtLeast(count) => found >= count,
            Self::AtMost(count) => found <= count,
        }
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Equals(count) => write!(out, "exactly {count}"),
            Self::AtLeast(count) => write!(out, "at least {count}"),
            Self::AtMost(count) => write!(out, "at most {count}"),
        }
    }
}

impl Target {
    /// The path, or the pattern.
    pub fn spelling(&self) -> &str {
        match self {
            Self::File(path) | Self::Pattern { pattern: path, .. } => path,
        }
    }
}

impl Check {
    /// What it wants, in words.
    pub fn expectation(&self) -> String {
        judge::expectation(&self.kind)
    }

    pub fn is_guard(&self) -> bool {
        matches!(self.kind, Kind::Unchanged { .. })
    }
}
