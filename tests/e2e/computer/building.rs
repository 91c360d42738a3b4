//! `deskcap mcp`: order, cancellation and the capture's steps.

use super::*;
use crate::support::mcp::{Mcp, mousepad_request};
use crate::support::{deskcap, tool, wait_for};
use std::process::Command;

fn act(mcp: &mut Mcp, id: &str, mut arguments: Value) -> u64 {
    arguments["computer_id"] = id.into();
    let meta = json!({"progressToken": "waiting"});
    mcp.send("tools/call", json!({"name": "act_on_build_computer", "arguments": arguments, "_meta": meta}))
}

#[test]
fn calls_on_one_computer_keep_their_order_and_computers_run_side_by_side() {
    let mut mcp = Mcp::start();
    let (first, second) = (mcp.computer(mousepad_request()).id, mcp.computer(mousepad_request()).id);
    let long = act(&mut mcp, &first, json!({"action": "wait", "ms": 300_000}));
    let queued: Vec<u64> = (0..40).map(|_| act(&mut mcp, &first, json!({"action": "windows"}))).collect();
    let other = act(&mut mcp, &second, json!({"action": "windows"}));
    assert_eq!(mcp.receive(|message| message["id"].is_u64())["id"], other);
    assert_eq!(
        mcp.receive(|message| message["method"] == "notifications/progress")["params"]["progressToken"],
        "waiting"
    );

    mcp.notify("notifications/cancelled", json!({"requestId": long}));
    for _ in &queued {
        let answer = mcp.receive(|message| message["id"].as_u64().is_some_and(|id| id > long));
        assert_eq!(answer["result"]["structuredContent"]["action_index"], answer["id"].as_u64().unwrap() - long + 1);
    }

    let cut = [json!({"action": "wait", "ms": 300_000}), json!({"action": "windows"})]
        .map(|call| act(&mut mcp, &second, call));
    let close = json!({"name": "close_build_computer", "arguments": {"computer_id": second}});
    mcp.send("tools/call", close.clone());
    for _ in 0..3 {
        let answer = mcp.receive(|message| message["id"].is_u64());
        assert_eq!(answer["result"]["isError"] == true, cut.contains(&answer["id"].as_u64().unwrap()), "{answer}");
    }
    assert_eq!(mcp.request("tools/call", close)["structuredContent"]["teardown"], "local");

    let processes = descendants(mcp.process.0.id());
    assert!(!processes.is_empty());
    drop(mcp.process.0.stdin.take());
    assert!(mcp.process.0.wait().unwrap().success());
    assert!(!processes.iter().any(is_running), "the end of the server closes its computers");
}

