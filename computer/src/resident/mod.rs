//! The one deskcap process inside a computer. It runs the desktop and does what its host asks on stdin, and when stdin
//! closes it ends, and everything in the computer with it.
//!
//! It sees only what the application sees, so no path that it is given can lead to a file of the host.

mod accessibility;
mod application;
mod associations;
mod capturing;
mod children;
mod confinement;
mod exec;
mod furnishing;
mod health;
mod home;
mod idle;
mod keyboard;
mod live;
mod panel;
mod pointer;
mod reading;
mod screen;
mod services;
mod session;
mod windows;
mod x;

pub(crate) use children::Tail;
pub use exec::MAX_OUTPUT_BYTES;
pub use live::live_here;

use crate::wire::{self, Blobs, Boot, Pointing, Request, ToHost, ToResident};
use deskcap_core::demonstration::Action;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use parking_lot::Mutex;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// The session's sockets and settings, and deskcap's own working files. The home holds none of them.
const RUNTIME: &str = "/tmp/.desktop";

static CURRENT_CALL: AtomicU64 = AtomicU64::new(1);
static CANCELLED_CALL: AtomicU64 = AtomicU64::new(0);

/// Fails once the host has cancelled the call in hand.
fn proceed() -> Result<()> {
    let is_cancelled = CANCELLED_CALL.load(Ordering::Relaxed) >= CURRENT_CALL.load(Ordering::Relaxed);
    if is_cancelled { Err(crate::cancelled()) } else { Ok(()) }
}

/// Asks `probe` until it gives a value, or `limit` has passed.
fn poll<T>(limit: Duration, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let started = Instant::now();
    loop {
        let found = probe()?;
        if found.is_some() || started.elapsed() >= limit {
            return Ok(found);
        }
        proceed()?;
        // Quick at first, and cheap in a long wait.
        std::thread::sleep((started.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(25)));
    }
}

#[derive(Clone)]
struct Outlet(Arc<Mutex<BufWriter<File>>>);

impl Outlet {
    fn send(&self, message: &ToHost, blobs: &[Vec<u8>]) {
        if wire::write(&mut *self.0.lock(), message, blobs).is_err() {
            children::end_all_and_exit();
        }
    }
}

/// A computer runs this very program once more, which must then become the resident.
static IS_HOSTED: AtomicBool = AtomicBool::new(false);

/// Notes that this program calls [`run`] when it is started as the resident.
pub fn declare_hosted() {
    IS_HOSTED.store(true, Ordering::Relaxed);
}

pub(crate) fn check_hosted() -> Result<()> {
    let refusal =
        || Error::new(Code::Usage, "this program cannot start a sandbox", "Call deskcap::init() first in main.");
    IS_HOSTED.load(Ordering::Relaxed).then_some(()).ok_or_else(refusal)
}

/// Serves the host until it leaves.
pub fn run() -> Result<()> {
    children::adopt()?;
    // Rust's own stdout would look for line ends in every image.
    let stdout = io::stdout().as_fd().try_clone_to_owned().map_err(|error| Error::io("use stdout", error))?;
    let outlet = Outlet(Arc::new(Mutex::new(BufWriter::new(stdout.into()))));
    let (sender, calls) = mpsc::channel();
    // A thread of its own, so that the host's end is noticed even while a call is stuck.
    std::thread::spawn(move || {
        let mut input = BufReader::new(io::stdin());
        while let Ok((message, blobs)) = wire::read(&mut input) {
            match message {
                ToResident::Call(number, request) => drop(sender.send((number, *request, blobs))),
                ToResident::Cancel(number) => CANCELLED_CALL.store(number, Ordering::Relaxed),
            }
        }
        children::end_all_and_exit();
    });
    let mut desktop = None::<Desktop>;
    for (number, request, blobs) in calls {
        CURRENT_CALL.store(number, Ordering::Relaxed);
        let answer = proceed().and_then(|()| match (&mut desktop, request) {
            (None, Request::Boot(asked)) => Desktop::boot(&asked).and_then(|booted| {
                desktop = Some(booted);
                plain(())
            }),
            (None, Request::RunReader(run)) => plain(reading::run(&run, &blobs.concat())),
            (Some(desktop), request) => desktop.answer(request, blobs, &outlet),
            (None, _) => Err(Error::internal("the computer has not booted")),
        });
        let (answer, blobs) = answer.map_or_else(|error| (Err(error), Vec::new()), |(value, blobs)| (Ok(value), blobs));
        outlet.send(&ToHost::Answer(number, answer), &blobs);
    }
    Ok(())
}

