//! Installs from a download that is pinned by its SHA-256: a `.deb`, an AppImage or a tarball.

use super::is_package_name;
use super::{Notes, Options};
use crate::manifest::{Download, DownloadKind, Install};
use crate::{BundleFile, templates};
use deskcap_core::capture::{Capture, DebPackage};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{self, to_text};
use deskcap_core::phrase;
use deskcap_core::text::is_sha256;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

pub const APPLICATION_FOLDERS: [&str; 2] = ["/opt/deskcap-apps", "/opt/rea-apps"];
/// The folder of the desktop entries that an install brings.
pub const ENTRIES: &str = "applications";
const LICENCE_NOTE: &str = "The URL must keep serving the captured file, and its licence is yours to check.";

/// `http://` or `https://`, with a host and no user name or password.
pub fn is_web_url(url: &str) -> bool {
    let authority = url
        .strip_prefix("http://")
        .or(url.strip_prefix("https://"))
        .and_then(|rest| rest.split(['/', '?', '#']).next());
    authority.is_some_and(|host| !host.is_empty() && !host.contains('@'))
        && !url.contains(|c: char| c.is_whitespace() || c.is_control())
}

pub fn supported(architecture: &str, code: Code) -> Result<String> {
    if matches!(architecture, "amd64" | "arm64") {
        return Ok(architecture.to_owned());
    }
    Err(Error::new(code, format!("the application is built for {architecture}"), "Capture it on amd64 or arm64."))
}

/// Adds the download of the package's own file, and gives the architecture that it is limited to.
pub fn package_file(
    package: &DebPackage,
    url: &str,
    install: &mut Install,
    files: &mut Vec<BundleFile>,
    notes: &mut Notes,
) -> Result<Option<String>> {
    if !is_web_url(url) {
        // The URL is not quoted, since it may hold a password.
        let message = "the package's URL is not an http:// or https:// URL without a user name or password";
        return Err(Error::new(Code::PackageUrl, message, "Give a URL that a computer can download with no sign-in."));
    }
    let file = package.package_file.as_ref().ok_or_else(|| {
        let why = package.package_file_reason.as_deref().unwrap_or("none was named");
        Error::new(
            Code::PackageUrl,
            format!("the capture recorded no package file: {why}"),
            phrase!["Capture again with ", PackageFile, "."],
        )
    })?;
    let architecture =
        (file.architecture != "all").then(|| supported(&file.architecture, Code::PackageUrl)).transpose()?;
    for entry in file.depends.iter().chain(&file.pre_depends) {
        let first = entry.trim().split(['|', '(', ':', '[', ' ']).next().unwrap_or_default().to_owned();
        if is_package_name(&first) && !install.packages.contains(&first) {
            install.packages.push(first);
        }
    }
    let name = if paths::is_plain_relative(&file.name) && !file.name.contains(['/', '\0']) {
        &file.name
    } else {
        "package.deb"
    };
    let download = Download {
        kind: DownloadKind::Deb,
        url: url.to_owned(),
        sha256: file.sha256.clone(),
        architecture: architecture.clone(),
        file: format!("vendor/{name}"),
        script_file: "install-package.sh".into(),
    };
    files.push(BundleFile::new(&download.script_file, templates::render("install-package.sh", &download)?));
    notes.add(
        "package_download",
        format!("The bundle does not hold {}; the computer downloads it. {LICENCE_NOTE}", package.name),
    );
    install.download = Some(download);
    Ok(architecture)
}

/// Where an export learns of an AppImage or a tarball.
#[derive(Clone, Debug)]
pub enum DownloadInstall {
    File(PathBuf),
    Given(Described),
}

/// The file that `--download-install` names.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Described {
    pub kind: DownloadKind,
    pub desktop_entry: String,
    pub url: String,
    pub sha256: String,
    pub architecture: String,
    pub program: Option<String>,
    pub name: Option<String>,
}

