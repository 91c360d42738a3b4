//! Admits only tasks that are valid on the files as a bundle ships them.

use super::Options;
use super::snapshot::{Seeder, Snapshot};
use crate::manifest::Standing;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::likeness::likeness_of;
use deskcap_core::phrase;
use deskcap_core::phrase::Phrase;
use deskcap_core::task::{Asset, Check, Grade, PLACEHOLDER_PROMPT, Task, Verdict};
use deskcap_core::text::{list_some, nearest};
use deskcap_core::value::Value;
use serde::Serialize;
use std::collections::hash_map::{Entry, HashMap};

/// How a task was shown to be valid.
#[derive(Clone, Serialize)]
pub struct Validation {
    pub name: String,
    pub checks: usize,
    pub end_checkpoint: String,
    pub failing_on_seed: Vec<String>,
    pub near_checkpoint: Option<String>,
}

pub(super) fn near_checkpoint(name: &str) -> String {
    format!("near-{name}")
}

/// The evidence for each of the options' tasks. `visit` is shown the end of each.
pub(super) fn validate(
    seeder: &Seeder<'_>,
    seed: &Snapshot,
    options: &Options,
    mut visit: impl FnMut(&Task, &Snapshot),
) -> Result<Vec<Validation>> {
    let names = || options.tasks.iter().map(|task| task.name.as_str());
    if let Some((unknown, _)) = options.task_ends.iter().find(|(name, _)| !names().any(|own| own == name)) {
        let next_step = nearest(unknown, names())
            .map_or(phrase!["Name one of the tasks, or add it with ", Task, "."], |meant| {
                format!("Did you mean {meant}?").into()
            });
        return Err(Error::new(
            Code::TaskNotValid,
            format!("an end is given for {unknown:?}, and no task has that name"),
            next_step,
        ));
    }
    if let Some(unknown) =
        options.attempts.iter().flat_map(|own| &own.task).find(|name| !names().any(|own| own == *name))
    {
        let message = format!("an attempt is given for {unknown:?}, and no task has that name");
        return Err(Error::new(Code::TaskNotValid, message, format!("Name one of {}.", list_some(names()))));
    }
    let mut ends = Vec::new();
    for (at, task) in options.tasks.iter().enumerate() {
        if names().take(at).any(|earlier| earlier == task.name) {
            return Err(refusal(task, "another task has its name".into(), "Give each task a name of its own."));
        }
        check_wording(seeder, task)?;
        ends.push(end_of(seeder, options, task)?);
    }
    // A state is slow to ship and may be large, so it is made once and kept only until its last task.
    let (mut states, mut validations) = (HashMap::new(), Vec::new());
    for (at, (task, &end_at)) in options.tasks.iter().zip(&ends).enumerate() {
        let mut own =
            options.attempts_at(Some(&task.name), Standing::Own).next().map(|own| own.snapshot(seeder)).transpose()?;
        let end = match (&mut own, states.entry(end_at)) {
            (Some(own), _) => own,
            (_, Entry::Occupied(known)) => known.into_mut(),
            (_, Entry::Vacant(place)) => place.insert(seeder.at(end_at)?),
        };
        end.finish_as(task);
        validations.push(check_verdicts(seeder, task, seed, end, end_at)?);
        visit(task, end);
        states.retain(|checkpoint, _| ends[at + 1..].contains(checkpoint));
    }
    Ok(validations)
}

/// The checkpoint at which `task` is done.
fn end_of(seeder: &Seeder<'_>, options: &Options, task: &Task) -> Result<usize> {
    let own = options.task_ends.iter().rfind(|(name, _)| *name == task.name).map(|(_, checkpoint)| checkpoint.as_str());
    let span =
        seeder.capture.record.span(options.seed_checkpoint.as_deref(), own.or(options.end_checkpoint.as_deref()));
    span.map(|(_, end)| end)
}

fn refusal(task: &Task, problem: String, next_step: impl Into<Phrase>) -> Error {
    Error::new(Code::TaskNotValid, format!("the task {} is not valid: {problem}", task.name), next_step)
}

