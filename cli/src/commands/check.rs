use crate::output::{BOLD, DIM, GREEN, Output, RED, Status, YELLOW};
use deskcap_core::episode::{self, FINISH_FILE, Finish, LIVE_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::{Grade, Role, Task, Verdict};
use deskcap_core::text::{counted, printable};
use deskcap_readers::files::{Folder, read_task};
use deskcap_readers::overlaid::Overlaid;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The task file, or - for standard input
    task: PathBuf,
    /// The home directory to grade
    #[arg(long, value_name = "DIR")]
    home: PathBuf,
    /// How the agent finished, as in {"answer": "42"} or {"status": "infeasible"} [default: the home's .deskcap/finish.json]
    #[arg(long, value_name = "JSON")]
    finish: Option<String>,
    /// Read the windows, the clipboard, widgets and tabs from this display [default: the home's .deskcap/live.json]
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    place: ReadersPlace,
}

#[derive(clap::Args)]
pub struct ReadersPlace {
    /// Run command readers with no sandbox of their own; a bundle does so in a container that is one
    #[arg(long, hide = true)]
    readers_unsandboxed: bool,
}

impl ReadersPlace {
    pub fn read_task(&self, path: &Path) -> Result<Task> {
        let mut task = read_task(path)?;
        if self.readers_unsandboxed {
            task.commands.run_in(deskcap_computer::readers_unsandboxed());
        }
        Ok(task)
    }
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let (task, home) = (arguments.place.read_task(&arguments.task)?, Folder::open(&arguments.home)?);
    let mut files = Overlaid { base: &home, changed: Default::default() };
    if let Some(text) = &arguments.finish {
        let finish: Option<Finish> = serde_json::from_str(text).map_err(|error| {
            Error::new(Code::Usage, format!("--finish is wrong: {error}"), r#"Write it as '{"answer": "42"}'."#)
        })?;
        files.changed.insert(FINISH_FILE.into(), finish.as_ref().map(episode::bytes));
    }
    if arguments.live && task.reads_live_state() {
        files.changed.insert(LIVE_FILE.into(), Some(episode::bytes(&deskcap_computer::resident::live_here()?)));
    }
    report(&task.grade(&files), output)
}

pub fn report(grade: &Grade, output: &Output) -> Result<Status> {
    output.result(grade, |out| write_text(out, grade))?;
    Ok(match grade.result {
        Verdict::Passed => Status::Done,
        Verdict::Failed => Status::TaskFailed,
        Verdict::Undecided => Status::Undecided,
    })
}

fn write_text(out: &mut dyn Write, grade: &Grade) -> io::Result<()> {
    let word = |verdict| match verdict {
        Verdict::Passed => format!("{GREEN}passed{GREEN:#}"),
        Verdict::Failed => format!("{RED}failed{RED:#}"),
        Verdict::Undecided => format!("{YELLOW}undecided{YELLOW:#}"),
    };
    for check in &grade.checks {
        let role = if check.role == Role::Guard { "guard" } else { "goal " };
        writeln!(
            out,
            "{} {DIM}{role}{DIM:#} {} {DIM}{}{DIM:#}",
            word(check.result),
            printable(&check.id),
            printable(&check.file)
        )?;
        if check.result != Verdict::Passed {
            writeln!(
                out,
                "  expected: {}\n  found:    {}",
                printable(&check.expected),
                printable(&check.found.to_string())
            )?;
        }
    }
    let done = grade.parts.iter().filter(|part| part.result == Verdict::Passed).count();
    let is_harmed = grade.checks.iter().any(|check| check.role == Role::Guard && !check.has_passed());
    let score = grade.score.map(|score| match is_harmed {
        true => ", score 0, as a guard did not pass".to_owned(),
        false => {
            format!(", score {} ({done} of {} done)", (score * 1e3).floor() / 1e3, counted(grade.parts.len(), "part"))
        }
    });
    writeln!(out, "\n{BOLD}{}{BOLD:#}: {}{}", grade.task, word(grade.result), score.unwrap_or_default())
}
