//! Drafts a task from a demonstration. `docs/drafting.md` gives the method.
//!
//! ```text
//! evidence ─> changes ─> meaning ─> choices ─> checks ─> self_test
//!                           │
//!                         rules
//! ```
//!
//! Each stage uses only those before it, and every guess is one of the `rules`.

mod assembly;
mod changes;
mod checks;
mod choices;
mod commands;
mod episode;
mod evidence;
mod meaning;
mod notes;
mod overruling;
mod report;
mod rules;
mod self_test;

pub use changes::Sort;
pub use choices::{Choice, Settler};
pub use episode::LIVE_CHOICE;
pub use evidence::{Input, Wording};
pub use overruling::Noise;
pub use report::{FileReport, ValueReport};
pub use rules::{RULES, Rule};
pub use self_test::SelfTest;

use crate::capture::{Limitation, Notes};
use crate::error::{Code, Error, Result};
use crate::phrase;
use crate::task::{self, Task, Verdict};
use crate::text::{list_some, nearest};
use crate::value::Value;
use changes::{FileChanges, Happened};
use checks::{EITHER_ACCEPTED, Written};
use choices::Plan;
use episode::Ending;
use evidence::{Evidence, State};
use meaning::{Lens, Meaning};
use rules::Class;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The size of a draft that a model can read at ease.
const SHOWN_BYTES: usize = 24_000;
/// So many choices are tried against the other right attempts.
const TRIED_CHOICES: usize = 32;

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
    /// The task without its bulk data. `None` if nothing changed.
    #[serde(rename = "task")]
    pub shown_task: Option<Value>,
    /// The guards that were left out of the task on request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guards: Vec<Value>,
    pub choices: Vec<Choice>,
    /// On request, the reason of each rule that decided a change.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rules: BTreeMap<&'static str, &'static str>,
    pub self_test: SelfTest,
    pub notes: Vec<Limitation>,
    #[serde(skip)]
    pub task: Option<Task>,
    /// Whether another right attempt has another result, and not just other noise.
    #[serde(skip)]
    pub has_alternatives: bool,
    #[serde(skip)]
    background_rules: BTreeSet<&'static str>,
}

#[derive(Clone, Default, Serialize)]
pub struct Checkpoints {
    pub seed: String,
    pub end: String,
}

/// A plan and its checks, with the files that have no guard.
type Planned = (Plan, Written, Vec<String>);

/// Frees each choice about the way of doing something that another right attempt does otherwise.
fn plan(evidence: &Evidence<'_>, meaning: &Meaning, wrongs: &[&State<'_>]) -> Planned {
    let planned = |shown_free: &[String]| {
        let plan = Plan::new(evidence, meaning, shown_free);
        let (written, unguarded) = checks::write(evidence, meaning, &plan, wrongs);
        let failures: usize = evidence.other_ends.iter().map(|other| checks::failures_on(&written, other).len()).sum();
        ((plan, written, unguarded), failures)
    };
    let (mut shown_free, (mut best, mut fewest)) = (Vec::new(), planned(&[]));
    let is_open = |choice: &&Choice| choice.is_about_the_way && choice.pinned && choice.settled_by == Settler::Default;
    let open: Vec<String> =
        best.0.choices.iter().filter(is_open).take(TRIED_CHOICES).map(|choice| choice.id.clone()).collect();
    // All are freed, and then each that need not be is pinned again, since one check may rest on several.
    if fewest > 0
        && !open.is_empty()
        && let (freest, failures) = planned(&open)
        && failures < fewest
    {
        (shown_free, best, fewest) = (open.clone(), freest, failures);
    }
    for id in shown_free.clone() {
        let others: Vec<String> = shown_free.iter().filter(|other| **other != id).cloned().collect();
        if let (stricter, failures) = planned(&others)
            && failures <= fewest
        {
            (shown_free, best) = (others, stricter);
        }
    }
    best
}

