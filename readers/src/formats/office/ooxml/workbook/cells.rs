//! The cells, rows and columns of a worksheet, with shared strings and shared formulas spelled out.

use super::{Shared, plain_formula};
use crate::formats::office::Markup;
use crate::formats::office::model::{Cell, Format, Line, Sheet, dates, number_or_text, residue};
use deskcap_core::office::address::{MOST_COLUMNS, MOST_ROWS, Place, copied, place};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Number, Value};
use std::ops::Range;

/// A column's width is counted in digits of the usual font, which are about this many points wide.
const DIGIT: f64 = 5.25;
const USUAL_WIDTH: f64 = 9.14;

#[derive(Clone)]
pub struct RichText {
    pub text: Value,
    /// The formats of its stretches, if they differ.
    runs: Option<Value>,
}

impl RichText {
    pub fn new(item: Element<'_>) -> Self {
        let pieces = item.all("t").chain(item.all("r").flat_map(|run| run.all("t")));
        let text = unescaped(&pieces.map(Element::text).collect::<String>());
        let runs = item.all("r").any(|run| run.find("rPr").is_some()).then(|| residue::spelled(item, &["scheme"]));
        Self { text: text.into(), runs: runs.flatten().map(|own| residue::brief(own).into()) }
    }
}

/// A character that XML cannot hold is stored as `_x000D_`, and so is the `_` of text that looks like one.
pub fn unescaped(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("_x") {
        plain.push_str(before);
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        let escaped = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain.extend(escaped.into_iter().chain(if escaped.is_some() { "" } else { "_x" }.chars()));
        text = &after[if escaped.is_some() { 5 } else { 0 }..];
    }
    plain + text
}

type Spans = Vec<(Range<usize>, Value)>;

impl Shared<'_> {
    fn when_empty(&self, style: Option<usize>) -> Value {
        style.and_then(|at| self.styles.of_cells.get(at)).map(|own| own.when_empty.clone()).unwrap_or_default()
    }

    fn cell(&self, element: Element<'_>) -> Cell {
        let stored = element.find("v").map(Element::text).filter(|text| !text.is_empty());
        let (mut cell, style) = (Cell::default(), self.styles.of_cells.get(element.number("s").unwrap_or(0)));
        // An empty text is a result too.
        cell.lacks_result = stored.is_none() && matches!(element.get("t"), None | Some("n"));
        let rich = match element.get("t") {
            Some("s") => stored.as_ref().and_then(|index| self.strings.get(index.parse::<usize>().ok()?).cloned()),
            Some("inlineStr") => element.find("is").map(RichText::new),
            _ => None,
        };
        let value = match element.get("t") {
            Some("s" | "inlineStr") => rich.as_ref().map(|own| own.text.clone()),
            Some("b") => stored.map(|truth| matches!(truth.as_str(), "1" | "true").into()),
            Some("str" | "e") => stored.map(|text| unescaped(&text).into()),
            Some("d") => {
                stored.map(|text| dates::serial(&text).and_then(Number::from_f64).map_or(text.into(), Value::from))
            }
            _ => stored.as_deref().map(number_or_text),
        };
        cell.value = value.filter(|value| value.as_str() != Some("")).into();
        cell.extras.extend(rich.and_then(|own| own.runs).map(|runs| ("rich_text", runs)));
        if let Some(style) = style {
            (cell.format, cell.is_date) = (style.format.clone(), style.is_date);
        }
        if let Some(day) = cell.number().filter(|_| cell.is_date && self.is_from_1904 && element.get("t") != Some("d"))
        {
            cell.value = number_or_text(&(day + dates::FROM_1904).to_string());
        }
        cell
    }

    /// Adds the columns, and gives the format of the empty cells of each.
    fn columns(&self, root: Element<'_>, sheet: &mut Sheet) -> Spans {
        let usual = root.find("sheetFormatPr").and_then(|own| own.float("defaultColWidth")).unwrap_or(USUAL_WIDTH);
        let plain = Line { size: Some(usual * DIGIT), ..Line::default() };
        let (mut next, mut spans) = (0, Spans::new());
        for column in root.inside("cols") {
            let bound = |name| column.number(name).unwrap_or(1).clamp(1, MOST_COLUMNS);
            let span = (bound("min") - 1).max(next)..bound("max").max(next);
            let size = Some(column.float("width").filter(|own| *own > 0.0).unwrap_or(usual) * DIGIT);
            let mut line =
                Line { size, hidden: column.is("hidden") || column.float("width") == Some(0.0), ..Line::default() };
            line.format = rest_of(column, &["min", "max", "width", "customWidth", "hidden", "style"]);
            sheet.add_columns(next..span.start, plain.clone());
            sheet.add_columns(span.clone(), line);
            next = span.end;
            spans.extend(Some((span, self.when_empty(column.number("style")))).filter(|own| !own.1.is_null()));
        }
        sheet.add_columns(next..MOST_COLUMNS, plain);
        spans
    }
}

