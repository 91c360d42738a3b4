//! Sheets and the workbook that holds them.

pub mod conditions;
mod engine;
mod results;

use super::{Format, Shape, dates, numbers, record, rounded, text_unless_empty, unless_empty};
use crate::limits::{BLOCK_COST, PAIR_COST, text_cost};
use conditions::Rule;
use deskcap_core::office::address::{Area, MOST_COLUMNS, MOST_ROWS, Place, address};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Number, Object, Text, Value};
use std::collections::BTreeMap;
use std::ops::Range;

/// Applications end their sheets at different sizes, so a format that reaches this far is meant for all the rest.
const LAST_COLUMNS: usize = 1_024;
const LAST_ROWS: usize = 65_535;

pub fn number_or_text(text: &str) -> Value {
    // Through a float, since one program writes 0.1 and another 0.10000000000000001.
    let is_exact = text.len() <= 15 || !text.contains(['.', 'e', 'E']);
    let number = Number::parse(text).filter(|_| is_exact).or_else(|| Number::from_f64(text.parse().ok()?));
    number.map_or_else(|| text.into(), Value::from)
}

#[derive(Clone, Default)]
pub struct Cell {
    /// Null if it has none. A date is its serial number.
    pub value: Value,
    pub formula: Option<Text>,
    /// Whether the file leaves it to the application to work the formula out, as a script's file does.
    pub lacks_result: bool,
    pub format: Value,
    pub is_date: bool,
    /// What few cells have: a comment, a link, the look that rules give it.
    pub extras: Vec<(&'static str, Value)>,
}

/// A row or a column.
#[derive(Clone, Default, PartialEq)]
pub struct Line {
    /// In points. A row that fits itself to its content has none.
    pub size: Option<f64>,
    pub hidden: bool,
    pub format: Format,
}

#[derive(Default)]
pub struct Pivot {
    pub area: Area,
    pub source: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub filters: Vec<String>,
    /// As in `sum of Revenue`.
    pub values: Vec<String>,
    pub format: Format,
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub hidden: bool,
    /// Frozen panes, protection, print setup and the like.
    pub format: Format,
    /// That of a cell that nobody has formatted.
    pub usual_format: Value,
    pub cells: BTreeMap<Place, Cell>,
    pub merged: Vec<String>,
    pub shapes: Vec<Shape>,
    pub rules: Vec<Rule>,
    pub pivots: Vec<Pivot>,
    /// Areas that do not overlap, and what each takes.
    pub validations: Vec<(Area, String)>,
    columns: Vec<(Range<usize>, Line)>,
    rows: Vec<(Range<usize>, Line)>,
    /// The formats of cells that hold nothing. The last `open_blanks` are those of the latest rows.
    blanks: Vec<(Area, Value)>,
    open_blanks: usize,
}

fn extend(lines: &mut Vec<(Range<usize>, Line)>, span: Range<usize>, line: Line) {
    match lines.last_mut() {
        _ if span.is_empty() || line == Line::default() => {}
        Some((last, own)) if last.end == span.start && *own == line => last.end = span.end,
        _ => lines.push((span, line)),
    }
}

fn reaching(span: Range<usize>, last: usize, most: usize) -> Range<usize> {
    span.start.min(most)..if span.end >= last && span.start < last { most } else { span.end.min(most) }
}

impl Cell {
    pub fn number(&self) -> Option<f64> {
        if let Value::Number(number) = &self.value { Some(number.to_f64()) } else { None }
    }

    pub fn has_date_format(&self) -> bool {
        self.format.field("number_format").as_str().is_some_and(numbers::is_date)
    }

    fn finish(self) -> Value {
        let day = self.number().filter(|_| self.is_date).and_then(dates::spelled);
        let (value, serial) = day.map_or((self.value.clone(), Value::Null), |day| (day.into(), self.value));
        let own = [("value", value), ("serial", serial), ("formula", self.formula.into()), ("format", self.format)];
        let fields: Vec<(Text, Value)> = own
            .into_iter()
            .chain(self.extras)
            .filter(|own| !own.1.is_null())
            .map(|(key, own)| (key.into(), own))
            .collect();
        Object::from_distinct(fields.into_iter()).into()
    }
}

impl Sheet {
    pub fn new(name: &str, hidden: bool) -> Self {
        Self { name: name.to_owned(), hidden, ..Self::default() }
    }

    pub fn put(&mut self, place: Place, cell: Cell, driver: &mut dyn Driver) -> Result<(), ViewError> {
        let extras = cell.extras.iter().filter_map(|(_, own)| own.as_str());
        let texts = cell.value.as_str().into_iter().chain(cell.formula.as_deref()).chain(extras);
        driver.charge(texts.map(text_cost).sum::<usize>() + BLOCK_COST + 8 * PAIR_COST)?;
        self.cells.insert(place, cell);
        Ok(())
    }

