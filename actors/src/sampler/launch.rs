//! The application from its launch to its end.

use super::ending::{Ending, end_started};
use super::processes::{ProcessTree, RUN_TOKEN_VARIABLE};
use deskcap_core::capture::{Application, ExitStatus};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::from_text;
use parking_lot::Mutex;
use rustix::io::Errno;
use rustix::process::{self as sys, Pid, WaitId, WaitIdOptions};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const STDERR_BYTES: usize = 8 << 10;
const PEEK: WaitIdOptions = WaitIdOptions::EXITED.union(WaitIdOptions::NOHANG).union(WaitIdOptions::NOWAIT);

pub struct Launched {
    /// Not reaped until the end, so that no other process can take its pid or its group's id.
    child: Child,
    further: Vec<Child>,
    adopts_orphans: bool,
    pub tree: ProcessTree,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_closed: mpsc::Receiver<()>,
    ending: Option<Ending>,
}

fn command(application: &Application, launcher: &str, token: &str) -> Command {
    let (mut words, folder) = (application.command.iter().map(|word| from_text(word)), &application.working_directory);
    let mut command = Command::new(from_text(launcher));
    command.arg0(words.next().unwrap_or_default()).args(words).current_dir(from_text(folder));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.env(RUN_TOKEN_VARIABLE, token).env("PWD", from_text(folder));
    // They can hold the key to the computer that this capture runs in.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"AGENTENV_")) {
        command.env_remove(name);
    }
    command
}

fn unstarted(launcher: &str, error: &io::Error) -> Error {
    let next_step = "Check that the program starts from a terminal; a script needs its interpreter installed.";
    Error::new(Code::LaunchFailed, format!("could not start {launcher}: {error}"), next_step)
}

impl Launched {
    /// Runs the application's command, whose first word stands for the file `launcher`.
    pub fn start(application: &Application, launcher: &str, token: &str) -> Result<Self> {
        let mut command = command(application, launcher, token);
        command.process_group(0).stderr(Stdio::piped());
        // A daemon that leaves the group and clears its environment then still shows, as our child. With children
        // from before the launch, their orphans could not be told from the application's.
        let childless = matches!(sys::waitid(WaitId::All, PEEK), Err(Errno::CHILD));
        let adopts_orphans = childless && sys::set_child_subreaper(Some(sys::getpid())).is_ok();
        let mut child = command.spawn().map_err(|error| {
            stop_adopting(adopts_orphans);
            unstarted(launcher, &error)
        })?;
        let tree = ProcessTree::new(Pid::from_child(&child).as_raw_pid(), token, adopts_orphans);
        let (stderr, (open, stderr_closed)) = (Arc::default(), mpsc::channel());
        if let Some(pipe) = child.stderr.take() {
            let kept = Arc::clone(&stderr);
            std::thread::spawn(move || {
                drain(pipe, &kept);
                drop(open);
            });
        }
        Ok(Self { child, further: Vec::new(), adopts_orphans, tree, stderr, stderr_closed, ending: None })
    }

    /// Starts a further application in the first one's group, with which it ends.
    pub fn start_beside(&mut self, application: &Application, launcher: &str, token: &str) -> Result<()> {
        let started =
            command(application, launcher, token).process_group(Pid::from_child(&self.child).as_raw_pid()).spawn();
        self.further.push(started.map_err(|error| unstarted(launcher, &error))?);
        Ok(())
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        let status = sys::waitid(WaitId::Pid(Pid::from_child(&self.child)), PEEK).ok()??;
        Some(ExitStatus { code: status.exit_status(), signal: status.terminating_signal() })
    }

    /// The start of what it has written to stderr.
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr.lock()).into_owned()
    }

    /// Ends every started process, once.
    pub fn end(&mut self) -> Ending {
        if let Some(ending) = &self.ending {
            return ending.clone();
        }
        let ending = end_started(&mut self.tree, Some(Pid::from_child(&self.child)));
        let ending = self.ending.insert(Ending { exit_status: self.exit_status(), ..ending }).clone();
        for child in self.further.iter_mut().chain([&mut self.child]) {
            child.try_wait().or_log("reap an application");
        }
        stop_adopting(self.adopts_orphans);
        // A process that is only followed may have been handed the pipe, and keep it open.
        let _ = self.stderr_closed.recv_timeout(Duration::from_millis(500));
        ending
    }
}

/// Not even a panic leaves the application running.
impl Drop for Launched {
    fn drop(&mut self) {
        self.end();
    }
}

fn stop_adopting(adopts_orphans: bool) {
    if adopts_orphans {
        sys::set_child_subreaper(None).or_log("stop adopting orphans");
    }
}

/// Reads to the end, so that the application never blocks on a full pipe.
fn drain(mut pipe: impl Read, kept: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 16 << 10];
    loop {
        match pipe.read(&mut buffer) {
            Ok(count @ 1..) => {
                let mut kept = kept.lock();
                let room = STDERR_BYTES - kept.len();
                kept.extend(&buffer[..count.min(room)]);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}
