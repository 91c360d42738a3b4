//! Tables: rows with named columns, compared by a short digest for each row.
//!
//! An outline spells out every value, which suits a small edit. A table costs a few bytes for each row, and every
//! check on it takes one pass, so it serves separated values, long sheets, and lists that are edited in bulk. How a
//! digest is made is part of the task format.

mod digests;
mod records;
mod sheet;

pub use crate::outline::CELLS;
pub use digests::{Digests, Listed, PairDigests};

use crate::office::address::column_letters;
use sheet::sheets;

use crate::fingerprint::fingerprint;
use crate::outline::Rules;
use crate::stored::records;
use crate::text::shorten;
use crate::value::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

records! {
    /// Which table of a file is meant. With no field, it is a file of separated values whose columns go by letters.
    #[derive(Default, PartialEq)]
    #[schemars(deny_unknown_fields)]
    pub struct TableName {
        /// The first row of the separated values names the columns.
        #[schemars(default)]
        pub header: bool,
        /// The sheet of a spreadsheet. Its columns go by their letters.
        pub sheet: Option<String>,
        /// The name of the outline's nodes that are the rows. Their fields and children are the columns.
        pub record: Option<String>,
        /// The name of those nodes' parent.
        pub parent: Option<String>,
        /// How that outline is made.
        pub rules: Option<Rules>,
    }
}

#[derive(Clone)]
enum Row {
    /// An array with a value for each column.
    Dense(Value),
    Sparse(Box<[(u32, Value)]>),
}

#[derive(Clone, Default)]
pub struct Table {
    pub columns: Vec<String>,
    rows: Vec<Row>,
    /// The number by which a person knows the first row.
    first_number: usize,
}

fn is_empty(cell: &Value) -> bool {
    cell.is_null() || cell.as_str() == Some("")
}

pub fn cell_hash(cell: &Value, seed: u64) -> u64 {
    match cell {
        Value::String(text) => xxh3_64_with_seed(text.as_bytes(), seed),
        other => xxh3_64_with_seed(&fingerprint(other).to_le_bytes(), !seed),
    }
}

impl Table {
    /// The columns of separated values. One that the header leaves unnamed, or names again, goes by its letters.
    pub fn column_names(first_row: Option<&Value>, is_header: bool) -> Vec<String> {
        let mut taken = foldhash::HashSet::default();
        let name = |(at, cell): (usize, &Value)| match cell.as_str().filter(|name| !name.is_empty()) {
            _ if !is_header => column_letters(at),
            Some(name) if taken.insert(name.to_owned()) => name.to_owned(),
            _ => format!("({})", column_letters(at)),
        };
        first_row.map_or(&[][..], Value::items).iter().enumerate().map(name).collect()
    }

    /// Of a `csv` view.
    pub fn of_separated(view: &Value, has_header: bool) -> Self {
        let all = view.field("rows").items();
        let (columns, header) = (Self::column_names(all.first(), has_header), usize::from(has_header));
        Self { columns, rows: all.iter().skip(header).cloned().map(Row::Dense).collect(), first_number: 1 + header }
    }

    /// A sheet, or separated values. `None` if the view has no such table.
    pub fn of_view(name: &TableName, view: &Value) -> Option<Self> {
        match &name.sheet {
            Some(sheet) => sheets(view).find(|(own, _)| own == sheet).map(|(_, cells)| Self::of_cells(cells)),
            None => view.field("rows").as_array().map(|_| Self::of_separated(view, name.header)),
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|own| own == name)
    }

    /// The cells of a row that are not empty, each with its column.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = (usize, &Value)> {
        let (dense, sparse) = match &self.rows[row] {
            Row::Dense(cells) => (cells.items(), &[][..]),
            Row::Sparse(cells) => (&[][..], &cells[..]),
        };
        let sparse = sparse.iter().map(|(column, cell)| (*column as usize, cell));
        dense.iter().enumerate().chain(sparse).filter(|(_, cell)| !is_empty(cell))
    }

    /// Null if it is empty.
    pub fn cell(&self, row: usize, column: usize) -> &Value {
        let found = match &self.rows[row] {
            Row::Dense(cells) => cells.items().get(column),
            Row::Sparse(cells) => cells.iter().find(|(own, _)| *own as usize == column).map(|(_, cell)| cell),
        };
        found.filter(|cell| !is_empty(cell)).unwrap_or(&Value::Null)
    }

    /// For each of its columns, what that column's cells are hashed with; `None` if it is not among `wanted`.
    pub fn seeds(&self, wanted: &[String]) -> Vec<Option<u64>> {
        let wanted: foldhash::HashSet<&String> = wanted.iter().collect();
        self.columns.iter().map(|name| wanted.contains(name).then(|| xxh3_64_with_seed(name.as_bytes(), 0))).collect()
    }

    /// A digest of each row's cells in `columns`. The order of the columns does not count.
    pub fn digests(&self, columns: &[String]) -> Vec<u64> {
        let seeds = self.seeds(columns);
        let digest = |row: usize| {
            let hashes = self.cells(row).filter_map(|(column, cell)| Some(cell_hash(cell, (*seeds.get(column)?)?)));
            digests::shortened(hashes.fold(0, u64::wrapping_add))
        };
        (0..self.rows.len()).map(digest).collect()
    }

    pub fn row_number(&self, row: usize) -> usize {
        self.first_number + row
    }

    /// A cell as a person would read it.
    pub fn cell_text(cell: &Value) -> String {
        let shown = [cell, cell.field("value")].into_iter().find_map(Value::spelling);
        shown.map_or_else(|| if cell.is_null() { String::new() } else { cell.to_string() }, str::to_owned)
    }

    /// The first few cells of a row.
    pub fn summary(&self, row: usize) -> String {
        let cells = self.cells(row).filter(|(column, _)| self.columns[*column] != records::PARENT).take(4);
        cells.map(|(_, cell)| shorten(&Self::cell_text(cell), 40).into_owned()).collect::<Vec<_>>().join(", ")
    }

    /// "row 7 (Tea, 2)"
    pub fn label(&self, row: usize) -> String {
        format!("row {} ({})", self.row_number(row), self.summary(row))
    }
}
