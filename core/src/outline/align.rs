//! Pairs the children of two nodes.

use super::{LINE_NODE, Node};
use crate::pairing::Pairing;
use foldhash::HashMap;
use similar::{Algorithm, DiffOp};

/// Longer texts are paired by hash alone, since an exact alignment can cost the product of their lengths.
const ALIGNED_LINES: usize = 20_000;

pub fn pair_children(before: &Node, after: &Node, ordered: bool) -> Pairing {
    let all = || before.children.iter().chain(&after.children);
    if all().count() <= 2 * ALIGNED_LINES && all().all(|child| child.name == LINE_NODE && child.children.is_empty()) {
        return pair_lines(&before.children, &after.children);
    }
    let mut pairing = Pairing::new(&before.children, &after.children, ordered);
    // Children that are alone with their name on both sides are versions of each other.
    if pairing.added().next().is_some() {
        let name = |child: &Node| Some(child.name.clone()).filter(|name| !name.ends_with("[]"));
        link_alone(&mut pairing, &before.children, &after.children, name);
    }
    pairing
}

fn link_alone<K: std::hash::Hash + Eq>(
    pairing: &mut Pairing,
    before: &[Node],
    after: &[Node],
    key: impl Fn(&Node) -> Option<K>,
) {
    let places = |nodes: &[Node]| {
        let mut places: HashMap<K, Option<usize>> = HashMap::default();
        for (at, key) in nodes.iter().enumerate().filter_map(|(at, node)| Some((at, key(node)?))) {
            places.entry(key).and_modify(|place| *place = None).or_insert(Some(at));
        }
        places
    };
    let (old, new) = (places(before), places(after));
    for (old, new) in new.iter().filter_map(|(key, at)| Some(((*old.get(key)?)?, (*at)?))) {
        if pairing.forward[old].is_none() && pairing.backward[new].is_none() {
            (pairing.forward[old], pairing.backward[new]) = (Some(new), Some(old));
        }
    }
}

/// Lines repeat too much to be paired by content: they are aligned, and only a line that is one of a kind can move.
fn pair_lines(before: &[Node], after: &[Node]) -> Pairing {
    let mut pairing = Pairing { forward: vec![None; before.len()], backward: vec![None; after.len()] };
    let digests = |lines: &[Node]| lines.iter().map(|line| line.digest).collect::<Vec<_>>();
    let operations = similar::capture_diff_slices(Algorithm::Myers, &digests(before), &digests(after));
    let link = |pairing: &mut Pairing, operation: &DiffOp| {
        for (old, new) in operation.old_range().zip(operation.new_range()) {
            if pairing.forward[old].is_none() && pairing.backward[new].is_none() {
                (pairing.forward[old], pairing.backward[new]) = (Some(new), Some(old));
            }
        }
    };
    operations
        .iter()
        .filter(|operation| matches!(operation, DiffOp::Equal { .. }))
        .for_each(|operation| link(&mut pairing, operation));
    link_alone(&mut pairing, before, after, |line| Some(line.digest));
    let replaces_in_place = |operation: &&DiffOp| operation.old_range().len() == operation.new_range().len();
    operations.iter().filter(replaces_in_place).for_each(|operation| link(&mut pairing, operation));
    pairing
}
