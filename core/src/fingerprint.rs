//! Hashing a value by what it means.

use crate::value::Value;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// A hash that equal values share.
pub(crate) fn fingerprint(value: &Value) -> u128 {
    let mix = |first: u128, second: u128| xxh3_128([first.to_le_bytes(), second.to_le_bytes()].as_flattened());
    match value {
        Value::Null => 0,
        Value::Bool(truth) => 1 + u128::from(*truth),
        Value::Number(number) => xxh3_128_with_seed(number.canonical().as_bytes(), 1),
        Value::String(text) => xxh3_128(text.as_bytes()),
        Value::Array(items) => items.iter().fold(3, |sum, item| mix(sum, fingerprint(item))),
        Value::Object(object) => object
            .iter()
            .fold(4, |sum: u128, (key, value)| sum.wrapping_add(mix(xxh3_128(key.as_bytes()), fingerprint(value)))),
    }
}
