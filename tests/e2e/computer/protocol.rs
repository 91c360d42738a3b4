//! What `deskcap serve` speaks, and to whom.

use super::*;
use crate::support::served::http;
use crate::support::{DESKCAP, deskcap, from_venv, run, tool, wait_for};
use std::process::Command;

#[test]
fn agentenvs_probe_passes_at_the_full_level() {
    let (served, folder) = (Served::start(&[&"--no-token"]), tempfile::tempdir().unwrap());
    let probe =
        ["-m", "agentenv_protocol.computer.conformance", served.url(), "--level", "full", "--json", "report.json"];
    tool(from_venv("python", folder.path()).args(probe).current_dir(&folder));
    let report = read_json(folder.path().join("report.json"));
    let checks = report["checks"].as_array().unwrap_or_else(|| panic!("{report}"));
    let unmet: Vec<&Value> =
        checks.iter().filter(|check| check["status"] != "passed" && check["check"] != "P8").collect();
    assert!(unmet.is_empty() && checks.len() > 40, "{unmet:#?}");
}

#[test]
fn the_agents_token_reaches_only_screen_and_input() {
    let served = Served::spawn(Command::new(DESKCAP).args(["serve", "--allow-host", "desktop"]));
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let (_, listed) = served.request("agent_token", "POST", "/mcp", &list);
    let names: Vec<&str> =
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    let expected = "screenshot click drag scroll type key wait wait_stable windows accessibility_tree move \
        button_down button_up key_down key_up hold_key cursor_position zoom finish";
    assert_eq!(names.join(" ").replace("computer_", ""), expected);
    assert_eq!(served.request("name", "POST", "/mcp", &list).0, 401);
    for (method, path) in [
        ("GET", "/.well-known/agent-env.json"),
        ("GET", "/ready"),
        ("POST", "/agentenv"),
        ("POST", "/grade"),
        ("POST", "/reset"),
        ("POST", "/launch"),
        ("POST", "/exec"),
        ("POST", "/spaces"),
    ] {
        assert_eq!(served.request("agent_token", method, path, &json!({})).0, 401, "{path}");
        assert_eq!(http(served.url(), method, path, &[], b"{}").0, 401, "{path}");
    }
    let (status, card) = served.request("token", "GET", "/.well-known/agent-env.json", &json!({}));
    assert!(status == 200 && !card.to_string().contains("computer-exec"), "{card}");
    assert_eq!(served.request("token", "POST", "/exec", &json!({"argv": ["true"]})).0, 403);

    assert_eq!(http(served.url(), "GET", "/grade", &[], b"").0, 401);
    for (method, path, body, expected, cause) in [
        ("GET", "/grade", json!({}), 405, "/grade takes no GET"),
        ("POST", "/health", json!({}), 405, "/health takes no POST"),
        ("POST", "/score", json!({}), 404, "no route /score"),
        ("POST", "/grade", json!({"settle_ms": "0"}), 400, "settle_ms: invalid type"),
    ] {
        let (status, answer) = served.request("token", method, path, &body);
        assert!(status == expected && answer["error"]["message"].as_str().unwrap().contains(cause), "{answer}");
    }

    for (header, value, status) in [
        ("Host", "desktop:8000", 200),
        ("Host", "localhost", 200),
        ("Host", "rebound.example", 403),
        ("Host", "localhost.example", 403),
        ("Origin", served.url(), 200),
        ("Origin", "http://localhost:1", 403),
        ("Origin", "null", 403),
    ] {
        assert_eq!(http(served.url(), "GET", "/health", &[(header, value)], b"").0, status, "{header}: {value}");
    }
}

#[test]
fn health_is_answered_while_a_long_action_runs() {
    let served = Served::start(&[]);
    let sleeps =
        |(pid, _): &(u32, String)| std::fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"sleep\n");
    std::thread::scope(|scope| {
        let long = scope.spawn(|| served.post("/exec", json!({"argv": ["sleep", "1000"], "timeout_s": 1000})));
        let (pid, _) = wait_for("the command", || served.processes().into_iter().find(sleeps));
        assert_eq!(http(served.url(), "GET", "/health", &[], b"").0, 200);
        tool(Command::new("sh").args(["-c", &format!("kill {pid}")]));
        assert_eq!(long.join().unwrap()["exit_code"], -15);
    });
}

