//! One plan for a bundle, and a renderer for each target. Nothing here is a stable interface.

mod agentenv;
pub mod manifest;
mod plan;
mod plant;
mod privacy;
mod runtime;
mod templates;

pub use agentenv::check_location;
pub use plan::{Options, Report, Withholding, Wording, draft};
pub use plant::plant;

use deskcap_core::error::Result;
use deskcap_readers::capture_folder::CaptureFolder;

/// A file of a bundle, by its path in it.
pub struct BundleFile {
    pub path: String,
    pub bytes: Vec<u8>,
    pub executable: bool,
}

impl BundleFile {
    fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { path: path.into(), executable: bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF"), bytes }
    }
}

pub struct Bundle {
    pub files: Vec<BundleFile>,
    /// The withheld files as they were captured, for a folder outside the bundle.
    pub withheld_copies: Vec<BundleFile>,
    pub report: Report,
}

/// Everything that an export writes, decided before any of it is written.
pub fn export(capture: &CaptureFolder, options: &Options) -> Result<Bundle> {
    agentenv::render(plan::Plan::new(capture, options)?)
}
