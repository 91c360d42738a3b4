//! The net change of each file, value by value, as the draft reports it.

use super::Input;
use super::choice::{Choice, NOT_ASKED_FOR};
use super::edits::{Edit, Sort, chain, node_at};
use super::files::{Changed, Inventory};
use crate::outline::{Node, follow};
use crate::pointer::spell;
use crate::reading::Room;
use crate::roles::Role;
use crate::text::shorten;
use crate::value::Value;
use serde::Serialize;

/// No file lists more, whatever room there is.
const MOST_VALUES: usize = 40;
const SHOWN_NODES: usize = 16;
const SHOWN_CHARACTERS: usize = 240;

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub role: Role,
    pub format: Option<&'static str>,
    /// `created`, `deleted` or `modified`.
    pub change: &'static str,
    /// Why the whole change is left unchecked, if it is.
    pub noise: Option<String>,
    /// The edits first, then the noise.
    pub values: Vec<ValueReport>,
    pub value_count: usize,
}

#[derive(Serialize)]
pub struct ValueReport {
    pub change: Sort,
    /// In the seed's view for what was removed, otherwise in the end's.
    pub pointer: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub noise: Option<String>,
}

fn brief(value: &Value) -> Value {
    fn shortened(value: &Value) -> Value {
        match value {
            Value::String(text) => shorten(text, SHOWN_CHARACTERS).as_ref().into(),
            Value::Array(items) => Value::array(items.iter().map(shortened)),
            Value::Object(members) => Value::object(members.iter().map(|(key, member)| (key, shortened(member)))),
            other => other.clone(),
        }
    }
    shortened(&Room::new(SHOWN_NODES).take(value))
}

impl Input<'_> {
    /// Every changed file, those that are noise last.
    pub(super) fn file_reports(&self, inventory: &Inventory, choices: &[Choice]) -> Vec<FileReport> {
        let set_aside = inventory.set_aside.iter().map(|(path, role, reason)| FileReport {
            path: path.clone(),
            role: *role,
            format: None,
            change: change_word(self.seed.exists(path) == Ok(true), self.ends[0].exists(path) == Ok(true)),
            noise: Some((*reason).to_owned()),
            values: Vec::new(),
            value_count: 0,
        });
        let analysed = inventory.changed.iter().zip(choices).map(|(file, choice)| file_report(file, choice));
        let mut files: Vec<FileReport> = analysed.chain(set_aside).collect();
        files.sort_by_key(|file| file.noise.is_some());
        files
    }
}

pub fn file_report(file: &Changed, choice: &Choice) -> FileReport {
    let (analysis, noise) = (&file.analysis, &file.analysis.noise);
    let normal = [&analysis.before, &analysis.after];
    let whole = [&noise.whole[0], &noise.whole[1]];
    let added = |path: &Vec<usize>| Edit { sort: Sort::Added, before: Vec::new(), after: path.clone(), left: 0 };
    let mut entries: Vec<([&Node; 2], Edit, Option<String>)> = Vec::new();
    for (at, judged) in analysis.edits.iter().enumerate() {
        let unchosen = match choice {
            Choice::None(reason) => Some(*reason),
            Choice::Some(chosen) if !chosen.contains(&at) => Some(NOT_ASKED_FOR),
            _ => None,
        };
        entries.push((normal, judged.edit.clone(), judged.verdict.reason().or(unchosen).map(str::to_owned)));
        entries.extend(
            judged
                .free
                .iter()
                .filter(|(path, _)| *path != judged.edit.after)
                .map(|(path, why)| (normal, added(path), Some(why.clone()))),
        );
    }
    for edit in &noise.whole_edits {
        let (root, path) = edit.side(whole[0], whole[1]);
        match noise.reason(&chain(root, path)) {
            Some(reason) => entries.push((whole, edit.clone(), Some(reason))),
            None if edit.sort == Sort::Added => entries
                .extend(noise.ignored_within(edit).into_iter().map(|(path, why)| (whole, added(&path), Some(why)))),
            None => {}
        }
    }
    entries.sort_by_key(|(.., reason)| reason.is_some());
    let value_count = entries.len();
    let describe = |(roots, edit, noise): ([&Node; 2], Edit, Option<String>)| {
        let side = |at_end: bool, path: &[usize]| {
            let (root, view) = (roots[usize::from(at_end)], analysis.view(at_end));
            let (steps, stored) = follow(view, chain(root, path));
            let node = node_at(root, path);
            let is_plain = edit.sort == Sort::Changed || node.children.is_empty();
            (
                steps,
                view,
                brief(if is_plain && stored.is_container() || stored.is_null() { &node.value } else { stored }),
            )
        };
        let before = matches!(edit.sort, Sort::Changed | Sort::Removed).then(|| side(false, &edit.before));
        let after = (edit.sort != Sort::Removed).then(|| side(true, &edit.after));
        let pointer = after.as_ref().or(before.as_ref()).map(|(steps, view, _)| spell(view, steps)).unwrap_or_default();
        ValueReport {
            change: edit.sort,
            pointer,
            before: before.map(|side| side.2),
            after: after.map(|side| side.2),
            noise,
        }
    };
    FileReport {
        path: analysis.path.clone(),
        role: file.role,
        format: Some(analysis.format()),
        change: change_word(analysis.versions.seed.is_some(), analysis.versions.end.is_some()),
        noise: match choice {
            Choice::None(reason) if analysis.meant().next().is_some() => Some((*reason).to_owned()),
            Choice::None(_) => Some("same_content: it was saved again, and only noise differs".to_owned()),
            _ => None,
        },
        values: entries.into_iter().take(MOST_VALUES).map(describe).collect(),
        value_count,
    }
}

fn change_word(in_seed: bool, in_end: bool) -> &'static str {
    match (in_seed, in_end) {
        (false, _) => "created",
        (_, false) => "deleted",
        _ => "modified",
    }
}
