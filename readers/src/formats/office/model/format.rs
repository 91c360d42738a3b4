//! Effective formatting, with whatever the reader has no name for beside it.

use super::residue;
use super::rounded;
use crate::formats::office::{Markup, local};
use deskcap_core::office::RESIDUE;
use deskcap_core::value::{Element, Text, Value};
use std::collections::BTreeMap;

/// `None` switches off what an ancestor switched on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format(BTreeMap<Text, Option<Value>>);

impl Format {
    pub fn set(&mut self, key: &str, value: Option<impl Into<Value>>) {
        self.0.insert(key.into(), value.map(Into::into));
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)?.as_ref()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.0.remove(key)?
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.0.retain(|key, _| is_kept(key));
    }

    /// Sets `key` if `value` is given, and to off if it is one of `off`.
    pub fn set_unless(&mut self, key: &str, value: Option<&str>, off: &[&str]) {
        if let Some(value) = value {
            self.set(key, Some(value).filter(|value| !off.contains(value)));
        }
    }

    pub fn switch(&mut self, key: &str, on: Option<bool>) {
        if let Some(on) = on {
            self.set(key, on.then_some(true));
        }
    }

    /// Sets a measure if it is given. Zero is the same as none.
    pub fn measure(&mut self, key: &str, points: Option<f64>) {
        if let Some(points) = points {
            self.set(key, Some(rounded(points)).filter(|_| points.abs() >= 0.05));
        }
    }

    /// Puts a value into the residue.
    pub fn keep_as(&mut self, name: &str, value: Option<String>) {
        self.set(&format!("{RESIDUE}{name}"), value.map(residue::brief));
    }

    /// Puts an element into the residue, unless it is bookkeeping.
    pub fn keep(&mut self, element: Element<'_>) {
        if !residue::is_bookkeeping(element.tag(), None) {
            self.keep_as(element.tag(), residue::spelled(element, &[]));
        }
    }

    pub fn keep_attribute(&mut self, tag: &str, name: &str, value: &str) {
        if !name.starts_with("xmlns") && !residue::is_bookkeeping(tag, Some(local(name))) {
            let name = local(name);
            self.keep_as(&format!("{tag}@{name}"), residue::attribute(tag, name, value));
        }
    }

    /// Puts the attributes of `element` into the residue, but for the `known` ones.
    pub fn keep_attributes(&mut self, element: Element<'_>, known: &[&str]) {
        for (name, value) in element.attributes().filter(|(name, _)| !known.contains(&local(name))) {
            self.keep_attribute(element.tag(), name, value.as_str().unwrap_or_default());
        }
    }

    /// Puts the attributes and children of `element` into the residue, but for the `known` ones.
    pub fn keep_rest(&mut self, element: Element<'_>, known: &[&str]) {
        self.keep_attributes(element, known);
        let mut unknown: BTreeMap<&str, Option<String>> = BTreeMap::new();
        let is_unknown =
            |child: &Element<'_>| !known.contains(&child.tag()) && !residue::is_bookkeeping(child.tag(), None);
        for child in element.elements().filter(is_unknown) {
            let all = unknown.entry(child.tag()).or_default();
            residue::spelled(child, &[]).into_iter().for_each(|own| all.get_or_insert_default().push_str(&own));
        }
        unknown.into_iter().for_each(|(tag, spelled)| self.keep_as(tag, spelled));
    }

    /// Lays `inner` over this format.
    pub fn apply(&mut self, inner: &Self) {
        self.0.extend(inner.0.iter().map(|(key, value)| (key.clone(), value.clone())));
    }

    pub fn then(&self, inner: &Self) -> Self {
        let mut both = self.clone();
        both.apply(inner);
        both
    }

    /// What this format has and `usual` has not.
    pub fn beyond(&self, usual: &Self) -> Self {
        let own = self
            .on()
            .filter(|(key, value)| usual.get(key) != Some(value))
            .map(|(key, value)| (key, Some(value.clone())));
        let off = usual.on().filter(|(key, _)| self.get(key).is_none()).map(|(key, _)| (key, Some(false.into())));
        Self(own.chain(off).map(|(key, value)| (key.into(), value)).collect())
    }

    /// Drops the variants of properties for Asian and complex scripts, unless `text` has such letters.
    pub fn fit_to(&mut self, text: &str) {
        let has = |letters: &[std::ops::RangeInclusive<char>]| {
            text.chars().any(|c| letters.iter().any(|own| own.contains(&c)))
        };
        let asian =
            has(&['\u{1100}'..='\u{11ff}', '\u{2e80}'..='\u{d7ff}', '\u{f900}'..='\u{faff}', '\u{ff00}'..='\u{ffef}']);
        let complex = has(&['\u{590}'..='\u{109f}', '\u{1780}'..='\u{17ff}', '\u{fb1d}'..='\u{fdff}']);
        self.retain(|key| (asian || !key.ends_with("asian")) && (complex || !key.ends_with("complex")));
    }

    /// `None` if nothing is switched on.
    pub fn to_value(&self) -> Option<Value> {
        self.on().next().map(|_| Value::object(self.on().map(|(key, value)| (key, value.clone()))))
    }

    pub fn on(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.0.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_ref()?)))
    }
}
