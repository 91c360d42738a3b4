//! File formats as plugins, the driver that runs them, and the loading of captures and home folders.
//!
//! Nothing here is a stable interface: plugins are written against the `deskcap` crate.

mod decode;
mod driver;
mod formats;
mod limits;
mod seeding;

pub mod capture_folder;
pub mod compare;
pub mod editing;
pub mod files;
pub mod output;
pub mod overlaid;
pub mod recording;
pub mod state;

pub use driver::{Input, no_companions};
pub use formats::dconf::select_groups as select_dconf_groups;
pub use formats::json::parse as parse_json;
pub use formats::office::{BOOKKEEPING, is_bookkeeping, is_bookkeeping_part};
pub use seeding::{merge_dconf, remove_xml_elements};

#[cfg(test)]
mod tests;
