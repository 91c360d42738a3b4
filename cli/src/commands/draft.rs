use super::export::Span;
use crate::change_text::readable_pointer;
use crate::output::{BOLD, DIM, GREEN, Output, RED, Status, YELLOW, write_limitations};
use deskcap_core::draft::{Draft, FileReport, Input, Sort};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::reading::Files;
use deskcap_core::roles::Ownership;
use deskcap_core::text::{counted, list_some, printable, shorten};
use deskcap_core::value::Value;
use deskcap_exporters::Wording;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::Folder;
use std::io::{self, Write};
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

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let wording =
        Wording { prompt: arguments.prompt.as_deref(), name: arguments.name.as_deref(), guards: !arguments.no_guards };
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
            let Wording { prompt, name, guards } = wording;
            Input { seed: &seed, ends, resaves, wrongs, ownership, application, prompt, name, guards }.draft()?
        }
    };
    draft.fit();
    if let Some(path) = &arguments.task_out {
        let task = draft.task.as_ref().ok_or_else(|| {
            let why = draft.notes.iter().map(|note| note.message.as_str()).collect::<Vec<_>>().join(" ");
            Error::new(
                Code::NoChange,
                format!("there is no task to write. {why}"),
                "Run the draft without --task-out to see each change.",
            )
        })?;
        std::fs::write(path, task.file_text()).map_err(|error| Error::io(format!("write {}", to_text(path)), error))?;
    }
    output.result(&draft, |out| write_text(out, &draft, arguments.task_out.as_deref()))?;
    Ok(Status::Done)
}

fn write_file(out: &mut dyn Write, file: &FileReport) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{}{DIM:#}", printable(&file.path), file.change)?;
    let shown = |value: &Value| printable(&shorten(&value.to_string(), 150));
    for value in file.values.iter().filter(|value| value.noise.is_none() && !value.pointer.is_empty()) {
        let before = value.before.as_ref().map(|before| format!(" {RED}{}{RED:#}", shown(before))).unwrap_or_default();
        let after = value.after.as_ref().map(|after| format!(" {GREEN}{}{GREEN:#}", shown(after))).unwrap_or_default();
        let (sign, arrow) = match value.change {
            Sort::Changed => ("~", " →"),
            Sort::Added => ("+", ""),
            Sort::Removed => ("-", ""),
            Sort::Moved => ("↕", ""),
        };
        writeln!(out, "  {sign} {}:{before}{arrow}{after}", printable(&readable_pointer(&value.pointer)))?;
    }
    let signs: std::collections::BTreeSet<&str> =
        file.values.iter().filter_map(|value| value.noise.as_deref()?.split(':').next()).collect();
    if signs.is_empty() { Ok(()) } else { writeln!(out, "  {DIM}noise: {}{DIM:#}", list_some(signs).replace('_', " ")) }
}

fn write_text(out: &mut dyn Write, draft: &Draft, written: Option<&Path>) -> io::Result<()> {
    let (noise, edited): (Vec<&FileReport>, Vec<&FileReport>) =
        draft.files.iter().partition(|file| file.noise.is_some());
    edited.into_iter().try_for_each(|file| write_file(out, file))?;
    if !noise.is_empty() {
        writeln!(
            out,
            "{DIM}Changed, and not checked: {}{DIM:#}",
            printable(&list_some(noise.iter().map(|file| &file.path)))
        )?;
    }
    if let Some(task) = &draft.task {
        writeln!(out, "\nTask {BOLD}{}{BOLD:#}", task.name)?;
        for check in task.checks.iter().filter(|check| !check.is_guard()) {
            writeln!(out, "  check  {}", printable(&check.expectation()))?;
        }
        let guarded =
            list_some(task.checks.iter().filter(|check| check.is_guard()).map(|check| check.target.spelling()));
        if !guarded.is_empty() {
            writeln!(out, "  guard  everything else in {}", printable(&guarded))?;
        }
        writeln!(
            out,
            "  It caught {} of {} in its self-test.",
            draft.self_test.caught,
            counted(draft.self_test.mutants, "wrong attempt")
        )?;
        draft
            .self_test
            .survivors
            .iter()
            .try_for_each(|survivor| writeln!(out, "  {YELLOW}missed:{YELLOW:#} {}", printable(survivor)))?;
        match written {
            Some(path) => writeln!(out, "Wrote {}.", printable(&to_text(path)))?,
            None => writeln!(out, "Add --task-out FILE to write it.")?,
        }
    }
    write_limitations(out, &draft.notes)
}
