//! What each tool takes, and its limits. The doc comments are what an agent reads.

use deskcap_core::demonstration::{Button, Direction};
use deskcap_core::episode::Status;
use deskcap_core::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::ops::RangeInclusive;

pub const MAX_CLICK_COUNT: u8 = 3;
pub const MAX_DRAG_POINTS: usize = 10_000;
pub const MAX_DURATION_MS: u32 = 60_000;
pub const MAX_SCROLL_AMOUNT: u16 = 1000;
pub const MAX_TEXT_LENGTH: usize = 100_000;
pub const MAX_CHORD_KEYS: usize = 8;
pub const MAX_KEY_REPEAT: u16 = 1000;
pub const MAX_WAIT_MS: u32 = 300_000;
pub const MAX_TREE_NODES: usize = 20_000;
pub const MAX_NORM_SCALE: u32 = 1_000_000;

pub fn invalid(message: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message, next_step.into())
}

/// `value`, if it is in `range`.
pub fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let next_step = format!("Keep it from {} to {}.", range.start(), range.end());
    Err(invalid(format!("{name} cannot be {value}"), next_step))
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    #[default]
    Frame,
    Norm,
}

/// How the points of a call are read.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Aim {
    /// The frame that the points are in. Default: the latest.
    pub frame_id: Option<String>,
    /// `frame` is its pixels, and `norm` a grid from 0 to norm_scale over it.
    pub space: Option<Space>,
    /// Default: 1000.
    pub norm_scale: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Png,
    Jpeg,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// [x0, y0, x1, y1], end exclusive. It crops a frame that was already taken, and is a frame itself.
    pub region: Option<[f64; 4]>,
    /// Default: png.
    pub format: Option<Format>,
    /// For jpeg, from 1 to 95. Default: 80.
    pub quality: Option<u8>,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Click {
    pub x: f64,
    pub y: f64,
    /// Default: left.
    #[schemars(extend("type" = "string", "enum" = ["left", "middle", "right"]), with = "Option<String>")]
    pub button: Option<Button>,
    /// 2 is a double click. Default: 1.
    pub count: Option<u8>,
    /// Keys to hold meanwhile: Shift, Control, Alt or Meta.
    pub modifiers: Option<Vec<String>>,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Move {
    pub x: f64,
    pub y: f64,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Drag {
    /// Two or more [x, y] points. The button goes down at the first and up at the last.
    pub path: Vec<[f64; 2]>,
    /// Default: left.
    #[schemars(extend("type" = "string", "enum" = ["left", "middle", "right"]), with = "Option<String>")]
    pub button: Option<Button>,
    /// Default: 500.
    pub duration_ms: Option<u32>,
    /// Keys to hold meanwhile: Shift, Control, Alt or Meta.
    pub modifiers: Option<Vec<String>>,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    #[schemars(extend("enum" = ["up", "down", "left", "right"]), with = "String")]
    pub direction: Direction,
    pub x: f64,
    pub y: f64,
    /// Notches of the wheel. Default: 3.
    pub amount: Option<u16>,
    /// Keys to hold meanwhile: Shift, Control, Alt or Meta.
    pub modifiers: Option<Vec<String>>,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Type {
    /// Any Unicode text. A newline presses Enter, and a tab Tab.
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Key {
    /// One chord, pressed in order and released in reverse, such as ["Control", "s"].
    pub keys: Vec<String>,
    /// Default: 1.
    pub repeat: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
pub struct HalfClick {
    /// Default: where the pointer is.
    pub x: Option<f64>,
    pub y: Option<f64>,
    /// Default: left.
    #[schemars(extend("type" = "string", "enum" = ["left", "middle", "right"]), with = "Option<String>")]
    pub button: Option<Button>,
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct HalfKey {
    pub keys: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct HoldKey {
    /// One chord. After half a second, its last key repeats 40 times a second.
    pub keys: Vec<String>,
    pub duration_ms: u32,
}

#[derive(Deserialize, JsonSchema)]
pub struct Zoom {
    /// [x0, y0, x1, y1], end exclusive.
    pub region: [f64; 4],
    #[serde(flatten)]
    pub aim: Aim,
}

#[derive(Deserialize, JsonSchema)]
pub struct Finishing {
    /// `infeasible` if the task cannot be done. Default: done.
    #[schemars(extend("type" = "string", "enum" = ["done", "infeasible"]), with = "Option<String>")]
    pub status: Option<Status>,
    /// If the task asks a question: the answer alone, such as 42, with a semicolon between the items of a list.
    #[schemars(with = "Option<String>")]
    pub answer: Option<serde_json::Value>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    /// Default: 1000.
    pub ms: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct WaitStable {
    /// How long the screen must not change. Default: 300.
    pub quiet_ms: Option<u32>,
    /// When to give up, and answer `stable: false`. Default: 10000.
    pub timeout_ms: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Windows {}

#[derive(Deserialize, JsonSchema)]
pub struct AccessibilityTree {
    /// Default: 500.
    pub max_nodes: Option<usize>,
}

/// The arguments of an action that can be followed by a screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct Then<T> {
    #[serde(flatten)]
    pub own: T,
    /// Also return a screenshot. After an input, it is taken once the application has nothing left to do.
    pub screenshot: Option<bool>,
}
