//! Collecting from inotify the paths that may have changed. It only ever narrows a scan: stat decides.
//!
//! The kernel queues an event before the call that caused it returns. So once the queue has been read empty, every
//! finished change is marked, and no marker file is needed in the user's home.

use super::dirty::Dirty;
use super::mounts;
use super::tree::join;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;
use std::io::{PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::thread::JoinHandle;

/// Why the events do not tell all. It stands in a checkpoint's line, so it holds no comma.
pub type Reason = &'static str;

pub const OVERFLOW: Reason = "too many events";
pub const WATCH_LIMIT: Reason = "too few inotify watches";
pub const FILE_SYSTEM: Reason = "not a local file system";
const UNAVAILABLE: Reason = "inotify is unavailable";
const REMOUNTED: Reason = "the mounts changed";

/// Bounds the memory between two checkpoints. A walk is no slower than looking up so many.
pub const MAX_DIRTY: usize = 50_000;
/// The rest between two reads, so that a busy writer costs few wake-ups.
const REST: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

pub struct Watcher {
    shared: Arc<Shared>,
    mounts: Vec<Vec<u8>>,
    /// The thread ends when the pipe is closed.
    reader: Option<(PipeWriter, JoinHandle<()>)>,
}

struct Shared {
    inotify: OwnedFd,
    root: Vec<u8>,
    max_watches: usize,
    marks: Mutex<Marks>,
}

#[derive(Default)]
struct Marks {
    /// The paths of each watch's folder. A bind mount gives it several.
    folders: HashMap<i32, Vec<Box<[u8]>>>,
    dirty: Dirty,
    dirty_count: usize,
    /// The paths from which a folder has moved away, with its watches.
    vacated: HashSet<Vec<u8>>,
    /// Set once the marks are incomplete.
    lost: Option<Reason>,
}

/// Three quarters of the user's watches. The application and the desktop need some too.
pub fn watch_allowance() -> usize {
    let limits = ["/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"].into_iter();
    let limit = limits.filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse::<usize>().ok()).min();
    limit.map_or(usize::MAX, |limit| limit / 4 * 3)
}

impl Watcher {
    /// Watches nothing yet: a walk of `root` adds each folder that it lists.
    pub fn start(root: &[u8], max_watches: usize) -> Result<Self, Reason> {
        if !mounts::is_local(root) {
            return Err(FILE_SYSTEM);
        }
        let start = || -> std::io::Result<Self> {
            let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
            let shared = Arc::new(Shared { inotify, root: root.to_vec(), max_watches, marks: Mutex::default() });
            let (mounts, (closed, open), own) = (mounts::around(root)?, std::io::pipe()?, shared.clone());
            let thread = std::thread::Builder::new().spawn(move || own.read_until(&closed))?;
            Ok(Self { shared, mounts, reader: Some((open, thread)) })
        };
        start().map_err(|_| UNAVAILABLE)
    }

    pub fn add(&self, folder: BorrowedFd, path: &[u8]) {
        use WatchFlags as On;
        // Closing is the only event that follows a write through `mmap`.
        let events = On::MODIFY | On::CLOSE_WRITE | On::ATTRIB | On::CREATE | On::DELETE | On::MOVE;
        let by_handle = format!("/proc/self/fd/{}", folder.as_raw_fd());
        // Held across the call, so that no event is read before its watch has a path.
        let mut marks = self.shared.marks.lock();
        if marks.lost.is_some() {
            return;
        }
        match inotify::add_watch(&self.shared.inotify, by_handle, events) {
            Ok(watch) if marks.folders.len() < self.shared.max_watches => {
                let paths = marks.folders.entry(watch).or_insert_with(|| Vec::with_capacity(1));
                if !paths.iter().any(|known| **known == *path) {
                    paths.push(path.into());
                }
            }
            Ok(_) | Err(Errno::NOSPC) => marks.lost = Some(WATCH_LIMIT),
            Err(_) => marks.lost = Some(UNAVAILABLE),
        }
    }

    /// Why a new watcher would fare no better than this one.
    pub fn lasting_fault(&self) -> Option<Reason> {
        self.shared.marks.lock().lost.filter(|reason| *reason != OVERFLOW)
    }

