//! How one table became another, column by column and row by row, in time that grows with the table.

use crate::pairing::{Member, Pairing};
use crate::table::{Listed, Table, TableName, cell_hash};

/// More edits than this of one sort in one list are one edit in bulk.
pub const BULK: usize = 24;
/// Fewer changed cells than this are never a changed column.
const FEWEST_OF_A_COLUMN: usize = 3;

pub struct RowChanges {
    pub name: TableName,
    pub seed: Table,
    pub end: Table,
    /// Whether the order of the rows means nothing.
    pub is_unordered: bool,
    /// The columns that are not changed as a whole. A row is known by its cells in them.
    pub steady: Vec<String>,
    /// The columns that are new, or were filled anew.
    pub filled: Vec<String>,
    pub dropped: Vec<String>,
    /// The digests of the seed's rows and of the end's, over the steady columns.
    pub before: Vec<u64>,
    pub after: Vec<u64>,
    pub added: Vec<usize>,
    pub removed: Vec<usize>,
    /// The places of each changed row in the seed and in the end.
    pub changed: Vec<(usize, usize)>,
    /// How many rows stand elsewhere.
    pub moved: usize,
    /// For each row of the seed, its place in the end.
    forward: Vec<Option<usize>>,
}

struct Side<'a> {
    table: &'a Table,
    seeds: Vec<Option<u64>>,
    digests: Vec<u64>,
}

struct Row<'a>(&'a Side<'a>, usize);

impl Member for Row<'_> {
    fn content(&self) -> u128 {
        self.0.digests[self.1].into()
    }

    fn kind(&self) -> u64 {
        0
    }

    fn identities(&self) -> Vec<u64> {
        Vec::new()
    }

    fn features(&self) -> Vec<u64> {
        self.0.table.cells(self.1).filter_map(|(column, cell)| Some(cell_hash(cell, self.0.seeds[column]?))).collect()
    }
}

/// The pairing of the rows by their cells in `columns`, and the digests of both sides.
fn pair(seed: &Table, end: &Table, columns: &[String], is_ordered: bool) -> (Pairing, [Vec<u64>; 2]) {
    let sides = [seed, end].map(|table| Side { table, seeds: table.seeds(columns), digests: table.digests(columns) });
    let [old, new] = sides.each_ref().map(|side| (0..side.digests.len()).map(|row| Row(side, row)).collect::<Vec<_>>());
    let pairing = Pairing::new(&old, &new, is_ordered);
    (pairing, sides.map(|side| side.digests))
}

/// For each of `columns`, in how many of the `pairs` of rows its cell differs.
fn differing(seed: &Table, end: &Table, columns: &[String], pairs: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let places: foldhash::HashMap<&String, usize> = columns.iter().zip(0..).collect();
    let [old, new] = [seed, end].map(|table| table.columns.iter().map(|name| places[name]).collect::<Vec<_>>());
    let (mut counts, mut earlier) = (vec![0; columns.len()], vec![None; columns.len()]);
    for (before, after) in pairs {
        seed.cells(before).for_each(|(column, cell)| earlier[old[column]] = Some(cell));
        end.cells(after)
            .for_each(|(column, cell)| counts[new[column]] += usize::from(earlier[new[column]].take() != Some(cell)));
        seed.cells(before)
            .for_each(|(column, _)| counts[old[column]] += usize::from(earlier[old[column]].take().is_some()));
    }
    counts
}

impl RowChanges {
    pub fn new(name: TableName, seed: Table, end: Table, is_unordered: bool) -> Self {
        let [in_seed, in_end] = [&seed, &end].map(|table| table.columns.iter().collect::<foldhash::HashSet<_>>());
        let all: Vec<String> =
            end.columns.iter().chain(seed.columns.iter().filter(|name| !in_end.contains(name))).cloned().collect();
        let is_common = |name: &String| in_seed.contains(name) && in_end.contains(name);
        let common: Vec<String> = all.iter().filter(|name| is_common(name)).cloned().collect();
        let (mut pairing, mut digests) = pair(&seed, &end, &common, !is_unordered);

        let may_differ = |&(old, new): &(usize, usize)| {
            !name.header && common.len() < all.len() || digests[0][old] != digests[1][new]
        };
        let counts = differing(&seed, &end, &all, pairing.pairs().filter(may_differ));
        let paired = pairing.pairs().count();
        let is_many = |count: usize| count > BULK || count >= FEWEST_OF_A_COLUMN && 2 * count > paired;
        // With no column left to know a row by, it is the rows that changed.
        let has_steady = all.iter().zip(&counts).any(|(name, count)| is_common(name) && !is_many(*count));
        let is_whole =
            |(column, count): &(&String, &usize)| name.header && !is_common(column) || has_steady && is_many(**count);
        let (whole, steady): (Vec<_>, Vec<_>) = all.iter().zip(&counts).partition(is_whole);
        let steady: Vec<String> = steady.into_iter().map(|(name, _)| name.clone()).collect();
        let (filled, dropped) = whole.into_iter().map(|(name, _)| name.clone()).partition(|name| in_end.contains(name));
        if steady != common {
            (pairing, digests) = pair(&seed, &end, &steady, !is_unordered);
        }

        let [before, after] = digests;
        Self {
            added: pairing.added().collect(),
            removed: pairing.removed().collect(),
            changed: pairing.pairs().filter(|&(old, new)| before[old] != after[new]).collect(),
            moved: if is_unordered { 0 } else { pairing.moved(|_| true).len() },
            forward: pairing.forward,
            name,
            seed,
            end,
            is_unordered,
            steady,
            filled,
            dropped,
            before,
            after,
        }
    }

    /// The columns that both versions have, in the order of the seed and in that of the end.
    pub fn column_orders(&self) -> [Vec<String>; 2] {
        [(&self.seed, &self.end), (&self.end, &self.seed)].map(|(own, other)| {
            let known: foldhash::HashSet<&String> = other.columns.iter().collect();
            own.columns.iter().filter(|name| self.name.header && known.contains(name)).cloned().collect()
        })
    }

    pub fn is_changed(&self) -> bool {
        let [old, new] = self.column_orders();
        self.filled.len() + self.dropped.len() + self.added.len() + self.removed.len() + self.changed.len() + self.moved
            > 0
            || old != new
    }

    /// The rows of both versions in one order. Those that only one has are optional, and `floating` rows of the end are
    /// left out.
    pub fn merged(&self, floating: &[usize]) -> Vec<Listed> {
        let mut gone: Vec<(usize, u64)> = Vec::new();
        let (mut is_kept, mut next) = (vec![false; self.after.len()], 0);
        for (digest, place) in self.before.iter().zip(&self.forward) {
            match *place {
                Some(new) if self.after[new] == *digest => is_kept[new] = true,
                own => gone.push((own.unwrap_or(next), *digest)),
            }
            next = place.map_or(next, |new| new + 1);
        }
        gone.sort_by_key(|(place, _)| *place);
        let (mut gone, mut rows) = (gone.into_iter().peekable(), Vec::with_capacity(self.after.len()));
        for (place, (digest, is_kept)) in self.after.iter().zip(is_kept).enumerate() {
            while let Some((_, digest)) = gone.next_if(|(own, _)| *own == place) {
                rows.push(Listed { digest, is_optional: true });
            }
            if floating.binary_search(&place).is_err() {
                rows.push(Listed { digest: *digest, is_optional: !is_kept });
            }
        }
        rows.extend(gone.map(|(_, digest)| Listed { digest, is_optional: true }));
        rows
    }
}
