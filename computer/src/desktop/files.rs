//! A desktop's home, read and written through its resident.

use super::{Desktop, LONG_TIMEOUT};
use crate::wire::{Blobs, Request};
use deskcap_core::episode::{self, FINISH_FILE, LIVE_FILE};
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_exporters::manifest::Seed;
use deskcap_readers::files::{Unread, read_from};
use serde::de::DeserializeOwned;

impl Desktop {
    /// `contents` are those of the seed's files, in order.
    pub(crate) fn plant(&self, seed: &Seed, contents: Blobs) -> Result<()> {
        self.exchange::<()>(Request::Plant(crate::json(seed)?), contents, LONG_TIMEOUT).map(drop)
    }

    /// Writes files by their paths from the home.
    pub fn write(&self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let (paths, contents) = files.into_iter().unzip();
        self.exchange::<()>(Request::Write(paths), contents, LONG_TIMEOUT).map(drop)
    }

    /// Every regular file at or below `roots`. The empty path is the whole home.
    pub fn list(&self, roots: &[String]) -> Result<Vec<String>> {
        self.ask(Request::List(roots.to_vec()), LONG_TIMEOUT)
    }

    /// Tells what is in the way in the home from a fault of the computer.
    fn ask_home<T: DeserializeOwned>(&self, request: Request) -> Result<(T, Blobs), ViewError> {
        let answer = self.exchange::<Result<T, Unread>>(request, Vec::new(), LONG_TIMEOUT);
        let (answer, blobs) = answer.map_err(|error| ViewError::Fault(error.message))?;
        Ok((answer?, blobs))
    }
}

/// The home as it is now.
impl Files for Desktop {
    fn paths(&self) -> Vec<String> {
        self.list(&[String::new()]).unwrap_or_default()
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.ask_home(Request::Names(folder.into()))?.0)
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.ask_home(Request::PathsIn(folder.into()))?.0)
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.ask_home(Request::HasFolder(path.into()))?.0)
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.ask_home(Request::Exists(path.into()))?.0)
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        match path {
            FINISH_FILE => Ok(self.finish.as_ref().map(episode::bytes)),
            LIVE_FILE => {
                self.live().map(|live| Some(episode::bytes(&live))).map_err(|error| ViewError::Fault(error.message))
            }
            _ => Ok(self.ask_home::<()>(Request::Read(path.into()))?.1.pop()),
        }
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
