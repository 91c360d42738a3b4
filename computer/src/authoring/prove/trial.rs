//! One attempt at a task, on a computer of its own.

use super::derive;
use super::difference::differences;
use super::record::{Attempt, Kind, Outcome};
use crate::authoring::replay::{self, Deviation};
use crate::authoring::saved::{Saved, save};
use crate::{Bundle, Call, Episode, Spec, settle};
use deskcap_core::diff::between;
use deskcap_core::error::{Code, Result};
use deskcap_core::reading::Formats;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_core::task::{Grade, Task, Verdict};
use deskcap_readers::Input;
use deskcap_readers::recording::Recording;
use std::sync::OnceLock;

pub struct Prover<'a> {
    pub bundle: &'a Bundle,
    pub task: &'a Task,
    pub recording: &'a Recording,
    pub spec: Spec,
    pub call: &'a Call,
    pub backend: OnceLock<&'static str>,
}

pub enum Trial<'a> {
    Nothing,
    Replay(usize),
    Reset,
    /// With what the replays saved.
    Derived(Deviation, &'a [Saved]),
}

/// What a replay that passed has shown.
pub struct Replayed {
    pub end: Saved,
    /// The step after which the task first passed.
    pub save: usize,
}

fn note_grade(attempt: &mut Attempt, grade: &Grade) {
    // A failed check outweighs an undecided one in a grade, but a catch must not rest on a file that was not read.
    attempt.outcome = match grade.result {
        _ if grade.checks.iter().any(|check| check.result == Verdict::Undecided) => Outcome::Undecided,
        Verdict::Passed => Outcome::Passed,
        _ => Outcome::Failed,
    };
    attempt.pictures = grade.checks.iter().find_map(|check| check.pictures.clone());
    let unpassed = grade.checks.iter().filter(|check| check.result != Verdict::Passed);
    attempt.details.extend(
        unpassed.map(|check| format!("the check {} expected {}, and found {}", check.id, check.expected, check.found)),
    );
}

