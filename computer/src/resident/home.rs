//! The computer's home, for the host to seed, add to and read. No link is followed out of it.

use super::RUNTIME;
use crate::wire::Blobs;
use crate::{HOME, settle};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::reader::ViewError;
use deskcap_core::service;
use deskcap_exporters::manifest::Seed;
use deskcap_readers::files::{Folder, Unread};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub fn plant(seed: serde_json::Value, contents: Blobs) -> Result<()> {
    let mut seed: Seed = serde_json::from_value(seed).map_err(|error| Error::internal(error.to_string()))?;
    let failed = |error| Error::io("stage the seed", error);
    let staged = tempfile::tempdir_in(RUNTIME).map_err(failed)?;
    for (number, (file, bytes)) in seed.files.iter_mut().zip(contents).enumerate() {
        file.file = number.to_string();
        fs::write(staged.path().join(&file.file), bytes).map_err(failed)?;
    }
    deskcap_exporters::plant(&seed, staged.path(), Path::new(HOME))
}

/// Writes nothing unless every path stays in the home.
pub fn write(paths: &[String], contents: &[Vec<u8>]) -> Result<()> {
    let targets = paths.iter().map(|path| target(path)).collect::<Result<Vec<_>>>()?;
    targets.iter().zip(contents).try_for_each(|(target, bytes)| {
        let folder = target.parent().unwrap_or(target);
        let written = fs::create_dir_all(folder).and_then(|()| {
            // By rename, which replaces a link and never shows half a file.
            let mut staged =
                tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(folder)?;
            staged.write_all(bytes)?;
            staged.persist(target).map(drop).map_err(|failure| failure.error)
        });
        written.map_err(|error| Error::io(format!("write {}", to_text(target)), error))
    })
}

fn target(path: &str) -> Result<PathBuf> {
    let root = service::root(Path::new(HOME), path);
    let target = root.join(from_text(path));
    let nearest = target.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
    let is_inside = nearest.and_then(|folder| folder.canonicalize().ok()).is_some_and(|real| real.starts_with(root));
    if paths::is_plain_relative(path) && is_inside {
        return Ok(target);
    }
    let next_step = "Give a path from the home, such as Documents/notes.txt, with no .. and no link that leaves it.";
    Err(Error::new(Code::InvalidArgument, format!("{path:?} does not stay in the home"), next_step))
}

pub fn list(roots: &[String]) -> Result<Vec<String>> {
    settle::list(Path::new(HOME), roots)
}

pub fn digest(roots: &[String]) -> Result<u64> {
    settle::digest(Path::new(HOME), roots, super::proceed)
}

/// Asks the folder that holds `path`. A file that cannot be read is an answer, and no fault of the computer.
pub fn ask<T>(path: &str, question: impl FnOnce(&Folder, &str) -> Result<T, ViewError>) -> Result<T, Unread> {
    question(&Folder::unchecked(service::root(Path::new(HOME), path)), path).map_err(Unread::from)
}

/// The services' files count as part of the whole.
pub fn paths_in(folder: &str) -> Result<Vec<String>, Unread> {
    let mut found = ask(folder, Folder::paths_in)?;
    if folder.is_empty() {
        found.retain(|path| !service::is_own(path));
        found.extend(ask(service::FOLDER, Folder::paths_in)?);
    }
    Ok(found)
}
