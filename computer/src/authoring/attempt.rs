//! Going back to the seed: to show a task another way, to demonstrate a further one, or to mend a demonstration.

use super::recorder::Recorder;
use super::replay::Player;
use super::saved::Saved;
use super::{Author, out_of_order};
use crate::driver::InputSink;
use crate::settle;
use deskcap_core::demonstration::Demonstration;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{from_text, to_text};
use deskcap_core::roles::TRASH;
use deskcap_exporters::{ATTEMPT_HOME, Options, Rehearsal};
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::recording::Recording;
use std::path::{Path, PathBuf};

const END: &str = "end";

/// An attempt that is under way.
pub(super) struct Attempting {
    rehearsal: Rehearsal,
    folder: PathBuf,
}

/// How a demonstration is to be mended. Steps are counted from 1.
#[derive(Clone, Copy)]
pub enum Mending {
    Without(usize),
    /// This step and all after it go.
    From(usize),
}

impl Author {
    /// Opens the application on the stopped capture's seed, as a bundle would, and records into `directory`.
    pub fn start_attempt(&mut self, mut options: Options, directory: &Path) -> Result<()> {
        self.default_span(&mut options);
        self.keep_withholding(&mut options.withholding);
        let rehearsal = Rehearsal::of(&CaptureFolder::open(self.capture_folder()?)?, &options)?;
        self.attempt_from(rehearsal, directory)
    }

    fn attempt_from(&mut self, rehearsal: Rehearsal, directory: &Path) -> Result<()> {
        let folder = from_text(&deskcap_actors::vacant(directory)?);
        super::make_private_folder(&folder)?;
        (self.recorder, self.attempting, self.pending) = Default::default();
        self.episode.renew()?;
        self.episode.rehearse(&rehearsal)?;
        self.recorder = Some(Recorder::new(folder.clone(), self.episode.spec.display));
        self.attempting = Some(Attempting { rehearsal, folder });
        Ok(())
    }

    /// Keeps the files that the attempt left, and gives its folder.
    pub fn stop_attempt(&mut self) -> Result<PathBuf> {
        let idle = || out_of_order("no attempt is under way", "Start one with start_build_attempt.");
        let Attempting { rehearsal, folder } = self.attempting.as_ref().ok_or_else(idle)?;
        let (roots, folder) = ([&rehearsal.owned[..], &[TRASH.to_owned()]].concat(), folder.clone());
        let withheld: Vec<String> = rehearsal.withheld.iter().map(|own| own.0.clone()).collect();
        self.gestures().finish()?;
        self.episode.settle(roots.clone(), settle::QUIET)?;
        let mut saved = Saved::below(&self.episode.desktop, &roots)?.with_episode(&self.episode.desktop, true)?;
        saved.files.retain(|path, _| !withheld.contains(path));
        saved.write(&folder.join(ATTEMPT_HOME))?;
        self.sink().keep_mark(END)?;
        (self.recorder, self.attempting) = (None, None);
        Ok(folder)
    }

    /// Starts the capture or the attempt that is under way again, in `directory`, and makes its steps but for those
    /// that are to go. What was recorded so far stays in its own folder.
    pub fn redo(&mut self, mending: Mending, directory: Option<&Path>) -> Result<()> {
        self.gestures().finish()?;
        let idle = || out_of_order("nothing is being recorded", "Start a capture or an attempt first.");
        let recording = self.recorder.as_ref().ok_or_else(idle)?.recording();
        let (Demonstration { steps, gaps, .. }, Mending::Without(number) | Mending::From(number)) =
            (&recording.demonstration, mending);
        if !(1..=steps.len()).contains(&number) {
            let message = format!("there is no step {number}, as {} have been recorded", steps.len());
            return Err(Error::new(Code::InvalidArgument, message, "Count the steps from 1."));
        }
        if !gaps.is_empty() || self.sink().is_private() {
            return Err(out_of_order(
                "the recording was paused, so its steps cannot be made again",
                "Start over instead.",
            ));
        }
        directory.map(deskcap_actors::vacant).transpose()?;
        let unnamed = || {
            Error::new(
                Code::InvalidArgument,
                format!("{} is kept", to_text(&recording.folder)),
                "Name a new directory.",
            )
        };
        // The steps' screens lie in the old capture's folder, which may be a temporary one.
        let _earlier = match (self.attempting.is_some(), directory) {
            (true, None) => return Err(unnamed()),
            (true, Some(directory)) => self
                .attempting
                .take()
                .map(|own| self.attempt_from(own.rehearsal, directory))
                .transpose()
                .map(|_| None)?,
            (false, _) => self.restart_capture(directory)?,
        };
        self.repeat(&recording, mending)
    }

    fn repeat(&mut self, recording: &Recording, mending: Mending) -> Result<()> {
        let (shown, mut player) = (&recording.demonstration, Player::new(recording));
        let (last, dropped) = match mending {
            Mending::Without(number) => (shown.steps.len(), Some(number - 1)),
            Mending::From(number) => (number - 1, None),
        };
        for at in 0..=last {
            let action = player.reach(&mut self.episode, at)?;
            for mark in shown.marks.iter().filter(|mark| mark.steps_before == at) {
                self.mark_checkpoint(&mark.name)?;
            }
            player.has_deviated |= dropped == Some(at);
            if let Some(action) = action.filter(|_| at < last && dropped != Some(at)) {
                self.sink().act(action)?;
            }
        }
        Ok(())
    }
}
