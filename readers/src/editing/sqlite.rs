//! SQLite, row by row. Each edit is a statement that runs on a private copy.

use super::splices::mistyped;
use super::{Edited, Way, Wish, spread};
use crate::Input;

use crate::formats::sqlite::{Column, Staged, quoted};
use rusqlite::types::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Of each table, so many rows are compared: the last ones, where new rows are.
const ROWS: usize = 100_000;

/// By their `rowid`.
type Rows = BTreeMap<i64, Vec<Value>>;

struct Statement {
    what: String,
    sql: String,
    values: Vec<Value>,
}

fn rows(database: &Staged, table: &str, columns: &str) -> Option<Rows> {
    let sql = format!("SELECT rowid, {columns} FROM {} ORDER BY rowid DESC LIMIT {ROWS}", quoted(table));
    let mut query = database.connection.prepare(&sql).ok()?;
    let width = query.column_count();
    let read =
        query.query_map([], |row| Ok((row.get(0)?, (1..width).map(|at| row.get(at)).collect::<Result<_, _>>()?)));
    read.ok()?.collect::<Result<_, _>>().ok()
}

fn altered(value: &Value) -> Option<Value> {
    match value {
        Value::Integer(own) => Some(own.wrapping_add(1).into()),
        Value::Real(own) => Some((own + 1.0).into()),
        Value::Text(own) => mistyped(own).map(Value::Text),
        Value::Null | Value::Blob(_) => None,
    }
}

fn of_table(way: Way, before: Option<&Staged>, after: &Staged, table: &str) -> Option<Vec<Statement>> {
    let earlier = before.and_then(|own| own.columns(table).ok()).unwrap_or_default();
    let stored = after.columns(table).ok()?.into_iter().filter(|own| !own.is_generated);
    let (columns, added): (Vec<_>, Vec<_>) =
        stored.partition(|own| earlier.is_empty() || earlier.iter().any(|other| other.name == own.name));
    let (name, listed) = (quoted(table), columns.iter().map(|own| quoted(&own.name)).collect::<Vec<_>>().join(", "));
    let (old, new) =
        (before.and_then(|own| rows(own, table, &listed)).unwrap_or_default(), rows(after, table, &listed)?);
    let marks = vec!["?"; columns.len()].join(", ");
    let drop_column = |own: &Column| Statement {
        what: format!("the column {} of {table} left out", own.name),
        sql: format!("ALTER TABLE {name} DROP COLUMN {}", quoted(&own.name)),
        values: Vec::new(),
    };
    let mut statements: Vec<Statement> = added.iter().filter(|_| way == Way::Undo).map(drop_column).collect();
    if way == Way::Undo && before.is_some() && earlier.is_empty() {
        statements.push(Statement {
            what: format!("the table {table} left out"),
            sql: format!("DROP TABLE {name}"),
            values: Vec::new(),
        });
    }
    let ids = old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter();
    for id in spread(ids.filter(|id| (old.get(id) == new.get(id)) == (way == Way::Harm)).collect(), way.most()) {
        let (was, is) = (old.get(id), new.get(id));
        let mut add = |what: &str, sql, values| {
            statements.push(Statement { what: format!("row {id} of {table} {what}"), sql, values })
        };
        let others = is.into_iter().flatten().enumerate().filter(|(at, value)| {
            columns[*at].key_place == 0 && (way == Way::Harm || was.is_none_or(|was| was[*at] != **value))
        });
        let mut others = others.filter_map(|(at, value)| Some((at, altered(value)?)));
        match (way, was, is) {
            (Way::Undo, None, _) => add("left out", format!("DELETE FROM {name} WHERE rowid = {id}"), Vec::new()),
            (Way::Undo, Some(row), _) if was != is => {
                add("as it was", format!("REPLACE INTO {name} (rowid, {listed}) VALUES ({id}, {marks})"), row.clone());
            }
            (Way::Alter | Way::Harm, ..) => {
                for (at, value) in others.take(if way == Way::Harm { 1 } else { usize::MAX }) {
                    let column = &columns[at].name;
                    add(
                        &format!("with another {column}"),
                        format!("UPDATE {name} SET {} = ? WHERE rowid = {id}", quoted(column)),
                        vec![value],
                    );
                }
            }
            (Way::Double, None, Some(row)) => {
                let Some((at, value)) = others.find(|own| matches!(own.1, Value::Text(_))) else { continue };
                let keyless = |(own, value): (usize, &Value)| {
                    if columns[own].key_place > 0 { Value::Null } else { value.clone() }
                };
                let mut copy: Vec<Value> = row.iter().enumerate().map(keyless).collect();
                copy[at] = value;
                add("twice, once altered", format!("INSERT INTO {name} ({listed}) VALUES ({marks})"), copy);
            }
            _ => {}
        }
    }
    Some(statements)
}

pub fn edits(wish: Wish, before: Option<Input<'_>>, after: Input<'_>) -> Option<Vec<Edited>> {
    let staged = |input: Input<'_>| Staged::of(input.bytes, input.companion, true).ok();
    let (old, new) = (before.and_then(staged), staged(after)?);
    let statements = match wish.way {
        Way::Recode => {
            // Unlike `VACUUM`, this moves no row to another `rowid`.
            let sql = "CREATE TABLE deskcap_spare AS SELECT zeroblob(9999); DROP TABLE deskcap_spare".into();
            vec![Statement { what: "its pages laid out otherwise".into(), sql, values: Vec::new() }]
        }
        way => {
            let own = |table: String| Some(spread(of_table(way, old.as_ref(), &new, &table)?, wish.most));
            new.tables().ok()?.into_iter().filter_map(own).flatten().collect()
        }
    };
    // A constraint may refuse an edit, which no attempt could then make either.
    let run = |Statement { what, sql, values }: Statement| {
        let copy = staged(after)?;
        match values.is_empty() {
            true => copy.connection.execute_batch(&sql).ok()?,
            false => copy.connection.execute(&sql, rusqlite::params_from_iter(values)).map(drop).ok()?,
        }
        Some(Edited { what, bytes: copy.whole().ok()? })
    };
    Some(spread(statements, wish.most).into_iter().filter_map(run).collect())
}
