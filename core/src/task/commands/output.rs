//! What a command printed, as a view.

use crate::reader::{Companion, Driver, Edit, Source, ViewError, reader_named};
use crate::reading::{BINARY, Reading};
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

pub fn read(answer: &str, format: &str, version: impl Fn(&crate::reader::Descriptor) -> u32) -> Reading {
    let Some(reader) = reader_named(format) else {
        return Reading { format: Some(BINARY), digest: Some(sha256(answer.as_bytes())), ..Reading::default() };
    };
    let descriptor = reader.descriptor();
    let mut source = Source::new("", answer.as_bytes(), &|_| Companion::Absent);
    (source.text, source.version) = (Some(answer), version(&descriptor));
    match reader.read(&source, &mut Plain) {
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
