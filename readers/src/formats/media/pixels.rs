//! The likeness of pictures. A signature has the picture's sharpness, and the picture as a PNG of at most 192 by 192
//! cells, each the mean of its pixels.

use crate::limits;
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::likeness::Likeness;
use deskcap_core::reader::ViewError;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, GenericImageView, ImageFormat, Rgba, RgbaImage};

/// The cells along the longer side. Between these, a cell has `CELL` pixels each way, in which JPEG's noise evens out.
const SIDES: [u32; 2] = [96, 192];
const CELL: u32 = 7;
/// A cell at an edge may be off by this share of the edge's contrast, as interpolations place an edge differently.
const EDGE_SHARE: f64 = 0.3;
/// A difference in every cell weighs as much as so many times that difference in one.
const WHOLE_WEIGHT: f64 = 5.0;

/// The weight of a shift of the whole picture's colour, which no edge excuses.
const SHIFT_WEIGHT: f64 = 4.0;
/// An interpolation or a dither changes sharpness too, so it tells only where a task is about little else.
const SHARPNESS_WEIGHT: f64 = 100.0;
const MOST_FOR_SHARPNESS: f64 = 12.0;

struct Pixels;
deskcap_core::register_likeness!(Pixels);

pub fn check_size(width: u32, height: u32) -> Result<(), ViewError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(ViewError::damaged("it has no pixels")),
        count if count > limits::PIXELS => Err(ViewError::TooLarge(format!(
            "it has more than the limit of {} million pixels",
            limits::PIXELS / 1_000_000
        ))),
        _ => Ok(()),
    }
}

/// The signature, and whether any pixel lets light through.
pub fn signature(mut picture: DynamicImage) -> (String, bool) {
    let mut is_clear = false;
    if picture.color().has_alpha() {
        let mut pixels = picture.into_rgba8();
        // What colour a clear pixel has is not seen.
        for pixel in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < u8::MAX) {
            let alpha = u16::from(pixel[3]);
            pixel[..3].iter_mut().for_each(|own| *own = (u16::from(*own) * alpha / 255) as u8);
            is_clear = true;
        }
        picture = pixels.into();
    }
    // Even a small picture has two pixels each way in a cell, so that a dither evens out.
    let longest = picture.width().max(picture.height());
    let cells = if longest < 32 { longest } else { (longest / CELL).clamp(SIDES[0], SIDES[1]).min(longest / 2) };
    let [width, height] = [picture.width(), picture.height()]
        .map(|own| (u64::from(own) * u64::from(cells)).div_ceil(longest.into()) as u32);
    (written(sharpness(&picture), &picture.thumbnail_exact(width, height).into_rgba8()), is_clear)
}

/// The typical step in brightness over two pixels, in a sample of the rows.
fn sharpness(picture: &DynamicImage) -> f64 {
    let (mut sum, mut count) = (0.0, 1.0);
    for y in (0..picture.height()).step_by(1 + picture.height() as usize / 128) {
        let row: Vec<f64> = (0..picture.width()).map(|x| picture.get_pixel(x, y)[1].into()).collect();
        sum += row.windows(3).map(|own| (own[2] - own[0]).powi(2)).sum::<f64>();
        count += row.len() as f64;
    }
    (sum / count).sqrt()
}

fn written(sharpness: f64, cells: &RgbaImage) -> String {
    format!("{sharpness:.2} {}", BASE64_STANDARD.encode(png(cells.clone()).unwrap_or_default()))
}

fn parsed(signature: &str) -> Option<(f64, RgbaImage)> {
    let (sharpness, data) = signature.split_once(' ')?;
    let cells = image::load_from_memory_with_format(&BASE64_STANDARD.decode(data).ok()?, ImageFormat::Png).ok()?;
    (cells.width().max(cells.height()) <= SIDES[1]).then_some((sharpness.parse().ok()?, cells.into_rgba8()))
}

fn gap(one: &Rgba<u8>, other: &Rgba<u8>) -> u8 {
    one.0.iter().zip(other.0).map(|(one, other)| one.abs_diff(other)).max().unwrap_or(0)
}

/// The most that a cell differs from one beside it.
fn contrast(cells: &RgbaImage, x: u32, y: u32) -> f64 {
    let beside = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
    beside
        .iter()
        .filter_map(|(x, y)| cells.get_pixel_checked(*x, *y))
        .map(|own| gap(own, cells.get_pixel(x, y)))
        .max()
        .unwrap_or(0)
        .into()
}

