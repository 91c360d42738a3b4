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
use deskcap_exporters::Ending;
use serde::Serialize;
use std::borrow::Cow;
use std::time::{Duration, Instant};

/// An application that has not got to its input by then is taken to hang, and its files are read as they are.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(10);
/// A desktop that is still working by then gets the whole wait.
const IDLE_LIMIT: Duration = Duration::from_secs(3);
/// What a grade waits beyond twice the measured time.
const SAVE_MARGIN: Duration = Duration::from_millis(60);
const PROMPT_TRIES: usize = 3;
const FIRST_LOOK: Duration = Duration::from_millis(25);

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
        settle::wait(quiet, not_before, &self.desktop.call, || self.digest(&roots))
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
        self.grade_as_it_is(task, self.settle(read_by(task), quiet)?)
    }

    /// The same, waiting only as long as the task's proof has shown that its application needs.
    pub fn grade_promptly(&self, task: &Task) -> Result<Graded> {
        let measured = self.spec.source.bundle().and_then(|bundle| bundle.time_to_save(task));
        self.grade_as_it_is(task, self.settle_promptly(read_by(task), measured)?)
    }

    /// `measured` is how long the application goes on saving once it is idle. Without it, the whole wait is made.
    pub(crate) fn settle_promptly(&self, roots: Vec<String>, measured: Option<Duration>) -> Result<bool> {
        for margin in measured.into_iter().flat_map(|own| [own * 2 + SAVE_MARGIN; PROMPT_TRIES]) {
            if !self.await_idle()? {
                break;
            }
            let before = self.digest(&roots)?;
            self.desktop.call.sleep(margin)?;
            if self.await_idle()? && self.digest(&roots)? == before {
                return Ok(true);
            }
        }
        self.settle(roots, settle::QUIET)
    }

    /// Watches what `task` reads for as long as a grade would wait. Gives how long that went on changing once the
    /// application had gone idle, or `None` if it was too long for a shorter wait to be safe.
    pub(crate) fn measure_save(&self, task: &Task) -> Result<Option<Duration>> {
        let (roots, is_idle) = (read_by(task), self.await_idle()?);
        let (started, window) = (Instant::now(), settle::after_input(settle::QUIET));
        let (mut last, mut changed_by, mut due) = (self.digest(&roots)?, Duration::ZERO, FIRST_LOOK);
        while started.elapsed() < window {
            self.desktop.call.sleep(due.min(window).saturating_sub(started.elapsed()))?;
            if std::mem::replace(&mut last, self.digest(&roots)?) != last {
                changed_by = started.elapsed();
            }
            due *= 2;
        }
        Ok(Some(changed_by).filter(|own| is_idle && *own + settle::QUIET <= window))
    }

    fn digest(&self, roots: &[String]) -> Result<u64> {
        self.desktop.ask(Request::Digest(roots.to_vec()), LONG_TIMEOUT)
    }

    fn await_idle(&self) -> Result<bool> {
        self.desktop.ask(Request::AwaitIdle { timeout_ms: IDLE_LIMIT.as_millis() as u64 }, TIMEOUT)
    }

    pub(crate) fn grade_as_it_is(&self, task: &Task, settled: bool) -> Result<Graded> {
        let grade = self.hosting(task).grade(&self.desktop);
        tracing::debug!(task = task.name, result = ?grade.result, settled, "graded");
        // A cancelled call would read as files that could not be had.
        self.desktop.call.proceed()?;
        match if grade.result == Verdict::Passed { None } else { self.fault()? } {
            Some(fault) => Err(Error::new(
                Code::DeviceUnavailable,
                format!("there is no grade, since {fault}"),
                "Reset the computer.",
            )),
            None => Ok(Graded { grade, settled }),
        }
    }

    /// Why a failure would not be the agent's. It is the agent's only if it had a desktop and an application to work on.
    pub fn fault(&self) -> Result<Option<String>> {
        let windows: Vec<Window> = self.desktop.ask(Request::Windows, LONG_TIMEOUT)?;
        let has_left = windows.is_empty()
            && self.desktop.last_input.is_none()
            && self.readiness.ready
            && self.spec.source.launch().is_some();
        let found =
            self.launch_fault.clone().map_or_else(|| self.desktop.ask(Request::Fault, TIMEOUT), |own| Ok(Some(own)))?;
        Ok(found.or(has_left.then(|| "the application ended before any input".into())))
    }

    /// All that a verifier elsewhere needs beside the files, once those have settled.
    pub fn ending(&self) -> Result<Ending> {
        Ok(Ending {
            settled: self.settle(Vec::new(), settle::QUIET)?,
            finish: self.desktop.finish.clone(),
            live: Some(self.desktop.live().map_err(|error| error.message)),
            fault: self.fault().unwrap_or_else(|error| Some(error.message)),
        })
    }
}

fn read_by(task: &Task) -> Vec<String> {
    let places = task.checks.iter().flat_map(|check| task.places(check));
    paths::outermost(
        places.flat_map(|path| companion_suffixes().chain([""]).map(move |suffix| format!("{path}{suffix}"))),
    )
}
