//! Decides which lists of a file have an order that counts.

use super::context::Context;
use super::fields::Fields;
use super::survey::key_of;
use crate::draft::changes::{self, Edit, Sort, chain, node_at};
use crate::draft::evidence::looks::{Name, is_random};
use crate::draft::evidence::{Prompt, Vocabulary, choice_id};
use crate::draft::rules::{self, Class, Decided, Ids, ListFacts, Rule};
use crate::outline::{LINE_NODE, Node, TEXT_NODE};
use crate::paths::file_name;
use std::collections::{BTreeMap, BTreeSet};

/// By their names, whether the order of each list counts.
pub type Orders = BTreeMap<String, Decided<bool>>;

/// By their names, the lists whose order means nothing, each with the rule that says so.
pub type Unordered = BTreeMap<String, &'static Rule>;

fn order_shows(record: &Node) -> bool {
    let shows = |part: &Node| part.name == TEXT_NODE || part.name == record.name || Name::of(&part.name).is_geometry();
    !record.value.is_null() || record.children.iter().any(shows)
}

/// Whether the members of `list` are in the order of one of their values, rising or falling.
fn is_sorted(list: &Node, member: &str) -> bool {
    let members: Vec<&Node> = list.children.iter().filter(|child| child.name == member).collect();
    let by = |path: &[&str]| {
        let text = |node: &&Node| {
            path.iter().try_fold(*node, |here, name| here.child(name)).map(|leaf| leaf.text().to_lowercase())
        };
        let texts: Vec<String> = members.iter().filter_map(text).filter(|text| !text.is_empty()).collect();
        let numbers: Option<Vec<f64>> = texts.iter().map(|text| text.parse().ok()).collect();
        let is_in_order = numbers.map_or_else(
            || texts.is_sorted() || texts.iter().rev().is_sorted(),
            |own| own.is_sorted() || own.iter().rev().is_sorted(),
        );
        2 * texts.len() > members.len() && texts.first() != texts.last() && is_in_order
    };
    let fields = members.first().map_or(&[][..], |first| &first.children);
    by(&[])
        || fields.iter().take(64).any(|field| {
            by(&[&field.name]) || field.children.iter().take(16).any(|inner| by(&[&field.name, &inner.name]))
        })
}

/// The ids of the records in `list`, which is a node of a whole outline, and whether their order shows.
fn ids_in(list: &Node, fields: &Fields, renumbered: &BTreeSet<changes::SlotKey>) -> Option<(Ids, bool)> {
    let key = fields
        .rules
        .keys
        .iter()
        .find(|key| list.children.iter().filter(|child| child.name == key.record).nth(1).is_some())?;
    let records = || list.children.iter().filter(|child| child.name == key.record);
    let ids: Vec<&str> = records().filter_map(|record| record.child(&key.field)).map(Node::text).collect();
    let numbers: Option<Vec<u64>> = ids.iter().map(|id| id.parse().ok()).collect();
    let is_steady = !renumbered.contains(&(key.record.as_str().into(), key.field.as_str().into()));
    let ids = match numbers {
        // A few may be in order by chance, which says nothing either way.
        _ if ids.len() > 1 && ids.iter().all(|id| is_random(id)) => {
            Ids::Random { are_sorted: Some(ids.is_sorted()).filter(|are_sorted| !are_sorted || ids.len() > 3) }
        }
        Some(numbers) if numbers.len() > 2 && numbers.is_sorted() && is_steady => Ids::Rising,
        _ => return None,
    };
    Some((ids, records().any(order_shows)))
}

/// The id of the choice whether the order of a store's records counts.
pub fn order_choice(path: &str) -> String {
    choice_id("order", file_name(path))
}

/// Whether the prompt says where the member `at` of `list` goes: outright, or by naming a neighbour that is no
/// edit itself.
pub fn is_placed_by(prompt: &Prompt, list: &Node, at: usize, is_edited: impl Fn(usize) -> bool) -> bool {
    let member = &list.children[at];
    let fields: Vec<Name> = member.walk().take(200).map(|node| Name::of(&node.name)).collect();
    let own: Vec<&str> = member.leaves().take(200).map(Node::text).collect();
    let is_named = |other: usize| {
        let names = list.children.get(other).filter(|node| node.name == member.name).map(Node::naming_leaves);
        let mut texts = names.into_iter().flatten().map(Node::text);
        !is_edited(other) && texts.any(|text| text.len() >= 4 && !own.contains(&text) && prompt.spells(text))
    };
    prompt.speaks_beyond(Vocabulary::Placing, &fields) || at.checked_sub(1).is_some_and(is_named) || is_named(at + 1)
}

