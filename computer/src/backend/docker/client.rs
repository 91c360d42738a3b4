//! The engine's command-line client. Every run of it has a deadline, and can be cancelled.

use crate::Call;
use deskcap_actors::doctor::{ENGINE_CLIENT_VARIABLE, engine_client};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::from_text;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Client(String);

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Error,
}

/// Ends the client if it is given up. The engine then cancels what it was doing for it.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // The group, since a build runs in a plugin of the client.
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            let group = rustix::process::Pid::from_child(&self.0);
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).or_log("end the engine's client");
        }
        self.0.wait().or_log("reap the engine's client");
    }
}

impl Client {
    pub fn from_environment() -> Self {
        Self(engine_client())
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn command(&self) -> Command {
        Command::new(from_text(&self.0))
    }

    pub fn unstarted(&self, error: io::Error) -> Error {
        let next_step = format!("Install Docker, or name its client in {ENGINE_CLIENT_VARIABLE}.");
        Error::new(Code::NoEngine, format!("could not start {}: {error}", self.name()), next_step)
    }

    /// What a short command prints.
    pub fn output(&self, arguments: &[&str], call: &Call) -> Result<String> {
        let (mut out, mut complaint) = (Vec::new(), Vec::new());
        let keep = |stream, line| if stream == Stream::Out { out.push(line) } else { complaint.push(line) };
        if self.run(self.command().args(arguments), TIMEOUT, call, keep)? {
            return Ok(out.join("\n"));
        }
        let message = format!("`{} {}` failed: {}", self.name(), arguments[0], complaint.join(" "));
        Err(Error::new(Code::NoEngine, message, "Check that the engine runs, and that this user may use it."))
    }

    /// Whether the command succeeded. It is given up once it has printed nothing for `silence`.
    pub fn run(
        &self,
        command: &mut Command,
        silence: Duration,
        call: &Call,
        mut on_line: impl FnMut(Stream, String),
    ) -> Result<bool> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut running = Running(command.spawn().map_err(|error| self.unstarted(error))?);
        let (sender, lines) = mpsc::channel();
        relay(running.0.stdout.take(), Stream::Out, sender.clone());
        relay(running.0.stderr.take(), Stream::Error, sender);
        let mut heard = Instant::now();
        while heard.elapsed() < silence {
            call.proceed()?;
            match lines.recv_timeout(POLL_INTERVAL) {
                Ok((stream, line)) => {
                    heard = Instant::now();
                    on_line(stream, line);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match running.0.try_wait() {
                    Ok(Some(status)) => return Ok(status.success()),
                    // It has closed its output, and is most likely about to end.
                    Ok(None) => std::thread::sleep(Duration::from_millis(1)),
                    Err(error) => return Err(Error::io(format!("wait for {}", self.name()), error)),
                },
            }
        }
        let message = format!("{} printed nothing for {} s", self.name(), silence.as_secs());
        Err(Error::new(Code::Timeout, message, "Check the engine and its network, and try again."))
    }
}

fn relay(pipe: Option<impl Read + Send + 'static>, stream: Stream, lines: Sender<(Stream, String)>) {
    std::thread::spawn(move || {
        let read = pipe.into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')).map_while(io::Result::ok);
        read.map(|line| plain(&String::from_utf8_lossy(&line))).try_for_each(|line| lines.send((stream, line)))
    });
}

/// A line as a terminal would end up showing it, without its colours.
fn plain(line: &str) -> String {
    let mut pieces = line.trim_end().rsplit('\r').next().unwrap_or_default().split('\x1b');
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, text)| text));
    first.into_iter().chain(rest).collect()
}
