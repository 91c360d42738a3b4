//! Grading an episode. That happens on the host, where no agent can see the task.

use super::Episode;
use crate::desktop::{LONG_TIMEOUT, TIMEOUT};
use crate::wire::{Request, Window};
use crate::{reader_sandbox, settle};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::files::companion_suffixes;
use deskcap_core::paths;
use deskcap_core::task::commands::Commands;
use deskcap_core::task::{Grade, Task, Verdict};
use serde::Serialize;
use std::borrow::Cow;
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

impl Episode {
    /// Waits until the owned paths and `roots` have held still for `quiet`. The time of the last input is known here,
    /// so a save on a timer is also given five thirds of `quiet` from then.
    pub fn settle(&self, mut roots: Vec<String>, quiet: Duration) -> Result<bool> {
        self.desktop.call.report("waiting for the files to settle");
        roots.extend(self.spec.source.bundle().into_iter().flat_map(|bundle| bundle.manifest.owned_paths.clone()));
        let not_before = self.desktop.last_input.map(|time| time + self.catch_up() + settle::after_input(quiet));
        settle::wait(quiet, not_before, &self.desktop.call, || {
            self.desktop.ask::<u64>(Request::Digest(roots.clone()), LONG_TIMEOUT)
        })
    }

    /// How long the application took to get to the end of its input, such as the key that saves.
    fn catch_up(&self) -> Duration {
        let started = Instant::now();
        // Files can be read without a display.
        self.desktop
            .ask::<()>(Request::CatchUp { timeout_ms: CATCH_UP_LIMIT.as_millis() as u64 }, TIMEOUT)
            .or_log("wait for the application");
        started.elapsed()
    }

    /// Has the readers run on fresh computers like this one, which have the application.
    pub fn host(&self, commands: &mut Commands) {
        commands.run_in(reader_sandbox::like(self.desktop.backend.for_reader()));
    }

    /// The task, with its command readers hosted.
    pub(crate) fn hosting<'a>(&self, task: &'a Task) -> Cow<'a, Task> {
        let mut task = Cow::Borrowed(task);
        if !task.commands.readers().is_empty() {
            self.host(&mut task.to_mut().commands);
        }
        task
    }

    /// Grades the settled home. The application is not touched, and the task never enters the computer.
    pub fn grade(&self, task: &Task, quiet: Duration) -> Result<Graded> {
        let places = task.checks.iter().flat_map(|check| task.places(check));
        let roots =
            places.flat_map(|path| companion_suffixes().chain([""]).map(move |suffix| format!("{path}{suffix}")));
        let settled = self.settle(paths::outermost(roots), quiet)?;
        let grade = self.hosting(task).grade(&self.desktop);
        tracing::debug!(task = task.name, result = ?grade.result, settled, "graded");
        // A failure is the agent's only if it had a desktop and an application to work on.
        if grade.result != Verdict::Passed {
            self.desktop.ask::<Vec<Window>>(Request::Windows, LONG_TIMEOUT)?;
            if let Some(fault) = &self.launch_fault {
                let message = format!("there is no grade, since the application did not launch: {fault}");
                return Err(Error::new(Code::DeviceUnavailable, message, "Reset the computer."));
            }
        }
        Ok(Graded { grade, settled })
    }
}
