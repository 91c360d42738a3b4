//! Drafts a task from a demonstration. The task says two things: the edit is there, and nothing else of the user's
//! was harmed. `docs/tasks.md` gives the method.

mod analysis;
mod checks;
mod choice;
mod contrast;
mod edits;
mod fairness;
mod files;
mod guard;
mod intent;
mod keys;
mod looks;
mod mutation;
mod noise;
mod overruling;
mod prompt;
mod quotes;
mod report;
mod signs;
mod structure;
mod survey;
mod writing;

pub use edits::Sort;
pub use mutation::SelfTest;
pub use overruling::Noise;
pub use report::{FileReport, ValueReport};

use crate::capture::{Limitation, Notes};
use crate::error::{Code, Error, Result};
use crate::reading::Files;
use crate::roles::Ownership;
use crate::task::{self, CheckResult, Task, Verdict, grade_checks};
use crate::value::Value;
use choice::{Choice, is_convincing};
use files::{Class, Inventory};
use prompt::Prompt;
use serde::Serialize;
use writing::Written;

/// The size of a draft that a model can read at ease.
const SHOWN_BYTES: usize = 24_000;

/// How many documents are searched for text that an edit may have copied.
const SEARCHED_DOCUMENTS: usize = 100;

pub struct Input<'a> {
    pub seed: &'a dyn Files,
    /// The demonstration, then any other right attempts. Never empty.
    pub ends: Vec<&'a dyn Files>,
    /// The seed, saved with no change.
    pub resaves: Vec<&'a dyn Files>,
    pub wrongs: Vec<&'a dyn Files>,
    pub ownership: &'a Ownership,
    pub application: String,
    pub prompt: Option<&'a str>,
    pub name: Option<&'a str>,
    /// Whether the guards go into the task, or are listed apart.
    pub guards: bool,
}

#[derive(Serialize)]
pub struct Draft {
    pub operation: &'static str,
    pub predicate_type: &'static str,
    pub application: String,
    pub owned_paths: Vec<String>,
    pub checkpoints: Option<Checkpoints>,
    pub withheld_files: Vec<String>,
    pub files: Vec<FileReport>,
    pub file_count: usize,
    /// The task without its guards' bulk data. `None` if nothing changed.
    #[serde(rename = "task")]
    pub shown_task: Option<Value>,
    /// The guards that were left out of the task on request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guards: Vec<Value>,
    pub self_test: SelfTest,
    pub notes: Vec<Limitation>,
    #[serde(skip)]
    pub task: Option<Task>,
}

#[derive(Default, Serialize)]
pub struct Checkpoints {
    pub seed: String,
    pub end: String,
}

