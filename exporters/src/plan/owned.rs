//! Which paths of the home are the application's: those that are seeded, served and reset.

use deskcap_core::capture::{FileFacts, FileType};
use deskcap_core::files::{companion_owner, folders_above};
use deskcap_core::paths::{self, parent};
use deskcap_core::roles::{Role, XDG_FOLDERS, is_among_the_users, is_shared_place};
use deskcap_core::transient;
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::BTreeSet;

/// A database's log has the role of its database.
pub fn role(capture: &CaptureFolder, path: &str) -> Role {
    capture.role(companion_owner(path).filter(|owner| capture.files.contains_key(*owner)).unwrap_or(path))
}

pub fn is_lock(capture: &CaptureFolder, path: &str) -> bool {
    let is_known = |other: &str| capture.files.contains_key(other);
    let named = capture.ownership.is_selected_itself(path) || capture.ownership.is_named_in_title(path);
    // A visible file of the user's may be called `lock` too.
    let is_the_users = is_among_the_users(path) && paths::extension(path).is_none() && capture.changes_of(path) == [0];
    !named && !is_the_users && transient::is_lock(path, capture.ownership.state_directory(path), is_known)
}

fn in_home(capture: &CaptureFolder) -> impl Iterator<Item = &String> {
    capture.files.keys().filter(|path| !path.starts_with('/') && !is_lock(capture, path))
}

pub fn owned_paths(capture: &CaptureFolder) -> Vec<String> {
    let of_files = capture.ownership.owned_paths(in_home(capture).map(|path| (path.as_str(), role(capture, path))));
    // A folder that came or went is the user's work even if it holds no file.
    let folders = folder_changes(capture)
        .map(|(_, folder, _)| folder)
        .filter(|folder| is_among_the_users(folder) && !folder.contains(['\0', '\\']));
    paths::outermost(of_files.into_iter().chain(folders))
}

/// Each time that a folder came or went: the checkpoint, the folder's path from the home, and whether it came.
fn folder_changes(capture: &CaptureFolder) -> impl Iterator<Item = (usize, String, bool)> {
    let record = &capture.record;
    let is_folder = |facts: &Option<FileFacts>| facts.as_ref().is_some_and(|own| own.file_type == FileType::Directory);
    let changes = record
        .state
        .checkpoints
        .iter()
        .enumerate()
        .flat_map(|(at, taken)| taken.changes.iter().map(move |change| (at, change)));
    let changes = changes.filter(move |(_, change)| is_folder(&change.before) != is_folder(&change.after));
    changes.map(move |(at, change)| (at, record.home_spelling(&change.path), is_folder(&change.after)))
}

/// The folders of the home that are known to exist at a checkpoint.
pub fn folders_at(capture: &CaptureFolder, checkpoint: usize) -> BTreeSet<String> {
    let record = &capture.record;
    let recorded = record
        .state
        .checkpoints
        .iter()
        .flat_map(|taken| &taken.folders)
        .map(|folder| record.home_spelling(&folder.path));
    let mut folders: BTreeSet<String> = folders_above(in_home(capture)).into_iter().chain(recorded).collect();
    let (past, future): (Vec<_>, Vec<_>) = folder_changes(capture).partition(|(at, ..)| *at <= checkpoint);
    // The next change says how a folder was before it, and the last one how it has been since.
    let states = future
        .into_iter()
        .rev()
        .map(|(_, folder, came)| (folder, !came))
        .chain(past.into_iter().map(|(_, folder, came)| (folder, came)));
    for (folder, exists) in states {
        if exists {
            folders.insert(folder)
        } else {
            folders.remove(&folder)
        };
    }
    folders
}

/// Where files changed that the bundle does not own, each by the folder that a user would name with `--state-path`.
pub fn unowned_folders(capture: &CaptureFolder, owned: &[String]) -> BTreeSet<String> {
    let changed = in_home(capture).filter(|path| capture.changes_of(path).len() > 1 && !is_shared_place(path));
    let collapse = |path: &String| {
        let base = XDG_FOLDERS.into_iter().chain([".local"]).find(|base| paths::is_within(path, base));
        let base = base.or(Some("").filter(|_| path.starts_with('.')));
        let first_below = base.and_then(|base| {
            let rest = if base.is_empty() { path } else { paths::below(path, base)? };
            Some(paths::join(base, rest.split('/').next()?))
        });
        format!(
            "~/{}",
            first_below
                .unwrap_or_else(|| Some(parent(path)).filter(|folder| !folder.is_empty()).unwrap_or(path).to_owned())
        )
    };
    changed.filter(|path| !owned.iter().any(|folder| paths::is_within(path, folder))).map(collapse).collect()
}
