//! From a request to a witnessed bundle, and what a witness refuses.

use super::*;
use crate::support::mcp::{Mcp, mousepad_request};
use crate::support::{DESKCAP, from_venv, tool};
use std::process::Command;

fn witnessed(scenario: Value) {
    let folder = tempfile::tempdir().unwrap();
    let mut python = from_venv("python", folder.path());
    python.arg(project("tests/e2e/computer/witness.py")).arg(DESKCAP).arg(folder.path()).arg(scenario.to_string());
    assert_eq!(tool(&mut python), "failed passed failed failed\n");
    let bundle = folder.path().join("bundle");
    let witness = read_json(bundle.join("witness.json"));
    assert_eq!((&witness["verdict"], witness["stages"].as_array().unwrap().len()), (&json!("witnessed"), 4));
    assert!(witness["action_log"]["entries"].as_array().unwrap().iter().any(|entry| entry["action"] == "reset"));
    let asked = "-v error -count_frames -show_entries stream=codec_name,width,nb_read_frames -of csv=p=0".split(' ');
    let film =
        tool(Command::new("ffprobe").args(asked).arg(bundle.join(witness["recording"]["video"].as_str().unwrap())));
    assert!(film.trim().strip_prefix("h264,1280,").is_some_and(|frames| frames.parse::<u32>().unwrap() > 10), "{film}");
}

fn key(chord: &str) -> Value {
    json!(["key", {"keys": [chord]}])
}

fn typed(text: &str) -> Value {
    json!(["type", {"text": text}])
}

#[test]
fn the_python_client_witnesses_a_mousepad_task() {
    witnessed(json!({
        "request": mousepad_request(),
        "prompt": "Add the line \"- Order 2 bike tubes\" at the end of todo.txt and save.",
        "edit": [key("ctrl+End"), typed("- Order 2 bike tubes"), key("ctrl+s")],
        "near_miss": [key("BackSpace"), key("ctrl+s")],
    }));
}

#[test]
fn slow_the_python_client_witnesses_a_gnumeric_task() {
    let budget = "Documents/budget.gnumeric";
    let set = |value: &str| json!([key("ctrl+Home"), key("Down"), ["key", {"keys": ["Right"], "repeat": 3}], typed(value), key("ctrl+s")]);
    witnessed(json!({
        "request": {"kind": "request", "desktop_entry": "gnumeric", "arguments": [budget],
                    "files": [{"path": budget, "from": project("fixtures/corpus/gnumeric-cell/seed").join(budget)}]},
        "prompt": "On the Expenses sheet of budget.gnumeric, set March's rent to 1250 and save.",
        "edit": set("1250\n"),
        "near_miss": set("1205\n"),
    }));
}

#[test]
fn a_task_that_a_near_miss_passes_is_not_announced_as_valid() {
    let (exported, folder) = (Exported::mousepad(), tempfile::tempdir().unwrap());
    // With bubblewrap and no ffmpeg.
    std::os::unix::fs::symlink("/usr/bin/bwrap", exported.0.path("bwrap")).unwrap();
    let mut mcp = Mcp::spawn(Command::new(DESKCAP).arg("mcp").env("PATH", exported.0.path("")));
    let mut computer = mcp.computer(json!({"kind": "bundle", "path": exported.folder()}));
    let (check, stage) = ("check_build_task", |name: &str| json!({"stage": name}));

    assert!(computer.refused("out_of_order", check, stage("after_edit")).contains("the next stage is seed"));
    let mut other = task();
    other["prompt"] = "Another.".into();
    computer.refused("invalid_argument", check, json!({"stage": "seed", "task": other}));
    let own = write(exported.0.path("own.txt"), "mine");
    std::fs::create_dir(folder.path().join("recording")).unwrap();
    std::os::unix::fs::symlink(&own, folder.path().join("recording/seed.png")).unwrap();
    let seed = computer.call(check, json!({"stage": "seed", "task": task(), "directory": folder.path()}));
    assert_eq!(std::fs::read_to_string(own).unwrap(), "mine", "no link is written through");
    assert_eq!(computer.call(check, stage("seed")), seed, "a lost answer is repeated");
    computer.act("screenshot", json!({}));
    assert!(computer.refused("out_of_order", check, stage("after_edit")).contains("no input"));
    computer.append_and_save(WANTED);
    assert_eq!(computer.call(check, stage("after_edit"))["as_expected"], true);

    computer.append_and_save("\nand everything else");
    let missed = computer.call(check, stage("near_miss"));
    assert_eq!((&missed["as_expected"], &missed["witness"]["verdict"]), (&json!(false), &json!("failed")));
    computer.append_and_save("x");
    computer.refused("out_of_order", check, stage("near_miss"));
    computer.refused("out_of_order", check, stage("after_reset"));
    let witness = read_json(folder.path().join("witness.json"));
    assert_eq!((&witness["verdict"], &witness["recording"]["video"]), (&json!("failed"), &Value::Null));
    assert!(witness["recording"]["note"].as_str().unwrap().contains("ffmpeg"));
    assert!(folder.path().join(witness["stages"][2]["screenshot"].as_str().unwrap()).is_file());
}
