//! The signs by which a difference is taken for the application's own, when no second attempt says so.
//!
//! No sign knows an application: each goes by general words in a name and by what the values look like.

use super::looks::{Name, is_clock_reading, is_date, is_integer, is_moment, is_numeric, is_prose, is_random};
use super::prompt::Prompt;
use super::survey::Slot;

const VIEW_STATE: &str = "zoom cursor caret scroll scrollbar viewport splitter expanded collapsed folded unfolded";
/// A table of the user's may well have columns with these names.
const LIKELY_VIEW_STATE: &str =
    "select selection selected window focus maximized fullscreen sidebar pane toolbar statusbar dialog";
const POSSIBLE_VIEW_STATE: &str = "current active geometry ui gui pan";
const STAMP: &str = "modified modification mtime ctime atime changed change updated saved save lastsave created creation accessed visited timestamp stamp dtstamp ts edited revision opened printed viewed played used seen synced last";
const COUNTER: &str = "max next maxid nextid lastid count counter last seq serial revision rev version cycle duration checksum crc hash digest build generator seed";
const GEOMETRY: &str =
    "cx cy dx dy width height pos xpos ypos bb bbox bounds corner rect rectangle point left top right bottom transform";

/// Names that mean view state or a stamp even in a place that no known version of the file has.
pub const UNSEEN_NOISE: &str = "zoom cursor caret scroll viewport expanded collapsed folded selection selected window focus maximized current thumbnail preview recent modified mtime timestamp";

/// One value that the demonstration changed or added.
pub struct Place<'a> {
    /// Its name, and those of its parent and grandparent.
    pub names: Vec<Name>,
    pub before: &'a str,
    pub after: &'a str,
    pub in_new_record: bool,
    pub in_record: bool,

    /// Whether the prompt accounts for some other change in the file.
    pub edit_is_elsewhere: bool,
    /// Whether the prompt gives a number that no change accounts for, and that this one may stand for.
    pub number_is_unplaced: bool,
    pub prompt: &'a Prompt,
}

