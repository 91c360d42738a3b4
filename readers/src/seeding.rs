//! Edits that a seed needs beyond rewriting its strings.

use crate::formats::dconf::each_key;
use deskcap_core::reader::ViewError;
use gvdb::write::{FileWriter, HashTableBuilder};
use quick_xml::events::Event;
use std::collections::BTreeMap;

/// One dconf database with the keys of all; a later one wins.
pub fn merge_dconf(databases: &[&[u8]]) -> Result<Vec<u8>, ViewError> {
    let mut keys = BTreeMap::new();
    for database in databases {
        each_key(database, |key, value| {
            keys.extend(value.and_then(|value| value.try_to_owned().ok()).map(|value| (key.to_owned(), value)));
            Ok(())
        })?;
    }
    let mut table = HashTableBuilder::new();
    keys.into_iter().try_for_each(|(key, value)| table.insert_value(&key, value.into())).map_err(ViewError::damaged)?;
    FileWriter::new().write_to_vec_with_table(table).map_err(ViewError::damaged)
}

/// UTF-8 XML without the elements named `tag` whose `attribute` is `path` or lies below it. Every other byte stays.
/// `None` if there is no such element, or the XML is not well formed.
pub fn remove_xml_elements(bytes: &[u8], tag: &str, attribute: &str, path: &str) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(bytes).ok()?;
    let body = text.trim_start_matches('\u{feff}');
    let mut parser = quick_xml::Reader::from_str(body);
    let (mut kept, mut done, mut depth) = (text[..text.len() - body.len()].to_owned(), 0, 0_isize);
    loop {
        let start = parser.buffer_position() as usize;
        let (element, has_end) = match parser.read_event().ok()? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::Eof => return (done > 0 && depth == 0).then(|| (kept + &body[done..]).into_bytes()),
            event => {
                depth -= isize::from(matches!(event, Event::End(_)));
                continue;
            }
        };
        let value = element.try_get_attribute(attribute).ok()?.map(|found| found.normalized_value(Default::default()));
        if element.name().0 == tag
            && value.transpose().ok()?.is_some_and(|value| deskcap_core::paths::is_within(&value, path))
        {
            if has_end {
                parser.read_to_end(element.name()).ok()?;
            }
            kept.push_str(&body[done..start]);
            done = parser.buffer_position() as usize;
        } else {
            depth += isize::from(has_end);
        }
    }
}
