use crate::output::{Output, Status};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::counted;
use deskcap_exporters::manifest::Seed;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The bundle's seed.json
    list: PathBuf,
    #[arg(long)]
    home: PathBuf,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let name = to_text(&arguments.list);
    let bytes = std::fs::read(&arguments.list).map_err(|error| Error::io(format!("read {name}"), error))?;
    let damaged =
        |error| Error::new(Code::DamagedBundle, format!("{name} is damaged: {error}"), "Export the bundle again.");
    let seed: Seed = serde_json::from_slice(&bytes).map_err(damaged)?;
    deskcap_exporters::plant(&seed, arguments.list.parent().unwrap_or(Path::new(".")), &arguments.home)?;
    let count = seed.files.len();
    output.result(&serde_json::json!({ "seeded_files": count }), |out| {
        writeln!(out, "Seeded {}.", counted(count, "file"))
    })?;
    Ok(Status::Done)
}
