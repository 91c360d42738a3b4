//! The end state with some of its files altered.

use crate::files::Files;
use crate::paths;
use crate::reader::ViewError;
use crate::reading::{Formats, Reading, Views};

/// `None` is an absent file.
pub enum Altered {
    /// It reads so, whatever its bytes are.
    Read(Option<Reading>),
    /// It has these bytes, and nothing reads it in any other way.
    Bytes(Option<Vec<u8>>),
}

pub struct Mutant<'a> {
    pub end: &'a dyn Files,
    pub altered: &'a [(&'a str, Altered)],
}

impl Mutant<'_> {
    fn altered(&self, path: &str) -> Option<&Altered> {
        self.altered.iter().find(|(own, _)| *own == path).map(|(_, altered)| altered)
    }
}

impl Files for Mutant<'_> {
    fn paths(&self) -> Vec<String> {
        self.paths_in("").unwrap_or_default()
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let kept = self.end.paths_in(folder)?.into_iter().filter(|path| self.altered(path).is_none());
        let is_there =
            |path: &&str| (folder.is_empty() || paths::is_within(path, folder)) && self.exists(path) == Ok(true);
        Ok(kept.chain(self.altered.iter().map(|(path, _)| *path).filter(is_there).map(str::to_owned)).collect())
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        self.end.has_folder(path)
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        match self.altered(path) {
            Some(Altered::Read(reading)) => Ok(reading.is_some()),
            Some(Altered::Bytes(bytes)) => Ok(bytes.is_some()),
            None => self.end.exists(path),
        }
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        match self.altered(path) {
            Some(Altered::Bytes(bytes)) => Ok(bytes.clone()),
            Some(Altered::Read(None)) => Ok(None),
            _ => self.end.bytes(path),
        }
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        match self.altered(path) {
            Some(Altered::Read(reading)) => reading.clone(),
            Some(Altered::Bytes(None)) => None,
            _ => self.end.read_views(path, formats, views),
        }
    }
}
