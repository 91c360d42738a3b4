//! Compares office documents by what they show. An attempt is held against the seed and the end of a demonstration at
//! once, so that each difference is a change that was asked for, or harm.
//!
//! Stored tasks name changes by the ids that are given here, so neither those nor any verdict may move.

pub mod address;
mod aspects;
mod change;
mod edit;
mod facts;
mod grid;
mod hold;
mod ledger;
mod lists;
mod things;
pub mod words;

pub use aspects::{Nature, base_of, hue_of, is_geometry, kind_of_number_format, nature_of};
pub use change::{ANY_ASPECT, Change, Happening, ORDER, PLACE, PRESENCE, Site, WORKING_CELLS, id_of};
pub use edit::Edit;
pub use facts::text_in;
pub use hold::{Hold, Holds};
pub use ledger::Outcome;

use crate::reading::Reading;
use crate::value::Value;
use std::borrow::Cow;

pub const OOXML: &str = "ooxml";
pub const OPENDOCUMENT: &str = "opendocument";
/// What the name of a property starts with if its reader has no meaning for it.
pub const RESIDUE: &str = "residue:";

/// The view of a file whose format is compared by what it shows.
pub fn document_of(reading: &Reading) -> Option<&Value> {
    reading.document().or(reading.view.as_ref()).filter(|_| reading.natures().is_shown())
}

/// What became of each change from `before` to `after` in `found`, and what else differs there. Null is no document.
pub fn compare(before: &Value, after: &Value, found: &Value, holds: &Holds) -> Outcome {
    let mut ledger = ledger::Ledger::new(holds, after);
    things::compare_documents(&mut ledger, [before, after, found]);
    ledger.finish()
}

/// The changes from `before` to `after`.
pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    compare(before, after, after, &Holds::new()).changes
}

/// A cell's value as it is compared. Equivalent formulas differ in the last digits of their results, so those are dropped.
pub fn comparable(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Number(number) if number.as_str().contains(['.', 'e', 'E']) => {
            let rounded = format!("{:.10e}", number.to_f64()).parse::<f64>().unwrap_or_default();
            (if rounded.abs() < 1e-11 { 0.0 } else { rounded }).to_string().into()
        }
        other => other.spelling().unwrap_or_default().into(),
    }
}
