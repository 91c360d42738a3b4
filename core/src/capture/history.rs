//! The versions of each file, replayed from a capture's checkpoints.

use super::{Capture, FileFacts, FileType};
use crate::paths;
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Absent,
    Retained {
        sha256: String,
        mode: u32,
    },
    /// The file existed, and this is why its bytes were not kept.
    NotRetained(&'static str),
}

#[derive(Clone, Debug)]
pub struct Version {
    pub checkpoint: usize,
    pub content: Content,
}

/// Every file that was retained at the baseline or changed later, by its physical path.
#[derive(Debug)]
pub struct History {
    pub files: BTreeMap<String, Vec<Version>>,
}

const OUTSIDE_CONTENT_ROOTS: &str = "it lies outside the content roots; capture again with --state-path naming it";

impl History {
    pub fn of(capture: &Capture) -> Self {
        let mut files: BTreeMap<String, Vec<Version>> = BTreeMap::new();
        let is_file = |facts: &Option<FileFacts>| facts.as_ref().is_some_and(|facts| facts.file_type == FileType::File);
        for (checkpoint, taken) in capture.state.checkpoints.iter().enumerate() {
            let mut now: HashMap<&str, Content> = HashMap::new();
            for change in taken.changes.iter().filter(|change| is_file(&change.before) || is_file(&change.after)) {
                let unseen =
                    |existed| if existed { Content::NotRetained(OUTSIDE_CONTENT_ROOTS) } else { Content::Absent };
                let first = || vec![Version { checkpoint: 0, content: unseen(is_file(&change.before)) }];
                files.entry(change.path.clone()).or_insert_with(first);
                now.insert(&change.path, unseen(is_file(&change.after)));
            }
            now.extend(taken.omitted.iter().map(|file| (&*file.path, Content::NotRetained(file.reason.explanation()))));
            now.extend(
                (taken.retained.iter())
                    .map(|f| (&*f.path, Content::Retained { sha256: f.sha256.clone(), mode: f.mode })),
            );
            for (path, content) in now {
                let versions = files.entry(path.to_owned()).or_default();
                if versions.is_empty() && checkpoint > 0 {
                    versions
                        .push(Version { checkpoint: 0, content: Content::NotRetained("the baseline walk missed it") });
                }
                versions.push(Version { checkpoint, content });
            }
        }
        Self { files }
    }

    /// The last version at or before `checkpoint`; `None` for a path that the capture says nothing about.
    pub fn at(&self, path: &str, checkpoint: usize) -> Option<&Content> {
        let versions = self.files.get(path)?;
        versions.iter().rfind(|version| version.checkpoint <= checkpoint).map(|version| &version.content)
    }
}

impl Capture {
    /// Whether a file that the history does not hold is thereby known not to have existed.
    pub fn proves_absent(&self, path: &str) -> bool {
        let under = |folders: &[String]| folders.iter().any(|folder| paths::is_within(path, folder));
        under(&self.state.content_roots)
            && !under(&self.state.excluded_paths)
            && self.state.checkpoints.first().is_some_and(|baseline| !baseline.truncated && !under(&baseline.gaps))
    }
}
