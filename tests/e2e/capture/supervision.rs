//! An actor crashes, or the machine lets the capture down: it goes on, or ends with a clear error and nothing lost.

use super::piped::Piped;
use super::*;
use crate::support::write;
use ChangeKind::{Created, Modified};
use deskcap_core::capture::{EndReason, Method, Package};
use std::fs;
use std::path::PathBuf;

/// A desktop, and the folder in which a file crashes the fault point of its name.
fn faulty() -> (Desktop, PathBuf) {
    let mut desktop = Desktop::start();
    let faults = desktop.root.join("faults");
    desktop.set_variable("DESKCAP_TEST_FAULTS", &faults);
    pretend_installed(&desktop);
    desktop.script("apt-cache", "");
    (desktop, faults)
}

#[test]
fn each_actor_is_crashed_and_the_capture_loses_nothing() {
    let (desktop, faults) = faulty();
    let crash = |points: &[&str]| points.iter().for_each(|point| drop(write(faults.join(point), "")));
    crash(&["prober", "prober-describing"]);
    let mut capturing = capture_script(&desktop, &client("open pen NORMAL; stay"), &[]);
    capturing.wait_for_window();
    wait_for("the prober's crashes", || (fs::read_dir(&faults).unwrap().count() == 0).then_some(()));
    let points = ["sampler", "walker", "walker-midway", "store", "journal"];
    let files = [".pen", "notes"].map(|name| desktop.home.join(name));
    for point in points {
        files.iter().for_each(|file| drop(write(file, point)));
        crash(&[point]);
        capturing.checkpoint(point);
        wait_for(point, || (!faults.join(point).exists()).then_some(()));
    }
    crash(&["sampler-ending"]);
    let capture = record(&capturing.stop());

    assert_eq!(checkpoint_names(&capture), [&["baseline"][..], &points, &["stop", "exit"]].concat());
    for point in points {
        let kind = if point == points[0] { Created } else { Modified };
        assert_eq!(changes(&capture, point), [(".pen", kind), ("notes", kind)], "{point}");
        assert!(files.iter().all(|file| kept(&capturing, at(&capture, point), file).unwrap() == point));
    }
    assert_eq!(at(&capture, "walker").walk_reason.as_deref(), Some("the walker was restarted"));
    assert!(capture.state.checkpoints[4..6].iter().any(|later| later.method == Method::Watch));
    assert!(matches!(capture.application.package, Package::Deb(_)) && capture.session.cleanup_verified);
    let gaps = capture.limitations.iter().filter(|found| found.code == "actor_restarted");
    let gaps: Vec<&str> = gaps.map(|gap| gap.message.split(',').next().unwrap()).collect();
    let actors = ["apt prober", "content store", "sampler", "walker"];
    assert_eq!(gaps, actors.map(|actor| format!("The {actor} failed 2 times")));
}

#[test]
fn a_sampler_and_a_prober_that_never_recover_do_not_end_the_capture() {
    let (desktop, faults) = faulty();
    for point in ["sampler", "sampler-ending", "prober-describing"] {
        write(faults.join(point), "always");
    }
    let mut capturing = capture_script(&desktop, "echo $$ > ../starting; mv ../starting ../pid; exec sleep 600", &[]);
    wait_for_file(desktop.root.join("pid"));
    write(desktop.home.join("notes"), "new");
    capturing.checkpoint("one");
    let capture = record(&capturing.stop());
    assert_eq!(changes(&capture, "one"), [("notes", Created)]);
    assert!(limitation(&capture, "package_sources_unknown").unwrap().contains("AptProber stopped"));
    assert!(
        capture.session.cleanup_verified && !is_running(fs::read_to_string(desktop.root.join("pid")).unwrap().trim())
    );
}

