//! A running `deskcap serve`, and a plain HTTP client of it.

use super::desktop::Owned;
use super::{DESKCAP, wait_for};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

pub struct Served {
    pub process: Owned,
    /// The line that it printed.
    pub facts: Value,
}

/// The status and the body of one request. `headers` may replace Host.
pub fn http(url: &str, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> (u16, String) {
    let address = url.strip_prefix("http://").unwrap();
    let mut head = format!("{method} {path} HTTP/1.0\r\nContent-Length: {}\r\n", body.len());
    let usual =
        [("Host", address), ("Content-Type", "application/json"), ("Accept", "application/json, text/event-stream")];
    for (name, value) in usual.iter().filter(|usual| !headers.iter().any(|own| own.0 == usual.0)).chain(headers) {
        head += &format!("{name}: {value}\r\n");
    }
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), body.to_owned())
}

impl Served {
    /// With `--allow-exec`.
    #[track_caller]
    pub fn start(arguments: &[&dyn AsRef<OsStr>]) -> Self {
        Self::spawn(Command::new(DESKCAP).args(["serve", "--allow-exec"]).args(arguments))
    }

    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let (mut process, mut line) =
            (Owned::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null())), String::new());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let facts: Value = serde_json::from_str(&line).unwrap_or_default();
        assert!(facts["url"].is_string(), "serve did not start: {line}");
        Self { process, facts }
    }

    pub fn url(&self) -> &str {
        self.facts["url"].as_str().unwrap()
    }

    /// With the token of that name in the printed line.
    pub fn request(&self, token: &str, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let bearer = format!("Bearer {}", self.facts[token].as_str().unwrap_or_default());
        let (status, body) = http(self.url(), method, path, &[("Authorization", &bearer)], body.to_string().as_bytes());
        (status, serde_json::from_str(&body).unwrap_or(body.into()))
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.request("token", "POST", path, &body);
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    /// The whole answer of the data plane.
    #[track_caller]
    pub fn data(&self, method: &str, params: Value) -> Value {
        self.post("/agentenv", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    #[track_caller]
    pub fn add(&self, path: &str, content: impl AsRef<[u8]>) -> Value {
        let file = json!({"bytes": BASE64_STANDARD.encode(content)});
        let part = json!({"kind": "file", "file": file, "metadata": {"urn:agentenv:data-objects/v1": {"path": path}}});
        self.data("data/add", json!({"parts": [part]}))
    }

    /// The whole result of the tool `computer_<name>`, called as the agent.
    #[track_caller]
    pub fn try_tool(&self, name: &str, arguments: Value) -> Value {
        let params = json!({"name": format!("computer_{name}"), "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let (status, mut answer) = self.request("agent_token", "POST", "/mcp", &call);
        assert!(status == 200 && answer["result"].is_object(), "{name}: {status} {answer}");
        answer["result"].take()
    }

    #[track_caller]
    pub fn tool(&self, name: &str, arguments: Value) -> Value {
        let mut result = self.try_tool(name, arguments);
        assert_ne!(result["isError"], true, "{name}: {result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub fn type_text(&self, text: &str) {
        self.tool("type", json!({"text": text}));
    }

    #[track_caller]
    pub fn keys(&self, keys: &[&str]) {
        self.tool("key", json!({"keys": keys}));
    }

    /// The first window whose title `fits`, once there is one.
    #[track_caller]
    pub fn window(&self, fits: impl Fn(&str) -> bool) -> Value {
        wait_for("a window", || {
            let listed = self.tool("windows", json!({}));
            listed["windows"].as_array().unwrap().iter().find(|window| fits(window["title"].as_str().unwrap())).cloned()
        })
    }

    /// What a shell script printed inside the computer. It must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = self.post("/exec", json!({"argv": ["sh", "-c", script]}));
        assert_eq!(ran["exit_code"], 0, "{script}: {ran}");
        ran["stdout"].as_str().unwrap().to_owned()
    }

    /// The bundle's only task, without waiting for the files to settle.
    #[track_caller]
    pub fn grade_now(&self) -> Value {
        self.post("/grade", json!({"settle_ms": 0}))
    }
}
