//! Conditional formats: each rule, and the look that it gives each cell. IronCalc works out the formulas.

use super::{Cell, Sheet};
use crate::formats::office::model::{Format, record};
use crate::limits::PAIR_COST;
use deskcap_core::office::address::{Area, MOST_COLUMNS, Place, Token, address, copied, respelled, tokens};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;
use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;
use std::collections::BTreeMap;

/// The functions that give the same on any day and take little work. A rule with another is compared as a rule.
const FUNCTIONS: &str = "ABS AND AVERAGE AVERAGEIF AVERAGEIFS COLUMN COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS DATE \
    DATEVALUE DAY EDATE EOMONTH EXACT FALSE FIND HLOOKUP HOUR IF IFERROR INDEX INT ISBLANK ISERR ISERROR ISEVEN ISNA \
    ISNUMBER ISODD ISTEXT LARGE LEFT LEN LOWER MATCH MAX MEDIAN MID MIN MINUTE MOD MONTH NOT OR PERCENTILE RANK RIGHT \
    ROUND ROUNDDOWN ROUNDUP ROW SEARCH SMALL STDEV SUM SUMIF SUMIFS TEXT TRIM TRUE UPPER VALUE VLOOKUP WEEKDAY XOR YEAR";
/// The work for one workbook, in cells that are looked at. Putting a formula in place costs as much as `FORMULA_WORK`.
const MOST_WORK: usize = 50_000_000;
const FORMULA_WORK: usize = 500;
const LONGEST_FORMULA: usize = 1_000;

/// What a rule asks of a cell. Formulas are written for the rule's base cell.
pub enum Test {
    /// An operator such as `>=`, and what the cell is compared with.
    Compared(&'static str, String),
    Formula(String),
    /// A colour scale, a data bar, or a test that depends on the day.
    Other(String),
}

pub struct Rule {
    pub areas: Vec<Area>,
    pub base: Place,
    pub test: Test,
    pub format: Format,
    /// No later rule applies to a cell that this one does.
    pub stops: bool,
    pub is_evaluated: bool,
}

impl Test {
    pub fn between(base: Place, low: &str, high: &str, is_inside: bool) -> Self {
        let cell = address(base);
        let inside = format!("AND({cell}>=MIN({low},{high}),{cell}<=MAX({low},{high}))");
        Self::Formula(if is_inside { inside } else { format!("NOT({inside})") })
    }

    /// A test of a cell against all of `areas`. `formula` is given the cell and the range.
    pub fn among(base: Place, areas: &[Area], name: &str, formula: impl Fn(&str, &str) -> String) -> Self {
        let [area] = areas else { return Self::Other(name.to_owned()) };
        let fixed =
            |place: Place| format!("${}${}", deskcap_core::office::address::column_letters(place.1), place.0 + 1);
        let last = (area.rows.end.saturating_sub(1), area.columns.end.saturating_sub(1));
        Self::Formula(formula(&address(base), &format!("{}:{}", fixed(area.first()), fixed(last))))
    }

    pub fn ranked(base: Place, areas: &[Area], count: &str, is_top: bool, is_percent: bool) -> Self {
        Self::among(base, areas, &format!("ranked {count} {is_top} {is_percent}"), |cell, range| {
            let count = if is_percent { format!("MAX(1,INT(COUNT({range})*{count}/100))") } else { count.to_owned() };
            let (operator, pick) = if is_top { (">=", "LARGE") } else { ("<=", "SMALL") };
            format!("AND(ISNUMBER({cell}),{cell}{operator}{pick}({range},MIN({count},COUNT({range}))))")
        })
    }

    pub fn against_average(base: Place, areas: &[Area], operator: &str) -> Self {
        let formula = |cell: &str, range: &str| format!("AND(ISNUMBER({cell}),{cell}{operator}AVERAGE({range}))");
        Self::among(base, areas, &format!("{operator} average"), formula)
    }

    pub fn repeated(base: Place, areas: &[Area], is_repeated: bool) -> Self {
        let count = if is_repeated { ">1" } else { "=1" };
        Self::among(base, areas, &format!("count {count}"), |cell, range| format!("COUNTIF({range},{cell}){count}"))
    }
}

impl Rule {
    fn formula(&self) -> Option<String> {
        match &self.test {
            Test::Compared(operator, operand) => Some(format!("{}{operator}{operand}", address(self.base))),
            Test::Formula(formula) => Some(formula.clone()),
            Test::Other(_) => None,
        }
    }

