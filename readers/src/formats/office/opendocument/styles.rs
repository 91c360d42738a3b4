//! Resolves style names, automatic or not, into formatting.

use super::numbers;
use crate::formats::office::Markup;
use crate::formats::office::model::{Format, STYLE_DEPTH, residue};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

/// A family and a name.
type Key<'a> = (&'a str, &'a str);

/// What a style says of a cell, a shape or a page, of a paragraph as a whole, and of letters.
#[derive(Clone, Default)]
pub struct Formats {
    pub frame: Format,
    pub whole: Format,
    pub letters: Format,
}

impl Formats {
    pub fn joined(&self) -> Format {
        self.frame.then(&self.whole).then(&self.letters)
    }

    pub fn apply(&mut self, inner: &Self) {
        self.frame.apply(&inner.frame);
        self.whole.apply(&inner.whole);
        self.letters.apply(&inner.letters);
    }
}

pub struct Styles<'a> {
    pub common: Option<Element<'a>>,
    /// Each style, and whether it is automatic: named by the writer, and differently at each save.
    all: HashMap<Key<'a>, (Element<'a>, bool)>,
    pub fonts: HashMap<&'a str, &'a str>,
    resolved: HashMap<Key<'a>, Formats>,
}

impl<'a> Styles<'a> {
    /// The common styles, and the automatic ones of the part `own`.
    pub fn new(common: Option<Element<'a>>, own: Element<'a>) -> Self {
        let mut all = HashMap::default();
        for (holder, automatic) in
            [(common.and_then(|root| root.find("styles")), false), (own.find("automatic-styles"), true)]
        {
            for style in holder.into_iter().flat_map(Element::elements) {
                let family = match style.tag() {
                    "style" | "default-style" => style.get("family").unwrap_or_default(),
                    "list-style" | "outline-style" => style.tag(),
                    tag if tag.ends_with("-style") => "data",
                    tag => tag,
                };
                all.insert((family, style.get("name").unwrap_or_default()), (style, automatic));
            }
        }
        let faces = common.into_iter().chain([own]).flat_map(|root| root.inside("font-face-decls"));
        let fonts = faces.filter_map(|face| Some((face.get("name")?, face.get("font-family")?))).collect();
        Self { common, all, fonts, resolved: HashMap::default() }
    }

    pub fn find(&self, family: &str, name: Option<&str>) -> Option<Element<'a>> {
        let all: &HashMap<Key<'_>, (Element<'a>, bool)> = &self.all;
        all.get(&(family, name?)).map(|own| own.0)
    }

    /// The style and its ancestors, nearest first.
    fn lineage(&self, family: &'a str, name: Option<&'a str>) -> impl Iterator<Item = (Element<'a>, bool)> {
        let find = move |name: Option<&'a str>| self.all.get(&(family, name?)).copied();
        std::iter::successors(find(name), move |(style, _)| find(style.get("parent-style-name"))).take(STYLE_DEPTH)
    }

    /// The nearest style that is not automatic.
    pub fn named(&self, family: &'a str, name: Option<&'a str>) -> Option<Element<'a>> {
        self.lineage(family, name).find(|(_, automatic)| !automatic).map(|own| own.0)
    }

    /// The name that the user sees for the style.
    pub fn display_name(&self, family: &'a str, name: Option<&'a str>) -> Option<String> {
        let style = self.named(family, name)?;
        style.get("display-name").or(style.get("name")).map(str::to_owned)
    }

    /// The stored name of the style that the user sees as `shown`.
    pub fn stored_name(&self, shown: &'a str) -> &'a str {
        let mut styles = self.common.into_iter().flat_map(|root| root.inside("styles"));
        styles.find(|own| own.get("display-name") == Some(shown)).and_then(|own| own.get("name")).unwrap_or(shown)
    }

    /// An attribute of the style, or of one of its groups of properties.
    pub fn property(&self, family: &'a str, name: Option<&'a str>, property: &str) -> Option<&'a str> {
        let holders = self.lineage(family, name).flat_map(|(style, _)| style.elements().chain([style]));
        holders.into_iter().find_map(|holder| holder.get(property))
    }

    /// The list style that a shape's style holds.
    pub fn list_of(&self, family: &'a str, name: Option<&'a str>) -> Option<Element<'a>> {
        self.lineage(family, name).find_map(|(style, _)| style.find("graphic-properties/list-style"))
    }

    pub fn master_page(&self, name: &str) -> Option<Element<'a>> {
        self.common?.inside("master-styles").find(|page| page.get("name") == Some(name))
    }

    /// The size, margins and background of a master page.
    pub fn page_layout(&self, master: Element<'a>) -> Option<Element<'a>> {
        self.common?
            .inside("automatic-styles")
            .find(|own| own.tag() == "page-layout" && own.get("name") == master.get("page-layout-name"))
    }

    /// What each named style says, as a short text.
    pub fn definitions(&self) -> Value {
        let styles = self.common.into_iter().flat_map(|root| root.inside("styles")).filter(|own| own.tag() == "style");
        let definition = |style: Element<'a>| {
            let own = residue::spelled(style, &["name", "display-name", "data-style-name"])?;
            Some((style.get("display-name").or(style.get("name"))?, residue::brief(own).into()))
        };
        Value::object(styles.filter_map(definition))
    }

    /// What the style and its ancestors say, without the defaults of its family.
    pub fn formats(&mut self, family: &'a str, name: Option<&'a str>) -> Formats {
        let key = (family, name.unwrap_or("?"));
        if !self.resolved.contains_key(&key) {
            let mut formats = Formats::default();
            for (style, _) in self.lineage(family, name).collect::<Vec<_>>().into_iter().rev() {
                style.elements().for_each(|group| self.apply(group, &mut formats));
                if let Some(data) = self.find("data", style.get("data-style-name")) {
                    formats.frame.set("number_format", numbers::code(data, |name| self.find("data", name)));
                }
            }
            self.resolved.insert(key, formats);
        }
        self.resolved[&key].clone()
    }

    /// The same, on top of the defaults of its family.
    pub fn whole_formats(&mut self, family: &'a str, name: Option<&'a str>) -> Formats {
        let mut formats = self.formats(if family == "presentation" { "graphic" } else { family }, Some(""));
        formats.apply(&self.formats(family, name));
        formats
    }
}
