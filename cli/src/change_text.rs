//! A change as a person reads it: a line or two for each difference, before and after.

use crate::output::{DIM, GREEN, RED, YELLOW};
use deskcap_core::diff::{Change, Item, Kind};
use deskcap_core::pointer::Pointer;
use deskcap_core::text::{printable, shorten};
use deskcap_core::value::Value;
use std::io::{self, Write};

const VALUE_WIDTH: usize = 160;
/// Characters kept before the first difference in a long text.
const CONTEXT: usize = 40;

pub fn write_change(out: &mut dyn Write, change: &Change, indent: &str) -> io::Result<()> {
    let whole = match change.kind {
        Kind::Created => Some((GREEN, "created")),
        Kind::Deleted => Some((RED, "deleted")),
        Kind::Content => Some((YELLOW, "binary content changed")),
        Kind::Format => Some((YELLOW, "format changed")),
        Kind::Unreadable => Some((YELLOW, "not compared")),
        _ => None,
    };
    if let Some((style, words)) = whole {
        writeln!(out, "{indent}{style}{words}{style:#}")?;
    }
    for item in &change.changed {
        for (place, before, after) in differences(item) {
            let (before, after) = from_first_difference(&before, &after);
            let gap =
                if place.len() + before.len() + after.len() > 110 { format!("\n{indent}    ") } else { " ".into() };
            writeln!(
                out,
                "{indent}{YELLOW}~{YELLOW:#} {place}:{gap}{RED}{before}{RED:#} →{gap}{GREEN}{after}{GREEN:#}"
            )?;
        }
    }
    for (items, style, sign) in [(&change.removed, RED, '-'), (&change.added, GREEN, '+'), (&change.moved, YELLOW, '↕')]
    {
        for item in items {
            let value = item.after.as_ref().or(item.before.as_ref()).map(shown).unwrap_or_default();
            writeln!(
                out,
                "{indent}{style}{sign}{style:#} {}: {style}{}{style:#}",
                place(item),
                shorten(&value, VALUE_WIDTH)
            )?;
        }
    }
    let counts = change.counts;
    let listed = change.added.len() + change.removed.len() + change.changed.len() + change.moved.len();
    let unlisted = counts.added + counts.removed + counts.changed + counts.moved - listed;
    let more = (unlisted > 0).then(|| format!("and {unlisted} more"));
    more.iter().chain(&change.note).try_for_each(|note| writeln!(out, "{indent}{DIM}{}{DIM:#}", printable(note)))
}

/// A changed row is shown column by column.
fn differences(item: &Item) -> Vec<(String, String, String)> {
    let (Some(before), Some(after)) = (&item.before, &item.after) else { return Vec::new() };
    match &item.columns {
        Some(columns) if before.items().len() == after.items().len() => (columns.items().iter())
            .zip(before.items().iter().zip(after.items()))
            .filter(|(_, (old, new))| old != new)
            .map(|(name, (old, new))| {
                (format!("{} {}", place(item), printable(name.as_str().unwrap_or("?"))), shown(old), shown(new))
            })
            .collect(),
        _ => vec![(place(item), shown(before), shown(after))],
    }
}

fn from_first_difference(before: &str, after: &str) -> (String, String) {
    let shared = before.chars().zip(after.chars()).take_while(|(old, new)| old == new).count();
    let skipped = if before.len().max(after.len()) > VALUE_WIDTH { shared.saturating_sub(CONTEXT) } else { 0 };
    let cut = |text: &str| {
        let rest: String = text.chars().skip(skipped).take(VALUE_WIDTH + 1).collect();
        format!("{}{}", if skipped > 0 { "…" } else { "" }, shorten(&rest, VALUE_WIDTH))
    };
    (cut(before), cut(after))
}

/// An element as its tag and text; anything else as JSON.
fn shown(value: &Value) -> String {
    printable(&match value.as_element() {
        Some(element) => {
            let attributes: String = element.attributes().map(|(name, value)| format!(" {name}={value}")).collect();
            format!("<{}{attributes}>{}", element.name, element.text())
        }
        None => value.to_string(),
    })
}

fn place(item: &Item) -> String {
    // The key of a row without a primary key is the whole row, which is shown anyway.
    printable(&item.key.as_ref().map_or_else(|| readable_pointer(&item.pointer), |key| shorten(key, 72).into_owned()))
}

/// A pointer without the segments that only give a view its shape: `Costs › C6 › value`.
pub fn readable_pointer(pointer: &str) -> String {
    const SCAFFOLDING: [&str; 9] =
        ["document", "sheets", "cells", "entries", "view", "root", "children", "attributes", "groups"];
    if let Some(number) = pointer.strip_prefix("/lines/").and_then(|index| index.parse::<usize>().ok()) {
        return format!("line {}", number + 1);
    }
    let Ok(pointer) = Pointer::parse(pointer) else { return pointer.to_owned() };
    let last = pointer.segments().len().saturating_sub(1);
    let telling =
        pointer.segments().iter().enumerate().filter(|(at, name)| *at == last || !SCAFFOLDING.contains(&name.as_str()));
    let named = telling
        .map(|(_, segment)| segment.strip_prefix("[name=").map_or(segment.clone(), |rest| rest.replacen(']', "", 1)));
    named.collect::<Vec<_>>().join(" › ")
}
