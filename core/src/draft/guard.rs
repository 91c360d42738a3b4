//! The check that says "nothing else was harmed": the end's outline, with leeway wherever attempts may differ.

use super::analysis::{Analysis, Judged, Verdict};
use super::checks::{Body, Pinned};
use super::edits::{Path, Sort, chain, node_at};
use super::prompt::Prompt;
use crate::outline::{LINE_NODE, Node};
use crate::text::shorten;
use crate::value::Value;
use std::collections::BTreeSet;

/// In a larger outline, the records of long lists are stored as digests.
const STORED_NODES: usize = 5_000;
const LONG_LIST: usize = 100;

pub fn stored_rules(analysis: &Analysis) -> Value {
    fn convert(json: serde_json::Value) -> Value {
        match json {
            serde_json::Value::Object(members) => {
                Value::object(members.into_iter().map(|(key, value)| (key, convert(value))))
            }
            serde_json::Value::Array(items) => Value::array(items.into_iter().map(convert)),
            other => other.as_str().into(),
        }
    }
    convert(serde_json::to_value(&analysis.noise.rules).unwrap_or_default())
}

fn node_mut<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(root, |here, &at| if at < here.children.len() { &mut here.children[at] } else { here })
}

/// Lets the node at `path` have any value, and be absent if that is all it has.
pub fn loosen(root: &mut Node, path: &[usize]) {
    let node = node_mut(root, path);
    let is_leaf = node.children.is_empty();
    let leeway = node.allow();
    (leeway.any_value, leeway.optional) = (true, leeway.optional || is_leaf);
}

fn optional(node: &Node, floats: bool) -> Node {
    let mut node = node.clone();
    (node.allow().optional, node.allow().floats) = (true, floats);
    node
}

/// `only_siblings` narrows the guard to the records that stand beside an edited one, as in a file of settings.
pub fn guard(analysis: &Analysis, pinned: &[Pinned], only_siblings: bool, prompt: &Prompt) -> Option<Body> {
    let mut expected = analysis.after.clone();
    let mut insertions: Vec<(Path, Node)> = Vec::new();
    let may_float = !prompt.names_a_place() && !prompt.asks_for_sorting() && analysis.versions.wrongs.is_empty();
    for (judged, &pinned) in analysis.edits.iter().zip(pinned) {
        allow_edit(analysis, judged, pinned, may_float, &mut expected, &mut insertions);
    }
    for (other, edits) in &analysis.other_ends {
        for edit in edits {
            match edit.sort {
                Sort::Changed => loosen(&mut expected, &edit.before),
                Sort::Removed => node_mut(&mut expected, &edit.before).allow().optional = true,
                Sort::Moved => node_mut(&mut expected, &edit.before).allow().floats = true,
                Sort::Added => insertions.push((edit.before.clone(), optional(node_at(other, &edit.after), false))),
            }
        }
    }
    let records = only_siblings.then(|| edited_list(analysis, prompt)).flatten();
    let mut scope = match &records {
        Some((list, _)) => Some(list.clone()),
        None if only_siblings => Some(edited_group(analysis, pinned).filter(|_| prompt.keeps_other_settings())?),
        None => None,
    };
    // From the last place to the first, so that each path still leads where it did. The scope moves along.
    insertions.sort_by(|a, b| a.0.cmp(&b.0));
    for (path, node) in insertions.into_iter().rev() {
        let Some((&at, above)) = path.split_last() else { continue };
        let siblings = &mut node_mut(&mut expected, above).children;
        siblings.insert(at.min(siblings.len()), node);
        if let Some(step) = scope.as_mut().filter(|scope| scope.starts_with(above)).and_then(|s| s.get_mut(above.len()))
        {
            *step += usize::from(at <= *step);
        }
    }
    if let Some(scope) = scope {
        // Of plain settings, switches and numbers are what a person sets; text is mostly paths and history.
        let is_choice = |node: &Node| matches!(node.text(), "true" | "false") || super::looks::is_numeric(node.text());
        let list = narrow(&mut expected, &scope);
        let count = list.children.len();
        list.children
            .retain(|child| records.as_ref().map_or_else(|| is_choice(child), |(_, record)| look_alike(record, child)));
        list.allow().open = records.is_none() || list.children.len() < count;
    }
    let is_large = expected.walk().nth(STORED_NODES).is_some();
    finish(&mut expected, &analysis.noise.unordered, is_large);
    let fields = vec![("kind", "unchanged".into()), ("rules", stored_rules(analysis)), ("expect", expected.to_value())];
    Some(Body { about: format!("rest of {}", crate::paths::file_name(analysis.target.spelling())), fields })
}

