//! Which paths of the home are the application's: those that are seeded, served and reset.

use deskcap_core::paths::{self, parent};
use deskcap_core::reading::companion_owner;
use deskcap_core::roles::{Role, XDG_FOLDERS, is_shared_place};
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
    !named && transient::is_lock(path, capture.ownership.state_directory(path), is_known)
}

fn in_home(capture: &CaptureFolder) -> impl Iterator<Item = &String> {
    capture.files.keys().filter(|path| !path.starts_with('/') && !is_lock(capture, path))
}

pub fn owned_paths(capture: &CaptureFolder) -> Vec<String> {
    capture.ownership.owned_paths(in_home(capture).map(|path| (path.as_str(), role(capture, path))))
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
