//! Finding what can vary in a task, from its prompt, its steps and its seed.

use super::swaps::{Swaps, holds, places};
use super::tables::{Contents, Form, is_same, number, text_of};
use super::targets::Target;
use crate::Bundle;
use crate::authoring::Saved;
use crate::suite::{Slot, SlotKind, Variation};
use deskcap_core::demonstration::Demonstration;
use deskcap_core::error::Result;
use deskcap_core::office::address::place;
use deskcap_core::paths::{file_name, is_hidden, is_within};
use deskcap_core::reading::Formats;
use deskcap_core::task::Task;
use deskcap_readers::Input;
use deskcap_readers::files::with_input;

/// After these, a text is one of the application's own choices, and a number is a place.
const NOT_VALUES: [&str; 13] = [
    "font", "style", "theme", "language", "format", "encoding", "colour", "color", "line", "row", "page", "slide",
    "column",
];

/// A task with all that its slots are found in.
pub struct Material {
    pub task: Task,
    pub shown: Demonstration,
    pub seed: Saved,
    pub contents: Contents,
    /// What the steps type and answer, one value each.
    pub said: Vec<String>,
    /// The hidden places that the task reads.
    stores: Vec<String>,
}

pub fn is_address(text: &str) -> bool {
    text.split(':').all(|own| own.len() <= 7 && place(own).is_some())
}

impl Material {
    pub fn of(bundle: &Bundle, task: &Task) -> Result<Self> {
        let (shown, seed) = (bundle.recording(&task.name)?.demonstration, Saved::seed_of(bundle));
        let answers =
            shown.steps.iter().filter_map(|own| own.finish()?.answer.as_deref()).flat_map(|own| own.split("; "));
        let said = shown.typed_lines().chain(answers).map(str::to_owned).collect();
        let stores = task.goals().flat_map(|own| task.places(own)).filter(|own| is_hidden(own)).collect();
        let contents = Contents { tables: Vec::new(), texts: Default::default() };
        let mut material = Self { task: task.clone(), shown, seed, contents, said, stores };
        material.contents = Contents::of(&material.seed, |path| material.is_content(path));
        Ok(material)
    }

    /// Whether a file is the user's, and not just the application's.
    pub fn is_content(&self, path: &str) -> bool {
        !deskcap_core::episode::is_own(path) && (!is_hidden(path) || self.stores.iter().any(|own| is_within(path, own)))
    }

    pub fn is_in_seed(&self, text: &str) -> bool {
        self.contents.texts.iter().any(|(path, own)| holds(path, text) || holds(own, text))
    }

    /// Whether no trace of `text` would be left in the seed, as there would be in a PDF.
    fn can_rename(&self, text: &str) -> bool {
        let swaps = Swaps(vec![(text.into(), "x".into())]);
        self.contents.texts.iter().filter(|(_, own)| holds(own, text)).all(|(path, _)| {
            let new =
                with_input(&self.seed, path, &self.seed.files[path], |input| input.rewrite(&|own| swaps.edit(own)));
            new.ok().flatten().is_some_and(|new| !holds(&text_of(&Input::alone(path, &new).read(Formats::All)), text))
        })
    }

    /// Whether the steps say `text` in another letter case too, as when that is what they are to mend.
    fn is_respelled(&self, text: &str) -> bool {
        self.said.iter().any(|own| own != text && own.to_lowercase() == text.to_lowercase())
    }

    fn is_a_setting(&self, text: &str, is_number: bool) -> bool {
        let (prompt, reach) = (&self.task.prompt, if is_number { 1 } else { 2 });
        let names = if is_number { &NOT_VALUES[8..] } else { &NOT_VALUES[..8] };
        places(prompt, text).any(|at| {
            let before = prompt[..at].split(|own: char| !own.is_alphanumeric()).filter(|own| !own.is_empty()).rev();
            before.take(reach).any(|own| names.contains(&own.to_lowercase().as_str()))
        })
    }