#[test]
fn a_walker_that_never_recovers_is_an_error_and_the_earlier_checkpoints_remain() {
    let (desktop, faults) = faulty();
    let mut capturing = capture_script(&desktop, IDLE, &[]);
    capturing.checkpoint("one");
    write(faults.join("walker"), "always");
    capturing.send("two");
    let ran = capturing.finish();
    assert_eq!((ran.status, ran.json()["error"]["code"].as_str()), (3, Some("internal")), "{ran:?}");
    let capture = record(&crate::support::run(desktop.deskcap().arg("recover").arg(&capturing.folder)));
    assert_eq!(checkpoint_names(&capture), ["baseline", "one"]);
}

#[test]
fn without_its_display_a_capture_goes_on_until_the_processes_end() {
    let mut desktop = Desktop::start();
    let body = format!("{}; while [ ! -e ../quit ]; do sleep 0.05; done", client("open pen NORMAL; stay"));
    let mut capturing = capture_script(&desktop, &body, &[]);
    capturing.wait_for_window();
    desktop.end_display();
    write(desktop.home.join("notes"), "new");
    capturing.checkpoint("blind");
    write(desktop.root.join("quit"), "");
    let capture = record(&capturing.finish());
    assert_eq!(
        (capture.session.end_reason, changes(&capture, "blind")),
        (EndReason::ApplicationExited, vec![("notes", Created)])
    );
    assert!(limitation(&capture, "display_lost").is_some() && capture.session.window_match.is_some());
}

#[test]
fn slow_a_hung_apt_cache_is_given_up_and_delays_no_checkpoint() {
    let (desktop, _) = faulty();
    desktop.script("apt-cache", "echo $$ >> ../starting; cp ../starting ../pids; exec sleep 600");
    let mut capturing = capture_script(&desktop, IDLE, &[]);
    let pids = || fs::read_to_string(desktop.root.join("pids")).unwrap_or_default();
    wait_for("apt-cache", || (!pids().is_empty()).then_some(()));
    capturing.checkpoint("one");
    assert!(pids().lines().all(is_running));
    let capture = record(&capturing.stop());
    assert!(limitation(&capture, "package_sources_unknown").unwrap().contains("apt-cache did not finish"));
    assert!(!pids().lines().any(is_running));
}

#[test]
fn a_full_disk_is_a_clear_error_and_the_earlier_checkpoints_remain() {
    let desktop = Desktop::start();
    desktop.script("pen", IDLE);
    let disk = to_text(desktop.root.join("disk"));
    fs::create_dir(&disk).unwrap();
    // The disk is filled to its last byte while the capture waits, and freed before the second recovery.
    let script =
        "cd ..; (while [ ! -e fill ]; do sleep 0.05; done; cat /dev/zero > disk/filler; touch full) 2>/dev/null &
        \"$0\" capture --executable pen --output disk/capture > failed; echo $? > status
        \"$0\" recover disk/capture > cramped 2>/dev/null; rm disk/filler; \"$0\" recover disk/capture > recovered";
    let mut capture = Piped::sandboxed(&desktop, &["--size", "1000000", "--tmpfs", &disk], script);
    capture.line("launched").unwrap();
    write(desktop.home.join("notes"), "fits");
    capture.checkpoint("one").unwrap();
    write(desktop.root.join("fill"), "");
    wait_for_file(desktop.root.join("full"));
    write(desktop.home.join("notes"), "does not");
    capture.send("two");
    assert!(capture.line("error: ").unwrap().contains("No space left"));
    let next_step = capture.line("next: ").unwrap();
    assert!(next_step.contains("Free some space") && next_step.contains("deskcap recover disk/capture"), "{next_step}");
    capture.succeeds();
    let result = |name: &str| fs::read_to_string(desktop.root.join(name)).unwrap();
    assert!(result("status") == "3\n" && result("cramped").contains("No space left"));
    assert_eq!(checkpoint_names(&serde_json::from_str(&result("recovered")).unwrap()), ["baseline", "one"]);
}
