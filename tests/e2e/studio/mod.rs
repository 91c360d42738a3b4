//! `deskcap studio` and `deskcap report`, in a real browser.

mod browser;
mod guards;
mod report;
mod slow_finishing;
mod slow_journey;
mod slow_recording;
mod slow_tutorial;

use crate::support::desktop::Owned;
use crate::support::{DESKCAP, Ran, read_json, wait_for, write};
use browser::Browser;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Text that would show as an element, or run, if a page took it for markup.
const MARKUP: &str = "<img src=x onerror=alert(1)><b id=injected>";

struct Studio {
    process: Owned,
    url: String,
    folder: PathBuf,
    scratch: tempfile::TempDir,
}

impl Studio {
    fn start() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new(DESKCAP);
        command.args(["studio", "--desktop-entry", "org.xfce.mousepad", "--screen", "1024x640"]).current_dir(&scratch);
        Self::of(command, scratch)
    }

    fn of(mut command: Command, scratch: tempfile::TempDir) -> Self {
        let (mut process, mut line) =
            (Owned::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped())), String::new());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let facts: Value = serde_json::from_str(&line).unwrap();
        let [url, folder] =
            ["url", "folder"].map(|key| facts[key].as_str().unwrap_or_else(|| panic!("{line}")).to_owned());
        Self { process, url, folder: folder.into(), scratch }
    }

    /// A page on which this file has been uploaded, and is open in the application.
    fn page_with(&self, name: &str, content: &str) -> Browser {
        let page = Browser::open(&self.url);
        page.expect("h1", "Set up");
        page.upload("#upload", &write(self.scratch.path().join(name), content));
        page.expect("#files", name);
        page.expect("#choose", "Upload files");
        page
    }

    /// Ctrl-C.
    fn interrupt(&mut self) -> Ran {
        self.process.signal(rustix::process::Signal::INT);
        let mut stderr = String::new();
        self.process.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Ran { status: self.process.0.wait().unwrap().code().unwrap(), stdout: String::new(), stderr }
    }

    #[track_caller]
    fn json(&self, file: &str) -> Value {
        read_json(self.folder.join(file))
    }
}

fn mark_seed(page: &Browser) {
    page.click("#mark-seed");
    page.expect("#status", "Recording");
}

/// Waits until the page has drawn Mousepad's white page at the middle of the screen.
fn await_picture(page: &Browser) {
    let middle = "document.querySelector('#screen').getContext('2d').getImageData(512, 400, 1, 1).data.join()";
    wait_for("the screen", || (page.read(middle) == "255,255,255,255").then_some(()));
}

#[track_caller]
fn assert_text_stayed_text(page: &Browser, selector: &str) {
    page.expect(selector, MARKUP);
    assert_eq!(page.read("document.querySelectorAll('#injected, [onerror]').length"), 0);
    assert_eq!(page.complaints(), serde_json::json!([]));
}
