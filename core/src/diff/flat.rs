//! Differences between lines, keys and rows.

use super::{Change, Item, Kind, Sort};
use crate::fingerprint::fingerprint;
use crate::pairing::{Member, Pairing, hash_of};
use crate::pointer::escape;
use crate::text::list_some;
use crate::value::Value;
use std::collections::BTreeMap;
use std::collections::BTreeSet;

/// A line or a row: its content, and the key that identifies it if it has one.
struct Keyed {
    content: u128,
    key: Option<u64>,
}

impl Member for Keyed {
    fn content(&self) -> u128 {
        self.content
    }

    fn kind(&self) -> u64 {
        0
    }

    fn identities(&self) -> Vec<u64> {
        self.key.into_iter().collect()
    }

    fn features(&self) -> Vec<u64> {
        Vec::new()
    }
}

fn record(change: &mut Change, before: Option<&Value>, after: Option<&Value>, place: impl FnOnce() -> Item) {
    let sort = match (before, after) {
        _ if before == after => return,
        (None, _) => Sort::Added,
        (_, None) => Sort::Removed,
        _ => Sort::Changed,
    };
    change.record(sort, || Item { before: before.cloned(), after: after.cloned(), ..place() });
}

pub(super) fn lines(before: &Value, after: &Value) -> Change {
    let (before, after) = (before.field("lines").items(), after.field("lines").items());
    let keyed =
        |lines: &[Value]| lines.iter().map(|l| Keyed { content: fingerprint(l), key: None }).collect::<Vec<_>>();
    let pairing = Pairing::new(&keyed(before), &keyed(after), false);
    let line = |at: usize| Item { pointer: format!("/lines/{at}"), ..Item::default() };
    let mut change = Change::new(Kind::Lines, None);
    pairing.removed().for_each(|at| record(&mut change, Some(&before[at]), None, || line(at)));
    pairing.added().for_each(|at| record(&mut change, None, Some(&after[at]), || line(at)));
    for at in pairing.moved(|_| true) {
        let before_pointer = pairing.backward[at].map(|old| line(old).pointer);
        change.record(Sort::Moved, || Item { before_pointer, after: Some(after[at].clone()), ..line(at) });
    }
    change
}

/// Each key of either object, with its value in both.
fn side_by_side<'a>(before: &'a Value, after: &'a Value) -> Vec<(&'a str, Option<&'a Value>, Option<&'a Value>)> {
    let (old, new) = (before.as_object().map(|o| o.index()), after.as_object().map(|o| o.index()));
    let gone = before.members().filter(|(key, _)| new.as_ref().and_then(|find| find(key)).is_none());
    let kept = after.members().map(|(key, value)| (key, old.as_ref().and_then(|find| find(key)), Some(value)));
    gone.map(|(key, value)| (key, Some(value), None)).chain(kept).collect()
}

pub(super) fn keys(before: &Value, after: &Value) -> Change {
    let mut change = Change::new(Kind::Keys, None);
    for (group, old, new) in side_by_side(before.field("groups"), after.field("groups")) {
        let place = |key: Option<&str>| {
            let names = || std::iter::once(group).chain(key);
            let pointer = format!("/groups/{}", names().map(escape).collect::<Vec<_>>().join("/"));
            Item { pointer, key: Some(names().collect::<Vec<_>>().join("/")), ..Item::default() }
        };
        let keys = side_by_side(old.unwrap_or(&Value::Null), new.unwrap_or(&Value::Null));
        if keys.is_empty() {
            record(&mut change, old, new, || place(None));
        }
        keys.into_iter().for_each(|(key, old, new)| record(&mut change, old, new, || place(Some(key))));
    }
    let unread = [before, after].into_iter().flat_map(|view| view.field("unreadable_keys").items());
    let unread: BTreeSet<&str> = unread.filter_map(Value::as_str).collect();
    change.note = (!unread.is_empty()).then(|| format!("incomplete: {} could not be decoded", list_some(unread)));
    change
}

