use crate::output::{Output, Status};
use deskcap_core::capture::Capture;
use deskcap_core::error::Result;
use deskcap_core::schema;
use deskcap_core::task::Task;
use deskcap_exporters::manifest::Manifest;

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
    let schema = match stored {
        Stored::Capture => schema::of::<Capture>(),
        Stored::Task => Task::schema(),
        Stored::Bundle => schema::of::<Manifest>(),
    };
    output.result(&schema, |out| writeln!(out, "{:#}", schema.as_value()))?;
    Ok(Status::Done)
}
