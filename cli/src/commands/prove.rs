use super::flags::{ComputerFlags, JobsFlag, WithheldFlag};
use crate::output::{self, BOLD, DIM, GREEN, Output, RED, Status, YELLOW};
use deskcap_actors::supervisor::blocking;
use deskcap_computer::authoring::prove::{Outcome, Proof, ProofStatus};
use deskcap_computer::suite::{Making, Suite, is_suite, prove_all};
use deskcap_computer::{Bundle, Call, Source};
use deskcap_core::error::Result;
use deskcap_core::text::{counted, printable};
use indicatif::{ProgressBar, ProgressFinish};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "The proof is written to proof.json in the bundle, and its counts into the bundle's README.\n\
    The screen has the size of the demonstration's.")]
#[command(mut_arg("screen", |screen| screen.hide(true)))]
pub struct Arguments {
    /// The folder that an export wrote, or a folder of them
    bundle: PathBuf,
    /// Prove only this task [default: all]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// In a suite, also prove the tasks whose proofs still hold
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    jobs: JobsFlag,
    #[command(flatten)]
    withheld: WithheldFlag,
    #[command(flatten)]
    computer: ComputerFlags,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let Arguments { bundle, task, again, jobs, withheld, computer } = arguments;
    if is_suite(&bundle) {
        let (suite, spec) = (Suite::open(&[bundle])?, computer.spec(Source::Empty));
        let proven = super::interruptibly(move |call| {
            // One proof runs several desktops at once.
            let how = Making { spec: &spec, withheld_copy: withheld.withheld_copy, jobs: jobs.or_cores(1) };
            prove_all(&suite.selection(task.as_deref())?, again, &how, call)
        })?;
        return super::build::report(&proven, output);
    }
    let bundle = crate::Bundle(Bundle::open(&bundle)?.with_copy(withheld.withheld_copy).into());
    super::serving(async {
        // The result lists every attempt, so on one terminal with it, each line of progress replaces the last.
        let spinner = (output.is_text() && io::stdout().is_terminal() && io::stderr().is_terminal()).then(spinner);
        let call = Call::new(crate::signals::interrupt()?, move |line| match &spinner {
            Some(spinner) => spinner.set_message(printable(line)),
            None => output::progress(line),
        });
        let options = crate::EpisodeOptions { spec: computer.spec(Source::Empty), call };
        let proof = blocking(move || bundle.prove(task.as_deref(), &options)).await?.0;
        output.result(&proof, |out| write_text(out, &proof))?;
        Ok(match proof.verdict {
            ProofStatus::Proven | ProofStatus::ProvenOnFiles => Status::Done,
            ProofStatus::Failed => Status::TaskFailed,
            ProofStatus::Undecided => Status::Undecided,
        })
    })
}

/// It is erased when it is dropped.
fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn write_text(out: &mut dyn Write, proof: &Proof) -> io::Result<()> {
    for task in &proof.tasks {
        writeln!(out)?;
        for attempt in task.attempts.iter().chain(task.states.iter().filter(|own| !own.as_expected)) {
            let (style, sign) = match attempt.outcome {
                _ if attempt.as_expected => (GREEN, '✓'),
                Outcome::Undecided => (YELLOW, '?'),
                _ => (RED, '✗'),
            };
            let (description, result) = (printable(&attempt.description), attempt.result());
            writeln!(out, "{style}{sign}{style:#} {description}: {DIM}{result}{DIM:#}")?;
            for line in attempt.remarks() {
                writeln!(out, "    {}", printable(&line))?;
            }
        }
        let (style, verdict) = match task.verdict {
            ProofStatus::Proven => (GREEN, "proven"),
            ProofStatus::ProvenOnFiles => (GREEN, "proven on files"),
            ProofStatus::Failed => (RED, "failed"),
            ProofStatus::Undecided => (YELLOW, "undecided"),
        };
        let counts = &task.counts;
        writeln!(
            out,
            "\n{BOLD}{}{BOLD:#}: {style}{verdict}{style:#} in {:.0} s.",
            printable(&task.task),
            task.seconds
        )?;
        for (part, whole, noun, verb) in [
            (counts.replays_passed, counts.replays, "replay", "passed"),
            (counts.right_states_passed, counts.right_states, "right state", "passed"),
            (counts.wrong_caught, counts.wrong_attempts, "wrong attempt", "caught"),
            (counts.wrong_states_caught, counts.wrong_states, "wrong state", "caught"),
        ] {
            if whole > 0 {
                writeln!(out, "  {part} of {} {verb}", counted(whole, noun))?;
            }
        }
        if counts.left_free > 0 {
            writeln!(out, "  {} left free, as proof.json lists", counted(counts.left_free, "change"))?;
        }
        task.not_tried.iter().try_for_each(|line| writeln!(out, "{DIM}{}{DIM:#}", printable(line)))?;
        task.reasons.iter().try_for_each(|reason| writeln!(out, "{}", printable(reason)))?;
    }
    Ok(())
}
