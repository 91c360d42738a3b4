//! The demonstration in a bundle, its replay, calibration and `deskcap prove`, in real applications.

mod containers;
mod shipping;
mod slow_proving;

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
