//! Slides in the order of the show, with what they inherit from their master pages.

use super::flow::Flow;
use super::is_shape;
use super::properties::paint;
use super::styles::Styles;
use crate::formats::office::Markup;
use crate::formats::office::model::{self, Format, residue, text_of};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

const OF_PAGE: &str = "residue:drawing-page-properties@";

/// The background of each master page that a slide uses, and the shapes that it shows behind it.
fn masters<'a>(body: Element<'a>, flow: &mut Flow<'a, '_>) -> Result<HashMap<&'a str, Format>, ViewError> {
    let mut masters = HashMap::default();
    let Some(common) = flow.styles.common else { return Ok(masters) };
    let of_content = std::mem::replace(&mut flow.styles, Styles::new(Some(common), common));
    for name in body.all("page").filter_map(|page| page.get("master-page-name")) {
        let Some(master) = flow.styles.master_page(name).filter(|_| !masters.contains_key(name)) else { continue };
        let mut format = flow.styles.formats("drawing-page", master.get("style-name")).frame;
        let mut shapes = flow.finished_shapes(master)?;
        shapes.retain(|shape| !matches!(shape.field("type").as_str(), Some("title" | "outline" | "subtitle")));
        format.keep_as("master", (!shapes.is_empty()).then(|| Value::array(shapes).to_string()));
        masters.insert(name, format);
    }
    flow.styles = of_content;
    Ok(masters)
}

fn slide<'a>(page: Element<'a>, master: Option<&Format>, flow: &mut Flow<'a, '_>) -> Result<Value, ViewError> {
    let mut format =
        master.cloned().unwrap_or_default().then(&flow.styles.formats("drawing-page", page.get("style-name")).frame);
    paint(&mut format, "background");
    if format.text("background") == Some("#ffffff") {
        format.take("background");
    }
    let hidden = format.take(&format!("{OF_PAGE}visibility")).is_some();
    for (name, key) in [("type", "transition"), ("duration", "advance_after"), ("transition-speed", "transition_speed")]
    {
        let value = format.take(&format!("{OF_PAGE}{name}"));
        format.set(key, value);
    }
    // An application calls a slide after its number until it is given a name.
    let is_numbered = |name: &&str| name.strip_prefix("page").is_some_and(|rest| rest.parse::<usize>().is_ok());
    format.set("name", page.get("name").filter(|name| !is_numbered(name)));
    let layout = flow.styles.find("presentation-page-layout", page.get("presentation-page-layout-name"));
    format.set(
        "layout",
        layout.map(|own| own.elements().filter_map(|own| own.get("object")).collect::<Vec<_>>().join(", ")),
    );
    format.keep_attributes(page, &["name", "style-name", "master-page-name", "presentation-page-layout-name"]);
    for child in page.elements().filter(|own| !is_shape(*own) && !matches!(own.tag(), "a" | "notes")) {
        // The transition is given in the slide's style too, so only what moves a shape says more.
        let is_transition =
            child.tag() == "par" && ["set", "animate", "animateMotion"].iter().all(|tag| child.search(tag).is_empty());
        if !is_transition {
            format.keep_as(child.tag(), residue::spelled(child, &["date"]));
        }
    }
    let shapes = flow.finished_shapes(page)?;
    let mut notes = page.find("notes").map_or(Ok(Vec::new()), |notes| flow.finished_shapes(notes))?;
    notes.retain(|shape| shape.get("text").is_some());
    Ok(model::slide(shapes, text_of(&notes), hidden, &format))
}

pub fn read<'a>(
    body: Element<'a>,
    flow: &mut Flow<'a, '_>,
    format: &mut Format,
) -> Result<Vec<(&'static str, Value)>, ViewError> {
    let masters = masters(body, flow)?;
    let master = |page: Element<'a>| page.get("master-page-name");
    let slides = body.all("page").map(|page| slide(page, master(page).and_then(|name| masters.get(name)), flow));
    let slides = slides.collect::<Result<Vec<_>, _>>()?;
    if let Some(first) = body.find("page").and_then(master).and_then(|name| flow.styles.master_page(name)) {
        format.apply(&super::pages::setup(&flow.styles, first));
    }
    format.keep_rest(body, &["page"]);
    Ok(vec![("type", body.tag().into()), ("slides", Value::array(slides))])
}