fn rest_of(line: Element<'_>, known: &[&str]) -> Format {
    let mut format = Format::default();
    for (name, value) in line.attributes().filter(|(name, _)| !known.contains(name)) {
        if !matches!(value.as_str(), Some("0" | "false")) {
            format.keep_attribute(line.tag(), name, value.as_str().unwrap_or_default());
        }
    }
    format.beyond(&Format::default())
}

/// The part of `spans` that lies in `gap`.
fn clipped(spans: &Spans, gap: Range<usize>) -> impl Iterator<Item = (Range<usize>, Value)> {
    let from = if gap.is_empty() { spans.len() } else { spans.partition_point(|(own, _)| own.end <= gap.start) };
    let inside = spans[from..].iter().take_while(move |(own, _)| own.start < gap.end);
    inside.map(move |(own, format)| (own.start.max(gap.start)..own.end.min(gap.end), format.clone()))
}

pub fn read(
    root: Element<'_>,
    shared: &Shared<'_>,
    sheet: &mut Sheet,
    driver: &mut dyn Driver,
) -> Result<(), ViewError> {
    let of_columns = shared.columns(root, sheet);
    let mut formulas: foldhash::HashMap<&str, (Place, String)> = Default::default();
    let mut next_row = 0;
    for row in root.inside("sheetData") {
        let top = row.number("r").and_then(|own| own.checked_sub(1)).unwrap_or(next_row).min(MOST_ROWS - 1);
        sheet.add_blanks(next_row..top, of_columns.clone(), driver)?;
        next_row = top + 1;
        let format = rest_of(row, &["r", "spans", "s", "customFormat", "ht", "customHeight", "hidden"]);
        sheet.add_rows(
            top..next_row,
            Line { size: row.float("ht").filter(|_| row.is("customHeight")), hidden: row.is("hidden"), format },
        );
        let of_row = row.is("customFormat").then(|| vec![(0..MOST_COLUMNS, shared.when_empty(row.number("s")))]);
        let (beneath, mut blanks, mut left) = (of_row.as_ref().unwrap_or(&of_columns), Spans::new(), 0);
        for element in row.all("c") {
            let here = element.get("r").and_then(place).unwrap_or((top, left.min(MOST_COLUMNS - 1)));
            blanks.extend(clipped(beneath, left..here.1));
            left = here.1 + 1;
            let mut cell = shared.cell(element);
            cell.formula = element.find("f").map(|formula| {
                let text = match (plain_formula(&formula.text()), formula.get("si")) {
                    (own, Some(group)) if own.is_empty() => {
                        formulas.get(group).map_or(own, |(from, text)| copied(text, *from, here))
                    }
                    (own, Some(group)) => formulas.entry(group).insert_entry((here, own)).get().1.clone(),
                    (own, None) => own,
                };
                format!("={text}").into()
            });
            if cell.value.is_null() && cell.formula.is_none() {
                blanks.push((here.1..left, shared.when_empty(element.number("s"))));
            } else {
                sheet.put(here, cell, driver)?;
            }
        }
        blanks.extend(clipped(beneath, left..MOST_COLUMNS));
        sheet.add_blanks(top..next_row, blanks, driver)?;
    }
    sheet.add_blanks(next_row..MOST_ROWS, of_columns, driver)
}
