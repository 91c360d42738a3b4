//! The witness: evidence, from a fresh computer of a bundle, that its task fails, passes, fails and fails again.

use super::out_of_order;
use super::video::Video;
use crate::driver::INPUTS;
use crate::{Episode, Graded, settle};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::{Task, Verdict};
use deskcap_readers::output::remove_if_there;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};

const FILE: &str = "witness.json";
const FORMAT_VERSION: u32 = 1;
const RECORDING: &str = "recording";
const STAGES: [Stage; 4] = [Stage::Seed, Stage::AfterEdit, Stage::NearMiss, Stage::AfterReset];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Seed,
    AfterEdit,
    NearMiss,
    AfterReset,
}

impl Stage {
    fn name(self) -> &'static str {
        ["seed", "after_edit", "near_miss", "after_reset"][self as usize]
    }

    fn expectation(self) -> &'static str {
        ["a check fails", "every check passes", "a check fails", "each check is as on the seed"][self as usize]
    }
}

#[derive(Clone, Serialize)]
pub struct Filed {
    pub stage: Stage,
    pub expected: &'static str,
    pub as_expected: bool,
    #[serde(flatten)]
    pub graded: Graded,
    /// How many actions came before it.
    pub action_index: u64,
    pub screenshot: String,
    /// Set by the stage that ends the witness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Ending>,
}

#[derive(Clone, Serialize)]
pub struct Ending {
    /// `witnessed`, or `failed` if a stage was not as expected.
    pub verdict: &'static str,
    pub file: String,
}

struct Witness {
    directory: PathBuf,
    task: Task,
    stages: Vec<Filed>,
    video: Video,
}

/// The witness of one computer, from its first stage on.
#[derive(Default)]
pub struct Witnessing(Option<Witness>);

impl Witnessing {
    /// Grades `task`, and files the result as `stage`. A stage that is not as expected ends the witness as failed, so
    /// that trying again cannot hide it.
    pub fn file(
        &mut self,
        episode: &mut Episode,
        task: &Task,
        stage: Stage,
        directory: Option<&Path>,
    ) -> Result<Filed> {
        if let Some(witness) = &self.0 {
            if witness.task.digest() != task.digest() {
                return Err(out_of_order(
                    "this computer witnesses another task",
                    "Start a fresh computer for this one.",
                ));
            }
            if let Some(filed) = witness.stages.get(stage as usize) {
                let is_repeat = episode.driver.log.last_sent(&INPUTS) <= filed.action_index
                    || stage as usize + 1 < witness.stages.len();
                if !is_repeat {
                    let message = format!("{} is filed, and there has been input since", stage.name());
                    return Err(out_of_order(
                        message,
                        "Go on to the next stage, or witness again on a fresh computer.",
                    ));
                }
                let has_ended = stage == Stage::AfterReset || !filed.as_expected;
                return if has_ended && filed.witness.is_none() { self.end(episode) } else { Ok(filed.clone()) };
            }
        }
        let directory = self.admit(episode, task, stage, directory)?;
        let graded = episode.grade(task, settle::QUIET)?;
        if let Some(check) = graded.grade.checks.iter().find(|check| check.result == Verdict::Undecided) {
            let message = format!("the check {} is undecided, so nothing was filed: {}", check.id, check.found);
            return Err(Error::new(Code::Io, message, "Mend the cause, and ask for the same stage again."));
        }
        let verdicts = |graded: &Graded| graded.grade.checks.iter().map(|check| check.result).collect::<Vec<_>>();
        let as_expected = match stage {
            Stage::Seed | Stage::NearMiss => graded.grade.result == Verdict::Failed,
            Stage::AfterEdit => graded.grade.result == Verdict::Passed,
            Stage::AfterReset => {
                self.0.as_ref().is_some_and(|own| verdicts(&own.stages[0].graded) == verdicts(&graded))
            }
        };
        let (screenshot, png) = (format!("{RECORDING}/{}.png", stage.name()), episode.desktop.screen()?);
        // A bundle may be a stranger's, and a link in it must not lead a write elsewhere.
        remove_if_there(&directory.join(RECORDING)).or_log("remove a file of an earlier witness");
        std::fs::create_dir_all(directory.join(RECORDING))
            .map_err(|error| Error::io(format!("write the witness into {}", to_text(&directory)), error))?;
        crate::write_whole(&directory.join(&screenshot), &*png)?;
        if stage == Stage::Seed {
            // An earlier verdict would stand beside this witness's pictures.
            remove_if_there(&directory.join(FILE)).or_log("remove a file of an earlier witness");
            self.0 = Some(Witness {
                directory,
                task: task.clone(),
                stages: Vec::new(),
                video: Video::start(&mut episode.desktop)?,
            });
        }
        let (expected, action_index) = (stage.expectation(), episode.driver.log.count);
        let filed = Filed { stage, expected, as_expected, graded, action_index, screenshot, witness: None };
        self.0.iter_mut().for_each(|witness| witness.stages.push(filed.clone()));
        if stage == Stage::AfterReset || !as_expected { self.end(episode) } else { Ok(filed) }
    }

