//! Bytes to text and back.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use deskcap_core::form::{ENCODINGS, Form, LEGACY, LineEnding};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// How much of a file decides whether it is text, and in which legacy encoding.
const SAMPLE: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Spelling {
    encoding: &'static Encoding,
    mark_length: usize,
    guessed: bool,
}

impl Spelling {
    /// `None` for bytes that are not text.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let known = |encoding, mark_length| Some(Self { encoding, mark_length, guessed: false });
        if let Some((encoding, mark_length)) = Encoding::for_bom(bytes) {
            return known(encoding, mark_length);
        }
        let sample = &bytes[..bytes.len().min(SAMPLE)];
        if memchr::memchr(0, bytes).is_some() {
            return known(unmarked_utf16(sample)?, 0);
        }
        if let Some(declared) = declared_encoding(sample).filter(|declared| *declared != UTF_8) {
            return known(declared, 0);
        }
        if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
            return known(UTF_8, 0);
        }
        let ascii = Encoding::ascii_valid_up_to(bytes);
        // Sound UTF-8 that stops inside its last character was cut short; it is not another encoding.
        if std::str::from_utf8(&bytes[ascii..]).is_err_and(|e| e.error_len().is_none() && e.valid_up_to() > 0) {
            return known(UTF_8, 0);
        }
        if sample.iter().copied().any(is_binary_control) {
            return None;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let end = bytes.len().min(ascii + SAMPLE);
        detector.feed(&bytes[ascii.saturating_sub(64)..end], end == bytes.len());
        Some(Self { encoding: detector.guess(None, Utf8Detection::Deny), mark_length: 0, guessed: true })
    }

    pub fn guess(self) -> Option<&'static str> {
        self.guessed.then(|| self.encoding.name())
    }

    pub fn form(self, text: &str, separator: Option<char>) -> Form {
        let bytes = text.as_bytes();
        let (mut line_ending, mut trailing_spaces) = (None, text.ends_with([' ', '\t']));
        let is_in_crlf = |at: &usize| bytes[*at] == b'\n' && bytes[..*at].ends_with(b"\r");
        for at in memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|at| !is_in_crlf(at)) {
            let own = match &bytes[at..] {
                [b'\r', b'\n', ..] => LineEnding::Crlf,
                [b'\r', ..] => LineEnding::Cr,
                _ => LineEnding::Lf,
            };
            line_ending = Some(if line_ending.is_none_or(|earlier| earlier == own) { own } else { LineEnding::Mixed });
            trailing_spaces |= text[..at].ends_with([' ', '\t']);
        }
        let encoding = ENCODINGS.into_iter().find(|name| *name == self.encoding.name()).unwrap_or(LEGACY);
        Form { encoding, byte_order_mark: self.mark_length > 0, line_ending, trailing_spaces, separator }
    }

    /// The most memory that decoding `bytes` can take.
    pub fn cost(self, bytes: &[u8]) -> usize {
        if self.encoding == UTF_8 { 0 } else { 3 * bytes.len() }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        let body = &bytes[self.mark_length..];
        let text = self.encoding.decode_without_bom_handling_and_without_replacement(body).or_else(|| {
            let cut_short = self.encoding == UTF_8 && std::str::from_utf8(body).is_err_and(|e| e.error_len().is_none());
            cut_short.then(|| String::from_utf8_lossy(body))
        })?;
        memchr::memchr(0, text.as_bytes()).is_none().then_some(text)
    }

    /// `text` as `original` would have spelled it.
    pub fn encode(self, text: &str, original: &[u8]) -> Vec<u8> {
        let mut bytes = original[..self.mark_length].to_vec();
        match self.encoding {
            encoding if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            encoding if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            encoding => bytes.extend_from_slice(&encoding.encode(text).0),
        }
        bytes
    }
}

/// For bytes that are not text and come close: what is wrong with them.
pub fn flaw(bytes: &[u8]) -> Option<String> {
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Some("it is marked as UTF-32, which is not read".to_owned());
    }
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some(format!("it is marked as {}, and is not valid as such or holds a NUL", encoding.name()));
    }
    let Some(first) = memchr::memchr(0, bytes) else {
        return declared_encoding(bytes)
            .map(|encoding| format!("it declares {}, and is not valid as such", encoding.name()));
    };
    let text = std::str::from_utf8(bytes).ok().filter(|text| first >= 8 && !text.bytes().any(is_binary_control))?;
    Some(format!("it would be text but for a NUL byte at {}", crate::decode::line_at(text, first)))
}

fn is_binary_control(byte: u8) -> bool {
    matches!(byte, 1..=8 | 14..=25 | 28..=31)
}

/// Mostly Latin UTF-16 has a zero in every other byte, and printable characters between them.
fn unmarked_utf16(sample: &[u8]) -> Option<&'static Encoding> {
    let latin = |low: usize| {
        let pairs = sample.chunks_exact(2);
        let printable = pairs.filter(|pair| pair[1 - low] == 0 && matches!(pair[low], 9 | 10 | 13 | 32..=126 | 160..));
        sample.len() >= 8 && printable.count() * 10 >= sample.len() / 2 * 9
    };
    [UTF_16LE, UTF_16BE].into_iter().enumerate().find_map(|(low, encoding)| latin(low).then_some(encoding))
}

/// The encoding that an XML declaration names, if it is one in which that declaration could have been read.
fn declared_encoding(sample: &[u8]) -> Option<&'static Encoding> {
    let declaration = sample.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    let label = rest.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)?;
    Encoding::for_label(label).filter(|encoding| encoding.is_ascii_compatible())
}

/// "line 3", for the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> String {
    format!("line {}", 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count())
}
