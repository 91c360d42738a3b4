//! The checks on lines, on what a pointer names, on rows by their values, and on how a text is stored.

use super::subject::{Subject, part_error};
use crate::fold::{folded, is_near};
use crate::pointer::Pointer;
use crate::reader::{Shape, ViewError};
use crate::reading::{BINARY, Reading};
use crate::stored::{Amount, Record};
use crate::table::Table;
use crate::task::found::{Found, Judgement};
use crate::task::kinds::*;
use crate::text::collapse_whitespace;
use crate::value::Value;
use std::borrow::Cow;

type Judged = Result<Judgement, ViewError>;

fn counted(count: Count, found: usize, noun: &'static str) -> Judgement {
    Judgement::of(count.holds(found), Found::Count(found, noun))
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

fn spaced(text: &str, normalize_whitespace: bool) -> Cow<'_, str> {
    if normalize_whitespace { collapse_whitespace(text) } else { text.into() }
}

impl Subject {
    fn all_lines(&self) -> Result<impl Iterator<Item = &str>, ViewError> {
        Ok(self.view()?.field("lines").items().iter().filter_map(Value::as_str))
    }

    pub(super) fn lines(&self, wanted: &Lines, present: bool) -> Judged {
        let all: foldhash::HashSet<&str> = self.all_lines()?.collect();
        let wrong = wanted.lines.iter().filter(|line| all.contains(&***line) != present);
        let wrong: Vec<String> = wrong.map(|line| line.0.clone()).collect();
        Ok(match (wrong.is_empty(), present) {
            (true, _) => Judgement::of(true, if present { Found::AllOfThem } else { Found::NoneOfThem }),
            (false, true) => Judgement::of(false, Found::MissingLines(wrong)),
            (false, false) => Judgement::of(false, Found::UnwantedLines(wrong)),
        })
    }

    pub(super) fn line_count(&self, wanted: &LineCount) -> Judged {
        let counts = |line: &&str| match &wanted.test {
            LineTest::Exact(text) => *line == &**text,
            LineTest::Contains(text) => line.contains(&**text),
            LineTest::Matches(pattern) => pattern.fits(line),
        };
        Ok(counted(wanted.count, self.all_lines()?.filter(counts).count(), "line"))
    }

    /// Runs `decide` on what the pointer names. A pointer that cannot be followed fails the check.
    fn at(&self, pointer: &Pointer, decide: impl FnOnce(Option<&Value>) -> Judgement) -> Judged {
        if self.is_absent() {
            return Ok(decide(None));
        }
        let trail = match pointer.trail(self.view()?) {
            Ok(trail) => trail,
            Err(problem) => return Ok(Judgement::of(false, Found::Unfollowed(problem))),
        };
        let shape = self.reading.as_ref().and_then(Reading::shape);
        for (holder, step) in trail.iter().zip(pointer.segments()) {
            match (shape, step.as_str(), part_error(holder)) {
                (Some(Shape::Archive), "view", Some(error)) | (Some(Shape::Tables), _, Some(error)) => {
                    return Err(error);
                }
                (Some(Shape::Archive), "view", None) if holder.field("format").as_str() == Some(BINARY) => {
                    return Ok(Judgement::of(false, Found::BinaryEntry));
                }
                _ => {}
            }
        }
        Ok(decide(trail.get(pointer.segments().len()).copied()))
    }

    pub(super) fn value_equals(&self, pointer: &Pointer, wanted: &Value, tolerance: Option<Amount>) -> Judged {
        self.at(pointer, |found| match found {
            Some(found) => {
                let is_it = tolerance.map_or(found == wanted, |near| is_near(found, wanted, near.0));
                // The attributes and texts of markup keep their spaces in a view.
                let is_it_folded = || {
                    self.version > 1
                        && found.as_str().map(folded).as_deref().is_some_and(|text| wanted.as_str() == Some(text))
                };
                Judgement::of(is_it || is_it_folded(), Found::Value(found.clone()))
            }
            None => Judgement::of(false, Found::Nothing),
        })
    }

    pub(super) fn value_absent(&self, pointer: &Pointer) -> Judged {
        self.at(pointer, |found| Judgement::of(found.is_none(), found.cloned().map_or(Found::Nothing, Found::Value)))
    }

