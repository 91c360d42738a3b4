//! For each task, the recorded actions that did it.

use super::snapshot::Seeder;
use super::validation::Validation;
use super::{Notes, Options};
use crate::privacy::find_secret;
use deskcap_core::demonstration::{Action, Demonstration, Step};
use deskcap_core::error::Result;
use deskcap_readers::recording::Recording;
use std::collections::BTreeMap;

/// By the task's name.
pub type Solutions = BTreeMap<String, Recording>;

/// What was recorded from the seed to `end`, without a withheld sign-in, and with the capture host scrubbed from its text.
pub(super) fn excerpt(seeder: &Seeder<'_>, whole: &Recording, options: &Options, seed: &str, end: &str) -> Recording {
    let sign_in = options.withholding.window.as_ref().map(|(from, to)| (from.as_str(), to.as_str()));
    let mut demonstration = whole.demonstration.excerpt(seed, end, sign_in);
    for Step { action, .. } in &mut demonstration.steps {
        if let Action::Type { text } = action
            && let Some(scrubbed) = seeder.identity.scrub(text)
        {
            *text = scrubbed;
        }
    }
    Recording { demonstration, folder: whole.folder.clone() }
}

pub(super) fn plan(
    seeder: &Seeder<'_>,
    seed: &str,
    tasks: &[Validation],
    options: &Options,
    notes: &mut Notes,
) -> Result<Solutions> {
    let mut solutions = Solutions::new();
    let Some(whole) = seeder.capture.recording()? else { return Ok(solutions) };
    let mut missing = Vec::new();
    for task in tasks {
        let own = excerpt(seeder, &whole, options, seed, &task.end_checkpoint);
        if let Some(kind) = find_secret(typed(&own.demonstration).as_bytes()) {
            missing.push(format!("{} ({kind} was typed)", task.name));
        } else if own.demonstration.steps.is_empty() {
            missing.push(format!("{} (no action was recorded)", task.name));
        } else {
            solutions.insert(task.name.clone(), own);
        }
    }
    notes.list("no_solution", "These tasks have no solution", missing);
    let partial = solutions.iter().filter(|(_, own)| !own.demonstration.gaps.is_empty()).map(|(name, _)| name);
    notes.list("solution_partial", "Recording was paused, so the solutions of these tasks may lack actions", partial);
    if !solutions.is_empty() {
        notes.add("solution_screens", "The demonstration's screenshots are not searched for secrets. Look at them.");
    }
    Ok(solutions)
}

/// All that was typed, key by key or as text, with a break wherever another action came between.
fn typed(demonstration: &Demonstration) -> String {
    let text = |step: &Step| match &step.action {
        Action::Type { text } => text.clone(),
        Action::Key { keys, repeat } => match &keys[..] {
            [key] if key.chars().count() == 1 => key.repeat((*repeat).into()),
            [shift, key] if shift == "Shift" && key.chars().count() == 1 => key.to_uppercase().repeat((*repeat).into()),
            _ => "\n".into(),
        },
        _ => "\n".into(),
    };
    demonstration.steps.iter().map(text).collect()
}
