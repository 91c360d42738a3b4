//! PNG, JPEG, WebP, GIF, TIFF and BMP.

mod frames;
mod options;
mod tags;

use super::{pixels, record};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::Value;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Cursor;

struct Picture;
deskcap_core::register_reader!(Picture);

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    match image::guess_format(bytes).ok()? {
        // Two letters are too common a start, so the zeros of its header must follow.
        ImageFormat::Bmp => Some(ImageFormat::Bmp).filter(|_| bytes.get(6..10) == Some(&[0; 4])),
        own @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Gif | ImageFormat::Tiff) => {
            Some(own)
        }
        _ => None,
    }
}

fn refusal(error: ImageError) -> ViewError {
    match error {
        ImageError::Limits(_) => ViewError::TooLarge(error.to_string()),
        ImageError::Unsupported(_) => ViewError::Unreadable(error.to_string()),
        _ => ViewError::damaged(error),
    }
}

/// The picture, turned as its tags say.
pub fn decoded(bytes: &[u8], driver: &mut dyn Driver) -> Result<DynamicImage, ViewError> {
    let format = format_of(bytes).ok_or_else(|| ViewError::damaged("it is not a picture"))?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(refusal)?;
    pixels::check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    driver.charge(usize::try_from(decoder.total_bytes()).unwrap_or(usize::MAX))?;
    let orientation = decoder.orientation().map_err(refusal)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(refusal)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

impl Reader for Picture {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("picture", "Size, tags and pixels of PNG, JPEG, WebP, GIF, TIFF and BMP").rank(10)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.text.is_none() && format_of(source.bytes).is_some() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let (picture, format) = (decoded(source.bytes, driver)?, format_of(source.bytes));
        let (width, height, color) = (u64::from(picture.width()), u64::from(picture.height()), picture.color());
        let (signature, is_clear) = pixels::signature(picture);
        let exif = tags::exif(source.bytes);
        let frames = format.map(|own| frames::later(source.bytes, own, driver)).transpose()?.unwrap_or_default();
        Ok(record([
            ("type", "picture".into()),
            ("encoding", format.map(|own| own.to_mime_type().trim_start_matches("image/")).into()),
            ("width", width.into()),
            ("height", height.into()),
            ("alpha", is_clear.then_some(true).into()),
            ("bits", u64::from(color.bits_per_pixel() / u16::from(color.channel_count())).into()),
            ("quality", options::quality(source.bytes).into()),
            ("resolution", options::resolution(source.bytes, exif.as_ref()).into()),
            ("format", super::tags(tags::all(source.bytes, exif.as_ref(), driver)?)),
            ("pixels", signature.into()),
            ("frames", Value::array(frames)),
        ]))
    }

    fn packed_texts(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Vec<Vec<u8>>, ViewError> {
        Ok(tags::png_texts(source.bytes, driver)?.into_iter().map(|own| own.1).collect())
    }

    fn rewrite(&self, _: &Source<'_>, _: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Ok(Rewritten::Unchanged)
    }
}
