//! Reading, drafting and grading with no process of deskcap's. They are here since `core` has no reader of its own.

mod checks;
mod contract;
mod examples;
mod format_2;
mod gnumeric;
mod messy_text;
mod office_notation;
mod properties;

use crate::Input;
use crate::files::{Folder, read_task};
use deskcap_core::error::Result;
use deskcap_core::reading::Formats;
use deskcap_core::task::{Grade, Task, Verdict};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static SCHEMA: LazyLock<jsonschema::Validator> =
    LazyLock::new(|| jsonschema::validator_for(Task::schema().as_value()).unwrap());

/// A path in the checkout.
fn project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// Writes a file, and the folders above it.
fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path.as_ref().to_owned()
}

/// The output of an outside tool that must succeed.
#[track_caller]
fn tool(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The file `out` that a shell script writes, given `input` as the file `in`.
fn made_by(script: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("in"), input);
    tool(Command::new("sh").args(["-ec", script]).current_dir(&folder));
    std::fs::read(folder.path().join("out")).unwrap()
}

fn sqlite(statements: &str) -> Vec<u8> {
    made_by("sqlite3 out <in", statements)
}

/// As a program that parses the command's output gets it.
fn printed(result: &impl serde::Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(result).unwrap()).unwrap()
}

fn view_of(name: &str, content: impl AsRef<[u8]>) -> Value {
    printed(&Input::alone(name, content.as_ref()).read(Formats::All))
}

#[track_caller]
fn assert_error(reading: &Value, cause: &str) {
    let error = &reading["view_error"];
    assert!(error.as_str().is_some_and(|error| error.contains(cause)), "expected {cause:?}, found {error}");
}

/// A grade or a refusal, with the status that `deskcap check` exits with.
#[derive(Debug)]
struct Checked {
    status: i32,
    result: Result<Grade>,
}

impl Checked {
    fn json(&self) -> Value {
        self.result.as_ref().map_or_else(|error| json!({ "error": error }), printed)
    }

    /// The message of a task that must have been refused with `code`.
    #[track_caller]
    fn refused(&self, code: &str) -> String {
        assert_eq!(self.json()["error"]["code"], code, "{self:?}");
        self.result.as_ref().unwrap_err().message.clone()
    }
}

fn check(task: &Path, home: &Path) -> Checked {
    let result = read_task(task).and_then(|task| Ok(task.grade(&Folder::open(home)?)));
    let status = result.as_ref().map_or(2, |grade| match grade.result {
        Verdict::Passed => 0,
        Verdict::Failed => 1,
        Verdict::Undecided => 3,
    });
    Checked { status, result }
}
