//! The first stage: what differs between the seed and the end. Nothing here says what a change means.

mod edits;
mod files;
mod rows;
mod versions;

pub use edits::*;
pub use files::{FileChange, FileChanges, Happened};
pub use rows::{BULK, RowChanges};
pub use versions::Versions;
