use crate::output::{Output, Status};
use deskcap_computer::{Bundle, Call, settle};
use deskcap_core::error::{Error, Result};
use deskcap_readers::output::remove_if_there;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The bundle that says which files are the application's
    bundle: PathBuf,
    #[arg(long, value_name = "DIR")]
    home: PathBuf,
    /// The archive to write
    #[arg(long, value_name = "FILE")]
    into: PathBuf,
}

pub fn run(Arguments { bundle, home, into }: Arguments, output: &Output) -> Result<Status> {
    // After a failure, the verifier must find nothing, and not what someone put there before.
    remove_if_there(&into).map_err(|error| Error::io("remove an earlier archive", error))?;
    let manifest = Bundle::open(&bundle)?.manifest;
    let read = || settle::digest(&home, &manifest.owned_paths, || Ok(()));
    // The agent's last input may have come just now.
    let not_before = std::time::Instant::now() + settle::after_input(settle::QUIET);
    let settled = settle::wait(settle::QUIET, Some(not_before), &Call::default(), read)?;
    deskcap_exporters::collect(&manifest, &home, settled, &into)?;
    output.result(&serde_json::json!({ "settled": settled }), |out| {
        writeln!(out, "Collected the files{}.", if settled { "" } else { ", which were still changing" })
    })?;
    Ok(Status::Done)
}
