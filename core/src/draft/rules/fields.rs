//! Whether a kind of place counts, or is the application's own wherever in the file it is.

use crate::draft::evidence::Evidence;
use crate::draft::evidence::calendar::days_meant_by;
use crate::draft::evidence::looks::{Name, is_clock_reading, is_date, is_moment, is_numeric, is_prose, is_random};
use crate::nature::Nature;
use crate::value::Text;

const VIEW_STATE: &str = "zoom cursor caret scroll scrollbar viewport splitter expanded collapsed folded unfolded";
/// A table of the user's may well have columns with these names.
const LIKELY_VIEW_STATE: &str =
    "select selection selected window focus maximized fullscreen sidebar pane toolbar statusbar dialog";
const POSSIBLE_VIEW_STATE: &str = "current active geometry ui gui pan";
const COUNTER: &str = "maxid nextid lastid counter seq serial revision rev cycle checksum crc generator";
const POSSIBLE_COUNTER: &str = "max next count last version duration hash digest build seed";

/// Names that mean view state or a stamp even in a place that no known version of the file has.
pub const UNSEEN_NOISE: &str = "zoom cursor caret scroll viewport expanded collapsed folded selection selected window \
    focus maximized current thumbnail preview recent modified mtime timestamp";

/// What every known version of a file shows of one kind of place.
#[derive(Debug, Default)]
pub struct Slot {
    pub name: Name,
    /// A sample of its values, the seed's first.
    pub values: Vec<Text>,
    /// How many of them are the seed's.
    pub seed_values: usize,
    /// Whether words that somebody wrote are in it or below it.
    pub holds_prose: bool,
    /// Whether it stands beside a namesake.
    pub repeats: bool,
    /// Whether it is ever outside the file's records, as a setting or a header is.
    pub outside_records: bool,
    pub in_metadata: bool,
    /// A column, or a field of a JSON record: the places where users keep data under names of their own.
    pub in_table: bool,
    /// It is the lines of a text that start alike.
    pub is_line: bool,
    /// A sample of the values that the demonstration put here, each with what it replaced.
    pub changes: Vec<(Text, Text)>,
}

#[derive(Clone, Copy)]
pub struct FieldFacts<'a> {
    pub evidence: &'a Evidence<'a>,
    pub path: &'a str,
    pub slot: &'a Slot,
    pub siblings: &'a [&'a Slot],
    pub nature: Option<Nature>,
    /// It is a container right below the root of a file that is not an archive.
    pub is_outermost: bool,
    /// The file is a document in a format that people write in a text editor, with names of their own.
    pub may_be_handwritten: bool,
    pub is_pinned: bool,
    pub is_asked_for: bool,
    pub holds_content: bool,
    pub differs_in_wrong: bool,
    pub differs_in_resave: bool,
    pub differs_between_ends: bool,
    pub is_cached_result: bool,
    pub is_key: bool,
}

impl<'a> FieldFacts<'a> {
    /// Of a place about which nothing else is known.
    pub fn of(evidence: &'a Evidence<'a>, path: &'a str, slot: &'a Slot) -> Self {
        Self {
            evidence,
            path,
            slot,
            siblings: &[],
            nature: None,
            is_outermost: false,
            may_be_handwritten: false,
            is_pinned: false,
            is_asked_for: false,
            holds_content: false,
            differs_in_wrong: false,
            differs_in_resave: false,
            differs_between_ends: false,
            is_cached_result: false,
            is_key: false,
        }
    }

    fn new_values(&self) -> impl Iterator<Item = &str> {
        self.slot.changes.iter().map(|(_, new)| new.trim())
    }

    /// Evidence about one value condemns its whole kind only where the kind cannot be the user's content.
    fn cannot_be_content(&self) -> bool {
        let (slot, prompt) = (self.slot, &self.evidence.prompt);
        let is_edit = prompt.overlap(&slot.name) > 0 || slot.changes.iter().any(|(old, new)| prompt.explains(old, new));
        let is_lone = slot.outside_records && !slot.repeats;
        let are_clock_readings =
            !slot.values.is_empty() && slot.values.iter().all(|value| is_clock_reading(value.trim()));
        !slot.holds_prose && !is_edit && (is_lone || are_clock_readings || slot.name.has("sequence revision rev"))
    }

