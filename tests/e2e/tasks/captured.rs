//! Drafting from real captures, and the validation of tasks in an export.

use super::*;
use crate::support::desktop::{Capturing, Desktop, wait_for_content};
use crate::support::{tool, wait_for, write};
use serde_json::json;

/// Opens a corpus case's document in the real application, under capture.
fn open_case(desktop: &Desktop, name: &str) -> (Capturing, std::path::PathBuf) {
    let (folder, about) = case(name);
    tool(Command::new("cp").arg("-r").arg(folder.join("seed/Documents")).arg(&desktop.home));
    let document = desktop.home.join(about["files"][0].as_str().unwrap());
    let mut capturing =
        desktop.capture(&[&"--desktop-entry", &about["desktop_entry"].as_str().unwrap(), &"--argument", &document]);
    capturing.wait_for_window();
    desktop.wait_for_title(|title| title.contains(document.file_name().unwrap().to_str().unwrap()));
    (capturing, document)
}

fn assert_judges_the_corpus_attempts(capturing: &mut Capturing, name: &str, task: &Path) {
    capturing.stop().ok();
    let (folder, about) = case(name);
    deskcap(&[&"draft", &capturing.folder, &"--prompt", &about["prompt"].as_str().unwrap(), &"--task-out", &task]).ok();
    for (state, attempt) in about["states"].as_object().unwrap() {
        assert_eq!(attempt["verdict"], verdict(task, &folder.join(state)), "{state}");
    }
}

#[test]
fn a_task_from_a_capture_of_mousepad_judges_the_corpus_attempts() {
    let desktop = Desktop::start();
    let (mut capturing, document) = open_case(&desktop, "mousepad-line");
    let before = std::fs::read_to_string(&document).unwrap();
    desktop.press("ctrl+End");
    desktop.type_text("- Order 2 bike tubes");
    desktop.press("ctrl+s");
    wait_for_content(&document, &format!("{before}- Order 2 bike tubes"));
    assert_judges_the_corpus_attempts(&mut capturing, "mousepad-line", &desktop.root.join("task.json"));
}

#[test]
fn a_task_from_a_capture_of_gnumeric_judges_the_corpus_attempts() {
    let desktop = Desktop::start();
    let (mut capturing, document) = open_case(&desktop, "gnumeric-cell");
    ["ctrl+Home", "Down", "Right", "Right", "Right"].into_iter().for_each(|key| desktop.press(key));
    desktop.type_text("1250");
    ["Return", "ctrl+s"].into_iter().for_each(|key| desktop.press(key));
    wait_for("the save", || deskcap(&[&"view", &document]).stdout.contains("\"1250\"").then_some(()));
    assert_judges_the_corpus_attempts(&mut capturing, "gnumeric-cell", &desktop.root.join("task.json"));
}

#[test]
fn an_export_admits_only_tasks_that_are_valid_on_the_shipped_files() {
    let desktop = Desktop::start();
    let lock = write(desktop.home.join(".config/Mousepad/lock"), "1\n");
    let signature = format!("from {}/Documents\n", desktop.home.display());
    let document = write(desktop.home.join("Documents/list.txt"), &signature);
    let mut capturing = desktop.capture(&[&"--desktop-entry", &"org.xfce.mousepad", &"--argument", &document]);
    capturing.wait_for_window();
    std::fs::remove_file(lock).unwrap();
    for (checkpoint, lines) in [("near-milk", "milk and more\n"), ("milk", "milk\n"), ("end", "eggs\n")] {
        write(&document, format!("{signature}{lines}"));
        capturing.checkpoint(checkpoint);
    }
    capturing.stop().ok();

    let bundle = desktop.root.join("bundle");
    let task = |name: &str, prompt: &str, check: Value| {
        write(
            desktop.root.join(format!("{name}.json")),
            json!({"name": name, "prompt": prompt, "checks": [check]}).to_string(),
        )
    };
    let line = |line: &str| json!({"kind": "lines_present", "file": "Documents/list.txt", "lines": [line]});
    let export =
        |task: &Path| deskcap(&[&"export", &capturing.folder, &bundle, &"--task", &task, &"--task-end", &"milk=milk"]);
    let refusals = [
        ("REPLACE: this", line("milk"), "placeholder"),
        ("p", line("tea"), "does not pass at \"milk\""),
        ("p", json!({"kind": "file_present", "file": "Documents/list.txt"}), "doing nothing would pass"),
        ("p", line("from /home/user/Documents"), "doing nothing would pass"),
        ("p", json!({"kind": "file_absent", "file": ".config/Mousepad/lock"}), "milk is not valid"),
        (
            "p",
            json!({"kind": "line_count", "file": "Documents/list.txt", "contains": "milk", "equals": 1}),
            "near miss",
        ),
        ("p", json!({"kind": "file_present", "file": "Music/a"}), "outside the owned paths"),
        ("p", line(signature.trim()), "host or home"),
    ];
    for (prompt, check, cause) in refusals {
        let message = export(&task("milk", prompt, check)).refused("task_not_valid");
        assert!(message.contains(cause) && !bundle.exists(), "{message}");
    }
    assert!(export(&task("eggs", "p", line("eggs"))).refused("task_not_valid").contains("an end is given for"));

    let (milk, eggs) = (task("milk", "p", line("milk")), desktop.root.join("eggs.json"));
    let badly_named = deskcap(&[&"draft", &capturing.folder, &"--name", &"Add Eggs"]).refused("invalid_task");
    assert_eq!(badly_named, r#""Add Eggs" cannot be the name of a task"#);
    let drafted = deskcap(&[
        &"draft",
        &capturing.folder,
        &"--name",
        &"eggs",
        &"--prompt",
        &"Add eggs at the end.",
        &"--task-out",
        &eggs,
    ])
    .ok();
    let notes = drafted["notes"].to_string();
    assert!(notes.contains("--end-checkpoint end.") && notes.contains("can fail for: Documents/list.txt."), "{notes}");
    assert!(
        std::fs::read_to_string(&eggs).unwrap().contains("from /home/user/Documents"),
        "the draft works on the shipped form"
    );
    let report = deskcap(&[
        &"export",
        &capturing.folder,
        &bundle,
        &"--task",
        &milk,
        &"--task",
        &eggs,
        &"--task-end",
        &"milk=milk",
    ])
    .ok();
    assert!(report["limitations"].to_string().contains("unused_checkpoints"));
    let validated = report["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| json!([task["name"], task["end_checkpoint"], task["near_checkpoint"]]));
    assert_eq!(Vec::from_iter(validated), [json!(["milk", "milk", "near-milk"]), json!(["eggs", "exit", null])]);
    assert_eq!(read_json(bundle.join("deskcap.json"))["tasks"], json!([read_json(&milk), read_json(&eggs)]));
}
