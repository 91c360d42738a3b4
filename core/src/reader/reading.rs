//! The outcome of reading one file, and the cut form of it that people are shown.

use crate::form::Form;
use crate::nature::Natures;
use crate::reader::{Descriptor, Shape, ViewError, reader_named};
use crate::value::{Object, Value};
use serde::Serialize;
use std::collections::BTreeMap;

pub const BINARY: &str = "binary";
pub const TEXT: &str = "text";
pub const CSV: &str = "csv";
/// The one format whose documents are folders.
pub const MAILDIR: &str = "maildir";
/// The key under which a refining reader's view is added to the view it refines.
pub const DOCUMENT: &str = "document";

const SHOWN_TABLES: usize = 64;
const SHOWN_ROWS: usize = 500;
const SHOWN_ENTRIES: usize = 1_000;
const SHOWN_NODES: usize = 5_000;
const SHOWN_LINES: usize = 5_000;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// `None` when the bytes could not be had.
    pub format: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<&'static str>,
    /// The legacy encoding that was guessed, for text that is not Unicode and declares none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_encoding: Option<&'static str>,
    /// The reader that added `document` to the view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_format: Option<&'static str>,
    pub view: Option<Value>,
    /// Beside a view or binary content, it says why the file was read as something plainer than it seems to be.
    pub view_error: Option<ViewError>,
    /// Of the bytes inside any compression. Only binary content has one, as it has nothing else to compare.
    #[serde(skip)]
    pub digest: Option<String>,
    /// How it is stored, if it is text.
    #[serde(skip)]
    #[doc(hidden)]
    pub form: Option<Form>,
    /// What its reader found that the view has no place for, as an array of strings.
    #[serde(skip)]
    #[doc(hidden)]
    pub residue: Value,
    /// Whether [`Reading::folded`] made it.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_folded: bool,
}

/// The version of each reader's view that is wanted.
#[derive(Clone, Debug, PartialEq)]
pub enum Views {
    Latest,
    /// A reader that is not named gives its first.
    Named(BTreeMap<String, u32>),
}

impl Views {
    /// Whether a task knew of this reader.
    pub fn names(&self, reader: &str) -> bool {
        !matches!(self, Self::Named(versions) if !versions.contains_key(reader))
    }

    pub fn version_of(&self, descriptor: &Descriptor) -> u32 {
        match self {
            Self::Latest => descriptor.version,
            Self::Named(versions) => versions.get(descriptor.name).copied().unwrap_or(1),
        }
    }
}

/// Which readers may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Formats<'a> {
    All,
    /// The formats that a check without `format` sees. This set never grows, so its verdict never changes.
    Base,
    /// This reader, whatever the file looks like. Members of a container are read as with `Base`.
    Forced(&'a str),
}

impl Formats<'_> {
    pub const BASE: [&'static str; 8] = ["sqlite", "dconf", "zip", "gzip", "json", "xml", "keyfile", TEXT];
}

pub fn shape_of(format: Option<&str>) -> Option<Shape> {
    Some(reader_named(format?)?.descriptor().shape)
}

impl Reading {
    pub fn of(format: &'static str, view: Value) -> Self {
        Self { format: Some(format), view: Some(view), ..Self::default() }
    }

    pub fn failed(format: Option<&'static str>, error: ViewError) -> Self {
        Self { format, view_error: Some(error), ..Self::default() }
    }

    pub fn shape(&self) -> Option<Shape> {
        shape_of(self.format)
    }

    /// Whether the content is known: it has a view, or is binary.
    pub fn is_read(&self) -> bool {
        self.view.is_some() || self.digest.is_some() || self.view_error.is_none()
    }

    pub fn document(&self) -> Option<&Value> {
        self.document_format.and(self.view.as_ref()?.get(DOCUMENT))
    }

