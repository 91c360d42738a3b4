//! The end's outline, with tolerances wherever right attempts may differ from it.

use super::patterns::loosen;
use crate::draft::changes::{BULK, Edit, Path, Sort, chain, node_at, node_mut};
use crate::draft::choices::{EditPlan, Held};
use crate::draft::evidence::looks::{Name, is_clock_reading, is_numeric, is_random};
use crate::draft::meaning::{Content, Judged, Outlines, Tree, look_alike};
use crate::draft::rules::{Class, is_preference};
use crate::outline::{LINE_NODE, Node};
use crate::text::shorten;
use std::collections::BTreeMap;

/// In a larger outline, the records of long lists are stored as digests.
const STORED_NODES: usize = 5_000;
const LONG_LIST: usize = 100;

/// How much of an edit that is a goal the outline asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Asks {
    /// That it is done.
    Done,
    /// That it is done or left undone, so that doing one part of a task harms nothing.
    Either,
    /// Nothing, as a goal looks at its very place.
    Nothing,
}

pub struct Expected<'a> {
    content: &'a Content,
    tree: &'a Tree,
    root: Node,
    /// Nodes that may be there too, each with its place in the end's outline.
    insertions: Vec<(Path, Node)>,
}

fn optional(node: &Node) -> Node {
    let mut node = node.clone();
    node.allow().optional = true;
    node
}

impl<'a> Expected<'a> {
    /// `asks` is given the number of each edit that is a goal.
    pub fn new(content: &'a Content, tree: &'a Tree, plans: &[EditPlan], asks: impl Fn(usize) -> Asks) -> Self {
        let mut expected = Self { content, tree, root: tree.outlines.after.clone(), insertions: Vec::new() };
        for (at, (judged, plan)) in tree.edits.iter().zip(plans).enumerate() {
            let asks = match plan.held {
                Held::Goal => asks(at),
                Held::Either | Held::Repeated => Asks::Either,
                Held::Free => Asks::Nothing,
            };
            expected.allow(judged, plan, asks);
        }
        expected.allow_blank_lines(plans);
        expected.allow_other_ends(plans);
        expected
    }

    fn allow(&mut self, judged: &Judged, plan: &EditPlan, asks: Asks) {
        let (edit, outlines, root) = (&judged.edit, &self.tree.outlines, &mut self.root);
        let earlier = node_at(&outlines.before, &edit.before);
        plan.free.iter().for_each(|path| loosen(root, path));
        for (path, value) in &judged.alternatives {
            node_mut(root, path).allow().other_values.push(value.clone());
        }
        if plan.floats {
            node_mut(root, &edit.after).allow().floats = true;
        }
        // An application may write an edited record anew, at the end of its store.
        let nodes = chain(&outlines.after, &edit.after[..edit.after.len().saturating_sub(1)]);
        let is_rewritten = self.content.class != Class::Document
            && plan.held == Held::Goal
            && !self.content.versions.natures().is_complete();
        if let Some(depth) = is_rewritten.then(|| outlines.records.depth(&nodes)).flatten()
            && self.content.versions.wrongs.is_empty()
            && outlines.edits.iter().take(200).all(|other| other.sort != Sort::Moved)
        {
            node_mut(root, &edit.after[..depth]).allow().floats = true;
        }
        match (edit.sort, asks) {
            (_, Asks::Done) => {}
            (Sort::Changed | Sort::Added, Asks::Nothing) => {
                loosen(root, &edit.after);
                node_mut(root, &edit.after).allow().optional |= edit.sort == Sort::Added;
            }
            (Sort::Changed, _) => node_mut(root, &edit.after).allow().other_values.push(earlier.value.clone()),
            (Sort::Added, _) => {
                let tolerances = node_mut(root, &edit.after).allow();
                (tolerances.optional, tolerances.repeats) = (true, plan.held == Held::Repeated);
            }
            (Sort::Removed, _) => {
                let mut node = optional(earlier);
                node.allow().any_value = plan.held == Held::Free;
                self.insertions.push((edit.after.clone(), node));
            }
            (Sort::Moved, _) => {
                node_mut(root, &edit.after).allow().optional = true;
                self.insertions.push(([&edit.after[..edit.after.len() - 1], &[edit.left]].concat(), optional(earlier)));
            }
        }
    }