#[test]
fn what_cannot_be_served_is_refused_with_its_cause() {
    assert!(deskcap(&[&"serve", &"--no-token", &"--listen", &"0.0.0.0:0"]).refused("usage").contains("--no-token"));
    deskcap(&[&"serve", &"--screen", &"0x0"]).refused("invalid_argument");
    deskcap(&[&"serve", &"--backend", &"here"]).refused("usage");
    assert!(deskcap(&[&"serve", &"--backend=foo"]).refused("usage").contains("auto, local or docker"));
    for command in ["serve", "studio"] {
        let said = deskcap(&[&command, &"--desktop-entry=nedit", &"--install=nedit"]).refused("usage");
        assert!(said.contains(r#"no JSON object; write it as '{"kind""#), "{said}");
    }
    deskcap(&[&"serve", &project("docs")]).refused("not_a_bundle");
    let misspelt = deskcap(&[&"serve", &"--desktop-entry", &"mousepad"]);
    misspelt.refused("desktop_entry_not_found");
    assert!(misspelt.stderr.contains("org.xfce.mousepad"), "{misspelt:?}");
    let said = deskcap(&[&"serve", &Exported::editor("exit").folder()]).refused("launch_failed");
    assert!(said.contains("status 1") && said.contains("the licence file is missing"), "{said}");
    let without_tools = run(Command::new(DESKCAP).arg("serve").env("PATH", "/nonexistent"));
    assert!(without_tools.status == 3 && without_tools.stderr.contains("install bubblewrap"), "{without_tools:?}");

    let exported = Exported::mousepad();
    write(exported.folder().join("envs/mousepad/seed").join(LIST), "altered");
    deskcap(&[&"serve", &exported.folder()]).refused("damaged_bundle");
    write(exported.folder().join("deskcap.json"), r#"{"format_version": 99}"#);
    deskcap(&[&"serve", &exported.folder()]).refused("newer_format");
}

#[test]
fn the_data_plane_gets_adds_and_resets_the_owned_paths() {
    let exported = Exported::mousepad();
    let served = exported.serve();
    let state = || {
        served.data("data/get", json!({}))["result"]["parts"].as_array().unwrap().last().unwrap()["data"]["state"]
            .clone()
    };
    assert_eq!(state()[LIST]["view"]["lines"], json!(["milk"]), "{}", state());

    assert_eq!(served.add("elsewhere.txt", "x")["error"]["data"]["code"], "add_failed");
    assert_eq!(served.data("data/add", json!({"parts": []}))["error"]["code"], -32602);
    assert_eq!(served.data("data/list", json!({}))["error"]["code"], -32601);
    assert_eq!(served.add(LIST, "eggs\n")["result"], json!({}));
    served.append_and_save("ham");
    assert_eq!(state()[LIST]["view"]["lines"], json!(["eggs", "ham"]), "the application reopened the added file");
    assert_eq!(served.data("data/reset", json!({}))["result"], json!({}));
    assert_eq!(state()[LIST]["view"]["lines"], json!(["milk"]));
}

#[test]
fn a_withheld_file_arrives_by_copy_or_variable_and_is_never_served() {
    let made = Made::new().file("Documents/session", "secret").with(|record| {
        record.application.command = ["mousepad".into()].into();
        record.session.window_match.as_mut().unwrap().class = "Mousepad".into();
    });
    let export = ["export", "capture", "bundle", "--withhold-path=Documents/session", "--withheld-copy=copy"];
    let report = made.deskcap(&export).ok();
    let variable = report["withheld_files"][0]["variable"].as_str().unwrap();
    assert!(made.deskcap(&["serve", "bundle"]).refused("withhold").contains(variable));
    assert!(
        made.deskcap(&["serve", "bundle", "--withheld-copy=capture"]).refused("withhold").contains("capture lacks")
    );
    made.deskcap(&["serve", "--withheld-copy=copy"]).refused("usage");
    let served = Served::start(&[&made.path("bundle"), &"--withheld-copy", &made.path("copy")]);
    served.post("/reset", json!({"launch": false}));
    assert_eq!(served.sh("cat Documents/session"), "secret");
    let served =
        Served::spawn(made.command(DESKCAP).args(["serve", "bundle", "--allow-exec"]).env(variable, "Z2l2ZW4="));
    assert_eq!(served.sh("cat Documents/session"), "given");
    assert!(!served.data("data/get", json!({})).to_string().contains("session"));
}
