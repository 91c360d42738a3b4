//! Facts about this machine and its user, and paths as they are here.

use deskcap_core::capture::{Host, Release};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{from_text, to_text};
use deskcap_core::text::hex;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(to_text)
}

pub fn describe() -> Result<Host> {
    let home = home()?;
    let hostname = rustix::system::uname().nodename().to_string_lossy().into_owned();
    Ok(Host {
        platform: std::env::consts::OS.to_owned(),
        architecture: architecture().to_owned(),
        display: variable("DISPLAY").unwrap_or_default(),
        physical_home: physical(&home),
        home,
        hostname: Some(hostname).filter(|name| !name.is_empty()),
        user: user(),
        release: release(),
    })
}

/// As Debian names it.
pub fn architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "i386",
        "arm" => "armhf",
        other => other,
    }
}

pub fn home() -> Result<String> {
    let home = variable("HOME").filter(|home| home.starts_with('/') && from_text(home).is_dir());
    home.map(|home| absolute(&home, "/")).ok_or_else(|| {
        Error::new(Code::NoHome, "HOME does not name a folder", "Set HOME to the absolute path of your home folder.")
    })
}

fn user() -> Option<String> {
    let uid = rustix::process::geteuid().as_raw().to_string();
    let name_in = |table: &str| {
        let line = table.lines().find(|line| line.split(':').nth(2) == Some(&uid))?;
        line.split(':').next().map(str::to_owned)
    };
    // getent also knows the users of a directory service.
    name_in(&fs::read_to_string("/etc/passwd").unwrap_or_default())
        .or_else(|| name_in(&crate::tool::Tools::default().output("getent", &["passwd", &uid]).ok()?))
}

/// Hex digits that nobody can guess, two for each byte.
pub fn random_token<const BYTES: usize>() -> Result<String> {
    let mut random = [0; BYTES];
    rustix::rand::getrandom(&mut random[..], rustix::rand::GetRandomFlags::empty())
        .map_err(|error| Error::io("make a token", error))?;
    Ok(hex(&random))
}

/// Start times of processes mean something only within one boot.
pub fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}

pub fn release() -> Option<Release> {
    let text = fs::read_to_string("/etc/os-release").or_else(|_| fs::read_to_string("/usr/lib/os-release")).ok()?;
    let field = |name: &str| {
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
        Some(value.trim().trim_matches(['"', '\'']).to_owned()).filter(|value| !value.is_empty())
    };
    Some(Release { distribution: field("ID")?, codename: field("VERSION_CODENAME")? })
}

/// `path` read from the folder `base`, without `.`, `..` or doubled slashes. Links stay, unless `..` follows one.
pub fn absolute(path: &str, base: &str) -> String {
    let mut built = PathBuf::new();
    for part in from_text(base).join(from_text(path)).components() {
        if part == Component::ParentDir {
            built = fs::canonicalize(&built).unwrap_or(built);
            built.pop();
        } else {
            built.push(part);
        }
    }
    to_text(built)
}

/// The absolute `path` with links resolved, as far as it exists. A dangling link leads to where its file would be.
pub fn physical(path: &str) -> String {
    fn resolve(path: &Path, links_left: &mut u32) -> PathBuf {
        if let Ok(real) = fs::canonicalize(path) {
            return real;
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
        let parent = resolve(parent, links_left);
        match fs::read_link(parent.join(name)) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                resolve(&from_text(&absolute(&to_text(target), &to_text(parent))), links_left)
            }
            _ => parent.join(name),
        }
    }
    to_text(resolve(&from_text(path), &mut 40))
}

pub fn exists(path: &str) -> bool {
    fs::symlink_metadata(from_text(path)).is_ok()
}

/// The names in `folder`, sorted; none if it cannot be listed.
pub fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(from_text(folder)).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| to_text(entry.file_name())).collect();
    names.sort();
    names
}

pub fn is_executable(path: &str) -> bool {
    let path = from_text(path);
    path.is_file() && rustix::fs::access(&path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// `PATH`, or what `execvp` searches without one.
pub fn search_path() -> String {
    std::env::var_os("PATH").map_or_else(|| "/bin:/usr/bin".to_owned(), to_text)
}
