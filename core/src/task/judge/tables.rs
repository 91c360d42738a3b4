//! The checks on tables. Each takes a few passes over the rows' digests, and none looks back.

use crate::table::{Digests, PairDigests, Table};
use crate::task::found::{Found, Judgement};
use crate::task::kinds::{ColumnValues, Columns, Kind, RowsChanged, RowsKept, RowsOrdered};
use crate::text::{counted, shorten};
use foldhash::{HashMap, HashSet};

/// A table with the digests of its rows over the columns that were last asked for.
pub struct Digested {
    table: Table,
    digests: Option<(Vec<String>, Vec<u64>)>,
}

impl Digested {
    pub fn new(table: Table) -> Self {
        Self { table, digests: None }
    }

    fn over(&mut self, columns: &[String]) -> (&Table, &[u64]) {
        self.digests.take_if(|(used, _)| used != columns);
        let (_, digests) = self.digests.get_or_insert_with(|| (columns.to_vec(), self.table.digests(columns)));
        (&self.table, digests)
    }
}

pub fn judge(kind: &Kind, table: &mut Digested) -> Judgement {
    let difference = match kind {
        Kind::RowsKept(own) => {
            return Judgement::unless(rows_kept(own, table.over(&own.columns)), Found::NoOtherChange);
        }
        Kind::RowsChanged(own) => rows_changed(own, table.over(&own.columns)),
        Kind::RowsOrdered(own) => rows_ordered(own, table.over(&own.columns)),
        Kind::ColumnValues(own) => column_values(own, table.over(&own.key)),
        Kind::Columns(own) => columns(own, &table.table),
        _ => None,
    };
    Judgement::unless(difference, Found::AsExpected)
}

fn tally(digests: impl Iterator<Item = u64>) -> HashMap<u64, usize> {
    let mut counts = HashMap::with_capacity_and_hasher(digests.size_hint().1.unwrap_or(0), Default::default());
    digests.for_each(|digest| *counts.entry(digest).or_default() += 1);
    counts
}

/// Takes one `digest` from `counts`, if one is left.
fn take(counts: &mut HashMap<u64, usize>, digest: u64) -> bool {
    counts.get_mut(&digest).is_some_and(|left| left.checked_sub(1).map(|fewer| *left = fewer).is_some())
}

/// The first of `rows` at which they stop being a subsequence of `listed`.
fn first_out_of_order(mut rows: impl Iterator<Item = (usize, u64)>, listed: &Digests) -> Option<usize> {
    let mut allowed = listed.iter();
    rows.find(|(_, digest)| !allowed.any(|own| own == *digest)).map(|(row, _)| row)
}

fn rows_kept(own: &RowsKept, (table, found): (&Table, &[u64])) -> Option<String> {
    let known: HashSet<&String> = own.columns.iter().chain(&own.other_columns).collect();
    if let Some(column) = table.columns.iter().find(|column| !known.contains(column)) {
        return Some(format!("the column {column} does not belong there"));
    }
    let is_missing = |column: &&String| own.table.header && table.column(column).is_none();
    if let Some(column) = own.columns.iter().find(is_missing) {
        return Some(format!("the column {column} is missing"));
    }
    let required = || own.rows.0.iter().filter(|row| !row.is_optional).map(|row| row.digest);
    let mut floating = tally(own.anywhere.iter());
    let placed: Vec<(usize, u64)> =
        found.iter().copied().enumerate().filter(|(_, row)| !take(&mut floating, *row)).collect();
    // In order, the rows hold all that are required, and are held by all that are allowed.
    let mut rest = placed.iter();
    let gap = required().position(|digest| !rest.any(|(_, own)| *own == digest));
    let stray = first_out_of_order(placed.iter().copied(), &own.rows);
    if gap.is_none() && stray.is_none() {
        return None;
    }
    let mut allowed = tally(own.rows.iter());
    if let Some((row, _)) = placed.iter().find(|(_, digest)| !take(&mut allowed, *digest)) {
        return Some(format!("{} has changed, or does not belong there", table.label(*row)));
    }
    let mut present = tally(found.iter().copied());
    let missing: Vec<usize> =
        (0..).zip(required()).filter(|(_, digest)| !take(&mut present, *digest)).map(|(at, _)| at).collect();
    match missing.first() {
        Some(&first) => {
            Some(format!("{} missing, from about row {}", counted(missing.len(), "row"), table.row_number(first)))
        }
        None if own.unordered => None,
        None => Some(
            stray.map_or("the rows are in another order".into(), |row| format!("{} is out of order", table.label(row))),
        ),
    }
}

fn rows_changed(own: &RowsChanged, (table, found): (&Table, &[u64])) -> Option<String> {
    let mut wanted = tally(own.present.iter());
    wanted.extend(own.absent.iter().map(|digest| (digest, 0)));
    let is_unwanted = |digest: &u64| wanted.contains_key(digest) && !take(&mut wanted, *digest);
    if let Some(row) = found.iter().position(is_unwanted) {
        return Some(format!("{} should not be there", table.label(row)));
    }
    let missing: usize = wanted.values().sum();
    (missing > 0).then(|| format!("{missing} of {} missing", counted(own.present.0.len(), "row")))
}

fn rows_ordered(own: &RowsOrdered, (table, found): (&Table, &[u64])) -> Option<String> {
    let mut listed = tally(own.rows.iter());
    let known = found.iter().copied().enumerate().filter(|(_, digest)| take(&mut listed, *digest));
    first_out_of_order(known, &own.rows).map(|row| format!("{} is out of order", table.label(row)))
}

fn column_values(own: &ColumnValues, (table, found): (&Table, &[u64])) -> Option<String> {
    let Some(column) = table.column(&own.column) else { return Some(format!("no column {}", own.column)) };
    let listed = &own.values.0;
    // The first listed place of each key, and from each place the next with that key: twins take their values in turn.
    let (mut next, mut twins) =
        (HashMap::with_capacity_and_hasher(listed.len(), Default::default()), vec![None; listed.len()]);
    for (at, (key, _)) in listed.iter().enumerate().rev() {
        twins[at] = next.insert(*key, Some(at as u32)).flatten();
    }
    let (mut compared, mut wrong) = (0, Vec::new());
    for (row, key) in found.iter().enumerate() {
        let Some(place) = next.get_mut(key) else { continue };
        let Some(at) = place.map(|at| at as usize) else { continue };
        (*place, compared) = (twins[at], compared + 1);
        wrong.extend((PairDigests::of_value(table.cell(row, column), own.any_decimals) != listed[at].1).then_some(row));
    }
    match wrong.first() {
        Some(&row) => {
            let cell = Table::cell_text(table.cell(row, column));
            let (count, first) = (counted(wrong.len(), "wrong value"), table.label(row));
            Some(format!("{count}, the first {:?} in {first}", shorten(&cell, 60)))
        }
        None => (compared == 0 && !listed.is_empty()).then(|| "none of the rows".to_owned()),
    }
}

fn columns(own: &Columns, table: &Table) -> Option<String> {
    let places: HashMap<&String, usize> = table.columns.iter().zip(0..).collect();
    if let Some(column) = own.absent.iter().find(|column| places.contains_key(column)) {
        return Some(format!("the column {column}"));
    }
    let present: Vec<(&String, usize)> = own.order.iter().filter_map(|name| Some((name, *places.get(name)?))).collect();
    let swapped = present.windows(2).find(|pair| pair[0].1 > pair[1].1)?;
    Some(format!("the column {} before {}", swapped[1].0, swapped[0].0))
}
