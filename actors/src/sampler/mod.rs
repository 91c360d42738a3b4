//! The sampler: it launches the application, follows its processes and windows, and ends it.

mod display;
mod ending;
mod files;
mod launch;
mod processes;
mod windows;

pub use ending::{Ending, end_abandoned};
pub use processes::RUN_TOKEN_VARIABLE;
pub use windows::{MAX_TITLES, WindowWatch};

use crate::fault;
use crate::retry::Restartable;
use crate::supervisor::blocking;
use deskcap_core::capture::{Application, Package, Process, Window};
use deskcap_core::error::{Code, Error, Result};
use files::HeldFiles;
use kameo::Actor;
use kameo::message::{Context, Message};
use launch::Launched;
use parking_lot::Mutex;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Instant;

#[derive(Actor, Clone)]
pub struct Sampler(Arc<Mutex<Watch>>);

impl Restartable for Sampler {
    const NAME: &str = "sampler";
    const COST: &str = "Processes and open files of that time may be missing.";
}

struct Watch {
    windows: WindowWatch,
    application: Application,
    /// The lowercase classes by which a window is the application's.
    classes: Vec<String>,
    launched: Option<Launched>,
    files: HeldFiles,
    blind_samples: usize,
}

/// Fails if the windows are unknown, or one of them is already the application's.
#[derive(Clone)]
pub struct CheckNotRunning;

#[derive(Clone)]
pub struct Launch {
    /// The file that the command's first word names.
    pub launcher: String,
    /// The other applications that are to be started, each with such a file.
    pub further: Vec<(Application, String)>,
    pub token: String,
    /// Open files are noted under these, except in `excluded`.
    pub roots: Vec<String>,
    pub excluded: Vec<String>,
}

/// Looks at the processes and windows once.
pub struct TakeSample {
    /// Whether to list the open files of idle processes too.
    pub is_thorough: bool,
}

pub struct Sample {
    /// The application's first main window, or else its first of any kind.
    pub window: Option<Window>,
    /// Whether the application is known to have no process and no window.
    pub is_gone: bool,
}

/// Answers with all that has been seen so far. Its times count from the given instant.
#[derive(Clone)]
pub struct Observe(pub Instant);

/// Each list only grows, and what is in it keeps its place.
#[derive(Default)]
pub struct Observed {
    pub processes: Vec<Process>,
    pub windows: Vec<Window>,
    pub held: Held,
    pub stderr: String,
    /// The samples at which the open windows were unknown.
    pub blind_samples: usize,
    pub display_lost_ms: Option<u64>,
}

#[derive(Default)]
pub struct Held {
    pub open: BTreeSet<String>,
    pub mapped: BTreeSet<String>,
}

/// Ends what the capture started.
#[derive(Clone)]
pub struct End;

impl Sampler {
    pub fn new(windows: WindowWatch, application: Application, further: &[&Application]) -> Self {
        let all = further.iter().copied().chain([&application]);
        let classes = all.flat_map(Application::window_names).map(|name| name.to_lowercase()).collect();
        let files = HeldFiles::default();
        Self(Arc::new(Mutex::new(Watch { windows, application, classes, launched: None, files, blind_samples: 0 })))
    }

    async fn with<T: Send + 'static>(&self, work: impl FnOnce(&mut Watch) -> T + Send + 'static) -> T {
        let watch = self.0.clone();
        blocking(move || work(&mut watch.lock())).await
    }
}

fn has_class(window: &Window, classes: &[String]) -> bool {
    [&window.class.instance, &window.class.class].iter().any(|name| classes.contains(&name.to_lowercase()))
}

fn not_launched() -> Error {
    Error::internal("the sampler was asked about an application that is not running")
}

impl Watch {
    fn check_not_running(&self) -> Result<()> {
        let is_current = self.windows.catch_up();
        let table = self.windows.table();
        table.fault.clone().map_or(Ok(()), Err)?;
        if !is_current {
            return Err(display::list_unreadable("the X server does not answer"));
        }
        let mut open = table.sightings.iter().filter(|seen| seen.is_open).map(|seen| &seen.window);
        let Some(window) = open.find(|window| has_class(window, &self.classes)) else { return Ok(()) };
        let (name, title) = (self.application.display_name(), window.titles.last().map_or("", String::as_str));
        Err(Error::new(
            Code::AlreadyRunning,
            format!("{name} already has a window open ({title:?}), and a launch could be handed to it"),
            format!("Save your work, close every window of {name}, and capture again."),
        ))
    }

