//! How a check turns a view into an outline. All of it is data in the task file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Kinds of place, each known by the name of a node and of its parent, wherever in the tree that is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slots(BTreeMap<String, BTreeSet<String>>);

impl Slots {
    pub fn contains(&self, parent: &str, name: &str) -> bool {
        self.0.get(parent).is_some_and(|names| names.contains(name))
    }

    pub fn insert(&mut self, parent: &str, name: &str) {
        self.0.entry(parent.to_owned()).or_default().insert(name.to_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Elements that are named by an attribute: `<property name="x">` becomes `property[x]`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub named_by: BTreeMap<String, String>,
    /// Objects whose keys are ids. Each becomes a list of records with a field `@key`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub keyed: BTreeSet<String>,
    /// Elements whose text is joined, however it is split into runs.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub prose: BTreeSet<String>,
    /// Runs that mean nothing when they have no attribute, or no text.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub plain_runs: BTreeSet<String>,
    /// Containers that are as good as absent when they hold nothing.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub drop_empty: BTreeSet<String>,
    /// Entries of a key and a value, by the name of the value. One whose value is empty is as good as absent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub drop_blank: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Slots::is_empty")]
    pub ignore: Slots,
    /// Anything with one of these words in its name is ignored too, unless `keep` lists it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub ignore_words: BTreeSet<String>,
    #[serde(skip_serializing_if = "Slots::is_empty")]
    pub keep: Slots,
    /// A field that is ignored wherever the other one stands beside it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignore_beside: BTreeMap<String, String>,
    /// Lines that start with one of these.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub ignore_lines: BTreeSet<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Key>,
    /// Whether the file's residue, such as its comments, is part of the outline.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub residue: bool,
    /// Whether spaces at the end of an element's text are dropped.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trim: bool,
}

/// An id that the application hands out. The outline drops it, and spells each reference to it as the record's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    pub record: String,
    pub field: String,
    /// Paths from a record to its name; the first that leads somewhere counts. Without one, a digest stands for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Slots::is_empty")]
    pub references: Slots,
    /// Whether records that differ in nothing but this id go by one name, so that it is the same to refer to either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub twins_alike: bool,
}

impl Key {
    /// Whether the field `name` of a `parent` is this id, or refers to it.
    pub fn covers(&self, parent: &str, name: &str) -> bool {
        self.references.contains(parent, name) || self.record == parent && self.field == name
    }
}
