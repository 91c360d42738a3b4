//! Lays a bundle's seed into a home directory.

use crate::logs::keeps_logs;
use crate::manifest::{SEED_HOME, Seed, SeedFile, SeedLink};
use crate::privacy::replace_home;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::companion_owner;
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::reading::Formats;
use deskcap_core::roles::DCONF_DATABASE;
use deskcap_core::service;
use deskcap_core::text::sha256;
use deskcap_readers::{Input, merge_dconf};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// `files_root` is the folder from which the seed's `file` names are counted.
pub fn plant(seed: &Seed, files_root: &Path, home: &Path) -> Result<()> {
    let named = (seed.files.iter().flat_map(|file| [&file.path, &file.file]))
        .chain(seed.folders.iter().map(|folder| &folder.path))
        .chain(seed.links.iter().flat_map(|link| [&link.path, &link.target]));
    if let Some(path) = named.into_iter().find(|path| !paths::is_plain_relative(path)) {
        return Err(damaged(format!("it names {path}, which is not a plain relative path")));
    }
    let failed = |path: &str, error| Error::io(format!("seed ~/{path}"), error);
    // Only a computer of ours has a place for services.
    let place =
        |path: &str| if home == Path::new(SEED_HOME) { service::root(home, path) } else { home }.join(from_text(path));
    for folder in &seed.folders {
        fs::create_dir_all(place(&folder.path)).map_err(|error| failed(&folder.path, error))?;
    }
    for file in &seed.files {
        let target = place(&file.path);
        let bytes = content(seed, file, files_root, home)?;
        let written = fs::create_dir_all(target.parent().unwrap_or(home)).and_then(|()| {
            // Removed first, so that the write neither follows a link nor meets a read-only file.
            let _ = fs::remove_file(&target);
            fs::write(&target, bytes)?;
            fs::set_permissions(&target, Permissions::from_mode(file.mode & 0o777))
        });
        written.map_err(|error| failed(&file.path, error))?;
    }
    seed.links.iter().try_for_each(|link| restore(link, home))?;
    seed.folders.iter().try_for_each(|folder| {
        // The owner keeps full access, or a reset could not empty the folder.
        let mode = Permissions::from_mode(folder.mode & 0o777 | 0o700);
        fs::set_permissions(place(&folder.path), mode).map_err(|error| failed(&folder.path, error))
    })
}

fn damaged(problem: String) -> Error {
    Error::new(Code::DamagedBundle, format!("the bundle's seed is damaged: {problem}"), "Export the bundle again.")
}

fn content(seed: &Seed, file: &SeedFile, files_root: &Path, home: &Path) -> Result<Vec<u8>> {
    let bytes =
        fs::read(files_root.join(from_text(&file.file))).map_err(|error| damaged(format!("{}: {error}", file.file)))?;
    if sha256(&bytes) != file.sha256 {
        return Err(damaged(format!("{} does not have its recorded SHA-256", file.file)));
    }
    let own_home = to_text(home);
    let respell = |text: &str| replace_home(text, SEED_HOME, &own_home);
    // A database that is rebuilt would no longer fit the log beside it.
    let has_log = || {
        seed.files.iter().any(|other| companion_owner(&other.path) == Some(&file.path))
            && keeps_logs(&Input::alone(&file.path, &bytes).read(Formats::All))
    };
    let respelled = (own_home != SEED_HOME && !has_log())
        .then(|| Input::alone(&file.path, &bytes).rewrite(&respell).ok())
        .flatten()
        .flatten();
    let bytes = respelled.unwrap_or(bytes);
    // The desktop keeps its own settings in the same database.
    match fs::read(home.join(DCONF_DATABASE)) {
        Ok(existing) if file.path == DCONF_DATABASE => Ok(merge_dconf(&[&existing, &bytes]).unwrap_or(bytes)),
        _ => Ok(bytes),
    }
}

fn restore(link: &SeedLink, home: &Path) -> Result<()> {
    let (path, target) = (home.join(from_text(&link.path)), home.join(from_text(&link.target)));
    if path.symlink_metadata().is_err() {
        let made =
            fs::create_dir_all(path.parent().unwrap_or(home)).and_then(|()| std::os::unix::fs::symlink(&target, &path));
        return made.map_err(|error| Error::io(format!("seed ~/{}", link.path), error));
    }
    if path.is_symlink() && path.canonicalize().ok() == target.canonicalize().ok() {
        return Ok(());
    }
    let message = format!("~/{} exists and is not a link to ~/{}", link.path, link.target);
    Err(Error::new(Code::OutputNotEmpty, message, "Move it away, and seed the home again."))
}
