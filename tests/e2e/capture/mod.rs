//! `deskcap capture` and `deskcap doctor`, on a real X server.

mod crashes;
mod doctor;
mod endings;
mod files;
mod launching;
mod mousepad;
mod packages;
mod piped;
mod progress;
mod repositories;
mod supervision;
mod watching;
mod windows;

use crate::support::desktop::{Capturing, Desktop};
use crate::support::{Ran, wait_for};
use deskcap_core::capture::{Capture, ChangeKind, Checkpoint};
use deskcap_core::paths::{self, to_text};
use deskcap_readers::capture_folder::CaptureFolder;
use std::ffi::OsStr;
use std::path::Path;

/// The record of a capture that must have succeeded.
#[track_caller]
fn record(ran: &Ran) -> Capture {
    serde_json::from_value(ran.ok()).unwrap()
}

/// The record in `folder`, of a capture that must have failed to verify its cleanup because of `cause`.
#[track_caller]
fn unverified(ran: &Ran, folder: &Path, cause: &str) -> Capture {
    let error = &ran.json()["error"];
    assert_eq!((ran.status, error["code"].as_str()), (3, Some("cleanup_unverified")), "{ran:?}");
    assert!(error["message"].as_str().unwrap().contains(cause), "{ran:?}");
    let capture = CaptureFolder::open(folder).unwrap().record;
    assert!(!capture.session.cleanup_verified && limitation(&capture, "cleanup_unverified").unwrap().contains(cause));
    capture
}

/// Captures the shell script `body` as a program named `pen`, and waits for its launch.
fn capture_script(desktop: &Desktop, body: &str, arguments: &[&dyn AsRef<OsStr>]) -> Capturing {
    desktop.script("pen", body);
    let mut capturing = desktop.capture(&[&[&"--executable" as &dyn AsRef<OsStr>, &"pen"], arguments].concat());
    capturing.wait_for_progress("launched");
    capturing
}

/// Installs an idle `pen`, and a dpkg for which it is in the package `pen-editor`.
fn pretend_installed(desktop: &Desktop) {
    desktop.script("pen", IDLE);
    desktop.script("dpkg-query", "if [ $1 = -S ]; then echo \"pen-editor: $2\"; else echo pen-editor 1.0 all; fi");
}

/// The shell command of an X client that performs `steps`, which are separated by `; `.
fn client(steps: &str) -> String {
    format!("'{}' '{steps}'", env!("CARGO_BIN_EXE_deskcap-test-client"))
}

/// An application that does nothing, while the test changes the files.
const IDLE: &str = "exec sleep 600";

#[track_caller]
fn at<'a>(capture: &'a Capture, name: &str) -> &'a Checkpoint {
    &capture.state.checkpoints[capture.checkpoint(name).unwrap()]
}

fn checkpoint_names(capture: &Capture) -> Vec<&str> {
    capture.state.checkpoints.iter().map(|checkpoint| checkpoint.name.as_str()).collect()
}

/// The changes at a checkpoint, with paths relative to the home.
#[track_caller]
fn changes<'a>(capture: &'a Capture, name: &str) -> Vec<(&'a str, ChangeKind)> {
    let short = |path: &'a str| paths::below(path, &capture.host.physical_home).unwrap_or(path);
    at(capture, name).changes.iter().map(|change| (short(&change.path), change.kind)).collect()
}

/// The content that a checkpoint retained for `path`.
fn kept(capturing: &Capturing, checkpoint: &Checkpoint, path: &Path) -> Option<String> {
    let file = checkpoint.retained.iter().find(|file| file.path == to_text(path))?;
    let bytes = std::fs::read(capturing.folder.join("content").join(&file.sha256)).unwrap();
    assert_eq!(deskcap_core::text::sha256(&bytes), file.sha256);
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn limitation<'a>(capture: &'a Capture, code: &str) -> Option<&'a str> {
    capture.limitations.iter().find(|found| found.code == code).map(|found| found.message.as_str())
}

#[track_caller]
fn wait_for_file(path: impl AsRef<Path>) {
    wait_for(&to_text(path.as_ref()), || path.as_ref().exists().then_some(()));
}

fn is_running(pid: impl std::fmt::Display) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}
