//! Running a command reader. The resident does nothing else in its life, so the limits are set on itself.

use super::children::{Process, Tail};
use super::poll;
use crate::wire::ReaderRun;
use deskcap_core::paths::from_text;
use deskcap_core::task::commands::{FILE_MARK, Failure};
use deskcap_core::text::{collapse_whitespace, printable};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const OUTPUT_BYTES: u64 = 16 << 20;
const LIMITS: [(Resource, u64); 4] =
    [(Resource::Data, 8 << 30), (Resource::Fsize, 1 << 30), (Resource::Nproc, 4096), (Resource::Core, 0)];
/// How a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];
const SHOWN_CHARACTERS: usize = 400;

fn unprepared(error: impl std::fmt::Display) -> Failure {
    Failure::NotRun(format!("could not be prepared: {error}"))
}

fn command(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs([("PATH", crate::PATH), ("LANG", "C.UTF-8")]).current_dir(home).stdin(Stdio::null());
    command.envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, home)));
    command
}

/// Gives its name. The server ends with the resident.
fn start_display(home: &Path) -> io::Result<String> {
    let mut xvfb = command("Xvfb", home);
    xvfb.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1280x800x24".split(' '));
    let mut server = Process::spawn(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()))?;
    let line = server.child.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next());
    Ok(format!(":{}", line.unwrap_or_else(|| Err(io::Error::other("it ended at once")))?))
}

fn prepared(run: &ReaderRun, content: &[u8], home: &Path) -> io::Result<Command> {
    for (resource, most) in LIMITS {
        let most = Some(getrlimit(resource).maximum.map_or(most, |allowed| allowed.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    let copy = home.join(from_text(&run.name));
    std::fs::write(&copy, content)?;
    let word = |word: &String| word.split(FILE_MARK).map(OsString::from).collect::<Vec<_>>().join(copy.as_os_str());
    let mut words = run.argv.iter().map(word);
    let mut command = command(words.next().unwrap_or_default(), home);
    // A file, since a command that never reads would block a writer to a pipe.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(run.stdin.as_bytes()).and_then(|()| stdin.rewind())?;
    command.args(words).stdin(stdin);
    Ok(command)
}

pub fn run(run: &ReaderRun, content: &[u8]) -> Result<String, Failure> {
    let home = tempfile::tempdir().map_err(unprepared)?;
    let mut command = prepared(run, content, home.path()).map_err(unprepared)?;
    if run.display {
        let failed = |error| Failure::NotRun(format!("needs a display, and Xvfb did not start: {error}"));
        command.env("DISPLAY", start_display(home.path()).map_err(failed)?);
    }
    // A file, since a child in the background would hold a pipe open.
    let mut stdout = tempfile::tempfile().map_err(unprepared)?;
    command.stdout(stdout.try_clone().map_err(unprepared)?).stderr(Stdio::piped());
    let mut process = Process::spawn(&mut command)
        .map_err(|error| Failure::NotRun(format!("could not start {:?}: {error}", command.get_program())))?;
    let stderr = Tail::of(process.child.stderr.take());
    let exit = poll(Duration::from_secs(run.seconds), || Ok(process.exit())).map_err(unprepared)?;
    process.signal_group(rustix::process::Signal::KILL);
    let exit = exit.ok_or_else(|| Failure::Failed(format!("took more than its {} s", run.seconds)))?;
    if exit.code != Some(0) {
        let words: Vec<char> = collapse_whitespace(&stderr.last_words()).chars().collect();
        let words: String = words[words.len().saturating_sub(SHOWN_CHARACTERS)..].iter().collect();
        let end = match exit.code {
            Some(code) => format!("exited with {code}"),
            None => format!("was ended by signal {}", exit.signal.unwrap_or_default()),
        };
        let why = if words.is_empty() { end } else { format!("{end}: {}", printable(&words)) };
        let is_unstarted = exit.code.is_some_and(|code| NOT_STARTED.contains(&code));
        return Err(if is_unstarted { Failure::NotRun(why) } else { Failure::Failed(why) });
    }
    let mut printed = Vec::new();
    stdout.rewind().and_then(|()| stdout.take(OUTPUT_BYTES + 1).read_to_end(&mut printed)).map_err(unprepared)?;
    if printed.len() as u64 > OUTPUT_BYTES {
        return Err(Failure::Failed(format!("printed more than the limit of {} MiB", OUTPUT_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&printed).into_owned())
}