/// Whether some edit is of, or inside, the member `at` of the list that `edit` is in.
pub fn is_beside(edits: &[Edit], edit: &Edit, at: usize) -> bool {
    let path = [&edit.after[..edit.after.len() - 1], &[at]].concat();
    edits.iter().take(200).any(|other| other.sort != Sort::Removed && other.after.starts_with(&path))
}

/// The lists of records below `node` that are in no record themselves.
fn outermost_lists(node: &Node) -> Vec<&Node> {
    let mut records = node.children.iter().filter(|child| child.children.len() > 1);
    match records.next() {
        Some(first) if records.any(|other| other.name == first.name) => vec![node],
        _ => node.children.iter().flat_map(outermost_lists).collect(),
    }
}

fn list_of<'a>(root: &'a Node, edit: &Edit) -> &'a Node {
    node_at(root, &edit.after[..edit.after.len().saturating_sub(1)])
}

/// `others` are the outlines of the other right attempts and of the saves with no change.
pub fn orders(context: Context<'_>, fields: &Fields, [before, after]: [&Node; 2], others: [&[Node]; 2]) -> Orders {
    let plain = || ListFacts {
        has_wrong_attempt: !context.versions.wrongs.is_empty(),
        is_pinned: context.evidence.is_pinned(&order_choice(context.path)),
        is_in_store: context.class != Class::Document,
        may_be_handwritten: context.may_be_handwritten(),
        ..ListFacts::default()
    };
    let mut facts: BTreeMap<String, ListFacts> = BTreeMap::new();
    for name in &fields.orderless {
        facts.entry(name.clone()).or_insert_with(plain).has_no_order = true;
    }
    let changed = fields.whole_edits.iter().filter(|edit| edit.sort == Sort::Changed);
    let renumbered = changed.filter_map(|edit| key_of(&chain(&fields.whole[1], &edit.after))).collect();
    for list in fields.whole.iter().flat_map(Node::walk).filter(|node| node.children.len() > 1) {
        if let Some((ids, order_shows)) = ids_in(list, fields, &renumbered) {
            let own = facts.entry(list.name.to_string()).or_insert_with(plain);
            // Lists of one name are of one kind, so one that is not sorted speaks for all.
            own.ids = match (own.ids, ids) {
                (Ids::Random { are_sorted: Some(false) }, _)
                | (Ids::Random { .. }, Ids::Random { are_sorted: None }) => own.ids,
                _ => ids,
            };
            own.order_shows |= order_shows;
        }
    }

    for list in [before, after].into_iter().filter(|_| context.class == Class::Store).flat_map(outermost_lists) {
        let own = facts.entry(list.name.to_string()).or_insert_with(plain);
        own.is_stores_list = true;
        own.order_shows |= list.children.iter().filter(|child| !child.is_field()).any(order_shows);
    }

    let prompt = &context.evidence.prompt;
    let edits = changes::between(before, after, &fields.orderless);
    let mut unnamed_moves: BTreeMap<&str, usize> = BTreeMap::new();
    for edit in edits.iter().filter(|edit| matches!(edit.sort, Sort::Added | Sort::Moved)) {
        let (list, member) = (list_of(after, edit), node_at(after, &edit.after));
        let own = facts.entry(list.name.to_string()).or_insert_with(plain);
        own.has_addition |= edit.sort == Sort::Added && !member.is_field();
        if let Some(&at) = edit.after.last().filter(|_| own.is_stores_list && edits.len() <= changes::BULK) {
            own.is_placed |= is_placed_by(prompt, list, at, |other| is_beside(&edits, edit, other));
        }
        if edit.sort == Sort::Moved {
            own.is_sorted = if own.has_move { own.is_sorted } else { is_sorted(list, &member.name) };
            own.order_shows |= member.name == LINE_NODE;
            own.has_move = true;
            let count = unnamed_moves.entry(&list.name).or_default();
            *count += usize::from(
                *count < 2 && !member.leaves().take(50).any(|leaf| leaf.text().len() > 2 && prompt.gives(leaf.text())),
            );
        }
    }
    let has_other_edit = edits.iter().any(|edit| edit.sort != Sort::Moved);
    for (name, count) in unnamed_moves {
        facts.entry(name.to_owned()).and_modify(|own| own.has_unnamed_moves = count >= 2 && has_other_edit);
    }

    // An order that changes by itself means nothing. If the demonstration changed it too, only a plain save tells.
    for (is_resave, other) in (0..).zip(others).flat_map(|(at, all)| all.iter().map(move |other| (at == 1, other))) {
        for edit in changes::between(before, other, &fields.orderless).iter().filter(|edit| edit.sort == Sort::Moved) {
            let own = facts.entry(list_of(other, edit).name.to_string()).or_insert_with(plain);
            own.is_shuffled |= node_at(other, &edit.after).name != LINE_NODE && (is_resave || !own.has_move);
        }
    }
    facts.into_iter().map(|(name, own)| (name, rules::order_counts(&own))).collect()
}
