//! Listing folders from the disk, in parallel. No link is followed and no file is opened.

use super::tree::{Item, Listing, Signature, join, text};
use crate::Interrupt;
use deskcap_core::capture::FileType;
use foldhash::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustix::fs::{self, AtFlags, CWD, Mode, OFlags, RawDir, Statx, StatxFlags};
use rustix::io::Errno;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Each level holds a descriptor and some stack. Anything deeper is reported as a gap.
const MAX_DEPTH: usize = 200;

/// The names to pass over, by the folder that holds them.
pub type Skipped = HashMap<Vec<u8>, Vec<Vec<u8>>>;

/// One walk over any number of roots, which share a budget of entries.
pub struct Scan<'a> {
    skipped: &'a Skipped,
    interrupt: Interrupt,
    pub entries_left: AtomicUsize,
    pub truncated: AtomicBool,
    pub unreadable: Mutex<Vec<String>>,
    pub mount_points: Mutex<Vec<String>>,
}

type Device = (u32, u32);

struct Found {
    name: Vec<u8>,
    signature: Signature,
    device: Device,
}

impl Found {
    fn new(name: &[u8], stat: &Statx) -> Self {
        Self { name: name.to_vec(), signature: Signature::of(stat), device: (stat.stx_dev_major, stat.stx_dev_minor) }
    }
}

impl<'a> Scan<'a> {
    pub fn new(skipped: &'a Skipped, max_entries: usize, interrupt: Interrupt) -> Self {
        let (truncated, unreadable, mount_points) = Default::default();
        Self { skipped, interrupt, entries_left: max_entries.into(), truncated, unreadable, mount_points }
    }

    pub fn root(&self, path: &[u8]) -> Listing {
        match stat(CWD, path, AtFlags::empty()) {
            Ok(stat) if self.take_entry() => {
                let found = Found::new(path, &stat);
                Listing::of(vec![self.enter(CWD, b"", &found, found.device, 0)], true)
            }
            Ok(_) => Listing::empty(false),
            Err(Errno::NOENT | Errno::NOTDIR) => Listing::empty(true),
            Err(_) => self.gap(path),
        }
    }

    fn take_entry(&self) -> bool {
        let taken = self.entries_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        if !taken {
            self.truncated.store(true, Relaxed);
        }
        taken
    }

    fn gap(&self, path: &[u8]) -> Listing {
        self.unreadable.lock().push(text(path));
        Listing::empty(false)
    }

    fn enter<'f>(
        &self,
        parent: BorrowedFd,
        folder: &[u8],
        found: &'f Found,
        device: Device,
        depth: usize,
    ) -> Item<'f, Listing> {
        let inside = (found.signature.file_type() == FileType::Directory).then(|| {
            let path = join(folder, &found.name);
            if found.device != device {
                self.mount_points.lock().push(text(&path));
                return Listing::empty(false);
            }
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            match fs::openat(parent, &found.name[..], flags, Mode::empty()) {
                Ok(opened) if depth < MAX_DEPTH && !self.interrupt.is_raised() => {
                    self.list(opened.as_fd(), &path, device, depth)
                }
                _ => self.gap(&path),
            }
        });
        Item { name: &found.name, signature: found.signature, inside }
    }

    fn list(&self, folder: BorrowedFd, path: &[u8], device: Device, depth: usize) -> Listing {
        let (mut found, complete) = self.read_entries(folder, path);
        found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        // A name that is replaced during the listing can be returned twice.
        found.dedup_by(|a, b| a.name == b.name);
        Listing::of(
            found.par_iter().map(|found| self.enter(folder, path, found, device, depth + 1)).collect(),
            complete,
        )
    }

    fn read_entries(&self, folder: BorrowedFd, path: &[u8]) -> (Vec<Found>, bool) {
        let skipped = self.skipped.get(path).map_or(&[][..], Vec::as_slice);
        let (mut found, mut complete) = (Vec::new(), true);
        let mut buffer = Vec::with_capacity(32 << 10);
        let mut entries = RawDir::new(folder, buffer.spare_capacity_mut());
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else {
                self.gap(path);
                return (found, false);
            };
            let name = entry.file_name().to_bytes();
            if matches!(name, b"." | b"..") || skipped.iter().any(|other| other == name) {
                continue;
            }
            // A folder may be the mount point of a server that no longer answers.
            let is_folder = entry.file_type() == fs::FileType::Directory;
            match stat(folder, name, if is_folder { AtFlags::STATX_DONT_SYNC } else { AtFlags::empty() }) {
                Ok(stat) if self.take_entry() => found.push(Found::new(name, &stat)),
                Ok(_) => return (found, false),
                Err(Errno::NOENT) => {}
                Err(_) => {
                    self.gap(&join(path, name));
                    complete = false;
                }
            }
        }
        (found, complete)
    }
}

fn stat(folder: BorrowedFd, name: &[u8], flags: AtFlags) -> rustix::io::Result<Statx> {
    fs::statx(folder, name, flags | AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT, StatxFlags::BASIC_STATS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::ffi::OsStrExt;

    #[test]
    fn a_folder_on_another_device_is_named_and_not_entered() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("file"), "").unwrap();
        let (path, skipped) = (folder.path().as_os_str().as_bytes(), Skipped::default());
        let scan = Scan::new(&skipped, 10, Interrupt::default());
        let found = Found::new(path, &stat(CWD, path, AtFlags::empty()).unwrap());
        let inside = scan.enter(CWD, b"", &found, (found.device.0 + 1, 0), 0).inside.unwrap();
        assert!(!inside.complete && inside.find(b"file").is_none());
        assert_eq!(*scan.mount_points.lock(), [text(path)]);
    }
}
