//! Capturing an application: what a front end gives, and what it gets.

mod findings;
mod job;
mod journal;
mod ledger;
mod lookup;
mod news;
mod recorder;
mod recover;
mod scope;
mod session;

pub use crate::sampler::RUN_TOKEN_VARIABLE;
pub use lookup::{find, installed_entries, installed_terminals};
pub use recover::recover;

use crate::supervisor::Supervisor;
use crate::{Interrupt, Meter};
use deskcap_core::capture::Capture;
use deskcap_core::error::Result;
use std::io::{BufRead, BufReader, Read};
use std::time::Duration;
use tokio::sync::mpsc;

const WAITING_LINES: usize = 16;
const MAX_LINE_BYTES: u64 = 4096;

#[derive(Clone)]
pub enum Target {
    /// An id, or an absolute path.
    DesktopEntry(String),
    Executable(String),
}

/// A further application of the desktop.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Also {
    pub desktop_entry: String,
    pub arguments: Vec<String>,
    pub open: bool,
}

/// What a private computer tells the capture that runs on it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Hosting {
    /// The computer starts the further applications itself, and its panel can start any again. Each carries this in
    /// [`RUN_TOKEN_VARIABLE`].
    pub token: String,
    pub also: Vec<Also>,
    pub services: Vec<deskcap_core::service::Service>,
}

/// Paths and arguments are spelled as [`deskcap_core::paths`] describes. A relative path starts at the current folder.
#[derive(Clone)]
pub struct Options {
    pub target: Target,
    pub arguments: Vec<String>,
    pub also: Vec<Also>,
    pub hosting: Option<Hosting>,
    pub output: String,
    pub state_paths: Vec<String>,
    pub excluded: Vec<String>,
    /// The `.deb` file that the application was installed from.
    pub package_file: Option<String>,
    pub max_duration: Duration,
    pub max_entries: usize,
    pub max_file_bytes: u64,
    pub max_content_bytes: u64,
    /// Whether inotify may narrow the checkpoints.
    pub watch: bool,
    /// Whether each checkpoint keeps a picture of the application's window.
    pub screenshots: bool,
}

/// How a front end steers a capture and hears from it.
pub struct Controls<'a> {
    /// Lines of the capture's protocol. Closing the channel stops the capture.
    pub lines: mpsc::Receiver<String>,
    pub interrupt: Interrupt,
    pub progress: &'a (dyn Fn(&str) + Sync),
    pub meter: Meter,
}

/// The lines of `input`, read on a thread that pauses while too many wait. A very long line is cut.
pub fn lines_of(input: impl Read + Send + 'static) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(WAITING_LINES);
    std::thread::spawn(move || {
        let (mut input, mut line) = (BufReader::new(input), Vec::new());
        while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
            if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                // The next read meets the same error, and ends the loop.
                let _ = input.skip_until(b'\n');
            }
            if sender.blocking_send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                return;
            }
            line.clear();
        }
    });
    receiver
}

/// Captures an application, and writes the record that it returns. A failure before the launch leaves nothing behind,
/// and a later one leaves the folder to [`recover`]. An unverified cleanup is reported after the record is written.
pub async fn run(options: Options, controls: Controls<'_>) -> Result<Capture> {
    let supervisor = Supervisor::start();
    let outcome = job::run(&supervisor, options, controls).await;
    supervisor.stop().await;
    outcome
}

/// The outcome of a capture whose record is written: it still fails if its `cleanup` did.
fn written(capture: Capture, cleanup: Result<()>) -> Result<Capture> {
    cleanup
        .map(|()| capture)
        .map_err(|error| error.clone().with_message(format!("the capture is written, but {error}")))
}
