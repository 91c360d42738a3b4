//! Which of the edits in all the changed files the task is about.

use super::analysis::{Analysis, Judged};
use super::edits::{Sort, chain};
use super::files::{Changed, Class, SCRATCH_WORDS};
use super::looks::Name;
use super::prompt::Prompt;
use crate::paths::file_name;
use crate::reading::BINARY;
use crate::text::words;
use std::collections::BTreeSet;

/// Which edits of a changed file the task checks.
#[derive(Clone, PartialEq)]
pub enum Choice {
    None(&'static str),
    All,
    /// The indexes of some of its edits.
    Some(BTreeSet<usize>),
}

impl Choice {
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None(_))
    }

    /// The edits of `analysis` that it takes.
    pub fn edits<'a>(&'a self, analysis: &'a Analysis) -> impl Iterator<Item = &'a Judged> {
        analysis.edits.iter().enumerate().filter(|(at, judged)| self.takes(*at, judged)).map(|(_, judged)| judged)
    }

    pub fn takes(&self, at: usize, judged: &Judged) -> bool {
        match self {
            Self::None(_) => false,
            Self::All => judged.verdict.reason().is_none(),
            Self::Some(chosen) => chosen.contains(&at),
        }
    }
}

/// Whether what was chosen is plainly the task: the user's content, or a setting that the prompt accounts for.
pub fn is_convincing(changed: &[Changed], choices: &[Choice], prompt: &Prompt) -> bool {
    changed.iter().zip(choices).filter(|(_, choice)| !choice.is_none()).any(|(file, choice)| {
        file.class <= Class::Store
            || file.analysis.meant().any(|judged| judged.explained)
            || choice.edits(&file.analysis).any(|judged| overlap(&file.analysis, judged, prompt) > 0)
    })
}

pub const NOT_ASKED_FOR: &str =
    "side_effect: the prompt is about something else, and the application wrote this by itself";

/// How many words of an edit's name, or of the keys that it added, the prompt uses.
fn overlap(analysis: &Analysis, judged: &Judged, prompt: &Prompt) -> usize {
    let (root, path) = judged.edit.side(&analysis.before, &analysis.after);
    let own = analysis.node(&judged.edit);
    let holder =
        chain(root, path).into_iter().rev().skip(1).take(2).filter(|_| Name::of(&own.name).is_just("value val"));
    let names = own.walk().take(50).chain(holder).flat_map(|node| {
        [node.name.as_str()].into_iter().chain(node.naming_leaves().into_iter().map(|leaf| leaf.text()))
    });
    names.map(|name| prompt.overlap(&Name::of(name))).max().unwrap_or(0)
}

