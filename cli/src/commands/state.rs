use crate::change_text::write_change;
use crate::output::{BOLD, DIM, Output, Status, write_limitations};
use deskcap_core::error::Result;
use deskcap_core::roles::Role;
use deskcap_core::text::{counted, list_some, printable};
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::state::{State, inspect};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `deskcap capture` wrote
    capture: PathBuf,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let state = inspect(&CaptureFolder::open(&arguments.capture)?);
    output.result(&state, |out| write_text(out, &state))?;
    Ok(Status::Done)
}

fn write_text(out: &mut dyn Write, state: &State) -> io::Result<()> {
    let (application, checkpoints) = (&state.capture.application, state.capture.checkpoints.join(" → "));
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", printable(application), printable(&checkpoints))?;
    let (changed, unchanged): (Vec<_>, Vec<_>) = state.paths.iter().partition(|path| !path.changes.is_empty());
    let (own, others): (Vec<_>, Vec<_>) = changed.into_iter().partition(|path| path.role <= Role::ApplicationState);
    for path in own {
        let role = if path.role == Role::Document { "document" } else { "application state" };
        writeln!(out, "\n{BOLD}{}{BOLD:#} {DIM}({role}){DIM:#}", printable(&path.path))?;
        for step in &path.changes {
            writeln!(out, "  {DIM}at {}{DIM:#}", printable(&step.to))?;
            write_change(out, &step.change, "    ")?;
        }
    }
    writeln!(out)?;
    if !others.is_empty() {
        writeln!(
            out,
            "Changed, but not the application's: {}",
            list_some(others.iter().map(|path| printable(&path.path)))
        )?;
    }
    if !unchanged.is_empty() {
        writeln!(out, "{} did not change.", counted(unchanged.len(), "retained file"))?;
    }
    write_limitations(out, &state.limitations)
}
