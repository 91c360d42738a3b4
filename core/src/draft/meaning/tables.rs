//! Which of a file's lists are compared as tables: separated values, and edits in bulk.

use super::context::Context;
use super::fields::Fields;
use super::outlines::Outlines;
use super::values;
use crate::draft::changes::{BULK, Edit, RowChanges, SlotKey, Sort, leaves_below, slot_of};
use crate::draft::evidence::looks::is_numeric;
use crate::draft::rules::Intent;
use crate::table::{Table, TableName};
use crate::value::Value;
use std::collections::BTreeMap;

/// Whether the first row of both versions names the columns.
fn has_header(views: [&Value; 2]) -> bool {
    let [old, new] = views.map(|view| view.field("rows").items());
    let is_header = |row: &Value| {
        let names: Vec<&str> = row.items().iter().filter_map(Value::as_str).collect();
        names.len() >= 2 && 2 * names.iter().filter(|name| !name.is_empty() && !is_numeric(name)).count() > names.len()
    };
    let (Some(first), Some(other)) = (old.first(), new.first()) else { return false };
    // A first row that another row has taken the place of was a row like any other.
    let is_a_row = first != other && (new.contains(first) || old.contains(other));
    is_header(first) && is_header(other) && !is_a_row && first.items().iter().any(|name| other.items().contains(name))
}

pub fn of_separated(context: Context<'_>) -> RowChanges {
    let views = [false, true].map(|at_end| context.versions.view(at_end));
    let name = TableName { header: has_header(views), ..TableName::default() };
    let [seed, end] = views.map(|view| Table::of_separated(view, name.header));
    RowChanges::new(name, seed, end, false)
}

/// The longest list that `edit` is in, as the names of the list and of its members.
fn list_of(outlines: &Outlines, edit: &Edit) -> Option<SlotKey> {
    let nodes = outlines.chain(edit);
    let is_member = |pair: &&[&crate::outline::Node]| {
        pair[1].name.ends_with("[]") || outlines.records.has_namesake(pair[0], pair[1])
    };
    let pair = nodes.windows(2).filter(is_member).max_by_key(|pair| pair[0].children.len())?;
    Some((pair[0].name.clone(), pair[1].name.clone()))
}

/// The kinds of place in which a sample of `edits` put only values that the application made up.
fn made_up_places(context: Context<'_>, outlines: &Outlines, edits: &[Edit]) -> Vec<SlotKey> {
    let mut places: BTreeMap<SlotKey, (usize, usize)> = BTreeMap::new();
    for judged in values::judge(context, outlines, edits)
        .iter()
        .filter(|own| matches!(own.edit.sort, Sort::Changed | Sort::Added))
    {
        let leaves = leaves_below(&outlines.after, &judged.edit.after).into_iter();
        for (path, _) in leaves.take(if judged.edit.sort == Sort::Changed { 1 } else { usize::MAX }) {
            let is_made_up =
                judged.decided.answer == Intent::MadeUp || judged.made_up.iter().any(|(own, _)| *own == path);
            let (made_up, all) = places.entry(slot_of(&outlines.after, &path)).or_default();
            (*made_up, *all) = (*made_up + usize::from(is_made_up), *all + 1);
        }
    }
    places.into_iter().filter(|(_, (made_up, all))| made_up == all && *all >= BULK / 4).map(|(key, _)| key).collect()
}

/// Takes each list with edits in bulk out of the outlines, and gives it as a table.
pub fn of_bulk_edits(context: Context<'_>, fields: &Fields, outlines: Outlines) -> (Vec<RowChanges>, Outlines) {
    let mut lists: BTreeMap<SlotKey, Vec<&Edit>> = BTreeMap::new();
    for edit in outlines.edits.iter().filter(|_| context.versions.seed.is_some() && outlines.edits.len() > BULK) {
        list_of(&outlines, edit).into_iter().for_each(|list| lists.entry(list).or_default().push(edit));
    }
    lists.retain(|_, edits| edits.len() > BULK);
    if lists.is_empty() {
        return (Vec::new(), outlines);
    }
    let mut rules = outlines.rules.clone();
    for edits in lists.values() {
        let sample: Vec<Edit> = edits.iter().take(2 * BULK).map(|edit| (*edit).clone()).collect();
        made_up_places(context, &outlines, &sample).iter().for_each(|(parent, name)| rules.ignore.insert(parent, name));
    }
    let again = (rules != outlines.rules).then(|| fields.whole.each_ref().map(|whole| rules.normalize(whole.clone())));
    let roots = again.as_ref().map_or([&outlines.before, &outlines.after], <[_; 2]>::each_ref);
    let table = |(parent, record): &SlotKey| {
        let [seed, end] = roots.map(|root| Table::of_records(root, Some(parent), record));
        let (is_unordered, rules) = (outlines.unordered.contains_key(parent.as_str()), Some(rules.clone()));
        let name = TableName {
            record: Some(record.to_string()),
            parent: Some(parent.to_string()),
            rules,
            ..TableName::default()
        };
        RowChanges::new(name, seed, end, is_unordered)
    };
    let tables = lists.keys().map(table).collect();
    lists.keys().for_each(|(parent, record)| rules.ignore.insert(parent, record));
    (tables, Outlines::new(context, fields, rules))
}
