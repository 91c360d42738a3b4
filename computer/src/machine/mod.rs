//! One computer as the host sees it: its start, its reset and its end. Every method blocks.

mod files;

pub use files::Graded;

use crate::backend::{self, Backend};
use crate::link::{Link, SharedViewer};
use crate::wire::{Area, Blobs, Exec, Executed, Request, Shown, Watch};
use crate::{Call, Source, Spec, build, driver};
use deskcap_core::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::Duration;

/// What any call may take beyond the time that it asks for.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
/// For starting, for a window, and for moving or walking files.
pub(crate) const LONG_PATIENCE: Duration = Duration::from_secs(180);
const LAST_LINES: usize = 20;

pub struct Machine {
    pub spec: Spec,
    /// The call in hand.
    pub call: Call,
    pub driver: driver::State,
    pub(crate) build: build::State,
    backend: Box<dyn Backend>,
    link: Option<Link>,
    viewer: SharedViewer,
    watch: Option<Watch>,
    /// Why the last launch did not come to a window.
    launch_fault: Option<Error>,
    /// How many desktops it has had.
    pub boots: u64,
    /// As of the last launch.
    pub readiness: Readiness,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Readiness {
    /// Whether the application's main window is open. A splash screen or a dialog is not one.
    pub ready: bool,
    pub detail: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Container {
    pub image: String,
    /// The version of each package that was asked for, or the digest of an AppImage or a tarball.
    pub installed: std::collections::BTreeMap<String, String>,
}

impl Machine {
    pub fn start(spec: Spec, call: Call) -> Result<Self> {
        spec.check()?;
        let mut machine = Self {
            backend: backend::choose(&spec, &call)?,
            driver: driver::State::default(),
            build: build::State::default(),
            link: None,
            viewer: SharedViewer::default(),
            watch: None,
            launch_fault: None,
            boots: 0,
            readiness: Readiness::unlaunched(),
            spec,
            call,
        };
        machine.boot()?;
        match machine.spec.source.launch().filter(|_| machine.spec.source.is_for_capture()) {
            Some(later) => machine.ask(Request::Find(later), PATIENCE)?,
            None => machine.launch()?,
        }
        Ok(machine)
    }

    pub fn backend(&self) -> &'static str {
        self.backend.name()
    }

    /// The image of a computer that is a container, and what is installed in it.
    pub fn container(&self) -> Result<Option<Container>> {
        let Some(image) = self.backend.image() else { return Ok(None) };
        let argv = vec!["cat".into(), deskcap_exporters::image::INSTALLED.into()];
        let listed =
            self.exec(Exec { argv, cwd: None, env: Default::default(), timeout_ms: PATIENCE.as_millis() as u64 })?;
        let versions = listed.stdout.lines().filter_map(|line| line.split_once(' '));
        let installed = versions.map(|(name, version)| (name.to_owned(), version.to_owned())).collect();
        Ok(Some(Container { image: image.to_owned(), installed }))
    }

    /// The request whose install ran, with its desktop entry.
    pub(crate) fn own_install(&self) -> Option<(&deskcap_exporters::image::Request, &str)> {
        let Source::Application(request) = &self.spec.source else { return None };
        Some((request.install.as_deref().filter(|_| self.backend.image().is_some())?, &request.desktop_entry))
    }

    /// A new desktop with the seed in its home, or none at all.
    fn boot(&mut self) -> Result<()> {
        (self.boots, self.launch_fault) = (self.boots + 1, None);
        self.boot_and_seed().inspect_err(|_| drop(self.shut_down()))
    }

    fn boot_and_seed(&mut self) -> Result<()> {
        let (seed, files) = match &self.spec.source {
            Source::Empty => (None, Vec::new()),
            Source::Application(request) => (None, request.files.clone()),
            Source::Bundle(bundle) => {
                (Some((crate::json(&bundle.manifest.seed)?, bundle.seed.clone())), bundle.withheld_files()?)
            }
        };
        self.link = Some(Link::new(self.backend.start(&self.call)?, self.viewer.clone())?);
        self.call.report("starting the desktop");
        self.ask::<()>(Request::Boot(self.spec.display), LONG_PATIENCE).map_err(|error| {
            match error.message.strip_prefix("the computer has ended.") {
                Some(why) => Error::new(error.code, format!("the computer did not start.{why}"), self.backend.advice()),
                None => error,
            }
        })?;
        if let Some((seed, contents)) = seed {
            self.exchange::<()>(Request::Plant(seed), contents, LONG_PATIENCE)?;
        }
        self.write(files)?;
        self.watch.map_or(Ok(()), |watch| self.ask(Request::Watch(Some(watch)), PATIENCE))
    }

    /// Launches the application, and waits for its window.
    pub fn launch(&mut self) -> Result<()> {
        let Some(launch) = self.spec.source.launch() else {
            self.readiness = Readiness { ready: true, detail: "the desktop is up, with no application".into() };
            return Ok(());
        };
        let launched = self.ask::<()>(Request::Launch(launch), PATIENCE).and_then(|()| self.await_window());
        self.launch_fault = launched.clone().err();
        launched
    }

    /// Ends the launched application, and leaves the desktop.
    pub fn quit(&self) -> Result<()> {
        self.ask(Request::Quit, LONG_PATIENCE)
    }

    pub(crate) fn await_window(&mut self) -> Result<()> {
        let name = self.spec.source.name().to_owned();
        self.call.report(&format!("waiting for the window of {name}"));
        let failed = |what: String, stderr: &str| {
            let lines: Vec<&str> = stderr.lines().collect();
            let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
            let said =
                if last.is_empty() { ", and printed nothing".into() } else { format!(". Its last lines:\n{last}") };
            let next_step = "Mend what it says. One that needs OpenGL wants the gl option, and Electron --no-sandbox.";
            Err(Error::new(Code::LaunchFailed, format!("{name} {what}{said}"), next_step))
        };
        match self.shown(LONG_PATIENCE)? {
            Shown::Exited { status, stderr } => match (status.code, status.signal) {
                (Some(code), _) => failed(format!("exited at launch with status {code}"), &stderr),
                (_, Some(signal)) => failed(format!("was ended at launch by signal {signal}"), &stderr),
                _ => failed("exited at launch".into(), &stderr),
            },
            Shown::Nothing { stderr } => failed(format!("showed no window in {} s", LONG_PATIENCE.as_secs()), &stderr),
            shown => {
                self.readiness = shown.into();
                Ok(())
            }
        }
    }

    fn shown(&self, limit: Duration) -> Result<Shown> {
        let (class, timeout_ms) = (self.spec.source.window_class(), limit.as_millis() as u64);
        self.ask(Request::AwaitWindow { class, timeout_ms }, limit + PATIENCE)
    }

    /// Whether the application's main window is open now.
    pub fn look_ready(&self) -> Result<Readiness> {
        let shown = self.shown(Duration::ZERO)?;
        Ok(if matches!(self.spec.source, Source::Empty) { self.readiness.clone() } else { shown.into() })
    }

    /// Ends the desktop and all that runs on it, and starts another from the seed. Nothing can carry over: no file,
    /// setting, process, key or clipboard.
    pub fn reset(&mut self, launch: bool) -> Result<()> {
        if self.spec.source.is_for_capture() {
            let message = "a computer that was started from a request has no seed to go back to";
            return Err(Error::new(Code::Unsupported, message, "Close it and start another."));
        }
        let mut ending = self.link.take_if(|_| self.backend.can_overlap());
        ending.iter_mut().for_each(Link::hang_up);
        self.shut_down()?;
        self.driver.forget_frames();
        self.readiness = Readiness::unlaunched();
        self.boot()?;
        if launch { self.launch() } else { Ok(()) }
    }

    pub(crate) fn shut_down(&mut self) -> Result<()> {
        self.link = None;
        self.backend.clean_up()
    }

    /// Has `viewer` called with what changes on the screen, from another thread, also during calls and after a reset.
    pub fn watch(&mut self, watch: Watch, viewer: impl FnMut(Area, Vec<u8>) + Send + 'static) -> Result<()> {
        *self.viewer.lock() = Some(Box::new(viewer));
        self.watch = Some(watch);
        self.ask(Request::Watch(self.watch), PATIENCE)
    }

    pub fn stop_watching(&mut self) -> Result<()> {
        self.watch = None;
        let stopped = self.ask(Request::Watch(None), PATIENCE);
        *self.viewer.lock() = None;
        stopped
    }

    pub fn exec(&self, exec: Exec) -> Result<Executed> {
        let limit = Duration::from_millis(exec.timeout_ms) + PATIENCE;
        self.ask(Request::Exec(exec), limit)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&self, request: Request, limit: Duration) -> Result<T> {
        Ok(self.exchange(request, Vec::new(), limit)?.0)
    }

    pub(crate) fn exchange<T: DeserializeOwned>(
        &self,
        request: Request,
        blobs: Blobs,
        limit: Duration,
    ) -> Result<(T, Blobs)> {
        let down =
            || Error::new(Code::DeviceUnavailable, "the computer's last reset did not finish", "Reset it again.");
        self.link.as_ref().ok_or_else(down)?.call(request, blobs, limit, &self.call)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = self.shut_down();
    }
}

impl Readiness {
    fn unlaunched() -> Self {
        Self { ready: false, detail: "the application is not launched".into() }
    }
}

impl From<Shown> for Readiness {
    fn from(shown: Shown) -> Self {
        let detail = match &shown {
            Shown::Main => "the application's main window is open".to_owned(),
            Shown::Dialog(title) => format!("only {title:?} is open, which is a dialog or has another window class"),
            Shown::Nothing { .. } | Shown::Exited { .. } => "the application has no window open".to_owned(),
        };
        Self { ready: matches!(shown, Shown::Main), detail }
    }
}
