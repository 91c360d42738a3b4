//! One computer as the host sees it: its start, its reset and its end. Every method blocks.

mod files;
mod launching;

pub use files::Graded;
pub use launching::Readiness;

use crate::backend::{self, Backend};
use crate::link::{Link, SharedViewer};
use crate::wire::{Area, Blobs, Exec, Executed, Request, Watch};
use crate::{Call, Source, Spec, build, driver};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::Task;
use deskcap_core::task::commands::Commands;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::time::Duration;

/// What any call may take beyond the time that it asks for.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
/// For starting, for a window, and for moving or walking files.
pub(crate) const LONG_PATIENCE: Duration = Duration::from_secs(180);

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
        let listed = self.exec(Exec::brief(&["cat", deskcap_exporters::image::INSTALLED]))?;
        let versions = listed.stdout.lines().filter_map(|line| line.split_once(' '));
        let installed = versions.map(|(name, version)| (name.to_owned(), version.to_owned())).collect();
        Ok(Some(Container { image: image.to_owned(), installed }))
    }

    /// Has the readers run on fresh computers like this one, which have the application.
    pub fn host(&self, commands: &mut Commands) {
        commands.run_in(self.backend.for_readers());
    }

    /// The task, with its command readers hosted.
    pub(crate) fn hosting<'a>(&self, task: &'a Task) -> Cow<'a, Task> {
        let mut task = Cow::Borrowed(task);
        if !task.commands.readers().is_empty() {
            self.host(&mut task.to_mut().commands);
        }
        task
    }

    pub fn is_container(&self) -> bool {
        self.backend.image().is_some()
    }

    /// A new desktop with the seed in its home, or none at all.
    fn boot(&mut self) -> Result<()> {
        (self.boots, self.launch_fault) = (self.boots + 1, None);
        self.boot_and_seed().inspect_err(|_| drop(self.shut_down()))
    }

    fn boot_and_seed(&mut self) -> Result<()> {
        let files = match &self.spec.source {
            Source::Empty => Vec::new(),
            Source::Application(request) => request.files.clone(),
            Source::Bundle(bundle) => bundle.withheld_files()?,
        };
        self.link = Some(Link::new(self.backend.start(&self.call)?, self.viewer.clone())?);
        self.call.report("starting the desktop");
        self.ask::<()>(Request::Boot(self.spec.display), LONG_PATIENCE).map_err(|error| {
            match error.message.strip_prefix("the computer has ended.") {
                Some(why) => Error::new(error.code, format!("the computer did not start.{why}"), self.backend.advice()),
                None => error,
            }
        })?;
        if let Some(bundle) = self.spec.source.bundle() {
            self.plant(&bundle.manifest.seed, bundle.seed.clone())?;
        }
        self.write(files)?;
        self.watch.map_or(Ok(()), |watch| self.ask(Request::Watch(Some(watch)), PATIENCE))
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
