//! However a capture ends, nothing that it started is left, and nothing else is signalled.

use super::*;
use crate::support::desktop::Owned;
use crate::support::{DESKCAP, run, write};
use deskcap_core::capture::EndReason;
use rustix::process::Signal;
use std::os::unix::process::ExitStatusExt;

/// Runs an application with four ways of getting away, lets `end` end the capture, and checks who is left.
fn ended_by(arguments: &[&dyn AsRef<OsStr>], end: impl FnOnce(&Desktop, &mut Capturing)) -> (Ran, bool) {
    let desktop = Desktop::start();
    let worker = desktop.script("worker", "echo $$ >> ../pids; while [ ! -e ../quit ]; do sleep 0.05; done");
    let body = format!(
        "echo $$ >> ../pids; worker & setsid worker & (setsid worker &); (setsid env -i {} &); exec {}",
        worker.display(),
        client("open pen NORMAL; await ../quit"),
    );
    let mut capturing = capture_script(&desktop, &body, arguments);
    // It is younger than the application, shares deskcap's process group, and has another capture's token.
    let mut bystander = Owned::spawn(desktop.command("sleep").arg("600").env("DESKCAP_RUN_TOKEN", "another"));
    let pids = || std::fs::read_to_string(desktop.root.join("pids")).unwrap_or_default();
    wait_for("the workers", || (pids().lines().count() == 5).then_some(()));
    end(&desktop, &mut capturing);
    let ran = capturing.finish();
    assert_eq!(pids().lines().filter(|pid| is_running(pid)).collect::<Vec<_>>(), [""; 0], "{ran:?}");
    bystander.signal(Signal::USR1);
    assert_eq!(bystander.0.wait().unwrap().signal(), Some(Signal::USR1.as_raw()));
    (ran, capturing.folder.exists())
}

#[track_caller]
fn expect((ran, is_written): (Ran, bool), status: i32, reason: EndReason, checkpoints: &[&str]) -> Capture {
    assert_eq!((ran.status, is_written), (status, true), "{ran:?}");
    let capture: Capture = serde_json::from_value(ran.json()).unwrap();
    assert_eq!((capture.session.end_reason, capture.session.cleanup_verified), (reason, true));
    assert_eq!(checkpoint_names(&capture), checkpoints);
    capture
}

#[test]
fn stop() {
    expect(ended_by(&[], |_, capturing| capturing.send("stop")), 0, EndReason::Stop, &["baseline", "stop", "exit"]);
}

#[test]
fn end_of_stdin() {
    let ended = ended_by(&[], |_, capturing| drop(capturing.process.0.stdin.take()));
    expect(ended, 0, EndReason::EndOfInput, &["baseline", "stop", "exit"]);
}

#[test]
fn time_limit() {
    let ended = ended_by(&[&"--max-duration-seconds", &"5"], |_, _| {});
    expect(ended, 0, EndReason::TimeLimit, &["baseline", "time-limit", "exit"]);
}

#[test]
fn the_application_quitting() {
    let ended = ended_by(&[], |desktop, _| drop(write(desktop.root.join("quit"), "")));
    let capture = expect(ended, 0, EndReason::ApplicationExited, &["baseline", "exit"]);
    assert_eq!(capture.session.exit_status.unwrap().code, Some(0));
}

#[test]
fn ctrl_c_sigterm_and_sighup() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        expect(
            ended_by(&[], |_, capturing| capturing.process.signal(signal)),
            130,
            EndReason::Cancelled,
            &["baseline"],
        );
    }
}

#[test]
fn an_error() {
    let (ran, is_written) = ended_by(&[], |desktop, capturing| {
        std::fs::remove_dir_all(capturing.folder.join("content")).unwrap();
        write(desktop.home.join("new"), "has nowhere to go");
        capturing.send("doomed");
    });
    assert_eq!((ran.status, ran.json()["error"]["code"].as_str(), is_written), (3, Some("io"), true), "{ran:?}");
    assert!(ran.stderr.contains("deskcap recover"), "{ran:?}");
}

#[test]
fn an_interruption_before_the_launch_leaves_nothing() {
    let desktop = Desktop::start();
    desktop.script("pen", "touch ../launched");
    write(desktop.home.join(".config/pen/settings"), "private");
    // The launch waits for dpkg, and this dpkg waits until deskcap has handled the signal and ends it.
    desktop.script("dpkg-query", "kill -INT $PPID; exec sleep 600");
    let mut capturing = desktop.capture(&[&"--executable", &"pen"]);
    let ran = capturing.finish();
    assert_eq!((ran.status, ran.json()["error"]["code"].as_str()), (130, Some("interrupted")), "{ran:?}");
    assert!(!capturing.folder.exists() && !desktop.root.join("launched").exists());
}

#[test]
fn an_application_that_ignores_sigterm_is_killed() {
    let desktop = Desktop::start();
    let mut capturing =
        capture_script(&desktop, "trap '' TERM; setsid sleep 600 & touch ../ready; exec sleep 600", &[]);
    wait_for_file(desktop.root.join("ready"));
    let session = record(&capturing.stop()).session;
    assert_eq!((session.exit_status.unwrap().signal, session.cleanup_verified), (Some(9), true));
    assert!(session.processes.len() >= 2 && session.processes.iter().all(|process| !is_running(process.pid)));
}

#[test]
fn a_process_that_cannot_be_ended_is_named_and_the_capture_is_written() {
    let desktop = Desktop::start();
    // It ends with the test, when the desktop's folder goes.
    desktop.script("pen", "while [ -e \"$0\" ]; do sleep 0.05; done");
    let folder = desktop.root.join("capture");
    // deskcap's signals are refused, as they are for a program that has become another user.
    let mut strace = desktop.command("strace");
    strace.args(["-f", "-b", "execve", "-o", "/dev/null", "-e", "inject=kill,pidfd_send_signal:error=EPERM", DESKCAP]);
    let ran = run(strace.args(["capture", "--executable", "pen", "--output"]).arg(&folder));
    let capture = unverified(&ran, &folder, "(pen)");
    assert_eq!(checkpoint_names(&capture), ["baseline", "stop", "exit"]);
    assert!(capture.session.exit_status.is_none() && is_running(capture.session.processes[0].pid));
}

#[test]
fn what_an_application_saves_on_sigterm_is_in_the_exit_checkpoint() {
    let desktop = Desktop::start();
    let body = "trap 'echo bye > farewell; exit 7' TERM; touch ../ready; while :; do sleep 0.05; done";
    let mut capturing = capture_script(&desktop, body, &[]);
    wait_for_file(desktop.root.join("ready"));
    let capture = record(&capturing.stop());
    assert_eq!(changes(&capture, "exit"), [("farewell", ChangeKind::Created)]);
    assert_eq!(capture.session.exit_status.unwrap().code, Some(7));
}
