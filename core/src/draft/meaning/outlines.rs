//! The outlines of a file's versions once its rules are known, and the edits between them.

use super::context::Context;
use super::fields::Fields;
use super::lists::{self, Orders, Unordered};
use super::survey::Records;
use crate::draft::changes::{self, Edit, Path, Sort, chain, node_at};
use crate::draft::rules::Class;
use crate::outline::{Node, Rules};
use crate::reader::Shape;
use crate::reading::Reading;
use std::collections::BTreeSet;

/// Another version's outline, and the edits that lead to it.
pub type Other = (Node, Vec<Edit>);

/// Of settings that are markup, an addition of more nodes than this is several settings.
const LARGEST_SETTING: usize = 12;

pub struct Outlines {
    pub rules: Rules,
    pub before: Node,
    pub after: Node,
    pub orders: Orders,
    pub unordered: Unordered,
    pub edits: Vec<Edit>,
    /// How the other right attempts differ from the end.
    pub other_ends: Vec<Other>,
    /// How the saves with no change differ from the seed.
    pub resaves: Vec<Other>,
    pub records: Records,
}

impl Outlines {
    pub fn new(context: Context<'_>, fields: &Fields, rules: Rules) -> Self {
        let versions = context.versions;
        let [before, after] = fields.whole.each_ref().map(|whole| rules.normalize(whole.clone()));
        let outlines = |readings: &[Reading]| readings.iter().map(|reading| rules.outline(reading)).collect::<Vec<_>>();
        let (ends, resaves) = (outlines(&versions.other_ends), outlines(&versions.resaves));
        let orders = lists::orders(context, fields, [&before, &after], [&ends, &resaves]);
        let free = orders.iter().filter(|(_, own)| !own.answer);
        let unordered: Unordered = free.map(|(name, own)| (name.clone(), own.rule)).collect();
        let names: BTreeSet<String> = unordered.keys().cloned().collect();
        let edits = match (&versions.seed, &versions.end) {
            (None, _) => vec![Edit::of_file(Sort::Added)],
            (_, None) => vec![Edit::of_file(Sort::Removed)],
            _ => changes::between(&before, &after, &names),
        };
        let edits = edits.into_iter().flat_map(|edit| with_inner_edits(context, &after, edit)).collect();
        let against = |base: &Node, others: Vec<Node>| {
            let edits: Vec<Vec<Edit>> = others.iter().map(|other| changes::between(base, other, &names)).collect();
            others.into_iter().zip(edits).collect()
        };
        let (other_ends, resaves) = (against(&after, ends), against(&before, resaves));
        Self { rules, before, after, orders, unordered, edits, other_ends, resaves, records: Records::default() }
    }

    /// The node that `edit` is of, with every node above it.
    pub fn chain<'a>(&'a self, edit: &'a Edit) -> Vec<&'a Node> {
        let (root, path) = edit.side(&self.before, &self.after);
        chain(root, path)
    }

    pub fn node<'a>(&'a self, edit: &'a Edit) -> &'a Node {
        let (root, path) = edit.side(&self.before, &self.after);
        node_at(root, path)
    }

    /// The text that a changed node had before.
    pub fn earlier_text(&self, edit: &Edit) -> &str {
        if matches!(edit.sort, Sort::Changed | Sort::Removed) { node_at(&self.before, &edit.before).text() } else { "" }
    }

    /// The values that `edit` puts in place or takes away.
    pub fn texts<'a>(&'a self, edit: &'a Edit) -> Vec<&'a str> {
        match edit.sort {
            Sort::Changed => vec![self.node(edit).text()],
            _ => self.node(edit).leaves().take(2_000).map(Node::text).collect(),
        }
    }

    /// How far down the chain of `edit` the record is that it is in, or that it is of.
    pub fn record_depth(&self, context: Context<'_>, edit: &Edit) -> Option<usize> {
        let (nodes, natures) = (self.chain(edit), context.versions.natures());
        nodes.iter().rposition(|node| natures.is_record(&node.name)).or_else(|| self.records.depth(&nodes))
    }

    /// The values and names in and around an edit: whatever a prompt may have said to ask for it.
    pub fn surroundings(&self, context: Context<'_>, edit: &Edit) -> Vec<String> {
        let nodes = self.chain(edit);
        let record = self.record_depth(context, edit).map_or(self.node(edit), |depth| nodes[depth]);
        let naming = nodes.iter().filter(|node| node.children.len() < 200).flat_map(|node| node.naming_leaves());
        let texts = naming.chain(record.leaves().take(500)).map(Node::text).chain([self.earlier_text(edit)]);
        texts.chain(nodes.iter().map(|node| node.name.as_str())).map(str::to_owned).collect()
    }
}

/// `edit`, and an addition for each record or setting inside what it added, since each of those is a thing by itself.
fn with_inner_edits(context: Context<'_>, after: &Node, edit: Edit) -> Vec<Edit> {
    let (natures, is_settings) = (context.versions.natures(), context.class >= Class::Settings);
    let is_markup = context.versions.shape() == Some(Shape::Tree);
    let holds_settings = |node: &Node| {
        let is_one = node.name.ends_with("[]")
            || is_markup && node.walk().nth(LARGEST_SETTING).is_none()
            || looks_like_a_record(after, node);
        is_settings && !is_one && context.versions.shape() != Some(Shape::Tables)
    };
    let mut found = vec![edit.clone()];
    let mut pending: Vec<(Path, &Node)> =
        Vec::from_iter((edit.sort == Sort::Added).then(|| (edit.after.clone(), node_at(after, &edit.after))));
    while let Some((path, node)) = pending.pop() {
        let is_split = holds_settings(node);
        for (at, child) in node.children.iter().enumerate().filter(|_| is_split || natures.has_records()) {
            let inner = [&path[..], &[at]].concat();
            found.extend((is_split || natures.is_record(&child.name)).then(|| edit.within(inner.clone())));
            pending.push((inner, child));
        }
    }
    found.sort_by(|a, b| a.after.cmp(&b.after));
    found
}

/// Whether `group` is one of several at the top of a file of settings that have the same keys, as connections do.
fn looks_like_a_record(root: &Node, group: &Node) -> bool {
    let is_own = root.children.iter().any(|child| std::ptr::eq(child, group));
    is_own
        && group.children.len() >= 2
        && root.children.iter().filter(|other| look_alike(group, other)).nth(1).is_some()
}

/// Whether two nodes are records of one sort: they share a name, or most of the names of their parts.
pub fn look_alike(a: &Node, b: &Node) -> bool {
    let names = |node: &Node| node.children.iter().take(200).map(|child| child.name.clone()).collect::<BTreeSet<_>>();
    let shares_parts = || {
        let (ours, theirs) = (names(a), names(b));
        !ours.is_empty() && 2 * ours.intersection(&theirs).count() > ours.union(&theirs).count()
    };
    !a.is_field() && (a.name == b.name || shares_parts())
}
