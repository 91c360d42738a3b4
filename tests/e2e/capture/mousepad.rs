//! The main job, on a real application.

use super::*;
use crate::support::desktop::Owned;
use deskcap_core::capture::{EndReason, Package};
use std::os::unix::fs::PermissionsExt;

fn edit_and_save(desktop: &Desktop) {
    let (mut capturing, document) = desktop.capture_todo_list();
    desktop.append_and_save(&document, "buy milk");
    capturing.checkpoint("saved");
    let ran = capturing.stop();
    let capture = record(&ran);

    assert_eq!(checkpoint_names(&capture), ["baseline", "saved", "stop", "exit"]);
    assert_eq!(kept(&capturing, at(&capture, "baseline"), &document).unwrap(), "water the plants\n");
    assert_eq!(kept(&capturing, at(&capture, "saved"), &document).unwrap(), "water the plants\nbuy milk");
    assert!(changes(&capture, "saved").contains(&("Documents/todo.txt", ChangeKind::Modified)));
    let session = &capture.session;
    assert_eq!((session.end_reason, session.cleanup_verified), (EndReason::Stop, true));
    assert!(!session.processes.is_empty() && session.processes.iter().all(|process| !is_running(process.pid)));
    assert!(session.window_match.as_ref().unwrap().class.to_lowercase().contains("mousepad"));
    let window = session.windows.iter().find(|window| window.belongs_to_application).unwrap();
    assert_eq!((window.pid, session.first_window_ms), (Some(session.processes[0].pid), Some(window.first_seen_ms)));
    let Package::Deb(package) = &capture.application.package else { panic!("{:?}", capture.limitations) };
    assert_eq!(package.name, "mousepad");

    let stored = std::fs::read(capturing.folder.join("capture.json")).unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&stored).unwrap(), ran.json());
    assert_eq!(ran.json()["format_version"], 1);
    let mode = |name: &str| capturing.folder.join(name).metadata().unwrap().permissions().mode() & 0o777;
    let blob = format!("content/{}", at(&capture, "saved").retained[0].sha256);
    assert_eq!(["", "content", "capture.json", &blob].map(mode), [0o700, 0o700, 0o600, 0o600]);
}

#[test]
fn an_edit_is_recorded_with_the_document_before_and_after() {
    edit_and_save(&Desktop::start());
}

#[test]
fn an_unprivileged_user_can_do_the_same() {
    edit_and_save(&Desktop::unprivileged());
}

#[test]
fn a_window_that_is_already_open_is_refused_and_left_alone() {
    let desktop = Desktop::start();
    let running = Owned::spawn(desktop.command("mousepad").stderr(std::process::Stdio::null()));
    desktop.wait_for_title(|title| title.contains("Mousepad"));
    let mut capturing = desktop.capture(&[&"--desktop-entry", &"org.xfce.mousepad.desktop"]);
    assert!(capturing.finish().refused("already_running").contains("Mousepad"));
    assert!(!capturing.folder.exists() && is_running(running.0.id()));
}
