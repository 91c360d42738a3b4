//! The view that zip and tar share.

use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::Reading;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::text::sha256;
use deskcap_core::value::Value;

/// One entry. A member that cannot be read spares the others.
pub fn entry(
    name: &str,
    size: u64,
    content: Result<&[u8], ViewError>,
    driver: &mut dyn Driver,
) -> Result<Value, ViewError> {
    driver.charge(12 * PAIR_COST + text_cost(name))?;
    let (digest, reading) = match content {
        Ok(bytes) => (Some(sha256(bytes)), driver.read_member(name, bytes)),
        Err(error) => (None, Reading::failed(None, error)),
    };
    let pairs = [
        ("name", name.into()),
        ("size", size.into()),
        ("sha256", digest.into()),
        ("format", reading.format.into()),
        ("view", reading.view.into()),
        ("view_error", reading.view_error.map(|error| error.to_string()).into()),
    ];
    Ok(Value::object(pairs.into_iter().chain(reading.compression.map(|name| ("compression", name.into())))))
}

pub fn view(entries: Vec<Value>) -> Value {
    let count = entries.len();
    Value::object([("entries", Value::array(entries)), ("entry_count", count.into()), ("truncated", false.into())])
}

/// A member that cannot be rewritten for its damage is kept as it is.
pub fn keep_damaged(rewritten: Result<Option<Vec<u8>>, ViewError>) -> Result<Option<Vec<u8>>, ViewError> {
    rewritten.or_else(|error| if error.is_damage() { Ok(None) } else { Err(error) })
}
