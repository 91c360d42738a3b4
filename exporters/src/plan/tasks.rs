//! Drafts a task from the files as a bundle ships them, and admits only tasks that are valid on those files.

use super::Options;
use super::owned::unowned_folders;
use super::shipped::{Shipped, Shipping};
use deskcap_core::capture::Limitation;
use deskcap_core::draft::{Checkpoints, Draft, Input};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::reading::Files;
use deskcap_core::task::{Check, Grade, PLACEHOLDER_PROMPT, Task, Verdict};
use deskcap_core::text::{list_some, nearest};
use deskcap_core::value::Value;
use deskcap_readers::capture_folder::CaptureFolder;
use serde::Serialize;
use serde_json::value::RawValue;

/// What `draft` takes beside its evidence.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub prompt: Option<&'a str>,
    pub name: Option<&'a str>,
    pub guards: bool,
}

/// How a task was shown to be valid.
#[derive(Serialize)]
pub struct Validation {
    pub name: String,
    pub checks: usize,
    pub end_checkpoint: String,
    pub failing_on_seed: Vec<String>,
    pub near_checkpoint: Option<String>,
}

fn near_checkpoint(name: &str) -> String {
    format!("near-{name}")
}

pub fn draft(capture: &CaptureFolder, options: &Options, wording: Wording<'_>) -> Result<Draft> {
    draft_with(capture, options, wording, None)
}

/// `again` is a second right state, reached from the seed as it is shipped.
pub fn draft_with(
    capture: &CaptureFolder,
    options: &Options,
    wording: Wording<'_>,
    again: Option<&dyn Files>,
) -> Result<Draft> {
    let record = &capture.record;
    let (seed_at, end_at) = record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
    let shipping = Shipping::new(capture, &options.withholding, false)?;
    let (seed, end) = (shipping.at(seed_at)?, shipping.at(end_at)?);
    let near = wording
        .name
        .and_then(|name| record.checkpoint(&near_checkpoint(name)).ok())
        .map(|at| shipping.at(at))
        .transpose()?;
    let input = Input {
        seed: &seed,
        ends: [&end as &dyn Files].into_iter().chain(again).collect(),
        resaves: Vec::new(),
        wrongs: near.iter().map(|near| near as _).collect(),
        ownership: &capture.ownership,
        application: record.application.display_name().to_owned(),
        prompt: wording.prompt,
        name: wording.name,
        guards: wording.guards,
    };
    let mut draft = input.draft()?;
    let name = |at: usize| record.state.checkpoints[at].name.clone();
    draft.checkpoints = Some(Checkpoints { seed: name(seed_at), end: name(end_at) });
    draft.withheld_files = shipping.withheld.iter().cloned().collect();
    let lists = [
        (
            "unowned_changes",
            "Files changed in places that are not the application's; capture again with --state-path",
            list_some(unowned_folders(capture, &shipping.owned)),
        ),
        ("guard_dropped", "These files are withheld, and so have no guard", list_some(&shipping.withheld)),
    ];
    let lists = lists.into_iter().filter(|(.., listed)| !listed.is_empty());
    draft.notes.extend(lists.map(|(code, lead, listed)| Limitation::new(code, format!("{lead}: {listed}."))));
    draft.owned_paths = shipping.owned;
    Ok(draft)
}

/// The tasks as a manifest holds them, and the evidence for each.
pub(super) fn validate(
    shipping: &Shipping<'_>,
    seed: &Shipped,
    options: &Options,
) -> Result<(Vec<Box<RawValue>>, Vec<Validation>)> {
    let names = || options.tasks.iter().map(|task| task.name.as_str());
    if let Some((unknown, _)) = options.task_ends.iter().find(|(name, _)| !names().any(|own| own == name)) {
        let next_step = nearest(unknown, names())
            .map_or("Add the task with --task.".to_owned(), |meant| format!("Did you mean {meant}?"));
        return Err(Error::new(
            Code::TaskNotValid,
            format!("--task-end names {unknown:?}, and no task has that name"),
            next_step,
        ));
    }
    let admit = |(at, task): (usize, &Task)| {
        if names().take(at).any(|earlier| earlier == task.name) {
            return Err(refusal(task, "another task has its name".into(), "Give each task a name of its own."));
        }
        let stored =
            serde_json::value::to_raw_value(&task.source).map_err(|error| Error::internal(error.to_string()))?;
        Ok((stored, validate_one(shipping, seed, options, task)?))
    };
    options.tasks.iter().enumerate().map(admit).collect()
}