impl Input<'_> {
    pub fn draft(&self) -> Result<Draft> {
        if let Some(name) = self.name.filter(|name| !task::is_name(name)) {
            let next_step = format!("Choose one of {}.", task::NAME_RULE);
            return Err(Error::new(Code::InvalidTask, format!("{name:?} cannot be the name of a task"), next_step));
        }
        let prompt = Prompt::new(self.prompt.unwrap_or_default());
        let first = self.attempt(&prompt, &[])?;
        let passing = |draft: &Draft| -> Vec<usize> {
            let passes = |at: &usize| {
                draft.task.as_ref().is_some_and(|task| task.grade(self.wrongs[*at]).result != Verdict::Failed)
            };
            (0..self.wrongs.len()).filter(passes).collect()
        };
        let missed: Vec<&dyn Files> = passing(&first).into_iter().map(|at| self.wrongs[at]).collect();
        if missed.is_empty() {
            return Ok(first);
        }
        let second = self.attempt(&prompt, &missed)?;
        match passing(&second).first() {
            None => Ok(second),
            Some(at) => Err(Error::new(
                Code::TaskNotValid,
                format!("no check tells wrong state number {} from the right ones", at + 1),
                "Compare it with the end by `deskcap diff`; if they differ only in noise, it is not wrong.",
            )),
        }
    }

    /// One draft. Whatever tells the `missed` wrong states from the end is kept.
    fn attempt(&self, prompt: &Prompt, missed: &[&dyn Files]) -> Result<Draft> {
        let survey = |nothing_else| {
            let mut notes = Notes::default();
            let inventory = self.inventory(prompt, nothing_else, missed, &mut notes);
            (choice::choose(&inventory.changed, prompt, !missed.is_empty()), inventory, notes)
        };
        let (mut choices, mut inventory, mut notes) = survey(false);
        // If the signs hid the only edit that the prompt accounts for, the task is about the zoom or the like.
        if !is_convincing(&inventory.changed, &choices, prompt) {
            let again = survey(true);
            if is_convincing(&again.1.changed, &again.0, prompt) || choices.iter().all(Choice::is_none) {
                (choices, inventory, notes) = again;
            }
        }

        let mut written = self.write(&inventory, &choices, prompt, missed, &mut notes)?;
        self.drop_unfair_checks(&mut written, &mut notes);
        let task = self.task(&written)?.filter(|task| task.grade(self.seed).result == Verdict::Failed);
        let mut self_test = SelfTest::default();
        match &task {
            Some(task) => {
                let mut checked = Vec::new();
                for (file, choice) in inventory.changed.iter().zip(&choices) {
                    let analysis = &file.analysis;
                    checked.extend(choice.edits(analysis).map(|judged| (analysis, judged)));
                    self_test.run(task, self.ends[0], analysis, choice.edits(analysis), file.class <= Class::Store);
                }
                let texts = std::cell::LazyCell::new(|| self.seed_texts(&inventory));
                let is_in_seed = |text: &str| texts.iter().any(|document| document.contains(text));
                fairness::review(&checked, &is_in_seed, prompt, &mut notes);
            }
            None if notes.has("unreadable_view") => {}
            None => notes.add(
                "no_change",
                "Nothing that a check could hold differs between the seed and the end. Was the work saved?",
            ),
        }

        let files = self.file_reports(&inventory, &choices);
        Ok(Draft {
            operation: "describe_desktop_application_task",
            predicate_type: "deskcap.desktop-application-task",
            application: self.application.clone(),
            owned_paths: self.ownership.owned_paths(inventory.files().map(|(path, _)| (path, self.role(path)))),
            checkpoints: None,
            withheld_files: Vec::new(),
            file_count: files.len(),
            files,
            shown_task: task
                .as_ref()
                .map(|task| task.source.with("checks", Value::array(task.checks.iter().map(Written::shown)))),
            guards: if self.guards { Vec::new() } else { written.guards.iter().map(Written::shown).collect() },
            self_test,
            notes: notes.0,
            task,
        })
    }

    /// Removes each check that a right attempt fails.
    fn drop_unfair_checks(&self, written: &mut Written, notes: &mut Notes) {
        for (number, end) in (1..).zip(&self.ends) {
            let results = grade_checks(written.checks.iter().chain(&written.guards), *end);
            for CheckResult { id, found, .. } in results.into_iter().filter(|check| check.result != Verdict::Passed) {
                notes.add(
                    "dropped_check",
                    format!("The check {id} was dropped, as right attempt {number} fails it: {found}."),
                );
                written.remove(&id);
            }
        }
    }

    /// The user's documents and records in the seed, where they are text.
    fn seed_texts(&self, inventory: &Inventory) -> Vec<String> {
        let documents = inventory.files().filter(|(_, class)| *class <= Class::Store).take(SEARCHED_DOCUMENTS);
        documents.filter_map(|(path, _)| String::from_utf8(self.seed.bytes(path).ok()??).ok()).collect()
    }
}

impl Draft {
    /// Shortens the lists until the draft is of a size to be read. The task file is never cut.
    pub fn fit(&mut self) {
        for limit in [40, 20, 12, 8, 4, 2, 1, 0] {
            if serde_json::to_string(self).map_or(0, |json| json.len()) <= SHOWN_BYTES {
                return;
            }
            self.files.truncate(4 * limit + 4);
            self.files
                .iter_mut()
                .for_each(|file| file.values.truncate(if file.noise.is_some() { limit / 4 } else { limit }));
            self.guards.truncate(4 * limit + 4);
            self.notes.truncate(4 * limit + 8);
            if let (Some(shown), Some(task), ..=8) = (&mut self.shown_task, &self.task, limit) {
                let checks = Value::array(shown.field("checks").items().iter().take(4 * limit + 4).cloned());
                if checks.items().len() < task.checks.len() {
                    *shown = shown.with("checks", checks).with("check_count", task.checks.len());
                }
            }
        }
    }
}
