//! The sum of a journal's entries, and the record that it makes.

use super::findings;
use super::journal::{Beginning, Ended, Entry, News};
use crate::prober::{Described, Probed};
use crate::sampler::Observed;
use deskcap_core::capture::{self as record, Capture, Checkpoint, Limitation, Session};
use std::collections::BTreeSet;

pub struct Ledger {
    pub beginning: Beginning,
    pub checkpoints: Vec<Checkpoint>,
    mount_points: BTreeSet<String>,
    pub observed: Observed,
    pub failures: Vec<Limitation>,
    pub described: Option<Described>,
    pub ended: Option<Ended>,
}

fn differing<T: Clone + PartialEq>(known: &[T], now: &[T]) -> Vec<(usize, T)> {
    now.iter().enumerate().filter(|(at, one)| known.get(*at) != Some(one)).map(|(at, one)| (at, one.clone())).collect()
}

fn put<T>(known: &mut Vec<T>, news: Vec<(usize, T)>) {
    for (at, one) in news {
        match known.get_mut(at) {
            Some(place) => *place = one,
            None => known.push(one),
        }
    }
}

impl Ledger {
    pub fn new(beginning: Beginning) -> Self {
        let (checkpoints, mount_points, observed, failures, described, ended) = Default::default();
        Self { beginning, checkpoints, mount_points, observed, failures, described, ended }
    }

    pub fn news(&self, now: &Observed) -> News {
        let known = &self.observed;
        News {
            processes: differing(&known.processes, &now.processes),
            windows: differing(&known.windows, &now.windows),
            open_files: now.held.open.difference(&known.held.open).cloned().collect(),
            stderr: (now.stderr != known.stderr).then(|| now.stderr.clone()),
            blind_samples: now.blind_samples,
            display_lost_ms: now.display_lost_ms,
        }
    }

    pub fn enter(&mut self, entry: Entry) {
        match entry {
            Entry::Seen(news) => {
                let known = &mut self.observed;
                put(&mut known.processes, news.processes);
                put(&mut known.windows, news.windows);
                known.held.open.extend(news.open_files);
                if let Some(stderr) = news.stderr {
                    known.stderr = stderr;
                }
                (known.blind_samples, known.display_lost_ms) = (news.blind_samples, news.display_lost_ms);
            }
            Entry::Taken(mut taken) => {
                self.mount_points.extend(taken.mount_points);
                taken.checkpoint.changes.shrink_to_fit();
                taken.checkpoint.retained.shrink_to_fit();
                self.checkpoints.push(taken.checkpoint);
            }
            Entry::Failed(failures) => self.failures = failures,
            Entry::Described(described) => self.described = Some(*described),
            Entry::Ended(ended) => self.ended = Some(ended),
        }
    }

    pub fn into_capture(self, Probed { application, mut limitations }: Probed, ended: Ended) -> Capture {
        let Self { beginning: Beginning { started_at_ms, host, mut state, .. }, observed, .. } = self;
        state.checkpoints = self.checkpoints;
        state.unretained_open_directories = findings::unretained_open_directories(&observed.held.open, &state);
        limitations.extend(findings::session_limitations(&observed, &ended));
        limitations.extend(findings::state_limitations(&state, &self.mount_points));
        limitations.extend(self.failures);
        let own_windows = observed.windows.iter().filter(|window| window.belongs_to_application);
        let session = Session {
            started_at_ms,
            duration_ms: ended.duration_ms,
            end_reason: ended.reason,
            exit_status: ended.exit_status,
            first_window_ms: own_windows.map(|window| window.first_seen_ms).min(),
            window_match: findings::window_match(&observed.windows),
            processes: observed.processes,
            windows: observed.windows,
            open_files: observed.held.open.into_iter().collect(),
            stderr: observed.stderr,
            cleanup_verified: ended.cleanup_fault.is_none(),
            recovered: false,
        };
        Capture {
            format_version: record::FORMAT_VERSION,
            operation: record::OPERATION.to_owned(),
            predicate_type: record::PREDICATE_TYPE.to_owned(),
            host,
            application,
            session,
            state,
            limitations,
        }
    }
}
