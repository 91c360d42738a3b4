//! The parts of an office view, built the same way whichever family they came from.

pub mod chart;
pub mod color;
pub mod dates;
mod format;
pub mod numbers;
mod pages;
mod paragraph;
pub mod residue;
mod shape;
mod sheet;

pub use format::Format;
pub use pages::{Margins, page_setup};
pub use paragraph::{Paragraph, contents, note, table, table_cell, text_of, weight};
pub use shape::{Shape, slide};
pub use sheet::{Cell, Line, Pivot, Sheet, Workbook, conditions, number_or_text};

use deskcap_core::value::{Number, Value};

/// How many ancestors a style may have. It also ends a loop of styles.
pub const STYLE_DEPTH: usize = 32;

/// A length such as `2.5cm`, in points.
pub fn points(length: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 6] =
        [("pt", 1.0), ("cm", 72.0 / 2.54), ("mm", 7.2 / 2.54), ("in", 72.0), ("pc", 12.0), ("px", 0.75)];
    UNITS.iter().find_map(|(unit, size)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * size))
}

/// To a tenth, which hides the rounding of one unit into another.
pub fn rounded(points: f64) -> Value {
    Number::from_f64((points * 10.0).round() / 10.0 + 0.0).into()
}

/// An object of the fields that have a value.
pub fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Value::object(fields.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

/// Something that is only its type and its text, such as a footnote.
pub fn labelled(kind: &str, text: String) -> Value {
    Value::object([("type", kind.into()), ("text", text.into())])
}

pub fn unless_empty(items: Vec<Value>) -> Option<Value> {
    (!items.is_empty()).then(|| Value::array(items))
}

pub fn text_unless_empty(text: String) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}
