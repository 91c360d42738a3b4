//! Loads a demonstration and its screenshots, from a capture or from a bundle.

use crate::files::Folder;
use deskcap_core::demonstration::{self, Demonstration};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::format_version;
use deskcap_core::paths::{self, to_text};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Recording {
    pub demonstration: Demonstration,
    /// Where its screenshots are counted from.
    pub folder: PathBuf,
}

fn damaged(folder: &Path, file: &str, problem: impl std::fmt::Display) -> Error {
    let message = format!("the demonstration's {} cannot be read: {problem}", paths::join(&to_text(folder), file));
    let next_step = format!("Restore it, or remove {} to go on without the recorded actions.", demonstration::FILE);
    Error::new(Code::DamagedDemonstration, message, next_step)
}

fn read(folder: &Path, file: &str) -> Result<Option<Vec<u8>>> {
    let open = Folder::open(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?;
    open.bytes(file).map_err(|error| damaged(folder, file, error))
}

impl Recording {
    /// `None` if the folder holds no demonstration.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let Some(bytes) = read(folder, demonstration::FILE)? else { return Ok(None) };
        format_version::check_json(demonstration::FILE, &bytes, demonstration::FORMAT_VERSION)?;
        let demonstration =
            serde_json::from_slice(&bytes).map_err(|error| damaged(folder, demonstration::FILE, error))?;
        Ok(Some(Self { demonstration, folder: folder.into() }))
    }

    /// The PNG that a step or a mark names.
    pub fn screen(&self, name: &str) -> Result<Vec<u8>> {
        let is_screen = paths::is_plain_relative(name) && paths::parent(name) == demonstration::SCREENS_FOLDER;
        let bytes = if is_screen { read(&self.folder, name)? } else { None };
        bytes.ok_or_else(|| self.unusable(name, "there is no such screenshot"))
    }

    pub fn unusable(&self, screen: &str, problem: &str) -> Error {
        damaged(&self.folder, screen, problem)
    }
}
