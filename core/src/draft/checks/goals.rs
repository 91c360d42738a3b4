//! The checks that say "the edit is there", each in the plainest kind that holds however the edit was made.

use super::patterns::{self, distinguish};
use crate::draft::changes::{Edit, Sort, chain, node_at};
use crate::draft::choices::EditPlan;
use crate::draft::evidence::looks::Name;
use crate::draft::meaning::{Content, Judged, Tree};
use crate::outline::{LINE_NODE, Node, Query, SCHEMA_NODE, follow};
use crate::pointer::{Pointer, Step, spell};
use crate::reader::Shape;
use crate::roles::DCONF_DATABASE;
use crate::stored::Filled;
use crate::task::kinds::*;
use crate::task::{Check, Target};
use crate::value::Value;

/// A larger added record is checked by what tells it apart, and the guard holds the rest of it.
const LARGEST_RECORD: usize = 40;

/// The goals of one edit, each with a few words for its id.
#[derive(Default)]
pub struct Goals {
    pub kinds: Vec<(String, Kind)>,
    /// They look at its very place, so that the guard need not.
    pub is_exact: bool,
}

impl Goals {
    fn one(about: impl Into<String>, kind: Kind, is_exact: bool) -> Self {
        Self { kinds: vec![(about.into(), kind)], is_exact }
    }
}

pub struct Writer<'a> {
    pub content: &'a Content,
    pub tree: &'a Tree,
    pub target: &'a Target,
}