impl Prover<'_> {
    /// Fails only if the proof cannot go on. A fault of the harness gets a second try, and then leaves it undecided.
    pub fn run(&self, trial: &Trial<'_>) -> Result<(Attempt, Option<Replayed>)> {
        let mut tried = self.try_once(trial)?;
        if tried.0.outcome == Outcome::Undecided {
            tried = self.try_once(trial)?;
        }
        self.call.report(&format!("{}: {}", tried.0.description, tried.0.result()));
        Ok(tried)
    }

    fn try_once(&self, trial: &Trial<'_>) -> Result<(Attempt, Option<Replayed>)> {
        let ((kind, description), step) = match trial {
            Trial::Nothing => ((Kind::Nothing, "did nothing".into()), None),
            Trial::Replay(number) => ((Kind::Replay, format!("replay {number}")), None),
            Trial::Reset => ((Kind::Reset, "reset after a replay".into()), None),
            Trial::Derived(own, _) => (derive::label(&self.recording.demonstration.steps, own), Some(own.step() + 1)),
        };
        let (outcome, details, differences) = (Outcome::Undecided, Vec::new(), Vec::new());
        let mut attempt = Attempt {
            kind,
            step,
            description,
            outcome,
            as_expected: false,
            details,
            differences,
            pictures: None,
            screenshot: None,
        };
        let ran = Episode::start(self.spec.clone(), self.call.silent()).and_then(|mut episode| {
            self.backend.get_or_init(|| episode.desktop.backend());
            self.on(&mut episode, trial, &mut attempt)
        });
        self.call.proceed()?;
        let replayed = match ran {
            Ok(replayed) => replayed,
            // No computer has ever started, or the demonstration is damaged: the error says it better than a proof.
            Err(error) if self.backend.get().is_none() || error.code == Code::DamagedDemonstration => {
                return Err(error);
            }
            Err(error) => {
                let has_diverged = error.code == Code::Diverged && matches!(kind, Kind::Replay);
                attempt.outcome = if has_diverged { Outcome::Diverged } else { Outcome::Undecided };
                attempt.details = vec![format!("{}. {}", error.message, error.next_step.trim_end_matches('.'))];
                None
            }
        };
        attempt.as_expected = match kind {
            Kind::Replay => attempt.outcome == Outcome::Passed,
            _ => matches!(attempt.outcome, Outcome::Failed | Outcome::SameContent | Outcome::Restored),
        };
        Ok((attempt, replayed))
    }

    fn on(&self, episode: &mut Episode, trial: &Trial<'_>, attempt: &mut Attempt) -> Result<Option<Replayed>> {
        let mut saving_step = None;
        match trial {
            Trial::Nothing => {}
            Trial::Reset => return self.reset(episode, attempt).map(|()| None),
            Trial::Derived(deviation, _) => {
                replay::replay(episode, self.recording, Some(deviation), |_, _| Ok(()))?;
            }
            Trial::Replay(number) => {
                let passes =
                    |episode: &Episode| episode.hosting(self.task).grade(&episode.desktop).result == Verdict::Passed;
                let watch = |episode: &Episode, at: usize| {
                    if *number == 1 && at > 0 && saving_step.is_none() && passes(episode) {
                        saving_step = Some(at - 1);
                    }
                    Ok(())
                };
                match replay::replay(episode, self.recording, None, watch) {
                    Ok(true) => {}
                    Ok(false) => attempt.details.push("the screen after the last step was not the recorded one".into()),
                    Err(error) if error.code == Code::Diverged => {
                        attempt.screenshot = self.keep_screen(episode, *number).ok();
                        return Err(error);
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        note_grade(attempt, &episode.grade(self.task, settle::QUIET)?.grade);
        if attempt.outcome != Outcome::Passed {
            return Ok(None);
        }
        let (end, shown) = (save(episode, episode.state_paths()?, self.task)?, &self.recording.demonstration);
        if let Trial::Derived(_, ends) = trial {
            attempt.differences = differences(&self.bundle.manifest, &episode.hosting(self.task), shown, ends, &end);
            attempt.outcome = if attempt.differences.is_empty() { Outcome::SameContent } else { Outcome::Passed };
        }
        let replayed = Replayed { end, save: saving_step.unwrap_or(shown.steps.len() - 1) };
        Ok(matches!(trial, Trial::Replay(_)).then_some(replayed))
    }

    fn keep_screen(&self, episode: &mut Episode, replay: usize) -> Result<String> {
        let name = format!("diverged-{}-{replay}.png", self.task.name);
        crate::write_whole(&self.bundle.folder.join(&name), &*episode.desktop.screen()?).map(|()| name)
    }

    /// The owned files must be the seed's, byte for byte, and the application must start on them with the task not done.
    fn reset(&self, episode: &mut Episode, attempt: &mut Attempt) -> Result<()> {
        // Any use of the computer will do; the replays are what judges a divergence.
        match replay::replay(episode, self.recording, None, |_, _| Ok(())) {
            Err(error) if error.code != Code::Diverged => return Err(error),
            _ => episode.reset(false)?,
        }
        let mut found = save(episode, episode.state_paths()?, self.task)?.files;
        for (file, bytes) in self.bundle.manifest.seed.files.iter().zip(&self.bundle.seed) {
            // A dconf database is merged into place, so its bytes may differ.
            let reading = |bytes: &[u8]| Input::alone(&file.path, bytes).read(Formats::Base);
            let says_same = |own: &[u8]| {
                file.path == DCONF_DATABASE && between(Some(&reading(own)), Some(&reading(bytes))).is_none()
            };
            if !found.remove(&file.path).is_some_and(|own| own == *bytes || says_same(&own)) {
                attempt.details.push(format!("{} is not as in the seed", file.path));
            }
        }
        attempt.details.extend(found.keys().map(|path| format!("{path} is left over")));
        episode.launch()?;
        attempt.outcome = match episode.grade(self.task, settle::QUIET / 3)?.grade.result {
            Verdict::Undecided => Outcome::Undecided,
            Verdict::Failed if attempt.details.is_empty() => Outcome::Restored,
            Verdict::Failed => Outcome::NotRestored,
            Verdict::Passed => {
                attempt.details.push("the task passes".into());
                Outcome::NotRestored
            }
        };
        Ok(())
    }
}
