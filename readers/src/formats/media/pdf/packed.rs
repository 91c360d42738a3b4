//! What a PDF holds packed or spelled out, found without its table of objects, which need not list all that is there.

use crate::limits;
use deskcap_core::reader::{Driver, ViewError};
use flate2::bufread::ZlibDecoder;
use memchr::memmem;
use std::io::{self, Read};

/// The data of each stream that may be deflated, up to the end of the file.
fn streams(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = memmem::find_iter(bytes, "stream").filter(|at| !bytes[..*at].ends_with(b"end"));
    starts
        .map(|at| bytes[at + "stream".len()..].trim_ascii_start())
        .filter(|own| own.first().is_some_and(|first| first & 15 == 8))
}

pub fn measure(bytes: &[u8]) -> Result<(), ViewError> {
    let mut left = limits::UNPACKED_BYTES as u64;
    for stream in streams(bytes) {
        let mut content = ZlibDecoder::new(stream).take(left.min(limits::FILE_BYTES as u64));
        // One that is damaged is the library's to judge.
        io::copy(&mut content, &mut io::sink()).unwrap_or(0);
        if content.limit() == 0 {
            return Err(limits::exceeded("its streams unpack to", limits::FILE_BYTES));
        }
        left -= content.get_ref().total_out();
    }
    Ok(())
}

/// The bytes that the hexadecimal digits in `spelled` stand for.
pub fn from_hex(spelled: &[u8]) -> Vec<u8> {
    let digits: Vec<u8> =
        spelled.iter().filter_map(|byte| char::from(*byte).to_digit(16)).map(|own| own as u8).collect();
    digits.as_chunks::<2>().0.iter().map(|[high, low]| high << 4 | low).collect()
}

/// The strings in `bytes` that are spelled in hexadecimal digits, and all of it with its octal escapes undone.
fn unspelled(bytes: &[u8]) -> Vec<u8> {
    let is_spelled =
        |own: &&[u8]| own.len() >= 16 && own.iter().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
    let mut plain: Vec<u8> = bytes
        .split(|byte| b"<>".contains(byte))
        .filter(is_spelled)
        .flat_map(|own| [from_hex(own), vec![b'\n']].concat())
        .collect();
    for piece in bytes.split(|byte| *byte == b'\\').skip(1) {
        let code = piece.get(..3).and_then(|own| u8::from_str_radix(str::from_utf8(own).ok()?, 8).ok());
        plain.extend(code.iter().chain(piece.iter().skip(if code.is_some() { 3 } else { 0 }).take(512)));
    }
    plain
}

pub fn texts(bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<Vec<u8>>, ViewError> {
    let mut texts = vec![unspelled(bytes)];
    for stream in streams(bytes) {
        match driver.unpack(&mut ZlibDecoder::new(stream)) {
            Ok(content) => {
                driver.charge(content.len())?;
                texts.extend([unspelled(&content), content]);
            }
            Err(error) if error.is_damage() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(texts)
}
