//! The relationships of a part of Office Open XML. Parts are found through them, never by number.

use super::{Markup, Package};
use deskcap_core::paths;
use deskcap_core::value::{Element, Value};

pub struct Links<'a, 'p> {
    pub package: &'p Package<'a>,
    /// Id, type and target.
    links: Vec<(&'a str, &'a str, String)>,
    by_id: foldhash::HashMap<&'a str, usize>,
}

impl<'a, 'p> Links<'a, 'p> {
    pub fn of(package: &'p Package<'a>, part: &str) -> Self {
        let folder = paths::parent(part);
        let list = package.root(&paths::join(folder, &format!("_rels/{}.rels", paths::file_name(part))));
        let link = |link: Element<'a>| {
            let target = link.get("Target")?;
            let target =
                if link.get("TargetMode") == Some("External") { target.to_owned() } else { resolve(folder, target) };
            Some((link.get("Id")?, paths::file_name(link.get("Type")?), target))
        };
        let links: Vec<_> = list.into_iter().flat_map(Element::elements).filter_map(link).collect();
        Self { package, by_id: links.iter().enumerate().map(|(at, link)| (link.0, at)).collect(), links }
    }

    /// The target that the prefixed attribute `name` of `element` refers to, as `r:id` does.
    pub fn target(&self, element: Element<'_>, name: &str) -> Option<&str> {
        let (_, id) =
            element.attributes().find(|(own, _)| own.split_once(':').is_some_and(|(_, local)| local == name))?;
        Some(&self.links[*self.by_id.get(id.as_str()?)?].2)
    }

    pub fn targets(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.links.iter().filter(move |link| link.1 == kind).map(|link| link.2.as_str())
    }

    pub fn part(&self, kind: &str) -> Option<Element<'a>> {
        self.package.root(self.targets(kind).next()?)
    }

    /// The part `name`, with its own relationships.
    pub fn open(&self, name: &str) -> Option<(Element<'a>, Self)> {
        Some((self.package.root(name)?, Self::of(self.package, name)))
    }

    /// The digest of the first picture in `element`.
    pub fn picture(&self, element: Element<'_>) -> Option<Value> {
        self.package.digest(self.target(*element.search("blip").first()?, "embed")?)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut segments = Vec::new();
    for segment in (if target.starts_with('/') { "" } else { folder }).split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
