//! The one recipe for a container image, which the `docker` backend and Harbor's desktop both build.

mod request;
mod system;

pub use crate::runtime::base_image as base;
pub use request::Request;
pub use system::system_files;

use crate::manifest::{DownloadKind, Install, Manifest};
use crate::plan::{ENTRIES, is_package_name, is_web_url};
use crate::runtime::{self, Base, is_made_of};
use crate::{BundleFile, templates};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths;
use deskcap_core::text::is_sha256;
use serde_json::json;

/// In an image: what its install brought, one `NAME VERSION` on each line.
pub const INSTALLED: &str = "/opt/deskcap/installed.txt";
/// In an image: where the install ran, and a downloaded `.deb` stays, for a capture to read.
pub(crate) const INSTALL_FOLDER: &str = "/opt/deskcap/install";
/// The package and the program of the panel on a desktop with several applications.
pub const PANEL: &str = "tint2";
/// What the line starts with by which a build says why it failed.
pub const FAILURE_MARK: &str = "deskcap: ";

/// What an image is for, which decides its last layers.
#[derive(serde::Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub(crate) enum Role {
    /// Its host sends the seed, and names the user.
    Resident,
    /// It serves a bundle of its own.
    Sidecar { screen: Option<(u16, u16)> },
}

pub struct Recipe {
    pub(crate) base: String,
    install: Install,
    /// The keys, the script and the entry that the install names.
    files: Vec<BundleFile>,
}

impl Recipe {
    /// A desktop with no application.
    pub fn desktop_alone(base: String) -> Self {
        Self { base, install: Install::default(), files: Vec::new() }
    }

    /// With further applications, and with more packages of the archive.
    pub fn with(mut self, others: Vec<Self>, packages: Vec<String>) -> Result<Self> {
        let refusal = |message: String, next_step| Error::new(Code::NotInstallable, message, next_step);
        for (mut other, number) in others.into_iter().zip(2..) {
            if other.install.download.is_some() {
                let next_step = "Make it the first application, or install it from an apt repository.";
                return Err(refusal("only the first application can be installed from a download".into(), next_step));
            }
            let renamed = |path: &str| paths::join(&format!("further-{number}"), path);
            other.install.sources.iter_mut().for_each(|source| source.key_file = renamed(&source.key_file));
            self.files.extend(other.files.into_iter().map(|file| BundleFile { path: renamed(&file.path), ..file }));
            self.install.add(other.install);
        }
        self.install.add(Install { packages, ..Install::default() });
        check(&self.install)
            .map_err(|problem| refusal(format!("the install cannot be used: {problem}"), "Mend the request."))?;
        Ok(self)
    }

    /// What a bundle declares. `files` are the bundle's own.
    pub fn of_bundle(manifest: &Manifest, files: &dyn Files, base_image: Option<&str>) -> Result<Self> {
        let install = manifest.install.clone();
        let read = |path: String| match files.bytes(&paths::join(&manifest.files_root, &path)) {
            Ok(Some(bytes)) => Ok(BundleFile::new(path, bytes)),
            Ok(None) => Err(damaged(format!("{path} is missing"))),
            Err(error) => Err(damaged(format!("{path} is {error}"))),
        };
        check(&install).map_err(damaged)?;
        let files = stored_files(manifest, files)?.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { base: base(base_image.or(manifest.base_image.as_deref()), &manifest.release)?, install, files })
    }

    /// What a plan declares, among all of its `files`.
    pub(crate) fn of_plan(manifest: &Manifest, files: &[BundleFile]) -> Result<Self> {
        let install = manifest.install.clone();
        check(&install).map_err(|problem| {
            let message = format!("an image cannot install the application: {problem}");
            Error::new(Code::NotInstallable, message, "Mend its apt source, and capture again.")
        })?;
        let is_needed = |file: &&BundleFile| {
            paths::is_within(&file.path, ENTRIES) || named_files(&install).any(|path| *path == file.path)
        };
        let files = files.iter().filter(is_needed).map(|file| BundleFile::new(&file.path, &file.bytes[..])).collect();
        Ok(Self { base: base(manifest.base_image.as_deref(), &manifest.release)?, install, files })
    }

    /// A build context whose image runs this very program, and holds no seed.
    pub fn resident_context(&self) -> Result<Vec<BundleFile>> {
        let binaries = runtime::gather(&[], Base::of_image(&self.base))?;
        let mut files = self.context(Role::Resident)?;
        files.extend(binaries.into_values().map(|bytes| BundleFile::new("bin/deskcap", bytes)));
        Ok(files)
    }

    /// The Dockerfile and `install/`. The caller adds `bin/`, and for a sidecar, `bundle/`.
    pub(crate) fn context(&self, role: Role) -> Result<Vec<BundleFile>> {
        let context = json!({"base": self.base, "role": role, "install_folder": INSTALL_FOLDER});
        let mut files = vec![BundleFile::new("Dockerfile", templates::render("image/Dockerfile", &context)?)];
        files.extend(self.install_files()?);
        Ok(files)
    }

    /// `install/`, whose script installs the application.
    pub(crate) fn install_files(&self) -> Result<Vec<BundleFile>> {
        let install = &self.install;
        let names: Vec<&str> = install.packages.iter().map(|package| without_release(package)).collect();
        let hosts: Vec<&str> = install.sources.iter().map(|source| host(&source.uri)).collect();
        let system = system_files(&names);
        let context = json!({
            "has_system_files": !system.is_empty(),
            "install": install, "names": names, "hosts": hosts,
            "pin": install.captured_version.as_ref().filter(|_| install.pinned),
            "installed": INSTALLED, "failure_mark": FAILURE_MARK,
        });
        let mut files = vec![BundleFile::new("install/install.sh", templates::render("image/install.sh", &context)?)];
        files.extend(
            system.into_iter().map(|(path, content)| BundleFile::new(format!("install/system{path}"), content)),
        );
        files.extend(self.files.iter().map(|file| BundleFile::new(&file.path, &file.bytes[..]).moved_into("install")));
        Ok(files)
    }
}

