//! Pictures of the screen: comparing, cropping and encoding them.

use crate::wire::Area;
use deskcap_core::error::{Error, Result};

/// Rows of red, green and blue bytes.
#[derive(Clone, Default, PartialEq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::internal(format!("could not code an image: {error}"))
}

impl Image {
    /// Reads a PNG as [`Image::png`] writes it.
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let limits = png::Limits { bytes: 256 << 20 };
        let mut reader =
            png::Decoder::new_with_limits(std::io::Cursor::new(bytes), limits).read_info().map_err(failed)?;
        let size = reader.output_buffer_size().filter(|size| *size <= limits.bytes);
        let (Some(size), (png::ColorType::Rgb, png::BitDepth::Eight)) = (size, reader.output_color_type()) else {
            return Err(failed("it is not a screenshot in 8-bit RGB"));
        };
        let mut rgb = vec![0; size];
        let frame = reader.next_frame(&mut rgb).map_err(failed)?;
        Ok(Self { width: frame.width, height: frame.height, rgb })
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        // Most rows of a desktop repeat the one above, so trying every filter gains little.
        encoder.set_filter(png::Filter::Up);
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(&self.rgb).and_then(|()| writer.finish()).map_err(failed)?;
        Ok(bytes)
    }

    pub fn jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let encoder = jpeg_encoder::Encoder::new(&mut bytes, quality);
        encoder
            .encode(&self.rgb, self.width as u16, self.height as u16, jpeg_encoder::ColorType::Rgb)
            .map_err(failed)?;
        Ok(bytes)
    }

    /// With each pixel as a square of this side.
    pub fn enlarged(&self, factor: u32) -> Self {
        let widened =
            |row: &[u8]| row.chunks_exact(3).flat_map(|pixel| pixel.repeat(factor as usize)).collect::<Vec<_>>();
        let rgb = self
            .rgb
            .chunks_exact(self.width as usize * 3)
            .flat_map(|row| widened(row).repeat(factor as usize))
            .collect();
        Self { width: self.width * factor, height: self.height * factor, rgb }
    }

    pub fn crop(&self, area: Area) -> Self {
        let (left, top) = ((area.x as u32).min(self.width), (area.y as u32).min(self.height));
        let (width, height) = (area.width.min(self.width - left), area.height.min(self.height - top));
        let rows = self.rgb.chunks_exact(self.width as usize * 3).skip(top as usize).take(height as usize);
        let rows: Vec<&[u8]> = rows.map(|row| &row[left as usize * 3..][..width as usize * 3]).collect();
        Self { width, height, rgb: rows.concat() }
    }
}

/// The smallest area outside which two pictures of one size are equal.
pub fn changed_area(before: &[u8], after: &[u8], width: usize, pixel_bytes: usize) -> Option<Area> {
    let rows = before.chunks_exact(width * pixel_bytes).zip(after.chunks_exact(width * pixel_bytes));
    let (mut left, mut right, mut top, mut bottom) = (usize::MAX, 0, usize::MAX, 0);
    for (y, (old, new)) in rows.enumerate().filter(|(_, (old, new))| old != new) {
        let differs = |(old, new): (&u8, &u8)| old != new;
        left = left.min(old.iter().zip(new).position(differs)? / pixel_bytes);
        right = right.max(old.iter().zip(new).rposition(differs)? / pixel_bytes);
        (top, bottom) = (top.min(y), y);
    }
    (top != usize::MAX).then(|| Area {
        x: left as i32,
        y: top as i32,
        width: (right - left + 1) as u32,
        height: (bottom - top + 1) as u32,
    })
}

/// Whether a change is no more than a text cursor that blinked.
pub fn is_caret(change: Area) -> bool {
    change.width <= 3 && change.height <= 80
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_boxed_and_cropped() {
        let before = Image { width: 5, height: 4, rgb: vec![0; 60] };
        let mut after = before.clone();
        (after.rgb[15 + 3], after.rgb[30 + 11]) = (1, 2);
        let area = changed_area(&before.rgb, &after.rgb, 5, 3).unwrap();
        assert_eq!(area, Area { x: 1, y: 1, width: 3, height: 2 });
        let cropped = Image::from_png(&after.crop(area).png().unwrap()).unwrap();
        assert_eq!((cropped.rgb[0], cropped.rgb[17], cropped.rgb.len()), (1, 2, 18));
        assert_eq!(changed_area(&after.rgb, &after.rgb, 5, 3), None);
    }
}
