//! A sheet's view as rows and columns that hold something, each cell as a digest of its value and a number for the rest.

pub mod packing;

use crate::fingerprint::fingerprint;
use crate::office::address::{Area, Coordinate, Place, Token, column_letters, place, respelled, tokens};
use crate::office::comparable;
use crate::office::facts::Facts;
use crate::value::{Text, Value};
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The digest of a formula whose result was not saved.
pub const NO_RESULT: u32 = 1;
/// The key of a formula that is spelled by [`relative`].
pub const RELATIVE: &str = "relative";
const VOLATILE: [&str; 6] = ["NOW", "TODAY", "RAND", "RANDBETWEEN", "CELL", "INFO"];

/// Three bytes.
pub fn digest(cell: &Value) -> u32 {
    let value = cell.get("serial").unwrap_or(cell.field("value"));
    let hash = xxh3_64_with_seed(comparable(value).as_bytes(), u64::from(value.as_str().is_some()));
    if value.is_null() { NO_RESULT } else { (hash as u32 >> 8).max(NO_RESULT + 1) }
}

/// `formula` with each relative row as its distance from `row`, so that it reads the same wherever its row moves.
pub fn relative(formula: &str, row: usize) -> String {
    let of_row = |own: Coordinate| {
        if own.is_fixed { format!("${}", own.index + 1) } else { format!("{}", own.index as i64 - row as i64) }
    };
    let of_column = |own: Coordinate| format!("{}{}", if own.is_fixed { "$" } else { "" }, column_letters(own.index));
    respelled(formula, |reference| {
        let spelled = reference.spelled(|own| {
            format!("{} {}", own.column.map(of_column).unwrap_or_default(), own.row.map(of_row).unwrap_or_default())
        });
        format!("[@{spelled}]")
    })
}

#[derive(Default)]
pub struct Formula {
    pub relative: String,
    /// Without its references, which a new row or a new name of a sheet changes.
    pub outline: String,
    pub functions: Vec<String>,
    pub numbers: Vec<f64>,
    pub has_references: bool,
}

impl Formula {
    fn new(relative: &str) -> Self {
        let mut formula = Self { relative: relative.to_owned(), ..Self::default() };
        let mut pieces = tokens(relative).peekable();
        while let Some((token, piece)) = pieces.next() {
            match token {
                _ if piece == "!" || pieces.peek().is_some_and(|next| next.1 == "!") => continue,
                Token::Function(name) => formula.functions.push(name.to_uppercase()),
                Token::Word(word) => match word.parse::<f64>() {
                    Ok(number) => formula.numbers.push(number),
                    Err(_) => formula.has_references = true,
                },
                _ => formula.has_references |= piece.starts_with('['),
            }
            formula.outline.push_str(if piece.starts_with("[@") { "[]" } else { piece });
        }
        formula
    }
}

/// All of a cell but its value. Many cells have the same.
#[derive(Default)]
pub struct Rest {
    pub formula: Option<Formula>,
    pub look: Facts,
}

/// What the three versions of all the sheets share.
#[derive(Default)]
pub struct Workbook {
    pub rests: Vec<Rest>,
    numbers: HashMap<u128, usize>,
    /// Every aspect of a look in the seed, with its value.
    pub known_looks: HashSet<(String, u128)>,
    /// Some result changes by itself.
    pub is_volatile: bool,
}

impl Workbook {
    fn number(&mut self, rest: &Value, is_of_seed: bool) -> usize {
        let number = *self.numbers.entry(fingerprint(rest)).or_insert(self.rests.len());
        if number == self.rests.len() {
            let formula = rest.field(RELATIVE).as_str().map(Formula::new);
            self.is_volatile |= formula.iter().flat_map(|own| &own.functions).any(|name| VOLATILE.contains(&&**name));
            self.rests.push(Rest { formula, look: look_of(rest) });
        }
        if is_of_seed {
            self.known_looks
                .extend(self.rests[number].look.iter().map(|(aspect, value)| (aspect.clone(), fingerprint(value))));
        }
        number
    }
}

/// The look that a cell has by hand, with that of its rules laid over it.
fn look_of(rest: &Value) -> Facts {
    let (by_rule, extras) =
        (rest.field("conditional_format"), rest.members().filter(|(key, own)| *key != RELATIVE && !own.is_container()));
    let all = rest.field("format").members().chain(by_rule.members()).chain(extras);
    let mut look: Facts = all.map(|(key, value)| (key.to_owned(), value.clone())).collect();
    look.retain(|_, value| *value != Value::Bool(false));
    let text = |key: &str, usual: &'static str| look.get(key).and_then(Value::as_str).unwrap_or(usual);
    let is_invisible = look.contains_key("color") && text("color", "") == text("background", "#ffffff")
        || text("number_format", "0").starts_with(";;");
    look.extend(is_invisible.then(|| ("invisible".to_owned(), true.into())));
    look.extend((!by_rule.is_null()).then(|| ("by rule".to_owned(), true.into())));
    look
}

