//! Whose a window or a process is, and when the application has gone.

use super::*;
use crate::support::desktop::Owned;
use crate::support::{tool, write};
use deskcap_core::capture::{EndReason, Window};

fn own_windows(capture: &Capture) -> Vec<&Window> {
    capture.session.windows.iter().filter(|window| window.belongs_to_application).collect()
}

/// Keeps a capture busy for long enough that it would have noticed, had it taken the application for gone.
fn outlast_two_samples(desktop: &Desktop, capturing: &mut Capturing) {
    let mut witness = desktop.capture(&[&"--executable", &desktop.script("brief", "exit 0")]);
    assert_eq!(record(&witness.finish()).session.end_reason, EndReason::ApplicationExited);
    capturing.checkpoint("still-open");
}

#[test]
fn a_launcher_that_exits_early_leaves_its_worker_in_charge() {
    let desktop = Desktop::start();
    let body = format!("setsid {} &", client("await ../show; open unrelated-name NORMAL; await ../quit"));
    let mut capturing = capture_script(&desktop, &body, &[]);
    outlast_two_samples(&desktop, &mut capturing);
    write(desktop.root.join("show"), "");
    capturing.wait_for_window();
    write(desktop.root.join("quit"), "");
    let capture = record(&capturing.finish());
    assert_eq!(capture.session.end_reason, EndReason::ApplicationExited);
    let owner = capture.session.processes.iter().find(|process| Some(process.pid) == own_windows(&capture)[0].pid);
    assert!(owner.unwrap().started_by_capture);
}

#[test]
fn a_zombie_does_not_keep_the_capture_open() {
    let desktop = Desktop::start();
    // The test is the parent of the window's owner, and does not reap it.
    let mut capturing = capture_script(&desktop, "while [ ! -e ../quit ]; do sleep 0.05; done", &[]);
    let steps = format!("exec {}", client("open pen NORMAL; await ../quit"));
    let zombie = Owned::spawn(desktop.command("sh").args(["-c", &steps]).stdout(std::process::Stdio::null()));
    capturing.wait_for_window();
    write(desktop.root.join("quit"), "");
    let session = record(&capturing.finish()).session;
    assert_eq!(session.end_reason, EndReason::ApplicationExited);
    assert!(session.processes.iter().any(|process| process.pid as u32 == zombie.0.id()));
    assert!(std::fs::read_to_string(format!("/proc/{}/stat", zombie.0.id())).unwrap().contains(") Z "));
}

#[test]
fn a_dbus_service_that_takes_over_is_followed_and_left_running() {
    let desktop = Desktop::start();
    let steps = client("open pen NORMAL; touch ../shown; stay");
    let service = desktop.script("service", &format!("cd; exec 3> held; exec {steps} > /dev/null"));
    let description = format!("[D-BUS Service]\nName=org.example.Pen\nExec={}\n", service.display());
    write(desktop.home.join(".local/share/dbus-1/services/org.example.Pen.service"), description);
    let reload = ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ReloadConfig"];
    tool(desktop.command("dbus-send").args(reload));
    let body = "dbus-send --print-reply --dest=org.example.Pen / org.example.Pen.Open &
        while [ ! -e ../shown ]; do sleep 0.05; done; kill $!";
    let mut capturing = capture_script(&desktop, body, &[]);
    capturing.wait_for_window();
    outlast_two_samples(&desktop, &mut capturing);
    let capture = record(&capturing.stop());
    let pid = own_windows(&capture)[0].pid.unwrap();
    assert!(!capture.session.processes.iter().find(|process| process.pid == pid).unwrap().started_by_capture);
    assert!(is_running(pid) && capture.session.cleanup_verified);
    assert!(limitation(&capture, "process_left_running").unwrap().contains(&pid.to_string()));
    assert_eq!(capture.session.open_files, [to_text(desktop.home.join("held"))]);
}

