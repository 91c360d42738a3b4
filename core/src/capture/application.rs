//! What the captured application is, and how it was installed.

use super::Release;
use crate::paths;
use crate::schema::SHA256_PATTERN;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Application {
    pub desktop_entry: Option<DesktopEntry>,
    pub command: Vec<String>,
    /// Where the program stands in `command`, after any `env NAME=value`.
    pub program_index: usize,
    pub working_directory: String,
    pub executable: Executable,
    pub package: Package,
    pub electron: bool,
    pub state_directories: Vec<StateDirectory>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DesktopEntry {
    pub id: String,
    pub path: String,
    pub name: Option<String>,
    pub exec: String,
    pub icon: Option<String>,
    pub startup_wm_class: Option<String>,
    pub categories: Vec<String>,
    pub mime_types: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Executable {
    /// As found on `PATH`.
    pub path: String,
    pub resolved: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StateDirectory {
    pub path: String,
    pub existed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Package {
    Deb(Box<DebPackage>),
    Snap {
        name: String,
    },
    Flatpak {
        id: String,
    },
    Appimage {
        path: String,
    },
    /// No package owns the program, or the lookup failed; a limitation says which.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DebPackage {
    pub name: String,
    pub version: String,
    pub architecture: String,
    /// The apt sources that list the installed version.
    pub sources: Vec<String>,
    /// The origin (`o=`) of each source.
    pub source_origins: Vec<Option<String>>,
    /// The distribution release whose archive lists the installed version, if one does.
    pub archive: Option<Release>,
    pub package_lists_present: bool,
    pub executable_package: Option<String>,
    pub executable_package_reason: Option<String>,
    pub apt_repositories: Vec<AptRepository>,
    pub library_packages: Vec<String>,
    pub uninstallable_library_packages: Vec<String>,
    pub missing_libraries: Vec<String>,
    pub unpackaged_libraries: Vec<String>,
    pub library_packages_reason: Option<String>,
    pub package_file: Option<PackageFile>,
    pub package_file_reason: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AptRepository {
    pub sources_file: Option<String>,
    pub uri: String,
    pub uri_credentials_removed: bool,
    pub suite: String,
    pub components: Vec<String>,
    pub architectures: Vec<String>,
    pub origin: Option<String>,
    /// The release's Suite, or else its Codename.
    pub release: Option<String>,
    pub signing_key: Option<SigningKey>,
    pub signing_key_reason: Option<String>,
    /// The needed packages that it lists and the archive does not.
    pub supplies: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SigningKey {
    pub path: String,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: String,
    pub format: KeyFormat,
    pub fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyFormat {
    Binary,
    Armored,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PackageFile {
    pub name: String,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: String,
    pub size: u64,
    pub package: String,
    pub version: String,
    pub architecture: String,
    pub depends: Vec<String>,
    pub pre_depends: Vec<String>,
}

impl AptRepository {
    /// Whether it needs a subscription, which a computer does not have.
    pub fn is_ubuntu_pro(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.starts_with("UbuntuESM"))
            || self.uri.split('/').nth(2) == Some("esm.ubuntu.com")
    }
}

impl DesktopEntry {
    pub fn is_terminal(&self) -> bool {
        self.categories.iter().any(|own| own == "TerminalEmulator")
    }

    pub fn takes_files(&self) -> bool {
        let exec = self.exec.replace("%%", "");
        ["%f", "%F", "%u", "%U"].iter().any(|code| exec.contains(code))
    }
}

impl Application {
    /// The program's name and the entry's id, whole and by its last part. A flatpak goes by its id, not its launcher.
    pub fn launch_names(&self) -> Vec<String> {
        let program = match &self.package {
            Package::Flatpak { id } => id,
            _ => paths::file_name(&self.executable.path),
        };
        let mut names = vec![program.to_owned()];
        let flatpak = matches!(self.package, Package::Flatpak { .. }).then_some(program);
        for id in self.desktop_entry.iter().map(|entry| entry.id.as_str()).chain(flatpak) {
            // The last part of `glabels-3.0` is no name.
            let last = id.rsplit('.').next().filter(|last| last.starts_with(char::is_alphabetic));
            names.extend([id].into_iter().chain(last).map(str::to_owned));
        }
        names
    }

    /// The classes by which a window is the application's.
    pub fn window_names(&self) -> Vec<String> {
        let mut names = self.launch_names();
        names.extend(self.desktop_entry.as_ref().and_then(|entry| entry.startup_wm_class.clone()));
        names
    }

    pub fn package_name(&self) -> Option<&str> {
        match &self.package {
            Package::Deb(package) => Some(&package.name),
            Package::Snap { name } => Some(name),
            _ => None,
        }
    }

    pub fn display_name(&self) -> &str {
        let named = self.desktop_entry.as_ref().and_then(|entry| entry.name.as_deref());
        named.unwrap_or_else(|| paths::file_name(&self.executable.path))
    }
}
