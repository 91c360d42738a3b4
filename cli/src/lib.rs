//! The `deskcap` command as a library, so that a program can add readers of its own and keep every command.
//!
//! Everything exported here is stable. `docs/readers.md` shows a whole plugin.

mod bars;
mod change_text;
mod commands;
mod draft_text;
mod mcp;
mod output;
mod plain_words;
mod report;
mod serve;
mod signals;
mod studio;
mod web;

pub use deskcap_core::likeness::Likeness;
pub use deskcap_core::nature::{Nature, Natures};
pub use deskcap_core::reader::{
    Claim, Companion, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError,
};
pub use deskcap_core::value::{Element, Number, Object, Text, Value};
pub use deskcap_core::{Reading, register_likeness, register_reader};

use clap::Parser;
use deskcap_core::error::{Code, Error};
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

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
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
        let _ = error.print();
        return if error.use_stderr() { output::Status::Refused } else { output::Status::Done };
    }
    let rendered = error.render().to_string();
    let cause =
        rendered.split("\n\nUsage:").next().unwrap_or_default().split("\n\nFor more").next().unwrap_or_default();
    let cause = deskcap_core::text::collapse_whitespace(cause.trim_start_matches("error:"));
    output.error(&Error::new(Code::Usage, cause, "Run the command with --help to see its options."))
}
