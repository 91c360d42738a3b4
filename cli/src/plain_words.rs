//! Checks and actions as the studio and the report say them.

use crate::change_text::readable_pointer;
use deskcap_core::demonstration::{Action, Button, Direction};
use deskcap_core::outline::{Node, Query};
use deskcap_core::task::{Check, Count, Kind};
use deskcap_core::text::{counted, list_some, printable, shorten};
use deskcap_core::value::Value;

const QUOTED_CHARACTERS: usize = 200;

fn quoted(text: &str) -> String {
    format!("“{}”", shorten(text, QUOTED_CHARACTERS))
}

fn value_words(value: &Value) -> String {
    value.as_str().map_or_else(|| shorten(&value.to_string(), QUOTED_CHARACTERS).into_owned(), quoted)
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A readable pointer without its syntax: `Sheet “Expenses” › Cell (Row 1, Col 3)`.
pub fn place(readable: &str) -> String {
    let segment = |text: &str| {
        let Some((name, selector)) = text.strip_suffix(']').and_then(|open| open.split_once('[')) else {
            return without_namespace(text).to_owned();
        };
        let conditions = selector.split("][").map(|condition| condition.split_once('='));
        let condition =
            |(key, value): (&str, &str)| format!("{} {value}", without_namespace(key.trim_start_matches(['@', '>'])));
        let which = match conditions.collect::<Option<Vec<_>>>().as_deref() {
            Some([(_, only)]) => quoted(only),
            Some(several) => format!("({})", list_some(several.iter().copied().map(condition))),
            None => return text.to_owned(),
        };
        format!("{} {which}", without_namespace(name)).trim_start().to_owned()
    };
    let mut segments: Vec<String> = Vec::new();
    for next in readable.split(" › ").map(segment) {
        // `Cells` says nothing before `Cell`.
        segments.pop_if(|holder| holder.strip_suffix('s') == next.split(' ').next());
        segments.push(next);
    }
    segments.join(" › ")
}

fn without_namespace(name: &str) -> &str {
    let is_name = |part: &str| part.starts_with(char::is_alphabetic) && !part.contains([' ', '/']);
    name.split_once(':').filter(|(prefix, local)| is_name(prefix) && is_name(local)).map_or(name, |(_, local)| local)
}

/// The record that a query asks for. Names lose their prefixes, and values keep their colons.
fn record(query: &Query) -> String {
    fn drop_prefixes(node: &mut Node) {
        let (mark, name) = node.name.split_at(usize::from(node.name.starts_with('@')));
        node.name = format!("{mark}{}", without_namespace(name)).into();
        node.children.iter_mut().for_each(drop_prefixes);
    }
    let mut query = query.clone();
    query.within.iter_mut().chain([&mut query.record]).chain(query.after.iter_mut().flatten()).for_each(drop_prefixes);
    query.describe()
}

fn so_many(count: Count, noun: &str) -> String {
    match count {
        Count::Equals(0) | Count::AtMost(0) => format!("no {noun}"),
        Count::Equals(count) => format!("exactly {}", counted(count as usize, noun)),
        Count::AtLeast(count) => format!("at least {}", counted(count as usize, noun)),
        Count::AtMost(count) => format!("at most {}", counted(count as usize, noun)),
    }
}

/// What a check wants of its file.
pub fn check(check: &Check) -> String {
    let at = |pointer: &deskcap_core::pointer::Pointer| place(&readable_pointer(&pointer.to_string()));
    printable(&match &check.kind {
        Kind::File { present: true } => "The file exists".into(),
        Kind::File { present: false } => "There is no such file".into(),
        Kind::Lines { lines, present } => {
            let listed = list_some(lines.iter().map(|line| quoted(line)));
            let (verb, plural) =
                (if *present { "Has" } else { "Does not have" }, if lines.len() > 1 { "s" } else { "" });
            format!("{verb} the line{plural} {listed}")
        }
        Kind::LineCount { text, whole, count } => {
            format!("Has {} {}{}", so_many(*count, "line"), if *whole { "" } else { "with " }, quoted(text))
        }
        Kind::ValueEquals { pointer, value, tolerance } => {
            let slack = tolerance.map(|near| format!(" ± {near}")).unwrap_or_default();
            format!("{} is {}{slack}", at(pointer), value_words(value))
        }
        Kind::ValueAbsent { pointer } => format!("{} is not there", at(pointer)),
        Kind::Text { pointer, value, whole, .. } => {
            format!("{} {} {}", at(pointer), if *whole { "reads" } else { "contains" }, quoted(value))
        }
        Kind::MemberCount { pointer, matching, count } => {
            let noun = if matching.is_some() { "matching item" } else { "item" };
            format!("{} has {}", at(pointer), so_many(*count, noun)).trim_start().to_owned()
        }
        Kind::Rows { table, filter, count } => {
            let wanted =
                list_some(filter.members().map(|(column, value)| format!("{column} is {}", value_words(value))));
            format!(
                "The table {table} has {}{}{wanted}",
                so_many(*count, "row"),
                if wanted.is_empty() { "" } else { " where " }
            )
        }
        Kind::RecordCount { query, count: Count::Equals(0), .. } => format!("Has no {}", record(query)),
        Kind::RecordCount { query, count: Count::Equals(1), .. } => format!("Has one {}", record(query)),
        Kind::RecordCount { query, count, .. } => format!("Has {count} of {}", record(query)),
        Kind::Unchanged { .. } => "Nothing else in the file has changed".into(),
    })
}

pub fn action(action: &Action) -> String {
    let held = |modifiers: &[String]| modifiers.iter().map(|key| format!("{}+", key_name(key))).collect::<String>();
    let side = |button: &Button| match button {
        Button::Left => "",
        Button::Middle => "middle-",
        Button::Right => "right-",
    };
    printable(&capitalised(&match action {
        Action::Click { x, y, button, count, modifiers } => {
            let times = match count {
                2 => "double-",
                3 => "triple-",
                _ => "",
            };
            format!("{}{times}{}click at {x}, {y}", held(modifiers), side(button))
        }
        Action::Drag { path, button, modifiers, .. } => {
            let [[x, y], [to_x, to_y]] = [path.first(), path.last()].map(|point| point.copied().unwrap_or_default());
            format!("{}{}drag from {x}, {y} to {to_x}, {to_y}", held(modifiers), side(button))
        }
        Action::Scroll { direction, amount, modifiers, .. } => {
            let way = match direction {
                Direction::Up => "up",
                Direction::Down => "down",
                Direction::Left => "left",
                Direction::Right => "right",
            };
            format!("{}scroll {way} by {amount}", held(modifiers))
        }
        Action::Type { text } => format!("type {}", quoted(&text.replace('\n', "↵"))),
        Action::Key { keys, repeat } => {
            let chord = keys.iter().map(|key| key_name(key)).collect::<Vec<_>>().join("+");
            format!("press {chord}{}", if *repeat > 1 { format!(" {repeat} times") } else { String::new() })
        }
    }))
}

fn key_name(key: &str) -> String {
    match key {
        "Control" => "Ctrl".into(),
        " " => "Space".into(),
        _ => capitalised(key.trim_start_matches("Arrow")),
    }
}
