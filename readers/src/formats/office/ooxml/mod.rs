//! Office Open XML workbooks, documents and presentations.

mod drawing;
mod slides;
mod word;
mod workbook;

use super::{Document, Links, Markup, Package};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Element;

/// English Metric Units in a point.
const EMU: f64 = 12_700.0;

/// A switch such as `<b/>`, which is on unless its value says otherwise.
fn is_on(switch: Element<'_>) -> bool {
    !matches!(switch.get("val"), Some("0" | "false" | "off" | "none"))
}

/// The children of `holder`. Of content that is given in several ways, the first stands for all.
fn chosen(holder: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    holder.elements().flat_map(|child| {
        let first = child.elements().next().filter(|_| child.tag() == "AlternateContent");
        first.into_iter().flat_map(Element::elements).chain(first.is_none().then_some(child))
    })
}

pub(super) fn read(package: &Package<'_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let top = Links::of(package, "");
    let name = top.targets("officeDocument").next().ok_or_else(|| ViewError::damaged("it has no main part"))?;
    let (main, links) = (package.require(name)?, Links::of(package, name));
    let mut document = match main.tag() {
        "workbook" => workbook::read(main, &links, driver),
        "presentation" => slides::read(main, &links, driver),
        _ => word::read(main, &links, driver),
    }?;
    let described = ["title", "subject", "keywords", "description", "category"];
    for property in top.part("core-properties").into_iter().flat_map(Element::elements) {
        if described.contains(&property.tag()) {
            document.format.set_unless(&format!("document_{}", property.tag()), Some(&property.text()), &[""]);
        }
    }
    for property in top.part("custom-properties").into_iter().flat_map(Element::elements) {
        document.format.set(&format!("document_{}", property.get("name").unwrap_or_default()), Some(property.text()));
    }
    Ok(document)
}
