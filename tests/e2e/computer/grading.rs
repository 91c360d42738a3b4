//! Grading a live computer, and its traps.

use super::*;
use crate::support::{from_venv, tool, wait_for};
use rustix::process::{Pid, Signal, kill_process};

#[test]
fn a_save_on_a_timer_after_the_last_key_is_waited_for() {
    let served = Exported::editor("timer").serve();
    served.tool("wait_stable", json!({}));
    served.type_text(WANTED);
    let graded = served.post("/grade", json!({}));
    assert_eq!((&graded["reward"], &graded["settled"]), (&json!(1), &json!(true)), "{graded}");

    served.sh("while :; do echo >>Documents/log; sleep 0.02; done &");
    let graded = served.post("/grade", json!({"settle_ms": 1000}));
    assert_eq!((&graded["reward"], &graded["settled"]), (&json!(1), &json!(false)), "{graded}");
}

#[test]
fn an_application_that_is_behind_with_its_keys_is_waited_for() {
    let served = Exported::mousepad().serve();
    served.keys(&["Control", "End"]);
    served.type_text(WANTED);
    served.window(|title| title.starts_with('*'));
    // As on a machine that has no processor for it for a while.
    served.signal_inside("mousepad", "STOP");
    served.keys(&["Control", "s"]);
    served.sh("(sleep 2; kill -CONT $(pidof mousepad)) &");
    assert_eq!(served.grade_now()["reward"], 1);
}

#[test]
fn doing_nothing_fails_and_grading_disturbs_nothing() {
    let exported = Exported::mousepad();
    let served = exported.serve();
    assert_eq!(served.grade_now()["result"], "failed");
    served.keys(&["Control", "End"]);
    served.type_text(WANTED);
    let look = || {
        served.tool("wait_stable", json!({}));
        (served.sh("find Documents -printf '%p %i %s %T@ %C@\\n'"), served.tool("windows", json!({})))
    };
    let before = look();
    assert_eq!(served.grade_now()["reward"], 0, "what is not saved does not count");
    assert_eq!(look(), before);
    served.keys(&["Control", "s"]);
    assert_eq!(served.post("/grade", json!({}))["reward"], 1, "the unsaved text was still there");
}

#[test]
fn a_check_asks_what_its_task_says_and_coerces_nothing() {
    let served = Served::start(&[]);
    let grade = |check: Value| {
        let task = json!({"version": 1, "name": "t", "prompt": "Do it.", "checks": [check]});
        served.post("/grade", json!({"task_json": task.to_string(), "settle_ms": 0}))["reward"].take()
    };
    let equals =
        |value: Value| json!({"id": "c", "kind": "value_equals", "file": "s.json", "pointer": "/size", "value": value});
    served.add("s.json", "{}");
    for missing in [json!(null), json!(0), json!(""), json!(false)] {
        assert_eq!(grade(equals(missing)), 0);
    }
    served.add("s.json", "{\n \"other\": 1, \"size\": 4.0 }");
    assert_eq!(grade(equals(json!(4))), 1, "neither the layout nor another key matters");
    let whole = json!({"name": "t", "prompt": "Do it.", "checks": [equals(json!(4))]});
    assert_eq!(served.post("/grade", json!({"task_json": whole, "settle_ms": 0}))["reward"], 1);
}

#[test]
fn a_fault_of_the_harness_is_never_a_zero() {
    let exported = Exported::mousepad();
    let served = exported.serve();
    served.sh("chmod 0 Documents/todo.txt");
    let graded = served.grade_now();
    assert_eq!((&graded["result"], &graded["reward"]), (&json!("undecided"), &Value::Null), "in a task of format 1");

    served.post("/reset", json!({}));
    served.signal_inside("openbox", "KILL");
    wait_for("a grade to be refused", || {
        (served.request("token", "POST", "/grade", &json!({"settle_ms": 0})).0 == 503).then_some(())
    });

    let processes = served.processes();
    // The first is bubblewrap, and the second the resident.
    kill_process(Pid::from_raw(processes[1].0 as i32).unwrap(), Signal::KILL).unwrap();
    wait_for("the computer to end", || (!processes.iter().any(is_running)).then_some(()));
    let (status, answer) = served.request("token", "POST", "/grade", &json!({}));
    assert_eq!((status, &answer["error"]["code"]), (503, &json!("device_unavailable")));
    assert_eq!(served.post("/reset", json!({}))["ready"], true);
}

