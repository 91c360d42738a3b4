//! The parts of an office file, and which of them have been read.

use super::model::{Format, residue};
use super::{Markup, check_depth};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};
use std::cell::Cell;
use std::collections::BTreeMap;

/// The entries of a zip view, by name.
pub struct Package<'a> {
    /// Each with whether it has been read.
    entries: BTreeMap<String, (&'a Value, Cell<bool>)>,
    is_tolerant: bool,
    /// The bytes of parts that may still be looked at. A package can name one large part a million times.
    allowance: Cell<f64>,
}

fn size(entry: &Value) -> f64 {
    if let Value::Number(size) = entry.field("size") { size.to_f64() } else { 0.0 }
}

fn key(name: &str, is_tolerant: bool) -> String {
    if is_tolerant { name.replace('\\', "/").to_lowercase() } else { name.to_owned() }
}

impl<'a> Package<'a> {
    pub fn new(view: Option<&'a Value>) -> Self {
        Self::of(view, false)
    }

    /// Finds a part whatever the case of its name, and whichever way its slashes lean.
    pub fn tolerant(view: Option<&'a Value>) -> Self {
        Self::of(view, true)
    }

    fn of(view: Option<&'a Value>, is_tolerant: bool) -> Self {
        let entries = view.into_iter().flat_map(|view| view.field("entries").items());
        let sizes = entries.clone().filter(|entry| !entry.field("view").is_null()).map(size);
        let allowance = Cell::new(1e6 + 8.0 * sizes.sum::<f64>());
        let named =
            |entry: &'a Value| Some((key(entry.field("name").as_str()?, is_tolerant), (entry, Cell::new(false))));
        Self { entries: entries.filter_map(named).collect(), is_tolerant, allowance }
    }

    pub fn entry(&self, name: &str) -> Option<&'a Value> {
        let (entry, is_read) = self.entries.get(&key(name, self.is_tolerant))?;
        is_read.set(true);
        Some(entry)
    }

    pub fn check_depth(&self) -> Result<(), ViewError> {
        check_depth(self.entries.values().filter_map(|(entry, _)| entry.field("view").field("root").as_element()))
    }

    pub fn check_allowance(&self) -> Result<(), ViewError> {
        if self.allowance.get() < 0.0 {
            return Err(ViewError::TooLarge("it uses the same parts over and over".into()));
        }
        Ok(())
    }

    /// The root of a part, which stays unread.
    pub fn peek(&self, name: &str) -> Option<Element<'a>> {
        let (entry, _) = self.entries.get(&key(name, self.is_tolerant))?;
        let root = entry.field("view").field("root").as_element()?;
        self.allowance.update(|left| left - size(entry));
        self.check_allowance().is_ok().then_some(root)
    }

    /// A part that is not XML stays unread.
    pub fn root(&self, name: &str) -> Option<Element<'a>> {
        self.peek(name).filter(|_| self.entry(name).is_some())
    }

    /// A part that the document cannot do without.
    pub fn require(&self, name: &str) -> Result<Element<'a>, ViewError> {
        let root = self.root(name);
        self.check_allowance()?;
        root.ok_or_else(|| {
            let cause = self.entry(name).map_or(Some("missing"), |entry| entry.field("view_error").as_str());
            let message = format!("its part {name} is {}", cause.unwrap_or("not XML, so perhaps encrypted"));
            match cause {
                Some(cause) if cause.starts_with("too large") => ViewError::TooLarge(message),
                Some(cause) if !cause.starts_with("unreadable") => ViewError::Damaged(message),
                _ => ViewError::Unreadable(message),
            }
        })
    }

    /// What an embedded picture is known by, since its file name is generated.
    pub fn digest(&self, name: &str) -> Option<Value> {
        self.entry(name).map(|entry| entry.field("sha256").clone())
    }

    /// Takes the parts whose names start so as read.
    pub fn pass_over(&self, start: &str) {
        let start = key(start, self.is_tolerant);
        let parts = self.entries.range(start.clone()..).take_while(|(name, _)| name.starts_with(&start));
        parts.for_each(|(_, (_, is_read))| is_read.set(true));
    }

    /// Puts each part that was not read, and each link to something outside, into the residue. A save numbers the parts
    /// afresh, so they go by their names without digits.
    pub fn keep_unread(&self, format: &mut Format) {
        let mut unread: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, (entry, is_read)) in &self.entries {
            let root = entry.field("view").field("root").as_element();
            if name.ends_with(".rels") {
                let is_outside = |link: &Element<'_>| {
                    link.get("TargetMode") == Some("External")
                        && link.get("Type").is_some_and(|own| !own.ends_with("hyperlink"))
                };
                let outside = root.into_iter().flat_map(Element::elements).filter(is_outside);
                unread
                    .entry("links".into())
                    .or_default()
                    .extend(outside.filter_map(|link| link.get("Target")).map(str::to_owned));
            } else if !is_read.get() && !residue::is_bookkeeping_part(name) {
                let bytes = || ["sha256", "crc32"].iter().find_map(|key| entry.field(key).as_str()).map(str::to_owned);
                let content = root.map_or_else(bytes, |root| residue::spelled(root, &[]));
                unread
                    .entry(name.replace(|c: char| c.is_ascii_digit(), ""))
                    .or_default()
                    .extend(content.map(residue::brief));
            }
        }
        for (name, mut contents) in unread.into_iter().filter(|(_, contents)| !contents.is_empty()) {
            contents.sort();
            format.keep_as(&format!("/{name}"), Some(contents.join(" ")));
        }
    }
}
