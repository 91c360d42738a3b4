//! A computer's home, read and written through its resident, and graded here, where no agent can see the task.

use super::{LONG_PATIENCE, Machine, PATIENCE};
use crate::settle;
use crate::wire::{Blobs, Request, Window};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, companion_suffixes};
use deskcap_core::paths;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::task::{Grade, Task, Verdict};
use deskcap_core::text::list_some;
use deskcap_exporters::manifest::Seed;
use deskcap_readers::files::{Unread, read_from};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::{Duration, Instant};

/// An application that has not got to its input by then is taken to hang, and its files are read as they are.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Serialize)]
pub struct Graded {
    #[serde(flatten)]
    pub grade: Grade,
    /// False if the files were still changing at the bound.
    pub settled: bool,
}

impl Machine {
    /// `contents` are those of the seed's files, in order.
    pub(crate) fn plant(&self, seed: &Seed, contents: Blobs) -> Result<()> {
        self.exchange::<()>(Request::Plant(crate::json(seed)?), contents, LONG_PATIENCE).map(drop)
    }

    /// Writes files by their paths from the home.
    pub fn write(&self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let (paths, contents) = files.into_iter().unzip();
        self.exchange::<()>(Request::Write(paths), contents, LONG_PATIENCE).map(drop)
    }

    /// Adds files to the environment. A bundle takes them only where a reset would remove them again, and its
    /// application is restarted around the write, since it would not see them otherwise.
    pub fn add(&mut self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        let Some(bundle) = self.spec.source.bundle() else { return self.write(files) };
        let owned = &bundle.manifest.owned_paths;
        let is_owned =
            |path: &str| paths::is_plain_relative(path) && owned.iter().any(|own| paths::is_within(path, own));
        if let Some((path, _)) = files.iter().find(|(path, _)| !is_owned(path)) {
            let next_step = format!("Add files only under {}.", list_some(owned));
            return Err(Error::new(Code::InvalidArgument, format!("{path:?} is outside the owned paths"), next_step));
        }
        self.quit()?;
        let written = self.write(files);
        self.launch().and(written)
    }

    /// Every regular file at or below `roots`. The empty path is the whole home.
    pub fn list(&self, roots: &[String]) -> Result<Vec<String>> {
        self.ask(Request::List(roots.to_vec()), LONG_PATIENCE)
    }

    /// The files that are the environment's state, without those that are withheld. With no bundle to name them, they
    /// are all that is not hidden.
    pub fn state_paths(&self) -> Result<Vec<String>> {
        let Some(bundle) = self.spec.source.bundle() else {
            return Ok(self.list(&[String::new()])?.into_iter().filter(|path| !paths::is_hidden(path)).collect());
        };
        let mut found = self.list(&bundle.manifest.owned_paths)?;
        found.retain(|path| !bundle.manifest.withheld_files.iter().any(|file| file.path == *path));
        Ok(found)
    }

    /// Waits until the owned paths and `roots` have held still for `quiet`. The time of the last input is known here,
    /// so a save on a timer is also given five thirds of `quiet` from then.
    pub fn settle(&self, mut roots: Vec<String>, quiet: Duration) -> Result<bool> {
        self.call.report("waiting for the files to settle");
        roots.extend(self.spec.source.bundle().into_iter().flat_map(|bundle| bundle.manifest.owned_paths.clone()));
        let not_before = self.driver.last_input.map(|time| time + self.catch_up() + settle::after_input(quiet));
        settle::wait(quiet, not_before, &self.call, || self.ask::<u64>(Request::Digest(roots.clone()), LONG_PATIENCE))
    }

    /// How long the application took to get to the end of its input, such as the key that saves.
    fn catch_up(&self) -> Duration {
        let started = Instant::now();
        // Files can be read without a display.
        let _ = self.ask::<()>(Request::CatchUp { timeout_ms: CATCH_UP_LIMIT.as_millis() as u64 }, PATIENCE);
        started.elapsed()
    }

    /// Grades the settled home. The application is not touched, and the task never enters the computer.
    pub fn grade(&self, task: &Task, quiet: Duration) -> Result<Graded> {
        let places = task.checks.iter().flat_map(|check| task.places(check));
        let roots =
            places.flat_map(|path| companion_suffixes().chain([""]).map(move |suffix| format!("{path}{suffix}")));
        let settled = self.settle(paths::outermost(roots), quiet)?;
        let grade = self.hosting(task).grade(self);
        // A failure is the agent's only if it had a desktop and an application to work on.
        if grade.result != Verdict::Passed {
            self.ask::<Vec<Window>>(Request::Windows, LONG_PATIENCE)?;
            if let Some(fault) = &self.launch_fault {
                let message = format!("there is no grade, since the application did not launch: {fault}");
                return Err(Error::new(Code::DeviceUnavailable, message, "Reset the computer."));
            }
        }
        Ok(Graded { grade, settled })
    }
}

impl Machine {
    /// Tells what is in the way in the home from a fault of the computer.
    fn ask_home<T: DeserializeOwned>(&self, request: Request) -> Result<(T, Blobs), ViewError> {
        let answer = self.exchange::<Result<T, Unread>>(request, Vec::new(), LONG_PATIENCE);
        let (answer, blobs) = answer.map_err(|error| ViewError::Fault(error.message))?;
        Ok((answer?, blobs))
    }
}

/// The home as it is now.
impl Files for Machine {
    fn paths(&self) -> Vec<String> {
        self.list(&[String::new()]).unwrap_or_default()
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.ask_home(Request::Names(folder.into()))?.0)
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.ask_home(Request::PathsIn(folder.into()))?.0)
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.ask_home(Request::HasFolder(path.into()))?.0)
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.ask_home(Request::Exists(path.into()))?.0)
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        Ok(self.ask_home::<()>(Request::Read(path.into()))?.1.pop())
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
