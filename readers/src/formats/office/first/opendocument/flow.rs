//! Paragraphs, tables and shapes, wherever they stand.

use super::styles::{Styles, points};
use crate::formats::office::first::model::{self, Format, Paragraph, Shape, record, text_of};
use crate::formats::office::{Markup, Package};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

pub struct Flow<'a, 'd> {
    pub package: &'d Package<'a>,
    pub styles: Styles<'a>,
    pub driver: &'d mut dyn Driver,
}

/// The list that a paragraph is in.
#[derive(Clone, Copy, Default)]
struct List<'a> {
    style: Option<&'a str>,
    level: usize,
}

fn is_shape(element: Element<'_>) -> bool {
    const SHAPES: [&str; 14] = [
        "frame",
        "custom-shape",
        "rect",
        "ellipse",
        "circle",
        "line",
        "polyline",
        "polygon",
        "path",
        "connector",
        "measure",
        "caption",
        "regular-polygon",
        "g",
    ];
    SHAPES.contains(&element.tag())
}

impl<'a> Flow<'a, '_> {
    pub fn blocks(&mut self, holder: Element<'a>, level: usize) -> Result<Vec<Value>, ViewError> {
        let mut blocks = Vec::new();
        self.gather(holder, List { style: None, level }, &mut blocks)?;
        Ok(blocks)
    }

    fn gather(&mut self, holder: Element<'a>, list: List<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        for child in holder.elements() {
            match child.tag() {
                "p" | "h" => blocks.push(self.paragraph(child, list)?.finish(self.driver)?),
                "table" => blocks.push(self.table(child)?),
                "list" => self.gather(
                    child,
                    List { style: child.get("style-name").or(list.style), level: list.level + 1 },
                    blocks,
                )?,
                "tracked-changes" | "annotation" | "forms" => {}
                _ if is_shape(child) => blocks.push(self.shape(child)?),
                _ => self.gather(child, list, blocks)?,
            }
        }
        Ok(())
    }

    /// The text of the paragraphs in `holder`, a line for each.
    pub fn plain_text(&mut self, holder: Element<'a>) -> Result<String, ViewError> {
        let line = |paragraph: Element<'a>| match paragraph.content {
            [Value::String(text)] => Ok(text.to_string()),
            _ => self.paragraph(paragraph, List::default()).map(|paragraph| paragraph.text()),
        };
        Ok(holder.all("p").map(line).collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    fn paragraph(&mut self, element: Element<'a>, list: List<'a>) -> Result<Paragraph, ViewError> {
        let style = element.get("style-name");
        let mut format = self.styles.format("paragraph", style);
        if element.tag() == "h" {
            format.set("heading_level", element.number("outline-level").or(Some(1)));
        } else if list.level > 0 {
            format.set(
                "list",
                Some(if self.styles.is_numbered_list(list.style, list.level) { "number" } else { "bullet" }),
            );
            format.set("list_level", Some(list.level));
        }
        let mut paragraph = Paragraph::new(self.styles.display_name("paragraph", style), format.clone());
        self.inline(element, &format, &mut paragraph)?;
        Ok(paragraph)
    }

    fn inline(&mut self, holder: Element<'a>, format: &Format, paragraph: &mut Paragraph) -> Result<(), ViewError> {
        for child in holder.content {
            let Some(element) = child.as_element() else {
                paragraph.push(&child.as_str().unwrap_or_default().replace(['\n', '\t'], " "), format);
                continue;
            };
            match element.tag() {
                "s" => {
                    let count = element.number("c").unwrap_or(1);
                    self.driver.charge(count.saturating_mul(8))?;
                    paragraph.push(&" ".repeat(count), format);
                }
                "tab" => paragraph.push("\t", format),
                "line-break" => paragraph.push("\n", format),
                "note" | "annotation" => {
                    let text = text_of(&self.blocks(element.find("note-body").unwrap_or(element), 0)?);
                    let kind = if element.tag() == "note" { "note" } else { "comment" };
                    paragraph.objects.push(record([("type", Some(kind.into())), ("text", Some(text.into()))]));
                }
                // A field's text is what it showed when saved, and changes by itself.
                "page-number" | "page-count" | "date" | "time" | "editing-duration"
                    if element.get("fixed") != Some("true") =>
                {
                    paragraph.push(&format!("{{{}}}", element.tag()), format);
                }
                _ if is_shape(element) => paragraph.objects.push(self.shape(element)?),
                tag => {
                    let mut format = format.then(&self.styles.format("text", element.get("style-name")));
                    format.set_unless("link", element.get("href").filter(|_| tag == "a"), &[]);
                    self.inline(element, &format, paragraph)?;
                }
            }
        }
        Ok(())
    }

    fn table(&mut self, table: Element<'a>) -> Result<Value, ViewError> {
        let mut rows = Vec::new();
        for row in table.search("table-row") {
            let mut cells = Vec::new();
            for cell in row.elements() {
                let content = model::table_cell(self.blocks(cell, 0)?, self.driver)?;
                let count = self.repeats(cell.number("number-columns-repeated"), std::slice::from_ref(&content))?;
                cells.extend(std::iter::repeat_n(content, count));
            }
            let count = self.repeats(row.number("number-rows-repeated"), &cells)?;
            rows.extend(std::iter::repeat_n(cells, count));
        }
        Ok(model::table(rows))
    }

    /// How often `cells` stand, once the copies are paid for.
    fn repeats(&mut self, stated: Option<usize>, cells: &[Value]) -> Result<usize, ViewError> {
        let count = stated.unwrap_or(1).max(1);
        if count > 1 {
            self.driver.charge(count.saturating_mul(200 + cells.iter().map(model::weight).sum::<usize>()))?;
        }
        Ok(count)
    }

    pub fn shapes(&mut self, holder: Element<'a>) -> Result<Vec<Value>, ViewError> {
        let mut shapes = Vec::new();
        for child in holder.elements() {
            match child.tag() {
                "a" => shapes.extend(self.shapes(child)?),
                _ if is_shape(child) => shapes.push(self.shape(child)?),
                _ => {}
            }
        }
        Ok(shapes)
    }

    fn shape(&mut self, element: Element<'a>) -> Result<Value, ViewError> {
        let inner = element.elements().next().filter(|_| element.tag() == "frame");
        let geometry = element.find("enhanced-geometry").and_then(|geometry| geometry.get("type"));
        let kind = element.get("class").or(geometry).or(inner.map(Markup::tag)).unwrap_or(element.tag());
        let corners =
            if element.get("x1").is_some() { ["x1", "y1", "x2", "y2"] } else { ["x", "y", "width", "height"] };
        let mut bounds = corners.map(|name| element.get(name).and_then(points));
        if let ("x1", [Some(x1), Some(y1), Some(x2), Some(y2)]) = (corners[0], bounds) {
            bounds = [x1, y1, x2 - x1, y2 - y1].map(Some);
        }
        let family = if element.get("class").is_some() { "presentation" } else { "graphic" };
        let is_group = element.tag() == "g";
        // Beside an object or a table, the picture is only a preview.
        let picture = inner.filter(|inner| inner.tag() == "image").and_then(|image| image.get("href"));
        let shape = Shape {
            kind: if is_group { "group" } else { kind }.to_owned(),
            bounds,
            format: self.styles.format(family, element.get("style-name")),
            body: if is_group { Vec::new() } else { self.blocks(element, 0)? },
            image: picture.map(|name| self.package.digest(name).unwrap_or_else(|| name.into())),
            members: if is_group { self.shapes(element)? } else { Vec::new() },
        };
        shape.finish(self.driver)
    }
}
