//! Pictures, PDFs and recordings, by what they show or sound like. `docs/media.md` describes their views.

mod krita;
mod layers;
mod matroska;
mod open_raster;
pub(crate) mod pdf;
mod picture;
mod pixels;
mod recording;
mod samples;
mod xcf;

use deskcap_core::nature::Natures;
use deskcap_core::value::{Number, Value};

const NATURES: Natures = Natures::CONTENT.shown();

/// An object of the fields that have a value.
fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let has_value = |value: &Value| {
        !value.is_null() && value.as_array() != Some(&[]) && value.as_object().is_none_or(|own| !own.is_empty())
    };
    Value::object(fields.into_iter().filter(|own| has_value(&own.1)))
}

fn rounded(number: f64, places: i32) -> Value {
    let scale = 10_f64.powi(places);
    Number::from_f64((number * scale).round() / scale + 0.0).into()
}

/// Tags as the fields of a `format`. The values of one that is given several times are joined.
fn tags(all: impl IntoIterator<Item = (String, String)>) -> Value {
    let mut joined: std::collections::BTreeMap<String, Vec<String>> = Default::default();
    for (name, value) in all {
        let (values, value) = (
            joined.entry(format!("tag of {}", name.to_lowercase())).or_default(),
            value.trim_matches(['\0', ' ']).to_owned(),
        );
        values.extend(Some(value).filter(|own| !own.is_empty() && !values.contains(own)));
    }
    Value::object(
        joined.into_iter().filter(|own| !own.1.is_empty()).map(|(name, values)| (name, values.join("; ").into())),
    )
}
