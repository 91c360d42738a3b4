//! What the page and the session say to each other. Both are the same build, so nothing here is promised.

use super::review::Review;
use crate::report::proof::Shown;
use axum::body::Bytes;
use deskcap_computer::authoring::Gesture;
use deskcap_computer::suite::Variation;
use deskcap_core::error::{Error, Result};
use deskcap_core::task::{Revision, Verdict};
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
    /// Steps are counted from 1.
    DeleteStep {
        number: usize,
    },
    RedoFrom {
        number: usize,
    },
    StartOver,
    Attempt {
        purpose: Purpose,
    },
    CancelAttempt,
    KeepTrial {
        is_right: bool,
    },
    Forget {
        folder: String,
    },
    Select {
        task: usize,
    },
    Revise(Revision),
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
    /// For the task that was under review.
    KeepSlots {
        variation: Variation,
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

/// Why the author has gone back to the seed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Right,
    Wrong,
    Try,
    Task,
}

#[derive(Serialize)]
pub struct Way {
    pub folder: String,
    pub is_right: bool,
}

/// The grade of what the author tried by hand.
#[derive(Serialize)]
pub struct Trial {
    pub result: Verdict,
    pub score: Option<f64>,
    pub failures: Vec<String>,
    pub folder: String,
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
    #[serde(rename = "has_end_screen", serialize_with = "is_there")]
    pub end_screen: Option<Arc<Vec<u8>>>,
    /// Counts the demonstrations, so that a browser does not show the last one's screen.
    pub take: usize,
    pub prompt: String,
    pub name: String,
    /// `None` in the first demonstration.
    pub purpose: Option<Purpose>,
    /// The prompt of each task.
    pub tasks: Vec<String>,
    pub current: usize,
    pub ways: Vec<Way>,
    pub trial: Option<Trial>,
    pub review: Option<Review>,
    pub outcome: Option<Outcome>,
}

fn is_there<T, S: serde::Serializer>(value: &Option<T>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bool(value.is_some())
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
    pub proofs: Vec<Shown>,
    /// The name of the task that was under review.
    pub current: String,
    /// Of that task, and the command that makes its variants.
    pub variation: Option<Variation>,
    pub vary_command: String,
    /// Why there is no proof, if there is none.
    pub obstacle: Option<Error>,
    pub notes: Vec<String>,
}
