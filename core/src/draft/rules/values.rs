//! Whether the user meant a change, or the application made it by itself. A value is content unless something shows
//! that it was made up.

use super::Class;
use crate::draft::changes::Sort;
use crate::draft::evidence::looks::*;
use crate::draft::evidence::{Evidence, Vocabulary};
use crate::nature::Nature;

/// What the other right attempts have in the place of a change.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum OtherEnds {
    /// The same, or there are none.
    #[default]
    Agree,
    /// One has what the seed has.
    LeftItAlone,
    HaveAnother,
}

/// One edit, or one value in a record that an edit added.
pub struct ValueFacts<'a> {
    pub evidence: &'a Evidence<'a>,
    pub path: &'a str,
    pub class: Class,
    pub sort: Sort,
    /// Its name, and those of its parent and grandparent.
    pub names: Vec<Name>,
    pub before: &'a str,
    pub after: &'a str,
    pub nature: Option<Nature>,
    pub may_be_handwritten: bool,
    /// It is a record or a container, and not one value.
    pub is_compound: bool,
    pub is_holder: bool,
    pub is_empty_twin: bool,
    pub is_blank_line: bool,
    pub in_record: bool,
    /// No record is above it, though it may be one of several of its name.
    pub is_header: bool,
    pub in_new_record: bool,
    /// The prompt names its record, and explains no other change in that record.
    pub is_the_named_records_edit: bool,
    pub is_given: bool,
    pub is_resaved: bool,
    pub other_ends: OtherEnds,
    pub has_wrong_attempt: bool,
    /// It is a reference that reads differently only because its record does.
    pub only_follows: bool,
    /// A record that was removed had it too.
    pub is_carried: bool,
    /// How many records that the prompt does not name have this very change.
    pub alike: usize,
    /// How many records were added to the file, less those that were removed.
    pub records_gained: i64,
    pub is_the_only_edit: bool,
    /// The prompt accounts for some other change in the file.
    pub edit_is_elsewhere: bool,
    /// The prompt gives a number that no change accounts for, and that this one may stand for.
    pub number_is_unplaced: bool,
}

impl ValueFacts<'_> {
    fn name(&self) -> &Name {
        &self.names[0]
    }

    fn step(&self) -> Option<u64> {
        self.after.parse::<u64>().ok()?.checked_sub(self.before.parse().ok()?)
    }

    fn looks_made_up(&self) -> bool {
        is_random(self.after) || is_date(self.after.trim())
    }
}

pub fn empty_container(facts: &ValueFacts<'_>) -> bool {
    facts.is_empty_twin && !facts.is_given && !facts.is_the_only_edit && !facts.may_be_handwritten
}

pub fn resave(facts: &ValueFacts<'_>) -> bool {
    facts.is_resaved && !facts.is_given
}

pub fn second_attempt(facts: &ValueFacts<'_>) -> bool {
    facts.other_ends == OtherEnds::LeftItAlone && !facts.is_given && !facts.in_new_record
}

pub fn varies(facts: &ValueFacts<'_>) -> bool {
    let is_an_answer =
        facts.is_the_only_edit && !facts.in_new_record || facts.is_the_named_records_edit || content(facts);
    let is_drawn =
        is_random(facts.after) && !facts.after.starts_with("sha256:") || is_clock_reading(facts.after.trim());
    facts.other_ends != OtherEnds::Agree
        && !facts.is_given
        && !facts.is_compound
        && (is_drawn && !looked_up(facts) && !content(facts)
            || is_numeric(facts.after)
                && !is_an_answer
                && !facts.may_be_handwritten
                && !facts.after.starts_with("sha256:"))
}

pub fn blank_line(facts: &ValueFacts<'_>) -> bool {
    facts.is_blank_line && !facts.in_new_record && !facts.is_the_only_edit
}

pub fn tally(facts: &ValueFacts<'_>) -> bool {
    let gain = || facts.after.parse::<i64>().ok()?.checked_sub(facts.before.parse().ok()?);
    facts.name().has("count")
        && facts.nature.is_none()
        && !facts.may_be_handwritten
        && !facts.is_given
        && facts.is_header
        && gain() == Some(facts.records_gained)
}

pub fn record(facts: &ValueFacts<'_>) -> bool {
    facts.is_compound && facts.sort != Sort::Changed || facts.sort == Sort::Moved
}

pub fn content(facts: &ValueFacts<'_>) -> bool {
    facts.nature == Some(Nature::Content)
}