    fn text_at(
        &self,
        pointer: &Pointer,
        attribute: Option<&str>,
        normalize: bool,
        fits: impl Fn(&str) -> bool,
    ) -> Judged {
        self.at(pointer, |found| {
            let Some(found) = found else { return Judgement::of(false, Found::Nothing) };
            let Some(text) = joined_text(found, attribute) else {
                return Judgement::of(false, Found::NoText(found.clone()));
            };
            let text = if self.version < 2 { text.as_str().into() } else { folded(&text) };
            let text = spaced(&text, normalize);
            Judgement::of(fits(&text), Found::Value(text.as_ref().into()))
        })
    }

    pub(super) fn text(&self, own: &TextAt, whole: bool) -> Judged {
        let wanted = spaced(&own.value, own.normalize_whitespace);
        let fits = |text: &str| if whole { text == wanted } else { text.contains(wanted.as_ref()) };
        self.text_at(&own.pointer, own.text_attribute.as_deref(), own.normalize_whitespace, fits)
    }

    pub(super) fn text_matches(&self, own: &TextMatches) -> Judged {
        self.text_at(&own.pointer, own.text_attribute.as_deref(), own.normalize_whitespace, |text| {
            own.pattern.fits(text)
        })
    }

    pub(super) fn member_count(&self, own: &MemberCount) -> Judged {
        let counts = |item: &&Value| own.matching.as_ref().is_none_or(|selector| selector.matches(item));
        self.at(&own.pointer, |found| match found {
            Some(Value::Array(items)) => counted(own.count, items.iter().filter(counts).count(), "member"),
            Some(other) => Judgement::of(false, Found::NotAnArray(other.clone())),
            None => Judgement::of(self.is_absent() && own.count.holds(0), Found::NoArray),
        })
    }

    /// Of a database's table, or with no `name`, of separated values with a header.
    pub(super) fn rows(&self, name: Option<&str>, filter: Option<&Filter>, count: Count) -> Judged {
        let view = self.view()?;
        let table =
            name.map_or(Some(view).filter(|view| view.get("rows").is_some()), |own| view.field("tables").get(own));
        let shown_name = name.unwrap_or("the file").to_owned();
        let Some(table) = table else {
            // A misspelt or dropped table must not pass for one without the row.
            return Ok(Judgement::of(self.is_absent() && count.holds(0), Found::NoTable(shown_name)));
        };
        part_error(table).map_or(Ok(()), Err)?;
        let rows = table.field("rows").items();
        let (columns, rows) = match name {
            Some(_) => {
                (table.field("columns").items().iter().filter_map(Value::as_str).map(str::to_owned).collect(), rows)
            }
            None => (Table::column_names(rows.first(), true), rows.get(1..).unwrap_or_default()),
        };
        let mut wanted = Vec::new();
        for (column, value) in filter.iter().flat_map(|filter| &filter.0) {
            match columns.iter().position(|own| own == column) {
                Some(at) => wanted.push((at, value)),
                None => return Ok(Judgement::of(false, Found::NoColumn { table: shown_name, column: column.clone() })),
            }
        }
        let fits =
            |row: &&Value| wanted.iter().all(|(at, value)| row.items().get(*at).is_some_and(|own| value.accepts(own)));
        Ok(counted(count, rows.iter().filter(fits).count(), "row"))
    }

    pub(super) fn stored_as(&self, wanted: &StoredAs) -> Judged {
        if let Some(Reading { view: None, digest: None, view_error: Some(error), .. }) = &self.reading {
            return Err(error.clone());
        }
        let Some(form) = self.reading.as_ref().and_then(|reading| reading.form) else {
            return Ok(Judgement::of(false, Found::NotText));
        };
        let found = StoredAs {
            line_ending: wanted.line_ending.and(form.line_ending),
            encoding: wanted.encoding.as_ref().map(|_| EncodingName(form.encoding.into())),
            byte_order_mark: wanted.byte_order_mark.map(|_| form.byte_order_mark),
            trailing_spaces: wanted.trailing_spaces.map(|_| form.trailing_spaces),
            separator: wanted.separator.as_ref().and(form.separator).map(|own| Separator(own.into())),
        };
        Ok(Judgement::of(found == *wanted, Found::Value(Value::object(found.fields()))))
    }
}
