//! The likeness of pictures. A signature is the picture in at most 96 by 96 cells, each the mean of its pixels.

use crate::limits;
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::likeness::Likeness;
use deskcap_core::reader::ViewError;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

const SIDE: u32 = 96;
/// A cell at an edge may be off by this share of the edge's contrast, as interpolations place an edge differently.
const EDGE_SHARE: f64 = 0.3;
/// A difference in every cell weighs as much as so many times that difference in one.
const WHOLE_WEIGHT: f64 = 5.0;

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
    let cells = if longest < 32 { longest } else { (longest / 2).min(SIDE) };
    let [width, height] = [picture.width(), picture.height()]
        .map(|own| (u64::from(own) * u64::from(cells)).div_ceil(longest.into()) as u32);
    (written(&picture.thumbnail_exact(width, height).into_rgba8()), is_clear)
}

fn written(cells: &RgbaImage) -> String {
    let channels = if cells.pixels().all(|own| own[3] == u8::MAX) { 3 } else { 4 };
    let bytes: Vec<u8> = cells.pixels().flat_map(|own| &own.0[..channels]).copied().collect();
    format!("{}x{} {}", cells.width(), cells.height(), BASE64_STANDARD.encode(bytes))
}

fn cells(signature: &str) -> Option<RgbaImage> {
    let (size, data) = signature.split_once(' ')?;
    let (width, height) =
        size.split_once('x').and_then(|(width, height)| width.parse::<u8>().ok().zip(height.parse::<u8>().ok()))?;
    let bytes = BASE64_STANDARD.decode(data).ok()?;
    let channels =
        bytes.len().checked_div(usize::from(width) * usize::from(height)).filter(|own| matches!(own, 3 | 4))?;
    let pixels =
        bytes.chunks_exact(channels).flat_map(|own| [own[0], own[1], own[2], own.get(3).copied().unwrap_or(u8::MAX)]);
    RgbaImage::from_raw(width.into(), height.into(), pixels.collect())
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
    let (mut worst, mut sum) = (0.0_f64, 0.0);
    for ((x, y, own), other) in wanted.enumerate_pixels().zip(found.pixels()) {
        let own = f64::from(gap(own, other));
        let excess = if own > 0.0 { (own - EDGE_SHARE * contrast(wanted, x, y)).max(0.0) } else { 0.0 };
        (worst, sum) = (worst.max(excess), sum + excess);
    }
    worst.max(WHOLE_WEIGHT * sum / f64::from(wanted.width() * wanted.height()))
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
        let both = cells(wanted).zip(cells(found)).filter(|(one, other)| one.dimensions() == other.dimensions());
        both.map_or(f64::INFINITY, |(wanted, found)| distance(&wanted, &found))
    }

    fn usual_limit(&self) -> f64 {
        20.0
    }

    fn encoded_again(&self, signature: &str) -> Vec<String> {
        cells(signature).and_then(|own| through_jpeg(&own)).iter().map(written).collect()
    }

    fn spoiled(&self, signature: &str) -> Vec<(&'static str, String)> {
        let Some(own) = cells(signature) else { return Vec::new() };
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
            .map(|(what, other)| (*what, written(other)))
            .collect()
    }

    fn illustrated(&self, wanted: &str, found: &str) -> Option<[Vec<u8>; 3]> {
        let (wanted, found) = (cells(wanted)?, cells(found)?);
        let difference = RgbaImage::from_fn(wanted.width(), wanted.height(), |x, y| {
            let own =
                found.get_pixel_checked(x, y).map_or(u8::MAX, |other| gap(&wanted[(x, y)], other).saturating_mul(3));
            Rgba([u8::MAX, u8::MAX - own, u8::MAX - own, u8::MAX])
        });
        Some([png(wanted)?, png(found)?, png(difference)?])
    }
}
