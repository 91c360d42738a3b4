//! The screen, read through shared memory.

use super::idle::{self, Threads};
use super::session::Session;
use super::x::{X, lost};
use super::{Outlet, proceed};
use crate::image::{Image, changed_area, is_caret};
use crate::wire::{Area, Blobs, Stillness, ToHost, Watch};
use deskcap_core::error::Result;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::ImageFormat;

/// Blue, green, red and one unused.
const PIXEL_BYTES: usize = 4;
const BAND_ROWS: usize = 16;
/// An application that took this long to answer was working, and may draw what it did only afterwards.
const BUSY: Duration = Duration::from_millis(100);
const STILL_INTERVAL: Duration = Duration::from_millis(20);
/// Three frames of a toolkit's clock.
const SETTLE_QUIET: Duration = Duration::from_millis(50);
/// A screen that never settles is taken as it is after so many changes, so much processor time, or so long.
const SETTLE_CHANGES: u32 = 30;
const SETTLE_WORK: Duration = Duration::from_secs(2);
const SETTLE_LIMIT: Duration = Duration::from_secs(15);

pub struct Screen {
    segment: Seg,
    memory: File,
    whole: Area,
    pixels: Vec<u8>,
    /// A connection of its own, on which nothing arrives but the news that something was drawn.
    listener: X,
    damage: u32,
    is_damaged: bool,
}

impl Screen {
    pub fn attach(x: &X, display: &str) -> Result<Self> {
        let listener = X::connect(display)?;
        let damage = listener.connection.generate_id().map_err(lost)?;
        listener.connection.damage_query_version(1, 1).map_err(lost)?.reply().map_err(lost)?;
        listener.connection.damage_create(damage, listener.root, ReportLevel::NON_EMPTY).map_err(lost)?;
        let memory = File::from(rustix::fs::memfd_create("screen", rustix::fs::MemfdFlags::CLOEXEC).map_err(lost)?);
        let whole = Area { x: 0, y: 0, width: x.size.0.into(), height: x.size.1.into() };
        let length = (whole.width * whole.height) as usize * PIXEL_BYTES;
        memory.set_len(length as u64).map_err(lost)?;
        let segment = x.connection.generate_id().map_err(lost)?;
        let attached = x.connection.shm_attach_fd(segment, memory.try_clone().map_err(lost)?, false);
        attached.map_err(lost)?.check().map_err(lost)?;
        Ok(Self { segment, memory, whole, pixels: vec![0; length], listener, damage, is_damaged: true })
    }

    /// Whether anything was drawn since this was last asked, or is within `limit`.
    fn take_damage(&mut self, limit: Duration) -> Result<bool> {
        self.listener.focus()?;
        let is_news = |event: &Event| matches!(event, Event::DamageNotify(_));
        let is_damaged = std::mem::take(&mut self.is_damaged) || self.listener.await_event(limit, is_news)?;
        if is_damaged {
            self.listener.connection.damage_subtract(self.damage, x11rb::NONE, x11rb::NONE).map_err(lost)?;
            self.listener.focus()?;
        }
        Ok(is_damaged)
    }

    fn fill_memory(&self, x: &X) -> Result<()> {
        let (width, height, format) = (x.size.0, x.size.1, ImageFormat::Z_PIXMAP.into());
        let asked = x.connection.shm_get_image(x.root, 0, 0, width, height, u32::MAX, format, self.segment, 0);
        asked.map_err(lost)?.reply().map(drop).map_err(lost)
    }

    fn grab(&mut self, x: &X) -> Result<()> {
        if !self.take_damage(Duration::ZERO)? {
            return Ok(());
        }
        self.fill_memory(x)?;
        self.memory.read_exact_at(&mut self.pixels, 0).map_err(lost)
    }

    /// Waits up to `limit` for something to be drawn, and gives where the screen differs from the grab before. It is
    /// compared band by band, to need no second copy.
    fn grab_change(&mut self, x: &X, limit: Duration) -> Result<Option<Area>> {
        if !self.take_damage(limit)? {
            return Ok(None);
        }
        self.fill_memory(x)?;
        let width = self.whole.width as usize;
        let (mut buffer, mut change) = (vec![0; width * PIXEL_BYTES * BAND_ROWS], None::<Area>);
        for (number, band) in self.pixels.chunks_mut(buffer.len()).enumerate() {
            let start = number * buffer.len();
            let fresh = &mut buffer[..band.len()];
            self.memory.read_exact_at(fresh, start as u64).map_err(lost)?;
            let Some(mut area) = changed_area(band, fresh, width, PIXEL_BYTES) else { continue };
            band.copy_from_slice(fresh);
            area.y += (number * BAND_ROWS) as i32;
            change = Some(change.map_or(area, |above| {
                let (x, right) = (above.x.min(area.x), (above.x + above.width as i32).max(area.x + area.width as i32));
                Area { x, y: above.y, width: (right - x) as u32, height: (area.y - above.y) as u32 + area.height }
            }));
        }
        Ok(change)
    }

