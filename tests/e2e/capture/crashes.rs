//! A capture that dies keeps every checkpoint that it acknowledged, and `deskcap recover` finishes it.

use super::piped::Piped;
use super::*;
use crate::support::desktop::Owned;
use crate::support::{deskcap, run, write};
use deskcap_core::capture::{EndReason, Package};
use deskcap_core::files::Files;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rustix::process::{Pid, Signal, kill_process};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

fn recover(desktop: &Desktop, folder: &Path) -> Ran {
    run(desktop.deskcap().arg("recover").arg(folder))
}

fn kill(capturing: &mut Capturing) {
    capturing.process.signal(Signal::KILL);
    capturing.finish();
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).unwrap().map(|entry| to_text(entry.unwrap().file_name())).collect()
}

/// A capture of an idle application that was killed after the checkpoints `one` and `two`.
fn killed(desktop: &Desktop) -> Capturing {
    let mut capturing = capture_script(desktop, IDLE, &[]);
    for name in ["one", "two"] {
        write(desktop.home.join("notes"), name);
        capturing.checkpoint(name);
    }
    kill(&mut capturing);
    capturing
}

#[test]
fn a_killed_capture_of_mousepad_is_recovered_drafted_and_exported() {
    let desktop = Desktop::start();
    let (mut capturing, document) = desktop.capture_todo_list();
    write(&document, "water the plants\nbuy milk\n");
    capturing.checkpoint("saved");
    let (folder, bundle, task) = (capturing.folder.clone(), desktop.root.join("bundle"), desktop.root.join("task"));
    recover(&desktop, &folder).refused("capture_running");
    kill(&mut capturing);

    let again = run(desktop.deskcap().args(["capture", "--executable", "true", "--output"]).arg(&folder));
    let others =
        [deskcap(&[&"state", &folder]), deskcap(&[&"draft", &folder]), deskcap(&[&"export", &folder, &bundle])];
    for (ran, code) in others.iter().map(|ran| (ran, "unfinished_capture")).chain([(&again, "output_not_empty")]) {
        ran.refused(code);
        assert!(ran.stderr.contains(&format!("deskcap recover {}", folder.display())), "{ran:?}");
    }

    let recovered = recover(&desktop, &folder);
    let capture @ Capture { session, .. } = &record(&recovered);
    assert_eq!((session.end_reason, session.recovered, session.cleanup_verified), (EndReason::Cancelled, true, true));
    assert_eq!(checkpoint_names(capture), ["baseline", "saved"]);
    assert!(limitation(capture, "recovered").unwrap().contains("saved"));
    assert!(!session.processes.is_empty() && session.processes.iter().all(|process| !is_running(process.pid)));
    assert_eq!(recover(&desktop, &folder).ok(), recovered.json());
    deskcap(&[&"draft", &folder, &"--prompt", &"Add \"buy milk\".", &"--task-out", &task]).ok();
    deskcap(&[&"export", &folder, &bundle, &"--task", &task]).ok();
}

#[test]
fn recovery_ends_what_the_capture_started_and_nothing_else() {
    let desktop = Desktop::start();
    let worker = desktop.script("worker", "echo $$ >> ../pids; exec sleep 600");
    // The first has no token, and is known from the journal. The second starts after the death, and is known by its token.
    let body = format!(
        "(setsid env -i {} &); while [ ! -e ../late ]; do sleep 0.05; done; (trap '' TERM; setsid worker &)",
        worker.display()
    );
    let mut capturing = capture_script(&desktop, &body, &[]);
    let mut bystander = Owned::spawn(desktop.command("sleep").arg("600").env("DESKCAP_RUN_TOKEN", "another"));
    let pids = || fs::read_to_string(desktop.root.join("pids")).unwrap_or_default();
    wait_for("the first worker", || (pids().lines().count() == 1).then_some(()));
    capturing.checkpoint("one");
    kill(&mut capturing);
    write(desktop.root.join("late"), "");
    wait_for("the second worker", || (pids().lines().count() == 2).then_some(()));
    assert!(pids().lines().all(is_running));
    assert!(record(&recover(&desktop, &capturing.folder)).session.cleanup_verified);
    assert!(!pids().lines().any(is_running));
    bystander.signal(Signal::USR1);
    assert_eq!(bystander.0.wait().unwrap().signal(), Some(Signal::USR1.as_raw()));
}

