//! What a step was aimed at, so that a replay can find it in another place.

use serde::{Deserialize, Serialize};

/// Left, top, width and height, in pixels of the screen.
pub type Bounds = [i32; 4];

pub fn contains([left, top, width, height]: Bounds, [x, y]: [u16; 2]) -> bool {
    (left..left.saturating_add(width)).contains(&x.into()) && (top..top.saturating_add(height)).contains(&y.into())
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Target {
    /// The window under the pointer. For keys and for a menu, it is the one with the focus.
    pub window: Option<Window>,
    /// The open menus and drop-down lists, from the lowest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub menus: Vec<Bounds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub title: String,
    pub class: String,
    pub is_dialog: bool,
    pub bounds: Bounds,
}

/// As the accessibility tree has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    pub role: String,
    pub name: String,
    pub bounds: Bounds,
}

impl Target {
    /// The texts that came from the application.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.window.iter_mut().map(|own| &mut own.title).chain(self.control.iter_mut().map(|own| &mut own.name))
    }
}