#[test]
fn a_step_out_of_turn_or_a_wrong_argument_is_refused_before_anything_is_sent() {
    let mut mcp = Mcp::start();
    mcp.call("act_on_build_computer", json!({"computer_id": "c9", "action": "wait"}), Some("unknown_computer"));
    let mut computer = mcp.computer(mousepad_request());
    assert_eq!(computer.act("windows", json!({}))["windows"], json!([]), "the application is not open yet");
    assert_eq!(computer.started["ready"], false);
    for (code, arguments) in [
        ("invalid_argument", json!({"action": "wait", "text": "x"})),
        ("invalid_argument", json!({"action": "fly"})),
        ("invalid_argument", json!({"action": "key", "keys": ["ctrl+Frob"]})),
        ("invalid_argument", json!({"action": "screenshot", "quality": 50})),
        ("out_of_bounds", json!({"action": "drag", "path": [[0, 0], [1280, 0]]})),
        ("unsupported", json!({"action": "reset"})),
        ("out_of_order", json!({"action": "pause_recording"})),
    ] {
        computer.refused(code, "act_on_build_computer", arguments);
    }
    let unknown = json!({"computer_id": computer.id, "action": "restart"});
    let hint = computer.mcp.call("act_on_build_computer", unknown, Some("invalid_argument"))["hint"].take();
    assert!(["click", "reset"].iter().all(|action| hint.as_str().unwrap().contains(action)), "{hint}");
    computer.refused("out_of_order", "mark_build_checkpoint", json!({"name": "seed"}));
    computer.refused("out_of_order", "export_build_environment", json!({"directory": "/nonexistent"}));
    computer.act("launch", json!({}));
    computer.call("start_build_capture", json!({}));
    computer.refused("invalid_name", "mark_build_checkpoint", json!({"name": "a\nstop"}));
    computer.refused("invalid_name", "mark_build_checkpoint", json!({"name": "stop"}));
    computer.mark("seed");
    let spelled_out = "one\u{2028}two";
    computer.mark(spelled_out);
    computer.key("ctrl+q");
    wait_for("Mousepad to quit", || (computer.act("windows", json!({}))["windows"] == json!([])).then_some(()));
    assert!(computer.refused("out_of_order", "start_build_capture", json!({})).contains("has quit"));
    let stopped = computer.call("stop_build_capture", json!({}));
    assert_eq!(stopped["checkpoints"], json!(["baseline", "seed", spelled_out, "exit"]));
    assert_eq!(computer.act("launch", json!({}))["summary"], "Launched: the application's main window is open.");

    let misspelt = json!({"source": {"kind": "request", "desktop_entry": "mousepad"}, "backend": "local"});
    let hint = mcp.call("start_build_computer", misspelt, Some("desktop_entry_not_found"))["hint"].take();
    assert_eq!(hint, "The closest installed id is org.xfce.mousepad.");
    let mut request = mousepad_request();
    request["arguments"] = json!(["--no-such-flag"]);
    let said = mcp.computer(request).refused("launch_failed", "start_build_capture", json!({}));
    assert!(said.contains("status 1") && said.contains("no-such-flag"), "{said}");
}

#[test]
fn a_capture_keeps_its_actions_whole_but_none_of_a_sign_in_and_each_step_can_be_asked_again() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let (capture, bundle) = (folder.path().join("capture"), folder.path().join("bundle"));
    let mut computer = mcp.computer(mousepad_request());
    let mut twice = |tool: &str, arguments: Value| {
        let answers =
            [0, 1].map(|_| computer.call(tool, arguments.clone())).map(|mut answer| (answer["frame"].take(), answer).1);
        assert_eq!(answers[0], answers[1], "{tool}");
    };
    twice("start_build_capture", json!({"directory": capture}));
    twice("record_build_consent", json!({"kind": "seed_sign_in", "statement": "Ship it."}));
    twice("mark_build_checkpoint", json!({"name": "seed"}));

    computer.act("pause_recording", json!({}));
    computer.type_text("hunter2");
    computer.act("key", json!({"keys": ["BackSpace"], "repeat": 7}));
    computer.act("resume_recording", json!({}));
    let long = "a long line ".repeat(100) + "ends";
    computer.append_and_save(&long);
    computer.refused("invalid_name", "mark_build_checkpoint", json!({"name": "seed"}));
    computer.mark("end");
    let stop = json!({"prompt": "Add the long line and save."});
    let stopped = computer.call("stop_build_capture", stop.clone());
    assert_eq!(computer.call("stop_build_capture", stop), stopped);
    assert_eq!(stopped["checkpoints"], json!(["baseline", "seed", "end", "stop", "exit"]));
    let report = computer.call("export_build_environment", json!({"directory": bundle}));
    assert_eq!(computer.call("export_build_environment", json!({"directory": bundle})), report);
    assert_eq!(report["synthetic_seed"], true);
    computer.refused("output_not_empty", "export_build_environment", json!({"directory": bundle, "name": "another"}));
    assert_eq!(std::fs::read_to_string(bundle.join("consent.json")).unwrap().matches("Ship it.").count(), 1);
    computer.call("close_build_computer", json!({}));

    let shown = read_json(capture.join("demonstration.json"));
    assert_eq!((&shown["steps"][1]["text"], &shown["gaps"]), (&json!(long), &json!([0])));
    assert!(capture.join(shown["steps"][2]["screen"].as_str().unwrap()).is_file());
    assert_eq!(tool(Command::new("sh").args(["-c", "grep -rl hunter2 .; true"]).current_dir(&folder)), "");
    deskcap(&[&"state", &capture]).ok();
    wait_for("the computer to be gone", || descendants(mcp.process.0.id()).is_empty().then_some(()));
}
