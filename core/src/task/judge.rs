//! Decides one check on one file. An absent file has no lines, values or rows, and a missing value matches nothing.

use super::grade::Verdict;
use super::{Count, Kind};
use crate::outline::{Node, Rules, first_difference};
use crate::pointer::Pointer;
use crate::reader::{Shape, ViewError};
use crate::reading::Reading;
use crate::text::{collapse_whitespace, counted, list_some, shorten};
use crate::value::Value;

pub const NO_FILE: &str = "no such file";
pub const NOTHING: &str = "nothing";
pub const NO_ARRAY: &str = "no array";

pub struct Judgement {
    pub verdict: Verdict,
    pub found: String,
}

impl Judgement {
    pub fn of(passed: bool, found: impl Into<String>) -> Self {
        Self { verdict: if passed { Verdict::Passed } else { Verdict::Failed }, found: found.into() }
    }

    /// A document left corrupt has failed. Anything else that is in the way is the grader's problem.
    pub fn unread(error: &ViewError) -> Self {
        Self {
            verdict: if error.is_damage() { Verdict::Failed } else { Verdict::Undecided },
            found: format!("the file is {error}"),
        }
    }

    fn counted(count: Count, found: usize, noun: &str) -> Self {
        Self::of(count.holds(found), counted(found, noun))
    }
}

fn shown(value: &Value) -> String {
    shorten(&value.to_string(), 300).into_owned()
}

fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    list_some(lines.into_iter().map(|line| shown(&line.as_str().into())))
}

/// What a check wants, in words.
pub fn expectation(kind: &Kind) -> String {
    match kind {
        Kind::File { present } => if *present { "the file exists" } else { NO_FILE }.to_owned(),
        Kind::Lines { lines, present } => {
            format!("{} {}", if *present { "the lines" } else { "none of the lines" }, quoted(lines))
        }
        Kind::LineCount { text, whole, count } => {
            format!("{count} lines that {} {}", if *whole { "are" } else { "contain" }, quoted([text]))
        }
        Kind::ValueEquals { pointer, value, tolerance: None } => format!("{} at {pointer}", shown(value)),
        Kind::ValueEquals { pointer, value, tolerance: Some(near) } => format!("{value} ± {near} at {pointer}"),
        Kind::ValueAbsent { pointer } => format!("nothing at {pointer}"),
        Kind::Text { pointer, value, whole, .. } => {
            format!("text that {} {} at {pointer}", if *whole { "is" } else { "contains" }, quoted([value]))
        }
        Kind::MemberCount { pointer, matching: None, count } => format!("{count} members at \"{pointer}\""),
        Kind::MemberCount { pointer, count, .. } => format!("{count} matching members at \"{pointer}\""),
        Kind::Rows { table, filter: Value::Null, count } => format!("{count} rows in {table}"),
        Kind::Rows { table, filter, count } => format!("{count} rows in {table} with {}", shown(filter)),
        Kind::RecordCount { query, count, .. } => format!("{count} of {}", query.describe()),
        Kind::Unchanged { .. } => "everything else as it was".to_owned(),
    }
}

/// A file that checks are run on, with the last outline that was made of it.
pub struct Subject {
    reading: Option<Reading>,
    outline: Option<(Rules, Node)>,
}

/// Why a table or an archive's entry has no view.
fn part_error(part: &Value) -> Option<ViewError> {
    let is_entry = part.get("sha256").is_some() && part.field("view").is_null();
    let message = if is_entry { part.field("view_error") } else { part.field("error") }.as_str()?;
    let (kind, cause) = message.split_once(": ").unwrap_or(("", message));
    Some(if kind == "damaged" {
        ViewError::damaged(cause)
    } else {
        ViewError::Unreadable(format!("a part of it is {message}"))
    })
}

impl Subject {
    pub fn new(reading: Option<Reading>) -> Self {
        Self { reading, outline: None }
    }

    /// Whether a pointer asks for the lines of a file that was only ever text to tools with fewer formats.
    pub fn is_asked_as_text(&self, kind: &Kind) -> bool {
        let Some(pointer) = kind.pointer() else { return false };
        let is_keys_or_tree =
            self.reading.as_ref().is_some_and(|reading| matches!(reading.format, Some("keyfile" | "xml")));
        is_keys_or_tree && pointer.segments().first().is_some_and(|first| first == "lines" || first == "line_count")
    }

