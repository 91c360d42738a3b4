//! DrawingML: the shapes, pictures, tables and charts on a slide, on a sheet or in a text.

mod chart;
mod text;
mod theme;

pub use theme::{FILLS, Theme};

use super::{EMU, chosen};
use crate::formats::office::model::{self, Format, Shape};
use crate::formats::office::{Links, Markup};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};

/// Where shapes stand, and what they inherit there.
#[derive(Clone, Copy)]
pub struct Canvas<'a, 'p> {
    pub links: &'p Links<'a, 'p>,
    pub theme: Theme<'a>,
    /// For a slide, its master and its layout.
    pub templates: [Option<Element<'a>>; 2],
    pub usual_text: Option<Element<'a>>,
}

pub fn is_shape(element: &Element<'_>) -> bool {
    matches!(element.tag(), "sp" | "wsp" | "pic" | "cxnSp" | "grpSp" | "wgp" | "graphicFrame")
}

pub fn placeholder<'a>(shape: Element<'a>) -> Option<Element<'a>> {
    shape.elements().next()?.find("nvPr/ph")
}

fn role<'a>(placeholder: Element<'a>) -> &'a str {
    match placeholder.get("type").unwrap_or("body") {
        "title" | "ctrTitle" => "title",
        "body" | "obj" => "outline",
        "subTitle" => "subtitle",
        "sldNum" => "page-number",
        "dt" => "date-time",
        "ftr" => "footer",
        other => other,
    }
}

impl<'a, 'p> Canvas<'a, 'p> {
    pub fn new(links: &'p Links<'a, 'p>, theme: Theme<'a>) -> Self {
        Self { links, theme, templates: [None; 2], usual_text: None }
    }

    fn link(&self, link: Element<'a>) -> Option<&str> {
        self.links.target(link, "id").or(link.get("action"))
    }

    /// The placeholders that `shape` inherits from: that of the master, then that of the layout.
    fn ancestors(&self, shape: Element<'a>) -> Vec<Element<'a>> {
        let Some(own) = placeholder(shape) else { return Vec::new() };
        let among = |template: Option<Element<'a>>, is_it: &dyn Fn(Element<'a>) -> bool| {
            template?.inside("cSld/spTree").find(|other| placeholder(*other).is_some_and(is_it))
        };
        let [master, layout] = self.templates;
        let by_number = among(layout, &|other| own.get("idx").is_some() && other.get("idx") == own.get("idx"));
        let general = if role(own) == "subtitle" { "outline" } else { role(own) };
        let in_layout = by_number.or_else(|| among(layout, &|other| role(other) == role(own)));
        among(master, &|other| role(other) == general).into_iter().chain(in_layout).collect()
    }

    pub fn shapes(&self, holder: Element<'a>, driver: &mut dyn Driver) -> Result<Vec<Value>, ViewError> {
        let mut shapes = Vec::new();
        for element in chosen(holder).filter(is_shape) {
            shapes.push(self.shape(element, driver)?.finish(driver)?);
        }
        Ok(shapes)
    }

    pub fn shape(&self, element: Element<'a>, driver: &mut dyn Driver) -> Result<Box<Shape>, ViewError> {
        let mut shape = self.frame(element);
        match element.tag() {
            "grpSp" | "wgp" => shape.members = self.shapes(element, driver)?,
            _ => self.fill_in(element, &mut shape, driver)?,
        }
        Ok(shape)
    }

