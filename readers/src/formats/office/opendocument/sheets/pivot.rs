//! A pivot table: its source, its fields and their functions.

use crate::formats::office::Markup;
use crate::formats::office::model::{Pivot, residue};
use crate::formats::office::opendocument::formula::{areas, ranges};
use deskcap_core::value::Element;

/// With the name of the sheet that it stands on.
pub fn read(table: Element<'_>) -> Option<(String, Pivot)> {
    let (sheet, area) = areas(table.get("target-range-address")?).next()?;
    let source = table.find("source-cell-range").and_then(|own| own.get("cell-range-address")).map(ranges);
    let mut pivot = Pivot { area, source: source.unwrap_or_default(), ..Pivot::default() };
    for field in table.all("data-pilot-field").filter(|own| !own.is("is-data-layout-field")) {
        let name = field.get("source-field-name").unwrap_or_default().to_owned();
        match field.get("orientation") {
            Some("row") => pivot.rows.push(name),
            Some("column") => pivot.columns.push(name),
            Some("page") => pivot.filters.push(name),
            Some("data") => pivot
                .values
                .push(format!("{} of {name}", field.get("function").unwrap_or("auto").replace("auto", "sum"))),
            _ => {}
        }
    }
    let read = ["name", "target-range-address", "buttons", "source-cell-range", "data-pilot-members"];
    pivot.format.keep_as("data-pilot-table", residue::spelled(table, &read));
    Some((sheet, pivot))
}
