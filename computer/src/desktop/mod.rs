//! A desktop as the host sees it: its start and end, its input, its screen and its files. Every method blocks.

mod files;
mod io;
mod link;

pub(crate) use link::Link;

use crate::backend::Backend;
use crate::wire::{Blobs, Boot, Display, Exec, Executed, Request, Watch};
use crate::{Call, Limits};
use deskcap_core::episode::Finish;
use deskcap_core::error::{Code, Error, OrLog, Result};
use link::SharedViewer;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What any call may take beyond the time that it asks for.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(30);
/// For starting, for a window, and for moving or walking files.
pub(crate) const LONG_TIMEOUT: Duration = Duration::from_secs(180);

pub struct Desktop {
    pub display: Display,
    /// The call in hand.
    pub call: Call,
    /// How often it has been started.
    pub boots: u64,
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) last_input: Option<Instant>,
    /// Once it is set, the desktop takes no more input.
    pub finish: Option<Finish>,
    link: Option<Link>,
    viewer: SharedViewer,
    watch: Option<Watch>,
    /// The latest screen and its hash, so that an unchanged one is neither encoded nor kept twice.
    screen: Option<(u64, Arc<Vec<u8>>)>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Container {
    pub image: String,
    /// The version of each package that was asked for, or the digest of an AppImage or a tarball.
    pub installed: std::collections::BTreeMap<String, String>,
}

impl Desktop {
    /// It does not run until [`Self::boot`].
    pub(crate) fn new(backend: Box<dyn Backend>, display: Display, call: Call) -> Self {
        let (last_input, finish, link, viewer, watch, screen) = Default::default();
        Self { display, call, boots: 0, backend, last_input, finish, link, viewer, watch, screen }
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

    pub fn is_container(&self) -> bool {
        self.backend.image().is_some()
    }

    /// Ends all that runs, and starts afresh with an empty home. Nothing can carry over: no file, setting, process, key
    /// or clipboard.
    pub(crate) fn boot(&mut self, limits: Limits, is_confined: bool) -> Result<()> {
        let mut ending = self.link.take_if(|_| self.backend.can_overlap());
        ending.iter_mut().for_each(Link::hang_up);
        self.shut_down()?;
        (self.boots, self.last_input, self.finish) = (self.boots + 1, None, None);
        tracing::debug!(backend = self.backend(), boots = self.boots, "starting a desktop");
        self.link = Some(Link::new(self.backend.start(&self.call)?, self.viewer.clone())?);
        self.call.report("starting the desktop");
        let processes = self.backend.counts_processes_apart().then_some(limits.processes);
        let boot = Boot { display: self.display, is_confined, memory_mb: limits.memory_mb, processes };
        self.ask::<()>(Request::Boot(boot), LONG_TIMEOUT).map_err(|error| {
            match error.message.strip_prefix("the computer has ended.") {
                Some(why) => Error::new(error.code, format!("the computer did not start.{why}"), self.backend.advice()),
                None => error,
            }
        })?;
        self.watch.map_or(Ok(()), |watch| self.ask(Request::Watch(Some(watch)), TIMEOUT))
    }

    pub(crate) fn shut_down(&mut self) -> Result<()> {
        self.link = None;
        self.backend.clean_up()
    }

    pub fn exec(&self, exec: Exec) -> Result<Executed> {
        let limit = Duration::from_millis(exec.timeout_ms) + TIMEOUT;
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

impl Drop for Desktop {
    fn drop(&mut self) {
        self.shut_down().or_log("end a desktop");
    }
}
