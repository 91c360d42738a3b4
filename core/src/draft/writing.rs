//! Turns the chosen edits into a task file's checks and guards.

use super::analysis::{Analysis, Judged};
use super::checks::{self, Body, Pinned};
use super::choice::Choice;
use super::files::{Changed, Class, Inventory, others_like};
use super::guard::{guard, is_held_in_place};
use super::noise::Versions;
use super::prompt::Prompt;
use super::{Input, Notes, Sort};
use crate::error::Result;
use crate::paths::{self, extension, parent};
use crate::reader::Shape;
use crate::reading::{BINARY, Files, Formats, same_bytes};
use crate::task::{self, Check, Target, Task};
use crate::text::slug;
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
            Target::Pattern { pattern, except, containing } => {
                all.extend([
                    ("file_pattern", pattern.as_str().into()),
                    ("except", Value::array(except.iter().cloned())),
                ]);
                all.extend(containing.as_deref().map(|text| ("containing", text.into())));
            }
        }
        let check = Check::parse(&Value::object(all.into_iter().chain([("format", format.into())]).chain(fields)), 0)?;
        if check.is_guard() { &mut self.guards } else { &mut self.checks }.push(check);
        Ok(())
    }

    /// The checks for the chosen edits of one file, and its guard.
    fn add_edits(&mut self, file: &Changed, choice: &Choice, prompt: &Prompt) -> Result<()> {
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
            self.add(&analysis.target, analysis.format(), body)?;
        }
        if is_needed && self.guards.last().is_some_and(|last| last.target == analysis.target) {
            self.checks.extend(self.guards.pop());
        }
        Ok(())
    }

    /// The guard of a file that the task leaves alone.
    fn add_guard(&mut self, analysis: &Analysis, prompt: &Prompt) -> Result<()> {
        let whole = guard(analysis, &vec![Pinned::No; analysis.edits.len()], false, prompt);
        whole.map_or(Ok(()), |body| self.add(&analysis.target, analysis.format(), body))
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

/// Notes the ways in which the checks of an edited file are stricter than its prompt.
fn note_strictness(analysis: &Analysis, prompt: &Prompt, notes: &mut Notes) {
    let path = &analysis.path;
    if analysis.format() == BINARY && analysis.versions.end.is_some() {
        notes
            .add("unreadable_view", format!("No reader knows the format of {path}, so the task wants its very bytes."));
    }
    let is_placed = |Judged { edit, .. }: &Judged| {
        edit.sort == Sort::Added
            && (analysis.node(edit).child("format").is_none() || edit.after.len() <= 2)
            && is_held_in_place(analysis, &edit.after)
    };
    if analysis.meant().any(is_placed) && !prompt.names_a_place() {
        let message = format!(
            "What was added to {path} must stand where the demonstration put it, and the prompt does not say where."
        );
        notes.add("by_position", message);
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
        let (others, chosen): (Vec<_>, Vec<_>) =
            inventory.changed.iter().zip(choices).partition(|(_, choice)| choice.is_none());
        for (file, choice) in &chosen {
            written.add_edits(file, choice, prompt)?;
            self.forbid_renaming(&file.analysis, inventory, &mut written)?;
            note_strictness(&file.analysis, prompt, notes);
        }

        // The user's other documents, and the files that stand beside an edited record.
        let is_beside_edit = |path: &str| {
            let stores = chosen.iter().filter(|(file, _)| file.class == Class::Store);
            stores
                .map(|(file, _)| &file.analysis.path)
                .any(|own| (parent(own), extension(own)) == (parent(path), extension(path)))
        };
        let is_harmed = |path: &str| missed.iter().any(|wrong| !same_bytes(self.ends[0], *wrong, path));
        let is_guarded = |path: &str, class: Class| {
            class == Class::Document
                || class != Class::Stray && is_beside_edit(path)
                || class == Class::Store && is_harmed(path)
        };
        for (file, _) in &others {
            if file.analysis.meant().next().is_none() && is_guarded(&file.analysis.path, file.class) {
                written.add_guard(&file.analysis, prompt)?;
            }
        }
        let mut unguarded = Vec::new();
        let unchanged = inventory.unchanged.iter().filter(|(path, class)| is_guarded(path, *class));
        for (count, (path, _)) in unchanged.enumerate() {
            let target = Target::File(path.clone());
            match self.unchanged_versions(&target, count < GUARDED_BY_CONTENT, missed) {
                Some(versions) => written.add_guard(&Analysis::new(path, target, versions, prompt, false), prompt)?,
                None => unguarded.push(path),
            }
        }

        notes.list("guard_dropped", "These files have no guard, as their content is not known", unguarded);
        let strays = others.iter().filter(|(file, _)| file.class == Class::Stray).map(|(file, _)| &file.analysis.path);
        notes.list("unowned_changes", "These files changed, but are not known to be the application's", strays);
        if !notes.has("unreadable_view") && inventory.files().all(|(_, class)| class > Class::Store) {
            notes.add("no_document", "There is no document, so only the application's settings can be checked.");
        }
        Ok(written)
    }

    /// A file that was only renamed has not been deleted, so none like it may appear.
    fn forbid_renaming(&self, analysis: &Analysis, inventory: &Inventory, written: &mut Written) -> Result<()> {
        let is_new_here = |Changed { analysis: other, .. }: &Changed| {
            parent(&other.path) == parent(&analysis.path) && matches!(other.target, Target::Pattern { .. })
        };
        if analysis.versions.end.is_some()
            || extension(&analysis.path).is_none()
            || inventory.changed.iter().any(is_new_here)
        {
            return Ok(());
        }
        let set_aside = inventory.set_aside.iter().map(|(path, ..)| path.clone());
        let known = set_aside.chain(self.ends.iter().flat_map(|end| end.paths()));
        let body = Body { about: "not renamed".into(), fields: vec![("kind", "file_absent".into())] };
        written.add(&others_like(&analysis.path, known), analysis.format(), body)
    }

    /// What the guard of an unchanged file is made from: its content if that is sound and `has_room`, or else its
    /// bytes. A database always goes by content, since opening it may rewrite it.
    fn unchanged_versions(&self, target: &Target, has_room: bool, missed: &[&dyn Files]) -> Option<Versions> {
        let path = target.spelling();
        let versions = self.versions(path, target, true, missed);
        let is_small = || self.seed.bytes(path).ok().flatten().is_some_and(|bytes| bytes.len() <= LARGEST_BY_CONTENT);
        let sound = versions.end.as_ref().filter(|reading| reading.view_error.is_none());
        if sound.is_some_and(|reading| reading.shape() == Some(Shape::Tables) || has_room && is_small()) {
            return Some(versions);
        }
        let bytes = self.seed.read(path, Formats::Forced(BINARY)).filter(|reading| reading.digest.is_some())?;
        Some(Versions { seed: Some(bytes.clone()), end: Some(bytes), ..Versions::default() })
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
}
