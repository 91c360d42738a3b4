//! XML as an element tree. No DTD or external entity is ever read.

mod doctype;
mod rewrite;
mod tree;

use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;

struct Xml;
deskcap_core::register_reader!(Xml);

const WHITESPACE: [char; 4] = [' ', '\t', '\n', '\r'];

fn is_name(name: &str) -> bool {
    let starts = |byte: u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b':' | 0x80..);
    name.bytes().next().is_some_and(starts) && name.bytes().all(|b| starts(b) || matches!(b, b'0'..=b'9' | b'-' | b'.'))
}

/// Damage whose place is added by whoever knows it.
fn ill_formed(problem: impl std::fmt::Display) -> ViewError {
    ViewError::damaged(problem)
}

impl Reader for Xml {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("xml", "Well-formed XML, as an element tree").rank(40).shape(Shape::Tree)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let Some(markup) = source.text.and_then(|text| text.trim_start().strip_prefix('<')) else { return Claim::No };
        let first_tag = markup.split('>').next().unwrap_or_default();
        let is_html =
            source.has_extension(&["html", "htm"]) || first_tag.trim_start_matches("!DOCTYPE ").starts_with("html");
        let says_so = markup.starts_with("?xml") || !is_html && first_tag.contains("xmlns");
        if says_so || source.has_extension(&["xml", "svg"]) { Claim::Likely } else { Claim::Possible }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        tree::read(source.require_text()?, driver)
    }

    fn residue(&self, source: &Source<'_>) -> Vec<String> {
        use quick_xml::events::Event;
        let mut events =
            quick_xml::Reader::from_str(source.text.filter(|text| text.contains("<!--")).unwrap_or_default());
        let comment = |event| if let Event::Comment(text) = event { Some(text.trim().to_owned()) } else { None };
        std::iter::from_fn(|| events.read_event().ok().filter(|event| *event != Event::Eof))
            .filter_map(comment)
            .collect()
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        rewrite::rewrite(source.require_text()?, edit)
    }
}