    /// The view; null for an absent file. A file that fell back to text is damaged for all but line checks.
    fn view(&self) -> Result<&Value, ViewError> {
        match &self.reading {
            None => Ok(&Value::Null),
            Some(Reading { view_error: Some(error), .. }) => Err(error.clone()),
            Some(Reading { view, .. }) => {
                view.as_ref().ok_or_else(|| ViewError::damaged("it is binary, and has no view"))
            }
        }
    }

    fn outline(&mut self, rules: &Rules) -> Result<Option<&Node>, ViewError> {
        let Some(reading) = &self.reading else { return Ok(None) };
        if reading.digest.is_none() {
            let view = self.view()?;
            let parts = match reading.shape() {
                Some(Shape::Tables) => view.field("tables").members().map(|(_, table)| table).collect(),
                Some(Shape::Archive) => view.field("entries").items().iter().collect(),
                _ => Vec::new(),
            };
            // An encrypted entry is as it was if it is still there; a part too large to read leaves the question open.
            let is_open = |error: &ViewError| {
                reading.shape() == Some(Shape::Tables) || !error.is_damage() && !error.to_string().contains("encrypted")
            };
            parts.into_iter().filter_map(part_error).find(is_open).map_or(Ok(()), Err)?;
        }
        if self.outline.as_ref().is_none_or(|(used, _)| used != rules) {
            self.outline = Some((rules.clone(), rules.outline(reading)));
        }
        Ok(self.outline.as_ref().map(|(_, outline)| outline))
    }

    /// Runs `decide` on what the pointer names. A pointer that cannot be followed fails the check.
    fn at(&self, pointer: &Pointer, decide: impl FnOnce(Option<&Value>) -> Judgement) -> Result<Judgement, ViewError> {
        if self.reading.is_none() {
            return Ok(Judgement { found: NO_FILE.into(), ..decide(None) });
        }
        let trail = match pointer.trail(self.view()?) {
            Ok(trail) => trail,
            Err(problem) => return Ok(Judgement::of(false, problem.to_string())),
        };
        let shape = self.reading.as_ref().and_then(Reading::shape);
        for (holder, step) in trail.iter().zip(pointer.segments()) {
            match (shape, step.as_str(), part_error(holder)) {
                (Some(Shape::Archive), "view", Some(error)) | (Some(Shape::Tables), _, Some(error)) => {
                    return Err(error);
                }
                (Some(Shape::Archive), "view", None)
                    if holder.field("format").as_str() == Some(crate::reading::BINARY) =>
                {
                    return Ok(Judgement::of(false, "a binary entry, which has no view"));
                }
                _ => {}
            }
        }
        Ok(decide(trail.get(pointer.segments().len()).copied()))
    }

