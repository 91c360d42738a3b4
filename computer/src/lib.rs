//! A private desktop that an agent drives. Nothing here is a stable interface.
//!
//! A [`backend`] starts one process in a sandbox or a container, the [`resident`], which runs the desktop. On the host,
//! a [`Machine`] talks to it and grades what it reads, and a [`Computer`] is the actor that orders a machine's calls.

mod actor;
pub mod backend;
pub mod build;
mod bundle;
mod calibrate;
pub mod driver;
pub mod image;
pub mod keys;
mod link;
mod machine;
pub mod prove;
mod reader_sandbox;
mod replay;
pub mod resident;
mod saved;
pub mod settle;
mod source;
pub mod wire;

pub use actor::{Call, Computer};
pub use bundle::Bundle;
pub use calibrate::calibrate;
pub use deskcap_actors::random_token;
pub use machine::{Container, Graded, Machine, Readiness};
pub use prove::{Proof, prove};
pub use reader_sandbox::readers_unsandboxed;
pub use source::{DEFAULT_DISPLAY, Request, Source, Spec};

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
    let staged = path.with_added_extension("part");
    let _ = std::fs::remove_file(&staged);
    std::fs::write(&staged, content)
        .and_then(|()| std::fs::rename(&staged, path))
        .map_err(|error| Error::io(format!("write {}", deskcap_core::paths::to_text(path)), error))
}