    /// A round minute in a new record of the user's own table, on a day that nothing ties to the demonstration.
    fn is_chosen_time(&self, value: &str) -> bool {
        (self.slot.in_table || self.may_be_handwritten)
            && self.slot.changes.iter().all(|(old, _)| old.is_empty())
            && is_moment(value)
            && !is_clock_reading(value)
            && !self.evidence.clock().is_day_of(value)
    }

    /// A clock shows the day of the demonstration, and never an earlier one than it did before.
    fn is_no_clocks(&self, value: &str) -> bool {
        let Some(day) = days_meant_by(value).into_iter().max().filter(|_| is_date(value)) else { return false };
        let mut earlier = self.slot.values[..self.slot.seed_values].iter().filter(|own| is_date(own.trim()));
        let clock = self.evidence.clock();
        !clock.is_day_of(value)
            && (clock.is_certain
                || earlier.any(|own| days_meant_by(own).into_iter().min().is_some_and(|own| own > day)))
    }
}

pub fn telling_field(facts: &FieldFacts<'_>) -> bool {
    let differs_anyway =
        resaved_field(facts) || unsteady_field(facts) || stamp(facts) || preview(facts) || fresh_token(facts);
    facts.differs_in_wrong && !differs_anyway && !facts.is_key && !facts.is_cached_result
}

pub fn looked_up_field(facts: &FieldFacts<'_>) -> bool {
    let is_put_there = |value: &str| {
        facts.evidence.is_looked_up(value, facts.path) || facts.is_no_clocks(value) || facts.is_chosen_time(value)
    };
    let looks_made_up =
        stamp(facts) || fresh_token(facts) || stamped_line(facts) || save_record(facts) || counter(facts);
    looks_made_up
        && facts.nature != Some(Nature::Bookkeeping)
        && !facts.differs_in_resave
        && !facts.differs_between_ends
        && facts.new_values().take(4).all(is_put_there)
        && facts.new_values().next().is_some()
}

pub fn bookkeeping(facts: &FieldFacts<'_>) -> bool {
    facts.nature == Some(Nature::Bookkeeping)
}

pub fn stamped_line(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_rewritten = !slot.changes.is_empty() || facts.differs_in_resave || facts.differs_between_ends;
    let is_named =
        slot.name.has("modified modification changed updated saved created creation revision generated timestamp");
    slot.is_line && is_rewritten && is_named && slot.name.0.len() <= 5
}

pub fn resaved_field(facts: &FieldFacts<'_>) -> bool {
    facts.differs_in_resave && facts.cannot_be_content()
}

/// Where the demonstration wrote words or a switch, two right attempts give two right answers, and not any.
pub fn unsteady_field(facts: &FieldFacts<'_>) -> bool {
    let is_made_up =
        |value: &str| is_random(value) || is_moment(value) || is_numeric(value) && !facts.may_be_handwritten;
    let (in_seed, later) = facts.slot.values.split_at(facts.slot.seed_values);
    // The other attempt put a value of the prompt here, so it did the task in another place.
    let is_given = |value: &Text| !is_numeric(value) && !in_seed.contains(value) && facts.evidence.prompt.gives(value);
    facts.differs_between_ends
        && facts.cannot_be_content()
        && facts.new_values().all(is_made_up)
        && !later.iter().any(is_given)
}

pub fn outer_field(facts: &FieldFacts<'_>) -> bool {
    facts.is_outermost && (facts.may_be_handwritten || !facts.slot.name.has("state recent session geometry"))
}

pub fn preview(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_named = slot.name.has("thumbnail thumb preview") || slot.name.has("cache") && slot.outside_records;
    is_named && !slot.in_table && !facts.may_be_handwritten
}

pub fn view_state(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_view = |word: &String| {
        word.trim_end_matches('s').ends_with("view")
            && !["review", "overview", "interview"].iter().any(|other| word.contains(other))
    };
    let is_header = slot.outside_records && !slot.repeats;
    let holds_data = slot.holds_prose && (slot.repeats || !slot.values.is_empty());
    let is_likely = !slot.in_table && slot.name.has(LIKELY_VIEW_STATE)
        || !slot.holds_prose
            && is_header
            && (slot.name.has(POSSIBLE_VIEW_STATE) || slot.name.has("top") && slot.name.has("left"))
        || !slot.holds_prose && slot.outside_records && slot.name.0.iter().any(is_view);
    !holds_data && (slot.name.has(VIEW_STATE) || is_likely && !facts.may_be_handwritten)
}

