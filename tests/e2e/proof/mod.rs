//! The demonstration in a bundle, its replay, calibration and `deskcap prove`, in real applications.

mod containers;
mod shipping;
mod slow_following;
mod slow_proving;
mod slow_states;

use crate::support::made::Made;
use crate::support::mcp::{Building, Mcp, mousepad_request};
use crate::support::{deskcap, project, read_json, write};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const PROMPT: &str = "Add the line \"buy quince\" at the end of Documents/todo.txt and save.";

/// A capture that is kept in `folder`, with its seed marked.
fn capturing<'a>(mcp: &'a mut Mcp, request: Value, folder: &Path) -> Building<'a> {
    let mut computer = mcp.computer(request);
    computer.call("start_build_capture", json!({"directory": folder.join("capture")}));
    computer.act("wait_stable", json!({"quiet_ms": 1000}));
    computer.mark("seed");
    computer
}

/// Marks the end, and gives the draft of the task `add`.
fn drafted(computer: &mut Building<'_>, prompt: &str) -> Value {
    computer.mark("end");
    computer.call("stop_build_capture", json!({"prompt": prompt, "name": "add"}))["draft"].take()
}

/// A bundle of the drafted task, or of one with these checks.
fn exported(computer: &mut Building<'_>, directory: PathBuf, checks: Option<Value>) -> PathBuf {
    let task = checks.map(|checks| json!({"version": 1, "name": "add", "prompt": "Do as shown.", "checks": checks}));
    computer.call("export_build_environment", json!({"directory": directory, "task": task}));
    directory
}

fn note_codes(draft: &Value) -> Vec<&str> {
    draft["notes"].as_array().unwrap().iter().map(|note| note["code"].as_str().unwrap()).collect()
}

#[test]
fn a_task_with_no_recorded_demonstration_is_refused() {
    let bundle = project("fixtures/format-1/bundle");
    assert!(deskcap(&[&"prove", &bundle]).refused("no_demonstration").contains("add-milk"));
    deskcap(&[&"prove", &bundle, &"--task", &"another"]).refused("invalid_argument");
    deskcap(&[&"prove", &bundle, &"--screen=800x600"]).refused("no_demonstration");
    let help = deskcap(&[&"prove", &"--help"]).stdout;
    assert!(help.contains("--gl") && !help.contains("--screen"), "{help}");
    assert!(!bundle.join("proof.json").exists());
}

#[test]
fn a_task_with_no_steps_is_proven_on_its_files_and_a_weak_one_is_refused() {
    let made =
        Made::new().file("Documents/todo.txt", "eggs\n").file("Documents/diary.txt", "a secret\n").checkpoint("end");
    let made = made.file("Documents/todo.txt", "eggs\nbuy quince\n").file("Documents/unrelated.txt", "nobody asked\n");
    let goal = json!({"kind": "lines_present", "file": "Documents/todo.txt", "lines": ["buy quince"]});
    let task = json!({"version": 2, "name": "add", "prompt": PROMPT, "checks": [goal]});
    let proof = |name: &str, task: Value| {
        write(made.path("task.json"), task.to_string());
        made.deskcap(&["export", "capture", name, "--task", "task.json"]).ok();
        let ran = made.deskcap(&["prove", name]);
        (ran.status, ran.json()["tasks"][0].take())
    };
    let (status, weak) = proof("weak", task.clone());
    assert!(status == 1 && weak["reasons"].to_string().contains("passes Documents/diary.txt deleted"), "{weak}");
    assert!(!made.path("weak/results/add/1/Documents/unrelated.txt").exists());

    let missed = weak["states"].as_array().unwrap().iter().filter_map(|state| state["choice"].as_str());
    let missed: std::collections::BTreeSet<&str> = missed.collect();
    let mut lenient = task;
    lenient["choices"] =
        missed.iter().map(|id| json!({"id": id, "question": "Must it fail?", "pinned": false})).collect();
    let (status, lenient) = proof("lenient", lenient);
    assert_eq!(
        (status, &lenient["verdict"], &lenient["attempts"]),
        (0, &json!("proven_on_files"), &json!([])),
        "{lenient}"
    );
    assert!(
        lenient["counts"]["left_free"].as_u64() > Some(1)
            && lenient["not_tried"][0].as_str().unwrap().contains("no recorded steps")
    );
}
