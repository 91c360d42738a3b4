//! Which files matter to a task, and in what way.

use super::analysis::Analysis;
use super::looks::{Name, is_moment, is_random};
use super::noise::Versions;
use super::prompt::Prompt;
use super::{Input, Notes};
use crate::paths::{self, extension, file_name, parent};
use crate::reader::Shape;
use crate::reading::{Files, Formats, Reading, companion_owner, same_bytes};
use crate::roles::{DCONF_DATABASE, Role};
use crate::task::Target;
use crate::text::words;
use crate::transient::{is_backup, is_lock};
use crate::value::Value;
use std::collections::BTreeSet;

const SETTINGS_WORDS: &str = "config conf cfg ini preferences pref prefs settings options state session persistence rc";
pub const SCRATCH_WORDS: &str = "history recent log cache index lastopenedfiles";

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

impl Inventory {
    /// The files that are not set aside, the changed ones first.
    pub fn files(&self) -> impl Iterator<Item = (&str, Class)> {
        let changed = self.changed.iter().map(|file| (file.analysis.path.as_str(), file.class));
        changed.chain(self.unchanged.iter().map(|(path, class)| (path.as_str(), *class)))
    }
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

/// The files beside `path` that have its extension, and are not among the `known`.
pub fn others_like(path: &str, known: impl Iterator<Item = String>) -> Target {
    let pattern = extension(path).map_or("*".to_owned(), |extension| format!("*.{extension}"));
    let is_sibling = |other: &String| {
        other != path && parent(other) == parent(path) && paths::fits_pattern(file_name(other), &pattern)
    };
    let except: BTreeSet<String> = known.filter(is_sibling).map(|other| file_name(&other).to_owned()).collect();
    Target::Pattern {
        pattern: paths::join(parent(path), &pattern),
        except: except.into_iter().collect(),
        containing: None,
    }
}

impl Input<'_> {
    pub(super) fn role(&self, path: &str) -> Role {
        if path == DCONF_DATABASE { Role::ApplicationState } else { self.ownership.role(path, false) }
    }

    /// Of a dconf database, only the application's groups.
    fn read(&self, files: &dyn Files, path: &str, by_meaning: bool) -> Option<Reading> {
        let mut reading = files.read(path, Formats::All);
        if path == DCONF_DATABASE {
            let view = reading.as_ref().map_or(Some(&Value::Null), |reading| reading.view.as_ref());
            let Some(view) = view else { return reading };
            return Some(Reading::of("dconf", Value::object([("groups", self.ownership.own_dconf_groups(view))])));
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
        let changes_format = (seed.as_ref().zip(end.as_ref()))
            .is_some_and(|(old, new)| old.format != new.format && old.view.is_some() && new.view.is_some());
        let fell_back = [&seed, &end].into_iter().flatten().any(|reading| {
            reading.view.is_some() && reading.view_error.is_some() && reading.shape() == Some(Shape::Lines)
        });
        let forced = (changes_format || fell_back).then_some(Formats::Forced(crate::reading::TEXT));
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
        let any_new = others_like(path, seed_paths.iter().cloned());
        let Target::Pattern { pattern, except, .. } = any_new.clone() else { return any_new };
        // Of several new files, each is known by something that the prompt gives and it alone holds.
        let holding = |text: &String| Target::Pattern {
            pattern: pattern.clone(),
            except: except.clone(),
            containing: Some(text.clone()),
        };
        let mut targets = [any_new].into_iter().chain(prompt.telling_parts().map(holding));
        targets
            .find(|target| target.candidates(self.ends[0]).is_ok_and(|found| found == [path]))
            .unwrap_or_else(|| Target::File(path.to_owned()))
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
            let role = self.role(path);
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
