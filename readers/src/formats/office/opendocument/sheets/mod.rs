//! A spreadsheet: its sheets, and the names, filters and pivot tables that the file keeps apart from them.

mod cells;
mod pivot;
mod rules;

use super::flow::Flow;
use super::formula::{areas, expression, of_cell, ranges};
use super::{pages, setting};
use crate::formats::office::Markup;
use crate::formats::office::model::{Format, Sheet, Workbook, residue};
use deskcap_core::office::address::Area;
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

/// What a validation takes, in words.
fn validation(rule: Element<'_>) -> String {
    let condition = rule.get("condition").unwrap_or_default();
    let condition = expression(condition.strip_prefix("of:").unwrap_or(condition));
    let mut words = match condition.strip_prefix("cell-content-is-in-list(").and_then(|own| own.strip_suffix(')')) {
        Some(list) => format!("one of {}", list.replace(['"', '$'], "")),
        None => condition,
    };
    words.extend(matches!(rule.get("display-list"), Some("none" | "no")).then_some("; no drop-down list"));
    words.extend(rule.find("error-message").is_none_or(|own| !own.is("display")).then_some("; not enforced"));
    for message in rule.elements() {
        let own = message.get("title").map(str::to_owned).into_iter().chain(message.all("p").map(Element::text));
        words.extend(own.map(|text| format!("; {}: {text}", message.tag())));
    }
    words
}

fn add_names(holder: Element<'_>, names: &mut Vec<(String, String)>) {
    for own in holder.inside("named-expressions") {
        let meaning = own.get("cell-range-address").map(ranges).or(own.get("expression").map(of_cell));
        names.push((own.get("name").unwrap_or_default().to_owned(), meaning.unwrap_or_default()));
    }
}

/// Frozen panes are kept with the settings of the window.
fn apply_view(view: Element<'_>, format: &mut Format) {
    for (way, key) in [("Vertical", "frozen_rows"), ("Horizontal", "frozen_columns")] {
        let count = setting(view, &format!("{way}SplitPosition")).and_then(|own| own.parse::<usize>().ok());
        format.set(
            key,
            count.filter(|own| *own > 0 && setting(view, &format!("{way}SplitMode")).as_deref() == Some("2")),
        );
    }
    format.switch("no_grid_lines", setting(view, "ShowGrid").map(|own| own == "false"));
}

fn sheet<'a>(
    table: Element<'a>,
    validations: &HashMap<&str, String>,
    flow: &mut Flow<'a, '_>,
) -> Result<Sheet, ViewError> {
    let style = table.get("style-name");
    let mut format = flow.styles.formats("table", style).frame;
    let hidden = format.take("residue:table-properties@display").is_some();
    let tab_color = format.take("residue:table-properties@tab-color");
    format.set("tab_color", tab_color);
    if let Some(master) =
        flow.styles.property("table", style, "master-page-name").and_then(|name| flow.styles.master_page(name))
    {
        format.apply(&pages::setup(&flow.styles, master));
        for part in master.elements().filter(|own| own.flag("display") != Some(false)) {
            format.keep_as(
                part.tag(),
                residue::spelled(part, &["style-name", "date", "time", "title", "file-name"]).or(Some("empty".into())),
            );
        }
    }
    format.switch("protected", table.flag("protected"));
    format.switch("password", Some(table.get("protection-key").is_some()));
    format.set(
        "print_range",
        table.get("print-ranges").map(|own| areas(own).map(|own| own.1.to_string()).collect::<Vec<_>>().join(",")),
    );
    let lines = [
        "table-column",
        "table-columns",
        "table-column-group",
        "table-header-columns",
        "table-row",
        "table-rows",
        "table-row-group",
        "table-header-rows",
    ];
    let read = [
        "name",
        "style-name",
        "protected",
        "protection-key",
        "protection-key-digest-algorithm",
        "print-ranges",
        "shapes",
        "conditional-formats",
        "named-expressions",
    ];
    format.keep_rest(table, &[&lines[..], &read].concat());
    let mut sheet = Sheet::new(table.get("name").unwrap_or_default(), hidden);
    sheet.format = format;
    sheet.rules = rules::read(table, &mut flow.styles);
    cells::read(table, validations, flow, &mut sheet)?;
    if let Some(shapes) = table.find("shapes") {
        sheet.shapes.extend(flow.shapes(shapes)?);
    }
    Ok(sheet)
}

fn add_filter(range: Element<'_>, workbook: &mut Workbook) {
    let (name, target) = (range.get("name").unwrap_or_default(), range.get("target-range-address").unwrap_or_default());
    if !name.starts_with("__Anonymous") {
        workbook.names.push((name.to_owned(), ranges(target)));
    }
    for (name, area) in areas(target) {
        let Some(sheet) = workbook.sheets.iter_mut().find(|sheet| sheet.name == name) else { continue };
        if range.is("display-filter-buttons") {
            sheet
                .format
                .set("filter_buttons", Some(Area { rows: area.rows.start..area.rows.start + 1, ..area }.to_string()));
        }
        if let Some(filter) = range.find("filter") {
            sheet.format.set("filter", residue::spelled(filter, &[]).map(residue::brief));
        }
    }
}

pub fn read<'a>(
    body: Element<'a>,
    flow: &mut Flow<'a, '_>,
    format: &mut Format,
) -> Result<Vec<(&'static str, Value)>, ViewError> {
    let validations =
        body.inside("content-validations").filter_map(|own| Some((own.get("name")?, validation(own)))).collect();
    let views = flow.package.root("settings.xml").map(|root| root.search("config-item-map-named")).unwrap_or_default();
    let views = views.into_iter().find(|own| own.get("name") == Some("Tables")).into_iter().flat_map(Element::elements);
    let views: HashMap<_, _> = views.map(|own| (own.get("name"), own)).collect();
    let mut workbook = Workbook::default();
    for table in body.all("table") {
        let mut own = sheet(table, &validations, flow)?;
        views.get(&table.get("name")).into_iter().for_each(|view| apply_view(*view, &mut own.format));
        add_names(table, &mut workbook.names);
        workbook.sheets.push(own);
    }
    add_names(body, &mut workbook.names);
    body.inside("database-ranges").for_each(|range| add_filter(range, &mut workbook));
    for (name, pivot) in body.inside("data-pilot-tables").filter_map(pivot::read) {
        if let Some(sheet) = workbook.sheets.iter_mut().find(|sheet| sheet.name == name) {
            sheet.pivots.push(pivot);
        }
    }
    format.switch("protected", body.flag("structure-protected"));
    let read = ["table", "content-validations", "named-expressions", "database-ranges", "data-pilot-tables"];
    format.keep_rest(
        body,
        &[&read[..], &["structure-protected", "protection-key", "protection-key-digest-algorithm"]].concat(),
    );
    workbook.finish(flow.driver)
}
