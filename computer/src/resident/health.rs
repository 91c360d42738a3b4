//! The limits of a computer, and whether what went wrong on it is the agent's doing.

use super::children::Process;
use super::idle::{self, Threads};
use super::x::X;
use crate::wire::Boot;
use deskcap_core::error::{OrLog, Result};
use parking_lot::Mutex;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use std::path::Path;
use std::time::{Duration, Instant};

const MEMORY_INTERVAL: Duration = Duration::from_millis(200);
/// An application that crashes this soon after an input was brought to it.
const AFTER_INPUT: Duration = Duration::from_secs(15);
const PING_LIMIT: Duration = Duration::from_secs(2);
/// A shell that waited for a killed program exits with this plus the signal.
const SIGNALLED: i32 = 128;

/// When a process was first ended for taking too much memory.
static OVERLOADED_AT: Mutex<Option<Instant>> = Mutex::new(None);

/// Its own pages, without the files that it has mapped.
fn private_bytes(process: &Path) -> Option<u64> {
    let text = std::fs::read_to_string(process.join("statm")).ok()?;
    let mut pages = text.split(' ').skip(1).map_while(|own| own.parse::<u64>().ok());
    Some(pages.next()?.saturating_sub(pages.next()?) * rustix::param::page_size() as u64)
}

/// An unprivileged user has no control group, so a thread keeps the limit on memory by ending the largest process.
pub fn enforce(boot: &Boot) {
    if let Some(most) = boot.processes {
        let most = Some(getrlimit(Resource::Nproc).maximum.map_or(most, |allowed| allowed.min(most)));
        setrlimit(Resource::Nproc, Rlimit { current: most, maximum: most }).or_log("limit the processes");
    }
    let most = boot.memory_mb.saturating_mul(1 << 20);
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(MEMORY_INTERVAL);
            let sizes: Vec<_> = idle::processes().filter_map(|own| Some((private_bytes(&own)?, own))).collect();
            let largest = sizes.iter().max().filter(|_| sizes.iter().map(|own| own.0).sum::<u64>() > most);
            if let Some(pid) = largest.and_then(|own| Pid::from_raw(own.1.file_name()?.to_str()?.parse().ok()?)) {
                OVERLOADED_AT.lock().get_or_insert_with(Instant::now);
                kill_process(pid, Signal::KILL).or_log("end a process that took too much memory");
            }
        }
    });
}

pub struct Examination<'a> {
    pub x: &'a X,
    /// Each with the words for it.
    pub processes: Vec<(String, &'a Process)>,
    pub bus: &'a Process,
    pub inputs: &'a [Instant],
    pub has_terminal: bool,
}

impl Examination<'_> {
    fn death(&self, what: &str, process: &Process) -> Option<String> {
        let (status, at) = process.exit().zip(process.exited_at()).filter(|(status, _)| status.code != Some(0))?;
        let signal = status.signal.or(status.code.map(|code| code - SIGNALLED));
        if [Signal::KILL, Signal::TERM].iter().any(|own| signal == Some(own.as_raw())) {
            return Some(format!("{what} was killed from outside"));
        }
        let is_provoked = self.inputs.iter().any(|input| *input <= at && at - *input <= AFTER_INPUT);
        (!is_provoked).then(|| format!("{what} crashed, and no input led to that"))
    }

    pub fn fault(&self) -> Result<Option<String>> {
        if let Some(at) = *OVERLOADED_AT.lock() {
            let is_provoked = self.inputs.first().is_some_and(|first| *first <= at);
            return Ok((!is_provoked).then(|| "the computer went over its limit on memory before any input".into()));
        }
        if self.has_terminal && !self.inputs.is_empty() {
            return Ok(None);
        }
        if let Some(fault) = self.processes.iter().find_map(|(what, process)| self.death(what, process)) {
            return Ok(Some(fault));
        }
        if self.bus.exit().is_some() {
            return Ok(Some("the session bus has died".into()));
        }
        // One that is still working was overloaded, which is a result.
        let is_stalled = idle::processes().any(|own| idle::state(&own) == Some(b'T'))
            || self.x.catch_up_application(PING_LIMIT)? == Some(false)
                && idle::wait(Threads::All, PING_LIMIT / 4, PING_LIMIT)?
                && self.x.catch_up_application(PING_LIMIT)? == Some(false);
        Ok(is_stalled.then(|| "an application has stalled".into()))
    }
}
