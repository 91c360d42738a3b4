//! Finding what can vary in a task, from its prompt, its steps and its seed.

use super::material::Material;
use super::swaps::{Swaps, holds, places};
use super::tables::{Form, number, text_of};
use super::targets::Target;
use crate::suite::{Slot, SlotKind, Variation};
use deskcap_core::paths::file_name;
use deskcap_core::reading::Formats;
use deskcap_readers::Input;
use deskcap_readers::files::with_input;

/// After these, a text is one of the application's own choices, and a number is a place.
const NOT_VALUES: [&str; 13] = [
    "font", "style", "theme", "language", "format", "encoding", "colour", "color", "line", "row", "page", "slide",
    "column",
];

/// Whether no trace of `text` would be left in the seed, as there would be in a PDF.
fn can_rename(material: &Material, text: &str) -> bool {
    let swaps = Swaps(vec![(text.into(), "x".into())]);
    material.contents.texts.iter().filter(|(_, own)| holds(own, text)).all(|(path, _)| {
        let new =
            with_input(&material.seed, path, &material.seed.files[path], |input| input.rewrite(&|own| swaps.edit(own)));
        new.ok().flatten().is_some_and(|new| !holds(&text_of(&Input::alone(path, &new).read(Formats::All)), text))
    })
}

/// Whether the steps say `text` in another letter case too, as when that is what they are to mend.
fn is_respelled(material: &Material, text: &str) -> bool {
    material.said.iter().any(|own| own != text && own.to_lowercase() == text.to_lowercase())
}

fn is_a_setting(material: &Material, text: &str, is_number: bool) -> bool {
    let (prompt, reach) = (&material.task.prompt, if is_number { 1 } else { 2 });
    let names = if is_number { &NOT_VALUES[8..] } else { &NOT_VALUES[..8] };
    places(prompt, text).any(|at| {
        let before = prompt[..at].split(|own: char| !own.is_alphanumeric()).filter(|own| !own.is_empty()).rev();
        before.take(reach).any(|own| names.contains(&own.to_lowercase().as_str()))
    })
}

/// The values that the prompt gives and the steps type, the names that it shares with the seed, and the texts that
/// the steps copy from the seed.
fn candidates(material: &Material) -> Vec<(String, bool)> {
    let prompt = &material.task.prompt;
    let quoted: Vec<&str> = prompt.split(['"', '“', '”']).skip(1).step_by(2).collect();
    let words = prompt.split_whitespace().map(|own| file_name(own.trim_matches(|own: char| !own.is_alphanumeric())));
    let rows = material.contents.tables.iter().filter(|own| own.form != Form::Lines).flat_map(|own| own.body());
    let cells = rows.flat_map(|(_, cells)| cells).map(String::as_str).filter(|own| holds(prompt, own));
    let mut all: Vec<&str> =
        quoted.iter().copied().chain(material.said.iter().map(String::as_str)).chain(cells).chain(words).collect();
    all.sort_by_key(|own| std::cmp::Reverse(own.len()));
    all.into_iter().map(|own| (own.to_owned(), quoted.contains(&own))).collect()
}

fn slot(material: &Material, text: &str, is_quoted: bool) -> Option<Slot> {
    let (prompt, kind) = (&material.task.prompt, SlotKind::of(text)?);
    let (given, said) = (places(prompt, text).count(), material.said.iter().flat_map(|own| places(own, text)).count());
    let slot = |kind, values| Some(Slot { text: text.into(), kind, values });
    if is_a_setting(material, text, kind == SlotKind::Amount) || is_respelled(material, text) {
        return None;
    }
    if let Some(target) = Target::find(material, text).filter(|_| given > 0 && kind != SlotKind::Amount) {
        return slot(SlotKind::Target, target.others(material).map(|own| own.1.to_owned()).collect());
    }
    let is_said_whole = material.said.iter().any(|own| own == text);
    let fits = match kind {
        SlotKind::Amount => given == 1 && said == 1,
        SlotKind::File | SlotKind::Name if given > 0 => said > 0 || material.is_in_seed(text),
        _ if is_quoted => said > 0 || material.is_in_seed(text),
        SlotKind::Date | SlotKind::Time | SlotKind::Email => given > 0 && said > 0,
        _ if given > 0 => is_said_whole && text.contains(' '),
        // The order of the alphabet would not survive other names.
        _ => is_said_whole && material.is_in_seed(text) && !prompt.contains("alphabet"),
    };
    slot(kind, Vec::new()).filter(|_| fits && (kind == SlotKind::Amount || can_rename(material, text)))
}

fn slots(material: &Material) -> Vec<Slot> {
    let (mut slots, mut rest) = (Vec::<Slot>::new(), material.task.prompt.clone());
    for (text, is_quoted) in candidates(material) {
        // A word of a longer slot is none of its own.
        let is_taken = slots.iter().any(|own| own.text == text || holds(&own.text, &text) && !holds(&rest, &text));
        let Some(mut slot) = (!is_taken).then(|| slot(material, &text, is_quoted)).flatten() else { continue };
        // One target moves at most, since two might meet.
        if slot.kind == SlotKind::Target && slots.iter().any(|own| own.kind == SlotKind::Target) {
            let Some(kind) = SlotKind::of(&text).filter(|_| can_rename(material, &text)) else { continue };
            (slot.kind, slot.values) = (kind, Vec::new());
        }
        rest = Swaps(vec![(text, String::new())]).apply(&rest);
        slots.push(slot);
    }
    slots
}

/// The author's variation, with what that leaves open filled in.
pub fn completed(material: &Material, own: Variation) -> Variation {
    let slots = own.slots.unwrap_or_else(|| slots(material));
    let target =
        slots.iter().filter(|own| own.kind == SlotKind::Target).find_map(|own| Target::find(material, &own.text));
    let carried: Vec<&str> = target.iter().flat_map(|own| &own.carried).map(|own| own.0.as_str()).collect();
    let computes = material
        .said
        .iter()
        .any(|own| own.starts_with('=') || number(own).is_some() && carried.contains(&own.as_str()));
    Variation {
        numbers: own.numbers.or(Some(computes && !material.has_worked_out(&carried))),
        slots: Some(slots),
        ..own
    }
}
