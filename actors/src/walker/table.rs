//! What is known of every path under the roots, and bringing that up to date: by events if possible, or by a walk.

use super::compare::Differences;
use super::dirty::Dirty;
use super::scan::{Scan, Skipped};
use super::tree::{self, Listing, Signature};
use super::watcher::{Reason, Watcher};
use crate::{Interrupt, Meter, Stage, fault};
use deskcap_core::capture::Method;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths;
use foldhash::HashSet;
use std::os::unix::ffi::OsStringExt;
use std::time::{SystemTime, UNIX_EPOCH};

const TRUNCATED: Reason = "more paths than --max-entries";
const CRASHED: Reason = "the walker was restarted";

/// What to walk. Every path must be physical.
pub struct Extent<'a> {
    pub content_roots: &'a [String],
    pub home: &'a str,
    pub excluded: &'a [String],
    pub max_entries: usize,
    /// `None` to watch nothing.
    pub max_watches: Option<usize>,
}

pub struct Table {
    /// The content roots and then the home, which therefore cannot use up the budget of entries before them.
    roots: Vec<Root>,
    home: Vec<u8>,
    skipped: Skipped,
    max_entries: usize,
    max_watches: Option<usize>,
    threads: rayon::ThreadPool,
    meter: Meter,
    /// It watches the home alone. The content roots are always walked.
    pub(super) watcher: Result<Watcher, Option<Reason>>,
    /// The paths that the last scan could not read or enter. No event says when it could.
    gaps: Vec<String>,
    /// Stays set if a scan panics, having taken the watcher's marks.
    is_scanning: bool,
    /// Kept here until they are handed over, so that a panic loses none that are already merged.
    differences: Differences,
}

struct Root {
    path: String,
    holds_content: bool,
    known: Listing,
}

/// How much one scan saw.
#[derive(Default)]
pub struct Coverage {
    /// Nanoseconds since 1970.
    pub started_ns: i64,
    pub path_count: usize,
    pub truncated: bool,
    pub unreadable: Vec<String>,
    pub mount_points: Vec<String>,
    pub method: Method,
    pub walk_reason: Option<Reason>,
}

impl Table {
    pub fn new(extent: &Extent, meter: Meter) -> Result<Self> {
        let Extent { content_roots, home, excluded, max_entries, max_watches } = *extent;
        let all = content_roots.iter().map(|root| (root.as_str(), true)).chain([(home, false)]);
        let roots: Vec<Root> = all
            .filter(|(root, _)| !excluded.iter().any(|excluded| paths::is_within(root, excluded)))
            .map(|(root, holds_content)| Root { path: root.to_owned(), holds_content, known: Listing::default() })
            .collect();
        let mut skipped = Skipped::default();
        for path in roots.iter().map(|root| &root.path).chain(excluded) {
            let folder = Some(paths::parent(path)).filter(|folder| !folder.is_empty()).unwrap_or("/");
            skipped.entry(bytes(folder)).or_default().push(bytes(paths::file_name(path)));
        }
        // A thread that waits for a subfolder takes on other folders, so its stack outgrows the depth of the tree.
        let threads = rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build();
        let threads = threads.map_err(|error| Error::io("start the walk's threads", std::io::Error::other(error)))?;
        let (home, watcher, (gaps, is_scanning, differences)) = (bytes(home), Err(None), Default::default());
        Ok(Self {
            roots,
            home,
            skipped,
            max_entries,
            max_watches,
            threads,
            meter,
            watcher,
            gaps,
            is_scanning,
            differences,
        })
    }

    /// The first walk, and every path under the content roots.
    pub fn baseline(&mut self, interrupt: &Interrupt) -> (Coverage, Vec<(String, Signature)>) {
        self.roots.iter_mut().for_each(|root| root.known = Listing::default());
        self.watch_anew();
        let (mut coverage, listings) = self.scan(None, interrupt, &(self.meter)("walking", None));
        let mut content = Vec::new();
        for (root, listing) in self.roots.iter_mut().zip(listings) {
            if root.holds_content {
                listing.visit(b"", &|_| true, &mut |path, signature| content.push((tree::text(path), signature)));
            }
            root.known = listing;
        }
        self.settle(&mut coverage, 0);
        (coverage, content)
    }

    /// What differs from the scan before. The paths in `held` are looked at even if they raised no event.
    pub fn update(&mut self, held: &[String]) -> (Coverage, Differences) {
        let was_cut_short = std::mem::replace(&mut self.is_scanning, true);
        let marks = match &self.watcher {
            Ok(_) if was_cut_short => Err(Some(CRASHED)),
            Ok(watcher) => watcher.take().map_err(Some),
            Err(reason) => Err(*reason),
        };
        // A checkpoint that has begun is finished, since the capture is written even if it is interrupted.
        let interrupt = Interrupt::default();
        let (mut coverage, listings) = match marks {
            Ok(dirty) => self.scan_dirty(dirty, held, &interrupt),
            Err(walk_reason) => {
                if self.watcher.is_ok() {
                    self.watch_anew();
                }
                let (coverage, listings) = self.scan(None, &interrupt, &(self.meter)("walking", Some(self.total())));
                (Coverage { walk_reason, ..coverage }, listings)
            }
        };
        (self.differences.unconfirmed, self.differences.unseen) = (0, 0);
        for (root, listing) in self.roots.iter_mut().zip(listings) {
            fault::point(if root.holds_content { "walker" } else { "walker-midway" });
            root.known = self.differences.merge(b"", std::mem::take(&mut root.known), listing);
        }
        let differences = std::mem::take(&mut self.differences);
        self.settle(&mut coverage, differences.unseen);
        (coverage, differences)
    }

