use crate::output::{BOLD, Output, Status, YELLOW};
use deskcap_core::error::Result;
use deskcap_core::reader::Shape;
use deskcap_core::reading::Reading;
use deskcap_core::text::printable;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to read
    file: PathBuf,
    /// Show the whole view, however large
    #[arg(long)]
    full: bool,
    /// Read the file as this format, as a check's `format` does
    #[arg(long, value_name = "FORMAT")]
    reader: Option<String>,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let whole = match &arguments.reader {
        Some(format) => crate::view_as(&arguments.file, format)?,
        None => crate::view(&arguments.file)?,
    };
    let shown = if arguments.full { whole.clone() } else { whole.cut() };
    output.result(&shown, |out| write_text(out, &shown, arguments.full))?;
    // The process is about to end, and freeing millions of nodes would take a good part of the time of reading them.
    std::mem::forget(whole);
    Ok(Status::Done)
}

fn write_text(out: &mut dyn Write, reading: &Reading, full: bool) -> io::Result<()> {
    let facts = [reading.document_format, reading.format, reading.compression, reading.guessed_encoding];
    writeln!(out, "{BOLD}{}{BOLD:#}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
    if let Some(error) = &reading.view_error {
        writeln!(out, "{YELLOW}{}{YELLOW:#}", printable(&error.to_string()))?;
    }
    let Some(view) = reading.document().filter(|_| !full).or(reading.view.as_ref()) else { return Ok(()) };
    if reading.shape() == Some(Shape::Lines) {
        for line in view.field("lines").items() {
            writeln!(out, "{}", printable(&line.as_str().unwrap_or_default().replace('\t', "    ")))?;
        }
    } else {
        serde_json::to_string_pretty(view)?.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    if *view.field("truncated") == true.into() && !full {
        writeln!(out, "{YELLOW}The view is cut here; --full shows all of it.{YELLOW:#}")?;
    }
    Ok(())
}
