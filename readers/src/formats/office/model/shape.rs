//! Shapes and slides.

use super::chart::Chart;
use super::{Format, record, rounded, text_of, text_unless_empty, unless_empty};
use crate::limits::PAIR_COST;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;

#[derive(Default)]
pub struct Shape {
    pub kind: String,
    /// Left, top, width and height, in points.
    pub bounds: [Option<f64>; 4],
    pub format: Format,
    pub body: Vec<Value>,
    pub image: Option<Value>,
    pub chart: Option<Chart>,
    pub members: Vec<Value>,
}

impl Shape {
    pub fn finish(mut self, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let [x, y, width, height] = self.bounds.map(|points| points.map(rounded));
        let text = text_of(&self.body);
        let has_table = self.body.iter().any(|block| block.get("rows").is_some());
        let body = unless_empty(self.body).filter(|_| has_table || !text.trim().is_empty());
        driver.charge((15 + self.format.on().count()) * PAIR_COST + text.len())?;
        let chart = self.chart.map(|chart| chart.fields(&mut self.format)).unwrap_or_default();
        let own = record([
            ("type", Some(if chart.is_empty() { self.kind.into() } else { "chart".into() })),
            ("text", text_unless_empty(text).filter(|_| body.is_some())),
            ("x", x),
            ("y", y),
            ("width", width),
            ("height", height),
            ("format", self.format.to_value()),
            ("image", self.image),
            ("body", body),
            ("shapes", unless_empty(self.members)),
        ]);
        Ok(Value::object(own.members().map(|(key, value)| (key, value.clone())).chain(chart)))
    }
}

pub fn slide(shapes: Vec<Value>, notes: String, hidden: bool, format: &Format) -> Value {
    let title = shapes.iter().find(|shape| shape.field("type").as_str() == Some("title"));
    record([
        ("title", title.and_then(|title| title.get("text").cloned())),
        ("hidden", hidden.then(|| true.into())),
        ("format", format.to_value()),
        ("shapes", Some(Value::array(shapes))),
        ("notes", text_unless_empty(notes.trim().to_owned())),
    ])
}