    /// People differ in whether they put a blank line around what they add.
    fn allow_blank_lines(&mut self, plans: &[EditPlan]) {
        let is_new_line = |judged: &&Judged| {
            judged.edit.sort == Sort::Added && self.tree.outlines.node(&judged.edit).name == LINE_NODE
        };
        let added: BTreeMap<usize, bool> =
            (self.tree.edits.iter().zip(plans).filter(|(judged, _)| is_new_line(judged)))
                .filter_map(
                    |(judged, plan)| {
                        if let [at] = judged.edit.after[..] { Some((at, plan.held == Held::Goal)) } else { None }
                    },
                )
                .collect();
        let blank = optional(&Node::new(LINE_NODE, "".into(), Vec::new()));
        for (&at, _) in added.iter().filter(|(_, is_goal)| **is_goal) {
            self.insertions.extend((at == 0 || !added.contains_key(&(at - 1))).then(|| (vec![at], blank.clone())));
            self.insertions.extend((!added.contains_key(&(at + 1))).then(|| (vec![at + 1], blank.clone())));
        }
    }

    /// What another right attempt did beside the task is allowed, and no more than that.
    fn allow_other_ends(&mut self, plans: &[EditPlan]) {
        let goals = self
            .tree
            .edits
            .iter()
            .zip(plans)
            .filter(|(judged, plan)| plan.held == Held::Goal && judged.edit.sort != Sort::Removed);
        let goals: foldhash::HashSet<&[usize]> = goals.map(|(judged, _)| &judged.edit.after[..]).collect();
        let is_in_goal = |path: &[usize]| (0..=path.len()).any(|end| goals.contains(&path[..end]));
        for (other, edits) in &self.tree.outlines.other_ends {
            // It did a part in another way. To allow both would pass an attempt that tries both at once.
            let is_undone = |edit: &Edit| {
                let mut own = self.tree.edits.iter().map(|judged| &judged.edit).filter(|own| own.after == edit.before);
                own.any(|own| {
                    own.sort == Sort::Changed
                        && self.tree.outlines.earlier_text(own) == node_at(other, &edit.after).text()
                })
            };
            let mut at_goals = edits.iter().filter(|edit| goals.contains(&edit.before[..])).take(BULK);
            let lacks_a_goal =
                at_goals.any(|edit| edit.sort == Sort::Removed || edit.sort == Sort::Changed && is_undone(edit));
            for edit in edits {
                let (own, new) = (node_mut(&mut self.root, &edit.before), node_at(other, &edit.after));
                let is_drawn =
                    |text: &str| is_random(text) && !text.starts_with("sha256:") || is_clock_reading(text.trim());
                let is_noise = !self.content.versions.natures().is_complete()
                    && (is_drawn(new.text()) || is_numeric(new.text()) && Name::of(&new.name).is_geometry());
                match edit.sort {
                    Sort::Changed if is_in_goal(&edit.before) => {}
                    Sort::Changed if is_noise => own.allow().any_value = true,
                    Sort::Changed if !lacks_a_goal => own.allow().other_values.push(new.value.clone()),
                    Sort::Removed if !goals.contains(&edit.before[..]) && !is_in_goal(&edit.before) => {
                        own.allow().optional = true
                    }
                    Sort::Added if !lacks_a_goal => self.insertions.push((edit.before.clone(), optional(new))),
                    _ => {}
                }
            }
        }
    }

    pub fn whole(mut self) -> Node {
        // From the last place to the first, so that each path still leads where it did.
        self.insertions.sort_by(|a, b| a.0.cmp(&b.0));
        for (path, node) in self.insertions.into_iter().rev() {
            let Some((&at, above)) = path.split_last() else { continue };
            let siblings = &mut node_mut(&mut self.root, above).children;
            siblings.insert(at.min(siblings.len()), node);
        }
        finished(self.root, &self.tree.outlines)
    }

