//! Compares the cells of a sheet. Columns are known by their headers and rows by their content, so a row that was
//! inserted, deleted or sorted is one change.

mod cells;
mod empty;
mod lines;
mod sheet;

pub use sheet::Workbook;
pub use sheet::packing::packed;

use super::change::{Happening, Site};
use super::ledger::Ledger;
use super::lists::{AFTER, BEFORE, FOUND, Line, is_in_order, line_up};
use crate::pairing::{Member, hash_of};
use crate::value::Value;
use foldhash::{HashMap, HashSet};
use sheet::{Cell, Grid};
use std::rc::Rc;

const SIDES: [usize; 3] = [BEFORE, AFTER, FOUND];
/// The two axes of a sheet.
const ROWS: usize = 0;
const COLUMNS: usize = 1;

/// The digests of a column, sorted.
struct Column {
    digests: Vec<u32>,
    header: Option<u64>,
    content: u128,
}

impl Member for Column {
    fn content(&self) -> u128 {
        self.content
    }

    fn kind(&self) -> u64 {
        0
    }

    fn identities(&self) -> Vec<u64> {
        self.header.into_iter().collect()
    }

    fn features(&self) -> Vec<u64> {
        self.digests.chunk_by(|one, other| one == other).take(64).map(|own| own[0].into()).collect()
    }
}

impl Column {
    /// Whether most values of each are in the other too.
    fn resembles(&self, other: &Self) -> bool {
        let is_mostly_in = |one: &Self, other: &Self| {
            2 * one.digests.iter().filter(|own| other.digests.binary_search(own).is_ok()).count() >= one.digests.len()
        };
        self.content == other.content || is_mostly_in(self, other) && is_mostly_in(other, self)
    }
}

fn columns_of(grid: &Grid<'_>) -> Vec<Column> {
    let mut digests: HashMap<usize, Vec<u32>> = HashMap::default();
    grid.cells.iter().flatten().for_each(|cell| digests.entry(cell.column as usize).or_default().push(cell.digest));
    let column = |number: &usize| {
        let mut digests = digests.remove(number).unwrap_or_default();
        digests.sort_unstable();
        Column { content: hash_of(&digests).into(), digests, header: grid.header(*number).map(hash_of) }
    };
    grid.columns.iter().map(column).collect()
}

/// A row, by its typed values in the columns that the edit left mostly alone.
struct Row<'a> {
    cells: &'a [Cell<'a>],
    /// For the number of each such column, its place among all.
    telling: &'a HashMap<u32, usize>,
    workbook: &'a Workbook,
}

impl Row<'_> {
    fn marks(&self) -> impl Iterator<Item = u64> {
        let typed = self.cells.iter().filter(|cell| self.workbook.rests[cell.rest as usize].formula.is_none());
        typed.filter_map(|cell| Some(hash_of((self.telling.get(&cell.column)?, cell.digest))))
    }
}

struct Hashed<'a>(Row<'a>, u128);

impl Member for Hashed<'_> {
    fn content(&self) -> u128 {
        self.1
    }

    fn kind(&self) -> u64 {
        0
    }

    fn identities(&self) -> Vec<u64> {
        Vec::new()
    }

    fn features(&self) -> Vec<u64> {
        self.0.marks().collect()
    }
}

/// One sheet of the seed, the end and the attempt, with its rows and columns lined up.
pub struct Layout<'a> {
    grids: [Grid<'a>; 3],
    lines: [Vec<Line>; 2],
}

impl<'a> Layout<'a> {
    pub fn new(workbook: &mut Workbook, sheets: [&'a Value; 3]) -> Self {
        let grids = SIDES.map(|side| Grid::new(sheets[side], workbook, side == BEFORE));
        let all = grids.each_ref().map(columns_of);
        let columns = line_up(all.each_ref().map(Vec::as_slice));
        let is_telling = |line: &Line| {
            let [before, after, found] = SIDES.map(|side| line.0[side].map(|at| &all[side][at]));
            let is_like = |other: Option<&Column>| after.zip(other).map(|(after, other)| after.resembles(other));
            is_like(before).unwrap_or(all[BEFORE].is_empty()) && is_like(found) != Some(false)
        };
        let chosen: Vec<(usize, &Line)> = columns.iter().enumerate().filter(|(_, line)| is_telling(line)).collect();
        let telling = SIDES.map(|side| {
            chosen.iter().filter_map(|(at, line)| Some((grids[side].columns[line.0[side]?] as u32, *at))).collect()
        });
        let rows = SIDES.map(|side| {
            let rows = grids[side].cells.iter().map(|cells| Row { cells, telling: &telling[side], workbook });
            rows.map(|row| (row.marks().map(u128::from).sum(), row))
                .map(|(content, row)| Hashed(row, content))
                .collect::<Vec<_>>()
        });
        let rows = line_up(rows.each_ref().map(Vec::as_slice));
        Self { grids, lines: [rows, columns] }
    }

    /// The number that a row or a column has in one version.
    fn number(&self, axis: usize, line: Line, side: usize) -> Option<usize> {
        let grid = &self.grids[side];
        Some([&grid.rows, &grid.columns][axis][line.0[side]?])
    }

    /// Whether rows or columns that were there have gone or stand elsewhere, or new rows have come.
    pub fn is_restructured(&self) -> bool {
        let is_moved = |axis: usize, line: &Line| match line.happening() {
            Some(Happening::Added) => axis == ROWS && !self.grids[BEFORE].rows.is_empty(),
            Some(_) => self.number(axis, *line, BEFORE) != self.number(axis, *line, AFTER),
            None => false,
        };
        [ROWS, COLUMNS].into_iter().any(|axis| {
            self.lines[axis].iter().any(|line| is_moved(axis, line)) || !is_in_order(&self.lines[axis], [BEFORE, AFTER])
        })
    }

    pub fn judge(&self, ledger: &mut Ledger<'_>, workbook: &Workbook, sheet: &Rc<Site>) {
        let first = ledger.changes().len();
        let sites = self.judge_lines(ledger, sheet);
        let edited = cells::judge(self, ledger, workbook, &sites);
        self.judge_sizes(ledger, &sites, &edited);
        let changed: HashSet<String> =
            ledger.changes()[first..].iter().filter(|own| own.area.is_some()).map(|own| own.aspect.clone()).collect();
        self.judge_empty_cells(ledger, sheet, &changed);
    }
}
