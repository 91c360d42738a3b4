//! The view that the formats with layers share.

use super::{pixels, record, rounded};
use crate::limits;
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::{Element, Value};
use image::DynamicImage;

/// Groups inside each other.
pub const MOST_GROUPS: usize = 64;

#[derive(Default)]
pub struct Layer {
    pub name: String,
    pub is_hidden: bool,
    /// From 0 to 1.
    pub opacity: f64,
    pub mode: String,
    pub offset: [i64; 2],
    pub picture: Option<DynamicImage>,
    pub mask: Option<DynamicImage>,
    /// What only its format has.
    pub format: Vec<(String, Value)>,
    pub members: Vec<Value>,
}

impl Layer {
    pub fn finish(self) -> Value {
        let size = |of: fn(&DynamicImage) -> u32| Value::from(self.picture.as_ref().map(|own| u64::from(of(own))));
        let [width, height] = [size(DynamicImage::width), size(DynamicImage::height)];
        let mask = self.mask.map(|own| record([("type", "mask".into()), ("pixels", pixels::signature(own).0.into())]));
        record([
            ("type", "layer".into()),
            ("name", self.name.into()),
            ("hidden", self.is_hidden.then_some(true).into()),
            ("opacity", rounded(100.0 * self.opacity, 0)),
            ("mode", self.mode.into()),
            ("x", self.offset[0].into()),
            ("y", self.offset[1].into()),
            ("width", width),
            ("height", height),
            ("format", Value::object(self.format)),
            ("pixels", self.picture.map(|own| pixels::signature(own).0).into()),
            ("masks", Value::array(mask)),
            ("layers", Value::array(self.members)),
        ])
    }
}

/// `layers` go from the top down.
pub fn view([width, height]: [u64; 2], format: Vec<(String, Value)>, layers: Vec<Value>) -> Value {
    record([
        ("type", "layers".into()),
        ("width", width.into()),
        ("height", height.into()),
        ("format", Value::object(format)),
        ("layers", Value::array(layers)),
    ])
}

/// The pixels that the layers of one file may still have.
pub struct Allowance(u64);

impl Allowance {
    pub fn new() -> Self {
        Self(limits::ALL_PIXELS)
    }

    pub fn take(&mut self, width: u32, height: u32) -> Result<(), ViewError> {
        pixels::check_size(width, height)?;
        let left = self.0.checked_sub((u64::from(width) * u64::from(height)).max(100_000));
        self.0 = left.ok_or_else(|| {
            ViewError::TooLarge(format!(
                "its layers or frames have more than the limit of {} million pixels",
                limits::ALL_PIXELS / 1_000_000
            ))
        })?;
        Ok(())
    }
}

/// The root of the XML entry `name` in the view of a zip, if that has the `mimetype`.
pub fn index<'a>(zip: Option<&'a Value>, mimetype: &str, name: &str) -> Option<Element<'a>> {
    let view = |name: &str| {
        Some(
            zip?.field("entries")
                .items()
                .iter()
                .find(|entry| entry.field("name").as_str() == Some(name))?
                .field("view"),
        )
    };
    (view("mimetype")?.field("lines").items().first()?.as_str()? == mimetype).then_some(())?;
    view(name)?.field("root").as_element()
}

pub fn member(zip: &[u8], name: &str, driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(zip)).map_err(ViewError::damaged)?;
    driver.unpack(
        &mut archive
            .by_name(name)
            .map_err(|error| ViewError::Damaged(format!("its part {name} cannot be read: {error}")))?,
    )
}

pub fn number(element: Element<'_>, name: &str) -> Option<f64> {
    element.attribute(name)?.parse().ok()
}
