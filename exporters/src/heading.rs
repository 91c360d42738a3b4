//! The part of a stored task that a bundle shows.

use deskcap_core::error::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// What the agent is told of a task.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub prompt: String,
}

impl Heading {
    pub fn of(task: &RawValue) -> Result<Self> {
        serde_json::from_str(task.get()).map_err(|error| Error::internal(error.to_string()))
    }
}
