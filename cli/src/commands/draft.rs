use super::export::Span;
use crate::output::{Output, Status};
use crate::{Drafter, draft_text};
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::commands::Commands;
use deskcap_readers::files::parse_commands;
use deskcap_readers::output::check_apart;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `deskcap capture` wrote
    #[arg(required_unless_present = "seed", conflicts_with_all = ["seed", "end", "resave", "wrong", "app"])]
    capture: Option<PathBuf>,
    /// What the agent is asked to do; it is also evidence of what was meant
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Write the whole task file here
    #[arg(long, value_name = "FILE")]
    task_out: Option<PathBuf>,
    /// The task's name [default: from the application and the edit]
    #[arg(long)]
    name: Option<String>,
    /// Leave the guards out of the task, and list them apart
    #[arg(long)]
    no_guards: bool,
    /// Answer a choice of the draft with yes, so that the checks hold it (repeatable)
    #[arg(long, value_name = "ID")]
    pin: Vec<String>,
    /// Answer a choice of the draft with no, so that it is left free (repeatable)
    #[arg(long, value_name = "ID")]
    free: Vec<String>,
    /// A JSON list of command readers, for files that only a program of their own can read
    #[arg(long, value_name = "FILE")]
    readers: Option<PathBuf>,
    /// Show every change with the rule that decided it
    #[arg(long)]
    explain: bool,
    #[command(flatten, next_help_heading = "From a capture")]
    span: Span,
    /// The home before the edit
    #[arg(long, value_name = "DIR", help_heading = "From copies of a home", requires_all = ["end", "app"], conflicts_with = "Span")]
    seed: Option<PathBuf>,
    /// The home after a right attempt; a second shows what the application rewrites by itself (repeatable)
    #[arg(long, value_name = "DIR", help_heading = "From copies of a home")]
    end: Vec<PathBuf>,
    /// The home after a save with no change (repeatable)
    #[arg(long, value_name = "DIR", help_heading = "From copies of a home")]
    resave: Vec<PathBuf>,
    /// The home after a wrong attempt, which the task must fail (repeatable)
    #[arg(long, value_name = "DIR", help_heading = "From copies of a home")]
    wrong: Vec<PathBuf>,
    /// A name of the application: its package, program, entry id or window class (repeatable)
    #[arg(long, value_name = "NAME", help_heading = "From copies of a home")]
    app: Vec<String>,
}

fn read_commands(path: &Path) -> Result<Commands> {
    let bytes = std::fs::read(path).map_err(|error| Error::io(format!("read {}", to_text(path)), error))?;
    parse_commands(&bytes, &format!("in {}", to_text(path)))
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let drafter = Drafter {
        capture: arguments.capture.map(|folder| (folder, arguments.span.options())),
        seed: arguments.seed.unwrap_or_default(),
        ends: arguments.end,
        resaves: arguments.resave,
        wrongs: arguments.wrong,
        application: arguments.app,
        prompt: arguments.prompt,
        name: arguments.name,
        pinned: arguments.pin,
        freed: arguments.free,
        commands: arguments.readers.as_deref().map(read_commands).transpose()?.unwrap_or_default(),
        without_guards: arguments.no_guards,
    };
    let task_out = arguments.task_out.as_deref();
    task_out.map(|file| check_apart(file, drafter.homes().chain(arguments.readers.as_deref()))).transpose()?;
    let mut draft = drafter.draft()?;
    if let Some(file) = task_out {
        let next_step = "Run the draft with --explain, and without --task-out, to see each change and choice.";
        draft.task().map_err(|error| error.0.advising(next_step))?.save(file)?;
    }
    if arguments.explain {
        draft.0.explain()
    } else {
        draft.0.fit()
    }
    output.result(&draft, |out| draft_text::write(out, &draft.0, task_out))?;
    Ok(Status::Done)
}