pub fn saved_layout(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_opaque = |value: &Text| value.starts_with('@') || value.len() >= 24 && !value.contains(' ');
    slot.outside_records
        && slot.name.has("state layout")
        && !slot.values.is_empty()
        && slot.values.iter().all(is_opaque)
}

pub fn recent_list(facts: &FieldFacts<'_>) -> bool {
    let name = &facts.slot.name;
    facts.slot.outside_records
        && (name.has("recent mru")
            || name.has("session") && !facts.may_be_handwritten
            || name.has("last") && name.has("file dir directory folder path used search open opened"))
}

pub fn stamp(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let all = |fits: fn(&str) -> bool| {
        slot.values.iter().any(|value| value != "0")
            && slot.values.iter().all(|value| fits(value.trim()) || value == "0")
    };
    let is_now = |new: &str| is_clock_reading(new.trim()) && facts.evidence.clock().is_day_of(new);
    let moved_with_clock = || slot.changes.iter().any(|(old, new)| !old.is_empty() && is_now(new));
    let is_named = slot.name.is_stamp();
    // In a file that a person keeps, a time that nothing rewrote is theirs.
    let is_kept = !facts.may_be_handwritten
        || !slot.changes.is_empty()
        || slot.outside_records
        || slot.name.has("modified updated mtime");
    let is_header = slot.outside_records && !facts.may_be_handwritten && all(is_clock_reading);
    // Whatever it is called, and even if the seed is of the same day, a save tomorrow would write tomorrow's date.
    let is_dated_today = || {
        let is_lone = slot.outside_records && !slot.repeats && !slot.in_table && !facts.may_be_handwritten;
        is_lone && all(is_date) && slot.values.iter().any(|own| facts.evidence.clock().is_day_of(own))
    };
    !slot.is_line
        && is_kept
        && (is_dated_today()
            || all(is_moment) && (is_named || is_header || moved_with_clock())
            || is_named
                && all(is_date)
                && (slot.outside_records || slot.changes.iter().any(|(old, _)| !old.is_empty())))
}

pub fn counter(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_mark = |value: &Text| {
        (!is_prose(value) || slot.name.has("generator version"))
            && (value.contains(|c: char| c.is_ascii_digit()) || slot.name.has("generator"))
    };
    let step = |(old, new): &(Text, Text)| new.parse::<u64>().ok()?.checked_sub(old.parse().ok()?);
    let counts_saves = slot.name.has("save saves next last") && slot.changes.iter().any(|own| step(own) == Some(1));
    let is_named = slot.name.has(COUNTER) || slot.name.has("next last max") && slot.name.is_id();
    slot.outside_records
        && !slot.repeats
        && (is_named || slot.name.has(POSSIBLE_COUNTER) && (counts_saves || !facts.may_be_handwritten))
        && !slot.values.is_empty()
        && slot.values.iter().all(is_mark)
}

pub fn save_record(facts: &FieldFacts<'_>) -> bool {
    let slot = facts.slot;
    let is_mark = |value: &Text| is_numeric(value) || is_date(value.trim()) || is_random(value);
    let is_counted = slot.repeats && !slot.holds_prose && (slot.name.has(COUNTER) || slot.name.has(POSSIBLE_COUNTER));
    slot.in_metadata
        && !facts.may_be_handwritten
        && (!slot.values.is_empty() && slot.values.iter().all(is_mark) || is_counted)
}

pub fn window_geometry(facts: &FieldFacts<'_>) -> bool {
    let is_state =
        |other: &&Slot| !other.values.is_empty() && (other.name.has(VIEW_STATE) || other.name.has("window maximized"));
    facts.slot.outside_records
        && !facts.may_be_handwritten
        && facts.slot.name.is_just("x y w h cx cy width height left top size pos position")
        && facts.siblings.iter().any(is_state)
}

pub fn fresh_token(facts: &FieldFacts<'_>) -> bool {
    // A digest of binary content is that content, and a reference is resolved elsewhere.
    let is_redrawn = |(old, new): &(Text, Text)| is_random(old) && is_random(new) && !new.starts_with("sha256:");
    facts.slot.outside_records
        && !facts.slot.repeats
        && !facts.may_be_handwritten
        && facts.slot.changes.iter().any(is_redrawn)
}
