//! iCalendar (RFC 5545) and vCard (RFC 6350), as a tree: components and properties are elements, and parameters
//! are attributes.

use super::splice::Splice;
use crate::limits::{self, text_cost};
use deskcap_core::nature::{Nature, Natures};
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::{Object, Text, Value};
use std::ops::Range;

struct ICalendar;
deskcap_core::register_reader!(ICalendar);

impl Reader for ICalendar {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("icalendar", "iCalendar and vCard: events, tasks and contacts").rank(45).shape(Shape::Tree)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let begins =
            |text: &str| ["BEGIN:VCALENDAR", "BEGIN:VCARD"].iter().any(|line| text.trim_start().starts_with(line));
        if source.text.is_some_and(begins) { Claim::Likely } else { Claim::No }
    }

    /// The standards give components and properties no order, and these properties to the program that writes them.
    fn natures(&self) -> Natures {
        use Nature::{Bookkeeping, Content};
        const FIELDS: [(&str, Nature); 12] = [
            ("DTSTAMP", Bookkeeping),
            ("CREATED", Bookkeeping),
            ("LAST-MODIFIED", Bookkeeping),
            ("SEQUENCE", Bookkeeping),
            ("PRODID", Bookkeeping),
            ("REV", Bookkeeping),
            ("DTSTART", Content),
            ("DTEND", Content),
            ("DUE", Content),
            ("BDAY", Content),
            ("SUMMARY", Content),
            ("DESCRIPTION", Content),
        ];
        let lists = &["file", "VCALENDAR", "VEVENT", "VTODO", "VJOURNAL", "VCARD"];
        Natures::UNKNOWN.fields(&FIELDS).records(&lists[2..]).unordered(lists)
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let invalid = |problem: String| ViewError::Damaged(format!("not valid iCalendar or vCard: {problem}"));
        let bare =
            |name: Text, children: Vec<Value>| Value::element(name, Object::from_iter::<[(Text, _); 0]>([]), children);
        let mut open: Vec<Text> = Vec::new();
        let mut children: Vec<Vec<Value>> = vec![Vec::new()];
        for (number, _, line) in unfolded(source.require_text()?) {
            if line.trim().is_empty() {
                continue;
            }
            driver.charge(300 + 5 * text_cost(&line) + 200 * line.matches(';').count())?;
            let head = split_unquoted(&line, ':').next().unwrap_or_default();
            let value =
                line.get(head.len() + 1..).ok_or_else(|| invalid(format!("line {} has no colon", number + 1)))?;
            let mut parts = split_unquoted(head, ';');
            let name = Text::from(parts.next().unwrap_or_default().trim().to_uppercase());
            let element = match name.as_str() {
                "BEGIN" => {
                    open.push(value.trim().to_uppercase().into());
                    children.push(Vec::new());
                    limits::check_nesting(open.len())?;
                    continue;
                }
                "END" => match open.pop().filter(|name| name.eq_ignore_ascii_case(value.trim())) {
                    Some(name) => bare(name, children.pop().unwrap_or_default()),
                    None => return Err(invalid(format!("line {} ends what was not begun", number + 1))),
                },
                _ => Value::element(name, parameters(parts), (!value.is_empty()).then(|| unescape(value).into())),
            };
            children[open.len()].push(element);
        }
        if let Some(name) = open.last() {
            return Err(invalid(format!("the file ends inside {name}")));
        }
        Ok(Value::object([("root", bare("file".into(), children.swap_remove(0))), ("truncated", false.into())]))
    }

    /// A line is edited whole, since a fold can fall inside any word, and is written back unfolded.
    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let text = source.require_text()?;
        let mut splice = Splice::new(text);
        for (_, stretch, line) in unfolded(text) {
            let head = split_unquoted(&line, ':').next().unwrap_or_default();
            let Some(value) = line.get(head.len() + 1..) else { continue };
            let (name, parameters) = head.split_at(head.find(';').unwrap_or(head.len()));
            let bare = name.trim().to_uppercase();
            if matches!(bare.as_str(), "BEGIN" | "END") {
                continue;
            }
            // A parameter has no escape for a quote, so an edit that adds one is left out.
            let same_quotes = |edited: &String| edited.matches('"').count() == parameters.matches('"').count();
            let (new_parameters, new_value) = (edit(parameters).filter(same_quotes), edit(value));
            if new_parameters.is_some() || new_value.is_some() {
                let parameters = new_parameters.as_deref().unwrap_or(parameters);
                splice.replace(stretch, Some(format!("{name}{parameters}:{}", new_value.as_deref().unwrap_or(value))));
            }
        }
        Ok(splice.finish())
    }
}

/// Each line with its continuations joined, after its number from zero and its place in `text`.
fn unfolded(text: &str) -> impl Iterator<Item = (usize, Range<usize>, String)> {
    let start = |line: &str| line.as_ptr() as usize - text.as_ptr() as usize;
    let mut lines = super::lines(text).enumerate().peekable();
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let (mut line, mut last) = (first.to_owned(), first);
        while let Some((_, folded)) = lines.next_if(|(_, next)| next.starts_with([' ', '\t'])) {
            line.push_str(&folded[1..]);
            last = folded;
        }
        Some((number, start(first)..start(last) + last.len(), line))
    })
}

fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    })
}

/// A parameter that is given twice, as vCard's `TYPE` is, has its values joined.
fn parameters<'a>(parts: impl Iterator<Item = &'a str>) -> Object {
    let mut found: std::collections::BTreeMap<String, Vec<&str>> = Default::default();
    for part in parts {
        let (name, value) = part.split_once('=').unwrap_or(("TYPE", part));
        found.entry(name.to_uppercase()).or_default().push(value.trim_matches('"'));
    }
    found.into_iter().map(|(name, values)| (name, values.join(",").into())).collect()
}

/// `\;` is kept, since a bare semicolon parts the fields of a name or an address.
fn unescape(value: &str) -> String {
    let pieces = value.split("\\\\").map(|piece| piece.replace("\\n", "\n").replace("\\N", "\n").replace("\\,", ","));
    pieces.collect::<Vec<_>>().join("\\")
}
