//! The page setup of each section, and the headers and footers that are shown.

use super::Flow;
use super::properties::{Styles, twips};
use crate::formats::office::model::{self, Format, Margins, residue};
use crate::formats::office::ooxml::is_on;
use crate::formats::office::{Links, Markup};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

fn setup(section: Element<'_>) -> Format {
    let mut format = Format::default();
    for own in section.elements() {
        match own.tag() {
            "headerReference" | "footerReference" | "titlePg" => {}
            "pgSz" => {
                format.measure("page_width", twips(own, "w"));
                format.measure("page_height", twips(own, "h"));
            }
            "pgMar" => {
                for side in ["top", "bottom", "left", "right", "gutter"] {
                    format.measure(&format!("margin_{side}"), twips(own, side));
                }
                // How far a header or a footer stands from the edge says nothing while there is none.
                for (side, tag) in [("header", "headerReference"), ("footer", "footerReference")] {
                    format.measure(&format!("margin_{side}"), twips(own, side).filter(|_| section.find(tag).is_some()));
                }
            }
            "cols" => format.set("text_columns", own.number("num").filter(|count| *count > 1)),
            "type" => format.set_unless("section_start", own.get("val"), &["nextPage"]),
            "pgNumType" => {
                format.set_unless("page_numbering", own.get("fmt"), &["decimal"]);
                format.set("first_page_number", own.number("start"));
            }
            "footnotePr" | "endnotePr" => format
                .keep_as(own.tag(), residue::spelled(own, &[]).filter(|own| !own.ends_with("(numFmt(val=decimal))"))),
            // A grid of no type is switched off.
            "docGrid" if own.get("type").is_none_or(|kind| kind == "default") => {}
            "textDirection" if own.get("val") == Some("lrTb") => {}
            _ => format.keep(own),
        }
    }
    format
}

pub fn read<'a>(
    body: Element<'a>,
    has_even_pages: bool,
    links: &Links<'a, '_>,
    styles: &mut Styles<'a>,
    driver: &mut dyn Driver,
) -> Result<Vec<(&'static str, Value)>, ViewError> {
    let (mut margins, mut pages) = (Margins::default(), Vec::new());
    for (number, section) in body.search("sectPr").into_iter().enumerate() {
        let (mut format, has_title_page) = (setup(section), section.find("titlePg").is_some_and(is_on));
        format.switch("different_first_page", Some(has_title_page));
        pages.push(model::page_setup(format));
        for reference in section.elements().filter(|own| own.tag().ends_with("erReference")) {
            let which = Some(reference.get("type").unwrap_or("no")).filter(|own| *own != "default");
            let is_shown = which.is_none_or(|own| if own == "first" { has_title_page } else { has_even_pages });
            let part = links.target(reference, "id").and_then(|name| links.open(name));
            if let Some((root, own)) = part.filter(|_| is_shown) {
                let blocks = Flow::new(&own, styles, driver).apart(root)?;
                margins.add(reference.tag().starts_with("header"), number, which, blocks);
            }
        }
    }
    Ok(margins.with_pages(pages))
}
