//! What a worksheet has beside its cells: panes, filters, validation, links, comments, protection and print setup.

use super::cells::RichText;
use super::styles::Styles;
use super::{plain_formula, rules};
use crate::formats::office::model::{Format, Sheet, residue};
use crate::formats::office::ooxml::chosen;
use crate::formats::office::{Links, Markup};
use deskcap_core::office::address::{Area, place};
use deskcap_core::value::Element;

fn view(view: Element<'_>, format: &mut Format) {
    // A pane that is split and not frozen is only a way of looking.
    let frozen = view.find("pane").filter(|pane| pane.get("state").is_some_and(|state| state.starts_with("frozen")));
    for (name, key) in [("ySplit", "frozen_rows"), ("xSplit", "frozen_columns")] {
        format.set(key, frozen.and_then(|pane| pane.number(name)).filter(|count| *count > 0));
    }
    format.switch("no_grid_lines", view.flag("showGridLines").map(|is_shown| !is_shown));
    format.keep_rest(view, &["pane", "showGridLines"]);
}

fn validation(rule: Element<'_>, sheet: &mut Sheet) {
    let kind = rule.get("type").unwrap_or("none");
    let bound = |tag| rule.find(tag).map(|own| plain_formula(&own.text())).unwrap_or_default();
    let operator = rule.get("operator").unwrap_or("between");
    let mut words = match kind {
        "none" => "any value".to_owned(),
        "list" => format!("one of {}", bound("formula1").trim_matches('"').replace('$', "")),
        "custom" => bound("formula1"),
        _ if operator.ends_with("etween") => {
            format!("{kind} {operator} {} and {}", bound("formula1"), bound("formula2"))
        }
        _ => format!("{kind} {operator} {}", bound("formula1")),
    };
    // In spite of its name, this hides the list.
    words.extend(rule.is("showDropDown").then_some("; no drop-down list"));
    words.extend((!rule.is("showErrorMessage")).then_some("; not enforced"));
    for name in ["promptTitle", "prompt", "errorTitle", "error"] {
        words.extend(rule.get(name).filter(|own| !own.is_empty()).map(|own| format!("; {name}: {own}")));
    }
    let ranges = rule.get("sqref").map(str::to_owned).or(rule.find("sqref").map(Element::text)).unwrap_or_default();
    sheet.validations.extend(ranges.split(' ').filter_map(Area::parse).map(|area| (area, words.clone())));
}

pub fn read<'a>(root: Element<'a>, links: &Links<'a, '_>, styles: &Styles<'a>, sheet: &mut Sheet) {
    let extensions = root.inside("extLst").flat_map(Element::elements);
    for child in chosen(root).chain(extensions) {
        let format = &mut sheet.format;
        match child.tag() {
            "sheetData" | "cols" | "drawing" | "legacyDrawing" | "extLst" | "conditionalFormatting" => {}
            "sheetPr" => {
                format.set("tab_color", child.find("tabColor").and_then(|own| styles.color(own)));
                format.keep_rest(child, &["tabColor"]);
            }
            "sheetFormatPr" => {
                format.measure("row_height", child.float("defaultRowHeight").filter(|_| child.is("customHeight")));
                format.keep_rest(child, &["defaultColWidth", "baseColWidth", "defaultRowHeight", "customHeight"]);
            }
            "sheetViews" => child.elements().take(1).for_each(|own| view(own, format)),
            "sheetProtection" => {
                format.switch("protected", child.flag("sheet"));
                format.switch("password", Some(child.get("password").or(child.get("hashValue")).is_some()));
                let secret = ["sheet", "password", "hashValue", "saltValue", "spinCount", "algorithmName"];
                format.keep_rest(child, &secret);
            }
            "autoFilter" => {
                format.set(
                    "filter_buttons",
                    child
                        .get("ref")
                        .and_then(Area::parse)
                        .map(|area| Area { rows: area.rows.start..area.rows.start + 1, ..area }.to_string()),
                );
                let conditions: String =
                    child.all("filterColumn").filter_map(|own| residue::spelled(own, &[])).collect();
                format.set_unless("filter", Some(&residue::brief(conditions)), &[""]);
            }
            "pageSetup" => {
                format.set_unless("orientation", child.get("orientation"), &["portrait", "default"]);
                format.set("paper", child.get("paperSize"));
                format.keep_rest(child, &["orientation", "paperSize", "useFirstPageNumber"]);
            }
            "pageMargins" => {
                for (name, inches) in child.attributes() {
                    format.measure(
                        &format!("margin_{name}"),
                        inches.as_str().and_then(|own| own.parse::<f64>().ok()).map(|own| 72.0 * own),
                    );
                }
            }
            "mergeCells" => {
                sheet.merged.extend(child.elements().filter_map(|range| range.get("ref").map(str::to_owned)))
            }
            "dataValidations" => child.elements().for_each(|own| validation(own, sheet)),
            "hyperlinks" => {
                for link in child.elements() {
                    let inside = link.get("location").map(|own| format!("#{own}")).unwrap_or_default();
                    let target = format!("{}{inside}", links.target(link, "id").unwrap_or_default());
                    let area = link.get("ref").and_then(Area::parse).unwrap_or_default();
                    area.places().take(64).for_each(|place| sheet.annotate(place, "link", target.as_str().into()));
                }
            }
            _ => format.keep(child),
        }
    }
    sheet.rules = rules::read(root, styles);
    if let Some(comments) = links.part("comments") {
        for comment in comments.search("comment") {
            if let Some((place, text)) = comment.get("ref").and_then(place).zip(comment.find("text")) {
                sheet.annotate(place, "comment", RichText::new(text).text);
            }
        }
        // It holds the boxes in which they are shown.
        root.find("legacyDrawing")
            .and_then(|own| links.target(own, "id"))
            .into_iter()
            .for_each(|name| links.package.pass_over(name));
    }
}
