//! The cells of a large sheet as a task stores them: three bytes of digest for each value, and the rest in runs.

use super::{Cell, digest, rest_of};
use crate::office::address::{MOST_ROWS, column_letters, place};
use crate::office::aspects::number;
use crate::value::Value;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::BTreeMap;

/// A sheet with more cells is packed, but for its first rows, which hold its headers.
const MOST_PLAIN_CELLS: usize = 2_000;
pub const PLAIN_ROWS: usize = 16;

#[derive(Default)]
struct Column {
    digests: Vec<u8>,
    /// The first row, the count of rows, and what their cells have beside a value.
    runs: Vec<(usize, usize, Value)>,
}

fn packed_sheet(sheet: &Value) -> Value {
    let cells = sheet.field("cells");
    if cells.as_object().is_none_or(|own| own.len() <= MOST_PLAIN_CELLS) {
        return sheet.clone();
    }
    let (mut plain, mut columns) = (Vec::new(), BTreeMap::<usize, Column>::new());
    for (address, cell) in cells.members() {
        let Some((row, column)) = place(address).filter(|own| own.0 >= PLAIN_ROWS && cell.get("value").is_some())
        else {
            plain.push((address, cell.clone()));
            continue;
        };
        let (column, rest) = (columns.entry(column).or_default(), rest_of(cell, row));
        column.digests.extend(&digest(cell).to_be_bytes()[1..]);
        match column.runs.last_mut() {
            Some((first, count, own)) if *first + *count == row && *own == rest => *count += 1,
            _ => column.runs.push((row, 1, rest)),
        }
    }
    let column = |(at, column): (usize, Column)| {
        let runs = column.runs.into_iter().map(|(first, count, rest)| Value::array([first.into(), count.into(), rest]));
        (
            column_letters(at),
            Value::object([("digests", BASE64_STANDARD.encode(column.digests).into()), ("runs", Value::array(runs))]),
        )
    };
    sheet.with("cells", Value::object(plain)).with("packed", Value::object(columns.into_iter().map(column)))
}

pub fn packed(document: &Value) -> Value {
    document
        .get("sheets")
        .map_or(document.clone(), |own| document.with("sheets", Value::array(own.items().iter().map(packed_sheet))))
}

/// Adds each packed cell with its row. `numbered` gives the number of a rest.
pub fn unpack(packed: &Value, mut numbered: impl FnMut(&Value) -> usize, cells: &mut Vec<(usize, Cell<'_>)>) {
    for (letters, own) in packed.members() {
        let Some((_, column)) = place(&format!("{letters}1")) else { continue };
        let bytes = BASE64_STANDARD.decode(own.field("digests").as_str().unwrap_or_default()).unwrap_or_default();
        let mut digests = bytes.chunks_exact(3).map(|own| u32::from_be_bytes([0, own[0], own[1], own[2]]));
        for run in own.field("runs").items() {
            let [first, count, rest] = run.items() else { continue };
            let ([first, count], rest) =
                ([first, count].map(|own| number(own).unwrap_or(0.0) as usize), numbered(rest) as u32);
            let rows = (first..MOST_ROWS).take(count).zip(&mut digests);
            cells.extend(
                rows.map(|(row, digest)| (row, Cell { column: column as u32, digest, rest, source: &Value::Null })),
            );
        }
    }
}
