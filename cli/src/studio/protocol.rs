//! What the page and the session say to each other. Both are the same build, so nothing here is promised.

use super::review::Review;
use crate::report::proof::Shown;
use axum::body::Bytes;
use deskcap_computer::authoring::Gesture;
use deskcap_core::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::{broadcast, mpsc, oneshot, watch};

/// A page's end of the session.
#[derive(Clone)]
pub struct Page {
    pub orders: mpsc::Sender<Order>,
    pub view: watch::Receiver<View>,
    /// A left and a top of 16 bits each, then a PNG.
    pub patches: broadcast::Sender<Bytes>,
}

#[derive(Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub enum Order {
    Input(Gesture),
    /// Sends the whole screen again.
    Redraw,
    #[serde(skip)]
    Upload {
        path: String,
        bytes: Vec<u8>,
        done: oneshot::Sender<Result<()>>,
    },
    Remove {
        path: String,
    },
    /// Chooses the file that the application starts with.
    Open {
        path: Option<String>,
    },
    Relaunch,
    MarkSeed,
    Pause,
    Resume,
    MarkEnd {
        even_unsaved: bool,
    },
    StartOver,
    Draft {
        prompt: String,
        name: String,
    },
    Choose {
        id: String,
        pinned: bool,
    },
    Switch {
        id: usize,
        is_on: bool,
    },
    Export {
        harbor: bool,
    },
    /// From the review to the prompt, or from the outcome to the review.
    Back,
    Dismiss,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Setup,
    Record,
    Prompt,
    Review,
    Done,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    #[default]
    None,
    Paused,
    Done,
}

/// All that the page shows.
#[derive(Default, Serialize)]
pub struct View {
    pub phase: Phase,
    pub application: String,
    pub folder: String,
    pub width: u16,
    pub height: u16,
    pub busy: Option<Busy>,
    pub error: Option<Error>,
    /// The home's files, but for hidden ones.
    pub files: Vec<String>,
    pub opened: Option<String>,
    pub has_window: bool,
    pub steps: Vec<String>,
    pub sign_in: SignIn,
    /// Whether the end was asked for with no document changed.
    pub seems_unsaved: bool,
    #[serde(skip)]
    pub end_screen: Option<Arc<Vec<u8>>>,
    /// Counts the demonstrations, so that a browser does not show the last one's screen.
    pub take: usize,
    pub prompt: String,
    pub name: String,
    pub review: Option<Review>,
    pub outcome: Option<Outcome>,
}

#[derive(Serialize)]
pub struct Busy {
    pub title: String,
    pub progress: String,
}

#[derive(Serialize)]
pub struct Outcome {
    pub bundle: String,
    pub report: String,
    /// To run the bundle.
    pub command: String,
    pub proof: Option<Shown>,
    /// Why there is no proof, if there is none.
    pub obstacle: Option<Error>,
    pub notes: Vec<String>,
}
