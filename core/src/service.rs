//! A server that runs beside the applications, such as a local site.

use crate::error::{Code, Error, Result};
use crate::paths;
use crate::text::is_portable_name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Each service has a folder in this one, which lies at the root of the computer and not in its home. A path that starts
/// with it is otherwise spelled and used as any path from the home.
pub const FOLDER: &str = "@services";
const FIRST_FREE_PORT: u16 = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    /// Its folder is @services/NAME.
    pub name: String,
    /// The port of 127.0.0.1 on which it listens.
    pub port: u16,
    /// It runs in the service's folder. Without one, that folder's pages are served as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// A path, such as /health, that answers with a status below 400 once it is ready. Default: the port is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready: Option<String>,
    /// The files and folders in its folder that are graded like documents. Default: all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<String>,
    /// The archive packages that it needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<String>,
    /// A folder of the host that its folder starts as a copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<PathBuf>,
}

pub fn is_own(path: &str) -> bool {
    paths::is_within(path, FOLDER)
}

/// The folder that `path` is counted from, on a computer with this home.
pub fn root<'a>(home: &'a Path, path: &str) -> &'a Path {
    if is_own(path) { Path::new("/") } else { home }
}

impl Service {
    pub fn folder(&self) -> String {
        paths::join(FOLDER, &self.name)
    }

    pub fn holds_as_state(&self, path: &str) -> bool {
        let rest = paths::below(path, &self.folder());
        rest.is_some_and(|rest| self.state.is_empty() || self.state.iter().any(|own| paths::is_within(rest, own)))
    }

    pub fn check_all(all: &[Self]) -> Result<()> {
        for (at, own) in all.iter().enumerate() {
            let is_path = |path: &String| path.starts_with('/') && path.chars().all(|c| c.is_ascii_graphic());
            let (problem, next_step) = if !is_portable_name(&own.name) {
                ("cannot have that name", "Use lowercase letters, digits and single hyphens.")
            } else if all[..at].iter().any(|other| other.name == own.name || other.port == own.port) {
                ("has the name or the port of another", "Give each its own.")
            } else if own.port < FIRST_FREE_PORT {
                ("cannot listen on that port, as it does not run as root", "Give a port from 1024 up.")
            } else if !own.state.iter().all(|path| paths::is_plain_relative(path)) {
                ("has state that is not in its folder", "Give paths from its folder, with no leading / and no ..")
            } else if !own.ready.iter().all(is_path) {
                ("has a probe that is not a path", "Give `ready` a path such as /health.")
            } else {
                continue;
            };
            return Err(Error::new(Code::InvalidArgument, format!("the service {:?} {problem}", own.name), next_step));
        }
        Ok(())
    }
}
