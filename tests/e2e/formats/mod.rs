//! The readers and diffs, on real files and on bad ones.

mod archives;
mod diffs;
mod limits;
mod office;
mod outside_tools;

use crate::support::{DESKCAP, Ran, deskcap, project, run, tool, write};
use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A temporary folder to put files in.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write(self.path(name), content)
    }

    /// The file that `hostile.py` makes under this name.
    fn hostile(&self, name: &str) -> PathBuf {
        python("hostile.py", &[&self.path(name)]);
        self.path(name)
    }
}

#[track_caller]
fn python(script: &str, arguments: &[&dyn AsRef<OsStr>]) -> String {
    tool(Command::new("python3").arg(project("tests/e2e/formats").join(script)).args(arguments))
}

#[track_caller]
fn view(path: &Path) -> Value {
    deskcap(&[&"view", &"--full", &path]).ok()
}

#[track_caller]
fn view_of(name: &str, content: impl AsRef<[u8]>) -> Value {
    view(&Scratch::new().file(name, content))
}

/// Runs deskcap in 2 GB of address space.
#[track_caller]
fn confined(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    run(Command::new("sh").args(["-c", "ulimit -v 2000000 && exec \"$@\"", "sh", DESKCAP]).args(arguments))
}

/// Asserts that a reading or an entry has a `view_error` that holds `cause`.
#[track_caller]
fn assert_error(reading: &Value, cause: &str) {
    let error = &reading["view_error"];
    assert!(error.as_str().is_some_and(|error| error.contains(cause)), "expected {cause:?}, found {error}");
}