    pub fn judge(&mut self, kind: &Kind) -> Result<Judgement, ViewError> {
        let absent = self.reading.is_none();
        let lines = || self.view().map(|view| view.field("lines").items().iter().filter_map(Value::as_str));
        let missing = || Judgement::of(false, NOTHING);
        let judgement = match kind {
            Kind::File { present } => Judgement::of(*present != absent, "the file exists"),
            Kind::Lines { lines: wanted, present } => {
                let all: foldhash::HashSet<&str> = lines()?.collect();
                let wrong: Vec<&String> =
                    wanted.iter().filter(|line| all.contains(line.as_str()) != *present).collect();
                match (wrong.is_empty(), present) {
                    (true, _) => Judgement::of(true, if *present { "all of them" } else { "none of them" }),
                    (false, true) => Judgement::of(false, format!("no line {}", quoted(wrong))),
                    (false, false) => Judgement::of(false, format!("the line {}", quoted(wrong))),
                }
            }
            Kind::LineCount { text, whole, count } => Judgement::counted(
                *count,
                lines()?.filter(|line| if *whole { line == text } else { line.contains(text) }).count(),
                "line",
            ),
            Kind::ValueEquals { pointer, value, tolerance } => self.at(pointer, |found| {
                let is_it = |found: &Value| tolerance.map_or(found == value, |near| is_near(found, value, near));
                found.map_or_else(missing, |found| Judgement::of(is_it(found), shown(found)))
            })?,
            Kind::ValueAbsent { pointer } => {
                self.at(pointer, |found| Judgement::of(found.is_none(), found.map_or(NOTHING.into(), shown)))?
            }
            Kind::Text { pointer, value, whole, normalize_whitespace, attribute } => self.at(pointer, |found| {
                let Some(found) = found else { return missing() };
                let Some(text) = joined_text(found, attribute.as_deref()) else {
                    return Judgement::of(false, format!("{}, which has no text", shown(found)));
                };
                let [text, value] = [&text, value]
                    .map(|text| if *normalize_whitespace { collapse_whitespace(text) } else { text.into() });
                Judgement::of(
                    if *whole { text == value } else { text.contains(value.as_ref()) },
                    shown(&text.as_ref().into()),
                )
            })?,
            Kind::MemberCount { pointer, matching, count } => self.at(pointer, |found| match found {
                Some(Value::Array(items)) => Judgement::counted(
                    *count,
                    items.iter().filter(|item| matching.as_ref().is_none_or(|selector| selector.matches(item))).count(),
                    "member",
                ),
                Some(other) => Judgement::of(false, format!("{}, which is not an array", shown(other))),
                None => Judgement::of(absent && count.holds(0), NO_ARRAY),
            })?,
            Kind::Rows { table, filter, count } => self.rows(table, filter, *count)?,
            Kind::RecordCount { rules, query, count } => {
                Judgement::counted(*count, self.outline(rules)?.map_or(0, |root| query.count(root)), "record")
            }
            Kind::Unchanged { rules, expected } => {
                match self.outline(rules)?.map(|found| first_difference(expected, found)) {
                    None => Judgement::of(expected.allows(|leeway| leeway.optional), NO_FILE),
                    Some(difference) => {
                        Judgement::of(difference.is_none(), difference.unwrap_or_else(|| "no other change".into()))
                    }
                }
            }
        };
        Ok(if absent { Judgement { found: NO_FILE.into(), ..judgement } } else { judgement })
    }

    fn rows(&self, name: &str, filter: &Value, count: Count) -> Result<Judgement, ViewError> {
        let view = self.view()?;
        let Some(table) = view.field("tables").get(name) else {
            // A misspelt or dropped table must not pass for one without the row.
            return Ok(Judgement::of(self.reading.is_none() && count.holds(0), format!("no table {name}")));
        };
        part_error(table).map_or(Ok(()), Err)?;
        let mut wanted = Vec::new();
        for (column, value) in filter.members() {
            match table.field("columns").items().iter().position(|own| own.as_str() == Some(column)) {
                Some(at) => wanted.push((at, value)),
                None => return Ok(Judgement::of(false, format!("no column {column} in {name}"))),
            }
        }
        let rows = table.field("rows").items().iter();
        Ok(Judgement::counted(
            count,
            rows.filter(|row| wanted.iter().all(|(at, value)| row.items().get(*at) == Some(value))).count(),
            "row",
        ))
    }
}

fn is_near(found: &Value, wanted: &Value, tolerance: f64) -> bool {
    let decimal = |value: &Value| value.spelling()?.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let exact = |value: &Value| value.spelling()?.trim().parse::<i128>().ok();
    match (exact(found).zip(exact(wanted)), decimal(found).zip(decimal(wanted))) {
        (Some((found, wanted)), _) => found.abs_diff(wanted) as f64 <= tolerance,
        // The slack covers the rounding of decimals to floats, so that 1.1 is within 0.1 of 1.
        (_, Some((found, wanted))) => {
            (found - wanted).abs()
                <= tolerance + f64::EPSILON * found.abs().max(wanted.abs()) * f64::from(tolerance > 0.0)
        }
        _ => false,
    }
}

fn joined_text(value: &Value, attribute: Option<&str>) -> Option<String> {
    match (value.as_element(), attribute) {
        (Some(element), None) => Some(element.text()),
        (Some(element), Some(name)) => {
            let inner = element.children.iter().filter_map(|child| joined_text(child, attribute));
            Some(element.attribute(name).map(str::to_owned).into_iter().chain(inner).collect())
        }
        (None, None) => value.as_str().map(str::to_owned),
        (None, Some(_)) => None,
    }
}
