//! A capture that is driven through pipes, so that each line is heard at once.

use crate::support::desktop::{Desktop, Owned};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

pub struct Piped {
    pub process: Owned,
    lines: Receiver<String>,
}

impl Piped {
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Owned::spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()));
        let (stderr, (sender, lines)) = (BufReader::new(process.0.stderr.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines }
    }

    /// Runs a shell script in a sandbox that has `mounts` of its own. The script knows deskcap as `$0`.
    pub fn sandboxed(desktop: &Desktop, mounts: &[&str], script: &str) -> Self {
        let mut command = desktop.command("bwrap");
        command.args(["--dev-bind", "/", "/", "--die-with-parent"]).args(mounts);
        Self::spawn(command.args(["sh", "-c", script, crate::support::DESKCAP]))
    }

    /// A capture that has been killed hears nothing.
    pub fn send(&mut self, line: &str) {
        let _ = writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}");
    }

    /// The next line that starts with `start`, unless the capture ends first.
    #[track_caller]
    pub fn line(&self, start: &str) -> Option<String> {
        loop {
            match self.lines.recv_timeout(Duration::from_secs(120)) {
                Ok(line) if line.starts_with(start) => return Some(line),
                Ok(line) => assert!(!line.contains("panicked"), "{line}"),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => panic!("gave up waiting for {start:?}"),
            }
        }
    }

    /// The line that acknowledges a new checkpoint.
    #[track_caller]
    pub fn checkpoint(&mut self, name: &str) -> Option<String> {
        self.send(name);
        self.line(&format!("checkpoint {name}: "))
    }

    #[track_caller]
    pub fn succeeds(&mut self) {
        assert_eq!(self.line("error"), None);
        assert!(self.process.0.wait().unwrap().success());
    }
}
