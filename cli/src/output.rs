//! Results on stdout, progress and errors on stderr, and the exit status.

use anstyle::{AnsiColor, Style};
use deskcap_core::capture::Limitation;
use deskcap_core::error::{Blame, Error, Result};
use deskcap_core::text::printable;
use serde::Serialize;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Json,
    Text,
}

impl Format {
    /// What `--format` says in a command line that did not parse.
    pub fn from_raw_arguments() -> Option<Self> {
        let line: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let line = line.join("=");
        [("--format=json", Self::Json), ("--format=text", Self::Text)]
            .into_iter()
            .find(|f| line.contains(f.0))
            .map(|f| f.1)
    }
}

#[derive(Clone, Copy)]
pub enum Status {
    Done = 0,
    TaskFailed = 1,
    Refused = 2,
    Undecided = 3,
    Interrupted = 130,
}

impl From<Status> for std::process::ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub struct Output {
    format: Format,
}

impl Output {
    pub fn new(format: Option<Format>) -> Self {
        Self { format: format.unwrap_or(if io::stdout().is_terminal() { Format::Text } else { Format::Json }) }
    }

    pub fn is_text(&self) -> bool {
        self.format == Format::Text
    }

    /// Prints `result` as JSON, or as `text` words it. Whatever came from a file goes through [`printable`].
    pub fn result(&self, result: &impl Serialize, text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = if self.is_text() {
            let mut out = BufWriter::new(anstream::stdout().lock());
            text(&mut out).and_then(|()| out.flush())
        } else {
            write_json(result)
        };
        match written {
            // The reader has seen enough, as `head` does.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io("write the result", error)),
            _ => Ok(()),
        }
    }

    pub fn error(&self, error: &Error) -> Status {
        tracing::debug!(code = ?error.code, "the command failed");
        let lines: Vec<String> = error.message.lines().map(printable).collect();
        let (cause, next_step) = (lines.join("\n"), printable(&error.next_step));
        // There is nowhere left to report that an error could not be printed.
        let _ = writeln!(anstream::stderr(), "{RED}error:{RED:#} {cause}\n{BOLD}next:{BOLD:#} {next_step}");
        if !self.is_text() {
            let _ = write_json(&serde_json::json!({ "error": error }));
        }
        match error.blame() {
            Blame::Input => Status::Refused,
            Blame::Machine => Status::Undecided,
            Blame::Interrupted => Status::Interrupted,
        }
    }
}

fn write_json(result: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // Indentation is for eyes; in a pipe it would only multiply the size of a deep view.
    if io::stdout().is_terminal() {
        serde_json::to_writer_pretty(&mut out, result)?;
    } else {
        serde_json::to_writer(&mut out, result)?;
    }
    writeln!(out)?;
    out.flush()
}

/// One line on stderr. A closed stderr must not end the work.
pub fn progress(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// A path as one word of a command that the user may copy.
pub fn shell_word(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy();
    shlex::try_quote(&text).unwrap_or(text.clone()).into_owned()
}

pub fn write_limitations(out: &mut dyn Write, limitations: &[Limitation]) -> io::Result<()> {
    limitations.iter().try_for_each(|note| writeln!(out, "{YELLOW}note:{YELLOW:#} {}", printable(&note.message)))
}
