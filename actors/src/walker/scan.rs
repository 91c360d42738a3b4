//! Listing folders from the disk, in parallel. No link is followed and no file is opened.

use super::dirty::Dirty;
use super::tree::{Item, Listing, Signature, join, text};
use super::watcher::Watcher;
use crate::{Interrupt, Stage};
use deskcap_core::capture::FileType;
use foldhash::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustix::fs::{self, AtFlags, CWD, Mode, OFlags, RawDir, StatxFlags};
use rustix::io::Errno;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Each level holds a descriptor and some stack. Anything deeper is reported as a gap.
const MAX_DEPTH: usize = 200;
/// Fewer entries of one folder are not worth handing to another thread.
const ENTRIES_PER_THREAD: usize = 512;

/// The names to pass over, by the folder that holds them.
pub type Skipped = HashMap<Vec<u8>, Vec<Vec<u8>>>;

/// One walk over any number of roots, which share a budget of entries.
pub struct Scan<'a> {
    skipped: &'a Skipped,
    interrupt: &'a Interrupt,
    stage: &'a Stage,
    entries_left: AtomicUsize,
    pub truncated: AtomicBool,
    pub unreadable: Mutex<Vec<String>>,
    pub mount_points: Mutex<Vec<String>>,
}

type Device = (u32, u32);

#[derive(Clone, Copy)]
struct Found {
    signature: Signature,
    device: Device,
}

/// A folder that is open.
#[derive(Clone, Copy)]
struct Folder<'a> {
    handle: BorrowedFd<'a>,
    path: &'a [u8],
    device: Device,
    depth: usize,
    known: Option<&'a Listing>,
    watcher: Option<&'a Watcher>,
}

impl<'a> Scan<'a> {
    pub fn new(skipped: &'a Skipped, max_entries: usize, interrupt: &'a Interrupt, stage: &'a Stage) -> Self {
        let (truncated, unreadable, mount_points) = Default::default();
        Self { skipped, interrupt, stage, entries_left: max_entries.into(), truncated, unreadable, mount_points }
    }

    /// Lists `path`, for merging into `known`. Given `dirty`, it looks at no more than that.
    pub fn root(&self, path: &[u8], known: &Listing, watcher: Option<&Watcher>, dirty: Option<&Dirty>) -> Listing {
        match stat(CWD, path, AtFlags::empty()) {
            Ok(found) if self.take_entries(1) == 1 => {
                let above =
                    Folder { handle: CWD, path: b"", device: found.device, depth: 0, known: Some(known), watcher };
                let inside = is_folder(found.signature).then(|| self.enter(above, path, found, dirty));
                Listing::of(vec![Item { name: path, signature: found.signature, inside }], true)
            }
            Ok(_) => Listing::empty(false),
            Err(Errno::NOENT | Errno::NOTDIR) => Listing::empty(true),
            Err(_) => self.gap(path),
        }
    }

