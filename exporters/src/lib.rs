//! One plan for a bundle, and a renderer for each target. Nothing here is a stable interface.

mod agentenv;
mod assemble;
mod demonstration;
mod harbor;
mod heading;
pub mod image;
pub mod keyring;
mod logs;
pub mod manifest;
mod plan;
mod plant;
mod privacy;
mod runtime;
mod templates;

pub use demonstration::{files as demonstration_files, readme_with_proof};
pub use harbor::{Collected, Ending, HarborTask, collect};
pub use plan::{
    ATTEMPT_HOME, Attempt, DownloadInstall, Options, Preview, Rehearsal, Report, Reward, Target, Withholding, Wording,
    draft, draft_with, withheld_files,
};
pub use plant::plant;
pub use templates::shell_word;

use deskcap_core::error::{Error, Result};
use deskcap_readers::capture_folder::CaptureFolder;
use serde::Serialize;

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

    fn json(path: impl Into<String>, content: &impl Serialize) -> Result<Self> {
        let text = serde_json::to_string_pretty(content).map_err(|error| Error::internal(error.to_string()))?;
        Ok(Self::new(path, text + "\n"))
    }

    fn moved_into(self, folder: &str) -> Self {
        Self { path: deskcap_core::paths::join(folder, &self.path), ..self }
    }
}

/// A second name for a file of the bundle, so that a large file costs its room once.
pub struct Twin {
    pub path: String,
    pub original: String,
}

pub struct Bundle {
    pub files: Vec<BundleFile>,
    pub twins: Vec<Twin>,
    /// The withheld files as they were captured, for a folder outside the bundle.
    pub withheld_copies: Vec<BundleFile>,
    pub report: Report,
}

/// Everything that an export writes, decided before any of it is written.
pub fn export(capture: &CaptureFolder, options: &Options) -> Result<Bundle> {
    let plan = plan::Plan::new(capture, options)?;
    let rendered = match options.target {
        Target::Agentenv => agentenv::render(&plan)?,
        Target::Harbor => harbor::render(&plan)?,
    };
    assemble::bundle(plan, options.target, rendered)
}

/// Whether the target's runner could load a bundle from this absolute path.
pub fn check_location(target: Target, absolute: &str) -> Result<()> {
    match target {
        Target::Agentenv => agentenv::check_location(absolute),
        Target::Harbor => Ok(()),
    }
}
