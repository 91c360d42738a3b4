//! The look of the empty cells around a table, which may be millions.
//!
//! Each aspect is summed to one digest, in which every cell has a weight of its own. The sum is the same however the
//! cells are grouped into areas.

use super::{COLUMNS, Layout, ROWS, SIDES};
use crate::fingerprint::fingerprint;
use crate::office::address::{Area, MOST_COLUMNS, MOST_ROWS};
use crate::office::change::{Happening, Site};
use crate::office::ledger::{Ledger, Seen};
use crate::office::lists::{AFTER, BEFORE, FOUND};
use crate::office::words::joined;
use crate::pairing::hash_of;
use crate::text::list_some;
use crate::value::Value;
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

fn is_drawn(aspect: &str) -> bool {
    aspect == "background" || aspect.starts_with("border_")
}

/// Whether an empty cell with this aspect differs from one without it, to someone who looks at it or types in it.
pub fn shows_when_empty(aspect: &str) -> bool {
    is_drawn(aspect) || matches!(aspect, "merged" | "validation" | "comment" | "link" | "unlocked" | "by rule")
}

/// The weights of the rows, or of the columns.
struct Weights {
    axis: usize,
    /// Those that hold something in any version, each with the sum of the weights of those before it.
    used: Vec<(usize, u64)>,
    total: u64,
}

impl Weights {
    fn new(layout: &Layout<'_>, axis: usize) -> Self {
        let numbers: BTreeSet<usize> =
            layout.grids.iter().flat_map(|grid| [&grid.rows, &grid.columns][axis]).copied().collect();
        let mut weights = Self { axis, used: Vec::new(), total: 0 };
        for number in numbers {
            weights.used.push((number, weights.total));
            weights.total = weights.total.wrapping_add(weights.of_all(&(number..number + 1)));
        }
        weights
    }

    fn of_all(&self, span: &Range<usize>) -> u64 {
        hash_of((self.axis, span.end)).wrapping_sub(hash_of((self.axis, span.start)))
    }

    fn of_used(&self, span: &Range<usize>) -> u64 {
        let before =
            |end: usize| self.used.get(self.used.partition_point(|own| own.0 < end)).map_or(self.total, |own| own.1);
        before(span.end).wrapping_sub(before(span.start))
    }
}

#[derive(Default)]
struct Sum {
    digest: u64,
    /// The first few areas, with their values.
    words: Vec<String>,
}

/// By the aspect, and by whether its areas reach the end of the sheet.
type Sums = BTreeMap<(String, bool), Sum>;

fn add(sums: &mut Sums, aspect: &str, area: &Area, value: &Value, weight: u64) {
    if weight != 0 {
        let sum = sums
            .entry((aspect.to_owned(), area.rows.end == MOST_ROWS || area.columns.end == MOST_COLUMNS))
            .or_default();
        sum.digest = sum.digest.wrapping_add(weight.wrapping_mul(fingerprint(value) as u64 | 1));
        sum.words.extend((sum.words.len() < 9).then(|| format!("{} in {area}", value.spelling().unwrap_or_default())));
    }
}

impl Layout<'_> {
    fn sums(&self, side: usize, [rows, columns]: &[Weights; 2]) -> Sums {
        let (grid, mut sums) = (&self.grids[side], Sums::new());
        let outside = |area: &Area| {
            let all = rows.of_all(&area.rows).wrapping_mul(columns.of_all(&area.columns));
            all.wrapping_sub(rows.of_used(&area.rows).wrapping_mul(columns.of_used(&area.columns)))
        };
        for (area, own) in &grid.empty_cells {
            let set = own.field("format").members().filter(|own| *own.1 != Value::Bool(false));
            set.for_each(|(aspect, value)| add(&mut sums, aspect, area, value, outside(area)));
        }
        for (area, own) in &grid.validations {
            add(&mut sums, "validation", area, own.field("validation"), outside(area));
        }
        for (area, size) in grid.merged.iter().map(|(place, size)| (Area::of_cell(*place), size)) {
            add(&mut sums, "merged", &area, size, outside(&area));
        }
        for (area, own) in &grid.lines[ROWS] {
            let weight = rows.of_all(&area.rows).wrapping_sub(rows.of_used(&area.rows));
            ["hidden", "height"]
                .iter()
                .filter_map(|key| Some((key, own.get(key)?)))
                .for_each(|(key, value)| add(&mut sums, &format!("row_{key}"), area, value, weight));
        }
        sums
    }

    /// `changed` are the aspects that the demonstration changed in the table itself.
    pub(super) fn judge_empty_cells(&self, ledger: &mut Ledger<'_>, sheet: &Site, changed: &HashSet<String>) {
        let weights = [ROWS, COLUMNS].map(|axis| Weights::new(self, axis));
        let all = SIDES.map(|side| self.sums(side, &weights));
        let ends =
            [&self.grids[AFTER].rows, &self.grids[AFTER].columns].map(|own| own.last().map_or(0, |last| last + 1));
        let site = Rc::new(Site {
            key: format!("{}/empty cells", sheet.key),
            kind: "empty cells".into(),
            happening: sheet.happening,
            words: joined(&sheet.words, "empty cells"),
            pointer: format!("{}/empty_cells", sheet.pointer),
            area: Some(Area { rows: 0..ends[ROWS], columns: 0..ends[COLUMNS] }),
            ..Site::default()
        });
        let is_shifted = self.is_restructured() || self.lines[COLUMNS].iter().any(|line| line.is(Happening::Added));
        for key @ (aspect, is_endless) in all.iter().flat_map(Sums::keys).collect::<BTreeSet<_>>() {
            let digests = all.each_ref().map(|own| own.get(key).map_or(0, |sum| sum.digest));
            // A format that cannot be seen counts only where nothing else was done to the sheet.
            if !shows_when_empty(aspect) && !aspect.starts_with("row_") && (!changed.is_empty() || is_shifted) {
                continue;
            }
            // It was set for a whole row or column, where the demonstration chose only the cells that hold something.
            let is_spilled = changed.contains(aspect) && (*is_endless || !is_drawn(aspect));
            let said = |side: usize| {
                all[side].get(key).map(|sum| format!("{} ({:04x})", list_some(&sum.words), sum.digest as u16))
            };
            let mut values = SIDES.map(|side| {
                Value::from(said(if digests[side] == digests[AFTER] {
                    AFTER
                } else if digests[side] == digests[BEFORE] {
                    BEFORE
                } else {
                    side
                }))
            });
            let name = format!("{aspect}{}", if *is_endless { " of whole lines" } else { "" });
            if digests[BEFORE] == digests[AFTER] && (is_spilled || digests[FOUND] == digests[AFTER]) {
                continue;
            }
            // New rows and columns push the formats around them aside, so those are only held to stay of their kinds.
            if is_shifted && !changed.contains(aspect) && digests[BEFORE] != 0 && digests[AFTER] != 0 {
                values[BEFORE] = values[AFTER].clone();
                values[FOUND] = if digests[FOUND] == 0 { Value::Null } else { values[AFTER].clone() };
            }
            ledger.judge(
                &site,
                Seen {
                    is_inherited: changed.contains(aspect) || !shows_when_empty(aspect) && !aspect.starts_with("row_"),
                    ..Seen::new(&name, values.each_ref())
                },
            );
        }
    }
}
