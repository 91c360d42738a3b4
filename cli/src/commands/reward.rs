use crate::output::{Output, Status};
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Verdict;
use deskcap_exporters::Collected;
use deskcap_readers::files::read_task;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    task: PathBuf,
    /// The archive that `deskcap collect` wrote
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// The folder for grade.json and reward.json
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let write = |name: &str, content: Value| {
        let path = arguments.into.join(name);
        std::fs::write(&path, format!("{content:#}\n"))
            .map_err(|error| Error::io(format!("write {}", to_text(&path)), error))
    };
    let state = Collected::open(&arguments.state)?;
    let grade = read_task(&arguments.task)?.grade(&state);
    let mut explained = json!(grade);
    explained["settled"] = state.settled().into();
    write("grade.json", explained)?;
    // Harbor counts a trial without a reward as an error, which is what an undecided task is.
    if grade.result != Verdict::Undecided {
        let passed = grade.checks.iter().filter(|check| check.result == Verdict::Passed).count();
        let fraction = passed as f64 / grade.checks.len().max(1) as f64;
        write("reward.json", json!({"reward": u8::from(grade.result == Verdict::Passed), "checks_passed": fraction}))?;
    }
    super::check::report(&grade, output)
}
