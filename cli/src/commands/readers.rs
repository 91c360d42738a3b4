use crate::output::{BOLD, Output, Status};
use deskcap_core::error::Result;
use deskcap_core::reader::readers;

pub fn run(output: &Output) -> Result<Status> {
    let all: Vec<_> = readers().iter().map(|reader| reader.descriptor()).collect();
    output.result(&serde_json::json!({ "readers": all }), |out| {
        all.iter().try_for_each(|reader| writeln!(out, "{BOLD}{:<14}{BOLD:#}{}", reader.name, reader.summary))
    })?;
    Ok(Status::Done)
}
