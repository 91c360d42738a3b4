//! A database's schema by its meaning, since tools write one definition in many ways and rewrite it as they please.

use super::statement::{bracketed, listed, words};
use super::{Failure, quoted};
use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::reader::Driver;
use deskcap_core::value::Value;
use rusqlite::{Connection, Row};

struct Item {
    kind: &'static str,
    name: String,
    definition: String,
}

fn pragma<T>(
    connection: &Connection,
    (name, subject): (&str, &str),
    each: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(&format!("PRAGMA {name}({})", quoted(subject)))?.query_map([], each)?.collect()
}

/// The words after `keyword`: those in the bracket that follows it, or else the next.
fn after<'a>(words: &'a [String], keyword: &'a str) -> impl Iterator<Item = String> {
    let starts = words.iter().enumerate().filter(move |(_, word)| *word == keyword).map(|(at, _)| &words[at + 1..]);
    starts.take(1_000).filter_map(move |rest| match rest.first()?.as_str() {
        "(" => Some(format!("{keyword} ({})", bracketed(rest).join(" "))),
        word => Some(format!("{keyword} {word}")),
    })
}

fn columns(connection: &Connection, table: &str, statement: &[String]) -> rusqlite::Result<Vec<Item>> {
    // A table's constraints come after all its columns, so the definitions and the columns are in step.
    let mut definitions = listed(bracketed(statement));
    pragma(connection, ("table_xinfo", table), |row| {
        let own = definitions.next().unwrap_or_default();
        let mut parts = vec![words(&row.get::<_, String>("type")?).join(" ")];
        parts.extend(row.get::<_, bool>("notnull")?.then(|| "not null".to_owned()));
        parts.extend(
            row.get::<_, Option<String>>("dflt_value")?.map(|value| format!("default {}", words(&value).join(" "))),
        );
        parts.extend(Some(row.get::<_, i64>("pk")?).filter(|place| *place > 0).map(|place| format!("key {place}")));
        parts.extend(after(own, "collate").chain(after(own, "as")));
        Ok(Item { kind: "column", name: row.get("name")?, definition: parts.join(" ").trim().to_owned() })
    })
}

/// Each in one spelling, whether it was written with its column or with the table.
fn constraints(connection: &Connection, table: &str, statement: &[String]) -> rusqlite::Result<Vec<String>> {
    let mut found: Vec<String> = after(statement, "check").collect();
    found.extend(statement.iter().find(|word| *word == "autoincrement").cloned());
    let options = statement.rsplit(|word| word == ")").next().unwrap_or_default();
    found.extend(listed(options).filter(|option| !option.is_empty()).map(|option| option.join(" ")));
    found.extend(pragma(connection, ("foreign_key_list", table), |row| {
        let text = |column: &str| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
        let (from, other, to) = (text("from")?, text("table")?, text("to")?);
        let actions = format!("on update {} on delete {}", text("on_update")?, text("on_delete")?);
        Ok(format!("{from} references {other} ({to}) {actions}").to_lowercase())
    })?);
    let indexes = pragma(connection, ("index_list", table), |row| {
        Ok((row.get::<_, String>("name")?, row.get::<_, String>("origin")?))
    })?;
    for (index, _) in indexes.iter().filter(|(_, origin)| origin == "u") {
        let columns = pragma(connection, ("index_info", index), |row| row.get::<_, Option<String>>("name"))?;
        found.push(format!("unique ({})", columns.into_iter().flatten().collect::<Vec<_>>().join(", ").to_lowercase()));
    }
    found.sort();
    Ok(found)
}

fn table(connection: &Connection, name: &str, statement: &[String]) -> rusqlite::Result<Vec<Item>> {
    let constraint = |definition| Item { kind: "constraint", name: String::new(), definition };
    let mut items = columns(connection, name, statement)?;
    items.extend(constraints(connection, name, statement)?.into_iter().map(constraint));
    Ok(items)
}

/// What a statement says beyond its kind and its name.
fn body(kind: &str, statement: &[String]) -> String {
    let name_at = statement.iter().position(|word| word == kind).map_or(0, |at| at + 1);
    let rest = statement.get(name_at + 1..).unwrap_or_default().iter().filter(|word| *word != "asc");
    statement[..name_at].iter().filter(|word| *word == "unique").chain(rest).cloned().collect::<Vec<_>>().join(" ")
}

/// One list of the columns, constraints, indexes, views, triggers and virtual tables, table by table.
pub fn read(connection: &Connection, driver: &mut dyn Driver) -> Result<Value, Failure> {
    let mut query = connection.prepare(
        r"SELECT type, name, tbl_name, sql, rootpage > 0 FROM sqlite_schema
          WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY tbl_name, type != 'table', type, name",
    )?;
    let (mut rows, mut found) = (query.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let (kind, name, owner, sql): (String, String, String, String) =
            (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        driver.charge(40 * sql.len()).map_err(Failure)?;
        let statement = words(&sql);
        let is_stored = kind == "table" && row.get::<_, Option<bool>>(4)? == Some(true);
        // What cannot be taken apart is compared as it is worded.
        let items = is_stored.then(|| table(connection, &name, &statement).ok()).flatten().unwrap_or_else(|| {
            let known = ["index", "view", "trigger"].into_iter().find(|known| *known == kind).unwrap_or("table");
            vec![Item { kind: known, name, definition: body(known, &statement) }]
        });
        for Item { kind, name, definition } in items {
            driver.charge(6 * PAIR_COST + text_cost(&owner) + text_cost(&definition)).map_err(Failure)?;
            let fields = [("type", kind), ("table", &owner), ("name", &name), ("definition", &definition)];
            found.push(Value::object(fields.map(|(key, text)| (key, text.into()))));
        }
    }
    Ok(Value::array(found))
}
