//! The files that a database keeps beside itself.

use crate::manifest::Manifest;
use deskcap_core::files::companion_suffixes;
use deskcap_core::reader::reader_named;
use deskcap_core::reading::Reading;
use std::collections::BTreeSet;

/// Whether the file is of a format that has logs. Beside any other `work`, a `work-journal` is a file of its own.
pub fn keeps_logs(reading: &Reading) -> bool {
    reading.format.and_then(reader_named).is_some_and(|reader| !reader.descriptor().companions.is_empty())
}

/// `path`, and the name of each log that it would have if it were a database.
pub fn with_logs(path: &str) -> impl Iterator<Item = String> {
    [""].into_iter().chain(companion_suffixes()).map(move |suffix| format!("{path}{suffix}"))
}

/// The files that may not leave a computer. A withheld database can gain a log there that it lacked in the seed.
pub fn private_files(manifest: &Manifest) -> BTreeSet<String> {
    manifest.withheld_files.iter().flat_map(|file| with_logs(&file.path)).collect()
}
