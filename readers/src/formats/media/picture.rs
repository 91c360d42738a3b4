//! PNG, JPEG, WebP, GIF, TIFF and BMP.

use super::{pixels, record, tags};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::Value;
use exif::{Context, In, Tag};
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Cursor;

/// The EXIF tags that people set or care to keep. The others tell of the camera and the encoding.
const TAGS: [Tag; 7] = [
    Tag::ImageDescription,
    Tag::Artist,
    Tag::Copyright,
    Tag::Make,
    Tag::Model,
    Tag::DateTimeOriginal,
    Tag::UserComment,
];
const MOST_FRAMES: usize = 1_000;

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

/// The keyword and the text of each text chunk of a PNG, and its colour profile.
fn png_texts(bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<(String, Vec<u8>)>, ViewError> {
    let (mut texts, mut rest) = (Vec::new(), bytes.strip_prefix(b"\x89PNG\r\n\x1a\n").unwrap_or_default());
    while let Some((length, chunk)) = rest.split_first_chunk() {
        let Some((chunk, after)) = chunk.split_at_checked(u32::from_be_bytes(*length) as usize + 4) else { break };
        rest = after.get(4..).unwrap_or_default();
        let mut fields = chunk[4..].splitn(2, |byte| *byte == 0);
        let (keyword, body) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        let (is_packed, text) = match (&chunk[..4], body) {
            (b"tEXt", text) => (false, text),
            (b"zTXt" | b"iCCP", [_, text @ ..]) => (true, text),
            (b"iTXt", [flag, _, rest @ ..]) => {
                (*flag == 1, rest.splitn(3, |byte| *byte == 0).last().unwrap_or_default())
            }
            _ => continue,
        };
        let text = if is_packed { driver.unpack(&mut flate2::bufread::ZlibDecoder::new(text))? } else { text.to_vec() };
        texts.push((String::from_utf8_lossy(keyword).into_owned(), text));
    }
    Ok(texts)
}

fn exif_tags(bytes: &[u8]) -> Vec<(String, String)> {
    let Ok(exif) = exif::Reader::new().read_from_container(&mut Cursor::new(bytes)) else { return Vec::new() };
    let fields = exif
        .fields()
        .filter(|own| own.ifd_num == In::PRIMARY && (TAGS.contains(&own.tag) || own.tag.context() == Context::Gps));
    let text = |field: &exif::Field| match &field.value {
        exif::Value::Ascii(lines) => String::from_utf8_lossy(&lines.concat()).into_owned(),
        exif::Value::Undefined(bytes, _) if field.tag == Tag::UserComment => {
            String::from_utf8_lossy(bytes.get(8..).unwrap_or_default()).replace('\0', "")
        }
        _ => field.display_value().to_string(),
    };
    fields.filter(|own| own.tag != Tag::GPSVersionID).map(|field| (field.tag.to_string(), text(field))).collect()
}

/// The frames of an animation after its first.
fn later_frames(bytes: &[u8], driver: &mut dyn Driver) -> Result<Vec<Value>, ViewError> {
    let mut frames = Vec::new();
    for frame in GifDecoder::new(Cursor::new(bytes)).map_err(refusal)?.into_frames().skip(1) {
        let frame = frame.map_err(refusal)?;
        if frames.len() == MOST_FRAMES {
            return Err(ViewError::TooLarge(format!("it has more than the limit of {MOST_FRAMES} frames")));
        }
        driver.charge(frame.buffer().len() / 4)?;
        let delay = std::time::Duration::from(frame.delay()).as_millis() as u64;
        frames.push(record([
            ("type", "frame".into()),
            ("milliseconds", delay.into()),
            ("pixels", pixels::signature(frame.into_buffer().into()).0.into()),
        ]));
    }
    Ok(frames)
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
        let is_written = |keyword: &str| {
            ["Title", "Author", "Description", "Copyright", "Comment", "Disclaimer", "Warning"].contains(&keyword)
        };
        let texts = png_texts(source.bytes, driver)?.into_iter().filter(|own| is_written(&own.0));
        let all = texts
            .map(|(keyword, text)| (keyword, String::from_utf8_lossy(&text).into_owned()))
            .chain(exif_tags(source.bytes));
        let frames = if format == Some(ImageFormat::Gif) { later_frames(source.bytes, driver)? } else { Vec::new() };
        Ok(record([
            ("type", "picture".into()),
            ("encoding", format.map(|own| own.to_mime_type().trim_start_matches("image/")).into()),
            ("width", width.into()),
            ("height", height.into()),
            ("alpha", is_clear.then_some(true).into()),
            ("bits", u64::from(color.bits_per_pixel() / u16::from(color.channel_count())).into()),
            ("format", tags(all.filter(|own| !own.1.starts_with("Created with ")))),
            ("pixels", signature.into()),
            ("frames", Value::array(frames)),
        ]))
    }

    fn packed_texts(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Vec<Vec<u8>>, ViewError> {
        // Some programs keep EXIF in a PNG as lines of hexadecimal digits.
        let unspelled = |(keyword, text): (String, Vec<u8>)| match keyword.starts_with("Raw profile") {
            true => super::pdf::from_hex(text.splitn(4, |byte| *byte == b'\n').last().unwrap_or_default()),
            false => text,
        };
        Ok(png_texts(source.bytes, driver)?.into_iter().map(unspelled).collect())
    }

    fn rewrite(&self, _: &Source<'_>, _: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Ok(Rewritten::Unchanged)
    }
}