    /// All that may have changed since the last call. After an error this watcher is of no more use.
    pub fn take(&self) -> Result<Dirty, Reason> {
        if !mounts::around(&self.shared.root).is_ok_and(|now| now == self.mounts) {
            return Err(REMOUNTED);
        }
        let mut marks = self.shared.marks.lock();
        self.shared.read(&mut marks);
        marks.lost.map_or(Ok(()), Err)?;
        self.shared.forget_vacated(&mut marks);
        marks.dirty_count = 0;
        Ok(std::mem::take(&mut marks.dirty))
    }

    #[cfg(test)]
    pub fn watch_count(&self) -> usize {
        let listed = std::fs::read_to_string(format!("/proc/self/fdinfo/{}", self.shared.inotify.as_raw_fd()));
        listed.unwrap().lines().filter(|line| line.starts_with("inotify")).count()
    }

    /// Keeps the queue from being read while `work` runs.
    #[cfg(test)]
    pub fn stalled(&self, work: impl FnOnce()) {
        let _marks = self.shared.marks.lock();
        work();
    }
}

/// Waits for the thread, so that the watches are given back before new ones are asked for.
impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((open, thread)) = self.reader.take() {
            drop(open);
            // A panic of the thread has been printed already.
            let _ = thread.join();
        }
    }
}

impl Shared {
    /// Keeps the kernel's short queue from overflowing between checkpoints.
    fn read_until(&self, closed: &PipeReader) {
        loop {
            let mut waited = [PollFd::new(closed, PollFlags::IN), PollFd::new(&self.inotify, PollFlags::IN)];
            // A signal that ends either wait early only costs a turn of the loop.
            let _ = poll(&mut waited, None);
            let _ = poll(&mut waited[..1], Some(&REST));
            let mut marks = self.marks.lock();
            if !waited[0].revents().is_empty() || marks.lost.is_some() {
                return;
            }
            self.read(&mut marks);
        }
    }

    /// Reads what is queued now and no more, since a busy writer may never let the queue run empty.
    fn read(&self, marks: &mut Marks) {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        // No event is shorter than 16 bytes.
        let mut most = rustix::io::ioctl_fionread(&self.inotify).map_or(u64::MAX, |bytes| bytes / 16);
        while marks.lost.is_none() && (most > 0 || !events.is_buffer_empty()) {
            most = most.saturating_sub(1);
            match events.next() {
                Ok(event) => marks.note(&self.root, &event),
                Err(Errno::AGAIN) => return,
                Err(_) => marks.lost = Some(UNAVAILABLE),
            }
        }
    }

    /// A folder that moved within the root is dirty at its new place, and is watched anew when that is listed.
    fn forget_vacated(&self, marks: &mut Marks) {
        let vacated = std::mem::take(&mut marks.vacated);
        if vacated.is_empty() {
            return;
        }
        let has_moved =
            |path: &[u8]| memchr::memchr_iter(b'/', path).chain([path.len()]).any(|end| vacated.contains(&path[..end]));
        marks.folders.retain(|watch, paths| {
            paths.retain(|path| !has_moved(path));
            if paths.is_empty() {
                // The kernel may have dropped the watch with its folder.
                let _ = inotify::remove_watch(&self.inotify, *watch);
            }
            !paths.is_empty()
        });
    }
}

impl Marks {
    fn note(&mut self, root: &[u8], event: &inotify::Event) {
        let happened = event.events();
        for folder in self.folders.get(&event.wd()).into_iter().flatten() {
            let path = event.file_name().map_or_else(|| folder.to_vec(), |name| join(folder, name.to_bytes()));
            self.dirty_count += self.dirty.mark(root, &path);
            if happened.contains(ReadFlags::MOVED_FROM | ReadFlags::ISDIR) {
                self.dirty_count += usize::from(self.vacated.insert(path));
            }
        }
        if happened.contains(ReadFlags::IGNORED) {
            self.folders.remove(&event.wd());
        }
        if happened.contains(ReadFlags::QUEUE_OVERFLOW) || self.dirty_count > MAX_DIRTY {
            *self = Self { lost: Some(OVERFLOW), ..Self::default() };
        }
    }
}
