//! Office documents by what they show. OpenDocument, Office Open XML and Gnumeric are read into one model, so that
//! the many ways of saving one cell or sentence give one view. `docs/office.md` describes it.

mod first;
mod gnumeric;
mod links;
mod markup;
mod model;
mod ooxml;
mod opendocument;
mod package;

pub use model::residue::{BOOKKEEPING, is_bookkeeping, is_bookkeeping_part};

use deskcap_core::nature::{Nature, Natures};
use deskcap_core::office::{OOXML, OPENDOCUMENT};
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::Value;
use links::Links;
use markup::{Markup, check_depth, local};
use model::Format;
use package::Package;

/// The model holds no bookkeeping: that stays in the package's entries.
const NATURES: Natures = Natures::CONTENT.shown().fields(&[
    ("x", Nature::Placement),
    ("y", Nature::Placement),
    ("width", Nature::Placement),
    ("height", Nature::Placement),
]);

/// What a family's reader makes of the parts that it knows.
struct Document {
    fields: Vec<(&'static str, Value)>,
    format: Format,
}

impl Document {
    fn finish(self) -> Value {
        Value::object(self.fields.into_iter().chain(self.format.to_value().map(|format| ("format", format))))
    }
}

fn read(
    source: &Source<'_>,
    family: impl FnOnce(&Package<'_>) -> Result<Document, ViewError>,
) -> Result<Value, ViewError> {
    let package = Package::tolerant(source.base);
    package.check_depth()?;
    let read = family(&package);
    package.check_allowance()?;
    let mut document = read?;
    package.keep_unread(&mut document.format);
    Ok(document.finish())
}

struct OpenDocument;
deskcap_core::register_reader!(OpenDocument);

impl Reader for OpenDocument {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new(OPENDOCUMENT, "Cells, paragraphs and slides of .ods, .odt, .odp and .odg")
            .version(2)
            .refines("zip")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let package = Package::new(source.base);
        let declared = package.entry("mimetype").and_then(|entry| entry.field("view").field("lines").items().first());
        let kind =
            declared.and_then(Value::as_str).and_then(|mime| mime.strip_prefix("application/vnd.oasis.opendocument."));
        let is_known =
            |kind: &str| ["text", "spreadsheet", "presentation", "graphics"].iter().any(|k| kind.starts_with(k));
        let by_root = package.root("content.xml").is_some_and(|root| root.tag() == "document-content");
        if kind.map_or(by_root, is_known) { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        match source.version {
            1 => first::opendocument::read(source, driver),
            _ => read(source, |package| opendocument::read(package, driver)),
        }
    }
}

struct OfficeOpenXml;
deskcap_core::register_reader!(OfficeOpenXml);

impl Reader for OfficeOpenXml {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new(OOXML, "Cells, paragraphs and slides of .xlsx, .docx and .pptx").version(2).refines("zip")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let package = Package::tolerant(source.base);
        if Links::of(&package, "").targets("officeDocument").next().is_some() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        match source.version {
            1 => first::ooxml::read(source, driver),
            _ => read(source, |package| ooxml::read(package, driver)),
        }
    }
}

struct Gnumeric;
deskcap_core::register_reader!(Gnumeric);

impl Reader for Gnumeric {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("gnumeric", "Cells and charts of .gnumeric").refines("xml")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if gnumeric::root(source).is_some() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let root = gnumeric::root(source).ok_or_else(|| ViewError::damaged("it is no workbook of Gnumeric"))?;
        check_depth([root])?;
        Ok(gnumeric::read(root, driver)?.finish())
    }
}
