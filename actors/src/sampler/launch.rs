//! Starting the application, and ending all that the capture started and nothing else.

use super::processes::{self, ProcessTree, RUN_TOKEN_VARIABLE};
use deskcap_core::capture::{Application, ExitStatus, Process};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::from_text;
use deskcap_core::text::{hex, list_some};
use parking_lot::Mutex;
use rustix::io::Errno;
use rustix::process::{self as sys, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const GRACE: Duration = Duration::from_secs(5);
const KILL_WAIT: Duration = Duration::from_secs(2);
const STDERR_BYTES: usize = 8 << 10;
const PEEK: WaitIdOptions = WaitIdOptions::EXITED.union(WaitIdOptions::NOHANG).union(WaitIdOptions::NOWAIT);

pub struct Launched {
    /// Not reaped until the end, so that no other process can take its pid or its group's id.
    child: Child,
    token: String,
    adopts_orphans: bool,
    pub tree: ProcessTree,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_closed: mpsc::Receiver<()>,
    ended: bool,
}

pub struct Ending {
    pub exit_status: Option<ExitStatus>,
    pub stderr: String,
    pub cleanup: Result<()>,
}

impl Launched {
    /// Runs the application's command, whose first word stands for the file `launcher`.
    pub fn start(application: &Application, launcher: &str) -> Result<Self> {
        let mut random = [0; 16];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())
            .map_err(|error| Error::io("make a run token", error))?;
        let token = hex(&random);
        let (mut words, folder) =
            (application.command.iter().map(|word| from_text(word)), &application.working_directory);
        let mut command = Command::new(from_text(launcher));
        command.arg0(words.next().unwrap_or_default()).args(words).current_dir(from_text(folder)).process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        command.env(RUN_TOKEN_VARIABLE, &token).env("PWD", from_text(folder));
        // They can hold the key to the computer that this capture runs in.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"AGENTENV_")) {
            command.env_remove(name);
        }
        // A daemon that leaves the group and clears its environment then still shows, as our child. With children
        // from before the launch, their orphans could not be told from the application's.
        let childless = matches!(sys::waitid(WaitId::All, PEEK), Err(Errno::CHILD));
        let adopts_orphans = childless && sys::set_child_subreaper(Some(sys::getpid())).is_ok();
        let mut child = command.spawn().map_err(|error| {
            stop_adopting(adopts_orphans);
            let next_step = "Check that the program starts from a terminal; a script needs its interpreter installed.";
            Error::new(Code::LaunchFailed, format!("could not start {launcher}: {error}"), next_step)
        })?;
        let tree = ProcessTree::new(Pid::from_child(&child).as_raw_pid(), &token, adopts_orphans);
        let (stderr, (open, stderr_closed)) = (Arc::default(), mpsc::channel());
        if let Some(pipe) = child.stderr.take() {
            let kept = Arc::clone(&stderr);
            std::thread::spawn(move || {
                drain(pipe, &kept);
                drop(open);
            });
        }
        Ok(Self { child, token, adopts_orphans, tree, stderr, stderr_closed, ended: false })
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        let status = sys::waitid(WaitId::Pid(Pid::from_child(&self.child)), PEEK).ok()??;
        Some(ExitStatus { code: status.exit_status(), signal: status.terminating_signal() })
    }

    fn started(&self) -> impl Iterator<Item = &Process> {
        self.tree.live().filter(|process| process.started_by_capture)
    }

    /// Asks every started process to exit, and kills those that do not.
    pub fn end(&mut self) -> Ending {
        let _ = self.tree.scan_all();
        self.signal_all(Signal::TERM);
        // A stopped process handles nothing until it is continued.
        self.signal_all(Signal::CONT);
        let verified =
            self.wait_until_gone(GRACE, None) || (0..2).any(|_| self.wait_until_gone(KILL_WAIT, Some(Signal::KILL)));
        self.ended = true;
        let exit_status = self.exit_status();
        let _ = self.child.try_wait();
        stop_adopting(self.adopts_orphans);
        // A process that is only followed may have been handed the pipe, and keep it open.
        let _ = self.stderr_closed.recv_timeout(Duration::from_millis(500));
        let stderr = String::from_utf8_lossy(&self.stderr.lock()).into_owned();
        Ending { exit_status, stderr, cleanup: if verified { Ok(()) } else { Err(self.survivors()) } }
    }

    fn signal_all(&self, sent: Signal) {
        let group = Pid::from_child(&self.child);
        // The group's signal also reaches a child that was forked after the last scan.
        let _ = sys::kill_process_group(group, sent);
        let has_left =
            |process: &&Process| processes::stat(process.pid).is_some_and(|now| now.pgrp != group.as_raw_pid());
        self.started().filter(has_left).for_each(|process| signal(process, sent));
    }

    fn wait_until_gone(&mut self, limit: Duration, repeated: Option<Signal>) -> bool {
        let deadline = Instant::now() + limit;
        loop {
            repeated.inspect(|sent| self.signal_all(*sent));
            // One scan can miss a process that forks and exits while it runs.
            if [ProcessTree::scan, ProcessTree::scan_all]
                .iter()
                .all(|scan| scan(&mut self.tree).is_ok() && self.started().next().is_none())
            {
                return true;
            }
            if Instant::now() >= deadline {
                return false;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn survivors(&self) -> Error {
        let left = list_some(self.started().map(|process| format!("{} ({})", process.pid, process.name)));
        let (group, token) = (self.child.id(), &self.token);
        Error::new(
            Code::CleanupUnverified,
            format!("processes of the group {group}, or with {RUN_TOKEN_VARIABLE}={token}, may still run: {left}"),
            "Look at them with `ps`, and end them as their owner or as root.",
        )
    }
}

/// Not even a panic leaves the application running.
impl Drop for Launched {
    fn drop(&mut self) {
        if !self.ended {
            self.end();
        }
    }
}

fn stop_adopting(adopts_orphans: bool) {
    if adopts_orphans {
        let _ = sys::set_child_subreaper(None);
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

/// Signals `process`, and never another that has since taken its pid.
pub fn signal(process: &Process, sent: Signal) {
    let Some(pid) = Pid::from_raw(process.pid) else { return };
    // The handle pins whichever process has the pid now; the start time then says whether that is ours.
    let handle = sys::pidfd_open(pid, PidfdFlags::empty());
    if processes::stat(process.pid).is_some_and(|now| now.starttime == process.start_time) {
        let _ = match handle {
            Ok(handle) => sys::pidfd_send_signal(handle, sent),
            // Kernels before 5.3 and some container profiles have no pidfd.
            Err(_) => sys::kill_process(pid, sent),
        };
    }
}
