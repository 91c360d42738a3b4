use super::flags::{ComputerFlags, JobsFlag, WithheldFlag};
use crate::output::{BOLD, DIM, Output, Status, shell_word};
use deskcap_computer::suite::{Draw, Entry, Making, Suite, Tally, chain, vary};
use deskcap_computer::{Call, Source};
use deskcap_core::error::Result;
use deskcap_core::text::{counted, printable};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const GOES_ON: &str = "The same command gives the same tasks, and goes on where it was interrupted.\n\
    It exits with 1 if it made fewer than were asked for.";

#[derive(clap::Args)]
#[command(mut_arg("screen", |screen| screen.hide(true)))]
struct Common {
    /// A bundle, or a folder of them
    bundle: PathBuf,
    /// The suite to write: a new folder, or one that this command wrote
    out: PathBuf,
    /// How many proven tasks to make in all
    #[arg(long, value_name = "N", default_value = "50")]
    count: NonZeroUsize,
    /// Another number gives other tasks
    #[arg(long, value_name = "S", default_value_t = 0)]
    random_seed: u64,
    #[command(flatten)]
    jobs: JobsFlag,
    #[command(flatten)]
    withheld: WithheldFlag,
    #[command(flatten)]
    computer: ComputerFlags,
}

#[derive(clap::Args)]
#[command(after_help = GOES_ON)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// Vary only this task [default: all]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// A CSV file with a variant's values in each row, and a slot's text at the head of each column
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(after_help = GOES_ON)]
pub struct ChainArguments {
    #[command(flatten)]
    common: Common,
    /// The most tasks that one chain joins
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..))]
    longest: u8,
}

pub fn run(Arguments { common, task, values }: Arguments, output: &Output) -> Result<Status> {
    common.make(task, output, move |tasks, out, draw, how, call| vary(tasks, out, values.as_deref(), draw, how, call))
}

pub fn run_chain(ChainArguments { common, longest }: ChainArguments, output: &Output) -> Result<Status> {
    common.make(None, output, move |tasks, out, draw, how, call| chain(tasks, out, longest.into(), draw, how, call))
}

impl Common {
    fn make(
        self,
        task: Option<String>,
        output: &Output,
        work: impl FnOnce(&[&Entry], &Path, Draw, &Making<'_>, &Call) -> Result<Tally> + Send + 'static,
    ) -> Result<Status> {
        let (suite, spec, out) =
            (Suite::open(&[self.bundle])?, self.computer.spec(Source::Empty), shell_word(&self.out));
        let tally = super::interruptibly(move |call| {
            // A replay waits for about as long as it works.
            let how = Making { spec: &spec, withheld_copy: self.withheld.withheld_copy, jobs: self.jobs.or_cores(2) };
            let draw = Draw { count: self.count.get(), random_seed: self.random_seed };
            work(&suite.selection(task.as_deref())?, &self.out, draw, &how, call)
        })?;
        output.result(&tally, |text| {
            writeln!(
                text,
                "\nKept {BOLD}{}{BOLD:#} of {} asked for, and dropped {}.",
                counted(tally.kept.len(), "proven task"),
                tally.asked,
                tally.dropped.len()
            )?;
            for (reason, count) in &tally.reasons {
                let example = tally.dropped.iter().find(|own| own.reason == *reason).map_or("", |own| &own.detail);
                writeln!(
                    text,
                    "  {count} {}, {DIM}such as: {}{DIM:#}",
                    printable(&reason.replace('_', " ")),
                    printable(example)
                )?;
            }
            tally.notes.iter().try_for_each(|note| writeln!(text, "{}", printable(note)))?;
            writeln!(text, "\nTo see them: deskcap list {}", printable(&out))
        })?;
        Ok(if tally.kept.len() < tally.asked { Status::TaskFailed } else { Status::Done })
    }
}
