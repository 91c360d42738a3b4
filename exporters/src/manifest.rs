//! `deskcap.json`: what a bundle says about itself, whatever its target.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`].

use deskcap_core::capture::{Folder, Limitation, Release, WindowClass};
use deskcap_core::schema::SHA256_PATTERN;
use deskcap_core::service::Service;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

pub const FILE: &str = "deskcap.json";
/// Format 2 added `also` and `services`. A bundle that has neither is still written in format 1.
pub const FORMAT_VERSION: u32 = 2;
/// The home as a bundle spells it.
pub const SEED_HOME: &str = "/home/user";

/// `deskcap.json`, at the root of a bundle. A later release may add fields.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "deskcap bundle")]
pub struct Manifest {
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    pub format_version: u32,
    pub name: String,
    pub application: String,
    /// Of the capture's `capture.json`.
    #[schemars(pattern(SHA256_PATTERN))]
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
    /// The desktop's other applications.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Further>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<Service>,
    pub owned_paths: Vec<String>,
    pub seed: Seed,
    pub synthetic_seed: bool,
    pub withheld_files: Vec<Withheld>,
    /// Whole task files, as `deskcap schema task` describes them.
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub tasks: Vec<Box<RawValue>>,
    /// By a task's name, the folder of the bundle that holds its `demonstration.json`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub demonstrations: BTreeMap<String, String>,
    /// By a task's name, the saved files that its proof goes by.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub results: BTreeMap<String, Vec<StoredResult>>,
    /// For variants and chains, the demonstrations that they were made from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_from: Vec<String>,
    pub limitations: Vec<Limitation>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Further {
    /// As the panel shows it.
    pub name: String,
    pub desktop_entry: String,
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    pub working_directory: String,
    /// Whether it is open at the start.
    pub open: bool,
}

/// What an attempt is to its task.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The task's own demonstration.
    Own,
    /// Another right way of doing it.
    Right,
    /// A wrong way, which must fail.
    Wrong,
}

/// How an attempt left the files that its task reads. Paths are relative to the home.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StoredResult {
    pub standing: Standing,
    /// The folder of the bundle that holds `files`.
    pub folder: String,
    /// Those that differ from the seed's.
    pub files: Vec<String>,
    pub removed: Vec<String>,
    pub folders: Vec<String>,
}

/// A `deskcap` binary. The bundle supports the architectures that it has one for.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Runtime {
    pub architecture: String,
    pub file: String,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct AptSource {
    pub uri: String,
    pub suite: String,
    pub components: Vec<String>,
    pub key_file: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DownloadKind {
    Deb,
    Appimage,
    Tarball,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Download {
    pub kind: DownloadKind,
    pub url: String,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: String,
    /// `None` for a package that runs on any.
    pub architecture: Option<String>,
    /// Where the download is put.
    pub file: String,
    /// The script that installs it, as root and offline.
    pub script_file: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    /// With the home spelled `/home/user`.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    pub working_directory: String,
    pub window: WindowClass,
    /// The entry whose kinds of file the application opens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub desktop_entry: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Seed {
    pub files: Vec<SeedFile>,
    pub folders: Vec<Folder>,
    pub links: Vec<SeedLink>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SeedFile {
    /// Relative to the home.
    pub path: String,
    pub file: String,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: String,
    /// Permission bits.
    #[schemars(range(max = 0o7777))]
    pub mode: u32,
}

/// Another name for a state directory. Both are relative to the home.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SeedLink {
    pub path: String,
    pub target: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    pub path: String,
    pub setting: String,
    pub variable: String,
    pub handle: String,
}

impl Install {
    /// Takes in the packages and sources of a further application. apt refuses a source that is listed with two keys.
    pub fn add(&mut self, other: Self) {
        for package in other.packages {
            if !self.packages.contains(&package) {
                self.packages.push(package);
            }
        }
        for source in other.sources {
            if self.sources.iter().all(|own| (&own.uri, &own.suite) != (&source.uri, &source.suite)) {
                self.sources.push(source);
            }
        }
    }
}
