//! The refusal of a stored file that a later release wrote.

use crate::error::{Code, Error, Result};

/// `what` names the file for the user, and `latest` is the newest format that this release reads.
pub fn check(what: &str, found: u64, latest: u32) -> Result<()> {
    if found <= latest.into() {
        return Ok(());
    }
    let message = format!("{what} has format {found}, and this deskcap reads up to {latest}");
    Err(Error::new(Code::NewerFormat, message, "Install a newer deskcap."))
}

/// The same for the `format_version` of a JSON object, whose other fields may be anything. Damage is left for the
/// parser of the whole file to report.
pub fn check_json(what: &str, json: &[u8], latest: u32) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    serde_json::from_slice(json).map_or(Ok(()), |Versioned { format_version }| check(what, format_version, latest))
}
