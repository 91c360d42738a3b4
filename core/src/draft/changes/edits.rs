//! The differences between two outlines, each with its place in both.

use crate::outline::{Node, pair_children};
use crate::value::Text;
use std::collections::BTreeSet;

/// Child indexes from the root.
pub type Path = Vec<usize>;

/// A kind of place: a parent's name and a child's.
pub type SlotKey = (Text, Text);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Changed,
    Added,
    Removed,
    Moved,
}

/// On the side where the node is absent, the path's last index is where it would stand.
#[derive(Clone, Debug)]
pub struct Edit {
    pub sort: Sort,
    pub before: Path,
    pub after: Path,
    /// For a move, where in the later outline the node used to be.
    pub left: usize,
}

/// The root and each node down `path`, as far as it leads.
pub fn chain<'a>(root: &'a Node, path: &[usize]) -> Vec<&'a Node> {
    let mut nodes = vec![root];
    nodes.extend(path.iter().scan(root, |here, &at| here.children.get(at).inspect(|child| *here = child)));
    nodes
}

pub fn node_at<'a>(root: &'a Node, path: &[usize]) -> &'a Node {
    path.iter().fold(root, |here, &at| here.children.get(at).unwrap_or(here))
}

pub fn node_mut<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(root, |here, &at| if at < here.children.len() { &mut here.children[at] } else { here })
}

pub fn slot_of(root: &Node, path: &[usize]) -> SlotKey {
    match chain(root, path)[..] {
        [.., parent, node] => (parent.name.clone(), node.name.clone()),
        _ => SlotKey::default(),
    }
}

/// Each node at and below `path` that has a value, with its own path.
pub fn leaves_below<'a>(root: &'a Node, path: &[usize]) -> Vec<(Path, &'a Node)> {
    let (mut found, mut pending) = (Vec::new(), vec![(path.to_vec(), node_at(root, path))]);
    while let Some((path, node)) = pending.pop() {
        pending.extend(node.children.iter().enumerate().rev().map(|(at, child)| ([&path[..], &[at]].concat(), child)));
        found.extend((!node.value.is_null()).then_some((path, node)));
    }
    found
}

/// `unordered` names the nodes whose children have no meaningful order.
pub fn between(before: &Node, after: &Node, unordered: &BTreeSet<String>) -> Vec<Edit> {
    let mut found = Vec::new();
    compare(before, after, (Vec::new(), Vec::new()), unordered, &mut found);
    found
}

fn compare(before: &Node, after: &Node, paths: (Path, Path), unordered: &BTreeSet<String>, found: &mut Vec<Edit>) {
    if before.digest == after.digest {
        return;
    }
    if before.value != after.value {
        found.push(Edit { sort: Sort::Changed, before: paths.0.clone(), after: paths.1.clone(), left: 0 });
    }
    let ordered = !unordered.contains(after.name.as_str());
    let pairing = pair_children(before, after, ordered);
    let moved: BTreeSet<usize> = if ordered {
        pairing.moved(|at| !after.children[at].is_field()).into_iter().collect()
    } else {
        BTreeSet::new()
    };
    // For each node, the place on the other side just after its nearest earlier neighbour that stayed put.
    let slots = |links: &[Option<usize>], stayed: &dyn Fn(usize, usize) -> bool| -> Vec<usize> {
        let step = |next: &mut usize, (own, other): (usize, &Option<usize>)| {
            Some(std::mem::replace(next, other.filter(|&other| stayed(own, other)).map_or(*next, |other| other + 1)))
        };
        links.iter().enumerate().scan(0, step).collect()
    };
    let later = slots(&pairing.forward, &|_, new| !moved.contains(&new));
    let earlier = slots(&pairing.backward, &|new, _| !moved.contains(&new));
    let inner = |old: usize, new: usize| ([&paths.0[..], &[old]].concat(), [&paths.1[..], &[new]].concat());
    let edit = |sort, (before, after), left| Edit { sort, before, after, left };
    found.extend(pairing.removed().map(|old| edit(Sort::Removed, inner(old, later[old]), 0)));
    for (new, old) in pairing.backward.iter().enumerate() {
        match *old {
            None => found.push(edit(Sort::Added, inner(earlier[new], new), 0)),
            Some(old) if moved.contains(&new) || before.children[old].digest != after.children[new].digest => {
                found.extend(moved.contains(&new).then(|| edit(Sort::Moved, inner(old, new), later[old])));
                compare(&before.children[old], &after.children[new], inner(old, new), unordered, found);
            }
            Some(_) => {}
        }
    }
}

impl Edit {
    /// The whole file came or went.
    pub fn of_file(sort: Sort) -> Self {
        Self { sort, before: Vec::new(), after: Vec::new(), left: 0 }
    }

    /// The addition of a node inside one that this edit added.
    pub fn within(&self, after: Path) -> Self {
        Self { after, ..self.clone() }
    }

    /// The outline that holds the node, and its path there.
    pub fn side<'a>(&'a self, before: &'a Node, after: &'a Node) -> (&'a Node, &'a Path) {
        if self.sort == Sort::Removed { (before, &self.before) } else { (after, &self.after) }
    }
}
