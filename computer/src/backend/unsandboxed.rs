//! A plain child process, for a command reader in a container that is its sandbox already.

use super::{Backend, NOBODY, RESIDENT, spawn_piped};
use crate::Call;
use deskcap_core::error::{Error, Result};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

pub struct Unsandboxed;

impl Backend for Unsandboxed {
    fn name(&self) -> &'static str {
        "here"
    }

    fn start(&mut self, _: &Call) -> Result<Child> {
        let mut command = Command::new("/proc/self/exe");
        command.arg(RESIDENT).env_clear().current_dir("/");
        // The attempt made the file, so whatever reads it must not be able to change the grader.
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        spawn_piped(&mut command).map_err(|error| Error::io("start a process for the reader", error))
    }

    fn for_reader(&self) -> Box<dyn Backend> {
        super::unsandboxed()
    }

    fn advice(&self) -> String {
        "Check that every user may run this deskcap.".to_owned()
    }
}
