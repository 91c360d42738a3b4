//! Why a variant or a chain is not kept.

use deskcap_core::error::{Code, Error};
use serde::{Deserialize, Serialize};

/// The reason of one that the harness, and not the task, is to blame for.
pub const FAULT: &str = "fault";

#[derive(Clone, Serialize, Deserialize)]
pub struct Dropped {
    #[serde(default)]
    pub name: String,
    pub reason: String,
    pub detail: String,
}

pub type Attempted<T> = std::result::Result<T, Dropped>;

impl Dropped {
    pub(super) fn new(reason: &str, detail: impl Into<String>) -> Self {
        Self { name: String::new(), reason: reason.into(), detail: detail.into() }
    }
}

impl From<Error> for Dropped {
    fn from(error: Error) -> Self {
        let reason = match error.code {
            Code::Diverged => "diverged",
            Code::TaskNotValid | Code::InvalidTask | Code::UnknownChoice => "not_drafted",
            _ => FAULT,
        };
        Self::new(reason, error.message)
    }
}
