//! A chart, which is a document of its own inside the package.

use super::formula::{areas, ranges};
use super::styles::Styles;
use crate::formats::office::model::chart::{Chart, Data, Series};
use crate::formats::office::model::{Format, number_or_text, points, residue};
use crate::formats::office::{Markup, Package};
use deskcap_core::value::{Element, Value};

/// What the view says in its own fields, and the places of labels, which follow from the chart's size.
const READ: &str = "table p x y width height coordinate-region cell-range-address values-cell-range-address label-cell-address \
    data-source-has-labels repeated legend-expansion-aspect-ratio data-pilot-source";

struct Source<'a> {
    styles: Styles<'a>,
    /// The chart's own copy of its data.
    rows: Vec<Element<'a>>,
}

fn title(holder: Element<'_>, tag: &'static str) -> Option<String> {
    Some(holder.find(tag)?.all("p").map(Element::text).collect::<Vec<_>>().join("\n"))
}

impl<'a> Source<'a> {
    fn property(&self, element: Element<'a>, name: &str) -> Option<&'a str> {
        self.styles.property("chart", element.get("style-name"), name)
    }

    fn is(&self, element: Element<'a>, name: &str) -> bool {
        self.property(element, name) == Some("true")
    }

    fn data(&self, stored: Option<&str>) -> Data {
        let Some(stored) = stored else { return Data::default() };
        let value = |cell: Element<'_>| {
            cell.get("value")
                .map_or_else(|| cell.all("p").map(Element::text).collect::<String>().into(), number_or_text)
        };
        let own = areas(stored).filter(|(sheet, _)| sheet == "local-table").flat_map(|(_, area)| {
            let rows = self.rows.iter().take(area.rows.end).skip(area.rows.start);
            rows.flat_map(move |row| row.elements().take(area.columns.end).skip(area.columns.start))
        });
        Data { range: Some(ranges(stored)), values: own.take(100_000).map(value).collect::<Vec<Value>>() }
    }

    fn series(&self, element: Element<'a>, plot: Element<'a>, kind: &str) -> Series {
        let mut format = Format::default();
        let property = |name| self.property(element, name).or(self.property(plot, name));
        let is_joined = matches!(kind, "line" | "scatter" | "radar");
        format.set("color", property(if is_joined { "stroke-color" } else { "fill-color" }));
        if is_joined {
            format.set("lines", Some(property("stroke") != Some("none")));
            format.set("smooth", Some(property("interpolation").is_some_and(|own| own.ends_with("spline"))));
            let has_markers = property("symbol-type").is_some_and(|own| own != "none");
            format.set("markers", Some(has_markers));
            format.set("marker", property("symbol-name").filter(|_| has_markers));
        }
        let number = property("data-label-number").filter(|own| *own != "none").map(|own| own.replace("-and-", ", "));
        let shown: Vec<String> = number
            .into_iter()
            .chain((property("data-label-text") == Some("true")).then(|| "category".into()))
            .collect();
        format.set_unless("data_labels", Some(&shown.join(", ")), &[""]);
        if let Some(trend) = element.find("regression-curve") {
            format.set("trend_line", self.property(trend, "regression-type").or(Some("linear")));
            format.switch("trend_equation", trend.find("equation").and_then(|own| own.flag("display-equation")));
            format.switch("trend_r_squared", trend.find("equation").and_then(|own| own.flag("display-r-square")));
        }
        let categories = element.find("domain").or(plot.all("axis").find_map(|axis| axis.find("categories")));
        Series {
            name: self.data(element.get("label-cell-address")),
            categories: self.data(categories.and_then(|own| own.get("cell-range-address"))),
            values: self.data(element.get("values-cell-range-address")),
            format,
        }
    }

    fn axis(&self, axis: Element<'a>, format: &mut Format) {
        let is_second = axis.get("name").is_some_and(|name| name.starts_with("secondary"));
        let name = format!("{}{}", if is_second { "second_" } else { "" }, axis.get("dimension").unwrap_or_default());
        format.set_unless(&format!("{name}_title"), title(axis, "title").as_deref(), &[""]);
        for key in ["minimum", "maximum"] {
            format.set(&format!("{name}_{key}"), self.property(axis, key).map(number_or_text));
        }
        format.switch(&format!("{name}_logarithmic"), Some(self.is(axis, "logarithmic")));
        format.switch(&format!("{name}_reversed"), Some(self.is(axis, "reverse-direction")));
        format.set(&format!("{name}_grid"), Some(axis.find("grid").is_some()));
    }
}

/// `None` if the object in `folder` is no chart. It then stays in the residue.
pub fn read(package: &Package<'_>, folder: &str, frame: [Option<f64>; 2]) -> Option<Chart> {
    let root = package.peek(&format!("{folder}/content.xml"))?;
    let element = root.find("body/chart/chart")?;
    let plot = element.find("plot-area")?;
    package.pass_over(&format!("{folder}/"));
    let source = Source {
        styles: Styles::new(None, root),
        rows: element.all("table").flat_map(|own| own.search("table-row")).collect(),
    };
    let kind = |holder: Element<'_>| match holder
        .get("class")
        .or(element.get("class"))
        .unwrap_or_default()
        .trim_start_matches("chart:")
    {
        "bar" if !source.is(plot, "vertical") => "column".to_owned(),
        "circle" if element.get("class") == Some("chart:ring") => "doughnut".to_owned(),
        "ring" => "doughnut".to_owned(),
        "circle" => "pie".to_owned(),
        other => other.to_owned(),
    };
    let mut kinds: Vec<String> = plot.all("series").map(kind).collect();
    let series = plot.all("series").zip(&kinds).take(1_024).map(|(own, kind)| source.series(own, plot, kind)).collect();
    kinds.dedup();
    let mut format = Format::default();
    plot.all("axis").for_each(|axis| source.axis(axis, &mut format));
    let stackings = [("percentage", "percentStacked"), ("stacked", "stacked")];
    format.set("stacking", stackings.iter().find(|own| source.is(plot, own.0)).map(|own| own.1));
    format.switch("three_dimensional", Some(source.is(plot, "three-dimensional")));
    // It is stretched to fit its frame, if that has another size.
    for (name, outer) in ["width", "height"].into_iter().zip(frame) {
        let stretch = outer.zip(element.get(name).and_then(points)).map(|(outer, own)| outer / own);
        format
            .keep_as(name, stretch.filter(|own| (own - 1.0).abs() > 0.05).map(|own| format!("stretched by {own:.1}")));
    }
    format.set("subtitle", title(element, "subtitle"));
    let legend = element
        .find("legend")
        .map(|own| own.get("legend-position").unwrap_or("end").replace("end", "right").replace("start", "left"));
    format.set("legend", Some(legend.is_some()));
    format.set("legend_position", legend);
    format.keep_as("chart", residue::spelled(root, &READ.split_whitespace().collect::<Vec<_>>()));
    Some(Chart { kind: kinds.join(" and "), title: title(element, "title").unwrap_or_default(), series, format })
}
