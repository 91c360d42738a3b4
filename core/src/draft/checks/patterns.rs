//! Nodes that name only what matters of a record, so that a check finds it whatever else was done.

use crate::draft::changes::{Sort, chain, leaves_below, node_mut};
use crate::draft::choices::EditPlan;
use crate::draft::evidence::looks::{Name, is_integer, is_numeric};
use crate::draft::meaning::{Judged, Tree};
use crate::outline::{Node, Query};
use crate::value::Value;

/// Lets the node at `path` have any value, and be absent if that is all it has.
pub fn loosen(root: &mut Node, path: &[usize]) {
    let node = node_mut(root, path);
    let is_leaf = node.children.is_empty();
    let tolerances = node.allow();
    (tolerances.any_value, tolerances.optional) = (true, tolerances.optional || is_leaf);
}

/// `node`, which `judged` added, without the values that are free and the additions that are edits by themselves.
pub fn of_addition(judged: &Judged, plan: &EditPlan, node: &Node) -> Node {
    fn what_matters(node: &Node) -> Node {
        let kept =
            node.children.iter().filter(|child| !child.allows(|tolerances| tolerances.optional)).map(what_matters);
        let value = if node.allows(|tolerances| tolerances.any_value) { Value::Null } else { node.value.clone() };
        let mut own = Node::new(node.name.clone(), value, kept.collect());
        let others = node.tolerances.iter().flat_map(|tolerances| &tolerances.other_values);
        others.for_each(|other| own.allow().other_values.push(other.clone()));
        own
    }
    let (mut loose, depth) = (node.clone(), judged.edit.after.len());
    plan.free.iter().for_each(|path| loosen(&mut loose, &path[depth..]));
    judged.inner.iter().for_each(|path| node_mut(&mut loose, &path[depth..]).allow().optional = true);
    for (path, value) in &judged.alternatives {
        node_mut(&mut loose, &path[depth..]).allow().other_values.push(value.clone());
    }
    what_matters(&loose)
}

/// The fewest steady values of `node` that tell it from its namesakes; `None` if none do. `path` is its place in the
/// end's outline, where the values that the demonstration touched are not steady.
pub fn distinguish(tree: &Tree, parent: &Node, node: &Node, path: &[usize]) -> Option<Vec<Node>> {
    let others: Vec<&Node> =
        parent.children.iter().filter(|other| other.name == node.name && !std::ptr::eq(*other, node)).collect();
    if others.is_empty() {
        return Some(Vec::new());
    }
    let touched = tree
        .edits
        .iter()
        .filter(|judged| judged.edit.sort != Sort::Removed && judged.edit.sort != Sort::Moved)
        .map(|judged| &judged.edit.after);
    let touched: Vec<_> = touched
        .chain(tree.outlines.other_ends.iter().flat_map(|(_, edits)| edits).map(|edit| &edit.before))
        .filter(|own| !path.is_empty() && own.starts_with(path) && own.len() > path.len())
        .collect();
    let mut candidates: Vec<(usize, Node)> = Vec::new();
    for (own, leaf) in leaves_below(node, &[]).into_iter().filter(|(own, _)| (1..=4).contains(&own.len())).take(200) {
        let is_touched = touched.iter().any(|edited| own.starts_with(&edited[path.len()..]));
        let wrap = |inner: Node, outer: &&Node| Node::new(outer.name.clone(), Value::Null, vec![inner]);
        let part = chain(node, &own)[1..own.len()]
            .iter()
            .rev()
            .fold(Node::new(leaf.name.clone(), leaf.value.clone(), Vec::new()), wrap);
        let rank = match leaf.text() {
            text if text.len() > 200 => continue,
            _ if Name::of(&leaf.name).is_just("name title label summary") => 0,
            text if !is_numeric(text) || !is_integer(text) && text.starts_with(char::is_alphabetic) => 1,
            text if is_integer(text) => 2,
            _ => 3,
        };
        candidates.extend((!is_touched).then_some((rank + 4 * usize::from(own.len() > 2), part)));
    }
    candidates.sort_by_key(|(rank, _)| *rank);
    let rivals = |parts: &[Node], among: &[&Node]| {
        let record = Node::new(node.name.clone(), Value::Null, parts.to_vec());
        among.iter().filter(|other| Query::holds(&record, other)).count()
    };
    let singles = candidates.iter().take(24).map(|(_, part)| vec![part.clone()]);
    let first = &candidates[..candidates.len().min(6)];
    let pairs =
        (0..first.len()).flat_map(|a| (a + 1..first.len()).map(move |b| vec![first[a].1.clone(), first[b].1.clone()]));
    singles.chain(pairs).find(|parts| rivals(parts, &others) == 0)
}
