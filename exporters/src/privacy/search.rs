//! Every form in which a file holds text.

use deskcap_core::likeness::likeness_of;
use deskcap_core::reader::{Shape, ViewError, reader_named};
use deskcap_core::reading::Reading;
use deskcap_core::value::Value;
use deskcap_readers::Input;

/// How often a file may be found again inside a value, as JSON in a database's cell is.
const LEVELS_IN_VALUES: usize = 2;

/// RAR, LZ4, lzip, compress, a cabinet, a git pack and a git bundle, for which there is no reader.
const UNOPENED: [&[u8]; 7] = [
    b"Rar!\x1a\x07",
    b"\x04\x22\x4d\x18",
    b"LZIP\x01",
    b"\x1f\x9d\x90",
    b"MSCF\0\0",
    b"PACK\0\0\0",
    b"# v2 git bundle",
];

#[derive(Default)]
pub struct Unsearched {
    /// Why a zip, tar or gzip was not unpacked to its end.
    pub too_large: Option<ViewError>,
    /// Whether some part is packed in an unknown way, encrypted or damaged.
    pub is_closed: bool,
}

/// Whether the bytes may hold text that neither they nor their reading shows.
fn is_closed(bytes: &[u8], reading: &Reading) -> bool {
    let reader = reading.format.and_then(reader_named);
    let packs = reader.is_some_and(|own| {
        matches!(own.descriptor().shape, Shape::Archive | Shape::Compression) || own.natures().is_shown()
    });
    packs && reading.view.is_none()
        || UNOPENED.iter().any(|mark| bytes.starts_with(mark))
        || reading.format == Some("pdf") && memchr::memmem::find(bytes, b"/Encrypt").is_some()
}

/// Shows `look` the file's bytes, and at each depth of packing the decoded text and the strings of the view, where
/// escapes are undone. It tells what could not be searched.
pub fn search(input: Input<'_>, look: &mut dyn FnMut(&[u8])) -> Unsearched {
    let mut search = Search { look, level: 0, is_media: false, unsearched: Unsearched::default() };
    search.file(input);
    search.unsearched
}

struct Search<'a> {
    look: &'a mut dyn FnMut(&[u8]),
    level: usize,
    /// Whether the view in hand has signatures, in which any short word can occur by chance.
    is_media: bool,
    unsearched: Unsearched,
}

impl Search<'_> {
    fn file(&mut self, input: Input<'_>) {
        let reading = input.read_visiting(&mut |bytes, text, reading| {
            (self.look)(bytes);
            self.unsearched.is_closed |= is_closed(bytes, reading);
            match text {
                Some(text) if text.as_bytes() != bytes => (self.look)(text.as_bytes()),
                // Latin UTF-16 inside binary data reads as ASCII once its zeros are gone.
                None => (self.look)(&bytes.iter().copied().filter(|&byte| byte != 0).collect::<Vec<u8>>()),
                Some(_) => {}
            }
            self.is_media = reading.natures().is_shown();
            match &reading.view {
                Some(view) if reading.shape() == Some(Shape::Archive) => {
                    view.field("entries").items().iter().for_each(|entry| self.entry(entry))
                }
                Some(view) => self.value(view),
                None => {}
            }
        });
        let is_packed = matches!(reading.format, Some("gzip" | "zip" | "tar") | None);
        if let Some(error @ ViewError::TooLarge(_)) = reading.view_error.filter(|_| is_packed) {
            self.unsearched.too_large = Some(error);
        }
    }

    /// The driver visits an entry's content itself, if it can unpack it.
    fn entry(&mut self, entry: &Value) {
        self.value(entry.field("name"));
        let stayed_packed = entry.field("sha256").is_null()
            || matches!(entry.field("format").as_str(), Some("gzip" | "zip" | "tar") | None);
        self.unsearched.is_closed |= entry.field("sha256").is_null() && !entry.field("view_error").is_null();
        let too_large = entry.field("view_error").as_str().and_then(|error| error.strip_prefix("too large: "));
        if let Some(why) = too_large.filter(|_| stayed_packed) {
            self.unsearched.too_large = Some(ViewError::TooLarge(why.into()));
        }
    }

    fn value(&mut self, value: &Value) {
        if let Some(text) = value.as_str() {
            (self.look)(text.as_bytes());
            if text.starts_with(['{', '[', '"', '<']) && (text.contains("\\u") || text.contains("&#")) {
                self.inner_file(text.as_bytes());
            }
        } else if let Some(element) = value.as_element() {
            element.attributes().map(|(_, value)| value).chain(element.children).for_each(|part| self.value(part));
        } else if let Some(blob) = value.field("blob_hex").as_str().and_then(from_hex) {
            self.inner_file(&blob);
        } else {
            value.items().iter().for_each(|item| self.value(item));
        }
        for (key, member) in value.members().filter(|_| value.as_element().is_none()) {
            (self.look)(key.as_bytes());
            if !(self.is_media && likeness_of(key).is_some()) {
                self.value(member);
            }
        }
    }

    fn inner_file(&mut self, bytes: &[u8]) {
        if self.level < LEVELS_IN_VALUES {
            self.level += 1;
            self.file(Input::alone("", bytes));
            self.level -= 1;
        }
    }
}

fn from_hex(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
}