    pub(super) fn to_value(&self) -> Value {
        let first = self.areas.first().map_or(self.base, Area::first);
        let condition = match &self.test {
            Test::Other(words) => crate::formats::office::model::residue::brief(words.clone()),
            _ => format!("={}", copied(&self.formula().unwrap_or_default(), self.base, first)),
        };
        record([
            ("type", Some("conditional format".into())),
            ("range", Some(self.areas.iter().map(Area::to_string).collect::<Vec<_>>().join(" ").into())),
            ("condition", Some(condition.into())),
            ("format", self.format.to_value()),
            ("evaluated", self.is_evaluated.then(|| true.into())),
        ])
    }

    /// A comparison with a number needs no engine. Text is neither above nor below a number.
    fn holds_plainly(&self, sheet: &Sheet, places: &[Place]) -> Option<Vec<bool>> {
        let Test::Compared(operator, operand) = &self.test else { return None };
        let bound: f64 = operand.parse().ok()?;
        let holds = |place: &Place| match sheet.cells.get(place).and_then(Cell::number) {
            // Applications take numbers for equal that differ only after their fifteenth digit.
            Some(number) if (number - bound).abs() <= 4e-15 * bound.abs() => operator.contains('='),
            Some(number) => operator.contains(if number < bound { '<' } else { '>' }),
            None => *operator == "<>" && sheet.cells.contains_key(place),
        };
        Some(places.iter().map(holds).collect())
    }
}

/// A workbook's values in IronCalc, with the formulas of rules in the last columns of their sheets.
struct Engine<'a> {
    sheets: &'a [Sheet],
    /// No sheet holds anything outside it.
    used: Area,
    model: Option<Model<'static>>,
    work: usize,
    free_column: usize,
}

impl Engine<'_> {
    fn load(&self) -> Result<Model<'static>, String> {
        let mut model = Model::new_empty("rules", "en", "UTC", "en")?;
        for (index, sheet) in (0..).zip(self.sheets) {
            if index == 0 { model.rename_sheet_by_index(0, &sheet.name) } else { model.add_sheet(&sheet.name) }?;
            for (place, cell) in &sheet.cells {
                let (row, column) = (place.0 as i32 + 1, place.1 as i32 + 1);
                match &cell.value {
                    Value::Number(number) => model.update_cell_with_number(index, row, column, number.to_f64()),
                    Value::Bool(truth) => model.update_cell_with_bool(index, row, column, *truth),
                    Value::String(text) if cell.formula.is_some() && text.starts_with('#') => {
                        model.update_cell_with_formula(index, row, column, "=NA()".into())
                    }
                    Value::String(text) => model.update_cell_with_text(index, row, column, text),
                    _ => Ok(()),
                }?;
            }
        }
        Ok(model)
    }

    /// Puts the formula of `rule` in place for each of `places`, and gives those cells. `None` if it is not to be run.
    fn ask(&mut self, sheet: u32, rule: &Rule, places: &[Place]) -> Option<Vec<(i32, i32)>> {
        let formula = rule.formula().filter(|formula| formula.len() <= LONGEST_FORMULA)?;
        let mut work = FORMULA_WORK;
        for (token, _) in tokens(&formula) {
            match token {
                Token::Reference(reference) => work += reference.area().within(&self.used).size(),
                Token::Function(name) if FUNCTIONS.split_whitespace().any(|known| name.eq_ignore_ascii_case(known)) => {
                }
                Token::Word(word) if word.parse::<f64>().is_ok() || ["TRUE", "FALSE"].contains(&word) => {}
                Token::Other(piece) if !piece.starts_with(['[', '{', ':']) => {}
                _ => return None,
            }
        }
        let loading = if self.model.is_none() { self.sheets.iter().map(|own| 100 * own.cells.len()).sum() } else { 0 };
        self.work = self.work.checked_sub(work.checked_mul(places.len())?.checked_add(loading)?)?;
        if self.model.is_none() {
            self.model = Some(self.load().ok()?);
        }
        let (mut columns, mut asked) = (BTreeMap::new(), Vec::new());
        for place in places {
            let column = *columns.entry(place.1).or_insert_with(|| {
                self.free_column = self.free_column.saturating_sub(1);
                self.free_column
            });
            (column > self.used.columns.end).then_some(())?;
            let own = respelled(&copied(&formula, rule.base, *place), |reference| {
                match reference.area().within(&self.used) {
                    area if reference.last.is_some() && area.size() > 0 => area.to_string(),
                    _ => address(reference.area().first()),
                }
            });
            let own = own.replace("COLUMN()", &(place.1 + 1).to_string());
            let cell = (place.0 as i32 + 1, column as i32 + 1);
            self.model.as_mut()?.update_cell_with_formula(sheet, cell.0, cell.1, format!("={own}")).ok()?;
            asked.push(cell);
        }
        Some(asked)
    }

    /// `None` if the engine did not understand the formula.
    fn answers(&self, sheet: u32, asked: &[(i32, i32)]) -> Option<Vec<bool>> {
        let answer = |(row, column): &(i32, i32)| match self
            .model
            .as_ref()?
            .get_cell_value_by_index(sheet, *row, *column)
            .ok()?
        {
            CellValue::Boolean(truth) => Some(truth),
            CellValue::Number(number) => Some(number != 0.0),
            CellValue::String(error)
                if ["#NAME?", "#ERROR!", "#N/IMPL!", "#N/IMPL", "#SPILL!", "#CIRC!"].contains(&&*error) =>
            {
                None
            }
            _ => Some(false),
        };
        asked.iter().map(answer).collect()
    }
}