#[test]
fn titles_shown_for_50_ms_are_recorded_and_a_strangers_window_is_not_claimed() {
    let desktop = Desktop::start();
    let stranger = format!("exec {}", client("open stranger NORMAL; touch ../stranger; stay"));
    let _stranger = Owned::spawn(desktop.command("sh").args(["-c", &stranger]).stdout(std::process::Stdio::null()));
    wait_for_file(desktop.root.join("stranger"));
    // Sampling would catch three, however often it tried. A busy machine may starve the watcher, but only for a while.
    wait_for("a capture with most of the titles", || {
        let steps = client("open pen NORMAL; flash-titles 20; title last; stay");
        let mut capturing = capture_script(&desktop, &steps, &[]);
        desktop.wait_for_title(|title| title == "last");
        let capture = record(&capturing.stop());
        desktop.wait_for_title(|title| title == "stranger");
        assert_eq!((capture.session.windows.len(), own_windows(&capture).len()), (2, 1));
        let flashes = own_windows(&capture)[0].titles.iter().filter(|title| title.starts_with("flash-"));
        (flashes.count() >= 12).then_some(())
    });
}

#[test]
fn windows_that_vanish_while_they_are_read_do_no_harm() {
    let desktop = Desktop::start();
    let mut capturing = capture_script(&desktop, &client("flash-windows pen; open pen NORMAL; title last; stay"), &[]);
    desktop.wait_for_title(|title| title == "last");
    let capture = record(&capturing.stop());
    assert!(own_windows(&capture).iter().any(|window| window.titles.contains(&"last".to_owned())));
    assert_eq!(limitation(&capture, "window_list_unreadable"), None);
}

#[test]
fn a_splash_screen_or_a_dialog_is_not_the_main_window() {
    let desktop = Desktop::start();
    let steps = "open intro SPLASH; open intro DIALOG; await ../go; open editor NORMAL; stay";
    let mut capturing = capture_script(&desktop, &client(steps), &[]);
    capturing.wait_for_progress("window opened (splash");
    assert!(limitation(&record(&capturing.stop()), "no_main_window").is_some());

    let mut capturing = capture_script(&desktop, &client(steps), &[]);
    capturing.wait_for_window();
    write(desktop.root.join("go"), "");
    capturing.wait_for_progress("main window shown");
    let capture = record(&capturing.stop());
    let kinds: Vec<&str> = own_windows(&capture).iter().map(|window| window.window_type.as_str()).collect();
    assert_eq!(kinds, ["splash", "dialog", "normal"]);
    assert_eq!(capture.session.window_match.unwrap().class, "editor");
}

#[test]
fn the_list_of_a_dead_window_manager_is_unknown_and_not_empty() {
    let mut desktop = Desktop::start();
    let mut capturing = capture_script(&desktop, &client("open pen NORMAL; await ../quit; close; touch ../gone"), &[]);
    capturing.wait_for_window();
    let mut openbox = desktop.window_manager.take().unwrap();
    openbox.0.kill().unwrap();
    openbox.0.wait().unwrap();
    write(desktop.root.join("quit"), "");
    wait_for_file(desktop.root.join("gone"));
    outlast_two_samples(&Desktop::start(), &mut capturing);
    let capture = record(&capturing.stop());
    assert_eq!(capture.session.end_reason, EndReason::Stop);
    assert!(limitation(&capture, "window_list_unreadable").is_some());
    desktop.capture(&[&"--executable", &"pen"]).finish().refused("window_list_unreadable");
}

#[test]
fn no_window_manager_or_no_display_is_refused() {
    let desktop = Desktop::without_window_manager();
    desktop.script("pen", "touch ../launched");
    let mut capturing = desktop.capture(&[&"--executable", &"pen"]);
    capturing.finish().refused("no_window_manager");
    desktop
        .capture_with(&[&"--executable", &"pen"], |command| command.env_remove("DISPLAY"))
        .finish()
        .refused("no_display");
    assert!(!capturing.folder.exists() && !desktop.root.join("launched").exists());
}
