use super::flags::{ComputerFlags, JobsFlag};
use crate::output::{BOLD, GREEN, Output, RED, Status};
use deskcap_computer::Source;
use deskcap_computer::suite::{Building, Built, build, sources};
use deskcap_core::error::Result;
use deskcap_core::text::printable;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "A task that the folder has already is not built again, so an interrupted run goes on.")]
pub struct Arguments {
    /// A folder with a source.json, or a folder of them
    #[arg(required = true)]
    source: Vec<PathBuf>,
    /// The suite to write: a new folder, or one that this command wrote
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// Only demonstrate, draft and export
    #[arg(long)]
    no_proof: bool,
    /// Keep each capture in this folder, with its draft and the screen before each step
    #[arg(long, value_name = "DIR")]
    captures: Option<PathBuf>,
    #[command(flatten)]
    jobs: JobsFlag,
    #[command(flatten)]
    computer: ComputerFlags,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let (sources, spec) = (sources(&arguments.source)?, arguments.computer.spec(Source::Empty));
    let built = super::interruptibly(move |call| {
        let how = Building {
            spec: &spec,
            jobs: arguments.jobs.or_cores(1),
            proves: !arguments.no_proof,
            captures: arguments.captures.as_deref(),
        };
        build(&sources, &arguments.into, &how, call)
    })?;
    report(&built, output)
}

/// One line for each task.
pub fn report(tasks: &[Built], output: &Output) -> Result<Status> {
    let is_good = |own: &&Built| own.outcome == "built" || own.outcome.starts_with("proven");
    output.result(&serde_json::json!({ "tasks": tasks }), |out| {
        for own in tasks {
            let style = if is_good(&own) { GREEN } else { RED };
            writeln!(out, "{BOLD}{}{BOLD:#}: {style}{}{style:#}", printable(&own.name), own.outcome.replace('_', " "))?;
            own.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", printable(reason)))?;
        }
        writeln!(out, "\n{} of {} went well.", tasks.iter().filter(is_good).count(), tasks.len())
    })?;
    Ok(match tasks.iter().filter(|own| !is_good(own)).map(|own| own.outcome == "undecided").min() {
        None => Status::Done,
        Some(true) => Status::Undecided,
        Some(false) => Status::TaskFailed,
    })
}
