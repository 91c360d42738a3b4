//! WordprocessingML: paragraphs with their runs joined and their styles resolved.

use super::{EMU, Links, color, is_on};
use crate::formats::office::Markup;
use crate::formats::office::first::model::{
    self, Format, Paragraph, STYLE_DEPTH, Shape, record, text_of, unless_empty,
};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

struct Document<'a, 'p> {
    links: &'p Links<'a, 'p>,
    styles: HashMap<&'a str, Element<'a>>,
    default_style: Option<&'a str>,
    defaults: Format,
    /// Footnotes, endnotes and comments, by their tag and id.
    notes: HashMap<(&'a str, &'a str), Element<'a>>,
    /// The abstract numbering of each list.
    lists: HashMap<&'a str, Element<'a>>,
    driver: &'p mut dyn Driver,
}

pub fn read<'a>(root: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let styles = || links.part("styles").into_iter().flat_map(|root| root.all("style"));
    let is_default = |style: &Element<'_>| {
        matches!(style.get("default"), Some("1" | "true")) && style.get("type") == Some("paragraph")
    };
    let mut defaults = Format::default();
    let declared = links.part("styles").and_then(|root| root.find("docDefaults"));
    declared.into_iter().flat_map(Element::elements).for_each(|holder| apply(holder, &mut defaults));
    let notes = ["footnotes", "endnotes", "comments"]
        .into_iter()
        .filter_map(|kind| links.part(kind))
        .flat_map(Element::elements);
    let numbering = |tag| links.part("numbering").into_iter().flat_map(move |root| root.all(tag));
    let schemes: HashMap<_, _> = numbering("abstractNum").map(|scheme| (scheme.get("abstractNumId"), scheme)).collect();
    let mut document = Document {
        links,
        styles: styles().filter_map(|style| Some((style.get("styleId")?, style))).collect(),
        default_style: styles().find(is_default).and_then(|style| style.get("styleId")),
        defaults,
        notes: notes.filter_map(|note| Some(((note.tag(), note.get("id")?), note))).collect(),
        lists: numbering("num")
            .filter_map(|list| Some((list.get("numId")?, *schemes.get(&value(list, "abstractNumId"))?)))
            .collect(),
        driver,
    };
    let body = document.blocks(root.find("body").ok_or_else(|| ViewError::damaged("the document has no body"))?)?;
    let mut margin = |kind: &str| -> Result<_, ViewError> {
        let parts = links.targets(kind).filter_map(|name| links.package.root(name));
        let mut all = parts.map(|part| document.blocks(part)).collect::<Result<Vec<_>, _>>()?;
        all.retain(|blocks| !text_of(blocks).is_empty());
        all.sort_by_cached_key(|blocks| text_of(blocks));
        all.dedup();
        Ok(unless_empty(all.concat()))
    };
    let (headers, footers) = (margin("header")?, margin("footer")?);
    Ok(record([
        ("type", Some("text".into())),
        ("body", Some(Value::array(body))),
        ("headers", headers),
        ("footers", footers),
    ]))
}

fn value<'a>(holder: Element<'a>, path: &'a str) -> Option<&'a str> {
    holder.find(path)?.get("val")
}

/// Lays the paragraph and run properties that `holder` has over `format`.
fn apply(holder: Element<'_>, format: &mut Format) {
    let twips = |element: Element<'_>, name| Some(element.get(name)?.parse::<f64>().ok()? / 20.0);
    for property in holder.all("pPr").chain(holder.all("rPr")).flat_map(Element::elements) {
        let value = property.get("val");
        match property.tag() {
            "b" => format.switch("bold", Some(is_on(property))),
            "i" => format.switch("italic", Some(is_on(property))),
            "u" => format.switch("underline", Some(is_on(property))),
            "strike" => format.switch("strike", Some(is_on(property))),
            "pageBreakBefore" => format.switch("page_break", Some(is_on(property))),
            "sz" => format.measure("size", twips(property, "val").map(|size| size * 10.0)),
            "rFonts" => format.set_unless("font", property.get("ascii"), &[]),
            "color" => format.set("color", value.filter(|value| *value != "auto").map(color)),
            "shd" => format.set("background", property.get("fill").filter(|fill| *fill != "auto").map(color)),
            "highlight" => format.set_unless("highlight", value, &["none"]),
            "vertAlign" => format.set_unless("position", value, &["baseline"]),
            "outlineLvl" => {
                format.set("heading_level", property.number("val").filter(|level| *level < 9).map(|level| level + 1))
            }
            "jc" => {
                let align = value.map(|align| {
                    [("both", "justify"), ("end", "right")].iter().find(|a| a.0 == align).map_or(align, |a| a.1)
                });
                format.set_unless("align", align, &["left", "start"]);
            }
            "ind" => {
                format.measure("indent", twips(property, "left").or(twips(property, "start")));
                format.measure(
                    "first_line_indent",
                    twips(property, "firstLine").or(twips(property, "hanging").map(|out| -out)),
                );
            }
            "spacing" => {
                format.measure("space_before", twips(property, "before"));
                format.measure("space_after", twips(property, "after"));
                let height = twips(property, "line").map(|line| match property.get("lineRule") {
                    None | Some("auto") => format!("{:.0}%", line / 0.12),
                    Some(_) => format!("{line}pt"),
                });
                format.set_unless("line_height", height.as_deref(), &["100%"]);
            }
            _ => {}
        }
    }
}

