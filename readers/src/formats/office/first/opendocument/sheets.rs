//! Cells by address, with repeated rows and columns spelled out.

use super::flow::Flow;
use crate::formats::office::Markup;
use crate::formats::office::first::model::{Cell, MOST_COLUMNS, Sheet, address, number_or_text, record};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

/// Charged ahead for each repeat of a cell, beside what it costs when it is put.
const REPEAT_COST: usize = 8;

pub fn sheet<'a>(table: Element<'a>, flow: &mut Flow<'a, '_>) -> Result<Value, ViewError> {
    let hidden = flow.styles.property("table", table.get("style-name"), "display") == Some("false");
    let mut sheet = Sheet::new(table.get("name").unwrap_or_default(), hidden);
    let mut column_styles = Vec::new();
    let groups = table.elements().filter(|child| child.tag().contains("column"));
    for column in
        groups.flat_map(|group| if group.tag() == "table-column" { vec![group] } else { group.search("table-column") })
    {
        let count = column.number("number-columns-repeated").unwrap_or(1).min(MOST_COLUMNS - column_styles.len());
        column_styles.extend(std::iter::repeat_n(column.get("default-cell-style-name"), count));
    }
    let mut formats = foldhash::HashMap::default();
    let mut top = 0_usize;
    for row in table.search("table-row") {
        let rows = top..top.saturating_add(row.number("number-rows-repeated").unwrap_or(1));
        let (mut left, mut filled) = (0_usize, Vec::new());
        for element in row.elements() {
            let columns =
                left..left.saturating_add(element.number("number-columns-repeated").unwrap_or(1)).min(MOST_COLUMNS);
            left = columns.end;
            sheet.shapes.extend(flow.shapes(element)?);
            let span = |name| element.number(name).unwrap_or(1).max(1) - 1;
            let (across, down) = (span("number-columns-spanned"), span("number-rows-spanned"));
            if across > 0 || down > 0 {
                let last = address(columns.start.saturating_add(across), top.saturating_add(down));
                sheet.merged.push(format!("{}:{last}", address(columns.start, top)));
            }
            if element.children.is_empty() && element.get("value-type").or(element.get("formula")).is_none() {
                continue;
            }
            let Some(content) = cell(element, flow)?.finish() else { continue };
            for column in columns {
                let inherited = row.get("default-cell-style-name").or(column_styles.get(column).copied().flatten());
                let style = element.get("style-name").or(inherited);
                let format = formats.entry(style).or_insert_with(|| flow.styles.format("table-cell", style).to_value());
                let field = |key| content.get(key).cloned();
                let fields = [
                    ("value", field("value")),
                    ("formula", field("formula")),
                    ("format", format.clone()),
                    ("comment", field("comment")),
                ];
                filled.push((column, if format.is_some() { record(fields) } else { content.clone() }));
            }
        }
        // Refused at once, where spelling a bomb out would take until the budget ran out.
        flow.driver.charge((rows.len().saturating_sub(1)).saturating_mul(filled.len()).saturating_mul(REPEAT_COST))?;
        for at in rows.clone().take(if filled.is_empty() { 0 } else { usize::MAX }) {
            filled.iter().try_for_each(|(column, cell)| sheet.put(address(*column, at), cell.clone(), flow.driver))?;
        }
        top = rows.end;
    }
    if let Some(shapes) = table.find("shapes") {
        sheet.shapes.extend(flow.shapes(shapes)?);
    }
    Ok(sheet.finish())
}

fn cell<'a>(element: Element<'a>, flow: &mut Flow<'a, '_>) -> Result<Cell, ViewError> {
    let stated = |name| element.get(name).map(Value::from);
    let value = match element.get("value-type") {
        Some("float" | "percentage" | "currency") => element.get("value").map(number_or_text),
        Some("boolean") => element.get("boolean-value").map(|truth| (truth == "true").into()),
        Some("date") => stated("date-value"),
        Some("time") => stated("time-value"),
        _ if element.get("string-value").is_some_and(|text| !text.is_empty()) => stated("string-value"),
        _ => Some(flow.plain_text(element)?).filter(|text| !text.is_empty()).map(Value::from),
    };
    let comment = element.find("annotation").map(|note| flow.plain_text(note)).transpose()?;
    Ok(Cell { value, formula: element.get("formula").map(plain_formula), comment, format: None })
}

/// `of:=SUM([.C2:.C11])` as it is typed: `=SUM(C2:C11)`.
fn plain_formula(stored: &str) -> String {
    let formula = stored.find('=').map_or(stored, |at| &stored[at..]);
    let (mut plain, mut quote, mut previous) = (String::new(), None, ' ');
    for c in formula.chars() {
        match c {
            '"' | '\'' if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                plain.push(c);
            }
            '[' | ']' if quote.is_none() => {}
            '.' if quote.is_none() && matches!(previous, '[' | ':') => {}
            _ => plain.push(c),
        }
        previous = c;
    }
    plain
}
