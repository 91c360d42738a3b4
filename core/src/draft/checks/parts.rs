//! Which edits of an outline are one part of the task: a record, a column, a setting, a line.

use super::written::Thing;
use crate::draft::changes::Sort;
use crate::draft::evidence::Evidence;
use crate::draft::evidence::looks::{Name, is_date, is_numeric};
use crate::draft::meaning::{Content, Judged, Tree};
use crate::draft::rules::Class;
use crate::outline::{LINE_NODE, Node, SCHEMA_NODE};
use crate::paths::file_name;
use crate::text::shorten;
use foldhash::HashMap;

/// The same field changed in this many records is a column.
const FEWEST_OF_A_COLUMN: usize = 3;

/// A file that is written whole. One that takes the name of a deleted one was moved and edited, and that is one thing.
pub fn whole_file(path: &str, description: String) -> Thing {
    Thing { key: format!("file {}", file_name(path)), description }
}

/// The column that an edit is in, if it is of a record's own field, and how many rows it could have.
fn column_of(nodes: &[&Node], record: Option<usize>) -> Option<(String, usize)> {
    let depth = record.filter(|depth| *depth > 0 && depth + 2 == nodes.len())?;
    Some((nodes[depth + 1].name.trim_start_matches('@').to_owned(), nodes[depth - 1].children.len()))
}

fn thing_of(evidence: &Evidence<'_>, content: &Content, tree: &Tree, judged: &Judged) -> Thing {
    let (edit, outlines, file) = (&judged.edit, &tree.outlines, file_name(&content.path));
    let (nodes, node) = (outlines.chain(edit), outlines.node(edit));
    let in_record = outlines.record_depth(content.context(evidence), edit).filter(|_| content.class <= Class::Store);
    let depth = in_record.unwrap_or(nodes.len() - 1);
    let (own, is_whole) = (nodes[depth], depth + 1 == nodes.len());
    let label = match own {
        _ if own.name == LINE_NODE => format!("the line {:?}", shorten(own.text(), 60)),
        _ if own.is_field() => own.name.trim_start_matches('@').to_owned(),
        _ if nodes.get(1).is_some_and(|top| top.name == SCHEMA_NODE) && depth > 1 => {
            let field = |name: &str| own.child(name).map_or("", Node::text);
            format!("the {} {} of {}", field("@type"), field("@name"), field("@table"))
        }
        _ => own.label(),
    };
    let place = format!("{} {:?}", content.path, &edit.after[..depth.min(edit.after.len())]);
    let (key, description) = match edit.sort {
        _ if edit.after.is_empty() => return whole_file(&content.path, format!("make {}", content.path)),
        // A record that leaves one list and joins another was moved.
        Sort::Added if is_whole && !node.is_field() => {
            (format!("record {}", node.digest), format!("add {label} to {file}"))
        }
        Sort::Removed if is_whole && !node.is_field() => {
            (format!("record {}", node.digest), format!("take {label} out of {file}"))
        }
        Sort::Removed if is_whole => (format!("{place} {}", node.name), format!("take {label} out of {file}")),
        Sort::Moved if is_whole => (place, format!("move {label} in {file}")),
        _ if is_whole && own.name == LINE_NODE => (place, format!("write {label} in {file}")),
        _ if is_whole && own.is_field() => (place, format!("set {label} to {} in {file}", shorten(own.text(), 60))),
        _ => (place, format!("change {label} in {file}")),
    };
    // A new table and its columns are one thing.
    let table = match nodes[..] {
        [_, schema, item] if schema.name == SCHEMA_NODE => item.child("@table").map(Node::text),
        [_, table] if is_whole && outlines.after.child(SCHEMA_NODE).is_some() => Some(table.name.as_str()),
        _ => None,
    };
    let has_table = |root: &Node, name: &str| {
        let mut items = root.child(SCHEMA_NODE).into_iter().flat_map(|schema| &schema.children);
        items.any(|item| item.child("@table").is_some_and(|own| own.text() == name))
    };
    match table.filter(|name| has_table(&outlines.before, name) != has_table(&outlines.after, name)) {
        Some(name) => Thing {
            key: format!("{} table {name}", content.path),
            description: format!(
                "{} the table {name} in {file}",
                if edit.sort == Sort::Added { "make" } else { "drop" }
            ),
        },
        None => Thing { key, description },
    }
}

/// The part of each of `goals`.
pub fn things(evidence: &Evidence<'_>, content: &Content, tree: &Tree, goals: &[&Judged]) -> Vec<Thing> {
    let (outlines, context) = (&tree.outlines, content.context(evidence));
    let column =
        |judged: &&Judged| column_of(&outlines.chain(&judged.edit), outlines.record_depth(context, &judged.edit));
    let columns: Vec<Option<(String, usize)>> = goals.iter().map(column).collect();
    let mut sizes: HashMap<&str, usize> = HashMap::default();
    columns.iter().flatten().for_each(|(name, _)| *sizes.entry(name).or_default() += 1);
    let thing = |(judged, column): (&&Judged, &Option<(String, usize)>)| match column {
        Some((name, rows)) if sizes[name.as_str()] >= FEWEST_OF_A_COLUMN.max(rows - rows / 4) => Thing {
            key: format!("{} column {name}", content.path),
            description: format!("fill the column {name} in {}", file_name(&content.path)),
        },
        _ => thing_of(evidence, content, tree, judged),
    };
    let mut things: Vec<Thing> = goals.iter().zip(&columns).map(thing).collect();
    // In a file that only its application writes, numbers that the prompt says nothing of follow from what it names.
    let may_follow =
        !content.versions.natures().is_complete() && !context.may_be_handwritten() && content.class <= Class::Store;
    if let Some(named) =
        goals.iter().position(|judged| judged.is_named).filter(|_| may_follow).map(|at| things[at].clone())
    {
        let is_reckoned = |text: &&str| is_numeric(text) || is_date(text);
        let follows = |judged: &Judged| !judged.is_named && outlines.texts(&judged.edit).iter().all(is_reckoned);
        let is_asked_column = |(name, _): &(String, usize)| {
            let words = Name::of(name);
            sizes[name.as_str()] >= FEWEST_OF_A_COLUMN && evidence.prompt.overlap(&words) == words.0.len()
        };
        let is_own =
            |thing: &Thing| goals.iter().zip(&things).any(|(judged, other)| other.key == thing.key && !follows(judged));
        let own: Vec<bool> = things
            .iter()
            .zip(&columns)
            .map(|(thing, column)| is_own(thing) || column.as_ref().is_some_and(is_asked_column))
            .collect();
        things.iter_mut().zip(own).filter(|(_, is_own)| !is_own).for_each(|(thing, _)| *thing = named.clone());
    }
    things
}
