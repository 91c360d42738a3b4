//! A person's mouse and keys. Each reaches the application at once, and merges into the actions that an agent has.

use super::recorder::Recorded;
use crate::driver::InputSink;
use crate::driver::arguments::{
    MAX_CHORD_KEYS, MAX_CLICK_COUNT, MAX_DRAG_POINTS, MAX_DURATION_MS, MAX_KEY_REPEAT, MAX_SCROLL_AMOUNT,
    MAX_TEXT_LENGTH,
};
use crate::keys;
use crate::wire::{Area, Pointing};
use deskcap_core::demonstration::{Action, Button, Direction, Step, contains};
use deskcap_core::error::{Code, Error, Result};
use serde::Deserialize;
use std::time::{Duration, Instant};

/// A press that strays no further, in pixels, is a click.
const CLICK_SLACK: u16 = 4;
/// GTK's and Qt's.
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// After a longer pause, more of the same is a step of its own.
const MERGE_PAUSE: Duration = Duration::from_secs(3);
/// The least distance between the kept points of a drag.
const DRAG_SPACING: u16 = 12;
/// A step that follows the last input this closely first lets the screen come to rest, so that a replay can reach it.
const HASTE: Duration = Duration::from_millis(700);
const REST: Duration = Duration::from_millis(120);
const REST_LIMIT: Duration = Duration::from_secs(1);

type Point = [u16; 2];

#[derive(Deserialize)]
#[serde(tag = "gesture", rename_all = "snake_case")]
pub enum Gesture {
    Move {
        at: Point,
    },
    Down {
        at: Point,
        button: Button,
        modifiers: Vec<String>,
    },
    Up {
        at: Point,
    },
    Scroll {
        at: Point,
        direction: Direction,
        amount: u16,
        modifiers: Vec<String>,
    },
    Text {
        text: String,
    },
    /// One chord, in any spelling that [`keys::translate`] knows.
    Key {
        keys: Vec<String>,
    },
    /// The answer, or that the task cannot be done.
    Finish(deskcap_core::episode::Finish),
}

/// What a person has begun and not finished.
#[derive(Default)]
pub(super) struct Pending {
    press: Option<Press>,
    /// When the last step was last added to, while more may be merged into it.
    open_since: Option<Instant>,
    /// Where the pointer was last moved to among open menus, and those menus.
    hover: Option<(Point, Vec<Area>)>,
}

struct Press {
    button: Button,
    /// Half an action cannot hold keys, so with any of them the whole action is sent on release.
    modifiers: Vec<String>,
    path: Vec<Point>,
    since: Instant,
    /// Whether it makes the click before it a double or a triple one.
    repeats: bool,
    step: Option<Step>,
}

fn distance(a: Point, b: Point) -> u16 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1]))
}

fn chord(spelled: &[String]) -> Result<Vec<String>> {
    let keys: Vec<String> = spelled.iter().flat_map(|key| keys::translate(key)).collect();
    if keys.len() > MAX_CHORD_KEYS {
        return Err(Error::new(
            Code::InvalidArgument,
            format!("a chord has at most {MAX_CHORD_KEYS} keys"),
            "Press fewer.",
        ));
    }
    keys.iter().map(|key| keys::canonical(key)).collect()
}

/// Adds `next` to `last` if it is more of the same.
fn merge(last: &mut Action, next: &Action) -> bool {
    match (last, next) {
        (Action::Type { text }, Action::Type { text: more }) if text.len() + more.len() <= MAX_TEXT_LENGTH => {
            text.push_str(more);
        }
        (Action::Key { keys, repeat }, Action::Key { keys: again, .. }) if is_repeatable(keys) && keys == again => {
            if *repeat >= MAX_KEY_REPEAT {
                return false;
            }
            *repeat += 1;
        }
        (
            Action::Scroll { direction, x, y, amount, modifiers },
            Action::Scroll { direction: way, x: to_x, y: to_y, amount: more, modifiers: held },
        ) if direction == way
            && modifiers == held
            && distance([*x, *y], [*to_x, *to_y]) <= CLICK_SLACK
            && *amount + more <= MAX_SCROLL_AMOUNT =>
        {
            *amount += more;
        }
        _ => return false,
    }
    true
}

/// Enter, Escape or a shortcut may bring up another window, for which a replay has to wait before the next.
fn is_repeatable(keys: &[String]) -> bool {
    let moves = |key: &String| {
        key.starts_with("Arrow") || key.starts_with("Page") || ["Backspace", "Delete", "Tab"].contains(&key.as_str())
    };
    keys.last().is_some_and(moves)
}

