//! A chart part.

use super::Canvas;
use crate::formats::office::Markup;
use crate::formats::office::model::chart::{Chart, Data, Series};
use crate::formats::office::model::{Format, number_or_text, residue};
use crate::formats::office::ooxml::is_on;
use deskcap_core::value::{Element, Value};

/// What the view says in its own fields, and so is not repeated in the residue.
const READ: [&str; 14] = [
    "dLblPos",
    "sourceLinked",
    "cat",
    "xVal",
    "yVal",
    "numRef",
    "strRef",
    "t",
    "lang",
    "idx",
    "order",
    "pivotSource",
    "pivotFmts",
    "printSettings",
];

fn data(holder: Option<Element<'_>>) -> Data {
    let Some(holder) = holder else { return Data::default() };
    let range = holder.search("f").first().map(|formula| formula.text().replace('$', ""));
    let is_numeric = holder.elements().any(|own| own.tag().starts_with("num"));
    let value = |own: Element<'_>| if is_numeric { number_or_text(&own.text()) } else { Value::from(own.text()) };
    Data { range, values: holder.search("v").into_iter().map(value).collect() }
}

fn title(holder: Element<'_>) -> Option<String> {
    let text = holder.find("title/tx")?;
    let lines: Vec<String> =
        text.search("p").iter().map(|line| line.search("t").into_iter().map(Element::text).collect()).collect();
    Some(if lines.is_empty() { text.search("v").into_iter().map(Element::text).collect() } else { lines.join("\n") })
}

/// The switches that are off. In a chart, one that is left out is on.
fn switched_off(holder: Element<'_>) -> String {
    let own = |child: Element<'_>| if is_on(child) { switched_off(child) } else { format!(" {}", child.tag()) };
    holder.elements().filter(|child| !READ.contains(&child.tag())).map(own).collect()
}

fn kind<'a>(plot: Element<'a>) -> &'a str {
    match plot.tag().trim_end_matches("Chart").trim_end_matches("3D") {
        "bar" if plot.val("barDir") != Some("bar") => "column",
        other => other,
    }
}

fn series<'a>(element: Element<'a>, plot: Element<'a>, canvas: &Canvas<'a, '_>) -> Series {
    let (mut format, mut paint) = (Format::default(), Format::default());
    let is_joined = matches!(kind(plot), "line" | "scatter" | "radar");
    element.all("spPr").for_each(|own| canvas.theme.paint(own, canvas.links, &mut paint));
    format.set("color", paint.take(if is_joined { "line" } else { "fill" }).or(paint.take("fill")));
    if is_joined {
        format.set("lines", Some(element.find("spPr/ln/noFill").is_none()));
        format.set("smooth", Some(element.find("smooth").is_some_and(is_on)));
        format.set("markers", Some(element.val("marker/symbol") != Some("none")));
        format.set_unless("marker", element.val("marker/symbol"), &["none"]);
    }
    let labels = element.find("dLbls").or(plot.find("dLbls"));
    let shown =
        [("showVal", "value"), ("showPercent", "percentage"), ("showCatName", "category"), ("showSerName", "series")];
    let shown = shown.iter().filter(|(tag, _)| labels.and_then(|own| own.find(tag)).is_some_and(is_on));
    format.set_unless("data_labels", Some(&shown.map(|own| own.1).collect::<Vec<_>>().join(", ")), &[""]);
    format.set(
        "label_position",
        labels.and_then(|own| own.val("dLblPos")).filter(|_| format.get("data_labels").is_some()),
    );
    if let Some(trend) = element.find("trendline") {
        let kind = trend.val("trendlineType").map(|own| match own {
            "exp" => "exponential",
            "log" => "logarithmic",
            "poly" => "polynomial",
            "movingAvg" => "moving-average",
            other => other,
        });
        format.set("trend_line", kind.or(Some("linear")));
        format.switch("trend_equation", trend.find("dispEq").map(is_on));
        format.switch("trend_r_squared", trend.find("dispRSqr").map(is_on));
    }
    let either = |one, other| data(element.find(one).or(element.find(other)));
    Series { name: data(element.find("tx")), categories: either("cat", "xVal"), values: either("val", "yVal"), format }
}

pub fn read<'a>(root: Element<'a>, canvas: &Canvas<'a, '_>) -> Chart {
    let mut chart = Chart { title: root.find("chart").and_then(title).unwrap_or_default(), ..Chart::default() };
    let mut kinds = Vec::new();
    for plot in root.inside("chart/plotArea").filter(|own| own.tag().ends_with("Chart")) {
        kinds.push(kind(plot));
        chart.format.set_unless("stacking", plot.val("grouping"), &["clustered", "standard"]);
        chart.format.switch("three_dimensional", Some(plot.tag().contains("3D")));
        chart.series.extend(plot.all("ser").map(|own| series(own, plot, canvas)));
    }
    kinds.dedup();
    chart.kind = kinds.join(" and ");
    let axes = root.inside("chart/plotArea").filter(|own| own.tag().ends_with("Ax"));
    for (axis, name) in axes.zip(["x", "y", "second_x", "second_y"]) {
        let format = &mut chart.format;
        format.set_unless(&format!("{name}_title"), title(axis).as_deref(), &[""]);
        for (path, key) in [("scaling/min", "minimum"), ("scaling/max", "maximum")] {
            format.set(&format!("{name}_{key}"), axis.val(path).map(number_or_text));
        }
        format.switch(&format!("{name}_logarithmic"), Some(axis.find("scaling/logBase").is_some()));
        format.switch(&format!("{name}_reversed"), Some(axis.val("scaling/orientation") == Some("maxMin")));
        format.set(&format!("{name}_grid"), Some(axis.find("majorGridlines").is_some()));
    }
    let legend = root.find("chart/legend").map(|legend| match legend.val("legendPos") {
        Some("b") => "bottom",
        Some("t") => "top",
        Some("l") => "left",
        _ => "right",
    });
    chart.format.set("legend", Some(legend.is_some()));
    chart.format.set("legend_position", legend);
    chart.format.keep_as("chart", Some(residue::spelled(root, &READ).unwrap_or_default() + &switched_off(root)));
    // The look that these offer is spelled out in the chart itself, and its workbook only repeats its data.
    for kind in ["chartStyle", "chartColorStyle", "themeOverride", "package"] {
        canvas.links.targets(kind).for_each(|name| canvas.links.package.pass_over(name));
    }
    chart
}
