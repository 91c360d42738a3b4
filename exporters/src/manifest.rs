//! `deskcap.json`: what a bundle says about itself, whatever its target.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`].

use deskcap_core::capture::{Folder, Limitation, Release, WindowClass};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

pub const FILE: &str = "deskcap.json";
pub const FORMAT_VERSION: u32 = 1;
/// The home as a bundle spells it.
pub const SEED_HOME: &str = "/home/user";

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub name: String,
    pub application: String,
    pub capture_sha256: String,
    /// The capture host's release.
    pub release: Option<Release>,
    /// The image that containers are built on. Without one, it is the official image of `release`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_image: Option<String>,
    /// The folder of the bundle from which every `file` below is counted.
    pub files_root: String,
    pub runtimes: Vec<Runtime>,
    pub install: Install,
    pub launch: Launch,
    pub owned_paths: Vec<String>,
    pub seed: Seed,
    pub synthetic_seed: bool,
    pub withheld_files: Vec<Withheld>,
    /// Whole task files.
    pub tasks: Vec<Box<RawValue>>,
    /// By a task's name, the folder of the bundle that holds its `demonstration.json`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub demonstrations: BTreeMap<String, String>,
    pub limitations: Vec<Limitation>,
}

/// A `deskcap` binary. The bundle supports the architectures that it has one for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Runtime {
    pub architecture: String,
    pub file: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Install {
    /// As apt takes them: `name` or `name/release`.
    pub packages: Vec<String>,
    pub captured_version: Option<String>,
    /// Whether the first package must have the captured version.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    pub sources: Vec<AptSource>,
    pub download: Option<Download>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AptSource {
    pub uri: String,
    pub suite: String,
    pub components: Vec<String>,
    pub key_file: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DownloadKind {
    Deb,
    Appimage,
    Tarball,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Download {
    pub kind: DownloadKind,
    pub url: String,
    pub sha256: String,
    /// `None` for a package that runs on any.
    pub architecture: Option<String>,
    /// Where the download is put.
    pub file: String,
    /// The script that installs it, as root and offline.
    pub script_file: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    /// With the home spelled [`SEED_HOME`].
    pub command: Vec<String>,
    pub working_directory: String,
    pub window: WindowClass,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Seed {
    pub files: Vec<SeedFile>,
    pub folders: Vec<Folder>,
    pub links: Vec<SeedLink>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeedFile {
    /// Relative to the home.
    pub path: String,
    pub file: String,
    pub sha256: String,
    pub mode: u32,
}

/// Another name for a state directory. Both are relative to the home.
#[derive(Clone, Serialize, Deserialize)]
pub struct SeedLink {
    pub path: String,
    pub target: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Withheld {
    pub path: String,
    pub setting: String,
    pub variable: String,
    pub handle: String,
}
