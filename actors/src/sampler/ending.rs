//! Ending all that a capture started, and nothing else.

use super::processes::{self, ProcessTree};
use deskcap_core::capture::{ExitStatus, Process};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::list_some;
use rustix::process::{self as sys, Pid, PidfdFlags, Signal};
use std::time::{Duration, Instant};

const GRACE: Duration = Duration::from_secs(5);
const KILL_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Ending {
    pub exit_status: Option<ExitStatus>,
    /// The application's processes that the capture did not start, and that still run.
    pub left_running: Vec<Process>,
    pub cleanup: Result<()>,
}

/// Ends the processes of a run that has no sampler any more: those with its token, those `seen`, and their children.
pub fn end_abandoned(token: &str, seen: &[Process]) -> Ending {
    end_started(&mut ProcessTree::abandoned(token, seen), None)
}

/// Asks every started process to exit, and kills those that do not. `group` must be known to be still theirs.
pub fn end_started(tree: &mut ProcessTree, group: Option<Pid>) -> Ending {
    // Without this scan the processes that are known are still ended, and the rest are reported.
    let _ = tree.scan_all();
    signal_all(tree, group, Signal::TERM);
    // A stopped process handles nothing until it is continued.
    signal_all(tree, group, Signal::CONT);
    let verified = wait_until_gone(tree, GRACE, |_| {})
        || (0..2).any(|_| wait_until_gone(tree, KILL_WAIT, |tree| signal_all(tree, group, Signal::KILL)));
    Ending {
        exit_status: None,
        left_running: tree.live().filter(|process| !process.started_by_capture).cloned().collect(),
        cleanup: if verified { Ok(()) } else { Err(survivors(tree, group)) },
    }
}

fn started(tree: &ProcessTree) -> impl Iterator<Item = &Process> {
    tree.live().filter(|process| process.started_by_capture)
}

fn signal_all(tree: &ProcessTree, group: Option<Pid>, sent: Signal) {
    // The group's signal also reaches a child that was forked after the last scan.
    let _ = group.map(|group| sys::kill_process_group(group, sent));
    let is_outside = |process: &&Process| {
        processes::stat(process.pid).is_some_and(|now| Some(now.pgrp) != group.map(Pid::as_raw_pid))
    };
    started(tree).filter(is_outside).for_each(|process| signal(process, sent));
}

fn wait_until_gone(tree: &mut ProcessTree, limit: Duration, meanwhile: impl Fn(&ProcessTree)) -> bool {
    let deadline = Instant::now() + limit;
    loop {
        meanwhile(tree);
        // One scan can miss a process that forks and exits while it runs.
        if [ProcessTree::scan, ProcessTree::scan_all]
            .iter()
            .all(|scan| scan(tree).is_ok() && started(tree).next().is_none())
        {
            return true;
        }
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn survivors(tree: &ProcessTree, group: Option<Pid>) -> Error {
    let left = list_some(started(tree).map(|process| format!("{} ({})", process.pid, process.name)));
    let in_group = group.map(|group| format!("of the group {}, or ", group.as_raw_pid())).unwrap_or_default();
    Error::new(
        Code::CleanupUnverified,
        format!("processes {in_group}with {} may still run: {left}", tree.token_entry),
        "Look at them with `ps`, and end them as their owner or as root.",
    )
}

/// Signals `process`, and never another that has since taken its pid.
pub fn signal(process: &Process, sent: Signal) {
    let Some(pid) = Pid::from_raw(process.pid) else { return };
    // The handle pins whichever process has the pid now; the start time then says whether that is ours.
    let handle = sys::pidfd_open(pid, PidfdFlags::empty());
    if processes::stat(process.pid).is_some_and(|now| now.starttime == process.start_time) {
        // It may have exited since. A survivor is found by the next scan.
        let _ = match handle {
            Ok(handle) => sys::pidfd_send_signal(handle, sent),
            // Kernels before 5.3 and some container profiles have no pidfd.
            Err(_) => sys::kill_process(pid, sent),
        };
    }
}
