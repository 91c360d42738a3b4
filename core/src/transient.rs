//! Files that an application keeps only while it runs, or only as a fallback.

use crate::paths::{self, file_name, parent};

const LOCK_NAMES: [&str; 7] =
    ["lockfile", "lock", ".lock", ".parentlock", "parent.lock", "SingletonLock", "write.lock"];

/// Whether `path` is a lock. `is_known` says whether a path is a recorded file, and `state_directory` is the
/// application's folder that holds this one. Elsewhere a `*.lock` may be a project's own, as `Cargo.lock` is.
pub fn is_lock(path: &str, state_directory: Option<&str>, is_known: impl Fn(&str) -> bool) -> bool {
    let (folder, name) = (parent(path), file_name(path));
    if LOCK_NAMES.contains(&name) || name.starts_with(".~lock.") && name.ends_with('#') {
        return true;
    }
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_lck = extension.eq_ignore_ascii_case("lck");
    if !is_lck && !extension.eq_ignore_ascii_case("lock") {
        return false;
    }
    let beside = |name: &str| is_known(&paths::join(folder, name));
    folder.is_empty()
        || state_directory == Some(folder)
        || stem.strip_prefix('.').is_some_and(beside)
        || (is_lck || paths::extension(stem).is_some()) && beside(stem)
}

/// Whether `path` is named as a backup, an autosave or a scratch file is.
pub fn is_backup(path: &str) -> bool {
    const EXTENSIONS: [&str; 10] = ["bak", "backup", "bkp", "old", "orig", "tmp", "temp", "swp", "autosave", "saved"];
    let name = file_name(path).to_lowercase();
    let is_folder_of_backups =
        |folder: &str| ["backup", "backups", "autosave", "trash"].contains(&folder.trim_start_matches('.'));
    name.ends_with('~')
        || name.starts_with(['~', '#'])
        || name.starts_with(".goutputstream")
        || name
            .split('.')
            .skip(1)
            .any(|part| EXTENSIONS.contains(&part.trim_end_matches(char::is_numeric)) || part.ends_with("bak"))
        || ["autosave", "_backup", "-backup"].iter().any(|word| name.contains(word))
        || paths::is_hidden(path) && parent(path).to_lowercase().split('/').any(is_folder_of_backups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locks_are_told_from_a_projects_own_lock_files() {
        let known = ["d/house.gnucash", "d/house.gsb", "d/plan.vym", "d/Gemfile"];
        let lock = |path| {
            is_lock(path, Some(".config/app").filter(|d| paths::is_within(path, d)), |other| known.contains(&other))
        };
        for path in [
            "d/.~lock.a.ods#",
            "d/house.gnucash.LCK",
            "d/.house.gsb.lock",
            "d/plan.vym.lock",
            "poedit.lock",
            ".config/app/x.lock",
            "a/b/write.lock",
        ] {
            assert!(lock(path), "{path}");
        }
        for path in ["d/Gemfile.lock", "d/Cargo.lock", "d/notes.lck", "d/.notes.lock", ".config/app/src/yarn.lock"] {
            assert!(!lock(path), "{path}");
        }
    }
}