    /// Makes every later update a walk.
    pub fn stop_watching(&mut self) {
        self.watcher = Err(None);
    }

    fn watch_anew(&mut self) {
        self.stop_watching();
        if let Some(max_watches) = self.max_watches {
            self.watcher = Watcher::start(&self.home, max_watches).map_err(Some);
        }
    }

    fn total(&self) -> usize {
        self.roots.iter().map(|root| root.known.total).sum()
    }

    fn scan(&self, dirty: Option<&Dirty>, interrupt: &Interrupt, stage: &Stage) -> (Coverage, Vec<Listing>) {
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let scan = Scan::new(&self.skipped, self.max_entries, interrupt, stage);
        let list = |root: &Root| match root.holds_content {
            true => scan.root(&bytes(&root.path), &root.known, None, None),
            false => scan.root(&self.home, &root.known, self.watcher.as_ref().ok(), dirty),
        };
        let listings = self.threads.install(|| self.roots.iter().map(list).collect());
        let coverage = Coverage {
            started_ns: i64::try_from(since_1970.as_nanos()).unwrap_or(i64::MAX),
            truncated: scan.truncated.into_inner(),
            unreadable: scan.unreadable.into_inner(),
            mount_points: scan.mount_points.into_inner(),
            method: if dirty.is_some() { Method::Watch } else { Method::Walk },
            ..Coverage::default()
        };
        (coverage, listings)
    }

    fn scan_dirty(&self, mut dirty: Dirty, held: &[String], interrupt: &Interrupt) -> (Coverage, Vec<Listing>) {
        for path in held.iter().chain(&self.gaps) {
            dirty.mark(&self.home, &bytes(path));
        }
        let stage = (self.meter)("walking", None);
        let scanned = self.scan(Some(&dirty), interrupt, &stage);
        if self.mark_other_names(&mut dirty, &scanned.1) { self.scan(Some(&dirty), interrupt, &stage) } else { scanned }
    }

    /// A change through one hard link raises no event at the others. Marks those, and says whether any was new.
    fn mark_other_names(&self, dirty: &mut Dirty, scanned: &[Listing]) -> bool {
        let Some(home) = self.roots.last().filter(|root| !root.holds_content) else { return false };
        let mut inodes = HashSet::default();
        let mut note = |found: Signature| _ = inodes.insert(found.inode);
        let content = self.roots.iter().filter(|root| root.holds_content).map(|root| &root.known);
        for listing in scanned.iter().chain(content) {
            listing.visit(b"", &|found| found.is_linked, &mut |_, found| note(found));
        }
        for inside in home.known.items().filter_map(|item| item.inside) {
            dirty.linked_in(inside, &mut note);
        }
        let mut added = 0;
        if !inodes.is_empty() {
            let is_wanted = |found: Signature| inodes.contains(&{ found.inode });
            home.known.visit(b"", &is_wanted, &mut |path, _| added += dirty.mark(&self.home, path));
        }
        added > 0
    }

    /// Completes `coverage` once the table is up to date, and gives up watching if it has proved hopeless.
    fn settle(&mut self, coverage: &mut Coverage, unseen: usize) {
        coverage.path_count = self.total() - unseen;
        self.gaps = [&coverage.unreadable[..], &coverage.mount_points].concat();
        let too_many = (coverage.truncated || coverage.path_count > self.max_entries).then_some(TRUNCATED);
        if let Some(reason) = self.watcher.as_ref().ok().and_then(|watcher| too_many.or(watcher.lasting_fault())) {
            self.watcher = Err(Some(reason));
        }
        if let (Err(Some(reason)), Method::Walk) = (&self.watcher, coverage.method) {
            coverage.walk_reason = Some(reason);
        }
        self.is_scanning = false;
    }

    pub fn look_up(&self, path: &str) -> Option<Signature> {
        let holding = self.roots.iter().filter_map(|root| Some((root, paths::below(path, &root.path)?)));
        let (root, rest) = holding.min_by_key(|(_, rest)| rest.len())?;
        let mut names = rest.split('/').filter(|name| !name.is_empty());
        Some(names.try_fold(root.known.items().next()?, |item, name| item.inside?.find(&bytes(name)))?.signature)
    }
}

fn bytes(path: &str) -> Vec<u8> {
    paths::from_text(path).into_os_string().into_vec()
}
