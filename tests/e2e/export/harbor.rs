//! `--target harbor`, as far as it can be seen without a container engine.

use super::installs::{REQUEST, URL, from_download, from_file, from_vendor};
use super::launch::HOSTILE;
use super::withheld::{WINDOW, signed_in};
use super::*;
use crate::support::DESKCAP;
use deskcap_core::text::sha256;
use std::os::unix::fs::{MetadataExt, symlink};

const LIST: &str = "Documents/todo.txt";
const HARBOR: [&str; 4] = ["--target", "harbor", "--task", "milk.json"];

fn task(made: &Made, name: &str, prompt: &str, checks: Value) {
    write(made.path(format!("{name}.json")), json!({"name": name, "prompt": prompt, "checks": checks}).to_string());
}

fn has_line(file: &str, line: &str) -> Value {
    json!({"id": format!("has-{line}"), "kind": "lines_present", "file": file, "lines": [line]})
}

/// Ends the capture with an edit, and writes `milk.json` for it.
fn with_task(made: Made) -> Made {
    let made = made.checkpoint("end").file(LIST, "water\nmilk\nquince\n");
    task(&made, "milk", "Add milk.", json!([has_line(LIST, "milk"), has_line(LIST, "water")]));
    made
}

fn export(made: &Made, flags: &[&str]) -> Bundle {
    made.export(&[&HARBOR[..], flags].concat())
}

#[test]
fn each_task_has_a_folder_and_only_its_verifier_holds_the_checks() {
    let made = with_task(Made::new().file(LIST, "water\n"));
    task(&made, "fruit", HOSTILE, json!([has_line(LIST, "quince")]));
    let bundle = export(&made, &["--task", "fruit.json"]);
    let of_task = |file: &str| bundle.folder.join("fruit").join(file);
    assert_eq!(names(&bundle.folder), ["README.md", "deskcap.json", "envs", "fruit", "milk"]);
    let holding = places_holding(&of_task(""), &["has-quince"]);
    assert!(holding.len() == 1 && holding[0].contains("tests/task.json"), "{holding:?}");
    assert!(tree(&of_task("environment")) == tree(&bundle.folder.join("milk/environment")));
    assert_eq!(json!(tree(&bundle.folder).into_keys().collect::<Vec<_>>()), bundle.report["written_files"]);

    let parse = "import json, sys, tomllib; json.dump(tomllib.load(open(sys.argv[1], 'rb')), sys.stdout)";
    let settings = run(Command::new("python3").args(["-c", parse]).arg(of_task("task.toml"))).ok();
    assert_eq!((&settings["task"]["name"], &settings["task"]["description"]), (&json!("pen/fruit"), &json!(HOSTILE)));
    assert!(text(of_task("instruction.md")).starts_with(HOSTILE));
    assert_eq!(text(of_task("environment/desktop/bundle/files/seed").join(LIST)), "water\n");
    let binary = format!("bin/deskcap-{}", architecture());
    assert_eq!(bundle.env(&binary).metadata().unwrap().nlink(), 5, "the binary takes its room once");
    assert!(bundle.readme().contains("harbor run") && !bundle.readme().contains("agent-env"));
}

#[test]
fn tasks_that_share_an_end_have_it_read_once() {
    let made = with_task(Made::new().file(LIST, "water\n").checkpoint("half").file(LIST, "water\ntea\n"));
    for line in ["tea", "quince"] {
        task(&made, line, "Add it.", json!([has_line(LIST, line)]));
    }
    let mut strace = made.command("strace");
    strace.args(["-f", "-e", "trace=open,openat,openat2", "-o", "trace", DESKCAP, "export", "capture", "bundle"]);
    let report =
        run(strace.args(HARBOR).args(["--task", "tea.json", "--task", "quince.json", "--task-end", "tea=half"])).ok();
    assert_eq!([0, 1, 2].map(|at| &report["tasks"][at]["end_checkpoint"]), ["end", "half", "end"]);
    assert_eq!(text(made.path("trace")).matches(&sha256(b"water\nmilk\nquince\n")).count(), 1);
}

