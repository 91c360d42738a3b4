//! The screenshots that an agent has seen, and how a point in one leads to a pixel of the screen.

use super::arguments::{Aim, MAX_NORM_SCALE, Space, within};
use crate::wire::Area;
use deskcap_core::error::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::sync::Arc;

const KEPT: usize = 64;

#[derive(Clone)]
pub struct Frame {
    pub id: String,
    /// The part of the screen that it shows.
    pub area: Area,
    /// The whole screen, even for a crop.
    pub png: Arc<Vec<u8>>,
    pub captured_at: String,
}

#[derive(Default)]
pub struct Frames {
    kept: VecDeque<Frame>,
    taken: u64,
}

impl Frames {
    pub fn add(&mut self, area: Area, png: Arc<Vec<u8>>, captured_at: String) -> Frame {
        self.taken += 1;
        let frame = Frame { id: format!("f{}", self.taken), area, png, captured_at };
        self.kept.push_front(frame.clone());
        self.kept.truncate(KEPT);
        frame
    }

    pub fn forget(&mut self) {
        self.kept.clear();
    }

    /// The frame with this id; without one the latest, if there is any.
    pub fn find(&self, id: Option<&str>) -> Result<Option<&Frame>> {
        let Some(id) = id else { return Ok(self.kept.front()) };
        self.kept.iter().find(|frame| frame.id == id).map(Some).ok_or_else(|| {
            let message = format!("{id:?} is not among the last {KEPT} frames since the computer's reset");
            Error::new(Code::StaleFrame, message, "Take a screenshot, and aim at that.")
        })
    }
}

/// What a call's points mean when it does not say.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spaces {
    pub default_space: Space,
    pub default_norm_scale: u32,
}

impl Default for Spaces {
    fn default() -> Self {
        Self { default_space: Space::Frame, default_norm_scale: 1000 }
    }
}

/// A frame's area, and the grid that lies over it in `norm` space.
pub struct Grid {
    area: Area,
    scale: Option<f64>,
}

impl Grid {
    pub fn new(area: Area, aim: &Aim, defaults: Spaces) -> Result<Self> {
        let scale = within("norm_scale", aim.norm_scale.unwrap_or(defaults.default_norm_scale), 1..=MAX_NORM_SCALE)?;
        Ok(Self { area, scale: (aim.space.unwrap_or(defaults.default_space) == Space::Norm).then_some(scale.into()) })
    }

    fn sides(&self) -> [f64; 2] {
        [self.area.width.into(), self.area.height.into()]
    }

    fn pixels(&self, value: f64, axis: usize) -> f64 {
        self.scale.map_or(value, |scale| value * self.sides()[axis] / scale)
    }

    fn outside(&self, what: &[f64]) -> Error {
        let Area { width, height, .. } = self.area;
        let frame = self.scale.map_or(format!("the {width}x{height} frame"), |scale| format!("the grid 0..{scale}"));
        let next_step = "Aim inside it. The latest frame may be a crop: name another with frame_id.";
        Error::new(Code::OutOfBounds, format!("{what:?} does not lie in {frame}"), next_step)
    }

    /// A pixel of the screen. The grid includes its far edge, and a frame's pixels do not.
    pub fn point(&self, point: [f64; 2]) -> Result<[u16; 2]> {
        let along = |axis: usize, origin: i32| {
            let (value, side) = (self.pixels(point[axis], axis), self.sides()[axis]);
            let is_inside = value >= 0.0 && self.scale.map_or(value < side, |scale| point[axis] <= scale);
            is_inside.then(|| origin as u16 + value.min(side - 1.0) as u16).ok_or_else(|| self.outside(&point))
        };
        Ok([along(0, self.area.x)?, along(1, self.area.y)?])
    }

    /// An area of the screen, with every pixel that the region touches.
    pub fn region(&self, region: [f64; 4]) -> Result<Area> {
        let along = |axis: usize, origin: i32| {
            let (start, end) = (self.pixels(region[axis], axis).floor(), self.pixels(region[axis + 2], axis).ceil());
            let is_inside = 0.0 <= start && start < end && end <= self.sides()[axis];
            is_inside.then(|| (origin + start as i32, (end - start) as u32)).ok_or_else(|| self.outside(&region))
        };
        let ((x, width), (y, height)) = (along(0, self.area.x)?, along(1, self.area.y)?);
        Ok(Area { x, y, width, height })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_of_a_crop_lead_back_to_the_screen() {
        let area = Area { x: 100, y: 50, width: 200, height: 100 };
        let grid = |space| Grid::new(area, &Aim { space: Some(space), ..Aim::default() }, Spaces::default()).unwrap();
        assert_eq!(grid(Space::Frame).point([199.9, 0.0]).unwrap(), [299, 50]);
        assert_eq!(grid(Space::Norm).point([1000.0, 500.0]).unwrap(), [299, 100]);
        for point in [[200.0, 0.0], [-0.5, 0.0], [0.0, 1e300]] {
            assert_eq!(grid(Space::Frame).point(point).unwrap_err().code, Code::OutOfBounds);
        }
        let region = grid(Space::Norm).region([502.0, 0.0, 1000.0, 15.0]).unwrap();
        assert_eq!(region, Area { x: 200, y: 50, width: 100, height: 2 });
        assert!(grid(Space::Frame).region([5.0, 5.0, 5.0, 9.0]).is_err());
    }

    #[test]
    fn only_the_last_frames_are_kept() {
        let mut frames = Frames::default();
        (0..=KEPT).for_each(|_| drop(frames.add(Area::default(), Arc::default(), String::new())));
        assert!(frames.find(Some("f1")).is_err() && frames.find(Some("f2")).is_ok());
        assert_eq!(frames.find(None).unwrap().unwrap().id, "f65");
    }
}
