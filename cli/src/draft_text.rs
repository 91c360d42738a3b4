//! A draft as a terminal shows it.

use crate::change_text::readable_pointer;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, write_limitations};
use deskcap_core::draft::{Choice, Draft, FileReport, Settler, Sort, ValueReport};
use deskcap_core::paths::to_text;
use deskcap_core::task::Task;
use deskcap_core::text::{counted, list_some, printable, shorten};
use deskcap_core::value::Value;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

const SHOWN_PARTS: usize = 40;

/// The rule that decided something, if the draft was asked to explain.
fn write_rule(out: &mut dyn Write, draft: &Draft, lead: &str, rule: &str) -> io::Result<()> {
    draft.rules.get(rule).map_or(Ok(()), |reason| writeln!(out, "{DIM}{lead}{rule}: {reason}{DIM:#}"))
}

fn write_value(out: &mut dyn Write, value: &ValueReport) -> io::Result<()> {
    let shown = |value: &Value| printable(&shorten(&value.to_string(), 150));
    let before = value.before.as_ref().map(|before| format!(" {RED}{}{RED:#}", shown(before))).unwrap_or_default();
    let after = value.after.as_ref().map(|after| format!(" {GREEN}{}{GREEN:#}", shown(after))).unwrap_or_default();
    let (sign, arrow) = match value.change {
        Sort::Changed => ("~", " →"),
        Sort::Added => ("+", ""),
        Sort::Removed => ("-", ""),
        Sort::Moved => ("↕", ""),
    };
    let place = if value.pointer.is_empty() {
        "the file".into()
    } else {
        printable(&value.place.clone().unwrap_or_else(|| readable_pointer(&value.pointer)))
    };
    writeln!(out, "  {sign} {place}:{before}{arrow}{after}")
}

fn write_file(out: &mut dyn Write, draft: &Draft, file: &FileReport) -> io::Result<()> {
    let change = match (&file.moved_to, &file.copied_from) {
        (Some(new), _) => format!("moved to {}", printable(new)),
        (_, Some(source)) => format!("copied from {}", printable(source)),
        _ => file.change.to_owned(),
    };
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{change}{DIM:#}", printable(&file.path))?;
    write_rule(out, draft, "  by ", file.rule)?;
    let explains = !draft.rules.is_empty();
    for value in file.values.iter().filter(|value| explains || value.noise.is_none()) {
        if !value.pointer.is_empty() || value.before.is_some() && value.after.is_some() {
            write_value(out, value)?;
        }
        write_rule(
            out,
            draft,
            if value.noise.is_none() { "      checked, by " } else { "      not checked, by " },
            value.rule,
        )?;
    }
    if explains && file.value_count > file.values.len() {
        writeln!(out, "  {DIM}and {} more{DIM:#}", file.value_count - file.values.len())?;
    }
    let noise: BTreeSet<&str> =
        file.values.iter().filter(|value| value.noise.is_some()).map(|value| value.rule).collect();
    if explains || noise.is_empty() {
        Ok(())
    } else {
        writeln!(out, "  {DIM}noise: {}{DIM:#}", list_some(noise).replace('_', " "))
    }
}

fn write_task(out: &mut dyn Write, draft: &Draft, task: &Task) -> io::Result<()> {
    writeln!(out, "\nTask {BOLD}{}{BOLD:#}, in {}", task.name, counted(task.parts.len(), "part"))?;
    for part in task.parts.iter().take(SHOWN_PARTS) {
        let about = part.description.as_deref().unwrap_or(&part.id);
        writeln!(out, "  part   {}", printable(about))?;
        let goals = task.goals().filter(|goal| goal.part.as_deref() == Some(&part.id)).map(|goal| goal.expectation());
        let goals: Vec<String> = goals.collect();
        goals
            .iter()
            .filter(|words| goals.len() > 1 || *words != about)
            .try_for_each(|words| writeln!(out, "         {DIM}{}{DIM:#}", printable(words)))?;
    }
    let places = task.checks.iter().filter(|check| check.is_guard()).map(|check| check.target.root());
    let guarded: BTreeSet<&str> =
        places.map(|place| if place.is_empty() { "the other folders" } else { place }).collect();
    if !guarded.is_empty() {
        writeln!(out, "  guard  everything else in {}", printable(&list_some(guarded)))?;
    }
    let test = &draft.self_test;
    writeln!(out, "  It caught {} of {} in its self-test.", test.caught, counted(test.mutants, "wrong attempt"))?;
    test.survivors.iter().try_for_each(|survivor| writeln!(out, "  {YELLOW}missed:{YELLOW:#} {}", printable(survivor)))
}

fn write_choice(out: &mut dyn Write, choice: &Choice) -> io::Result<()> {
    let (answer, flag) = if choice.pinned { ("Yes", "--free") } else { ("No ", "--pin") };
    let settled = match choice.settled_by {
        Settler::Default => format!("{flag} {}", choice.id),
        Settler::Evidence => format!("as another right attempt shows; {flag} {}", choice.id),
        Settler::Author => "as you said".to_owned(),
    };
    writeln!(out, "  {BOLD}{answer}{BOLD:#}  {} {DIM}({settled}){DIM:#}", printable(&choice.question))
}

pub fn write(out: &mut dyn Write, draft: &Draft, written: Option<&Path>) -> io::Result<()> {
    // A moved file is listed at its old place.
    let files = draft.files.iter().filter(|file| file.moved_from.is_none());
    let (noise, shown): (Vec<&FileReport>, Vec<&FileReport>) =
        files.partition(|file| file.noise.is_some() && draft.rules.is_empty());
    shown.into_iter().try_for_each(|file| write_file(out, draft, file))?;
    if !noise.is_empty() {
        writeln!(
            out,
            "{DIM}Changed, and not checked: {}{DIM:#}",
            printable(&list_some(noise.iter().map(|file| &file.path)))
        )?;
    }
    let beside_changes = draft.files.iter().flat_map(|file| file.values.iter().map(|own| own.rule).chain([file.rule]));
    let beside_changes: BTreeSet<&str> = beside_changes.collect();
    let mut others = draft.rules.keys().filter(|rule| !beside_changes.contains(*rule)).peekable();
    if others.peek().is_some() {
        writeln!(out, "Which files, places and orders count was decided")?;
        others.try_for_each(|rule| write_rule(out, draft, "  by ", rule))?;
    }
    draft.task.iter().try_for_each(|task| write_task(out, draft, task))?;
    if !draft.choices.is_empty() {
        writeln!(out, "\nChoices, each with its answer and the flag that changes it")?;
        draft.choices.iter().try_for_each(|choice| write_choice(out, choice))?;
    }
    match (&draft.task, written) {
        (Some(_), Some(path)) => writeln!(out, "\nWrote {}.", printable(&to_text(path)))?,
        (Some(_), None) => writeln!(out, "\nAdd --task-out FILE to write it.")?,
        (None, _) => {}
    }
    write_limitations(out, &draft.notes)
}
