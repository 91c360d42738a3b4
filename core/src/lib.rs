//! The rules of deskcap, with no I/O: the capture record, views, pointers, diffs, roles, checks and drafting.
//!
//! [`reader`], [`likeness`], [`nature`] and [`value`] are the stable interface, for format plugins. The hidden modules serve deskcap's other
//! crates and may change in any release.

pub mod likeness;
pub mod nature;
pub mod reader;
pub mod value;

#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod demonstration;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod draft;
#[doc(hidden)]
pub mod episode;
pub mod error;
#[doc(hidden)]
pub mod files;
mod fingerprint;
#[doc(hidden)]
pub mod fold;
#[doc(hidden)]
pub mod form;
#[doc(hidden)]
pub mod format_version;
#[doc(hidden)]
pub mod office;
#[doc(hidden)]
pub mod outline;
mod pairing;
#[doc(hidden)]
pub mod paths;
#[doc(hidden)]
pub mod phrase;
#[doc(hidden)]
pub mod pointer;
#[doc(hidden)]
pub mod roles;
#[doc(hidden)]
pub mod schema;
pub mod service;
#[doc(hidden)]
pub mod stored;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod task;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod transient;

#[doc(hidden)]
pub use inventory;
#[doc(hidden)]
pub use reader::reading;
pub use reading::Reading;
