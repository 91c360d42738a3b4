//! The docker backend, and Harbor. The slow ones need an engine, and the base image and tools of `scripts/test`.

mod refusals;
mod slow_backend;
mod slow_harbor;
mod slow_installs;

use crate::support::desktop::Owned;
use crate::support::mcp::Mcp;
use crate::support::served::Served;
use crate::support::{DESKCAP, project, read_json, run, tool, wait_for, write};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const BASE: &str = "deskcap-test-base";

#[track_caller]
fn docker(arguments: &[&str]) -> String {
    tool(Command::new("docker").args(arguments)).trim().to_owned()
}

/// deskcap, with the test's base image. Its builds share the host's network, where the tests serve their downloads.
fn deskcap_on_base() -> Command {
    // An image that is missing would be looked for in a registry.
    docker(&["image", "inspect", BASE]);
    let mut command = Command::new(DESKCAP);
    command.env("DESKCAP_BASE_IMAGE", BASE).env("DESKCAP_BUILD_OPTIONS", "--network host");
    command
}

fn bare_desktop() -> Served {
    Served::spawn(deskcap_on_base().args(["serve", "--backend", "docker"]))
}

/// The image of the bare desktop. It is built once, and every other image starts from its layer.
fn desktop_image() -> &'static str {
    static IMAGE: OnceLock<String> = OnceLock::new();
    IMAGE.get_or_init(|| bare_desktop().facts["container"]["image"].as_str().unwrap().to_owned())
}

/// The containers of a deskcap process, in any state.
fn containers_of(process: &Owned) -> Vec<String> {
    let listed = docker(&["ps", "--all", "--format", r#"{{.ID}} {{.Label "deskcap.owner"}}"#]);
    let own = listed.lines().filter(|line| line.contains(&format!("/{}/", process.0.id())));
    own.map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

/// `deskcap mcp` with several computers, and a folder for their bundles.
struct Session {
    mcp: Mcp,
    /// The progress of the latest call.
    progress: Vec<String>,
    folder: tempfile::TempDir,
}

impl Session {
    fn start() -> Self {
        desktop_image();
        Self::of(&mut deskcap_on_base())
    }

    fn of(command: &mut Command) -> Self {
        Self { mcp: Mcp::spawn(command.arg("mcp")), progress: Vec::new(), folder: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn try_call(&mut self, name: &str, arguments: Value) -> Value {
        let id =
            self.mcp.send("tools/call", json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 1}}));
        self.progress.clear();
        loop {
            let mut message = self.mcp.receive(|_| true);
            if message["id"] == id {
                return message["result"].take();
            }
            self.progress.extend(message["params"]["message"].as_str().map(str::to_owned));
        }
    }

    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.try_call(name, arguments);
        assert_ne!(result["isError"], true, "{name}: {}", result["content"][0]["text"].as_str().unwrap());
        result["structuredContent"].take()
    }

    /// The message of a start that must fail with `code`.
    #[track_caller]
    fn failed_start(&mut self, arguments: Value, code: &str) -> String {
        let result = self.try_call("start_build_computer", arguments);
        let error = &result["structuredContent"];
        assert_eq!(error["code"], code, "{result}");
        error["message"].as_str().unwrap().to_owned()
    }

    /// What the start answered, which names the computer.
    #[track_caller]
    fn computer(&mut self, source: Value, backend: &str) -> Value {
        self.call("start_build_computer", json!({"source": source, "backend": backend}))
    }

    #[track_caller]
    fn on(&mut self, computer: &Value, name: &str, mut arguments: Value) -> Value {
        arguments["computer_id"] = computer["computer_id"].clone();
        self.call(name, arguments)
    }

    #[track_caller]
    fn act(&mut self, computer: &Value, action: Value) -> Value {
        self.on(computer, "act_on_build_computer", action)
    }

    #[track_caller]
    fn close(&mut self, computer: &Value) {
        assert_eq!(self.on(computer, "close_build_computer", json!({}))["teardown"], computer["backend"]);
    }

    /// Types at the end of a text editor's document, and saves it.
    #[track_caller]
    fn append(&mut self, computer: &Value, text: &str) {
        self.act(computer, json!({"action": "click", "x": 640, "y": 400}));
        self.act(computer, json!({"action": "key", "keys": ["ctrl+End"]}));
        self.act(computer, json!({"action": "type", "text": text}));
        self.act(computer, json!({"action": "key", "keys": ["ctrl+s"]}));
    }

    /// Captures an editor while `text` is added, and drafts the task `add-milk`.
    fn demonstrate(&mut self, computer: &Value, text: &str) {
        self.on(computer, "start_build_capture", json!({}));
        self.on(computer, "mark_build_checkpoint", json!({"name": "seed"}));
        self.append(computer, text);
        let saved = json!([{"id": "saved", "kind": "lines_present", "file": LIST, "lines": [text.trim()]}]);
        let task = json!({"task": {"name": "saved", "prompt": "Save.", "checks": saved}});
        wait_for("the save", || {
            (self.on(computer, "check_build_task", task.clone())["result"] == "passed").then_some(())
        });
        self.on(computer, "mark_build_checkpoint", json!({"name": "end"}));
        let prompt = format!("Add the line \"{}\" at the end of {LIST}, and save.", text.trim());
        self.on(computer, "stop_build_capture", json!({"name": "add-milk", "prompt": prompt}));
    }
}

const LIST: &str = "Documents/todo.txt";
const SEEDED: &str = "water the plants\ncall the bank\n";

/// A request for an editor with the list open.
fn editor(desktop_entry: &str, package: &str) -> Value {
    json!({
        "kind": "request", "desktop_entry": desktop_entry, "arguments": [LIST],
        "files": [{"path": LIST, "text": SEEDED}], "install": {"kind": "archive", "package": package},
    })
}

fn bundle(path: &Path) -> Value {
    json!({"kind": "bundle", "path": path})
}
