//! Office documents by meaning. OpenDocument and Office Open XML are read into one model, so that the many ways of
//! saving one cell or sentence give one view. `docs/formats.md` describes it.

mod model;
mod ooxml;
mod opendocument;

use crate::limits::OFFICE_NESTING;
use deskcap_core::nature::{Nature, Natures};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};
use std::cell::Cell;

/// The model holds no bookkeeping: that stays in the package's entries.
const NATURES: Natures = Natures::CONTENT.fields(&[
    ("x", Nature::Placement),
    ("y", Nature::Placement),
    ("width", Nature::Placement),
    ("height", Nature::Placement),
]);

/// XML by local names, since a prefix is the writer's choice.
trait Markup<'a>: Copy {
    fn tag(self) -> &'a str;
    fn get(self, attribute: &str) -> Option<&'a str>;
    fn all(self, tag: &'a str) -> impl Iterator<Item = Element<'a>>;
    /// The first element down a path such as `a/b`.
    fn find(self, path: &'a str) -> Option<Element<'a>>;
    /// Every element named `tag` at any depth, but none inside another.
    fn search(self, tag: &str) -> Vec<Element<'a>>;

    fn number(self, attribute: &str) -> Option<usize> {
        self.get(attribute)?.parse().ok()
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl<'a> Markup<'a> for Element<'a> {
    fn tag(self) -> &'a str {
        local(self.name)
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        let is_it =
            |name: &str| name.strip_suffix(attribute).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(':'));
        self.attributes().find(|(name, _)| is_it(name))?.1.as_str()
    }

    fn all(self, tag: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.elements().filter(move |child| child.tag() == tag)
    }

    fn find(self, path: &'a str) -> Option<Element<'a>> {
        path.split('/').try_fold(self, |here, tag| here.all(tag).next())
    }

    fn search(self, tag: &str) -> Vec<Element<'a>> {
        self.elements().flat_map(|child| if child.tag() == tag { vec![child] } else { child.search(tag) }).collect()
    }
}

/// The entries of a zip view, by name.
struct Package<'a> {
    entries: foldhash::HashMap<&'a str, &'a Value>,
    /// The bytes of parts that may still be looked at. A package can name one large part a million times.
    allowance: Cell<f64>,
}

fn size(entry: &Value) -> f64 {
    if let Value::Number(size) = entry.field("size") { size.to_f64() } else { 0.0 }
}

impl<'a> Package<'a> {
    fn new(view: Option<&'a Value>) -> Self {
        let entries = view.into_iter().flat_map(|view| view.field("entries").items());
        let sizes = entries.clone().filter(|entry| !entry.field("view").is_null()).map(size);
        let allowance = Cell::new(1e6 + 8.0 * sizes.sum::<f64>());
        Self { entries: entries.filter_map(|entry| Some((entry.field("name").as_str()?, entry))).collect(), allowance }
    }

    fn check_depth(&self) -> Result<(), ViewError> {
        fn fits(element: Element<'_>, levels: usize) -> bool {
            levels > 0 && element.elements().all(|child| fits(child, levels - 1))
        }
        let mut roots = self.entries.values().filter_map(|entry| entry.field("view").field("root").as_element());
        if roots.all(|root| fits(root, OFFICE_NESTING)) {
            return Ok(());
        }
        Err(ViewError::TooLarge(format!("a part nests deeper than the limit of {OFFICE_NESTING} levels")))
    }

    fn check_allowance(&self) -> Result<(), ViewError> {
        if self.allowance.get() < 0.0 {
            return Err(ViewError::TooLarge("it uses the same parts over and over".into()));
        }
        Ok(())
    }

    fn root(&self, name: &str) -> Option<Element<'a>> {
        let entry = self.entries.get(name)?;
        let root = entry.field("view").field("root").as_element()?;
        self.allowance.update(|left| left - size(entry));
        self.check_allowance().is_ok().then_some(root)
    }

    /// A part that the document cannot do without.
    fn require(&self, name: &str) -> Result<Element<'a>, ViewError> {
        let root = self.root(name);
        self.check_allowance()?;
        root.ok_or_else(|| {
            let cause = self.entries.get(name).map_or(Some("missing"), |entry| entry.field("view_error").as_str());
            let message = format!("its part {name} is {}", cause.unwrap_or("not XML, so perhaps encrypted"));
            match cause {
                Some(cause) if cause.starts_with("too large") => ViewError::TooLarge(message),
                Some(cause) if !cause.starts_with("unreadable") => ViewError::Damaged(message),
                _ => ViewError::Unreadable(message),
            }
        })
    }

    /// What an embedded picture is known by, since its file name is generated.
    fn digest(&self, name: &str) -> Option<Value> {
        self.entries.get(name).map(|entry| entry.field("sha256").clone())
    }
}
