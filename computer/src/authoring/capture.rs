//! A capture on a computer, from its start to its draft.

use super::mirror::Mirror;
use super::recorder::Recorder;
use super::{Author, Calibration, Saved, calibrate, out_of_order};
use crate::desktop::LONG_TIMEOUT;
use crate::driver::INPUTS;
use crate::wire::Exec;
use crate::wire::Request;
use crate::{Call, Source};
use deskcap_core::draft::Draft;
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::{from_text, is_hidden, to_text};
use deskcap_core::roles::profile_folder;
use deskcap_core::service;
use deskcap_core::task::Task;
use deskcap_exporters::manifest::Standing;
use deskcap_exporters::{Attempt, Options, Withholding, Wording};
use deskcap_readers::capture_folder::CaptureFolder;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TASK_FILE: &str = "task.json";
/// A checkpoint waits this long for the home to hold still, so that it has the save that was just asked for.
const CHECKPOINT_QUIET: Duration = Duration::from_millis(600);

const LISTED_DOCUMENTS: usize = 50;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Marked {
    pub name: String,
    /// The checkpoint's paths, and how many were created, modified, deleted and retained. Settings count too.
    pub counts: BTreeMap<String, u64>,
    /// The first 50 files, other than hidden ones, that were made, changed or removed since the mark before.
    pub changed_documents: Vec<String>,
    /// The index of the last input before it.
    #[serde(skip)]
    last_input: u64,
}

/// For each file that is not hidden, a hash of its content.
type Stamps = BTreeMap<String, u64>;

pub(super) struct Capture {
    mirror: Mirror,
    /// The folder itself, unless the caller named one.
    temporary: Option<tempfile::TempDir>,
    marks: Vec<Marked>,
    /// As of the last mark.
    stamps: Stamps,
    is_stopped: bool,
    /// What it began with, unless it was opened from its folder.
    beginning: Option<(Saved, Vec<String>)>,
    calibration: Calibration,
    /// Each with the attempts that it was drafted with.
    pub drafted: Vec<(Task, Vec<Attempt>)>,
    /// The seed, the end and what is withheld, as the last draft had them.
    span: Options,
}

#[derive(Serialize)]
pub struct Stopped {
    /// The capture's folder on the host.
    pub capture: String,
    pub checkpoints: Vec<String>,
    pub recorded_actions: usize,
    pub draft: Draft,
    /// The whole drafted task, with the data of its guards.
    pub task_file: Option<String>,
}

impl Capture {
    fn stopped(folder: PathBuf) -> Self {
        let (temporary, marks, stamps, beginning, calibration, drafted, span) = Default::default();
        Self {
            mirror: Mirror::new(folder),
            temporary,
            marks,
            stamps,
            is_stopped: true,
            beginning,
            calibration,
            drafted,
            span,
        }
    }
}

fn attempt_under_way() -> Error {
    out_of_order("an attempt is under way", "Stop it with stop_build_attempt.")
}

fn no_capture() -> Error {
    out_of_order("no capture has been started on this computer", "Start one with start_build_capture.")
}

impl Author {
    /// Launches the application under capture, and waits for its window. Without `directory`, the capture lasts as long
    /// as the computer, or until the next one.
    pub fn start_capture(&mut self, mut state_paths: Vec<String>, directory: Option<&Path>) -> Result<()> {
        let Source::Application(request) = &self.episode.spec.source else {
            return Err(out_of_order(
                "only a computer started from a request can capture",
                "Start one from a request.",
            ));
        };
        if self.attempting.is_some() {
            return Err(attempt_under_way());
        }
        if self.recorder.is_some() {
            let next_step = "Stop the capture to keep what it has. Its last checkpoint is `exit`.";
            return self.episode.await_window().map_err(|error| match error.code {
                Code::LaunchFailed => out_of_order("the application has quit, which ended the capture", next_step),
                _ => error,
            });
        }
        let (desktop_entry, arguments) = (request.desktop_entry.clone(), request.arguments.clone());
        // A document that the application is not opened on would otherwise be left out of the seed.
        let is_further = |path: &&String| {
            !is_hidden(path) && !service::is_own(path) && !arguments.iter().any(|word| word.ends_with(*path))
        };
        state_paths.extend(request.files.iter().map(|file| &file.0).filter(is_further).cloned());
        // So would a profile in a folder that does not go by the application's name.
        let profiles: BTreeSet<&str> = request.files.iter().filter_map(|file| profile_folder(&file.0)).collect();
        state_paths.extend(profiles.into_iter().map(str::to_owned));
        let package_file =
            request.install.as_ref().filter(|_| self.episode.desktop.is_container()).and_then(|own| own.package_file());
        let failed = |error| Error::io("make the capture's folder", error);
        let (folder, temporary) = match directory {
            Some(directory) => (from_text(&deskcap_actors::vacant(directory)?), None),
            None => tempfile::tempdir().map(|made| (made.path().to_owned(), Some(made))).map_err(failed)?,
        };
        super::make_private_folder(&folder)?;
        self.episode.quit()?;
        self.episode.desktop.finish = None;
        // A file that cannot be read is no reason not to capture. It only stands in the way of a redo.
        let beginning =
            Saved::below(&self.episode.desktop, &[String::new()]).ok().map(|home| (home, state_paths.clone()));
        self.episode.furnish(self.episode.spec.source.furnishing())?;
        let stamps = self.stamps()?;
        self.episode
            .desktop
            .ask::<()>(Request::StartCapture { desktop_entry, arguments, state_paths, package_file }, LONG_TIMEOUT)?;
        self.recorder = Some(Recorder::new(folder.clone(), self.episode.spec.display));
        self.capture = Some(Capture { temporary, stamps, beginning, is_stopped: false, ..Capture::stopped(folder) });
        self.exports.clear();
        let shown = self.episode.await_window();
        if shown.as_ref().is_err_and(|error| error.code != Code::Interrupted) {
            let stopped = self.episode.desktop.ask::<Vec<String>>(Request::StopCapture(BTreeSet::new()), LONG_TIMEOUT);
            stopped.or_log("stop a capture that has no window");
            (self.recorder, self.capture) = (None, None);
        }
        shown
    }