pub enum Test {
    /// Holds for a kind of place, which is then ignored throughout the file. It is given the slot and its siblings.
    Slot(fn(&Slot, &[&Slot]) -> bool),
    /// Holds for one value that the prompt does not give.
    Place(fn(&Place<'_>) -> bool),
}

pub struct Sign {
    pub name: &'static str,
    pub reason: &'static str,
    pub test: Test,
}

const fn sign(name: &'static str, reason: &'static str, test: Test) -> Sign {
    Sign { name, reason, test }
}

pub const SIGNS: &[Sign] = &[
    sign("preview", "a picture or cache that is made from the content", Test::Slot(preview)),
    sign("view_state", "where the cursor, the zoom or the window was", Test::Slot(view_state)),
    sign("saved_layout", "the window's layout, as an opaque string", Test::Slot(saved_layout)),
    sign("recent_list", "a list of what was lately opened or searched for", Test::Slot(recent_list)),
    sign("stamp", "a time that the application writes when it saves", Test::Slot(stamp)),
    sign("counter", "a count or version that the application keeps", Test::Slot(counter)),
    sign("save_record", "the file's own record of how it was saved", Test::Slot(save_record)),
    sign("window_geometry", "a size or position kept beside other view state", Test::Slot(window_geometry)),
    sign("fresh_token", "a random value that a save replaces", Test::Slot(fresh_token)),
    sign("clock_reading", "the time of the edit, to the second", Test::Place(|place| is_clock_reading(place.after))),
    sign("generated_id", "an id that the application handed out", Test::Place(generated_id)),
    sign(
        "default_date",
        "a date that the prompt does not give, so likely the day of the edit",
        Test::Place(default_date),
    ),
    sign(
        "geometry",
        "a size or position that follows from the text, or from where the pointer was",
        Test::Place(geometry),
    ),
    sign("revision", "a number that rises, or is drawn anew, with each save", Test::Place(revision)),
    sign(
        "derived_number",
        "a number or code outside the records, which the prompt does not ask for",
        Test::Place(derived_number),
    ),
];

impl Name {
    pub fn is_stamp(&self) -> bool {
        self.has(STAMP)
    }

    pub fn is_geometry(&self) -> bool {
        let last_word = self.0.iter().rfind(|word| !is_integer(word));
        self.has(GEOMETRY) || last_word.is_some_and(|word| ["x", "y", "w", "h"].contains(&word.as_str()))
    }
}

impl Sign {
    pub fn explanation(&self) -> String {
        format!("{}: {}", self.name, self.reason)
    }
}

fn preview(slot: &Slot, _: &[&Slot]) -> bool {
    !slot.in_table && (slot.name.has("thumbnail thumb preview") || slot.name.has("cache") && slot.outside_records)
}

fn view_state(slot: &Slot, _: &[&Slot]) -> bool {
    let is_view = |word: &String| {
        word.trim_end_matches('s').ends_with("view")
            && !["review", "overview", "interview"].iter().any(|other| word.contains(other))
    };
    let is_header = slot.outside_records && !slot.repeats;
    let holds_data = slot.holds_prose && (slot.repeats || !slot.values.is_empty());
    !holds_data
        && (slot.name.has(VIEW_STATE)
            || !slot.in_table && slot.name.has(LIKELY_VIEW_STATE)
            || !slot.holds_prose
                && is_header
                && (slot.name.has(POSSIBLE_VIEW_STATE) || slot.name.has("top") && slot.name.has("left"))
            || !slot.holds_prose && slot.outside_records && slot.name.0.iter().any(is_view))
}

fn saved_layout(slot: &Slot, _: &[&Slot]) -> bool {
    let is_opaque = |value: &crate::value::Text| value.starts_with('@') || value.len() >= 24 && !value.contains(' ');
    slot.outside_records
        && slot.name.has("state layout")
        && !slot.values.is_empty()
        && slot.values.iter().all(is_opaque)
}

fn recent_list(slot: &Slot, _: &[&Slot]) -> bool {
    slot.outside_records
        && (slot.name.has("recent mru session")
            || slot.name.has("last") && slot.name.has("file dir directory folder path used search open opened"))
}

fn stamp(slot: &Slot, _: &[&Slot]) -> bool {
    let all = |fits: fn(&str) -> bool| {
        !slot.values.is_empty() && slot.values.iter().all(|value| fits(value.trim()) || value == "0")
    };
    let moved_with_clock = slot.changes.iter().any(|(old, new)| !old.is_empty() && is_clock_reading(new));
    let is_named = slot.name.has(STAMP);
    all(is_moment) && (is_named || moved_with_clock || slot.outside_records && all(is_clock_reading))
        || is_named && all(is_date) && (slot.outside_records || slot.changes.iter().any(|(old, _)| !old.is_empty()))
}

fn counter(slot: &Slot, _: &[&Slot]) -> bool {
    let is_mark = |value: &str| !is_prose(value) || slot.name.has("generator version");
    slot.outside_records
        && !slot.repeats
        && slot.name.has(COUNTER)
        && !slot.values.is_empty()
        && slot
            .values
            .iter()
            .all(|value| is_mark(value) && (value.contains(|c: char| c.is_ascii_digit()) || slot.name.has("generator")))
}

fn save_record(slot: &Slot, _: &[&Slot]) -> bool {
    slot.in_metadata
        && !slot.values.is_empty()
        && slot.values.iter().all(|value| is_numeric(value) || is_date(value.trim()) || is_random(value))
        || slot.in_metadata && slot.repeats && !slot.holds_prose && slot.name.has(COUNTER)
}

fn window_geometry(slot: &Slot, siblings: &[&Slot]) -> bool {
    let is_state =
        |other: &&Slot| !other.values.is_empty() && (other.name.has(VIEW_STATE) || other.name.has("window maximized"));
    slot.outside_records
        && slot.name.is_just("x y w h cx cy width height left top size pos position")
        && siblings.iter().any(is_state)
}

fn fresh_token(slot: &Slot, _: &[&Slot]) -> bool {
    // A digest of binary content is that content, and a reference is resolved elsewhere.
    slot.outside_records
        && !slot.repeats
        && slot.changes.iter().any(|(old, new)| is_random(old) && is_random(new) && !new.starts_with("sha256:"))
}

fn generated_id(place: &Place<'_>) -> bool {
    let is_id = super::keys::is_id_name(&place.names[0]) && place.names[0].0.len() == 1 && is_integer(place.after);
    is_random(place.after) && !place.after.starts_with("sha256:") || place.in_new_record && is_id
}

fn default_date(place: &Place<'_>) -> bool {
    let is_day_number = place.names[0].has("date day") && is_integer(place.after) && place.after.len() >= 5;
    (is_date(place.after) || is_day_number)
        && place.prompt.is_given()
        && !place.prompt.gives_a_date()
        && (place.in_new_record || place.edit_is_elsewhere && place.names[0].has(STAMP))
}

fn geometry(place: &Place<'_>) -> bool {
    let is_measure = |name: &Name| name.is_geometry() && !(name.is_just("pos") && is_integer(place.after));
    // A wrapper such as `<point val=…>` has the meaning in a parent's name.
    let named = place.names.iter().take(if place.names[0].is_just("val value v") { 3 } else { 1 }).any(is_measure);
    named
        && is_numeric(place.after)
        && place.edit_is_elsewhere
        && !place.prompt.cares_about_geometry()
        && !place.number_is_unplaced
}

fn revision(place: &Place<'_>) -> bool {
    let rose =
        place.before.parse::<u64>().ok().zip(place.after.parse::<u64>().ok()).is_some_and(|(old, new)| new > old);
    let name = &place.names[0];
    let is_not_about_order =
        place.prompt.is_given() && !place.prompt.names_a_place() && !place.prompt.asks_for_sorting();
    let counts_saves =
        name.has("revision rev version usn") || name.has("sequence") && is_not_about_order && !place.in_new_record;
    is_integer(place.after) && (counts_saves && (rose || place.in_new_record) || name.has("nonce seed"))
}

fn derived_number(place: &Place<'_>) -> bool {
    let is_colour = place.after.starts_with('#') || place.after.starts_with("rgb");
    let is_number_or_code = place.after.contains(|c: char| c.is_ascii_digit()) && !is_prose(place.after) && !is_colour;
    let is_choice = place.before.len() <= 1 && place.after.len() == 1;
    is_number_or_code
        && !is_choice
        && !place.in_record
        && !place.in_new_record
        && !place.before.is_empty()
        && place.edit_is_elsewhere
        && !place.number_is_unplaced
        && place.names.iter().all(|name| place.prompt.overlap(name) == 0)
}
