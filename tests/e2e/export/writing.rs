//! Where a bundle is written, what it is called, and that a failure leaves nothing.

use super::*;
use crate::support::desktop::Owned;
use crate::support::{DESKCAP, wait_for};
use deskcap_core::capture::PREDICATE_TYPE;
use deskcap_core::text::sha256;
use rustix::process::Signal;
use std::io::Write;
use std::process::Stdio;

fn made() -> Made {
    Made::new().file("Documents/a.txt", "a")
}

#[test]
fn the_report_lists_what_was_written_and_the_capture_is_named_by_digest() {
    let made = made();
    let bundle = made.export(&[]);
    assert_eq!(bundle.report["written_files"], json!(tree(&bundle.folder).keys().collect::<Vec<_>>()));
    assert_eq!(bundle.report["operation"], "export_desktop_application");
    assert_eq!(bundle.manifest()["capture_sha256"], sha256(&fs::read(made.path("capture/capture.json")).unwrap()));
    assert!(bundle.readme().contains("a deploy on an agentenv computer has not been run"));
    assert_eq!(mode(&bundle.folder), 0o700);
}

#[test]
fn the_folder_must_be_new_or_empty_and_one_that_agentenv_can_load() {
    let made = made();
    let kept = write(made.path("full/kept"), "mine");
    for taken in ["full", "full/kept", "capture"] {
        made.deskcap(&["export", "capture", taken]).refused("output_not_empty");
    }
    assert_eq!(text(kept), "mine");
    made.deskcap(&["export", "capture", "a:b/bundle"]).refused("output_path");
    fs::create_dir(made.path("empty")).unwrap();
    made.deskcap(&["export-desktop-application", "capture", "empty"]).ok();
    assert_eq!(names(&made.path("")), ["capture", "empty", "full"]);
}

#[test]
fn a_mount_point_is_refused_and_a_folder_inside_it_is_not() {
    let made = made();
    let export = |folder: &str| {
        let mut sandbox = made.command("bwrap");
        sandbox.args(["--dev-bind", "/", "/", "--tmpfs"]).arg(made.path("volume"));
        run(sandbox.args([DESKCAP, "export", "capture", folder]))
    };
    assert!(export("volume").refused("output_path").contains("mount point"));
    export("volume/bundle").ok();
}

#[test]
fn a_write_that_fails_halfway_leaves_nothing() {
    let made = made();
    // The binary is larger than this limit, and is written after the README.
    let script = r#"trap '' XFSZ; ulimit -f 512; exec "$0" export capture new/bundle --withheld-copy copy"#;
    let ran = run(made.command("sh").args(["-c", script, DESKCAP]));
    assert_eq!((ran.status, &ran.json()["error"]["code"]), (3, &json!("io")));
    assert_eq!(names(&made.path("")), ["capture"]);
}

#[test]
fn an_interrupted_export_leaves_nothing() {
    for signal in [Signal::INT, Signal::TERM] {
        let made = made();
        tool(made.command("mkfifo").arg("consent"));
        let arguments = ["export", "capture", "bundle", "--consent", "consent"];
        let mut export =
            Owned::spawn(made.command(DESKCAP).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()));
        // The export is under way once it opens the pipe, and cannot finish before the pipe is closed.
        let mut pipe = fs::File::options().write(true).open(made.path("consent")).unwrap();
        export.signal(signal);
        wait_for("the signal to be handled", || {
            let threads = fs::read_dir(format!("/proc/{}/task", export.0.id())).unwrap().flatten();
            let mut states = threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
            states.all(|state| state.contains("State:\tS") && state.contains("ShdPnd:\t0000000000000000")).then_some(())
        });
        pipe.write_all(br#"{"consents": []}"#).unwrap();
        drop(pipe);
        assert_eq!(export.0.wait().unwrap().code(), Some(130));
        assert_eq!(names(&made.path("")), ["capture", "consent"]);
    }
}

#[test]
fn altered_or_missing_content_is_refused() {
    let made = made();
    let content = write(made.path("capture/content").join(sha256(b"a")), "b");
    assert!(made.refusal("not_a_capture", &[]).contains("Documents/a.txt is altered"));
    fs::remove_file(content).unwrap();
    assert!(made.refusal("not_a_capture", &[]).contains("Documents/a.txt is missing"));
}

#[test]
fn a_chosen_name_must_be_portable_and_its_class_shadows_nothing() {
    let made = made();
    for name in ["", "Pen", "2048", "a--b", "../x", "a\"b"] {
        made.refusal("invalid_name", &["--name", name]);
    }
    for (name, module) in [
        ("my-pen", "my_pen_app.py:MyPen"),
        ("path", "path_app.py:PathApp"),
        ("base-model", "base_model_app.py:BaseModelApp"),
    ] {
        assert!(text(made.export(&["--name", name]).env("env.toml")).contains(&format!("\"{module}\"")));
    }
}

#[test]
fn a_runtime_adds_an_architecture_if_it_can_run_on_the_base() {
    let made = made();
    let (own, other, machine) =
        if architecture() == "amd64" { ("amd64", "arm64", 183) } else { ("arm64", "amd64", 62) };
    let stranger = made_by("echo 'int main(void) { return 0; }' >a.c; gcc -o out a.c", "");
    let program = [&stranger, PREDICATE_TYPE.as_bytes()].concat();
    let mut foreign = program.clone();
    foreign[18] = machine;
    write(made.path("foreign"), &foreign);
    let flag = format!("{other}=foreign");
    let bundle = made.export(&["--runtime", &flag]);
    assert_eq!(bundle.report["architectures"], json!(["amd64", "arm64"]));
    assert!(fs::read(bundle.env(&format!("bin/deskcap-{other}"))).unwrap() == foreign);

    let mut too_new = program;
    let at = too_new.windows(10).position(|bytes| bytes == b"GLIBC_2.34").unwrap();
    too_new[at + 8] = b'9';
    let linked = "echo 'int main(void) { return 0; }' >a.c; gcc -shared -o libx.so a.c; gcc -o out a.c -Wl,--no-as-needed -L. -lx";
    for (bytes, why) in [
        (stranger, "not deskcap"),
        (foreign, "is built for"),
        (too_new, "glibc 2.94"),
        (made_by(linked, ""), "libx.so"),
        (b"#!/bin/sh".into(), "not an ELF"),
    ] {
        write(made.path("program"), bytes);
        assert!(made.refusal("runtime", &["--runtime", &format!("{own}=program")]).contains(why));
    }
    made.refusal("usage", &["--runtime", "program"]);
}
