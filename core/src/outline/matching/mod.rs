//! Whether an outline is the expected one. Nothing backtracks, so no list costs more than a power of its length.

mod assignment;

use super::{Node, pair_children};
use crate::fold::is_near;
use crate::text::shorten;
use assignment::Assignment;
use foldhash::HashMap;

fn accepts_value(expected: &Node, found: &Node) -> bool {
    expected.value == found.value
        || expected.allows(|tolerances| {
            tolerances.any_value
                || tolerances.other_values.contains(&found.value)
                || tolerances.pattern.as_ref().is_some_and(|pattern| pattern.fits(found.text()))
                || tolerances.tolerance.is_some_and(|tolerance| is_near(&found.value, &expected.value, tolerance))
        })
}

fn is_optional(node: &Node) -> bool {
    node.allows(|tolerances| tolerances.optional || tolerances.repeats)
}

pub fn matches(expected: &Node, found: &Node) -> bool {
    if expected.allows(|tolerances| tolerances.digest_only) || expected.digest == found.digest {
        return expected.digest == found.digest;
    }
    if expected.name != found.name || !accepts_value(expected, found) {
        return false;
    }
    let (wanted, present): (Vec<&Node>, Vec<&Node>) =
        (expected.children.iter().collect(), found.children.iter().collect());
    if expected.allows(|tolerances| tolerances.open || tolerances.unordered) {
        return assign(&wanted, &present)
            .is_some_and(|rest| rest.is_empty() || expected.allows(|tolerances| tolerances.open));
    }
    let (floating, fixed): (Vec<&Node>, Vec<&Node>) =
        wanted.iter().partition(|node| node.allows(|tolerances| tolerances.floats));
    // A floating node may have a twin among the fixed ones, so it is looked for in its own place first.
    in_order(&wanted, &present)
        || !floating.is_empty() && assign(&floating, &present).is_some_and(|rest| in_order(&fixed, &rest))
}

/// Follows every way through `wanted` at once, as a regular expression engine does.
fn in_order(wanted: &[&Node], present: &[&Node]) -> bool {
    let reach = |from: Vec<usize>| {
        let mut places: Vec<usize> = Vec::new();
        for mut place in from {
            while places.last().is_none_or(|&last| last < place) {
                places.push(place);
                place += usize::from(wanted.get(place).is_some_and(|node| is_optional(node)));
            }
        }
        places
    };
    let mut places = reach(vec![0]);
    for found in present {
        let fitting = places.iter().filter(|&&place| wanted.get(place).is_some_and(|node| matches(node, found)));
        places = reach(
            fitting.map(|&place| place + usize::from(!wanted[place].allows(|tolerances| tolerances.repeats))).collect(),
        );
    }
    places.last() == Some(&wanted.len())
}

/// Gives each wanted node a present one of its own, and returns the rest; `None` if a required one finds none.
fn assign<'a>(wanted: &[&Node], present: &[&'a Node]) -> Option<Vec<&'a Node>> {
    let mut by_digest: HashMap<u128, Vec<usize>> = HashMap::default();
    present.iter().enumerate().rev().for_each(|(at, node)| by_digest.entry(node.digest).or_default().push(at));
    let mut is_taken = vec![false; present.len()];
    let (rigid, mut loose): (Vec<&Node>, Vec<&Node>) =
        wanted.iter().partition(|node| node.walk().all(|inner| inner.tolerances.is_none()));
    for node in rigid {
        is_taken[by_digest.get_mut(&node.digest)?.pop()?] = true;
    }
    // A node that has its place keeps one, so the required come first, and last those that may take any number.
    loose.sort_by_key(|node| (is_optional(node), node.allows(|tolerances| tolerances.repeats)));
    let left: Vec<&Node> = present.iter().zip(is_taken).filter(|(_, taken)| !taken).map(|(node, _)| *node).collect();
    let mut assignment = Assignment::new(&loose, &left);
    for (at, node) in loose.iter().enumerate() {
        if !assignment.assign(at) && !is_optional(node) {
            return None;
        }
        while node.allows(|tolerances| tolerances.repeats) && assignment.assign(at) {}
    }
    Some(assignment.unclaimed().collect())
}

/// The first place at which `found` is not as expected, in words; `None` if there is none.
pub fn first_difference(expected: &Node, found: &Node) -> Option<String> {
    (!matches(expected, found)).then(|| describe(expected, found, &mut Vec::new()))
}

