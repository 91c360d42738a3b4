//! The parts of an office view, built the same way whichever format they came from.

use crate::limits::{BLOCK_COST, PAIR_COST, text_cost};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Number, Text, Value};
use std::collections::BTreeMap;

/// How many ancestors a style may have. It also ends a loop of styles.
pub const STYLE_DEPTH: usize = 32;
/// The widest sheet of either format.
pub const MOST_COLUMNS: usize = 16_384;

/// Resolved formatting. `None` switches off what an ancestor switched on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format(BTreeMap<&'static str, Option<Value>>);

impl Format {
    pub fn set(&mut self, key: &'static str, value: Option<impl Into<Value>>) {
        self.0.insert(key, value.map(Into::into));
    }

    /// Sets `key` if `value` is given, and to off if it is one of `off`.
    pub fn set_unless(&mut self, key: &'static str, value: Option<&str>, off: &[&str]) {
        if let Some(value) = value {
            self.set(key, Some(value).filter(|value| !off.contains(value)));
        }
    }

    pub fn switch(&mut self, key: &'static str, on: Option<bool>) {
        if let Some(on) = on {
            self.set(key, on.then_some(true));
        }
    }

    /// Sets a measure if it is given. Zero is the same as none.
    pub fn measure(&mut self, key: &'static str, points: Option<f64>) {
        if let Some(points) = points {
            self.set(key, Some(rounded(points)).filter(|_| points.abs() >= 0.05));
        }
    }

    /// This format with `inner` laid over it.
    pub fn then(&self, inner: &Self) -> Self {
        Self(self.0.iter().chain(&inner.0).map(|(key, value)| (*key, value.clone())).collect())
    }

    /// `None` if nothing is switched on.
    pub fn to_value(&self) -> Option<Value> {
        self.0.values().any(Option::is_some).then(|| Value::object(self.on()))
    }

    fn on(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.0.iter().filter_map(|(key, value)| Some((*key, value.clone()?)))
    }
}

/// To a tenth, which hides the rounding of one unit into another.
pub fn rounded(points: f64) -> Value {
    Number::from_f64((points * 10.0).round() / 10.0 + 0.0).into()
}

pub fn number_or_text(text: &str) -> Value {
    // Through a float, since one program writes 0.1 and another 0.10000000000000001.
    let is_exact = text.len() <= 15 || !text.contains(['.', 'e', 'E']);
    let number = Number::parse(text).filter(|_| is_exact).or_else(|| Number::from_f64(text.parse().ok()?));
    number.map_or_else(|| text.into(), Value::from)
}

