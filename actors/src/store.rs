//! The content store: the private capture folder, with each distinct content once and the record beside it.

use crate::Interrupt;
use crate::supervisor::blocking;
use crate::walker::Signature;
use deskcap_core::capture::{CONTENT_FOLDER, Capture, Omission, RECORD_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::from_text;
use deskcap_core::text::{hex, sha256};
use kameo::Actor;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::NamedTempFile;

#[derive(Actor, Clone)]
pub struct ContentStore(Arc<Mutex<Folder>>);

struct Folder {
    path: PathBuf,
    created: bool,
    max_file_bytes: u64,
    bytes_left: u64,
    digests: HashSet<String>,
    sizes: HashSet<u64>,
}

/// A file's SHA-256, or why its content was not taken.
pub type Outcome = Result<String, Omission>;

/// Copies each file that is still the version the walk saw. Answers in the same order.
pub struct Retain(pub Vec<(String, Signature)>, pub Interrupt);

/// Keeps content that is no file of its own, within the same budgets.
pub struct RetainBytes(pub Vec<u8>);

/// Hashes each such file, and copies nothing.
pub struct Fingerprint(pub Vec<(String, Signature)>);

/// Writes the record, and hands it back.
pub struct Publish(pub Box<Capture>);

/// Removes all that the store wrote.
pub struct Discard;

impl ContentStore {
    /// Takes `path`, which must be new, or empty and the user's own, and makes it private.
    pub fn create(path: &Path, max_file_bytes: u64, max_content_bytes: u64) -> Result<Self> {
        let shown = path.display();
        let refuse = |code, fault: String| {
            Error::new(
                code,
                format!("the output folder {shown} {fault}"),
                "Give --output a new folder that you may create.",
            )
        };
        let unusable = |error: io::Error| refuse(Code::OutputPath, format!("cannot be used: {error}"));
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unusable)?;
        let created = match DirBuilder::new().mode(0o700).create(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
            made => made.map(|()| true).map_err(unusable)?,
        };
        let facts = fs::symlink_metadata(path).map_err(unusable)?;
        if !facts.is_dir() {
            return Err(refuse(Code::OutputPath, "exists, and is no folder".into()));
        } else if !created && facts.uid() != rustix::process::geteuid().as_raw() {
            return Err(refuse(Code::OutputNotOwned, "belongs to another user".into()));
        } else if fs::read_dir(path).map_err(unusable)?.next().is_some() {
            return Err(refuse(Code::OutputNotEmpty, "is not empty".into()));
        }
        fs::set_permissions(path, Permissions::from_mode(0o700)).map_err(unusable)?;
        DirBuilder::new().mode(0o700).create(path.join(CONTENT_FOLDER)).map_err(unusable)?;
        let (path, digests, sizes) = (path.to_owned(), HashSet::new(), HashSet::new());
        let folder = Folder { path, created, max_file_bytes, bytes_left: max_content_bytes, digests, sizes };
        Ok(Self(Arc::new(Mutex::new(folder))))
    }

    /// Runs `work` on the folder, off the runtime. `action` completes "could not … FOLDER".
    async fn with<T: Send + 'static>(
        &self,
        action: &'static str,
        work: impl FnOnce(&mut Folder) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = self.0.clone();
        blocking(move || {
            let mut folder = folder.lock();
            work(&mut folder).map_err(|error| Error {
                code: Code::Io,
                next_step: "Check that the output folder stays in place, writable, on a disk with room.".to_owned(),
                ..Error::io(format_args!("{action} {}", folder.path.display()), error)
            })
        })
        .await
    }
}

impl Folder {
    /// Only a failure to write is an error; a file that cannot be read is an outcome.
    fn retain(&mut self, path: &str, walked: Signature) -> io::Result<Outcome> {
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
        let mut blob = NamedTempFile::new_in(self.path.join(CONTENT_FOLDER))?;
        let outcome = copy(path, walked, &mut blob)?;
        if let Ok(digest) = &outcome
            && !self.digests.contains(digest)
        {
            self.add(blob, digest, size)?;
        }
        Ok(outcome)
    }

    fn retain_bytes(&mut self, bytes: &[u8]) -> io::Result<Outcome> {
        let (digest, size) = (sha256(bytes), bytes.len() as u64);
        if size > self.max_file_bytes {
            return Ok(Err(Omission::TooLarge));
        }
        if !self.digests.contains(&digest) {
            if size > self.bytes_left {
                return Ok(Err(Omission::OverContentBudget));
            }
            let mut blob = NamedTempFile::new_in(self.path.join(CONTENT_FOLDER))?;
            blob.write_all(bytes)?;
            self.add(blob, &digest, size)?;
        }
        Ok(Ok(digest))
    }

    fn add(&mut self, blob: NamedTempFile, digest: &str, size: u64) -> io::Result<()> {
        blob.persist(self.path.join(CONTENT_FOLDER).join(digest))?;
        self.digests.insert(digest.to_owned());
        self.sizes.insert(size);
        self.bytes_left -= size;
        Ok(())
    }

    fn fingerprint(&self, path: &str, walked: Signature) -> io::Result<Outcome> {
        if walked.size > self.max_file_bytes {
            Ok(Err(Omission::TooLarge))
        } else {
            copy(path, walked, &mut io::sink())
        }
    }

    fn publish(&self, capture: &Capture) -> io::Result<()> {
        let mut out = BufWriter::new(NamedTempFile::new_in(&self.path)?);
        serde_json::to_writer_pretty(&mut out, capture)?;
        writeln!(out)?;
        let record = out.into_inner()?;
        record.as_file().sync_all()?;
        record.persist(self.path.join(RECORD_FILE))?;
        Ok(())
    }

    fn discard(&self) -> io::Result<()> {
        let unless_gone = |result: io::Result<()>| match result {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        };
        unless_gone(fs::remove_dir_all(self.path.join(CONTENT_FOLDER)))?;
        if self.created { unless_gone(fs::remove_dir(&self.path)) } else { Ok(()) }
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

impl Message<Retain> for ContentStore {
    type Reply = Result<Vec<Outcome>>;

    async fn handle(&mut self, Retain(files, interrupt): Retain, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let watched = interrupt.clone();
        let retain = move |folder: &mut Folder| {
            let wanted = files.iter().take_while(|_| !watched.is_raised());
            wanted.map(|(path, walked)| folder.retain(path, *walked)).collect()
        };
        let outcomes = self.with("store content in", retain).await?;
        interrupt.check().map(|()| outcomes)
    }
}

impl Message<RetainBytes> for ContentStore {
    type Reply = Result<Outcome>;

    async fn handle(&mut self, RetainBytes(bytes): RetainBytes, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("store content in", move |folder| folder.retain_bytes(&bytes)).await
    }
}

impl Message<Fingerprint> for ContentStore {
    type Reply = Result<Vec<Outcome>>;

    async fn handle(&mut self, Fingerprint(files): Fingerprint, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let hash =
            move |folder: &mut Folder| files.iter().map(|(path, walked)| folder.fingerprint(path, *walked)).collect();
        self.with("hash files for", hash).await
    }
}

impl Message<Publish> for ContentStore {
    type Reply = Result<Box<Capture>>;

    async fn handle(&mut self, Publish(capture): Publish, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("write the record in", move |folder| folder.publish(&capture).map(|()| capture)).await
    }
}

impl Message<Discard> for ContentStore {
    type Reply = Result<()>;

    async fn handle(&mut self, _: Discard, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("remove the unfinished capture", |folder| folder.discard()).await
    }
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
