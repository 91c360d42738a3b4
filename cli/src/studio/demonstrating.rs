//! The demonstration, from its seed to its end.
//!
//! The capture begins only at the seed, with a fresh launch. So the demonstration starts on the very screen that a
//! replay and an agent get, and not on whatever was left open while setting up.

use super::out_of_turn;
use super::protocol::{Phase, SignIn, View};
use super::setting_up;
use super::setting_up::DOCUMENTS;
use super::state::{Authored, Home, Studio, Take};
use super::{drafting, work};
use deskcap_computer::Call;
use deskcap_computer::authoring::Author;
use deskcap_computer::authoring::{Gesture, Mending};
use deskcap_core::capture::BASELINE;
use deskcap_core::demonstration::Step;
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_exporters::Options;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

const SIGN_IN: (&str, &str) = ("sign-in", "signed-in");

fn read_home(author: &Author, paths: Vec<String>) -> Home {
    paths.into_iter().filter_map(|path| author.episode.desktop.bytes(&path).ok()?.map(|bytes| (path, bytes))).collect()
}

pub fn steps(author: &Author) -> Vec<String> {
    author.recorded_steps().iter().map(Step::words).collect()
}

pub async fn input(studio: &mut Studio, gesture: Gesture) -> Result<()> {
    studio.take.is_touched |= !matches!(gesture, Gesture::Move { .. });
    let steps = studio.on_computer(|author| author.gestures().send(gesture).map(|()| steps(author))).await?;
    if studio.read(|view| view.steps != steps) {
        studio.show(|view| (view.steps, view.seems_unsaved) = (steps, false));
    }
    Ok(())
}

pub async fn mark_seed(studio: &mut Studio) -> Result<()> {
    let (source, mut state_paths) = (setting_up::spec_with_file(studio).source, studio.settings.state_paths.clone());
    let capture = studio.unused("capture");
    let folder = capture.clone();
    let start = move |author: &mut Author| {
        author.gestures().finish()?;
        author.episode.quit()?;
        let seed = read_home(author, author.episode.desktop.list(&[String::new()])?);
        let visible = seed
            .iter()
            .map(|(path, _)| path)
            .filter(|path| !path.starts_with('.') && !deskcap_core::service::is_own(path));
        let tops: BTreeSet<&str> = visible.filter_map(|path| path.split('/').next()).chain([DOCUMENTS]).collect();
        state_paths.extend(tops.into_iter().map(str::to_owned));
        author.episode.spec.source = source;
        author.gestures().centre_pointer()?;
        author.start_capture(state_paths, Some(&folder))?;
        // A capture that was left running would be taken for that of the next seed.
        author.mark_checkpoint("start").inspect_err(|_| drop(author.stop_capture()))?;
        Ok((Arc::new(seed), author.episode.desktop.is_container()))
    };
    let (seed, is_in_container) = studio.on_computer(start).await?;
    let options = Options { seed_checkpoint: Some(BASELINE.into()), synthetic_seed: true, ..Options::default() };
    studio.take = Take { seed, capture, is_in_container, options, ..Take::default() };
    studio.show(|view| (view.phase, view.take, view.has_window) = (Phase::Record, view.take + 1, true));
    Ok(())
}

pub async fn pause(studio: &mut Studio) -> Result<()> {
    if studio.read(|view| view.sign_in != SignIn::None) {
        return Err(out_of_turn());
    }
    studio
        .on_computer(|author| {
            author.gestures().finish()?;
            author.mark_checkpoint(SIGN_IN.0)?;
            author.pause_recording(true)
        })
        .await?;
    studio.show(|view| view.sign_in = SignIn::Paused);
    Ok(())
}

pub async fn resume(studio: &mut Studio) -> Result<()> {
    if studio.read(|view| view.sign_in != SignIn::Paused) {
        return Err(out_of_turn());
    }
    studio
        .on_computer(|author| {
            author.gestures().finish()?;
            author.mark_checkpoint(SIGN_IN.1)?;
            author.pause_recording(false)
        })
        .await?;
    studio.take.options.withholding.window = Some((SIGN_IN.0.into(), SIGN_IN.1.into()));
    // A sign-in before the first step is part of the seed: the agent finds the application signed in.
    if studio.read(|view| view.steps.is_empty()) {
        studio.take.options.seed_checkpoint = Some(SIGN_IN.1.into());
    }
    studio.show(|view| view.sign_in = SignIn::Done);
    Ok(())
}

