use crate::output::{BOLD, DIM, Output, Status};
use deskcap_computer::suite::Suite;
use deskcap_core::error::Result;
use deskcap_core::text::{counted, printable};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A bundle, or a folder of them
    #[arg(required = true)]
    path: Vec<PathBuf>,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    #[derive(serde::Serialize)]
    struct Listed<T> {
        tasks: T,
    }
    let suite = Suite::open(&arguments.path)?;
    output.result(&Listed { tasks: &suite.entries }, |out| {
        for task in &suite.entries {
            let (name, applications) = (printable(&task.name), printable(&task.applications.join(", ")));
            let proof = printable(&task.proof.as_deref().unwrap_or("not proven").replace('_', " "));
            let (steps, parts) = (counted(task.steps, "step"), counted(task.parts.len(), "part"));
            writeln!(
                out,
                "{BOLD}{name}{BOLD:#} {DIM}{applications}; {steps}, {parts}; {proof}{DIM:#}\n  {}",
                printable(&task.prompt)
            )?;
        }
        writeln!(out, "\n{}.", counted(suite.entries.len(), "task"))
    })?;
    Ok(Status::Done)
}
