//! Facts about each kind of place in a file, gathered from every known version of it.

use super::edits::{Edit, Sort, chain, leaves_below, node_at};
use super::looks::{Name, is_prose};
use crate::outline::Node;
use crate::value::Text;
use foldhash::HashMap;
use std::collections::BTreeMap;

const SAMPLED_VALUES: usize = 64;
const METADATA: &str = "meta metadata history docinfo statistic statistics";

/// A parent's name and a child's.
pub type SlotKey = (Text, Text);

#[derive(Debug, Default)]
pub struct Slot {
    pub name: Name,
    pub values: Vec<Text>,
    /// Whether words that somebody wrote are in it or below it.
    pub holds_prose: bool,
    /// Whether it stands beside a namesake.
    pub repeats: bool,
    /// Whether it is ever outside the file's records, as a setting or a header is.
    pub outside_records: bool,
    pub in_metadata: bool,
    /// A column, or a field of a JSON record: the places where users keep data under names of their own.
    pub in_table: bool,
    /// The values that the demonstration put here, each with what it replaced.
    pub changes: Vec<(Text, Text)>,
}

#[derive(Default)]
pub struct Survey(pub BTreeMap<SlotKey, Slot>);

pub fn slot_of(root: &Node, path: &[usize]) -> SlotKey {
    match chain(root, path)[..] {
        [.., parent, node] => (parent.name.clone(), node.name.clone()),
        _ => SlotKey::default(),
    }
}

fn namesakes(node: &Node) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    node.children
        .iter()
        .filter(|child| !child.is_field())
        .for_each(|child| *counts.entry(child.name.as_str()).or_default() += 1);
    counts
}

/// Whether a long list of records is inside, which makes `node` a sheet or a layer rather than one record.
fn holds_list(node: &Node) -> bool {
    node.walk().filter(|inner| inner.children.len() >= 4).any(|inner| {
        let records = inner.children.iter().filter(|child| !child.children.is_empty());
        let mut counts: HashMap<&str, usize> = HashMap::default();
        records.into_iter().any(|record| *counts.entry(&record.name).and_modify(|count| *count += 1).or_insert(1) >= 4)
    })
}

pub fn is_record(parent: &Node, node: &Node) -> bool {
    let has_namesake = || parent.children.iter().filter(|child| child.name == node.name).nth(1).is_some();
    (node.name.ends_with("[]") || has_namesake()) && !holds_list(node)
}

impl Survey {
    pub fn new(versions: &[&Node]) -> Self {
        let mut survey = Self::default();
        for root in versions {
            survey.visit(root, false, false);
        }
        survey
    }

    /// Returns whether there is prose in or below `node`.
    fn visit(&mut self, node: &Node, in_record: bool, in_metadata: bool) -> bool {
        let counts = namesakes(node);
        let mut any_prose = is_prose(node.text());
        for child in &node.children {
            let repeats = child.name.ends_with("[]") || counts.get(child.name.as_str()).is_some_and(|count| *count > 1);
            let is_table = child.children.first().is_some_and(|row| row.name.ends_with("[]"));
            let is_metadata = !child.children.is_empty()
                && !repeats
                && !in_record
                && !is_table
                && Name::of(&child.name).has(METADATA);
            let holds_prose = self.visit(child, in_record || repeats && !holds_list(child), in_metadata || is_metadata);
            let slot = self
                .0
                .entry((node.name.clone(), child.name.clone()))
                .or_insert_with(|| Slot { name: Name::of(&child.name), ..Slot::default() });
            slot.holds_prose |= holds_prose;
            slot.repeats |= repeats;
            slot.outside_records |= !in_record;
            slot.in_metadata |= in_metadata;
            slot.in_table |= in_record && node.name.ends_with("[]");
            if !child.value.is_null() && slot.values.len() < SAMPLED_VALUES {
                slot.values.push(child.text().into());
            }
            any_prose |= holds_prose;
        }
        any_prose
    }

    pub fn note_changes(&mut self, before: &Node, after: &Node, edits: &[Edit]) {
        for edit in edits {
            let (old, leaves) = match edit.sort {
                Sort::Changed => {
                    (node_at(before, &edit.before).text(), vec![(edit.after.clone(), node_at(after, &edit.after))])
                }
                Sort::Added => ("", leaves_below(after, &edit.after)),
                Sort::Removed | Sort::Moved => continue,
            };
            for (path, leaf) in leaves {
                let changes = &mut self.0.entry(slot_of(after, &path)).or_default().changes;
                changes.extend((changes.len() < SAMPLED_VALUES).then(|| (old.into(), leaf.text().into())));
            }
        }
    }
}