type Answer = Result<(serde_json::Value, Blobs)>;

fn with_blobs((value, blobs): (impl Serialize, Blobs)) -> Answer {
    Ok((crate::json(value)?, blobs))
}

fn plain(value: impl Serialize) -> Answer {
    with_blobs((value, Vec::new()))
}

struct Desktop {
    session: session::Session,
    screen: screen::Screen,
    keyboard: keyboard::Keyboard,
    watcher: Option<screen::Watcher>,
    application: Option<application::Application>,
    capture: Option<capturing::Capturing>,
    furnished: furnishing::Furnished,
    /// When each input began and ended.
    inputs: Vec<Instant>,
    pacing: idle::Pacing,
}

impl Desktop {
    fn boot(asked: &Boot) -> Result<Self> {
        health::enforce(asked);
        asked.is_confined.then(confinement::begin).transpose()?;
        let session = session::Session::start(asked.display)?;
        let screen = screen::Screen::attach(&session.x, &session.display)?;
        let (keyboard, watcher, application, capture, furnished, inputs, pacing) = Default::default();
        Ok(Self { session, screen, keyboard, watcher, application, capture, furnished, inputs, pacing })
    }

    fn fault(&self) -> Result<Option<String>> {
        let applications = self
            .application
            .iter()
            .chain(&self.furnished.others)
            .map(|own| ("the application".to_owned(), &own.process));
        let services = self
            .furnished
            .services
            .iter()
            .filter_map(|own| Some((format!("the service {}", own.name), own.process.as_ref()?)));
        let (session, has_terminal) = (&self.session, self.furnished.has_terminal);
        let processes = applications.chain(services).collect();
        health::Examination { x: &session.x, processes, bus: &session.bus_process, inputs: &self.inputs, has_terminal }
            .fault()
    }

