use super::export::Span;
use crate::output::{BOLD, Output, Status};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::printable;
use deskcap_readers::files::read_task;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "The page shows what the capture's files held, and any screenshots. Read it before you share it."
)]
pub struct Arguments {
    /// The folder that `deskcap capture` wrote, a bundle, a folder of bundles, or a folder of trajectories
    capture: PathBuf,
    /// Show this task too
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// Show this proof too: the proof.json that `deskcap prove` wrote
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    span: Span,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let inputs = [&arguments.task, &arguments.proof].into_iter().flatten().filter(|path| path.is_file());
    deskcap_readers::output::check_apart(&arguments.output, inputs.map(PathBuf::as_path))?;
    let task = arguments.task.as_deref().map(read_task).transpose()?;
    let report = crate::report::Report {
        capture: &arguments.capture,
        options: &arguments.span.options(),
        task: task.as_ref(),
        proof: arguments.proof.as_deref(),
    };
    match crate::report::Overview::of(&arguments.capture)? {
        Some(_) if task.is_some() || arguments.proof.is_some() => {
            return Err(Error::new(Code::Usage, "--task and --proof go only with a capture", "Leave them out."));
        }
        Some(overview) => overview.write(&arguments.output)?,
        None => report.write(&arguments.output)?,
    }
    let page = to_text(&arguments.output);
    output.result(&json!({ "report": page }), |out| writeln!(out, "Wrote {BOLD}{}{BOLD:#}.", printable(&page)))?;
    Ok(Status::Done)
}
