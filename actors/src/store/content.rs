//! Each distinct content once, named by its SHA-256, within the budgets.

use crate::walker::Signature;
use deskcap_core::capture::Omission;
use deskcap_core::error::OrLog;
use deskcap_core::paths::from_text;
use deskcap_core::text::{hex, is_sha256, sha256};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A file system commits together what is flushed together.
const FLUSH_THREADS: usize = 16;
/// With more new files than this, flushing the whole file system is quicker.
const MAX_SINGLE_FLUSHES: usize = 256;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Budgets {
    pub max_file_bytes: u64,
    pub max_content_bytes: u64,
}

pub struct Content {
    path: PathBuf,
    max_file_bytes: u64,
    bytes_left: u64,
    digests: HashSet<String>,
    sizes: HashSet<u64>,
    /// What was added and is not yet known to be on the disk, with its size.
    unflushed: Vec<(String, u64)>,
}

/// A file's SHA-256, or why its content was not taken.
pub type Outcome = Result<String, Omission>;

/// Whether `name` is that of a file which was still being written.
pub fn is_temporary(name: &str) -> bool {
    name.starts_with(".tmp")
}

pub fn flush(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

impl Content {
    pub fn new(path: PathBuf, Budgets { max_file_bytes, max_content_bytes }: Budgets) -> Self {
        let (digests, sizes, unflushed) = Default::default();
        Self { path, max_file_bytes, bytes_left: max_content_bytes, digests, sizes, unflushed }
    }

    /// Counts the `wanted` content that an earlier process left, and removes the rest, which may be torn.
    pub fn adopt(&mut self, wanted: &HashSet<&str>) -> io::Result<()> {
        match fs::symlink_metadata(&self.path) {
            Ok(facts) if facts.is_dir() => {}
            // Through a link, this would remove files of some other folder.
            Ok(_) => return Err(io::Error::other("its content is no folder")),
            Err(_) => fs::create_dir(&self.path)?,
        }
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if wanted.contains(&*name) {
                self.count(name, entry.metadata()?.len());
            } else if is_sha256(&name) || is_temporary(&name) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    pub fn holds(&self, digest: &str) -> bool {
        self.digests.contains(digest)
    }

    /// Runs `work`, and returns once all that it added is on the disk. After a failure, none of it is kept.
    pub fn durably<T>(&mut self, work: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        // What a panic left.
        self.roll_back();
        let done = work(self).and_then(|value| self.flush_added().map(|()| value));
        self.roll_back();
        done
    }

    fn roll_back(&mut self) {
        for (digest, size) in self.unflushed.drain(..) {
            fs::remove_file(self.path.join(&digest)).or_log("remove content that was not flushed");
            self.digests.remove(&digest);
            self.bytes_left += size;
        }
    }

    fn flush_added(&mut self) -> io::Result<()> {
        if self.unflushed.len() > MAX_SINGLE_FLUSHES {
            rustix::fs::syncfs(File::open(&self.path)?)?;
        } else if !self.unflushed.is_empty() {
            let files = self.unflushed.iter().map(|(digest, _)| self.path.join(digest));
            let paths: Vec<PathBuf> = files.chain([self.path.clone()]).collect();
            std::thread::scope(|scope| {
                let shares = paths.chunks(paths.len().div_ceil(FLUSH_THREADS));
                let jobs = shares.map(|share| || share.iter().try_for_each(|path| flush(path)));
                let threads: Vec<_> = jobs.map(|job| std::thread::Builder::new().spawn_scoped(scope, job)).collect();
                threads
                    .into_iter()
                    .try_for_each(|thread| thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })?;
        }
        self.unflushed = Vec::new();
        Ok(())
    }

    /// Only a failure to write is an error; a file that cannot be read is an outcome.
    pub fn retain(&mut self, path: &str, walked: Signature) -> io::Result<Outcome> {
        let size = walked.size;
        if size > self.max_file_bytes {
            return Ok(Err(Omission::TooLarge));
        }
        if size > self.bytes_left {
            if !self.sizes.contains(&size) {
                return Ok(Err(Omission::OverContentBudget));
            }
            let stored = |digest| self.digests.get(&digest).cloned().ok_or(Omission::OverContentBudget);
            return Ok(copy(path, walked, &mut io::sink())?.and_then(stored));
        }
        let mut blob = NamedTempFile::new_in(&self.path)?;
        let outcome = copy(path, walked, &mut blob)?;
        if let Ok(digest) = &outcome
            && !self.digests.contains(digest)
        {
            self.add(blob, digest, size)?;
        }
        Ok(outcome)
    }

    pub fn retain_bytes(&mut self, bytes: &[u8]) -> io::Result<Outcome> {
        let (digest, size) = (sha256(bytes), bytes.len() as u64);
        if size > self.max_file_bytes {
            return Ok(Err(Omission::TooLarge));
        }
        if !self.digests.contains(&digest) {
            if size > self.bytes_left {
                return Ok(Err(Omission::OverContentBudget));
            }
            let mut blob = NamedTempFile::new_in(&self.path)?;
            blob.write_all(bytes)?;
            self.add(blob, &digest, size)?;
        }
        Ok(Ok(digest))
    }

    fn add(&mut self, blob: NamedTempFile, digest: &str, size: u64) -> io::Result<()> {
        blob.persist(self.path.join(digest))?;
        self.unflushed.push((digest.to_owned(), size));
        self.count(digest.to_owned(), size);
        Ok(())
    }

    fn count(&mut self, digest: String, size: u64) {
        self.digests.insert(digest);
        self.sizes.insert(size);
        self.bytes_left = self.bytes_left.saturating_sub(size);
    }

    pub fn fingerprint(&self, path: &str, walked: Signature) -> io::Result<Outcome> {
        if walked.size > self.max_file_bytes {
            Ok(Err(Omission::TooLarge))
        } else {
            copy(path, walked, &mut io::sink())
        }
    }
}

fn copy(path: &str, walked: Signature, to: &mut dyn Write) -> io::Result<Outcome> {
    // Since the walk, the path may have become a link to a secret or a FIFO that nobody writes.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = match rustix::fs::open(from_text(path), flags, Mode::empty()) {
        Ok(opened) => File::from(opened),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NXIO) => return Ok(Err(Omission::ChangedSinceWalk)),
        Err(_) => return Ok(Err(Omission::Unreadable)),
    };
    if Signature::of_open(&file) != Some(walked) {
        return Ok(Err(Omission::ChangedSinceWalk));
    }
    // One byte more than expected shows growth, and no more is read of a file that grows without end.
    let mut source = (&file).take(walked.size.saturating_add(1));
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; source.limit().min(256 << 10) as usize]);
    loop {
        let count = match source.read(&mut buffer) {
            Ok(0) => break,
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(_) => return Ok(Err(Omission::Unreadable)),
        };
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
    }
    let steady = source.limit() == 1 && Signature::of_open(&file) == Some(walked);
    Ok(if steady { Ok(hex(&hasher.finalize())) } else { Err(Omission::ChangedDuringRead) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskcap_core::paths::to_text;

    fn walked(path: &Path) -> Signature {
        fs::write(path, "walked").unwrap();
        Signature::of_open(File::open(path).unwrap()).unwrap()
    }

    #[test]
    fn a_file_swapped_after_the_walk_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let secret = folder.path().join("secret");
        fs::write(&secret, "secret").unwrap();
        let swaps: [&dyn Fn(&Path); 3] = [
            &|path| std::os::unix::fs::symlink(&secret, path).unwrap(),
            &|path| rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RWXU).unwrap(),
            &|path| fs::hard_link(&secret, path).unwrap(),
        ];
        for (at, swap) in swaps.iter().enumerate() {
            let path = folder.path().join(at.to_string());
            let (signature, mut copied) = (walked(&path), Vec::new());
            fs::remove_file(&path).unwrap();
            swap(&path);
            assert_eq!(copy(&to_text(&path), signature, &mut copied).unwrap(), Err(Omission::ChangedSinceWalk));
            assert!(copied.is_empty());
        }
    }

    #[test]
    fn a_file_that_changes_while_it_is_read_is_not_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let signature = walked(&path);
        let mut its_own_end = File::options().append(true).open(&path).unwrap();
        assert_eq!(copy(&to_text(&path), signature, &mut its_own_end).unwrap(), Err(Omission::ChangedDuringRead));
    }
}
