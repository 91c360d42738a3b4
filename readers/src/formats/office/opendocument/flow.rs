//! Paragraphs, lists and tables, wherever they stand.

use super::is_shape;
use super::properties::{settle_size, size_of};
use super::styles::{Formats, Styles};
use crate::formats::office::model::{self, Format, Paragraph, points, residue};
use crate::formats::office::{Markup, Package};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use foldhash::HashMap;

/// What the text of a shape inherits from it.
#[derive(Clone, Default)]
pub struct Setting<'a> {
    pub formats: Formats,
    pub list: Option<Element<'a>>,
    /// For an outline, the name of its styles without the number of their level.
    pub outline: Option<&'a str>,
}

pub struct Flow<'a, 'd> {
    pub package: &'d Package<'a>,
    pub styles: Styles<'a>,
    pub driver: &'d mut dyn Driver,
    pub setting: Option<Box<Setting<'a>>>,
    /// The tracked changes, by their ids.
    pub changes: HashMap<&'a str, Element<'a>>,
    /// The tracked change that the text is in.
    pub tracked: Option<&'a str>,
    /// The master pages that the text has turned to.
    pub pages: Vec<&'a str>,
    is_at_start: bool,
    has_break: bool,
}

/// The list that a paragraph is in.
#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    style: Option<Element<'a>>,
    level: usize,
    /// It is the first paragraph of its item, and so has the bullet or the number.
    is_marked: bool,
    /// The count begins here, at this number or at that of the style.
    start: Option<Option<usize>>,
}

fn mark(level: Element<'_>, list: List<'_>, format: &mut Format) {
    let numbering = level.get("num-format").filter(|_| !level.tag().ends_with("bullet"));
    if numbering == Some("") || !list.is_marked {
        return;
    }
    format.set("list", Some(if numbering.is_some() { "number" } else { "bullet" }));
    format.set("numbering", numbering);
    let around = |name| level.get(name).unwrap_or_default();
    format.set(
        "list_marker",
        Some(
            level
                .get("bullet-char")
                .map_or_else(|| format!("{}%{}", around("num-prefix"), around("num-suffix")), str::to_owned),
        ),
    );
    format.set(
        "list_start",
        list.start.filter(|_| numbering.is_some()).map(|own| own.or(level.number("start-value")).unwrap_or(1)),
    );
    let read = [
        "level",
        "num-format",
        "bullet-char",
        "num-prefix",
        "num-suffix",
        "num-list-format",
        "start-value",
        "style-name",
        "font-name",
    ];
    format.set("list_look", residue::spelled(level, &read).map(residue::brief));
}

impl<'a, 'd> Flow<'a, 'd> {
    pub fn new(package: &'d Package<'a>, styles: Styles<'a>, body: Element<'a>, driver: &'d mut dyn Driver) -> Self {
        let changes =
            body.inside("tracked-changes").filter_map(|own| Some((own.get("id")?, own.elements().next()?))).collect();
        Self {
            package,
            styles,
            driver,
            setting: None,
            changes,
            tracked: None,
            pages: Vec::new(),
            is_at_start: true,
            has_break: false,
        }
    }

    pub fn blocks(&mut self, holder: Element<'a>) -> Result<Vec<Value>, ViewError> {
        let mut blocks = Vec::new();
        self.gather(holder, List::default(), &mut blocks)?;
        Ok(blocks)
    }

