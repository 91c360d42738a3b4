//! Pictures, by regions of pixels. A PNG or a JPEG keeps its tags, so that only the pixels can give the edit away.

use super::{Edited, Way, Wish};
use image::{DynamicImage, GenericImage, GenericImageView, ImageFormat, ImageReader};
use std::io::Cursor;

const PNG_START: usize = 8;
/// The chunks that say how a PNG's pixels are stored.
const PIXEL_CHUNKS: [&[u8]; 8] = [b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"bKGD", b"sBIT", b"hIST"];

pub fn is_picture(bytes: &[u8]) -> bool {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().is_ok_and(|own| own.into_dimensions().is_ok())
}

fn png_chunks(bytes: &[u8]) -> Vec<&[u8]> {
    let (mut chunks, mut rest) = (Vec::new(), bytes.get(PNG_START..).unwrap_or_default());
    while let Some((chunk, later)) =
        rest.first_chunk().and_then(|size| rest.split_at_checked(u32::from_be_bytes(*size) as usize + 12))
    {
        chunks.push(chunk);
        rest = later;
    }
    chunks
}

/// The segments before a JPEG's tables, but for Adobe's, which says how its colours are stored.
fn jpeg_tags(bytes: &[u8]) -> (Vec<u8>, usize) {
    let (mut tags, mut at) = (Vec::new(), 2);
    while let Some(&[0xff, kind @ (0xe0..=0xef | 0xfe), high, low]) = bytes.get(at..at + 4) {
        let end = (at + 2 + usize::from(u16::from_be_bytes([high, low]))).min(bytes.len());
        tags.extend(bytes[at..end].iter().filter(|_| kind != 0xee));
        at = end;
    }
    (tags, at)
}

fn stored(picture: &DynamicImage, original: &[u8]) -> Option<Vec<u8>> {
    let (format, mut bytes) = (image::guess_format(original).ok()?, Vec::new());
    if format == ImageFormat::Jpeg {
        picture.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95)).ok()?;
        return Some([&bytes[..2], &jpeg_tags(original).0, &bytes[jpeg_tags(&bytes).1..]].concat());
    }
    picture.write_to(Cursor::new(&mut bytes), format).ok()?;
    if format != ImageFormat::Png {
        return Some(bytes);
    }
    let mut chunks = png_chunks(&bytes);
    chunks.splice(1..1, png_chunks(original).into_iter().filter(|own| !PIXEL_CHUNKS.contains(&&own[4..8])));
    Some([&bytes[..PNG_START], &chunks.concat()].concat())
}

/// Both formats allow padding that says nothing.
fn padded(bytes: &[u8]) -> Option<Vec<u8>> {
    const EMPTY_DATA_CHUNK: &[u8] = b"\0\0\0\0IDAT\x35\xaf\x06\x1e";
    match image::guess_format(bytes).ok()? {
        ImageFormat::Jpeg => {
            let at = jpeg_tags(bytes).1;
            Some([&bytes[..at], &[0xff], &bytes[at..]].concat())
        }
        ImageFormat::Png => {
            let mut chunks = png_chunks(bytes);
            chunks.insert(chunks.iter().rposition(|own| &own[4..8] == b"IDAT")? + 1, EMPTY_DATA_CHUNK);
            Some([&bytes[..PNG_START], &chunks.concat()].concat())
        }
        _ => None,
    }
}

pub fn edits(wish: Wish, before: Option<&[u8]>, after: &[u8]) -> Option<Vec<Edited>> {
    let is_new = before != Some(after);
    let (what, picture) = match wish.way {
        Way::Recode => {
            return Some(Vec::from_iter(
                padded(after).map(|bytes| Edited { what: "the same pixels stored otherwise".into(), bytes }),
            ));
        }
        Way::Undo => {
            let (Some(old), mut new) =
                (before.and_then(|own| image::load_from_memory(own).ok()), image::load_from_memory(after).ok()?)
            else {
                return Some(Vec::new());
            };
            let (width, height) = new.dimensions();
            let lower = |picture: &DynamicImage| picture.crop_imm(0, height / 2, width, height);
            if old.dimensions() != (width, height) || lower(&old) == lower(&new) {
                return Some(Vec::new());
            }
            new.copy_from(&lower(&old), 0, height / 2).ok()?;
            ("its lower half as it was", new)
        }
        Way::Alter | Way::Harm if is_new == (wish.way == Way::Alter) => {
            let mut new = image::load_from_memory(after).ok()?;
            let (width, height) = new.dimensions();
            let mut region = new.crop_imm(width / 3, height / 3, width.div_ceil(4), height.div_ceil(4));
            region.invert();
            new.copy_from(&region, width / 3, height / 3).ok()?;
            ("a sixteenth of its pixels inverted", new)
        }
        _ => return Some(Vec::new()),
    };
    Some(vec![Edited { what: what.into(), bytes: stored(&picture, after)? }])
}