#[test]
fn a_torn_last_line_is_dropped_with_its_content() {
    let desktop = Desktop::start();
    for is_hole in [false, true] {
        let folder = killed(&desktop).folder;
        let mut journal = fs::read(folder.join("journal.jsonl")).unwrap();
        let inside_last = last_place(&journal, b"\"name\":\"two\"");
        if is_hole {
            journal[inside_last..inside_last + 20].fill(0)
        } else {
            journal.truncate(inside_last)
        }
        journal.truncate(
            journal[inside_last..].iter().position(|b| *b == b'\n').map_or(usize::MAX, |n| inside_last + n + 1),
        );
        write(folder.join("journal.jsonl"), journal);
        write(folder.join("content/.tmpTorn"), "half");
        assert_eq!(checkpoint_names(&record(&recover(&desktop, &folder))), ["baseline", "one"]);
        assert_eq!(names_in(&folder.join("content")), [deskcap_core::text::sha256(b"one")].into());
    }
}

fn last_place(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).rposition(|window| window == wanted).unwrap()
}

#[test]
fn a_damaged_or_newer_journal_is_refused_and_left_as_it_is() {
    let desktop = Desktop::start();
    let folder = killed(&desktop).folder;
    let (path, content) = (folder.join("journal.jsonl"), names_in(&folder.join("content")));
    let whole = fs::read_to_string(&path).unwrap();
    write(&path, whole.replacen("\"taken\"", "\"tak", 1));
    assert!(recover(&desktop, &folder).refused("not_a_capture").contains("line 2"));
    write(&path, whole.replacen("\"format_version\":1", "\"format_version\":2", 1));
    recover(&desktop, &folder).refused("newer_format");
    recover(&desktop, &desktop.home).refused("not_a_capture");
    assert_eq!(names_in(&folder.join("content")), content);

    write(&path, whole);
    fs::remove_file(folder.join("content").join(content.first().unwrap())).unwrap();
    assert!(limitation(&record(&recover(&desktop, &folder)), "content_missing").unwrap().contains("notes"));
}

#[test]
fn recovery_asks_apt_only_if_the_capture_had_no_answer_yet() {
    let desktop = Desktop::start();
    pretend_installed(&desktop);
    for had_answer in [false, true] {
        let waiting = format!("while [ -e /proc/$PPID ] && ! {had_answer}; do sleep 0.05; done");
        desktop.script("apt-cache", &format!("{waiting}; echo from the capture >&2; exit 1"));
        let mut capturing = capture_script(&desktop, IDLE, &[]);
        let journal = || fs::read_to_string(capturing.folder.join("journal.jsonl")).unwrap();
        wait_for("apt's answer", || (journal().contains("from the capture") == had_answer).then_some(()));
        kill(&mut capturing);
        desktop.script("apt-cache", "echo from the recovery >&2; exit 1");
        let capture = record(&recover(&desktop, &capturing.folder));
        assert!(matches!(capture.application.package, Package::Deb(_)));
        assert_eq!(limitation(&capture, "package_sources_unknown").unwrap().contains("from the capture"), had_answer);
    }
}

/// The lines that a whole run prints. `end` never comes, and stands for the time up to the exit.
const STEPS: [&str; 8] = ["baseline", "launched", "one", "two", "three", "stop", "exit", "end"];
const FILES: [&str; 3] = [".pen/settings", "Documents/notes", "Documents/deep/er/data"];

fn version(file: &str, step: &str) -> Vec<u8> {
    format!("{file} at {step}\n").repeat(if file.ends_with("data") { 2000 } else { 1 }).into_bytes()
}

/// Runs a capture, and kills it the given time into one step. Returns how long each step took that it finished.
fn run_until(desktop: &Desktop, folder: &Path, fatal: Option<(usize, Duration)>) -> Vec<Duration> {
    let edit = |step| FILES.map(|file| write(desktop.home.join(file), version(file, step)));
    edit("baseline");
    let flags =
        ["capture", "--executable", "pen", "--state-path", "Documents/deep", "--state-path", FILES[1], "--output"];
    let mut capture = Piped::spawn(desktop.deskcap().args(flags).arg(folder));
    let (pid, mut times) = (Pid::from_child(&capture.process.0), Vec::new());
    std::thread::scope(|scope| {
        for (at, step) in STEPS.into_iter().enumerate() {
            if (2..=5).contains(&at) {
                edit(step);
                capture.send(step);
            }
            if let Some((_, delay)) = fatal.filter(|(fatal, _)| *fatal == at) {
                scope.spawn(move || (std::thread::sleep(delay), kill_process(pid, Signal::KILL).unwrap()));
            }
            let began = Instant::now();
            let heard = capture.line(&if at == 1 { step.to_owned() } else { format!("checkpoint {step}: ") });
            if heard.is_none() && step != "end" {
                break;
            }
            times.push(began.elapsed());
        }
    });
    capture.process.0.wait().unwrap();
    times
}

