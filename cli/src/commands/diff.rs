use crate::change_text::write_change;
use crate::output::{BOLD, Output, Status};
use deskcap_core::error::Result;
use deskcap_core::text::printable;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier file or folder
    before: PathBuf,
    /// The later one
    after: PathBuf,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let comparison = crate::diff(&arguments.before, &arguments.after)?.0;
    output.result(&comparison, |out| {
        for file in &comparison.files {
            writeln!(out, "{BOLD}{}{BOLD:#}", printable(&file.path))?;
            write_change(out, &file.change, "  ")?;
        }
        if comparison.files.is_empty() { writeln!(out, "No differences.") } else { Ok(()) }
    })?;
    // Freeing two large views would take a good part of the time.
    std::mem::forget(comparison);
    Ok(Status::Done)
}
