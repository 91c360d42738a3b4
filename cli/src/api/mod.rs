//! The stable interface for the main job: view, draft, grade, run an episode and prove.

mod bundle;
mod drafting;
mod episode;
mod error;
mod task;
mod viewing;

pub use bundle::{Bundle, Proof};
pub use drafting::{Draft, Drafter};
pub use episode::{Application, Backend, Episode, EpisodeOptions};
pub use error::{Error, Result};
pub use task::{Grade, Task};
pub use viewing::{Diff, diff, view, view_as};
