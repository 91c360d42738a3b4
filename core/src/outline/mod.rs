//! Outlines: every view, whatever its shape, as one kind of tree with the ways of saving it taken out.
//!
//! The checks `unchanged` and `record_count` compare outlines. How one is made is stored in the check as [`Rules`], so
//! grading never asks what looks like noise. What this module does with given rules is part of the task format.

mod align;
mod build;
mod matching;
mod normalize;
mod rules;
mod stored;

pub use align::pair_children;
pub use build::Origin;
pub(crate) use build::follow;
pub use matching::{Query, first_difference, matches};
pub use normalize::references_in;
pub use rules::{Key, Rules, Slots};

use crate::fold::Pattern;
use crate::pairing::{Member, hash_of};
use crate::pointer::identifying_rank;
use crate::text::shorten;
use crate::value::{Text, Value};
use xxhash_rust::xxh3::Xxh3;

/// The name of character data that stands beside elements.
/// The key of a sheet's cells.
pub const CELLS: &str = "cells";
pub const TEXT_NODE: &str = "#text";
pub const LINE_NODE: &str = "line";
/// A comment, or whatever else a view has no place for.
pub const RESIDUE_NODE: &str = "#residue";
/// The list of a database's columns, indexes, views and triggers. No table can have this name.
pub const SCHEMA_NODE: &str = "sqlite_schema";

/// An element, object, row, group or line; or, named `@name`, one of its fields.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: Text,
    /// Null if it has none.
    pub value: Value,
    /// Fields first, by name.
    pub children: Vec<Node>,
    /// Of the name, the value and the children in order. Set by [`Node::seal`].
    pub digest: u128,
    pub origin: Origin,
    pub tolerances: Option<Box<Tolerances>>,
}

/// How a node of an expected outline may differ from the one that is found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tolerances {
    pub optional: bool,
    /// It may be there any number of times.
    pub repeats: bool,
    /// It may stand anywhere among its siblings.
    pub floats: bool,
    pub any_value: bool,
    pub other_values: Vec<Value>,
    /// Any text that fits will do.
    pub pattern: Option<Pattern>,
    /// Any number this near to its value will do.
    pub tolerance: Option<f64>,
    /// Its children may come in any order.
    pub unordered: bool,
    /// It may have more children, in any order.
    pub open: bool,
    /// Only its digest is stored, and its value is a label.
    pub digest_only: bool,
}

impl Node {
    pub fn new(name: impl Into<Text>, value: Value, children: Vec<Node>) -> Self {
        Self { name: name.into(), value, children, ..Self::default() }
    }

    pub fn is_field(&self) -> bool {
        self.name.starts_with('@')
    }

    pub fn text(&self) -> &str {
        self.value.spelling().unwrap_or_default()
    }

    pub fn child(&self, name: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn allow(&mut self) -> &mut Tolerances {
        self.tolerances.get_or_insert_default()
    }

    pub fn allows(&self, what: impl Fn(&Tolerances) -> bool) -> bool {
        self.tolerances.as_deref().is_some_and(what)
    }

    /// This node and all below it, in document order.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children.iter().rev())))
    }

    /// The nodes here and below that have a value.
    pub fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.walk().filter(|node| !node.value.is_null())
    }

    /// Computes every digest, bottom up.
    pub fn seal(&mut self) {
        self.children.iter_mut().for_each(Node::seal);
        self.seal_alone();
    }

    fn seal_alone(&mut self) {
        if self.allows(|tolerances| tolerances.digest_only) {
            return;
        }
        let own = xxhash_rust::xxh3::xxh3_128(self.name.as_bytes())
            ^ crate::fingerprint::fingerprint(&self.value).rotate_left(1);
        self.digest = if self.children.is_empty() {
            own
        } else {
            let mut hasher = Xxh3::new();
            self.children
                .iter()
                .map(|child| child.digest)
                .chain([own])
                .for_each(|part| hasher.update(&part.to_le_bytes()));
            hasher.digest128()
        };
    }

    /// The leaf that names this record, best first: `@name`, `title`, or such a field of its `data`.
    pub fn naming_leaves(&self) -> Vec<&Node> {
        let mut found: Vec<&Node> = self
            .children
            .iter()
            .filter(|child| !child.value.is_null() && identifying_rank(&child.name).is_some())
            .collect();
        found.sort_by_key(|leaf| identifying_rank(&leaf.name));
        found
    }

    fn plain_name(&self) -> &str {
        match self.name.as_str() {
            RESIDUE_NODE => "the remark",
            "file[]" => "entry",
            name => name.trim_start_matches('@').trim_end_matches("[]"),
        }
    }

    /// What tells it from its namesakes, for a person: its text, its name, or a few of its fields, the wordy first.
    pub fn summary(&self) -> String {
        let quoted = |node: &Node| format!("\"{}\"", shorten(node.text(), 60));
        let own = Some(self).filter(|own| !own.value.is_null());
        if let Some(telling) = own
            .or(self.naming_leaves().first().copied())
            .or_else(|| self.child("@subject"))
            .or_else(|| self.child("@text"))
        {
            let is_number = !telling.text().contains(char::is_alphabetic);
            if !is_number || self.children.is_empty() {
                return quoted(telling);
            }
        }
        let mut fields: Vec<&Node> = self.children.iter().flat_map(Node::leaves).take(40).collect();
        fields.sort_by_key(|leaf| !leaf.text().contains(char::is_alphabetic) || leaf.text().contains(';'));
        let fields: Vec<String> =
            fields.iter().take(3).map(|leaf| format!("{}={}", leaf.plain_name(), shorten(leaf.text(), 40))).collect();
        let fields = (!fields.is_empty()).then(|| format!("({})", fields.join(", ")));
        own.map(quoted).into_iter().chain(fields).collect::<Vec<_>>().join(" ")
    }

    /// A few words by which a person would know it.
    pub fn label(&self) -> String {
        let summary =
            if self.allows(|tolerances| tolerances.digest_only) { self.text().to_owned() } else { self.summary() };
        format!("{} {summary}", self.plain_name()).trim_end().to_owned()
    }
}

impl Member for Node {
    fn content(&self) -> u128 {
        self.digest
    }

    fn kind(&self) -> u64 {
        hash_of(&self.name)
    }

    fn identities(&self) -> Vec<u64> {
        self.naming_leaves().into_iter().map(|leaf| hash_of((&self.name, leaf.digest))).collect()
    }

    fn features(&self) -> Vec<u64> {
        let words = self.text().split_whitespace().map(hash_of);
        // Fields a level down count too, since records often keep theirs in one inner object.
        let inner =
            self.children.iter().filter(|_| self.children.len() <= 4).flat_map(|child| &child.children).take(64);
        self.children.iter().chain(inner).map(|child| child.digest as u64).chain(words).collect()
    }
}
