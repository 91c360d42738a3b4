//! The conditional formats of a worksheet.

use super::plain_formula;
use super::styles::Styles;
use crate::formats::office::Markup;
use crate::formats::office::model::conditions::{Rule, Test};
use crate::formats::office::model::residue;
use deskcap_core::office::address::{Area, Place};
use deskcap_core::value::Element;

const OPERATORS: [(&str, &str); 6] = [
    ("equal", "="),
    ("notEqual", "<>"),
    ("greaterThan", ">"),
    ("greaterThanOrEqual", ">="),
    ("lessThan", "<"),
    ("lessThanOrEqual", "<="),
];

fn test(rule: Element<'_>, base: Place, areas: &[Area]) -> Test {
    let formulas: Vec<String> = rule.all("formula").map(|own| plain_formula(&own.text())).collect();
    let (kind, operator) = (rule.get("type").unwrap_or_default(), rule.get("operator").unwrap_or_default());
    match (kind, &formulas[..], OPERATORS.iter().find(|own| own.0 == operator)) {
        ("cellIs", [operand, ..], Some((_, operator))) => Test::Compared(operator, operand.clone()),
        ("cellIs", [low, high], _) => Test::between(base, low, high, operator == "between"),
        ("top10", ..) => {
            Test::ranked(base, areas, rule.get("rank").unwrap_or("10"), !rule.is("bottom"), rule.is("percent"))
        }
        ("aboveAverage", ..) if rule.get("stdDev").is_none() => {
            let side = if rule.flag("aboveAverage") == Some(false) { "<" } else { ">" };
            Test::against_average(base, areas, &format!("{side}{}", if rule.is("equalAverage") { "=" } else { "" }))
        }
        ("duplicateValues" | "uniqueValues", ..) => Test::repeated(base, areas, kind == "duplicateValues"),
        // The rules about text, blanks and errors each come with a formula that says the same.
        (_, [formula, ..], _) if kind != "timePeriod" => Test::Formula(formula.clone()),
        _ => Test::Other(residue::spelled(rule, &["priority", "dxfId", "extLst"]).unwrap_or_default()),
    }
}

/// The first has the highest priority.
pub fn read(root: Element<'_>, styles: &Styles<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for group in root.all("conditionalFormatting") {
        let areas: Vec<Area> = group.get("sqref").unwrap_or_default().split(' ').filter_map(Area::parse).collect();
        let Some(base) = areas.iter().map(Area::first).reduce(|one, other| (one.0.min(other.0), one.1.min(other.1)))
        else {
            continue;
        };
        for rule in group.all("cfRule").take(64) {
            let format = rule.number("dxfId").map(|number| styles.of_rule(number)).unwrap_or_default();
            let (test, stops) = (test(rule, base, &areas), rule.is("stopIfTrue"));
            rules.push((
                rule.number("priority"),
                Rule { areas: areas.clone(), base, test, format, stops, is_evaluated: false },
            ));
        }
    }
    rules.sort_by_key(|(priority, _)| *priority);
    rules.into_iter().map(|(_, rule)| rule).collect()
}
