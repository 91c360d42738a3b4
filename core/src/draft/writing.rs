//! Turns the chosen edits into a task file's checks and guards.

use super::analysis::Analysis;
use super::checks::{self, Body};
use super::choice::Choice;
use super::files::{Class, Inventory};
use super::guard::guard;
use super::prompt::Prompt;
use super::{Input, Notes};
use crate::error::Result;
use crate::paths::{self, extension, parent};
use crate::reading::{BINARY, Files, same_bytes};
use crate::roles::{DCONF_DATABASE, Role};
use crate::task::{self, Check, Target, Task};
use crate::text::{list_some, slug};
use crate::value::Value;

/// Of the files that did not change, so many are guarded by their content; the rest by their bytes.
const GUARDED_BY_CONTENT: usize = 200;
/// A larger one is guarded by its bytes too.
const LARGEST_BY_CONTENT: usize = 4 << 20;

#[derive(Default)]
pub struct Written {
    pub checks: Vec<Check>,
    pub guards: Vec<Check>,
    ids: std::collections::HashSet<String>,
}

impl Written {
    fn add(&mut self, target: &Target, format: &str, body: Body) -> Result<()> {
        let stem = Some(slug(&body.about, 40)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "edit".into());
        let id = (1..)
            .map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") })
            .find(|id| self.ids.insert(id.clone()));
        let mut fields = body.fields.into_iter();
        let mut all: Vec<(&str, Value)> = [("id", id.into())].into_iter().chain(fields.next()).collect();
        match target {
            Target::File(path) => all.push(("file", path.as_str().into())),
            Target::Pattern { pattern, except } => all
                .extend([("file_pattern", pattern.as_str().into()), ("except", Value::array(except.iter().cloned()))]),
        }
        let check = Check::parse(&Value::object(all.into_iter().chain([("format", format.into())]).chain(fields)), 0)?;
        if check.is_guard() { &mut self.guards } else { &mut self.checks }.push(check);
        Ok(())
    }

    pub fn remove(&mut self, id: &str) {
        self.checks.retain(|check| check.id != id);
        self.guards.retain(|check| check.id != id);
    }

    /// A check without its bulk data.
    pub fn shown(check: &Check) -> Value {
        let is_bulk = |key: &str| key == "expect" || key == "rules";
        let kept = check
            .source
            .members()
            .map(|(key, value)| (key, if is_bulk(key) { "(in the --task-out file)".into() } else { value.clone() }));
        Value::object(kept)
    }
}

