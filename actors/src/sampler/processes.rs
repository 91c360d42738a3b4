//! Which processes are the application's, and which of those the capture started.

use crate::tool;
use deskcap_core::capture::Process;
use deskcap_core::paths;
use procfs::process::Stat;
use rustix::process::{Pid, WaitOptions, getpid, waitpid};
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;

pub const RUN_TOKEN_VARIABLE: &str = "DESKCAP_RUN_TOKEN";

pub struct ProcessTree {
    /// The launched process's pid, which is also its group's id.
    leader: i32,
    launched_at: u64,
    /// 0 in a sandbox, if the group's leader is outside it.
    own_group: i32,
    /// `NAME=value`, as it stands in an environment.
    pub token_entry: String,
    adopts_orphans: bool,
    /// Every process that has been the application's.
    pub seen: Vec<Process>,
    /// The place in `seen` of each that has not yet exited, by pid.
    live: HashMap<i32, usize>,
    /// Pids that were judged and need no second look.
    passed_over: HashSet<i32>,
    /// This process and those above it. They carry the token if the application is the terminal that they run in.
    spared: HashSet<i32>,
    /// For each live pid, a sum of counters that moves when the process does any work.
    activity: HashMap<i32, u64>,
}

pub fn stat(pid: i32) -> Option<Stat> {
    procfs::process::Process::new(pid).and_then(|process| process.stat()).ok()
}

/// The kernel names a process after its script, and gives the interpreter as its executable.
fn programs(pid: i32) -> Vec<String> {
    let Ok(process) = procfs::process::Process::new(pid) else { return Vec::new() };
    let name = process.stat().map(|stat| stat.comm).unwrap_or_default();
    let is_script = |word: &String| word.starts_with('/') && paths::file_name(word).starts_with(&name);
    let script = process.cmdline().unwrap_or_default().into_iter().skip(1).take(2).find(is_script);
    let all = process.exe().ok().map(paths::to_text).into_iter().chain(script);
    let own = std::env::current_exe().map(paths::to_text).unwrap_or_default();
    all.filter(|path| *path != own && crate::host::is_executable(path))
        .map(|path| crate::host::physical(&path))
        .collect()
}

/// A zombie has, unless it is only a main thread that ended before the others.
fn has_exited(stat: &Stat) -> bool {
    matches!(stat.state, 'Z' | 'X') && stat.num_threads <= 1
}

impl ProcessTree {
    pub fn new(leader: i32, token: &str, adopts_orphans: bool) -> Self {
        let (seen, live, passed_over, spared, activity) = Default::default();
        let launched_at = stat(leader).map_or(0, |stat| stat.starttime);
        let own_group = stat(getpid().as_raw_pid()).map_or(0, |stat| stat.pgrp);
        let token_entry = format!("{RUN_TOKEN_VARIABLE}={token}");
        Self { leader, launched_at, own_group, token_entry, adopts_orphans, seen, live, passed_over, spared, activity }
    }

    /// The tree of a run whose launcher is no child of ours, from the processes that it was `seen` to have.
    pub fn abandoned(token: &str, seen: &[Process]) -> Self {
        let mut tree = Self::new(i32::MAX, token, false);
        tree.spared = std::iter::successors(Some(getpid().as_raw_pid()), |pid| Some(stat(*pid)?.ppid)).collect();
        for process in seen {
            let now = stat(process.pid).filter(|now| now.starttime == process.start_time);
            if let Some(now) = now.filter(|now| !tree.spared.contains(&now.pid)) {
                tree.admit(&now, process.started_by_capture);
            }
        }
        tree
    }

    pub fn activity(&self, pid: i32) -> Option<u64> {
        self.activity.get(&pid).copied()
    }

    pub fn live(&self) -> impl Iterator<Item = &Process> {
        self.live.values().map(|at| &self.seen[*at])
    }

    pub fn is_live(&self, pid: i32) -> bool {
        self.live.contains_key(&pid)
    }

    /// Looks at every process again: one that was passed over may since have given its pid to the application.
    pub fn scan_all(&mut self) -> io::Result<()> {
        self.passed_over.clear();
        self.scan()
    }