/// An object of the fields that have a value.
pub fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::object(fields.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

pub fn unless_empty(items: Vec<Value>) -> Option<Value> {
    (!items.is_empty()).then(|| Value::array(items))
}

pub fn text_unless_empty(text: String) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

#[derive(Default)]
pub struct Paragraph {
    pub style: Option<String>,
    pub format: Format,
    runs: Vec<(String, Format)>,
    /// Pictures, text boxes, notes and comments anchored in it.
    pub objects: Vec<Value>,
}

impl Paragraph {
    pub fn new(style: Option<String>, format: Format) -> Self {
        Self { style, format, ..Self::default() }
    }

    /// Text with its resolved format. It joins the run before if that looks the same.
    pub fn push(&mut self, text: &str, format: &Format) {
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((run, last)) if last.on().eq(format.on()) => run.push_str(text),
            _ => self.runs.push((text.to_owned(), format.clone())),
        }
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// What all the text shares is the paragraph's format, wherever the file put it. Runs list the rest.
    pub fn finish(self, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let text = self.text();
        driver.charge(2 * text.len() + 12 * PAIR_COST * (1 + self.runs.len()))?;
        let mut shared = self.runs.first().map_or(&self.format, |(_, format)| format).clone();
        shared.0.retain(|key, value| self.runs.iter().all(|(_, format)| format.0.get(key) == Some(value)));
        // A property that only some runs override stays with the paragraph, and those runs say how they differ.
        for (key, value) in self.format.on() {
            if self.runs.iter().any(|(_, format)| format.0.get(key) == Some(&Some(value.clone()))) {
                shared.0.insert(key, Some(value));
            }
        }
        let (mut runs, mut start) = (Vec::new(), 0);
        for (run, format) in &self.runs {
            let switched_off = shared.on().filter(|(key, _)| format.0.get(key).is_none_or(Option::is_none));
            let own = format.on().filter(|(key, value)| shared.0.get(key).and_then(Option::as_ref) != Some(value));
            let differences: Vec<_> = own.chain(switched_off.map(|(key, _)| (key, false.into()))).collect();
            if !differences.is_empty() {
                // Bounded, so that a paragraph of a million runs is not searched a million times.
                let earlier =
                    text[text.floor_char_boundary(start.max(1 << 12) - (1 << 12))..start].matches(run.as_str()).count();
                let occurrence = (earlier > 0).then(|| (earlier + 1).into());
                let format = Some(Value::object(differences));
                runs.push(record([
                    ("text", Some(run.as_str().into())),
                    ("occurrence", occurrence),
                    ("format", format),
                ]));
            }
            start += run.len();
        }
        Ok(record([
            ("type", Some("paragraph".into())),
            ("text", Some(text.into())),
            ("style", self.style.map(Value::from)),
            ("format", shared.to_value()),
            ("runs", unless_empty(runs)),
            ("objects", unless_empty(self.objects)),
        ]))
    }
}

/// The text of paragraphs and tables, a line for each paragraph.
pub fn text_of(blocks: &[Value]) -> String {
    let cells = |table: &Value| -> Vec<String> {
        let rows = table.field("rows").items().iter();
        rows.flat_map(Value::items).map(|cell| cell.field("text").as_str().unwrap_or_default().to_owned()).collect()
    };
    let lines = blocks
        .iter()
        .flat_map(|block| block.field("text").as_str().map_or_else(|| cells(block), |t| vec![t.to_owned()]));
    lines.collect::<Vec<_>>().join("\n")
}

/// About the memory that `value` would take if none of it were shared, as it is not once printed.
pub fn weight(value: &Value) -> usize {
    let members = value.items().iter().chain(value.members().map(|(_, member)| member));
    PAIR_COST + value.as_str().map_or(0, text_cost) + members.map(weight).sum::<usize>()
}

pub fn table_cell(blocks: Vec<Value>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let text = text_of(&blocks);
    driver.charge(5 * PAIR_COST + text.len())?;
    Ok(record([("text", Some(text.into())), ("body", unless_empty(blocks))]))
}

pub fn table(rows: Vec<Vec<Value>>) -> Value {
    Value::object([("type", "table".into()), ("rows", Value::array(rows.into_iter().map(Value::array)))])
}

#[derive(Default)]
pub struct Shape {
    pub kind: String,
    /// Left, top, width and height, in points.
    pub bounds: [Option<f64>; 4],
    pub format: Format,
    pub body: Vec<Value>,
    pub image: Option<Value>,
    pub members: Vec<Value>,
}

impl Shape {
    pub fn finish(self, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let [x, y, width, height] = self.bounds.map(|points| points.map(|points| rounded(points.round())));
        let text = text_of(&self.body);
        let body = unless_empty(self.body).filter(|_| !text.is_empty());
        driver.charge(15 * PAIR_COST + text.len())?;
        Ok(record([
            ("type", Some(self.kind.into())),
            ("text", text_unless_empty(text)),
            ("x", x),
            ("y", y),
            ("width", width),
            ("height", height),
            ("format", self.format.to_value()),
            ("image", self.image),
            ("body", body),
            ("shapes", unless_empty(self.members)),
        ]))
    }
}

pub fn slide(shapes: Vec<Value>, notes: String, hidden: bool) -> Value {
    let title = shapes.iter().find(|shape| shape.field("type").as_str() == Some("title"));
    record([
        ("title", title.and_then(|title| title.get("text").cloned())),
        ("hidden", hidden.then(|| true.into())),
        ("shapes", Some(Value::array(shapes))),
        ("notes", text_unless_empty(notes)),
    ])
}

/// `C6`, from a column and a row that count from zero.
pub fn address(column: usize, row: usize) -> Text {
    let letters = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let mut name: Vec<char> = letters.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    name.reverse();
    format!("{}{}", String::from_iter(name), row.saturating_add(1)).into()
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub hidden: bool,
    pub merged: Vec<String>,
    pub shapes: Vec<Value>,
    cells: Vec<(Text, Value)>,
}

#[derive(Default)]
pub struct Cell {
    pub value: Option<Value>,
    pub formula: Option<String>,
    pub comment: Option<String>,
    pub format: Option<Value>,
}

impl Cell {
    /// `None` for a cell that holds nothing. Formatting alone does not count, as whole columns carry it.
    pub fn finish(self) -> Option<Value> {
        (self.value.is_some() || self.formula.is_some() || self.comment.is_some()).then(|| {
            let (formula, comment) = (self.formula.map(Value::from), self.comment.map(Value::from));
            record([("value", self.value), ("formula", formula), ("format", self.format), ("comment", comment)])
        })
    }
}

impl Sheet {
    pub fn new(name: &str, hidden: bool) -> Self {
        Self { name: name.to_owned(), hidden, ..Self::default() }
    }

    pub fn put(&mut self, address: Text, cell: Value, driver: &mut dyn Driver) -> Result<(), ViewError> {
        let own: usize = cell.members().map(|(_, value)| PAIR_COST + value.as_str().map_or(0, text_cost)).sum();
        driver.charge(own + BLOCK_COST + 3 * PAIR_COST)?;
        self.cells.push((address, cell));
        Ok(())
    }

    pub fn finish(mut self) -> Value {
        self.merged.sort();
        record([
            ("name", Some(self.name.into())),
            ("hidden", self.hidden.then(|| true.into())),
            ("cells", Some(deskcap_core::value::Object::from_distinct(self.cells.into_iter()).into())),
            ("merged", unless_empty(self.merged.into_iter().map(Value::from).collect())),
            ("shapes", unless_empty(self.shapes)),
        ])
    }
}
