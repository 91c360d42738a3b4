//! The last stage: wrong attempts are made from the end, and the task must catch each.

mod mutant;
mod views;

use super::changes::Happened;
use super::choices::{FilePlan, Held, Plan};
use super::evidence::Evidence;
use super::meaning::{Content, File, Meaning};
use super::rules::Class;
use crate::files::Files;
use crate::likeness::likeness_of;
use crate::outline::Origin;
use crate::reading::{CSV, DOCUMENT, Reading};
use crate::task::{Target, Task};
use crate::value::Value;
use mutant::{Altered, Mutant};
use serde::Serialize;

/// How many edits of one file are mutated, and how many files.
const MUTATED_EDITS: usize = 4;
const MUTATED_FILES: usize = 12;
const MUTATED_MOVES: usize = 2;

#[derive(Default, Serialize)]
pub struct SelfTest {
    pub mutants: usize,
    pub caught: usize,
    pub survivors: Vec<String>,
}

/// What is wrong with it, and the files that differ from the end's.
type Wrong<'a> = (String, Vec<(&'a str, Altered)>);

fn of_content<'a>(content: &'a Content, plan: &FilePlan) -> Vec<Wrong<'a>> {
    let (versions, mut found) = (&content.versions, Vec::new());
    let undone = || Altered::Read(versions.seed.clone());
    let viewed = |view| {
        Altered::Read(
            Option::zip(view, versions.latest()).map(|(view, like)| Reading { view: Some(view), ..like.clone() }),
        )
    };
    let edits = content
        .tree
        .iter()
        .flat_map(|tree| tree.edits.iter().zip(&plan.edits).map(move |(judged, plan)| (tree, judged, plan)));
    for (tree, judged, plan) in edits.filter(|(.., plan)| plan.held == Held::Goal).take(MUTATED_EDITS) {
        let node = tree.outlines.node(&judged.edit);
        // Neither binary content nor a comment is in a view.
        let mutants = match versions.view(true).is_null() || node.origin == Origin::Nowhere {
            true => vec![("the edit undone", undone())],
            false => views::of_edit(content, tree, judged, plan)
                .into_iter()
                .map(|(what, view)| (what, viewed(view)))
                .collect(),
        };
        found.extend(mutants.into_iter().map(|(what, altered)| (format!("{what}, at {}", node.label()), altered)));
    }
    if plan.is_goal && !content.differs_unseen {
        found.push(("the edit undone".into(), undone()));
    }
    if let Some(edit) = content.office.as_ref().filter(|_| plan.is_goal) {
        let whole = |own: Value| {
            if versions.view(true).get(DOCUMENT).is_some() { versions.view(true).with(DOCUMENT, own) } else { own }
        };
        let retyped = [false, true].into_iter().filter_map(|is_last| views::retyped(&edit.after, is_last));
        found.extend(retyped.map(|own| ("a text changed".to_owned(), viewed(Some(whole(own))))));
        let spoiled = edit
            .after
            .members()
            .filter_map(|(aspect, value)| Some((aspect, likeness_of(aspect)?.spoiled(value.as_str()?))));
        for (aspect, (what, own)) in spoiled.flat_map(|(aspect, all)| all.into_iter().map(move |own| (aspect, own))) {
            found.push((what.to_owned(), viewed(Some(whole(edit.after.with(aspect, own))))));
        }
    }
    if plan.is_goal && versions.format == CSV {
        found.extend(
            views::of_rows(versions.view(true)).into_iter().map(|(what, view)| (what.to_owned(), viewed(view))),
        );
    }
    found.into_iter().map(|(what, altered)| (what, vec![(content.path.as_str(), altered)])).collect()
}

fn of_file<'a>(evidence: &Evidence<'_>, file: &'a File) -> Vec<Wrong<'a>> {
    let path = file.change.path.as_str();
    let as_in_seed = || (path, Altered::Bytes(evidence.seed.bytes(path).ok().flatten()));
    let mut found = vec![("left undone".to_owned(), vec![as_in_seed()])];
    if let Happened::MovedTo(new) = &file.change.happened {
        found[0].0 = "copied, and not moved".into();
        found.push(("deleted, and not moved".into(), vec![(new, Altered::Bytes(None))]));
    }
    found
}

impl SelfTest {
    pub(super) fn run(evidence: &Evidence<'_>, meaning: &Meaning, plan: &Plan, task: &Task) -> Self {
        let all = || meaning.inventory.files.iter().zip(&plan.files);
        let written =
            all().filter(|(_, plan)| plan.has_goal()).filter_map(|(file, plan)| Some((file.content.as_deref()?, plan)));
        let mut wrongs: Vec<Wrong<'_>> =
            written.take(MUTATED_FILES).flat_map(|(content, plan)| of_content(content, plan)).collect();
        let whole =
            all().filter(|(file, plan)| plan.is_goal && file.content.as_deref().is_none_or(|own| own.differs_unseen));
        wrongs.extend(whole.take(MUTATED_MOVES).flat_map(|(file, _)| of_file(evidence, file)));
        let is_other = |file: &&File| {
            file.class.answer == Class::Document && !file.change.is_changed() && file.change.digest.is_some()
        };
        let other = meaning.inventory.files.iter().find(is_other);
        wrongs.extend(
            other.map(|file| {
                ("another file deleted".to_owned(), vec![(file.change.path.as_str(), Altered::Bytes(None))])
            }),
        );

        let mut test = Self { mutants: wrongs.len(), ..Self::default() };
        for (what, altered) in &wrongs {
            let (mutant, path) = (Mutant { end: &evidence.end, altered }, altered[0].0);
            let reads_it =
                |target: &Target| matches!(target, Target::Folder(_) | Target::Pattern { .. }) || target.root() == path;
            let mut grader = task.grader(&mutant);
            match task.checks.iter().filter(|check| reads_it(&check.target)).all(|check| grader.passes(check)) {
                true => test.survivors.push(format!("{path}: {what}")),
                false => test.caught += 1,
            }
        }
        test
    }
}