    /// Looks at the application's processes and at new pids.
    pub fn scan(&mut self) -> io::Result<()> {
        let pids: HashSet<i32> =
            fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
        self.passed_over.retain(|pid| pids.contains(pid));
        self.forget_exited();
        let unjudged = pids.iter().filter(|pid| !self.passed_over.contains(pid) && !self.live.contains_key(pid));
        let mut waiting: Vec<Stat> = unjudged.filter_map(|pid| stat(*pid)).collect();
        // A parent is judged before its children. Within one clock tick, the second pass catches the rest.
        waiting.sort_by_key(|stat| (stat.starttime, stat.pid));
        for _ in 0..2 {
            waiting.retain(|stat| self.judge(stat).map(|started| self.admit(stat, started)).is_none());
        }
        self.passed_over.extend(waiting.iter().map(|stat| stat.pid));
        Ok(())
    }

    fn forget_exited(&mut self) {
        let (seen, activity) = (&mut self.seen, &mut self.activity);
        activity.clear();
        self.live.retain(|pid, at| {
            let same = stat(*pid).filter(|stat| stat.starttime == seen[*at].start_time && !has_exited(stat));
            activity.extend(same.iter().map(|now| (*pid, now.utime + now.stime + now.minflt + now.majflt)));
            let Some(stat) = same else { return false };
            // Between its fork and its exec, a process is still its parent's program.
            if seen[*at].name != stat.comm {
                (seen[*at].name, seen[*at].programs) = (stat.comm, programs(*pid));
            }
            true
        });
    }

    /// For a process of the application, whether the capture started it.
    fn judge(&self, stat: &Stat) -> Option<bool> {
        if stat.starttime < self.launched_at || self.spared.contains(&stat.pid) {
            return None;
        }
        let parent = self.live.get(&stat.ppid).map(|at| self.seen[*at].started_by_capture);
        let started = stat.pid == self.leader
            || stat.pgrp == self.leader
            || parent == Some(true)
            || self.is_adopted(stat)
            || self.carries_token(stat.pid);
        if started { Some(true) } else { parent }
    }

    fn is_adopted(&self, stat: &Stat) -> bool {
        self.adopts_orphans
            && stat.ppid == getpid().as_raw_pid()
            && stat.pgrp != self.own_group
            && !tool::is_tool(stat.pid, stat.starttime)
    }

    fn carries_token(&self, pid: i32) -> bool {
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|entry| entry == self.token_entry.as_bytes())
    }

    fn admit(&mut self, stat: &Stat, started_by_capture: bool) {
        let known = self.seen.iter().rposition(|seen| (seen.pid, seen.start_time) == (stat.pid, stat.starttime));
        let at = known.unwrap_or_else(|| {
            let (pid, parent_pid, start_time, name) = (stat.pid, stat.ppid, stat.starttime, stat.comm.clone());
            self.seen.push(Process { pid, parent_pid, start_time, name, started_by_capture, programs: programs(pid) });
            self.seen.len() - 1
        });
        if !has_exited(stat) {
            self.live.insert(stat.pid, at);
        } else if stat.pid != self.leader && self.is_adopted(stat) {
            // Nobody else can reap an orphan of ours.
            let _ = Pid::from_raw(stat.pid).map(|pid| waitpid(Some(pid), WaitOptions::NOHANG));
        }
    }

    /// Adds the owner of an application window. Unless the capture started it, it is only ever watched.
    pub fn follow(&mut self, pid: i32) {
        // A sandboxed program reports the pid of its own namespace, which here is init's or a kernel thread's.
        let plausible = |stat: &Stat| stat.ppid != 0 && stat.vsize > 0 && pid != getpid().as_raw_pid();
        if !self.is_live(pid)
            && let Some(stat) = stat(pid).filter(plausible)
        {
            self.admit(&stat, self.judge(&stat).unwrap_or(false));
            self.passed_over.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampler::ending::signal;
    use rustix::process::Signal;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn a_reused_pid_is_another_process_and_is_not_signalled() {
        let mut stranger = std::process::Command::new("sleep").arg("600").spawn().unwrap();
        let mut earlier = stat(stranger.id() as i32).unwrap();
        earlier.starttime -= 1;
        let mut tree = ProcessTree::new(i32::MAX, "token", false);
        tree.admit(&earlier, true);
        assert!(tree.is_live(earlier.pid));
        signal(&tree.seen[0], Signal::KILL);
        tree.scan().unwrap();
        let still_counted = tree.is_live(earlier.pid);
        rustix::process::kill_process(Pid::from_child(&stranger), Signal::TERM).unwrap();
        assert_eq!(stranger.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
        assert!(!still_counted);
    }
}
