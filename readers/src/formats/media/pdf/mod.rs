//! PDF: pages with their text, and the annotations, form fields, outline and tags.

mod objects;
mod packed;
mod page;

pub use packed::{from_hex, measure};

use super::{record, tags};
use crate::limits;
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::Value;
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::{LoadPdfError, Pdf};

struct PortableDocument;
deskcap_core::register_reader!(PortableDocument);

impl Reader for PortableDocument {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("pdf", "Pages, text, annotations, form fields and outline of a PDF").rank(10)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.bytes.starts_with(b"%PDF-") { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        // The library unpacks streams without a bound, so they are measured first.
        packed::measure(source.bytes)?;
        let pdf = Pdf::new(source.bytes.to_vec()).map_err(|error| match error {
            LoadPdfError::Decryption(_) => ViewError::Unreadable("it needs a password".into()),
            _ => ViewError::damaged("it is not a whole PDF"),
        })?;
        match pdf.pages().len() {
            0 => return Err(ViewError::damaged("it has no pages")),
            count if count > limits::PAGES => {
                return Err(ViewError::TooLarge(format!("it has more than the limit of {} pages", limits::PAGES)));
            }
            _ => {}
        }
        let (about, catalog) = (pdf.metadata(), pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()).unwrap_or_default());
        let described = [
            ("title", &about.title),
            ("author", &about.author),
            ("subject", &about.subject),
            ("keywords", &about.keywords),
        ];
        Ok(record([
            ("type", "pdf".into()),
            (
                "format",
                tags(
                    described
                        .into_iter()
                        .filter_map(|(name, own)| Some((name.to_owned(), objects::text(own.as_ref()?)))),
                ),
            ),
            ("pages", Value::array(page::all(&pdf, driver)?)),
            ("fields", Value::array(objects::fields(&catalog))),
            ("outline", objects::outline(&catalog, pdf.pages()).into()),
        ]))
    }

    fn packed_texts(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Vec<Vec<u8>>, ViewError> {
        packed::texts(source.bytes, driver)
    }

    /// A PDF gives the place of each of its objects, so a text of another length would spoil it.
    fn rewrite(&self, _: &Source<'_>, _: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Ok(Rewritten::Unchanged)
    }
}
