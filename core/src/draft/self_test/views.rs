//! Wrong attempts that are made by altering the view of a file.

use crate::draft::changes::{Sort, chain, leaves_below, node_at};
use crate::draft::choices::EditPlan;
use crate::draft::meaning::{Content, Judged, Tree, look_alike};
use crate::draft::rules::Class;
use crate::outline::{Node, Origin, follow};
use crate::pointer::Step;
use crate::value::{Number, Object, Value};

const NEAREST_SIBLINGS: usize = 100;

/// `value` with whatever `steps` lead to replaced by the values that `change` gives: none, one, or in a list more.
fn altered(value: &Value, steps: &[Step<'_>], change: &dyn Fn(Option<&Value>) -> Vec<Value>) -> Value {
    let Some((step, rest)) = steps.split_first() else { return change(Some(value)).pop().unwrap_or_default() };
    let replacement = |old: Option<&Value>| {
        if rest.is_empty() { change(old) } else { vec![altered(old.unwrap_or(&Value::Null), rest, change)] }
    };
    let rebuilt = match *step {
        Step::Index(at) => {
            let (items, at) = (value.items(), at.min(value.items().len()));
            Value::array(
                items[..at].iter().cloned().chain(replacement(items.get(at))).chain(items.iter().skip(at + 1).cloned()),
            )
        }
        Step::Key(key) => match replacement(value.get(key)).pop() {
            Some(new) => value.with(key, new),
            None => {
                Value::object(value.members().filter(|(own, _)| *own != key).map(|(own, member)| (own, member.clone())))
            }
        },
    };
    match (value.as_element(), rebuilt.field("attributes").as_object()) {
        (Some(element), attributes) => {
            let attributes = attributes.cloned().unwrap_or_else(|| Object::from_distinct([].into_iter()));
            Value::element(element.name.into(), attributes, rebuilt.field("children").items().iter().cloned())
        }
        _ => rebuilt,
    }
}

/// `value` with a slip in its last string or number.
fn mistyped(value: &Value) -> Value {
    match (value, value.as_element()) {
        (Value::String(text), _) => match text.rfind(char::is_alphanumeric) {
            Some(at) => format!(
                "{}{}{}",
                &text[..at],
                if text[at..].starts_with(|c: char| c.is_ascii_digit()) { "7" } else { "q" },
                &text[at..]
            )
            .into(),
            None => format!("{text}q").into(),
        },
        (Value::Number(number), _) => Number::from_f64(number.to_f64() * 2.0 + 1.0).into(),
        (Value::Bool(truth), _) => (!truth).into(),
        (_, Some(element)) => {
            let at =
                element.children.iter().rposition(|child| child.as_str().is_some_and(|text| !text.trim().is_empty()));
            altered(value, &[Step::Key("children"), Step::Index(at.unwrap_or(0))], &|old| {
                vec![old.map_or("q".into(), mistyped)]
            })
        }
        _ => "q".into(),
    }
}

/// The wrong views that one edit suggests, each with what is wrong with it. `None` is an absent file.
pub fn of_edit(content: &Content, tree: &Tree, judged: &Judged, plan: &EditPlan) -> Vec<(&'static str, Option<Value>)> {
    let (edit, outlines, versions) = (&judged.edit, &tree.outlines, &content.versions);
    let (end, with_siblings) = (versions.view(true), content.class <= Class::Store);
    let stored = |at_end: bool, path: &[usize]| {
        follow(versions.view(at_end), chain(if at_end { &outlines.after } else { &outlines.before }, path))
    };
    let steps = |path: &[usize]| stored(true, path).0;
    let set = |view: &Value, path: &[usize], new: Vec<Value>| altered(view, &steps(path), &|_| new.clone());
    let slip = |path: &[usize]| altered(end, &steps(path), &|old| old.map(mistyped).into_iter().collect());
    let (earlier_steps, earlier) = stored(false, &edit.before);
    let undone = match edit.sort {
        _ if edit.after.is_empty() || edit.sort == Sort::Moved => {
            versions.seed.as_ref().and_then(|seed| seed.view.clone())
        }
        Sort::Added if matches!(steps(&edit.after)[..], [.., Step::Key("rows"), Step::Index(_), Step::Index(_)]) => {
            Some(set(end, &edit.after, vec![Value::Null]))
        }
        Sort::Added => Some(set(end, &edit.after, Vec::new())),
        Sort::Removed => {
            let parent = steps(&edit.after[..edit.after.len() - 1]);
            let own =
                [&parent[..], &earlier_steps[stored(false, &edit.before[..edit.before.len() - 1]).0.len()..]].concat();
            let is_cell = matches!(own[..], [Step::Key("tables"), _, _, _, _]);
            let is_listed = matches!(own.last(), Some(Step::Index(_))) && !is_cell;
            Some(altered(end, &own, &|old| [earlier].into_iter().chain(old.filter(|_| is_listed)).cloned().collect()))
        }
        _ => Some(set(end, &edit.after, vec![earlier.clone()])),
    };
    let mut found = vec![("the edit undone", undone.clone())];
    if versions.end.is_none() || end.is_null() {
        return found;
    }
    let is_pinned = |(path, _): &(Vec<usize>, &Node)| !plan.free.contains(path);
    let longest = |path: &[usize]| {
        leaves_below(&outlines.after, path)
            .into_iter()
            .filter(is_pinned)
            .max_by_key(|(_, leaf)| leaf.text().len())
            .map(|(path, _)| path)
    };
    match edit.sort {
        Sort::Changed => found.push(("a typo", Some(slip(&edit.after)))),
        Sort::Added => found.extend(longest(&edit.after).map(|path| ("a typo", Some(slip(&path))))),
        Sort::Removed | Sort::Moved => {}
    }

    // The nearest record around the edit that has a sibling.
    let nodes =
        chain(&outlines.after, &edit.after[..edit.after.len().saturating_sub(usize::from(edit.sort == Sort::Removed))]);
    let sibling = (0..edit.after.len()).rev().filter(|_| with_siblings).find_map(|depth| {
        nodes.get(depth)?;
        let record = nodes.get(depth + 1).copied().unwrap_or(outlines.node(edit));
        let touched = tree.edits.iter().map(|other| &other.edit).filter(|other| other.sort != Sort::Removed);
        let touched: Vec<usize> =
            touched.filter_map(|other| other.after.strip_prefix(&edit.after[..depth])?.first().copied()).collect();
        let is_sibling = |at: &usize| {
            nodes[depth].children[*at].origin != Origin::Nowhere
                && look_alike(record, &nodes[depth].children[*at])
                && nodes[depth].children[*at].leaves().any(|leaf| !leaf.text().is_empty())
        };
        let own = edit.after[depth];
        let near =
            (0..NEAREST_SIBLINGS).flat_map(|distance| [own.checked_sub(distance), Some(own + distance)]).flatten();
        let nearest = near.filter(|at| *at < nodes[depth].children.len() && !touched.contains(at)).find(is_sibling)?;
        Some((depth, [&edit.after[..depth], &[nearest]].concat()))
    });
    let Some((depth, sibling)) = sibling else { return found };
    found.push(("a sibling deleted", Some(set(end, &sibling, Vec::new()))));
    found.extend(longest(&sibling).map(|path| ("a sibling changed", Some(slip(&path)))));
    let record = &edit.after[..=depth];
    if edit.sort != Sort::Removed && matches!(steps(record).last(), Some(Step::Index(_))) {
        found.push((
            "the record doubled",
            Some(altered(end, &steps(record), &|old| old.into_iter().chain(old).cloned().collect())),
        ));
    }
    let twin = nodes.iter().skip(depth + 2).try_fold(sibling, |path, node| {
        let at = node_at(&outlines.after, &path).children.iter().position(|child| child.name == node.name)?;
        Some([&path[..], &[at]].concat())
    });
    if let (Sort::Changed, Some(twin), Some(undone)) = (edit.sort, twin, undone) {
        found.push((
            "the value moved to a sibling",
            Some(set(&undone, &twin, vec![stored(true, &edit.after).1.clone()])),
        ));
    }
    found
}

/// Of separated values.
pub fn of_rows(end: &Value) -> Vec<(&'static str, Option<Value>)> {
    let rows = end.field("rows").items().len();
    let row = [Step::Key("rows"), Step::Index(rows / 2)];
    let cell = [row[0], row[1], Step::Index(0)];
    let mutants = [
        ("a row deleted", altered(end, &row, &|_| Vec::new())),
        ("a cell changed", altered(end, &cell, &|old| old.map(mistyped).into_iter().collect())),
    ];
    mutants.into_iter().filter(|_| rows > 0).map(|(what, view)| (what, Some(view))).collect()
}

/// An office document with the text of its first or its last paragraph or cell changed.
pub fn retyped(thing: &Value, is_last: bool) -> Option<Value> {
    let is_paragraph = thing.field("type").as_str() == Some("paragraph");
    let own = if is_paragraph { "text" } else { "value" };
    if let Some(text) = thing.field(own).as_str().filter(|text| !text.trim().is_empty()) {
        return Some(thing.with(own, format!("x{text}")))
            .filter(|_| thing.get("formula").or(thing.get("serial")).is_none());
    }
    // A pivot table answers for its own cells.
    let is_own = |key: &str| key != "format" && (key != "cells" || thing.get("pivot_tables").is_none());
    let keyed = thing.members().filter(|(key, _)| is_own(key)).map(|(key, own)| (Step::Key(key), own));
    let mut inner: Vec<_> =
        keyed.chain(thing.items().iter().enumerate().map(|(at, own)| (Step::Index(at), own))).collect();
    if is_last {
        inner.reverse();
    }
    let (step, changed) = inner.into_iter().find_map(|(step, own)| Some((step, retyped(own, is_last)?)))?;
    Some(altered(thing, &[step], &|_| vec![changed.clone()]))
}
