//! The options with which a picture was saved. A check holds them only where the prompt gives them.

use super::tags::{chunks, segments};

/// JPEG's standard table for brightness, of which only the sum of each quality's entries is needed.
const STANDARD: [u32; 64] = [
    16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55, 14, 13, 16, 24, 40, 57, 69, 56, 14, 17, 22, 29, 51,
    87, 80, 62, 18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92, 49, 64, 78, 87, 103, 121, 120, 101,
    72, 92, 95, 98, 112, 100, 103, 99,
];

/// A JPEG's quality, from 1 to 100, on the scale that most programs share.
pub fn quality(bytes: &[u8]) -> Option<u64> {
    let table = segments(bytes).find_map(|own| own.1.strip_prefix(&[0]).filter(|_| own.0 == 0xdb)?.get(..64))?;
    let sum: u32 = table.iter().copied().map(u32::from).sum();
    let sum_at = |quality: u32| {
        let percent = if quality < 50 { 5_000 / quality } else { 200 - 2 * quality };
        STANDARD.iter().map(|own| ((own * percent + 50) / 100).clamp(1, 255)).sum::<u32>()
    };
    (1..=100).min_by_key(|own| sum_at(*own).abs_diff(sum)).map(u64::from)
}

/// The pixels to an inch across.
pub fn resolution(bytes: &[u8], exif: Option<&exif::Exif>) -> Option<u64> {
    let of_png = chunks(bytes).find_map(|own| match own {
        (b"pHYs", &[a, b, c, d, .., 1]) => Some(f64::from(u32::from_be_bytes([a, b, c, d])) * 0.0254),
        _ => None,
    });
    let of_jpeg = segments(bytes).find_map(|own| match own {
        (0xe0, &[b'J', b'F', b'I', b'F', 0, _, _, 1, high, low, ..]) => Some(u16::from_be_bytes([high, low]).into()),
        _ => None,
    });
    let of_exif = || match &exif?.get_field(exif::Tag::XResolution, exif::In::PRIMARY)?.value {
        exif::Value::Rational(own) => own.first().map(exif::Rational::to_f64),
        _ => None,
    };
    of_png.or(of_jpeg).or_else(of_exif).map(|own| own.round() as u64)
}