#[test]
fn the_base_is_the_captures_release_unless_another_is_named() {
    let bases = |bundle: Bundle| {
        ["environment/Dockerfile", "environment/desktop/Dockerfile", "tests/Dockerfile"].map(|file| {
            let recipe = text(bundle.folder.join("milk").join(file));
            recipe.lines().find_map(|line| line.strip_prefix("FROM ")).unwrap().to_owned()
        })
    };
    let made = with_task(Made::new());
    assert_eq!(bases(export(&made, &[])), ["ubuntu:noble"; 3]);
    assert_eq!(bases(export(&made, &["--base-image", "mirror.test:5000/os:1"])), ["mirror.test:5000/os:1"; 3]);
    for name in ["", "a b", "a\nRUN b", "$A"] {
        made.refusal("usage", &[&HARBOR[..], &["--base-image", name]].concat());
    }
    let made = made.with(|record| record.host.release.as_mut().unwrap().distribution = "linuxmint".into());
    assert_eq!(bases(export(&made, &[])), ["ubuntu:noble"; 3]);
    let made = with_task(from_vendor(&[&|_| ()])).with(|record| record.host.release = None);
    assert!(made.refusal("not_installable", &HARBOR).contains("--base-image"));
}

#[test]
fn flags_that_do_not_fit_the_target_are_refused() {
    let made = with_task(Made::new());
    assert!(made.refusal("usage", &HARBOR[..2]).contains("--task"));
    assert!(made.refusal("usage", &["--pin"]).contains("--target harbor"));
    made.refusal("usage", &["--base-image", "debian:trixie"]);
    assert!(export(&made, &[]).note("version_not_pinned").contains("--pin"));
    assert_eq!(export(&made, &["--pin"]).note("version_not_pinned"), "");
}

#[test]
fn every_script_passes_shellcheck() {
    let tarball = json!({"kind": "tarball", "program": "it's $x"});
    for (made, flags) in [
        (Made::new(), &[][..]),
        (from_vendor(&[&|_| ()]), &["--pin"]),
        (from_file(b"", "all"), &["--package-url", URL]),
        (from_download("/opt/deskcap-apps/pen", json!({})), &REQUEST),
        (from_download("/opt/deskcap-apps/pen", tarball), &[REQUEST[0], REQUEST[1], "--extra-package", "libgl1"]),
    ] {
        let made = with_task(made);
        let folder = export(&made, flags).folder.join("milk");
        let scripts: Vec<String> = tree(&folder).into_keys().filter(|path| path.ends_with(".sh")).collect();
        assert!(scripts.len() >= 2);
        tool(Command::new("shellcheck").args(scripts).current_dir(folder));
    }
}

/// Collects `home` as the desktop does, into `state.tar`.
fn collect(made: &Made) {
    made.deskcap(&["collect", "bundle/milk/environment/desktop/bundle", "--home", "home", "--into", "state.tar"]).ok();
}

/// What the verifier answers, and the reward if it wrote one.
fn reward(made: &Made, task: &str) -> (Ran, Option<Value>) {
    let logs = tempfile::tempdir().unwrap();
    let ran = made.deskcap(&["reward", task, "--state", "state.tar", "--into", logs.path().to_str().unwrap()]);
    (ran, fs::read(logs.path().join("reward.json")).ok().map(|bytes| serde_json::from_slice(&bytes).unwrap()))
}

#[test]
fn the_verifier_sees_the_files_as_check_does_and_never_the_withheld_ones() {
    let made = with_task(signed_in());
    let bundle = export(&made, &WINDOW);
    assert!(text(bundle.folder.join("milk/environment/docker-compose.yaml")).contains("DESKCAP_PEN_SESSION:"));
    assert!(!text(bundle.folder.join("milk/task.toml")).contains("DESKCAP_PEN_SESSION"));

    let home = |path: &str| made.path("home").join(deskcap_core::paths::from_text(path));
    let long = format!("Documents/{}.txt", "long".repeat(50));
    for (path, content) in [(LIST, "water\n"), ("Elsewhere/a.txt", "a"), ("Documents/\0e9\n", ""), (&long, "b")] {
        write(home(path), content);
    }
    for private in [".pen/session", ".pen/session-wal"] {
        write(home(private), "cookie-value");
    }
    symlink(home("Elsewhere"), home("Documents/folder")).unwrap();
    symlink("../Elsewhere/a.txt", home("Documents/file")).unwrap();
    symlink(write(made.path("outside"), "c"), home("Documents/out")).unwrap();
    for (target, link) in [("loop", "Documents/loop"), ("..", "Documents/up"), ("../.pen/session", "Documents/key")] {
        symlink(target, home(link)).unwrap();
    }
    tool(Command::new("mkfifo").arg(home("Documents/pipe")));
    collect(&made);
    assert!(!String::from_utf8_lossy(&fs::read(made.path("state.tar")).unwrap()).contains("cookie-value"));

    let files = ["folder/a.txt", "file", "up/Elsewhere/a.txt", &long[10..], "out", "loop", "pipe", "none"];
    let check = |(at, (file, line)): (usize, (&str, &str))| json!({"id": format!("c{at}"), "kind": "lines_present", "file": format!("Documents/{file}"), "lines": [line]});
    let checks = files.into_iter().zip(["a", "a", "a", "b", "c", "d", "d", "d"]).enumerate().map(check);
    task(&made, "odd", "Anything.", checks.collect());
    for task in ["odd.json", "milk.json"] {
        let (graded, reward) = reward(&made, task);
        assert_eq!(graded.json(), made.deskcap(&["check", task, "--home", "home"]).json());
        assert_eq!(reward, Some(json!({"reward": 0, "score": 0.0, "checks_passed": 0.5})));
    }
}

