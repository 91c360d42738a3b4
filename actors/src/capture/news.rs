//! What the sampler has seen, in instalments, so that the journal says nothing twice.

use crate::sampler::Observed;
use deskcap_core::capture::{Process, Window};
use serde::{Deserialize, Serialize};

/// Processes and windows come with their places in the record.
#[derive(Serialize, Deserialize)]
pub struct News {
    processes: Vec<(usize, Process)>,
    windows: Vec<(usize, Window)>,
    open_files: Vec<String>,
    stderr: Option<String>,
    blind_samples: usize,
    display_lost_ms: Option<u64>,
}

impl News {
    pub fn between(known: &Observed, now: &Observed) -> Self {
        Self {
            processes: differing(&known.processes, &now.processes),
            windows: differing(&known.windows, &now.windows),
            open_files: now.held.open.difference(&known.held.open).cloned().collect(),
            stderr: (now.stderr != known.stderr).then(|| now.stderr.clone()),
            blind_samples: now.blind_samples,
            display_lost_ms: now.display_lost_ms,
        }
    }

    pub fn add_to(self, known: &mut Observed) {
        put(&mut known.processes, self.processes);
        put(&mut known.windows, self.windows);
        known.held.open.extend(self.open_files);
        if let Some(stderr) = self.stderr {
            known.stderr = stderr;
        }
        (known.blind_samples, known.display_lost_ms) = (self.blind_samples, self.display_lost_ms);
    }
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
