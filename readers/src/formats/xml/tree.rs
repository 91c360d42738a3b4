//! Builds the element tree, and checks what `quick-xml` leaves to its caller.

use super::doctype::Entities;
use super::{WHITESPACE, ill_formed, is_name};
use crate::limits::{self, BLOCK_COST, ITEM_COST, PAIR_COST, text_cost};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::text::shorten;
use deskcap_core::value::{Object, Text, Value};
use quick_xml::events::{BytesStart, Event};
use std::hash::BuildHasher;

/// Slots in the caches of recent names, texts and attribute lists. Sharing what repeats saves time and memory.
const RECENT: usize = 1 << 10;

/// An element whose end tag is still to come.
struct Open {
    name: Text,
    attributes: Object,
    /// Where its children start in the shared stack.
    first_child: usize,
    preserves_space: bool,
    has_text: bool,
    has_elements: bool,
    /// Whitespace that is not indentation, so perhaps a space between two words.
    has_spaces: bool,
}

struct Builder<'a> {
    text: &'a str,
    driver: &'a mut dyn Driver,
    entities: Entities,
    open: Vec<Open>,
    /// The children of every open element, outermost first.
    children: Vec<Value>,
    charged_capacity: usize,
    /// Character data since the last markup, once a reference has split it.
    pending: String,
    pairs: Vec<(Text, Value)>,
    recent_names: Vec<Text>,
    recent_texts: Vec<Text>,
    recent_attributes: Vec<Option<(&'a str, Object)>>,
    doctype: Option<Value>,
}

pub fn read(text: &str, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let mut builder = Builder {
        text,
        driver,
        entities: Entities::default(),
        open: Vec::new(),
        children: Vec::new(),
        charged_capacity: 0,
        pending: String::new(),
        pairs: Vec::new(),
        recent_names: vec![Text::new(); RECENT],
        recent_texts: vec![Text::new(); RECENT],
        recent_attributes: vec![None; RECENT],
        doctype: None,
    };
    let mut parser = quick_xml::Reader::from_str(text);
    builder.run(&mut parser).map_err(|error| match error {
        ViewError::Damaged(problem) => {
            let line = crate::decode::line_at(text, parser.buffer_position() as usize);
            ViewError::Damaged(format!("not well-formed XML at {line}: {problem}"))
        }
        other => other,
    })
}

fn slot(text: &str) -> usize {
    foldhash::fast::FixedState::default().hash_one(text) as usize % RECENT
}

fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| WHITESPACE.contains(&char::from(byte)))
}

impl<'a> Builder<'a> {
    fn run(&mut self, parser: &mut quick_xml::Reader<&'a [u8]>) -> Result<Value, ViewError> {
        loop {
            let event = parser.read_event().map_err(ill_formed)?;
            let position = parser.buffer_position() as usize;
            match event {
                Event::Text(text) if self.pending.is_empty() && self.text.as_bytes().get(position) != Some(&b'&') => {
                    self.add_text(&text.xml10_content())?;
                    continue;
                }
                Event::Text(text) => {
                    self.pending.push_str(&text.xml10_content());
                    continue;
                }
                Event::GeneralRef(name) => {
                    self.entities.reference(&name, false, 0, &mut self.pending)?;
                    continue;
                }
                _ if !self.pending.is_empty() => {
                    let text = std::mem::take(&mut self.pending);
                    self.add_text(&text)?;
                }
                _ => {}
            }
            match event {
                Event::Start(tag) => self.start(&tag, position - ">".len())?,
                Event::Empty(tag) => self.start(&tag, position - "/>".len()).and_then(|()| self.end())?,
                Event::End(_) => self.end()?,
                Event::CData(data) => self.add_text(&data.xml10_content())?,
                Event::DocType(_) if self.doctype.is_some() || !self.open.is_empty() || !self.children.is_empty() => {
                    return Err(ill_formed("a DOCTYPE is out of place"));
                }
                Event::DocType(doctype) => self.doctype = Some(self.entities.declare(&doctype)?),
                Event::Eof => return self.finish(),
                _ => {}
            }
        }
    }

    fn finish(&mut self) -> Result<Value, ViewError> {
        if let Some(open) = self.open.last() {
            return Err(ill_formed(format_args!("the file ends inside <{}>", open.name)));
        }
        let root = self.children.pop().ok_or_else(|| ill_formed("there is no root element"))?;
        let doctype = self.doctype.take().map(|doctype| ("doctype", doctype));
        Ok(Value::object(doctype.into_iter().chain([("root", root), ("truncated", false.into())])))
    }

    /// A name is checked only when it is not among the recent ones.
    fn name(&mut self, name: &str) -> Result<Text, ViewError> {
        let recent = &mut self.recent_names[slot(name)];
        if recent != name || name.is_empty() {
            if !is_name(name) {
                return Err(ill_formed(format_args!("{:?} is not a name", shorten(name, 40))));
            }
            self.driver.charge(text_cost(name))?;
            *recent = name.into();
        }
        Ok(recent.clone())
    }

