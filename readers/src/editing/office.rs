//! The edits that only the XML of an office document allows.

use super::elements::Node;
use super::splices::{Compared, Stretch, spliced};

fn attribute<'a>(node: &Node<'a>, text: &'a str, name: &str) -> Option<Stretch> {
    node.attributes(text).into_iter().find(|own| own.0 == name).map(|own| own.1)
}

/// The formula of a cell whose result is a number or is not stored, without its equals sign.
fn numeric_formula<'a>(cell: &Node<'a>, text: &'a str) -> Option<Stretch> {
    let value = |name| attribute(cell, text, name).map(|own| &text[own]);
    match cell.name {
        "table:table-cell" if matches!(value("office:value-type"), Some("float" | "currency" | "percentage")) => {
            let formula = attribute(cell, text, "table:formula")?;
            Some(formula.start + text[formula.clone()].find('=')? + 1..formula.end)
        }
        "c" if matches!(value("t"), None | Some("n")) => {
            Some(cell.children.iter().find(|own| own.name == "f")?.children.first()?.whole.clone())
        }
        "gnm:Cell" if value("ValueType").or(value("Rows")).is_none() => {
            let formula = &cell.children.first()?.whole;
            text[formula.clone()].starts_with('=').then(|| formula.start + 1..formula.end)
        }
        _ => None,
    }
}

/// Each new formula, inside another that changes nothing.
pub fn respelled<'a>(compared: &Compared<'a>, nodes: &[&Node<'a>]) -> Option<(String, String)> {
    let text = compared.new;
    let is_new = |formula: &Stretch| {
        compared.change_of(formula).is_some_and(|own| !compared.old[own.old.clone()].contains(&text[formula.clone()]))
    };
    let formulas: Vec<Stretch> = nodes.iter().filter_map(|cell| numeric_formula(cell, text)).filter(is_new).collect();
    // Gnumeric does not say which results are numbers.
    let may_be_text = nodes.first()?.name == "gnm:Workbook";
    let other = |formula: &str| if may_be_text { format!("if(TRUE,{formula})") } else { format!("1*({formula})") };
    let first = &text[formulas.first()?.clone()];
    let respelled = formulas.iter().map(|own| (own.clone(), other(&text[own.clone()])));
    Some((
        format!("each new formula spelled otherwise, such as `={}` for `={first}`", other(first)),
        spliced(text, respelled),
    ))
}

/// The last row, run or slide that has new text, hidden as the application would hide it.
pub fn hidden<'a>(part: &str, compared: &Compared<'a>, nodes: &[&Node<'a>]) -> Option<(String, String)> {
    let text = compared.new;
    let is_new =
        |node: &Node<'_>| node.all().iter().any(|own| own.name.is_empty() && compared.change_of(&own.whole).is_some());
    let with_attribute = |node: &Node<'a>, name: &str, value: &str| match attribute(node, text, name) {
        Some(old) => (old, value.to_owned()),
        None => (node.start_tag.end - 1..node.start_tag.end - 1, format!(" {name}=\"{value}\"")),
    };
    let hide = |node: &&Node<'a>| {
        let (thing, replacement) = match node.name {
            "table:table-row" if text.contains("<office:spreadsheet") => {
                ("row", with_attribute(node, "table:visibility", "collapse"))
            }
            "row" if part.starts_with("xl/worksheets/") => ("row", with_attribute(node, "hidden", "1")),
            "p:sld" => ("slide", with_attribute(node, "show", "0")),
            "w:r" => match node.children.iter().find(|own| own.name == "w:rPr") {
                Some(look) if !look.children.is_empty() => {
                    ("text", (look.start_tag.end..look.start_tag.end, "<w:vanish/>".into()))
                }
                look => {
                    let place = look.map_or(node.start_tag.end..node.start_tag.end, |own| own.whole.clone());
                    ("text", (place, "<w:rPr><w:vanish/></w:rPr>".into()))
                }
            },
            _ => return None,
        };
        is_new(node).then(|| (format!("the last changed {thing} hidden"), spliced(text, [replacement])))
    };
    nodes.iter().rev().find_map(hide)
}
