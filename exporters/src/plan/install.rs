//! How the bundle installs the application.

use super::is_package_name;
use super::{Notes, Options, Target, download};
use crate::BundleFile;
use crate::manifest::{AptSource, Install};
use deskcap_core::capture::{AptRepository, DebPackage, KeyFormat, Package};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::phrase;
use deskcap_core::phrase::Phrase;
use deskcap_core::text::slug;
use deskcap_readers::capture_folder::CaptureFolder;

const BASE: (&str, &str) = ("ubuntu", "noble");

fn refusal(message: impl Into<String>, next_step: impl Into<Phrase>) -> Error {
    Error::new(Code::NotInstallable, message, next_step)
}

/// The install, and the one architecture that it is limited to, if any.
pub fn plan(
    capture: &CaptureFolder,
    options: &Options,
    files: &mut Vec<BundleFile>,
    notes: &mut Notes,
) -> Result<(Install, Option<String>)> {
    if let Some(name) = options.extra_packages.iter().find(|name| !is_package_name(name)) {
        let next_step = "Give a name as apt lists it: lowercase letters, digits, and + - or a dot.";
        return Err(Error::new(Code::ExtraPackage, format!("{name:?} is not a Debian package name"), next_step));
    }
    let (mut install, mut architecture) = match (&options.download_install, &capture.record.application.package) {
        (Some(file), _) => download::unpacked(&capture.record, file, options, files, notes)?,
        (None, Package::Deb(package)) => from_package(capture, package, options, files, notes)?,
        (None, Package::Snap { .. } | Package::Flatpak { .. }) => {
            let message = "the application is a snap or a flatpak, which a computer cannot install";
            return Err(refusal(
                message,
                "Install it from a .deb, an apt repository or an AppImage, and capture again.",
            ));
        }
        (None, _) => {
            let next_step =
                phrase!["If it came from an AppImage or a tarball, describe that with ", DownloadInstall, "."];
            return Err(refusal("no package is known to have installed the application", next_step));
        }
    };
    // A download is held to one version by its digest.
    install.pinned = options.pin && install.download.is_none();
    if options.target == Target::Harbor && install.download.is_none() && !install.pinned {
        let message = phrase![
            "The image gets the newest version that apt lists when it is built; ",
            Pin,
            " asks for the captured one."
        ];
        notes.add("version_not_pinned", message);
    }
    let record = &capture.record;
    for further in record.also.iter().map(|own| &own.application) {
        let Package::Deb(package) = &further.package else {
            let message = format!("no package is known to have installed {}", further.display_name());
            return Err(refusal(message, "Install it with apt, or make it the first application, and capture again."));
        };
        let (own, only) =
            from_package(capture, package, &Options { target: options.target, ..Options::default() }, files, notes)?;
        architecture = architecture.or(only);
        install.add(own);
    }
    if let Some(program) = record.other_programs.iter().find(|own| own.package.is_none()) {
        let message = format!("the demonstration ran {}, which no package installs", program.path);
        return Err(refusal(message, "Install that program from a package, or demonstrate the task without it."));
    }
    let needed = (record.other_programs.iter().flat_map(|own| own.package.clone()))
        .chain(record.services.iter().flat_map(|own| own.packages.clone()))
        .chain((!record.also.is_empty()).then(|| crate::image::PANEL.to_owned()));
    let needed: Vec<String> = options.extra_packages.iter().cloned().chain(needed).collect();
    if options.target == Target::Agentenv && !record.services.is_empty() {
        let message = "agentenv's own computer cannot run services. This bundle runs with `deskcap serve`, or export it for Harbor.";
        notes.add("services_unsupported", message);
    }
    let own = record.application.package_name();
    let mut extra = Vec::new();
    for name in needed.iter().filter(|name| Some(name.as_str()) != own) {
        if !install.packages.iter().any(|listed| listed.split('/').next() == Some(name)) {
            install.packages.push(name.clone());
            extra.push(name);
        }
    }
    notes.list("extra_packages", "Installed beside the application", extra);
    Ok((install, architecture))
}

