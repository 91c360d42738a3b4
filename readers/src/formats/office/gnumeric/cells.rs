//! The cells of a sheet, each with the style of the region that it lies in.

use super::plain_formula;
use super::styles::{Region, usual_format};
use crate::formats::office::Markup;
use crate::formats::office::model::{Cell, Sheet, dates, number_or_text, numbers, residue};
use deskcap_core::office::address::{MOST_COLUMNS, MOST_ROWS, Place, copied};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use std::collections::{BTreeMap, BTreeSet};

/// What all the sheets of a workbook share.
pub struct Shared<'a> {
    /// A formula that many cells have is spelled only in the first, and the others give its number.
    formulas: foldhash::HashMap<&'a str, (Place, String)>,
    is_from_1904: bool,
}

impl<'a> Shared<'a> {
    pub fn new(root: Element<'a>) -> Self {
        let convention = root.find("Calculation").and_then(|own| own.get("DateConvention"));
        Self { formulas: Default::default(), is_from_1904: convention.is_some_and(|own| own.ends_with("1904")) }
    }

    fn formula(&mut self, element: Element<'a>, here: Place) -> Option<String> {
        let text = plain_formula(&element.text());
        match (element.get("ExprID"), element.get("Rows").zip(element.get("Cols"))) {
            (_, Some((rows, columns))) => Some(format!("{{{text}}} in {rows} by {columns} cells")),
            (Some(group), _) if text.is_empty() => {
                self.formulas.get(group).map(|(from, text)| copied(text, *from, here))
            }
            (Some(group), _) => Some(self.formulas.entry(group).insert_entry((here, text)).get().1.clone()),
            _ => Some(text).filter(|own| !own.is_empty()),
        }
    }

    fn cell(&mut self, element: Element<'a>, here: Place, region: Option<&Region>) -> Cell {
        let mut cell = Cell { format: region.map(|own| own.format.clone()).unwrap_or_default(), ..Cell::default() };
        // A copied formula comes with its last result, as `Value`.
        match element.get("ValueType").filter(|_| element.get("Value").is_none()) {
            None => (cell.formula, cell.lacks_result) = (self.formula(element, here).map(Into::into), true),
            Some("20") => cell.value = (element.text() == "TRUE").into(),
            Some("30" | "40") => cell.value = number_or_text(&element.text()),
            Some(_) => cell.value = Some(element.text()).filter(|own| !own.is_empty()).into(),
        }
        // A value that was typed as a date or a percentage brings its format along, for a style that has none.
        match element.get("ValueFormat") {
            Some(runs) if runs.starts_with("@[") => cell.extras.push(("rich_text", residue::brief(runs.into()).into())),
            Some(code) if cell.format.get("number_format").is_none() => {
                numbers::normalized(code)
                    .into_iter()
                    .for_each(|own| cell.format = cell.format.with("number_format", own));
            }
            _ => {}
        }
        cell.is_date = cell.has_date_format();
        if let Some(day) = cell.number().filter(|_| cell.is_date && self.is_from_1904) {
            cell.value = number_or_text(&(day + dates::FROM_1904).to_string());
        }
        cell
    }
}

/// `size` is the number of the sheet's rows, and of its columns.
pub fn read<'a>(
    root: Element<'a>,
    size: [usize; 2],
    shared: &mut Shared<'a>,
    sheet: &mut Sheet,
    driver: &mut dyn Driver,
) -> Result<(), ViewError> {
    sheet.usual_format = usual_format().to_value().into();
    let mut regions =
        root.inside("Styles").map(|own| Region::read(own, size, sheet, driver)).collect::<Result<Vec<_>, _>>()?;
    regions.sort_by_key(|own| own.area.rows.start);
    let placed = |own: Element<'a>| {
        Some(((own.number("Row")?.min(MOST_ROWS - 1), own.number("Col")?.min(MOST_COLUMNS - 1)), own))
    };
    let cells: BTreeMap<Place, Element<'a>> = root.inside("Cells").filter_map(placed).collect();
    // From one of these rows to the next, the same regions lie side by side.
    let spans = regions.iter().map(|own| own.area.rows.clone()).chain(cells.keys().map(|own| own.0..own.0 + 1));
    let edges = Vec::from_iter(spans.flat_map(|own| [own.start, own.end]).collect::<BTreeSet<_>>());
    let (mut coming, mut beside) = (regions.iter().peekable(), BTreeMap::<usize, &Region>::new());
    for rows in edges.windows(2).map(|pair| pair[0]..pair[1]) {
        beside.retain(|_, own| own.area.rows.end > rows.start);
        beside.extend(
            std::iter::from_fn(|| coming.next_if(|own| own.area.rows.start <= rows.start))
                .map(|own| (own.area.columns.start, own)),
        );
        driver.charge(beside.len())?;
        let mut filled = BTreeSet::new();
        for (here, element) in cells.range((rows.start, 0)..(rows.end, 0)) {
            let region = beside.range(..=here.1).next_back().map(|own| *own.1).filter(|own| own.area.contains(*here));
            let cell = shared.cell(*element, *here, region);
            if !cell.value.is_null() || cell.formula.is_some() {
                filled.insert(here.1);
                sheet.put(*here, cell, driver)?;
            }
        }
        let mut blanks = Vec::<(_, Value)>::new();
        for Region { area, when_empty, .. } in beside.values().filter(|own| !own.area.columns.is_empty()) {
            let stops = filled.range(area.columns.clone()).copied().chain([area.columns.end]);
            let mut start = area.columns.start;
            blanks.extend(stops.map(|stop| (std::mem::replace(&mut start, stop + 1)..stop, when_empty.clone())));
        }
        sheet.add_blanks(rows, blanks, driver)?;
    }
    Ok(())
}
