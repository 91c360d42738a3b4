//! A task's proof, worded for the report and the studio.

use crate::output::progress;
use deskcap_computer::authoring::prove::{Attempt, Outcome, Proof, ProofStatus, TaskProof};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::{Pictures, Task};
use deskcap_core::text::capitalised;
use deskcap_core::text::printable;
use deskcap_exporters::manifest::{self, Manifest};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct Shown {
    task: String,
    pub is_proven: bool,
    reasons: Vec<String>,
    /// Whether it is proven as far as it can be without its application.
    is_proven_on_files: bool,
    scores: [Score; 4],
    groups: Vec<Group>,
    not_tried: Vec<String>,
}

#[derive(Serialize)]
struct Group {
    title: &'static str,
    is_open: bool,
    attempts: Vec<Tried>,
}

#[derive(Serialize)]
struct Score {
    figure: String,
    label: &'static str,
    is_met: bool,
}

#[derive(Serialize)]
struct Tried {
    what: String,
    outcome: &'static str,
    /// A class of the theme.
    tone: &'static str,
    details: Vec<String>,
    pictures: Option<Pictures>,
    choice: Option<String>,
}

/// The proofs in a `proof.json`, or in a bundle's. With a task, only the one that is of that very task; without
/// one, they must be of the capture that has this digest.
pub(super) fn read(path: &Path, task: Option<&Task>, capture_digest: &str) -> Result<Vec<Shown>> {
    let file = if path.is_dir() { path.join(deskcap_computer::authoring::prove::FILE) } else { path.to_owned() };
    let bytes = std::fs::read(&file).map_err(|error| Error::io(format!("read {}", to_text(&file)), error))?;
    let proof = Proof::parse(&bytes, &file)?;
    if task.is_none() {
        check_capture(&file, capture_digest)?;
    }
    let fits = |own: &&TaskProof| task.is_none_or(|task| task.digest() == own.task_sha256);
    let shown: Vec<Shown> = proof.tasks.iter().filter(fits).map(Shown::from).collect();
    match task.filter(|_| shown.is_empty()) {
        None => Ok(shown),
        Some(task) => Err(Error::new(
            Code::InvalidArgument,
            format!("{} is no proof of the task {} as it is now", to_text(&file), task.name),
            "Export the task again, and run `deskcap prove` on that bundle.",
        )),
    }
}

/// A proof does not name its capture, but the bundle that it lies in does.
fn check_capture(proof: &Path, capture_digest: &str) -> Result<()> {
    let beside = std::fs::read(proof.with_file_name(manifest::FILE)).unwrap_or_default();
    let name = to_text(proof);
    match serde_json::from_slice::<Manifest>(&beside) {
        Ok(bundle) if bundle.capture_sha256 != capture_digest => {
            let message = format!("{name} is the proof of a bundle that was exported from another capture");
            let next_step = "Name the proof in a bundle of this capture, or the capture that this one came from.";
            return Err(Error::new(Code::InvalidArgument, message, next_step));
        }
        Ok(_) => {}
        Err(_) => progress(&format!("note: {name} lies in no bundle, so only --task could tie it to this capture.")),
    }
    Ok(())
}

impl From<&TaskProof> for Shown {
    fn from(proof: &TaskProof) -> Self {
        let counts = &proof.counts;
        let share = |part: usize, whole: usize, label| Score {
            figure: if whole == 0 { "None".into() } else { format!("{part} of {whole}") },
            label,
            is_met: part == whole,
        };
        let group = |title, is_open, attempts: Vec<&Attempt>| Group {
            title,
            is_open,
            attempts: attempts.into_iter().map(tried).collect(),
        };
        let states = |fits: fn(&&Attempt) -> bool| proof.states.iter().filter(fits).collect();
        let groups = [
            group("States that were misjudged", true, states(|own| !own.as_expected)),
            group("Attempts in the application", true, proof.attempts.iter().collect()),
            group(
                "States that were judged rightly",
                false,
                states(|own| own.as_expected && own.outcome != Outcome::LeftFree),
            ),
            group("Changes that are left free", false, states(|own| own.outcome == Outcome::LeftFree)),
        ];
        Self {
            task: printable(&proof.task),
            is_proven: proof.verdict == ProofStatus::Proven,
            is_proven_on_files: proof.verdict == ProofStatus::ProvenOnFiles,
            reasons: proof.reasons.iter().map(|reason| printable(reason)).collect(),
            scores: [
                share(counts.replays_passed, counts.replays, "replays passed"),
                share(counts.right_states_passed, counts.right_states, "right states passed"),
                share(counts.wrong_caught, counts.wrong_attempts, "wrong attempts caught"),
                share(counts.wrong_states_caught, counts.wrong_states, "wrong states caught"),
            ],
            groups: groups.into_iter().filter(|own| !own.attempts.is_empty()).collect(),
            not_tried: proof.not_tried.iter().map(|line| printable(line)).collect(),
        }
    }
}

fn tried(attempt: &Attempt) -> Tried {
    let (outcome, tone) = match (attempt.outcome, attempt.as_expected) {
        (Outcome::Passed, true) => ("Passed", "good"),
        (Outcome::Passed, false) => ("Missed", "bad"),
        (Outcome::Failed, true) => ("Caught", "good"),
        (Outcome::Failed, false) => ("Failed", "bad"),
        (Outcome::SameContent, _) => ("Harmless", ""),
        (Outcome::SavedNothing, _) => ("Saved nothing", ""),
        (Outcome::LeftFree, _) => ("Free", ""),
        (Outcome::Diverged, _) => ("Diverged", "bad"),
        (Outcome::Restored, _) => ("Restored", "good"),
        (Outcome::NotRestored, _) => ("Not restored", "bad"),
        (Outcome::Undecided, _) => ("Undecided", "warn"),
    };
    let same = (attempt.outcome == Outcome::SameContent).then(|| "It passed, and saved the same content.".to_owned());
    Tried {
        what: printable(&if attempt.description.split(' ').next().is_some_and(|own| own.contains(['.', '/'])) {
            attempt.description.clone()
        } else {
            capitalised(&attempt.description)
        }),
        outcome,
        tone,
        choice: attempt.choice.clone(),
        pictures: attempt.pictures.clone().filter(Pictures::are_inline),
        details: same.into_iter().chain(attempt.remarks()).map(|line| printable(&line)).collect(),
    }
}