impl Input<'_> {
    pub fn draft(&self) -> Result<Draft> {
        if let Some(name) = self.wording.name.filter(|name| !task::is_name(name)) {
            let next_step = format!("Choose one of {}.", task::NAME_RULE);
            return Err(Error::new(Code::InvalidTask, format!("{name:?} cannot be the name of a task"), next_step));
        }
        if let Some(id) = self.wording.pinned.iter().find(|id| self.wording.freed.contains(id)) {
            return Err(Error::new(Code::Usage, format!("the choice {id} is both pinned and freed"), "Give it once."));
        }
        let commands = self.wording.commands.filter(|own| !own.readers().is_empty());
        commands.map(|own| commands::try_out(self, own)).transpose()?;
        let (mut evidence, ending) = (Evidence::new(self), Ending::of(self));
        let mut changes = FileChanges::new(&evidence);
        if ending.is_all_that_counts(|| Meaning::new(&evidence, &changes, &[])) {
            let (application, wrongs) = (String::new(), self.wrongs.clone());
            evidence =
                Evidence::new(&Input { ends: vec![self.seed], resaves: Vec::new(), wrongs, application, ..*self });
            changes = FileChanges::new(&evidence);
        }
        let passing = |draft: &Draft| -> Vec<usize> {
            let passes =
                |wrong: &State<'_>| draft.task.as_ref().is_some_and(|task| task.grade(wrong).result != Verdict::Failed);
            (0..evidence.wrongs.len()).filter(|at| passes(&evidence.wrongs[*at])).collect()
        };
        let mut draft = self.attempt(&evidence, &changes, &ending, &[])?;
        let missed: Vec<&State<'_>> = passing(&draft).into_iter().map(|at| &evidence.wrongs[at]).collect();
        if !missed.is_empty() {
            draft = self.attempt(&evidence, &changes, &ending, &missed)?;
            if let Some(at) = passing(&draft).first() {
                let next_step = match self.wording.freed {
                    [] => "Compare it with the end by `deskcap diff`. If they differ only in noise, in how a text is \
                           stored or in a further file, leave it out and write that check by hand."
                        .into(),
                    _ => phrase!["A choice that you freed may be what tells them apart, so try without ", Free, "."],
                };
                return Err(Error::new(
                    Code::TaskNotValid,
                    format!("no check tells wrong state number {} from the right ones", at + 1),
                    next_step,
                ));
            }
        }
        if let Some((commands, task)) = commands.zip(draft.task.as_mut()) {
            *task = commands::declare(self, commands, task)?;
            draft.shown_task = Some(assembly::shown(&task.source));
        }
        let ids = || draft.choices.iter().map(|choice| choice.id.as_str());
        match evidence.answers.keys().find(|id| !ids().any(|known| known == *id)) {
            Some(id) => {
                let next_step = match nearest(id, ids()) {
                    Some(meant) => format!("Did you mean {meant}?"),
                    None if draft.choices.is_empty() => "This draft has no choices, so leave it out.".to_owned(),
                    None => format!("Name one of {}.", list_some(ids())),
                };
                Err(Error::new(Code::UnknownChoice, format!("the draft has no choice {id:?}"), next_step))
            }
            None => Ok(draft),
        }
    }

    /// One draft. Whatever tells the `missed` wrong states from the end is kept.
    fn attempt(
        &self,
        evidence: &Evidence<'_>,
        changes: &FileChanges,
        ending: &Ending,
        missed: &[&State<'_>],
    ) -> Result<Draft> {
        let (meaning, mut notes) = (Meaning::new(evidence, changes, missed), Notes::default());
        let (mut plan, mut written, unguarded) = plan(evidence, &meaning, missed);
        notes::on_files(&meaning, &plan, &mut notes);
        notes.list("guard_dropped", "These files have no guard, as their content is not known", unguarded);
        checks::accept_alternatives(evidence, &mut written, &mut notes)?;
        checks::settle_roles(evidence, &mut written, &mut notes);
        plan.choices.extend(ending.write(self, evidence, &mut written));
        let apart = written.checks.iter().filter(|check| check.is_guard() && !self.wording.guards);
        let guards = apart.map(|check| assembly::shown(&check.clone().spelled().source)).collect();
        let task = assembly::task(self, written, &plan.choices)?;
        match &task {
            Some(task) if task.goals().all(|goal| goal.kind.episode_file().is_some()) => {}
            Some(_) => notes::on_fairness(evidence, &meaning, &plan, &mut notes),
            None if notes.has("unreadable_view") || notes.has("unchecked_change") => {}
            None if notes.has("set_aside") || meaning.scopes.iter().any(|scope| scope.all().next().is_some()) => {
                notes.add(
                    "no_change",
                    "Files changed, but no change is taken to be the task. Pinning a choice makes it one.",
                );
            }
            None => notes.add(
                "no_change",
                "Nothing that a check could hold differs between the seed and the end. Was the work saved?",
            ),
        }
        let ((files, file_count), known) = (report::of_files(&meaning, &plan), &meaning.inventory.files);
        let paths = known.iter().filter(|file| file.class.answer != Class::Aside).flat_map(|file| {
            let moved = if let Happened::MovedTo(new) = &file.change.happened { Some(new) } else { None };
            [&file.change.path].into_iter().chain(moved).map(|path| (path.as_str(), file.role))
        });
        Ok(Draft {
            operation: "describe_desktop_application_task",
            predicate_type: "deskcap.desktop-application-task",
            application: self.application.clone(),
            owned_paths: self.ownership.owned_paths(paths),
            checkpoints: None,
            withheld_files: Vec::new(),
            files,
            file_count,
            shown_task: task.as_ref().map(|task| assembly::shown(&task.source)),
            guards,
            rules: BTreeMap::new(),
            self_test: task.as_ref().map(|task| SelfTest::run(evidence, &meaning, &plan, task)).unwrap_or_default(),
            background_rules: report::background_rules(&meaning, &plan),
            choices: plan.choices,
            has_alternatives: notes.has(EITHER_ACCEPTED),
            notes: notes.0,
            task,
        })
    }

    /// How the first end differs from the seed, with noise marked as a draft would mark it: in the user's documents and
    /// records, and in whatever else `matters`.
    pub fn contrast(&self, matters: impl Fn(&str) -> bool) -> Vec<FileReport> {
        let mut evidence = Evidence::new(self);
        evidence.has_edit = false;
        let meaning = Meaning::through(Lens::Usual, &evidence, &FileChanges::new(&evidence), &[]).with_all_in_scope();
        let plan = Plan::new(&evidence, &meaning, &[]);
        let is_listed = |file: &meaning::File| {
            file.change.is_changed() && (file.class.answer <= Class::Store || matters(&file.change.path))
        };
        let files = meaning.files().zip(&plan.files).filter(|((file, _), _)| is_listed(file));
        files.flat_map(|((file, scope), plan)| report::of_file(file, scope, plan)).collect()
    }
}

