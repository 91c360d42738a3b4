//! SpreadsheetML: cells by address, with shared strings and shared formulas spelled out.

use super::{Links, color, is_on, slides};
use crate::formats::office::Markup;
use crate::formats::office::first::model::{Cell, Format, MOST_COLUMNS, Sheet, address, number_or_text};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use std::collections::BTreeMap;

pub fn read<'a>(workbook: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let table = links.targets("sharedStrings").next().map(|name| links.package.require(name)).transpose()?;
    let strings: Vec<Value> =
        table.into_iter().flat_map(|table| table.all("si")).map(|item| rich_text(item).into()).collect();
    let formats = links.part("styles").map(cell_formats).unwrap_or_default();
    let mut sheets = Vec::new();
    for listed in workbook.find("sheets").into_iter().flat_map(Element::elements) {
        let name = links.target(listed, "id").ok_or_else(|| ViewError::damaged("a sheet has no part"))?;
        let hidden = listed.get("state").is_some_and(|state| state != "visible");
        let mut sheet = Sheet::new(listed.get("name").unwrap_or_default(), hidden);
        let (root, links) = (links.package.require(name)?, Links::of(links.package, name));
        for ((row, column), cell) in cells(root, &links, &strings, &formats, driver)? {
            sheet.put(address(column, row), cell, driver)?;
        }
        let merged = root.find("mergeCells").into_iter().flat_map(Element::elements);
        sheet.merged = merged.filter_map(|range| range.get("ref").map(str::to_owned)).collect();
        for name in links.targets("drawing") {
            let own = Links::of(links.package, name);
            for anchor in links.package.root(name).into_iter().flat_map(Element::elements) {
                sheet.shapes.extend(slides::shapes(anchor, &own, driver)?);
            }
        }
        sheets.push(sheet.finish());
    }
    Ok(Value::object([("type", "spreadsheet".into()), ("sheets", Value::array(sheets))]))
}

/// A row and a column, from zero.
type Place = (usize, usize);

fn place(address: &str) -> Option<Place> {
    let (letters, digits) =
        address.split_at(address.find(|c: char| !c.is_ascii_uppercase()).filter(|at| (1..=3).contains(at))?);
    let column = letters.bytes().fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1) - 1;
    Some((digits.parse::<u32>().ok()?.checked_sub(1)? as usize, column)).filter(|_| column < MOST_COLUMNS)
}

fn cells<'a>(
    root: Element<'a>,
    links: &Links<'a, '_>,
    strings: &[Value],
    formats: &[Option<Value>],
    driver: &mut dyn Driver,
) -> Result<BTreeMap<Place, Value>, ViewError> {
    let comments = links.part("comments").into_iter().flat_map(|root| root.search("comment"));
    let mut comments: BTreeMap<Place, String> =
        comments.filter_map(|comment| Some((place(comment.get("ref")?)?, rich_text(comment.find("text")?)))).collect();
    let mut shared: foldhash::HashMap<&str, (Place, String)> = Default::default();
    let (mut found, mut next_row) = (BTreeMap::new(), 0);
    for row in root.find("sheetData").into_iter().flat_map(Element::elements) {
        let mut here =
            (row.get("r").and_then(|number| place(&format!("A{number}"))).map_or(next_row, |(row, _)| row), 0);
        next_row = here.0 + 1;
        for element in row.all("c") {
            here = element.get("r").and_then(place).unwrap_or(here);
            let stored = element.find("v").map(Element::text).filter(|text| !text.is_empty());
            let value = match element.get("t") {
                Some("s") => stored.and_then(|index| strings.get(index.parse::<usize>().ok()?).cloned()),
                Some("inlineStr") => element.find("is").map(|text| rich_text(text).into()),
                Some("b") => stored.map(|truth| matches!(truth.as_str(), "1" | "true").into()),
                Some("str" | "e" | "d") => stored.map(|text| unescaped(&text).into()),
                _ => stored.as_deref().map(number_or_text),
            };
            let formula = element.find("f").map(|formula| match (formula.text(), formula.get("si")) {
                (own, Some(group)) if own.is_empty() => {
                    shared.get(group).map_or(own, |(from, text)| shifted(text, *from, here))
                }
                (own, Some(group)) => shared.entry(group).insert_entry((here, own)).get().1.clone(),
                (own, None) => own,
            });
            driver.charge(64 + formula.as_ref().map_or(0, String::len))?;
            let cell = Cell {
                value: value.filter(|value| value.as_str() != Some("")),
                formula: formula.map(|text| format!("={text}")),
                comment: comments.remove(&here),
                format: formats.get(element.number("s").unwrap_or(0)).cloned().flatten(),
            };
            found.extend(cell.finish().map(|cell| (here, cell)));
            here.1 += 1;
        }
    }
    found.extend(
        comments
            .into_iter()
            .filter_map(|(at, text)| Some((at, Cell { comment: Some(text), ..Cell::default() }.finish()?))),
    );
    Ok(found)
}

