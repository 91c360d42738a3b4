//! `deskcap capture`, run inside the computer and driven as any script would drive it.

use super::RUNTIME;
use super::application::Fate;
use super::children::Process;
use super::poll;
use super::session::Session;
use crate::wire::Blobs;
use deskcap_actors::capture::{Hosting, RUN_TOKEN_VARIABLE};
use deskcap_core::capture::{ExitStatus, JOURNAL_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{from_text, is_hidden};
use deskcap_core::text::printable;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::Folder;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

/// The host's deadline comes first.
const TIMEOUT: Duration = Duration::from_secs(3600);
const MAX_DURATION_SECONDS: &str = "86400";

pub struct Capturing {
    process: Process,
    lines: mpsc::Receiver<String>,
    folder: tempfile::TempDir,
}

impl Capturing {
    /// Returns once the application is launched.
    pub fn start(
        session: &Session,
        desktop_entry: &str,
        arguments: &[String],
        state_paths: &[String],
        package_file: Option<String>,
        hosting: Option<Hosting>,
    ) -> Result<Self> {
        let failed = |error| Error::io("start the capture", error);
        let folder = tempfile::tempdir_in(RUNTIME).map_err(failed)?;
        let mut command = session.command("/proc/self/exe");
        command.args(["--format", "json", "capture", "--max-duration-seconds", MAX_DURATION_SECONDS]);
        command.arg(format!("--desktop-entry={desktop_entry}")).arg("--output").arg(folder.path().join("capture"));
        command.args(hosting.map(crate::json).transpose()?.map(|own| format!("--hosting={own}")));
        // It must outlive what carries the token.
        command.env_remove(RUN_TOKEN_VARIABLE);
        let in_home = |path: &String| path.strip_prefix("~/").unwrap_or(path).to_owned();
        for (flag, word) in (arguments.iter().map(|word| ("--argument=", word.clone())))
            .chain(state_paths.iter().map(|path| ("--state-path=", in_home(path))))
            .chain(package_file.map(|path| ("--package-file=", path)))
        {
            command.arg(from_text(&format!("{flag}{word}")));
        }
        let result = std::fs::File::create(folder.path().join("result")).map_err(failed)?;
        command.stdin(Stdio::piped()).stdout(result).stderr(Stdio::piped());
        let mut process = Process::spawn(&mut command).map_err(failed)?;
        let (sender, lines) = mpsc::channel();
        if let Some(stderr) = process.child.stderr.take() {
            std::thread::spawn(move || {
                BufReader::new(stderr).lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line))
            });
        }
        let capturing = Self { process, lines, folder };
        capturing.await_line(|line| line.starts_with("launched "))?;
        Ok(capturing)
    }

    fn output(&self) -> PathBuf {
        self.folder.path().join("capture")
    }

    fn await_line(&self, is_wanted: impl Fn(&str) -> bool) -> Result<String> {
        let found = poll(TIMEOUT, || {
            loop {
                match self.lines.try_recv() {
                    Ok(line) if is_wanted(&line) => return Ok(Some(line)),
                    Ok(_) => {}
                    Err(mpsc::TryRecvError::Empty) => return Ok(None),
                    Err(mpsc::TryRecvError::Disconnected) => return Err(self.why_ended()),
                }
            }
        });
        found?.ok_or_else(|| self.why_ended())
    }

    /// The error that the capture printed, if it did.
    fn error(&self) -> Option<Error> {
        let mut printed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(self.folder.path().join("result")).ok()?).ok()?;
        serde_json::from_value(printed.get_mut("error")?.take()).ok()
    }

    fn why_ended(&self) -> Error {
        let next_step = "Stop the capture to keep what it has; its last checkpoint is `exit`.";
        self.error().unwrap_or_else(|| {
            Error::new(Code::OutOfOrder, "the application has quit, which ended the capture", next_step)
        })
    }

    /// The capture follows the application's workers, and ends when the last has.
    pub fn fate(&self) -> Result<Fate> {
        if self.process.exit().is_none() {
            return Ok(Fate::default());
        }
        let session =
            CaptureFolder::open(&self.output()).map_err(|error| self.error().unwrap_or(error))?.record.session;
        Ok(Fate { exit: session.exit_status.or(Some(ExitStatus { code: None, signal: None })), stderr: session.stderr })
    }

    pub fn checkpoint(&mut self, name: &str) -> Result<String> {
        // An application that has quit closes the pipe, which the wait then reports.
        let _ = self.process.child.stdin.as_mut().map(|stdin| writeln!(stdin, "checkpoint {name}"));
        let acknowledged = format!("checkpoint {}: ", printable(name));
        let line = self.await_line(|line| line.starts_with(&acknowledged) || line.starts_with("refused the name"))?;
        match line.strip_prefix(&acknowledged) {
            Some(counts) => Ok(counts.to_owned()),
            None => Err(Error::new(Code::InvalidName, line, "Give the checkpoint another name.")),
        }
    }

    pub fn stop(&mut self) -> Result<()> {
        // A capture that has ended by itself has closed the pipe.
        let _ = self.process.child.stdin.take().map(|mut stdin| writeln!(stdin, "stop"));
        poll(TIMEOUT, || Ok(self.process.exit()))?;
        self.fate().map(drop)
    }

    /// The files of its folder that are not `known`. The journal is read first, so that all the content which it names is
    /// among them.
    pub fn files(&self, known: &BTreeSet<String>) -> Result<(Vec<String>, Blobs)> {
        let folder = Folder::open(&self.output())?;
        let read = |path: String| {
            let unread = |error| Error::internal(format!("the capture's {path} is {error}"));
            folder.bytes(&path).map_err(unread).map(|bytes| bytes.map(|bytes| (path, bytes))).transpose()
        };
        let journal = read(JOURNAL_FILE.into());
        // A hidden file is still being written.
        let is_new = |path: &String| path != JOURNAL_FILE && !known.contains(path) && !is_hidden(path);
        journal.into_iter().chain(folder.paths().into_iter().filter(is_new).filter_map(read)).collect()
    }
}
