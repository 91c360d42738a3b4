//! WordprocessingML: paragraphs and tables with their effective formatting, and the pages that they stand on.

mod inline;
mod properties;
mod sections;
mod tables;

use super::{chosen, is_on};
use crate::formats::office::model::{self, Format, Paragraph};
use crate::formats::office::{Document, Links, Markup};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;
use properties::Styles;

struct Flow<'a, 'p> {
    links: &'p Links<'a, 'p>,
    styles: &'p mut Styles<'a>,
    driver: &'p mut dyn Driver,
    /// Footnotes, endnotes and comments, by their tag and id.
    notes: HashMap<(&'a str, &'a str), Element<'a>>,
    fields: Vec<inline::Field>,
    /// The instruction of the table of contents that ended in this paragraph, and the entries so far.
    ended_contents: Option<String>,
    entries: Vec<Value>,
    /// A page break has been met, and is still to be given to a paragraph.
    has_break: bool,
    has_text_after_break: bool,
    table_style: Option<&'a str>,
    /// The last number at each level of each list.
    counters: HashMap<String, Vec<usize>>,
}

impl<'a, 'p> Flow<'a, 'p> {
    fn new(links: &'p Links<'a, 'p>, styles: &'p mut Styles<'a>, driver: &'p mut dyn Driver) -> Self {
        let (notes, counters) = Default::default();
        let (fields, entries, has_break, has_text_after_break) = (Vec::new(), Vec::new(), false, false);
        Self {
            links,
            styles,
            driver,
            notes,
            fields,
            ended_contents: None,
            entries,
            has_break,
            has_text_after_break,
            table_style: None,
            counters,
        }
    }

    /// The blocks of a note, a cell or a text box, which the fields and breaks around it do not reach into.
    fn apart(&mut self, holder: Element<'a>) -> Result<Vec<Value>, ViewError> {
        let around = (std::mem::take(&mut self.fields), std::mem::take(&mut self.has_break));
        let mut blocks = Vec::new();
        self.gather(holder, &mut blocks)?;
        (self.fields, self.has_break) = around;
        Ok(blocks)
    }

    fn gather(&mut self, holder: Element<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        for child in chosen(holder) {
            match child.tag() {
                "p" => self.paragraph(child, blocks)?,
                "tbl" => blocks.push(self.table(child)?),
                "sdt" | "sdtContent" | "customXml" | "ins" => self.gather(child, blocks)?,
                "sectPr" | "tcPr" | "sdtPr" | "sdtEndPr" | "bookmarkStart" | "bookmarkEnd" => {}
                tag => blocks.extend(
                    model::residue::spelled(child, &[]).map(|own| model::labelled(tag, model::residue::brief(own))),
                ),
            }
        }
        Ok(())
    }

    /// Gives an item of a numbered list the number that it shows.
    fn count(&mut self, format: &mut Format) {
        let Some(id) = format.take("list_id") else { return };
        let number = |value: Option<&Value>| value.and_then(|own| own.spelling()?.parse::<usize>().ok()).unwrap_or(1);
        let (level, start) = (number(format.get("list_level")), number(format.take("list_start").as_ref()));
        let counters = self.counters.entry(id.to_string()).or_default();
        counters.resize(level, 0);
        let own = &mut counters[level - 1];
        format.set("list_start", Some(start).filter(|_| *own == 0));
        *own += 1;
    }

    fn paragraph(&mut self, element: Element<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        let properties = element.find("pPr");
        let formats = self.styles.of_paragraph(properties, self.table_style);
        let mut paragraph =
            Paragraph::new(self.styles.name(properties.and_then(|own| own.val("pStyle"))), formats.whole);
        self.count(&mut paragraph.format);
        if std::mem::take(&mut self.has_break) {
            paragraph.format.switch("page_break", Some(true));
        }
        self.inline(element, &formats.letters, &mut paragraph)?;
        if self.has_break && self.has_text_after_break {
            self.has_break = false;
            paragraph.format.switch("page_break_inside", Some(true));
        }
        let ends_section = properties.is_some_and(|own| own.find("sectPr").is_some());
        paragraph.format.switch("ends_section", Some(ends_section));
        if let Some(instruction) = self.ended_contents.take() {
            let mut format = Format::default();
            format.keep_as("TOC", Some(instruction));
            self.entries.push(paragraph.finish(self.driver)?);
            blocks.push(model::contents(&std::mem::take(&mut self.entries), format));
        } else if self.fields.iter().any(|field| field.contents().is_some()) {
            self.entries.push(paragraph.finish(self.driver)?);
        } else if paragraph.is_empty()
            && !ends_section
            && element.search("br").iter().any(|own| own.get("type") == Some("page"))
        {
            // A break in a paragraph of its own is a break before the next.
            self.has_break = true;
        } else {
            blocks.push(paragraph.finish(self.driver)?);
        }
        Ok(())
    }
}

pub fn read<'a>(root: Element<'a>, links: &Links<'a, '_>, driver: &mut dyn Driver) -> Result<Document, ViewError> {
    let body = root.find("body").ok_or_else(|| ViewError::damaged("the document has no body"))?;
    let mut styles = Styles::new(links);
    let mut flow = Flow::new(links, &mut styles, driver);
    let notes = ["footnotes", "endnotes", "comments"].into_iter().filter_map(|kind| links.part(kind));
    flow.notes =
        notes.flat_map(Element::elements).filter_map(|note| Some(((note.tag(), note.get("id")?), note))).collect();
    let mut blocks = Vec::new();
    flow.gather(body, &mut blocks)?;
    // A table of contents that never ends must not hide the rest of the text.
    blocks.append(&mut flow.entries);
    let mut format = Format::default();
    format.switch("ends_with_page_break", Some(flow.has_break));
    format.keep_rest(root, &["body"]);
    let [starts, ends] = ["bookmarkStart", "bookmarkEnd"].map(|tag| body.search(tag).len());
    format.keep_as("open bookmarks", (starts != ends).then(|| starts.abs_diff(ends).to_string()));
    let separators =
        links.part("footnotes").into_iter().flat_map(Element::elements).filter(|own| own.get("type").is_some());
    let separators: String = separators.filter_map(|own| model::residue::spelled(own, &["pPr", "rPr"])).collect();
    format.keep_as("footnote separators", Some(separators).filter(|_| !body.search("footnoteReference").is_empty()));
    let settings = links.part("settings");
    for setting in settings.into_iter().flat_map(Element::elements) {
        match setting.tag() {
            "trackRevisions" => format.switch("tracks_changes", Some(is_on(setting))),
            "documentProtection" => format.switch("protected", setting.flag("enforcement")),
            // They come with the first note, and only point to its separators.
            "footnotePr" | "endnotePr" | "evenAndOddHeaders" => {}
            _ => format.keep(setting),
        }
    }
    let has_even_pages = settings.and_then(|own| own.find("evenAndOddHeaders")).is_some_and(is_on);
    let mut fields = vec![("type", "text".into()), ("body", Value::array(blocks))];
    fields.extend(sections::read(body, has_even_pages, links, &mut styles, driver)?);
    fields.push(("styles", styles.definitions()));
    Ok(Document { fields, format })
}