    /// The witness's folder, if `stage` may be filed now.
    fn admit(&self, episode: &Episode, task: &Task, stage: Stage, directory: Option<&Path>) -> Result<PathBuf> {
        let no_bundle = || {
            out_of_order("a witness runs on a computer of the bundle", "Export, and start a computer from that folder.")
        };
        let bundle = episode.spec.source.bundle().ok_or_else(no_bundle)?;
        if !bundle.tasks.iter().any(|own| own.digest() == task.digest()) {
            let message = format!("the task {} is not the one that the bundle holds", task.name);
            return Err(Error::new(Code::InvalidArgument, message, "Leave the task out, or export again with it."));
        }
        let filed = self.0.as_ref().map_or(&[][..], |witness| &witness.stages);
        if filed.last().is_some_and(|last| !last.as_expected) {
            return Err(out_of_order(
                "the witness has failed",
                "Mend the task, export it, and witness on a fresh computer.",
            ));
        }
        if stage as usize != filed.len() {
            let next = STAGES[filed.len()].name();
            return Err(out_of_order(
                format!("the next stage is {next}, not {}", stage.name()),
                format!("File {next} first."),
            ));
        }
        let since = filed.last().map_or(0, |last| last.action_index);
        let log = &episode.driver.log;
        let (input, any_input, reset) =
            (log.last_applied(&INPUTS), log.last_sent(&INPUTS), log.last_applied(&["reset"]));
        let obstacle = match stage {
            Stage::Seed => {
                (any_input > reset).then_some(("the computer has had input", "Reset it, or start a fresh one."))
            }
            Stage::AfterEdit => {
                (input <= since.max(reset)).then_some(("no input was applied since the seed", "Do the task."))
            }
            Stage::NearMiss => (input <= since.max(reset))
                .then_some(("no input was applied since the edit or the reset", "Make it almost right, and save.")),
            Stage::AfterReset => (reset <= since.max(any_input))
                .then_some(("the last thing done was not a reset", "Reset the computer.")),
        };
        if let Some((why, next_step)) = obstacle {
            return Err(out_of_order(format!("{} cannot be filed: {why}", stage.name()), next_step));
        }
        let own = self.0.as_ref().map(|witness| &*witness.directory);
        Ok(own.or(directory).unwrap_or(&bundle.folder).to_owned())
    }

    fn end(&mut self, episode: &mut Episode) -> Result<Filed> {
        episode.desktop.stop_watching()?;
        episode.desktop.call.report("encoding the recording");
        let backend = episode.desktop.backend();
        let Some(witness) = &mut self.0 else { return Err(Error::internal("there is no witness")) };
        let video = format!("{RECORDING}/witness.mp4");
        remove_if_there(&witness.directory.join(&video)).or_log("remove a file of an earlier witness");
        let encoded = witness.video.encode(&witness.directory.join(&video), &episode.desktop.call);
        episode.desktop.call.proceed()?;
        let note = match &encoded {
            Err(why) => Some(format!("There is no video, only a screenshot of each stage: {why}.")),
            Ok(()) => {
                witness.video.is_cut().then(|| "The video ends early: its pictures filled their space.".to_owned())
            }
        };
        let verdict = if witness.stages.iter().all(|filed| filed.as_expected) { "witnessed" } else { "failed" };
        let file = witness.directory.join(FILE);
        let record = json!({
            "format_version": FORMAT_VERSION,
            "verdict": verdict,
            "environment": episode.spec.source.name(),
            "task": witness.task.name,
            "task_sha256": witness.task.digest(),
            "backend": backend,
            "finished_at": crate::timestamp(),
            "stages": witness.stages,
            "recording": {"video": encoded.ok().map(|()| video), "note": note},
            "action_log": episode.driver.log,
        });
        crate::write_json(&file, &record)?;
        let last = witness.stages.last_mut().ok_or_else(|| Error::internal("the witness has no stage"))?;
        last.witness = Some(Ending { verdict, file: to_text(&file) });
        Ok(last.clone())
    }
}