    fn shared(&mut self, text: &str) -> Result<Text, ViewError> {
        if text_cost(text) == 0 {
            return Ok(text.into());
        }
        let recent = &mut self.recent_texts[slot(text)];
        if recent != text {
            self.driver.charge(text_cost(text))?;
            *recent = text.into();
        }
        Ok(recent.clone())
    }

    fn push_child(&mut self, child: Value) -> Result<(), ViewError> {
        if self.children.len() == self.charged_capacity {
            let more = (self.charged_capacity / 4).max(256);
            self.driver.charge(more * ITEM_COST)?;
            self.children.reserve_exact(more);
            self.charged_capacity += more;
        }
        self.children.push(child);
        Ok(())
    }

    fn add_text(&mut self, text: &str) -> Result<(), ViewError> {
        let blank = is_blank(text);
        match self.open.last_mut() {
            None if blank => Ok(()),
            None => Err(ill_formed("there is text outside the root element")),
            Some(_) if text.is_empty() => Ok(()),
            Some(parent) => {
                parent.has_text |= !blank;
                parent.has_spaces |= blank && !text.contains('\n');
                let text = self.shared(text)?;
                self.push_child(text.into())
            }
        }
    }

    /// `end` is where the tag's content ends in the document.
    fn start(&mut self, tag: &BytesStart<'_>, end: usize) -> Result<(), ViewError> {
        limits::check_nesting(self.open.len() + 1)?;
        let name = self.name(tag.name().0)?;
        if self.open.is_empty() && !self.children.is_empty() {
            return Err(ill_formed("there is a second root element"));
        }
        let raw = self.text.get(end.saturating_sub(tag.attributes_raw().len())..end).unwrap_or_default();
        let place = slot(raw);
        let attributes = match &self.recent_attributes[place] {
            Some((recent, attributes)) if *recent == tag.attributes_raw() => attributes.clone(),
            _ => {
                let attributes = self.attributes(tag)?;
                self.recent_attributes[place] = Some((raw, attributes.clone()));
                attributes
            }
        };
        let inherited = self.open.last().is_some_and(|parent| parent.preserves_space);
        let preserves_space = attributes.get("xml:space").map_or(inherited, |space| space.as_str() == Some("preserve"));
        let first_child = self.children.len();
        let (has_text, has_elements, has_spaces) = (false, false, false);
        self.open.push(Open { name, attributes, first_child, preserves_space, has_text, has_elements, has_spaces });
        Ok(())
    }

    fn attributes(&mut self, tag: &BytesStart<'_>) -> Result<Object, ViewError> {
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(ill_formed)?;
            let (name, raw) = (attribute.key.0, attribute.value.as_ref());
            let is_plain = !raw.bytes().any(|byte| matches!(byte, b'<' | b'&' | b'\t' | b'\n' | b'\r'));
            if !is_plain && raw.contains('<') {
                return Err(ill_formed(format_args!("an attribute of <{}> is malformed", tag.name().0)));
            }
            let mut expanded = String::new();
            if !is_plain {
                self.entities.expand(raw, true, 0, &mut expanded)?;
            }
            let pair = (self.name(name)?, self.shared(if is_plain { raw } else { &expanded })?.into());
            self.driver.charge(if self.pairs.len() < RECENT { PAIR_COST } else { 6 * PAIR_COST })?;
            self.pairs.push(pair);
        }
        self.driver.charge(BLOCK_COST)?;
        let (pairs, count) = (&self.pairs, self.pairs.len());
        let surely_distinct = count <= 16 && (1..count).all(|at| pairs[..at].iter().all(|pair| pair.0 != pairs[at].0));
        let pairs = self.pairs.drain(..);
        let attributes = if surely_distinct { Object::from_distinct(pairs) } else { pairs.collect() };
        if attributes.len() < count {
            return Err(ill_formed(format_args!("<{}> has an attribute twice", tag.name().0)));
        }
        Ok(attributes)
    }

    fn end(&mut self) -> Result<(), ViewError> {
        let open = self.open.pop().ok_or_else(|| ill_formed("an end tag has no start"))?;
        let drops_space = open.has_elements && !open.has_text && !open.preserves_space;
        if drops_space && !open.has_spaces {
            let mut kept = open.first_child;
            for at in open.first_child..self.children.len() {
                if self.children[at].is_container() {
                    self.children.swap(kept, at);
                    kept += 1;
                }
            }
            self.children.truncate(kept);
        }
        let content = self.children.drain(open.first_child..);
        let list_cost = if content.len() == 0 { 0 } else { ITEM_COST * (content.len() + 1) };
        let element = if drops_space && open.has_spaces {
            self.driver.charge(5 * ITEM_COST + 3 * list_cost)?;
            Value::spaced_element(open.name, open.attributes, content.collect())
        } else {
            self.driver.charge(4 * ITEM_COST + list_cost)?;
            Value::element(open.name, open.attributes, content)
        };
        if let Some(parent) = self.open.last_mut() {
            parent.has_elements = true;
        }
        self.push_child(element)
    }
}
