//! Zip, tar and gzip files that are odd, damaged or lying.

use super::{Scratch, assert_error, view, view_of};
use crate::support::{DESKCAP, deskcap, run, tool};
use serde_json::json;
use std::path::PathBuf;
use std::process::Command;

/// A new archive in `scratch`, made by Python.
pub fn zip(scratch: &Scratch, entries: &[(&str, &str)]) -> PathBuf {
    const SCRIPT: &str = "import json, sys, zipfile
with zipfile.ZipFile(sys.argv[2], 'w', zipfile.ZIP_DEFLATED) as archive:
    for name, text in json.load(open(sys.argv[1], 'rb')): archive.writestr(name, text)";
    let path = scratch.path(&format!("{}.zip", scratch.path("").read_dir().unwrap().count()));
    let list = scratch.file("entries.json", json!(entries).to_string());
    tool(Command::new("python3").args(["-c", SCRIPT]).args([&list, &path]));
    path
}

#[test]
fn an_entry_that_lies_or_cannot_be_unpacked_spares_the_others() {
    let entries = &view(&Scratch::new().hostile("lying.zip"))["view"]["entries"];
    for (at, cause) in ["damaged", "declares 2097152", "checksum", "encrypted", "unreadable"].iter().enumerate() {
        assert_error(&entries[at], cause);
        assert!(entries[at]["view"].is_null());
    }
    assert_eq!(entries[5]["view"], json!([1]));
}

#[test]
fn nothing_is_written_where_an_archive_says() {
    let scratch = Scratch::new();
    let inside = scratch.file("inside/keep", "").with_file_name("");
    for name in ["escaping.zip", "escaping.tar"] {
        let mut command = Command::new(DESKCAP);
        let reading =
            run(command.arg("view").arg(scratch.hostile(name)).current_dir(&inside).env("TMPDIR", &inside)).ok();
        assert_eq!(reading["view"]["entries"][0]["name"], "../escaped");
        assert!(!scratch.path("escaped").exists());
    }
}

#[test]
fn containers_nest_down_to_a_database() {
    let reading = view(&Scratch::new().hostile("nested.tgz"));
    assert_eq!((&reading["format"], &reading["compression"]), (&json!("tar"), &json!("gzip")));
    assert_eq!(reading["view"]["entries"][0]["name"], "n".repeat(150));
    let database = &reading["view"]["entries"][0]["view"]["entries"][0];
    assert_eq!(database["compression"], "gzip");
    assert_eq!(database["view"]["tables"]["sound"]["rows"], json!([[1]]));
}

#[test]
fn gzip_members_are_joined_and_damage_after_the_first_is_noticed() {
    let bytes = std::fs::read(Scratch::new().hostile("members.gz")).unwrap();
    let expected = json!({"format": "json", "compression": "gzip", "view": [1, 2], "view_error": null});
    assert_eq!(view_of("file", &bytes), expected);
    let end = bytes.len() - 9;
    let mut wrong_checksum = bytes.clone();
    wrong_checksum[end - 6] ^= 1;
    for damaged in [&bytes[..end - 5], &wrong_checksum, &[&bytes[..end], b"junk"].concat()] {
        assert_error(&view_of("file", damaged), "the gzip data is cut short or corrupt");
    }
}

#[test]
fn entries_are_compared_by_name_and_view_in_any_order() {
    let scratch = Scratch::new();
    let before = zip(&scratch, &[("a", "[1]"), ("b", "{\"k\": 1}"), ("c", "\0\x01")]);
    let after = zip(&scratch, &[("c", "\0\x02"), ("b", "{\"k\": 2}"), ("a", "[ 1 ]")]);
    let change = &deskcap(&[&"diff", &before, &after]).ok()["files"][0];
    assert_eq!(change["counts"], json!({"added": 0, "removed": 0, "changed": 2, "moved": 0}));
    assert_eq!(change["changed"][0]["pointer"], "/entries/[name=c]/sha256");
    assert_eq!(change["changed"][1], json!({"pointer": "/entries/[name=b]/view/k", "before": 1, "after": 2}));
}
