//! Compares two files, or two folders file by file.

use crate::files::{Folder, read_file};
use deskcap_core::diff::{self, Change};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, companion_owner, same_bytes};
use deskcap_core::paths::{self, to_text};
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Serialize)]
pub struct Comparison {
    /// The files whose content differs. A file saved in other bytes with the same view is not among them.
    pub files: Vec<FileChange>,
    /// The views of two files, held so that a program about to end need not free them.
    #[serde(skip)]
    _readings: Vec<Reading>,
}

#[derive(Serialize)]
pub struct FileChange {
    pub path: String,
    pub format: Option<&'static str>,
    #[serde(flatten)]
    pub change: Change,
}

fn file_change(path: &str, before: Option<Reading>, after: Option<Reading>) -> Option<FileChange> {
    let change = diff::between(before.as_ref(), after.as_ref())?;
    Some(FileChange { path: path.to_owned(), format: after.or(before)?.format, change })
}

pub fn compare(before: &Path, after: &Path) -> Result<Comparison> {
    let is_folder = |path: &Path| {
        path.metadata().map(|facts| facts.is_dir()).map_err(|e| Error::io(format!("read {}", to_text(path)), e))
    };
    let mut readings = Vec::new();
    let files = match (is_folder(before)?, is_folder(after)?) {
        (true, true) => folders(&Folder::open(before)?, &Folder::open(after)?),
        (false, false) => {
            let (old, new) = (read_file(before, Formats::All)?, read_file(after, Formats::All)?);
            readings.extend([old.clone(), new.clone()]);
            file_change(&to_text(after), Some(old), Some(new)).into_iter().collect()
        }
        _ => {
            return Err(Error::new(
                Code::Usage,
                "one path is a file and the other a folder",
                "Name two files or two folders.",
            ));
        }
    };
    Ok(Comparison { files, _readings: readings })
}

fn folders(before: &Folder, after: &Folder) -> Vec<FileChange> {
    let (old, new) = (before.walk(), after.walk());
    let all: BTreeSet<String> = old.files.into_iter().chain(new.files).collect();
    let gaps: BTreeSet<String> = old.gaps.into_iter().chain(new.gaps).map(|(folder, _)| folder).collect();
    let unlisted = || Some(Reading::failed(None, ViewError::Unreadable("the folder could not be listed".into())));
    let is_own = |path: &&String| {
        !companion_owner(path).is_some_and(|owner| all.contains(owner))
            && !gaps.iter().any(|gap| paths::is_within(path, gap))
    };
    let changed = all.iter().filter(is_own).filter(|path| !same_bytes(before, after, path));
    let changes =
        changed.filter_map(|path| file_change(path, before.read(path, Formats::All), after.read(path, Formats::All)));
    changes.chain(gaps.iter().filter_map(|gap| file_change(gap, unlisted(), unlisted()))).collect()
}