fn from_package(
    capture: &CaptureFolder,
    package: &DebPackage,
    options: &Options,
    files: &mut Vec<BundleFile>,
    notes: &mut Notes,
) -> Result<(Install, Option<String>)> {
    let name = &package.name;
    let unanswered = capture.record.limitations.iter().find(|own| own.code == deskcap_core::capture::ORIGIN_UNKNOWN);
    if let Some(why) = unanswered.filter(|_| options.package_url.is_none()) {
        let message = format!("apt did not answer during the capture, nor does it now. {}", why.message);
        return Err(refusal(message, "See that `apt-cache policy` works, and export again. The capture is not lost."));
    }
    if let Some(reason) = &package.executable_package_reason {
        let next_step = "Install the program from the archive or a vendor's apt repository, and capture again.";
        return Err(refusal(format!("the package {name} would not bring the captured program: {reason}"), next_step));
    }
    let mut install = Install { captured_version: Some(package.version.clone()), ..Install::default() };
    let mut architecture = None;
    let (declared, left_out) = if package.archive.is_some() {
        Default::default()
    } else {
        repositories(capture, package, &mut install, files)
    };
    if let Some(archive) = &package.archive {
        install.packages.push(name.clone());
        if options.target == Target::Agentenv && (archive.distribution.as_str(), archive.codename.as_str()) != BASE {
            let origin = format!("{name} {} came from {} {}", package.version, archive.distribution, archive.codename);
            notes.add(
                "other_release",
                format!("{origin}. agentenv installs it by name on Ubuntu 24.04, where it may differ or be missing."),
            );
        }
    } else if let Some(repository) = declared.first() {
        // With its release named, apt prefers the vendor's even where the archive has a higher version.
        let release =
            repository.release.as_ref().filter(|release| !release.is_empty() && !release.contains(char::is_whitespace));
        install.packages.push(release.map_or(name.clone(), |release| format!("{name}/{release}")));
        architecture = Some(download::supported(&capture.record.host.architecture, Code::NotInstallable)?);
        notes.list("repositories_left_out", "Repositories left out", left_out.iter().map(|(_, why)| why));
    } else if let Some(url) = &options.package_url {
        architecture = download::package_file(package, url, &mut install, files, notes)?;
    } else {
        return Err(unlisted(package, left_out.first().map(|(_, why)| why)));
    }
    if options.package_url.is_some() && install.download.is_none() {
        return Err(Error::new(
            Code::PackageUrl,
            format!("apt can install {name} by name"),
            phrase!["Leave out ", PackageUrl, "."],
        ));
    }

    let supplies = |repository: &AptRepository, name: &String| repository.supplies.contains(name);
    let is_lost =
        |name: &&String| left_out.iter().any(|(r, _)| supplies(r, name)) && !declared.iter().any(|r| supplies(r, name));
    if let Some(program) = package.executable_package.as_ref().filter(is_lost) {
        let message = format!("the program's package {program} comes only from a repository that cannot be declared");
        return Err(refusal(message, "Mend that repository's key or address, and capture again."));
    }
    let libraries = package.library_packages.iter().filter(|library| package.archive.is_none() && *library != name);
    let (lost, kept): (Vec<&String>, Vec<&String>) =
        package.executable_package.iter().chain(libraries).partition(is_lost);
    for name in kept {
        if !install.packages.contains(name) {
            install.packages.push(name.clone());
        }
    }
    let lead = "The application loads libraries from packages that the bundle cannot install";
    notes.list("libraries_left_out", lead, lost.into_iter().chain(&package.uninstallable_library_packages));
    Ok((install, architecture))
}