    /// The values that the prompt gives and the steps type, the names that it shares with the seed, and the texts that
    /// the steps copy from the seed.
    fn candidates(&self) -> Vec<(String, bool)> {
        let prompt = &self.task.prompt;
        let quoted: Vec<&str> = prompt.split(['"', '“', '”']).skip(1).step_by(2).collect();
        let words =
            prompt.split_whitespace().map(|own| file_name(own.trim_matches(|own: char| !own.is_alphanumeric())));
        let rows = self.contents.tables.iter().filter(|own| own.form != Form::Lines).flat_map(|own| own.body());
        let cells = rows.flat_map(|(_, cells)| cells).map(String::as_str).filter(|own| holds(prompt, own));
        let mut all: Vec<&str> =
            quoted.iter().copied().chain(self.said.iter().map(String::as_str)).chain(cells).chain(words).collect();
        all.sort_by_key(|own| std::cmp::Reverse(own.len()));
        all.into_iter().map(|own| (own.to_owned(), quoted.contains(&own))).collect()
    }

    fn slot(&self, text: &str, is_quoted: bool) -> Option<Slot> {
        let (prompt, kind) = (&self.task.prompt, SlotKind::of(text)?);
        let (given, said) = (places(prompt, text).count(), self.said.iter().flat_map(|own| places(own, text)).count());
        let slot = |kind, values| Some(Slot { text: text.into(), kind, values });
        if self.is_a_setting(text, kind == SlotKind::Amount) || self.is_respelled(text) {
            return None;
        }
        if let Some(target) = Target::find(self, text).filter(|_| given > 0 && kind != SlotKind::Amount) {
            return slot(SlotKind::Target, target.others(self).map(|own| own.1.to_owned()).collect());
        }
        let is_said_whole = self.said.iter().any(|own| own == text);
        let fits = match kind {
            SlotKind::Amount => given == 1 && said == 1,
            SlotKind::File | SlotKind::Name if given > 0 => said > 0 || self.is_in_seed(text),
            _ if is_quoted => said > 0 || self.is_in_seed(text),
            SlotKind::Date | SlotKind::Time | SlotKind::Email => given > 0 && said > 0,
            _ if given > 0 => is_said_whole && text.contains(' '),
            // The order of the alphabet would not survive other names.
            _ => is_said_whole && self.is_in_seed(text) && !prompt.contains("alphabet"),
        };
        slot(kind, Vec::new()).filter(|_| fits && (kind == SlotKind::Amount || self.can_rename(text)))
    }

    pub fn slots(&self) -> Vec<Slot> {
        let (mut slots, mut rest) = (Vec::<Slot>::new(), self.task.prompt.clone());
        for (text, is_quoted) in self.candidates() {
            // A word of a longer slot is none of its own.
            let is_taken = slots.iter().any(|own| own.text == text || holds(&own.text, &text) && !holds(&rest, &text));
            let Some(mut slot) = (!is_taken).then(|| self.slot(&text, is_quoted)).flatten() else { continue };
            // One target moves at most, since two might meet.
            if slot.kind == SlotKind::Target && slots.iter().any(|own| own.kind == SlotKind::Target) {
                let Some(kind) = SlotKind::of(&text).filter(|_| self.can_rename(&text)) else { continue };
                (slot.kind, slot.values) = (kind, Vec::new());
            }
            rest = Swaps(vec![(text, String::new())]).apply(&rest);
            slots.push(slot);
        }
        slots
    }

    /// Whether the steps say something that the demonstrator may have worked out, and that other data would make wrong.
    pub fn has_worked_out(&self, looked_up: &[&str]) -> bool {
        let prompt = self.task.prompt.to_lowercase();
        self.said.iter().any(|own| {
            let is_explained = own.starts_with('=')
                || is_address(own)
                || holds(&prompt, &own.to_lowercase())
                || looked_up.iter().any(|cell| is_same(cell, own));
            let mut numbers =
                own.split(|own: char| !own.is_ascii_digit() && own != '.').filter(|own| number(own).is_some());
            !is_explained && (SlotKind::of(own).is_some() || numbers.any(|own| !holds(&prompt, own)))
        })
    }

    /// The author's variation, with what that leaves open filled in.
    pub fn completed(&self, own: Variation) -> Variation {
        let slots = own.slots.unwrap_or_else(|| self.slots());
        let target =
            slots.iter().filter(|own| own.kind == SlotKind::Target).find_map(|own| Target::find(self, &own.text));
        let carried: Vec<&str> = target.iter().flat_map(|own| &own.carried).map(|own| own.0.as_str()).collect();
        let computes = self
            .said
            .iter()
            .any(|own| own.starts_with('=') || number(own).is_some() && carried.contains(&own.as_str()));
        Variation {
            numbers: own.numbers.or(Some(computes && !self.has_worked_out(&carried))),
            slots: Some(slots),
            ..own
        }
    }
}
