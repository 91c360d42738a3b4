//! The private capture folder: a journal while the capture runs, and the record in its place afterwards.

use super::content::{flush, is_temporary};
use deskcap_core::capture::{CONTENT_FOLDER, Capture, JOURNAL_FILE, RECORD_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_readers::capture_folder::unfinished;
use rustix::fs::{Mode, OFlags};
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

/// A process that was just killed holds its lock until it has left its last system call.
const LOCK_WAIT: Duration = Duration::from_secs(3);

pub struct Folder {
    pub path: PathBuf,
    created: bool,
    /// Locked for as long as this process has the folder.
    pub journal: File,
}

impl Folder {
    /// Takes `path`, which must be new, or empty and the user's own, and makes it private.
    pub fn create(path: &Path) -> Result<Self> {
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
            let error = refuse(Code::OutputNotEmpty, "is not empty".into());
            return Err(match unfinished(path) {
                Some(held) => Error::new(
                    error.code,
                    format!("{error}: it holds a capture that is not finished"),
                    format!("{} {}", held.next_step, error.next_step),
                ),
                None => error,
            });
        }
        fs::set_permissions(path, Permissions::from_mode(0o700)).map_err(unusable)?;
        let mut options = File::options();
        let journal = options
            .read(true)
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(path.join(JOURNAL_FILE))
            .map_err(unusable)?;
        // A file system without locks only lacks the warning against recovering too early.
        let _ = journal.lock();
        let folder = Self { path: path.to_owned(), created, journal };
        let made = DirBuilder::new().mode(0o700).create(folder.content()).and_then(|()| flush(path));
        made.inspect_err(|_| drop(folder.discard())).map_err(unusable)?;
        // The folder above may be closed to reading.
        let _ = path.parent().map(flush);
        Ok(folder)
    }

    /// Takes over the folder of a capture that has died. `None` if it has no journal.
    pub fn reopen(path: &Path) -> Result<Option<Self>> {
        let (shown, journal) = (path.display(), path.join(JOURNAL_FILE));
        let failed = |error: io::Error| Error::io(format_args!("open {}", journal.display()), error);
        let facts = match fs::symlink_metadata(&journal) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            facts => facts.map_err(failed)?,
        };
        if facts.uid() != rustix::process::geteuid().as_raw() {
            let message = format!("the capture in {shown} belongs to another user");
            return Err(Error::new(Code::OutputNotOwned, message, "Recover it as the user who made it."));
        } else if !facts.is_file() {
            return Ok(None);
        }
        let opened = rustix::fs::open(&journal, OFlags::RDWR | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty());
        let journal = File::from(opened.map_err(|error| failed(error.into()))?);
        let deadline = Instant::now() + LOCK_WAIT;
        while let Err(TryLockError::WouldBlock) = journal.try_lock() {
            if Instant::now() >= deadline {
                let next_step = "Send it `stop`, or press Ctrl-C in its terminal. It then writes its own record.";
                return Err(Error::new(
                    Code::CaptureRunning,
                    format!("the capture in {shown} is still running"),
                    next_step,
                ));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(Some(Self { path: path.to_owned(), created: false, journal }))
    }

    pub fn content(&self) -> PathBuf {
        self.path.join(CONTENT_FOLDER)
    }

    /// Makes `line` the end of the journal, at `offset`, on the disk. A failed attempt is simply written over.
    pub fn append(&self, offset: u64, line: &[u8]) -> io::Result<()> {
        let facts = self.journal.metadata()?;
        if facts.nlink() == 0 {
            return Err(io::Error::other(format!("its {JOURNAL_FILE} has been removed")));
        } else if facts.len() != offset {
            self.journal.set_len(offset)?;
        }
        self.journal.write_all_at(line, offset)?;
        self.journal.sync_data()
    }

    /// The record is on the disk before the journal goes, so a crash leaves one or both.
    pub fn publish(&self, capture: &Capture) -> io::Result<()> {
        let mut out = BufWriter::new(NamedTempFile::new_in(&self.path)?);
        serde_json::to_writer_pretty(&mut out, capture)?;
        writeln!(out)?;
        let record = out.into_inner()?;
        record.as_file().sync_all()?;
        record.persist(self.path.join(RECORD_FILE))?;
        self.retire_journal()
    }

    /// Removes all that only an unfinished capture has.
    pub fn retire_journal(&self) -> io::Result<()> {
        flush(&self.path)?;
        self.remove_temporaries()?;
        unless_gone(fs::remove_file(self.path.join(JOURNAL_FILE)))
    }

    pub fn remove_temporaries(&self) -> io::Result<()> {
        let entries = fs::read_dir(&self.path)?.flatten();
        let mut left = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_temporary));
        left.try_for_each(|entry| fs::remove_file(entry.path()))
    }

    pub fn discard(&self) -> io::Result<()> {
        unless_gone(fs::remove_dir_all(self.content()))?;
        unless_gone(fs::remove_file(self.path.join(JOURNAL_FILE)))?;
        if self.created { unless_gone(fs::remove_dir(&self.path)) } else { Ok(()) }
    }
}

fn unless_gone(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
