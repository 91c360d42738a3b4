//! Office documents, with LibreOffice as the judge of what a file shows.

mod slow_families;
mod slow_mutations;
mod slow_resaves;

use crate::support::{project, tool, write};
use deskcap_core::office::{Edit, Holds, document_of};
use deskcap_core::reading::Formats;
use deskcap_core::value::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const EXTENSIONS: [&str; 6] = ["ods", "xlsx", "odt", "docx", "odp", "pptx"];
/// LibreOffice takes no more than about 250 files at a time.
const MOST_CONVERTED: usize = 220;

/// Every office file of `fixtures/office`, and of the end of a corpus case, that has this extension.
fn fixtures(extension: &str) -> Vec<PathBuf> {
    let listed = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let ends = listed(project("fixtures/corpus")).flat_map(|case| listed(case.join("end/Documents")));
    let mut all: Vec<_> = listed(project("fixtures/office"))
        .chain(ends)
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect();
    all.sort();
    assert!(all.len() >= 2, "{extension}: {all:?}");
    all
}

fn document(bytes: &[u8]) -> Option<Value> {
    document_of(&deskcap_readers::Input::alone("file", bytes).read(Formats::All).folded()).cloned()
}

/// What the guard of an untouched `original` finds in `bytes`.
fn harm(original: &Value, bytes: &[u8]) -> Option<String> {
    match document(bytes) {
        Some(found) if found == *original => None,
        Some(found) => Edit::new(original, original, Holds::new()).judge(&found).harm,
        None => Some("it cannot be read".into()),
    }
}

/// Has LibreOffice save `files` in `folder`, under their own stems.
fn convert(files: &[PathBuf], extension: &str, folder: &Path) {
    let profile = format!("-env:UserInstallation=file://{}", folder.join("profile").display());
    // The panel's package brings these fonts. LibreOffice embeds them with a counter, so no two PDFs would be alike.
    let rejected = "<glob>*/urw-base35/*</glob><glob>/usr/share/fonts/X11/*</glob>";
    let rules =
        format!("<include>/etc/fonts/fonts.conf</include><selectfont><rejectfont>{rejected}</rejectfont></selectfont>");
    let fonts = write(folder.join("fonts.conf"), format!("<fontconfig>{rules}</fontconfig>"));
    assert!(files.len() <= MOST_CONVERTED);
    tool(
        Command::new("soffice")
            .env("FONTCONFIG_FILE", &fonts)
            .args([&profile, "--headless", "--convert-to", extension, "--outdir"])
            .arg(folder)
            .args(files),
    );
}
