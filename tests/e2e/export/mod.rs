//! `deskcap export`, and the bundles that it writes.

mod harbor;
mod installs;
mod launch;
mod mousepad;
mod scrub;
mod secrets;
mod seed;
mod slow_agentenv;
mod slow_applications;
mod withheld;
mod writing;

use crate::support::made::*;
use crate::support::{Ran, deskcap, from_venv, project, run, tool, write};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Bundle {
    folder: PathBuf,
    report: Value,
}

impl Made {
    /// Exports to `bundle`, in place of any earlier one.
    fn try_export(&self, flags: &[&str]) -> Ran {
        let _ = fs::remove_dir_all(self.path("bundle"));
        self.deskcap(&[&["export", "capture", "bundle"], flags].concat())
    }

    #[track_caller]
    fn export(&self, flags: &[&str]) -> Bundle {
        Bundle { report: self.try_export(flags).ok(), folder: self.path("bundle") }
    }

    /// The whole answer to an export that must be refused with `code`, and leave nothing.
    #[track_caller]
    fn refusal(&self, code: &str, flags: &[&str]) -> String {
        let ran = self.try_export(flags);
        ran.refused(code);
        assert!(names(&self.path("")).iter().all(|name| name != "bundle" && !name.starts_with('.')));
        ran.stderr + &ran.stdout
    }
}

impl Bundle {
    fn env(&self, file: &str) -> PathBuf {
        self.folder.join("envs").join(self.report["name"].as_str().unwrap()).join(file)
    }

    #[track_caller]
    fn seed(&self, path: &str) -> Vec<u8> {
        fs::read(self.env("seed").join(path)).unwrap()
    }

    fn readme(&self) -> String {
        text(self.folder.join("README.md"))
    }

    fn manifest(&self) -> Value {
        serde_json::from_str(&text(self.folder.join("deskcap.json"))).unwrap()
    }

    /// The message of a limitation; empty if there is none.
    fn note(&self, code: &str) -> &str {
        let found = self.report["limitations"].as_array().unwrap().iter().find(|note| note["code"] == code);
        found.map_or("", |note| note["message"].as_str().unwrap())
    }

    /// Seeds `home` as the computer does, with the bundle's own binary.
    fn plant(&self, home: &Path) -> Ran {
        fs::create_dir_all(home).unwrap();
        let binary = self.env(&format!("bin/deskcap-{}", architecture()));
        run(Command::new(binary).arg("plant-seed").arg(self.env("seed.json")).arg("--home").arg(home))
    }

    /// What the real agentenv parses, and what the class declares.
    fn describe(&self) -> Value {
        let scratch = tempfile::tempdir().unwrap();
        run(python("describe.py", scratch.path()).arg(&self.folder)).ok()
    }
}

fn python(script: &str, home: &Path) -> Command {
    let mut command = from_venv("python", home);
    command.arg(project("tests/agentenv").join(script));
    command
}

#[track_caller]
fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().permissions().mode() & 0o7777
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}

/// Every file below `folder`, by its path from there.
fn tree(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = deskcap_readers::files::Folder::open(folder).unwrap().walk().files;
    let read = |path: &str| fs::read(folder.join(deskcap_core::paths::from_text(path))).unwrap();
    files.into_iter().map(|path| (path.clone(), read(&path))).collect()
}

/// The places below `folder`, at any depth of packing, that hold one of `needles`. deskcap has no part in the search.
fn places_holding(folder: &Path, needles: &[&str]) -> Vec<String> {
    let found = tool(Command::new("python3").arg(project("tests/e2e/export/deep_search.py")).arg(folder).args(needles));
    found.lines().map(str::to_owned).collect()
}

fn zipped(name: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    made_by(&format!("mv in {name}; python3 -m zipfile -c out {name}"), bytes)
}

/// With the name and the time in its header.
fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    made_by("gzip -c in >out", bytes)
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn with_files<B: AsRef<[u8]>>(files: impl IntoIterator<Item = (impl AsRef<str>, B)>) -> Made {
    files.into_iter().fold(Made::new(), |made, (path, bytes)| made.file(path.as_ref(), bytes))
}
