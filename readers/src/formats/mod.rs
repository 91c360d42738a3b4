//! The built-in readers, one module each. Ranks: signatures 10, plugins 20, text formats 30 to 80, plain text last.

mod archive;
mod compressions;
mod csv;
pub mod dconf;
mod dxf;
mod gzip;
mod icalendar;
pub mod json;
mod json_lines;
mod keyfile;
pub mod mail;
pub(crate) mod media;
mod mozilla_prefs;
pub mod office;
mod places;
mod seven_zip;
mod splice;
pub(crate) mod sqlite;
mod tar;
mod text;
mod toml;
mod xml;
mod yaml;
mod zip;

use deskcap_core::reader::{Claim, Source};

/// Lines ended by LF or CRLF, or by CR in a text that has no LF.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let end = if memchr::memchr(b'\n', text.as_bytes()).is_some() { b'\n' } else { b'\r' };
    let mut rest = text;
    std::iter::from_fn(move || {
        let line = &rest[..memchr::memchr(end, rest.as_bytes()).or((!rest.is_empty()).then_some(rest.len()))?];
        rest = rest.get(line.len() + 1..).unwrap_or_default();
        Some(line.strip_suffix('\r').unwrap_or(line))
    })
}

/// The lines that start with one of `marks`.
fn comment_lines(source: &Source<'_>, marks: &[char]) -> Vec<String> {
    let all = lines(source.text.unwrap_or_default()).map(str::trim);
    all.filter(|line| line.starts_with(marks)).map(str::to_owned).collect()
}

/// The claim of a format that plain prose can pass for: its own extension, or else signs in the content of a file
/// whose name does not say that it is prose or code, and that is not markup.
fn claim_ambiguous(source: &Source<'_>, extensions: &[&str], has_signs: impl Fn(&str) -> bool) -> Claim {
    const PLAIN: [&str; 16] =
        ["txt", "md", "markdown", "rst", "org", "log", "py", "sh", "js", "c", "h", "rs", "css", "tex", "po", "srt"];
    match source.text {
        Some(text) if text.trim().is_empty() => Claim::No,
        Some(_) if source.has_extension(extensions) => Claim::Likely,
        Some(text) if text.starts_with('<') => Claim::No,
        Some(text) if !source.has_extension(&PLAIN) && has_signs(text) => Claim::Possible,
        _ => Claim::No,
    }
}