impl Draft {
    /// For a draft without a task.
    pub fn why_no_task(&self) -> String {
        self.notes.iter().map(|note| note.message.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Adds the reason of each rule that decided a change.
    pub fn explain(&mut self) {
        let used = self.files.iter().flat_map(|file| file.values.iter().map(|value| value.rule).chain([file.rule]));
        let used: BTreeSet<&str> = used.chain(self.background_rules.iter().copied()).collect();
        self.rules =
            RULES.iter().filter(|rule| used.contains(rule.name)).map(|rule| (rule.name, rule.reason)).collect();
    }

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
            self.choices.sort_by_key(|choice| !choice.pinned);
            self.choices.truncate(4 * limit + 12);
            if let (Some(shown), Some(task), ..=8) = (&mut self.shown_task, &self.task, limit) {
                for key in ["checks", "parts", "choices"]
                    .into_iter()
                    .filter(|key| shown.field(key).items().len() > 4 * limit + 4)
                    .collect::<Vec<_>>()
                {
                    *shown =
                        shown.with(key, Value::array(shown.field(key).items().iter().take(4 * limit + 4).cloned()));
                }
                if shown.field("checks").items().len() < task.checks.len() {
                    *shown = shown.with("check_count", task.checks.len());
                }
            }
        }
    }
}
