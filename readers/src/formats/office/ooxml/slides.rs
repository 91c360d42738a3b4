//! PresentationML: slides in the order of the show, with what they inherit from their layouts and masters.

use super::drawing::{Canvas, Theme, is_shape, placeholder};
use super::{EMU, chosen};
use crate::formats::office::model::{self, Format, residue, text_of};
use crate::formats::office::{Document, Links, Markup};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

/// The parts that count only through the slides that use them.
const TEMPLATES: [&str; 5] =
    ["ppt/slideLayouts/", "ppt/slideMasters/", "ppt/notesMasters/", "ppt/handoutMasters/", "ppt/theme/"];

/// What a layout and its master give to a slide.
#[derive(Default)]
struct Layout<'a> {
    templates: [Option<Element<'a>>; 2],
    theme: Theme<'a>,
    format: Format,
}

fn background<'a>(root: Element<'a>, canvas: &Canvas<'a, '_>, format: &mut Format) {
    for own in root.inside("cSld/bg") {
        match own.tag() {
            "bgRef" => format.set("background", canvas.theme.color(own)),
            _ => canvas.theme.fill(own, "background", canvas.links, format),
        }
    }
}

fn layout<'a>(name: &str, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Layout<'a>, ViewError> {
    let Some((root, own_links)) = links.open(name) else { return Ok(Layout::default()) };
    let master = own_links.targets("slideMaster").next().and_then(|name| links.open(name));
    let mut layout = Layout { templates: [master.as_ref().map(|own| own.0), Some(root)], ..Layout::default() };
    if let Some((master, links)) = &master {
        layout.theme = Theme::of(links);
        layout.theme.map = master.find("clrMap");
    }
    let mut decoration = Vec::new();
    for (root, links) in master.iter().map(|(root, links)| (*root, links)).chain([(root, &own_links)]) {
        let canvas = Canvas::new(links, layout.theme);
        background(root, &canvas, &mut layout.format);
        if root.flag("showMasterSp") == Some(false) {
            decoration.clear();
        }
        for shape in root.inside("cSld/spTree").filter(|own| is_shape(own) && placeholder(*own).is_none()) {
            decoration.push(canvas.shape(shape, driver)?.finish(driver)?.to_string());
        }
    }
    layout.format.keep_as("master", Some(decoration.concat()).filter(|own| !own.is_empty()));
    layout.format.set("layout", root.get("type").or(root.find("cSld").and_then(|own| own.get("name"))));
    Ok(layout)
}

fn notes<'a>(links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<String, ViewError> {
    let Some(tree) = links.part("notesSlide").and_then(|root| root.find("cSld/spTree")) else {
        return Ok(String::new());
    };
    let mut shapes = Canvas::new(links, Theme::default()).shapes(tree, driver)?;
    shapes
        .retain(|shape| !matches!(shape.field("type").as_str(), Some("page-number" | "date-time" | "footer" | "hdr")));
    Ok(text_of(&shapes))
}

fn slide<'a>(
    root: Element<'a>,
    canvas: &Canvas<'a, '_>,
    mut format: Format,
    driver: &mut dyn Driver,
) -> Result<Value, ViewError> {
    background(root, canvas, &mut format);
    format.keep_attributes(root, &["show"]);
    for child in chosen(root) {
        match child.tag() {
            "cSld" => format.set_unless("name", child.get("name"), &[""]),
            "clrMapOvr" => child.all("overrideClrMapping").for_each(|own| format.keep(own)),
            "transition" => {
                let effect = child.elements().find(|own| own.tag() != "extLst");
                format.set("transition", effect.map(Markup::tag));
                format.measure("advance_after", child.float("advTm").map(|own| own / 1000.0));
                // Its speed says nothing while it has no effect.
                format.set("transition_speed", effect.map(|_| child.get("dur").or(child.get("spd")).unwrap_or("fast")));
                format.keep_as("transition", effect.and_then(|_| residue::spelled(child, &["advTm", "dur", "spd"])));
            }
            "timing" if child.search("spTgt").is_empty() => {}
            _ => format.keep(child),
        }
    }
    let shapes = root.find("cSld/spTree").map_or(Ok(Vec::new()), |tree| canvas.shapes(tree, driver))?;
    Ok(model::slide(shapes, notes(canvas.links, driver)?, root.flag("show") == Some(false), &format))
}

pub fn read<'a>(show: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let (mut slides, mut layouts) = (Vec::new(), HashMap::default());
    for listed in show.inside("sldIdLst") {
        let name = links.target(listed, "id").ok_or_else(|| ViewError::damaged("a slide has no part"))?;
        let (root, own) = (links.package.require(name)?, Links::of(links.package, name));
        let name = own.targets("slideLayout").next().unwrap_or_default();
        if !layouts.contains_key(name) {
            layouts.insert(name.to_owned(), layout(name, links, driver)?);
        }
        let Layout { templates, theme, format } = &layouts[name];
        let canvas =
            Canvas { links: &own, theme: *theme, templates: *templates, usual_text: show.find("defaultTextStyle") };
        slides.push(slide(root, &canvas, format.clone(), driver)?);
    }
    TEMPLATES.iter().for_each(|start| links.package.pass_over(start));
    let mut format = Format::default();
    for (name, key) in [("cx", "page_width"), ("cy", "page_height")] {
        format.measure(key, show.find("sldSz").and_then(|size| size.float(name)).map(|own| own / EMU));
    }
    format.keep_rest(
        show,
        &["sldIdLst", "sldMasterIdLst", "notesMasterIdLst", "handoutMasterIdLst", "sldSz", "defaultTextStyle"],
    );
    Ok(Document { fields: vec![("type", "presentation".into()), ("slides", Value::array(slides))], format })
}