impl Input<'_> {
    pub(super) fn write(
        &self,
        inventory: &Inventory,
        choices: &[Choice],
        prompt: &Prompt,
        missed: &[&dyn Files],
        notes: &mut Notes,
    ) -> Result<Written> {
        let mut written = Written::default();
        let chosen = || inventory.changed.iter().zip(choices).filter(|(_, choice)| !matches!(choice, Choice::None(_)));
        for (file, choice) in chosen() {
            let analysis = &file.analysis;
            let (bodies, pinned) = checks::for_edits(analysis, |at, judged| choice.takes(at, judged), prompt);
            let own_guard = analysis
                .versions
                .end
                .as_ref()
                .and_then(|_| guard(analysis, &pinned, file.class >= Class::Settings, prompt));
            // What no plainer check can say, the guard does; and then it is no mere guard.
            let is_needed = bodies.is_empty() || analysis.format() == BINARY;
            for body in bodies.into_iter().chain(own_guard) {
                written.add(&analysis.target, analysis.format(), body)?;
            }
            if is_needed && written.guards.last().is_some_and(|last| last.target == analysis.target) {
                written.checks.extend(written.guards.pop());
            }
            if analysis.format() == BINARY && analysis.versions.end.is_some() {
                notes.add(
                    "unreadable_view",
                    format!("No reader knows the format of {}, so the task wants its very bytes.", analysis.path),
                );
            }
            if analysis.meant().any(|judged| {
                judged.edit.sort == super::Sort::Added
                    && analysis.node(&judged.edit).child("format").is_none_or(|_| judged.edit.after.len() <= 2)
                    && super::guard::is_held_in_place(analysis, judged)
            }) && !prompt.cares_about_order()
            {
                notes.add("by_position", format!("What was added to {} must stand where the demonstration put it, and the prompt does not say where.", analysis.path));
            }
        }

        // The user's other documents, and the files that stand beside an edited record.
        let is_beside_edit = |path: &str| {
            chosen().any(|(file, _)| {
                file.class == Class::Store
                    && parent(&file.analysis.path) == parent(path)
                    && extension(&file.analysis.path) == extension(path)
            })
        };
        let is_harmed = |path: &str| missed.iter().any(|wrong| !same_bytes(self.ends[0], *wrong, path));
        let is_guarded = |path: &str, class: Class| {
            class == Class::Document
                || class != Class::Stray && is_beside_edit(path)
                || class == Class::Store && is_harmed(path)
        };
        for (file, _) in inventory
            .changed
            .iter()
            .zip(choices)
            .filter(|(file, choice)| matches!(choice, Choice::None(_)) && file.analysis.meant().next().is_none())
        {
            let pinned = vec![checks::Pinned::No; file.analysis.edits.len()];
            if let Some(body) =
                guard(&file.analysis, &pinned, false, prompt).filter(|_| is_guarded(&file.analysis.path, file.class))
            {
                written.add(&file.analysis.target, file.analysis.format(), body)?;
            }
        }
        let mut unguarded = Vec::new();
        for (count, (path, _)) in
            inventory.unchanged.iter().filter(|(path, class)| is_guarded(path, *class)).enumerate()
        {
            let target = Target::File(path.clone());
            let mut versions = self.versions(path, &target, true, missed);
            let is_sound = versions.end.as_ref().is_some_and(|reading| reading.view_error.is_none());
            let is_small = self.seed.bytes(path).ok().flatten().is_some_and(|bytes| bytes.len() <= LARGEST_BY_CONTENT);
            let is_database =
                versions.end.as_ref().is_some_and(|reading| reading.shape() == Some(crate::reader::Shape::Tables));
            if !is_sound || !is_database && (count >= GUARDED_BY_CONTENT || !is_small) {
                let bytes = self
                    .seed
                    .read(path, crate::reading::Formats::Forced(BINARY))
                    .filter(|reading| reading.digest.is_some());
                versions = super::noise::Versions {
                    seed: bytes.clone(),
                    end: bytes,
                    other_ends: Vec::new(),
                    resaves: Vec::new(),
                    wrongs: Vec::new(),
                };
            }
            let analysis = Analysis::new(path, target, versions, prompt, false);
            match guard(&analysis, &[], false, prompt).filter(|_| analysis.versions.end.is_some()) {
                Some(body) => written.add(&analysis.target, analysis.format(), body)?,
                None => unguarded.push(path),
            }
        }
        if !unguarded.is_empty() {
            notes.add(
                "guard_dropped",
                format!("These files have no guard, as their content is not known: {}.", list_some(unguarded)),
            );
        }
        let strays = inventory
            .changed
            .iter()
            .zip(choices)
            .filter(|(file, choice)| file.class == Class::Stray && matches!(choice, Choice::None(_)));
        let strays = list_some(strays.map(|(file, _)| &file.analysis.path));
        if !strays.is_empty() {
            notes.add(
                "unowned_changes",
                format!("These files changed, but are not known to be the application's: {strays}."),
            );
        }
        if !inventory
            .changed
            .iter()
            .map(|file| file.class)
            .chain(inventory.unchanged.iter().map(|(_, class)| *class))
            .any(|class| class <= Class::Store)
        {
            notes.add("no_document", "There is no document, so only the application's settings can be checked.");
        }
        Ok(written)
    }

    pub(super) fn task(&self, written: &Written) -> Result<Option<Task>> {
        let Some(first) = written.checks.first() else { return Ok(None) };
        let name = self.name.map_or_else(|| self.default_name(first), str::to_owned);
        let checks = written.checks.iter().chain(written.guards.iter().filter(|_| self.guards));
        Task::parse(Value::object([
            ("version", u64::from(task::VERSION).into()),
            ("name", name.into()),
            (
                "prompt",
                self.prompt.filter(|prompt| !prompt.trim().is_empty()).unwrap_or(task::PLACEHOLDER_PROMPT).into(),
            ),
            ("checks", Value::array(checks.map(|check| check.source.clone()))),
        ]))
        .map(Some)
    }

    /// The application, and the file that the edit is in.
    fn default_name(&self, first: &Check) -> String {
        let file = paths::file_name(first.target.spelling()).rsplit_once('.').map_or("", |(stem, _)| stem);
        let (application, file) = (slug(&self.application, 24), slug(file, 32));
        let is_telling = !file.is_empty() && file != application && !paths::is_hidden(first.target.spelling());
        slug(&format!("{application} {}", if is_telling { &file } else { &first.id }), 48)
    }

    /// The folders of the documents, and the application's own.
    pub(super) fn owned_paths(&self, inventory: &Inventory) -> Vec<String> {
        let known = inventory
            .changed
            .iter()
            .map(|file| &file.analysis.path)
            .chain(inventory.unchanged.iter().map(|(path, _)| path));
        paths::outermost(known.filter_map(|path| match self.ownership.role(path, false) {
            Role::Document => Some(Some(parent(path)).filter(|folder| !folder.is_empty()).unwrap_or(path).to_owned()),
            _ if path == DCONF_DATABASE => Some(path.clone()),
            _ => self.ownership.state_directory(path).map(str::to_owned),
        }))
    }
}
