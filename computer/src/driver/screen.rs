//! Looking at the screen, and making frames of it.

use super::arguments::{Aim, Format, Screenshot, Zoom, invalid, within};
use super::frames::Grid;
use super::tools::Zoomed;
use super::{DisplayFacts, Driver, FrameFacts};
use crate::desktop::Desktop;
use crate::image::Image;
use crate::wire::{Area, Display};
use deskcap_core::error::Result;
use std::sync::Arc;

const LARGEST_ZOOM: u32 = 8;

pub struct Picture {
    pub facts: FrameFacts,
    pub bytes: Arc<Vec<u8>>,
    pub mime_type: &'static str,
}

impl From<Display> for DisplayFacts {
    fn from(Display { width, height, .. }: Display) -> Self {
        Self { width, height, scale: 1.0 }
    }
}

fn whole_screen(display: Display) -> Area {
    Area { x: 0, y: 0, width: display.width.into(), height: display.height.into() }
}

impl Driver {
    pub(super) fn grid(&self, display: Display, aim: &Aim) -> Result<Grid> {
        let frame = self.frames.find(aim.frame_id.as_deref())?;
        Grid::new(frame.map_or(whole_screen(display), |frame| frame.area), aim, self.spaces)
    }

    /// A region of the screen as it is now, as large as fits the screen's own size.
    pub(super) fn zoom(&self, desktop: &mut Desktop, asked: &Zoom) -> Result<(Zoomed, Picture)> {
        let (area, whole) =
            (self.grid(desktop.display, &asked.aim)?.region(asked.region)?, whole_screen(desktop.display));
        let factor = (whole.width / area.width).min(whole.height / area.height).clamp(1, LARGEST_ZOOM);
        let image = Image::from_png(&desktop.screen()?)?.crop(area).enlarged(factor);
        let (width, height, display, captured_at) =
            (image.width, image.height, desktop.display.into(), crate::timestamp());
        let facts = FrameFacts { frame_id: String::new(), width, height, display, parent_frame_id: None, captured_at };
        Ok((Zoomed { width, height, factor }, Picture { facts, bytes: image.png()?.into(), mime_type: "image/png" }))
    }

    /// A new frame: the screen now, or a region of a frame that was taken before.
    pub fn picture(&mut self, desktop: &mut Desktop, asked: &Screenshot) -> Result<Picture> {
        let quality = match (asked.format.unwrap_or_default(), asked.quality) {
            (Format::Jpeg, quality) => Some(within("quality", quality.unwrap_or(80), 1..=95)?),
            (Format::Png, None) => None,
            (Format::Png, Some(_)) => return Err(invalid("a PNG has no quality", "Leave it out, or ask for jpeg.")),
        };
        let stored = self.frames.find(asked.aim.frame_id.as_deref())?.cloned();
        let region = asked.region.map(|region| self.grid(desktop.display, &asked.aim)?.region(region)).transpose()?;
        let (mut frame, mut parent_frame_id) = match stored.filter(|_| region.is_some()) {
            Some(stored) => (stored, None),
            None => {
                let (png, whole) = (desktop.screen()?, whole_screen(desktop.display));
                (self.frames.add(whole, png, crate::timestamp()), None)
            }
        };
        if let Some(area) = region {
            parent_frame_id = Some(frame.id);
            frame = self.frames.add(area, frame.png, frame.captured_at);
        }
        let cropped = || Image::from_png(&frame.png).map(|image| image.crop(frame.area));
        let (bytes, mime_type) = match (quality, region) {
            (Some(quality), _) => (Arc::new(cropped()?.jpeg(quality)?), "image/jpeg"),
            (None, Some(_)) => (Arc::new(cropped()?.png()?), "image/png"),
            (None, None) => (frame.png.clone(), "image/png"),
        };
        let Area { width, height, .. } = frame.area;
        let (frame_id, captured_at, display) = (frame.id, frame.captured_at, desktop.display.into());
        Ok(Picture {
            facts: FrameFacts { frame_id, width, height, display, parent_frame_id, captured_at },
            bytes,
            mime_type,
        })
    }
}
