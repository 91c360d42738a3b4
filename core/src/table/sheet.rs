//! A sheet of a spreadsheet as a table, for the tasks that check one so. A draft compares documents by `office`.

use super::{Row, Table};
use crate::office::address::{MOST_COLUMNS, MOST_ROWS, column_letters};
use crate::outline::CELLS;
use crate::reading::DOCUMENT;
use crate::value::Value;
use std::fmt::Write;

/// The name and the cells of each sheet in a view.
pub fn sheets(view: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let all = view.field(DOCUMENT).field("sheets").items().iter();
    all.map(|sheet| (sheet.field("name").as_str().unwrap_or_default(), sheet.field(CELLS)))
}

/// The row and the column of an address such as `C7`, from zero.
fn place(address: &str) -> Option<(usize, usize)> {
    let (letters, digits) = address.split_at(address.bytes().take_while(u8::is_ascii_uppercase).count());
    let column = letters.bytes().take(4).fold(0, |column, letter| 26 * column + usize::from(letter - b'A') + 1);
    let row = digits.parse::<usize>().ok()?;
    ((1..=MOST_ROWS).contains(&row) && (1..=MOST_COLUMNS).contains(&column)).then(|| (row - 1, column - 1))
}

/// `formula` with each relative row as its distance from `row`, so that it reads the same wherever its row moves.
fn relative(formula: &str, row: usize) -> String {
    let (mut spelled, mut rest, mut quote) = (String::with_capacity(formula.len() + 8), formula, None);
    while let Some(next) = rest.chars().next() {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len()).max(next.len_utf8());
        let (word, after) = rest.split_at(length);
        match place(word).filter(|_| quote.is_none() && !after.starts_with(['(', '!'])) {
            Some((own, column)) => {
                // Writing to a string cannot fail.
                let _ = write!(spelled, "{}[{}]", column_letters(column), own as i64 - row as i64);
            }
            None => spelled.push_str(word),
        }
        quote = match quote {
            None => Some(next).filter(|mark| matches!(mark, '"' | '\'')),
            open => open.filter(|mark| *mark != next),
        };
        rest = after;
    }
    spelled
}

impl Table {
    /// A formula's result follows from its inputs, and so is left out.
    pub fn of_cells(cells: &Value) -> Self {
        let placed = || cells.members().filter_map(|(address, cell)| Some((place(address)?, cell)));
        let (mut rows, mut is_used): (Vec<Vec<(u32, Value)>>, _) = (Vec::new(), vec![false; MOST_COLUMNS]);
        for ((row, column), cell) in placed() {
            let own = match cell.field("formula").as_str() {
                Some(formula) => {
                    let others = cell.members().filter(|(key, _)| !matches!(*key, "value" | "formula"));
                    let formula = ("formula", relative(formula, row).into());
                    Value::object([formula].into_iter().chain(others.map(|(key, value)| (key, value.clone()))))
                }
                None => cell.clone(),
            };
            rows.resize_with(rows.len().max(row + 1), Vec::new);
            rows[row].push((column as u32, own));
            is_used[column] = true;
        }
        let used: Vec<usize> = (0..MOST_COLUMNS).filter(|&column| is_used[column]).collect();
        let renumbered = |mut cells: Vec<(u32, Value)>| {
            cells
                .iter_mut()
                .for_each(|(column, _)| *column = used.partition_point(|&own| own < *column as usize) as u32);
            Row::Sparse(cells.into())
        };
        let rows = rows.into_iter().map(renumbered).collect();
        Self { columns: used.iter().copied().map(column_letters).collect(), rows, first_number: 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_reads_the_same_in_any_row_but_for_what_is_absolute_or_quoted() {
        assert_eq!(relative("=B6*$C5+D$1&\"B6\"+LOG10(Q1!AA7)", 5), "=B[0]*$C[-1]+D$1&\"B6\"+LOG10(Q1!AA[1])");
        assert_eq!([0, 25, 26, 701, 702].map(column_letters), ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
