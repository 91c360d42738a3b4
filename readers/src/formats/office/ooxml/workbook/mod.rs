//! SpreadsheetML workbooks.

mod cells;
mod features;
mod pivot;
mod rules;
mod styles;

use super::drawing::{Canvas, Theme, is_shape};
use super::{EMU, chosen};
use crate::formats::office::model::{Format, Sheet, Workbook, rounded};
use crate::formats::office::{Document, Links, Markup};
use deskcap_core::office::address::{address, respelled};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Element;
use styles::Styles;

/// What all the sheets of a workbook share.
struct Shared<'a> {
    strings: Vec<cells::RichText>,
    styles: Styles<'a>,
    is_from_1904: bool,
}

/// Without the marks of functions that are newer than the format.
fn plain_formula(stored: &str) -> String {
    if stored.contains("_xl") { stored.replace("_xlfn.", "").replace("_xlws.", "") } else { stored.to_owned() }
}

fn add_drawings<'a>(
    root: Element<'a>,
    links: &Links<'a, '_>,
    theme: Theme<'a>,
    sheet: &mut Sheet,
    driver: &mut dyn Driver,
) -> Result<(), ViewError> {
    for (root, own) in root.all("drawing").filter_map(|own| links.open(links.target(own, "id")?)) {
        for anchor in chosen(root) {
            let corner = |tag| {
                let index =
                    |name| anchor.find(tag)?.find(name)?.text().parse::<usize>().ok().filter(|own| *own < 1 << 24);
                Some(address((index("row")?, index("col")?)))
            };
            for element in chosen(anchor).filter(is_shape) {
                let mut shape = *Canvas::new(&own, theme).shape(element, driver)?;
                // The cells that it is tied to decide where it stands, whatever its own position says.
                let size = |name| Some(anchor.find("ext")?.float(name)? / EMU);
                let offset = |path| Some(anchor.find(path)?.text().parse::<f64>().ok()? / EMU);
                shape.bounds = [offset("from/colOff"), offset("from/rowOff"), size("cx"), size("cy")];
                shape.format.set("end_x", offset("to/colOff").map(rounded));
                shape.format.set("end_y", offset("to/rowOff").map(rounded));
                shape.format.set("anchor", corner("from"));
                shape.format.set("anchor_end", corner("to"));
                sheet.shapes.push(shape);
            }
        }
    }
    Ok(())
}

pub fn read<'a>(root: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let table = links.targets("sharedStrings").next().map(|name| links.package.require(name)).transpose()?;
    let shared = Shared {
        strings: table.into_iter().flat_map(|table| table.all("si")).map(cells::RichText::new).collect(),
        styles: Styles::new(links.part("styles"), Theme::of(links), driver)?,
        is_from_1904: root.find("workbookPr").is_some_and(|own| own.is("date1904")),
    };
    let mut workbook = Workbook::default();
    for listed in root.inside("sheets") {
        let name = links.target(listed, "id").ok_or_else(|| ViewError::damaged("a sheet has no part"))?;
        let hidden = listed.get("state").is_some_and(|state| state != "visible");
        let mut sheet = Sheet::new(listed.get("name").unwrap_or_default(), hidden);
        let (own, links) = (links.package.require(name)?, Links::of(links.package, name));
        sheet.usual_format = shared.styles.usual.clone();
        cells::read(own, &shared, &mut sheet, driver)?;
        features::read(own, &links, &shared.styles, &mut sheet);
        add_drawings(own, &links, shared.styles.theme, &mut sheet, driver)?;
        sheet.pivots = links.targets("pivotTable").filter_map(|name| pivot::read(links.open(name)?)).collect();
        workbook.sheets.push(sheet);
    }
    for name in root.inside("definedNames") {
        let meaning = plain_formula(&name.text());
        let area = || respelled(meaning.rsplit('!').next().unwrap_or_default(), |own| own.area().to_string());
        let sheet = name.number("localSheetId").and_then(|at| workbook.sheets.get_mut(at));
        match (name.get("name").unwrap_or_default(), sheet) {
            // The range of a filter, which its sheet gives too.
            ("_xlnm._FilterDatabase", _) => {}
            ("_xlnm.Print_Area", Some(sheet)) => sheet.format.set("print_range", Some(area())),
            ("_xlnm.Print_Titles", Some(sheet)) => {
                sheet.format.set("print_titles", Some(meaning.replace(&format!("{}!", sheet.name), "")))
            }
            (own, _) => workbook.names.push((own.to_owned(), meaning.replace('$', ""))),
        }
    }
    let mut format = Format::default();
    format.switch("dates_from_1904", Some(shared.is_from_1904));
    for child in chosen(root) {
        match child.tag() {
            "sheets" | "definedNames" | "pivotCaches" => {}
            "workbookPr" => format.keep_rest(child, &["date1904"]),
            "workbookProtection" => {
                format.switch("protected", Some(child.is("lockStructure") || child.is("lockWindows")))
            }
            _ => format.keep(child),
        }
    }
    Ok(Document { fields: workbook.finish(driver)?, format })
}
