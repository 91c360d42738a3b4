//! Waiting until an application has stopped writing, since it may save on a timer after the last key.

use crate::Call;
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::paths::{self, from_text};
use deskcap_core::service;
use deskcap_readers::files::Folder;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long the files must hold still.
pub const QUIET: Duration = Duration::from_secs(3);
/// Files that never hold still are read as they are after this many quiet times.
const BOUND: u32 = 5;
const READS_IN_QUIET: u32 = 6;

/// How long a save on a timer is given from the last input.
pub fn after_input(quiet: Duration) -> Duration {
    quiet * 5 / 3
}

/// Whether what `read` gives held for `quiet`, and at least until `not_before`, within the bound.
pub fn wait<T: PartialEq>(
    quiet: Duration,
    not_before: Option<Instant>,
    call: &Call,
    mut read: impl FnMut() -> Result<T>,
) -> Result<bool> {
    let bound = Instant::now() + quiet * BOUND;
    let mut last = read()?;
    // From when a read returned, so that a slow read does not count its own run as quiet.
    let mut since = Instant::now();
    while since.elapsed() < quiet || not_before.is_some_and(|time| Instant::now() < time) {
        if Instant::now() >= bound {
            return Ok(false);
        }
        call.sleep(quiet / READS_IN_QUIET)?;
        let current = read()?;
        if current != last {
            (last, since) = (current, Instant::now());
        }
    }
    Ok(true)
}

/// Every regular file at or below `roots`, by its path from `home`. The empty path stands for the whole home.
pub fn list(home: &Path, roots: &[String]) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let services =
        (home == Path::new(crate::HOME) && roots.contains(&String::new())).then(|| service::FOLDER.to_owned());
    for root in roots.iter().chain(&services) {
        let home = service::root(home, root);
        let (files, physical) = (Folder::unchecked(home), home.canonicalize().unwrap_or_else(|_| home.to_owned()));
        let real = home.join(from_text(root)).canonicalize().ok().filter(|real| real.starts_with(&physical));
        match real.map(|real| Folder::open(&real)) {
            Some(Ok(folder)) => found.extend(folder.paths().iter().map(|path| paths::join(root, path))),
            _ => found.extend((files.exists(root) == Ok(true)).then(|| root.clone())),
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}

/// One hash of the names and bytes of those files. `proceed` can cut it short.
pub fn digest(home: &Path, roots: &[String], proceed: impl Fn() -> Result<()>) -> Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for path in list(home, roots)? {
        proceed()?;
        let content = Folder::unchecked(service::root(home, &path))
            .bytes(&path)
            .ok()
            .flatten()
            .map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
        hasher.update(format!("{path:?} {content:?}").as_bytes());
    }
    Ok(hasher.digest())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_keep_changing_are_not_called_settled() {
        let (quiet, mut reads) = (Duration::from_millis(30), 0..);
        assert!(!wait(quiet, None, &Call::default(), || Ok(reads.next())).unwrap());
        assert!(wait(quiet * 20, None, &Call::default(), || Ok(1)).unwrap());
    }
}
