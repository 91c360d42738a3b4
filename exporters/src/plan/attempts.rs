//! Further attempts from a capture's seed, and what of them a bundle holds for its proof.

use super::Options;
use super::snapshot::{Seeder, Snapshot};
use crate::BundleFile;
use crate::manifest::{Standing, StoredResult};
use crate::privacy::{find_secret, in_store, search};
use deskcap_core::capture::Notes;
use deskcap_core::error::Result;
use deskcap_core::files::{Files, companion_owner, same_bytes};
use deskcap_core::paths::{is_hidden, is_within};
use deskcap_core::task::Task;
use deskcap_readers::files::{Folder, with_input};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// In an attempt's folder, the files that it left. Its steps lie beside it.
pub const ATTEMPT_HOME: &str = "home";

/// A go at a task that was made after the capture, on a private computer and from the seed as it is shipped.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    /// The folder that it was kept in.
    pub directory: PathBuf,
    pub standing: Standing,
    /// The name of its task. Default: every task of the call.
    #[serde(default)]
    pub task: Option<String>,
}

impl Attempt {
    pub(super) fn snapshot(&self, seeder: &Seeder<'_>) -> Result<Snapshot> {
        seeder.of_home(&Folder::open(&self.directory.join(ATTEMPT_HOME))?)
    }
}

impl Options {
    /// With no name, those of every task.
    pub(super) fn attempts_at<'a>(
        &'a self,
        task: Option<&'a str>,
        standing: Standing,
    ) -> impl Iterator<Item = &'a Attempt> {
        let is_at_task = move |own: &Attempt| own.task.as_deref().zip(task).is_none_or(|(one, other)| one == other);
        self.attempts.iter().filter(move |own| own.standing == standing && is_at_task(own))
    }
}

/// By the task's name, each result with its files. Their folders are still to be chosen.
pub type Results = BTreeMap<String, Vec<(StoredResult, Vec<BundleFile>)>>;

/// The error is the kind of a secret that is in the way.
type Stored = Result<(StoredResult, Vec<BundleFile>), &'static str>;

/// Only what the task reads is shipped, since anything else that was saved may be private.
pub(super) fn stored(task: &Task, standing: Standing, seed: &Snapshot, end: &Snapshot) -> Stored {
    let places: Vec<String> = task.checks.iter().flat_map(|check| task.places(check)).collect();
    let is_read = |path: &String| {
        let path = companion_owner(path).unwrap_or(path);
        places.iter().any(|place| {
            (place.is_empty() || is_within(path, place)) && (is_hidden(place) || !is_hidden(path) || place == path)
        })
    };
    let mut files = Vec::new();
    let is_asked = |path: &&String| places.contains(path) || *path == deskcap_core::episode::FINISH_FILE;
    let changed = end.paths().into_iter().filter(|path| is_read(path) && !same_bytes(seed, end, path));
    for path in changed.chain(end.episode.keys().filter(is_asked).cloned()) {
        let Ok(Some(bytes)) = end.bytes(&path) else { continue };
        let mut secret = in_store(&path, &bytes);
        let unsearched = with_input(end, &path, &bytes, |input| {
            search(input, &mut |text| secret = secret.or_else(|| find_secret(text)))
        });
        secret.or(unsearched.too_large.map(|_| "a file that is too large to search")).map_or(Ok(()), Err)?;
        files.push(BundleFile { path, bytes, executable: false });
    }
    let result = StoredResult {
        standing,
        folder: String::new(),
        files: files.iter().map(|file| file.path.clone()).collect(),
        removed: seed.paths().into_iter().filter(|path| is_read(path) && end.exists(path) == Ok(false)).collect(),
        folders: end.folders().into_iter().filter(is_read).collect(),
    };
    Ok((result, files))
}

/// The right and wrong ways that were shown, and the end of each task that has no steps to bring it about.
pub(super) fn results(
    seeder: &Seeder<'_>,
    seed: &Snapshot,
    options: &Options,
    ends: impl Iterator<Item = Option<Stored>>,
    notes: &mut Notes,
) -> Result<Results> {
    let (mut results, mut refused) = (Results::new(), Vec::new());
    for (task, end) in options.tasks.iter().zip(ends) {
        let mut all = Vec::from_iter(end);
        for standing in [Standing::Right, Standing::Wrong] {
            for attempt in options.attempts_at(Some(&task.name), standing) {
                let mut snapshot = attempt.snapshot(seeder)?;
                if standing == Standing::Right && !snapshot.episode.contains_key(deskcap_core::episode::FINISH_FILE) {
                    snapshot.finish_as(task);
                }
                all.push(stored(task, standing, seed, &snapshot));
            }
        }
        for own in all {
            match own {
                Ok(result) => results.entry(task.name.clone()).or_default().push(result),
                Err(secret) => refused.push(format!("{} ({secret})", task.name)),
            }
        }
    }
    notes.list("no_result", "A result of these tasks is left out, and so cannot be used to prove them", refused);
    notes.list("results", "For the proof, the bundle holds the checked files as they were saved for", results.keys());
    Ok(results)
}
