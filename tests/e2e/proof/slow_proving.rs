//! Right tasks, wrong tasks and wrong demonstrations, each tried on fresh computers.

use super::*;
use crate::support::desktop::Owned;
use crate::support::{DESKCAP, wait_for};
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// The proof of the bundle's only task, which must end with `status`.
#[track_caller]
fn prove(bundle: &Path, status: i32) -> Value {
    let ran = deskcap(&[&"prove", &bundle]);
    assert_eq!(ran.status, status, "{ran:?}");
    assert_eq!(ran.json(), read_json(bundle.join("proof.json")));
    ran.json()["tasks"][0].take()
}

fn outcomes<'a>(proof: &'a Value, kind: &str) -> Vec<&'a str> {
    let attempts = proof["attempts"].as_array().unwrap().iter().filter(|attempt| attempt["kind"] == kind);
    attempts.map(|attempt| attempt["outcome"].as_str().unwrap()).collect()
}

#[test]
fn a_drafted_task_is_proven_and_one_that_asks_only_for_the_new_file_is_too_weak() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    computer.key("ctrl+End");
    computer.type_text("buy quince");
    computer.key("ctrl+shift+s");
    computer.await_title(|title| title == "Save As");
    computer.act("wait_stable", json!({"quiet_ms": 1000}));
    computer.type_text("shopping\n");
    computer.await_title(|title| title.contains("shopping.txt"));
    // After the save, and of no consequence.
    computer.key("ctrl+Home");
    computer.key("ctrl+End");
    let draft = drafted(&mut computer, "Add \"buy quince\" at the end of todo.txt, and save it as shopping.txt.");
    assert_eq!(note_codes(&draft)[0], "calibrated", "{draft}");

    let bundle = exported(&mut computer, folder.path().join("drafted"), None);
    let proof = prove(&bundle, 0);
    let counts = &proof["counts"];
    assert_eq!(
        [&counts["replays_passed"], &counts["nothing_fails"], &counts["reset_restores"]],
        [&json!(2), &json!(true), &json!(true)]
    );
    assert_eq!([outcomes(&proof, "typo"), outcomes(&proof, "detour")], [["failed"], ["passed"]], "{proof}");
    // Without the dialog nothing is saved, which is no catch.
    assert_eq!(
        (outcomes(&proof, "step_dropped"), &counts["wrong_caught"]),
        (vec!["saved_nothing"], &json!(1)),
        "{proof}"
    );
    assert!(
        counts["wrong_states"].as_u64() > Some(5) && counts["wrong_states"] == counts["wrong_states_caught"],
        "{counts}"
    );
    let readme = std::fs::read_to_string(bundle.join("README.md")).unwrap();
    assert!(
        readme.contains("| `add` | proven | 2 of 2 | 2 of 2 | 1 of 1 |") && !readme.contains("proven yet"),
        "{readme}"
    );

    let only_present = json!([{"id": "there", "kind": "file_present", "file": "Documents/shopping.txt"}]);
    let proof = prove(&exported(&mut computer, folder.path().join("weak"), Some(only_present)), 1);
    assert_eq!(outcomes(&proof, "typo"), ["passed"]);
    let reason = proof["reasons"][0].as_str().unwrap();
    assert!(["too weak", "buy qvince", "buy quince"].iter().all(|part| reason.contains(part)), "{reason}");
}