    fn sample(&mut self, is_thorough: bool) -> Result<Sample> {
        let tree = &mut self.launched.as_mut().ok_or_else(not_launched)?.tree;
        let unlisted = |error| Error::io("list the processes in /proc", error);
        let is_current = self.windows.catch_up();
        // A window may have come and gone, with its process, since the last sample.
        let lately_live: HashSet<i32> = tree.live().map(|process| process.pid).collect();
        tree.scan().map_err(unlisted)?;
        if tree.live().next().is_none() {
            tree.scan_all().map_err(unlisted)?;
        }
        fault::point("sampler");
        // A flatpak's windows give the pids of its sandbox.
        let pids_are_ours = !matches!(self.application.package, Package::Flatpak { .. });
        let mut table = self.windows.table();
        for seen in table.sightings.iter_mut().filter(|seen| !seen.is_settled) {
            let pid = seen.window.pid.filter(|_| pids_are_ours);
            let by_class = has_class(&seen.window, &self.classes);
            let by_pid = pid.is_some_and(|pid| tree.is_live(pid) || !seen.is_open && lately_live.contains(&pid));
            seen.window.belongs_to_application |= by_class || by_pid;
            seen.is_settled = !seen.is_open;
            if let Some(pid) = pid.filter(|_| by_class && seen.is_open) {
                tree.follow(pid);
            }
        }
        let is_known = is_current && table.fault.is_none();
        let own = || table.sightings.iter().filter(|seen| seen.window.belongs_to_application);
        // Without a display, the processes alone decide.
        let has_no_window = table.lost.is_some() || is_known && !own().any(|seen| seen.is_open);
        let sample = Sample {
            window: own().map(|seen| &seen.window).min_by_key(|window| !window.is_main()).cloned(),
            is_gone: has_no_window && tree.live().next().is_none(),
        };
        self.blind_samples += usize::from(!is_known);
        drop(table);
        self.files.sample(tree, is_thorough);
        Ok(sample)
    }

    fn observe(&self, started: Instant) -> Result<Observed> {
        let (launched, table) = (self.launched.as_ref().ok_or_else(not_launched)?, self.windows.table());
        let ms = |at: Instant| at.saturating_duration_since(started).as_millis() as u64;
        let windows =
            table.sightings.iter().map(|seen| Window { first_seen_ms: ms(seen.first_seen), ..seen.window.clone() });
        Ok(Observed {
            processes: launched.tree.seen.clone(),
            windows: windows.collect(),
            held: Held { open: self.files.open.clone(), mapped: self.files.mapped.clone() },
            stderr: launched.stderr(),
            blind_samples: self.blind_samples,
            display_lost_ms: table.lost.map(ms),
        })
    }
}

impl Message<CheckNotRunning> for Sampler {
    type Reply = Result<()>;

    async fn handle(&mut self, _: CheckNotRunning, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(|watch| watch.check_not_running()).await
    }
}

impl Message<Launch> for Sampler {
    type Reply = Result<()>;

    async fn handle(&mut self, launch: Launch, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(move |watch| {
            if watch.launched.is_some() {
                return Ok(());
            }
            // The baseline may have taken long enough for someone to start the application.
            watch.check_not_running()?;
            watch.files = HeldFiles::under(&launch.roots, &launch.excluded);
            let mut launched = Launched::start(&watch.application, &launch.launcher, &launch.token)?;
            for (application, launcher) in &launch.further {
                launched.start_beside(application, launcher, &launch.token)?;
            }
            watch.launched = Some(launched);
            Ok(())
        })
        .await
    }
}

impl Message<TakeSample> for Sampler {
    type Reply = Result<Sample>;

    async fn handle(&mut self, sample: TakeSample, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(move |watch| watch.sample(sample.is_thorough)).await
    }
}

impl Message<Observe> for Sampler {
    type Reply = Result<Observed>;

    async fn handle(&mut self, Observe(started): Observe, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(move |watch| watch.observe(started)).await
    }
}

impl Message<End> for Sampler {
    type Reply = Result<Ending>;

    async fn handle(&mut self, _: End, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(|watch| {
            fault::point("sampler-ending");
            watch.launched.as_mut().map(Launched::end).ok_or_else(not_launched)
        })
        .await
    }
}
