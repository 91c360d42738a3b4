use crate::output::{Output, Status};
use deskcap_computer::{Bundle, Call, settle};
use deskcap_core::error::{Code, Error, Result};
use deskcap_exporters::Ending;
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
    /// Standard input has the server's answer to /ending, for which the files have settled
    #[arg(long)]
    ending: bool,
}

pub fn run(Arguments { bundle, home, into, ending }: Arguments, output: &Output) -> Result<Status> {
    // After a failure, the verifier must find nothing, and not what someone put there before.
    remove_if_there(&into).map_err(|error| Error::io("remove an earlier archive", error))?;
    let manifest = Bundle::open(&bundle)?.manifest;
    let ending = if ending {
        serde_json::from_reader(std::io::stdin().lock()).map_err(|error| {
            let message = format!("the desktop's server did not say how the episode ended: {error}");
            Error::new(Code::DeviceUnavailable, message, "See the desktop's log, and run the trial again.")
        })?
    } else {
        let read = || settle::digest(&home, &manifest.owned_paths, || Ok(()));
        // The agent's last input may have come just now.
        let not_before = std::time::Instant::now() + settle::after_input(settle::QUIET);
        Ending { settled: settle::wait(settle::QUIET, Some(not_before), &Call::default(), read)?, ..Ending::default() }
    };
    let settled = ending.settled;
    deskcap_exporters::collect(&manifest, &home, ending, &into)?;
    output.result(&serde_json::json!({ "settled": settled }), |out| {
        writeln!(out, "Collected the files{}.", if settled { "" } else { ", which were still changing" })
    })?;
    Ok(Status::Done)
}
