//! What stands in a paragraph: runs, fields, notes, tracked changes and drawings.

use super::Flow;
use crate::formats::office::Markup;
use crate::formats::office::model::{Format, Paragraph, Shape, labelled, note, residue};
use crate::formats::office::ooxml::drawing::{Canvas, is_shape};
use crate::formats::office::ooxml::{EMU, chosen};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

/// A field that has begun and not yet ended.
#[derive(Default)]
pub struct Field {
    instruction: String,
    shows_result: bool,
}

impl Field {
    fn name(&self) -> &str {
        self.instruction.split_whitespace().next().unwrap_or_default()
    }

    /// What stands for a field whose text changes by itself.
    fn placeholder(&self) -> Option<&'static str> {
        match self.name() {
            "PAGE" => Some("{page-number}"),
            "NUMPAGES" => Some("{page-count}"),
            "DATE" | "SAVEDATE" | "PRINTDATE" => Some("{date}"),
            "TIME" => Some("{time}"),
            _ => None,
        }
    }

    /// The instruction of a table of contents.
    pub fn contents(&self) -> Option<&str> {
        (self.name() == "TOC").then_some(self.instruction.trim())
    }
}

impl<'a> Flow<'a, '_> {
    fn write(&mut self, text: &str, format: &Format, paragraph: &mut Paragraph) {
        match self.fields.last() {
            None => paragraph.push(text, format),
            Some(field) if !field.shows_result || field.placeholder().is_some() => {}
            Some(field) => {
                let (mut format, instruction) = (format.clone(), field.instruction.trim());
                match instruction.strip_prefix("HYPERLINK") {
                    Some(target) => format.set("link", Some(target.trim().trim_matches('"'))),
                    None => format.set("field", Some(instruction.replace("\\* MERGEFORMAT", "").trim())),
                }
                paragraph.push(text, &format);
            }
        }
        self.has_text_after_break |= !text.is_empty();
    }

    fn end_field(&mut self, format: &Format, paragraph: &mut Paragraph) {
        let Some(field) = self.fields.pop() else { return };
        self.ended_contents = field.contents().map(str::to_owned).or(self.ended_contents.take());
        field.placeholder().into_iter().for_each(|own| self.write(own, format, paragraph));
    }

    pub(super) fn inline(
        &mut self,
        holder: Element<'a>,
        format: &Format,
        paragraph: &mut Paragraph,
    ) -> Result<(), ViewError> {
        for child in chosen(holder) {
            match child.tag() {
                "r" | "ins" | "moveTo" | "hyperlink" | "sdt" | "sdtContent" | "smartTag" | "customXml" => {
                    self.inline(child, &self.format_in(child, format), paragraph)?;
                }
                "fldSimple" => {
                    self.fields
                        .push(Field { instruction: child.get("instr").unwrap_or_default().into(), shows_result: true });
                    self.inline(child, format, paragraph)?;
                    let first = child.find("r").map(|run| self.format_in(run, format));
                    self.end_field(first.as_ref().unwrap_or(format), paragraph);
                }
                "drawing" | "pict" | "object" => self.drawing(child, paragraph)?,
                "footnoteReference" | "endnoteReference" | "commentReference" => self.note(child, paragraph)?,
                _ => self.leaf(child, format, paragraph),
            }
        }
        Ok(())
    }

    fn format_in(&self, holder: Element<'a>, outer: &Format) -> Format {
        let mut format = outer.clone();
        holder.all("rPr").for_each(|own| self.styles.apply_to_letters(own, &mut format));
        match holder.tag() {
            "ins" | "moveTo" => format.set("tracked", Some("inserted")),
            "hyperlink" => {
                let inside = holder.get("anchor").map(|own| format!("#{own}")).unwrap_or_default();
                format.set("link", Some(format!("{}{inside}", self.links.target(holder, "id").unwrap_or_default())));
            }
            _ => {}
        }
        format
    }

    fn leaf(&mut self, child: Element<'a>, format: &Format, paragraph: &mut Paragraph) {
        match (child.tag(), child.get("type").or(child.get("fldCharType"))) {
            ("t", _) => self.write(&child.text(), format, paragraph),
            ("tab" | "ptab", _) => self.write("\t", format, paragraph),
            ("br", Some("page")) if paragraph.is_empty() => paragraph.format.switch("page_break", Some(true)),
            ("br", Some("page")) => (self.has_break, self.has_text_after_break) = (true, false),
            ("br", Some("column")) => self.write("{column-break}", format, paragraph),
            ("br" | "cr", _) => self.write("\n", format, paragraph),
            ("noBreakHyphen", _) => self.write("\u{2011}", format, paragraph),
            ("softHyphen", _) => self.write("\u{ad}", format, paragraph),
            ("fldChar", Some("begin")) => self.fields.push(Field::default()),
            ("fldChar", Some("separate")) => {
                self.fields.iter_mut().rev().take(1).for_each(|own| own.shows_result = true)
            }
            ("fldChar", _) => self.end_field(format, paragraph),
            ("instrText", _) => {
                self.fields.iter_mut().rev().take(1).for_each(|own| own.instruction.push_str(&child.text()))
            }
            ("del" | "moveFrom", _) => paragraph.objects.push(labelled("tracked deletion", child.text())),
            // Those that start with an underscore are made for tables of contents, and for the cursor.
            ("bookmarkStart", _) => {
                paragraph.format.set_unless("bookmark", child.get("name").filter(|own| !own.starts_with('_')), &[])
            }
            ("pPr" | "rPr" | "bookmarkEnd" | "commentRangeStart" | "commentRangeEnd" | "sdtEndPr", _) => {}
            ("footnoteRef" | "endnoteRef" | "annotationRef", _) => {}
            _ => paragraph.objects.extend(
                Some(child)
                    .filter(|own| !residue::is_bookkeeping(own.tag(), None))
                    .and_then(|own| residue::spelled(own, &[]))
                    .map(|own| labelled(child.tag(), residue::brief(own))),
            ),
        }
    }

    fn note(&mut self, reference: Element<'a>, paragraph: &mut Paragraph) -> Result<(), ViewError> {
        let tag = reference.tag().trim_end_matches("Reference");
        let Some(holder) = reference.get("id").and_then(|id| self.notes.get(&(tag, id)).copied()) else {
            return Ok(());
        };
        // Without them, a note cannot refer to another.
        let notes = std::mem::take(&mut self.notes);
        let blocks = self.apart(holder);
        self.notes = notes;
        let kind = if tag == "footnote" { "note" } else { tag };
        paragraph.push_note(note(kind, blocks?));
        Ok(())
    }

    fn drawing(&mut self, holder: Element<'a>, paragraph: &mut Paragraph) -> Result<(), ViewError> {
        let mut shape = self.frame(holder)?;
        for text in holder.search("txbxContent").into_iter().take(64) {
            shape.body.extend(self.apart(text)?);
        }
        paragraph.objects.push(shape.finish(self.driver)?);
        Ok(())
    }

    fn frame(&mut self, holder: Element<'a>) -> Result<Box<Shape>, ViewError> {
        let canvas = Canvas::new(self.links, self.styles.theme);
        let Some(anchor) = holder.elements().next().filter(|_| holder.tag() == "drawing") else {
            let mut shape = Box::new(Shape { kind: "shape".into(), ..Shape::default() });
            shape.format.keep_as(holder.tag(), residue::spelled(holder, &["txbxContent"]));
            return Ok(shape);
        };
        let mut shape = Box::new(Shape { kind: "object".into(), ..Shape::default() });
        match anchor.inside("graphic/graphicData").find(is_shape) {
            Some(own) => shape = canvas.shape(own, self.driver)?,
            None => canvas.fill_in(anchor, &mut shape, self.driver)?,
        }
        let offset = |path| Some(anchor.find(path)?.text().parse::<f64>().ok()? / EMU);
        let size = |name| Some(anchor.find("extent")?.float(name)? / EMU);
        shape.bounds = [offset("positionH/posOffset"), offset("positionV/posOffset"), size("cx"), size("cy")];
        anchor.all("docPr").for_each(|about| canvas.describe(about, &mut shape.format));
        shape.format.set("anchor", Some(Value::from(if anchor.tag() == "inline" { "as-char" } else { "paragraph" })));
        let read = ["graphic", "extent", "docPr", "posOffset", "cNvGraphicFramePr"];
        shape.format.keep_as("anchor", residue::spelled(anchor, &read));
        Ok(shape)
    }
}
