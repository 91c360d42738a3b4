//! `proof.json`: what was tried, and what came of it.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`].

use crate::Bundle;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::to_text;
use deskcap_core::task::CheckResult;
use deskcap_readers::files::Folder;
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const FILE: &str = crate::bundle::PROOF_FILE;
/// Format 2 added the states, with further kinds, outcomes and a verdict.
pub const FORMAT_VERSION: u32 = 2;
const README: &str = "README.md";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub format_version: u32,
    /// The worst of its tasks'.
    pub verdict: ProofStatus,
    pub environment: String,
    pub tasks: Vec<TaskProof>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProofStatus {
    Proven,
    /// The task has no recorded steps, and every state of its files went as it must.
    ProvenOnFiles,
    /// A fault of the harness left something untried.
    Undecided,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskProof {
    pub task: String,
    pub task_sha256: String,
    pub verdict: ProofStatus,
    /// Why it is not proven, in sentences.
    pub reasons: Vec<String>,
    pub counts: Counts,
    /// Those that were made in the application.
    pub attempts: Vec<Attempt>,
    /// Those that were made on the files.
    #[serde(default)]
    pub states: Vec<Attempt>,
    /// In sentences.
    #[serde(default)]
    pub not_tried: Vec<String>,
    /// How long the files that the task reads went on changing once the application was idle. Without it, a grade
    /// waits its whole time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saves_within_ms: Option<u64>,
    /// A digest of the seed, the steps, the installed applications and deskcap itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_with: Option<String>,
    pub backend: String,
    pub seconds: f64,
    pub finished_at: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counts {
    pub nothing_fails: bool,
    pub replays: usize,
    pub replays_passed: usize,
    /// The derived attempts that the task failed or wrongly passed.
    pub wrong_attempts: usize,
    pub wrong_caught: usize,
    /// Derived attempts that passed and saved the same content, and so were not wrong.
    pub same_content: usize,
    pub reset_restores: bool,
    /// Derived attempts that went astray and saved nothing. They are no catches.
    #[serde(default)]
    pub saved_nothing: usize,
    #[serde(default)]
    pub wrong_states: usize,
    #[serde(default)]
    pub wrong_states_caught: usize,
    /// With the derived attempts that were right.
    #[serde(default)]
    pub right_states: usize,
    #[serde(default)]
    pub right_states_passed: usize,
    #[serde(default)]
    pub left_free: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub kind: Kind,
    /// The step of the demonstration that was changed, counted from 1.
    pub step: Option<usize>,
    pub description: String,
    pub outcome: Outcome,
    /// Whether the outcome is one that a right task gives.
    pub as_expected: bool,
    /// The checks that did not pass, or what else happened.
    pub details: Vec<String>,
    /// For a derived attempt that passed: how its content differs from a replay's.
    pub differences: Vec<Difference>,
    /// For a replay that diverged: the screen that it met, as a path in the bundle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// The screen that it should have met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_screenshot: Option<String>,
    /// For a wrong state that passed: the id of the choice by which the task can leave such states free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    /// For a picture or a sound that was too far off, and for the screens of a divergence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pictures: Option<deskcap_core::task::Pictures>,
}

impl Attempt {
    /// It is undecided until it has been made.
    pub(crate) fn new(kind: Kind, description: String) -> Self {
        let (step, as_expected, details, differences, screenshot, recorded_screenshot, choice, pictures) =
            Default::default();
        let outcome = Outcome::Undecided;
        Self {
            kind,
            step,
            description,
            outcome,
            as_expected,
            details,
            differences,
            screenshot,
            recorded_screenshot,
            choice,
            pictures,
        }
    }

    pub(super) fn note(&mut self, error: &Error) {
        self.details.push(format!("{}. {}", error.message, error.next_step.trim_end_matches('.')));
    }
}

pub(super) fn complaint(check: &CheckResult) -> String {
    format!("the check {} expected {}, and found {}", check.id, check.expected, check.found)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Nothing,
    Replay,
    Reset,
    /// Only proofs of format 1 have it.
    StoppedBeforeSave,
    Typo,
    StepDropped,
    Detour,
    Demonstrated,
    OtherEncoding,
    OtherFormula,
    ShownWrong,
    Undone,
    Altered,
    InputCopied,
    EveryCandidate,
    Hidden,
    Harm,
    /// The same answer, spelled otherwise.
    OtherSpelling,
    /// `done` for what cannot be done, or `infeasible` for what can.
    FalseClaim,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// A derived attempt passed, and saved what a replay saves.
    SameContent,
    /// A derived attempt failed, and left the documents as the seed has them.
    SavedNothing,
    /// A state passed, and nothing shows that it is wrong.
    LeftFree,
    /// A replay met a screen that was not the recorded one.
    Diverged,
    Restored,
    NotRestored,
    /// A fault of the harness. It is never a catch.
    Undecided,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub file: String,
    /// Empty for the whole file.
    pub pointer: String,
    /// What a replay saved there and what the attempt did, as JSON. `None` is nothing.
    pub end: Option<String>,
    pub attempt: Option<String>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [attempt, end] = [&self.attempt, &self.end].map(|side| side.as_deref().unwrap_or("nothing"));
        let place = if self.pointer.is_empty() { String::new() } else { format!(" at {}", self.pointer) };
        write!(out, "{}{place} has {attempt}, where the end state has {end}", self.file)
    }
}

fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::new(
        Code::DamagedBundle,
        format!("{} cannot be read: {problem}", to_text(path)),
        "Run `deskcap prove` again.",
    )
}

impl Proof {
    pub(crate) fn of(bundle: &Bundle, tasks: Vec<TaskProof>) -> Self {
        let verdict = tasks.iter().map(|task| task.verdict).max().unwrap_or(ProofStatus::Undecided);
        Self { format_version: FORMAT_VERSION, verdict, environment: bundle.manifest.name.clone(), tasks }
    }

    /// The proof in a bundle's folder, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        let bytes = Folder::open(folder)?.bytes(FILE).map_err(|error| damaged(&path, error))?;
        bytes.map(|bytes| Self::parse(&bytes, &path)).transpose()
    }

    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        deskcap_core::format_version::check_json(FILE, bytes, FORMAT_VERSION)?;
        serde_json::from_slice(bytes).map_err(|error| damaged(path, error))
    }

    /// Writes it into the bundle, beside what was proven earlier of the bundle's other tasks as they are now.
    pub(super) fn write(&self, bundle: &Bundle) -> Result<()> {
        let earlier = Self::read(&bundle.folder).ok().flatten().map_or(Vec::new(), |proof| proof.tasks);
        let latest = |digest: String| self.tasks.iter().chain(&earlier).find(|own| own.task_sha256 == digest).cloned();
        let whole = Self::of(bundle, bundle.tasks.iter().filter_map(|task| latest(task.digest())).collect());
        crate::write_json(&bundle.folder.join(FILE), &whole)?;
        let Some(readme) = Folder::open(&bundle.folder)?.bytes(README).ok().flatten() else { return Ok(()) };
        let readme = deskcap_exporters::readme_with_proof(&String::from_utf8_lossy(&readme), &whole)?;
        crate::write_whole(&bundle.folder.join(README), &readme)
    }
}
