//! The task file, and grading a set of files against it.

mod check;
pub mod commands;
mod file;
mod found;
mod grade;
mod illustration;
mod judge;
pub mod kinds;
mod parse;
mod score;
mod target;
mod wording;

pub use check::{Check, Role};
pub use file::{Asset, Assets, Choice, DEFAULT_PART, PLACEHOLDER_PROMPT, Part, Task, TaskFile, VERSION};
pub use file::{NAME_RULE, TaskName, is_name};
pub use found::{Found, Pictures, Verdict};
pub use grade::Grader;
pub use illustration::Illustration;
pub use kinds::{Count, Kind};
pub use score::{CheckResult, Grade, PartResult};
pub use target::Target;
