use super::Result;
use deskcap_core::error::{Code, Error};
use deskcap_core::reader::{reader_named, readers};
use deskcap_core::reading::{BINARY, Formats, Reading};
use deskcap_core::text::nearest;
use deskcap_readers::compare::{Comparison, compare};
use deskcap_readers::files::read_file;
use std::path::Path;

/// Reads a file by its content. A damaged file is no error: its reading has a `view_error`.
///
/// ```
/// let reading = deskcap::view("Cargo.toml")?;
/// assert_eq!(reading.format, Some("toml"));
/// assert_eq!(reading.view.unwrap().field("package").field("name").as_str(), Some("deskcap"));
/// # Ok::<(), deskcap::Error>(())
/// ```
pub fn view(file: impl AsRef<Path>) -> Result<Reading> {
    Ok(read_file(file.as_ref(), Formats::All)?)
}

/// Reads a file as the format of this name, as a check's `format` does.
pub fn view_as(file: impl AsRef<Path>, format: &str) -> Result<Reading> {
    if format != BINARY && reader_named(format).is_none() {
        let meant = nearest(format, readers().iter().map(|reader| reader.descriptor().name));
        let guess = meant.map(|meant| format!("Did you mean {meant}? ")).unwrap_or_default();
        let next_step = format!("{guess}`deskcap readers` lists the formats.");
        return Err(Error::new(Code::UnknownFormat, format!("there is no format named {format:?}"), next_step).into());
    }
    Ok(read_file(file.as_ref(), Formats::Forced(format))?)
}

/// How two files or folders differ. It serialises as the JSON of `deskcap diff`.
#[derive(serde::Serialize)]
pub struct Diff(pub(crate) Comparison);

impl Diff {
    /// The files whose content differs. One that was only saved again is not among them.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.files.iter().map(|file| file.path.as_str())
    }
}

/// Compares two files, or two folders, by their views.
///
/// ```
/// # let case = std::path::Path::new("../fixtures/corpus/mousepad-line");
/// let diff = deskcap::diff(case.join("seed"), case.join("end"))?;
/// assert!(diff.paths().any(|path| path == "Documents/todo.txt"));
/// # Ok::<(), deskcap::Error>(())
/// ```
pub fn diff(before: impl AsRef<Path>, after: impl AsRef<Path>) -> Result<Diff> {
    Ok(Diff(compare(before.as_ref(), after.as_ref())?))
}
