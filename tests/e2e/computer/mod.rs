//! The local computer, through `deskcap serve` and `deskcap mcp`.

mod building;
mod driving;
mod grading;
mod isolation;
mod keeping;
mod protocol;
mod reset;
mod witness;

use crate::support::made::{Made, dconf};
use crate::support::served::Served;
use crate::support::{project, read_json, write};
use deskcap_core::capture::WindowClass;
use serde_json::{Value, json};
use std::path::PathBuf;

const LIST: &str = "Documents/todo.txt";
/// It is in the task, and nowhere in the seed.
const WANTED: &str = "buy quince";

fn task() -> Value {
    json!({"version": 1, "name": "add-line", "prompt": "Add the line that you were told of, and save.",
           "checks": [{"id": "line", "kind": "lines_present", "file": LIST, "lines": [WANTED]}]})
}

/// A bundle, in a folder that lasts as long as this.
struct Exported(Made);

impl Exported {
    /// Of a capture in which `command` showed a window of `class`, and the list gained [`WANTED`].
    fn new(seed: Made, command: &[&str], class: &str, task: Value) -> Self {
        let made = seed.file(LIST, "milk\n").checkpoint("end").file(LIST, format!("milk\n{WANTED}")).with(|record| {
            record.application.command = command.iter().map(|word| (*word).to_owned()).collect();
            record.session.window_match = Some(WindowClass { instance: class.to_lowercase(), class: class.into() });
        });
        write(made.path("task.json"), task.to_string());
        made.deskcap(&["export", "capture", "bundle", "--task", "task.json"]).ok();
        Self(made)
    }

    fn mousepad_with(task: Value) -> Self {
        let settings = dconf("[org/xfce/mousepad/preferences/view]\ntab-width=3\n");
        let seed = Made::new()
            .file(".config/dconf/user", &settings)
            .checkpoint("launched")
            .file(".config/dconf/user", settings);
        let seed = seed.with(|record| {
            record.application.desktop_entry.as_mut().unwrap().id = "org.xfce.mousepad".into();
            record.state.checkpoints.truncate(1);
        });
        Self::new(seed, &["mousepad", "/home/ada/Documents/todo.txt"], "Mousepad", task)
    }

    fn mousepad() -> Self {
        Self::mousepad_with(task())
    }

    /// The tests' own editor, which behaves as `manner` says.
    fn editor(manner: &str) -> Self {
        let script = std::fs::read(project("tests/e2e/computer/editor.py")).unwrap();
        let command = ["python3", "/home/ada/Documents/editor.py", manner];
        Self::new(Made::new().file("Documents/editor.py", script), &command, "Editor", task())
    }

    fn folder(&self) -> PathBuf {
        self.0.path("bundle")
    }

    fn serve(&self) -> Served {
        Served::start(&[&self.folder()])
    }
}

impl Served {
    /// In Mousepad.
    fn append_and_save(&self, text: &str) {
        self.keys(&["Control", "End"]);
        self.type_text(text);
        self.window(|title| title.starts_with('*'));
        self.keys(&["Control", "s"]);
        self.window(|title| !title.starts_with('*'));
    }

    fn signal_inside(&self, program: &str, signal: &str) {
        self.sh(&format!(
            "for p in /proc/[0-9]*; do grep -qx {program} $p/comm && kill -{signal} ${{p#/proc/}}; done; true"
        ));
    }

    /// Every process that descends from the server, with its start time.
    fn processes(&self) -> Vec<(u32, String)> {
        descendants(self.process.0.id())
    }
}

/// The fields of `/proc/PID/stat` from the state on.
fn stat(pid: u32) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(text.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect())
}

fn descendants(root: u32) -> Vec<(u32, String)> {
    let pids = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let all: Vec<(u32, Vec<String>)> = pids.filter_map(|pid| Some((pid, stat(pid)?))).collect();
    let (mut found, mut parents) = (Vec::new(), vec![root]);
    while let Some(parent) = parents.pop() {
        for (pid, fields) in all.iter().filter(|(_, fields)| fields[1] == parent.to_string()) {
            parents.push(*pid);
            found.push((*pid, fields[19].clone()));
        }
    }
    found
}

fn is_running((pid, start_time): &(u32, String)) -> bool {
    stat(*pid).is_some_and(|fields| fields[19] == *start_time && fields[0] != "Z")
}
