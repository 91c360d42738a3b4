//! An episode: a desktop with its seed and its application, which can be driven, reset and graded.

mod grading;
mod launching;

pub use grading::Graded;
pub use launching::Readiness;

use crate::desktop::{Desktop, TIMEOUT};
use crate::driver::arguments::{Screenshot, invalid};
use crate::driver::{Driver, Object, Outcome, Reply};
use crate::wire::{Furnishing, Request, Tree};
use crate::{Call, Source, Spec, backend, keys};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths;
use deskcap_core::text::list_some;
use deskcap_exporters::Rehearsal;
use serde_json::Value;
use std::sync::Arc;

const TREE_NODES: usize = 2000;

/// What came of one step of a rollout.
pub struct Stepped {
    /// One for each action that was done.
    pub replies: Vec<Reply>,
    /// Why the next was not. That is the agent's mistake, and no fault.
    pub refusal: Option<Error>,
}

pub struct Observation {
    pub png: Arc<Vec<u8>>,
    pub size: [u16; 2],
    pub tree: Option<Tree>,
}

pub struct Episode {
    pub spec: Spec,
    pub desktop: Desktop,
    pub driver: Driver,
    /// As of the last launch.
    pub readiness: Readiness,
    /// Why there is no application to work in: it was not launched, or did not come to a window.
    launch_fault: Option<String>,
}

impl AsMut<Episode> for Episode {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Episode {
    pub fn start(spec: Spec, call: Call) -> Result<Self> {
        spec.check()?;
        crate::resident::check_hosted()?;
        let desktop = Desktop::new(backend::choose(&spec, &call)?, spec.display, call);
        let mut episode =
            Self { spec, desktop, driver: Driver::default(), readiness: Readiness::unlaunched(), launch_fault: None };
        episode.begin()?;
        match episode.spec.source.launch().filter(|_| episode.spec.source.is_for_capture()) {
            Some(_) => {
                let mut all = episode.spec.source.furnishing().applications.into_iter();
                all.try_for_each(|own| episode.desktop.ask::<()>(Request::Find(own.launch), TIMEOUT))?;
            }
            None => episode.launch()?,
        }
        Ok(episode)
    }

    /// Leaves a new desktop with the seed in its home, or none at all.
    fn begin(&mut self) -> Result<()> {
        self.boot_and_seed().inspect_err(|_| self.desktop.shut_down().or_log("end a desktop that has no seed"))
    }

    fn boot_and_seed(&mut self) -> Result<()> {
        let files = match &self.spec.source {
            Source::Empty => Vec::new(),
            Source::Application(request) => request.files.clone(),
            Source::Bundle(bundle) => bundle.withheld_files()?,
        };
        self.renew()?;
        if let Some(bundle) = self.spec.source.bundle() {
            self.desktop.plant(&bundle.manifest.seed, bundle.seed.clone())?;
        }
        self.desktop.write(files)
    }

    /// Leaves a new desktop with an empty home.
    pub(crate) fn renew(&mut self) -> Result<()> {
        self.driver.forget_frames();
        let is_due = self.spec.source.launch().is_some() && !self.spec.source.is_for_capture();
        (self.readiness, self.launch_fault) =
            (Readiness::unlaunched(), is_due.then(|| "the application was never launched".into()));
        self.desktop.boot(self.spec.limits, !self.spec.source.furnishing().services.is_empty())
    }

    /// Lays a capture's seed in an empty home, and launches the application as a bundle of it would.
    pub(crate) fn rehearse(&mut self, rehearsal: &Rehearsal) -> Result<()> {
        self.desktop.plant(&rehearsal.seed, rehearsal.contents.clone())?;
        self.desktop.write(rehearsal.withheld.clone())?;
        let services = self.spec.source.furnishing().services;
        self.launch_by(Furnishing::shipped(&rehearsal.name, &rehearsal.launch, &rehearsal.also, &services))
    }

