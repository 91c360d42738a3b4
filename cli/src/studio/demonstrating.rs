//! The demonstration, from its seed to its end.
//!
//! The capture begins only at the seed, with a fresh launch. So the demonstration starts on the very screen that a
//! replay and an agent get, and not on whatever was left open while setting up.

use super::protocol::{Phase, SignIn, View};
use super::session::{Session, out_of_turn};
use super::setting_up::{DOCUMENTS, Home};
use crate::plain_words;
use deskcap_computer::build::Gesture;
use deskcap_computer::{Call, Machine};
use deskcap_core::capture::BASELINE;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_exporters::Options;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

const SIGN_IN: (&str, &str) = ("sign-in", "signed-in");

/// One go at the demonstration.
#[derive(Default)]
pub struct Take {
    /// The home at the seed, to start over from.
    seed: Arc<Home>,
    /// Whether a restart of the application could lose something.
    pub is_touched: bool,
    pub capture: PathBuf,
    pub is_in_container: bool,
    /// Its seed, its end and its sign-in.
    pub options: Options,
    /// For each choice of the draft that the author has answered, whether it is pinned.
    pub answers: std::collections::BTreeMap<String, bool>,
}

fn read_home(machine: &Machine, paths: Vec<String>) -> Home {
    paths.into_iter().filter_map(|path| machine.bytes(&path).ok()?.map(|bytes| (path, bytes))).collect()
}

fn steps(machine: &Machine) -> Vec<String> {
    machine.recorded_steps().iter().map(|step| plain_words::action(&step.action)).collect()
}

impl Session {
    pub(super) async fn input(&mut self, gesture: Gesture) -> Result<()> {
        self.take.is_touched |= !matches!(gesture, Gesture::Move { .. });
        let steps = self.on_computer(|machine| machine.gesture(gesture).map(|()| steps(machine))).await?;
        if self.read(|view| view.steps != steps) {
            self.show(|view| (view.steps, view.seems_unsaved) = (steps, false));
        }
        Ok(())
    }

    pub(super) async fn mark_seed(&mut self) -> Result<()> {
        let (source, mut state_paths) = (self.spec_with_file().source, self.settings.state_paths.clone());
        let capture = self.unused("capture");
        let folder = capture.clone();
        let start = move |machine: &mut Machine| {
            machine.rest_hands()?;
            machine.quit()?;
            let seed = read_home(machine, machine.list(&[String::new()])?);
            let visible = seed.iter().map(|(path, _)| path).filter(|path| !path.starts_with('.'));
            let tops: BTreeSet<&str> = visible.filter_map(|path| path.split('/').next()).chain([DOCUMENTS]).collect();
            state_paths.extend(tops.into_iter().map(str::to_owned));
            machine.spec.source = source;
            machine.rest_pointer()?;
            machine.start_capture(state_paths, Some(&folder))?;
            // A capture that was left running would be taken for that of the next seed.
            machine.mark_checkpoint("start").inspect_err(|_| drop(machine.stop_capture()))?;
            Ok((Arc::new(seed), machine.is_container()))
        };
        let (seed, is_in_container) = self.on_computer(start).await?;
        let options = Options { seed_checkpoint: Some(BASELINE.into()), synthetic_seed: true, ..Options::default() };
        self.take = Take { seed, capture, is_in_container, options, ..Take::default() };
        self.show(|view| (view.phase, view.take, view.has_window) = (Phase::Record, view.take + 1, true));
        Ok(())
    }

    pub(super) async fn pause(&mut self) -> Result<()> {
        if self.read(|view| view.sign_in != SignIn::None) {
            return Err(out_of_turn());
        }
        self.on_computer(|machine| {
            machine.rest_hands()?;
            machine.mark_checkpoint(SIGN_IN.0)?;
            machine.pause_recording(true)
        })
        .await?;
        self.show(|view| view.sign_in = SignIn::Paused);
        Ok(())
    }

    pub(super) async fn resume(&mut self) -> Result<()> {
        if self.read(|view| view.sign_in != SignIn::Paused) {
            return Err(out_of_turn());
        }
        self.on_computer(|machine| {
            machine.rest_hands()?;
            machine.mark_checkpoint(SIGN_IN.1)?;
            machine.pause_recording(false)
        })
        .await?;
        self.take.options.withholding.window = Some((SIGN_IN.0.into(), SIGN_IN.1.into()));
        // A sign-in before the first step is part of the seed: the agent finds the application signed in.
        if self.read(|view| view.steps.is_empty()) {
            self.take.options.seed_checkpoint = Some(SIGN_IN.1.into());
        }
        self.show(|view| view.sign_in = SignIn::Done);
        Ok(())
    }

    pub(super) async fn mark_end(&mut self, even_unsaved: bool) -> Result<()> {
        if self.read(|view| view.sign_in == SignIn::Paused) {
            return Err(out_of_turn());
        }
        let seed = self.take.seed.clone();
        let end = move |machine: &mut Machine| {
            machine.rest_hands()?;
            let is_as_seeded = |machine: &Machine| {
                let now = read_home(machine, machine.state_paths()?);
                Ok::<_, Error>(now.iter().eq(seed.iter().filter(|(path, _)| !paths::is_hidden(path))))
            };
            if !even_unsaved && is_as_seeded(machine)? {
                machine.settle(vec![String::new()], Duration::from_millis(600))?;
                if is_as_seeded(machine)? {
                    return Ok(None);
                }
            }
            let end = match machine.mark_checkpoint("end") {
                Ok(_) => "end",
                // Quitting was the last step, and the capture has taken its own checkpoint.
                Err(error) if error.code == Code::OutOfOrder => deskcap_core::capture::EXIT,
                Err(error) => return Err(error),
            };
            let ended = (end, machine.screen()?, steps(machine));
            // From here on, Ctrl-C would only lose the demonstration.
            machine.call = Call::default();
            machine.stop_capture().map(|_| Some(ended))
        };
        let Some((end, screen, steps)) = self.on_computer(end).await? else {
            self.show(|view| view.seems_unsaved = true);
            return Ok(());
        };
        self.take.options.end_checkpoint = Some(end.into());
        self.show(|view| {
            (view.phase, view.end_screen, view.steps, view.seems_unsaved) = (Phase::Prompt, Some(screen), steps, false);
        });
        self.close_computer().await?;
        self.survey().await
    }

    /// Brings a demonstration that is under way out of the computer.
    pub(super) async fn keep_demonstration(&mut self) -> Result<()> {
        let (phase, is_paused) = self.read(|view| (view.phase, view.sign_in == SignIn::Paused));
        let Some(computer) = self.computer.as_ref().filter(|_| phase == Phase::Record) else { return Ok(()) };
        let stop = |machine: &mut Machine| {
            let _ = machine.rest_hands();
            machine.stop_capture().map(drop)
        };
        if is_paused {
            self.take.options.withholding.window = Some((SIGN_IN.0.into(), deskcap_core::capture::EXIT.into()));
        }
        computer.with(Call::default(), stop).await
    }

    pub(super) async fn start_over(&mut self) -> Result<()> {
        // A computer that has died has nothing to keep, and is the best reason to start over.
        let _ = self.keep_demonstration().await;
        self.close_computer().await?;
        self.show(|view| {
            let View { application, folder, width, height, busy, opened, take, prompt, name, .. } =
                std::mem::take(view);
            *view = View { application, folder, width, height, busy, opened, take, prompt, name, ..View::default() };
        });
        self.take.is_touched = false;
        self.set_up(self.take.seed.to_vec(), self.call()).await
    }
}