#[test]
fn slow_200_kills_at_random_moments_lose_no_acknowledged_checkpoint() {
    let desktop = Desktop::start();
    desktop.script("pen", "echo $$ >> ../pids; exec sleep 600");
    desktop.script("dpkg-query", "exit 1");
    let folder = desktop.root.join("capture");
    let usual = (0..3).map(|n| run_until(&desktop, &desktop.root.join(n.to_string()), None));
    let usual = usual.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect()).unwrap();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[9; 32]);
    let (mut kills, mut outcomes) = (0, BTreeSet::new());
    // A kill that comes after the capture has finished does not count.
    while kills < 200 {
        let _ = fs::remove_dir_all(&folder);
        write(desktop.root.join("pids"), "");
        let step = random.random_range(0..STEPS.len());
        let fatal = (step, usual[step].mul_f64(random.random()));
        let heard = &STEPS[..run_until(&desktop, &folder, Some(fatal)).len()];
        let acknowledged: Vec<&str> =
            heard.iter().copied().filter(|step| !["launched", "end"].contains(step)).collect();
        kills += usize::from(!folder.join("capture.json").exists() || folder.join("journal.jsonl").exists());
        outcomes.insert(acknowledged.len());

        let ran = recover(&desktop, &folder);
        let pids = fs::read_to_string(desktop.root.join("pids")).unwrap();
        assert!(!pids.lines().any(is_running), "{fatal:?}");
        if acknowledged.is_empty() && ran.status != 0 {
            ran.refused("not_a_capture");
            continue;
        }
        let (capture, opened) = (record(&ran), CaptureFolder::open(&folder).unwrap());
        assert!(checkpoint_names(&capture).starts_with(&acknowledged), "{fatal:?} {acknowledged:?} {ran:?}");
        for (at, name) in checkpoint_names(&capture).into_iter().enumerate().filter(|(_, name)| *name != "exit") {
            for file in FILES {
                assert!(opened.at(at).bytes(file).unwrap() == Some(version(file, name)), "{fatal:?} {file} {name}");
            }
        }
        let retained = capture.state.checkpoints.iter().flat_map(|checkpoint| &checkpoint.retained);
        assert_eq!(names_in(&folder.join("content")), retained.map(|file| file.sha256.clone()).collect());
        assert_eq!(names_in(&folder), ["capture.json", "content"].map(String::from).into());
    }
    assert!((0..=5).all(|count| outcomes.contains(&count)), "the kills missed some steps: {outcomes:?}");
}

#[test]
fn content_is_flushed_and_then_the_journal_before_a_checkpoint_is_acknowledged() {
    let desktop = Desktop::start();
    desktop.script("pen", IDLE);
    let (trace, folder) = (desktop.root.join("trace"), desktop.root.join("capture"));
    let mut strace = desktop.command("strace");
    strace.args(["-fy", "-e", "trace=fsync,fdatasync,write", "-o"]).arg(&trace).arg(crate::support::DESKCAP);
    let mut capture = Piped::spawn(strace.args(["capture", "--executable", "pen", "--output"]).arg(&folder));
    capture.line("launched").unwrap();
    write(desktop.home.join("notes"), "new");
    capture.checkpoint("one").unwrap();
    capture.send("stop");
    capture.succeeds();
    let trace = fs::read_to_string(trace).unwrap();
    let calls: Vec<&str> = trace.lines().take_while(|call| !call.contains("\"checkpoint one: ")).collect();
    let flush_of = |end: &str| calls.iter().rposition(|call| call.contains("sync(") && call.contains(end)).expect(end);
    let journal = flush_of("/journal.jsonl>");
    assert!(flush_of(&deskcap_core::text::sha256(b"new")) < journal && flush_of("/content>") < journal);
    assert!(calls.len() < trace.lines().count());
}
