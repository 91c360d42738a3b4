//! What stands in a paragraph: spans, fields, notes, tracked changes and shapes.

use super::flow::{Flow, List};
use super::is_shape;
use super::properties::{settle_size, size_of};
use crate::formats::office::Markup;
use crate::formats::office::model::{Format, Paragraph, labelled, note, residue};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

/// The fields whose text is what they showed when the file was saved, and changes by itself.
const CHANGING: &str = "page-number page-count date time editing-duration editing-cycles modification-date modification-time \
    print-date print-time word-count character-count paragraph-count file-name sheet-name";

impl<'a> Flow<'a, '_> {
    /// The text of the paragraphs in `holder`, a line for each.
    pub fn plain_text(&mut self, holder: Element<'a>) -> Result<String, ViewError> {
        let line = |paragraph: Element<'a>| match paragraph.content {
            [Value::String(text)] => Ok(text.to_string()),
            _ => self.paragraph(paragraph, List::default()).map(|paragraph| paragraph.text()),
        };
        Ok(holder.all("p").map(line).collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    fn write(&self, text: &str, format: &Format, paragraph: &mut Paragraph) {
        let Some(kind) = self.tracked else { return paragraph.push(text, format) };
        let mut format = format.clone();
        format.set("tracked", Some(kind));
        paragraph.push(text, &format);
    }

    pub(super) fn inline(
        &mut self,
        holder: Element<'a>,
        format: &Format,
        paragraph: &mut Paragraph,
    ) -> Result<(), ViewError> {
        for child in holder.content {
            let Some(element) = child.as_element() else {
                self.write(&child.as_str().unwrap_or_default().replace(['\n', '\t'], " "), format, paragraph);
                continue;
            };
            match element.tag() {
                "note" | "annotation" | "change" => self.note(element, paragraph)?,
                _ if is_shape(element) => paragraph.objects.push(self.shape(element)?.finish(self.driver)?),
                _ if self.leaf(element, format, paragraph)? => {}
                _ => {
                    let format = self.format_in(element, format);
                    self.inline(element, &format, paragraph)?;
                }
            }
        }
        Ok(())
    }

    fn format_in(&mut self, element: Element<'a>, outer: &Format) -> Format {
        let mut format = outer.then(&self.styles.formats("text", element.get("style-name")).letters);
        settle_size(&mut format, size_of(outer));
        if element
            .get("style-name")
            .is_some_and(|name| !name.is_empty() && self.styles.find("text", Some(name)).is_none())
        {
            format.keep_as("style-name", Some("unknown".into()));
        }
        match element.tag() {
            "span" => {}
            "a" => format.set("link", element.get("href")),
            tag => {
                format.set("field", Some(tag));
                format.keep_attributes(element, &["style-name", "data-style-name"]);
            }
        }
        format
    }

    /// False if `element` holds text that is still to be read.
    fn leaf(&mut self, element: Element<'a>, format: &Format, paragraph: &mut Paragraph) -> Result<bool, ViewError> {
        match element.tag() {
            "s" => {
                let count = element.number("c").unwrap_or(1);
                self.driver.charge(count.saturating_mul(8))?;
                self.write(&" ".repeat(count), format, paragraph);
            }
            "tab" => self.write("\t", format, paragraph),
            "line-break" => self.write("\n", format, paragraph),
            "change-start" => {
                let change = element.get("change-id").and_then(|id| self.changes.get(id));
                self.tracked = change.map(|own| if own.tag() == "insertion" { "inserted" } else { own.tag() });
            }
            "change-end" => self.tracked = None,
            // Those that start with an underscore are made for tables of contents.
            "bookmark" | "bookmark-start" => {
                paragraph.format.set_unless("bookmark", element.get("name").filter(|own| !own.starts_with('_')), &[])
            }
            "bookmark-end" | "annotation-end" => {}
            tag if CHANGING.split_whitespace().any(|own| own == tag) && !element.is("fixed") => {
                self.write(&format!("{{{tag}}}"), format, paragraph)
            }
            "span" | "a" => return Ok(false),
            tag if residue::is_bookkeeping(tag, None) => {}
            _ if !element.children.is_empty() => return Ok(false),
            tag => {
                paragraph.objects.extend(residue::spelled(element, &[]).map(|own| labelled(tag, residue::brief(own))))
            }
        }
        Ok(true)
    }

    fn note(&mut self, element: Element<'a>, paragraph: &mut Paragraph) -> Result<(), ViewError> {
        let (kind, holder) = match element.tag() {
            // Taken out, so that a deletion cannot hold itself.
            "change" => ("tracked deletion", element.get("change-id").and_then(|id| self.changes.remove(id))),
            "annotation" => ("comment", Some(element)),
            _ if element.get("note-class") == Some("endnote") => ("endnote", element.find("note-body")),
            _ => ("note", element.find("note-body")),
        };
        let changes = std::mem::take(&mut self.changes);
        let blocks = holder.map_or(Ok(Vec::new()), |holder| self.blocks(holder));
        self.changes = changes;
        match element.tag() {
            "change" => paragraph.objects.push(note(kind, blocks?)),
            _ => paragraph.push_note(note(kind, blocks?)),
        }
        Ok(())
    }
}
