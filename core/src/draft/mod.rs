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
mod keys;
mod looks;
mod mutation;
mod noise;
mod prompt;
mod report;
mod signs;
mod structure;
mod survey;
mod writing;

pub use edits::Sort;
pub use mutation::SelfTest;
pub use report::{FileReport, ValueReport};

use crate::capture::{Limitation, Notes};
use crate::error::{Code, Error, Result};
use crate::reading::Files;
use crate::roles::Ownership;
use crate::task::{Task, Verdict, grade_checks};
use crate::value::Value;
use choice::Choice;
use files::Class;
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
        let is_found = |choices: &[Choice], inventory: &files::Inventory| {
            let mut chosen =
                inventory.changed.iter().zip(choices).filter(|(_, choice)| !matches!(choice, Choice::None(_)));
            chosen.any(|(file, choice)| {
                file.class <= Class::Store
                    || file.analysis.meant().any(|judged| judged.explained)
                    || choice::names_edit(file, choice, prompt)
            })
        };
        if !is_found(&choices, &inventory) {
            let again = survey(true);
            if is_found(&again.0, &again.1) || choices.iter().all(|choice| matches!(choice, Choice::None(_))) {
                (choices, inventory, notes) = again;
            }
        }

        let mut written = self.write(&inventory, &choices, prompt, missed, &mut notes)?;
        for (number, end) in (1..).zip(&self.ends) {
            let failed = grade_checks(written.checks.iter().chain(&written.guards), *end)
                .into_iter()
                .filter(|result| result.result != Verdict::Passed);
            for result in failed {
                let message = format!(
                    "The check {} was dropped, as right attempt {number} fails it: {}.",
                    result.id, result.found
                );
                notes.add("dropped_check", message);
                written.remove(&result.id);
            }
        }
        let task = self.task(&written)?.filter(|task| task.grade(self.seed).result == Verdict::Failed);
        let mut self_test = SelfTest::default();
        let mut checked = Vec::new();
        for (file, choice) in inventory.changed.iter().zip(&choices) {
            let edits = || {
                file.analysis
                    .edits
                    .iter()
                    .enumerate()
                    .filter(|(at, judged)| choice.takes(*at, judged))
                    .map(|(_, judged)| judged)
            };
            checked.extend(edits().map(|judged| (&file.analysis, judged)));
            if let Some(task) = &task {
                self_test.run(task, self.ends[0], &file.analysis, edits(), file.class <= Class::Store);
            }
        }
        match &task {
            Some(_) => {
                let changed = inventory.changed.iter().map(|file| (&file.analysis.path, file.class));
                let documents = changed
                    .chain(inventory.unchanged.iter().map(|(path, class)| (path, *class)))
                    .filter(|(_, class)| *class <= Class::Store);
                let texts = std::cell::LazyCell::new(|| {
                    let bytes =
                        documents.take(SEARCHED_DOCUMENTS).filter_map(|(path, _)| self.seed.bytes(path).ok()?);
                    bytes.filter_map(|bytes| String::from_utf8(bytes).ok()).collect::<Vec<_>>()
                });
                fairness::review(
                    &checked,
                    &|text| texts.iter().any(|document| document.contains(text)),
                    prompt,
                    &mut notes,
                );
            }
            None if notes.has("unreadable_view") => {}
            None => notes.add(
                "no_change",
                "Nothing that a check could hold differs between the seed and the end. Was the work saved?",
            ),
        }

        let mut files: Vec<FileReport> =
            inventory.changed.iter().zip(&choices).map(|(file, choice)| report::file_report(file, choice)).collect();
        files.extend(inventory.set_aside.iter().map(|(path, role, reason)| {
            let change = report::change_word(self.seed.exists(path) == Ok(true), self.ends[0].exists(path) == Ok(true));
            FileReport {
                path: path.clone(),
                role: *role,
                format: None,
                change,
                noise: Some((*reason).to_owned()),
                values: Vec::new(),
                value_count: 0,
            }
        }));
        files.sort_by_key(|file| file.noise.is_some());
        Ok(Draft {
            operation: "describe_desktop_application_task",
            predicate_type: "deskcap.desktop-application-task",
            application: self.application.clone(),
            owned_paths: self.owned_paths(&inventory),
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