    /// The reader whose view says most about it.
    #[doc(hidden)]
    pub fn best_format(&self) -> Option<&'static str> {
        self.document_format.or(self.format)
    }

    #[doc(hidden)]
    pub fn natures(&self) -> Natures {
        self.best_format().and_then(reader_named).map_or(Natures::UNKNOWN, |reader| reader.natures())
    }

    /// The reading with its view cut to a size that people can be shown.
    pub fn cut(&self) -> Self {
        let mut view = self.view.as_ref().map(|view| cut_view(self.shape(), view));
        if let (Some(view), Some(document)) = (&mut view, self.document()) {
            *view = view.with(DOCUMENT, cut_document(document));
        }
        let view = if self.natures().is_shown() { view.as_ref().map(without_signatures) } else { view };
        Self { view, ..self.clone() }
    }
}

fn cut_view(shape: Option<Shape>, view: &Value) -> Value {
    match shape {
        Some(Shape::Lines) => cut_list(view, "lines", SHOWN_LINES, Value::clone),
        Some(Shape::Archive) => cut_list(view, "entries", SHOWN_ENTRIES, |entry| {
            entry.with("view", cut_view(shape_of(entry.field("format").as_str()), entry.field("view")))
        }),
        Some(Shape::Tables) if !view.is_null() => {
            let tables = || view.field("tables").members();
            let shown =
                tables().take(SHOWN_TABLES).map(|(name, t)| (name, cut_list(t, "rows", SHOWN_ROWS, Value::clone)));
            view.with("tables", Value::object(shown)).with("tables_truncated", tables().count() > SHOWN_TABLES)
        }
        Some(Shape::Tree) if !view.is_null() => {
            let mut room = Room::new(SHOWN_NODES - 1);
            view.with("root", room.take(view.field("root"))).with("truncated", room.ran_out)
        }
        _ => view.clone(),
    }
}

/// A signature tells a person nothing.
fn without_signatures(value: &Value) -> Value {
    let member = |(key, own): (&str, &Value)| match own.as_str().filter(|_| crate::likeness::likeness_of(key).is_some())
    {
        Some(signature) => crate::text::shorten(signature, 24).as_ref().into(),
        None if matches!(key, DOCUMENT | "layers" | "masks" | "frames" | "pages" | "streams" | "covers") => {
            without_signatures(own)
        }
        None => own.clone(),
    };
    match value {
        Value::Array(items) => Value::array(items.iter().map(without_signatures)),
        Value::Object(members) => Value::object(members.iter().map(|own| (own.0, member(own)))),
        other => other.clone(),
    }
}

fn cut_list(holder: &Value, key: &str, limit: usize, each: impl Fn(&Value) -> Value) -> Value {
    let Some(items) = holder.field(key).as_array() else { return holder.clone() };
    holder.with(key, Value::array(items.iter().take(limit).map(each))).with("truncated", items.len() > limit)
}

fn cut_document(document: &Value) -> Value {
    let mut room = Room::new(4 * SHOWN_NODES);
    let shown = room.take(document);
    if room.ran_out { shown.with("truncated", true) } else { shown }
}

/// Copies the first nodes of a value, in document order.
pub(crate) struct Room {
    left: usize,
    pub ran_out: bool,
}

impl Room {
    pub fn new(left: usize) -> Self {
        Self { left, ran_out: false }
    }

    fn admit(&mut self) -> bool {
        self.ran_out |= self.left == 0;
        self.left = self.left.saturating_sub(1);
        !self.ran_out
    }

    pub fn take(&mut self, value: &Value) -> Value {
        match (value, value.as_element()) {
            (_, Some(element)) => {
                let attributes: Object = element.attributes().map(|(name, value)| (name, value.clone())).collect();
                Value::element(element.name.into(), attributes, self.take_items(element.children))
            }
            (Value::Array(items), _) => Value::array(self.take_items(items)),
            (Value::Object(object), _) => {
                Value::object(object.iter().map_while(|(key, value)| self.admit().then(|| (key, self.take(value)))))
            }
            _ => value.clone(),
        }
    }

    fn take_items(&mut self, items: &[Value]) -> Vec<Value> {
        items.iter().map_while(|item| self.admit().then(|| self.take(item))).collect()
    }
}
