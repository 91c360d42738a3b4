//! The facts of the `.deb` file that the application was installed from. The file itself is not kept.

use super::{deb822, files};
use crate::tool::Tools;
use deskcap_core::capture::{DebPackage, PackageFile};
use deskcap_core::paths::{self, from_text};
use deskcap_core::text::{collapse_whitespace, hex};
use sha2::{Digest, Sha256};
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;

const CHUNK_BYTES: u64 = 1 << 20;

/// `path` is absolute.
pub fn describe(tools: &Tools, path: &str, installed: &DebPackage) -> Result<PackageFile, String> {
    let name = paths::file_name(path);
    let unreadable = |error: io::Error| format!("{path} could not be read: {error}");
    let file = files::open(path).map_err(unreadable)?;
    let before = file.metadata().map_err(unreadable)?;
    let asked = ["--field", path, "Package", "Version", "Architecture", "Depends", "Pre-Depends"];
    let control = deb822::parse(&tools.output("dpkg-deb", &asked)?).pop().unwrap_or_default();
    let [package, version, architecture] = ["Package", "Version", "Architecture"].map(|field| control.text(field));
    let held = format!("{package} {version} for {architecture}");
    let wanted = format!("{} {} for {}", installed.name, installed.version, installed.architecture);
    if held != wanted {
        return Err(format!("{name} holds {held}, but {wanted} is installed"));
    }

    let (mut hasher, mut chunk, mut source) = (Sha256::new(), Vec::new(), (&file).take(before.len()));
    while source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk).map_err(unreadable)? > 0 {
        tools.check("hashing the file")?;
        hasher.update(&chunk);
        chunk.clear();
    }
    if version_of(&fs::metadata(from_text(path)).map_err(unreadable)?) != version_of(&before) {
        return Err(format!("{name} changed while it was read"));
    }
    let relations = |field| {
        let listed = control.get(field).unwrap_or_default().split(',').map(str::trim).filter(|one| !one.is_empty());
        listed.map(|one| collapse_whitespace(one).into_owned()).collect()
    };
    Ok(PackageFile {
        name: name.to_owned(),
        sha256: hex(&hasher.finalize()),
        size: before.len(),
        package,
        version,
        architecture,
        depends: relations("Depends"),
        pre_depends: relations("Pre-Depends"),
    })
}

fn version_of(facts: &Metadata) -> impl PartialEq + use<> {
    (facts.dev(), facts.ino(), facts.len(), facts.mtime(), facts.mtime_nsec(), facts.ctime(), facts.ctime_nsec())
}