    fn png(&self, area: Area) -> Result<Vec<u8>> {
        let mut rgb = vec![0; (area.width * area.height) as usize * 3];
        let rows =
            self.pixels.as_chunks::<PIXEL_BYTES>().0.chunks_exact(self.whole.width as usize).skip(area.y as usize);
        for (to, from) in rgb.as_chunks_mut::<3>().0.chunks_exact_mut(area.width as usize).zip(rows) {
            for (to, [blue, green, red, _]) in to.iter_mut().zip(&from[area.x as usize..]) {
                *to = [*red, *green, *blue];
            }
        }
        Image { width: area.width, height: area.height, rgb }.png()
    }

    pub fn shot(&mut self, x: &X, known: Option<u64>) -> Result<(u64, Blobs)> {
        self.grab(x)?;
        let hash = xxhash_rust::xxh3::xxh3_64(&self.pixels);
        Ok((hash, if known == Some(hash) { Vec::new() } else { vec![self.png(self.whole)?] }))
    }

    /// Returns once the application has handled its input, nothing has work left, and a few frames have brought no
    /// change. On a busy machine that takes longer, and gives the same screen.
    pub fn await_settled(&mut self, x: &X) -> Result<()> {
        let (started, mut changes) = (Instant::now(), 0);
        let left = || SETTLE_LIMIT.saturating_sub(started.elapsed());
        x.catch_up_application(left())?;
        while changes < SETTLE_CHANGES && !left().is_zero() {
            let is_idle = idle::wait(Threads::All, SETTLE_WORK, left())?;
            self.grab(x)?;
            let quiet_until = Instant::now() + SETTLE_QUIET;
            let mut has_changed = false;
            while let Some(wait) = quiet_until.checked_duration_since(Instant::now()).filter(|_| !has_changed) {
                has_changed = self.grab_change(x, wait)?.is_some_and(|change| !is_caret(change));
            }
            if !has_changed
                && (!is_idle
                    || idle::wait(Threads::All, SETTLE_WORK, left())?
                        && self.grab_change(x, Duration::ZERO)?.is_none_or(is_caret))
            {
                break;
            }
            changes += if is_idle { 1 } else { SETTLE_CHANGES / 2 };
        }
        Ok(())
    }

    /// Whether nothing but a caret changed for `quiet`, within `limit`. An application that is still working on its
    /// input is not still, however its window looks.
    pub fn await_still(&mut self, x: &X, quiet: Duration, limit: Duration) -> Result<Stillness> {
        let started = Instant::now();
        let (mut changed_at, mut has_been_busy) = (started, false);
        self.grab(x)?;
        loop {
            proceed()?;
            std::thread::sleep(STILL_INTERVAL);
            let asked_at = Instant::now();
            let has_answered = x.catch_up_application(limit.saturating_sub(started.elapsed()))? != Some(false);
            let was_busy = !has_answered || asked_at.elapsed() > quiet.max(BUSY);
            has_been_busy |= was_busy;
            if self.grab_change(x, Duration::ZERO)?.is_some_and(|change| !is_caret(change)) || was_busy {
                changed_at = Instant::now();
            } else if changed_at.elapsed() >= quiet {
                return Ok(Stillness::Still);
            }
            if started.elapsed() >= limit {
                return Ok(if has_been_busy { Stillness::Busy } else { Stillness::Moving });
            }
        }
    }
}

/// Sends the host what changes on the screen, until it is dropped. It has a connection of its own, so that it goes on
/// during a long call.
pub struct Watcher {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Watcher {
    pub fn start(session: &Session, watch: Watch, outlet: Outlet) -> Result<Self> {
        let x = X::connect(&session.display)?;
        let mut screen = Screen::attach(&x, &session.display)?;
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let interval = Duration::from_millis(watch.interval_ms);
            screen.grab(&x)?;
            outlet.send(&ToHost::Patch(screen.whole), &[screen.png(screen.whole)?]);
            loop {
                let is_last = stopped.recv_timeout(interval).is_ok();
                if let Some(change) = screen.grab_change(&x, Duration::ZERO)? {
                    let area = if watch.whole { screen.whole } else { change };
                    outlet.send(&ToHost::Patch(area), &[screen.png(area)?]);
                }
                if is_last {
                    return Ok(());
                }
            }
        });
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // A thread that has ended needs no telling, and has printed any panic.
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
