//! The walker: which paths exist under the roots, and which differ from the walk before.

mod compare;
mod scan;
mod tree;

pub use compare::{Change, Differences};
pub use tree::Signature;

use crate::Interrupt;
use crate::supervisor::blocking;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths;
use kameo::Actor;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
use scan::{Scan, Skipped};
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};
use tree::Listing;

#[derive(Actor, Clone)]
pub struct Walker(Arc<Mutex<Table>>);

struct Table {
    /// The content roots and then the home, which therefore cannot use up the budget of entries before them.
    roots: Vec<Root>,
    skipped: Skipped,
    max_entries: usize,
    threads: rayon::ThreadPool,
}

struct Root {
    path: String,
    holds_content: bool,
    known: Listing,
}

/// How much one walk saw.
pub struct Coverage {
    /// Nanoseconds since 1970.
    pub started_ns: i64,
    pub path_count: usize,
    pub truncated: bool,
    pub unreadable: Vec<String>,
    pub mount_points: Vec<String>,
}

/// The first walk. Answers with every path under the content roots.
pub struct WalkBaseline(pub Interrupt);

/// Any later walk. Answers with what differs.
pub struct WalkAgain;

/// Answers with those of the paths that the table holds.
pub struct LookUp(pub Vec<String>);

impl Walker {
    /// Every path must be physical.
    pub fn new(content_roots: &[String], home: &str, excluded: &[String], max_entries: usize) -> Result<Self> {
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
        Ok(Self(Arc::new(Mutex::new(Table { roots, skipped, max_entries, threads }))))
    }
}

impl Table {
    fn walk(&mut self, interrupt: Interrupt, mut learn: impl FnMut(&mut Root, Listing)) -> Coverage {
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let scan = Scan::new(&self.skipped, self.max_entries, interrupt);
        for root in &mut self.roots {
            let listing = self.threads.install(|| scan.root(&bytes(&root.path)));
            learn(root, listing);
        }
        Coverage {
            started_ns: i64::try_from(since_1970.as_nanos()).unwrap_or(i64::MAX),
            path_count: self.max_entries - scan.entries_left.into_inner(),
            truncated: scan.truncated.into_inner(),
            unreadable: scan.unreadable.into_inner(),
            mount_points: scan.mount_points.into_inner(),
        }
    }

    fn look_up(&self, path: &str) -> Option<Signature> {
        let holding = self.roots.iter().filter_map(|root| Some((root, paths::below(path, &root.path)?)));
        let (root, rest) = holding.min_by_key(|(_, rest)| rest.len())?;
        let mut names = rest.split('/').filter(|name| !name.is_empty());
        Some(names.try_fold(root.known.items().next()?, |item, name| item.inside?.find(&bytes(name)))?.signature)
    }
}

fn bytes(path: &str) -> Vec<u8> {
    paths::from_text(path).into_os_string().into_vec()
}

impl Message<WalkBaseline> for Walker {
    type Reply = Result<(Coverage, Vec<(String, Signature)>)>;

    async fn handle(
        &mut self,
        WalkBaseline(interrupt): WalkBaseline,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let table = self.0.clone();
        blocking(move || {
            let mut content = Vec::new();
            let coverage = table.lock().walk(interrupt.clone(), |root, listing| {
                if root.holds_content {
                    listing.visit(b"", &mut |path, signature| content.push((tree::text(path), signature)));
                }
                root.known = listing;
            });
            interrupt.check().map(|()| (coverage, content))
        })
        .await
    }
}

impl Message<WalkAgain> for Walker {
    type Reply = Result<(Coverage, Differences)>;

    async fn handle(&mut self, _: WalkAgain, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let table = self.0.clone();
        blocking(move || {
            let mut differences = Differences::default();
            // A checkpoint that has begun is finished, since the capture is written even if it is interrupted.
            let coverage = table.lock().walk(Interrupt::default(), |root, listing| {
                root.known = differences.merge(b"", std::mem::take(&mut root.known), listing);
            });
            Ok((coverage, differences))
        })
        .await
    }
}

impl Message<LookUp> for Walker {
    type Reply = Result<Vec<(String, Signature)>>;

    async fn handle(&mut self, LookUp(wanted): LookUp, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let table = self.0.clone();
        blocking(move || {
            let table = table.lock();
            Ok(wanted.into_iter().filter_map(|path| table.look_up(&path).map(|found| (path, found))).collect())
        })
        .await
    }
}