fn distance(wanted: &RgbaImage, found: &RgbaImage) -> f64 {
    let (mut worst, mut sum, mut shifts) = (0.0_f64, 0.0, [0_i64; 4]);
    for ((x, y, own), other) in wanted.enumerate_pixels().zip(found.pixels()) {
        (0..4).for_each(|channel| shifts[channel] += i64::from(own[channel]) - i64::from(other[channel]));
        let own = f64::from(gap(own, other));
        let excess = if own > 0.0 { (own - EDGE_SHARE * contrast(wanted, x, y)).max(0.0) } else { 0.0 };
        (worst, sum) = (worst.max(excess), sum + excess);
    }
    let shift = shifts.map(i64::abs).into_iter().max().unwrap_or(0) as f64;
    worst.max((WHOLE_WEIGHT * sum).max(SHIFT_WEIGHT * shift) / f64::from(wanted.width() * wanted.height()))
}

fn through_jpeg(cells: &RgbaImage) -> Option<RgbaImage> {
    let large =
        DynamicImage::from(cells.clone()).resize_exact(3 * cells.width(), 3 * cells.height(), FilterType::Triangle);
    let mut bytes = Vec::new();
    large.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 50)).ok()?;
    let mut again = image::load_from_memory_with_format(&bytes, ImageFormat::Jpeg)
        .ok()?
        .thumbnail_exact(cells.width(), cells.height())
        .into_rgba8();
    again.pixels_mut().zip(cells.pixels()).for_each(|(own, was)| own[3] = was[3]);
    Some(again)
}

pub fn png(picture: RgbaImage) -> Option<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    DynamicImage::from(picture).write_to(&mut bytes, ImageFormat::Png).ok()?;
    Some(bytes.into_inner())
}

impl Likeness for Pixels {
    fn field(&self) -> &'static str {
        "pixels"
    }

    fn distance(&self, wanted: &str, found: &str) -> f64 {
        let both = parsed(wanted).zip(parsed(found)).filter(|(one, other)| one.1.dimensions() == other.1.dimensions());
        both.map_or(f64::INFINITY, |(wanted, found)| {
            let sharpness = SHARPNESS_WEIGHT * ((wanted.0 + 4.0) / (found.0 + 4.0)).ln().abs();
            distance(&wanted.1, &found.1).max(sharpness.min(MOST_FOR_SHARPNESS))
        })
    }

    fn usual_limit(&self) -> f64 {
        20.0
    }

    fn encoded_again(&self, signature: &str) -> Vec<String> {
        Vec::from_iter(parsed(signature).and_then(|(sharpness, own)| Some(written(sharpness, &through_jpeg(&own)?))))
    }

    fn spoiled(&self, signature: &str) -> Vec<(&'static str, String)> {
        let Some((sharpness, own)) = parsed(signature) else { return Vec::new() };
        let (width, height) = own.dimensions();
        let moved = |to: &dyn Fn(u32, u32) -> (u32, u32)| RgbaImage::from_fn(width, height, |x, y| own[to(x, y)]);
        let mut defaced = own.clone();
        let calmest = own
            .enumerate_pixels()
            .min_by_key(|(x, y, _)| (contrast(&own, *x, *y) as u8, x.abs_diff(width / 2) + y.abs_diff(height / 2)));
        if let Some((x, y, pixel)) = calmest {
            defaced[(x, y)] = Rgba(pixel.0.map(|own| if own < 128 { own + 48 } else { own - 48 }));
        }
        let all = [
            ("a picture that is flipped", moved(&|x, y| (width - 1 - x, y))),
            ("a picture that is upside down", moved(&|x, y| (x, height - 1 - y))),
            ("a picture that is cropped elsewhere", moved(&|x, y| ((x + 3).min(width - 1), (y + 3).min(height - 1)))),
            ("a picture with a small mark on it", defaced),
        ];
        // A plain or a symmetric picture is still itself when it is moved or flipped.
        all.iter()
            .filter(|(_, other)| distance(&own, other) > self.usual_limit())
            .map(|(what, other)| (*what, written(sharpness, other)))
            .collect()
    }

    fn illustrated(&self, wanted: &str, found: &str) -> Option<[Vec<u8>; 3]> {
        let (wanted, found) = (parsed(wanted)?.1, parsed(found)?.1);
        let difference = RgbaImage::from_fn(wanted.width(), wanted.height(), |x, y| {
            let own =
                found.get_pixel_checked(x, y).map_or(u8::MAX, |other| gap(&wanted[(x, y)], other).saturating_mul(3));
            Rgba([u8::MAX, u8::MAX - own, u8::MAX - own, u8::MAX])
        });
        Some([png(wanted)?, png(found)?, png(difference)?])
    }
}
