//! Turns Linux desktop applications into environments for computer-use agents.
//!
//! - [`view`] and [`diff`] read what an application saved.
//! - A [`Drafter`] makes a [`Task`] from a demonstration, and a task grades a home directory.
//! - A [`Bundle`] or an [`Application`] starts an [`Episode`] on a private desktop. A bundle can also be proven.
//! - A [`Reader`] adds a format, and [`main`] is the whole `deskcap` command with it.
//!
//! Everything exported here is stable. A program that starts desktops calls [`init`] first.

mod api;
mod bars;
mod change_text;
mod commands;
mod draft_text;
mod logging;
mod mcp;
mod output;
mod plain_words;
mod report;
mod serve;
mod signals;
mod studio;
mod web;

pub use api::{
    Application, Backend, Bundle, Diff, Draft, Drafter, Episode, EpisodeOptions, Error, Grade, Proof, Result, Task,
    diff, view, view_as,
};
pub use deskcap_core::likeness::Likeness;
pub use deskcap_core::nature::{Nature, Natures};
pub use deskcap_core::reader::{
    Claim, Companion, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError,
};
pub use deskcap_core::value::{Element, Number, Object, Text, Value};
pub use deskcap_core::{Reading, register_likeness, register_reader};

use clap::Parser;
use deskcap_core::error::{self, Code};
use output::{Format, Output};
use std::process::ExitCode;

/// Turn a Linux desktop application into an environment for computer-use agents.
#[derive(Parser)]
#[command(name = "deskcap", version)]
struct Arguments {
    /// How results are printed [default: text on a terminal, otherwise json]
    #[arg(long, global = true, value_enum)]
    format: Option<Format>,
    #[command(subcommand)]
    command: commands::Command,
}

/// Call this first in `main`, before anything is printed, if your program starts desktops or runs command readers.
///
/// A sandbox runs your very program once more, with the one argument `resident`. In that process this call does the work
/// inside the sandbox, and never returns.
pub fn init() {
    deskcap_computer::resident::declare_hosted();
    if std::env::args_os().skip(1).eq([deskcap_computer::RESIDENT]) {
        let ended = deskcap_computer::resident::run().inspect_err(|error| output::progress(&error.message));
        std::process::exit(ended.is_err().into());
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    init();
    logging::start();
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return refuse_usage(&error).into(),
    };
    let output = Output::new(arguments.format);
    arguments.command.run(&output).unwrap_or_else(|error| output.error(&error)).into()
}

/// Help and version are results. Anything else is a refusal, which a script gets as JSON like any other.
fn refuse_usage(error: &clap::Error) -> output::Status {
    let output = Output::new(Format::from_raw_arguments());
    if !error.use_stderr() || output.is_text() {
        // There is nowhere left to report that this could not be printed.
        let _ = error.print();
        return if error.use_stderr() { output::Status::Refused } else { output::Status::Done };
    }
    let rendered = error.render().to_string();
    let cause =
        rendered.split("\n\nUsage:").next().unwrap_or_default().split("\n\nFor more").next().unwrap_or_default();
    let cause = deskcap_core::text::collapse_whitespace(cause.trim_start_matches("error:"));
    output.error(&error::Error::new(Code::Usage, cause, "Run the command with --help to see its options."))
}
