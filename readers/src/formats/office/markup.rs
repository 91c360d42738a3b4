//! XML by local names, since a prefix is the writer's choice.

use crate::limits::OFFICE_NESTING;
use deskcap_core::reader::ViewError;
use deskcap_core::value::Element;

pub trait Markup<'a>: Copy {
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

    fn float(self, attribute: &str) -> Option<f64> {
        self.get(attribute)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn flag(self, attribute: &str) -> Option<bool> {
        self.get(attribute).map(|value| matches!(value, "1" | "true" | "on"))
    }

    /// Whether a switch is given, and is on.
    fn is(self, attribute: &str) -> bool {
        self.flag(attribute) == Some(true)
    }

    /// The children of the first element down `path`.
    fn inside(self, path: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.find(path).into_iter().flat_map(Element::elements)
    }

    /// The `val` of the first element down `path`.
    fn val(self, path: &'a str) -> Option<&'a str> {
        self.find(path)?.get("val")
    }
}

pub fn check_depth<'a>(roots: impl IntoIterator<Item = Element<'a>>) -> Result<(), ViewError> {
    fn fits(element: Element<'_>, levels: usize) -> bool {
        levels > 0 && element.elements().all(|child| fits(child, levels - 1))
    }
    if roots.into_iter().all(|root| fits(root, OFFICE_NESTING)) {
        return Ok(());
    }
    Err(ViewError::TooLarge(format!("a part nests deeper than the limit of {OFFICE_NESTING} levels")))
}

pub fn local(name: &str) -> &str {
    name.as_bytes().iter().rposition(|byte| *byte == b':').map_or(name, |at| &name[at + 1..])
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
