//! Whether an attempt saved what a replay saves. The files are compared, and the task's checks have no say in it.

use super::record::Difference;
use crate::authoring::saved::Saved;
use deskcap_core::demonstration::Demonstration;
use deskcap_core::draft::{Input, ValueReport, Wording};
use deskcap_core::files::{Files, same_bytes};
use deskcap_core::pointer::Pointer;
use deskcap_core::reading::{BINARY, Formats};
use deskcap_core::roles::{Ownership, Role};
use deskcap_core::task::Task;
use deskcap_core::text::shorten;
use deskcap_core::value::Value;

const LISTED: usize = 20;
const SHOWN_CHARACTERS: usize = 200;

/// `ends` are what the replays saved. Whatever differs among them is noise, as is what a draft's rules call so, unless
/// it holds text that the demonstration typed.
pub fn differences(
    ownership: &Ownership,
    task: &Task,
    shown: &Demonstration,
    ends: &[Saved],
    attempt: &Saved,
) -> Vec<Difference> {
    let Some((end, others)) = ends.split_first() else { return Vec::new() };
    let others: Vec<Saved> = others.iter().map(|other| named_alike(task, end, other)).collect();
    let attempt = named_alike(task, end, attempt);
    let input = Input {
        seed: end,
        ends: vec![&attempt],
        resaves: others.iter().map(|other| other as &dyn Files).collect(),
        wrongs: Vec::new(),
        ownership,
        application: String::new(),
        times: None,
        wording: Wording { prompt: Some(&task.prompt), commands: Some(&task.commands), ..Wording::default() },
    };
    let targets = task.checks.iter().filter(|check| !check.is_guard()).map(|check| check.target.candidates(end));
    let checked: Vec<String> = targets.flatten().flatten().collect();
    let is_checked = |path: &str| checked.iter().any(|own| own == path);
    let files = input.contrast(is_checked);

    let text = |side: &Option<Value>| side.as_ref().map(ToString::to_string);
    let lost_typing = |value: &ValueReport| {
        let (before, after) = (text(&value.before).unwrap_or_default(), text(&value.after).unwrap_or_default());
        shown.typed_lines().any(|line| line.len() > 3 && before.contains(line) && !after.contains(line))
    };
    let brief = |side| text(side).map(|text| shorten(&text, SHOWN_CHARACTERS).into_owned());
    let mut found = Vec::new();
    for file in &files {
        // An application's own file says nothing about the attempt if no two replays leave it alike, or if it is
        // opaque, as an index is that grows with each save.
        let is_telling = file.role == Role::Document
            || is_checked(&file.path)
            || file.format != Some(BINARY) && others.iter().all(|other| same_bytes(end, other, &file.path));
        let values = file.values.iter().filter(|value| {
            (is_telling && value.noise.is_none() || lost_typing(value))
                && !is_range_of_a_rule(&attempt, &file.path, value)
        });
        found.extend(values.map(|value| Difference {
            file: file.path.clone(),
            pointer: value.pointer.clone(),
            end: brief(&value.before),
            attempt: brief(&value.after),
        }));
    }
    found.extend(files.iter().filter(|file| file.is_unread && is_checked(&file.path)).map(|file| Difference {
        file: file.path.clone(),
        pointer: String::new(),
        end: Some("others".into()),
        attempt: Some("bytes that cannot be read".into()),
    }));
    found.truncate(LISTED);
    found
}

/// Whether it is the range of a conditional format whose look is known. Where another range shows, cells differ too.
fn is_range_of_a_rule(attempt: &Saved, path: &str, value: &ValueReport) -> bool {
    let is_evaluated = || {
        let (view, pointer) = (attempt.read(path, Formats::All)?.view?, Pointer::parse(&value.pointer).ok()?);
        let rule = pointer.resolve(&view).ok()??;
        Some(rule.get("evaluated").is_some() && rule.get("range") == value.after.as_ref())
    };
    value.pointer.contains("/conditional_formats/") && is_evaluated() == Some(true)
}

/// `state`, with each file whose name the task leaves open under the name that it has in `end`.
fn named_alike(task: &Task, end: &Saved, state: &Saved) -> Saved {
    let mut state = state.clone();
    for check in &task.checks {
        if let (Ok([wanted]), Ok([own])) =
            (check.target.candidates(end).as_deref(), check.target.candidates(&state).as_deref())
            && let Some(bytes) = state.files.remove(own)
        {
            state.files.insert(wanted.clone(), bytes);
        }
    }
    state
}