pub fn looked_up(facts: &ValueFacts<'_>) -> bool {
    facts.is_carried && !facts.name().is_geometry()
        || facts.looks_made_up() && facts.evidence.is_looked_up(facts.after, facts.path)
}

pub fn named_value(facts: &ValueFacts<'_>) -> bool {
    let may_be_chosen = !is_clock_reading(facts.after) && !is_random(facts.after);
    may_be_chosen
        && (facts.has_wrong_attempt || !facts.in_new_record && facts.evidence.prompt.overlap(facts.name()) > 0)
}

pub fn clock_reading(facts: &ValueFacts<'_>) -> bool {
    let (after, clock) = (facts.after.trim(), || facts.evidence.clock());
    // Nobody types a time as a count of seconds.
    let is_counted =
        epoch_seconds(after).is_some() && facts.names.iter().any(|name| name.has("at on time date") || name.is_stamp());
    let is_named =
        is_counted || facts.names.iter().take(2).any(|name| name.has("entered added")) || facts.name().is_stamp();
    is_clock_reading(after) && (clock().is_day_of(after) || is_named && !clock().is_certain)
}

pub fn generated_id(facts: &ValueFacts<'_>) -> bool {
    let name = facts.name();
    let is_uuid =
        facts.after.split('-').map(str::len).collect::<Vec<_>>().windows(3).any(|lengths| lengths == [4, 4, 4]);
    let is_drawn = is_random(facts.after) && !facts.after.starts_with("sha256:");
    let is_own =
        name.is_id() || is_uuid || facts.class != Class::Document || !facts.may_be_handwritten && facts.in_new_record;
    let is_numbered = facts.in_new_record && name.is_id() && name.0.len() == 1 && is_integer(facts.after);
    is_drawn && is_own && (facts.in_new_record || !facts.is_the_only_edit && !facts.is_the_named_records_edit)
        || is_numbered && !facts.may_be_handwritten
}

pub fn default_date(facts: &ValueFacts<'_>) -> bool {
    let is_day_number = facts.name().has("date day") && is_integer(facts.after) && facts.after.len() >= 5;
    (is_date(facts.after) || is_day_number)
        && (facts.in_new_record || facts.edit_is_elsewhere && facts.name().is_stamp())
        && !facts.evidence.prompt.speaks_of(Vocabulary::Days)
        && facts.evidence.clock().is_day_of(facts.after)
}

pub fn geometry(facts: &ValueFacts<'_>) -> bool {
    let is_measure = |name: &Name| name.is_geometry() && !(name.is_just("pos") && is_integer(facts.after));
    // A wrapper such as `<point val=…>` has the meaning in a parent's name.
    let is_named = facts.names.iter().take(if facts.name().is_just("val value v") { 3 } else { 1 }).any(is_measure);
    (facts.nature == Some(Nature::Placement) || is_named && !facts.may_be_handwritten)
        && is_numeric(if facts.sort == Sort::Removed { facts.before } else { facts.after })
        && facts.edit_is_elsewhere
        && !facts.is_the_named_records_edit
        && !facts.number_is_unplaced
        && !facts.evidence.prompt.speaks_of(Vocabulary::Shaping)
}

pub fn revision(facts: &ValueFacts<'_>) -> bool {
    let has_risen = facts.step().is_some_and(|step| step > 0) || facts.in_new_record;
    let counts_saves = facts.name().has("revision rev usn") || facts.name().has("version") && !facts.may_be_handwritten;
    let is_drawn = facts.name().has("nonce seed") && !facts.may_be_handwritten;
    is_integer(facts.after)
        && facts.evidence.prompt.overlap(facts.name()) == 0
        && !facts.is_the_named_records_edit
        && (facts.in_new_record || !facts.is_the_only_edit)
        && (counts_saves && has_risen || is_drawn)
}

pub fn derived_number(facts: &ValueFacts<'_>) -> bool {
    let is_switch = facts.before == "0" && facts.after == "1";
    facts.step().is_some_and(|step| step <= 3)
        && !is_switch
        && !facts.in_record
        && !facts.may_be_handwritten
        && facts.class <= Class::Store
        && facts.edit_is_elsewhere
        && !facts.number_is_unplaced
        && facts.names.iter().all(|name| facts.evidence.prompt.overlap(name) == 0)
}

pub fn rewritten_alike(facts: &ValueFacts<'_>) -> bool {
    let is_reset = facts.after == "0" && is_integer(facts.before) && facts.before != "1";
    facts.class == Class::Store && facts.alike >= 3 && is_reset
}
