//! A chart: its type, the data of each series, and its titles, legend and axes.

use super::{Format, record, residue, text_unless_empty};
use deskcap_core::office::comparable;
use deskcap_core::value::Value;

/// Cells that a chart draws on.
#[derive(Default)]
pub struct Data {
    /// As in `Visits!B2:B13`.
    pub range: Option<String>,
    /// Those of the cells if they are in the file, and otherwise the copy that the chart keeps.
    pub values: Vec<Value>,
}

#[derive(Default)]
pub struct Series {
    pub name: Data,
    pub categories: Data,
    pub values: Data,
    pub format: Format,
}

#[derive(Default)]
pub struct Chart {
    /// Such as `column`, `bar`, `line`, `pie` or `scatter`.
    pub kind: String,
    pub title: String,
    pub series: Vec<Series>,
    pub format: Format,
}

impl Data {
    fn points(&self) -> Option<Value> {
        let filled = self.values.iter().rposition(|value| !value.is_null())?;
        let points: Vec<String> = self.values[..=filled].iter().map(|value| comparable(value).into_owned()).collect();
        Some(residue::brief(points.join(", ")).into())
    }
}

impl Chart {
    pub fn data(&mut self) -> impl Iterator<Item = &mut Data> {
        self.series.iter_mut().flat_map(|own| [&mut own.name, &mut own.categories, &mut own.values])
    }

    /// Its fields in the view. Its look joins the `format` of its frame.
    pub(super) fn fields(self, format: &mut Format) -> Vec<(&'static str, Value)> {
        format.apply(&self.format);
        let series = self.series.iter().map(|own| {
            record([
                ("type", Some("series".into())),
                ("series_name", own.name.points()),
                ("name_range", own.name.range.as_deref().map(Value::from)),
                ("values", own.values.points()),
                ("values_range", own.values.range.as_deref().map(Value::from)),
                ("categories", own.categories.points()),
                ("categories_range", own.categories.range.as_deref().map(Value::from)),
                ("format", own.format.to_value()),
            ])
        });
        let title = text_unless_empty(self.title).map(|title| ("title", title));
        [("chart", self.kind.into())].into_iter().chain(title).chain([("series", Value::array(series))]).collect()
    }
}
