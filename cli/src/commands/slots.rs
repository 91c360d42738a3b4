use crate::output::{BOLD, DIM, Output, Status};
use deskcap_computer::Bundle;
use deskcap_computer::driver::arguments::invalid;
use deskcap_computer::suite::Variation;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::{list_some, printable};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "To change them, save what `--format json` prints, edit it, and give it to --set.")]
pub struct Arguments {
    /// The folder that an export wrote
    bundle: PathBuf,
    /// The task [default: the only one]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// Store the slots, wordings and screens of this JSON file in the bundle
    #[arg(long, value_name = "FILE")]
    set: Option<PathBuf>,
}

pub fn run(Arguments { bundle, task, set }: Arguments, output: &Output) -> Result<Status> {
    let bundle = Bundle::open(&bundle)?;
    if let Some(file) = set {
        let bytes = std::fs::read(&file).map_err(|error| Error::io(format!("read {}", to_text(&file)), error))?;
        let wrong = |error| {
            invalid(
                format!("{} is wrong: {error}", to_text(&file)),
                "Start from what `deskcap slots --format json` prints.",
            )
        };
        serde_json::from_slice::<Variation>(&bytes).map_err(wrong)?.keep(&bundle, task.as_deref())?;
    }
    let variation = Variation::of(&bundle, task.as_deref())?;
    output.result(&variation, |out| {
        for slot in variation.slots.iter().flatten() {
            let (kind, values) = (format!("{:?}", slot.kind).to_lowercase(), printable(&list_some(&slot.values)));
            writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{kind}{DIM:#} {values}", printable(&slot.text))?;
        }
        variation.prompts.iter().try_for_each(|own| writeln!(out, "Also worded: {}", printable(own)))?;
        variation
            .screens
            .iter()
            .try_for_each(|[width, height]| writeln!(out, "Also on a screen of {width}x{height}."))?;
        writeln!(
            out,
            "The numbers in the seed's tables {}.",
            if variation.numbers == Some(true) { "vary" } else { "stay" }
        )
    })?;
    Ok(Status::Done)
}
