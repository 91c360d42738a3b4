//! What an author has made outlives a kill and a slip, and the log tells nothing private.

use crate::support::made::Made;
use crate::support::mcp::{Mcp, mousepad_request};
use crate::support::{DESKCAP, deskcap, project, run, write};
use serde_json::json;
use std::fs;
use std::process::Command;

#[test]
fn a_killed_server_leaves_every_acknowledged_checkpoint_and_a_log_without_typed_text() {
    let scratch = tempfile::tempdir().unwrap();
    let [capture, log, bundle] = ["capture", "log", "bundle"].map(|name| scratch.path().join(name));
    let mut command = Command::new(DESKCAP);
    let mut mcp = Mcp::spawn(command.arg("mcp").env("DESKCAP_LOG", "debug").stderr(fs::File::create(&log).unwrap()));
    let mut request = mousepad_request();
    request["files"].as_array_mut().unwrap().push(json!({"path": "Documents/account.txt", "text": "4471\n"}));
    let mut computer = mcp.computer(request);
    computer.call("start_build_capture", json!({"directory": capture}));
    computer.mark("seed");
    computer.append_and_save("quince jelly");
    computer.mark("end");
    deskcap(&[&"recover", &capture]).refused("capture_running");
    mcp.process.signal(rustix::process::Signal::KILL);
    mcp.process.0.wait().unwrap();

    deskcap(&[&"recover", &capture]).ok();
    assert!(
        deskcap(&[&"draft", &capture, &"--seed-checkpoint", &"seed"]).ok()["task"].to_string().contains("quince jelly")
    );
    assert!(deskcap(&[&"export", &capture, &bundle]).ok()["seed_files"].to_string().contains("Documents/account.txt"));
    let log = fs::read_to_string(log).unwrap();
    assert!(log.contains("action=\"type\"") && !log.contains("quince"), "{log}");
}

#[test]
fn a_result_never_replaces_an_input_or_a_whole_file_by_half_of_one() {
    let scratch = tempfile::tempdir().unwrap();
    let [seed, end, task] = ["seed", "end", "task.json"].map(|name| scratch.path().join(name));
    let list: String = (0..500).map(|number| format!("item {number}\n")).collect();
    write(seed.join("a.txt"), &list);
    let document = write(end.join("a.txt"), list + "milk\n");
    let draft = |limit: &str, out: &std::path::Path| {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f {limit}; exec \"$@\""),
            "sh",
            DESKCAP,
            "draft",
            "--app=pen",
        ]);
        run(command.arg("--seed").arg(&seed).arg("--end").arg(&end).arg("--task-out").arg(out))
    };
    draft("unlimited", &task).ok();
    let whole = fs::read(&task).unwrap();
    assert_eq!((draft("4", &task).status, fs::read(&task).unwrap()), (3, whole));
    assert!(draft("unlimited", &document).refused("output_path").contains("one of the inputs"));

    let made = Made::new().file(".pen/a", "a");
    made.deskcap(&["report", "capture", "--output", "capture/capture.json"]).refused("output_path");
    assert!(
        made.deskcap(&["export", "capture", "bundle", "--allow-secret", ".pen/b"]).refused("usage").contains(".pen/b")
    );
}

#[test]
fn an_export_removes_what_a_killed_one_left_and_nothing_else() {
    use std::os::unix::fs::DirBuilderExt;
    let made = Made::new().file(".pen/a", "a");
    let [dead, alive, other] = [".deskcap-aaaaaa", ".deskcap-bbbbbb", ".deskcap-notes"].map(|name| made.path(name));
    [&dead, &alive, &other].iter().for_each(|folder| fs::DirBuilder::new().mode(0o700).create(folder).unwrap());
    let held = fs::File::open(&alive).unwrap();
    held.lock().unwrap();
    made.deskcap(&["export", "capture", "bundle"]).ok();
    assert_eq!([dead, alive, other].map(|folder| folder.exists()), [false, true, true]);
}

#[test]
fn an_export_asks_apt_again_if_it_did_not_answer_during_the_capture() {
    let scratch = tempfile::tempdir().unwrap();
    let [capture, bundle] = ["capture", "bundle"].map(|name| scratch.path().join(name));
    let mut mcp = Mcp::start();
    let mut computer = mcp.computer(mousepad_request());
    computer.call("start_build_capture", json!({"directory": capture}));
    computer.call("close_build_computer", json!({}));
    let mut record = crate::support::read_json(capture.join("capture.json"));
    let package = &mut record["application"]["package"];
    (package["archive"], package["sources"]) = (json!(null), json!([]));
    record["limitations"] = json!([{"code": "package_sources_unknown", "message": "apt-cache did not finish."}]);
    write(capture.join("capture.json"), record.to_string());

    let without_apt = run(Command::new(DESKCAP).arg("export").args([&capture, &bundle]).env("PATH", project("docs")));
    assert!(without_apt.refused("not_installable").contains("apt did not answer"));
    deskcap(&[&"export", &capture, &bundle]).ok();
}
