use crate::output::{Output, Status};
use deskcap_computer::Graded;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Grade;
use deskcap_exporters::{Collected, Reward};
use deskcap_readers::output::{remove_if_there, replace};
use serde_json::{Value, json};
use std::path::PathBuf;

const REWARD_FILE: &str = "reward.json";

#[derive(clap::Args)]
pub struct Arguments {
    task: PathBuf,
    /// The archive that `deskcap collect` wrote
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// The folder for grade.json and reward.json
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    #[command(flatten)]
    keys: super::export::RewardFlag,
    #[command(flatten)]
    place: super::check::ReadersPlace,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let write = |name: &str, content: Value| {
        let path = arguments.into.join(name);
        replace(&path, format!("{content:#}\n")).map_err(|error| Error::io(format!("write {}", to_text(&path)), error))
    };
    // Harbor counts a trial without a reward as an error, which is what a fault or an undecided task is.
    remove_if_there(&arguments.into.join(REWARD_FILE)).map_err(|error| Error::io("remove an earlier reward", error))?;
    let state = Collected::open(&arguments.state)?;
    let graded =
        Graded { grade: arguments.place.read_task(&arguments.task)?.grade(&state), settled: state.ending().settled };
    write("grade.json", json!(graded))?;
    if let Some(fault) = state.ending().fault.as_ref().filter(|_| graded.grade.reward != Some(1)) {
        return Err(Error::new(
            Code::DeviceUnavailable,
            format!("there is no grade, since {fault}"),
            "Run the trial again.",
        ));
    }
    if let Grade { reward: Some(reward), score, checks_passed, .. } = &graded.grade {
        let figures = match arguments.keys.reward {
            Reward::All => json!({"reward": reward, "score": score, "checks_passed": checks_passed}),
            Reward::Binary => json!({ "reward": reward }),
            Reward::Score => json!({ "reward": score }),
        };
        write(REWARD_FILE, figures)?;
    }
    super::check::report(&graded.grade, output)
}