    /// Stops the capture, and starts another on a new desktop with the home that it began with. Gives the stopped one's
    /// folder if that is temporary.
    pub(super) fn restart_capture(&mut self, directory: Option<&Path>) -> Result<Option<tempfile::TempDir>> {
        let unkept = || out_of_order("the home could not be read when the capture began", "Start over instead.");
        let (home, state_paths) = self.capture.as_ref().and_then(|own| own.beginning.clone()).ok_or_else(unkept)?;
        self.stop_capture()?;
        self.episode.renew()?;
        self.episode.desktop.write(home.files.into_iter().collect())?;
        let words: Vec<&str> =
            ["mkdir", "-p", "--", "."].into_iter().chain(home.folders.iter().map(String::as_str)).collect();
        self.episode.desktop.exec(Exec::brief(&words))?;
        let earlier = self.capture.as_mut().and_then(|own| own.temporary.take());
        self.start_capture(state_paths, directory).map(|()| earlier)
    }

    /// Goes on with a capture that was stopped earlier, perhaps by another computer.
    pub fn open_capture(&mut self, folder: &Path) -> Result<()> {
        if self.capture.as_ref().is_some_and(|own| own.mirror.folder == folder) {
            return Ok(());
        }
        if self.recorder.is_some() {
            return Err(out_of_order("something else is being recorded", "Stop that first."));
        }
        let record = CaptureFolder::open(folder)?.record;
        let mut capture = Capture::stopped(folder.to_owned());
        let [seed, end] = ["seed", "end"].map(|name| record.checkpoint(name).is_ok().then(|| name.to_owned()));
        (capture.span.seed_checkpoint, capture.span.end_checkpoint) = (seed, end);
        self.capture = Some(capture);
        self.exports.clear();
        Ok(())
    }

    fn stamps(&self) -> Result<Stamps> {
        let stamped =
            |path: String| Ok((path.clone(), self.episode.desktop.ask(Request::Digest(vec![path]), LONG_TIMEOUT)?));
        self.episode.state_paths()?.into_iter().map(stamped).collect()
    }

    pub fn mark_checkpoint(&mut self, name: &str) -> Result<Marked> {
        if name.is_empty() || name.len() > 200 || name.trim() != name || name.contains(char::is_control) {
            let next_step = "Give up to 200 bytes on one line, with no space at either end, such as seed or end.";
            return Err(Error::new(Code::InvalidName, format!("{name:?} cannot name a checkpoint"), next_step));
        }
        let last_input = self.episode.driver.log.last_sent(&INPUTS);
        let capture = self.capture.as_ref().ok_or_else(no_capture)?;
        match capture.marks.iter().find(|mark| mark.name == name) {
            Some(mark) if mark.last_input == last_input => return Ok(mark.clone()),
            Some(_) => {
                let message = format!("the checkpoint {name:?} was taken before the latest input, and cannot be moved");
                return Err(Error::new(
                    Code::InvalidName,
                    message,
                    "Mark one of another name, and name it when you stop.",
                ));
            }
            None if capture.is_stopped => return Err(out_of_order("the capture has stopped", "Start another.")),
            None => {}
        }
        let before = capture.stamps.clone();
        self.episode.desktop.await_still(Duration::from_millis(200), Duration::from_secs(3))?;
        self.episode.settle(vec![String::new()], CHECKPOINT_QUIET)?;
        let stamps = self.stamps()?;
        let is_changed = |path: &&String| stamps.get(*path) != before.get(*path);
        let changed: BTreeSet<&String> = stamps.keys().chain(before.keys()).filter(is_changed).collect();
        let changed_documents = changed.into_iter().take(LISTED_DOCUMENTS).cloned().collect();
        let line: String = self.episode.desktop.ask(Request::Checkpoint(name.into()), LONG_TIMEOUT)?;
        let count = |item: &str| {
            let (number, word) = item.split_once(' ')?;
            Some((if word == "path" { "paths" } else { word }.to_owned(), number.parse().ok()?))
        };
        let counts = line.split(", ").filter_map(count).collect();
        let marked = Marked { name: name.into(), counts, changed_documents, last_input };
        if let Some(capture) = &mut self.capture {
            capture.marks.push(marked.clone());
            capture.stamps = stamps;
        }
        self.sink().keep_mark(name)?;
        // A folder that ends with the computer would be of no use after a kill.
        if let Some(capture) = self.capture.as_mut().filter(|own| own.temporary.is_none()) {
            capture.mirror.update(&self.episode.desktop)?;
        }
        Ok(marked)
    }

