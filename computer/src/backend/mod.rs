//! Where a computer runs. A backend only starts `deskcap resident` somewhere; everything else is the same on all.

mod docker;
mod here;
mod local;
mod unsandboxed;

use crate::{Call, Choice, Source, Spec};
use deskcap_actors::capture::{Target, find};
use deskcap_core::capture::entry;
use deskcap_core::error::Result;
use deskcap_core::paths::{self, from_text};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// The hidden command that runs inside a computer.
pub const RESIDENT: &str = "resident";
const NOBODY: u32 = 65534;

pub trait Backend: Send + Sync {
    /// As results name it.
    fn name(&self) -> &'static str;

    /// The image in which it installed the application, if it did.
    fn image(&self) -> Option<&str> {
        None
    }

    /// Starts the resident of a computer on which nothing has run: a reset is one more call of this. The child's stdin
    /// and stdout are the resident's, and closing its stdin must end the computer.
    fn start(&mut self, call: &Call) -> Result<Child>;

    /// Removes what may be left once that child has been reaped.
    fn clean_up(&mut self) -> Result<()> {
        Ok(())
    }

    /// A backend with the same programs, for one run of a command reader.
    fn for_reader(&self) -> Box<dyn Backend>;

    /// Whether a computer may start while the one before it is still ending.
    fn can_overlap(&self) -> bool {
        false
    }

    /// What to try when the resident never answers.
    fn advice(&self) -> String;
}

pub(crate) fn choose(spec: &Spec, call: &Call) -> Result<Box<dyn Backend>> {
    let secret = Source::bundle(&spec.source).map(|bundle| bundle.folder.clone());
    Ok(match spec.backend {
        Choice::Docker => Box::new(docker::Docker::prepare(spec, call)?),
        Choice::Auto if must_be_installed(&spec.source) => Box::new(docker::Docker::prepare(spec, call)?),
        Choice::Auto | Choice::Local => Box::new(local::Local { secret, sees_packages: spec.source.is_for_capture() }),
        Choice::Here => Box::new(here::Here::claim()?),
    })
}

pub(crate) fn sandbox() -> Box<dyn Backend> {
    Box::new(local::Local { secret: None, sees_packages: false })
}

pub(crate) fn unsandboxed() -> Box<dyn Backend> {
    Box::new(unsandboxed::Unsandboxed)
}

/// Whether the host lacks the application, and the source says how to install it. A sandbox sees only the system's.
fn must_be_installed(source: &Source) -> bool {
    match source {
        Source::Empty => false,
        Source::Application(request) => {
            let found = find(&Target::DesktopEntry(request.desktop_entry.clone()), &[], "/", "/").ok();
            let entry = found.and_then(|(application, _)| application.desktop_entry);
            request.install.is_some() && !entry.is_some_and(|entry| local::sees(&entry.path))
        }
        Source::Bundle(bundle) => {
            let command = &bundle.manifest.launch.command;
            let Some(program) = command.get(entry::program_index(command)) else { return false };
            let exists = |folder| Path::new(folder).join(from_text(program)).is_file();
            // One that is in the seed comes with it.
            !paths::is_within(program, crate::HOME) && !crate::PATH.split(':').any(exists)
        }
    }
}

/// In a group of its own, so that Ctrl-C reaches deskcap alone, which then closes the computer in good order.
fn spawn_piped(command: &mut Command) -> std::io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()
}
