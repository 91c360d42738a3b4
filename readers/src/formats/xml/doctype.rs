//! The DOCTYPE declaration, and the plain entities of its internal subset.

use super::{WHITESPACE, ill_formed, is_name};
use crate::limits;
use deskcap_core::reader::ViewError;
use deskcap_core::text::collapse_whitespace;
use deskcap_core::value::Value;
use quick_xml::escape::resolve_xml_entity;
use std::cell::Cell;

/// What all the references to declared entities in one document may expand to.
const EXPANSION_BYTES: usize = 16 << 20;
const ENTITY_DEPTH: usize = 16;
/// Charged for each reference, so that entities that expand to nothing are bounded too.
const REFERENCE_COST: usize = 16;

#[derive(Default)]
pub struct Entities {
    declared: foldhash::HashMap<String, String>,
    expanded: Cell<usize>,
}

/// A quoted literal at the start of `text`, and what follows it.
fn literal(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(WHITESPACE);
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    text[1..].split_once(quote)
}

fn leading_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(WHITESPACE);
    text.split_at(text.find(|c| WHITESPACE.contains(&c) || c == '[').unwrap_or(text.len()))
}

impl Entities {
    /// Reads what follows `<!DOCTYPE`, and gives its view.
    pub fn declare(&mut self, doctype: &str) -> Result<Value, ViewError> {
        let malformed = || ill_formed("the DOCTYPE is malformed");
        let (name, rest) = leading_name(doctype);
        let (public_id, system_id, rest) = match leading_name(rest) {
            ("PUBLIC", rest) => {
                let (public_id, rest) = literal(rest).ok_or_else(malformed)?;
                let (system_id, rest) = literal(rest).ok_or_else(malformed)?;
                (Some(collapse_whitespace(public_id).into_owned()), Some(system_id), rest)
            }
            ("SYSTEM", rest) => literal(rest).map(|(id, rest)| (None, Some(id), rest)).ok_or_else(malformed)?,
            _ => (None, None, rest),
        };
        let mut subset = rest;
        while let Some((_, markup)) = subset.split_once('<') {
            subset = self.declaration(markup).ok_or_else(malformed)?;
        }
        Ok(Value::object([("name", name.into()), ("public_id", public_id.into()), ("system_id", system_id.into())]))
    }

    /// Takes in one declaration, and gives what follows it. External and parameter entities are passed over.
    fn declaration<'a>(&mut self, markup: &'a str) -> Option<&'a str> {
        if let Some(comment) = markup.strip_prefix("!--") {
            return Some(comment.split_once("-->")?.1);
        }
        if markup.starts_with('?') {
            return Some(markup.split_once("?>")?.1);
        }
        if let Some((name, rest)) = markup.strip_prefix("!ENTITY").map(leading_name)
            && let Some((value, _)) = literal(rest).filter(|_| is_name(name) && self.declared.len() < limits::MEMBERS)
        {
            self.declared.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
        let mut rest = markup;
        loop {
            let at = rest.find(['>', '"', '\''])?;
            match rest[at..].strip_prefix('>') {
                Some(after) => return Some(after),
                None => rest = literal(&rest[at..])?.1,
            }
        }
    }

    /// Appends `raw` to `text` with its references replaced. In an attribute, each literal line break or tab is a space.
    pub fn expand(&self, raw: &str, in_attribute: bool, depth: usize, text: &mut String) -> Result<(), ViewError> {
        let push_literal = |literal: &str, text: &mut String| {
            let literal = literal.replace("\r\n", "\n").replace('\r', "\n");
            text.push_str(&if in_attribute { literal.replace(WHITESPACE, " ") } else { literal });
        };
        let mut pieces = raw.split('&');
        push_literal(pieces.next().unwrap_or_default(), text);
        for piece in pieces {
            let (name, literal) = piece.split_once(';').ok_or_else(|| ill_formed("an & starts no reference"))?;
            self.reference(name, in_attribute, depth, text)?;
            push_literal(literal, text);
        }
        Ok(())
    }

    /// Appends what `&name;` stands for.
    pub fn reference(&self, name: &str, in_attribute: bool, depth: usize, text: &mut String) -> Result<(), ViewError> {
        if let Some(number) = name.strip_prefix('#') {
            let code = number.strip_prefix('x').map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
            let character = code.ok().filter(|&code| code != 0 && !number.contains('+')).and_then(char::from_u32);
            text.push(character.ok_or_else(|| ill_formed(format_args!("&{name}; is no character")))?);
        } else if let Some(predefined) = resolve_xml_entity(name) {
            text.push_str(predefined);
        } else {
            let value = self.declared.get(name).filter(|value| !value.contains('<')).ok_or_else(|| {
                ill_formed(format_args!("&{name}; is not a plain entity that the document itself declares"))
            })?;
            self.expanded.set(self.expanded.get() + value.len() + REFERENCE_COST);
            if self.expanded.get() > EXPANSION_BYTES || depth == ENTITY_DEPTH {
                return Err(limits::exceeded("its entities expand without end, or to", EXPANSION_BYTES));
            }
            self.expand(value, in_attribute, depth + 1, text)?;
        }
        Ok(())
    }
}
