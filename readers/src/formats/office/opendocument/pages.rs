//! A text, with the setup, headers and footers of the pages that it uses.

use super::flow::Flow;
use super::properties::paint;
use super::styles::{Formats, Styles};
use crate::formats::office::Markup;
use crate::formats::office::model::{self, Format, Margins, residue};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

/// The size, margins and background of a master page.
pub fn setup<'a>(styles: &Styles<'a>, master: Element<'a>) -> Format {
    let mut formats = Formats::default();
    for group in styles.page_layout(master).into_iter().flat_map(Element::elements) {
        match group.tag().strip_suffix("-style") {
            Some(part) if master.all(part).all(|own| own.flag("display") == Some(false)) => {}
            Some(_) => formats.frame.keep(group),
            None => styles.apply(group, &mut formats),
        }
    }
    paint(&mut formats.frame, "background");
    // A grid that is switched off still has its measures.
    let has_grid = formats.frame.get("residue:page-layout-properties@layout-grid-mode").is_some();
    formats.frame.retain(|key| has_grid || !key.contains("layout-grid"));
    formats.frame
}

pub fn read<'a>(
    body: Element<'a>,
    flow: &mut Flow<'a, '_>,
    format: &mut Format,
) -> Result<Vec<(&'static str, Value)>, ViewError> {
    let mut fields = vec![("type", "text".into()), ("body", Value::array(flow.blocks(body)?))];
    format.switch("tracks_changes", body.find("tracked-changes").map(|own| own.flag("track-changes") != Some(false)));
    format.keep_attributes(body, &[]);
    let Some(common) = flow.styles.common else { return Ok(fields) };
    for own in common.inside("styles").filter(|own| own.tag().ends_with("-configuration")) {
        let name = format!("{}{}", own.get("note-class").unwrap_or_default(), own.tag());
        format.keep_as(
            &name,
            residue::spelled(
                own,
                &["citation-style-name", "citation-body-style-name", "master-page-name", "default-style-name"],
            ),
        );
    }
    flow.styles = Styles::new(Some(common), common);
    let (mut margins, mut pages, mut used) = (Margins::default(), Vec::new(), Vec::new());
    for name in flow.pages.clone() {
        let master = flow.styles.master_page(name);
        let next = master.and_then(|own| own.get("next-style-name")).filter(|next| *next != name);
        used.extend(master.into_iter().chain(next.and_then(|next| flow.styles.master_page(next))));
    }
    for (number, master) in used.into_iter().enumerate().take(1_024) {
        pages.push(model::page_setup(setup(&flow.styles, master)));
        for part in master.elements().filter(|own| own.flag("display") != Some(false)) {
            let (kind, which) =
                part.tag().split_once('-').map_or((part.tag(), None), |(kind, which)| (kind, Some(which)));
            let which = which.map(|own| if own == "left" { "even" } else { own });
            margins.add(kind == "header", number, which, flow.blocks(part)?);
        }
    }
    fields.extend(margins.with_pages(pages));
    Ok(fields)
}
