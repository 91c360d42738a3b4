use crate::output::{BOLD, Output, Status, YELLOW};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::reader::{Shape, reader_named, readers};
use deskcap_core::reading::{BINARY, Formats, Reading};
use deskcap_core::text::{nearest, printable};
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
    if let Some(name) = arguments.reader.as_deref().filter(|name| *name != BINARY && reader_named(name).is_none()) {
        let meant = nearest(name, readers().iter().map(|reader| reader.descriptor().name));
        let guess = meant.map(|meant| format!("Did you mean {meant}? ")).unwrap_or_default();
        let next_step = format!("{guess}`deskcap readers` lists the formats.");
        return Err(Error::new(Code::UnknownFormat, format!("there is no format named {name:?}"), next_step));
    }
    let formats = arguments.reader.as_deref().map_or(Formats::All, Formats::Forced);
    let whole = deskcap_readers::files::read_file(&arguments.file, formats)?;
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
