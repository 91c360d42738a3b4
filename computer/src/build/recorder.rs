//! Keeps every action of a capture whole, each with the screen that it was made on.

use super::out_of_order;
use crate::Machine;
use crate::wire::Display;
use deskcap_core::demonstration::{self, Action, Demonstration, Mark, Step};
use deskcap_core::error::{Error, Result};
use deskcap_core::text::sha256;
use std::path::PathBuf;
use std::time::Instant;

pub(super) struct Recorder {
    pub is_paused: bool,
    demonstration: Demonstration,
    folder: PathBuf,
    started: Instant,
}

impl Recorder {
    pub fn new(folder: PathBuf, display: Display) -> Self {
        let Display { width, height, .. } = display;
        let demonstration =
            Demonstration { format_version: demonstration::FORMAT_VERSION, width, height, ..Default::default() };
        Self { is_paused: false, demonstration, folder, started: Instant::now() }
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
    pub(super) fn last_recorded_action(&mut self) -> Option<&mut Action> {
        let recorder = self.build.recorder.as_mut().filter(|recorder| !recorder.is_paused)?;
        recorder.demonstration.steps.last_mut().map(|step| &mut step.action)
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

    pub(crate) fn keep_step(&mut self, step: Option<Step>) -> Result<()> {
        let Some(Recorder { demonstration: Demonstration { steps, gaps, .. }, .. }) = &mut self.build.recorder else {
            return Ok(());
        };
        match step {
            Some(step) => steps.push(step),
            None if gaps.last() != Some(&steps.len()) => gaps.push(steps.len()),
            None => {}
        }
        Ok(())
    }

    pub(super) fn keep_mark(&mut self, name: &str) -> Result<()> {
        let screen = self.recorded_screen()?;
        if let Some(Recorder { demonstration, .. }) = &mut self.build.recorder {
            demonstration.marks.push(Mark { name: name.into(), steps_before: demonstration.steps.len(), screen });
        }
        Ok(())
    }
}
