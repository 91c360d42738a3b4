//! Holds the written checks against the known states: every right one must pass, and the seed must earn nothing.

use super::tables::exactly;
use super::written::Written;
use crate::capture::Notes;
use crate::draft::evidence::{Evidence, State};
use crate::error::{Code, Error, Result};
use crate::files::Files;
use crate::outline::Rules;
use crate::reading::{BINARY, CSV, Formats};
use crate::table::{Table, TableName};
use crate::task::kinds::{AnyOf, Kind, Outline};
use crate::task::{Check, Grader, Role, Target};
use foldhash::HashSet;

/// A larger file of another attempt is known by its bytes.
const LARGEST_OUTLINED: usize = 256 << 10;

/// The places of the checks that `state` fails.
pub fn failures_on(written: &Written, state: &State<'_>) -> Vec<usize> {
    let mut grader = Grader::latest(state, &written.assets);
    (0..written.checks.len()).filter(|at| !grader.passes(&written.checks[*at])).collect()
}

/// The check that the file of `check` is just as `other` has it, but for what the check's rules leave out.
fn as_in(check: &Check, other: &State<'_>) -> Option<Check> {
    if matches!(check.target, Target::Folder(_)) {
        return None;
    }
    let made = |format, kind| Some(Check::new(check.target.clone(), format, kind).spelled());
    let path = check.target.candidates(other).ok()?.pop();
    let Some((path, bytes)) =
        path.and_then(|path| Some((other.bytes(&path).ok()??, path))).map(|(bytes, path)| (path, bytes))
    else {
        return made(None, Kind::FileAbsent).filter(|_| check.is_guard());
    };
    let rules = match &check.kind {
        Kind::Unchanged(own) | Kind::ContentEquals(own) => own.rules.clone(),
        Kind::RecordCount(own) => own.rules.clone(),
        _ => None,
    };
    let is_by_view = !matches!(check.kind, Kind::StoredAs(_) | Kind::SameAs(_));
    let format =
        check.format.as_deref().filter(|format| is_by_view && (*format == CSV || bytes.len() <= LARGEST_OUTLINED));
    let reading = format
        .and_then(|format| other.read(&path, Formats::Forced(format)))
        .filter(|own| own.view_error.is_none() && own.best_format() == format);
    match reading {
        Some(reading) if format == Some(CSV) => {
            let kind = exactly(&TableName::default(), &Table::of_separated(reading.view.as_ref()?, false));
            made(format, kind)
        }
        Some(reading) => made(
            format,
            Kind::ContentEquals(Outline { expect: rules.clone().unwrap_or_default().outline(&reading), rules }),
        ),
        None => {
            let expect = Rules::default().outline(&other.read(&path, Formats::Forced(BINARY))?);
            made(Some(BINARY), Kind::ContentEquals(Outline { rules: None, expect }))
        }
    }
}

/// Where another right attempt still fails a check, the task accepts that attempt's file as well. No check is dropped
/// for it, so more evidence never lets more wrong work pass.
pub fn accept_alternatives(evidence: &Evidence<'_>, written: &mut Written, notes: &mut Notes) -> Result<()> {
    for (number, other) in (2..).zip(&evidence.other_ends) {
        let mut files = std::collections::BTreeSet::new();
        for at in failures_on(written, other) {
            let check = &written.checks[at];
            let Some(alternative) = as_in(check, other) else {
                let found = Grader::latest(other, &written.assets).run(check).found;
                let message = format!(
                    "right attempt {number} did another task than the first: the check {} found {found}",
                    check.id
                );
                return Err(Error::new(
                    Code::TaskNotValid,
                    message,
                    "Compare the two by `deskcap diff`, and leave out the one that is not right.",
                ));
            };
            let own = Check {
                description: check.description.clone(),
                ..Check::new(check.target.clone(), check.format.as_deref(), check.kind.clone())
            };
            let kind = Kind::AnyOf(AnyOf { checks: vec![own.spelled(), alternative] });
            files.insert(check.target.spelling().to_owned());
            written.checks[at] = Check { kind, ..check.clone() };
        }
        notes.list(
            EITHER_ACCEPTED,
            format!("Right attempt {number} has another result, and the task accepts either, in"),
            files,
        );
    }
    Ok(())
}

pub const EITHER_ACCEPTED: &str = "either_accepted";

/// Makes sure that the end passes, that every guard passes on the seed, and that every part fails there.
pub fn settle_roles(evidence: &Evidence<'_>, written: &mut Written, notes: &mut Notes) {
    for at in failures_on(written, &evidence.end).into_iter().rev() {
        let check = written.checks.remove(at);
        let found = Grader::latest(&evidence.end, &written.assets).run(&check).found;
        notes.add(
            "dropped_check",
            format!("The check {} was dropped, as the demonstration fails it: {found}.", check.id),
        );
    }
    let on_seed = failures_on(written, &evidence.seed);
    let undone: HashSet<String> = on_seed.iter().filter_map(|at| written.checks[*at].part.clone()).collect();
    let part_in = |checks: &[Check], target: &Target| {
        let parts = || checks.iter().filter(|check| check.part.as_ref().is_some_and(|part| undone.contains(part)));
        parts().find(|check| check.target == *target).or(parts().next()).and_then(|check| check.part.clone())
    };
    for at in 0..written.checks.len() {
        let check = &written.checks[at];
        let is_misfiled =
            check.part.as_ref().map_or_else(|| on_seed.binary_search(&at).is_ok(), |part| !undone.contains(part));
        if is_misfiled {
            let part = part_in(&written.checks, &check.target);
            (written.checks[at].role, written.checks[at].part) =
                (if part.is_some() { Role::Goal } else { Role::Guard }, part);
        }
    }
    written.parts.retain(|part| undone.contains(&*part.id));
}