    fn answer(&mut self, request: Request, blobs: Blobs, outlet: &Outlet) -> Answer {
        let (session, x) = (&self.session, &self.session.x);
        let no_capture = || Error::new(Code::OutOfOrder, "no capture is under way", "Start a capture first.");
        // These give work that the watch on the last input has not seen.
        if matches!(request, Request::Launch(_) | Request::StartCapture { .. } | Request::Point(_) | Request::Exec(_)) {
            self.pacing = idle::Pacing::default();
        }
        match request {
            Request::Boot(_) | Request::RunReader(_) => Err(Error::internal("the computer has booted already")),
            Request::Plant(seed) => plain(home::plant(seed, blobs)?),
            Request::Write(paths) => plain(home::write(&paths, &blobs)?),
            Request::List(paths) => plain(home::list(&paths)?),
            Request::Digest(paths) => plain(home::digest(&paths)?),
            Request::Names(folder) => plain(home::ask(&folder, Files::names_in)),
            Request::PathsIn(folder) => plain(home::paths_in(&folder)),
            Request::HasFolder(path) => plain(home::ask(&path, Files::has_folder)),
            Request::Exists(path) => plain(home::ask(&path, Files::exists)),
            Request::Read(path) => match home::ask(&path, Files::bytes) {
                Ok(bytes) => with_blobs((Ok::<_, ()>(()), Vec::from_iter(bytes))),
                Err(unread) => plain(Err::<(), _>(unread)),
            },
            Request::Launch(launch) => {
                self.application.take().map(application::Application::quit).transpose()?;
                self.application = Some(application::Application::launch(session, launch)?);
                plain(())
            }
            Request::Find(launch) => plain(application::command_of(launch).map(drop)?),
            Request::Quit => {
                self.application.take().map(application::Application::quit).transpose()?;
                plain(self.furnished.end(&mut self.session)?)
            }
            Request::Furnish(asked) => plain(self.furnished.furnish(&mut self.session, asked)?),
            Request::OpenOthers => plain(self.furnished.open_others(session, &mut self.screen)?),
            Request::AwaitSettled => plain(self.screen.await_settled(x)?),
            Request::AwaitIdle { timeout_ms } => {
                let limit = Duration::from_millis(timeout_ms);
                plain(idle::wait(idle::Threads::All, limit, limit)?)
            }
            Request::Cursor => plain(x.cursor()?),
            Request::Live => plain(live::read(x, &session.bus)?),
            Request::Fault => plain(self.fault()?),
            Request::AwaitWindow { class, timeout_ms } => {
                // A capture begins with no application, so one that is there was launched later.
                let fate = || match (&self.application, &self.capture) {
                    (Some(application), _) => Ok(application.fate()),
                    (None, Some(capture)) => capture.fate(),
                    (None, None) => Ok(application::Fate::default()),
                };
                plain(application::await_window(x, class.as_deref(), Duration::from_millis(timeout_ms), fate)?)
            }
            Request::Screenshot(known) => with_blobs(self.screen.shot(x, known)?),
            Request::Watch(watch) => {
                self.watcher = None;
                self.watcher = watch.map(|watch| screen::Watcher::start(session, watch, outlet.clone())).transpose()?;
                plain(())
            }
            Request::AwaitStill { quiet_ms, timeout_ms } => {
                plain(self.screen.await_still(x, Duration::from_millis(quiet_ms), Duration::from_millis(timeout_ms))?)
            }
            Request::CatchUp { timeout_ms } => {
                plain(x.catch_up_application(Duration::from_millis(timeout_ms)).map(drop)?)
            }
            Request::Act(action) => {
                std::mem::take(&mut self.pacing).before_input()?;
                self.inputs.push(Instant::now());
                let acted = self.act(action);
                self.inputs.push(Instant::now());
                self.pacing = idle::Pacing::from_now();
                plain(acted?)
            }
            Request::Point(pointing) => plain(pointer::point(x, pointing)?),
            Request::Windows => plain(windows::list(x)?),
            Request::Tree { max_nodes } => plain(accessibility::tree(&session.bus, &windows::scene(x)?, max_nodes)?),
            Request::Scene => plain(windows::scene(x)?),
            Request::Control(surface, point) => {
                plain(accessibility::control(&session.bus, &windows::scene(x)?, surface, point)?)
            }
            Request::Exec(exec) => plain(exec::run(session, exec)?),
            Request::StartCapture { desktop_entry, arguments, state_paths, package_file } => {
                self.capture = None;
                let hosting = self.furnished.hosting(session)?;
                self.capture = Some(capturing::Capturing::start(
                    session,
                    &desktop_entry,
                    &arguments,
                    &state_paths,
                    package_file,
                    hosting,
                )?);
                plain(())
            }
            Request::Checkpoint(name) => plain(self.capture.as_mut().ok_or_else(no_capture)?.checkpoint(&name)?),
            Request::CaptureSoFar(known) => with_blobs(self.capture.as_ref().ok_or_else(no_capture)?.files(&known)?),
            Request::StopCapture(known) => {
                let capture = self.capture.as_mut().ok_or_else(no_capture)?;
                with_blobs(capture.stop().and_then(|()| capture.files(&known))?)
            }
        }
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let mut keys = self.keyboard.with(&self.session.x, &mut self.screen);
        let x = &self.session.x;
        match action {
            Action::Type { text } => keys.type_text(&text),
            Action::Key { keys: chord, repeat } => keys.press(&chord, repeat),
            Action::Click { x: left, y, button, count, modifiers } => {
                keys.holding(&modifiers, || pointer::click(x, [left, y], button, count))
            }
            Action::Move { x: left, y } => pointer::point(x, Pointing::Move { x: left, y }),
            Action::ButtonDown { x: left, y, button } | Action::ButtonUp { x: left, y, button } => {
                pointer::point(x, Pointing::Move { x: left, y })?;
                idle::before_input()?;
                pointer::point(x, Pointing::Button { button, down: matches!(action, Action::ButtonDown { .. }) })
            }
            Action::KeyDown { keys: chord } => keys.down(&chord),
            Action::KeyUp { keys: chord } => keys.up(&chord),
            Action::HoldKey { keys: chord, duration_ms } => {
                keys.hold(&chord, Duration::from_millis(duration_ms.into()))
            }
            Action::Finish(_) => Ok(()),
            Action::Drag { path, button, duration_ms, modifiers } => {
                keys.holding(&modifiers, || pointer::drag(x, &path, button, duration_ms))
            }
            Action::Scroll { direction, x: left, y, amount, modifiers } => {
                keys.holding(&modifiers, || pointer::scroll(x, [left, y], direction, amount))
            }
        }
    }
}