fn describe(expected: &Node, found: &Node, trail: &mut Vec<String>) -> String {
    let place = |trail: &[String]| if trail.is_empty() { "the file".to_owned() } else { trail.join(" › ") };
    let shown = |node: &Node| shorten(&node.value.to_string(), 200).into_owned();
    if expected.allows(|tolerances| tolerances.digest_only) {
        return format!("{} changed, to {}", place(trail), found.label());
    }
    if !accepts_value(expected, found) {
        return format!("{} is {}, not {}", place(trail), shown(found), shown(expected));
    }
    let pairing = pair_children(expected, found, !expected.allows(|tolerances| tolerances.unordered));
    let (wanted, present) = (&expected.children, &found.children);
    let is_welcome = |node: &Node| wanted.iter().any(|other| other.tolerances.is_some() && matches(other, node));
    if let Some((old, new)) =
        pairing.pairs().find(|&(old, new)| !matches(&wanted[old], &present[new]) && !is_welcome(&present[new]))
    {
        let has_namesakes = wanted.iter().filter(|other| other.name == wanted[old].name).nth(1).is_some();
        trail.push(match present[new].origin {
            super::Origin::ItemOf("lines", index) => format!("line {}", index + 1),
            _ if has_namesakes && !wanted[old].children.is_empty()
                || wanted[old].allows(|tolerances| tolerances.digest_only) =>
            {
                wanted[old].label()
            }
            _ => wanted[old].name.trim_start_matches('@').to_owned(),
        });
        return describe(&wanted[old], &present[new], trail);
    }
    let missing = pairing.removed().map(|at| &wanted[at]).find(|node| {
        !is_optional(node) && !present.iter().any(|other| node.tolerances.is_some() && matches(node, other))
    });
    let extra = || pairing.added().map(|at| &present[at]).filter(|_| !expected.allows(|tolerances| tolerances.open));
    match (missing, extra().find(|node| !is_welcome(node)).or(extra().next())) {
        (Some(node), _) => format!("{} is missing from {}", node.label(), place(trail)),
        (_, Some(node)) => format!("{} has {}, which does not belong there", place(trail), node.label()),
        _ => match pairing.moved(|_| true).first() {
            Some(&at) => format!("{} has moved within {}", present[at].label(), place(trail)),
            None => format!("the contents of {} are not as they were", place(trail)),
        },
    }
}

/// Records to count. Each node here names only what matters: whatever else a found node has is no concern.
#[derive(Clone, Debug)]
pub struct Query {
    /// The way down from the root.
    pub within: Vec<Node>,
    pub record: Node,
    /// The record must come right after this sibling of the same name; if that is `None`, first of them.
    pub after: Option<Option<Node>>,
}

impl Query {
    /// Whether `found` has all that `wanted` names.
    pub fn holds(wanted: &Node, found: &Node) -> bool {
        wanted.name == found.name
            && (wanted.value.is_null() && !wanted.allows(|tolerances| tolerances.pattern.is_some())
                || accepts_value(wanted, found))
            && wanted
                .children
                .iter()
                .all(|part| is_optional(part) || found.children.iter().any(|child| Self::holds(part, child)))
    }

    pub fn count(&self, root: &Node) -> usize {
        let parents = self.within.iter().fold(vec![root], |parents, step| {
            parents.into_iter().flat_map(|parent| &parent.children).filter(|child| Self::holds(step, child)).collect()
        });
        let count_in = |parent: &Node| {
            let namesakes = || parent.children.iter().filter(|child| child.name == self.record.name);
            let is_placed = |previous: Option<&Node>| match (&self.after, previous) {
                (None, _) | (Some(None), None) => true,
                (Some(Some(wanted)), Some(previous)) => Self::holds(wanted, previous),
                _ => false,
            };
            let previous = [None].into_iter().chain(namesakes().map(Some));
            namesakes()
                .zip(previous)
                .filter(|(child, previous)| Self::holds(&self.record, child) && is_placed(*previous))
                .count()
        };
        parents.into_iter().map(count_in).sum()
    }

    pub fn describe(&self) -> String {
        let telling =
            self.within.iter().filter(|step| !step.children.is_empty()).map(|step| format!(" in {}", step.label()));
        let place = match &self.after {
            Some(Some(previous)) => format!(" right after {}", previous.label()),
            Some(None) => " in first place".to_owned(),
            None => String::new(),
        };
        format!("{}{place}{}", self.record.label(), telling.rev().collect::<String>())
    }
}
