//! Taking checkpoints: the walker says what differs, and the store keeps it.

use crate::Interrupt;
use crate::retry::Retrying;
use crate::sampler::Held;
use crate::store::{ContentStore, Fingerprint, Retain};
use crate::walker::{Change, Coverage, LookUp, Signature, WalkAgain, WalkBaseline, Walker};
use deskcap_core::capture::{
    BASELINE, ChangeKind, Checkpoint, FileType, Folder, Omitted, PathChange, RESERVED_CHECKPOINTS, Retained, Spelling,
};
use deskcap_core::error::Result;
use deskcap_core::paths;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// File times advance in steps, of up to two seconds. A second write within the step leaves them as they are.
const TIME_STEP_NS: i64 = 2_000_000_000;

/// A checkpoint whose content is on the disk.
#[derive(Serialize, Deserialize)]
pub struct Taken {
    pub checkpoint: Checkpoint,
    /// Those of its gaps that are other file systems.
    pub mount_points: Vec<String>,
}

pub struct Recorder {
    walker: Retrying<Walker>,
    store: Retrying<ContentStore>,
    state_directories: Vec<Spelling>,
    /// The SHA-256 of each file as of the last checkpoint, where known.
    digests: HashMap<String, String>,
    /// Files that changed so shortly before the last walk that their signature proves nothing.
    racy: BTreeSet<String>,
}

impl Recorder {
    pub fn new(walker: Retrying<Walker>, store: Retrying<ContentStore>, state_directories: Vec<Spelling>) -> Self {
        Self { walker, store, state_directories, digests: HashMap::new(), racy: BTreeSet::new() }
    }

    pub async fn baseline(&mut self, interrupt: &Interrupt) -> Result<Taken> {
        let (coverage, mut content) = self.walker.ask(WalkBaseline(interrupt.clone())).await?;
        let mut checkpoint = begin(BASELINE, 0, &coverage);
        let folders = content.iter().filter(|(_, found)| found.file_type() == FileType::Directory);
        checkpoint.folders =
            folders.map(|(path, found)| Folder { path: path.clone(), mode: found.permissions() }).collect();
        checkpoint.folders.sort_by(|a, b| a.path.cmp(&b.path));
        content.retain(|(_, found)| found.file_type() == FileType::File);
        self.retain(&mut checkpoint, content, &coverage, interrupt.clone()).await?;
        Ok(Taken { checkpoint, mount_points: coverage.mount_points })
    }

    pub async fn checkpoint(&mut self, name: &str, at_ms: u64, held: &Held) -> Result<Taken> {
        let walk =
            WalkAgain { held: held.open.iter().cloned().collect(), is_closing: RESERVED_CHECKPOINTS.contains(&name) };
        let (coverage, differences) = self.walker.ask(walk).await?;
        let mut checkpoint = begin(name, at_ms, &coverage);
        checkpoint.unconfirmed_changes = differences.unconfirmed;
        let mut changes = differences.changes;
        changes.extend(self.silent_changes(&changes, held, &coverage).await?);

        let earlier: Vec<Option<String>> = changes.iter().map(|change| self.digests.remove(&change.path)).collect();
        let written = changes.iter().filter_map(|change| Some((change.path.clone(), change.after?)));
        let files = written.filter(|(_, found)| found.file_type() == FileType::File).collect();
        self.retain(&mut checkpoint, files, &coverage, Interrupt::default()).await?;
        for (Change { path, kind, before, after }, earlier) in changes.into_iter().zip(earlier) {
            checkpoint.changes.push(PathChange {
                kind,
                before: before.map(|found| found.facts(earlier)),
                after: after.map(|found| found.facts(self.digests.get(&path).cloned())),
                in_state_directory: self.state_directories.iter().any(|d| paths::is_within(&path, &d.physical)),
                held_open: held.open.contains(&path),
                path,
            });
        }
        checkpoint.changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Taken { checkpoint, mount_points: coverage.mount_points })
    }

    /// The files whose content changed under an unchanged signature.
    async fn silent_changes(&mut self, seen: &[Change], held: &Held, coverage: &Coverage) -> Result<Vec<Change>> {
        let mut suspects = std::mem::take(&mut self.racy);
        suspects.extend(held.mapped.iter().cloned());
        for change in seen {
            suspects.remove(&change.path);
        }
        let mut files = self.walker.ask(LookUp(suspects.into_iter().collect())).await?;
        files.retain(|(_, found)| found.file_type() == FileType::File);
        let outcomes = self.store.ask(Fingerprint(files.as_slice().into())).await?;
        let mut changes = Vec::new();
        for ((path, found), outcome) in files.into_iter().zip(outcomes) {
            match (outcome, self.digests.get(&path)) {
                (Ok(now), Some(earlier)) if now != *earlier => {
                    changes.push(Change { path, kind: ChangeKind::Modified, before: Some(found), after: Some(found) });
                }
                (Ok(now), _) => self.remember(path, now, found, coverage),
                // It stays in doubt until it can be read.
                (Err(_), _) => drop(self.racy.insert(path)),
            }
        }
        Ok(changes)
    }

    fn remember(&mut self, path: String, digest: String, found: Signature, coverage: &Coverage) {
        if found.changed_ns >= coverage.started_ns - TIME_STEP_NS {
            self.racy.insert(path.clone());
        }
        self.digests.insert(path, digest);
    }

    async fn retain(
        &mut self,
        checkpoint: &mut Checkpoint,
        files: Vec<(String, Signature)>,
        coverage: &Coverage,
        interrupt: Interrupt,
    ) -> Result<()> {
        let files: Arc<[_]> = files.into();
        let outcomes = self.store.ask(Retain(files.clone(), interrupt)).await?;
        for ((path, found), outcome) in files.iter().cloned().zip(outcomes) {
            match outcome {
                Ok(sha256) => {
                    self.remember(path.clone(), sha256.clone(), found, coverage);
                    checkpoint.retained.push(Retained { path, sha256, size: found.size, mode: found.permissions() });
                }
                Err(reason) => checkpoint.omitted.push(Omitted { path, reason }),
            }
        }
        checkpoint.retained.sort_by(|a, b| a.path.cmp(&b.path));
        checkpoint.omitted.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }
}

fn begin(name: &str, at_ms: u64, coverage: &Coverage) -> Checkpoint {
    let mut gaps = [&coverage.unreadable[..], &coverage.mount_points].concat();
    gaps.sort();
    let Coverage { path_count, truncated, method, .. } = *coverage;
    let (name, unchecked_paths, walk_reason) = (name.to_owned(), gaps.len(), coverage.walk_reason.map(str::to_owned));
    Checkpoint {
        name,
        at_ms,
        path_count,
        truncated,
        unchecked_paths,
        gaps,
        method,
        walk_reason,
        ..Checkpoint::default()
    }
}
