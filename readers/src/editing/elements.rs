//! An XML text as a tree of stretches of it.

use super::splices::Stretch;
use quick_xml::events::Event;

const DEEPEST: usize = 200;

/// An element, or with no name, a piece of text.
pub struct Node<'a> {
    pub name: &'a str,
    pub whole: Stretch,
    pub start_tag: Stretch,
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// It and all below it, in the order of the text.
    pub fn all(&self) -> Vec<&Node<'a>> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            found.push(node);
            pending.extend(node.children.iter().rev());
        }
        found
    }

    /// Each attribute's name, and the stretch of its value.
    pub fn attributes(&self, text: &'a str) -> Vec<(&'a str, Stretch)> {
        let (mut found, mut at) = (Vec::new(), self.start_tag.start);
        while let Some(open) = text[at..self.start_tag.end].find(['"', '\'']).map(|open| at + open) {
            let Some(length) = text[open + 1..self.start_tag.end].find(&text[open..=open]) else { break };
            let name = text[at..open].trim_end().trim_end_matches('=').split_whitespace().last().unwrap_or_default();
            found.push((name, open + 1..open + 1 + length));
            at = open + length + 2;
        }
        found
    }
}

pub fn parse(text: &str) -> Option<Node<'_>> {
    text.trim_start().starts_with('<').then_some(())?;
    let mut parser = quick_xml::Reader::from_str(text);
    let mut open = vec![Node { name: "", whole: 0..text.len(), start_tag: 0..0, children: Vec::new() }];
    loop {
        let (start, event) = (parser.buffer_position() as usize, parser.read_event().ok()?);
        let here = start..parser.buffer_position() as usize;
        let name = text
            .get(here.clone())?
            .trim_start_matches('<')
            .split(|own: char| own.is_whitespace() || "/>".contains(own))
            .next()?;
        let node = |name, start_tag| Node { name, whole: here.clone(), start_tag, children: Vec::new() };
        let ended = match event {
            Event::Start(_) if open.len() > DEEPEST => return None,
            Event::Start(_) => {
                open.push(node(name, here.clone()));
                continue;
            }
            Event::Empty(_) => node(name, here.clone()),
            Event::End(_) => open.pop().map(|own| Node { whole: own.whole.start..here.end, ..own })?,
            Event::Text(_) | Event::GeneralRef(_) | Event::CData(_) => {
                let siblings = &mut open.last_mut()?.children;
                match siblings.last_mut().filter(|last| last.name.is_empty() && last.whole.end == start) {
                    Some(earlier) => earlier.whole.end = here.end,
                    None if text[here.clone()].trim().is_empty() => {}
                    None => siblings.push(node("", start..start)),
                }
                continue;
            }
            Event::Eof => {
                return open.pop().filter(|_| open.is_empty())?.children.into_iter().find(|own| !own.name.is_empty());
            }
            _ => continue,
        };
        open.last_mut()?.children.push(ended);
    }
}
