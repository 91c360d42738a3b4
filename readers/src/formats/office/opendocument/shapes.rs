//! Frames and drawn shapes, with their text, picture or chart.

use super::flow::{Flow, Setting};
use super::is_shape;
use super::properties::paint;
use crate::formats::office::Markup;
use crate::formats::office::model::{Format, Shape, points, residue};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

/// The attributes that the view gives in its own words. Where a shape ends in a sheet follows from its size.
const READ: [&str; 18] = [
    "x",
    "y",
    "x1",
    "y1",
    "x2",
    "y2",
    "width",
    "height",
    "transform",
    "style-name",
    "text-style-name",
    "class",
    "placeholder",
    "anchor-type",
    "end-cell-address",
    "end-x",
    "end-y",
    "name",
];

fn place(element: Element<'_>, shape: &mut Shape) {
    let corners = if element.get("x1").is_some() { ["x1", "y1", "x2", "y2"] } else { ["x", "y", "width", "height"] };
    shape.bounds = corners.map(|name| element.get(name).and_then(points));
    if let ("x1", [Some(x1), Some(y1), Some(x2), Some(y2)]) = (corners[0], shape.bounds) {
        shape.bounds = [x1, y1, x2 - x1, y2 - y1].map(Some);
    }
    for (step, arguments) in
        element.get("transform").unwrap_or_default().split(')').filter_map(|own| own.split_once('('))
    {
        match (step.trim(), arguments.split_once(' ')) {
            ("rotate", _) => shape
                .format
                .measure("rotation", arguments.parse::<f64>().ok().map(|own| (-own.to_degrees()).rem_euclid(360.0))),
            ("translate", Some((x, y))) => [shape.bounds[0], shape.bounds[1]] = [points(x), points(y)],
            (other, _) => shape.format.keep_as(other, Some(arguments.to_owned())),
        }
    }
}

impl<'a> Flow<'a, '_> {
    pub fn shapes(&mut self, holder: Element<'a>) -> Result<Vec<Shape>, ViewError> {
        let mut shapes = Vec::new();
        for child in holder.elements() {
            match child.tag() {
                "a" => {
                    let linked = self.shapes(child)?.into_iter().map(|mut shape| {
                        shape.format.set("link", child.get("href"));
                        shape
                    });
                    shapes.extend(linked);
                }
                _ if is_shape(child) => shapes.push(*self.shape(child)?),
                _ => {}
            }
        }
        Ok(shapes)
    }

    pub fn finished_shapes(&mut self, holder: Element<'a>) -> Result<Vec<Value>, ViewError> {
        self.shapes(holder)?.into_iter().map(|shape| shape.finish(self.driver)).collect()
    }

    pub fn shape(&mut self, element: Element<'a>) -> Result<Box<Shape>, ViewError> {
        let (mut shape, setting) = self.frame(element);
        if element.tag() == "g" {
            shape.members = self.finished_shapes(element)?;
        } else {
            let outer = std::mem::replace(&mut self.setting, setting);
            let body = self.blocks(element);
            self.setting = outer;
            shape.body = body?;
        }
        Ok(shape)
    }

    /// A shape without its text, and what that inherits. A frame in a text gives its paragraphs nothing.
    fn frame(&mut self, element: Element<'a>) -> (Box<Shape>, Option<Box<Setting<'a>>>) {
        let is_presentation = element.attributes().any(|(name, _)| name == "presentation:style-name");
        let (family, style) = (if is_presentation { "presentation" } else { "graphic" }, element.get("style-name"));
        let mut formats = self.styles.whole_formats(family, style);
        let mut shape = Box::new(Shape { format: std::mem::take(&mut formats.frame), ..Shape::default() });
        paint(&mut shape.format, "fill");
        place(element, &mut shape);
        shape.format.set("anchor", element.get("anchor-type"));
        shape.format.keep_attributes(element, &READ);
        let inner = element.elements().next().filter(|_| element.tag() == "frame");
        let geometry = element.find("enhanced-geometry");
        let kind = element.get("class").or(geometry.and_then(|own| own.get("type"))).or(inner.map(Markup::tag));
        shape.kind = match kind.unwrap_or(element.tag()).trim_start_matches("ooxml-") {
            "g" => "group",
            "rect" => "rectangle",
            "graphic" => "image",
            other => other,
        }
        .to_owned();
        self.contents(element, &mut shape);
        let named = self.styles.named(family, style).and_then(|own| own.get("name"));
        let outline = named.filter(|name| name.ends_with("outline1")).map(|name| name.trim_end_matches('1'));
        let is_in_text = element.get("anchor-type").is_some() && element.get("text-style-name").is_none();
        (shape, (!is_in_text).then(|| Box::new(Setting { formats, list: self.styles.list_of(family, style), outline })))
    }

    fn contents(&mut self, element: Element<'a>, shape: &mut Shape) {
        let format: &mut Format = &mut shape.format;
        for (at, child) in element.elements().enumerate() {
            let name = child.get("href").map(|own| own.trim_start_matches("./"));
            match (child.tag(), name) {
                ("image", Some(name)) if at == 0 => shape.image = self.package.digest(name).or(Some(name.into())),
                // Beside an object, a table or another picture, it is only a preview.
                ("image", Some(name)) => self.package.pass_over(name),
                ("object", Some(name)) => {
                    shape.chart = super::chart::read(self.package, name, [shape.bounds[2], shape.bounds[3]])
                }
                ("title" | "desc", _) => format
                    .set(if child.tag() == "desc" { "description" } else { "alternative_text" }, Some(child.text())),
                ("enhanced-geometry" | "event-listeners", _) => {
                    format.keep_as(child.tag(), residue::spelled(child, &[]))
                }
                _ => {}
            }
        }
    }
}
