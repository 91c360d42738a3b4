//! What an episode leaves beside its files: how the agent finished, and what is on the screen.
//!
//! Checks read both as files under [`FOLDER`], so that they travel and are stored as the rest is. A computer answers
//! for these paths itself, whatever its home holds, and no listing has them.

use crate::files::Files;
use crate::paths;
use crate::reader::ViewError;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const FOLDER: &str = ".deskcap";
pub const FINISH_FILE: &str = ".deskcap/finish.json";
pub const LIVE_FILE: &str = ".deskcap/live.json";
pub const FILES: [&str; 2] = [FINISH_FILE, LIVE_FILE];

pub fn is_own(path: &str) -> bool {
    paths::is_within(path, FOLDER)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Done,
    Infeasible,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    #[serde(default)]
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

/// What no file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Live {
    /// The titles of the open windows.
    pub windows: Vec<String>,
    pub clipboard: Option<String>,
    pub widgets: Vec<Widget>,
    pub pages: Vec<Page>,
    /// Whether the accessibility bus was out of reach, so that nothing is known of widgets and pages.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_tree: bool,
}

/// A control that has a text or can be switched on, as the accessibility tree has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Widget {
    pub role: String,
    pub name: String,
    pub text: String,
    /// Checked, pressed or selected.
    pub on: bool,
}

/// A tab of a browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub address: String,
    pub title: String,
    pub in_front: bool,
}

/// One of [`FILES`], if it is there.
pub fn read<T: DeserializeOwned>(files: &dyn Files, path: &str) -> Result<Option<T>, ViewError> {
    let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|error| ViewError::Damaged(error.to_string()));
    files.bytes(path)?.map(parse).transpose()
}

pub fn bytes(content: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(content).unwrap_or_default()
}

impl Finish {
    pub fn infeasible() -> Self {
        Self { status: Status::Infeasible, answer: None }
    }

    pub fn answering(answer: impl Into<String>) -> Self {
        Self { status: Status::Done, answer: Some(answer.into()) }
    }
}
