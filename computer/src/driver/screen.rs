//! Looking at the screen, and making frames of it.

use super::arguments::{Aim, Format, Screenshot, invalid, within};
use super::frames::Grid;
use super::{DisplayFacts, FrameFacts};
use crate::Machine;
use crate::image::Image;
use crate::machine::PATIENCE;
use crate::wire::{Area, Request, Stillness};
use deskcap_core::error::{Error, Result};
use std::sync::Arc;
use std::time::Duration;

pub struct Picture {
    pub facts: FrameFacts,
    pub bytes: Arc<Vec<u8>>,
    pub mime_type: &'static str,
}

impl Machine {
    /// Whether the screen held still for `quiet`, within `limit`.
    pub fn await_still(&self, quiet: Duration, limit: Duration) -> Result<Stillness> {
        let (quiet_ms, timeout_ms) = (quiet.as_millis() as u64, limit.as_millis() as u64);
        self.ask(Request::AwaitStill { quiet_ms, timeout_ms }, limit + PATIENCE)
    }

    pub fn display(&self) -> DisplayFacts {
        DisplayFacts { width: self.spec.display.width, height: self.spec.display.height, scale: 1.0 }
    }

    fn whole_screen(&self) -> Area {
        Area { x: 0, y: 0, width: self.spec.display.width.into(), height: self.spec.display.height.into() }
    }

    pub(super) fn grid(&self, aim: &Aim) -> Result<Grid> {
        let frame = self.driver.frames.find(aim.frame_id.as_deref())?;
        Grid::new(frame.map_or(self.whole_screen(), |frame| frame.area), aim, self.driver.spaces)
    }

    /// The screen now, as a PNG. An unchanged screen gives the same allocation.
    pub fn screen(&mut self) -> Result<Arc<Vec<u8>>> {
        let known = self.driver.screen.as_ref().map(|(hash, _)| *hash);
        let (hash, mut blobs) = self.exchange(Request::Screenshot(known), Vec::new(), PATIENCE)?;
        if let Some(png) = blobs.pop() {
            self.driver.screen = Some((hash, Arc::new(png)));
        }
        self.driver.screen.as_ref().map(|(_, png)| png.clone()).ok_or_else(|| Error::internal("no screenshot came"))
    }

    /// A new frame: the screen now, or a region of a frame that was taken before.
    pub fn picture(&mut self, asked: &Screenshot) -> Result<Picture> {
        let quality = match (asked.format.unwrap_or_default(), asked.quality) {
            (Format::Jpeg, quality) => Some(within("quality", quality.unwrap_or(80), 1..=95)?),
            (Format::Png, None) => None,
            (Format::Png, Some(_)) => return Err(invalid("a PNG has no quality", "Leave it out, or ask for jpeg.")),
        };
        let stored = self.driver.frames.find(asked.aim.frame_id.as_deref())?.cloned();
        let region = asked.region.map(|region| self.grid(&asked.aim)?.region(region)).transpose()?;
        let (mut frame, mut parent_frame_id) = match stored.filter(|_| region.is_some()) {
            Some(stored) => (stored, None),
            None => {
                let (png, whole) = (self.screen()?, self.whole_screen());
                (self.driver.frames.add(whole, png, crate::timestamp()), None)
            }
        };
        if let Some(area) = region {
            parent_frame_id = Some(frame.id);
            frame = self.driver.frames.add(area, frame.png, frame.captured_at);
        }
        let cropped = || Image::from_png(&frame.png).map(|image| image.crop(frame.area));
        let (bytes, mime_type) = match (quality, region) {
            (Some(quality), _) => (Arc::new(cropped()?.jpeg(quality)?), "image/jpeg"),
            (None, Some(_)) => (Arc::new(cropped()?.png()?), "image/png"),
            (None, None) => (frame.png.clone(), "image/png"),
        };
        let Area { width, height, .. } = frame.area;
        let (frame_id, captured_at, display) = (frame.id, frame.captured_at, self.display());
        Ok(Picture {
            facts: FrameFacts { frame_id, width, height, display, parent_frame_id, captured_at },
            bytes,
            mime_type,
        })
    }
}
