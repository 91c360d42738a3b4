//! Launching the application, waiting for its window, and ending it.

use super::children::{Process, Tail};
use super::session::Session;
use super::x::X;
use super::{confinement, poll, windows};
use crate::HOME;
use crate::wire::{Launch, Shown};
use deskcap_actors::capture::{Target, find};
use deskcap_core::capture::ExitStatus;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::from_text;
use rustix::process::Signal;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// A dialog that stands alone for this long is waiting for an answer, and no main window will come without one.
const DIALOG_TIMEOUT: Duration = Duration::from_secs(5);
const QUIT_GRACE: Duration = Duration::from_secs(10);

pub struct Application {
    pub process: Process,
    stderr: Tail,
}

/// What has become of a launch.
#[derive(Default)]
pub struct Fate {
    /// Set once nothing of it is left to open a window.
    pub exit: Option<ExitStatus>,
    pub stderr: String,
}

/// The words of the command, and the folder that it starts in.
pub fn command_of(launch: Launch) -> Result<(Vec<String>, String)> {
    Ok(match launch {
        Launch::Command { command, working_directory } => (command, working_directory),
        Launch::DesktopEntry { id, arguments } => {
            let (found, _) = find(&Target::DesktopEntry(id), &arguments, HOME, HOME)?;
            (found.command, found.working_directory)
        }
    })
}

impl Application {
    pub fn launch(session: &Session, launch: Launch) -> Result<Self> {
        let (words, folder) = command_of(launch)?;
        let program = words.first().map_or("", String::as_str);
        let mut command = session.command(from_text(program));
        command.args(words.iter().skip(1).map(|word| from_text(word))).stderr(Stdio::piped());
        if from_text(&folder).is_dir() {
            command.current_dir(from_text(&folder));
        }
        let mut process = confinement::spawn(command).map_err(|error| {
            let next_step = "Install the application under /usr or /opt, or use the docker backend.";
            Error::new(Code::LaunchFailed, format!("could not start {program:?} on the computer: {error}"), next_step)
        })?;
        Ok(Self { stderr: Tail::of(process.child.stderr.take()), process })
    }

    /// A launcher that succeeds may leave a worker, which then still holds its stderr or is still in its group.
    pub fn fate(&self) -> Fate {
        let is_gone = || self.stderr.is_closed() && !self.process.signal_group(Signal::CONT);
        let exit = self.process.exit().filter(|status| status.code != Some(0) || is_gone());
        Fate { exit, stderr: if exit.is_some() { self.stderr.last_words() } else { self.stderr.text() } }
    }

    pub fn quit(self) -> Result<()> {
        self.process.signal_group(Signal::TERM);
        let ended = poll(QUIT_GRACE, || Ok((!self.process.signal_group(Signal::CONT)).then_some(())));
        self.process.signal_group(Signal::KILL);
        ended.map(drop)
    }
}

pub fn await_window(x: &X, class: Option<&str>, limit: Duration, fate: impl Fn() -> Result<Fate>) -> Result<Shown> {
    // A worker that a launcher left in a session of its own shows itself only by its window.
    const DETACHED_TIMEOUT: Duration = Duration::from_secs(3);
    let (mut dialog, mut exited_at, mut nudged_at) = (None::<(Instant, String)>, None, Instant::now());
    let shown = poll(limit, || {
        let mut own = windows::list(x)?;
        own.retain(|window| window.visible && window.window_type != "splash");
        if own.iter().any(|window| window.main && class.is_none_or(|class| window.class.eq_ignore_ascii_case(class))) {
            return Ok(Some(Shown::Main));
        }
        let since = dialog.as_ref().map_or_else(Instant::now, |(since, _)| *since);
        dialog = own.pop().map(|window| (since, window.title));
        if let Some((_, title)) = &dialog {
            return Ok((since.elapsed() >= DIALOG_TIMEOUT).then(|| Shown::Dialog(title.clone())));
        }
        // Openbox can leave a request that came during its own start unread until the next event wakes it.
        if nudged_at.elapsed() > Duration::from_millis(250) {
            x.catch_up_window_manager()?;
            nudged_at = Instant::now();
        }
        let Fate { exit: Some(status), stderr } = fate()? else { return Ok(None) };
        let waited = exited_at.get_or_insert_with(Instant::now).elapsed();
        Ok((status.code != Some(0) || waited >= DETACHED_TIMEOUT).then_some(Shown::Exited { status, stderr }))
    })?;
    match (shown, dialog) {
        (Some(shown), _) => Ok(shown),
        (None, Some((_, title))) => Ok(Shown::Dialog(title)),
        (None, None) => Ok(Shown::Nothing { stderr: fate()?.stderr }),
    }
}
