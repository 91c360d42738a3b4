//! Office Open XML documents, workbooks and presentations. Parts are found through relationships, never by number.

mod slides;
mod word;
mod workbook;

use super::{Markup, Package};
use deskcap_core::nature::Natures;
use deskcap_core::paths;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::{Element, Value};

struct OfficeOpenXml;
deskcap_core::register_reader!(OfficeOpenXml);

/// English Metric Units in a point.
const EMU: f64 = 12_700.0;

/// One part's relationships: id, type and target.
struct Links<'a, 'p> {
    package: &'p Package<'a>,
    links: Vec<(&'a str, &'a str, String)>,
    by_id: foldhash::HashMap<&'a str, usize>,
}

impl<'a, 'p> Links<'a, 'p> {
    fn of(package: &'p Package<'a>, part: &str) -> Self {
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
    fn target(&self, element: Element<'_>, name: &str) -> Option<&str> {
        let (_, id) =
            element.attributes().find(|(own, _)| own.split_once(':').is_some_and(|(_, local)| local == name))?;
        Some(&self.links[*self.by_id.get(id.as_str()?)?].2)
    }

    fn targets(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.links.iter().filter(move |link| link.1 == kind).map(|link| link.2.as_str())
    }

    fn part(&self, kind: &str) -> Option<Element<'a>> {
        self.package.root(self.targets(kind).next()?)
    }

    /// The digest of the first picture in `element`.
    fn picture(&self, element: Element<'_>) -> Option<Value> {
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

/// A switch such as `<b/>`, which is on unless its value says otherwise.
fn is_on(switch: Element<'_>) -> bool {
    !matches!(switch.get("val"), Some("0" | "false" | "off" | "none"))
}

/// `#rrggbb`, from that or `AARRGGBB`.
fn color(hex: &str) -> String {
    format!("#{}", hex.get(hex.len().saturating_sub(6)..).unwrap_or(hex).to_lowercase())
}

impl Reader for OfficeOpenXml {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("ooxml", "Cells, paragraphs and slides of .xlsx, .docx and .pptx").refines("zip")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let package = Package::new(source.base);
        if Links::of(&package, "").targets("officeDocument").next().is_some() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let package = Package::new(source.base);
        package.check_depth()?;
        let top = Links::of(&package, "");
        let name = top.targets("officeDocument").next().ok_or_else(|| ViewError::damaged("it has no main part"))?;
        let (main, links) = (package.require(name)?, Links::of(&package, name));
        let document = match main.tag() {
            "workbook" => workbook::read(main, &links, driver),
            "presentation" => slides::read(main, &links, driver),
            _ => word::read(main, &links, driver),
        };
        package.check_allowance().and(document)
    }
}
