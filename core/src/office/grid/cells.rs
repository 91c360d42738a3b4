//! The value, the formula and the look of each cell.

use super::empty::shows_when_empty;
use super::lines::Sites;
use super::sheet::{Cell, Formula, NO_RESULT, Workbook};
use super::{COLUMNS, Layout, ROWS, SIDES};
use crate::fingerprint::fingerprint;
use crate::office::address::{Place, Reference, Token, tokens};
use crate::office::aspects::{kind_of_number_format, number, shown_part};
use crate::office::change::{Happening, Site};
use crate::office::facts::Facts;
use crate::office::ledger::{Ledger, Seen};
use crate::office::lists::{AFTER, BEFORE, FOUND, Line};
use crate::office::{Hold, WORKING_CELLS, words};
use crate::value::Value;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Up to so many crossings of rows and columns, the empty ones are compared one by one too.
const MOST_CROSSINGS: usize = 2_000_000;
/// New cells take these from their neighbours alone. Any other they may have from a formula, a copy or the default.
const EMPHASES: [&str; 7] = ["bold", "italic", "underline", "strike", "color", "background", "border_"];

/// One cell in the three versions. It has no place where its row or its column is absent.
#[derive(Clone, Copy)]
struct Versions<'a> {
    places: [Option<Place>; 3],
    cells: [Option<Cell<'a>>; 3],
    /// The kept cells to the left of it and above it in the end.
    neighbours: [Option<Cell<'a>>; 2],
    is_in_kept_row: bool,
}

impl Versions<'_> {
    fn digest(&self, side: usize) -> u32 {
        self.cells[side].map_or(0, |cell| cell.digest)
    }

    fn value(&self, side: usize) -> &Value {
        self.cells[side].map_or(&Value::Null, |cell| cell.source.field("value"))
    }

    fn place(&self) -> Option<Place> {
        self.places[AFTER].or(self.places[FOUND])
    }
}

/// What decides how the rest of a cell is judged: its site, and for each version what it has beside its value.
type Situation = (*const Site, [(Option<u32>, Option<usize>, Option<usize>, bool); 3], (bool, u8));

struct Judge<'j, 'a, 'h> {
    layout: &'j Layout<'a>,
    ledger: &'j mut Ledger<'h>,
    workbook: &'j Workbook,
    /// The changes that cells in each situation are part of. Most cells of a column are in one.
    known: HashMap<Situation, Vec<usize>>,
    /// The change of values at each site.
    values: HashMap<*const Site, usize>,
    /// At each site, the first formula that the demonstration left alone and that the attempt has another way.
    rewritten: Vec<(*const Site, String)>,
}

