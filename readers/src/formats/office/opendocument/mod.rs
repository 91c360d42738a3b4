//! OpenDocument spreadsheets, texts, presentations and drawings.

mod chart;
mod flow;
mod formula;
mod inline;
mod numbers;
mod pages;
mod properties;
mod shapes;
mod sheets;
mod slides;
mod styles;

use super::model::{Format, residue};
use super::{Document, Markup, Package};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Element;
use flow::Flow;
use styles::Styles;

const SHAPES: &str =
    "frame custom-shape rect ellipse circle line polyline polygon path connector measure caption regular-polygon g";

fn is_shape(element: Element<'_>) -> bool {
    SHAPES.split(' ').any(|tag| tag == element.tag())
}

fn describe(package: &Package<'_>, format: &mut Format) {
    for property in package.root("meta.xml").into_iter().flat_map(|root| root.inside("meta")) {
        let name = property.get("name").filter(|_| property.tag() == "user-defined").unwrap_or(property.tag());
        if !["date", "AppVersion", "language"].contains(&name) && !residue::is_bookkeeping(name, None) {
            let key = format!("document_{}", name.replace("keyword", "keywords"));
            let all: Vec<String> = format.text(&key).map(str::to_owned).into_iter().chain([property.text()]).collect();
            format.set_unless(&key, Some(&residue::brief(all.join(", "))), &[""]);
        }
    }
}

/// The fonts that the styles of a part use and that it does not declare, for which an application takes another.
fn undeclared_fonts(root: Element<'_>) -> impl Iterator<Item = &str> {
    let styles = ["styles", "automatic-styles"].into_iter().flat_map(move |tag| root.inside(tag));
    let used = styles.filter_map(|style| style.find("text-properties")?.get("font-name"));
    let declared: foldhash::HashSet<&str> =
        root.inside("font-face-decls").filter_map(|face| face.get("name")).collect();
    used.filter(move |name| !declared.contains(name))
}

/// The value of a setting among the children of `holder`.
fn setting(holder: Element<'_>, name: &str) -> Option<String> {
    holder.all("config-item").find(|item| item.get("name") == Some(name)).map(Element::text)
}

pub(super) fn read(package: &Package<'_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let (content, common) = (package.require("content.xml")?, package.root("styles.xml"));
    let body = content.inside("body").next().ok_or_else(|| ViewError::damaged("its content.xml has no body"))?;
    let (mut flow, mut format) = (Flow::new(package, Styles::new(common, content), body, driver), Format::default());
    format.keep_rest(content, &["body", "automatic-styles", "font-face-decls"]);
    describe(package, &mut format);
    format.keep_as(
        "undeclared font",
        common.into_iter().chain([content]).flat_map(undeclared_fonts).min().map(str::to_owned),
    );
    let mut fields = match body.tag() {
        "spreadsheet" => sheets::read(body, &mut flow, &mut format),
        "presentation" | "drawing" => slides::read(body, &mut flow, &mut format),
        _ => pages::read(body, &mut flow, &mut format),
    }?;
    if body.tag() != "presentation" {
        fields.push(("styles", flow.styles.definitions()));
    }
    Ok(Document { fields, format })
}
