//! What a command printed, as a view.

use crate::reader::{Claim, Companion, Driver, Edit, Source, ViewError, reader_named};
use crate::reading::{BINARY, CSV, Reading, TEXT};
use crate::text::sha256;

/// Applications chatter, so a script marks the lines that are its answer.
const MARK: &str = "REA ";

/// The marked lines without their mark, or everything if there are none.
pub fn answer(printed: String) -> String {
    let marked = printed.lines().filter_map(|line| line.strip_prefix(MARK)).flat_map(|line| [line, "\n"]);
    Some(marked.collect::<String>()).filter(|own| !own.is_empty()).unwrap_or(printed)
}

/// The sandbox has bounded the text already, and an answer holds no files.
struct Plain;

impl Driver for Plain {
    fn charge(&mut self, _: usize) -> Result<(), ViewError> {
        Ok(())
    }

    fn unpack(&mut self, _: &mut dyn std::io::Read) -> Result<Vec<u8>, ViewError> {
        Err(ViewError::damaged("a command's output is not packed"))
    }

    fn read_member(&mut self, _: &str, _: &[u8]) -> Reading {
        Reading::failed(None, ViewError::damaged("a command's output has no members"))
    }

    fn rewrite_member(&mut self, _: &str, _: &[u8], _: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError> {
        Ok(None)
    }
}

fn source(answer: &str) -> Source<'_> {
    let mut source = Source::new("", answer.as_bytes(), &|_| Companion::Absent);
    source.text = Some(answer);
    source
}

/// Applications print tables and XML as lines, and a draft can tell far more of those than of plain text.
pub fn format_of_lines(answer: &str) -> &'static str {
    let fits = |name: &&str| {
        reader_named(name).is_some_and(|own| own.detect(&source(answer)) != Claim::No)
            && read(answer, name, |own| own.version).view.is_some()
    };
    ["xml", CSV].into_iter().find(fits).unwrap_or(TEXT)
}

pub fn read(answer: &str, format: &str, version: impl Fn(&crate::reader::Descriptor) -> u32) -> Reading {
    let Some(reader) = reader_named(format) else {
        return Reading { format: Some(BINARY), digest: Some(sha256(answer.as_bytes())), ..Reading::default() };
    };
    let descriptor = reader.descriptor();
    match reader.read(&Source { version: version(&descriptor), ..source(answer) }, &mut Plain) {
        Ok(view) => Reading::of(descriptor.name, view),
        Err(error) => Reading::failed(Some(descriptor.name), error),
    }
}

#[cfg(test)]
mod tests {
    use super::answer;

    #[test]
    fn only_marked_lines_count_where_there_are_any() {
        assert_eq!(answer("Blender 3.4\nREA {\"a\":\r\nREAD me\nREA 1}\nBlender quit".into()), "{\"a\":\n1}\n");
        assert_eq!(answer("one\n REA two\n".into()), "one\n REA two\n");
    }
}