pub(super) fn rows(before: &Value, after: &Value) -> Change {
    let mut change = Change::new(Kind::Rows, None);
    for (name, old, new) in side_by_side(before.field("tables"), after.field("tables")) {
        if let Some(error) = [old, new].into_iter().flatten().find_map(|table| table.field("error").as_str()) {
            change.note = Some(format!("incomplete: the table {name} is {error}"));
            continue;
        }
        // A table that came or went is listed once, by its columns.
        for part in ["columns", "primary_key"].into_iter().take(if old.and(new).is_some() { 2 } else { 1 }) {
            record(&mut change, old.map(|table| table.field(part)), new.map(|table| table.field(part)), || Item {
                pointer: format!("/tables/{}/{part}", escape(name)),
                key: Some(format!("{name}: {part}")),
                ..Item::default()
            });
        }
        let (old, new) = (Table::new(name, old), Table::new(name, new));
        let pairing = Pairing::new(&old.keyed(), &new.keyed(), false);
        pairing.removed().for_each(|at| record(&mut change, Some(&old.rows[at]), None, || old.place(at)));
        pairing.added().for_each(|at| record(&mut change, None, Some(&new.rows[at]), || new.place(at)));
        for (was, at) in pairing.pairs() {
            let place = || Item { before_pointer: Some(old.place(was).pointer), ..new.place(at) };
            record(&mut change, Some(&old.rows[was]), Some(&new.rows[at]), place);
        }
    }
    schema(&mut change, before, after);
    change
}

/// The changes to a database's schema, but for the columns and tables that came or went, which are listed above.
fn schema(change: &mut Change, before: &Value, after: &Value) {
    let by_name = |view: &'_ Value| -> BTreeMap<String, (usize, Value)> {
        let name = |item: &Value| {
            let [table, kind, name, definition] =
                ["table", "type", "name", "definition"].map(|key| item.field(key).as_str().unwrap_or(""));
            // A constraint has no name.
            format!("{table}: {kind} {}", if name.is_empty() { definition } else { name })
        };
        view.field("schema").items().iter().enumerate().map(|(at, item)| (name(item), (at, item.clone()))).collect()
    };
    let (old, new) = (by_name(before), by_name(after));
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        let (was, is) = (old.get(key), new.get(key));
        let Some((at, item)) = is.or(was) else { continue };
        let has_table =
            |view: &Value| item.field("table").as_str().and_then(|own| view.field("tables").get(own)).is_some();
        let is_listed = has_table(before) != has_table(after) || item.field("type").as_str() == Some("column");
        if was.and(is).is_some() || !is_listed {
            let place = || Item { pointer: format!("/schema/{at}"), key: Some(key.clone()), ..Item::default() };
            let [was, is] = [was, is].map(|own| own.map(|(_, item)| item.field("definition")));
            record(change, was, is, place);
        }
    }
}

struct Table<'a> {
    name: &'a str,
    columns: &'a Value,
    key_columns: Vec<usize>,
    rows: &'a [Value],
}

impl<'a> Table<'a> {
    fn new(name: &'a str, table: Option<&'a Value>) -> Self {
        let table = table.unwrap_or(&Value::Null);
        let columns = table.field("columns");
        let position = |key: &Value| columns.items().iter().position(|column| column == key);
        let key_columns = table.field("primary_key").items().iter().filter_map(position).collect();
        Self { name, columns, key_columns, rows: table.field("rows").items() }
    }

    fn key(&self, row: &Value) -> Option<Value> {
        let cells = self.key_columns.iter().map(|&at| row.items().get(at).cloned());
        (!self.key_columns.is_empty()).then(|| Value::array(cells))
    }

    fn keyed(&self) -> Vec<Keyed> {
        let key = |row| self.key(row).map(|key| hash_of(fingerprint(&key)));
        self.rows.iter().map(|row| Keyed { content: fingerprint(row), key: key(row) }).collect()
    }

    fn place(&self, at: usize) -> Item {
        let key = self.key(&self.rows[at]).unwrap_or_else(|| self.rows[at].clone());
        Item {
            pointer: format!("/tables/{}/rows/{at}", escape(self.name)),
            key: Some(format!("{}:{}", self.name, crate::text::shorten(&key.to_string(), 200))),
            columns: Some(self.columns.clone()),
            ..Item::default()
        }
    }
}
