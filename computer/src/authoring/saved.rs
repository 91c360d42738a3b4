//! Files of a computer's home, kept after the computer has gone.

use crate::Episode;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, folders_above};
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::task::{Target, Task};
use deskcap_readers::files::read_from;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
pub(crate) struct Saved {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The folders that were asked about and exist, since one may hold no file.
    folders: Vec<String>,
}

/// Those of `paths` that exist, and the folders that `task` asks about.
pub(crate) fn save(episode: &Episode, paths: Vec<String>, task: &Task) -> Result<Saved> {
    let read = |path: String| {
        episode.desktop.call.proceed()?;
        let unread = |error| Error::new(Code::Io, format!("the computer's ~/{path} is {error}"), "Try again.");
        Ok(episode.desktop.bytes(&path).map_err(unread)?.map(|bytes| (path, bytes)))
    };
    let folders =
        task.checks.iter().filter(|check| matches!(check.target, Target::Folder(_))).map(|check| check.target.root());
    let folders = folders
        .filter(|folder| !folder.is_empty() && episode.desktop.has_folder(folder) == Ok(true))
        .map(str::to_owned)
        .collect();
    Ok(Saved { files: paths.into_iter().map(read).filter_map(Result::transpose).collect::<Result<_>>()?, folders })
}

impl Files for Saved {
    fn paths(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    fn folders(&self) -> BTreeSet<String> {
        folders_above(self.files.keys()).into_iter().chain(self.folders.iter().cloned()).collect()
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.files.contains_key(path))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        Ok(self.files.get(path).cloned())
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
