//! The cells, rows and columns of a sheet, with their repeats spelled out.

use crate::formats::office::Markup;
use crate::formats::office::model::{Cell, Format, Line, Sheet, dates, number_or_text, points, residue};
use crate::formats::office::opendocument::flow::Flow;
use crate::formats::office::opendocument::formula::of_cell;
use deskcap_core::office::address::{Area, MOST_COLUMNS, MOST_ROWS, address};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;
use std::ops::Range;

/// Charged ahead for each repeat of a cell, beside what it costs when it is put.
const REPEAT_COST: usize = 8;

/// The rows or the columns in `holder`, each with the groups that it is in.
fn lines<'a>(holder: Element<'a>, tag: &str, groups: &str, found: &mut Vec<(Element<'a>, String)>) {
    for child in holder.elements() {
        match child.tag() {
            own if own == tag => found.push((child, groups.to_owned())),
            own if own.starts_with("table-") && own.contains(&tag["table".len()..]) => {
                lines(child, tag, &format!("{groups}{own} "), found)
            }
            _ => {}
        }
    }
}

struct Reader<'a, 'f, 'd> {
    flow: &'f mut Flow<'a, 'd>,
    usual: Format,
    /// The format of a cell of each style, and what of that shows while it is empty.
    formats: HashMap<Option<&'a str>, [Value; 2]>,
    has_rules: bool,
}

impl<'a> Reader<'a, '_, '_> {
    fn format(&mut self, style: Option<&'a str>) -> Format {
        let mut format = self.flow.styles.whole_formats("table-cell", style.or(Some("Default"))).joined();
        format.fit_to("");
        format.retain(|key| !self.has_rules || key != "residue:map");
        if format.text("vertical_align") == Some("bottom") {
            format.take("vertical_align");
        }
        format
    }

    fn formats(&mut self, style: Option<&'a str>) -> &[Value; 2] {
        if !self.formats.contains_key(&style) {
            let format = self.format(style);
            self.formats.insert(style, [format.to_value().into(), format.beyond(&self.usual).to_value().into()]);
        }
        &self.formats[&style]
    }

    fn line(&mut self, element: Element<'a>, groups: &str, size: &str) -> Line {
        let (family, style) = (element.tag(), element.get("style-name"));
        let property = |name| self.flow.styles.property(family, style, name);
        let mut line =
            Line { hidden: element.get("visibility").is_some_and(|own| own != "visible"), ..Line::default() };
        line.size = property(size).and_then(points).filter(|_| property("use-optimal-row-height") != Some("true"));
        if property("break-before") == Some("page") {
            line.format.switch("page_break", Some(true));
        }
        if !groups.is_empty() {
            line.format.keep_as("groups", Some(groups.to_owned()));
        }
        line
    }

    /// Without its format, which may be that of its column.
    fn cell(&mut self, element: Element<'a>) -> Result<Cell, ViewError> {
        let (kind, mut cell) = (element.get("value-type"), Cell::default());
        let number = |own: f64| number_or_text(&own.to_string());
        let value = match kind {
            Some("float" | "percentage" | "currency") => element.get("value").map(number_or_text),
            Some("boolean") => element.get("boolean-value").map(|truth| (truth == "true").into()),
            Some("date") => element.get("date-value").map(|own| dates::serial(own).map_or(own.into(), number)),
            Some("time") => element.get("time-value").map(|own| dates::duration(own).map_or(own.into(), number)),
            _ if element.get("string-value").is_some_and(|text| !text.is_empty()) => {
                element.get("string-value").map(Value::from)
            }
            _ => Some(self.flow.plain_text(element)?).filter(|text| !text.is_empty()).map(Value::from),
        };
        (cell.value, cell.is_date) = (value.into(), kind == Some("date"));
        cell.formula = element.get("formula").map(|own| of_cell(own).into());
        cell.lacks_result = cell.value.is_null() && kind.is_none() && element.find("p").is_none();
        if let Some(note) = element.find("annotation") {
            cell.extras.push(("comment", self.flow.plain_text(note)?.into()));
        }
        for paragraph in element.all("p").filter(|own| own.elements().next().is_some()).take(1) {
            cell.extras.extend(paragraph.search("a").first().map(|link| ("link", link.get("href").into())));
            let span = |span: &Element<'a>| {
                format!(
                    "{} {}",
                    span.text(),
                    Value::from(self.flow.styles.formats("text", span.get("style-name")).letters.to_value())
                )
            };
            let spans: String = paragraph.search("span").iter().map(span).collect();
            cell.extras.extend((!spans.is_empty()).then(|| ("rich_text", residue::brief(spans).into())));
        }
        Ok(cell)
    }
}

