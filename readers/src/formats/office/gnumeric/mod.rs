//! Gnumeric's workbooks, which are one XML document, usually in gzip.

mod cells;
mod objects;
mod styles;

use super::model::{Format, Line, Sheet, Workbook, residue};
use super::{Document, Markup};
use deskcap_core::office::address::{Area, MOST_COLUMNS, MOST_ROWS, Token, place, tokens};
use deskcap_core::reader::{Driver, Source, ViewError};
use deskcap_core::value::Element;
use std::ops::Range;

/// The program's version, the window, the cursor, and what repeats the content.
const BOOKKEEPING: [&str; 10] = [
    "schemaLocation",
    "Version",
    "SheetNameIndex",
    "Geometry",
    "UIData",
    "MaxCol",
    "MaxRow",
    "Zoom",
    "Selections",
    "TopLeft",
];

pub fn root<'a>(source: &Source<'a>) -> Option<Element<'a>> {
    let root = source.base?.field("root").as_element().filter(|root| root.tag() == "Workbook")?;
    let mut namespaces = root.attributes().filter_map(|own| own.1.as_str());
    namespaces.any(|own| own.starts_with("http://www.gnumeric.org/")).then_some(root)
}

fn keep_rest(format: &mut Format, element: Element<'_>, known: &[&str]) {
    format.keep_rest(element, &[known, &BOOKKEEPING].concat());
}

/// A formula as Excel spells it: with its functions in capitals, and its numbers no longer than they were typed.
fn plain_formula(stored: &str) -> String {
    let piece = |(token, piece): (Token<'_>, &str)| match (token, piece.parse::<f64>()) {
        (Token::Function(name), _) => name.to_uppercase(),
        (Token::Word(_), Ok(number)) if piece.contains('.') => number.to_string(),
        _ => piece.to_owned(),
    };
    tokens(stored).map(piece).collect()
}

fn add_names(holder: Element<'_>, sheet: Option<&mut Sheet>, names: &mut Vec<(String, String)>) {
    let mut print_range = None;
    for name in holder.inside("Names") {
        let [own, meaning] = ["name", "value"].map(|tag| name.find(tag).map(Element::text).unwrap_or_default());
        match own.as_str() {
            "Sheet_Title" => {}
            "Print_Area" => print_range = meaning.rsplit('!').next().and_then(Area::parse),
            _ => names.push((own, plain_formula(&meaning).replace('$', ""))),
        }
    }
    sheet.into_iter().for_each(|own| own.format.set("print_range", print_range.as_ref().map(Area::to_string)));
}

/// The rows or the columns in `list`, with `usual` ones between them. A row that fits itself has no size.
fn lines(list: Option<Element<'_>>, usual: Option<f64>, most: usize) -> Vec<(Range<usize>, Line)> {
    let (plain, mut all, mut next) = (Line { size: usual, ..Line::default() }, Vec::new(), 0);
    for own in list.into_iter().flat_map(Element::elements) {
        let start = own.number("No").unwrap_or(0).clamp(next, most);
        let span = start..start.saturating_add(own.number("Count").unwrap_or(1)).min(most);
        let size = own.float("Unit").filter(|_| usual.is_some() || own.is("HardSize"));
        let mut format = Format::default();
        format.keep_attributes(own, &["No", "Count", "Unit", "HardSize", "Hidden"]);
        let line = Line { size, hidden: own.is("Hidden"), format: format.beyond(&Format::default()) };
        all.extend([(std::mem::replace(&mut next, span.end)..start, plain.clone()), (span, line)]);
    }
    all.push((next..most, plain));
    all
}