impl<'a> Document<'a, '_> {
    /// `base`, then the style and its ancestors, then what `element` says itself.
    fn resolve(&self, base: &Format, style: Option<&'a str>, element: Element<'a>) -> Format {
        let find = |id: Option<&str>| self.styles.get(id?).copied();
        let lineage: Vec<_> =
            std::iter::successors(find(style), |style| find(value(*style, "basedOn"))).take(STYLE_DEPTH).collect();
        let mut format = base.clone();
        lineage.into_iter().rev().chain([element]).for_each(|holder| apply(holder, &mut format));
        format
    }

    fn blocks(&mut self, holder: Element<'a>) -> Result<Vec<Value>, ViewError> {
        let mut blocks = Vec::new();
        for child in holder.elements() {
            match child.tag() {
                "p" => blocks.push(self.paragraph(child)?),
                "tbl" => {
                    let mut cell = |cell| model::table_cell(self.blocks(cell)?, self.driver);
                    let row = |row: Element<'a>| row.search("tc").into_iter().map(&mut cell).collect();
                    blocks
                        .push(model::table(child.search("tr").into_iter().map(row).collect::<Result<_, ViewError>>()?));
                }
                "sdt" | "sdtContent" | "customXml" => blocks.extend(self.blocks(child)?),
                _ => {}
            }
        }
        Ok(blocks)
    }

    fn paragraph(&mut self, element: Element<'a>) -> Result<Value, ViewError> {
        let style = value(element, "pPr/pStyle").or(self.default_style);
        let mut format = self.resolve(&self.defaults, style, element);
        if let Some(scheme) = value(element, "pPr/numPr/numId").and_then(|id| self.lists.get(id)) {
            let level = value(element, "pPr/numPr/ilvl").unwrap_or("0");
            let marker =
                scheme.all("lvl").find(|own| own.get("ilvl") == Some(level)).and_then(|own| value(own, "numFmt"));
            if let Some(marker) = marker.filter(|marker| *marker != "none") {
                format.set("list", Some(if marker == "bullet" { "bullet" } else { "number" }));
                format.set("list_level", level.parse::<u8>().ok().map(|level| usize::from(level) + 1));
            }
        }
        let name = style.map(|id| self.styles.get(id).and_then(|style| value(*style, "name")).unwrap_or(id).to_owned());
        let mut paragraph = Paragraph::new(name, format.clone());
        self.inline(element, &format, &mut paragraph)?;
        paragraph.finish(self.driver)
    }

    fn inline(&mut self, holder: Element<'a>, format: &Format, paragraph: &mut Paragraph) -> Result<(), ViewError> {
        for child in holder.elements() {
            match child.tag() {
                "t" => paragraph.push(&child.text(), format),
                "tab" => paragraph.push("\t", format),
                "br" if child.get("type") == Some("page") => paragraph.push("\x0c", format),
                "br" | "cr" => paragraph.push("\n", format),
                "noBreakHyphen" => paragraph.push("\u{2011}", format),
                "r" => self.inline(child, &self.resolve(format, value(child, "rPr/rStyle"), child), paragraph)?,
                "drawing" | "pict" => paragraph.objects.push(self.drawing(child)?),
                "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" | "sdtPr" => {}
                tag if let Some(kind) = tag.strip_suffix("Reference") => {
                    let Some(note) = child.get("id").and_then(|id| self.notes.remove(&(kind, id))) else { continue };
                    // Notes are out of reach meanwhile: a chain of them would nest without limit.
                    let others = std::mem::take(&mut self.notes);
                    let (kind, text) = (if kind == "comment" { kind } else { "note" }, text_of(&self.blocks(note)?));
                    self.notes = others;
                    paragraph.objects.push(Value::object([("type", kind.into()), ("text", text.trim().into())]));
                }
                tag => {
                    let mut format = format.clone();
                    format.set_unless("link", self.links.target(child, "id").filter(|_| tag == "hyperlink"), &[]);
                    self.inline(child, &format, paragraph)?;
                }
            }
        }
        Ok(())
    }

    fn drawing(&mut self, element: Element<'a>) -> Result<Value, ViewError> {
        let extent = |name| Some(element.search("extent").first()?.get(name)?.parse::<f64>().ok()? / EMU);
        let boxes = element.search("txbxContent").into_iter().map(|text| self.blocks(text));
        let (body, image) = (boxes.collect::<Result<Vec<_>, _>>()?.concat(), self.links.picture(element));
        let kind = if image.is_some() { "image" } else { "shape" }.to_owned();
        Shape { kind, bounds: [None, None, extent("cx"), extent("cy")], body, image, ..Shape::default() }
            .finish(self.driver)
    }
}