#[test]
fn an_application_that_eats_memory_ends_only_its_own_episode() {
    let (greedy, modest) = (Exported::editor("greedy"), Exported::mousepad());
    let pool = Served::start(&[&greedy.folder(), &modest.folder(), &"--memory-mb", &"400", &"--spares", &"0"]);
    let tasks = pool.request("token", "GET", "/tasks", &json!({})).1["tasks"].take();
    let [greedy, modest] = [greedy.folder(), modest.folder()].map(|folder| {
        let task = tasks.as_array().unwrap().iter().find(|own| own["bundle"] == json!(folder)).unwrap();
        pool.post("/episodes", json!({"task": task["name"], "observe": {}}))["path"].as_str().unwrap().to_owned()
    });
    let step = |episode: &str, action: Value| pool.post(&format!("{episode}/step"), json!({"actions": [action]}));
    step(&modest, json!({"action": "key", "keys": "ctrl+End"}));
    step(&modest, json!({"action": "type", "text": WANTED}));
    step(&greedy, json!({"action": "key", "keys": "Return"}));
    wait_for("the editor to be ended", || {
        (step(&greedy, json!({"action": "windows"}))["results"][0]["windows"] == json!([])).then_some(())
    });
    step(&modest, json!({"action": "key", "keys": "ctrl+s"}));
    let rewards = [&greedy, &modest].map(|own| step(own, json!({"action": "finish"}))["grade"]["reward"].take());
    assert_eq!(rewards, [0, 1]);
    assert_eq!(pool.post(&format!("{greedy}/reset"), json!({}))["ready"], true);
}

#[test]
fn an_agent_that_spoils_its_document_keeps_its_zero_and_a_part_done_scores() {
    let served = Served::start(&[]);
    let goal = |name: &str| json!({"part": name, "kind": "lines_present", "file": name, "lines": ["done"]});
    let parts = json!([{"id": "a"}, {"id": "b"}]);
    let task = json!({"version": 2, "name": "t", "prompt": "Do it.", "parts": parts, "checks": [goal("a"), goal("b")]});
    served.add("a", "done\n");
    for spoiling in ["true", "echo done >b; chmod 0 b", "rm -f b; truncate -s 3G b", "rm b; mkfifo b"] {
        served.sh(spoiling);
        let graded = served.post("/grade", json!({"task_json": task, "settle_ms": 0}));
        assert_eq!((&graded["reward"], &graded["score"]), (&json!(0), &json!(0.5)), "{spoiling}: {graded}");
    }
}

#[test]
fn a_verifier_that_fails_leaves_no_earlier_reward() {
    let made = Made::new();
    write(made.path("task.json"), task().to_string());
    let earlier = write(made.path("logs/reward.json"), r#"{"reward": 1}"#);
    let ran = made.deskcap(&["reward", "task.json", "--state", "absent.tar", "--into", "logs"]);
    assert!(ran.status >= 2 && !earlier.exists(), "{ran:?}");
}

#[test]
fn an_application_that_did_not_launch_leaves_no_grade() {
    let served = Exported::editor("timer").serve();
    served.sh("rm Documents/editor.py");
    let (status, answer) = served.request("token", "POST", "/launch", &json!({}));
    assert_eq!((status, &answer["error"]["applied"]), (503, &json!("unknown")));
    assert_eq!(served.request("token", "POST", "/grade", &json!({"settle_ms": 0})).0, 503);
    served.post("/reset", json!({}));
    assert_eq!(served.grade_now()["reward"], 0);
}

#[test]
fn a_bundles_own_verifier_grades_a_served_computer() {
    let exported = Exported::mousepad();
    let served = Served::start(&[&exported.folder(), &"--no-token"]);
    served.append_and_save(WANTED);
    let script =
        "import asyncio, sys, verify; print([row['result'] for row in asyncio.run(verify.verify(sys.argv[1]))])";
    let mut python = from_venv("python", &exported.0.path(""));
    python
        .args(["-c", script, &format!("{}/mcp", served.url())])
        .current_dir(exported.folder().join("artifacts/add-line-check"));
    assert_eq!(tool(&mut python), "[True]\n");
}
