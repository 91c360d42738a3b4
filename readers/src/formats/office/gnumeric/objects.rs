//! What lies over a sheet: comments, charts, pictures and shapes.

use crate::formats::office::Markup;
use crate::formats::office::model::chart::{Chart, Data, Series};
use crate::formats::office::model::{Format, Shape, Sheet, number_or_text, residue};
use deskcap_core::office::address::{Area, address};
use deskcap_core::text::sha256;
use deskcap_core::value::Element;

/// The size follows from the cells that the chart is tied to.
const DERIVED: [&str; 3] = ["id", "width-pts", "height-pts"];

fn parts<'a>(holder: Element<'a>, role: &'a str) -> impl Iterator<Item = Element<'a>> {
    holder.all("GogObject").filter(move |own| own.get("role") == Some(role))
}

fn property(holder: Element<'_>, name: &str) -> Option<String> {
    holder.all("property").find(|own| own.get("name") == Some(name)).map(Element::text)
}

fn dimension(holder: Element<'_>, id: &str) -> Option<String> {
    holder.inside("data").find(|own| own.get("id") == Some(id)).map(Element::text)
}

fn label(holder: Element<'_>, role: &str) -> Option<String> {
    Some(dimension(parts(holder, role).next()?, "0")?.trim_matches('"').to_owned())
}

fn data(series: Element<'_>, id: &str) -> Data {
    match dimension(series, id) {
        Some(range) if range.contains('!') && !range.starts_with('"') => {
            Data { range: Some(range.replace('$', "")), values: Vec::new() }
        }
        given => Data { range: None, values: Vec::from_iter(given.map(|own| own.trim_matches('"').into())) },
    }
}

fn kind(plot: Element<'_>) -> String {
    match plot.get("type").unwrap_or_default().trim_start_matches("Gog").trim_end_matches("Plot") {
        "BarCol" if property(plot, "horizontal").as_deref() == Some("TRUE") => "bar".into(),
        "BarCol" => "column".into(),
        "XY" => "scatter".into(),
        other => other.to_lowercase(),
    }
}

fn series(element: Element<'_>) -> Series {
    let mut format = Format::default();
    let trend = element
        .all("GogObject")
        .find(|own| own.get("role").is_some_and(|role| role.contains("curve") || role.contains("Trend")));
    format.set("trend_line", trend.and_then(|own| own.get("type")));
    format.switch("data_labels", Some(parts(element, "Data labels").next().is_some()));
    Series { name: data(element, "-1"), categories: data(element, "0"), values: data(element, "1"), format }
}

/// All of a part of a chart but the data of its series.
fn spelled(part: Element<'_>) -> String {
    let properties = part.all("property").filter(|own| !DERIVED.contains(&own.get("name").unwrap_or_default()));
    let given = part.inside("data").filter(|_| part.get("role") != Some("Series"));
    let pieces = (properties.filter_map(|own| residue::spelled(own, &[])))
        .chain(given.map(|own| format!("{}={}", own.get("id").unwrap_or_default(), own.text())))
        .chain(part.all("GogObject").map(spelled));
    let [role, kind] = ["role", "type"].map(|own| part.get(own).unwrap_or_default());
    format!("{role} {kind}({})", pieces.collect::<Vec<_>>().join(" "))
}

fn chart(graph: Element<'_>) -> Chart {
    let (mut chart, mut kinds) = (Chart::default(), Vec::new());
    let title = parts(graph, "Chart").chain([graph]).find_map(|own| label(own, "Title"));
    for own in parts(graph, "Chart") {
        for plot in parts(own, "Plot") {
            kinds.push(kind(plot));
            chart.format.set_unless("stacking", property(plot, "type").as_deref(), &["normal"]);
            chart.series.extend(parts(plot, "Series").map(series));
        }
        for (name, axis) in [("x", "X-Axis"), ("y", "Y-Axis")].map(|(name, role)| (name, parts(own, role).next())) {
            let Some(axis) = axis else { continue };
            chart.format.set(&format!("{name}_title"), label(axis, "Label"));
            chart.format.set(&format!("{name}_minimum"), dimension(axis, "0").as_deref().map(number_or_text));
            chart.format.set(&format!("{name}_maximum"), dimension(axis, "1").as_deref().map(number_or_text));
        }
        chart.format.set("legend", Some(parts(own, "Legend").next().is_some()));
    }
    kinds.dedup();
    chart.format.keep_as("chart", Some(spelled(graph)));
    Chart { kind: kinds.join(" and "), title: title.unwrap_or_default(), ..chart }
}

pub fn add(object: Element<'_>, sheet: &mut Sheet) {
    let area = object.get("ObjectBound").and_then(Area::parse).unwrap_or_default();
    if object.tag() == "CellComment" {
        return sheet.annotate(area.first(), "comment", object.get("Text").unwrap_or_default().into());
    }
    let mut shape = Shape {
        kind: object.tag().trim_start_matches("SheetObject").to_lowercase(),
        chart: object.find("GogObject").map(chart),
        image: object.find("Content").map(|own| sha256(own.text().as_bytes()).into()),
        ..Shape::default()
    };
    shape.format.set("anchor", Some(address(area.first())));
    shape
        .format
        .set("anchor_end", Some(address((area.rows.end.saturating_sub(1), area.columns.end.saturating_sub(1)))));
    shape.format.set("text", object.get("Label"));
    shape.format.keep_rest(object, &["ObjectBound", "GogObject", "Content", "Label", "Name"]);
    sheet.shapes.push(shape);
}
