//! PresentationML and DrawingML: slides in show order, with their shapes.

use super::{EMU, Links, color};
use crate::formats::office::Markup;
use crate::formats::office::first::model::{self, Format, Paragraph, Shape, text_of};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

pub fn read<'a>(root: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let mut slides = Vec::new();
    for listed in root.find("sldIdLst").into_iter().flat_map(Element::elements) {
        let name = links.target(listed, "id").ok_or_else(|| ViewError::damaged("a slide has no part"))?;
        let (slide, links) = (links.package.require(name)?, Links::of(links.package, name));
        let mut on = |page: Option<Element<'a>>| {
            page.and_then(|page| page.find("cSld/spTree")).map_or(Ok(Vec::new()), |tree| shapes(tree, &links, driver))
        };
        let (own, mut notes) = (on(Some(slide))?, on(links.part("notesSlide"))?);
        notes.retain(|shape| shape.field("type").as_str() == Some("body"));
        slides.push(model::slide(own, text_of(&notes), matches!(slide.get("show"), Some("0" | "false"))));
    }
    Ok(Value::object([("type", "presentation".into()), ("slides", Value::array(slides))]))
}

pub fn shapes<'a>(tree: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Vec<Value>, ViewError> {
    let mut found = Vec::new();
    for element in tree.elements() {
        match element.tag() {
            "sp" | "pic" | "cxnSp" | "graphicFrame" | "grpSp" => found.push(shape(element, links, driver)?),
            "AlternateContent" | "Choice" => found.extend(shapes(element, links, driver)?),
            _ => {}
        }
    }
    Ok(found)
}

fn fill(holder: Element<'_>) -> Option<String> {
    let paint = holder.find("solidFill")?.elements().next()?;
    paint.get("val").map(|value| if paint.tag() == "srgbClr" { color(value) } else { value.to_owned() })
}

fn shape<'a>(element: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let properties = element.find("spPr").or(element.find("grpSpPr"));
    let placeholder = element.elements().next().and_then(|about| about.find("nvPr/ph"));
    let outline = properties.and_then(|properties| properties.find("prstGeom")?.get("prst"));
    let kind = match (element.tag(), placeholder.map(|placeholder| placeholder.get("type").unwrap_or("body"))) {
        (_, Some("ctrTitle")) => "title",
        (_, Some(role)) => role,
        ("pic", _) => "image",
        ("grpSp", _) => "group",
        ("graphicFrame", _) => "frame",
        _ => outline.unwrap_or("shape"),
    };
    let transform = properties.unwrap_or(element).find("xfrm");
    let measure = |(part, name)| Some(transform?.find(part)?.get(name)?.parse::<f64>().ok()? / EMU);
    let mut format = Format::default();
    format.set("fill", properties.and_then(fill));
    format.set("line", properties.and_then(|properties| fill(properties.find("ln")?)));
    let mut body = paragraphs(element, links, driver)?;
    if let Some(table) = element.find("graphic/graphicData/tbl") {
        let mut cell = |cell| model::table_cell(paragraphs(cell, links, driver)?, driver);
        let row = |row: Element<'a>| row.all("tc").map(&mut cell).collect();
        body.push(model::table(table.all("tr").map(row).collect::<Result<_, ViewError>>()?));
    }
    let shape = Shape {
        kind: kind.to_owned(),
        bounds: [("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy")].map(measure),
        format,
        body,
        image: element.find("blipFill").and_then(|picture| links.picture(picture)),
        members: shapes(element, links, driver)?,
    };
    shape.finish(driver)
}

fn paragraphs<'a>(
    holder: Element<'a>,
    links: &Links<'a, '_>,
    driver: &mut dyn Driver,
) -> Result<Vec<Value>, ViewError> {
    let paragraph = |element: Element<'a>| {
        let mut format = Format::default();
        if let Some(properties) = element.find("pPr") {
            let names = [("ctr", "center"), ("r", "right"), ("just", "justify")];
            format.set("align", names.iter().find(|name| Some(name.0) == properties.get("algn")).map(|name| name.1));
            format.set(
                "list_level",
                properties.number("lvl").filter(|level| (1..9).contains(level)).map(|level| level + 1),
            );
            format.set(
                "list",
                properties.find("buChar").map(|_| "bullet").or(properties.find("buAutoNum").map(|_| "number")),
            );
        }
        let mut paragraph = Paragraph::new(None, format.clone());
        for run in element.elements() {
            let text = match run.tag() {
                "r" => run.find("t").map(Element::text).unwrap_or_default(),
                "br" => "\n".to_owned(),
                // A field's text is what it showed when saved, and changes by itself.
                "fld" => format!("{{{}}}", run.get("type").unwrap_or("field")),
                _ => continue,
            };
            paragraph.push(
                &text,
                &run.find("rPr").map_or_else(|| format.clone(), |own| format.then(&run_format(own, links))),
            );
        }
        paragraph.finish(driver)
    };
    holder.find("txBody").into_iter().flat_map(|body| body.all("p")).map(paragraph).collect()
}

fn run_format(properties: Element<'_>, links: &Links<'_, '_>) -> Format {
    let mut format = Format::default();
    for (key, name) in [("bold", "b"), ("italic", "i"), ("underline", "u"), ("strike", "strike")] {
        format.switch(key, properties.get(name).map(|value| !matches!(value, "0" | "false" | "none" | "noStrike")));
    }
    format.measure("size", properties.number("sz").map(|hundredths| hundredths as f64 / 100.0));
    format.set("color", fill(properties));
    format.set("font", properties.find("latin").and_then(|font| font.get("typeface")));
    format.set("link", properties.find("hlinkClick").and_then(|link| links.target(link, "id")));
    format
}
