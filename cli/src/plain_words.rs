//! Checks as the studio and the report say them.

use crate::change_text::readable_pointer;
use deskcap_core::outline::{Node, Query};
use deskcap_core::pointer::Pointer;
use deskcap_core::task::Check;
use deskcap_core::task::kinds::{Count, Filter, Kind, LineCount, LineTest, Lines, Wanted};
use deskcap_core::text::{capitalised, counted, list_some, printable, shorten};
use deskcap_core::value::Value;

const QUOTED_CHARACTERS: usize = 200;

fn quoted(text: &str) -> String {
    format!("“{}”", shorten(text, QUOTED_CHARACTERS))
}

fn value_words(value: &Value) -> String {
    value.as_str().map_or_else(|| shorten(&value.to_string(), QUOTED_CHARACTERS).into_owned(), quoted)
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
fn record(mut query: Query) -> String {
    fn drop_prefixes(node: &mut Node) {
        let (mark, name) = node.name.split_at(usize::from(node.name.starts_with('@')));
        node.name = format!("{mark}{}", without_namespace(name)).into();
        node.children.iter_mut().for_each(drop_prefixes);
    }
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

fn rows(table: Option<&str>, filter: Option<&Filter>, count: Count) -> String {
    let condition = |(column, wanted): &(String, Wanted)| match wanted {
        Wanted::Exactly(value) => format!("{column} is {}", value_words(value)),
        Wanted::Matches { matches } => format!("{column} fits {}", quoted(matches.as_str())),
        Wanted::Near { near, tolerance } => format!("{column} is {near} ± {}", tolerance.0),
        Wanted::AnyOf { any_of } => {
            format!("{column} is {}", any_of.iter().map(value_words).collect::<Vec<_>>().join(" or "))
        }
    };
    let wanted =
        filter.map(|filter| format!(" where {}", list_some(filter.0.iter().map(condition)))).unwrap_or_default();
    let subject = table.map_or("Has".to_owned(), |table| format!("The table {table} has"));
    format!("{subject} {}{wanted}", so_many(count, "row"))
}

fn lines(verb: &str, own: &Lines) -> String {
    let plural = if own.lines.len() > 1 { "s" } else { "" };
    format!("{verb} the line{plural} {}", list_some(own.lines.iter().map(|line| quoted(line))))
}

/// What a check wants of its file.
pub fn check(check: &Check) -> String {
    let at = |pointer: &Pointer| place(&readable_pointer(&pointer.to_string()));
    printable(&match &check.kind {
        Kind::FilePresent => "The file exists".into(),
        Kind::FileAbsent => "There is no such file".into(),
        Kind::FolderPresent => "The folder exists".into(),
        Kind::FolderAbsent => "There is no such folder".into(),
        Kind::LinesPresent(own) => lines("Has", own),
        Kind::LinesAbsent(own) => lines("Does not have", own),
        Kind::LineCount(LineCount { test, count }) => match test {
            LineTest::Exact(text) => format!("Has {} {}", so_many(*count, "line"), quoted(text)),
            LineTest::Contains(text) => format!("Has {} with {}", so_many(*count, "line"), quoted(text)),
            LineTest::Matches(pattern) => format!("Has {} like {}", so_many(*count, "line"), quoted(pattern.as_str())),
        },
        Kind::ValueEquals(own) => {
            let slack = own.tolerance.map(|near| format!(" ± {}", near.0)).unwrap_or_default();
            format!("{} is {}{slack}", at(&own.pointer), value_words(&own.value))
        }
        Kind::DconfEquals(own) => format!("{} is {}", at(&own.key.pointer()), quoted(&own.value)),
        Kind::ValueAbsent(own) => format!("{} is not there", at(&own.pointer)),
        Kind::DconfAbsent(own) => format!("{} is not there", at(&own.key.pointer())),
        Kind::TextEquals(own) => format!("{} reads {}", at(&own.pointer), quoted(&own.value)),
        Kind::TextContains(own) => format!("{} contains {}", at(&own.pointer), quoted(&own.value)),
        Kind::TextMatches(own) => format!("{} fits {}", at(&own.pointer), quoted(own.pattern.as_str())),
        Kind::MemberCount(own) => {
            let noun = if own.matching.is_some() { "matching item" } else { "item" };
            format!("{} has {}", at(&own.pointer), so_many(own.count, noun)).trim_start().to_owned()
        }
        Kind::RowPresent(own) => rows(own.table.as_deref(), Some(&own.r#where), Count::AtLeast(1)),
        Kind::RowAbsent(own) => rows(own.table.as_deref(), Some(&own.r#where), Count::Equals(0)),
        Kind::RowCount(own) => rows(own.table.as_deref(), own.r#where.as_ref(), own.count),
        Kind::RecordCount(own) => match own.count {
            Count::Equals(0) => format!("Has no {}", record(own.query())),
            Count::Equals(1) => format!("Has one {}", record(own.query())),
            count => format!("Has {count} of {}", record(own.query())),
        },
        Kind::Unchanged(_) | Kind::DocumentKept(_) => "Nothing else in the file has changed".into(),
        Kind::ContentEquals(_) => "The file is as you left it".into(),
        Kind::AnyOf(own) => own.checks.iter().map(self::check).collect::<Vec<_>>().join("; or else: "),
        _ => capitalised(&check.expectation()),
    })
}
