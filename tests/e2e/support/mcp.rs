//! A running `deskcap mcp`, and a bare JSON-RPC client of it.

use super::desktop::Owned;
use super::{DESKCAP, project};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

pub struct Mcp {
    pub process: Owned,
    stdout: BufReader<ChildStdout>,
    requests: u64,
}

/// A computer that an [`Mcp`] has started.
pub struct Building<'a> {
    pub mcp: &'a mut Mcp,
    pub id: String,
    /// The start's result.
    pub started: Value,
}

/// A request for Mousepad on a short to-do list.
pub fn mousepad_request() -> Value {
    let list = project("fixtures/corpus/mousepad-line/seed/Documents/todo.txt");
    json!({"kind": "request", "desktop_entry": "org.xfce.mousepad", "arguments": ["Documents/todo.txt"],
           "files": [{"path": "Documents/todo.txt", "from": list}]})
}

impl Mcp {
    pub fn start() -> Self {
        Self::spawn(Command::new(DESKCAP).arg("mcp"))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Owned::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut mcp = Self { stdout: BufReader::new(process.0.stdout.take().unwrap()), process, requests: 0 };
        let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        mcp.request("initialize", client);
        mcp.notify("notifications/initialized", json!({}));
        mcp
    }

    fn write(&mut self, message: Value) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Gives the request's id, and does not wait.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        self.requests
    }

    /// The next message that `fits`. Those before it are dropped.
    #[track_caller]
    pub fn receive(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut line = String::new();
            assert_ne!(self.stdout.read_line(&mut line).unwrap(), 0, "deskcap mcp ended");
            let message: Value = serde_json::from_str(&line).unwrap();
            if fits(&message) {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut answer = self.receive(|message| message["id"] == id);
        assert!(answer["result"].is_object(), "{method}: {answer}");
        answer["result"].take()
    }

    /// The structured content of a call, which must fail if and only if `code` is given.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value, code: Option<&str>) -> Value {
        let mut result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let facts = result["structuredContent"].take();
        assert_eq!(facts["code"].as_str().filter(|_| result["isError"] == true), code, "{tool}: {facts}");
        facts
    }

    #[track_caller]
    pub fn computer(&mut self, source: Value) -> Building<'_> {
        self.computer_with(json!({"source": source}))
    }

    #[track_caller]
    pub fn computer_with(&mut self, arguments: Value) -> Building<'_> {
        let started = self.call("start_build_computer", arguments, None);
        Building { id: started["computer_id"].as_str().unwrap().to_owned(), started, mcp: self }
    }
}

impl Building<'_> {
    #[track_caller]
    pub fn call(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["computer_id"] = self.id.clone().into();
        self.mcp.call(tool, arguments, None)
    }

    /// The message of a call that must fail with `code`.
    #[track_caller]
    pub fn refused(&mut self, code: &str, tool: &str, mut arguments: Value) -> String {
        arguments["computer_id"] = self.id.clone().into();
        self.mcp.call(tool, arguments, Some(code))["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn act(&mut self, action: &str, mut arguments: Value) -> Value {
        arguments["action"] = action.into();
        self.call("act_on_build_computer", arguments)
    }

    /// A chord as a model spells it, such as `ctrl+s`.
    #[track_caller]
    pub fn key(&mut self, chord: &str) {
        self.act("key", json!({"keys": [chord]}));
    }

    #[track_caller]
    pub fn type_text(&mut self, text: &str) {
        self.act("type", json!({"text": text}));
    }

    #[track_caller]
    pub fn mark(&mut self, name: &str) -> Value {
        self.call("mark_build_checkpoint", json!({"name": name}))
    }

    /// Waits until a window's title `fits`.
    #[track_caller]
    pub fn await_title(&mut self, fits: impl Fn(&str) -> bool) {
        super::wait_for("a window's title", || {
            let listed = self.act("windows", json!({}));
            listed["windows"]
                .as_array()
                .unwrap()
                .iter()
                .any(|window| fits(window["title"].as_str().unwrap()))
                .then_some(())
        });
    }

    /// In Mousepad: types at the end of the document, and saves it.
    #[track_caller]
    pub fn append_and_save(&mut self, text: &str) {
        self.key("ctrl+End");
        self.type_text(text);
        self.await_title(|title| title.starts_with('*'));
        self.key("ctrl+s");
        self.await_title(|title| !title.starts_with('*'));
    }
}
