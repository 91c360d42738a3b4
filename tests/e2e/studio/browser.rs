//! Headless Chromium, driven over WebDriver with real mouse and key events.

use crate::support::desktop::Owned;
use crate::support::{wait_for, write};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

// WebDriver's spellings of keys.
pub const BACKSPACE: &str = "\u{e003}";
pub const ENTER: &str = "\u{e006}";
pub const SHIFT: &str = "\u{e008}";
pub const CONTROL: &str = "\u{e009}";
pub const END: &str = "\u{e010}";

pub struct Browser {
    address: String,
    session: String,
    _driver: Owned,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let mut driver =
            Owned::spawn(Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        let profile = tempfile::tempdir().unwrap();
        // Tests run as root in containers, where Chromium has no sandbox. It resolves no name, and so calls nobody.
        let arguments = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            &format!("--user-data-dir={}", profile.path().display()),
        ];
        let wanted = json!({"goog:chromeOptions": {"args": arguments}, "goog:loggingPrefs": {"browser": "WARNING"}});
        let mut browser =
            Self { address: format!("127.0.0.1:{port}"), session: String::new(), _driver: driver, _profile: profile };
        let made = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("/{}", made["sessionId"].as_str().unwrap());
        browser.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": 1440, "height": 820, "deviceScaleFactor": 1, "mobile": false}),
        );
        browser.go(url);
        browser
    }

    fn request(&self, method: &str, path: &str, body: &str) -> std::io::Result<Value> {
        let (Self { address, session, .. }, length) = (self, body.len());
        let mut stream = TcpStream::connect(address)?;
        let head =
            format!("{method} /session{session}{path} HTTP/1.1\r\nHost: {address}\r\nContent-Length: {length}\r\n\r\n");
        stream.write_all((head + body).as_bytes())?;
        let mut answer = BufReader::new(stream);
        let headers: Vec<String> =
            answer.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length =
            headers.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
        Ok(serde_json::from_reader::<_, Value>(answer.take(length.unwrap_or(0)))?["value"].take())
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let value = self.request("POST", path, &body.to_string()).unwrap();
        assert!(value.get("stacktrace").is_none(), "{path} {body}: {}", value["message"]);
        value
    }

    pub fn devtools(&self, command: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": params}))
    }

    pub fn go(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn read(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text of each element that is shown and fits.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let shown = format!("[...document.querySelectorAll({})].filter((e) => e.checkVisibility())", json!(selector));
        serde_json::from_value(self.read(&format!("{shown}.map((e) => e.innerText)"))).unwrap()
    }

    /// Waits until the page is not busy and shows `text` there. An error on the page fails the test.
    #[track_caller]
    pub fn expect(&self, selector: &str, text: &str) {
        wait_for(&format!("{text:?} in {selector}"), || {
            let is_shown =
                self.texts(selector).iter().any(|own| own.contains(text)) && self.texts("#busy:not(.gone)").is_empty();
            let errors = self.texts("#error");
            assert!(is_shown || errors.is_empty() || selector == "#error", "{errors:?}");
            is_shown.then_some(())
        });
    }

    #[track_caller]
    fn element(&self, selector: &str) -> String {
        let found = self.post("/element", json!({"using": "css selector", "value": selector}));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.expect(&format!("{selector}:not(:disabled)"), "");
        self.post(&format!("{}/click", self.element(selector)), json!({}));
    }

    pub fn upload(&self, selector: &str, file: &Path) {
        self.post(&format!("{}/value", self.element(selector)), json!({"text": file.canonicalize().unwrap()}));
    }

    fn perform(&self, kind: &str, actions: Vec<Value>) {
        self.post("/actions", json!({"actions": [{"type": kind, "id": kind, "actions": actions}]}));
    }

    /// Into whatever has the focus.
    pub fn type_text(&self, text: &str) {
        let strokes = text.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.perform("key", strokes.collect());
    }

    pub fn press(&self, keys: &[&str]) {
        let (down, up) = (keys.iter().map(|key| ("keyDown", key)), keys.iter().rev().map(|key| ("keyUp", key)));
        self.perform("key", down.chain(up).map(|(kind, key)| json!({"type": kind, "value": key})).collect());
    }

    /// Where a pixel of the computer's screen is on the page.
    fn place(&self, [x, y]: [u16; 2]) -> [i64; 2] {
        let facts = self.read(
            "((c, b = c.getBoundingClientRect()) => [b.x, b.y, b.width / c.width])(document.querySelector('#screen'))",
        );
        let [left, top, scale] = [0, 1, 2].map(|at| facts[at].as_f64().unwrap());
        [left + f64::from(x) * scale, top + f64::from(y) * scale].map(|side| side.round() as i64)
    }

    /// Rests the pointer there for longer than a submenu takes to open.
    pub fn hover(&self, at: [u16; 2]) {
        let [x, y] = self.place(at);
        let rest = json!({"type": "pause", "duration": 500});
        self.perform("pointer", vec![json!({"type": "pointerMove", "x": x, "y": y, "duration": 0}), rest]);
    }

    /// Presses at the first point, and lets go at the last, `times` over.
    pub fn mouse(&self, path: &[[u16; 2]], times: usize) {
        let moves = path
            .iter()
            .map(|point| self.place(*point))
            .map(|[x, y]| json!({"type": "pointerMove", "x": x, "y": y, "duration": 0}));
        let mut stroke: Vec<Value> = moves.collect();
        stroke.insert(1, json!({"type": "pointerDown", "button": 0}));
        stroke.push(json!({"type": "pointerUp", "button": 0}));
        self.perform("pointer", vec![stroke; times].concat());
    }

    pub fn wheel(&self, at: [u16; 2], notches: usize) {
        let [x, y] = self.place(at);
        self.perform("wheel", vec![json!({"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": 120}); notches]);
    }

    /// What the page logged, which includes all that its policy blocked.
    pub fn complaints(&self) -> Value {
        self.post("/se/log", json!({"type": "browser"}))
    }

    /// Leaves pictures in target/tmp/studio, light and dark, for whoever changes the pages.
    pub fn picture(&self, name: &str) {
        for scheme in ["dark", "light"] {
            let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
            self.devtools("Emulation.setEmulatedMedia", json!({"features": features}));
            let taken =
                self.devtools("Page.captureScreenshot", json!({"captureBeyondViewport": name.contains("report")}));
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("studio/{name}-{scheme}.png"));
            write(file, BASE64_STANDARD.decode(taken["data"].as_str().unwrap()).unwrap());
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.request("DELETE", "", "");
    }
}