/// apt installs a `.deb` in an image, so its script is not needed.
fn damaged(problem: String) -> Error {
    Error::new(Code::DamagedBundle, format!("the bundle's install is damaged: {problem}"), "Export it again.")
}

/// What a bundle keeps for its install, counted from its `files_root`. `files` are the bundle's own.
pub fn stored_files(manifest: &Manifest, files: &dyn Files) -> Result<Vec<String>> {
    let entries = files.names_in(&paths::join(&manifest.files_root, ENTRIES));
    let entries = entries.map_err(|error| damaged(format!("{ENTRIES} is {error}")))?;
    Ok(named_files(&manifest.install).cloned().chain(entries.iter().map(|name| paths::join(ENTRIES, name))).collect())
}

fn named_files(install: &Install) -> impl Iterator<Item = &String> {
    let unpacked = install.download.iter().filter(|download| download.kind != DownloadKind::Deb);
    install.sources.iter().map(|source| &source.key_file).chain(unpacked.map(|download| &download.script_file))
}

fn without_release(package: &str) -> &str {
    package.split('/').next().unwrap_or(package)
}

fn host(uri: &str) -> &str {
    let authority = uri.split('/').nth(2).unwrap_or_default();
    authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(authority, |(host, _)| host)
}

/// Quoting keeps a value from the shell, but apt would still read an option or a second line in it.
fn check(install: &Install) -> Result<(), String> {
    let is_word = |text: &str| !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c.is_control());
    let require = |holds: bool, value: &str, what: &str| holds.then_some(()).ok_or(format!("{value:?} is not {what}"));
    // A URL is not quoted, since it may hold a password.
    let require_url = |url: &str| {
        is_web_url(url)
            .then_some(())
            .ok_or("a URL is not http:// or https://, or has a user name or password".to_owned())
    };
    for package in &install.packages {
        require(is_package_name(without_release(package)) && is_word(package), package, "the name of a package")?;
    }
    if install.pinned {
        let version = install.captured_version.as_deref().unwrap_or_default();
        let holds = is_word(version) && is_made_of(version, ".+-:~") && !install.packages.is_empty();
        require(holds, version, "the version of a package")?;
    }
    for source in &install.sources {
        require_url(&source.uri)?;
        for word in source.components.iter().chain([&source.suite]) {
            require(is_word(word), word, "a suite or a component")?;
        }
        let holds = source.suite.ends_with('/') == source.components.is_empty();
        require(holds, &source.suite, "a suite with components, or a folder such as ./ with none")?;
    }
    if let Some(download) = &install.download {
        require_url(&download.url)?;
        require(is_sha256(&download.sha256), &download.sha256, "a SHA-256 of 64 lowercase hex digits")?;
    }
    let mut files = named_files(install).chain(install.download.iter().map(|download| &download.file));
    files.try_for_each(|path| require(paths::is_plain_relative(path), path, "a plain relative path"))
}
