//! Finds the ids that an application hands out, and the places that refer to them.

use crate::draft::changes::SlotKey;
use crate::draft::evidence::Prompt;
use crate::draft::evidence::looks::{ID_WORDS, Name, is_integer, is_random};
use crate::outline::{Key, Node, Slots, references_in};
use std::collections::{BTreeMap, BTreeSet};

const NAME_WORDS: [&str; 5] = ["name", "title", "label", "summary", "subject"];

/// What a field's name says it is the id of: `supplier` for `supplier_id`.
fn subject(field: &str) -> String {
    Name::of(field)
        .0
        .into_iter()
        .filter(|word| !ID_WORDS.contains(&word.as_str()))
        .collect::<String>()
        .trim_end_matches("id")
        .to_owned()
}

fn speaks_of(field: &str, record: &str) -> bool {
    let (subject, record) = (subject(field), Name::of(record).0.concat());
    let record = record.trim_end_matches("ies").trim_end_matches('s');
    subject.len() >= 2
        && record.len() >= 2
        && (subject.starts_with(record)
            || record.starts_with(&subject)
            || record.len() >= 4 && subject.ends_with(record))
}

/// The values in one kind of place, for each version of the file.
type Column<'a> = Vec<Vec<&'a str>>;

fn values<'a>(column: &Column<'a>) -> impl Iterator<Item = &'a str> {
    column.iter().flatten().copied()
}

/// `ignored` places neither hold ids nor refer to them, and a place that `is_content` holds no ids of the application's.
pub fn find(
    versions: &[&Node],
    ignored: &Slots,
    is_content: &dyn Fn(&SlotKey) -> bool,
    is_database: bool,
    prompt: &Prompt,
) -> Vec<Key> {
    let mut columns: BTreeMap<SlotKey, Column<'_>> = BTreeMap::new();
    // The records that each record type is ever found inside of.
    let mut nesting: BTreeSet<(&str, &str)> = BTreeSet::new();
    for (version, root) in versions.iter().enumerate() {
        let mut pending = vec![(*root, "", "")];
        while let Some((node, parent, grandparent)) = pending.pop() {
            nesting.extend([(node.name.as_str(), parent), (node.name.as_str(), grandparent)]);
            for child in node.children.iter().filter(|child| !ignored.contains(&node.name, &child.name)) {
                if !child.value.is_null() && child.text().len() < 400 {
                    columns
                        .entry((node.name.clone(), child.name.clone()))
                        .or_insert_with(|| vec![Vec::new(); versions.len()])[version]
                        .push(child.text());
                }
                pending.extend((!child.children.is_empty()).then_some((child, node.name.as_str(), parent)));
            }
        }
    }

    let is_candidate = |(record, field): &SlotKey, column: &Column<'_>| {
        let name = Name::of(field);
        if !name.is_id() || name.has("ref idref parent father") {
            return false;
        }
        let distinct = column.iter().all(|ids| ids.iter().collect::<BTreeSet<_>>().len() == ids.len());
        let generated = values(column).filter(|id| id.ends_with(|c: char| c.is_ascii_digit()) || is_random(id)).count();
        let is_own = subject(field).len() <= 1
            || speaks_of(field, record)
            || !columns.keys().any(|(other, _)| other != record && speaks_of(field, other));
        is_own && distinct && 2 * generated >= values(column).count() && !values(column).any(|id| prompt.names_id(id))
    };
    let mut candidates: Vec<(&SlotKey, BTreeSet<&str>)> = columns
        .iter()
        .filter(|(slot, column)| is_candidate(slot, column) && !is_content(slot))
        .map(|(slot, column)| (slot, values(column).collect()))
        .collect();
    // Of two candidates with the same ids, the plainer name is the key and the other refers to it.
    candidates.sort_by_key(|((record, field), ids)| {
        (subject(field).len() > 1 && !speaks_of(field, record), std::cmp::Reverse(ids.len()))
    });

    let mut keys: Vec<Key> = Vec::new();
    for ((record, field), ids) in &candidates {
        if keys.iter().any(|key| key.references.contains(record, field) || key.record == record.as_str()) {
            continue;
        }
        let (mut references, are_numbers) = (Slots::default(), ids.iter().all(|id| is_integer(id)));
        for ((holder, name), column) in columns.iter().filter(|(slot, _)| (&slot.0, &slot.1) != (record, field)) {
            let refers = if are_numbers {
                let named = Name::of(name);
                let is_kin = named.has("parent father child children")
                    && (holder == record
                        || columns
                            .keys()
                            .any(|(other, own)| other == holder && own == field && subject(field).len() > 1));
                let is_stray_id = named.is_id()
                    && subject(name).len() > 1
                    && !columns.keys().any(|(other, _)| {
                        other != holder && speaks_of(name, other) && candidates.iter().any(|c| c.0.0 == *other)
                    });
                let says_so = speaks_of(name, record) && holder != record
                    || is_kin
                    || is_stray_id && nesting.contains(&(holder.as_str(), record.as_str()));
                let mut set =
                    values(column).filter(|value| !matches!(*value, "0" | "-1") || ids.contains(value)).peekable();
                says_so && set.peek().is_some() && set.all(|value| ids.contains(value))
            } else {
                values(column).any(|value| {
                    references_in(value)
                        .any(|id| ids.contains(id) && !is_integer(id) && id.contains(|c: char| c.is_ascii_digit()))
                })
            };
            if refers {
                references.insert(holder, name);
            }
        }
        // A row keeps its id for life, and may have nothing else to tell it by.
        if !is_database || !references.is_empty() {
            let names = if references.is_empty() { Vec::new() } else { name_paths(versions, record) };
            let twins_alike = !is_database && !names.is_empty();
            keys.push(Key { record: record.to_string(), field: field.to_string(), names, references, twins_alike });
        }
    }
    keys
}

fn name_paths(versions: &[&Node], record: &str) -> Vec<Vec<String>> {
    let mut found = BTreeSet::new();
    let rank = |leaf: &Node| {
        NAME_WORDS.iter().position(|word| Name::of(&leaf.name).is_just(word)).filter(|_| !leaf.value.is_null())
    };
    for node in versions.iter().flat_map(|root| root.walk()).filter(|node| node.name == record).take(1_000) {
        for child in &node.children {
            found.extend(rank(child).map(|rank| (1, rank, vec![child.name.to_string()])));
            let inner = child.children.iter().filter(|_| child.name != record && !child.name.ends_with("[]"));
            found.extend(
                inner.filter_map(|leaf| Some((2, rank(leaf)?, vec![child.name.to_string(), leaf.name.to_string()]))),
            );
        }
    }
    let nearest = found.first().map(|(depth, ..)| *depth);
    found.into_iter().filter(|(depth, ..)| Some(*depth) == nearest).map(|(.., path)| path).take(4).collect()
}
