//! A pivot table: its source, its fields and their functions.

use crate::formats::office::model::{Pivot, residue};
use crate::formats::office::{Links, Markup};
use deskcap_core::office::address::Area;
use deskcap_core::value::Element;

pub fn read<'a>((root, links): (Element<'a>, Links<'a, '_>)) -> Option<Pivot> {
    let cache = links.part("pivotCacheDefinition")?;
    let names: Vec<&str> = cache.inside("cacheFields").map(|field| field.get("name").unwrap_or_default()).collect();
    let name = |field: Element<'_>, attribute| names.get(field.number(attribute)?).map(|name| (*name).to_owned());
    let fields = |tag, attribute| root.inside(tag).filter_map(|field| name(field, attribute)).collect::<Vec<_>>();
    let value = |field: Element<'_>| {
        let shown =
            field.get("showDataAs").filter(|own| *own != "normal").map(|own| format!(" as {own}")).unwrap_or_default();
        Some(format!("{} of {}{shown}", field.get("subtotal").unwrap_or("sum"), name(field, "fld")?))
    };
    let source = cache.find("cacheSource/worksheetSource");
    let source = ["sheet", "ref", "name"].iter().filter_map(|name| source?.get(name)).collect::<Vec<_>>().join("!");
    let (mut area, filters) = (Area::parse(root.find("location")?.get("ref")?)?, fields("pageFields", "fld"));
    // Its filters stand above it, with an empty row between.
    area.rows.start = area.rows.start.saturating_sub(filters.len() + usize::from(!filters.is_empty()));
    let (rows, columns) = (fields("rowFields", "x"), fields("colFields", "x"));
    let values = root.inside("dataFields").filter_map(value).collect();
    let mut pivot = Pivot { area, source, rows, columns, filters, values, ..Pivot::default() };
    let read = ["name", "location", "items", "rowItems", "colItems", "dataFields", "chartFormats", "chartFormat"];
    pivot.format.keep_as("pivotTableDefinition", residue::spelled(root, &read));
    Some(pivot)
}
