//! The checks that say "the edit is there", each in the plainest kind that holds however the edit was made.

use super::analysis::{Analysis, Judged};
use super::edits::{Sort, chain, node_at};
use super::guard::loosen;
use super::looks::{Name, is_integer, is_numeric, is_prose};
use crate::outline::{LINE_NODE, Node, Query};
use crate::pointer::{Step, spell};
use crate::reader::Shape;
use crate::reading::DOCUMENT;
use crate::roles::DCONF_DATABASE;
use crate::value::Value;

/// Past this many edits in a file, its guard holds the rest to the demonstration.
const MOST_CHECKS: usize = 24;
/// A larger added record is checked by what tells it apart, and the guard holds the rest of it.
const LARGEST_RECORD: usize = 40;

/// A check without its id, file and format.
pub struct Body {
    /// A few words for its id.
    pub about: String,
    pub fields: Vec<(&'static str, Value)>,
}

/// How far the checks pin an edit, which says how much the guard may let pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Pinned {
    /// It is no part of the task.
    Unwanted,
    No,
    ByCount,
    /// At its very place, so that the guard need not look there.
    Exactly,
}

fn body(about: impl Into<String>, kind: &str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Body {
    Body { about: about.into(), fields: [("kind", kind.into())].into_iter().chain(fields).collect() }
}

/// The checks for the meant edits of a file, and how each of its edits is pinned.
pub fn for_edits(
    analysis: &Analysis,
    wanted: impl Fn(usize, &Judged) -> bool,
    prompt: &super::prompt::Prompt,
) -> (Vec<Body>, Vec<Pinned>) {
    let mut order: Vec<usize> = (0..analysis.edits.len()).filter(|&at| wanted(at, &analysis.edits[at])).collect();
    order.sort_by_key(|&at| !analysis.edits[at].explained);
    let unpinned = |(at, judged): (usize, &Judged)| {
        if judged.verdict.reason().is_some() || wanted(at, judged) { Pinned::No } else { Pinned::Unwanted }
    };
    let (mut bodies, mut pinned) = (Vec::new(), Vec::from_iter(analysis.edits.iter().enumerate().map(unpinned)));
    for at in order.into_iter().take(MOST_CHECKS) {
        let judged = &analysis.edits[at];
        let (own, how) = match judged.edit.sort {
            Sort::Added if judged.edit.after.is_empty() => (for_new_file(analysis, judged, prompt), Pinned::ByCount),
            Sort::Removed if judged.edit.before.is_empty() => {
                (vec![body("file is gone", "file_absent", [])], Pinned::Exactly)
            }
            _ if judged.is_free(&judged.edit.after) => by_record(analysis, judged),
            _ => by_pointer(analysis, judged)
                .or_else(|| by_line(analysis, judged))
                .or_else(|| by_row(analysis, judged))
                .unwrap_or_else(|| by_record(analysis, judged)),
        };
        pinned[at] = if own.is_empty() { Pinned::No } else { how };
        for new in own {
            if !bodies.iter().any(|old: &Body| old.fields == new.fields) {
                bodies.push(new);
            }
        }
    }
    (bodies, pinned)
}

fn for_new_file(analysis: &Analysis, judged: &Judged, prompt: &super::prompt::Prompt) -> Vec<Body> {
    let leaves = super::edits::leaves_below(&analysis.after, &[]).into_iter();
    let pinnable = leaves.filter(|(path, _)| !path.is_empty() && !judged.is_free(path));
    let asked_for = pinnable.filter(|(_, leaf)| {
        if prompt.is_given() { prompt.gives(leaf.text()) && leaf.text().len() >= 3 } else { is_prose(leaf.text()) }
    });
    let check = |(path, _): (Vec<usize>, &Node)| {
        let edit = super::edits::Edit { sort: Sort::Added, before: Vec::new(), after: path, left: 0 };
        let judged = Judged { edit, verdict: judged.verdict.clone(), explained: true, free: judged.free.clone() };
        by_line(analysis, &judged).unwrap_or_else(|| by_record(analysis, &judged)).0
    };
    [body("file is there", "file_present", [])]
        .into_iter()
        .chain(asked_for.take(MOST_CHECKS / 3).flat_map(check))
        .collect()
}

/// A single value that keys and names alone lead to: a setting, a cell.
fn by_pointer(analysis: &Analysis, judged: &Judged) -> Option<(Vec<Body>, Pinned)> {
    let (edit, at_end) = (&judged.edit, judged.edit.sort != Sort::Removed);
    let (root, path) = edit.side(&analysis.before, &analysis.after);
    let (nodes, node) = (chain(root, path), analysis.node(edit));
    let is_settings = analysis.reading()?.shape() == Some(Shape::Keys);
    let is_cell = matches!(analysis.stored(at_end, path).0[..], [Step::Key(DOCUMENT), .., Step::Key("cells"), _]);
    if (is_settings || is_cell) && !node.is_field() && edit.sort == Sort::Added {
        // A new group is checked key by key, and a new cell by its value or formula.
        let key = |at: usize| {
            let edit = super::edits::Edit { after: [&path[..], &[at]].concat(), ..edit.clone() };
            let is_free = judged.is_free(&edit.after);
            by_pointer(analysis, &Judged { edit, verdict: judged.verdict.clone(), explained: false, free: Vec::new() })
                .filter(|_| !is_free && node.children[at].is_field())
        };
        let bodies: Vec<Body> = (0..node.children.len()).filter_map(key).flat_map(|(bodies, _)| bodies).collect();
        return (!bodies.is_empty()).then_some((bodies, Pinned::ByCount));
    }
    let (steps, stored) = analysis.stored(at_end, path);
    let is_by_name = |at: usize| at > 0 && matches!(steps[at - 1], Step::Key("sheets" | "entries"));
    let is_keyed = nodes.iter().any(|node| analysis.noise.rules.keyed.contains(node.name.as_str()));
    let is_named =
        steps.iter().enumerate().all(|(at, step)| matches!(step, Step::Key(_)) || is_by_name(at)) && !is_keyed;
    if !is_named
        || steps.first().is_some_and(|step| matches!(step, Step::Key("root")))
        || !node.is_field()
        || *stored != node.value
    {
        return None;
    }
    let pointer = spell(analysis.view(at_end), &steps);
    let about = nodes
        .iter()
        .rev()
        .take(if Name::of(&node.name).is_just("value formula text") { 2 } else { 1 })
        .rev()
        .map(|node| node.name.as_str());
    let about = about.collect::<Vec<_>>().join(" ");
    // An emptied value is absent from an outline, but still in the file.
    let now = crate::pointer::Pointer::parse(&pointer).ok()?.resolve(analysis.view(true)).ok()?.cloned();
    let check = match (&steps[..], now) {
        ([_, Step::Key(group), Step::Key(key)], now) if analysis.path == DCONF_DATABASE => {
            let key = ("key", format!("/{}/{key}", group.trim_start_matches('/')).replace("//", "/").into());
            now.map_or_else(
                || body(&about, "dconf_absent", [key.clone()]),
                |value| body(&about, "dconf_equals", [key.clone(), ("value", value)]),
            )
        }
        (_, Some(value)) => body(about, "value_equals", [("pointer", pointer.into()), ("value", value)]),
        (_, None) => body(about, "value_absent", [("pointer", pointer.into())]),
    };
    Some((vec![check], Pinned::Exactly))
}

fn by_line(analysis: &Analysis, judged: &Judged) -> Option<(Vec<Body>, Pinned)> {
    let (edit, node) = (&judged.edit, analysis.node(&judged.edit));
    if node.name != LINE_NODE || edit.sort == Sort::Moved || analysis.reading()?.shape() != Some(Shape::Lines) {
        return None;
    }
    let at_end = edit.sort != Sort::Removed;
    let line = analysis.stored(at_end, if at_end { &edit.after } else { &edit.before }).1;
    let count = |at_end| analysis.view(at_end).field("lines").items().iter().filter(|other| *other == line).count();
    let lines = [("lines", Value::array([line.clone()]))];
    let check = match (count(false), count(true)) {
        // Spaces at the end, and blank lines, are what attempts differ in by accident.
        _ if *line != node.value || node.text().is_empty() => return None,
        (before, after) if before == after => return Some((Vec::new(), Pinned::No)),
        (0, 1) => body(node.text(), "lines_present", lines),
        (_, 0) => body(format!("no {}", node.text()), "lines_absent", lines),
        (_, after) => body(node.text(), "line_count", [("exact", line.clone()), ("equals", after.into())]),
    };
    Some((vec![check], Pinned::ByCount))
}

/// A row whose values are stored as they are, with no reference to follow.
fn by_row(analysis: &Analysis, judged: &Judged) -> Option<(Vec<Body>, Pinned)> {
    let edit = &judged.edit;
    let (root, path) = edit.side(&analysis.before, &analysis.after);
    let (Some(Shape::Tables), [_, table, row, cell @ ..]) = (analysis.reading()?.shape(), &chain(root, path)[..])
    else {
        return None;
    };
    let wanted = match (cell, edit.sort) {
        ([], Sort::Added) => pattern(analysis, judged, row).children,
        ([], Sort::Removed) => distinguish(analysis, table, row, &[]).filter(|parts| !parts.is_empty())?,
        ([cell], Sort::Changed | Sort::Added) => {
            [distinguish(analysis, table, row, &path[..2])?, vec![(*cell).clone()]].concat()
        }
        _ => return None,
    };
    let stored = |field: &Node| {
        Some(
            crate::outline::follow(analysis.view(edit.sort != Sort::Removed), [*table, *row, row.child(&field.name)?])
                .1
                .clone(),
        )
    };
    if wanted.is_empty() || wanted.iter().any(|field| stored(field) != Some(field.value.clone())) {
        return None;
    }
    let filter = Value::object(wanted.iter().map(|field| (&field.name[1..], field.value.clone())));
    let query = Query {
        within: vec![Node::new(table.name.clone(), Value::Null, Vec::new())],
        record: Node::new(row.name.clone(), Value::Null, wanted),
        after: None,
    };
    let fields = [("table", table.name.clone().into()), ("where", filter)];
    let about = format!("{} {}", table.name, cell.first().map_or("row", |cell| &cell.name));
    let check = match (query.count(&analysis.before), query.count(&analysis.after)) {
        (before, after) if before == after => return None,
        (0, 1) => body(about, "row_present", fields),
        (_, 0) => body(about, "row_absent", fields),
        (_, after) => body(about, "row_count", fields.into_iter().chain([("equals", after.into())])),
    };
    Some((vec![check], Pinned::ByCount))
}

/// `node`, which `judged` added, without the values that are noise.
fn pattern(analysis: &Analysis, judged: &Judged, node: &Node) -> Node {
    fn without_leeway(node: &Node) -> Node {
        let kept = node.children.iter().filter(|child| !child.allows(|leeway| leeway.optional)).map(without_leeway);
        Node::new(
            node.name.clone(),
            if node.allows(|leeway| leeway.any_value) { Value::Null } else { node.value.clone() },
            kept.collect(),
        )
    }
    let mut loose = node.clone();
    let below = |path: &'_ [usize]| path.strip_prefix(&judged.edit.after[..]).map(<[usize]>::to_vec);
    judged.free.iter().filter_map(|(path, _)| below(path)).for_each(|path| loosen(&mut loose, &path));
    let unstable = analysis.other_ends.iter().flat_map(|(_, edits)| edits).filter(|edit| edit.sort != Sort::Added);
    unstable
        .filter_map(|edit| below(&edit.before))
        .filter(|path| !path.is_empty())
        .for_each(|path| loosen(&mut loose, &path));
    without_leeway(&loose)
}

/// The fewest steady values of `node` that tell it from its namesakes; `None` if none do. `path` is its place in the
/// end's outline, where the values that the demonstration touched are not steady.
fn distinguish(analysis: &Analysis, parent: &Node, node: &Node, path: &[usize]) -> Option<Vec<Node>> {
    let others: Vec<&Node> =
        parent.children.iter().filter(|other| other.name == node.name && !std::ptr::eq(*other, node)).collect();
    if others.is_empty() {
        return Some(Vec::new());
    }
    let touched = analysis
        .edits
        .iter()
        .filter(|judged| judged.edit.sort != Sort::Removed && judged.edit.sort != Sort::Moved)
        .map(|judged| &judged.edit.after);
    let touched: Vec<_> = touched
        .chain(analysis.other_ends.iter().flat_map(|(_, edits)| edits).map(|edit| &edit.before))
        .filter(|own| !path.is_empty() && own.starts_with(path) && own.len() > path.len())
        .collect();
    let mut candidates: Vec<(usize, Node)> = Vec::new();
    for (own, leaf) in
        super::edits::leaves_below(node, &[]).into_iter().filter(|(own, _)| (1..=4).contains(&own.len())).take(200)
    {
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

fn by_record(analysis: &Analysis, judged: &Judged) -> (Vec<Body>, Pinned) {
    let edit = &judged.edit;
    let (root, path) = edit.side(&analysis.before, &analysis.after);
    let Some((_, above)) = path.split_last() else { return (Vec::new(), Pinned::No) };
    let (node, parent) = (node_at(root, path), node_at(root, above));
    let sparse = |parent: &Node, node: &Node, path: &[usize]| {
        Node::new(node.name.clone(), Value::Null, distinguish(analysis, parent, node, path).unwrap_or_default())
    };
    let ancestors = chain(&analysis.after, &edit.after[..above.len()]);
    let within: Vec<Node> =
        ancestors.windows(2).enumerate().map(|(depth, pair)| sparse(pair[0], pair[1], &edit.after[..=depth])).collect();
    let known_by = |node: &Node, path: &[usize]| match sparse(parent, node, path) {
        told if told.children.is_empty() || !node.value.is_null() => {
            Node::new(node.name.clone(), node.value.clone(), told.children)
        }
        told => told,
    };
    let record = match edit.sort {
        Sort::Changed => known_by(node, path),
        Sort::Added if node.walk().count() <= LARGEST_RECORD => pattern(analysis, judged, node),
        Sort::Added => known_by(&pattern(analysis, judged, node), &[]),
        Sort::Removed => known_by(node, &[]),
        Sort::Moved => known_by(node, path),
    };
    let mut queries = vec![Query { within, record, after: None }];
    if edit.sort == Sort::Moved {
        let previous = parent.children[..path[above.len()]].iter().rposition(|other| other.name == node.name);
        let after = Some(previous.map(|at| known_by(&parent.children[at], &[above, &[at]].concat())));
        queries.push(Query { after, ..queries[0].clone() });
    }
    if queries.iter().all(|query| query.count(&analysis.before) == query.count(&analysis.after)) {
        return (Vec::new(), Pinned::No);
    }
    let about = if node.is_field() { format!("{} {}", parent.name, node.name) } else { node.label() };
    let check = |query: &Query| {
        let after = query.after.as_ref().map(|previous| ("after", previous.as_ref().map(Node::to_value).into()));
        let fields =
            [("within", Value::array(query.within.iter().map(Node::to_value))), ("record", query.record.to_value())];
        let tail = [("equals", query.count(&analysis.after).into()), ("rules", super::guard::stored_rules(analysis))];
        body(
            format!("{}{about}", if edit.sort == Sort::Removed { "no " } else { "" }),
            "record_count",
            fields.into_iter().chain(after).chain(tail),
        )
    };
    (queries.iter().map(check).collect(), Pinned::ByCount)
}
