//! The example's binary has the new format, and keeps the built-in ones.

use serde_json::{Value, json};
use std::process::Command;

const PLAYLIST: &str = "#EXTM3U\n#EXTINF:61,Dawn\ndawn.ogg\n#EXTINF:95,Dusk\ndusk.ogg\n";

fn run(command: &str, contents: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let files = contents.iter().enumerate().map(|(at, content)| {
        let path = folder.path().join(at.to_string());
        std::fs::write(&path, content).unwrap();
        path
    });
    let output = Command::new(env!("CARGO_BIN_EXE_deskcap-reader-plugin")).arg(command).args(files).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn view_reads_a_playlist_and_names_its_damage() {
    let reading = run("view", &[PLAYLIST]);
    assert_eq!(reading["format"], "m3u");
    assert_eq!(reading["view"]["tracks"][1], json!({"title": "Dusk", "location": "dusk.ogg"}));
    let cut = run("view", &[PLAYLIST.trim_end_matches("dusk.ogg\n")]);
    assert_eq!(cut["format"], "text");
    assert_eq!(cut["view_error"], "damaged: the playlist ends before the location of Dusk");
    assert_eq!(run("view", &["<a/>"])["format"], "xml");
}

#[test]
fn diff_names_the_track_that_changed() {
    let changed = &run("diff", &[PLAYLIST, &PLAYLIST.replace("dusk.ogg", "dusk.flac")])["files"][0]["changed"];
    assert_eq!(
        *changed,
        json!([{"pointer": "/tracks/[title=Dusk]/location", "before": "dusk.ogg", "after": "dusk.flac"}])
    );
}

#[test]
fn the_guide_shows_this_source_and_it_is_short() {
    let source = include_str!("../src/main.rs");
    assert!(include_str!("../../../docs/readers.md").contains(&format!("```rust\n{source}```")));
    assert!(source.lines().count() < 60);
}
