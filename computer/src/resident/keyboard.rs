//! The keyboard: any character or key, on whatever keymap is loaded.
//!
//! A symbol that the keymap lacks is lent a spare key. An application reads the keymap when it gets to a key event, not
//! when the key was pressed, so a spare key keeps its symbol until the application has caught up with it.

use super::screen::Screen;
use super::x::{X, lost};
use super::{idle, poll, proceed};
use crate::keys;
use deskcap_core::error::{Code, Error, Result};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, ModMask};

/// Media and laptop keys on every layout, with no modifier among them.
const SPARE: RangeInclusive<u8> = 208..=255;
const SHIFT: u32 = 0xffe1;
/// Keys that are sent before the application is asked to catch up.
const BURST: usize = 32;
const REPEAT_INTERVAL: Duration = Duration::from_millis(25);
const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_TIMEOUT: Duration = Duration::from_millis(400);
const FOCUS_TIMEOUT: Duration = Duration::from_secs(2);
const CATCH_UP_LIMIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Keyboard {
    /// Spare keys that were pressed since the application last caught up.
    in_flight: BTreeSet<u8>,
    /// The keys that were sent down, and not yet up.
    held: BTreeSet<u8>,
}

/// The keyboard for the length of one action.
pub struct Keys<'a> {
    keyboard: &'a mut Keyboard,
    x: &'a X,
    screen: &'a mut Screen,
    /// The plain and the shifted symbol of each keycode. Empty until it is needed.
    map: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
struct Stroke {
    code: u8,
    shifted: bool,
}

impl Keyboard {
    pub fn with<'a>(&'a mut self, x: &'a X, screen: &'a mut Screen) -> Keys<'a> {
        Keys { keyboard: self, x, screen, map: Vec::new() }
    }
}

