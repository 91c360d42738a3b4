//! Which files matter to a task, in what way, and which of their edits it checks.

use super::analysis::{Analysis, Judged};
use super::edits::{Sort, chain};
use super::looks::{Name, is_moment, is_random};
use super::noise::Versions;
use super::prompt::Prompt;
use super::{Input, Notes};
use crate::paths::{self, extension, file_name, parent};
use crate::reader::Shape;
use crate::reading::{BINARY, Files, Formats, Reading, companion_owner, same_bytes};
use crate::roles::{DCONF_DATABASE, Role};
use crate::task::Target;
use crate::text::words;
use crate::transient::{is_backup, is_lock};
use crate::value::Value;
use std::collections::BTreeSet;

const SETTINGS_WORDS: &str = "config conf cfg ini preferences pref prefs settings options state session persistence rc";
const SCRATCH_WORDS: &str = "history recent log cache index lastopenedfiles";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Document,
    /// The user's records, in the application's own folder.
    Store,
    Settings,
    /// Not known to be the application's.
    Stray,
}

pub struct Changed {
    pub class: Class,
    pub role: Role,
    pub analysis: Analysis,
}

#[derive(Default)]
pub struct Inventory {
    pub changed: Vec<Changed>,
    /// Files that are the same in the seed and the end.
    pub unchanged: Vec<(String, Class)>,
    /// Changed files that are noise as a whole, each with its role and the reason.
    pub set_aside: Vec<(String, Role, &'static str)>,
}

fn class_of(path: &str, role: Role, reading: Option<&Reading>) -> Class {
    let name = Name(words(path.trim_start_matches(".config/")));
    let shape = reading.and_then(Reading::shape);
    let is_settings = name.has(SETTINGS_WORDS)
        || name.has(SCRATCH_WORDS)
        || path.ends_with("rc")
        || shape == Some(Shape::Keys)
        || path.starts_with(".config/") && shape != Some(Shape::Tables) && !is_random(file_name(path));
    match role {
        Role::Document => Class::Document,
        Role::ApplicationState if is_settings => Class::Settings,
        Role::ApplicationState => Class::Store,
        _ => Class::Stray,
    }
}

impl Input<'_> {
    /// Of a dconf database, only the application's groups.
    fn read(&self, files: &dyn Files, path: &str, by_meaning: bool) -> Option<Reading> {
        let mut reading = files.read(path, Formats::All);
        if path == DCONF_DATABASE {
            let view = reading.as_ref().map_or(Some(&Value::Null), |reading| reading.view.as_ref());
            let Some(view) = view else { return reading };
            let own = view.field("groups").members().filter(|(group, _)| self.ownership.owns_dconf_group(group));
            return Some(Reading::of(
                "dconf",
                Value::object([("groups", Value::object(own.map(|(group, keys)| (group, keys.clone()))))]),
            ));
        }
        // Members of an archive are read as a check will read them.
        if let Some(Reading { format: Some(format), .. }) =
            reading.as_ref().filter(|r| r.shape() == Some(Shape::Archive) && (!by_meaning || r.document().is_none()))
        {
            reading = files.read(path, Formats::Forced(format));
        }
        reading
    }

    pub(super) fn versions(&self, path: &str, target: &Target, by_meaning: bool, wrongs: &[&dyn Files]) -> Versions {
        let (mut seed, mut end) = (self.read(self.seed, path, by_meaning), self.read(self.ends[0], path, by_meaning));
        // A file that is a table in one version and prose in the other is compared as what both are: text.
        let mut forced = None;
        if let (Some(old), Some(new)) = (&seed, &end)
            && (old.format != new.format && old.view.is_some() && new.view.is_some())
        {
            forced = Some(Formats::Forced(crate::reading::TEXT));
        }
        if [&seed, &end].into_iter().flatten().any(|reading| {
            reading.view.is_some() && reading.view_error.is_some() && reading.shape() == Some(Shape::Lines)
        }) {
            forced = Some(Formats::Forced(crate::reading::TEXT));
        }
        if let Some(formats) = forced {
            (seed, end) = (self.seed.read(path, formats), self.ends[0].read(path, formats));
        }
        let format = end.as_ref().or(seed.as_ref()).map(|reading| (reading.format, reading.document_format));
        let others = |states: &[&dyn Files]| {
            let read = |files: &&dyn Files| {
                let own = target.candidates(*files).ok()?.pop()?;
                forced.map_or_else(|| self.read(*files, &own, by_meaning), |formats| files.read(&own, formats))
            };
            states
                .iter()
                .filter_map(read)
                .filter(|reading| reading.is_read() && Some((reading.format, reading.document_format)) == format)
                .collect()
        };
        Versions {
            other_ends: others(&self.ends[1..]),
            resaves: others(&self.resaves),
            wrongs: others(wrongs),
            seed,
            end,
        }
    }