    /// A shape's kind, place and look.
    fn frame(&self, element: Element<'a>) -> Box<Shape> {
        let (mut shape, mut geometry) = (Box::<Shape>::default(), None);
        let format = &mut shape.format;
        for (tag, key) in [("style/fillRef", "fill"), ("style/lnRef", "line")] {
            let themed = element.find(tag).filter(|own| own.get("idx") != Some("0"));
            format.set(key, themed.and_then(|own| self.theme.color(own)));
        }
        for own in self.ancestors(element).into_iter().chain([element]) {
            let properties = own.find("spPr").or(own.find("grpSpPr"));
            if let Some(place) = properties.unwrap_or(own).find("xfrm") {
                let measure = |(tag, name)| Some(place.find(tag)?.float(name)? / EMU);
                shape.bounds = [("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy")].map(measure);
                format.measure("rotation", Some(place.float("rot").unwrap_or(0.0) / 60_000.0));
                format.keep_attributes(place, &["rot"]);
            }
            if let Some(properties) = properties {
                self.theme.paint(properties, self.links, format);
                geometry = properties.find("prstGeom").or(geometry);
                format.keep_rest(properties, &[&FILLS[..], &["xfrm", "prstGeom", "ln", "bwMode"]].concat());
            }
            if let Some(text_area) = own.find("txBody/bodyPr").or(own.find("bodyPr")) {
                format.set_unless("vertical_align", text_area.get("anchor"), &["t"]);
                for (name, side, usual) in
                    [("lIns", "left", 7.2), ("rIns", "right", 7.2), ("tIns", "top", 3.6), ("bIns", "bottom", 3.6)]
                {
                    // LibreOffice's own default is a tenth of a point less.
                    let own = text_area.float(name).map(|own| own / EMU);
                    own.into_iter().for_each(|own| {
                        format.set(&format!("margin_{side}"), ((own - usual).abs() > 0.2).then(|| model::rounded(own)))
                    });
                }
                format.keep_attributes(text_area, &["anchor", "lIns", "rIns", "tIns", "bIns"]);
            }
        }
        let fitting = element.inside("txBody/bodyPr").chain(element.inside("bodyPr"));
        fitting.filter(|own| own.tag() != "noAutofit").for_each(|own| format.keep(own));
        geometry.into_iter().flat_map(Element::elements).for_each(|own| format.keep(own));
        for about in element.elements().filter(|own| own.tag().starts_with("nv")).flat_map(|own| own.all("cNvPr")) {
            self.describe(about, format);
        }
        format.keep_rest(
            element,
            &[
                "nvSpPr",
                "nvPicPr",
                "nvCxnSpPr",
                "nvGrpSpPr",
                "nvGraphicFramePr",
                "cNvSpPr",
                "cNvPr",
                "spPr",
                "grpSpPr",
                "xfrm",
                "style",
                "txBody",
                "txbx",
                "bodyPr",
                "blipFill",
                "graphic",
                "AlternateContent",
                "sp",
                "wsp",
                "pic",
                "cxnSp",
                "grpSp",
                "graphicFrame",
            ],
        );
        let is_text_box = element.elements().take(2).any(|own| own.find("cNvSpPr").unwrap_or(own).is("txBox"));
        shape.kind = match (element.tag(), placeholder(element), geometry.and_then(|own| own.get("prst"))) {
            ("pic", ..) => "image",
            ("grpSp" | "wgp", ..) => "group",
            ("graphicFrame", ..) => "object",
            (_, Some(own), _) => role(own),
            _ if is_text_box => "text-box",
            (.., Some("rect")) if shape.format.get("fill").or(shape.format.get("line")).is_none() => "text-box",
            (.., Some("rect")) => "rectangle",
            (.., preset) => preset.unwrap_or("shape"),
        }
        .to_owned();
        shape
    }

    /// A shape's alternative text, its link, and whether it is hidden.
    pub fn describe(&self, about: Element<'a>, format: &mut Format) {
        format.set_unless("description", about.get("descr"), &[""]);
        format.set_unless("link", about.find("hlinkClick").and_then(|own| self.link(own)), &[]);
        format.switch("hidden", about.flag("hidden"));
        format.keep_rest(about, &["descr", "hlinkClick", "hidden"]);
    }

    /// A shape's text, picture, table or chart.
    pub fn fill_in(&self, element: Element<'a>, shape: &mut Shape, driver: &mut dyn Driver) -> Result<(), ViewError> {
        if let Some(picture) = element.find("blipFill") {
            shape.image = self.links.picture(picture);
            shape.format.keep_as("blipFill", model::residue::spelled(picture, &["embed", "cstate", "stretch"]));
        }
        if let Some(body) = element.find("txBody") {
            let styles = match placeholder(element).map(role) {
                Some("title") => "txStyles/titleStyle",
                Some("outline" | "subtitle") => "txStyles/bodyStyle",
                _ => "txStyles/otherStyle",
            };
            let inherited = self.ancestors(element).into_iter().filter_map(|own| own.find("txBody/lstStyle"));
            let of_master = self.templates[0].and_then(|master| master.find(styles));
            let lists: Vec<Element<'a>> = self.usual_text.into_iter().chain(of_master).chain(inherited).collect();
            shape.body = self.paragraphs(body, &lists, driver)?;
        }
        let is_chart = element
            .find("graphic/graphicData")
            .and_then(|own| own.get("uri"))
            .is_some_and(|own| own.ends_with("chart"));
        for content in element.inside("graphic/graphicData") {
            match (content.tag(), self.links.target(content, "id").and_then(|name| self.links.open(name))) {
                ("chart", Some((root, links))) if is_chart => {
                    shape.chart = Some(chart::read(root, &Canvas::new(&links, self.theme)))
                }
                // Its height is that of its rows, which grow with their text.
                ("tbl", _) => {
                    (shape.kind, shape.body, shape.bounds[3]) =
                        ("table".into(), vec![self.table(content, driver)?], None)
                }
                _ => shape.format.keep(content),
            }
        }
        Ok(())
    }

    fn table(&self, table: Element<'a>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut cell = |cell: Element<'a>| {
            let mut format = Format::default();
            format.keep_attributes(cell, &[]);
            if let Some(properties) = cell.find("tcPr") {
                self.theme.fill(properties, "background", self.links, &mut format);
                format.keep_rest(properties, &FILLS);
            }
            let blocks = cell.find("txBody").map_or(Ok(Vec::new()), |body| self.paragraphs(body, &[], driver))?;
            model::table_cell(blocks, &format, driver)
        };
        let rows = table.all("tr").map(|row| row.all("tc").map(&mut cell).collect()).collect::<Result<_, _>>()?;
        let widths: Vec<f64> = table.inside("tblGrid").filter_map(|column| column.float("w")).collect();
        let mut format = Format::default();
        format.keep_rest(table, &["tr", "tblGrid"]);
        Ok(model::table(rows, &widths, format))
    }
}