fn rich_text(item: Element<'_>) -> String {
    unescaped(&item.all("t").chain(item.all("r").flat_map(|run| run.all("t"))).map(Element::text).collect::<String>())
}

/// A character that XML cannot hold is stored as `_x000D_`, and so is the `_` of text that looks like one.
fn unescaped(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("_x") {
        plain.push_str(before);
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        let escaped = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain.extend(escaped.into_iter().chain(if escaped.is_some() { "" } else { "_x" }.chars()));
        text = &after[if escaped.is_some() { 5 } else { 0 }..];
    }
    plain + text
}

/// `formula`, written for the cell `from`, as it reads in the cell `to`.
fn shifted(formula: &str, from: Place, to: Place) -> String {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '$' | '_' | '.');
    let (mut result, mut quote) = (String::new(), None);
    for piece in formula.split_inclusive(|c| !is_word(c)) {
        let (word, end) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        match place(&word.replace('$', "")).filter(|_| quote.is_none() && !matches!(end, "(" | "!")) {
            Some((row, column)) => {
                let (fixed_column, fixed_row) = (word.starts_with('$'), word[1..].contains('$'));
                let row = if fixed_row { row } else { (row + to.0).saturating_sub(from.0) };
                let column = if fixed_column { column } else { (column + to.1).saturating_sub(from.1) };
                let moved = address(column, row);
                let (letters, digits) = moved.split_at(moved.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
                let sign = |fixed| if fixed { "$" } else { "" };
                result.extend([sign(fixed_column), letters, sign(fixed_row), digits]);
            }
            None => result.push_str(word),
        }
        result.push_str(end);
        if matches!(end, "\"" | "'") && quote.is_none_or(|open| open == end) {
            quote = quote.xor(Some(end));
        }
    }
    result
}

fn cell_formats(styles: Element<'_>) -> Vec<Option<Value>> {
    let list = |name| styles.find(name).into_iter().flat_map(Element::elements).collect::<Vec<_>>();
    let (fonts, fills, borders) = (list("fonts"), list("fills"), list("borders"));
    let codes: foldhash::HashMap<_, _> =
        list("numFmts").iter().map(|code| (code.number("numFmtId"), code.get("formatCode"))).collect();
    let named_color = |holder: Element<'_>| {
        holder.get("rgb").map(color).or(holder.get("theme").map(|theme| format!("theme {theme}")))
    };
    let resolve = |style: Element<'_>| {
        let mut format = Format::default();
        if let Some(&font) = style.number("fontId").and_then(|at| fonts.get(at)) {
            for (key, tag) in [("bold", "b"), ("italic", "i"), ("underline", "u"), ("strike", "strike")] {
                format.switch(key, font.find(tag).map(is_on));
            }
            format.set("font", font.find("name").and_then(|name| name.get("val")));
            format.measure("size", font.find("sz").and_then(|size| size.get("val")?.parse().ok()));
            format.set("color", font.find("color").and_then(named_color));
        }
        let fill = style.number("fillId").and_then(|at| fills.get(at)?.find("patternFill"));
        format.set(
            "background",
            fill.filter(|fill| fill.get("patternType") == Some("solid"))
                .and_then(|fill| named_color(fill.find("fgColor")?)),
        );
        let sides =
            style.number("borderId").and_then(|at| borders.get(at)).into_iter().flat_map(|border| border.elements());
        let sides: Vec<String> =
            sides.filter_map(|side| Some(format!("{} {}", side.tag(), side.get("style")?))).collect();
        format.set_unless("border", Some(&sides.join(", ")), &[""]);
        let alignment = style.find("alignment");
        format.set_unless("align", alignment.and_then(|alignment| alignment.get("horizontal")), &["general"]);
        format.switch(
            "wrap",
            alignment.and_then(|alignment| alignment.get("wrapText")).map(|wrap| matches!(wrap, "1" | "true")),
        );
        let id = style.number("numFmtId");
        let code = codes.get(&id).copied().flatten().map_or_else(|| built_in_code(id.unwrap_or(0)), str::to_owned);
        format.set_unless("number_format", Some(&code), &["General"]);
        format.to_value()
    };
    list("cellXfs").into_iter().map(resolve).collect()
}

fn built_in_code(id: usize) -> String {
    let codes =
        [(0, "General"), (1, "0"), (2, "0.00"), (3, "#,##0"), (4, "#,##0.00"), (9, "0%"), (10, "0.00%"), (49, "@")];
    codes.iter().find(|code| code.0 == id).map_or_else(|| format!("built-in {id}"), |code| code.1.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shared_formula_moves_only_its_relative_references() {
        let moved = super::shifted("SUM(A1:$B1)+C$1+LOG10(Z9)&\"A1\"", (0, 0), (2, 1));
        assert_eq!(moved, "SUM(B3:$B3)+D$1+LOG10(AA11)&\"A1\"");
    }
}
