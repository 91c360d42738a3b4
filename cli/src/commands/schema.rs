use crate::output::{Output, Status};
use deskcap_core::error::{Error, Result};
use serde_json::value::RawValue;

const TASK: &str = include_str!("../../../docs/schemas/task.schema.json");

#[derive(Clone, clap::ValueEnum)]
pub enum Stored {
    Task,
}

pub fn run(stored: Stored, output: &Output) -> Result<Status> {
    let text = match stored {
        Stored::Task => TASK,
    };
    let schema: &RawValue = serde_json::from_str(text).map_err(|error| Error::internal(error.to_string()))?;
    output.result(&schema, |out| out.write_all(text.as_bytes()))?;
    Ok(Status::Done)
}
