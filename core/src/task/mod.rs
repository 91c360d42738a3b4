//! The task file, and grading a set of files against it.

mod check;
mod file;
mod found;
mod grade;
mod judge;
pub mod kinds;
mod parse;
mod score;
mod target;
mod wording;

pub use check::{Check, Role};
pub use file::{Asset, Assets, Choice, DEFAULT_PART, PLACEHOLDER_PROMPT, Part, Task, TaskFile, VERSION};
pub use file::{NAME_RULE, TaskName, is_name};
pub use found::{Found, Verdict};
pub use grade::Grader;
pub use kinds::{Count, Kind};
pub use score::{CheckResult, Grade, PartResult};
pub use target::Target;
