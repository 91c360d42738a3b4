//! One module for each command: its flags, the library call, and its wording on a terminal.

mod readers;

use crate::output::{Output, Status};
use deskcap_core::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the file formats that this build reads
    Readers,
}

impl Command {
    pub fn run(self, output: &Output) -> Result<Status> {
        match self {
            Self::Readers => readers::run(output),
        }
    }
}
