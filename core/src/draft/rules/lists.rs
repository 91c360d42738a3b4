//! Whether the order of a list counts.

/// The ids of a list's records.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ids {
    #[default]
    None,
    Random {
        are_sorted: Option<bool>,
    },
    /// Numbers that rise, and that no save renumbered.
    Rising,
}

#[derive(Default)]
pub struct ListFacts {
    /// It is a table of a database, an object that is keyed by ids, or a list that the format says so of.
    pub has_no_order: bool,
    pub is_shuffled: bool,
    pub has_wrong_attempt: bool,
    pub ids: Ids,
    /// Its members are text or shapes, or hold others of their kind.
    pub order_shows: bool,
    pub is_in_store: bool,
    /// It is an outermost list of records in an application's own store.
    pub is_stores_list: bool,
    pub is_pinned: bool,
    /// The prompt says where something goes in it.
    pub is_placed: bool,
    pub may_be_handwritten: bool,
    /// The demonstration added a member to it, or moved one.
    pub has_addition: bool,
    pub has_move: bool,
    /// Two members or more that the prompt does not name have moved, beside some other edit.
    pub has_unnamed_moves: bool,
    /// At the end it is in the order of one of its members' fields.
    pub is_sorted: bool,
}

pub fn sorted_by_id(facts: &ListFacts) -> bool {
    facts.ids == Ids::Random { are_sorted: Some(true) }
}

/// An application may save such records in the order in which a view last showed them.
pub fn storage_order(facts: &ListFacts) -> bool {
    let is_placed = facts.has_move || facts.has_addition;
    facts.ids != Ids::None && !facts.order_shows && !facts.may_be_handwritten && !is_placed
}

pub fn scrambled(facts: &ListFacts) -> bool {
    let is_the_applications = facts.is_in_store || matches!(facts.ids, Ids::Random { .. }) && !facts.may_be_handwritten;
    facts.has_unnamed_moves && !facts.is_sorted && !facts.order_shows && is_the_applications
}

pub fn store_order(facts: &ListFacts) -> bool {
    facts.is_stores_list && !facts.order_shows && !facts.has_move && !facts.is_placed
}
