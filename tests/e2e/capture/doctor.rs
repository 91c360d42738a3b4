//! `deskcap doctor`.

use crate::support::desktop::Desktop;
use crate::support::{Ran, run};

/// The failed checks, each of which must come with a command.
fn failed(ran: &Ran) -> Vec<String> {
    let checks = ran.json()["checks"].as_array().unwrap().clone();
    assert!(checks.iter().all(|check| check["fix"].is_string() == (check["ok"] == false)), "{ran:?}");
    checks.iter().filter(|check| check["ok"] == false).map(|check| check["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn advice_does_not_fail_a_machine_that_can_capture() {
    let desktop = Desktop::start();
    let lacking = [("WAYLAND_DISPLAY", "wayland-0"), ("PATH", "/nowhere"), ("TMPDIR", "/nowhere")];
    let ran = run(desktop.deskcap().arg("doctor").envs(lacking));
    assert_eq!([&ran.ok()["can_capture"], &ran.ok()["can_run_computers"]], [true, false]);
    let failed = failed(&ran);
    assert!(
        ["wayland", "dpkg", "apt", "gpgv", "temporary_folder"].iter().all(|name| failed.contains(&name.to_string()))
    );
}

#[test]
fn a_missing_window_manager_or_display_is_named_with_its_cure() {
    let desktop = Desktop::without_window_manager();
    let ran = run(desktop.deskcap().arg("doctor"));
    assert_eq!((ran.status, failed(&ran)[0].as_str()), (3, "window_manager"));
    let ran = run(desktop.deskcap().args(["doctor", "--format", "text"]).env_remove("DISPLAY"));
    assert!(ran.status == 3 && ran.stdout.contains("DISPLAY is not set") && ran.stdout.contains("Xvfb"), "{ran:?}");
    assert!(ran.stdout.contains("can run private desktops") && ran.stdout.contains("cannot yet capture"), "{ran:?}");
}

#[test]
fn the_engine_and_the_sandbox_are_tried_and_each_failure_has_its_own_cure() {
    let desktop = Desktop::start();
    let finding = |name: &str| {
        let report = run(desktop.deskcap().arg("doctor").env("DESKCAP_DOCKER_COMMAND", "client")).ok();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
        format!("{} {}", check["detail"], check["fix"])
    };
    assert!(finding("docker").contains("apt-get install docker.io"));
    assert_eq!(finding("user_namespaces"), r#""a trial sandbox started" null"#);
    for (program, script, name, wanted) in [
        ("client", "echo 'permission denied while connecting' >&2; exit 1", "docker", "usermod"),
        ("client", "echo 'Cannot connect' >&2; exit 1", "docker", "systemctl start"),
        ("client", "echo 27.1", "docker", "version 27.1\" null"),
        ("bwrap", "echo 'No permissions' >&2; exit 1", "user_namespaces", "seccomp=unconfined"),
    ] {
        desktop.script(program, script);
        assert!(finding(name).contains(wanted), "{}", finding(name));
    }
}
