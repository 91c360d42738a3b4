//! An install that is asked for before there is a capture.

use super::{INSTALL_FOLDER, Recipe, check};
use crate::manifest::{AptSource, Download, DownloadKind, Install};
use crate::plan::{APPLICATION_FOLDERS, Described, DownloadInstall, Options, Unpacked};
use crate::{BundleFile, keyring};
use deskcap_core::capture::KeyFormat;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_readers::files::Folder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const PACKAGE_FILE: &str = "vendor/package.deb";

/// How a container installs the application.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    /// A package of the distribution's own archive.
    Archive {
        package: String,
        /// More packages to install.
        #[serde(default)]
        dependencies: Vec<String>,
    },
    /// A package of a vendor's apt repository.
    AptRepository {
        package: String,
        uri: String,
        suite: String,
        #[serde(default)]
        components: Vec<String>,
        /// The file on this host that holds the repository's public key.
        key_file: PathBuf,
        #[serde(default)]
        dependencies: Vec<String>,
    },
    /// A .deb file. apt brings what it depends on.
    PackageFile {
        url: String,
        sha256: String,
        /// amd64, arm64 or all.
        architecture: Option<String>,
        #[serde(default)]
        dependencies: Vec<String>,
    },
    /// An AppImage, which is extracted and given the desktop entry.
    Appimage {
        url: String,
        sha256: String,
        architecture: Option<String>,
        /// The archive packages that it needs, such as libgtk-3-0.
        #[serde(default)]
        dependencies: Vec<String>,
    },
    /// A tar archive, which is unpacked and given the desktop entry.
    Tarball {
        url: String,
        sha256: String,
        architecture: Option<String>,
        /// The program's path in the archive.
        program: String,
        /// The archive packages that it needs, such as libgtk-3-0.
        #[serde(default)]
        dependencies: Vec<String>,
    },
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::new(Code::NotInstallable, format!("the install cannot be used: {problem}"), "Mend the request's install.")
}

impl Request {
    /// `desktop_entry` is the entry that the install must bring.
    pub fn recipe(&self, desktop_entry: &str, base: String) -> Result<Recipe> {
        let (mut install, mut files) = (Install::default(), Vec::new());
        let only = |architecture: &Option<String>| match architecture.as_deref() {
            None | Some("all") => Ok(None),
            Some("amd64" | "arm64") => Ok(architecture.clone()),
            Some(other) => Err(refusal(format!("the architecture {other:?} is not amd64, arm64 or all"))),
        };
        match self {
            Self::Archive { package, .. } => install.packages.push(package.clone()),
            Self::AptRepository { package, uri, suite, components, key_file, .. } => {
                let key = read_key(key_file)?;
                let (uri, suite, components) = (uri.clone(), suite.clone(), components.clone());
                install.sources.push(AptSource { uri, suite, components, key_file: key.path.clone() });
                install.packages.push(package.clone());
                files.push(key);
            }
            Self::PackageFile { url, sha256, architecture, .. } => {
                install.download = Some(Download {
                    kind: DownloadKind::Deb,
                    url: url.clone(),
                    sha256: sha256.clone(),
                    architecture: only(architecture)?,
                    file: PACKAGE_FILE.into(),
                    script_file: String::new(),
                });
            }
            Self::Appimage { url, sha256, architecture, .. } | Self::Tarball { url, sha256, architecture, .. } => {
                if !paths::is_plain_relative(desktop_entry) || desktop_entry.contains('/') {
                    return Err(refusal(format!("{desktop_entry:?} is not the id of a desktop entry")));
                }
                if let Some(program) = self.program().filter(|program| !paths::is_plain_relative(program)) {
                    return Err(refusal(format!("the program {program:?} is not a path within the archive")));
                }
                let folder = paths::join(APPLICATION_FOLDERS[0], desktop_entry);
                let unpacked =
                    Unpacked { desktop_entry, name: desktop_entry, folder: &folder, program: self.program() };
                install.download = Some(unpacked.download(url, sha256, only(architecture)?, &mut files)?);
            }
        }
        install.packages.extend_from_slice(self.dependencies());
        check(&install).map_err(refusal)?;
        Ok(Recipe { base, install, files })
    }

    /// Where the image keeps the `.deb`, which a capture must read for its package to be exported.
    pub fn package_file(&self) -> Option<String> {
        matches!(self, Self::PackageFile { .. }).then(|| paths::join(INSTALL_FOLDER, PACKAGE_FILE))
    }

    /// Adds what a capture of this install cannot tell an export.
    pub fn inform(&self, desktop_entry: &str, options: &mut Options) {
        options.extra_packages.extend_from_slice(self.dependencies());
        match self {
            Self::Archive { .. } | Self::AptRepository { .. } => {}
            Self::PackageFile { url, .. } => options.package_url = Some(url.clone()),
            Self::Appimage { url, sha256, .. } | Self::Tarball { url, sha256, .. } => {
                options.download_install = Some(DownloadInstall::Given(Described {
                    kind: if self.program().is_some() { DownloadKind::Tarball } else { DownloadKind::Appimage },
                    desktop_entry: desktop_entry.to_owned(),
                    url: url.clone(),
                    sha256: sha256.clone(),
                    architecture: if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" }.into(),
                    program: self.program().map(str::to_owned),
                    name: None,
                }));
            }
        }
    }

    fn program(&self) -> Option<&str> {
        match self {
            Self::Tarball { program, .. } => Some(program),
            _ => None,
        }
    }

    pub fn dependencies(&self) -> &[String] {
        let (Self::Archive { dependencies, .. }
        | Self::AptRepository { dependencies, .. }
        | Self::PackageFile { dependencies, .. }
        | Self::Appimage { dependencies, .. }
        | Self::Tarball { dependencies, .. }) = self;
        dependencies
    }
}

/// Only a public key is taken, since the file goes into an image and then into a bundle.
fn read_key(path: &Path) -> Result<BundleFile> {
    let name = paths::to_text(path);
    let real = path.canonicalize().map_err(|error| Error::io(format!("read the key {name}"), error))?;
    let bytes = Folder::open(Path::new("/"))?.bytes(&paths::to_text(real)).ok().flatten().unwrap_or_default();
    match keyring::read(&bytes).and_then(|ring| ring.wholly_public) {
        Some(KeyFormat::Binary) => Ok(BundleFile::new("apt-keys/vendor.gpg", bytes)),
        Some(KeyFormat::Armored) => Ok(BundleFile::new("apt-keys/vendor.asc", bytes)),
        None => Err(refusal(format!("{name} is not an OpenPGP public key, or holds a private key too"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_file_that_also_holds_a_private_key_is_refused() {
        let block =
            |kind: &str| format!("-----BEGIN PGP {kind} KEY BLOCK-----\n\nxgEH\n-----END PGP {kind} KEY BLOCK-----\n");
        let file = tempfile::NamedTempFile::new().unwrap();
        let stored_as = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            read_key(file.path()).map(|key| key.path).map_err(|error| error.code)
        };
        assert_eq!(stored_as(block("PUBLIC").as_bytes()).unwrap(), "apt-keys/vendor.asc");
        assert_eq!(stored_as(&[0xc6, 1, 7]).unwrap(), "apt-keys/vendor.gpg");
        assert_eq!(stored_as((block("PUBLIC") + &block("PRIVATE")).as_bytes()), Err(Code::NotInstallable));
        assert_eq!(stored_as(&[0xc6, 1, 7, 0xc5, 1, 7]), Err(Code::NotInstallable));
    }
}
