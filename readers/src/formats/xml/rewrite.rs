//! Rewrites character data, attribute values, comments and CDATA. Names and every other byte stay.

use super::doctype::Entities;
use super::ill_formed;
use crate::formats::splice::Splice;
use deskcap_core::reader::{Edit, Rewritten, ViewError};
use quick_xml::escape::{escape, partial_escape};
use quick_xml::events::Event;

/// A comment holds no `--`, and does not end in `-`.
fn fit_for_comment(text: String) -> String {
    text.replace("--", "- -").replace("--", "- -") + if text.ends_with('-') { " " } else { "" }
}

pub fn rewrite(text: &str, edit: Edit<'_>) -> Result<Rewritten, ViewError> {
    let mut parser = quick_xml::Reader::from_str(text);
    let mut splice = Splice::new(text);
    let mut entities = Entities::default();
    let decoded = |entities: &Entities, raw: &str, in_attribute| {
        let mut decoded = String::new();
        entities.expand(raw, in_attribute, 0, &mut decoded).map(|()| decoded)
    };
    // Character data runs from the end of one piece of markup to the start of the next, references included.
    let mut data_start = 0;
    loop {
        let start = parser.buffer_position() as usize;
        let event = parser.read_event().map_err(ill_formed)?;
        if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
            continue;
        }
        if let Some(data) = text.get(data_start..start).filter(|data| !data.is_empty()) {
            let edited = edit(&decoded(&entities, data, false)?);
            splice.replace_part(data, edited.map(|edited| partial_escape(edited).replace('\r', "&#13;")));
        }
        data_start = parser.buffer_position() as usize;
        match event {
            Event::Start(tag) | Event::Empty(tag) => {
                for attribute in tag.attributes().with_checks(false) {
                    let attribute = attribute.map_err(ill_formed)?;
                    // A namespace is a name.
                    if !attribute.key.0.starts_with("xmlns") {
                        let edited = edit(&decoded(&entities, &attribute.value, true)?);
                        let escaped =
                            |text| escape(text).replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;");
                        splice.replace_part(&attribute.value, edited.map(escaped));
                    }
                }
            }
            Event::CData(data) => {
                splice.replace_part(&data, edit(&data).map(|edited| edited.replace("]]>", "]]]]><![CDATA[>")));
            }
            Event::Comment(comment) => splice.replace_part(&comment, edit(&comment).map(fit_for_comment)),
            Event::DocType(doctype) => drop(entities.declare(&doctype)?),
            Event::Eof => return Ok(splice.finish()),
            _ => {}
        }
    }
}