impl<'j> Judge<'j, '_, '_> {
    fn formula(&self, versions: &Versions<'_>, side: usize) -> Option<&'j Formula> {
        self.workbook.rests[versions.cells[side]?.rest as usize].formula.as_ref()
    }

    /// Whether the demonstration changed what the cell holds, and not only the result of its formula.
    fn is_edited(&self, versions: &Versions<'_>) -> bool {
        match [BEFORE, AFTER].map(|side| self.formula(versions, side)) {
            [Some(old), Some(new)] => {
                old.relative != new.relative && !(self.ledger.is_restructured && old.outline == new.outline)
            }
            [None, None] => versions.digest(BEFORE) != versions.digest(AFTER),
            _ => true,
        }
    }

    fn judge_value(&mut self, site: &Rc<Site>, versions: &Versions<'_>, is_edited: bool) {
        let [before, after, found] = SIDES.map(|side| versions.digest(side));
        let words = || match versions.cells[AFTER].is_some_and(|cell| cell.source.is_null()) {
            true => format!(
                "{} is {}, which is another value",
                words::cell_words(site, versions.place().unwrap_or_default()),
                versions.value(FOUND)
            ),
            false => words::difference(site, versions.place(), "value", versions.value(AFTER), versions.value(FOUND)),
        };
        let mut change = None;
        if is_edited && before != after {
            let values = [versions.value(BEFORE), versions.value(AFTER)];
            change = self
                .values
                .get(&Rc::as_ptr(site))
                .copied()
                .inspect(|known| self.ledger.repeat(*known, versions.place(), Some(values)));
            if change.is_none() {
                if site.kind == "new cells" {
                    self.ledger.judge_presence(site, true);
                }
                let number = self.ledger.record(
                    site,
                    Seen { cell: versions.place(), ..Seen::new("value", [values[0], values[1], values[1]]) },
                );
                change = Some(*self.values.entry(Rc::as_ptr(site)).or_insert(number));
            }
        }
        let formulas = self.formula(versions, AFTER).zip(self.formula(versions, FOUND));
        if found == after {
            let result = number(versions.value(FOUND)).filter(|own| own.abs() > 1.0);
            let is_spelled_out = |formula: &Formula| result.is_some_and(|own| formula.numbers.contains(&own.abs()));
            if let Some(change) =
                change.filter(|_| formulas.is_some_and(|(wanted, own)| is_spelled_out(own) && !is_spelled_out(wanted)))
                && self.ledger.hold(site, "formula") != Some(Hold::Free)
            {
                self.ledger.miss(change, false, || {
                    format!(
                        "{} has its result typed into its formula",
                        words::cell_words(site, versions.place().unwrap_or_default())
                    )
                });
            }
            let is_rewritten = formulas.is_some_and(|(one, other)| one.outline != other.outline) && !is_edited;
            let spelled = |side: usize| versions.cells[side].map_or(&Value::Null, |cell| cell.source.field("formula"));
            if is_rewritten && self.rewritten.iter().all(|own| own.0 != Rc::as_ptr(site)) {
                self.rewritten.push((
                    Rc::as_ptr(site),
                    words::difference(site, versions.place(), "formula", spelled(AFTER), spelled(FOUND)),
                ));
            }
            return;
        }
        let is_in_step = versions.places[AFTER]
            .zip(versions.places[FOUND])
            .is_some_and(|(one, other)| one.1 == other.1 && (versions.is_in_kept_row || one == other));
        let is_same_formula = is_in_step && formulas.is_some_and(|(one, other)| one.relative == other.relative);
        let is_like =
            !is_edited && formulas.is_some_and(|(one, other)| one.outline == other.outline || found == before);
        match change {
            _ if is_same_formula && (self.workbook.is_volatile || after == NO_RESULT) => {}
            // The formula is right, so another result comes from a cell that it reads.
            _ if is_same_formula || is_like => self.ledger.doubt(words),
            Some(number) => self.ledger.miss(number, found == before, words),
            None => self.ledger.stray(site, "value", words),
        }
    }

    fn look(&self, versions: &Versions<'_>, side: usize) -> Facts {
        let (grid, Some(place)) = (&self.layout.grids[side], versions.places[side]) else { return Facts::new() };
        let mut look = Facts::new();
        if let Some(at) = grid.empty_format(place).filter(|_| versions.digest(side) == 0) {
            let format = grid.empty_cells[at].1.field("format").members().filter(|own| *own.1 != Value::Bool(false));
            look.extend(format.map(|(aspect, value)| (aspect.to_owned(), value.clone())));
        }
        look.extend(
            versions.cells[side].into_iter().flat_map(|cell| self.workbook.rests[cell.rest as usize].look.clone()),
        );
        look.extend(grid.merged.get(&place).map(|size| ("merged".to_owned(), size.clone())));
        look.extend(
            grid.validation(place)
                .map(|at| ("validation".to_owned(), grid.validations[at].1.field("validation").clone())),
        );
        look
    }

    fn is_inherited(&self, versions: &Versions<'_>, aspect: &str, value: &Value) -> bool {
        let neighbours =
            || versions.neighbours.iter().flatten().map(|cell| &self.workbook.rests[cell.rest as usize].look);
        let seed = &self.layout.grids[BEFORE];
        let beneath = versions.places[AFTER]
            .and_then(|place| seed.empty_format(place))
            .map(|at| seed.empty_cells[at].1.field("format").field(aspect));
        let may_be_copied = neighbours().next().is_none() || !EMPHASES.iter().any(|own| aspect.starts_with(own));
        beneath == Some(value)
            || neighbours().any(|look| look.get(aspect) == Some(value))
            || may_be_copied && self.workbook.known_looks.contains(&(aspect.to_owned(), fingerprint(value)))
            || aspect == "validation" && seed.validations.iter().any(|own| own.1.field(aspect) == value)
    }

    /// Whether a cell is a formula, which functions it uses, and how it is spelled.
    fn recipes(&self, versions: &Versions<'_>, is_edited: bool) -> [Facts; 3] {
        let formulas = SIDES.map(|side| self.formula(versions, side));
        let mut all = SIDES.map(|_| Facts::new());
        // Where a constant was typed or left, a formula with that result is as good.
        let Some(wanted) = formulas[AFTER].or(formulas[BEFORE].filter(|_| versions.digest(AFTER) != 0)) else {
            return all;
        };
        for (facts, formula) in all.iter_mut().zip(formulas) {
            let Some(formula) = formula else { continue };
            facts.extend(
                (formula.has_references || !wanted.has_references).then(|| ("formula".to_owned(), true.into())),
            );
            if is_edited {
                facts.extend(
                    formula
                        .functions
                        .iter()
                        .filter(|name| wanted.functions.contains(name))
                        .map(|name| (format!("uses of {name}"), true.into())),
                );
                facts.extend(
                    formulas[BEFORE].map(|_| ("formula spelling".to_owned(), formula.relative.as_str().into())),
                );
            }
        }
        all
    }

    /// Gives the changes that it is part of.
    fn judge_rest(&mut self, site: &Rc<Site>, versions: &Versions<'_>, is_edited: bool) -> Vec<usize> {
        let mut all = SIDES.map(|side| self.look(versions, side));
        let (is_new, is_empty) = (site.happening == Happening::Added, versions.digest(AFTER) == 0);
        let shown = versions.cells[FOUND]
            .map_or(&Value::Null, |cell| cell.source.get("serial").unwrap_or(cell.source.field("value")));
        if is_new {
            all[BEFORE].clear();
            // A new cell may have any number format that does not make another number of it.
            let kinds = [AFTER, FOUND].map(|side| all[side].get("number_format").and_then(kind_of_number_format));
            let is_misleading = |kind: &&String| {
                *kind == "date" || *kind == "percent" && number(shown).is_some_and(|own| own.abs() >= 9.995)
            };
            if let Some(kind) =
                kinds[1].as_ref().filter(is_misleading).filter(|_| kinds[0] != kinds[1] && number(shown).is_some())
            {
                all[FOUND].insert("shown_as".to_owned(), kind.as_str().into());
            }
        }
        all.iter_mut().zip(self.recipes(versions, is_edited)).for_each(|(own, recipes)| own.extend(recipes));
        let mut changes = Vec::new();
        // Each language of Excel has its own name for the theme's font.
        if all[AFTER].contains_key("theme_font") && all[AFTER].get("theme_font") == all[FOUND].get("theme_font") {
            let font = all[AFTER].get("font").cloned().unwrap_or_default();
            let sides = if all[BEFORE].get("theme_font") == all[AFTER].get("theme_font") {
                &[BEFORE, FOUND][..]
            } else {
                &[FOUND]
            };
            sides.iter().for_each(|side| drop(all[*side].insert("font".to_owned(), font.clone())));
        }
        for aspect in all
            .iter()
            .flat_map(Facts::keys)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter(|own| !is_empty || shows_when_empty(own))
        {
            let mut values = all.each_ref().map(|own| own.get(aspect).unwrap_or(&Value::Null));
            let is_shown_alike = |side: usize| {
                aspect == "number_format" && shown_part(values[side], shown) == shown_part(values[FOUND], shown)
            };
            // A cell that lacks its value has been found wanting already.
            if versions.digest(FOUND) == 0 && !is_empty
                || is_shown_alike(AFTER)
                    && (is_new || !is_shown_alike(BEFORE) || number(shown).is_none() || values[BEFORE] == values[AFTER])
            {
                values[FOUND] = values[AFTER];
            }
            if values[BEFORE] != values[AFTER] || values[AFTER] != values[FOUND] {
                let is_inherited = is_new && self.is_inherited(versions, aspect, values[AFTER]);
                changes.extend(self.ledger.judge(site, Seen { aspect, values, cell: versions.place(), is_inherited }));
            }
        }
        changes
    }

    /// Whether the demonstration changed the cell.
    fn judge(&mut self, site: &Rc<Site>, versions: &Versions<'_>) -> bool {
        let is_edited = self.is_edited(versions);
        self.judge_value(site, versions, is_edited);
        let of_side = |side: usize| {
            let (grid, place, is_empty) = (&self.layout.grids[side], versions.places[side], versions.digest(side) == 0);
            let empty_format = place.filter(|_| is_empty).and_then(|place| grid.empty_format(place));
            (
                versions.cells[side].map(|cell| cell.rest),
                empty_format,
                place.and_then(|place| grid.validation(place)),
                is_empty,
            )
        };
        let sides = SIDES.map(of_side);
        let is_merged = SIDES.iter().any(|side| {
            versions.places[*side].is_some_and(|place| self.layout.grids[*side].merged.contains_key(&place))
        });
        if !is_merged
            && !is_edited
            && sides.iter().all(|own| *own == sides[AFTER] && own.1.is_none() && own.2.is_none())
        {
            return false;
        }
        // Which part of a number format shows goes by these steps.
        let size = number(versions.value(FOUND)).map_or(0, |own| {
            1 + [-999.5, -9.995, 0.0, f64::MIN_POSITIVE, 9.995, 999.5].iter().filter(|step| own >= **step).count() as u8
        });
        let situation = (Rc::as_ptr(site), sides, (is_edited, size));
        if let Some(changes) = self.known.get(&situation).filter(|_| !is_merged) {
            changes.iter().for_each(|number| self.ledger.repeat(*number, versions.place(), None));
            return is_edited || !changes.is_empty();
        }
        let changes = self.judge_rest(site, versions, is_edited);
        let is_changed = is_edited || !changes.is_empty();
        self.known.extend((!is_merged).then_some((situation, changes)));
        is_changed
    }
}

/// The cells that only the attempt has and that its formulas or rules read, with the label beside or above each.
fn working_cells(layout: &Layout<'_>) -> HashSet<Place> {
    let own = |axis: usize| -> HashSet<usize> {
        let lines = layout.lines[axis].iter().filter(|line| line.happening().is_none());
        lines.filter_map(|line| layout.number(axis, *line, FOUND)).collect()
    };
    let (grid, rows, columns) = (&layout.grids[FOUND], own(ROWS), own(COLUMNS));
    let is_own = |place: &Place| rows.contains(&place.0) || columns.contains(&place.1);
    if rows.is_empty() && columns.is_empty() {
        return HashSet::default();
    }
    let cells = grid
        .rows
        .iter()
        .zip(&grid.cells)
        .flat_map(|(row, cells)| cells.iter().map(|cell| ((*row, cell.column as usize), cell.source)));
    let formulas = cells.filter(|(place, _)| !is_own(place)).map(|own| own.1.field("formula"));
    let all = formulas
        .chain(grid.rules.iter().map(|rule| rule.field("condition")))
        .filter_map(Value::as_str)
        .filter(|own| !own.contains('!'));
    let single = |(token, _)| {
        if let Token::Reference(own @ Reference { last: None, .. }) = token { Some(own.area().first()) } else { None }
    };
    let source = |(row, column): Place| Some(grid.cell(grid.rows.binary_search(&row).ok()?, column)?.source);
    let read: HashSet<Place> =
        all.flat_map(tokens).filter_map(single).filter(|place| is_own(place) && source(*place).is_some()).collect();
    let beside = read.iter().flat_map(|(row, column)| [(row.wrapping_sub(1), *column), (*row, column.wrapping_sub(1))]);
    let labels =
        beside.filter(|place| is_own(place) && source(*place).is_some_and(|own| own.field("value").as_str().is_some()));
    labels.chain(read.iter().copied()).collect()
}

/// Gives for each column whether the demonstration changed a cell of it.
pub fn judge(layout: &Layout<'_>, ledger: &mut Ledger<'_>, workbook: &Workbook, sites: &Sites) -> Vec<bool> {
    let ([rows, columns], grids) = (&layout.lines, &layout.grids);
    let numbers: Vec<_> = columns.iter().map(|line| SIDES.map(|side| layout.number(COLUMNS, *line, side))).collect();
    let by_number: [HashMap<usize, usize>; 3] =
        SIDES.map(|side| numbers.iter().enumerate().filter_map(|(at, own)| Some((own[side]?, at))).collect());
    let is_dense = rows.len().saturating_mul(columns.len()) <= MOST_CROSSINGS;
    let may_work = ledger.hold(&sites.sheet, WORKING_CELLS) == Some(Hold::Free);
    let working = if may_work { working_cells(layout) } else { HashSet::default() };
    let mut judge = Judge {
        layout,
        ledger,
        workbook,
        known: HashMap::default(),
        values: HashMap::default(),
        rewritten: Vec::new(),
    };
    let (mut edited, mut above, mut chosen) =
        (vec![false; columns.len()], None::<Line>, Vec::from_iter(0..columns.len()));
    for (row, row_site) in rows.iter().zip(&sites.rows).filter(|(row, _)| !row.is(Happening::Removed)) {
        if !is_dense {
            let of_side = |side: usize| {
                row.0[side]
                    .into_iter()
                    .flat_map(move |at| &grids[side].cells[at])
                    .map(move |cell| (side, cell.column as usize))
            };
            chosen = SIDES
                .into_iter()
                .flat_map(of_side)
                .map(|(side, column)| by_number[side][&column])
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
        }
        let mut left = None;
        for at in chosen.iter().copied().filter(|at| !columns[*at].is(Happening::Removed)) {
            let places = SIDES.map(|side| layout.number(ROWS, *row, side).zip(numbers[at][side]));
            let cell = |row: Line, side: usize| grids[side].cell(row.0[side]?, numbers[at][side]?);
            let is_kept = columns[at].is(Happening::Kept);
            let neighbours = [
                left.filter(|_| !is_kept || row.is(Happening::Kept)),
                above.filter(|_| is_kept).and_then(|above| cell(above, AFTER)),
            ];
            let versions = Versions {
                places,
                cells: SIDES.map(|side| cell(*row, side)),
                neighbours,
                is_in_kept_row: row.is(Happening::Kept),
            };
            let site = match row_site {
                Some(site) if columns[at].happening().is_some() => site,
                _ if is_kept && versions.digest(BEFORE) == 0 && versions.digest(AFTER) != 0 => &sites.new_cells[at],
                _ => &sites.columns[at],
            };
            // An empty cell that only one version has a place for is no part of the table in the others.
            let is_compared =
                versions.cells.iter().any(Option::is_some) || places[AFTER].is_some() && places[FOUND].is_some();
            if is_compared && places[FOUND].is_none_or(|place| !working.contains(&place)) {
                edited[at] |= judge.judge(site, &versions);
            }
            left = if is_kept { versions.cells[AFTER] } else { left };
        }
        above = Some(*row).filter(|row| row.is(Happening::Kept)).or(above);
    }
    // Filling a column may well write its first formula again, so only the other columns keep their very formulas.
    for (site, _) in sites.columns.iter().zip(&edited).filter(|(_, is_edited)| !**is_edited) {
        if let Some((_, words)) = judge.rewritten.iter().find(|own| own.0 == Rc::as_ptr(site)) {
            judge.ledger.harm(|| words.clone());
        }
    }
    edited
}