#[test]
fn a_replay_shows_that_a_task_that_pins_the_time_of_its_save_is_too_strict() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let (path, seed) = ("Documents/budget.gnumeric", project("fixtures/corpus/gnumeric-cell/seed"));
    let request = json!({"kind": "request", "desktop_entry": "gnumeric", "arguments": [path],
                         "files": [{"path": path, "from": seed.join(path)}]});
    let mut computer = capturing(&mut mcp, request, folder.path());
    computer.type_text("1250\n");
    computer.await_title(|title| title.starts_with('*'));
    computer.key("ctrl+s");
    computer.await_title(|title| !title.starts_with('*'));
    let draft = drafted(&mut computer, "Put 1250 into the selected cell of budget.gnumeric and save.");
    assert_eq!(note_codes(&draft)[0], "calibrated", "{draft}");

    let state = deskcap(&[&"state", &folder.path().join("capture")]).ok();
    let saved = &crate::state::of_path(&state, path)["versions"].as_array().unwrap().last().unwrap()["view"];
    let pointer = "/root/children/2/children/0/children/0";
    let time = saved.pointer(pointer).filter(|own| own["name"] == "dc:date").unwrap()["children"][0].as_str().unwrap();
    let pinned = json!([{"id": "saved-at", "kind": "text_equals", "file": path, "pointer": pointer, "value": time}]);
    let proof = prove(&exported(&mut computer, folder.path().join("strict"), Some(pinned)), 1);
    assert_eq!((outcomes(&proof, "replay"), &proof["counts"]["wrong_attempts"]), (vec!["failed"; 2], &json!(0)));
    let reason = proof["reasons"][0].as_str().unwrap();
    assert!(["too strict", "saved-at", time].iter().all(|part| reason.contains(part)), "{reason}");
}

#[test]
fn a_replay_names_the_step_at_which_it_diverged_and_the_draft_goes_without_it() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    computer.key("ctrl+End");
    computer.act("pause_recording", json!({}));
    computer.key("alt+f");
    computer.act("wait_stable", json!({"quiet_ms": 1000}));
    computer.act("resume_recording", json!({}));
    computer.key("Escape");
    computer.act("wait_stable", json!({}));
    computer.append_and_save("buy quince");
    let draft = drafted(&mut computer, PROMPT);
    assert_eq!(note_codes(&draft)[0], "not_calibrated");
    assert!(
        draft["notes"][0]["message"]
            .as_str()
            .unwrap()
            .contains("step 2 of 5 (Press Escape): it was made with a menu open"),
        "{draft}"
    );

    let proof = prove(&exported(&mut computer, folder.path().join("bundle"), None), 1);
    assert_eq!(outcomes(&proof, "replay"), ["diverged"; 2]);
    for screen in ["screenshot", "recorded_screenshot"] {
        assert!(folder.path().join("bundle").join(proof["attempts"][1][screen].as_str().unwrap()).is_file());
    }
    assert!(proof["reasons"][0].as_str().unwrap().contains("step 2 of 5"), "{proof}");
}

#[test]
fn a_replay_does_the_task_for_a_witness_and_a_computer_that_dies_is_never_a_catch() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = capturing(&mut mcp, mousepad_request(), folder.path());
    computer.append_and_save("buy quince");
    drafted(&mut computer, PROMPT);
    let bundle = exported(&mut computer, folder.path().join("bundle"), None);
    computer.refused("out_of_order", "act_on_build_computer", json!({"action": "replay"}));
    let mut fresh = mcp.computer(json!({"kind": "bundle", "path": bundle}));
    fresh.call("check_build_task", json!({"stage": "seed"}));
    assert_eq!(fresh.act("replay", json!({"task": "add"}))["summary"], "Replayed 3 steps.");
    assert_eq!(fresh.call("check_build_task", json!({"stage": "after_edit"}))["result"], "passed");
    drop(mcp);

    let mut command = Command::new(DESKCAP);
    let mut proving = Owned::spawn(command.arg("prove").arg(&bundle).stdout(Stdio::null()).stderr(Stdio::piped()));
    let mut progress = BufReader::new(proving.0.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("first computer has started")));
    let status = wait_for("the proof to end", || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", proving.0.id())).unwrap().flatten();
        for children in threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()) {
            // The first process inside, since a sandbox that is killed while it starts leaves that one waiting.
            for sandbox in children.split_whitespace() {
                let inside = std::fs::read_to_string(format!("/proc/{sandbox}/task/{sandbox}/children"));
                if let Some(first) = inside.ok().and_then(|pid| Pid::from_raw(pid.trim().parse::<i32>().ok()?)) {
                    let _ = kill_process(first, Signal::KILL);
                }
            }
        }
        proving.0.try_wait().unwrap()
    });
    let proof = read_json(bundle.join("proof.json"));
    assert_eq!((status.code(), &proof["verdict"]), (Some(3), &json!("undecided")), "{proof}");
    assert_eq!(proof["tasks"][0]["counts"]["wrong_caught"], 0);
}
