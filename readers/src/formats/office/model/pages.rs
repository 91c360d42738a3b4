//! The pages of a text: their setup, and their headers and footers.

use super::{Format, record, text_of, unless_empty};
use deskcap_core::value::Value;

pub fn page_setup(mut format: Format) -> Value {
    let size = |key| format.get(key).and_then(|own| own.spelling()?.parse::<f64>().ok());
    format.set("orientation", (size("page_width") > size("page_height")).then_some("landscape"));
    record([("type", Some("page setup".into())), ("format", format.to_value())])
}

#[derive(Default)]
pub struct Margins {
    headers: Vec<Value>,
    footers: Vec<Value>,
}

impl Margins {
    /// `section` counts from zero, and `which` is `first` or `even` if it is not for all the pages.
    pub fn add(&mut self, is_header: bool, section: usize, which: Option<&str>, blocks: Vec<Value>) {
        if text_of(&blocks).trim().is_empty() && blocks.iter().all(|block| block.get("objects").is_none()) {
            return;
        }
        let placed = blocks.into_iter().map(|block| {
            let own = [("section", (section > 0).then(|| (section + 1).into())), ("pages", which.map(Value::from))];
            own.into_iter().fold(block, |block, (key, value): (_, Option<Value>)| {
                value.map_or(block.clone(), |own| block.with(key, own))
            })
        });
        if is_header { &mut self.headers } else { &mut self.footers }.extend(placed);
    }

    /// The fields of the view.
    pub fn with_pages(self, pages: Vec<Value>) -> Vec<(&'static str, Value)> {
        let all = [("headers", self.headers), ("footers", self.footers), ("page_setups", pages)];
        all.into_iter().filter_map(|(key, own)| Some((key, unless_empty(own)?))).collect()
    }
}