pub async fn mark_end(studio: &mut Studio, even_unsaved: bool) -> Result<()> {
    if studio.read(|view| view.sign_in == SignIn::Paused) {
        return Err(out_of_turn());
    }
    let seed = studio.take.seed.clone();
    let end = move |author: &mut Author| {
        author.gestures().finish()?;
        let is_as_seeded = |author: &Author| {
            let now = read_home(author, author.episode.state_paths()?);
            Ok::<_, Error>(now.iter().eq(seed.iter().filter(|(path, _)| !paths::is_hidden(path))))
        };
        if !even_unsaved && is_as_seeded(author)? {
            author.episode.settle(vec![String::new()], Duration::from_millis(600))?;
            if is_as_seeded(author)? {
                return Ok(None);
            }
        }
        let end = match author.mark_checkpoint("end") {
            Ok(_) => "end",
            // Quitting was the last step, and the capture has taken its own checkpoint.
            Err(error) if error.code == Code::OutOfOrder => deskcap_core::capture::EXIT,
            Err(error) => return Err(error),
        };
        let ended = (end, author.episode.desktop.screen()?, steps(author));
        // From here on, Ctrl-C would only lose the demonstration.
        author.episode.desktop.call = Call::default();
        author.stop_capture().map(|_| Some(ended))
    };
    let Some((end, screen, steps)) = studio.on_computer(end).await? else {
        studio.show(|view| view.seems_unsaved = true);
        return Ok(());
    };
    studio.take.options.end_checkpoint = Some(end.into());
    studio.take.tasks = vec![studio.read(|view| Authored {
        prompt: view.prompt.clone(),
        name: view.name.clone(),
        ..Authored::default()
    })];
    studio.show(|view| (view.phase, view.steps, view.seems_unsaved) = (Phase::Prompt, steps, false));
    let kept = work::set_aside(studio).and_then(|()| work::keep(studio));
    studio.close_computer().await.and(kept)?;
    let surveyed = drafting::select(studio, 0).await;
    studio.show(|view| view.end_screen = Some(screen));
    surveyed
}

/// Mends the steps that are being recorded. Those so far stay in their own folder.
pub async fn redo(studio: &mut Studio, mending: Mending) -> Result<()> {
    let is_first = studio.read(|view| view.purpose.is_none());
    if is_first && studio.read(|view| view.sign_in != SignIn::None) {
        return Err(Error::new(
            Code::OutOfOrder,
            "a sign-in is not recorded, so it cannot be made again",
            "Start over instead.",
        ));
    }
    let folder = studio.unused(if is_first { "capture" } else { "attempt" });
    let directory = folder.clone();
    let redo =
        move |author: &mut Author| Ok((author.redo(mending, Some(&directory)), steps(author), author.is_recording()));
    let (done, steps, is_recording) = studio.on_computer(redo).await?;
    // Even if a step could not be made again, the recording goes on from there.
    if is_first && is_recording && folder.exists() {
        studio.take.capture = folder;
    }
    studio.show(|view| (view.steps, view.seems_unsaved) = (steps, false));
    done
}

/// Brings a demonstration that is under way out of the computer.
pub async fn keep_demonstration(studio: &mut Studio) -> Result<()> {
    let (phase, is_first, is_paused) =
        studio.read(|view| (view.phase, view.purpose.is_none(), view.sign_in == SignIn::Paused));
    let Some(computer) = studio.computer.as_ref().filter(|_| phase == Phase::Record && is_first) else { return Ok(()) };
    let stop = |author: &mut Author| {
        author.gestures().finish().or_log("let go of the mouse");
        author.stop_capture().map(drop)
    };
    if is_paused {
        studio.take.options.withholding.window = Some((SIGN_IN.0.into(), deskcap_core::capture::EXIT.into()));
    }
    computer.with(Call::default(), stop).await
}

pub async fn start_over(studio: &mut Studio) -> Result<()> {
    // A computer that has died has nothing to keep, and is the best reason to start over.
    keep_demonstration(studio).await.or_log("keep the demonstration");
    studio.close_computer().await?;
    studio.show(|view| {
        let View { application, folder, width, height, busy, opened, take, prompt, name, .. } = std::mem::take(view);
        *view = View { application, folder, width, height, busy, opened, take, prompt, name, ..View::default() };
    });
    studio.take.is_touched = false;
    setting_up::set_up(studio, studio.take.seed.to_vec(), studio.call()).await
}
