//! Replays on a screen that is not the recorded one, and going back to the seed through MCP.

use super::*;
use crate::support::wait_for;

/// Clicks on the control of this name, or only points at it.
fn aim(computer: &mut Building<'_>, action: &str, name: &str) {
    let bounds = wait_for(name, || {
        let tree = computer.act("accessibility_tree", json!({"max_nodes": 5000}));
        let is_named = |node: &&Value| node["name"].as_str().unwrap().trim() == name && node["bounds"].is_object();
        tree["nodes"].as_array().unwrap().iter().rfind(is_named).map(|node| node["bounds"].clone())
    });
    let middle = |start: &str, length: &str| bounds[start].as_i64().unwrap() + bounds[length].as_i64().unwrap() / 2;
    computer.act(action, json!({"x": middle("x", "width"), "y": middle("y", "height")}));
    computer.act("wait_stable", json!({"quiet_ms": 700}));
}

#[test]
fn a_replay_finds_its_menus_and_its_dialog_on_another_screen() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    aim(&mut computer, "click", "Document");
    aim(&mut computer, "move", "Line Ending");
    aim(&mut computer, "click", "DOS / Windows (CR LF)");
    computer.key("ctrl+shift+s");
    computer.await_title(|title| title == "Save As");
    computer.act("wait_stable", json!({"quiet_ms": 1000}));
    computer.type_text("windows");
    aim(&mut computer, "click", "Save");
    computer.await_title(|title| title.contains("windows.txt"));
    let steps = computer.act("steps", json!({}))["steps"].take();
    let words = [0, 1, 5].map(|at| steps[at].as_str().unwrap());
    assert_eq!(words, ["Click Document", "Point at Line Ending in the menu", "Click Save in the Save As dialog"]);
    drafted(&mut computer, "Save todo.txt as windows.txt, with Windows line endings.");
    let bundle = exported(&mut computer, folder.path().join("bundle"), None);
    assert_eq!(read_json(bundle.join("demonstrations/add/trajectory.json"))["steps"][6]["message"], words[2]);

    let source = json!({"kind": "bundle", "path": bundle});
    let mut larger = mcp.computer_with(json!({"source": source, "width": 1700, "height": 1100}));
    assert_eq!(larger.act("replay", json!({}))["summary"], "Replayed 6 steps.");
    assert_eq!(larger.call("check_build_task", json!({}))["result"], "passed");
}

#[test]
fn a_question_that_was_answered_before_the_seed_is_answered_again() {
    let mut mcp = Mcp::start();
    let (path, settings) = ("Documents/list.xlsx", ".config/libreoffice/4/user/registrymodifications.xcu");
    let sheet = std::fs::read_dir(project("fixtures/corpus/calc-xlsx-row/seed/Documents")).unwrap().flatten();
    let sheet = sheet.map(|entry| entry.path()).find(|own| own.extension().is_some_and(|own| own == "xlsx")).unwrap();
    let files = json!([{"path": path, "from": sheet}, {"path": settings, "from": project("scripts/proof/registrymodifications.xcu")}]);
    let mut computer = mcp
        .computer(json!({"kind": "request", "desktop_entry": "libreoffice-calc", "arguments": [path], "files": files}));
    computer.call("start_build_capture", json!({}));
    computer.act("wait_stable", json!({"quiet_ms": 3000, "timeout_ms": 60_000}));
    computer.key("ctrl+s");
    computer.await_title(|title| title.contains("Confirm File Format"));
    computer.act("wait_stable", json!({"quiet_ms": 1000}));
    computer.key("Return");
    computer.act("wait_stable", json!({"quiet_ms": 2000}));
    computer.mark("seed");
    computer.type_text("Quince\n");
    computer.key("ctrl+s");
    computer.act("wait_stable", json!({"quiet_ms": 2000}));
    let draft = drafted(&mut computer, "Type \"Quince\" into the selected cell, and save.");
    assert_eq!(note_codes(&draft)[0], "calibrated", "{}", draft["notes"]);
}

#[test]
fn an_agent_mends_a_slip_shows_other_ways_and_adds_a_task() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let at = |name: &str| folder.path().join(name);
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    computer.type_text("slip");
    computer.append_and_save("buy quince");
    computer.refused("invalid_argument", "act_on_build_computer", json!({"action": "delete_step", "step": 9}));
    let mended = computer.act("delete_step", json!({"step": 1, "directory": at("mended")}));
    assert_eq!(mended["steps"], json!(["Press Ctrl+End", "Type “buy quince”", "Press Ctrl+S"]));
    let prompt = "Add the line \"buy quince\" to todo.txt, and save.";
    assert!(!drafted(&mut computer, prompt).to_string().contains("slip"));
    assert_eq!(read_json(at("capture/demonstration.json"))["steps"][0]["text"], "slip");

    // Another computer goes on with the capture.
    let mut computer = mcp.computer(mousepad_request());
    let mut attempt = |name: &str, standing: &str, text: &str| {
        computer.call("start_build_attempt", json!({"capture": at("mended"), "directory": at(name)}));
        computer.act("wait_stable", json!({"quiet_ms": 1000}));
        computer.type_text(text);
        computer.await_title(|title| title.starts_with('*'));
        computer.key("ctrl+s");
        computer.await_title(|title| !title.starts_with('*'));
        computer.call("stop_build_attempt", json!({}));
        json!({"directory": at(name), "standing": standing})
    };
    let ways = [attempt("top", "right", "buy quince\n"), attempt("pears", "wrong", "buy pears\n")];
    let further = attempt("heading", "own", "SATURDAY\n");
    let draft =
        computer.call("stop_build_capture", json!({"prompt": prompt, "name": "add", "attempts": ways}))["draft"].take();
    assert_eq!(draft["choices"][0]["pinned"], false, "{draft}");
    let heading = "Put the line \"SATURDAY\" at the top of todo.txt, and save.";
    computer.call("stop_build_capture", json!({"prompt": heading, "name": "head", "attempts": [further]}));
    computer
        .call("export_build_environment", json!({"directory": at("bundle"), "task": "add", "more_tasks": ["head"]}));
    let proof = computer.call("prove_build_bundle", json!({"bundle": at("bundle")}));
    assert_eq!((&proof["verdict"], proof["tasks"].as_array().unwrap().len()), (&json!("proven"), 2), "{proof}");
    let states = read_json(at("bundle/proof.json"))["tasks"][0]["states"].to_string();
    assert!(["right way 1", "wrong way 1"].iter().all(|words| states.contains(words)), "{states}");
}
