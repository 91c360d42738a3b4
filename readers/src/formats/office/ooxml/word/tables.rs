//! The tables of a text.

use super::Flow;
use super::properties::{borders, shading, twips};
use crate::formats::office::Markup;
use crate::formats::office::model::{self, Format};
use deskcap_core::reader::ViewError;
use deskcap_core::value::{Element, Value};

fn apply(properties: Element<'_>, format: &mut Format) {
    for own in properties.elements() {
        match own.tag() {
            // The table's grid gives the widths.
            "tcW" | "tblStyle" | "cnfStyle" => {}
            "shd" => format.set("background", shading(own)),
            "tcBorders" | "tblBorders" => borders(own, format),
            "vAlign" => format.set_unless("vertical_align", own.get("val"), &["top"]),
            "jc" => format.set_unless("align", own.get("val"), &["left", "start"]),
            "gridSpan" => format.set("column_span", own.number("val").filter(|count| *count > 1)),
            "vMerge" => format.switch("covered", Some(own.get("val") != Some("restart"))),
            "tblHeader" => format.switch("header_row", Some(super::is_on(own))),
            _ => format.keep(own),
        }
    }
}

/// The children named `tag`, and those that a content control wraps.
fn wrapped<'a>(holder: Element<'a>, tag: &'a str) -> impl Iterator<Item = Element<'a>> {
    holder.elements().flat_map(|own| own.inside("sdtContent").chain([own])).filter(move |own| own.tag() == tag)
}

impl<'a> Flow<'a, '_> {
    pub(super) fn table(&mut self, table: Element<'a>) -> Result<Value, ViewError> {
        let (style, mut format) = (table.val("tblPr/tblStyle"), Format::default());
        for holder in self.styles.lineage(style).into_iter().chain([table]) {
            holder.all("tblPr").for_each(|own| apply(own, &mut format));
        }
        format.set("table_style", style);
        let (outer, mut rows) = (std::mem::replace(&mut self.table_style, style), Vec::new());
        for row in wrapped(table, "tr") {
            let mut cells = Vec::new();
            for cell in wrapped(row, "tc") {
                let mut format = Format::default();
                row.all("trPr").chain(cell.all("tcPr")).for_each(|own| apply(own, &mut format));
                let blocks = self.apart(cell)?;
                cells.push(model::table_cell(blocks, &format, self.driver)?);
            }
            rows.push(cells);
        }
        self.table_style = outer;
        let widths: Vec<f64> = table.inside("tblGrid").filter_map(|column| twips(column, "w")).collect();
        Ok(model::table(rows, &widths, format))
    }
}