#[test]
fn a_fault_writes_no_reward() {
    let made = with_task(Made::new().file(LIST, "water\n"));
    export(&made, &[]);
    let is_fault = |task: &str| matches!(reward(&made, task), (Ran { status: 3, .. }, None));
    assert!(is_fault("milk.json"), "nothing was collected");

    write(made.path("home").join(LIST), "water\nmilk\n");
    fs::File::create(made.path("home/Documents/huge.txt")).unwrap().set_len(64 << 30).unwrap();
    collect(&made);
    assert_eq!(reward(&made, "milk.json").1, Some(json!({"reward": 1, "score": 1.0, "checks_passed": 1.0})));
    task(&made, "huge", "Anything.", json!([has_line("Documents/huge.txt", "a")]));
    assert!(is_fault("huge.json"), "the file is too large to read");

    // It ends after a whole member, where tar itself finds nothing wrong.
    fs::File::options().write(true).open(made.path("state.tar")).unwrap().set_len(512).unwrap();
    assert!(is_fault("milk.json"), "the archive was cut");
}

#[test]
fn a_solution_holds_the_steps_of_its_task_and_none_of_a_sign_in() {
    let made = with_task(signed_in());
    let record = |texts: [&str; 5], gaps: &[usize]| {
        let steps = texts.map(|text| json!({"action": "type", "text": text, "at_ms": 0, "screen": null}));
        let marks = [("out", 1), ("in", 2), ("end", 4)].map(|(name, at)| json!({"name": name, "steps_before": at}));
        let shown =
            json!({"format_version": 1, "width": 900, "height": 700, "steps": steps, "marks": marks, "gaps": gaps});
        write(made.path("capture/demonstration.json"), shown.to_string());
    };
    let typed = |bundle: &Bundle| -> Vec<Value> {
        let calls = text(bundle.folder.join("milk/solution/calls.jsonl"));
        let calls = calls.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["params"].take());
        calls.filter(|call| call["name"] == "computer_type").map(|call| call["arguments"]["text"].clone()).collect()
    };
    assert!(!export(&made, &WINDOW).folder.join("milk/solution").exists());

    record(["first", "hunter2", HOSTILE, "/home/ada/a", "too late"], &[1]);
    let bundle = export(&made, &WINDOW[2..]);
    assert_eq!(typed(&bundle)[..1], ["first"]);
    assert_eq!(typed(&bundle)[2..], ["/home/user/a"]);
    assert_eq!(places_holding(&bundle.folder, &["hunter2"]), [""; 0]);
    assert!(text(bundle.folder.join("milk/environment/desktop/Dockerfile")).contains(r#""--screen", "900x700""#));
    assert_eq!((typed(&export(&made, &WINDOW)).len(), bundle.note("solution_partial")), (2, ""));

    record(["", "", "a", "b", ""], &[3]);
    assert!(export(&made, &WINDOW).note("solution_partial").contains("milk"));
    record(["", "", "ghp_", &"aB3".repeat(12), ""], &[]);
    let bundle = export(&made, &WINDOW);
    assert!(bundle.note("no_solution").contains("was typed") && !bundle.folder.join("milk/solution").exists());
    write(made.path("capture/demonstration.json"), "{");
    assert!(made.refusal("damaged_demonstration", &HARBOR).contains("demonstration.json"));
}
