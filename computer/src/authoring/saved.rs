//! Files of a computer's home, kept after the computer has gone.

use crate::wire::Exec;
use crate::{Bundle, Desktop, Episode};
use deskcap_core::episode::{self, FINISH_FILE, LIVE_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, folders_above};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::task::{Target, Task};
use deskcap_exporters::manifest::StoredResult;
use deskcap_readers::files::{Folder, read_from};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone)]
pub struct Saved {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Beside those that the files show, since one may hold no file.
    pub(super) folders: Vec<String>,
}

/// Those of `paths` that exist, and the folders that `task` asks about.
pub(crate) fn save(episode: &Episode, paths: Vec<String>, task: &Task) -> Result<Saved> {
    let folders =
        task.checks.iter().filter(|check| matches!(check.target, Target::Folder(_))).map(|check| check.target.root());
    let folders = folders.filter(|folder| !folder.is_empty() && episode.desktop.has_folder(folder) == Ok(true));
    Saved::read(&episode.desktop, paths, folders.map(str::to_owned).collect())?
        .with_episode(&episode.desktop, task.reads_live_state())
}

impl Saved {
    /// All of another set of files.
    pub fn of(files: &dyn Files) -> Result<Self> {
        Self::read(files, files.paths(), files.folders().into_iter().collect())
    }

    fn read(files: &dyn Files, paths: Vec<String>, folders: Vec<String>) -> Result<Self> {
        let read = |path: String| {
            let unread = |error| Error::new(Code::Io, format!("the computer's ~/{path} is {error}"), "Try again.");
            Ok(files.bytes(&path).map_err(unread)?.map(|bytes| (path, bytes)))
        };
        Ok(Self { files: paths.into_iter().map(read).filter_map(Result::transpose).collect::<Result<_>>()?, folders })
    }

    /// With how the desktop's episode has finished, and perhaps with what is on its screen.
    pub(crate) fn with_episode(mut self, desktop: &Desktop, with_live: bool) -> Result<Self> {
        self.files.retain(|path, _| !episode::is_own(path));
        self.files.extend(desktop.finish.as_ref().map(|own| (FINISH_FILE.to_owned(), episode::bytes(own))));
        self.files.extend(
            with_live.then(|| desktop.live()).transpose()?.map(|own| (LIVE_FILE.to_owned(), episode::bytes(&own))),
        );
        Ok(self)
    }

    /// The files and the empty folders at or below `roots`. The empty path is the home.
    pub(crate) fn below(desktop: &Desktop, roots: &[String]) -> Result<Self> {
        let empty = desktop
            .exec(Exec::brief(&["find", ".", "-mindepth", "1", "-type", "d", "-empty", "-printf", "%P\\0"]))?
            .stdout;
        let is_below = |folder: &&str| roots.iter().any(|root| root.is_empty() || paths::is_within(folder, root));
        let folders = empty.split('\0').filter(|own| paths::is_plain_relative(own)).filter(is_below);
        Self::read(desktop, desktop.list(roots)?, folders.map(str::to_owned).collect())
    }

    pub(crate) fn seed_of(bundle: &Bundle) -> Self {
        let seed = &bundle.manifest.seed;
        let files = seed.files.iter().map(|file| file.path.clone()).zip(bundle.seed.clone()).collect();
        Self { files, folders: seed.folders.iter().map(|own| own.path.clone()).collect() }
    }

    pub(crate) fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        let files = self.files.into_iter().map(|(path, bytes)| (rename(&path), bytes)).collect();
        Self { files, folders: self.folders.iter().map(|own| rename(own)).collect() }
    }

    /// This seed, as one of the bundle's results left it.
    pub(crate) fn with_stored(&self, bundle: &Bundle, stored: &StoredResult) -> Result<Self> {
        let (mut files, whole) = (self.files.clone(), Folder::open(&bundle.folder)?);
        files.retain(|path, _| !stored.removed.contains(path));
        for path in &stored.files {
            let place = paths::join(&stored.folder, path);
            let lacking = || {
                Error::new(Code::DamagedBundle, format!("the bundle is damaged: it lacks {place}"), "Export it again.")
            };
            files.insert(path.clone(), whole.bytes(&place).ok().flatten().ok_or_else(lacking)?);
        }
        Ok(Self { files, folders: stored.folders.clone() })
    }

    /// Makes `folder`, which is never seen in part.
    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let write = || {
            let staged = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
            // The names come from inside the computer.
            let place = |path: &String| paths::is_plain_relative(path).then(|| staged.path().join(from_text(path)));
            self.folders()
                .into_iter()
                .chain(folders_above(self.files.keys()))
                .filter_map(|own| place(&own))
                .try_for_each(std::fs::create_dir_all)?;
            let mut files = self.files.iter().filter_map(|(path, bytes)| Some((place(path)?, bytes)));
            files.try_for_each(|(path, bytes)| std::fs::write(path, bytes))?;
            std::fs::rename(staged.keep(), folder)
        };
        write().map_err(|error| Error::io(format!("write {}", to_text(folder)), error))
    }
}

impl Files for Saved {
    fn paths(&self) -> Vec<String> {
        self.files.keys().filter(|path| !episode::is_own(path)).cloned().collect()
    }

    fn folders(&self) -> BTreeSet<String> {
        folders_above(&self.paths()).into_iter().chain(self.folders.iter().cloned()).collect()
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
