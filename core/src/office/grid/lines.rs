//! Whole rows and columns: which came, went or moved, and their sizes.

use super::{COLUMNS, Layout, ROWS, SIDES};
use crate::office::address::{Area, MOST_COLUMNS, MOST_ROWS, address, column_letters};
use crate::office::aspects::number;
use crate::office::change::{Happening, Site};
use crate::office::facts::Facts;
use crate::office::ledger::{Ledger, Seen};
use crate::office::lists::{AFTER, BEFORE, FOUND, Line, judge_order, places};
use crate::office::words::{self, joined, quoted};
use crate::text::{counted, list_some};
use crate::value::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

/// In points, from Excel's to LibreOffice's.
const USUAL_WIDTHS: std::ops::Range<f64> = 45.0..66.0;

/// More runs of rows than this that came, or went, are one change.
const MOST_RUNS: usize = 6;
/// So many columns that hold nothing are guarded for their width.
const GUARDED_COLUMNS: usize = 64;

/// The sites of a sheet's grid.
pub struct Sites {
    pub sheet: Rc<Site>,
    /// For each row that came or went. A new row that has cells only in new columns belongs to those.
    pub rows: Vec<Option<Rc<Site>>>,
    /// For each column: itself if it came or went, and otherwise its cells.
    pub columns: Vec<Rc<Site>>,
    /// For each column, its cells that were empty.
    pub new_cells: Vec<Rc<Site>>,
}

fn within(sheet: &Site, key: &str, kind: &str, words: &str) -> Site {
    let (key, pointer) = (format!("{}/{key}", sheet.key), format!("{}/cells", sheet.pointer));
    Site { key, kind: kind.to_owned(), words: joined(&sheet.words, words), pointer, ..Site::default() }
}

