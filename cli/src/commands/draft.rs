use super::export::Span;
use crate::draft_text;
use crate::output::{Output, Status};
use deskcap_core::draft::Input;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::to_text;
use deskcap_core::roles::Ownership;
use deskcap_core::task::commands::Commands;
use deskcap_exporters::Wording;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::{Folder, parse_commands};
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
    let commands = arguments.readers.as_deref().map(read_commands).transpose()?;
    let wording = Wording {
        prompt: arguments.prompt.as_deref(),
        name: arguments.name.as_deref(),
        guards: !arguments.no_guards,
        pinned: &arguments.pin,
        freed: &arguments.free,
        commands: commands.as_ref(),
    };
    let mut draft = match &arguments.capture {
        Some(capture) => deskcap_exporters::draft(&CaptureFolder::open(capture)?, &arguments.span.options(), wording)?,
        None => {
            let open = |paths: &[PathBuf]| paths.iter().map(|path| Folder::open(path)).collect::<Result<Vec<_>>>();
            let seed = Folder::open(arguments.seed.as_deref().unwrap_or(Path::new("")))?;
            let (ends, resaves, wrongs) = (open(&arguments.end)?, open(&arguments.resave)?, open(&arguments.wrong)?);
            let [ends, resaves, wrongs] =
                [&ends, &resaves, &wrongs].map(|all| all.iter().map(|folder| folder as &dyn Files).collect());
            let (ownership, application) =
                (&Ownership::of_names(&arguments.app), arguments.app.first().cloned().unwrap_or_default());
            Input { seed: &seed, ends, resaves, wrongs, ownership, application, times: None, wording }.draft()?
        }
    };
    if arguments.explain {
        draft.explain()
    } else {
        draft.fit()
    }
    if let Some(path) = &arguments.task_out {
        let no_task = || {
            let next_step = "Run the draft with --explain, and without --task-out, to see each change and choice.";
            Error::new(Code::NoChange, format!("there is no task to write. {}", draft.why_no_task()), next_step)
        };
        let task = draft.task.as_ref().ok_or_else(no_task)?;
        std::fs::write(path, task.file_text()).map_err(|error| Error::io(format!("write {}", to_text(path)), error))?;
    }
    output.result(&draft, |out| draft_text::write(out, &draft, arguments.task_out.as_deref()))?;
    Ok(Status::Done)
}
