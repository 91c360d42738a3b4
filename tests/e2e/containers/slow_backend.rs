//! The life of an image and of its containers.

use super::*;
use rustix::process::Signal;

#[test]
fn an_application_that_the_host_lacks_is_installed_captured_exported_and_witnessed() {
    assert!(!Path::new("/usr/bin/nedit").exists(), "this test needs an application that the host lacks");
    let mut session = Session::start();
    let building = session.computer(editor("nedit", "nedit"), "auto");
    assert_eq!(building["backend"], "docker");
    assert!(building["container"]["installed"]["nedit"].as_str().unwrap().contains("5."), "{building}");
    session.demonstrate(&building, "buy milk\n");
    let folder = session.path("bundle");
    session.on(&building, "export_build_environment", json!({"directory": folder}));
    session.close(&building);

    let fresh = session.computer(bundle(&folder), "auto");
    assert_eq!(fresh["container"], building["container"], "the bundle declares the same install");
    assert!(!session.progress.iter().any(|line| line.contains("building")), "{:?}", session.progress);
    let file = |session: &mut Session, stage: &str, result: &str| {
        let filed = session.on(&fresh, "check_build_task", json!({"stage": stage}));
        assert_eq!(filed["result"], result, "{filed}");
    };
    file(&mut session, "seed", "failed");
    session.append(&fresh, "buy milk\n");
    file(&mut session, "after_edit", "passed");
    session.append(&fresh, "buy milk\n");
    file(&mut session, "near_miss", "failed");
    let before = containers_of(&session.mcp.process);
    session.act(&fresh, json!({"action": "reset"}));
    let after = containers_of(&session.mcp.process);
    assert!(before.len() == 1 && after.len() == 1 && before != after, "a reset starts a new container");
    file(&mut session, "after_reset", "failed");
    assert_eq!(read_json(folder.join("witness.json"))["verdict"], "witnessed");
    session.close(&fresh);
    assert_eq!(containers_of(&session.mcp.process), [""; 0]);
}

fn running() -> (Owned, String) {
    let image = desktop_image();
    let Served { process: server, facts: line } = bare_desktop();
    assert_eq!((&line["backend"], &line["container"]["image"]), (&json!("docker"), &json!(image)));
    let [container] = containers_of(&server).try_into().unwrap();
    (server, container)
}

#[test]
fn a_container_has_no_privilege_and_does_not_outlive_a_killed_deskcap() {
    let (server, container) = running();
    let inside = docker(&["exec", &container, "sh", "-c", "id -u; grep CapBnd /proc/self/status; cat /proc/net/dev"]);
    assert!(inside.starts_with("1000\nCapBnd:\t0000000000000000\n") && !inside.contains("eth"), "{inside}");
    server.signal(Signal::KILL);
    wait_for("the container to go", || containers_of(&server).is_empty().then_some(()));
}

#[test]
fn a_container_uses_the_font_cache_of_its_image() {
    let (_server, container) = running();
    let fonts = docker(&["exec", "--env", "HOME=/home/user", &container, "fc-list"]);
    assert!(fonts.contains("DejaVu"), "{fonts}");
    // A program that finds the image's cache stale writes one of its own.
    assert_eq!(docker(&["exec", &container, "find", "/tmp", "/home/user", "-name", "*.cache-*"]), "");
}

#[test]
fn a_container_that_could_not_end_itself_is_removed_by_the_next_start() {
    let ((killed, stuck), (living, own)) = (running(), running());
    docker(&["pause", &stuck]);
    killed.signal(Signal::KILL);
    wait_for("the end of deskcap", || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", killed.0.id())).unwrap();
        stat.contains(") Z ").then_some(())
    });
    running();
    wait_for("the container to go", || containers_of(&killed).is_empty().then_some(()));
    assert_eq!(containers_of(&living), [own]);
}
