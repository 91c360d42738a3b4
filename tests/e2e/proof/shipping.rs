//! What of a demonstration reaches a bundle, and where.

use super::*;
use deskcap_core::files::Files;
use deskcap_readers::files::Folder;

fn files_holding(bundle: &Path, wanted: &[u8]) -> Vec<String> {
    let files = Folder::open(bundle).unwrap();
    let holds = |path: &String| files.bytes(path).unwrap().unwrap().windows(wanted.len()).any(|part| part == wanted);
    files.paths().into_iter().filter(|path| !path.contains("/bin/deskcap-")).filter(holds).collect()
}

#[test]
fn only_the_steps_of_the_task_ship_and_none_reaches_the_agents_computer() {
    let (mut mcp, folder) = (Mcp::start(), tempfile::tempdir().unwrap());
    let mut computer = mcp.computer(mousepad_request());
    computer.call("start_build_capture", json!({"directory": folder.path().join("capture")}));
    let type_and_erase = |computer: &mut Building<'_>, text: &str| {
        computer.type_text(text);
        computer.act("wait_stable", json!({}));
        computer.act("key", json!({"keys": ["BackSpace"], "repeat": text.len()}));
    };
    type_and_erase(&mut computer, "too-early");
    computer.mark("seed");
    computer.mark("sign-in");
    type_and_erase(&mut computer, "hunter2");
    computer.mark("signed-in");
    computer.append_and_save("buy quince");
    computer.mark("end");
    type_and_erase(&mut computer, &format!("ghp_{}", "a1".repeat(18)));
    computer.mark("late");
    let stop = json!({"prompt": PROMPT, "name": "add", "withhold_from": "sign-in", "withhold_to": "signed-in"});
    computer.call("stop_build_capture", stop);

    let bundle = folder.path().join("bundle");
    // The sign-in is not named again, and is still withheld.
    computer.call("export_build_environment", json!({"directory": bundle}));
    assert_eq!(read_json(bundle.join("deskcap.json"))["demonstrations"], json!({"add": "demonstrations/add"}));
    let shown = read_json(bundle.join("demonstrations/add/demonstration.json"));
    let actions: Vec<&Value> = shown["steps"].as_array().unwrap().iter().map(|step| &step["action"]).collect();
    assert_eq!(actions, ["key", "type", "key"]);
    assert!(files_holding(&bundle, b"buy quince").iter().all(|path| !path.starts_with("envs/")));
    let whole = read_json(folder.path().join("capture/demonstration.json"));
    let typed_password =
        std::fs::read(folder.path().join("capture").join(whole["steps"][3]["screen"].as_str().unwrap()));
    for absent in [&b"too-early"[..], b"hunter2", b"ghp_", &typed_password.unwrap()] {
        assert_eq!(files_holding(&bundle, absent), [""; 0]);
    }

    let late = folder.path().join("late");
    let report = computer.call("export_build_environment", json!({"directory": late, "end_checkpoint": "late"}));
    assert!(report["limitations"].to_string().contains("add (a GitHub token was typed)"), "{report}");
    assert_eq!(files_holding(&late, b"ghp_"), [""; 0]);
    assert_eq!(deskcap(&[&"prove", &late]).ok()["verdict"], "proven_on_files");

    // A capture from elsewhere must not be able to ship another file as a screenshot.
    let mut hostile = whole;
    hostile["steps"][4]["screen"] = "screens/../capture.json".into();
    write(folder.path().join("capture/demonstration.json"), hostile.to_string());
    computer.refused(
        "damaged_demonstration",
        "export_build_environment",
        json!({"directory": folder.path().join("no")}),
    );
}
