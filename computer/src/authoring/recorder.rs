//! Keeps every action of a capture whole, each with the screen that it was made on. They are written as they come.

use crate::desktop::Desktop;
use crate::driver::{InputSink, Outcome};
use crate::wire::Display;
use deskcap_core::demonstration::{self, Action, Demonstration, Mark, Step};
use deskcap_core::error::{Error, Result};
use deskcap_core::text::sha256;
use deskcap_readers::recording::Recording;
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

    pub fn recording(&self) -> Recording {
        Recording { demonstration: self.demonstration.clone(), folder: self.folder.clone() }
    }

    pub fn steps(&self) -> &[Step] {
        &self.demonstration.steps
    }

    /// Named by its content, so that a screen that recurs is kept once.
    fn keep_screen(&self, png: &[u8]) -> Result<String> {
        let name = format!("{}/{}.png", demonstration::SCREENS_FOLDER, &sha256(png)[..16]);
        std::fs::create_dir_all(self.folder.join(demonstration::SCREENS_FOLDER))
            .and_then(|()| deskcap_readers::output::replace(&self.folder.join(&name), png))
            .map_err(|error| Error::io("keep a screenshot of the demonstration", error))?;
        Ok(name)
    }
}

/// A desktop whose input is recorded while a capture is under way.
pub(super) struct Recorded<'a> {
    pub desktop: &'a mut Desktop,
    pub recorder: Option<&'a mut Recorder>,
}

impl InputSink for Recorded<'_> {
    fn desktop(&mut self) -> &mut Desktop {
        self.desktop
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let step = self.step_before(&action)?;
        let sent = self.desktop.act(action);
        match Outcome::of(sent.as_ref().err()) {
            Outcome::Applied => self.keep_step(step),
            // Nobody knows how much of it arrived, so the demonstration has a gap here.
            Outcome::Failed => self.keep_step(None).and(sent),
            Outcome::Refused => sent,
        }
    }

    fn is_private(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.is_paused)
    }
}

impl Recorded<'_> {
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some() && !self.is_private()
    }

    /// `None` unless the demonstration is recording.
    pub fn last_recorded_action(&self) -> Option<&Action> {
        self.recorder.as_ref()?.steps().last().filter(|_| self.is_recording()).map(|step| &step.action)
    }

    /// For more of the same, such as a further letter or the second click of two.
    pub fn replace_last_action(&mut self, action: Action) -> Result<()> {
        self.revise_demonstration(|shown| {
            if let Some(last) = shown.steps.last_mut() {
                last.action = action;
            }
        })
    }

    /// Does nothing unless a capture is under way.
    fn revise_demonstration(&mut self, change: impl FnOnce(&mut Demonstration)) -> Result<()> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        change(&mut recorder.demonstration);
        recorder.save()
    }

    /// The screen's file in the demonstration; `None` unless that is recording.
    fn recorded_screen(&mut self) -> Result<Option<String>> {
        if !self.is_recording() {
            return Ok(None);
        }
        let png = self.desktop.screen()?;
        self.recorder.as_ref().map(|recorder| recorder.keep_screen(&png)).transpose()
    }

    /// The step that `action` will be, if it is applied.
    pub fn step_before(&mut self, action: &Action) -> Result<Option<Step>> {
        let Some(screen) = self.recorded_screen()? else { return Ok(None) };
        Ok(self.unseen_step(action)?.map(|step| Step { screen: Some(screen), ..step }))
    }

    /// The same with no screen, for an action that is noticed only once it has been made.
    pub fn unseen_step(&self, action: &Action) -> Result<Option<Step>> {
        let Some(recorder) = self.recorder.as_ref().filter(|_| self.is_recording()) else { return Ok(None) };
        let (at_ms, target) =
            (recorder.started.elapsed().as_millis() as u64, Some(self.desktop.target(action.point())?));
        Ok(Some(Step { action: action.clone(), at_ms, screen: None, target }))
    }

    /// `None` stands for an action that went unrecorded.
    pub fn keep_step(&mut self, step: Option<Step>) -> Result<()> {
        self.revise_demonstration(|Demonstration { steps, gaps, .. }| match step {
            Some(step) => steps.push(step),
            None if gaps.last() != Some(&steps.len()) => gaps.push(steps.len()),
            None => {}
        })
    }

    pub fn keep_mark(&mut self, name: &str) -> Result<()> {
        let screen = self.recorded_screen()?;
        // A widget or the clipboard may still hold what was typed in a pause. Without it, a draft only has less to offer.
        let has_no_secret = self.recorder.as_ref().is_some_and(|own| own.demonstration.gaps.is_empty());
        let live = (self.is_recording() && has_no_secret).then(|| self.desktop.live().ok()).flatten();
        self.revise_demonstration(|Demonstration { steps, marks, .. }| {
            marks.push(Mark { name: name.into(), steps_before: steps.len(), screen, live });
        })
    }
}
