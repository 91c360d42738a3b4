//! Running the system's own tools, always with a deadline.

use crate::Interrupt;
use deskcap_core::paths::{from_text, to_text};
use deskcap_core::text::shorten;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Follows the name of a tool that is missing.
pub const NOT_INSTALLED: &str = "is not installed";
const DEADLINE: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// The pid and start time of every tool. They are our children, as are the application's orphans.
static STARTED: Mutex<Vec<(i32, u64)>> = Mutex::new(Vec::new());

pub fn is_tool(pid: i32, start_time: u64) -> bool {
    STARTED.lock().contains(&(pid, start_time))
}

/// Runs tools until its interrupt is raised, which also ends those that are running.
#[derive(Default)]
pub struct Tools(pub Interrupt);

impl Tools {
    /// What `program` prints, without the credentials of any URI, or why it gave no answer.
    pub fn output(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        self.output_with_status(program, arguments, &[0])
    }

    /// The same, for a tool whose answers come with any of `statuses`.
    pub fn output_with_status(&self, program: &str, arguments: &[&str], statuses: &[i32]) -> Result<String, String> {
        run(self, DEADLINE, program, arguments, statuses)
    }

    /// Fails, in the name of `work`, once interrupted.
    pub fn check(&self, work: &str) -> Result<(), String> {
        self.0.check().map_err(|_| format!("{work} was interrupted"))
    }
}

fn run(tools: &Tools, limit: Duration, program: &str, arguments: &[&str], statuses: &[i32]) -> Result<String, String> {
    tools.check(program)?;
    let mut command = Command::new(from_text(program));
    command.args(arguments.iter().map(|word| from_text(word))).env("LC_ALL", "C").env_remove("LANGUAGE");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut started = STARTED.lock();
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => format!("{program} {NOT_INSTALLED}"),
        _ => format!("{program} could not be started: {error}"),
    })?;
    let pid = Pid::from_child(&child);
    let stat = procfs::process::Process::new(pid.as_raw_pid()).and_then(|process| process.stat());
    started.extend(stat.map(|stat| (stat.pid, stat.starttime)));
    drop(started);

    let deadline = Instant::now() + limit;
    let streams = [read_all(child.stdout.take()), read_all(child.stderr.take())];
    let is_awaited = || Instant::now() < deadline && !tools.0.is_raised();
    let [stdout, stderr] = streams.map(|text| {
        loop {
            match text.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if is_awaited() => {}
                outcome => break outcome,
            }
        }
    });
    // Unreaped, the child keeps its group id reserved for the signal below.
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    while matches!(waitid(WaitId::Pid(pid), peek), Ok(None)) && is_awaited() {
        std::thread::sleep(Duration::from_millis(1));
    }
    let late = Instant::now() >= deadline;
    tracing::debug!(program, late, "ran a tool");
    // The group is usually empty by now.
    let _ = kill_process_group(pid, Signal::KILL);
    let status = child.wait();
    tools.check(program)?;
    match (status, stdout) {
        _ if late => Err(format!("{program} did not finish in {} seconds", limit.as_secs())),
        (Ok(status), Ok(stdout)) if status.code().is_some_and(|code| statuses.contains(&code)) => Ok(stdout),
        (Ok(status), _) => {
            let stderr = stderr.unwrap_or_default();
            Err(format!("{program} failed ({status}): {}", shorten(stderr.lines().next().unwrap_or("no message"), 200)))
        }
        (Err(error), _) => Err(format!("{program} could not be waited for: {error}")),
    }
}

fn read_all(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        stream?.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
        sender.send(without_credentials(&to_text(OsStr::from_bytes(&bytes)))).ok()
    });
    receiver
}

/// `text` without the `user:password@` of any URI in it.
fn without_credentials(text: &str) -> String {
    text.split_inclusive(char::is_whitespace).map(uri_without_credentials).collect()
}

pub fn uri_without_credentials(uri: &str) -> Cow<'_, str> {
    let clean = uri.split_once("://").and_then(|(scheme, rest)| {
        // A password may hold a slash, so a colon that starts no port gives it away too.
        let authority = rest.split('/').next()?;
        let has_password = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let (_, place) = rest.rsplit_once('@').filter(|_| authority.contains('@') || has_password)?;
        Some(format!("{scheme}://{place}"))
    });
    clean.map_or(Cow::Borrowed(uri), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_the_rest_of_a_uri_stays() {
        let text = "500 https://u:p@ss@a.example/x s\n(http://token@b.example) ftp://u:p/q@c.example http://d:80/@e";
        assert_eq!(
            without_credentials(text),
            "500 https://a.example/x s\n(http://b.example) ftp://c.example http://d:80/@e"
        );
    }

    #[test]
    fn a_tool_that_hangs_is_given_up() {
        for script in ["sleep 600", "exec >&- 2>&-; sleep 600"] {
            let reason = run(&Tools::default(), Duration::from_millis(50), "sh", &["-c", script], &[0]).unwrap_err();
            assert!(reason.contains("did not finish"), "{reason}");
        }
    }
}
