//! Conditional formats: each rule, and the look that it gives each cell.

use super::engine::Engine;
use super::{Cell, Sheet};
use crate::formats::office::model::{Format, record};
use crate::limits::PAIR_COST;
use deskcap_core::office::address::{Area, MOST_COLUMNS, Place, address, copied};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;
use std::collections::BTreeMap;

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

/// Puts the formula of `rule` in the last columns of its sheet, once for each of `places`, and gives those cells.
/// `None` if it is not to be run.
fn ask(
    engine: &mut Engine<'_>,
    free_column: &mut usize,
    sheet: usize,
    rule: &Rule,
    places: &[Place],
) -> Option<Vec<Place>> {
    let formula = rule.formula()?;
    engine.spend(engine.work_of(&formula, "")?.checked_mul(places.len())?)?;
    let (mut columns, mut asked) = (BTreeMap::new(), Vec::new());
    for place in places {
        let column = *columns.entry(place.1).or_insert_with(|| {
            *free_column = free_column.saturating_sub(1);
            *free_column
        });
        (column > engine.used.columns.end).then_some(())?;
        let own = copied(&formula, rule.base, *place).replace("COLUMN()", &(place.1 + 1).to_string());
        engine.put(sheet, (place.0, column), &own)?;
        asked.push((place.0, column));
    }
    Some(asked)
}

fn is_true(result: Value) -> bool {
    matches!(&result, Value::Number(number) if number.to_f64() != 0.0) || result == Value::Bool(true)
}

/// Gives each cell in the used part of its sheet the `conditional_format` that the rules give it.
pub fn evaluate(sheets: &mut [Sheet], driver: &mut dyn Driver) -> Result<(), ViewError> {
    if sheets.iter().all(|sheet| sheet.rules.is_empty()) {
        return Ok(());
    }
    let used: Vec<Area> = sheets.iter().map(Sheet::used).collect();
    let (mut engine, mut free_column) = (Engine::new(sheets), MOST_COLUMNS);
    let mut pending = Vec::new();
    for (at, sheet) in sheets.iter().enumerate() {
        for (number, rule) in sheet.rules.iter().enumerate().filter(|(_, rule)| rule.formula().is_some()) {
            let areas = || rule.areas.iter().map(|area| area.within(&used[at]));
            let size = areas().fold(0, |sum: usize, area| sum.saturating_add(area.size()));
            let Some(()) = engine.spend(size.saturating_mul(10)) else { continue };
            let places: Vec<Place> = areas().flat_map(|area| area.places()).collect();
            let plain = rule.holds_plainly(sheet, &places);
            let asked = if plain.is_none() { ask(&mut engine, &mut free_column, at, rule, &places) } else { None };
            pending.push((at, number, places, plain, asked));
        }
    }
    engine.evaluate();
    let mut hits: Vec<(usize, usize, Vec<Place>)> = Vec::new();
    for (at, number, places, plain, asked) in pending {
        let answers = plain.or_else(|| asked?.iter().map(|own| engine.result(at, *own).map(is_true)).collect());
        let Some(answers) = answers else { continue };
        hits.push((
            at,
            number,
            places.into_iter().zip(answers).filter_map(|(own, holds)| holds.then_some(own)).collect(),
        ));
    }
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
