//! Files of a computer's home, kept after the computer has gone.

use crate::Machine;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Files, Formats, Reading};
use deskcap_readers::files::read_from;
use std::collections::BTreeMap;

#[derive(Clone)]
pub(crate) struct Saved(pub BTreeMap<String, Vec<u8>>);

impl Machine {
    /// Those of `paths` that exist.
    pub(crate) fn save(&self, paths: Vec<String>) -> Result<Saved> {
        let read = |path: String| {
            self.call.proceed()?;
            let unread = |error| Error::new(Code::Io, format!("the computer's ~/{path} is {error}"), "Try again.");
            Ok(self.bytes(&path).map_err(unread)?.map(|bytes| (path, bytes)))
        };
        paths.into_iter().map(read).filter_map(Result::transpose).collect::<Result<_>>().map(Saved)
    }
}

impl Files for Saved {
    fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.0.contains_key(path))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        Ok(self.0.get(path).cloned())
    }

    fn read(&self, path: &str, formats: Formats<'_>) -> Option<Reading> {
        read_from(self, path, formats)
    }
}