    /// Starts again from the seed, on a new desktop.
    pub fn reset(&mut self, launch: bool) -> Result<()> {
        if self.spec.source.is_for_capture() {
            let message = "a computer that was started from a request has no seed to go back to";
            return Err(Error::new(Code::Unsupported, message, "Close it and start another."));
        }
        self.begin()?;
        if launch { self.launch() } else { Ok(()) }
    }

    /// Runs one of an agent's tools.
    pub fn drive(&mut self, tool: &str, arguments: Object) -> Result<Reply> {
        self.driver.drive(&mut self.desktop, tool, arguments)
    }

    fn act_as_spelled(&mut self, mut arguments: Object) -> Result<Reply> {
        let Some(Value::String(name)) = arguments.shift_remove("action") else {
            return Err(invalid("an action has no name", "Give `action`, such as click."));
        };
        keys::translate_arguments(&mut arguments);
        if ["click", "scroll"].contains(&&*name)
            && ["x", "y"].iter().all(|key| arguments.get(*key).is_none_or(Value::is_null))
        {
            let [x, y] = self.desktop.cursor()?;
            arguments.extend([("x".into(), x.into()), ("y".into(), y.into()), ("space".into(), "frame".into())]);
        }
        self.drive(&name, arguments)
    }

    /// Stops at the first action that is refused.
    pub fn step(&mut self, actions: Vec<Object>) -> Result<Stepped> {
        let mut stepped = Stepped { replies: Vec::new(), refusal: None };
        for action in actions {
            match self.act_as_spelled(action) {
                Ok(reply) => stepped.replies.push(reply),
                Err(error) => {
                    self.desktop.call.proceed()?;
                    // An agent can also close the window that it is typing into, or give its application too much to do.
                    if Outcome::of(Some(&error)) != Outcome::Refused && self.fault()?.is_some() {
                        return Err(error);
                    }
                    stepped.refusal = Some(error);
                    break;
                }
            }
        }
        Ok(stepped)
    }

    pub fn observe(&mut self, with_tree: bool) -> Result<Observation> {
        self.desktop.await_settled()?;
        let png = self.driver.picture(&mut self.desktop, &Screenshot::default())?.bytes;
        let (size, tree) = (
            [self.desktop.display.width, self.desktop.display.height],
            with_tree.then(|| self.desktop.tree(TREE_NODES)),
        );
        Ok(Observation { png, size, tree: tree.transpose()? })
    }

    /// Adds files to the environment. A bundle takes them only where a reset would remove them again, and its
    /// application is restarted around the write, since it would not see them otherwise.
    pub fn add(&mut self, files: Vec<(String, Vec<u8>)>) -> Result<()> {
        let Some(bundle) = self.spec.source.bundle() else { return self.desktop.write(files) };
        let owned = &bundle.manifest.owned_paths;
        let is_owned =
            |path: &str| paths::is_plain_relative(path) && owned.iter().any(|own| paths::is_within(path, own));
        if let Some((path, _)) = files.iter().find(|(path, _)| !is_owned(path)) {
            let next_step = format!("Add files only under {}.", list_some(owned));
            return Err(Error::new(Code::InvalidArgument, format!("{path:?} is outside the owned paths"), next_step));
        }
        self.quit()?;
        let written = self.desktop.write(files);
        self.launch().and(written)
    }

    /// The files that are the environment's state, without those that are withheld. With no bundle to name them, they
    /// are all that is not hidden.
    pub fn state_paths(&self) -> Result<Vec<String>> {
        let Some(bundle) = self.spec.source.bundle() else {
            return Ok(self
                .desktop
                .list(&[String::new()])?
                .into_iter()
                .filter(|path| !paths::is_hidden(path))
                .collect());
        };
        let mut found = self.desktop.list(&bundle.manifest.owned_paths)?;
        found.retain(|path| !bundle.manifest.withheld_files.iter().any(|file| file.path == *path));
        Ok(found)
    }
}