impl Writer<'_> {
    /// None if no count tells the end from the seed.
    pub fn goals(&self, judged: &Judged, plan: &EditPlan) -> Goals {
        let is_plain = judged.alternatives.is_empty() && judged.inner.is_empty();
        match judged.edit.sort {
            _ if plan.free.contains(&judged.edit.after) => None,
            _ if is_plain => (self.by_pointer(&judged.edit, judged, plan))
                .or_else(|| self.by_line(&judged.edit))
                .or_else(|| self.by_row(judged, plan)),
            _ => self.by_pointer(&judged.edit, judged, plan).filter(|_| judged.inner.is_empty()),
        }
        .unwrap_or_else(|| self.by_record(judged, plan))
    }

    /// What the view itself holds at the node of `edit`, and the steps to it.
    fn stored(&self, edit: &Edit) -> (Vec<Step<'_>>, &Value) {
        follow(self.content.versions.view(edit.sort != Sort::Removed), self.tree.outlines.chain(edit))
    }

    /// A single value that keys and names alone lead to, such as a setting.
    fn by_pointer(&self, edit: &Edit, judged: &Judged, plan: &EditPlan) -> Option<Goals> {
        let (outlines, versions) = (&self.tree.outlines, &self.content.versions);
        let (nodes, node, (steps, stored)) = (outlines.chain(edit), outlines.node(edit), self.stored(edit));
        if versions.shape() == Some(Shape::Keys) && !node.is_field() && edit.sort == Sort::Added {
            // A new group is checked key by key.
            let inner = (0..node.children.len()).map(|at| edit.within([&edit.after[..], &[at]].concat()));
            let keys = inner.filter(|own| outlines.node(own).is_field() && !plan.free.contains(&own.after));
            let kinds: Vec<_> =
                keys.filter_map(|own| self.by_pointer(&own, judged, plan)).flat_map(|goals| goals.kinds).collect();
            return (!kinds.is_empty()).then_some(Goals { kinds, is_exact: false });
        }
        let is_by_name = |at: usize| at > 0 && matches!(steps[at - 1], Step::Key("entries"));
        let is_keyed = nodes.iter().any(|node| outlines.rules.keyed.contains(node.name.as_str()));
        let is_named = steps.iter().enumerate().all(|(at, step)| matches!(step, Step::Key(_)) || is_by_name(at));
        let is_markup = matches!(steps.first(), Some(Step::Key("root")));
        if !is_named || is_keyed || is_markup || !node.is_field() || *stored != node.value {
            return None;
        }
        let pointer = Pointer::parse(&spell(versions.view(edit.sort != Sort::Removed), &steps)).ok()?;
        let named = if Name::of(&node.name).is_just("value formula text") { 2 } else { 1 };
        let about = nodes[nodes.len().saturating_sub(named)..]
            .iter()
            .map(|node| node.name.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        // An emptied value is absent from an outline, but still in the file.
        let now = pointer.resolve(versions.view(true)).ok()?.cloned();
        let key = match steps[..] {
            [_, Step::Key(group), Step::Key(key)] if self.content.path == DCONF_DATABASE => {
                Some(DconfKey(format!("/{}/{key}", group.trim_start_matches('/')).replace("//", "/")))
            }
            _ => None,
        };
        let kind = |value: Option<Value>| match (key.clone(), value) {
            (Some(key), Some(value)) => {
                Kind::DconfEquals(DconfEquals { key, value: Filled(value.spelling().unwrap_or_default().into()) })
            }
            (Some(key), None) => Kind::DconfAbsent(DconfAbsent { key }),
            (None, Some(value)) => Kind::ValueEquals(ValueEquals { pointer: pointer.clone(), value, tolerance: None }),
            (None, None) => Kind::ValueAbsent(ValueAbsent { pointer: pointer.clone() }),
        };
        let others =
            judged.alternatives.iter().filter(|(path, _)| *path == edit.after).map(|(_, value)| Some(value.clone()));
        let mut kinds: Vec<Kind> = [now].into_iter().chain(others).map(kind).collect();
        let check = |kind| Check::new(self.target.clone(), Some(versions.format), kind).spelled();
        let kind = if kinds.len() == 1 {
            kinds.pop()?
        } else {
            Kind::AnyOf(AnyOf { checks: kinds.into_iter().map(check).collect() })
        };
        Some(Goals::one(about, kind, true))
    }

    fn by_line(&self, edit: &Edit) -> Option<Goals> {
        let (versions, node) = (&self.content.versions, self.tree.outlines.node(edit));
        if node.name != LINE_NODE || edit.sort == Sort::Moved || versions.shape() != Some(Shape::Lines) {
            return None;
        }
        let (line, text) = (self.stored(edit).1, node.text());
        let count = |at_end| versions.view(at_end).field("lines").items().iter().filter(|other| *other == line).count();
        let lines = || Lines { lines: vec![Line(text.into())] };
        let (about, kind) = match (count(false), count(true)) {
            _ if *line != node.value || text.is_empty() => return None,
            (before, after) if before == after => return Some(Goals::default()),
            (0, 1) => (text.into(), Kind::LinesPresent(lines())),
            (_, 0) => (format!("no {text}"), Kind::LinesAbsent(lines())),
            (_, after) => (
                text.into(),
                Kind::LineCount(LineCount { test: LineTest::Exact(Line(text.into())), count: Count::exactly(after) }),
            ),
        };
        Some(Goals::one(about, kind, false))
    }

    /// A row whose values are stored as they are, with no reference to follow.
    fn by_row(&self, judged: &Judged, plan: &EditPlan) -> Option<Goals> {
        let (edit, outlines, versions) = (&judged.edit, &self.tree.outlines, &self.content.versions);
        let (Some(Shape::Tables), [_, table, row, cell @ ..]) = (versions.shape(), &outlines.chain(edit)[..]) else {
            return None;
        };
        let wanted = match (cell, edit.sort) {
            _ if table.name == SCHEMA_NODE => return None,
            ([], Sort::Added) => patterns::of_addition(judged, plan, row).children,
            ([], Sort::Removed) => distinguish(self.tree, table, row, &[]).filter(|parts| !parts.is_empty())?,
            ([cell], Sort::Changed | Sort::Added) => {
                [distinguish(self.tree, table, row, &edit.after[..2])?, vec![(*cell).clone()]].concat()
            }
            _ => return None,
        };
        let view = versions.view(edit.sort != Sort::Removed);
        let is_as_stored = |field: &Node| {
            row.child(&field.name).is_some_and(|own| *follow(view, [*table, *row, own]).1 == field.value)
        };
        if wanted.is_empty() || !wanted.iter().all(is_as_stored) {
            return None;
        }
        let filter = Filter(
            wanted.iter().map(|field| (field.name[1..].to_owned(), Wanted::Exactly(field.value.clone()))).collect(),
        );
        let bare = |node: &Node, children| Node::new(node.name.clone(), Value::Null, children);
        let query = Query { within: vec![bare(table, Vec::new())], record: bare(row, wanted), after: None };
        let about = format!("{} {}", table.name, cell.first().map_or("row", |cell| &cell.name));
        let counts = [&outlines.before, &outlines.after].map(|root| query.count(root));
        Some(Goals::one(about, row_kind(Some(&table.name), filter, counts)?, false))
    }

    fn by_record(&self, judged: &Judged, plan: &EditPlan) -> Goals {
        let (edit, outlines) = (&judged.edit, &self.tree.outlines);
        let (root, path) = edit.side(&outlines.before, &outlines.after);
        let Some((&at, above)) = path.split_last() else { return Goals::default() };
        let (node, parent) = (node_at(root, path), node_at(root, above));
        let known_by = |parent: &Node, node: &Node, path: &[usize], value: &Value| {
            Node::new(node.name.clone(), value.clone(), distinguish(self.tree, parent, node, path).unwrap_or_default())
        };
        let ancestors = chain(&outlines.after, &edit.after[..above.len()]);
        let step = |(depth, pair): (usize, &[&Node])| known_by(pair[0], pair[1], &edit.after[..=depth], &Value::Null);
        let within: Vec<Node> = ancestors.windows(2).enumerate().map(step).collect();
        let mut record = match edit.sort {
            Sort::Added => match patterns::of_addition(judged, plan, node) {
                small if small.walk().count() <= LARGEST_RECORD => small,
                large => known_by(parent, &large, &[], &large.value),
            },
            // A member that is still there under its name was not taken out, whatever it holds.
            Sort::Removed if above.is_empty() && self.content.versions.shape() == Some(Shape::Archive) => {
                Node::new(node.name.clone(), Value::Null, Vec::new())
            }
            Sort::Removed => known_by(parent, node, &[], &node.value),
            Sort::Changed | Sort::Moved => known_by(parent, node, path, &node.value),
        };
        if edit.sort == Sort::Changed {
            judged.alternatives.iter().for_each(|(_, value)| record.allow().other_values.push(value.clone()));
        }
        let mut queries = vec![Query { within, record, after: None }];
        if edit.sort == Sort::Moved {
            let previous = parent.children[..at].iter().rposition(|other| other.name == node.name);
            let known = |at: usize| {
                known_by(parent, &parent.children[at], &[above, &[at]].concat(), &parent.children[at].value)
            };
            queries.push(Query { after: Some(previous.map(known)), ..queries[0].clone() });
        }
        if queries.iter().all(|query| query.count(&outlines.before) == query.count(&outlines.after)) {
            return Goals::default();
        }
        let label = if node.is_field() { format!("{} {}", parent.name, node.name) } else { node.label() };
        let kind = |query: Query| {
            let count = Count::exactly(query.count(&outlines.after));
            let after = query.after.map(|previous| previous.map_or(Previous::None, Previous::Sibling));
            let rules = Some(outlines.rules.clone());
            let about = format!("{}{label}", if edit.sort == Sort::Removed { "no " } else { "" });
            (about, Kind::RecordCount(RecordCount { within: query.within, record: query.record, after, count, rules }))
        };
        Goals { kinds: queries.into_iter().map(kind).collect(), is_exact: false }
    }
}

/// The plainest check on the rows that fit `filter`, of which there are so many in the seed and at the end.
pub fn row_kind(table: Option<&str>, filter: Filter, [before, after]: [usize; 2]) -> Option<Kind> {
    let table = table.map(|name| Filled(name.to_owned()));
    match (before, after) {
        _ if before == after => None,
        (0, 1) => Some(Kind::RowPresent(RowWith { table, r#where: filter })),
        (_, 0) => Some(Kind::RowAbsent(RowWith { table, r#where: filter })),
        _ => Some(Kind::RowCount(RowCount { table, r#where: Some(filter), count: Count::exactly(after) })),
    }
}
