//! A capture on a computer: it runs inside, and its folder is brought out when it stops.

use super::out_of_order;
use super::recorder::Recorder;
use crate::driver::INPUTS;
use crate::machine::LONG_PATIENCE;
use crate::wire::Request;
use crate::{Call, Machine, Source};
use deskcap_core::draft::Draft;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::task::Task;
use deskcap_exporters::{Options, Withholding, Wording};
use deskcap_readers::capture_folder::CaptureFolder;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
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
    folder: PathBuf,
    /// The folder itself, unless the caller named one.
    temporary: Option<tempfile::TempDir>,
    marks: Vec<Marked>,
    /// As of the last mark.
    stamps: Stamps,
    is_stopped: bool,
    drafted: Option<Task>,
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

fn no_capture() -> Error {
    out_of_order("no capture has been started on this computer", "Start one with start_build_capture.")
}

impl Machine {
    /// Launches the application under capture, and waits for its window. Without `directory`, the capture lasts as long
    /// as the computer, or until the next one.
    pub fn start_capture(&mut self, state_paths: Vec<String>, directory: Option<&Path>) -> Result<()> {
        let Source::Application(request) = &self.spec.source else {
            return Err(out_of_order(
                "only a computer started from a request can capture",
                "Start one from a request.",
            ));
        };
        if self.build.recorder.is_some() {
            let next_step = "Stop the capture to keep what it has. Its last checkpoint is `exit`.";
            return self.await_window().map_err(|error| match error.code {
                Code::LaunchFailed => out_of_order("the application has quit, which ended the capture", next_step),
                _ => error,
            });
        }
        let (desktop_entry, arguments) = (request.desktop_entry.clone(), request.arguments.clone());
        let package_file = request.install.as_ref().filter(|_| self.is_container()).and_then(|own| own.package_file());
        let failed = |error| Error::io("make the capture's folder", error);
        let (folder, temporary) = match directory {
            Some(directory) => (from_text(&deskcap_actors::vacant(directory)?), None),
            None => tempfile::tempdir().map(|made| (made.path().to_owned(), Some(made))).map_err(failed)?,
        };
        fs::create_dir_all(&folder)
            .and_then(|()| fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)))
            .map_err(failed)?;
        self.quit()?;
        let stamps = self.stamps()?;
        self.ask::<()>(Request::StartCapture { desktop_entry, arguments, state_paths, package_file }, LONG_PATIENCE)?;
        self.build.recorder = Some(Recorder::new(folder.clone(), self.spec.display));
        self.build.capture = Some(Capture {
            folder,
            temporary,
            marks: Vec::new(),
            stamps,
            is_stopped: false,
            drafted: None,
            span: Options::default(),
        });
        self.build.exports.clear();
        let shown = self.await_window();
        if shown.as_ref().is_err_and(|error| error.code != Code::Interrupted) {
            let _ = self.ask::<Vec<String>>(Request::StopCapture, LONG_PATIENCE);
            (self.build.recorder, self.build.capture) = (None, None);
        }
        shown
    }

    fn stamps(&self) -> Result<Stamps> {
        let stamped = |path: String| Ok((path.clone(), self.ask(Request::Digest(vec![path]), LONG_PATIENCE)?));
        self.state_paths()?.into_iter().map(stamped).collect()
    }

    pub fn mark_checkpoint(&mut self, name: &str) -> Result<Marked> {
        if name.is_empty() || name.len() > 200 || name.trim() != name || name.contains(char::is_control) {
            let next_step = "Give up to 200 bytes on one line, with no space at either end, such as seed or end.";
            return Err(Error::new(Code::InvalidName, format!("{name:?} cannot name a checkpoint"), next_step));
        }
        let last_input = self.driver.log.last_sent(&INPUTS);
        let capture = self.build.capture.as_ref().ok_or_else(no_capture)?;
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
        self.await_still(Duration::from_millis(200), Duration::from_secs(3))?;
        self.settle(vec![String::new()], CHECKPOINT_QUIET)?;
        let stamps = self.stamps()?;
        let is_changed = |path: &&String| stamps.get(*path) != before.get(*path);
        let changed: BTreeSet<&String> = stamps.keys().chain(before.keys()).filter(is_changed).collect();
        let changed_documents = changed.into_iter().take(LISTED_DOCUMENTS).cloned().collect();
        let line: String = self.ask(Request::Checkpoint(name.into()), LONG_PATIENCE)?;
        let count = |item: &str| {
            let (number, word) = item.split_once(' ')?;
            Some((if word == "path" { "paths" } else { word }.to_owned(), number.parse().ok()?))
        };
        let counts = line.split(", ").filter_map(count).collect();
        let marked = Marked { name: name.into(), counts, changed_documents, last_input };
        if let Some(capture) = &mut self.build.capture {
            capture.marks.push(marked.clone());
            capture.stamps = stamps;
        }
        self.keep_mark(name)?;
        Ok(marked)
    }

    /// Ends the capture and its application, and gives its folder.
    pub fn stop_capture(&mut self) -> Result<&Path> {
        let capture = self.build.capture.as_ref().ok_or_else(no_capture)?;
        if !capture.is_stopped {
            self.call.report("stopping the capture");
            let (files, contents) = self.exchange::<Vec<String>>(Request::StopCapture, Vec::new(), LONG_PATIENCE)?;
            // The names come from inside the computer.
            for (file, bytes) in files.iter().zip(contents).filter(|(file, _)| paths::is_plain_relative(file)) {
                let path = capture.folder.join(from_text(file));
                fs::create_dir_all(path.parent().unwrap_or(&path))
                    .and_then(|()| fs::write(&path, bytes))
                    .map_err(|error| Error::io(format!("write {}", to_text(&path)), error))?;
            }
            self.build.recorder.as_ref().map(Recorder::save).transpose()?;
            self.build.recorded_actions = self.build.recorder.take().map_or(0, |recorder| recorder.step_count());
            self.build.capture.iter_mut().for_each(|capture| capture.is_stopped = true);
        }
        self.capture_folder()
    }

    /// Before the computer ends, brings out a capture that is under way and was given a folder to outlast it in.
    pub fn rescue_capture(&mut self) {
        if self.build.capture.as_ref().is_some_and(|capture| capture.temporary.is_none()) {
            // The call in hand has been cancelled. A computer that has died has nothing to bring, and must still close.
            self.call = Call::default();
            let _ = self.stop_capture();
        }
    }

    /// The folder of the stopped capture.
    pub fn capture_folder(&self) -> Result<&Path> {
        let capture = self.build.capture.as_ref().ok_or_else(no_capture)?;
        let running = || out_of_order("the capture is still under way", "Stop it with stop_build_capture.");
        capture.is_stopped.then_some(&*capture.folder).ok_or_else(running)
    }

    /// Where the caller names no checkpoints, those of the last draft are meant, or else the marks `seed` and `end`.
    pub(super) fn default_span(&self, options: &mut Options) {
        let Some(Capture { marks, span, .. }) = &self.build.capture else { return };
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
        let Some(earlier) = self.build.capture.as_ref().map(|capture| &capture.span.withholding) else { return };
        asked.window = asked.window.take().or_else(|| earlier.window.clone());
        asked.paths.retain(|path| !earlier.paths.contains(path));
        asked.paths.extend_from_slice(&earlier.paths);
    }

    /// Stops the capture, and drafts a task from it and from a replay. Asked again with other words, it drafts again.
    pub fn stop_and_draft(&mut self, mut options: Options, wording: Wording<'_>) -> Result<Stopped> {
        let folder = self.stop_capture()?.to_owned();
        self.default_span(&mut options);
        let capture = CaptureFolder::open(&folder)?;
        let draft = crate::calibrate(&folder, &options, wording, &self.spec, &self.call)?;
        let file = folder.join(TASK_FILE);
        if let Some(task) = &draft.task {
            fs::write(&file, task.file_text()).map_err(|error| Error::io("write the drafted task", error))?;
        }
        if let Some(capture) = &mut self.build.capture {
            (capture.drafted, capture.span) = (draft.task.clone(), options);
        }
        Ok(Stopped {
            capture: to_text(&folder),
            checkpoints: capture.record.state.checkpoints.iter().map(|taken| taken.name.clone()).collect(),
            recorded_actions: self.build.recorded_actions,
            task_file: draft.task.is_some().then(|| to_text(&file)),
            draft,
        })
    }

    /// The bundle's task of that name, or the drafted one.
    pub fn known_task(&self, name: Option<&str>) -> Result<Task> {
        if let Some(bundle) = self.spec.source.bundle() {
            return bundle.task(name).cloned();
        }
        let drafted = self.build.capture.as_ref().and_then(|capture| capture.drafted.clone());
        drafted.filter(|task| name.is_none_or(|name| name == task.name)).ok_or_else(|| {
            let message =
                format!("this computer has no task{}", name.map(|name| format!(" {name:?}")).unwrap_or_default());
            Error::new(Code::InvalidArgument, message, "Draft one by stopping a capture, or send the task itself.")
        })
    }
}
