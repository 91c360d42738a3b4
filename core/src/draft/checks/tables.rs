//! The goals and the guard of a table. A column, a sort and an edit in bulk are one check each.

use super::goals::row_kind;
use super::written::{Thing, Written};
use crate::draft::changes::{BULK, RowChanges};
use crate::draft::choices::TablePlan;
use crate::paths::file_name;
use crate::table::{Digests, PairDigests, Table};
use crate::task::kinds::*;
use crate::task::{Check, Target};
use crate::text::counted;
use foldhash::HashSet;

/// A wider row is held by its digest, and not spelled out.
const WIDEST_SPELLED_ROW: usize = 30;

/// The places of a row in the seed and at the end.
type Row = (Option<usize>, Option<usize>);

pub struct TableWriter<'a> {
    pub table: &'a RowChanges,
    pub target: &'a Target,
    pub format: &'a str,
}

/// What says that a table is this very one.
pub fn exactly(name: &crate::table::TableName, table: &Table) -> Kind {
    let (columns, rows) = (table.columns.clone(), table.digests(&table.columns).into_iter().collect());
    Kind::RowsKept(RowsKept {
        table: name.clone(),
        columns,
        other_columns: Vec::new(),
        rows,
        anywhere: Digests::default(),
        unordered: false,
    })
}

