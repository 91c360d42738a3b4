//! `--target harbor`, as far as it can be seen without a container engine.

use super::installs::{REQUEST, URL, from_download, from_file, from_vendor};
use super::launch::HOSTILE;
use super::*;
use std::os::unix::fs::MetadataExt;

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
