use super::capture::summarise;
use crate::output::{Output, Status};
use crate::signals;
use deskcap_actors::capture::recover;
use deskcap_core::error::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "If the application that the capture launched still runs, it is closed. Save your work in it first."
)]
pub struct Arguments {
    /// The folder that `deskcap capture` was writing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, output: &Output) -> Result<Status> {
    let captured = super::runtime()?.block_on(async { recover(folder.clone(), signals::interrupt()?).await })?;
    output.result(&captured, |out| summarise(out, &captured, &folder.to_string_lossy()))?;
    Ok(Status::Done)
}
