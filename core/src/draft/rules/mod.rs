//! Every guess that a draft makes, in one ordered list.
//!
//! A rule decides one of six questions from facts that the next stage gathers, and the first that holds has the word.
//! Evidence comes first, then what the format says, then general signs. No rule knows an application, and none that
//! loosens a check reads the prompt's words. `readers/src/tests/examples` has an example of each.

mod fields;
mod files;
mod lists;
mod office;
mod scope;
mod values;

pub use fields::{FieldFacts, Slot, UNSEEN_NOISE};
pub use files::{FileFacts, is_scratch, is_sidecar_of};
pub use lists::{Ids, ListFacts};
pub use office::{OfficeFacts, WITH_A_LIST};
pub use scope::{ScopeFacts, is_preference};
pub use values::{OtherEnds, ValueFacts};

/// What a file is to a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Document,
    /// The user's records, in the application's own folder.
    Store,
    Settings,
    /// Not known to be the application's.
    Stray,
    /// Neither checked nor guarded.
    Aside,
}

/// What a change to a value or a record is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Meant,
    /// Right attempts have it as it was before or as it is after.
    Incidental,
    /// Right attempts may have anything here.
    MadeUp,
    /// Right attempts may have any number of these.
    Repeated,
}

enum Test {
    File(Class, fn(&FileFacts<'_>) -> bool),
    /// Whether a kind of place counts, wherever in its file it is.
    Field(bool, fn(&FieldFacts<'_>) -> bool),
    /// Whether a list's order counts.
    List(bool, fn(&ListFacts) -> bool),
    Value(Intent, fn(&ValueFacts<'_>) -> bool),
    /// How closely a change in an office document is held.
    Office(Hold, fn(&OfficeFacts<'_>) -> bool),
    /// Whether a meant change is part of the task.
    Scope(bool, fn(&ScopeFacts<'_>) -> bool),
}

pub struct Rule {
    pub name: &'static str,
    pub reason: &'static str,
    /// Whether it leaves no doubt, so that the author is not asked.
    pub is_sure: bool,
    test: Test,
}

const fn rule(name: &'static str, reason: &'static str, test: Test) -> Rule {
    Rule { name, reason, is_sure: false, test }
}

const fn sure(name: &'static str, reason: &'static str, test: Test) -> Rule {
    Rule { name, reason, is_sure: true, test }
}

use crate::office::Hold;
use Class::{Aside, Document, Settings, Store, Stray};
use Intent::{Incidental, MadeUp, Meant, Repeated};
use Test::{Field, File, List, Office, Scope, Value};
const COUNTS: bool = true;
const IS_FREE: bool = false;

#[rustfmt::skip]
pub static RULES: &[Rule] = &[
    // What is a file?
    sure("shared_desktop", "the desktop keeps it for every application", File(Aside, files::shared_desktop)),
    rule("named_file", "the prompt or the author names it", File(Document, files::named_file)),
    sure("lock_file", "it exists only while the application runs", File(Aside, files::lock_file)),
    rule("backup", "a copy that the application keeps by itself", File(Aside, files::backup)),
    rule("log_file", "the application's diary of its own work", File(Aside, files::log_file)),
    rule("housekeeping", "telemetry, crash reports, or data that a browser keeps for itself", File(Aside, files::housekeeping)),
    sure("index_file", "the application's index of the file that it is named after", File(Aside, files::index_file)),
    rule("document", "a visible file is the user's, whatever its name and whoever wrote it", File(Document, files::document)),
    rule("record_format", "its format is one that holds the user's records", File(Store, files::record_format)),
    rule("hidden_document", "a hidden file among the user's, which the demonstration left alone or unpacked", File(Document, files::hidden_document)),
    rule("settings", "its format, its name or its place is that of settings", File(Settings, files::settings)),
    rule("store", "the user's records, in the application's own folder", File(Store, files::store)),
    rule("stray", "it is not known to be the application's", File(Stray, |_| true)),

    // Does a kind of place count?
    rule("pinned_field", "the author pinned it", Field(COUNTS, |facts| facts.is_pinned)),
    rule("telling_field", "it tells a wrong attempt from the end", Field(COUNTS, fields::telling_field)),
    rule("asked_field", "the prompt gives its new value, or names it", Field(COUNTS, |facts| facts.is_asked_for)),
    rule("looked_up_field", "its new value stands in the seed, or is a time that no clock gave", Field(COUNTS, fields::looked_up_field)),
    rule("holds_content", "something that counts is inside it", Field(COUNTS, |facts| facts.holds_content)),
    rule("bookkeeping", "the format says that the application keeps it for itself", Field(IS_FREE, fields::bookkeeping)),
    rule("stamped_line", "a line with a time that the application writes when it saves", Field(IS_FREE, fields::stamped_line)),
    rule("format_field", "the format says that it is the user's", Field(COUNTS, |facts| facts.nature.is_some())),
    sure("resaved_field", "a save with no change rewrites it", Field(IS_FREE, fields::resaved_field)),
    sure("unsteady_field", "it differs between two right attempts", Field(IS_FREE, fields::unsteady_field)),
    rule("outer_field", "a group, a table or a root may hold anything, whatever it is called", Field(COUNTS, fields::outer_field)),
    sure("preview", "a picture or cache that is made from the content", Field(IS_FREE, fields::preview)),
    rule("view_state", "where the cursor, the zoom or the window was", Field(IS_FREE, fields::view_state)),
    rule("saved_layout", "the window's layout, as an opaque string", Field(IS_FREE, fields::saved_layout)),
    rule("recent_list", "a list of what was lately opened or searched for", Field(IS_FREE, fields::recent_list)),
    rule("stamp", "a time that the application writes when it saves", Field(IS_FREE, fields::stamp)),
    rule("counter", "a count or version that the application keeps", Field(IS_FREE, fields::counter)),
    rule("save_record", "the file's own record of how it was saved", Field(IS_FREE, fields::save_record)),
    rule("window_geometry", "a size or position kept beside other view state", Field(IS_FREE, fields::window_geometry)),
    rule("fresh_token", "a random value that a save replaces", Field(IS_FREE, fields::fresh_token)),
    sure("cached_result", "a formula's result follows from its inputs", Field(IS_FREE, |facts| facts.is_cached_result)),
    rule("record_id", "an id that the application hands out or renumbers", Field(IS_FREE, |facts| facts.is_key)),
    rule("field", "nothing says that it is the application's", Field(COUNTS, |_| true)),

    // Does a list's order count?
    sure("unordered_format", "the format gives the list no order", List(IS_FREE, |facts| facts.has_no_order)),
    sure("shuffled", "another right attempt, or a save with no change, has it in another order", List(IS_FREE, |facts| facts.is_shuffled)),
    rule("telling_order", "a wrong attempt may differ from the end only in its order", List(COUNTS, |facts| facts.has_wrong_attempt)),
    rule("pinned_order", "the author pinned it", List(COUNTS, |facts| facts.is_pinned)),
    rule("sorted_by_id", "the records are stored by their random ids", List(IS_FREE, lists::sorted_by_id)),
    rule("storage_order", "records with ids, whose order does not show and which the demonstration did not place", List(IS_FREE, lists::storage_order)),
    rule("scrambled", "the save put records that the prompt does not name into no order", List(IS_FREE, lists::scrambled)),
    rule("store_order", "an application shows the records of its store in an order of its own", List(IS_FREE, lists::store_order)),
    rule("order", "the order of a list counts", List(COUNTS, |_| true)),

    // What is a change?
    sure("holder", "it only holds the records or settings that were added", Value(Incidental, |facts| facts.is_holder)),
    sure("empty_container", "an empty twin or a copy of a container that was already there", Value(Repeated, values::empty_container)),
    sure("resave", "a save with no change does the same", Value(Incidental, values::resave)),
    rule("second_attempt", "another right attempt did not make this change", Value(Incidental, values::second_attempt)),
    sure("varies", "a number, a time or an id that differs between two right attempts", Value(MadeUp, values::varies)),
    rule("blank_line", "spacing around the edit", Value(Incidental, values::blank_line)),
    sure("follows_edit", "it refers to a record whose name or content the edit changed", Value(Incidental, |facts| facts.only_follows)),
    rule("tally", "a count outside the records that went up or down with their number", Value(Incidental, values::tally)),
    rule("given", "the prompt gives its value", Value(Meant, |facts| facts.is_given)),
    rule("record", "a record came, went or moved", Value(Meant, values::record)),
    rule("content", "the format says that it is the user's", Value(Meant, values::content)),
    rule("looked_up", "the value stands in the seed, so it was looked up or copied", Value(Meant, values::looked_up)),
    rule("named_value", "the prompt names its field, or a wrong attempt may differ in it", Value(Meant, values::named_value)),
    rule("clock_reading", "the time of the edit, to the second", Value(MadeUp, values::clock_reading)),
    rule("generated_id", "an id that the application handed out", Value(MadeUp, values::generated_id)),
    rule("default_date", "the day of the edit, which the prompt does not ask for", Value(MadeUp, values::default_date)),
    rule("geometry", "a size or position that follows from the text, or from where the pointer was", Value(MadeUp, values::geometry)),
    rule("revision", "a number that rises, or is drawn anew, with each save", Value(MadeUp, values::revision)),
    rule("derived_number", "a number outside the records that went up by a step", Value(MadeUp, values::derived_number)),
    rule("rewritten_alike", "the same number was reset in several records of a store", Value(Incidental, values::rewritten_alike)),
    rule("edit", "nothing shows that the application made it up", Value(Meant, |_| true)),

    // How closely is a change in an office document held?
    sure("resaved_change", "a save with no change does the same", Office(Hold::Either, |facts| facts.is_resaved)),
    rule("telling_aspect", "it tells a wrong attempt from the end", Office(Hold::Exact, |facts| facts.differs_in_wrong)),
    rule("saved_again", "a picture or a sound that differs only as much as encoding it again would", Office(Hold::Either, |facts| facts.is_saved_again && !facts.is_all_there_is)),
    rule("named_hue", "the prompt gives its colour only by an everyday name", Office(Hold::Hue, |facts| facts.is_named_hue)),
    rule("named_kind", "the prompt gives its number format only by its kind", Office(Hold::Kind, |facts| facts.is_named_kind)),
    rule("asked_way", "the prompt asks for this way, which can be set up in several", Office(Hold::Present, office::asked_way)),
    rule("asked_aspect", "the prompt speaks of it, or gives its value or its place", Office(Hold::Exact, |facts| facts.is_asked)),
    rule("shown_content", "it is what the document says or shows", Office(Hold::Exact, office::shown_content)),
    rule("only_aspect", "nothing else was changed that the task could be about", Office(Hold::Exact, |facts| facts.is_all_there_is)),
    rule("recipe", "it is only the way in which a result was made", Office(Hold::Free, office::recipe)),
    rule("new_placement", "something new is found by its label, wherever it stands", Office(Hold::Free, office::new_placement)),
    rule("comes_along", "it comes with another change, as a column's width does with its numbers", Office(Hold::Free, |facts| facts.has_cause)),
    rule("usual_look", "something new has it from its neighbours or from the application", Office(Hold::Free, office::usual_look)),
    rule("chosen_look", "nothing shows that it came about by itself", Office(Hold::Exact, |_| true)),

    // Is a meant change part of the task?
    sure("not_repeated", "another right attempt left this file as it was", Scope(IS_FREE, |facts| facts.is_untouched_by_another)),
    rule("made_from_edit", "a binary file that is named after the edited document, and so is made from it", Scope(IS_FREE, scope::made_from_edit)),
    rule("users_work", "a change to a document, or to records of a known format, is part of the task", Scope(COUNTS, scope::users_work)),
    rule("telling_change", "it tells a wrong attempt from the end", Scope(COUNTS, scope::telling_change)),
    rule("working_state", "what the application remembers of its session, its dialogs or its searches", Scope(IS_FREE, scope::working_state)),
    rule("asked_value", "it holds a value of the prompt that nothing else accounts for", Scope(COUNTS, scope::asked_value)),
    rule("asked_name", "the prompt names it", Scope(COUNTS, scope::asked_name)),
    rule("remembered_value", "a path, an id or an opaque value that the application remembers", Scope(IS_FREE, scope::remembered_value)),
    rule("flipped_switch", "a switch among the settings does not flip by itself", Scope(COUNTS, scope::flipped_switch)),
    rule("beside_edit", "it was changed in the same place as something that the prompt asks for", Scope(COUNTS, scope::beside_edit)),
    rule("only_change", "nothing else was changed that the task could be about", Scope(COUNTS, scope::only_change)),
    rule("side_effect", "the prompt is about something else, and the application wrote this by itself", Scope(IS_FREE, |_| true)),
];

/// An answer, with the rule that gave it.
#[derive(Clone, Copy)]
pub struct Decided<T> {
    pub rule: &'static Rule,
    pub answer: T,
}

macro_rules! questions {
    ($($name:ident($facts:ty) -> $answer:ty: $test:ident;)*) => {$(
        pub fn $name(facts: &$facts) -> Decided<$answer> {
            let decided = RULES.iter().find_map(|rule| match rule.test {
                Test::$test(answer, holds) if holds(facts) => Some(Decided { rule, answer }),
                _ => None,
            });
            decided.expect("the last rule of each question always holds")
        }
    )*};
}

questions! {
    class_of(FileFacts<'_>) -> Class: File;
    field_counts(FieldFacts<'_>) -> bool: Field;
    order_counts(ListFacts) -> bool: List;
    intent_of(ValueFacts<'_>) -> Intent: Value;
    hold_on(OfficeFacts<'_>) -> Hold: Office;
    is_in_scope(ScopeFacts<'_>) -> bool: Scope;
}

impl Rule {
    /// Whether it decided a change in a document only because no other rule did.
    pub fn is_last_resort(&self) -> bool {
        RULES.iter().rfind(|rule| matches!(rule.test, Office(..))).is_some_and(|last| last.name == self.name)
    }

    /// "name: reason"
    pub fn explanation(&self) -> String {
        format!("{}: {}", self.name, self.reason)
    }
}
