//! The frames of an animation after its first, and the later pages of a TIFF.

use super::{decoded, refusal};
use crate::formats::media::layers::Allowance;
use crate::formats::media::{pixels, record};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, DynamicImage, Frames, ImageFormat, ImageResult};
use std::io::Cursor;

fn animation(bytes: &[u8], format: ImageFormat) -> ImageResult<Option<Frames<'_>>> {
    Ok(match format {
        ImageFormat::Gif => Some(GifDecoder::new(Cursor::new(bytes))?.into_frames()),
        ImageFormat::WebP => Some(WebPDecoder::new(Cursor::new(bytes))?)
            .filter(WebPDecoder::has_animation)
            .map(AnimationDecoder::into_frames),
        ImageFormat::Png => match PngDecoder::new(Cursor::new(bytes))? {
            own if own.is_apng()? => Some(own.apng()?.into_frames()),
            _ => None,
        },
        _ => None,
    })
}

/// The places of a TIFF's later pages, as its header would spell them. Previews are no pages.
fn later_pages(bytes: &[u8]) -> Vec<&[u8]> {
    const KIND_OF_PAGE: usize = 254;
    let number = |at: usize, length: usize| {
        let (own, add) = (bytes.get(at..at + length)?.iter(), |sum, byte: &u8| sum << 8 | usize::from(*byte));
        Some(if bytes.starts_with(b"II") { own.rev().fold(0, add) } else { own.fold(0, add) })
    };
    let link_after = |link: &usize| {
        let page = number(*link, 4)?;
        // A page that leads backwards could make a loop.
        Some(page + 2 + 12 * number(page, 2)?).filter(|next| number(*next, 4) > Some(page))
    };
    let is_preview = |page: usize| number(page + 2, 2) == Some(KIND_OF_PAGE) && number(page + 10, 4) == Some(1);
    let links = std::iter::successors(Some(4).filter(|_| number(2, 2) == Some(42)), link_after).skip(1);
    links
        .filter(|link| !number(*link, 4).is_some_and(is_preview))
        .filter_map(|link| bytes.get(link..link + 4))
        .collect()
}

pub fn later(bytes: &[u8], format: ImageFormat, driver: &mut dyn Driver) -> Result<Vec<Value>, ViewError> {
    let (mut frames, mut allowance) = (Vec::new(), Allowance::new());
    let mut add = |picture: DynamicImage, milliseconds: Option<u64>, driver: &mut dyn Driver| {
        allowance.take(picture.width(), picture.height())?;
        let signature = pixels::signature(picture).0;
        driver.charge(signature.len())?;
        frames.push(record([
            ("type", "frame".into()),
            ("milliseconds", milliseconds.into()),
            ("pixels", signature.into()),
        ]));
        Ok::<_, ViewError>(())
    };
    for frame in animation(bytes, format).map_err(refusal)?.into_iter().flatten().skip(1) {
        let frame = frame.map_err(refusal)?;
        let delay = std::time::Duration::from(frame.delay()).as_millis() as u64;
        add(frame.into_buffer().into(), Some(delay), driver)?;
    }
    let pages = if format == ImageFormat::Tiff { later_pages(bytes) } else { Vec::new() };
    // The decoder reads only the page that the header names.
    let mut copy = if pages.is_empty() { Vec::new() } else { bytes.to_vec() };
    for page in pages {
        copy[4..8].copy_from_slice(page);
        add(decoded(&copy, driver)?, None, driver)?;
    }
    Ok(frames)
}
