//! Keeping the capture host, and anything secret, out of a bundle.

mod credentials;
mod identity;
mod search;
mod secrets;

pub use credentials::in_store;
pub use identity::{Identity, replace_home};
pub use search::search;
pub use secrets::find_secret;
