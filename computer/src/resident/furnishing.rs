//! All that runs around the first application: the services, the panel and the other applications.

use super::application::{Application, command_of};
use super::children::Process;
use super::screen::Screen;
use super::services::Running;
use super::session::Session;
use super::{associations, idle, panel, poll, windows};
use crate::HOME;
use crate::wire::{Declared, Furnishing, Launch};
use deskcap_actors::capture::{Also, Hosting, RUN_TOKEN_VARIABLE, Target, find};
use deskcap_core::error::{Code, Error, Result};
use rustix::process::{Pid, Signal, kill_process};
use std::time::Duration;

const WINDOW_LIMIT: Duration = Duration::from_secs(150);
const END_GRACE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Furnished {
    asked: Furnishing,
    pub services: Vec<Running>,
    pub others: Vec<Application>,
    panel: Option<Process>,
    /// Whether the agent can run any command, and so end or stop any process.
    pub has_terminal: bool,
}

impl Furnished {
    pub fn furnish(&mut self, session: &mut Session, asked: Furnishing) -> Result<()> {
        let entry = |own: &Declared| {
            find(&Target::DesktopEntry(own.desktop_entry.clone()?), &[], HOME, HOME).ok()?.0.desktop_entry
        };
        let entries: Vec<_> = asked.applications.iter().map(entry).collect();
        let known: Vec<_> = entries.iter().flatten().cloned().collect();
        associations::write(&known).map_err(|error| Error::io("set what opens each kind of file", error))?;
        self.has_terminal = known.iter().any(|own| own.is_terminal());
        for service in &asked.services {
            if self.services.iter().all(|own| own.name != service.name) {
                self.services.push(Running::start(service)?);
            }
        }
        if asked.applications.len() > 1 && self.panel.is_none() {
            session.token = Some(crate::random_token::<16>()?);
            let mut buttons = Vec::new();
            for (own, entry) in asked.applications.iter().zip(entries) {
                let (command, folder) = command_of(own.launch.clone())?;
                let name = own.name.clone().or(entry.and_then(|entry| entry.name)).or(own.desktop_entry.clone());
                buttons.push(panel::Button { name: name.unwrap_or_default(), command, folder });
            }
            self.panel = Some(panel::start(session, &buttons)?);
        }
        self.asked = asked;
        Ok(())
    }

    /// `None` if a capture needs to know of nothing but its own application.
    pub fn hosting(&self, session: &Session) -> Result<Option<Hosting>> {
        let also = |own: &Declared| match &own.launch {
            Launch::DesktopEntry { id, arguments } => {
                Some(Also { desktop_entry: id.clone(), arguments: arguments.clone(), open: own.open })
            }
            Launch::Command { .. } => None,
        };
        let (also, services) =
            (Vec::from_iter(self.asked.applications.iter().skip(1).filter_map(also)), self.asked.services.clone());
        let token = session.token.clone().map_or_else(crate::random_token::<16>, Ok)?;
        Ok((!also.is_empty() || !services.is_empty()).then_some(Hosting { token, also, services }))
    }

    /// One after another, so that their windows always lie alike. The first application then comes to the front again.
    pub fn open_others(&mut self, session: &Session, screen: &mut Screen) -> Result<()> {
        let shown = || {
            Ok::<Vec<u32>, Error>(
                windows::list(&session.x)?.iter().filter(|own| own.main && own.visible).map(|own| own.id).collect(),
            )
        };
        let first = shown()?.first().copied();
        for own in self.asked.applications.iter().skip(1).filter(|own| own.open).skip(self.others.len()) {
            screen.await_settled(&session.x)?;
            let (before, application) = (shown()?, Application::launch(session, own.launch.clone())?);
            let has_failed = || application.fate().exit.is_some_and(|status| status.code != Some(0));
            let is_new = |id: &u32| !before.contains(id);
            if poll(WINDOW_LIMIT, || Ok(shown()?.iter().any(is_new).then_some(true).or(has_failed().then_some(false))))?
                != Some(true)
            {
                let message = format!(
                    "{} showed no window: {}",
                    own.desktop_entry.as_deref().unwrap_or_default(),
                    application.fate().stderr
                );
                return Err(Error::new(
                    Code::LaunchFailed,
                    message,
                    "Mend what it says, or do not open it at the start.",
                ));
            }
            self.others.push(application);
        }
        if let Some(first) = first.filter(|_| !self.others.is_empty()) {
            screen.await_settled(&session.x)?;
            session.x.activate(first)?;
        }
        Ok(())
    }

    pub fn end(&mut self, session: &mut Session) -> Result<()> {
        // The panel gives what it starts a session of its own, so only the token tells those apart.
        if let Some(entry) = session.token.take().map(|token| format!("{RUN_TOKEN_VARIABLE}={token}")) {
            let marked = || {
                let is_marked = |folder: &std::path::PathBuf| {
                    std::fs::read(folder.join("environ"))
                        .is_ok_and(|all| all.split(|byte| *byte == 0).any(|own| own == entry.as_bytes()))
                };
                idle::processes()
                    .filter(is_marked)
                    .filter_map(|folder| Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?))
            };
            // Any of them may have exited since it was listed.
            let signal = |signal| marked().filter(|pid| kill_process(*pid, signal).is_ok()).count();
            signal(Signal::TERM);
            let ended = poll(END_GRACE, || Ok(marked().next().is_none().then_some(())));
            signal(Signal::KILL);
            ended?;
        }
        (self.panel, self.others) = (None, Vec::new());
        self.services.retain(|own| !own.end());
        Ok(())
    }
}