    /// For a file of settings, only what stands beside the goals: the other records of an edited list, and if
    /// `with_preferences`, the switches and numbers of an edited group.
    pub fn beside_goals(
        self,
        plans: &[EditPlan],
        is_named: impl Fn(&str) -> bool,
        with_preferences: bool,
    ) -> Option<Node> {
        let outlines = &self.tree.outlines;
        let mut holders: BTreeMap<Path, Vec<Node>> = BTreeMap::new();
        for (judged, _) in self.tree.edits.iter().zip(plans).filter(|(_, plan)| plan.held == Held::Goal).take(50) {
            let (list, record) = match edited_list(outlines, judged, &is_named) {
                Some((list, record)) => (list, Some(record)),
                None => (judged.edit.after.split_last()?.1.to_vec(), None),
            };
            // A format with one group for all parts its names by dots.
            let family = outlines.node(&judged.edit).name.rsplit_once('.').map_or("", |(family, _)| family);
            let is_kept = |child: &&Node| match record {
                Some(record) => look_alike(record, child),
                None => {
                    with_preferences
                        && child.tolerances.is_none()
                        && child.name.starts_with(family)
                        && is_preference(&Name::of(&child.name), child.text())
                }
            };
            let inserted = self
                .insertions
                .iter()
                .filter(|(path, _)| path.split_last().is_some_and(|(_, above)| above == list))
                .map(|(_, node)| node);
            let kept: Vec<Node> =
                node_at(&self.root, &list).children.iter().chain(inserted).filter(is_kept).cloned().collect();
            holders.entry(list).or_insert(kept);
        }
        holders.retain(|_, kept| kept.iter().any(|node| !node.allows(|tolerances| tolerances.optional)));
        (!holders.is_empty()).then(|| finished(narrowed(&self.root, &mut Vec::new(), &holders), outlines))
    }
}

/// `node` with only the ways down to the `holders`, and in those only what is listed.
fn narrowed(node: &Node, path: &mut Path, holders: &BTreeMap<Path, Vec<Node>>) -> Node {
    let mut own = Node::new(node.name.clone(), node.value.clone(), holders.get(path).cloned().unwrap_or_default());
    let is_whole_list =
        !own.children.is_empty() && own.children.len() >= node.children.len() && !own.children[0].is_field();
    for (at, child) in node.children.iter().enumerate().filter(|_| !holders.contains_key(path)).collect::<Vec<_>>() {
        path.push(at);
        own.children
            .extend(holders.keys().any(|holder| holder.starts_with(path)).then(|| narrowed(child, path, holders)));
        path.pop();
    }
    let tolerances = own.allow();
    (tolerances.open, tolerances.unordered, tolerances.optional) =
        (!is_whole_list, is_whole_list, node.allows(|tolerances| tolerances.optional));
    own
}

/// The list that an edit added a record to, removed one from, or changed a named one in; and that record.
fn edited_list<'a>(
    outlines: &'a Outlines,
    judged: &'a Judged,
    is_named: impl Fn(&str) -> bool,
) -> Option<(Path, &'a Node)> {
    let nodes = outlines.chain(&judged.edit);
    (1..nodes.len()).rev().find_map(|depth| {
        let record = nodes[depth];
        let is_whole = depth + 1 == nodes.len() && judged.edit.sort != Sort::Changed;
        let has_siblings =
            || nodes[depth - 1].children.iter().filter(|other| look_alike(record, other)).nth(1).is_some();
        // A name and a value are one setting, not a record.
        let is_setting = record.children.iter().any(|child| Name::of(&child.name).is_just("value prop"));
        let is_edited = is_whole || record.naming_leaves().iter().any(|leaf| is_named(leaf.text()));
        (record.children.len() >= 2 && !is_setting && is_edited && has_siblings())
            .then(|| (judged.edit.after[..depth - 1].to_vec(), record))
    })
}

fn finished(mut root: Node, outlines: &Outlines) -> Node {
    fn finish(node: &mut Node, outlines: &Outlines, is_large: bool) {
        node.children.sort_by_cached_key(|child| (!child.is_field(), child.is_field().then(|| child.name.clone())));
        if node.children.len() > 1 && outlines.unordered.contains_key(node.name.as_str()) {
            node.allow().unordered = true;
        }
        let is_long = is_large && node.children.len() >= LONG_LIST;
        for child in &mut node.children {
            finish(child, outlines, is_large);
            if is_long && !child.children.is_empty() && child.walk().all(|inner| inner.tolerances.is_none()) {
                let known_by = shorten(&child.summary(), 80).into_owned();
                (child.value, child.children, child.allow().digest_only) = (known_by.into(), Vec::new(), true);
            }
        }
    }
    let is_large = root.walk().nth(STORED_NODES).is_some();
    finish(&mut root, outlines, is_large);
    root.seal();
    root
}
