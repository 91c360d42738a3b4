//! Keeps every action of a capture whole, each with the screen that it was made on.
//!
//! They are written on the host as they come. The rest of the capture is in the computer's memory until it stops.

use super::out_of_order;
use crate::Machine;
use crate::wire::Display;
use deskcap_core::capture::RECORD_FILE;
use deskcap_core::demonstration::{self, Action, Demonstration, Mark, Step};
use deskcap_core::error::{Error, Result};
use deskcap_core::text::sha256;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(super) struct Recorder {
    pub is_paused: bool,
    demonstration: Demonstration,
    folder: PathBuf,
    started: Instant,
    /// On the folder, to tell a capture that is under way from one that died.
    _lock: Option<File>,
}

/// Whether `folder` has the steps of a capture that died with its computer, and so has none of its files.
pub fn is_lost_capture(folder: &Path) -> bool {
    let is_unfinished = folder.join(demonstration::FILE).exists() && !folder.join(RECORD_FILE).exists();
    is_unfinished && File::open(folder).is_ok_and(|open| open.try_lock().is_ok())
}

impl Recorder {
    pub fn new(folder: PathBuf, display: Display) -> Self {
        let Display { width, height, .. } = display;
        let demonstration =
            Demonstration { format_version: demonstration::FORMAT_VERSION, width, height, ..Default::default() };
        let lock = File::open(&folder).ok().filter(|open| open.try_lock().is_ok());
        Self { is_paused: false, demonstration, folder, started: Instant::now(), _lock: lock }
    }

    pub fn save(&self) -> Result<()> {
        crate::write_json(&self.folder.join(demonstration::FILE), &self.demonstration)
    }

    pub fn step_count(&self) -> usize {
        self.demonstration.steps.len()
    }

    /// Named by its content, so that a screen that recurs is kept once.
    fn keep_screen(&self, png: &[u8]) -> Result<String> {
        let name = format!("{}/{}.png", demonstration::SCREENS_FOLDER, &sha256(png)[..16]);
        std::fs::create_dir_all(self.folder.join(demonstration::SCREENS_FOLDER))
            .and_then(|()| std::fs::write(self.folder.join(&name), png))
            .map_err(|error| Error::io("keep a screenshot of the demonstration", error))?;
        Ok(name)
    }
}

impl Machine {
    /// While it is paused, no action or screenshot is kept, and the log holds no arguments.
    pub fn pause_recording(&mut self, is_paused: bool) -> Result<()> {
        let no_capture =
            || out_of_order("no capture is under way, so nothing is being recorded", "Start a capture first.");
        self.build.recorder.as_mut().ok_or_else(no_capture)?.is_paused = is_paused;
        Ok(())
    }

    pub(super) fn is_recording(&self) -> bool {
        self.build.recorder.is_some() && !self.build.is_paused()
    }

    /// Of the capture that is under way.
    pub fn recorded_steps(&self) -> &[Step] {
        self.build.recorder.as_ref().map_or(&[], |recorder| &recorder.demonstration.steps)
    }

    /// `None` unless the demonstration is recording.
    pub(super) fn last_recorded_action(&self) -> Option<&Action> {
        self.recorded_steps().last().filter(|_| self.is_recording()).map(|step| &step.action)
    }

    /// For more of the same, such as a further letter or the second click of two.
    pub(super) fn replace_last_action(&mut self, action: Action) -> Result<()> {
        self.revise_demonstration(|shown| {
            if let Some(last) = shown.steps.last_mut() {
                last.action = action;
            }
        })
    }

    /// Does nothing unless a capture is under way.
    fn revise_demonstration(&mut self, change: impl FnOnce(&mut Demonstration)) -> Result<()> {
        let Some(recorder) = &mut self.build.recorder else { return Ok(()) };
        change(&mut recorder.demonstration);
        recorder.save()
    }

    /// The screen's file in the demonstration; `None` unless that is recording.
    fn recorded_screen(&mut self) -> Result<Option<String>> {
        if !self.is_recording() {
            return Ok(None);
        }
        let png = self.screen()?;
        self.build.recorder.as_ref().map(|recorder| recorder.keep_screen(&png)).transpose()
    }

    /// The step that `action` will be, if it is applied.
    pub(crate) fn step_before(&mut self, action: &Action) -> Result<Option<Step>> {
        let step = |(screen, recorder): (String, &Recorder)| Step {
            action: action.clone(),
            at_ms: recorder.started.elapsed().as_millis() as u64,
            screen: Some(screen),
        };
        Ok(self.recorded_screen()?.zip(self.build.recorder.as_ref()).map(step))
    }

    /// `None` stands for an action that went unrecorded.
    pub(crate) fn keep_step(&mut self, step: Option<Step>) -> Result<()> {
        self.revise_demonstration(|Demonstration { steps, gaps, .. }| match step {
            Some(step) => steps.push(step),
            None if gaps.last() != Some(&steps.len()) => gaps.push(steps.len()),
            None => {}
        })
    }

    pub(super) fn keep_mark(&mut self, name: &str) -> Result<()> {
        let screen = self.recorded_screen()?;
        self.revise_demonstration(|Demonstration { steps, marks, .. }| {
            marks.push(Mark { name: name.into(), steps_before: steps.len(), screen });
        })
    }
}
