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
    let listed = json!({"kind": "request", "desktop_entry": "x", "files": [{"path": "a", "text": 5}]});
    for (arguments, cause) in [
        (json!({"desktop_entry": "x"}), "Put it inside source."),
        (json!({"source": listed}), "the argument source.files[0].text of"),
        (json!({"source": mousepad_request(), "backend": "local", "width": -1}), "the argument width of"),
        (json!({"source": mousepad_request(), "backend": "foo"}), "the argument backend of"),
    ] {
        let error = mcp.call("start_build_computer", arguments, Some("invalid_argument")).to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut computer = mcp.computer(mousepad_request());
    let said =
        computer.refused("invalid_argument", "act_on_build_computer", json!({"action": "click", "x": 5, "y": "5"}));
    assert!(said.starts_with("the argument y of click"), "{said}");
    assert!(
        computer.refused("invalid_argument", "check_build_task", json!({"task": "task.json"})).contains("absolute")
    );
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

#[test]
fn a_stop_decides_the_span_and_a_bundle_that_withholds_files_starts_from_their_copy() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let [bundle, copy] = ["bundle", "copy"].map(|name| folder.path().join(name));
    let token = format!("ghp_{}", "a1".repeat(18));
    let files = json!([
        {"path": "~/Documents/todo.txt", "text": "milk\n"},
        {"path": "/home/user/Documents/session.json", "text": r#"{"id": 18446744073709551617}"#},
        {"path": "Documents/real.txt", "text": token},
        {"path": "Documents/invented.txt", "text": token},
    ]);
    let mut computer = mcp.computer(
        json!({"kind": "request", "desktop_entry": "org.xfce.mousepad", "arguments": ["~/Documents/todo.txt"], "files": files}),
    );
    computer.call("start_build_capture", json!({"state_paths": ["Documents"]}));
    computer.mark("seed");
    computer.key("ctrl+End");
    computer.type_text(WANTED);
    assert_eq!(computer.mark("end")["changed_documents"], json!([]));
    computer.await_title(|title| title.starts_with('*'));
    computer.key("ctrl+s");
    computer.await_title(|title| !title.starts_with('*'));
    assert_eq!(computer.mark("saved")["changed_documents"], json!([LIST]));
    let stop = json!({"end_checkpoint": "saved", "withhold_paths": ["/home/user/Documents/session.json"]});
    let notes = computer.call("stop_build_capture", stop)["draft"]["notes"].to_string();
    assert!(notes.contains("`prompt`") && !notes.contains("--prompt"), "{notes}");
    let prompt = format!("Add the line \"{WANTED}\" to todo.txt, and save.");
    let mut stop = json!({"prompt": prompt, "withhold_paths": ["Documents/real.txt"]});
    let place = computer.call("stop_build_capture", stop.clone())["draft"]["choices"][0].take();
    stop["free"] = json!(["no-such-choice"]);
    computer.refused("unknown_choice", "stop_build_capture", stop.clone());
    stop["free"] = json!([place["id"]]);
    let freed = computer.call("stop_build_capture", stop)["draft"]["choices"][0].take();
    assert_eq!((&place["pinned"], &freed["pinned"], &freed["id"]), (&json!(true), &json!(false), &place["id"]));

    let mut export = json!({"computer_id": computer.id, "directory": bundle, "withheld_copy": copy});
    let hint = computer.mcp.call("export_build_environment", export.clone(), Some("seed_secret"))["hint"].to_string();
    assert!(hint.contains("`withhold_paths`") && hint.contains("`allow_secrets`") && !hint.contains("--"), "{hint}");
    export["withhold_paths"] = json!(["Documents/real.txt"]);
    export["allow_secrets"] = json!(["~/Documents/invented.txt"]);
    let report = computer.call("export_build_environment", export);
    let withheld: Vec<&Value> = report["withheld_files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(withheld, ["Documents/real.txt", "Documents/session.json"]);
    assert_eq!(report["checkpoints"], json!({"seed": "seed", "end": "saved"}));
    computer.call("close_build_computer", json!({}));

    let mut source = json!({"kind": "bundle", "path": bundle});
    let hint = mcp.call("start_build_computer", json!({"source": source}), Some("withhold"))["hint"].to_string();
    assert!(hint.contains("`withheld_copy`"), "{hint}");
    deskcap(&[&"prove", &bundle, &"--withheld-copy", &folder.path()]).refused("withhold");
    source["withheld_copy"] = json!(copy);
    let exact = r#"{"name": "id", "prompt": "Keep it.", "checks": [
        {"kind": "value_equals", "file": "Documents/session.json", "pointer": "/id", "value": 18446744073709551617}]}"#;
    assert_eq!(mcp.computer(source).call("check_build_task", json!({"task": exact}))["result"], "passed");
}

#[test]
fn closing_a_computer_keeps_a_capture_that_has_a_directory() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = mcp.computer(mousepad_request());
    computer.call("start_build_capture", json!({"directory": folder.path()}));
    computer.append_and_save(WANTED);
    computer.call("close_build_computer", json!({}));
    assert!(deskcap(&[&"state", &folder.path()]).ok().to_string().contains(WANTED));
}

#[test]
fn a_profile_that_the_request_brings_is_shipped_whatever_its_folder_is_called() {
    let (mut mcp, folder, mut request) = (Mcp::start(), tempfile::tempdir().unwrap(), mousepad_request());
    let profile = ".config/maker/editor/default/words.txt";
    request["files"].as_array_mut().unwrap().push(json!({"path": profile, "text": "quince"}));
    let mut computer = mcp.computer(request);
    computer.call("start_build_capture", json!({}));
    computer.mark("seed");
    computer.append_and_save(WANTED);
    computer.mark("end");
    computer.call("stop_build_capture", json!({"prompt": "Add \"buy quince\" to todo.txt."}));
    computer.call("export_build_environment", json!({"directory": folder.path().join("bundle")}));
    assert_eq!(Served::start(&[&folder.path().join("bundle")]).sh(&format!("cat {profile}")), "quince");
}