fn unlisted(package: &DebPackage, repository_problem: Option<&String>) -> Error {
    let message = format!("no apt source that a bundle can use lists {} {}", package.name, package.version);
    match repository_problem {
        Some(why) => refusal(
            format!("{message}: {why}"),
            phrase!["Mend that and capture again, or use ", PackageFile, " and ", PackageUrl, "."],
        ),
        None if package.package_file.is_some() => {
            refusal(message, phrase!["Say where its .deb file can be downloaded, with ", PackageUrl, "."])
        }
        None if !package.package_lists_present => {
            refusal(format!("{message}: apt had no package lists"), "Run `apt-get update`, and capture again.")
        }
        None => refusal(
            message,
            phrase![
                "If it is out of date, upgrade it. If it came from a .deb file, capture again with ",
                PackageFile,
                "."
            ],
        ),
    }
}

type LeftOut<'a> = Vec<(&'a AptRepository, String)>;

/// Declares each usable repository. apt takes one key for a URI and suite, so those that share both are merged.
fn repositories<'a>(
    capture: &CaptureFolder,
    package: &'a DebPackage,
    install: &mut Install,
    files: &mut Vec<BundleFile>,
) -> (Vec<&'a AptRepository>, LeftOut<'a>) {
    let (mut declared, mut left_out) = (Vec::<&AptRepository>::new(), Vec::new());
    for repository in &package.apt_repositories {
        let twin =
            install.sources.iter().position(|source| source.uri == repository.uri && source.suite == repository.suite);
        match (key_of(capture, repository), twin) {
            (Err(why), _) => left_out.push((repository, why)),
            (Ok((key, _)), Some(twin))
                if files.iter().any(|file| file.path == install.sources[twin].key_file && file.bytes != key) =>
            {
                left_out.push((repository, format!("{} is listed twice, with different keys", repository.uri)));
            }
            (Ok(_), Some(twin)) => {
                let components = &mut install.sources[twin].components;
                components.extend(
                    repository.components.iter().filter(|own| !components.contains(own)).cloned().collect::<Vec<_>>(),
                );
                declared.push(repository);
            }
            (Ok((key, extension)), None) => {
                let number =
                    Some(install.sources.len() + 1).filter(|number| *number > 1).map(|number| format!("-{number}"));
                let key_file =
                    format!("apt-keys/{}{}.{extension}", slug(&package.name, 60), number.unwrap_or_default());
                files.push(BundleFile::new(&key_file, key));
                let (uri, suite, components) =
                    (repository.uri.clone(), repository.suite.clone(), repository.components.clone());
                install.sources.push(AptSource { uri, suite, components, key_file });
                declared.push(repository);
            }
        }
    }
    (declared, left_out)
}

/// The repository's key and its file extension, or why a computer could not use the repository.
fn key_of(capture: &CaptureFolder, repository: &AptRepository) -> Result<(Vec<u8>, &'static str), String> {
    let (uri, own) = (&repository.uri, &capture.record.host.architecture);
    if repository.uri_credentials_removed || uri.split('/').nth(2).is_some_and(|authority| authority.contains('@')) {
        // Even the address of a private repository is not the bundle's to tell.
        return Err("a repository needs a user name or password".into());
    }
    if repository.is_ubuntu_pro() {
        return Err(format!("{uri} needs an Ubuntu Pro subscription"));
    }
    if !download::is_web_url(uri) {
        return Err(format!("{uri} is not reached over http or https"));
    }
    if !repository.architectures.is_empty() && !repository.architectures.contains(own) {
        return Err(format!("{uri} is not listed for {own}"));
    }
    let unverified = |why: &str| format!("the key of {uri} is not verified: {why}");
    let key = repository
        .signing_key
        .as_ref()
        .ok_or_else(|| unverified(repository.signing_key_reason.as_deref().unwrap_or("none was found")))?;
    let bytes = capture.content(&key.sha256).map_err(|error| unverified(&error.to_string()))?;
    Ok((bytes, if key.format == KeyFormat::Armored { "asc" } else { "gpg" }))
}
