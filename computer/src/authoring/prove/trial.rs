//! Attempts at a task in its application, each on a computer of its own.

use super::derive::Deviation;
use super::record::{Attempt, Kind, Outcome};
use crate::authoring::replay::{Player, act_logged};
use crate::authoring::saved::{Saved, save};
use crate::image::Image;
use crate::{Bundle, Call, Episode, Spec, settle};
use deskcap_core::diff::between;
use deskcap_core::error::{Code, OrLog, Result};
use deskcap_core::paths;
use deskcap_core::reading::Formats;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_core::task::{Grade, Pictures, Task, Verdict};
use deskcap_readers::Input;
use deskcap_readers::recording::Recording;
use std::sync::OnceLock;
use std::time::Duration;

pub struct Prover<'a> {
    pub bundle: &'a Bundle,
    pub task: &'a Task,
    pub recording: &'a Recording,
    pub spec: Spec,
    pub call: &'a Call,
    pub backend: OnceLock<&'static str>,
    /// The task, with its command readers on computers like these.
    pub hosted: OnceLock<Task>,
}

pub enum Trial {
    /// The first one's computer is graded before it, and reset after it. The second times the application's saves.
    Replay(usize),
    Derived(Deviation),
}

pub struct Tried {
    pub attempt: Attempt,
    /// What it saved, if it came to a grade.
    pub end: Option<Saved>,
    pub saves_within: Option<Duration>,
    /// The reset and doing nothing.
    pub others: Vec<Attempt>,
}

fn note_grade(attempt: &mut Attempt, grade: &Grade) {
    // A failed check outweighs an undecided one in a grade, but a catch must not rest on a file that was not read.
    attempt.outcome = match grade.result {
        _ if grade.checks.iter().any(|check| check.result == Verdict::Undecided) => Outcome::Undecided,
        Verdict::Passed => Outcome::Passed,
        _ => Outcome::Failed,
    };
    attempt.pictures = grade.checks.iter().find_map(|check| check.pictures.clone());
    attempt
        .details
        .extend(grade.checks.iter().filter(|check| check.result != Verdict::Passed).map(super::record::complaint));
}

