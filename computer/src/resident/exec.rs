//! Running one command in the session.

use super::children::Process;
use super::poll;
use super::session::Session;
use crate::HOME;
use crate::wire::{Exec, Executed};
use deskcap_core::error::{Code, Error, Result};
use rustix::process::Signal;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

/// Of each of stdout and stderr.
pub const MAX_OUTPUT_BYTES: usize = 1 << 20;

pub fn run(session: &Session, exec: Exec) -> Result<Executed> {
    let failed = |error| Error::io("keep the command's output", error);
    // Files, since a child in the background would hold a pipe open, and be killed by its closing.
    let (stdout, stderr) = (tempfile::tempfile().map_err(failed)?, tempfile::tempfile().map_err(failed)?);
    let program = exec.argv.first().map_or("", String::as_str);
    let mut command = session.command(program);
    command
        .args(exec.argv.iter().skip(1))
        .envs(&exec.env)
        .current_dir(Path::new(HOME).join(exec.cwd.unwrap_or_default()));
    command.stdout(stdout.try_clone().map_err(failed)?).stderr(stderr.try_clone().map_err(failed)?);
    let process = Process::spawn(&mut command).map_err(|error| {
        let next_step = "Name a program that the computer has, and a folder that exists.";
        Error::new(Code::InvalidArgument, format!("could not run {program:?}: {error}"), next_step)
    })?;
    let exit = poll(Duration::from_millis(exec.timeout_ms), || Ok(process.exit()));
    if !matches!(exit, Ok(Some(_))) {
        process.signal_group(Signal::KILL);
    }
    let (exit, mut truncated) = (exit?, false);
    let mut text = |file: &File| {
        let length = file.metadata()?.len() as usize;
        let mut bytes = vec![0; length.min(MAX_OUTPUT_BYTES)];
        truncated |= length > bytes.len();
        file.read_exact_at(&mut bytes, 0).map(|()| String::from_utf8_lossy(&bytes).into_owned())
    };
    let (stdout, stderr) = (text(&stdout).map_err(failed)?, text(&stderr).map_err(failed)?);
    let signal = exit.and_then(|status| status.signal).unwrap_or(Signal::KILL.as_raw());
    let exit_code = exit.and_then(|status| status.code).unwrap_or(-signal);
    Ok(Executed { exit_code, stdout, stderr, truncated, timed_out: exit.is_none() })
}