/// Documents come first, then the application's records, then its settings. A later class counts only for what the
/// earlier ones leave of the prompt, since a search box or a recent list repeats the prompt's words too.
pub fn choose(changed: &[Changed], prompt: &Prompt, strict: bool) -> Vec<Choice> {
    let has_edit = |file: &Changed| file.analysis.meant().next().is_some();
    let is_explained = |file: &Changed| file.analysis.meant().any(|judged| judged.explained);
    let is_new = |file: &Changed| file.analysis.versions.seed.is_none();
    let is_binary = |file: &Changed| file.analysis.format() == BINARY && file.analysis.versions.end.is_some();
    let is_scratch = |file: &Changed| Name(words(file_name(&file.analysis.path))).has(SCRATCH_WORDS);
    let any_explained = changed.iter().any(|file| file.class <= Class::Store && is_explained(file) && !is_binary(file));
    let mut choices = vec![Choice::None(NOT_ASKED_FOR); changed.len()];
    let mut placed: Vec<String> = Vec::new();
    for class in [Class::Document, Class::Store, Class::Settings, Class::Stray] {
        let found_earlier = choices.iter().any(|choice| !choice.is_none());
        let missing: Vec<String> = prompt.values_missing_from(&placed).into_iter().map(str::to_owned).collect();
        let files = || changed.iter().enumerate().filter(|(_, file)| file.class == class && has_edit(file));
        let supplies = |file: &Changed, judged: &Judged| {
            let texts: Vec<String> = file.analysis.texts(&judged.edit).into_iter().map(str::to_owned).collect();
            let still = prompt.values_missing_from(&texts);
            judged.explained && (!found_earlier || missing.iter().any(|value| !still.contains(&value.as_str())))
        };
        let is_asked_for = |file: &Changed, judged: &Judged| {
            let words = overlap(&file.analysis, judged, prompt);
            let is_whole_file = judged.edit.sort != Sort::Changed && judged.edit.after.is_empty();
            let is_path =
                file.analysis.texts(&judged.edit).iter().any(|text| text.contains('/') || text.contains("%2F"));
            !is_scratch(file)
                && !is_path
                && (supplies(file, judged) && (words > 0 || !found_earlier)
                    || !is_whole_file && words >= if found_earlier { 3 } else { 1 })
        };
        let has_readable_edit = files().any(|(_, file)| !is_binary(file));
        let has_edit_in_place = files().any(|(_, file)| !is_binary(file) && !is_new(file));
        let any_asked_for = files().any(|(_, file)| file.analysis.meant().any(|judged| is_asked_for(file, judged)));
        for (at, file) in files() {
            let some = |wanted: &dyn Fn(&Judged) -> bool| {
                let chosen: BTreeSet<usize> = (0..)
                    .zip(&file.analysis.edits)
                    .filter(|(_, j)| j.verdict.reason().is_none() && wanted(j))
                    .map(|(at, _)| at)
                    .collect();
                if chosen.is_empty() { Choice::None(NOT_ASKED_FOR) } else { Choice::Some(chosen) }
            };
            let is_named = prompt.spells(file_name(&file.analysis.path));
            let all_if = |holds: bool| if holds { Choice::All } else { Choice::None(NOT_ASKED_FOR) };
            choices[at] = match class {
                // A binary beside an edited document is most likely made from it.
                Class::Document if is_binary(file) && has_readable_edit => all_if(is_named),
                Class::Document => {
                    all_if(!any_explained || is_named || !is_binary(file) && (is_explained(file) || !is_new(file)))
                }
                Class::Store if is_binary(file) => all_if(
                    !found_earlier
                        && !any_explained
                        && !changed.iter().any(|other| other.class == Class::Settings && has_edit(other)),
                ),
                Class::Store => all_if(
                    file.analysis.meant().any(|judged| supplies(file, judged))
                        || !found_earlier
                            && !any_explained
                            && (!is_new(file) || !prompt.is_given() && !has_edit_in_place),
                ),
                Class::Settings if strict && !file.analysis.versions.wrongs.is_empty() && !found_earlier => {
                    some(&|_| !is_new(file))
                }
                // The prompt may call a setting by other words, so what it leaves over is sought beside what it names.
                Class::Settings
                    if !found_earlier
                        && (1..prompt.requests())
                            .contains(&file.analysis.meant().filter(|j| is_asked_for(file, j)).count()) =>
                {
                    let group = |judged: &Judged| judged.edit.after.split_last().map(|(_, group)| group.to_vec());
                    let groups: Vec<_> =
                        file.analysis.meant().filter(|judged| is_asked_for(file, judged)).map(group).collect();
                    let is_short = |judged: &Judged| {
                        file.analysis.texts(&judged.edit).iter().all(|text| text.len() < 40 && !text.contains('/'))
                    };
                    some(&|judged| is_asked_for(file, judged) || groups.contains(&group(judged)) && is_short(judged))
                }
                Class::Settings if any_asked_for || found_earlier => some(&|judged| is_asked_for(file, judged)),
                Class::Settings => some(&|_| !is_binary(file) && !is_scratch(file)),
                Class::Stray => some(&|judged| !found_earlier && is_asked_for(file, judged)),
            };
            if !choices[at].is_none() {
                placed.extend(file.analysis.meant().flat_map(|judged| file.analysis.context(&judged.edit)));
                placed.push(file.analysis.path.clone());
            }
        }
    }
    choices
}