fn allow_edit(
    analysis: &Analysis,
    judged: &Judged,
    pinned: Pinned,
    may_float: bool,
    expected: &mut Node,
    insertions: &mut Vec<(Path, Node)>,
) {
    let (edit, earlier) = (&judged.edit, node_at(&analysis.before, &judged.edit.before));
    judged.free.iter().for_each(|(path, _)| loosen(expected, path));
    // An edit that no check pins is held to the demonstration here.
    if judged.verdict == Verdict::Meant && pinned == Pinned::No {
        return;
    }
    // An application may write an edited record anew, at the end of its list.
    let nodes = chain(&analysis.after, &edit.after[..edit.after.len().saturating_sub(1)]);
    if let Some(depth) = (1..nodes.len()).find(|&depth| super::survey::is_record(nodes[depth - 1], nodes[depth]))
        && may_float
        && judged.verdict == Verdict::Meant
        && analysis.edits.iter().all(|other| other.edit.sort != Sort::Moved)
        && !is_held_in_place(analysis, &edit.after[..depth])
    {
        node_mut(expected, &edit.after[..depth]).allow().floats = true;
    }
    let is_free = matches!(judged.verdict, Verdict::Noise(_)) || matches!(pinned, Pinned::Exactly | Pinned::Unwanted);
    match edit.sort {
        Sort::Changed | Sort::Added if is_free => {
            loosen(expected, &edit.after);
            node_mut(expected, &edit.after).allow().optional |= edit.sort == Sort::Added;
        }
        Sort::Changed => node_mut(expected, &edit.after).allow().other_values.push(earlier.value.clone()),
        Sort::Added => {
            let leeway = node_mut(expected, &edit.after).allow();
            (leeway.optional, leeway.floats) = (
                true,
                may_float
                    && !is_held_in_place(analysis, &edit.after)
                    && !edit.after.is_empty()
                    && !analysis.node(edit).is_field(),
            );
            leeway.repeats = matches!(judged.verdict, Verdict::Repeated(_));
        }
        Sort::Removed => {
            let mut node = optional(earlier, false);
            node.allow().any_value = matches!(judged.verdict, Verdict::Noise(_));
            insertions.push((edit.after.clone(), node));
        }
        Sort::Moved => {
            node_mut(expected, &edit.after).allow().optional = true;
            insertions.push(([&edit.after[..edit.after.len() - 1], &[edit.left]].concat(), optional(earlier, false)));
        }
    }
    if let (Sort::Added, &[at], Verdict::Meant) = (edit.sort, &edit.after[..], &judged.verdict)
        && analysis.node(edit).name == LINE_NODE
    {
        let blank = optional(&Node::new(LINE_NODE, "".into(), Vec::new()), false);
        let is_new =
            |at: usize| analysis.edits.iter().any(|other| other.edit.sort == Sort::Added && other.edit.after == [at]);
        insertions.extend((at == 0 || !is_new(at - 1)).then(|| (vec![at], blank.clone())));
        insertions.extend((!is_new(at + 1)).then(|| (vec![at + 1], blank)));
    }
}

/// A line, a paragraph or a cell belongs where it was put, whatever the prompt says.
pub fn is_held_in_place(analysis: &Analysis, path: &[usize]) -> bool {
    let [.., parent, node] = chain(&analysis.after, path)[..] else { return false };
    let is_flowing = !node.value.is_null() || node.child("@text").is_some();
    let has_namesakes = parent.children.iter().filter(|other| other.name == node.name).nth(1).is_some();
    is_flowing && has_namesakes && !analysis.noise.unordered.contains(parent.name.as_str())
}

/// Whether two nodes are records of one sort: they share a name, or most of the names of their parts.
pub fn look_alike(a: &Node, b: &Node) -> bool {
    let names = |node: &Node| node.children.iter().map(|child| child.name.clone()).collect::<BTreeSet<_>>();
    let (ours, theirs) = (names(a), names(b));
    !a.is_field()
        && (a.name == b.name
            || !ours.is_empty() && 2 * ours.intersection(&theirs).count() > ours.union(&theirs).count())
}

/// The list that an edit added a record to, removed one from, or changed a named one in; and that record.
fn edited_list(analysis: &Analysis, prompt: &Prompt) -> Option<(Path, Node)> {
    analysis.meant().find_map(|judged| {
        let (root, path) = judged.edit.side(&analysis.before, &analysis.after);
        let nodes = chain(root, path);
        (1..nodes.len()).rev().find_map(|depth| {
            let record = nodes[depth];
            let is_whole = depth + 1 == nodes.len() && judged.edit.sort != Sort::Changed;
            let is_named = record.naming_leaves().iter().any(|leaf| prompt.gives(leaf.text()));
            let has_siblings =
                nodes[depth - 1].children.iter().filter(|other| look_alike(record, other)).nth(1).is_some();
            // A name and a value are one setting, not a record.
            let is_setting =
                record.children.iter().any(|child| super::looks::Name::of(&child.name).is_just("value prop"));
            (record.children.len() >= 2 && !is_setting && has_siblings && (is_whole || is_named))
                .then(|| (judged.edit.after[..depth - 1].to_vec(), record.clone()))
        })
    })
}

/// The group that holds a checked setting.
fn edited_group(analysis: &Analysis, pinned: &[Pinned]) -> Option<Path> {
    let (judged, _) = analysis.edits.iter().zip(pinned).find(|(_, pinned)| **pinned == Pinned::Exactly)?;
    judged.edit.after.split_last().map(|(_, group)| group.to_vec())
}

/// Keeps only the way down `path`, and gives the node at its end.
fn narrow<'a>(node: &'a mut Node, path: &[usize]) -> &'a mut Node {
    match path.split_first() {
        Some((&at, rest)) if at < node.children.len() => {
            node.allow().open = true;
            node.children = vec![node.children.swap_remove(at)];
            narrow(&mut node.children[0], rest)
        }
        _ => node,
    }
}

fn finish(node: &mut Node, unordered: &BTreeSet<String>, is_large: bool) {
    node.children.sort_by_cached_key(|child| (!child.is_field(), child.is_field().then(|| child.name.clone())));
    if node.children.len() > 1 && unordered.contains(node.name.as_str()) {
        node.allow().unordered = true;
    }
    let is_long = is_large && node.children.len() >= LONG_LIST;
    for child in &mut node.children {
        finish(child, unordered, is_large);
        if is_long && !child.children.is_empty() && child.walk().all(|inner| inner.leeway.is_none()) {
            let known_by = shorten(&child.summary(), 80).into_owned();
            (child.value, child.children, child.allow().digest_only) = (known_by.into(), Vec::new(), true);
        }
    }
}
