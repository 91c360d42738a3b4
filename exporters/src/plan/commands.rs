//! What a bundle needs for its tasks' command readers.

use super::{Notes, Options, Target};
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::task::Task;
use deskcap_core::task::commands::CommandReader;
use std::collections::BTreeSet;

fn readers(tasks: &[Task]) -> impl Iterator<Item = &CommandReader> {
    tasks.iter().flat_map(|task| task.commands.readers())
}

/// The longest that a task's readers can take, with each run on the attempt's file and on the seed's.
pub fn reading_seconds(task: &Task) -> u64 {
    task.commands.readers().iter().map(|reader| 2 * reader.seconds()).sum()
}

/// The options with the packages that the readers need, and with the seed's files as their samples.
pub fn provide(options: &Options, seed: &dyn Files, notes: &mut Notes) -> Result<Options> {
    let mut provided = options.clone();
    provided.tasks = options.tasks.iter().map(|task| task.with_samples(seed)).collect::<Result<_>>()?;
    provided.extra_packages.extend(readers(&options.tasks).flat_map(CommandReader::needed_packages).map(str::to_owned));
    let lead = match options.target {
        Target::Agentenv => {
            "agentenv grades on the agent's computer, so these command readers run there after the episode, with no \
             sandbox of their own"
        }
        Target::Harbor => {
            "These command readers run in the verifier's container, which installs the application and has no network"
        }
    };
    notes.list("command_readers", lead, readers(&options.tasks).map(|reader| &*reader.id).collect::<BTreeSet<_>>());
    Ok(provided)
}
