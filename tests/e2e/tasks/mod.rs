//! The task file, `check` and `draft`.

mod captured;
mod commands;
mod corpus;
mod drafting;

use crate::support::{DESKCAP, Ran, deskcap, project, read_json, run};
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// The schema as the binary publishes it.
static SCHEMA: LazyLock<jsonschema::Validator> =
    LazyLock::new(|| jsonschema::validator_for(&deskcap(&[&"schema", &"task"]).ok()).unwrap());

fn check(task: &Path, home: &Path) -> Ran {
    deskcap(&[&"check", &task, &"--home", &home])
}

/// `pass` or `fail`, as a corpus case spells its verdicts.
fn verdict(task: &Path, home: &Path) -> &'static str {
    match check(task, home) {
        Ran { status: 0, .. } => "pass",
        Ran { status: 1, .. } => "fail",
        ran => panic!("{ran:?}"),
    }
}

fn case(name: &str) -> (std::path::PathBuf, Value) {
    let folder = project("fixtures/corpus").join(name);
    let about = read_json(folder.join("case.json"));
    (folder, about)
}

/// Drafts from the `seed` and `end` under `folder`, and the further states that `shown` names with their flags.
fn draft(folder: &Path, apps: &[&str], prompt: &str, shown: &[(&str, &str)], task: &Path) -> Ran {
    let mut command = Command::new(DESKCAP);
    command.args(["draft", "--prompt", prompt, "--task-out"]).arg(task);
    for (flag, state) in [("--seed", "seed"), ("--end", "end")].iter().chain(shown) {
        command.arg(flag).args((!state.is_empty()).then(|| folder.join(state)));
    }
    run(command.args(apps.iter().flat_map(|app| ["--app", app])))
}