fn refusal(task: &Task, problem: String, next_step: &str) -> Error {
    Error::new(Code::TaskNotValid, format!("the task {} is not valid: {problem}", task.name), next_step)
}

fn validate_one(shipping: &Shipping<'_>, seed: &Shipped, options: &Options, task: &Task) -> Result<Validation> {
    let refuse = |problem: String, next_step: &str| Err(refusal(task, problem, next_step));
    if task.prompt == PLACEHOLDER_PROMPT || task.prompt.trim_start().starts_with("REPLACE:") {
        return refuse(
            "its prompt is still the placeholder".into(),
            "Write what the agent is to do, or draft again with --prompt.",
        );
    }
    if shipping.identity.scrub_homes(&task.prompt) != task.prompt {
        return refuse("its prompt names the capture's home".into(), "Write the path from ~/ instead.");
    }
    for check in &task.checks {
        let (id, path) = (&check.id, check.target.spelling());
        if !shipping.owns(path) {
            let next_step =
                format!("Check only files under {}, or capture again with --state-path.", list_some(&shipping.owned));
            return refuse(format!("the check {id} reads {path}, which is outside the owned paths"), &next_step);
        }
        if shipping.withheld.contains(path) {
            return refuse(format!("the check {id} reads {path}, which is withheld"), "Remove the check.");
        }
        if names_host(shipping, check) {
            return refuse(
                format!("a value of the check {id} names the capture's host or home"),
                "Write localhost or /home/user, as the seed does.",
            );
        }
    }

    let record = &shipping.capture.record;
    let own_end = options.task_ends.iter().rfind(|(name, _)| *name == task.name).map(|(_, checkpoint)| checkpoint);
    let (_, end_at) = record
        .span(options.seed_checkpoint.as_deref(), own_end.or(options.end_checkpoint.as_ref()).map(String::as_str))?;
    let end_checkpoint = record.state.checkpoints[end_at].name.clone();
    let with = |grade: Grade, verdict| grade.checks.into_iter().filter(move |check| check.result == verdict);
    let on_seed = task.grade(seed);
    if on_seed.result != Verdict::Failed {
        let why = with(on_seed, Verdict::Undecided).next().map_or("so doing nothing would pass".to_owned(), |check| {
            format!("and {} is undecided, as {}", check.id, check.found)
        });
        return refuse(
            format!("no check fails on the seed as it is shipped, {why}"),
            "Add a check for the edit, or name an earlier --seed-checkpoint.",
        );
    }
    if let Some(check) = task.grade(&shipping.at(end_at)?).checks.iter().find(|check| check.result != Verdict::Passed) {
        let problem = format!(
            "the check {} does not pass at {end_checkpoint:?}: expected {}, found {}",
            check.id, check.expected, check.found
        );
        return refuse(problem, "Mend the check, or say where the task is done with --task-end NAME=CHECKPOINT.");
    }
    let near = record.checkpoint(&near_checkpoint(&task.name)).ok();
    if near.map(|at| shipping.at(at)).transpose()?.is_some_and(|near| task.grade(&near).result != Verdict::Failed) {
        return refuse(
            format!("no check fails at the near miss {:?}", near_checkpoint(&task.name)),
            "Add a check that tells the two apart.",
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
fn names_host(shipping: &Shipping<'_>, check: &Check) -> bool {
    fn any_value(value: &Value, is_outline: bool, holds: &dyn Fn(&str) -> bool) -> bool {
        let members = value.members().filter(|(key, _)| !is_outline || *key != "name").map(|(_, member)| member);
        value.as_str().is_some_and(holds)
            || members.chain(value.items()).any(|inner| any_value(inner, is_outline, holds))
    }
    check.source.members().any(|(key, value)| match key {
        "lines" | "exact" | "contains" | "value" | "where" | "matching" => {
            any_value(value, false, &|text| shipping.identity.is_in(text.as_bytes()))
        }
        "expect" | "record" | "within" | "after" => {
            any_value(value, true, &|text| shipping.identity.scrub(text).is_some())
        }
        // Segment by segment, since the `/root` that leads into an XML view is nobody's home.
        "pointer" => value
            .as_str()
            .unwrap_or_default()
            .split('/')
            .any(|segment| shipping.identity.holds_home(segment.replace("~1", "/").as_bytes())),
        _ => false,
    })
}
