//! A state of the files: some saved home, with a few files otherwise.

use crate::authoring::prove::record::Kind;
use crate::authoring::saved::Saved;
use deskcap_core::files::{Files, companion_suffixes, folders_above};
use deskcap_core::paths::is_within;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::task::{CheckResult, Task, Verdict};
use deskcap_readers::files::read_from;
use std::collections::{BTreeMap, BTreeSet};

pub struct State<'a> {
    pub kind: Kind,
    pub description: String,
    /// The file that it is about. It is empty for a home that was saved as it is.
    pub path: String,
    base: &'a Saved,
    /// `None` is a file that is gone.
    changed: BTreeMap<String, Option<Vec<u8>>>,
}

impl<'a> State<'a> {
    pub fn whole(kind: Kind, description: String, base: &'a Saved) -> Self {
        Self { kind, description, path: String::new(), base, changed: BTreeMap::new() }
    }

    pub fn new(kind: Kind, base: &'a Saved, path: &str, what: &str) -> Self {
        Self { path: path.into(), ..Self::whole(kind, format!("{path} {what}"), base) }
    }

    /// A database's logs go too, since they fit only the bytes that it had.
    pub fn with(mut self, path: &str, bytes: Option<Vec<u8>>) -> Self {
        let logs = companion_suffixes()
            .map(|suffix| format!("{path}{suffix}"))
            .filter(|own| self.base.files.contains_key(own));
        self.changed.extend(logs.map(|own| (own, None)).chain([(path.to_owned(), bytes)]).collect::<Vec<_>>());
        self
    }

    /// The first check that does not pass. The base of an edit passes them all, so only those that read a changed file
    /// are run.
    pub fn objection(&self, task: &Task) -> Option<CheckResult> {
        let is_touched = |place: &String| {
            place.is_empty() || self.changed.keys().any(|path| is_within(path, place) || is_within(place, path))
        };
        let mut grader = task.grader(self);
        let checks =
            task.checks.iter().filter(|check| self.changed.is_empty() || task.places(check).iter().any(is_touched));
        checks
            .map(|check| grader.run(check))
            .find(|own| own.result != Verdict::Passed)
            .or_else(|| task.false_claim(self))
    }

    pub fn content(&self, path: &str) -> Option<&Vec<u8>> {
        self.changed.get(path).map_or_else(|| self.base.files.get(path), Option::as_ref)
    }
}

impl Files for State<'_> {
    fn paths(&self) -> Vec<String> {
        let all: BTreeSet<&String> = self.base.files.keys().chain(self.changed.keys()).collect();
        all.into_iter()
            .filter(|path| self.content(path).is_some() && !deskcap_core::episode::is_own(path))
            .cloned()
            .collect()
    }

    fn folders(&self) -> BTreeSet<String> {
        self.base.folders().into_iter().chain(folders_above(&self.paths())).collect()
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.content(path).is_some())
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        Ok(self.content(path).cloned())
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
