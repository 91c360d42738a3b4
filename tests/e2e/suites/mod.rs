//! Tasks of the starter suite: whole desktops, variants, chains and datasets.

mod slow_desktops;
mod slow_variants;

use crate::support::served::Served;
use crate::support::{deskcap, project};
use serde_json::{Value, json};
use std::path::Path;

/// Builds a source of the starter suite into `out`, and gives its bundle.
fn build(source: &Path, out: &Path, flags: &[&str]) -> std::path::PathBuf {
    let mut arguments: Vec<&dyn AsRef<std::ffi::OsStr>> = vec![&"build", &source, &"--into", &out];
    arguments.extend(flags.iter().map(|own| own as &dyn AsRef<std::ffi::OsStr>));
    deskcap(&arguments).ok();
    out.join(source.file_name().unwrap())
}

fn starter(name: &str) -> std::path::PathBuf {
    project("suite").join(name)
}

fn listed(suite: &Path) -> Vec<Value> {
    deskcap(&[&"list", &suite]).ok()["tasks"].as_array().unwrap().clone()
}

fn key(chord: &str) -> Value {
    json!({"action": "key", "keys": [chord]})
}

fn typing(text: &str) -> Value {
    json!({"action": "type", "text": text})
}

fn done() -> Value {
    json!({"action": "finish"})
}

/// The grade of an episode of these actions, the last of which finishes it.
#[track_caller]
fn grade_of(served: &Served, actions: &[Value]) -> Value {
    served.post("/reset", json!({"observe": {}}));
    let answers = actions.iter().map(|action| served.post("/step", json!({"actions": [action]}))).collect::<Vec<_>>();
    let grade = answers.last().unwrap()["grade"].clone();
    assert!(grade["reward"].is_number(), "{}", answers.last().unwrap());
    grade
}
