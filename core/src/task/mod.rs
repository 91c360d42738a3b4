//! The task file, and grading a set of files against it.

mod assets;
mod check;
pub mod commands;
mod file;
mod found;
mod grade;
mod illustration;
mod judge;
mod parse;
mod revision;
mod score;
mod target;
mod wording;

pub use assets::{Asset, Assets};
pub use check::{Check, Role, kinds};
pub use file::{Choice, DEFAULT_PART, PLACEHOLDER_PROMPT, Part, Task, TaskFile};
pub use file::{NAME_RULE, TaskName, is_name};
pub use found::{Found, Pictures, Verdict};
pub use grade::Grader;
pub use illustration::Illustration;
pub use kinds::{Count, Kind};
pub use revision::{Revision, Setting};
pub use score::{CheckResult, Grade, PartResult};
pub use target::Target;

pub const VERSION: u32 = 2;
