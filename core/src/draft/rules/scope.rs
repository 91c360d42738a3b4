//! Whether a meant change is part of the task. The user's own files come first, since a search box or a recent list
//! repeats the prompt's values too.

use super::Class;
use super::files::is_scratch;
use crate::draft::changes::Sort;
use crate::draft::evidence::looks::{Name, is_date, is_integer, is_path, is_random, is_switch};
use crate::nature::Natures;

/// What an application remembers of the way in which something was done.
const WORKING_STATE: &str = "search find replace recovery export import wizard tip tips hint first firstrun migrated \
    migration shown seen used last recent history session startup engagement telemetry pending window dialog crash";
const LONGEST_CHOSEN_VALUE: usize = 60;

#[derive(Clone)]
pub struct ScopeFacts<'a> {
    pub path: &'a str,
    pub class: Class,
    pub natures: Natures,
    pub is_binary: bool,
    pub is_new_file: bool,
    pub is_untouched_by_another: bool,
    /// A readable document of the same stem was edited, and the prompt names neither this file nor its type.
    pub is_named_after_edit: bool,
    pub differs_in_wrong: bool,
    pub sort: Sort,
    /// The words of its name, and of the names above it.
    pub names: Name,
    /// The values that it puts in place or takes away.
    pub texts: Vec<&'a str>,
    /// It is a group of settings with a size or a position among them.
    pub holds_geometry: bool,
    /// The prompt gives a value of it that no more telling change holds.
    pub supplies_value: bool,
    /// How many words of its name the prompt has, and whether those are all.
    pub named_words: usize,
    pub is_named_in_full: bool,
    /// Some change to a file of a more telling class is part of the task.
    pub found_earlier: bool,
    /// That change is to a file with no view, which may hold any of the prompt's values.
    pub earlier_is_opaque: bool,
    /// The prompt's values or names point to a change in this class of file, in this file, and in this group.
    pub asked_in_class: bool,
    pub asked_in_file: bool,
    pub asked_in_group: bool,
}

pub fn made_from_edit(facts: &ScopeFacts<'_>) -> bool {
    facts.class == Class::Document && facts.is_binary && facts.is_named_after_edit
}

pub fn users_work(facts: &ScopeFacts<'_>) -> bool {
    facts.class == Class::Document || facts.natures.has_records()
}

pub fn telling_change(facts: &ScopeFacts<'_>) -> bool {
    facts.differs_in_wrong && !is_scratch(facts.path)
}

pub fn working_state(facts: &ScopeFacts<'_>) -> bool {
    let is_the_task = !facts.found_earlier && (facts.supplies_value || facts.named_words > 0);
    let is_remembered = facts.names.has(WORKING_STATE) || facts.holds_geometry && !facts.supplies_value;
    is_scratch(facts.path) || facts.class >= Class::Settings && is_remembered && !is_the_task
}

pub fn asked_value(facts: &ScopeFacts<'_>) -> bool {
    let is_beside_documents =
        facts.found_earlier && (facts.earlier_is_opaque || facts.is_new_file || facts.class == Class::Stray);
    facts.supplies_value
        && !facts.is_binary
        && (!is_beside_documents || facts.named_words > 0 && facts.class != Class::Stray)
}

pub fn asked_name(facts: &ScopeFacts<'_>) -> bool {
    let is_enough = facts.named_words >= 3 || facts.is_named_in_full && facts.named_words >= 2;
    facts.class >= Class::Settings
        && !remembered_value(facts)
        && (is_enough && facts.class != Class::Stray || facts.named_words > 0 && !facts.found_earlier)
}

pub fn remembered_value(facts: &ScopeFacts<'_>) -> bool {
    let is_remembered =
        |text: &&str| is_path(text) || is_random(text) || is_date(text) || text.len() > LONGEST_CHOSEN_VALUE;
    let is_keyed_by_id =
        facts.names.0.len() >= 8 && facts.names.0.iter().filter(|word| word.parse::<u64>().is_ok()).count() >= 4;
    facts.class >= Class::Settings && (facts.texts.iter().any(is_remembered) || is_keyed_by_id)
}

/// A format that lists every setting gains new ones whenever a dialog is first opened.
pub fn flipped_switch(facts: &ScopeFacts<'_>) -> bool {
    let is_flipped = facts.sort == Sort::Changed || facts.natures.is_settings();
    facts.class == Class::Settings && is_flipped && matches!(facts.texts[..], [only] if is_switch(only))
}

pub fn beside_edit(facts: &ScopeFacts<'_>) -> bool {
    match facts.class {
        Class::Settings => facts.asked_in_group || facts.asked_in_file && !facts.found_earlier,
        Class::Store => facts.asked_in_file,
        _ => facts.asked_in_group,
    }
}

pub fn only_change(facts: &ScopeFacts<'_>) -> bool {
    let is_readable = !facts.is_binary || facts.class == Class::Store;
    facts.class != Class::Stray && is_readable && !facts.found_earlier && !facts.asked_in_class
}

/// Whether a setting that the demonstration left alone is one that only a person changes.
pub fn is_preference(name: &Name, value: &str) -> bool {
    let follows_use = name.has(WORKING_STATE)
        || name.is_geometry()
        || name.is_stamp()
        || name.has("size font page tab count visible");
    (is_switch(value) || is_integer(value) && value.len() <= 4) && !follows_use
}