/// Takes a person's input for one desktop.
pub struct Gestures<'a> {
    pub(super) pending: &'a mut Pending,
    pub(super) sink: Recorded<'a>,
}

impl Gestures<'_> {
    pub fn send(&mut self, gesture: Gesture) -> Result<()> {
        let display = self.sink.desktop.display;
        let on_screen = |[x, y]: Point| [x.min(display.width - 1), y.min(display.height - 1)];
        match gesture {
            Gesture::Move { at } => self.move_pointer(on_screen(at)),
            Gesture::Down { at, button, modifiers } => self.press(on_screen(at), button, chord(&modifiers)?),
            Gesture::Up { at } => self.move_pointer(on_screen(at)).and_then(|()| self.release(Some(on_screen(at)))),
            Gesture::Scroll { at, direction, amount, modifiers } => {
                let ([x, y], amount) = (on_screen(at), amount.clamp(1, MAX_SCROLL_AMOUNT));
                self.perform(Action::Scroll { direction, x, y, amount, modifiers: chord(&modifiers)? })
            }
            Gesture::Finish(finish) => self.perform(Action::Finish(finish)),
            Gesture::Key { keys } if keys.is_empty() => Ok(()),
            Gesture::Key { keys } => self.perform(Action::Key { keys: chord(&keys)?, repeat: 1 }),
            Gesture::Text { mut text } => {
                text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
                if text.chars().count() > MAX_TEXT_LENGTH {
                    let message = format!("the text is longer than {MAX_TEXT_LENGTH} characters");
                    return Err(Error::new(
                        Code::InvalidArgument,
                        message,
                        "Upload it as a file, or paste it in parts.",
                    ));
                }
                if text.is_empty() { Ok(()) } else { self.perform(Action::Type { text }) }
            }
        }
    }

    /// Lets go of the mouse, and closes the last step, as before a checkpoint.
    pub fn finish(&mut self) -> Result<()> {
        let released = self.release(None);
        self.pending.open_since = None;
        released
    }

    /// Puts the pointer where a fresh computer has it.
    pub fn centre_pointer(&mut self) -> Result<()> {
        self.sink
            .desktop
            .point(Pointing::Move { x: self.sink.desktop.display.width / 2, y: self.sink.desktop.display.height / 2 })
    }

    /// The last recorded action, if it was added to within `pause`.
    fn open_action(&self, pause: Duration) -> Option<&Action> {
        self.pending.open_since.filter(|since| since.elapsed() < pause)?;
        self.sink.last_recorded_action()
    }

    fn let_screen_rest(&mut self) -> Result<()> {
        if self.sink.is_recording() && self.sink.desktop.last_input.is_some_and(|time| time.elapsed() < HASTE) {
            self.sink.desktop.await_still(REST, REST_LIMIT)?;
        }
        Ok(())
    }

    fn note_input(&mut self) {
        self.sink.desktop.last_input = Some(Instant::now());
        self.pending.open_since = self.sink.desktop.last_input.filter(|_| self.sink.is_recording());
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        self.release(None)?;
        if self.pending.hover.is_some() {
            self.note_hover(None)?;
        }
        // A paste takes its own time, and is a step of its own.
        let is_paste = matches!(&action, Action::Type { text } if text.chars().nth(8).is_some() || text.contains('\n'));
        let mut merged = self.open_action(MERGE_PAUSE).filter(|_| !is_paste).cloned();
        if let Some(merged) = merged.take_if(|last| merge(last, &action)) {
            self.sink.desktop.act(action)?;
            self.sink.replace_last_action(merged)?;
        } else {
            self.let_screen_rest()?;
            self.sink.act(action)?;
        }
        self.note_input();
        Ok(())
    }

    fn press(&mut self, at: Point, button: Button, modifiers: Vec<String>) -> Result<()> {
        self.release(None)?;
        self.note_hover(None)?;
        let repeats = modifiers.is_empty()
            && matches!(self.open_action(DOUBLE_CLICK), Some(Action::Click { x, y, button: last, count, modifiers })
                if *last == button && *count < MAX_CLICK_COUNT && modifiers.is_empty() && distance([*x, *y], at) <= CLICK_SLACK);
        let mut step = None;
        if modifiers.is_empty() {
            if !repeats {
                self.let_screen_rest()?;
            }
            let [x, y] = at;
            step = self.sink.step_before(&Action::Click { x, y, button, count: 1, modifiers: Vec::new() })?;
            self.sink.desktop.point(Pointing::Move { x, y })?;
            self.sink.desktop.point(Pointing::Button { button, down: true })?;
        }
        self.pending.press = Some(Press { button, modifiers, path: vec![at], since: Instant::now(), repeats, step });
        Ok(())
    }

    /// Records the last move as a step if it has opened a submenu, and says whether a menu is open. Elsewhere the pointer
    /// is not moved, since no step would tell of what that changed.
    fn note_hover(&mut self, next: Option<Point>) -> Result<bool> {
        let menus = if self.sink.is_recording() { self.sink.desktop.scene()?.menus } else { Vec::new() };
        let is_under = |[x, y]: Point| menus.iter().rposition(|own| contains((*own).into(), [x, y]));
        let has_opened = |(at, before): &(Point, Vec<Area>)| {
            menus.last().is_some_and(|last| !before.contains(last)) && is_under(*at) != Some(menus.len() - 1)
        };
        if let Some(([x, y], _)) = self.pending.hover.take().filter(has_opened) {
            let mut step = self.sink.unseen_step(&Action::Move { x, y })?;
            // The submenu is what it led to.
            step.iter_mut().flat_map(|own| &mut own.target).for_each(|own| own.menus.truncate(menus.len() - 1));
            self.sink.keep_step(step)?;
            self.pending.open_since = None;
        }
        let is_open = !menus.is_empty();
        self.pending.hover = next.filter(|_| is_open).map(|at| (at, menus));
        Ok(is_open)
    }

    fn move_pointer(&mut self, at: Point) -> Result<()> {
        let is_hovering = self.pending.press.is_none() && (!self.sink.is_recording() || self.note_hover(Some(at))?);
        let is_sent = match &mut self.pending.press {
            None => is_hovering,
            Some(Press { path, modifiers, .. }) => {
                let spacing = if path.len() == 1 { CLICK_SLACK + 1 } else { DRAG_SPACING };
                if path.len() < MAX_DRAG_POINTS - 1 && path.last().is_some_and(|last| distance(*last, at) >= spacing) {
                    path.push(at);
                }
                path.len() > 1 && modifiers.is_empty()
            }
        };
        if is_sent { self.sink.desktop.point(Pointing::Move { x: at[0], y: at[1] }) } else { Ok(()) }
    }

    fn release(&mut self, at: Option<Point>) -> Result<()> {
        let Some(Press { button, modifiers, mut path, since, repeats, step }) = self.pending.press.take() else {
            return Ok(());
        };
        let (is_live, is_click) = (modifiers.is_empty(), path.len() == 1);
        let action = if let [[x, y]] = path[..] {
            Action::Click { x, y, button, count: 1, modifiers }
        } else {
            path.extend(at.filter(|at| path.last() != Some(at)));
            let longest = if is_live { MAX_DURATION_MS } else { 300 };
            Action::Drag {
                path,
                button,
                duration_ms: since.elapsed().as_millis().min(longest.into()) as u32,
                modifiers,
            }
        };
        if !is_live {
            return self.perform(action);
        }
        self.sink.desktop.point(Pointing::Button { button, down: false })?;
        match self.sink.last_recorded_action().cloned() {
            Some(Action::Click { x, y, button, count, modifiers }) if repeats && is_click => {
                self.sink.replace_last_action(Action::Click { x, y, button, count: count + 1, modifiers })?;
            }
            _ => self.sink.keep_step(step.map(|step| Step { action, ..step }))?,
        }
        self.note_input();
        if is_click {
            // Toolkits time a double click from press to press.
            self.pending.open_since = self.pending.open_since.map(|_| since);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_open_a_window_repeats() {
        let press = |key: &str, repeat| Action::Key { keys: vec![key.into()], repeat };
        for (key, merged) in [("Backspace", 2), ("ArrowDown", 2), ("Enter", 1), ("Escape", 1)] {
            let mut last = press(key, 1);
            assert_eq!(merge(&mut last, &press(key, 1)), merged == 2);
            assert_eq!(last, press(key, merged));
        }
        assert!(!merge(&mut press("Delete", MAX_KEY_REPEAT), &press("Delete", 1)));
        assert!(!merge(&mut press("Delete", 1), &press("Backspace", 1)));
    }
}