    /// A new file is looked for by a pattern if its name was made up, by the application or by the person.
    fn target(&self, path: &str, class: Class, seed_paths: &BTreeSet<String>, prompt: &Prompt) -> Target {
        let name = file_name(path);
        let is_made_up = is_random(name)
            || is_moment(name)
            || self.ends[1..].iter().any(|end| end.exists(path) == Ok(false))
            || prompt.is_given()
                && !prompt.names_file(path)
                && (class == Class::Document || class == Class::Store && name.contains(|c: char| c.is_ascii_digit()));
        if seed_paths.contains(path) || !is_made_up || parent(path).contains('*') {
            return Target::File(path.to_owned());
        }
        let pattern = extension(path).map_or("*".to_owned(), |extension| format!("*.{extension}"));
        let is_sibling = |other: &&String| {
            *other != path && parent(other) == parent(path) && paths::fits_pattern(file_name(other), &pattern)
        };
        let except: BTreeSet<String> =
            seed_paths.iter().filter(is_sibling).map(|other| file_name(other).to_owned()).collect();
        let target =
            Target::Pattern { pattern: paths::join(parent(path), &pattern), except: except.into_iter().collect() };
        if target.candidates(self.ends[0]).is_ok_and(|found| found.len() == 1) {
            target
        } else {
            Target::File(path.to_owned())
        }
    }

    pub(super) fn inventory(
        &self,
        prompt: &Prompt,
        nothing_else: bool,
        wrongs: &[&dyn Files],
        notes: &mut Notes,
    ) -> Inventory {
        let seed_paths: BTreeSet<String> = self.seed.paths().into_iter().collect();
        let all: BTreeSet<String> = seed_paths.iter().cloned().chain(self.ends[0].paths()).collect();
        let mut inventory = Inventory::default();
        for path in all.iter().filter(|path| !companion_owner(path).is_some_and(|owner| all.contains(owner))) {
            let role = if path == DCONF_DATABASE { Role::ApplicationState } else { self.ownership.role(path, false) };
            // A copy of a home has no titles, so a hidden file beside a document is as likely the application's.
            let aside = [
                (role == Role::SharedDesktop, "shared_desktop: the desktop keeps it for every application"),
                (
                    is_lock(path, self.ownership.state_directory(path), |other| all.contains(other)),
                    "lock_file: it exists only while the application runs",
                ),
                (
                    extension(path) == Some("log") && !prompt.spells(file_name(path)),
                    "log_file: the application's diary of its own work",
                ),
                (
                    is_backup(path) && !prompt.spells(file_name(path)),
                    "backup: a copy that the application keeps by itself",
                ),
            ];
            let is_same = same_bytes(self.seed, self.ends[0], path);
            if let Some((_, reason)) = aside.into_iter().find(|(holds, _)| *holds) {
                inventory.set_aside.extend((!is_same).then(|| (path.clone(), role, reason)));
                continue;
            }
            if is_same {
                inventory.unchanged.push((path.clone(), class_of(path, role, None)));
                continue;
            }
            let target = self.target(path, class_of(path, role, None), &seed_paths, prompt);
            let versions = self.versions(path, &target, true, wrongs);
            if let Some(error) = versions
                .seed
                .iter()
                .chain(&versions.end)
                .find(|reading| !reading.is_read())
                .and_then(|reading| reading.view_error.as_ref())
            {
                notes.add(
                    "unreadable_view",
                    format!("{path} changed, but a version of it is {error}. No check covers it."),
                );
                continue;
            }
            let mut analysis = Analysis::new(path, target.clone(), versions, prompt, nothing_else);
            // What a document's meaning does not show, such as a column's width, its stored form does.
            let by_meaning = analysis.reading().is_some_and(|reading| reading.document().is_some());
            if by_meaning && nothing_else && analysis.meant().next().is_none() {
                analysis =
                    Analysis::new(path, target.clone(), self.versions(path, &target, false, wrongs), prompt, false);
            }
            inventory.changed.push(Changed { class: class_of(path, role, analysis.reading()), role, analysis });
        }
        inventory.changed.sort_by_key(|changed| changed.class);
        inventory
    }
}

