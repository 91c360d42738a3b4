//! A thread that follows the display's windows by their events, so that it misses no brief title.
//! Only this thread talks to the X server, which may hang; whoever waits for it has a deadline.

use super::display::{Display, list_unreadable, no_display};
use deskcap_core::capture::Window;
use deskcap_core::error::{Error, Result};
use parking_lot::{Mutex, MutexGuard};
use rustix::event::{PollFd, PollFlags, poll};
use std::collections::HashMap;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::Notify;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, EventMask};

const CONNECT_DEADLINE: Duration = Duration::from_secs(20);
const CATCH_UP_DEADLINE: Duration = Duration::from_secs(5);
/// A clock or a progress figure in a title would otherwise grow the record without end.
pub const MAX_TITLES: usize = 256;

pub struct Sighting {
    pub window: Window,
    pub first_seen: Instant,
    pub is_open: bool,
    /// Whether a sample has seen it closed. From then on its pid may be another process's.
    pub is_settled: bool,
}

/// Every window that the window manager has listed.
#[derive(Default)]
pub struct Table {
    pub sightings: Vec<Sighting>,
    /// Why the open windows are unknown just now.
    pub fault: Option<Error>,
    /// When the connection ended. It is not made again, since the display's number may by then be another desktop's.
    pub lost: Option<Instant>,
}

pub struct WindowWatch {
    table: Arc<Mutex<Table>>,
    /// Notified when a window is first listed.
    pub opened: Arc<Notify>,
    /// Each request to catch up is answered on the channel that it carries.
    requests: mpsc::SyncSender<mpsc::Sender<()>>,
    /// A byte wakes the thread, and closing it ends the thread.
    bell: UnixStream,
}

impl WindowWatch {
    /// Returns once the windows that are already open are in the table.
    pub fn start() -> Result<Self> {
        let pair = UnixStream::pair().and_then(|(bell, heard)| bell.set_nonblocking(true).map(|()| (bell, heard)));
        let (bell, heard) = pair.map_err(|error| Error::io("make a socket pair", error))?;
        let (requests, asked) = mpsc::sync_channel(1);
        let watch = Self { table: Arc::default(), opened: Arc::default(), requests, bell };
        let (table, opened, (ready, answer)) = (watch.table.clone(), watch.opened.clone(), mpsc::channel());
        std::thread::spawn(move || match Display::connect() {
            Ok(display) => {
                let mut watcher = Watcher { display, table, opened, known: HashMap::new(), manager: None };
                let root_events = EventMask::PROPERTY_CHANGE | EventMask::SUBSTRUCTURE_NOTIFY;
                watcher.display.subscribe(watcher.display.root, root_events);
                watcher.read_list();
                drop(ready.send(Ok(())));
                watcher.follow(&heard, &asked);
            }
            Err(error) => drop(ready.send(Err(error))),
        });
        answer.recv_timeout(CONNECT_DEADLINE).map_err(|_| no_display("the X server does not answer".into()))??;
        Ok(watch)
    }

    /// Waits until the table holds all that has happened so far, and says whether it does.
    pub fn catch_up(&self) -> bool {
        let (done, answer) = mpsc::channel();
        // While the server hangs, an earlier request still waits. This one is then dropped, which answers it at once.
        let _ = self.requests.try_send(done);
        // A full pipe wakes the thread just as well.
        let _ = (&self.bell).write(&[0]);
        answer.recv_timeout(CATCH_UP_DEADLINE).is_ok()
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock()
    }
}

struct Known {
    window: Window,
    /// Its place in the table, once it has been listed.
    sighting: Option<usize>,
}

struct Watcher {
    display: Display,
    table: Arc<Mutex<Table>>,
    opened: Arc<Notify>,
    /// The windows that exist. A destroyed window's id is given out again.
    known: HashMap<u32, Known>,
    manager: Option<u32>,
}

/// However the thread ends, even by a panic, the table says so.
impl Drop for Watcher {
    fn drop(&mut self) {
        let mut table = self.table.lock();
        (table.fault, table.lost) = (Some(list_unreadable("the X server closed the connection")), Some(Instant::now()));
    }
}

