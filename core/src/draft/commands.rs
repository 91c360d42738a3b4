//! Command readers in a draft. Every stage sees a reader's answer in its file's place, and the checks name it last.

use super::evidence::Input;
use crate::error::{Code, Error, Result};
use crate::stored::Stored;
use crate::task::commands::Commands;
use crate::task::kinds::Kind;
use crate::task::{Check, Target, Task};
use crate::value::Value;

/// A reader must have a file, and must work on the seed and on every right state.
pub fn try_out(input: &Input<'_>, commands: &Commands) -> Result<()> {
    let states = || [input.seed].into_iter().chain(input.ends.iter().copied()).chain(input.resaves.iter().copied());
    for reader in commands.readers() {
        let files: Vec<_> =
            states().flat_map(|state| state.paths().into_iter().map(move |path| (state, path))).collect();
        let mut own = files.iter().filter(|(_, path)| reader.reads(path)).peekable();
        if own.peek().is_none() {
            let message = format!("the reader {} is for {}, and there is no such file", &*reader.id, &*reader.file);
            return Err(Error::new(Code::InvalidTask, message, "Give its path from the home."));
        }
        for (state, path) in own {
            commands.text(reader, *state, path).map_err(|error| {
                let next_step =
                    "Mend the command. It runs with no network, and sees only the system and the file's copy.";
                Error::new(Code::InvalidTask, format!("{path} is {error}"), next_step)
            })?;
        }
    }
    Ok(())
}

fn with_reader(input: &Input<'_>, commands: &Commands, check: &Check) -> Value {
    let paths = input.ends.iter().flat_map(|end| check.target.candidates(*end).unwrap_or_default());
    let reader = paths.into_iter().find_map(|path| commands.of_file(&path));
    match (&check.kind, reader) {
        (Kind::AnyOf(own), _) => {
            check.source.with("checks", Value::array(own.checks.iter().map(|own| with_reader(input, commands, own))))
        }
        (Kind::FilePresent | Kind::FileAbsent | Kind::SameAs(_), _) | (_, None) => check.source.clone(),
        _ if matches!(check.target, Target::Folder(_)) => check.source.clone(),
        (_, Some(reader)) => Check { reader: Some(reader.id.0.clone()), ..check.clone() }.spelled().source,
    }
}

/// The task with its readers declared, and named by each check that saw through one.
pub fn declare(input: &Input<'_>, commands: &Commands, task: &Task) -> Result<Task> {
    let checks = Value::array(task.checks.iter().map(|check| with_reader(input, commands, check)));
    let readers = commands.readers().to_vec().write();
    let members = task.source.members().flat_map(|(key, value)| match key {
        "checks" => vec![("readers", readers.clone()), (key, checks.clone())],
        _ => vec![(key, value.clone())],
    });
    let mut task = Task::parse(Value::object(members))?;
    task.commands.run_as(commands);
    task.with_samples(input.seed)
}
