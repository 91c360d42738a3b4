//! One module for each command: its flags, the library call, and its wording on a terminal.

mod diff;
mod readers;
mod state;
mod view;

use crate::output::{Output, Status};
use deskcap_core::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a capture's files: their roles, versions and changes
    #[command(alias = "inspect-desktop-application-state")]
    State(state::Arguments),
    /// Show one file as a typed view
    View(view::Arguments),
    /// Compare two files or two folders by their views
    Diff(diff::Arguments),
    /// List the file formats that this build reads
    Readers,
}

impl Command {
    pub fn run(self, output: &Output) -> Result<Status> {
        match self {
            Self::State(arguments) => state::run(arguments, output),
            Self::View(arguments) => view::run(arguments, output),
            Self::Diff(arguments) => diff::run(arguments, output),
            Self::Readers => readers::run(output),
        }
    }
}
