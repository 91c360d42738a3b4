//! OpenDocument text, spreadsheets, presentations and drawings.

mod flow;
mod sheets;
mod styles;

use super::model::{self, record, text_of, unless_empty};
use crate::formats::office::{Markup, Package};
use deskcap_core::reader::{Driver, Source, ViewError};
use deskcap_core::value::{Element, Value};
use flow::Flow;
use styles::Styles;

pub fn read(source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let package = Package::new(source.base);
    package.check_depth()?;
    let (content, common) = (package.require("content.xml")?, package.root("styles.xml"));
    let body = content.find("body").and_then(|body| body.elements().next());
    let body = body.ok_or_else(|| ViewError::damaged("its content.xml has no body"))?;
    let mut flow = Flow { package: &package, styles: Styles::new(common, content), driver };
    match body.tag() {
        "spreadsheet" => {
            let sheets =
                body.all("table").map(|table| sheets::sheet(table, &mut flow)).collect::<Result<Vec<_>, _>>()?;
            Ok(Value::object([("type", "spreadsheet".into()), ("sheets", Value::array(sheets))]))
        }
        "presentation" | "drawing" => {
            let slides = body.all("page").map(|page| slide(page, &mut flow)).collect::<Result<Vec<_>, _>>()?;
            Ok(Value::object([("type", body.tag().into()), ("slides", Value::array(slides))]))
        }
        _ => {
            let blocks = flow.blocks(body, 0)?;
            let mut margin = |tag: &str| -> Result<_, ViewError> {
                let Some(common) = common else { return Ok(None) };
                flow.styles = Styles::new(Some(common), common);
                let parts = common.find("master-styles").into_iter().flat_map(|pages| pages.search(tag));
                let mut blocks = parts.map(|part| flow.blocks(part, 0)).collect::<Result<Vec<_>, _>>()?;
                blocks.retain(|blocks| !text_of(blocks).is_empty());
                Ok(unless_empty(blocks.concat()))
            };
            let (headers, footers) = (margin("header")?, margin("footer")?);
            Ok(record([
                ("type", Some("text".into())),
                ("body", Some(Value::array(blocks))),
                ("headers", headers),
                ("footers", footers),
            ]))
        }
    }
}

fn slide<'a>(page: Element<'a>, flow: &mut Flow<'a, '_>) -> Result<Value, ViewError> {
    let shapes = flow.shapes(page)?;
    let mut notes = page.find("notes").map_or(Ok(Vec::new()), |notes| flow.shapes(notes))?;
    notes.retain(|shape| shape.field("type").as_str() == Some("notes"));
    let hidden = flow.styles.property("drawing-page", page.get("style-name"), "visibility") == Some("hidden");
    Ok(model::slide(shapes, text_of(&notes), hidden))
}