    /// How many of `wanted` the budget allows.
    fn take_entries(&self, wanted: usize) -> usize {
        let (Ok(left) | Err(left)) =
            self.entries_left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(wanted)));
        if left < wanted {
            self.truncated.store(true, Relaxed);
        }
        left.min(wanted)
    }

    fn gap(&self, path: &[u8]) -> Listing {
        self.unreadable.lock().push(text(path));
        Listing::empty(false)
    }

    fn enter(&self, parent: Folder, name: &[u8], found: Found, dirty: Option<&Dirty>) -> Listing {
        let path = join(parent.path, name);
        if found.device != parent.device {
            self.mount_points.lock().push(text(&path));
            return Listing::empty(false);
        }
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = match fs::openat(parent.handle, name, flags, Mode::empty()) {
            Ok(opened) if parent.depth < MAX_DEPTH && !self.interrupt.is_raised() => opened,
            _ => return self.gap(&path),
        };
        let before = parent.known.and_then(|known| known.find(name));
        let is_same_folder =
            before.as_ref().is_some_and(|before| { before.signature.inode } == { found.signature.inode });
        let known = before.and_then(|before| before.inside);
        let folder = Folder { handle: opened.as_fd(), path: &path, depth: parent.depth + 1, known, ..parent };
        let narrow = dirty.filter(|dirty| !dirty.is_whole && is_same_folder && known.is_some_and(|k| k.complete));
        narrow.and_then(|dirty| self.amend(folder, dirty)).unwrap_or_else(|| self.list(folder))
    }

    /// Looks at the dirty names alone, unless one of them cannot be read.
    fn amend(&self, folder: Folder, dirty: &Dirty) -> Option<Listing> {
        let (mut present, mut gone, skipped) = (Vec::new(), Vec::new(), self.skipped_in(folder));
        for (name, below) in dirty.inside.iter().filter(|(name, _)| !skipped.contains(name)) {
            match stat(folder.handle, name, AtFlags::STATX_DONT_SYNC) {
                Ok(found) => present.push((name, found, below)),
                Err(Errno::NOENT) => gone.push(name.clone()),
                Err(_) => return None,
            }
        }
        let items = present.into_iter().map(|(name, found, below)| {
            let inside = is_folder(found.signature).then(|| self.enter(folder, name, found, Some(below)));
            Item { name, signature: found.signature, inside }
        });
        Some(Listing::amendment(items.collect(), gone))
    }

    fn list(&self, folder: Folder) -> Listing {
        // The watch comes first, so that a change is either listed or reported.
        if let Some(watcher) = folder.watcher {
            watcher.add(folder.handle, folder.path);
        }
        let mut text = Vec::with_capacity(1000);
        let (names, mut complete) = self.read_names(folder, &mut text);
        let stats: Vec<_> = (names.par_iter().with_min_len(ENTRIES_PER_THREAD))
            .map(|(name, flags)| stat(folder.handle, &text[name.clone()], *flags))
            .collect();
        self.stage.advance(names.len());
        let (mut items, mut folders) = (Vec::with_capacity(names.len()), Vec::new());
        for (name, found) in names.into_iter().map(|(name, _)| &text[name]).zip(stats) {
            match found {
                Ok(found) => {
                    folders.extend(is_folder(found.signature).then_some((items.len(), name, found)));
                    items.push(Item { name, signature: found.signature, inside: None });
                }
                Err(Errno::NOENT) => {}
                Err(_) => complete = self.gap(&join(folder.path, name)).complete,
            }
        }
        let insides: Vec<_> =
            folders.into_par_iter().map(|(at, name, found)| (at, self.enter(folder, name, found, None))).collect();
        for (at, inside) in insides {
            items[at].inside = Some(inside);
        }
        // Most folders are as they were, and then a second copy is neither built nor compared.
        if complete && folder.known.is_some_and(|known| known.is_same_as(&items)) {
            Listing::unchanged()
        } else {
            Listing::of(items, complete)
        }
    }

    fn skipped_in(&self, folder: Folder) -> &[Vec<u8>] {
        self.skipped.get(folder.path).map_or(&[], Vec::as_slice)
    }

    /// Where each name lies in `text`, sorted, and how to stat it; and whether those are all.
    #[inline(never)] // Its buffer must not stay on the stack while the subfolders are walked.
    fn read_names(&self, folder: Folder, text: &mut Vec<u8>) -> (Vec<(Range<usize>, AtFlags)>, bool) {
        let (skipped, most) = (self.skipped_in(folder), self.entries_left.load(Relaxed));
        let (mut names, mut complete) = (Vec::with_capacity(32), true);
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut entries = RawDir::new(folder.handle, &mut buffer);
        while names.len() <= most
            && let Some(entry) = entries.next()
        {
            let Ok(entry) = entry else {
                complete = self.gap(folder.path).complete;
                break;
            };
            let name = entry.file_name().to_bytes();
            if !matches!(name, b"." | b"..") && !skipped.iter().any(|other| other == name) {
                // A folder may be the mount point of a server that no longer answers.
                let flags = if entry.file_type().is_dir() { AtFlags::STATX_DONT_SYNC } else { AtFlags::empty() };
                names.push((text.len()..text.len() + name.len(), flags));
                text.extend(name);
            }
        }
        let allowed = self.take_entries(names.len());
        complete &= allowed == names.len();
        names.truncate(allowed);
        names.sort_unstable_by_key(|(name, _)| &text[name.clone()]);
        // A name that is replaced during the listing can be returned twice.
        names.dedup_by_key(|(name, _)| &text[name.clone()]);
        (names, complete)
    }
}

fn is_folder(signature: Signature) -> bool {
    signature.file_type() == FileType::Directory
}

fn stat(folder: BorrowedFd, name: &[u8], flags: AtFlags) -> rustix::io::Result<Found> {
    let flags = flags | AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT;
    let stat = fs::statx(folder, name, flags, StatxFlags::BASIC_STATS)?;
    Ok(Found { signature: Signature::of(&stat), device: (stat.stx_dev_major, stat.stx_dev_minor) })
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
        let (interrupt, stage) = Default::default();
        let scan = Scan::new(&skipped, 10, &interrupt, &stage);
        let found = stat(CWD, path, AtFlags::empty()).unwrap();
        let device = (found.device.0 + 1, 0);
        let above = Folder { handle: CWD, path: b"", device, depth: 0, known: None, watcher: None };
        let inside = scan.enter(above, path, found, None);
        assert!(!inside.complete && inside.find(b"file").is_none());
        assert_eq!(*scan.mount_points.lock(), [text(path)]);
    }
}
