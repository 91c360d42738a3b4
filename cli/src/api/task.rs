use super::Result;
use deskcap_core::task::{self, Verdict};
use deskcap_readers::files::{Folder, parse_task, read_task};
use std::path::Path;

/// A prompt, and the checks that grade it.
///
/// ```
/// let task = deskcap::Task::from_json(
///     r#"{"name": "manifest", "prompt": "Make Cargo.toml.", "checks": [{"kind": "file_present", "file": "Cargo.toml"}]}"#,
/// )?;
/// assert_eq!(task.grade(".")?.reward(), Some(1));
/// assert_eq!(task.grade("src")?.reward(), Some(0));
/// # Ok::<(), deskcap::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Task(pub(crate) task::Task);

impl Task {
    /// Reads and validates a task file.
    pub fn open(file: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(read_task(file.as_ref())?))
    }

    /// Validates the text of a task file.
    pub fn from_json(text: &str) -> Result<Self> {
        Ok(Self(parse_task(text.as_bytes(), "that was given")?))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        self.0.file_text()
    }

    /// Writes its file by rename, so that an earlier one is never left in part.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        Ok(deskcap_computer::write_whole(file.as_ref(), self.to_json())?)
    }

    /// Its name in a bundle.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What the agent is asked to do.
    pub fn prompt(&self) -> &str {
        &self.0.prompt
    }

    /// Grades a home directory, in which nothing changes.
    pub fn grade(&self, home: impl AsRef<Path>) -> Result<Grade> {
        Ok(Grade(self.0.grade(&Folder::open(home.as_ref())?)))
    }
}

/// The result of grading. It serialises as the JSON of `deskcap check`.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Grade(pub(crate) task::Grade);

impl Grade {
    /// 1 if every check passed, and 0 if one failed. It is `None` if a fault left the task undecided.
    pub fn reward(&self) -> Option<u8> {
        self.0.reward
    }

    /// The weighted share of the parts that are done, or 0 if something was harmed. It is `None` as the reward is.
    pub fn score(&self) -> Option<f64> {
        self.0.score
    }

    /// A sentence for each check that did not pass, with what it expected and what it found.
    pub fn failures(&self) -> Vec<String> {
        let failed = self.0.checks.iter().filter(|check| check.result != Verdict::Passed);
        failed.map(|check| format!("{}: expected {}, and found {}", check.file, check.expected, check.found)).collect()
    }
}
