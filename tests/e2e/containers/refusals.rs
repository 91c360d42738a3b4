//! What is refused before an engine is needed. The client here is one that always fails.

use super::*;

fn session() -> Session {
    Session::of(Command::new(DESKCAP).env("DESKCAP_DOCKER_COMMAND", "false").env("DESKCAP_BASE_IMAGE", BASE))
}

fn request(install: Value) -> Value {
    json!({"source": {"kind": "request", "desktop_entry": "pen", "install": install}})
}

#[test]
fn an_install_that_cannot_work_says_why() {
    let mut session = session();
    let not_a_key = write(session.path("private"), "-----BEGIN PGP PRIVATE KEY BLOCK-----\n");
    let key = write(
        session.path("key.asc"),
        "-----BEGIN PGP PUBLIC KEY BLOCK-----\nxgEH\n-----END PGP PUBLIC KEY BLOCK-----",
    );
    let (url, sha256) = ("https://files.example.test/pen", "a".repeat(64));
    let repository = |uri: &str, suite: &str, key: &Path| json!({"kind": "apt_repository", "package": "pen", "uri": uri, "suite": suite, "key_file": key});
    for (install, why) in [
        (json!({"kind": "archive", "package": "--purge"}), "name of a package"),
        (json!({"kind": "archive", "package": "pen", "dependencies": ["a; b"]}), "name of a package"),
        (repository(url, "./", &not_a_key), "not an OpenPGP public key"),
        (repository(url, "stable", &key), "a suite with components"),
        (repository(url, "./\nTrusted: yes/", &key), "not a suite"),
        (repository("https://ada:hunter2@example.test", "./", &key), "user name or password"),
        (json!({"kind": "package_file", "url": "file:///etc/passwd", "sha256": sha256}), "http://"),
        (json!({"kind": "appimage", "url": url, "sha256": "abc"}), "SHA-256"),
        (json!({"kind": "appimage", "url": url, "sha256": sha256, "architecture": "i386"}), "i386"),
        (json!({"kind": "tarball", "url": url, "sha256": sha256, "program": "../sh"}), "within the archive"),
    ] {
        let message = session.failed_start(request(install), "not_installable");
        assert!(message.contains(why) && !message.contains("hunter2"), "{message}");
    }
    let undeclared = json!({"source": {"kind": "request", "desktop_entry": "pen"}, "backend": "docker"});
    assert!(session.failed_start(undeclared, "not_installable").contains("not told how"));
}

#[test]
fn an_engine_is_needed_only_for_what_the_host_lacks() {
    let mut session = session();
    let message = session.failed_start(request(json!({"kind": "archive", "package": "pen"})), "no_engine");
    assert!(message.contains("`false ps` failed"), "{message}");
    let started = session.computer(editor("org.xfce.mousepad", "mousepad"), "auto");
    assert_eq!((&started["backend"], &started["container"]), (&json!("local"), &Value::Null));
}
