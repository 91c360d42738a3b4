//! The `deskcap` binaries that a bundle carries, and whether they can run on its base.

use deskcap_core::capture::Release;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::phrase;
use goblin::elf::{Elf, header};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The libraries that every base has.
const BASE_LIBRARIES: [&str; 7] =
    ["libc.so", "libm.so", "libdl.so", "libpthread.so", "librt.so", "libgcc_s.so", "ld-linux"];

/// Every deskcap binary holds this text, whatever its release or architecture.
const MARK: &str = deskcap_core::capture::PREDICATE_TYPE;

/// A system that a binary must run on, with the minor version of its glibc 2.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    name: &'a str,
    glibc: Option<u32>,
}

impl<'a> Base<'a> {
    pub const AGENTENV: Self = Self { name: "Ubuntu 24.04", glibc: Some(39) };

    /// For an image that is not known here, its build finds out, by running the binary.
    pub fn of_image(name: &'a str) -> Self {
        let glibc = match name {
            "debian:bullseye" | "ubuntu:focal" => Some(31),
            "ubuntu:jammy" => Some(35),
            "debian:bookworm" => Some(36),
            "ubuntu:noble" => Some(39),
            "debian:trixie" => Some(41),
            _ => None,
        };
        Self { name, glibc }
    }
}

/// The binaries by architecture: this program, and those that the user adds or puts in its place.
pub fn gather(added: &[(String, PathBuf)], base: Base<'_>) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    for (architecture, path) in added {
        let (bytes, own) = load(path)?;
        if own != *architecture {
            let next_step = "Write amd64 or arm64 before the =, and name a deskcap that is built for it.";
            let refusal = refusal(path, &format!("it is built for {own}, not {architecture}"));
            return Err(refusal.advising(next_step));
        }
        let is_deskcap = memchr::memmem::find(&bytes, MARK.as_bytes()).is_some();
        let problem = obstacle(&bytes, base).or((!is_deskcap).then(|| "it is not deskcap".to_owned()));
        problem.map_or(Ok(()), |problem| Err(refusal(path, &problem)))?;
        found.insert(own, bytes);
    }
    let this_program = Path::new("/proc/self/exe");
    let (bytes, architecture) = load(this_program)?;
    if let std::collections::btree_map::Entry::Vacant(place) = found.entry(architecture) {
        obstacle(&bytes, base).map_or(Ok(()), |problem| Err(refusal(Path::new("this deskcap binary"), &problem)))?;
        place.insert(bytes);
    }
    Ok(found)
}

/// Where a bundle or an image's context keeps a binary.
pub fn file(architecture: &str) -> String {
    format!("bin/deskcap-{architecture}")
}

fn refusal(path: &Path, problem: &str) -> Error {
    let next_step =
        phrase!["Name a static deskcap, or one built on the base or an older release, with ", Runtime, " ARCH=PATH."];
    Error::new(Code::Runtime, format!("{} cannot run in the bundle: {problem}", to_text(path)), next_step)
}

fn load(path: &Path) -> Result<(Vec<u8>, String)> {
    let bytes = std::fs::read(path).map_err(|error| Error::io(format!("read {}", to_text(path)), error))?;
    let architecture = match Elf::parse_header(&bytes).map_err(|_| refusal(path, "it is not an ELF program"))?.e_machine
    {
        header::EM_X86_64 => "amd64",
        header::EM_AARCH64 => "arm64",
        _ => return Err(refusal(path, "it is built for neither amd64 nor arm64")),
    };
    Ok((bytes, architecture.to_owned()))
}

fn obstacle(bytes: &[u8], base: Base<'_>) -> Option<String> {
    let Ok(elf) = Elf::parse(bytes) else { return Some("it is a damaged ELF program".into()) };
    if let Some(loader) =
        elf.interpreter.filter(|path| !path.starts_with("/lib64/ld-linux") && !path.starts_with("/lib/ld-linux"))
    {
        return Some(format!("it needs the loader {loader}"));
    }
    if let Some(library) = elf.libraries.iter().find(|name| !BASE_LIBRARIES.iter().any(|base| name.starts_with(base))) {
        return Some(format!("it needs {library}"));
    }
    let needs = elf.verneed.iter().flatten().flat_map(|file| file.iter().map(|need| need.vna_name).collect::<Vec<_>>());
    let version = |name| {
        let mut parts = elf.dynstrtab.get_at(name)?.strip_prefix("GLIBC_")?.split('.').map(str::parse::<u32>);
        Some((parts.next()?.ok()?, parts.next()?.ok()?))
    };
    let present = base.glibc?;
    let (major, minor) = needs.filter_map(version).max().filter(|newest| *newest > (2, present))?;
    Some(format!("it needs glibc {major}.{minor}, and {} has 2.{present}", base.name))
}

/// The image that was chosen, or else the official one of the first release that has one.
pub fn base_image<'a>(chosen: Option<&str>, releases: impl IntoIterator<Item = &'a Release>) -> Result<String> {
    let official = releases.into_iter().find(|release| matches!(release.distribution.as_str(), "debian" | "ubuntu"));
    let official = official.map(|release| format!("{}:{}", release.distribution, release.codename));
    let next_step = || phrase!["Name a Debian or Ubuntu image, such as debian:trixie, with ", BaseImage, "."];
    let image = chosen.map(str::to_owned).or(official).ok_or_else(|| {
        Error::new(
            Code::NotInstallable,
            "the release is neither Debian nor Ubuntu, so it has no base image",
            next_step(),
        )
    })?;
    if !image.starts_with(|c: char| c.is_ascii_alphanumeric()) || !is_made_of(&image, "._-/:@") {
        return Err(Error::new(Code::Usage, format!("{image:?} is not the name of an image"), next_step()));
    }
    Ok(image)
}

pub(crate) fn is_made_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