/// Gives each cell in the used part of its sheet the `conditional_format` that the rules give it.
pub fn evaluate(sheets: &mut [Sheet], driver: &mut dyn Driver) -> Result<(), ViewError> {
    if sheets.iter().all(|sheet| sheet.rules.is_empty()) {
        return Ok(());
    }
    let used: Vec<Area> = sheets.iter().map(Sheet::used).collect();
    let end = |of: fn(&Area) -> usize| 0..used.iter().map(of).max().unwrap_or(0);
    let all = Area { rows: end(|own| own.rows.end), columns: end(|own| own.columns.end) };
    let mut engine = Engine { sheets, used: all, model: None, work: MOST_WORK, free_column: MOST_COLUMNS };
    let mut pending = Vec::new();
    for (at, sheet) in sheets.iter().enumerate() {
        for (number, rule) in sheet.rules.iter().enumerate().filter(|(_, rule)| rule.formula().is_some()) {
            let areas = || rule.areas.iter().map(|area| area.within(&used[at]));
            let size = areas().fold(0, |sum: usize, area| sum.saturating_add(area.size()));
            let Some(left) = engine.work.checked_sub(size.saturating_mul(10)) else { continue };
            engine.work = left;
            let places: Vec<Place> = areas().flat_map(|area| area.places()).collect();
            let plain = rule.holds_plainly(sheet, &places);
            let asked = if plain.is_none() { engine.ask(at as u32, rule, &places) } else { None };
            pending.push((at, number, places, plain, asked));
        }
    }
    engine.model.iter_mut().for_each(Model::evaluate);
    let answered =
        |(at, number, places, plain, asked): (usize, usize, Vec<Place>, Option<Vec<bool>>, Option<Vec<_>>)| {
            let answers = plain.or_else(|| engine.answers(at as u32, &asked?))?;
            Some((
                at,
                number,
                places.into_iter().zip(answers).filter_map(|(place, holds)| holds.then_some(place)).collect(),
            ))
        };
    let hits: Vec<(usize, usize, Vec<Place>)> = pending.into_iter().filter_map(answered).collect();
    let mut looks: BTreeMap<(usize, Place), (Format, bool)> = BTreeMap::new();
    for (at, number, places) in hits {
        let rule = &mut sheets[at].rules[number];
        // A rule that colours nothing today can only be compared as a rule.
        rule.is_evaluated = !places.is_empty();
        driver.charge(places.len() * PAIR_COST * 2 * (4 + rule.format.on().count()))?;
        for place in places {
            let (look, is_stopped) = looks.entry((at, place)).or_default();
            if !*is_stopped {
                (*look, *is_stopped) = (rule.format.then(look), rule.stops);
            }
        }
    }
    for ((at, place), (look, _)) in looks {
        look.to_value().into_iter().for_each(|look| sheets[at].annotate(place, "conditional_format", look));
    }
    Ok(())
}
