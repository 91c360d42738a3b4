//! Facts about each kind of place in a file, gathered from every known version of it.

use crate::draft::changes::{Edit, SlotKey, Sort, leaves_below, node_at, slot_of};
use crate::draft::evidence::calendar::before_day;
use crate::draft::evidence::looks::{Name, before_moment, is_prose};
use crate::draft::rules::Slot;
use crate::outline::{LINE_NODE, Node};
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

const SAMPLED_VALUES: usize = 64;
const METADATA: &str = "meta metadata history docinfo statistic statistics";

#[derive(Default)]
pub struct Survey(pub BTreeMap<SlotKey, Slot>);

fn namesakes(node: &Node) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    let named = node.children.iter().filter(|child| !child.is_field());
    named.for_each(|child| *counts.entry(child.name.as_str()).or_default() += 1);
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

/// Says which nodes are records, and remembers it, since every edit in a long list asks about the same ones.
#[derive(Default)]
pub struct Records(RefCell<HashMap<(*const Node, u64), bool>>);

impl Records {
    fn remembered(&self, key: (*const Node, u64), work: impl FnOnce() -> bool) -> bool {
        *self.0.borrow_mut().entry(key).or_insert_with(work)
    }

    pub fn has_namesake(&self, parent: &Node, node: &Node) -> bool {
        let has_two = || parent.children.iter().filter(|child| child.name == node.name).nth(1).is_some();
        !node.is_field() && self.remembered((parent, crate::pairing::hash_of(&node.name)), has_two)
    }

    /// How far down `nodes`, a chain from the root, the outermost record is.
    pub fn depth(&self, nodes: &[&Node]) -> Option<usize> {
        (1..nodes.len()).find(|&depth| {
            let node = nodes[depth];
            (node.name.ends_with("[]") || self.has_namesake(nodes[depth - 1], node))
                && !self.remembered((node, 0), || holds_list(node))
        })
    }
}

/// A line such as `Saved: 2026-01-02 10:11` as its start and the rest.
fn stamped(line: &Node) -> Option<(&str, &str)> {
    let text = line.text();
    let start = (line.name == LINE_NODE && text.len() < 120)
        .then(|| text.contains(':').then(|| before_moment(text)).flatten().or_else(|| before_day(text)))??;
    Some((start, text[start.len()..].trim_end_matches(|c: char| !c.is_ascii_digit() && c != 'Z')))
}

/// The kind of place of the last of `nodes`, a chain from the root. Lines that end in a time go by their starts.
pub fn key_of(nodes: &[&Node]) -> Option<SlotKey> {
    let [.., parent, node] = nodes else { return None };
    Some(
        stamped(node)
            .map_or_else(|| (parent.name.clone(), node.name.clone()), |(start, _)| (LINE_NODE.into(), start.into())),
    )
}

impl Survey {
    /// The first of `versions` is the seed's.
    pub fn new(versions: &[&Node]) -> Self {
        let mut survey = Self::default();
        // A list's only record is a record too, as the version that has two shows.
        let mut listed = HashSet::default();
        for list in versions.iter().flat_map(|root| root.walk()).filter(|node| node.children.len() > 1) {
            let twins = list.children.windows(2).filter(|pair| pair[0].name == pair[1].name && !pair[0].is_field());
            listed.extend(twins.map(|pair| (list.name.as_str(), pair[0].name.as_str())));
        }
        for (number, root) in versions.iter().enumerate() {
            survey.visit(root, &listed, false, false);
            survey.0.values_mut().filter(|_| number == 0).for_each(|slot| slot.seed_values = slot.values.len());
        }
        survey
    }

    /// Returns whether there is prose in or below `node`.
    fn visit(&mut self, node: &Node, listed: &HashSet<(&str, &str)>, in_record: bool, in_metadata: bool) -> bool {
        let counts = namesakes(node);
        let mut any_prose = is_prose(node.text());
        for child in &node.children {
            let repeats = child.name.ends_with("[]")
                || counts
                    .get(child.name.as_str())
                    .is_some_and(|count| *count > 1 || listed.contains(&(&node.name, &child.name)));
            let is_table = child.children.first().is_some_and(|row| row.name.ends_with("[]"));
            let is_metadata = !child.children.is_empty()
                && !repeats
                && !in_record
                && !is_table
                && Name::of(&child.name).has(METADATA);
            let holds_prose =
                self.visit(child, listed, in_record || repeats && !holds_list(child), in_metadata || is_metadata);
            let (key, line) = (key_of(&[node, child]).unwrap_or_default(), stamped(child));
            let name = || line.map_or_else(|| Name::of(&child.name), |(start, _)| Name(crate::text::words(start)));
            let slot =
                self.0.entry(key).or_insert_with(|| Slot { name: name(), is_line: line.is_some(), ..Slot::default() });
            slot.holds_prose |= holds_prose;
            slot.repeats |= repeats;
            slot.outside_records |= !in_record;
            slot.in_metadata |= in_metadata;
            slot.in_table |= in_record && node.name.ends_with("[]");
            if !child.value.is_null() && slot.values.len() < SAMPLED_VALUES {
                slot.values.push(line.map_or(child.text(), |(_, time)| time).into());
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
                let line = stamped(leaf);
                let key = line.map_or_else(|| slot_of(after, &path), |(start, _)| (LINE_NODE.into(), start.into()));
                let (changes, new) =
                    (&mut self.0.entry(key).or_default().changes, line.map_or(leaf.text(), |(_, time)| time));
                changes.extend((changes.len() < SAMPLED_VALUES).then(|| (old.into(), new.into())));
            }
        }
    }

    /// Every kind of place that one of `slots` can lie inside.
    pub fn around<'a>(&'a self, slots: impl Iterator<Item = &'a SlotKey>) -> BTreeSet<&'a SlotKey> {
        let mut holders: HashMap<&str, Vec<&SlotKey>> = HashMap::default();
        self.0.keys().for_each(|key| holders.entry(&key.1).or_default().push(key));
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(slots));
        while let Some(key) = pending.pop() {
            pending.extend(holders.remove(key.0.as_str()).into_iter().flatten().filter(|holder| found.insert(*holder)));
        }
        found
    }
}