pub fn unpacked(
    record: &Capture,
    source: &DownloadInstall,
    options: &Options,
    files: &mut Vec<BundleFile>,
    notes: &mut Notes,
) -> Result<(Install, Option<String>)> {
    let refuse = |problem: &str| {
        let origin = if let DownloadInstall::File(file) = source { to_text(file) } else { "the request".into() };
        let message = format!("{origin} does not describe this install: {problem}");
        Error::new(
            Code::DownloadInstall,
            message,
            "Give kind, desktop_entry, url, sha256 and architecture, and a tarball's program.",
        )
    };
    let request = match source {
        DownloadInstall::Given(described) => described.clone(),
        DownloadInstall::File(file) => {
            let bytes = std::fs::read(file).map_err(|error| refuse(&error.to_string()))?;
            serde_json::from_slice(&bytes).map_err(|error| refuse(&error.to_string()))?
        }
    };
    let (application, id) = (&record.application, &request.desktop_entry);
    let folder = APPLICATION_FOLDERS.iter().map(|base| paths::join(base, id)).find(|folder| {
        [&application.executable.path, &application.executable.resolved]
            .iter()
            .any(|program| paths::is_within(program, folder))
    });
    let is_tarball = request.kind == DownloadKind::Tarball;
    let rules = [
        (options.package_url.is_none(), "--package-url cannot be used with it"),
        (request.kind != DownloadKind::Deb, "its kind must be appimage or tarball"),
        (is_web_url(&request.url), "its url must be http:// or https://, with no user name or password"),
        (is_sha256(&request.sha256), "its sha256 must be 64 lowercase hex digits"),
        (paths::is_plain_relative(id) && !id.contains('/'), "its desktop_entry must be an id"),
        (
            application.desktop_entry.as_ref().is_some_and(|entry| entry.id == *id),
            "the capture did not launch its desktop_entry",
        ),
        (folder.is_some(), "the captured program is not in that entry's folder under /opt/deskcap-apps"),
        (request.architecture == record.host.architecture, "the capture ran on another architecture"),
        (
            !is_tarball || request.program.as_deref().is_some_and(paths::is_plain_relative),
            "a tarball needs a relative program",
        ),
    ];
    if let Some((_, problem)) = rules.iter().find(|(holds, _)| !holds) {
        return Err(refuse(problem));
    }
    let architecture = Some(supported(&request.architecture, Code::DownloadInstall)?);
    let unpacked = Unpacked {
        desktop_entry: id,
        name: request.name.as_deref().unwrap_or(application.display_name()),
        folder: &folder.unwrap_or_default(),
        program: request.program.as_deref().filter(|_| is_tarball),
    };
    let download = unpacked.download(&request.url, &request.sha256, architecture.clone(), files)?;
    notes.add(
        "application_download",
        format!("The bundle does not hold the application; the computer downloads it. {LICENCE_NOTE}"),
    );
    Ok((Install { download: Some(download), ..Install::default() }, architecture))
}

/// An application that is unpacked into a folder, and given a desktop entry.
pub struct Unpacked<'a> {
    pub desktop_entry: &'a str,
    pub name: &'a str,
    pub folder: &'a str,
    /// A tarball's program. Without one, it is an AppImage.
    pub program: Option<&'a str>,
}

impl Unpacked<'_> {
    /// Adds the script that unpacks it, and its entry.
    pub fn download(
        &self,
        url: &str,
        sha256: &str,
        architecture: Option<String>,
        files: &mut Vec<BundleFile>,
    ) -> Result<Download> {
        let (kind, file, program) = match self.program {
            Some(program) => (DownloadKind::Tarball, "vendor/app.tar", program),
            None => (DownloadKind::Appimage, "vendor/app.AppImage", "AppRun"),
        };
        let (url, sha256, script_file) = (url.to_owned(), sha256.to_owned(), "install-download.sh".to_owned());
        let download = Download { kind, url, sha256, architecture, file: file.into(), script_file };
        let entry_file = format!("{ENTRIES}/{}.desktop", self.desktop_entry);
        let context = json!({
            "download": download, "folder": self.folder, "program": paths::join(self.folder, program),
            "entry_file": entry_file, "name": self.name,
        });
        files.push(BundleFile::new(&download.script_file, templates::render("install-download.sh", &context)?));
        files.push(BundleFile::new(entry_file, templates::render("entry.desktop", &context)?));
        Ok(download)
    }
}
