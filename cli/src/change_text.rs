//! A change as a person reads it: a line or two for each difference, before and after.

use crate::output::{DIM, GREEN, RED, YELLOW};
use deskcap_core::diff::{Change, Item, Kind};
use deskcap_core::draft::Sort;
use deskcap_core::pointer::Pointer;
use deskcap_core::text::{printable, shorten};
use deskcap_core::value::Value;
use serde::Serialize;
use std::io::{self, Write};

const VALUE_WIDTH: usize = 160;
/// Characters kept before the first difference in a long text.
const CONTEXT: usize = 40;

/// One difference. What was added or moved has no `before`, and what was removed no `after`.
#[derive(Clone, Serialize)]
pub struct Line {
    pub sort: Sort,
    pub place: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Line {
    pub fn new(sort: Sort, place: String, before: Option<&Value>, after: Option<&Value>) -> Self {
        let (before, after) = match (before.map(shown), after.map(shown)) {
            (Some(before), Some(after)) if sort == Sort::Changed => {
                let (before, after) = from_first_difference(&before, &after);
                (Some(before), Some(after))
            }
            (before, after) => {
                let only = after.or(before).map(|text| shorten(&text, VALUE_WIDTH).into_owned());
                if sort == Sort::Removed { (only, None) } else { (None, only) }
            }
        };
        Self { sort, place, before, after }
    }
}

/// What happened to the file as a whole, if that is the change.
pub fn whole_change(change: &Change) -> Option<&'static str> {
    match change.kind {
        Kind::Created => Some("created"),
        Kind::Deleted => Some("deleted"),
        Kind::Content => Some("binary content changed"),
        Kind::Format => Some("format changed"),
        Kind::Unreadable => Some("not compared"),
        _ => None,
    }
}

pub fn lines(change: &Change) -> Vec<Line> {
    let mut lines: Vec<Line> = change.changed.iter().flat_map(differences).collect();
    for (items, sort) in [(&change.removed, Sort::Removed), (&change.added, Sort::Added), (&change.moved, Sort::Moved)]
    {
        lines.extend(items.iter().map(|item| Line::new(sort, place(item), item.before.as_ref(), item.after.as_ref())));
    }
    lines
}

/// What the lines do not say.
pub fn remarks(change: &Change) -> Vec<String> {
    let counts = change.counts;
    let listed = change.added.len() + change.removed.len() + change.changed.len() + change.moved.len();
    let unlisted = counts.added + counts.removed + counts.changed + counts.moved - listed;
    let more = (unlisted > 0).then(|| format!("and {unlisted} more"));
    more.iter().chain(&change.note).map(|note| printable(note)).collect()
}

pub fn write_change(out: &mut dyn Write, change: &Change, indent: &str) -> io::Result<()> {
    if let Some(words) = whole_change(change) {
        let style = match change.kind {
            Kind::Created => GREEN,
            Kind::Deleted => RED,
            _ => YELLOW,
        };
        writeln!(out, "{indent}{style}{words}{style:#}")?;
    }
    for Line { sort, place, before, after } in lines(change) {
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        let gap = if place.len() + before.len() + after.len() > 110 { format!("\n{indent}    ") } else { " ".into() };
        let (style, sign, value) = match sort {
            Sort::Changed => (YELLOW, '~', format!("{gap}{RED}{before}{RED:#} →{gap}{GREEN}{after}{GREEN:#}")),
            Sort::Removed => (RED, '-', format!(" {RED}{before}{RED:#}")),
            Sort::Added => (GREEN, '+', format!(" {GREEN}{after}{GREEN:#}")),
            Sort::Moved => (YELLOW, '↕', format!(" {YELLOW}{after}{YELLOW:#}")),
        };
        writeln!(out, "{indent}{style}{sign}{style:#} {place}:{value}")?;
    }
    remarks(change).iter().try_for_each(|note| writeln!(out, "{indent}{DIM}{note}{DIM:#}"))
}

/// A changed row is shown column by column.
fn differences(item: &Item) -> Vec<Line> {
    let (Some(before), Some(after)) = (&item.before, &item.after) else { return Vec::new() };
    let line = |place, old, new| Line::new(Sort::Changed, place, Some(old), Some(new));
    match &item.columns {
        Some(columns) if before.items().len() == after.items().len() => (columns.items().iter())
            .zip(before.items().iter().zip(after.items()))
            .filter(|(_, (old, new))| old != new)
            .map(|(name, (old, new))| {
                line(format!("{} {}", place(item), printable(name.as_str().unwrap_or("?"))), old, new)
            })
            .collect(),
        _ => vec![line(place(item), before, after)],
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
        return format!("line {}", number.saturating_add(1));
    }
    let Ok(pointer) = Pointer::parse(pointer) else { return pointer.to_owned() };
    let last = pointer.segments().len().saturating_sub(1);
    let telling =
        pointer.segments().iter().enumerate().filter(|(at, name)| *at == last || !SCAFFOLDING.contains(&name.as_str()));
    let named = telling
        .map(|(_, segment)| segment.strip_prefix("[name=").map_or(segment.clone(), |rest| rest.replacen(']', "", 1)));
    named.collect::<Vec<_>>().join(" › ")
}
