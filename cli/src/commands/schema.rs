use crate::output::{Output, Status};
use deskcap_core::error::{Error, Result};
use serde_json::value::RawValue;

const CAPTURE: &str = include_str!("../../../docs/schemas/capture.schema.json");
const TASK: &str = include_str!("../../../docs/schemas/task.schema.json");
const BUNDLE: &str = include_str!("../../../docs/schemas/bundle.schema.json");

#[derive(Clone, clap::ValueEnum)]
pub enum Stored {
    /// A capture's capture.json
    Capture,
    /// A task file
    Task,
    /// A bundle's deskcap.json
    Bundle,
}

pub fn run(stored: Stored, output: &Output) -> Result<Status> {
    let text = match stored {
        Stored::Capture => CAPTURE,
        Stored::Task => TASK,
        Stored::Bundle => BUNDLE,
    };
    let schema: &RawValue = serde_json::from_str(text).map_err(|error| Error::internal(error.to_string()))?;
    output.result(&schema, |out| out.write_all(text.as_bytes()))?;
    Ok(Status::Done)
}
