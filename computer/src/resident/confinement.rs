//! Keeping the applications out of the services' folder, though all run as one user.
//!
//! Landlock needs no privilege and no namespace, so it works on every backend. It binds a thread and what that starts.

use super::children::Process;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::service;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use std::io;
use std::process::Command;
use std::sync::{OnceLock, mpsc};

type Order = (Command, mpsc::Sender<io::Result<Process>>);

static CONFINED_THREAD: OnceLock<mpsc::Sender<Order>> = OnceLock::new();

fn restrict_thread() -> Result<(), Box<dyn std::error::Error>> {
    // A rule can only allow, so everything beside the folder is allowed.
    let beside = std::fs::read_dir("/")?
        .flatten()
        .filter(|entry| entry.file_name() != service::FOLDER)
        .map(|entry| entry.path());
    let all = AccessFs::from_all(ABI::V3);
    // The first version would forbid every move between folders.
    let needed = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V2))?;
    let ruleset = needed.set_compatibility(CompatLevel::BestEffort).handle_access(all)?.scope(Scope::Signal)?;
    ruleset.create()?.add_rules(path_beneath_rules(beside, all))?.restrict_self()?;
    Ok(())
}

/// From now on, [`spawn`] confines.
pub fn begin() -> Result<()> {
    let ((orders, waiting), (told, outcome)) = (mpsc::channel::<Order>(), mpsc::channel());
    std::thread::spawn(move || {
        told.send(restrict_thread().map_err(|error| error.to_string()))?;
        waiting.into_iter().for_each(|(mut command, answer)| drop(answer.send(Process::spawn(&mut command))));
        Ok::<_, mpsc::SendError<_>>(())
    });
    outcome.recv().unwrap_or_else(|error| Err(error.to_string())).map_err(|cause| {
        let message = format!("the services' files cannot be put beyond the agent's reach: {cause}");
        Error::new(Code::DeviceUnavailable, message, "Use Linux 5.19 or later, with Landlock switched on.")
    })?;
    CONFINED_THREAD.get_or_init(|| orders);
    Ok(())
}

/// Starts something that the agent can work through.
pub fn spawn(mut command: Command) -> io::Result<Process> {
    let Some(orders) = CONFINED_THREAD.get() else { return Process::spawn(&mut command) };
    let (answer, answered) = mpsc::channel();
    orders.send((command, answer)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    answered.recv().map_err(|_| io::ErrorKind::BrokenPipe)?
}
