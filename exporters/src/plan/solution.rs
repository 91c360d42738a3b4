//! For each task, the recorded actions that did it.

use super::snapshot::Seeder;
use super::validation::Validation;
use super::{Notes, Options};
use crate::manifest::Standing;
use crate::privacy::find_secret;
use deskcap_core::capture::BASELINE;
use deskcap_core::demonstration::{Action, Demonstration, Step, Target};
use deskcap_core::error::Result;
use deskcap_readers::recording::Recording;
use std::collections::BTreeMap;

/// By the task's name.
pub type Solutions = BTreeMap<String, Recording>;

/// What was recorded from the seed to `end`, without a withheld sign-in, and with the capture host scrubbed from its text.
fn excerpt(seeder: &Seeder<'_>, whole: &Recording, options: &Options, seed: &str, end: &str) -> Recording {
    let sign_in = options.withholding.window.as_ref().map(|(from, to)| (from.as_str(), to.as_str()));
    let mut demonstration = whole.demonstration.excerpt(seed, end, sign_in);
    for Step { action, target, .. } in demonstration.steps.iter_mut().chain(&mut demonstration.answers) {
        let mut shown: Vec<&mut String> = target.iter_mut().flat_map(Target::texts_mut).collect();
        shown.iter_mut().filter(|text| find_secret(text.as_bytes()).is_some()).for_each(|text| text.clear());
        for text in shown.into_iter().chain(if let Action::Type { text } = action { Some(text) } else { None }) {
            *text = seeder.identity.scrub(text).unwrap_or_else(|| text.clone());
        }
    }
    Recording { demonstration, folder: whole.folder.clone() }
}

/// The steps of a task: those of its own attempt, or else the capture's from `seed` to `end`.
pub(super) fn steps(
    seeder: &Seeder<'_>,
    options: &Options,
    task: Option<&str>,
    seed: &str,
    end: &str,
) -> Result<Option<Recording>> {
    Ok(match options.attempts_at(task, Standing::Own).next() {
        Some(own) => {
            Recording::open(&own.directory)?.map(|whole| excerpt(seeder, &whole, &Options::default(), BASELINE, "end"))
        }
        None => seeder.capture.recording()?.map(|whole| excerpt(seeder, &whole, options, seed, end)),
    })
}

pub(super) fn plan(
    seeder: &Seeder<'_>,
    seed: &str,
    tasks: &[Validation],
    options: &Options,
    notes: &mut Notes,
) -> Result<Solutions> {
    let mut solutions = Solutions::new();
    let mut missing = Vec::new();
    for (task, whole) in tasks.iter().zip(&options.tasks) {
        let Some(mut own) = steps(seeder, options, Some(&task.name), seed, &task.end_checkpoint)? else { continue };
        whole.right_finish().into_iter().for_each(|finish| own.demonstration.end_with(finish));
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
        Action::Finish(own) => format!("\n{}", own.answer.as_deref().unwrap_or_default()),
        Action::Key { keys, repeat } => match &keys[..] {
            [key] if key.chars().count() == 1 => key.repeat((*repeat).into()),
            [shift, key] if shift == "Shift" && key.chars().count() == 1 => key.to_uppercase().repeat((*repeat).into()),
            _ => "\n".into(),
        },
        _ => "\n".into(),
    };
    demonstration.steps.iter().map(text).collect()
}