/// Which edits of a changed file the task checks.
#[derive(Clone, PartialEq)]
pub enum Choice {
    None(&'static str),
    All,
    /// The indexes of some of its edits.
    Some(BTreeSet<usize>),
}

impl Choice {
    pub fn takes(&self, at: usize, judged: &Judged) -> bool {
        match self {
            Self::None(_) => false,
            Self::All => judged.verdict.reason().is_none(),
            Self::Some(chosen) => chosen.contains(&at),
        }
    }
}

/// Whether the prompt uses the name of a chosen edit.
pub fn names_edit(file: &Changed, choice: &Choice, prompt: &Prompt) -> bool {
    file.analysis
        .edits
        .iter()
        .enumerate()
        .any(|(at, judged)| choice.takes(at, judged) && overlap(&file.analysis, judged, prompt) > 0)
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
    let any_explained = changed.iter().any(|file| file.class <= Class::Store && is_explained(file) && !is_binary(file));
    let mut choices = vec![Choice::None(NOT_ASKED_FOR); changed.len()];
    let mut placed: Vec<String> = Vec::new();
    for class in [Class::Document, Class::Store, Class::Settings, Class::Stray] {
        let found_earlier = choices.iter().any(|choice| !matches!(choice, Choice::None(_)));
        let missing: Vec<String> = prompt.values_missing_from(&placed).into_iter().map(str::to_owned).collect();
        let files = || changed.iter().enumerate().filter(|(_, file)| file.class == class && has_edit(file));
        let supplies = |file: &Changed, judged: &Judged| {
            let texts: Vec<String> = file.analysis.texts(&judged.edit).into_iter().map(str::to_owned).collect();
            let still = prompt.values_missing_from(&texts);
            judged.explained && (!found_earlier || missing.iter().any(|value| !still.contains(&value.as_str())))
        };
        let is_asked_for = |file: &Changed, judged: &Judged| {
            let (words, is_scratch) = (
                overlap(&file.analysis, judged, prompt),
                Name(words(file_name(&file.analysis.path))).has(SCRATCH_WORDS),
            );
            let is_whole_file = judged.edit.sort != Sort::Changed && judged.edit.after.is_empty();
            let is_path =
                file.analysis.texts(&judged.edit).iter().any(|text| text.contains('/') || text.contains("%2F"));
            !is_scratch
                && !is_path
                && (supplies(file, judged) && (words > 0 || !found_earlier)
                    || !is_whole_file && words >= if found_earlier { 3 } else { 1 })
        };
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
                        || !found_earlier && !any_explained && !is_new(file),
                ),
                Class::Settings if strict && !file.analysis.versions.wrongs.is_empty() && !found_earlier => {
                    some(&|_| !is_new(file))
                }
                Class::Settings if any_asked_for || found_earlier => some(&|judged| is_asked_for(file, judged)),
                Class::Settings => {
                    some(&|_| !is_binary(file) && !Name(words(file_name(&file.analysis.path))).has(SCRATCH_WORDS))
                }
                Class::Stray => some(&|judged| !found_earlier && is_asked_for(file, judged)),
            };
            if !matches!(choices[at], Choice::None(_)) {
                placed.extend(file.analysis.meant().flat_map(|judged| file.analysis.context(&judged.edit)));
                placed.push(file.analysis.path.clone());
            }
        }
    }
    choices
}
