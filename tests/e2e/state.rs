//! `deskcap state`. The export's tests run it on real captures too.

use crate::support::made::{Made, absolute, dconf};
use crate::support::write;
use deskcap_core::text::sha256;
use serde_json::{Value, json};

fn state(made: &Made) -> Value {
    made.deskcap(&["state", "capture"]).ok()
}

#[track_caller]
pub fn of_path<'a>(state: &'a Value, path: &str) -> &'a Value {
    let mut paths = state["paths"].as_array().unwrap().iter();
    paths.find(|found| found["path"] == path).unwrap_or_else(|| panic!("no {path} in {state}"))
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn each_file_has_a_role_and_its_reasons() {
    let expected = [
        ("Documents/a.txt", "document", json!(["selected_path"])),
        ("today.txt", "document", json!(["named_in_window_title"])),
        ("day.txt", "document", json!([])),
        (".day.txt", "unrelated", json!([])),
        (".config/PEN/rc", "application_state", json!(["state_directory"])),
        (".vendor/index", "application_state", json!(["opened_by_application"])),
        (".cache/x", "shared_desktop", json!(["desktop_service"])),
        (
            ".local/share/Trash/today.txt",
            "shared_desktop",
            json!(["named_in_window_title", "desktop_service", "desktop_trash"]),
        ),
    ];
    let made = Made::new().titled("today.txt - Pen").with(|r| r.session.open_files.push(absolute(".vendor/index")));
    let state = state(&expected.iter().fold(made, |made, (path, ..)| made.file(path, "x")));
    for (path, role, reasons) in expected {
        assert_eq!(
            (&of_path(&state, path)["role"], &of_path(&state, path)["reasons"]),
            (&json!(role), &reasons),
            "{path}"
        );
    }
}

#[test]
fn a_file_has_a_version_wherever_it_changed() {
    let path = "Documents/a.txt";
    let made = Made::new().checkpoint("made").file(path, "a\n").checkpoint("idle");
    let made = made.checkpoint("edited").file(path, "a\nb\n").checkpoint("gone").deleted(path);
    let state = state(&made);
    let file = of_path(&state, path);
    assert_eq!(each(&file["versions"], "checkpoint"), json!(["baseline", "made", "edited", "gone"]));
    assert_eq!(each(&file["versions"], "present"), json!([false, true, true, false]));
    assert_eq!(file["versions"][2]["view"]["lines"], json!(["a", "b"]));
    assert_eq!(each(&file["changes"], "kind"), json!(["created", "lines", "deleted"]));
    assert!(made.deskcap(&["--format", "text", "state", "capture"]).stdout.contains("+ line 2: \"b\""));
}

#[test]
fn the_dconf_groups_of_others_are_only_named() {
    let state =
        state(&Made::new().file(".config/dconf/user", dconf("[org/pen]\nwrap=true\n[org/mail]\nuser='private'\n")));
    let file = of_path(&state, ".config/dconf/user");
    assert_eq!(file["role"], "application_state");
    assert_eq!(
        file["versions"][0]["view"],
        json!({"groups": {"org/pen": {"wrap": "true"}}, "other_groups": ["org/mail"]})
    );
    assert!(!state.to_string().contains("private"));
}

#[test]
fn content_that_is_altered_missing_or_not_kept_says_which() {
    let made = Made::new().file("altered", "one").file("missing", "two").too_large("not retained").file("sound", "x");
    write(made.path("capture/content").join(sha256(b"one")), "tampered");
    std::fs::remove_file(made.path("capture/content").join(sha256(b"two"))).unwrap();
    let state = state(&made);
    for why in ["altered", "missing", "not retained"] {
        let version = &of_path(&state, why)["versions"][0];
        assert!(version["view"].is_null() && version["view_error"].as_str().unwrap().starts_with(why), "{version}");
    }
    assert_eq!(of_path(&state, "sound")["versions"][0]["view"]["lines"], json!(["x"]));
}

#[test]
fn a_folder_that_is_no_capture_or_a_newer_one_is_refused() {
    Made::new().deskcap(&["state", "."]).refused("not_a_capture");
    Made::new().with(|record| record.state.checkpoints.clear()).deskcap(&["state", "capture"]).refused("not_a_capture");
    Made::new().with(|record| record.format_version += 1).deskcap(&["state", "capture"]).refused("newer_format");
}
