//! Where a computer runs. A backend only starts `deskcap resident` somewhere; everything else is the same on all.

mod here;
mod local;

use crate::source::Source;
use crate::{Call, Spec};
use deskcap_core::error::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// The hidden command that runs inside a computer.
pub const RESIDENT: &str = "resident";

pub trait Backend: Send {
    /// As results name it.
    fn name(&self) -> &'static str;

    /// Starts the resident of a computer on which nothing has run: a reset is one more call of this. The child's stdin
    /// and stdout are the resident's, and closing its stdin must end the computer.
    fn start(&mut self, call: &Call) -> Result<Child>;

    /// Removes what may be left once that child has been reaped.
    fn clean_up(&mut self) -> Result<()> {
        Ok(())
    }

    /// What to try when the resident never answers.
    fn advice(&self) -> String;
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// `local`.
    #[default]
    Auto,
    /// A bubblewrap sandbox that runs the host's own applications.
    Local,
    /// No sandbox of its own, for a container that is the computer.
    #[serde(skip)]
    Here,
}

pub(crate) fn choose(spec: &Spec) -> Result<Box<dyn Backend>> {
    let secret = Source::bundle(&spec.source).map(|bundle| bundle.folder.clone());
    Ok(match spec.backend {
        Choice::Auto | Choice::Local => Box::new(local::Local { secret, sees_packages: spec.source.is_for_capture() }),
        Choice::Here => Box::new(here::Here::claim()?),
    })
}

/// In a group of its own, so that Ctrl-C reaches deskcap alone, which then closes the computer in good order.
fn spawn_piped(command: &mut Command) -> std::io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()
}