impl Prover<'_> {
    /// Fails only if the proof cannot go on. A fault of the harness gets a second try, and then leaves it undecided.
    pub fn run(&self, trial: &Trial) -> Result<Tried> {
        let mut tried = self.try_once(trial)?;
        if tried.others.iter().chain([&tried.attempt]).any(|own| own.outcome == Outcome::Undecided) {
            tried = self.try_once(trial)?;
        }
        self.call.report(&format!("tried: {}", tried.attempt.description));
        Ok(tried)
    }

    fn try_once(&self, trial: &Trial) -> Result<Tried> {
        let attempt = match trial {
            Trial::Replay(number) => Attempt::new(Kind::Replay, format!("replay {number}")),
            Trial::Derived(own) => {
                let (kind, description) = own.label(&self.recording.demonstration.steps);
                Attempt { step: own.step().map(|at| at + 1), ..Attempt::new(kind, description) }
            }
        };
        let others = [(Kind::Reset, "reset after a replay"), (Kind::Nothing, "did nothing")];
        let others = others.into_iter().filter(|_| matches!(trial, Trial::Replay(1)));
        let mut tried = Tried {
            attempt,
            end: None,
            saves_within: None,
            others: others.map(|own| Attempt::new(own.0, own.1.into())).collect(),
        };
        let ran = Episode::start(self.spec.clone(), self.call.silent()).and_then(|mut episode| {
            self.hosted.get_or_init(|| episode.hosting(self.task).into_owned());
            if self.backend.set(episode.desktop.backend()).is_ok() {
                self.call.report(&format!("proving {}: the first computer has started", self.task.name));
            }
            self.on(&mut episode, trial, &mut tried)
        });
        self.call.proceed()?;
        match ran {
            // No computer has ever started, or the demonstration is damaged: the error says it better than a proof.
            Err(error) if self.backend.get().is_none() || error.code == Code::DamagedDemonstration => {
                return Err(error);
            }
            Err(error) => {
                let all = tried.others.iter_mut().chain([&mut tried.attempt]);
                all.filter(|own| own.outcome == Outcome::Undecided).for_each(|own| own.note(&error));
            }
            Ok(()) => {}
        }
        Ok(tried)
    }

    fn on(
        &self,
        episode: &mut Episode,
        trial: &Trial,
        Tried { attempt, end, others, saves_within }: &mut Tried,
    ) -> Result<()> {
        if let [_, nothing] = &mut others[..] {
            note_grade(nothing, &episode.grade(self.task, settle::QUIET)?.grade);
            nothing.as_expected = nothing.outcome == Outcome::Failed;
        }
        let mut player = Player::new(self.recording);
        let (inputs, mut times) =
            (self.recording.demonstration.steps.iter().filter(|own| own.finish().is_none()).count(), Vec::new());
        let played = match trial {
            // A pause before the last step shows whether the application would also save by itself.
            Trial::Replay(2) => player.play_watching(
                episode,
                |_, action| vec![action],
                |episode, at| {
                    times.extend(
                        (inputs.saturating_sub(2)..inputs)
                            .contains(&at)
                            .then(|| episode.measure_save(self.task))
                            .transpose()?,
                    );
                    Ok(())
                },
            ),
            Trial::Replay(_) => player.play(episode),
            Trial::Derived(deviation) => player.play_with(episode, |at, action| deviation.revise(at, action)),
        };
        attempt.details.clone_from(&player.remarks);
        match (played, trial) {
            (Err(error), Trial::Replay(number)) if error.code == Code::Diverged => {
                attempt.outcome = Outcome::Diverged;
                attempt.note(&error);
                self.keep_screens(episode, &player, *number, attempt).or_log("keep the screens of a divergence");
            }
            (played, _) => {
                played?;
                if let Trial::Derived(Deviation::Detour(_, Some(save))) = trial {
                    // The demonstration may have ended by quitting.
                    act_logged(episode, save.clone()).or_log("save again");
                }
                let is_measured = matches!(trial, Trial::Replay(2)) && times.len() == inputs.min(2);
                *saves_within = times
                    .into_iter()
                    .try_fold(Duration::ZERO, |longest, own| Some(longest.max(own?)))
                    .filter(|_| is_measured);
                let graded = match saves_within {
                    Some(_) => episode.grade_as_it_is(self.task, true),
                    None => episode.grade(self.task, settle::QUIET),
                };
                let grade = graded?.grade;
                *end = Some(save(episode, episode.state_paths()?, self.task)?);
                note_grade(attempt, &grade);
                attempt.as_expected = attempt.outcome == Outcome::Passed;
            }
        }
        if let [reset, _] = &mut others[..] { self.reset(episode, reset) } else { Ok(()) }
    }

    fn keep_screens(
        &self,
        episode: &mut Episode,
        player: &Player<'_>,
        replay: usize,
        attempt: &mut Attempt,
    ) -> Result<()> {
        let (name, met) = (format!("diverged-{}-{replay}.png", self.task.name), episode.desktop.screen()?);
        crate::write_whole(&self.bundle.folder.join(&name), &*met)?;
        attempt.screenshot = Some(name);
        let place = self
            .bundle
            .manifest
            .demonstrations
            .get(&self.task.name)
            .zip(self.recording.demonstration.screen_before(player.at));
        attempt.recorded_screenshot = place.map(|(folder, file)| paths::join(folder, file));
        if let Some(recorded) = player.recorded_screen(player.at)?.filter(|_| replay == 1) {
            let rgb =
                recorded.rgb.iter().zip(Image::from_png(&met)?.rgb).map(|(one, other)| one.abs_diff(other)).collect();
            let difference = Image { rgb, ..recorded }.png()?;
            attempt.pictures = Some(Pictures::new([recorded.png()?, met.to_vec(), difference]));
        }
        Ok(())
    }

    /// The owned files must be the seed's, byte for byte.
    fn reset(&self, episode: &mut Episode, reset: &mut Attempt) -> Result<()> {
        episode.reset(false)?;
        let mut found = save(episode, episode.state_paths()?, self.task)?.files;
        found.remove(deskcap_core::episode::LIVE_FILE);
        for (file, bytes) in self.bundle.manifest.seed.files.iter().zip(&self.bundle.seed) {
            // A dconf database is merged into place, so its bytes may differ.
            let reading = |bytes: &[u8]| Input::alone(&file.path, bytes).read(Formats::Base);
            let says_same = |own: &[u8]| {
                file.path == DCONF_DATABASE && between(Some(&reading(own)), Some(&reading(bytes))).is_none()
            };
            if !found.remove(&file.path).is_some_and(|own| own == *bytes || says_same(&own)) {
                reset.details.push(format!("{} is not as in the seed", file.path));
            }
        }
        reset.details.extend(found.keys().map(|path| format!("{path} is left over")));
        reset.as_expected = reset.details.is_empty();
        reset.outcome = if reset.as_expected { Outcome::Restored } else { Outcome::NotRestored };
        Ok(())
    }
}
