//! When two texts or numbers count as the same. From task format 2 on, text is compared in NFC and without the spaces
//! at the ends of its lines.

use crate::reading::{DOCUMENT, Reading};
use crate::value::{Object, Text, Value};
use regex_lite::Regex;
use schemars::JsonSchema;
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

const SPACES: [char; 2] = [' ', '\t'];

pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `text` in NFC, without the spaces at the ends of its lines.
pub fn folded(text: &str) -> Cow<'_, str> {
    let is_plain = |byte: &u8| byte.is_ascii() && *byte != b'\n';
    if text.as_bytes().iter().all(is_plain) && !text.ends_with(SPACES) {
        return text.into();
    }
    let text = composed(text);
    if !text.split('\n').any(|line| line.ends_with(SPACES)) {
        return text;
    }
    text.split('\n').map(|line| line.trim_end_matches(SPACES)).collect::<Vec<_>>().join("\n").into()
}

/// A numeral without the zeros at the end of its fraction; `None` for any other text, and if there are none.
/// Three digits after a mark may be thousands, so those stay.
pub fn without_idle_zeros(text: &str) -> Option<&str> {
    let (whole, fraction) = text.split_once(['.', ','])?;
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_idle = is_digits(whole.strip_prefix('-').unwrap_or(whole)) && is_digits(fraction) && fraction.ends_with('0');
    (is_idle && fraction.len() != 3).then(|| text.trim_end_matches('0').trim_end_matches(['.', ',']))
}

type Fold = fn(&str) -> Cow<'_, str>;

/// `value` with its strings passed through `fold` and its keys composed; `None` if that changes nothing.
fn changed(value: &Value, fold: Fold) -> Option<Value> {
    if let Some(element) = value.as_element() {
        // In markup, a space at the end of a run parts two words.
        let attributes = changed(value.field("attributes"), composed);
        let content = changed_items(element.content, composed);
        if attributes.is_none() && content.is_none() {
            return None;
        }
        let attributes = attributes.as_ref().unwrap_or(value.field("attributes")).as_object()?.clone();
        let content = content.unwrap_or_else(|| element.content.to_vec());
        let is_spaced = element.content.len() != element.children.len();
        let make = if is_spaced { Value::spaced_element } else { Value::element };
        return Some(make(element.name.into(), attributes, content));
    }
    match value {
        Value::String(text) => match fold(text) {
            Cow::Owned(text) => Some(text.into()),
            Cow::Borrowed(_) => None,
        },
        Value::Array(items) => changed_items(items, fold).map(Value::array),
        Value::Object(object) => {
            let is_changed = |key: &str| matches!(composed(key), Cow::Owned(_));
            let (first, mut new) = object.iter().enumerate().find_map(|(at, (key, member))| {
                changed(member, fold).or_else(|| is_changed(key).then(|| member.clone())).map(|new| (at, Some(new)))
            })?;
            let member = |(at, (key, member)): (usize, (&str, &Value))| {
                let own = if at == first { new.take() } else { (at > first).then(|| changed(member, fold)).flatten() };
                (Text::from(composed(key).as_ref()), own.unwrap_or_else(|| member.clone()))
            };
            Some(object.iter().enumerate().map(member).collect::<Object>().into())
        }
        _ => None,
    }
}

fn changed_items(items: &[Value], fold: Fold) -> Option<Vec<Value>> {
    let (first, new) = items.iter().enumerate().find_map(|(at, item)| Some((at, changed(item, fold)?)))?;
    let rest = items[first + 1..].iter().map(|item| changed(item, fold).unwrap_or_else(|| item.clone()));
    Some(items[..first].iter().cloned().chain([new]).chain(rest).collect())
}

pub fn composed_value(value: &Value) -> Value {
    changed(value, composed).unwrap_or_else(|| value.clone())
}

pub fn folded_value(value: &Value) -> Value {
    changed(value, folded).unwrap_or_else(|| value.clone())
}

impl Reading {
    /// The reading with all its text folded. Of a document, the stored form that it was read from is left as it is.
    #[doc(hidden)]
    pub fn folded(mut self) -> Self {
        if !self.is_folded {
            self.view = match self.document() {
                Some(document) => self.view.as_ref().map(|view| view.with(DOCUMENT, folded_value(document))),
                None => self.view.as_ref().map(folded_value),
            };
            (self.residue, self.is_folded) = (folded_value(&self.residue), true);
        }
        self
    }
}

/// A regular expression that a whole text must fit. Matching takes linear time, so there are no backreferences.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(transparent)]
pub struct Pattern {
    spelling: String,
    #[schemars(skip)]
    whole: Regex,
}

impl Pattern {
    pub fn new(spelling: &str) -> Result<Self, String> {
        let compile = |text: &str| Regex::new(text).map_err(|error| format!("{spelling:?} is no pattern: {error}"));
        // Alone first, since the brackets around it would balance `a)(b`.
        compile(spelling)?;
        Ok(Self { spelling: spelling.to_owned(), whole: compile(&format!("\\A(?:{spelling})\\z"))? })
    }

    pub fn as_str(&self) -> &str {
        &self.spelling
    }

    pub fn fits(&self, text: &str) -> bool {
        self.whole.is_match(text)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

/// Whether both are numbers or numerals, and no further apart than `tolerance`.
pub fn is_near(found: &Value, wanted: &Value, tolerance: f64) -> bool {
    let decimal = |value: &Value| value.spelling()?.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let exact = |value: &Value| value.spelling()?.trim().parse::<i128>().ok();
    match (exact(found).zip(exact(wanted)), decimal(found).zip(decimal(wanted))) {
        (Some((found, wanted)), _) => found.abs_diff(wanted) as f64 <= tolerance,
        // The slack covers the rounding of decimals to floats, so that 1.1 is within 0.1 of 1.
        (_, Some((found, wanted))) => {
            (found - wanted).abs()
                <= tolerance + f64::EPSILON * found.abs().max(wanted.abs()) * f64::from(tolerance > 0.0)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_composes_accents_and_drops_spaces_only_at_the_ends_of_lines() {
        assert_eq!(folded("cre\u{300}me \n  a b\t"), "crème\n  a b");
        let run = |text: &str| Value::element("b".into(), Object::from_iter::<[(Text, _); 0]>([]), [text.into()]);
        let view = |key: &str, text: &str, inner: &str| {
            Value::object([("same", 1_u64.into()), (key, Value::array(["a", text])), ("run", run(inner))])
        };
        assert_eq!(folded_value(&view("e\u{301}", "b ", "e\u{301} ")), view("é", "b", "é "));
    }

    #[test]
    fn only_the_zeros_that_end_a_fraction_are_idle() {
        let found = ["50.00", "-2,50", "100", "1,000", "1.5", "v1.10", "1.2.0"].map(without_idle_zeros);
        assert_eq!(found, [Some("50"), Some("-2,5"), None, None, None, None, None]);
    }

    #[test]
    fn a_pattern_must_fit_the_whole_text() {
        let pattern = Pattern::new("a|b+").unwrap();
        assert_eq!(["a", "bb", "ab", "a\n"].map(|text| pattern.fits(text)), [true, true, false, false]);
        assert!(Pattern::new("a)(b").is_err());
    }
}