impl Keys<'_> {
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        self.await_focus()?;
        let symbols: Vec<u32> = text.chars().map(keys::character_keysym).collect();
        // Enter and Tab may move the focus, which the next key should find moved.
        let lines = symbols.split_inclusive(|symbol| ['\n', '\t'].map(keys::character_keysym).contains(symbol));
        self.without_locks(|keys| {
            let mut is_paced = true;
            for (number, burst) in lines.flat_map(|line| line.chunks(BURST)).enumerate() {
                if number > 0 && is_paced {
                    let caught_up = keys.x.catch_up_application(Duration::from_secs(5))?;
                    is_paced = caught_up != Some(false);
                    if caught_up == Some(true) {
                        keys.keyboard.in_flight.clear();
                    }
                    idle::before_input()?;
                }
                proceed()?;
                keys.await_focus().map_err(|error| match error.code {
                    Code::TargetUnavailable => {
                        let message =
                            "the window lost the keyboard's focus midway, so the rest of the text was not sent";
                        Error::new(Code::DeviceUnavailable, message, "Take a screenshot to see how much arrived.")
                    }
                    _ => error,
                })?;
                keys.strokes(burst)?.into_iter().try_for_each(|stroke| keys.tap(&[stroke]))?;
            }
            Ok(())
        })
    }

    pub fn press(&mut self, chord: &[String], repeat: u16) -> Result<()> {
        self.await_focus()?;
        let strokes = self.strokes(&symbols(chord)?)?;
        for number in 0..repeat {
            // An application may drop the repeats that come before it has drawn the last one, as it would a held key's.
            if number > 0 {
                proceed()?;
                self.x.catch_up_application(REPEAT_TIMEOUT)?;
                idle::before_input()?;
                std::thread::sleep(REPEAT_INTERVAL);
            }
            self.tap(&strokes)?;
        }
        self.x.focus().map(drop)
    }

    pub fn down(&mut self, chord: &[String]) -> Result<()> {
        let strokes = self.strokes(&symbols(chord)?)?;
        let codes = self.codes(&strokes);
        self.send(KEY_PRESS_EVENT, codes.iter())?;
        self.keyboard.held.extend(codes);
        self.x.focus().map(drop)
    }

    /// A key that is not held stays as it is.
    pub fn up(&mut self, chord: &[String]) -> Result<()> {
        let (strokes, held) = (self.strokes(&symbols(chord)?)?, std::mem::take(&mut self.keyboard.held));
        let codes: Vec<u8> = self.codes(&strokes).into_iter().filter(|code| held.contains(code)).collect();
        self.keyboard.held = held.into_iter().filter(|code| !codes.contains(code)).collect();
        self.send(KEY_RELEASE_EVENT, codes.iter().rev())?;
        self.x.focus().map(drop)
    }

    /// The last key repeats as on a real keyboard, but counted from `length`, so that load does not change how often.
    pub fn hold(&mut self, chord: &[String], length: Duration) -> Result<()> {
        self.await_focus()?;
        let strokes = self.strokes(&symbols(chord)?)?;
        let is_modifier = chord.last().is_some_and(|key| keys::MODIFIERS.contains(&key.as_str()));
        let (repeating, x, started) = (self.codes(&strokes).pop().filter(|_| !is_modifier), self.x, Instant::now());
        self.holding(chord, || {
            x.focus()?;
            for due in (0..).map(|number| REPEAT_INTERVAL * number).take_while(|due| *due < length) {
                proceed()?;
                std::thread::sleep(due.saturating_sub(started.elapsed()));
                if let Some(code) = repeating.filter(|_| due >= REPEAT_DELAY) {
                    [KEY_RELEASE_EVENT, KEY_PRESS_EVENT].into_iter().try_for_each(|kind| x.fake(kind, code, [0, 0]))?;
                    x.catch_up_application(REPEAT_TIMEOUT)?;
                    x.focus()?;
                }
            }
            std::thread::sleep(length.saturating_sub(started.elapsed()));
            Ok(())
        })
    }

    /// The modifiers are released even if `work` fails.
    pub fn holding(&mut self, modifiers: &[String], work: impl FnOnce() -> Result<()>) -> Result<()> {
        let strokes = self.strokes(&symbols(modifiers)?)?;
        let codes = self.codes(&strokes);
        self.send(KEY_PRESS_EVENT, codes.iter())?;
        let done = work();
        self.send(KEY_RELEASE_EVENT, codes.iter().rev())?;
        self.x.focus().and(done)
    }

    fn await_focus(&self) -> Result<()> {
        let x = self.x;
        // With no window to give it to, the window manager keeps the focus itself.
        let nobody = [Some(x11rb::NONE), Some(1), Some(x.root), x.window_manager()?];
        poll(FOCUS_TIMEOUT, || Ok((!nobody.contains(&Some(x.focus()?))).then_some(())))?.ok_or_else(|| {
            let message = "no window has the keyboard's focus, so nothing was sent";
            Error::new(Code::TargetUnavailable, message, "Click in the window that should get the keys.")
        })
    }

    /// Caps Lock and a second layout would change what a key types.
    fn without_locks(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (x, device) = (self.x, xkb::ID::USE_CORE_KBD.into());
        let state = x.connection.xkb_get_state(device).map_err(lost)?.reply().map_err(lost)?;
        let (affected, none) = (ModMask::LOCK | ModMask::SHIFT, ModMask::default());
        let lock = |modifiers, group| {
            x.connection.xkb_latch_lock_state(device, affected, modifiers, true, group, none, false, 0).map_err(lost)
        };
        lock(none, xkb::Group::M1)?;
        let done = work(self);
        lock(state.locked_mods & affected, state.locked_group)?;
        x.focus().and(done)
    }

    fn find(&self, symbol: u32) -> Option<Stroke> {
        let at_level = |level: usize| {
            let code = self.map.iter().position(|symbols| symbols[level] == symbol)?;
            Some(Stroke { code: code as u8, shifted: level == 1 })
        };
        // On keys that type no character, the second level is not Shift's.
        at_level(0).or_else(|| at_level(1).filter(|_| symbol <= 0xff || symbol >> 24 == 1))
    }

    /// A key for each symbol, of which there are at most [`BURST`].
    fn strokes(&mut self, symbols: &[u32]) -> Result<Vec<Stroke>> {
        if self.map.is_empty() && !symbols.is_empty() {
            let first = self.x.connection.setup().min_keycode;
            let asked = self.x.connection.get_keyboard_mapping(first, u8::MAX - first + 1).map_err(lost)?;
            let reply = asked.reply().map_err(lost)?;
            let rows = reply.keysyms.chunks(reply.keysyms_per_keycode.max(1).into());
            self.map = vec![[0; 2]; first.into()];
            self.map.extend(rows.map(|row| [row[0], row.get(1).copied().unwrap_or(0)]));
        }
        let missing: BTreeSet<u32> = symbols.iter().copied().filter(|symbol| self.find(*symbol).is_none()).collect();
        if !missing.is_empty() {
            self.lend(&missing, symbols)?;
        }
        let strokes = symbols.iter().map(|symbol| self.find(*symbol).ok_or_else(|| lost("its keymap is too small")));
        let strokes = strokes.collect::<Result<Vec<_>>>()?;
        self.keyboard.in_flight.extend(strokes.iter().map(|stroke| stroke.code).filter(|code| SPARE.contains(code)));
        Ok(strokes)
    }

    fn lend(&mut self, missing: &BTreeSet<u32>, needed: &[u32]) -> Result<()> {
        let free = |keys: &Self| -> Vec<u8> {
            let is_needed = |code: u8| keys.map[usize::from(code)].iter().any(|symbol| needed.contains(symbol));
            SPARE
                .filter(|code| {
                    !keys.keyboard.in_flight.contains(code) && !keys.keyboard.held.contains(code) && !is_needed(*code)
                })
                .collect()
        };
        if free(self).len() < missing.len() {
            self.catch_up()?;
        }
        for (code, symbol) in free(self).into_iter().zip(missing) {
            self.map[usize::from(code)] = [*symbol; 2];
        }
        // One request, since each makes every client fetch the keymap again.
        let table = self.map[usize::from(*SPARE.start())..].as_flattened();
        self.x.connection.change_keyboard_mapping(SPARE.len() as u8, *SPARE.start(), 2, table).map(drop).map_err(lost)
    }

    fn catch_up(&mut self) -> Result<()> {
        match self.x.catch_up_application(CATCH_UP_LIMIT)? {
            Some(true) => {}
            Some(false) => {
                let message = "the application stopped reading its keys, so the rest of them were not sent";
                return Err(Error::new(Code::Timeout, message, "Take a screenshot to see how much arrived."));
            }
            None => {
                self.screen.await_still(self.x, Duration::from_millis(250), Duration::from_secs(3))?;
            }
        }
        self.keyboard.in_flight.clear();
        Ok(())
    }

    /// The keys to hold, in order, with Shift before the first that needs it.
    fn codes(&self, strokes: &[Stroke]) -> Vec<u8> {
        let mut codes = Vec::new();
        for stroke in strokes {
            let shift = stroke.shifted.then(|| self.find(SHIFT)).flatten().map(|shift| shift.code);
            for code in shift.into_iter().chain([stroke.code]) {
                if !codes.contains(&code) && !self.keyboard.held.contains(&code) {
                    codes.push(code);
                }
            }
        }
        codes
    }

    fn tap(&self, strokes: &[Stroke]) -> Result<()> {
        let codes = self.codes(strokes);
        self.send(KEY_PRESS_EVENT, codes.iter())?;
        self.send(KEY_RELEASE_EVENT, codes.iter().rev())
    }

    fn send<'a>(&self, kind: u8, mut codes: impl Iterator<Item = &'a u8>) -> Result<()> {
        codes.try_for_each(|code| self.x.fake(kind, *code, [0, 0]))
    }
}

fn symbols(names: &[String]) -> Result<Vec<u32>> {
    let symbol =
        |name: &String| keys::keysym(&keys::canonical(name)?).ok_or_else(|| Error::internal("a key has no symbol"));
    names.iter().map(symbol).collect()
}