    fn gather(&mut self, holder: Element<'a>, mut list: List<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        for child in holder.elements() {
            match child.tag() {
                "p" | "h" => blocks.push(self.paragraph(child, list)?.finish(self.driver)?),
                "table" => blocks.push(self.table(child)?),
                "list" => self.list(child, list, blocks)?,
                "text-box" | "index-title" | "note-body" | "a" => self.gather(child, list, blocks)?,
                _ if is_shape(child) => blocks.push(self.shape(child)?.finish(self.driver)?),
                _ => self.other(child, blocks)?,
            }
            list.is_marked = false;
        }
        Ok(())
    }

    fn other(&mut self, element: Element<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        match element.tag() {
            "table-of-content" => {
                let entries = element.find("index-body").map_or(Ok(Vec::new()), |body| self.blocks(body))?;
                let mut format = Format::default();
                format.keep_as(
                    "source",
                    element.find("table-of-content-source").and_then(|own| residue::spelled(own, &["style-name"])),
                );
                blocks.push(model::contents(&entries, format));
            }
            "section" => {
                let mut format = self.styles.formats("section", element.get("style-name")).frame;
                format.keep_attributes(element, &["style-name"]);
                let body = Some(Value::array(self.blocks(element)?));
                blocks.push(model::record([
                    ("type", Some("section".into())),
                    ("format", format.to_value()),
                    ("body", body),
                ]));
            }
            // What a frame says of itself is read with its shape.
            "tracked-changes" | "title" | "desc" | "enhanced-geometry" | "image" | "object" | "event-listeners"
            | "date" => {}
            tag if residue::is_bookkeeping(tag, None) => {}
            tag => blocks.extend(
                residue::spelled(element, &["style-name"]).map(|own| model::labelled(tag, residue::brief(own))),
            ),
        }
        Ok(())
    }

    fn list(&mut self, element: Element<'a>, outer: List<'a>, blocks: &mut Vec<Value>) -> Result<(), ViewError> {
        let style = self.styles.find("list-style", element.get("style-name")).or(outer.style);
        let mut is_first = !element.is("continue-numbering") && element.get("continue-list").is_none();
        for item in element.elements() {
            let start = item.number("start-value").map(Some).or(is_first.then_some(None));
            let style = self.styles.find("list-style", item.get("style-override")).or(style);
            let list = List { style, level: outer.level + 1, is_marked: item.tag() != "list-header", start };
            self.gather(item, list, blocks)?;
            is_first &= !list.is_marked;
        }
        Ok(())
    }

    /// A paragraph or a table may turn to another master page, which is a break too.
    fn turn_page(&mut self, family: &'a str, style: Option<&'a str>, format: &mut Format) {
        let page = self.styles.property(family, style, "master-page-name").filter(|name| !name.is_empty());
        if std::mem::take(&mut self.is_at_start) {
            self.pages.push(page.unwrap_or("Standard"));
            format.take("page_break");
        } else if page.is_some() || self.has_break {
            let turned = page.filter(|page| self.pages.last() != Some(page));
            self.pages.extend(turned);
            format.switch("page_break", Some(true));
            format.set("section", turned.map(|_| self.pages.len()));
        }
        self.has_break = format.take("page_break_after").is_some();
    }

    fn formats(&mut self, style: Option<&'a str>, level: usize) -> Box<Formats> {
        let mut formats = Box::new(match &self.setting {
            Some(setting) => setting.formats.clone(),
            None => self.styles.formats("paragraph", Some("")),
        });
        if let Some(stem) = self.setting.as_ref().and_then(|own| own.outline).filter(|_| level > 1) {
            let name =
                self.styles.find("presentation", Some(&format!("{stem}{level}"))).and_then(|own| own.get("name"));
            formats.apply(&self.styles.formats("presentation", name));
        }
        let base = size_of(&formats.letters);
        formats.apply(&self.styles.formats("paragraph", style));
        settle_size(&mut formats.letters, base);
        formats
    }

    pub fn paragraph(&mut self, element: Element<'a>, list: List<'a>) -> Result<Paragraph, ViewError> {
        let style = element.get("style-name");
        let mut formats = self.formats(style, list.level);
        let mut paragraph =
            Paragraph::new(self.styles.display_name("paragraph", style), std::mem::take(&mut formats.whole));
        self.describe(element, list, &mut formats.frame, &mut paragraph.format);
        self.inline(element, &formats.letters, &mut paragraph)?;
        Ok(paragraph)
    }

    /// A paragraph's fill, and its place on the page, in a list and among the headings.
    fn describe(&mut self, element: Element<'a>, mut list: List<'a>, frame: &mut Format, format: &mut Format) {
        let style = element.get("style-name");
        if self.setting.is_none() {
            super::properties::paint(frame, "background");
            frame.take("background").into_iter().for_each(|fill| format.set("background", Some(fill)));
            self.turn_page("paragraph", style, format);
        }
        format.set("list_level", Some(list.level).filter(|level| *level > 0));
        let of_style = self.styles.find("list-style", self.styles.property("paragraph", style, "list-style-name"));
        let named = self
            .styles
            .property("paragraph", style, "list-style-name")
            .filter(|name| !name.is_empty() && *name != "Outline");
        format.keep_as("list-style-name", named.filter(|_| of_style.is_none()).map(|_| "unknown".into()));
        format.keep_as(
            "list",
            (list.level > 0 && list.style.is_none() && of_style.is_some()).then(|| "of its paragraph's style".into()),
        );
        list.style = list.style.or(of_style).or(self.setting.as_ref().and_then(|own| own.list));
        if element.tag() == "h" {
            let level = element.number("outline-level").unwrap_or(1);
            format.set("heading_level", Some(level));
            if list.level == 0 {
                list = List {
                    style: self.styles.find("outline-style", Some("Outline")),
                    level,
                    is_marked: true,
                    start: None,
                };
            }
        }
        let mut levels = list.style.into_iter().flat_map(Element::elements);
        levels
            .find(|own| own.number("level") == Some(list.level))
            .into_iter()
            .for_each(|level| mark(level, list, format));
        format.keep_attributes(element, &["style-name", "outline-level"]);
    }

    fn table(&mut self, table: Element<'a>) -> Result<Value, ViewError> {
        let mut format = self.styles.formats("table", table.get("style-name")).frame;
        self.turn_page("table", table.get("style-name"), &mut format);
        format.set("table_style", table.get("template-name"));
        format.set("header_rows", table.find("table-header-rows").map(|own| own.children.len()));
        let mut rows = Vec::new();
        for row in table.search("table-row") {
            let mut cells = Vec::new();
            for cell in row.elements() {
                let (blocks, format) = (self.blocks(cell)?, self.cell_format(row, cell));
                let content = model::table_cell(blocks, &format, self.driver)?;
                let count = self.repeats(cell.number("number-columns-repeated"), std::slice::from_ref(&content))?;
                cells.extend(std::iter::repeat_n(content, count));
            }
            let count = self.repeats(row.number("number-rows-repeated"), &cells)?;
            rows.extend(std::iter::repeat_n(cells, count));
        }
        Ok(model::table(rows, &self.widths(table), format))
    }

    fn cell_format(&mut self, row: Element<'a>, cell: Element<'a>) -> Format {
        let mut format = self.styles.formats("table-row", row.get("style-name")).frame;
        format.apply(
            &self.styles.formats("table-cell", cell.get("style-name").or(row.get("default-cell-style-name"))).frame,
        );
        super::properties::paint(&mut format, "background");
        format.set("column_span", cell.number("number-columns-spanned").filter(|count| *count > 1));
        format.set("row_span", cell.number("number-rows-spanned").filter(|count| *count > 1));
        format.switch("covered", Some(cell.tag() == "covered-table-cell"));
        format.set("formula", cell.get("formula"));
        format
    }

    fn widths(&self, table: Element<'a>) -> Vec<f64> {
        let columns =
            table.elements().filter(|own| own.tag().contains("column")).flat_map(|own| own.elements().chain([own]));
        let widths = columns.filter_map(|column| {
            let property = |name| self.styles.property("table-column", column.get("style-name"), name);
            let share = property("rel-column-width").and_then(|own| own.trim_end_matches('*').parse().ok());
            Some(std::iter::repeat_n(
                property("column-width").and_then(points).or(share)?,
                column.number("number-columns-repeated").unwrap_or(1),
            ))
        });
        widths.flatten().take(1_024).collect()
    }

    /// How often `cells` stand, once the copies are paid for.
    fn repeats(&mut self, stated: Option<usize>, cells: &[Value]) -> Result<usize, ViewError> {
        let count = stated.unwrap_or(1).max(1);
        if count > 1 {
            self.driver.charge(count.saturating_mul(200 + cells.iter().map(model::weight).sum::<usize>()))?;
        }
        Ok(count)
    }
}
