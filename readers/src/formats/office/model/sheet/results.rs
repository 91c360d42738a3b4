//! The results of formulas, for a file that does not store them.

use super::Sheet;
use super::engine::Engine;
use crate::limits::text_cost;
use deskcap_core::office::address::Place;
use deskcap_core::office::comparable;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;

/// What cells use and rules hardly do.
const FUNCTIONS: &str = "CEILING CHOOSE CONCATENATE DAYS EXP FLOOR FV IFNA LN LOG LOG10 LOOKUP MAXIFS MINIFS NA NPV PI \
    PMT POWER PRODUCT PROPER PV SIGN SQRT SUMPRODUCT SUMSQ TIME TRUNC VAR";
/// No function has this name, so every formula that reads the cell is without a result too.
const NOT_RUN: &str = "NOTRUN()";
/// Cells that each join the one before to itself would fill any memory.
const LONGEST_TEXT: usize = 1_000;

fn bounded(formula: &str) -> String {
    match formula.contains('&') || formula.contains("CONCATENATE") {
        true => format!("IF(LEN({formula})>{LONGEST_TEXT},{NOT_RUN},{formula})"),
        false => formula.to_owned(),
    }
}

/// Gives each such formula its result. One that cannot be worked out gets its own spelling, so that no other passes for it.
pub fn work_out(sheets: &mut [Sheet], driver: &mut dyn Driver) -> Result<(), ViewError> {
    let mut formulas = Vec::<(usize, Place, &str)>::new();
    for (at, sheet) in sheets.iter().enumerate() {
        let lacking = sheet.cells.iter().filter(|own| own.1.lacks_result);
        formulas.extend(lacking.filter_map(|(place, cell)| Some((at, *place, cell.formula.as_deref()?))));
    }
    if formulas.is_empty() {
        return Ok(());
    }
    let mut engine = Engine::new(sheets);
    let is_whole = formulas.iter().all(|(sheet, place, formula)| {
        // A backslash escapes a quote here, which it does not for the engine.
        let plain = formula.strip_prefix('=').filter(|own| !own.contains('\\'));
        let (work, text) = match plain.and_then(|own| Some((engine.work_of(own, FUNCTIONS)?, bounded(own)))) {
            Some(known) => known,
            None => (engine.work_of("", "").unwrap_or_default(), NOT_RUN.into()),
        };
        engine.spend(work).and_then(|()| engine.put(*sheet, *place, &text)).is_some()
    });
    if is_whole {
        engine.evaluate();
    }
    let results: Vec<(usize, Place, Value)> = formulas
        .iter()
        .map(|&(sheet, place, formula)| {
            let result = is_whole.then(|| engine.result(sheet, place)).flatten();
            (sheet, place, result.unwrap_or_else(|| formula.into()))
        })
        .collect();
    for (sheet, place, result) in results {
        driver.charge(result.as_str().map_or(0, text_cost))?;
        // The last digits of a float are the engine's, and not what the application shows.
        let result =
            if matches!(result, Value::Number(_)) { super::number_or_text(&comparable(&result)) } else { result };
        sheets[sheet].cells.entry(place).or_default().value = result;
    }
    Ok(())
}
