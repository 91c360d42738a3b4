//! A change between two documents, and the thing that it is a change of.

use super::address::{Area, Place};
use crate::value::Value;
use std::rc::Rc;

/// The aspects that say that something is there, where it stands among its neighbours, and in what order those are.
pub const PRESENCE: &str = "presence";
pub const PLACE: &str = "place";
pub const ORDER: &str = "order";
/// In a hold, every aspect of something new that has no hold of its own.
pub const ANY_ASPECT: &str = "*";
/// In a hold on a sheet, the cells that an attempt adds for its own formulas and rules to read.
pub const WORKING_CELLS: &str = "working cells";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Happening {
    Added,
    Removed,
    #[default]
    Kept,
}

/// Something that can be changed: a paragraph, a chart, a new column, the cells of an old one.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The same in every comparison with one seed and one end. That of something inside it starts with this and a `/`.
    pub key: String,
    /// Its `type` in the view, or a word such as `sheet`, `column`, `rows` or `cells`.
    pub kind: String,
    pub happening: Happening,
    /// The way to it for a person, as in `Weekly › column Profit`.
    pub words: String,
    /// In the seed's view if it was removed, and otherwise in the end's.
    pub pointer: String,
    /// What it is, if it came or went.
    pub summary: String,
    /// In a sheet, the cells that it covers.
    pub area: Option<Area>,
    /// Whether a text names it, by which it can be found in another place.
    pub has_label: bool,
}

/// One aspect of one site, which differs between the seed and the end.
#[derive(Clone, Debug)]
pub struct Change {
    pub id: String,
    pub site: Rc<Site>,
    pub aspect: String,
    /// Of the first cell or paragraph that has it.
    pub before: Value,
    pub after: Value,
    /// In a sheet: how many cells have it, the area around them, and the first few with their values.
    pub count: usize,
    pub area: Option<Area>,
    pub cells: Vec<(Place, Value, Value)>,
    /// Something new has it from its surroundings, so nobody need have chosen it.
    pub is_inherited: bool,
    /// It may have come about by itself, as rows or columns came, went or moved.
    pub follows: bool,
}

pub fn id_of(site: &Site, aspect: &str) -> String {
    format!("{} {aspect}", site.key)
}
