//! The files that the application's processes hold.

use super::processes::ProcessTree;
use deskcap_core::paths::{self, to_text};
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

/// How often a process that seems idle is inspected all the same: opening a file need not move its counters.
const IDLE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct HeldFiles {
    roots: Vec<String>,
    excluded: Vec<String>,
    pub open: BTreeSet<String>,
    /// Those ever mapped shared and writable, whose content can change with no trace in their times.
    pub mapped: BTreeSet<String>,
    /// When each live process was last inspected, and its activity then.
    inspected: HashMap<i32, (Instant, Option<u64>)>,
}

impl HeldFiles {
    pub fn under(roots: &[String], excluded: &[String]) -> Self {
        Self { roots: roots.to_vec(), excluded: excluded.to_vec(), ..Self::default() }
    }

    /// Inspects the processes that have been busy, or every one if `is_thorough`.
    pub fn sample(&mut self, tree: &ProcessTree, is_thorough: bool) {
        self.inspected.retain(|pid, (at, activity)| {
            !is_thorough && at.elapsed() < IDLE_INTERVAL && activity.is_some() && *activity == tree.activity(*pid)
        });
        for pid in tree.live().map(|process| process.pid) {
            if !self.inspected.contains_key(&pid) {
                self.inspect(pid);
                self.inspected.insert(pid, (Instant::now(), tree.activity(pid)));
            }
        }
    }

    fn inspect(&mut self, pid: i32) {
        for descriptor in fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten() {
            if let Ok(target) = fs::read_link(descriptor.path()) {
                self.note(&to_text(target));
            }
        }
        // Read as bytes: procfs gives up on the whole file if one name in it is not UTF-8.
        for line in fs::read(format!("/proc/{pid}/maps")).unwrap_or_default().split(|byte| *byte == b'\n') {
            let mut fields = line.splitn(6, |byte| *byte == b' ');
            if let (Some([_, b'w', _, b's']), Some(name)) = (fields.nth(1), fields.nth(3)) {
                let path = to_text(OsStr::from_bytes(name.trim_ascii_start())).replace("\\012", "\n");
                if self.note(&path) {
                    self.mapped.insert(path);
                }
            }
        }
    }

    /// Keeps `path` if it is a file that the walks cover.
    fn note(&mut self, path: &str) -> bool {
        let under = |folders: &[String]| folders.iter().any(|folder| paths::is_within(path, folder));
        let is_file = || fs::symlink_metadata(paths::from_text(path)).is_ok_and(|facts| facts.is_file());
        self.open.contains(path)
            || under(&self.roots) && !under(&self.excluded) && is_file() && self.open.insert(path.to_owned())
    }
}