impl TableWriter<'_> {
    fn check(&self, kind: Kind) -> Check {
        Check::new(self.target.clone(), Some(self.format), kind)
    }

    /// "orders.csv", "the records of shop.db"
    fn place(&self) -> String {
        let (name, file) = (&self.table.name, file_name(self.target.spelling()));
        match &name.parent {
            Some(parent) if parent != "file" => format!("{parent} in {file}"),
            _ => file.to_owned(),
        }
    }

    fn thing(&self, key: &str, description: String) -> Thing {
        Thing { key: format!("{} {} {key}", self.target.spelling(), self.place()), description }
    }

    fn columns(&self, order: Vec<String>, absent: Vec<String>) -> Check {
        self.check(Kind::Columns(Columns { table: self.table.name.clone(), order, absent }))
    }

    pub fn write_goals(&self, plan: &TablePlan, written: &mut Written) {
        self.write_columns(plan, written);
        self.write_rows(written);
        let table = self.table;
        if table.moved > 0 {
            let thing = self.thing("order", format!("put the rows of {} in order", self.place()));
            let own = RowsOrdered {
                table: table.name.clone(),
                columns: table.steady.clone(),
                rows: table.after.iter().copied().collect(),
            };
            written.goal(&thing, "order", self.check(Kind::RowsOrdered(own)));
        }
    }

    fn write_columns(&self, plan: &TablePlan, written: &mut Written) {
        let (table, place) = (self.table, self.place());
        let [old_order, new_order] = table.column_orders();
        let is_new = |name: &&String| table.seed.column(name).is_none();
        // A column that goes as another comes is most likely renamed.
        let renamed = table
            .filled
            .iter()
            .find(is_new)
            .filter(|_| table.dropped.len() == 1 && table.filled.iter().filter(is_new).count() == 1);
        let of_column = |name: &str, verb: &str| {
            self.thing(
                &format!("column {name}"),
                format!("{verb} the column {} in {place}", name.trim_start_matches('@')),
            )
        };
        for name in &table.filled {
            let Some(column) = table.end.column(name) else { continue };
            let any_decimals = plan.any_decimals.contains(name);
            let values = table
                .after
                .iter()
                .enumerate()
                .map(|(row, key)| (*key, PairDigests::of_value(table.end.cell(row, column), any_decimals)));
            let own = ColumnValues {
                table: table.name.clone(),
                column: name.clone(),
                key: table.steady.clone(),
                values: PairDigests(values.collect()),
                any_decimals,
            };
            let thing = of_column(name, "fill");
            written.goal(&thing, &format!("column {name}"), self.check(Kind::ColumnValues(own)));
            if plan.placed_columns.contains(name) {
                let is_listed = |other: &&String| plan.placed_columns.contains(other) || !is_new(other);
                written.goal(
                    &thing,
                    &format!("place of {name}"),
                    self.columns(table.end.columns.iter().filter(is_listed).cloned().collect(), Vec::new()),
                );
            }
        }
        for name in &table.dropped {
            let thing = renamed.map_or_else(|| of_column(name, "drop"), |new| of_column(new, "fill"));
            written.goal(&thing, &format!("no column {name}"), self.columns(Vec::new(), vec![name.clone()]));
        }
        if old_order != new_order {
            let thing = self.thing("columns", format!("put the columns of {place} in order"));
            written.goal(&thing, "order of columns", self.columns(new_order, Vec::new()));
        }
    }

    fn write_rows(&self, written: &mut Written) {
        let (table, place) = (self.table, self.place());
        let sorts: [(&str, Vec<Row>); 3] = [
            ("add", table.added.iter().map(|new| (None, Some(*new))).collect()),
            ("delete", table.removed.iter().map(|old| (Some(*old), None)).collect()),
            ("change", table.changed.iter().map(|(old, new)| (Some(*old), Some(*new))).collect()),
        ];
        for (verb, rows) in sorts {
            if rows.len() > BULK {
                let thing = self.thing(verb, format!("{verb} {} in {place}", counted(rows.len(), "row")));
                written.goal(&thing, &format!("{verb} rows"), self.by_digests(&rows));
                continue;
            }
            for row in rows {
                let sides = [(&table.end, row.1, &table.after), (&table.seed, row.0, &table.before)];
                let sides: Vec<_> =
                    sides.into_iter().filter_map(|(own, at, digests)| Some((own, at?, digests[at?]))).collect();
                let Some(&(own, at, digest)) = sides.first() else { continue };
                let thing = self.thing(&format!("row {digest}"), format!("{verb} {} in {place}", own.label(at)));
                let about = format!("{verb} {}", own.summary(at));
                match table.name.header && (1..=WIDEST_SPELLED_ROW).contains(&table.steady.len()) {
                    true => sides
                        .iter()
                        .filter_map(|side| self.by_values(*side))
                        .for_each(|check| written.goal(&thing, &about, check)),
                    false => written.goal(&thing, &about, self.by_digests(&[row])),
                }
            }
        }
    }

    /// As many rows with these values as the end has.
    fn by_values(&self, (own, row, digest): (&Table, usize, u64)) -> Option<Check> {
        let cell =
            |name: &String| own.column(name).map(|column| Table::cell_text(own.cell(row, column))).unwrap_or_default();
        let filter =
            Filter(self.table.steady.iter().map(|name| (name.clone(), Wanted::Exactly(cell(name).into()))).collect());
        let counts =
            [&self.table.before, &self.table.after].map(|all| all.iter().filter(|other| **other == digest).count());
        // Unlike a database's, this row is told from its twins by nothing but their number.
        let kind = match counts {
            [0, 1] => Kind::RowCount(RowCount { table: None, r#where: Some(filter), count: Count::Equals(1) }),
            _ => row_kind(None, filter, counts)?,
        };
        Some(self.check(kind))
    }

    /// As many of each of these rows, old and new, as the end has.
    fn by_digests(&self, rows: &[Row]) -> Check {
        let table = self.table;
        let digests = || {
            rows.iter().flat_map(|(old, new)| [old.map(|at| table.before[at]), new.map(|at| table.after[at])]).flatten()
        };
        let touched: HashSet<u64> = digests().collect();
        let present: Digests = table.after.iter().copied().filter(|digest| touched.contains(digest)).collect();
        let mut listed: HashSet<u64> = present.iter().collect();
        let absent = digests().filter(|digest| listed.insert(*digest)).collect();
        self.check(Kind::RowsChanged(RowsChanged {
            table: table.name.clone(),
            columns: table.steady.clone(),
            present,
            absent,
        }))
    }

    pub fn write_guards(&self, floating: &[usize], written: &mut Written) {
        let table = self.table;
        let own = RowsKept {
            table: table.name.clone(),
            columns: table.steady.clone(),
            other_columns: [&table.filled[..], &table.dropped].concat(),
            rows: Digests(table.merged(floating)),
            anywhere: floating.iter().map(|row| table.after[*row]).collect(),
            unordered: table.is_unordered || table.moved > 0,
        };
        written.guard(&format!("rows of {}", self.place()), self.check(Kind::RowsKept(own)));
        let [old_order, new_order] = table.column_orders();
        if old_order == new_order && old_order.len() > 1 {
            written.guard(&format!("columns of {}", self.place()), self.columns(old_order, Vec::new()));
        }
    }
}
