//! Office Open XML documents, workbooks and presentations. Parts are found through relationships, never by number.

mod slides;
mod word;
mod workbook;

use crate::formats::office::{Links, Markup, Package};
use deskcap_core::reader::{Driver, Source, ViewError};
use deskcap_core::value::{Element, Value};

/// English Metric Units in a point.
const EMU: f64 = 12_700.0;

/// A switch such as `<b/>`, which is on unless its value says otherwise.
fn is_on(switch: Element<'_>) -> bool {
    !matches!(switch.get("val"), Some("0" | "false" | "off" | "none"))
}

/// `#rrggbb`, from that or `AARRGGBB`.
fn color(hex: &str) -> String {
    format!("#{}", hex.get(hex.len().saturating_sub(6)..).unwrap_or(hex).to_lowercase())
}

pub fn read(source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let package = Package::new(source.base);
    package.check_depth()?;
    let top = Links::of(&package, "");
    let name = top.targets("officeDocument").next().ok_or_else(|| ViewError::damaged("it has no main part"))?;
    let (main, links) = (package.require(name)?, Links::of(&package, name));
    let document = match main.tag() {
        "workbook" => workbook::read(main, &links, driver),
        "presentation" => slides::read(main, &links, driver),
        _ => word::read(main, &links, driver),
    };
    package.check_allowance().and(document)
}
