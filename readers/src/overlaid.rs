//! A set of files in which an episode's own records are given apart.

use deskcap_core::files::Files;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use std::collections::{BTreeMap, BTreeSet};

pub struct Overlaid<'a> {
    pub base: &'a dyn Files,
    /// These are only read by name, and never listed. `None` hides the base's.
    pub changed: BTreeMap<String, Option<Vec<u8>>>,
}

impl Files for Overlaid<'_> {
    fn paths(&self) -> Vec<String> {
        self.base.paths()
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        self.base.names_in(folder)
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        self.base.paths_in(folder)
    }

    fn folders(&self) -> BTreeSet<String> {
        self.base.folders()
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        self.base.has_folder(path)
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        self.base.exists(path)
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        self.changed.get(path).map_or_else(|| self.base.bytes(path), |own| Ok(own.clone()))
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        self.base.read_views(path, formats, views)
    }
}