fn add_features(root: Element<'_>, sheet: &mut Sheet) {
    let format = &mut sheet.format;
    let read = ["Name", "Names", "Styles", "Cols", "Rows", "Cells", "Objects", "MergedRegions", "SheetLayout"];
    let named = ["Visibility", "HideGrid", "Protected", "TabColor", "PrintInformation", "Filters"];
    keep_rest(format, root, &[&read[..], &named].concat());
    format.switch("no_grid_lines", root.flag("HideGrid"));
    format.switch("protected", root.flag("Protected"));
    format.set("tab_color", root.get("TabColor").and_then(styles::color));
    format.measure("row_height", root.find("Rows").and_then(|own| own.float("DefaultSizePts")));
    if let Some(panes) = root.find("SheetLayout/FreezePanes") {
        let [first, rest] = ["FrozenTopLeft", "UnfrozenTopLeft"].map(|own| panes.get(own).and_then(place));
        let (first, rest) = (first.unwrap_or_default(), rest.unwrap_or_default());
        format.set("frozen_rows", (rest.0 > first.0).then_some(rest.0));
        format.set("frozen_columns", (rest.1 > first.1).then_some(rest.1));
    }
    if let Some(print) = root.find("PrintInformation") {
        format.set_unless("orientation", print.find("orientation").map(Element::text).as_deref(), &["portrait"]);
        format.set("paper", print.find("paper").map(Element::text));
        print.inside("Margins").for_each(|own| format.measure(&format!("margin_{}", own.tag()), own.float("Points")));
        format.keep_rest(print, &["orientation", "paper", "Margins"]);
    }
    let header = |area: Area| Area { rows: area.rows.start..area.rows.start + 1, ..area }.to_string();
    let buttons: Vec<_> = root.inside("Filters").filter_map(|own| Area::parse(own.get("Area")?)).map(header).collect();
    format.set_unless("filter_buttons", Some(&buttons.join(" ")), &[""]);
    let fields = root.inside("Filters").flat_map(Element::elements).filter_map(|own| residue::spelled(own, &[]));
    format.set_unless("filter", Some(&residue::brief(fields.collect())), &[""]);
    sheet.merged.extend(root.inside("MergedRegions").map(Element::text));
    let width = root.find("Cols").and_then(|own| own.float("DefaultSizePts")).or(Some(48.0));
    lines(root.find("Cols"), width, MOST_COLUMNS).into_iter().for_each(|(span, own)| sheet.add_columns(span, own));
    lines(root.find("Rows"), None, MOST_ROWS).into_iter().for_each(|(span, own)| sheet.add_rows(span, own));
}

fn about(root: Element<'_>) -> Format {
    let mut format = Format::default();
    keep_rest(&mut format, root, &["Sheets", "Names", "Attributes", "document-meta", "Calculation"]);
    // The rest of these are the window's scroll bars and tabs.
    let says = |own: Element<'_>, tag, text: &str| own.find(tag).is_some_and(|own| own.text().ends_with(text));
    let is_protected =
        root.inside("Attributes").any(|own| says(own, "name", "is_protected") && says(own, "value", "TRUE"));
    format.switch("protected", Some(is_protected));
    root.all("Calculation").for_each(|own| format.keep_rest(own, &["FloatRadix", "FloatDigits"]));
    for property in root.inside("document-meta/meta") {
        let is_described = ["title", "subject", "keyword", "description"].contains(&property.tag());
        if let Some(name) = property.get("name").or(is_described.then(|| property.tag())) {
            format.set_unless(&format!("document_{name}"), Some(&property.text()), &[""]);
        }
    }
    format
}

pub fn read(root: Element<'_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let (mut workbook, mut shared) = (Workbook::default(), cells::Shared::new(root));
    add_names(root, None, &mut workbook.names);
    for (at, own) in root.inside("Sheets").enumerate() {
        let hidden = own.get("Visibility").is_some_and(|own| !own.ends_with("_VISIBLE"));
        let mut sheet = Sheet::new(&own.find("Name").map(Element::text).unwrap_or_default(), hidden);
        let listed = root.inside("SheetNameIndex").nth(at);
        let size = [("Rows", 65_536), ("Cols", 256)]
            .map(|(name, usual)| listed.and_then(|own| own.number(name)).unwrap_or(usual));
        cells::read(own, size, &mut shared, &mut sheet, driver)?;
        add_features(own, &mut sheet);
        add_names(own, Some(&mut sheet), &mut workbook.names);
        own.inside("Objects").for_each(|object| objects::add(object, &mut sheet));
        workbook.sheets.push(sheet);
    }
    Ok(Document { fields: workbook.finish(driver)?, format: about(root) })
}
