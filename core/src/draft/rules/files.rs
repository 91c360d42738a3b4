//! What a file is to a task.

use crate::draft::evidence::looks::{Name, is_random};
use crate::nature::Natures;
use crate::paths::{self, extension, file_name, parent, stem};
use crate::reader::Shape;
use crate::roles::Role;
use crate::text::words;
use crate::transient::is_backup;

const SETTINGS_WORDS: &str = "config conf cfg ini preferences pref prefs settings options state session persistence rc";
const SCRATCH_WORDS: &str = "history recent log cache index lastopenedfiles session undo trash";
/// Folders of telemetry and crash reports, and those in which Firefox and Thunderbird keep their own data.
const HOUSEKEEPING: [&str; 10] = [
    "telemetry",
    "saved-telemetry-pings",
    "datareporting",
    "glean",
    "crashes",
    "crash reports",
    "crashpad",
    "profile groups",
    "security_state",
    "storage/permanent",
];

pub struct FileFacts<'a> {
    pub path: &'a str,
    pub role: Role,
    pub is_changed: bool,
    /// The prompt spells its name and it is not the application's, or the author pinned it.
    pub is_named: bool,
    /// Its name is that of a lock; if it is visible, that of a file beside it.
    pub is_lock: bool,
    /// It changed, and is named as a backup or a log of a file beside it is, which the prompt does not ask for.
    pub is_sidecar: bool,
    /// Its name is that of a changed file beside it, with an extension added.
    pub extends_changed_file: bool,
    /// It is in a hidden folder in which some file changed.
    pub is_in_busy_folder: bool,
    /// It came with a new visible folder, which the prompt asks to unpack.
    pub is_unpacked: bool,
    /// Its shape and natures, which cost a reading.
    pub format: &'a dyn Fn() -> (Option<Shape>, Natures),
}

/// Whether a file's name says that the application keeps it for its own running.
pub fn is_scratch(path: &str) -> bool {
    Name(words(file_name(path))).has(SCRATCH_WORDS)
}

/// Whether `name` is what an application would call a backup or a log of `document`. A person adds a word and keeps the
/// extension, as in `todo-backup.txt`. Unless the document `was_saved`, only a mark or a time tells.
pub fn is_sidecar_of(name: &str, document: &str, was_saved: bool) -> bool {
    let bare = name.trim_start_matches(['#', '~', '$']);
    let Some(added) = bare.strip_prefix(stem(document)).filter(|_| name != document) else { return false };
    let after_name = bare.strip_prefix(document);
    let has_time = added.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 8);
    let is_marked = bare != name || name.ends_with(['~', '#']) || added.to_lowercase().contains("autosave");
    let is_numbered = after_name.is_some_and(|rest| rest.trim_start_matches('.').parse::<u8>().is_ok());
    let has_own_extension = extension(name) != extension(document) && (is_backup(name) || is_log(name));
    let is_whole_stem = added.starts_with(['.', '-', '_', '~', '#']) || after_name.is_some();
    is_whole_stem
        && (is_marked
            || has_time && (after_name.is_some() || has_own_extension)
            || was_saved && (is_numbered || has_own_extension))
}

fn is_log(path: &str) -> bool {
    extension(path) == Some("log")
}

impl FileFacts<'_> {
    fn is_hidden(&self) -> bool {
        paths::is_hidden(self.path)
    }

    /// A hidden file in a visible folder is the user's until something shows otherwise.
    fn is_the_applications(&self) -> bool {
        self.role == Role::ApplicationState || self.is_hidden() && (self.is_changed || !self.is_among_documents())
    }

    fn is_among_documents(&self) -> bool {
        !self.path.starts_with(['.', '/'])
    }
}

pub fn shared_desktop(facts: &FileFacts<'_>) -> bool {
    facts.role == Role::SharedDesktop
}

pub fn named_file(facts: &FileFacts<'_>) -> bool {
    facts.is_named
}

pub fn lock_file(facts: &FileFacts<'_>) -> bool {
    facts.is_lock
}

pub fn backup(facts: &FileFacts<'_>) -> bool {
    facts.is_sidecar && !is_log(facts.path) || facts.is_the_applications() && is_backup(facts.path)
}

pub fn log_file(facts: &FileFacts<'_>) -> bool {
    (facts.is_sidecar || facts.is_the_applications()) && is_log(facts.path)
}

pub fn housekeeping(facts: &FileFacts<'_>) -> bool {
    let folders = format!("/{}/", crate::paths::parent(facts.path).to_lowercase());
    let is_an_extensions = folders.contains("/moz-extension+++");
    facts.is_the_applications()
        && (is_an_extensions || HOUSEKEEPING.iter().any(|own| folders.contains(&format!("/{own}/"))))
}

pub fn index_file(facts: &FileFacts<'_>) -> bool {
    facts.is_the_applications() && facts.extends_changed_file
}

pub fn document(facts: &FileFacts<'_>) -> bool {
    facts.role == Role::Document
}

pub fn record_format(facts: &FileFacts<'_>) -> bool {
    (facts.format)().1.has_records()
}

pub fn hidden_document(facts: &FileFacts<'_>) -> bool {
    facts.is_among_documents() && (facts.is_unpacked || !facts.is_the_applications() && !facts.is_in_busy_folder)
}

pub fn settings(facts: &FileFacts<'_>) -> bool {
    let (path, (shape, natures)) = (facts.path, (facts.format)());
    let is_in_config = path.starts_with(".config/") && shape != Some(Shape::Tables) && !is_random(file_name(path));
    let names = Name(words(path.trim_start_matches(".config/").trim_start_matches(".local/")));
    let is_named_so = names.has(SETTINGS_WORDS) || is_scratch(path) || is_scratch(parent(path)) || path.ends_with("rc");
    natures.is_settings() || store(facts) && (is_named_so || shape == Some(Shape::Keys) || is_in_config)
}

pub fn store(facts: &FileFacts<'_>) -> bool {
    facts.role == Role::ApplicationState
}

#[cfg(test)]
mod tests {
    use super::is_sidecar_of;

    #[test]
    fn an_applications_copy_is_told_from_a_persons() {
        for name in [
            "a.xhb~",
            "#a.xhb#",
            "a.bak",
            "a-20261225.bak",
            "a.xhb.20261225115121.xhb",
            "a.xhb1",
            "a.log",
            "a_autosave.xhb",
        ] {
            assert!(is_sidecar_of(name, "a.xhb", true), "{name}");
        }
        for name in ["a-backup.xhb", "a.old.xhb", "a-20261225.xhb", "ab.bak", "a.pdf", "a.xhb", "a.xhb.gz"] {
            assert!(!is_sidecar_of(name, "a.xhb", true), "{name}");
        }
        assert!(!is_sidecar_of("a.xhb.bak", "a.xhb", false));
    }
}