    /// Adds a comment, a link or the like to a cell, which may hold nothing else.
    pub fn annotate(&mut self, place: Place, key: &'static str, value: Value) {
        let extras = &mut self.cells.entry(place).or_default().extras;
        extras.retain(|own| own.0 != key);
        extras.push((key, value));
    }

    pub fn add_columns(&mut self, span: Range<usize>, line: Line) {
        extend(&mut self.columns, reaching(span, LAST_COLUMNS, MOST_COLUMNS), line);
    }

    pub fn add_rows(&mut self, span: Range<usize>, line: Line) {
        extend(&mut self.rows, span.start.min(MOST_ROWS)..span.end.min(MOST_ROWS), line);
    }

    /// The formats of the empty cells of the next `rows`, from left to right. Null is the usual format.
    pub fn add_blanks(
        &mut self,
        rows: Range<usize>,
        spans: Vec<(Range<usize>, Value)>,
        driver: &mut dyn Driver,
    ) -> Result<(), ViewError> {
        let is_rest = rows.len() >= LAST_ROWS / 2 && rows.end >= LAST_ROWS;
        let rows = rows.start.min(MOST_ROWS)..if is_rest { MOST_ROWS } else { rows.end.min(MOST_ROWS) };
        let rows = rows.start.max(self.blanks.last().map_or(0, |(area, _)| area.rows.end))..rows.end;
        let mut joined: Vec<(Range<usize>, Value)> = Vec::new();
        for (span, format) in spans.into_iter().filter(|(span, format)| !span.is_empty() && !format.is_null()) {
            match joined.last_mut() {
                Some((last, _)) if last.end > span.start => {}
                Some((last, own)) if last.end == span.start && *own == format => last.end = span.end,
                _ => joined.push((span, format)),
            }
        }
        if let Some((span, _)) = joined.last_mut().filter(|(span, _)| span.len() > LAST_COLUMNS / 2) {
            *span = reaching(span.clone(), LAST_COLUMNS, MOST_COLUMNS);
        }
        if rows.is_empty() {
            return Ok(());
        }
        let first_open = self.blanks.len() - self.open_blanks;
        let open = &mut self.blanks[first_open..];
        let goes_on = |((area, own), (span, format)): (&(Area, Value), &(Range<usize>, Value))| {
            area.rows.end == rows.start && area.columns == *span && own == format
        };
        if open.len() == joined.len() && open.iter().zip(&joined).all(goes_on) {
            open.iter_mut().for_each(|(area, _)| area.rows.end = rows.end);
            return Ok(());
        }
        driver.charge(joined.len() * 6 * PAIR_COST)?;
        self.open_blanks = joined.len();
        self.blanks.extend(joined.into_iter().map(|(columns, format)| (Area { rows: rows.clone(), columns }, format)));
        Ok(())
    }

    /// From A1 to the last row and column that hold something.
    pub fn used(&self) -> Area {
        let ends = self.cells.keys().fold((0, 0), |ends, place| (ends.0.max(place.0 + 1), ends.1.max(place.1 + 1)));
        Area { rows: 0..ends.0, columns: 0..ends.1 }
    }

    pub fn cells_in(&self, area: &Area) -> impl Iterator<Item = (Place, &Cell)> {
        let (rows, columns) = (area.rows.clone(), area.columns.clone());
        let below = self.cells.range((rows.start, 0)..).take_while(move |(place, _)| place.0 < rows.end);
        below.filter(move |(place, _)| columns.contains(&place.1)).map(|(place, cell)| (*place, cell))
    }

    fn pivot(&self, pivot: &Pivot) -> Value {
        let mut results: Vec<f64> = self.cells_in(&pivot.area).filter_map(|(_, cell)| cell.number()).collect();
        results.sort_by(f64::total_cmp);
        let results =
            results.into_iter().map(|own| deskcap_core::office::comparable(&Number::from_f64(own).into()).into_owned());
        let filled = self
            .cells_in(&pivot.area)
            .map(|(_, cell)| format!("{} {}", cell.value.as_str().unwrap_or_default(), cell.format));
        let empty = self
            .blanks
            .iter()
            .filter(|(area, _)| area.within(&pivot.area) == *area)
            .map(|(_, format)| format.to_string());
        let mut format = pivot.format.clone();
        format.set("labels_and_look", Some(super::residue::brief(filled.chain(empty).collect())));
        let fields = |names: &[String]| text_unless_empty(names.join(", "));
        record([
            ("type", Some("pivot table".into())),
            ("location", Some(pivot.area.to_string().into())),
            ("source", Some(pivot.source.as_str().into())),
            ("row_fields", fields(&pivot.rows)),
            ("column_fields", fields(&pivot.columns)),
            ("filter_fields", fields(&pivot.filters)),
            ("value_fields", fields(&pivot.values)),
            ("results", Some(super::residue::brief(results.collect::<Vec<_>>().join(", ")).into())),
            ("format", format.to_value()),
        ])
    }