/// A cell without its value, and with its formula made relative.
pub fn rest_of(cell: &Value, row: usize) -> Value {
    let own = cell.members().filter(|(key, _)| !matches!(*key, "value" | "serial" | "formula"));
    let formula = cell.field("formula").as_str().map(|own| (Text::from(RELATIVE), relative(own, row).into()));
    Value::object(own.map(|(key, value)| (key.into(), value.clone())).chain(formula))
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub column: u32,
    /// Zero if it holds no value and no formula, but a comment or the like.
    pub digest: u32,
    pub rest: u32,
    /// Null if only its digest is known.
    pub source: &'a Value,
}

#[derive(Default)]
pub struct Grid<'a> {
    /// The numbers of the rows and the columns that hold something.
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    /// For each of `rows`, from left to right.
    pub cells: Vec<Vec<Cell<'a>>>,
    pub empty_cells: Vec<(Area, &'a Value)>,
    pub validations: Vec<(Area, &'a Value)>,
    /// The size of each merged area, by its first cell.
    pub merged: HashMap<Place, Value>,
    /// What is set for whole rows, and for whole columns.
    pub lines: [Vec<(Area, &'a Value)>; 2],
    pub rules: &'a [Value],
}

fn ranged<'a>(sheet: &'a Value, key: &str) -> Vec<(Area, &'a Value)> {
    sheet.field(key).items().iter().filter_map(|own| Some((Area::parse(own.field("range").as_str()?)?, own))).collect()
}

impl<'a> Grid<'a> {
    pub fn new(sheet: &'a Value, workbook: &mut Workbook, is_of_seed: bool) -> Self {
        workbook.number(&Value::object([("format", sheet.field("usual_format").clone())]), is_of_seed);
        let mut all: Vec<(usize, Cell<'a>)> = Vec::new();
        // Most cells are like the one above, which is cheaper to see than to look up.
        let mut above: HashMap<usize, (Value, usize)> = HashMap::default();
        for (address, cell) in sheet.field("cells").members() {
            let Some((row, column)) = place(address) else { continue };
            let rest = rest_of(cell, row);
            let number = above
                .get(&column)
                .filter(|own| own.0 == rest)
                .map(|own| own.1)
                .unwrap_or_else(|| workbook.number(&rest, is_of_seed));
            above.insert(column, (rest, number));
            let digest = if cell.get("value").or(cell.get("formula")).is_some() { digest(cell) } else { 0 };
            all.push((row, Cell { column: column as u32, digest, rest: number as u32, source: cell }));
        }
        packing::unpack(sheet.field("packed"), |rest| workbook.number(rest, is_of_seed), &mut all);
        // What a pivot table shows is held by the table, in any language and place.
        let pivots: Vec<Area> = sheet
            .field("pivot_tables")
            .items()
            .iter()
            .filter_map(|own| Area::parse(own.field("location").as_str()?))
            .collect();
        let is_in_pivot = |place: Place| pivots.iter().any(|area| area.contains(place));
        all.retain(|(row, cell)| !is_in_pivot((*row, cell.column as usize)));
        all.sort_by_key(|(row, cell)| (*row, cell.column));
        let mut grid = Self { rules: sheet.field("conditional_formats").items(), ..Self::default() };
        for row in all.chunk_by(|one, other| one.0 == other.0) {
            grid.rows.push(row[0].0);
            grid.cells.push(row.iter().map(|own| own.1).collect());
        }
        grid.columns = all
            .iter()
            .map(|own| own.1.column as usize)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        grid.empty_cells = ranged(sheet, "empty_cells");
        grid.empty_cells.retain(|(area, _)| !pivots.iter().any(|pivot| area.within(pivot) == *area));
        (grid.validations, grid.lines) =
            (ranged(sheet, "validations"), [ranged(sheet, "rows"), ranged(sheet, "columns")]);
        let merged = sheet
            .field("merged")
            .items()
            .iter()
            .filter_map(|own| Area::parse(own.as_str()?))
            .filter(|area| !is_in_pivot(area.first()));
        grid.merged = merged
            .map(|area| (area.first(), format!("{} by {}", area.columns.len(), area.rows.len()).into()))
            .collect();
        grid
    }

    /// `row` is a place in `rows`, and `column` the number of a column.
    pub fn cell(&self, row: usize, column: usize) -> Option<Cell<'a>> {
        let cells = &self.cells[row];
        cells.binary_search_by_key(&column, |cell| cell.column as usize).ok().map(|at| cells[at])
    }

    /// The first cell of a column, if it is a text.
    pub fn header(&self, column: usize) -> Option<&'a str> {
        let first = (0..self.rows.len().min(packing::PLAIN_ROWS)).find_map(|row| self.cell(row, column))?;
        first.source.field("value").as_str().filter(|_| first.source.get("serial").is_none())
    }

    /// The place in `empty_cells` of the format of an empty cell.
    pub fn empty_format(&self, place: Place) -> Option<usize> {
        let first = self.empty_cells.partition_point(|(area, _)| area.rows.end <= place.0);
        let band = self.empty_cells[first..].iter().take_while(|(area, _)| area.rows.start <= place.0);
        band.into_iter().position(|(area, _)| area.contains(place)).map(|at| first + at)
    }

    pub fn validation(&self, place: Place) -> Option<usize> {
        self.validations.iter().take(2_000).position(|(area, _)| area.contains(place))
    }
}
