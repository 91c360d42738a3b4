//! The files that a database keeps beside itself.

use deskcap_core::reader::reader_named;
use deskcap_core::reading::Reading;

/// Whether the file is of a format that has logs. Beside any other `work`, a `work-journal` is a file of its own.
pub fn keeps_logs(reading: &Reading) -> bool {
    reading.format.and_then(reader_named).is_some_and(|reader| !reader.descriptor().companions.is_empty())
}