    fn finish(mut self, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        self.merged.sort();
        let pivots = self.pivots.iter().map(|pivot| self.pivot(pivot)).collect();
        let shapes = self.shapes.into_iter().map(|shape| shape.finish(driver)).collect::<Result<_, _>>()?;
        let ranged =
            |area: &Area, key: &str, value: Value| Value::object([("range", area.to_string().into()), (key, value)]);
        let line = |area: Area, size: &str, line: &Line| {
            record([
                ("range", Some(area.to_string().into())),
                (size, line.size.map(rounded)),
                ("hidden", line.hidden.then(|| true.into())),
                ("format", line.format.to_value()),
            ])
        };
        let columns = self
            .columns
            .iter()
            .map(|(own, about)| line(Area { rows: 0..MOST_ROWS, columns: own.clone() }, "width", about));
        let rows = self
            .rows
            .iter()
            .map(|(own, about)| line(Area { rows: own.clone(), columns: 0..MOST_COLUMNS }, "height", about));
        let validations = self.validations.iter().map(|(area, rule)| ranged(area, "validation", rule.as_str().into()));
        let cells = self.cells.into_iter().map(|(place, cell)| (address(place).into(), cell.finish()));
        Ok(record([
            ("name", Some(self.name.into())),
            ("hidden", self.hidden.then(|| true.into())),
            ("format", self.format.to_value()),
            ("usual_format", Some(self.usual_format).filter(|own| !own.is_null())),
            ("cells", Some(Object::from_distinct(cells).into())),
            (
                "empty_cells",
                unless_empty(self.blanks.into_iter().map(|(area, own)| ranged(&area, "format", own)).collect()),
            ),
            ("columns", unless_empty(columns.collect())),
            ("rows", unless_empty(rows.collect())),
            ("merged", unless_empty(self.merged.into_iter().map(Value::from).collect())),
            ("validations", unless_empty(validations.collect())),
            ("conditional_formats", unless_empty(self.rules.iter().map(Rule::to_value).collect())),
            ("pivot_tables", unless_empty(pivots)),
            ("shapes", unless_empty(shapes)),
        ]))
    }
}

#[derive(Default)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    /// Each defined name, and what it stands for.
    pub names: Vec<(String, String)>,
}

impl Workbook {
    /// The values of a range such as `Visits!B2:B13`, with null for an empty cell.
    fn values_in(&self, range: &str, driver: &mut dyn Driver) -> Result<Option<Vec<Value>>, ViewError> {
        let found = range.rsplit_once('!').and_then(|(name, area)| {
            let name = name.trim_matches('\'').replace("''", "'");
            Some((self.sheets.iter().find(|sheet| sheet.name == name)?, Area::parse(area)?))
        });
        let Some((sheet, area)) = found else { return Ok(None) };
        let area = area.within(&sheet.used());
        driver.charge(area.size().saturating_add(sheet.cells.len() / 16).saturating_mul(PAIR_COST))?;
        Ok(Some(area.places().map(|place| sheet.cells.get(&place).map(|cell| cell.value.clone()).into()).collect()))
    }

    /// Its fields in the view.
    pub fn finish(mut self, driver: &mut dyn Driver) -> Result<Vec<(&'static str, Value)>, ViewError> {
        results::work_out(&mut self.sheets, driver)?;
        for at in 0..self.sheets.len() {
            let mut shapes = std::mem::take(&mut self.sheets[at].shapes);
            for data in shapes.iter_mut().flat_map(|shape| &mut shape.chart).flat_map(|chart| chart.data()) {
                if let Some(values) = self.values_in(data.range.as_deref().unwrap_or_default(), driver)? {
                    data.values = values;
                }
            }
            self.sheets[at].shapes = shapes;
        }
        conditions::evaluate(&mut self.sheets, driver)?;
        self.names.sort();
        let name = |(name, meaning): (String, String)| {
            Value::object([("type", "name".into()), ("text", name.into()), ("range", meaning.into())])
        };
        let names = unless_empty(self.names.into_iter().map(name).collect()).map(|names| ("names", names));
        let sheets = self.sheets.into_iter().map(|sheet| sheet.finish(driver)).collect::<Result<Vec<_>, _>>()?;
        Ok([("type", "spreadsheet".into()), ("sheets", Value::array(sheets))].into_iter().chain(names).collect())
    }
}
