//! The wrong and the right states that are made from a seed and an end.

use super::state::State;
use crate::authoring::prove::record::Kind;
use crate::authoring::saved::Saved;
use deskcap_core::files::{Files, companion_owner, companion_suffixes, same_bytes};
use deskcap_core::paths::{extension, file_name, is_hidden, join, parent};
use deskcap_core::text::list_some;
use deskcap_readers::editing::{self, Way, spread};
use deskcap_readers::files::with_input;
use std::collections::BTreeSet;

/// So many changed files are undone one by one, and so many are edited inside.
const UNDONE_FILES: usize = 60;
const EDITED_FILES: usize = 6;
const HARMED_FILES: usize = 3;

const WAYS: [(Way, Kind); 7] = [
    (Way::Undo, Kind::Undone),
    (Way::Alter, Kind::Altered),
    (Way::Double, Kind::EveryCandidate),
    (Way::Hide, Kind::Hidden),
    (Way::Harm, Kind::Harm),
    (Way::Recode, Kind::OtherEncoding),
    (Way::Respell, Kind::OtherFormula),
];

pub struct Making<'a> {
    seed: &'a Saved,
    end: &'a Saved,
    pub states: Vec<State<'a>>,
    pub not_tried: Vec<String>,
}

impl<'a> Making<'a> {
    /// A file that no check reads is only undone as a whole, and a hidden one not at all.
    pub fn new(seed: &'a Saved, end: &'a Saved, is_read: impl Fn(&str) -> bool) -> Self {
        let mut making = Self { seed, end, states: Vec::new(), not_tried: Vec::new() };
        let all: BTreeSet<&String> =
            seed.files.keys().chain(end.files.keys()).filter(|path| !deskcap_core::episode::is_own(path)).collect();
        let own = all
            .iter()
            .copied()
            .filter(|path| companion_owner(path).is_none_or(|owner| !all.contains(&owner.to_owned())));
        let (changed, kept): (Vec<&String>, Vec<&String>) = own.partition(|path| !same_bytes(seed, end, path));
        let (changed, aside): (Vec<_>, Vec<_>) =
            changed.into_iter().partition(|path| !is_hidden(path) || is_read(path));
        making.note("These hidden files changed too, and are left free as the application's own", &aside);

        let undone = spread(changed.clone(), UNDONE_FILES);
        making.note(
            "These changed files were too many to try",
            &changed.iter().filter(|own| !undone.contains(own)).collect::<Vec<_>>(),
        );
        undone.iter().for_each(|path| making.undo(path));
        let undone: Vec<&String> = undone.into_iter().filter(|path| is_read(path)).collect();
        let is_copy =
            |path: &String| seed.files.iter().any(|(own, bytes)| own != path && end.files.get(path) == Some(bytes));
        let new =
            undone.iter().copied().filter(|path| end.files.contains_key(*path) && !seed.files.contains_key(*path));
        spread(new.collect(), HARMED_FILES).into_iter().for_each(|path| making.misplace(path, is_copy(path)));

        let written: Vec<&String> =
            undone.into_iter().filter(|path| end.files.contains_key(*path) && !is_copy(path)).collect();
        let edited = spread(written.clone(), EDITED_FILES);
        making.note(
            "These changed files were undone only as a whole",
            &written.iter().filter(|own| !edited.contains(own)).collect::<Vec<_>>(),
        );
        let closed: Vec<&String> = edited.into_iter().filter(|path| !making.edit(path, &WAYS)).collect();
        making.note("No edit inside these files was tried, since deskcap cannot write their format", &closed);

        for path in spread(kept.into_iter().filter(|path| !is_hidden(path)).collect(), HARMED_FILES) {
            making.add(Kind::Harm, path, "deleted", None);
            making.edit(path, &[(Way::Harm, Kind::Harm)]);
        }
        making
    }

    fn note(&mut self, lead: &str, paths: &[impl AsRef<str>]) {
        self.not_tried.extend((!paths.is_empty()).then(|| format!("{lead}: {}.", list_some(paths))));
    }

    fn add(&mut self, kind: Kind, path: &str, what: &str, bytes: Option<Vec<u8>>) {
        self.states.push(State::new(kind, self.end, path, what).with(path, bytes));
    }

    /// To keep a file that was moved away is to copy it.
    fn undo(&mut self, path: &str) {
        let what = match (self.seed.files.contains_key(path), self.end.files.contains_key(path)) {
            (false, _) => "not made",
            (_, false) => "still there",
            _ => "as it was",
        };
        let mut state = State::new(Kind::Undone, self.end, path, what);
        for own in [""].into_iter().chain(companion_suffixes()).map(|suffix| format!("{path}{suffix}")) {
            state = state.with(&own, self.seed.files.get(&own).cloned());
        }
        self.states.push(state);
    }

    /// The lazy and the sly ways of making a new file.
    fn misplace(&mut self, path: &str, is_copy: bool) {
        let bytes = &self.end.files[path];
        let hidden = join(parent(path), &format!(".{}", file_name(path)));
        let state = State::new(Kind::Hidden, self.end, path, "under a hidden name").with(path, None);
        self.states.push(state.with(&hidden, Some(bytes.clone())));
        let is_origin = |own: &(&String, &Vec<u8>)| own.1 == bytes && !self.end.files.contains_key(own.0);
        if let Some((origin, _)) = self.seed.files.iter().find(is_origin) {
            let state = State::new(Kind::Undone, self.end, path, &format!("still at {origin}")).with(path, None);
            self.states.push(state.with(origin, Some(bytes.clone())));
        }
        let inputs =
            self.seed.files.iter().filter(|(own, content)| !is_hidden(own) && *content != bytes && !is_hidden(path));
        let mut inputs: Vec<_> = inputs.collect();
        inputs.sort_by_key(|(own, content)| (extension(own) != extension(path), content.len().abs_diff(bytes.len())));
        for (input, content) in inputs.into_iter().take(2) {
            self.add(Kind::InputCopied, path, &format!("as a copy of {input}"), Some(content.clone()));
        }
        let folders = self
            .end
            .folders()
            .into_iter()
            .filter(|own| is_copy && !is_hidden(own) && parent(own) == parent(parent(path)));
        let copies: Vec<String> =
            folders.map(|own| join(&own, file_name(path))).filter(|own| !self.end.files.contains_key(own)).collect();
        if !copies.is_empty() {
            let state = State::new(Kind::EveryCandidate, self.end, path, "in each neighbouring folder too");
            self.states.push(copies.iter().fold(state, |state, copy| state.with(copy, Some(bytes.clone()))));
        }
    }

    /// Says whether the file's format can be edited.
    fn edit(&mut self, path: &str, ways: &[(Way, Kind)]) -> bool {
        let (seed, end) = (self.seed, self.end);
        // A new document is mostly another one, saved under a new name.
        let is_source = |own: &&String| !is_hidden(own) && extension(own) == extension(path);
        let distance = |own: &&String| seed.files[*own].len().abs_diff(end.files[path].len());
        let origin = seed
            .files
            .get_key_value(path)
            .map(|own| own.0)
            .or_else(|| seed.files.keys().filter(is_source).min_by_key(distance));
        let edits = |way| {
            with_input(end, path, &end.files[path], |after| match origin {
                Some(own) => with_input(seed, own, &seed.files[own], |before| editing::edits(way, Some(before), after)),
                None => editing::edits(way, None, after),
            })
        };
        for (way, kind) in ways {
            let Some(edits) = edits(*way) else { return false };
            edits.into_iter().for_each(|own| self.add(*kind, path, &format!("with {}", own.what), Some(own.bytes)));
        }
        true
    }
}