    /// Ends the capture and its application, and gives its folder.
    pub fn stop_capture(&mut self) -> Result<&Path> {
        let capture = self.capture.as_mut().ok_or_else(no_capture)?;
        if !capture.is_stopped {
            self.episode.desktop.call.report("stopping the capture");
            capture.mirror.finish(&self.episode.desktop)?;
            self.recorder.as_ref().map(Recorder::save).transpose()?;
            self.recorded_actions = self.recorder.take().map_or(0, |recorder| recorder.steps().len());
            capture.is_stopped = true;
        }
        self.capture_folder()
    }

    /// Before the computer ends, brings out a capture that is under way and was given a folder to outlast it in.
    pub fn rescue_capture(&mut self) {
        if self.capture.as_ref().is_some_and(|capture| capture.temporary.is_none()) {
            // The call in hand has been cancelled. A computer that has died has nothing to bring, and must still close.
            self.episode.desktop.call = Call::default();
            self.stop_capture().or_log("bring out a capture");
        }
    }

    /// The folder of the stopped capture.
    pub fn capture_folder(&self) -> Result<&Path> {
        let capture = self.capture.as_ref().ok_or_else(no_capture)?;
        let running = || out_of_order("the capture is still under way", "Stop it with stop_build_capture.");
        capture.is_stopped.then_some(&*capture.mirror.folder).ok_or_else(running)
    }

    /// Where the caller names no checkpoints, those of the last draft are meant, or else the marks `seed` and `end`.
    pub(super) fn default_span(&self, options: &mut Options) {
        let Some(Capture { marks, span, .. }) = &self.capture else { return };
        for (name, earlier, place) in [
            ("seed", &span.seed_checkpoint, &mut options.seed_checkpoint),
            ("end", &span.end_checkpoint, &mut options.end_checkpoint),
        ] {
            let marked = marks.iter().any(|mark| mark.name == name).then(|| name.to_owned());
            *place = place.take().or(earlier.clone()).or(marked);
        }
    }

    /// Adds what the last draft withheld, so that a call which does not repeat it, or names one more file, ships no
    /// sign-in.
    pub fn keep_withholding(&self, asked: &mut Withholding) {
        let Some(earlier) = self.capture.as_ref().map(|capture| &capture.span.withholding) else { return };
        asked.window = asked.window.take().or_else(|| earlier.window.clone());
        asked.paths.retain(|path| !earlier.paths.contains(path));
        asked.paths.extend_from_slice(&earlier.paths);
    }

    /// Stops the capture, and drafts a task from it and from a replay. Asked again with other words, it drafts again.
    pub fn stop_and_draft(&mut self, mut options: Options, wording: Wording<'_>) -> Result<Stopped> {
        if self.attempting.is_some() {
            return Err(attempt_under_way());
        }
        let folder = self.stop_capture()?.to_owned();
        self.default_span(&mut options);
        let capture = CaptureFolder::open(&folder)?;
        let Some(Capture { calibration, drafted, span, .. }) = &mut self.capture else { return Err(no_capture()) };
        let draft = calibrate(&folder, &options, wording, &self.episode.spec, calibration, &self.episode.desktop.call)?;
        // A further task's file lies with the attempt that demonstrated it.
        let own = options.attempts.iter().find(|own| own.standing == Standing::Own);
        let file = own.map_or(&folder, |own| &own.directory).join(TASK_FILE);
        let demonstration = |attempts: &[Attempt]| {
            attempts.iter().find(|own| own.standing == Standing::Own).map(|own| own.directory.clone())
        };
        drafted.retain(|earlier| demonstration(&earlier.1) != demonstration(&options.attempts));
        if let Some(task) = &draft.task {
            crate::write_whole(&file, task.file_text())?;
            drafted.push((task.clone(), options.attempts.clone()));
        }
        *span = options;
        Ok(Stopped {
            capture: to_text(&folder),
            checkpoints: capture.record.state.checkpoints.iter().map(|taken| taken.name.clone()).collect(),
            recorded_actions: self.recorded_actions,
            task_file: draft.task.is_some().then(|| to_text(&file)),
            draft,
        })
    }
}
