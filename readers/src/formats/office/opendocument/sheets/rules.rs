//! The conditional formats of a sheet.

use crate::formats::office::Markup;
use crate::formats::office::model::conditions::{Rule, Test};
use crate::formats::office::model::residue;
use crate::formats::office::opendocument::formula::{areas, expression};
use crate::formats::office::opendocument::styles::Styles;
use deskcap_core::office::address::{Area, Place, address};
use deskcap_core::value::Element;

fn test(stored: &str, base: Place, areas: &[Area]) -> Test {
    let (stored, cell) = (expression(stored), address(base));
    let operators = [(">=", ">="), ("<=", "<="), ("!=", "<>"), (">", ">"), ("<", "<"), ("=", "=")];
    if let Some(test) =
        operators.iter().find_map(|(mark, own)| Some(Test::Compared(own, stored.strip_prefix(mark)?.to_owned())))
    {
        return test;
    }
    let (name, argument) = stored.strip_suffix(')').and_then(|own| own.split_once('(')).unwrap_or((&stored, ""));
    match (name, argument.split_once(',').filter(|_| !argument.contains('('))) {
        ("formula-is", _) => Test::Formula(argument.to_owned()),
        ("between" | "not-between", Some((low, high))) => Test::between(base, low, high, name == "between"),
        ("contains-text", _) => Test::Formula(format!("ISNUMBER(SEARCH({argument},{cell}))")),
        ("not-contains-text", _) => Test::Formula(format!("ISERROR(SEARCH({argument},{cell}))")),
        ("begins-with", _) => Test::Formula(format!("LEFT({cell},LEN({argument}))={argument}")),
        ("ends-with", _) => Test::Formula(format!("RIGHT({cell},LEN({argument}))={argument}")),
        ("is-error", _) => Test::Formula(format!("ISERROR({cell})")),
        ("is-no-error", _) => Test::Formula(format!("NOT(ISERROR({cell}))")),
        ("duplicate" | "unique", _) => Test::repeated(base, areas, name == "duplicate"),
        ("top-elements" | "bottom-elements" | "top-percent" | "bottom-percent", _) => {
            Test::ranked(base, areas, argument, name.starts_with("top"), name.ends_with("percent"))
        }
        ("above-average", _) => Test::against_average(base, areas, ">"),
        ("below-average", _) => Test::against_average(base, areas, "<"),
        ("above-equal-average", _) => Test::against_average(base, areas, ">="),
        ("below-equal-average", _) => Test::against_average(base, areas, "<="),
        _ => Test::Other(stored.clone()),
    }
}

pub fn read<'a>(table: Element<'a>, styles: &mut Styles<'a>) -> Vec<Rule> {
    let (mut rules, usual) = (Vec::new(), styles.whole_formats("table-cell", Some("Default")).joined());
    for group in table.inside("conditional-formats") {
        let targets: Vec<Area> =
            areas(group.get("target-range-address").unwrap_or_default()).map(|own| own.1).collect();
        for condition in group.elements().take(64) {
            let base = condition.get("base-cell-address").and_then(|own| areas(own).next()).map(|own| own.1);
            let base = base.as_ref().or(targets.first()).map(Area::first).unwrap_or_default();
            let test = match condition.get("value").filter(|_| condition.tag() == "condition") {
                Some(stored) => test(stored, base, &targets),
                None => Test::Other(residue::spelled(condition, &[]).unwrap_or_default()),
            };
            let style =
                condition.get("apply-style-name").or(condition.get("style")).map(|name| styles.stored_name(name));
            let mut format = styles.whole_formats("table-cell", style.or(Some("Default"))).joined().beyond(&usual);
            format.fit_to("");
            // Of several conditions that hold, only the first is shown.
            rules.push(Rule { areas: targets.clone(), base, test, format, stops: true, is_evaluated: false });
        }
    }
    rules
}