impl Layout<'_> {
    fn column_name(&self, side: usize, column: usize) -> String {
        self.grids[side]
            .header(column)
            .map_or_else(|| column_letters(column), |own| crate::text::shorten(own, 40).into_owned())
    }

    /// What the cells of a column hold in `rows` of the end, as in `Profit is Sales minus Cost in all 24 rows`.
    fn column_summary(&self, column: usize, rows: impl Iterator<Item = usize>) -> String {
        let grid = &self.grids[AFTER];
        let cells: Vec<_> = rows.filter_map(|row| Some((grid.rows[row], grid.cell(row, column)?))).collect();
        let is_header = |own: &&(usize, super::Cell<'_>)| {
            grid.header(column).is_some() && own.1.source.field("value").as_str() == grid.header(column)
        };
        let below = &cells[cells.first().filter(is_header).filter(|_| cells.len() > 1).iter().count()..];
        let (name, Some((row, first))) = (self.column_name(AFTER, column), below.first()) else { return String::new() };
        let alike = below.iter().filter(|own| own.1.rest == first.rest).count();
        let formula = first.source.field("formula").as_str();
        let said = formula
            .map(|own| words::arithmetic(own, *row, |at| grid.header(at).map(str::to_owned)).unwrap_or(own.to_owned()));
        match said {
            _ if cells.len() == 1 => format!(
                "{} is {}",
                address((*row, column)),
                formula.map_or_else(|| first.source.field("value").to_string(), str::to_owned)
            ),
            Some(said) if alike == below.len() && alike > 1 => format!("{name} is {said} in all {alike} rows"),
            Some(said) => format!("{name} is {said} in {}", counted(alike, "row")),
            None => format!("{name} has {}", counted(below.len(), "new value")),
        }
    }

    fn column_sites(&self, sheet: &Site, rows: &[Option<Rc<Site>>], line: Line) -> [Rc<Site>; 2] {
        let side = [AFTER, BEFORE, FOUND].into_iter().find(|side| line.0[*side].is_some()).unwrap_or(AFTER);
        let column = self.number(COLUMNS, line, side).unwrap_or(0);
        let name = format!("column {}", self.column_name(side, column));
        let mut site = within(
            sheet,
            &format!("column {}", line.key()),
            if line.is(Happening::Kept) { "cells" } else { "column" },
            &name,
        );
        (site.area, site.has_label) =
            (Some(Area { rows: 0..MOST_ROWS, columns: column..column + 1 }), self.grids[side].header(column).is_some());
        site.happening = line.happening().unwrap_or(if sheet.happening == Happening::Added {
            Happening::Added
        } else {
            Happening::Kept
        });
        let was_empty = |row: &&Line| {
            row.0[BEFORE]
                .zip(self.number(COLUMNS, line, BEFORE))
                .is_none_or(|(row, column)| self.grids[BEFORE].cell(row, column).is_none())
        };
        let own_rows = self.lines[ROWS].iter().zip(rows).filter(|(_, site)| site.is_none()).map(|own| own.0);
        let summary = if side == AFTER {
            self.column_summary(column, own_rows.filter(was_empty).filter_map(|row| row.0[AFTER]))
        } else {
            format!("the {name}")
        };
        let new_cells = Site {
            key: format!("{}/new", site.key),
            kind: "new cells".into(),
            happening: Happening::Added,
            summary: summary.clone(),
            ..site.clone()
        };
        [Site { summary, ..site }, new_cells].map(Rc::new)
    }

    fn row_site(&self, sheet: &Site, run: &[usize], side: usize) -> Site {
        let (lines, grid) = (&self.lines[ROWS], &self.grids[side]);
        let first = lines[run[0]].0[side].unwrap_or(0);
        let texts = grid.cells[first]
            .iter()
            .filter_map(|cell| cell.source.field("formula").as_str().or(cell.source.field("value").spelling()));
        let (words, summary) = match run.len() {
            1 => (format!("row {}", grid.rows[first] + 1), format!("the row {}", quoted(&list_some(texts), 80))),
            count => (format!("rows from {}", grid.rows[first] + 1), counted(count, "row")),
        };
        let happening = if side == AFTER { Happening::Added } else { Happening::Removed };
        let area = Some(Area { rows: grid.rows[first]..grid.rows[first] + 1, columns: 0..MOST_COLUMNS });
        Site { happening, summary, area, ..within(sheet, &format!("rows {}", lines[run[0]].key()), "rows", &words) }
    }

    fn row_sites(&self, sheet: &Site) -> Vec<Option<Rc<Site>>> {
        let lines = &self.lines[ROWS];
        let mut sites = vec![None; lines.len()];
        for (happening, side) in [(Happening::Added, AFTER), (Happening::Removed, BEFORE)] {
            let kept = self.lines[COLUMNS].iter().filter(|line| line.is(Happening::Kept));
            let kept: BTreeSet<usize> = kept.filter_map(|line| self.number(COLUMNS, *line, side)).collect();
            let is_own =
                |row: usize| self.grids[side].cells[row].iter().any(|cell| kept.contains(&(cell.column as usize)));
            let all: Vec<usize> = (0..lines.len())
                .filter(|at| lines[*at].is(happening) && lines[*at].0[side].is_some_and(is_own))
                .collect();
            let runs: Vec<&[usize]> = all.chunk_by(|one, other| one + 1 == *other).collect();
            for run in if runs.len() > MOST_RUNS { vec![&all[..]] } else { runs } {
                let site = Rc::new(self.row_site(sheet, run, side));
                run.iter().for_each(|at| sites[*at] = Some(site.clone()));
            }
        }
        sites
    }

    /// How many empty rows or columns stand before a line.
    fn gap(&self, axis: usize, line: Line, side: usize) -> Option<usize> {
        let (grid, at) = (&self.grids[side], line.0[side]?);
        let numbers = [&grid.rows, &grid.columns][axis];
        Some(numbers[at] - at.checked_sub(1).map_or(0, |previous| numbers[previous] + 1))
    }

    /// An empty row or column that came or went shows as a wider or a narrower gap between the same two lines.
    fn judge_gaps(&self, ledger: &mut Ledger<'_>, sheet: &Site, axis: usize) {
        let lines = &self.lines[axis];
        let by_place = SIDES.map(|side| {
            let mut all: Vec<(usize, usize)> =
                lines.iter().enumerate().filter_map(|(at, line)| Some((line.0[side]?, at))).collect();
            all.sort_unstable();
            all
        });
        let previous = |line: &Line, side: usize| Some(line.0[side]?.checked_sub(1).map(|at| by_place[side][at].1));
        for line in
            lines.iter().filter(|line| line.is(Happening::Kept) && previous(line, FOUND) == previous(line, AFTER))
        {
            let mut gaps = SIDES.map(|side| self.gap(axis, *line, side));
            if previous(line, BEFORE) != previous(line, AFTER) {
                gaps[BEFORE] = gaps[AFTER];
            }
            if gaps[BEFORE] != gaps[AFTER] || gaps[AFTER] != gaps[FOUND] {
                let (name, number) = (["row", "column"][axis], self.number(axis, *line, AFTER).unwrap_or(0));
                let words =
                    format!("{name} {}", if axis == ROWS { (number + 1).to_string() } else { column_letters(number) });
                let site = Rc::new(within(sheet, &format!("before {name} {}", line.key()), "gap", &words));
                ledger.judge(&site, Seen::new(&format!("empty {name}s before it"), gaps.map(Value::from).each_ref()));
            }
        }
    }

    /// `sorted by Price`, if the rows that moved are so.
    fn row_order(&self) -> String {
        let kept = || self.lines[ROWS].iter().filter(|line| line.is(Happening::Kept));
        let moved: Vec<usize> =
            kept().filter(|line| line.0[BEFORE] != line.0[AFTER]).filter_map(|line| line.0[AFTER]).take(200).collect();
        for column in &self.grids[AFTER].columns {
            let cells = moved
                .iter()
                .filter_map(|row| self.grids[AFTER].cell(*row, *column))
                .map(|cell| cell.source.field("value"));
            let keys: Vec<_> = cells
                .filter(|own| !own.is_null())
                .map(|own| (number(own), own.as_str().map(str::to_lowercase)))
                .collect();
            let way = [(keys.is_sorted(), "ascending"), (keys.iter().rev().is_sorted(), "descending")];
            if let ([(_, way)], 3..) = (&way.iter().filter(|own| own.0).collect::<Vec<_>>()[..], keys.len()) {
                return format!("in {way} order of {}", self.column_name(AFTER, *column));
            }
        }
        words::new_order(&kept().filter_map(|line| self.number(ROWS, *line, BEFORE)).collect::<Vec<_>>())
    }

    pub(super) fn judge_lines(&self, ledger: &mut Ledger<'_>, sheet: &Rc<Site>) -> Sites {
        let rows = self.row_sites(sheet);
        let (columns, new_cells) =
            self.lines[COLUMNS].iter().map(|line| self.column_sites(sheet, &rows, *line).into()).unzip();
        let sites = Sites { sheet: sheet.clone(), rows, columns, new_cells };
        let first_new =
            self.lines[COLUMNS].iter().position(|line| line.is(Happening::Added)).map(|at| &sites.columns[at]);
        for axis in [COLUMNS, ROWS] {
            let (lines, name) = (&self.lines[axis], ["rows", "columns"][axis]);
            for ((at, line), is_in_order) in lines.iter().enumerate().zip(places(lines)) {
                let is_alike = |of: &dyn Fn(usize) -> Option<usize>| of(AFTER) == of(FOUND);
                let is_in_place = || {
                    is_in_order
                        && (is_alike(&|side| self.number(axis, *line, side))
                            || is_alike(&|side| self.gap(axis, *line, side)))
                };
                match (line.happening(), if axis == ROWS { sites.rows[at].as_ref() } else { Some(&sites.columns[at]) })
                {
                    (Some(Happening::Added), None) => {
                        // A table on a new sheet may start in any row.
                        let is_free = is_in_order && self.grids[BEFORE].rows.is_empty();
                        if let Some(site) = first_new.filter(|_| line.0[FOUND].is_some() && !is_free && !is_in_place())
                        {
                            ledger.stray(site, crate::office::PRESENCE, || {
                                format!("the rows of {} are in other places", site.words)
                            });
                        }
                    }
                    (Some(Happening::Added), Some(site)) => {
                        ledger.judge_presence(site, line.0[FOUND].is_some());
                        ledger.judge_place(site, is_in_place());
                    }
                    (Some(Happening::Removed), Some(site)) => ledger.judge_presence(site, line.0[FOUND].is_some()),
                    _ => {}
                }
            }
            let columns = || {
                words::new_order(
                    &lines
                        .iter()
                        .filter(|line| line.is(Happening::Kept))
                        .filter_map(|line| line.0[BEFORE])
                        .collect::<Vec<_>>(),
                )
            };
            judge_order(ledger, lines, within(sheet, name, "list", name), || {
                if axis == ROWS { self.row_order() } else { columns() }
            });
            self.judge_gaps(ledger, sheet, axis);
        }
        sites
    }

    /// What is set for one whole row or column of a version.
    fn line_facts(&self, axis: usize, side: usize, number: usize) -> Facts {
        let (all, span) = (&self.grids[side].lines[axis], |area: &Area| [&area.rows, &area.columns][axis].clone());
        let own = all
            .get(all.partition_point(|(area, _)| span(area).end <= number))
            .filter(|(area, _)| span(area).contains(&number));
        let Some((_, own)) = own else { return Facts::new() };
        let named = [("width", "column_width"), ("height", "row_height"), ("hidden", "hidden")]
            .into_iter()
            .filter_map(|(key, aspect)| Some((aspect, own.get(key)?)));
        named.chain(own.field("format").members()).map(|(aspect, value)| (aspect.to_owned(), value.clone())).collect()
    }

    /// `edited` says for each column whether the demonstration changed a cell of it.
    pub(super) fn judge_sizes(&self, ledger: &mut Ledger<'_>, sites: &Sites, edited: &[bool]) {
        let mut judge = |site: &Rc<Site>, axis: usize, numbers: [Option<usize>; 3], may_grow: bool| {
            let all = SIDES.map(|side| numbers[side].map(|own| self.line_facts(axis, side, own)).unwrap_or_default());
            for aspect in all.iter().flat_map(Facts::keys).collect::<BTreeSet<_>>() {
                let mut values = all.each_ref().map(|own| own.get(aspect).unwrap_or(&Value::Null));
                // A column that states no width has its application's usual one.
                let is_usual = |own: &Value| number(own).is_none_or(|width| USUAL_WIDTHS.contains(&width));
                let is_unstated = |one: usize, other: usize| values[one].is_null() && is_usual(values[other]);
                let is_kept = values[BEFORE] == values[AFTER] || values[AFTER].is_null();
                if aspect == "column_width" && is_kept && (is_unstated(AFTER, FOUND) || is_unstated(FOUND, AFTER)) {
                    continue;
                }
                if aspect == "column_width" && number(values[FOUND]) < Some(4.0) && number(values[AFTER]) >= Some(4.0) {
                    ledger.stray(site, "invisible", || format!("{} is too narrow to be seen", site.words));
                }
                // Applications widen a column by themselves when its numbers no longer fit.
                if may_grow
                    && aspect == "column_width"
                    && ledger.is_same(aspect, values[BEFORE], values[AFTER])
                    && number(values[FOUND]) > number(values[AFTER])
                {
                    values[FOUND] = values[AFTER];
                }
                // Cells that are cut and pasted to make room leave their columns' widths behind.
                let in_place = || numbers[FOUND].and_then(|own| self.line_facts(axis, AFTER, own).remove(aspect));
                if aspect == "column_width"
                    && numbers[FOUND] != numbers[AFTER]
                    && values[BEFORE] == values[AFTER]
                    && in_place().as_ref() == Some(values[FOUND])
                {
                    values[FOUND] = values[AFTER];
                }
                ledger.judge(site, Seen::new(aspect, values));
            }
        };
        let (rows, mut listed) = (Rc::new(within(&sites.sheet, "row sizes", "row sizes", "rows")), Vec::new());
        for axis in
            [ROWS, COLUMNS].into_iter().filter(|axis| self.grids.iter().any(|grid| !grid.lines[*axis].is_empty()))
        {
            for (at, line) in self.lines[axis].iter().enumerate().filter(|(_, line)| line.0[AFTER].is_some()) {
                let numbers = SIDES.map(|side| self.number(axis, *line, side));
                match axis {
                    COLUMNS => judge(&sites.columns[at], axis, numbers, edited[at]),
                    _ if line.is(Happening::Kept) => listed.push(numbers),
                    _ => judge(sites.rows[at].as_ref().unwrap_or(&rows), axis, numbers, false),
                }
            }
        }
        let differs = |numbers: &&[Option<usize>; 3]| {
            numbers[BEFORE].map(|own| self.line_facts(ROWS, BEFORE, own))
                != numbers[AFTER].map(|own| self.line_facts(ROWS, AFTER, own))
        };
        let changed = list_some(listed.iter().filter(differs).filter_map(|own| Some((own[AFTER]? + 1).to_string())));
        let rows =
            Rc::new(Site { words: format!("{} {changed}", rows.words).trim_end().to_owned(), ..(*rows).clone() });
        listed.into_iter().for_each(|numbers| judge(&rows, ROWS, numbers, false));
        let is_empty = |column: &usize| self.grids.iter().all(|grid| grid.columns.binary_search(column).is_err());
        let is_shifted = |side: usize| self.grids[side].columns != self.grids[AFTER].columns;
        if sites.sheet.happening == Happening::Kept && !is_shifted(BEFORE) && !is_shifted(FOUND) {
            let site = Rc::new(within(&sites.sheet, "empty columns", "empty columns", "empty columns"));
            (0..GUARDED_COLUMNS).filter(is_empty).for_each(|column| judge(&site, COLUMNS, [Some(column); 3], false));
        }
    }
}
