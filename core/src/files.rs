//! The sets of files that are graded and drafted from. The other crates say where their bytes are.

use crate::paths;
use crate::reader::ViewError;
use crate::reading::{Formats, Reading, Views};
use std::collections::BTreeSet;

/// A set of files that can be read: a home directory, or a capture at one checkpoint. Paths are relative.
pub trait Files {
    /// Every regular file that is known.
    fn paths(&self) -> Vec<String>;

    /// The names of the files directly in `folder`.
    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let paths = self.paths().into_iter().filter(|path| paths::parent(path) == folder);
        Ok(paths.map(|path| paths::file_name(&path).to_owned()).collect())
    }

    /// The files at any depth in `folder`. The empty path is the top.
    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.paths().into_iter().filter(|path| folder.is_empty() || paths::is_within(path, folder)).collect())
    }

    /// Every folder that is known. A set that knows only files has no empty ones.
    fn folders(&self) -> BTreeSet<String> {
        folders_above(&self.paths())
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.folders().contains(path))
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError>;

    /// The file's bytes; `None` if it is absent.
    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError>;

    /// `None` if the file is absent.
    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading>;

    /// As today's readers see it.
    fn read(&self, path: &str, formats: Formats<'_>) -> Option<Reading> {
        self.read_views(path, formats, &Views::Latest)
    }
}

/// The folders that hold `files`, at any depth.
pub fn folders_above<'a>(files: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    let above: BTreeSet<&str> = files.into_iter().flat_map(|path| paths::ancestors(path)).collect();
    above.into_iter().map(str::to_owned).collect()
}

/// Whether a file has the same bytes in both sets, with the companions that are part of its state.
pub fn same_bytes(before: &dyn Files, after: &dyn Files, path: &str) -> bool {
    let same = |path: &str| matches!((before.bytes(path), after.bytes(path)), (Ok(old), Ok(new)) if old == new);
    same(path)
        && companion_suffixes().all(|suffix| {
            let companion = format!("{path}{suffix}");
            same(&companion) || [before, after].iter().all(|files| files.exists(&companion) != Ok(true))
        })
}

pub fn companion_suffixes() -> impl Iterator<Item = &'static str> {
    crate::reader::readers().iter().flat_map(|reader| reader.descriptor().companions).copied()
}

/// The file that `path` is a log or an index of, going by its name.
pub fn companion_owner(path: &str) -> Option<&str> {
    companion_suffixes().chain(["-shm"]).find_map(|suffix| path.strip_suffix(suffix))
}