impl Watcher {
    fn follow(&mut self, mut bell: &UnixStream, requests: &mpsc::Receiver<mpsc::Sender<()>>) {
        loop {
            if let Ok(done) = requests.try_recv() {
                let Some(()) = self.handle_past_events() else { return };
                // Whoever asked may have stopped waiting.
                let _ = done.send(());
                continue;
            }
            match self.display.connection.poll_for_event() {
                Ok(Some(event)) => self.handle(event),
                Ok(None) => {
                    let server = self.display.connection.stream();
                    let mut waited = [PollFd::new(server, PollFlags::IN), PollFd::new(bell, PollFlags::IN)];
                    let rang = poll(&mut waited, None).is_ok() && !waited[1].revents().is_empty();
                    if rang && matches!(bell.read(&mut [0; 64]), Ok(0)) {
                        return;
                    }
                }
                Err(_) => return,
            }
        }
    }

    /// Handles the events up to now and no further, since a busy window may never let the queue run empty.
    fn handle_past_events(&mut self) -> Option<()> {
        let round_trip = self.display.connection.get_input_focus().ok()?;
        let now = round_trip.sequence_number();
        round_trip.reply().ok()?;
        while let Some((event, sequence)) = self.display.connection.poll_for_event_with_sequence().ok()? {
            self.handle(event);
            if sequence >= now {
                break;
            }
        }
        Some(())
    }

    fn handle(&mut self, event: Event) {
        let atoms = self.display.atoms;
        match event {
            Event::CreateNotify(created) if !created.override_redirect => self.track(created.window),
            Event::DestroyNotify(destroyed) => {
                let sighting = self.known.remove(&destroyed.window).and_then(|known| known.sighting);
                if let Some(at) = sighting {
                    self.table.lock().sightings[at].is_open = false;
                }
                if sighting.is_some() || self.manager == Some(destroyed.window) {
                    self.read_list();
                }
            }
            Event::PropertyNotify(change) => {
                if [atoms._NET_CLIENT_LIST, atoms._NET_SUPPORTED, atoms._NET_SUPPORTING_WM_CHECK].contains(&change.atom)
                {
                    self.read_list();
                } else if [atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()].contains(&change.atom) {
                    self.update(change.window, add_title);
                } else if self.display.describes(change.atom) {
                    self.update(change.window, Display::describe);
                }
            }
            _ => {}
        }
    }

    /// Follows a window from its creation, because it can change its title before the window manager lists it.
    fn track(&mut self, id: u32) {
        if self.known.contains_key(&id) {
            return;
        }
        let mut window = Window { id, ..Window::default() };
        if self.display.subscribe(id, EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY) {
            add_title(&self.display, &mut window);
            if self.display.describe(&mut window).is_some() {
                self.known.insert(id, Known { window, sighting: None });
            }
        }
    }

    fn update(&mut self, id: u32, read: fn(&Display, &mut Window) -> Option<()>) {
        if let Some(known) = self.known.get_mut(&id)
            && read(&self.display, &mut known.window).is_some()
            && let Some(at) = known.sighting
        {
            let recorded = &mut self.table.lock().sightings[at].window;
            *recorded = Window { belongs_to_application: recorded.belongs_to_application, ..known.window.clone() };
        }
    }

    fn read_list(&mut self) {
        self.manager = self.display.manager();
        if let Some(manager) = self.manager {
            self.track(manager);
        }
        let listed = match self.display.clients() {
            Ok(listed) => listed,
            Err(fault) => return self.table.lock().fault = Some(fault),
        };
        for &id in
            listed.iter().filter(|id| self.known.get(id).is_none_or(|k| k.sighting.is_none())).collect::<Vec<_>>()
        {
            self.track(id);
            // The events that say what it is may still be in the queue.
            self.update(id, Display::describe);
            self.update(id, add_title);
        }
        let mut table = self.table.lock();
        table.fault = None;
        table.sightings.iter_mut().for_each(|sighting| sighting.is_open = false);
        for id in listed {
            let Some(known) = self.known.get_mut(&id) else { continue };
            let at = *known.sighting.get_or_insert_with(|| {
                let (window, first_seen) = (known.window.clone(), Instant::now());
                table.sightings.push(Sighting { window, first_seen, is_open: true, is_settled: false });
                self.opened.notify_one();
                table.sightings.len() - 1
            });
            (table.sightings[at].is_open, table.sightings[at].is_settled) = (true, false);
        }
    }
}

/// Past the limit, each new title takes the last place.
fn add_title(display: &Display, window: &mut Window) -> Option<()> {
    let title = display.title(window.id).filter(|title| !window.titles.contains(title))?;
    window.titles.truncate(MAX_TITLES - 1);
    window.titles.push(title);
    Some(())
}
