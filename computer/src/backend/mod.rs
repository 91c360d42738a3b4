//! Where a computer runs. A backend only starts `deskcap resident` somewhere; everything else is the same on all.

mod docker;
mod here;
mod host_system;
mod local;
mod unsandboxed;

use crate::wire::{Declared, Furnishing, Launch};
use crate::{Call, Choice, Source, Spec};
use deskcap_actors::capture::{Target, find};
use deskcap_core::capture::entry;
use deskcap_core::error::Result;
use deskcap_core::paths::{self, from_text};
use deskcap_exporters::image::PANEL;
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

    /// Whether a limit that the resident sets on its user's processes would count this computer's alone.
    fn counts_processes_apart(&self) -> bool {
        false
    }

    /// Whether a computer may start while the one before it is still ending.
    fn can_overlap(&self) -> bool {
        false
    }

    /// What to try when the resident never answers.
    fn advice(&self) -> String;
}

pub(crate) fn choose(spec: &Spec, call: &Call) -> Result<Box<dyn Backend>> {
    Ok(match spec.backend {
        Choice::Docker => Box::new(docker::Docker::prepare(spec, call)?),
        Choice::Auto if must_be_installed(&spec.source) => Box::new(docker::Docker::prepare(spec, call)?),
        Choice::Auto | Choice::Local => Box::new(local::Local::of(spec)),
        Choice::Here => Box::new(here::Here::claim()?),
    })
}

/// The limits that this choice of backend cannot keep on this host, in sentences.
pub fn unenforced_limits(choice: Choice) -> Vec<&'static str> {
    let (is_local, is_container) = (matches!(choice, Choice::Auto | Choice::Local), choice != Choice::Local);
    [
        (is_container, "A computer that runs in a container has no limit on its disk."),
        (choice == Choice::Here, "The container that deskcap runs in must limit its own processes."),
        (
            is_local && !host_system::can_size_folders(),
            "The sandbox has no limit on its disk, as bubblewrap is older than 0.7.",
        ),
        (
            is_local && !host_system::counts_processes_apart(),
            "The sandbox has no limit on its processes, as Linux is older than 5.14.",
        ),
    ]
    .into_iter()
    .filter_map(|(holds, sentence)| holds.then_some(sentence))
    .collect()
}

pub(crate) fn sandbox() -> Box<dyn Backend> {
    Box::new(local::Local::of(&Spec::of(Source::Empty)))
}

pub(crate) fn unsandboxed() -> Box<dyn Backend> {
    Box::new(unsandboxed::Unsandboxed)
}

/// Whether the host lacks the application, and the source says how to install it. A sandbox sees only the system's.
fn must_be_installed(source: &Source) -> bool {
    // One that is in the seed comes with it.
    let lacks_program = |command: &[String]| {
        command.get(entry::program_index(command)).is_some_and(|program| {
            let exists = |folder| Path::new(folder).join(from_text(program)).is_file();
            let is_seeded = paths::is_within(program, crate::HOME) || program.starts_with("./");
            !is_seeded && !crate::PATH.split(':').any(exists)
        })
    };
    let lacks = |own: &Declared| match &own.launch {
        Launch::Command { command, .. } => lacks_program(command),
        Launch::DesktopEntry { id, .. } => {
            let found = find(&Target::DesktopEntry(id.clone()), &[], "/", "/").ok();
            !found.and_then(|(application, _)| application.desktop_entry).is_some_and(|entry| local::sees(&entry.path))
        }
    };
    let Furnishing { applications, services } = source.furnishing();
    let lacks_panel = applications.len() > 1 && lacks_program(&[PANEL.to_owned()]);
    let can_install = !matches!(source, Source::Application(request) if request.install.is_none());
    can_install
        && (lacks_panel || applications.iter().any(lacks) || services.iter().any(|own| lacks_program(&own.command)))
}

/// In a group of its own, so that Ctrl-C reaches deskcap alone, which then closes the computer in good order.
fn spawn_piped(command: &mut Command) -> std::io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()
}