/// The task must have a prompt, read only what is shipped, and tell nothing of the capture host.
fn check_wording(seeder: &Seeder<'_>, task: &Task) -> Result<()> {
    let refuse = |problem: String, next_step: Phrase| Err(refusal(task, problem, next_step));
    if task.prompt == PLACEHOLDER_PROMPT || task.prompt.trim_start().starts_with("REPLACE:") {
        return refuse(
            "its prompt is still the placeholder".into(),
            phrase!["Write what the agent is to do, or draft again with ", Prompt, "."],
        );
    }
    if seeder.identity.scrub_homes(&task.prompt) != task.prompt {
        return refuse("its prompt names the capture's home".into(), "Write the path from ~/ instead.".into());
    }
    let is_telling = |asset: &Asset| match asset {
        Asset::Base64(bytes) => seeder.identity.scrub(&String::from_utf8_lossy(bytes)).is_some(),
        Asset::Document(edit) => [&edit.before, &edit.after]
            .iter()
            .any(|own| any_value(own, false, &|text| seeder.identity.scrub(text).is_some())),
        Asset::Files(_) => false,
    };
    if let Some((name, _)) = task.assets.iter().find(|(_, asset)| is_telling(asset)) {
        return refuse(
            format!("the asset {name} names the capture's host or home"),
            "Draft the task from the capture.".into(),
        );
    }
    for check in &task.checks {
        let (id, places) = (&check.id, task.places(check));
        let spelled = |place: &'_ String| {
            if check.target.root() == place { check.target.spelling().to_owned() } else { place.clone() }
        };
        if let Some(path) = places.iter().find(|place| !seeder.can_serve(place)).map(spelled) {
            let next_step = phrase![
                format!("Check only files under {}, or capture again with ", list_some(&seeder.owned)),
                StatePath,
                "."
            ];
            return refuse(format!("the check {id} reads {path}, which is outside the owned paths"), next_step);
        }
        if let Some(path) = places.iter().find(|place| seeder.withheld.contains(*place)) {
            return refuse(format!("the check {id} reads {path}, which is withheld"), "Remove the check.".into());
        }
        if check.with_alternatives().into_iter().any(|own| names_host(seeder, own)) {
            return refuse(
                format!("a value of the check {id} names the capture's host or home"),
                "Write localhost or /home/user, as the seed does.".into(),
            );
        }
    }
    Ok(())
}

/// The task must fail on the seed and at its near miss, and pass at its end.
fn check_verdicts(
    seeder: &Seeder<'_>,
    task: &Task,
    seed: &Snapshot,
    end: &Snapshot,
    end_at: usize,
) -> Result<Validation> {
    let refuse = |problem: String, next_step: Phrase| Err(refusal(task, problem, next_step));
    let record = &seeder.capture.record;
    let end_checkpoint = record.state.checkpoints[end_at].name.clone();
    let with = |grade: Grade, verdict| grade.checks.into_iter().filter(move |check| check.result == verdict);
    let on_seed = task.grade(seed);
    if on_seed.result != Verdict::Failed {
        let why = with(on_seed, Verdict::Undecided).next().map_or("so doing nothing would pass".to_owned(), |check| {
            format!("and {} is undecided, as {}", check.id, check.found)
        });
        return refuse(
            format!("no check fails on the seed as it is shipped, {why}"),
            phrase!["Add a check for the edit, or name an earlier ", SeedCheckpoint, "."],
        );
    }
    if let Some(part) = on_seed.parts.iter().find(|part| part.result == Verdict::Passed && on_seed.score > Some(0.0)) {
        return refuse(
            format!("its part {} is done on the seed, so doing nothing would earn a score", part.id),
            "Give those checks the role \"guard\", or add a goal to the part.".into(),
        );
    }
    if let Some(check) = task.grade(end).checks.iter().find(|check| check.result != Verdict::Passed) {
        let problem = format!(
            "the check {} does not pass at {end_checkpoint:?}: expected {}, found {}",
            check.id, check.expected, check.found
        );
        return refuse(problem, phrase!["Mend the check, or say where the task is done with ", TaskEnd, "."]);
    }
    let near = record.checkpoint(&near_checkpoint(&task.name)).ok();
    if near.map(|at| seeder.at(at)).transpose()?.is_some_and(|near| task.grade(&near).result != Verdict::Failed) {
        return refuse(
            format!("no check fails at the near miss {:?}", near_checkpoint(&task.name)),
            "Add a check that tells the two apart.".into(),
        );
    }
    let failing_on_seed = with(on_seed, Verdict::Failed).map(|check| check.id).collect();
    Ok(Validation {
        name: task.name.clone(),
        checks: task.checks.len(),
        end_checkpoint,
        failing_on_seed,
        near_checkpoint: near.map(|_| near_checkpoint(&task.name)),
    })
}

/// Names, kinds and paths are not values, so that a host called `file` refuses no check. A guard's outline comes from
/// shipped files, so only what the scrub would have replaced counts there.
fn names_host(seeder: &Seeder<'_>, check: &Check) -> bool {
    check.source.members().any(|(key, value)| match key {
        "lines" | "exact" | "contains" | "matches" | "pattern" | "value" | "where" | "matching" => {
            any_value(value, false, &|text| seeder.identity.is_in(text.as_bytes()))
        }
        "expect" | "record" | "within" | "after" => {
            any_value(value, true, &|text| seeder.identity.scrub(text).is_some())
        }
        // Segment by segment, since the `/root` that leads into an XML view is nobody's home.
        "pointer" => value
            .as_str()
            .unwrap_or_default()
            .split('/')
            .any(|segment| seeder.identity.holds_home(segment.replace("~1", "/").as_bytes())),
        _ => false,
    })
}

fn any_value(value: &Value, is_outline: bool, holds: &dyn Fn(&str) -> bool) -> bool {
    // In the signature of a picture, a short name can occur by chance.
    let is_text = |key: &str| if is_outline { key != "name" } else { likeness_of(key).is_none() };
    let members = value.members().filter(|(key, _)| is_text(key)).map(|(_, member)| member);
    value.as_str().is_some_and(holds) || members.chain(value.items()).any(|inner| any_value(inner, is_outline, holds))
}