fn add_validation(sheet: &mut Sheet, area: Area, words: &str) {
    let goes_on = |(own, said): &&mut (Area, String)| {
        own.columns == area.columns && own.rows.end == area.rows.start && said == words
    };
    match sheet.validations.iter_mut().rev().take(16).find(goes_on) {
        Some((own, _)) => own.rows.end = area.rows.end,
        None => sheet.validations.push((area, words.to_owned())),
    }
}

pub fn read<'a>(
    table: Element<'a>,
    validations: &HashMap<&str, String>,
    flow: &mut Flow<'a, '_>,
    sheet: &mut Sheet,
) -> Result<(), ViewError> {
    let mut reader =
        Reader { flow, usual: Format::default(), formats: HashMap::default(), has_rules: !sheet.rules.is_empty() };
    reader.usual = reader.format(None);
    sheet.usual_format = reader.usual.to_value().into();
    let (mut columns, mut rows, mut of_columns) = (Vec::new(), Vec::new(), Vec::<(Range<usize>, _)>::new());
    lines(table, "table-column", "", &mut columns);
    lines(table, "table-row", "", &mut rows);
    let mut left = 0_usize;
    for (column, groups) in columns {
        let span = left..left.saturating_add(column.number("number-columns-repeated").unwrap_or(1)).min(MOST_COLUMNS);
        sheet.add_columns(span.clone(), reader.line(column, &groups, "column-width"));
        left = span.end;
        of_columns.push((span, column.get("default-cell-style-name")));
    }
    of_columns.push((left..MOST_COLUMNS, None));
    let (mut top, mut written) = (0_usize, 0);
    for (row, groups) in rows {
        let stated = top..top.saturating_add(row.number("number-rows-repeated").unwrap_or(1));
        let rows = stated.start.min(MOST_ROWS)..stated.end.min(MOST_ROWS);
        sheet.add_rows(rows.clone(), reader.line(row, &groups, "row-height"));
        let (mut left, mut filled, mut blanks) = (0_usize, Vec::new(), Vec::new());
        // After its last cell, a row has the formats of the columns.
        for element in row.elements().map(Some).chain([None]) {
            let count = element.map_or(MOST_COLUMNS, |own| own.number("number-columns-repeated").unwrap_or(1));
            let columns = left..left.saturating_add(count).min(MOST_COLUMNS);
            left = columns.end;
            let mut cell = Cell::default();
            if let Some(element) = element {
                for mut shape in reader.flow.shapes(element)? {
                    shape.format.set("anchor", Some(address((top, columns.start))));
                    sheet.shapes.push(shape);
                }
                let span = |name| element.number(name).unwrap_or(1).max(1) - 1;
                let (across, down) = (span("number-columns-spanned"), span("number-rows-spanned"));
                if across > 0 || down > 0 {
                    let last = address((top.saturating_add(down), columns.start.saturating_add(across)));
                    sheet.merged.push(format!("{}:{last}", address((top, columns.start))));
                }
                if let Some(words) = element.get("content-validation-name").and_then(|name| validations.get(name)) {
                    reader.flow.driver.charge(2 * words.len() + 200)?;
                    add_validation(sheet, Area { rows: rows.clone(), columns: columns.clone() }, words);
                }
                if !element.children.is_empty() || element.get("value-type").or(element.get("formula")).is_some() {
                    cell = reader.cell(element)?;
                }
            }
            let (own, is_empty) =
                (element.and_then(|own| own.get("style-name")), cell.value.is_null() && cell.formula.is_none());
            let first = of_columns.partition_point(|(span, _)| span.end <= columns.start);
            for (span, inherited) in of_columns[first..].iter().take_while(|(span, _)| span.start < columns.end) {
                let span = span.start.max(columns.start)..span.end.min(columns.end);
                let [format, when_empty] = reader.formats(own.or(row.get("default-cell-style-name")).or(*inherited));
                if is_empty {
                    blanks.push((span.clone(), when_empty.clone()));
                }
                if !is_empty || !cell.extras.is_empty() {
                    let mut cell = Cell { format: if is_empty { Value::Null } else { format.clone() }, ..cell.clone() };
                    cell.is_date |= cell.has_date_format();
                    filled.extend(span.map(|column| (column, cell.clone())));
                }
            }
        }
        // Refused at once, where spelling a bomb out would take until the budget ran out.
        reader
            .flow
            .driver
            .charge(stated.len().saturating_sub(1).saturating_mul(filled.len()).saturating_mul(REPEAT_COST))?;
        for at in rows.clone().take(if filled.is_empty() { 0 } else { usize::MAX }) {
            filled.iter().try_for_each(|(column, cell)| sheet.put((at, *column), cell.clone(), reader.flow.driver))?;
        }
        sheet.add_blanks(rows.clone(), blanks, reader.flow.driver)?;
        (top, written) = (stated.end, rows.end);
    }
    let rest = of_columns.into_iter().map(|(span, style)| (span, reader.formats(style)[1].clone())).collect();
    sheet.add_blanks(written..MOST_ROWS, rest, reader.flow.driver)
}
