//! A private desktop that an agent drives. Nothing here is a stable interface.
//!
//! Four layers, each of which knows only those before it:
//!
//! 1. The [`resident`] is the one process of ours inside a sandbox or a container. A backend starts it there.
//! 2. A [`Desktop`] talks to it from the host: start, input, screen and files.
//! 3. An [`Episode`] gives a desktop its seed and its application, and resets and grades it.
//! 4. [`authoring`] records, replays, calibrates, witnesses and proves.
//!
//! A [`Computer`] is the actor that puts the calls on one episode in order.

mod actor;
pub mod authoring;
mod backend;
mod building;
mod bundle;
mod call;
mod desktop;
pub mod driver;
mod episode;
pub mod image;
pub mod keys;
pub mod parallel;
mod reader_sandbox;
pub mod resident;
pub mod settle;
mod spec;
pub mod suite;
pub mod wire;

pub use actor::Computer;
pub use authoring::prove;
pub use backend::{RESIDENT, unenforced_limits};
pub use building::Building;
pub use bundle::Bundle;
pub use call::Call;
pub use deskcap_actors::random_token;
pub use desktop::{Container, Desktop};
pub use episode::{Episode, Graded, Observation, Readiness, Stepped};
pub use reader_sandbox::readers_unsandboxed;
pub use spec::{Also, Choice, DEFAULT_DISPLAY, Limits, Request, Source, Spec};

use deskcap_core::error::{Code, Error, Result};

/// The home on every computer.
pub const HOME: &str = deskcap_exporters::manifest::SEED_HOME;
const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/games:/usr/games";

fn cancelled() -> Error {
    Error::new(Code::Interrupted, "the call was cancelled", "Take a screenshot to see how far it came.")
}

/// Now, as RFC 3339 in UTC.
fn timestamp() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string()
}

/// In milliseconds since 1970.
fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// A result of ours as JSON.
pub fn json(value: impl serde::Serialize) -> Result<serde_json::Value> {
    serde_json::to_value(value).map_err(|error| Error::internal(error.to_string()))
}

/// Writes a JSON file for people to read, by rename, so that it is never seen in part.
pub fn write_json(path: &std::path::Path, value: &impl serde::Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(|error| Error::internal(error.to_string()))?;
    write_whole(path, text + "\n")
}

pub fn write_whole(path: &std::path::Path, content: impl AsRef<[u8]>) -> Result<()> {
    deskcap_readers::output::replace(path, content)
        .map_err(|error| Error::io(format!("write {}", deskcap_core::paths::to_text(path)), error))
}
