//! The mouse.

use super::proceed;
use super::x::X;
use crate::wire::Pointing;
use deskcap_core::demonstration::{Button, Direction};
use deskcap_core::error::Result;
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, MOTION_NOTIFY_EVENT};

const DRAG_INTERVAL_MS: u32 = 12;
/// However quick the drag, an application sees this many moves on each leg of it.
const MIN_MOVES: u32 = 4;

fn number(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Middle => 2,
        Button::Right => 3,
    }
}

fn move_to(x: &X, point: [u16; 2]) -> Result<()> {
    x.fake(MOTION_NOTIFY_EVENT, 0, point)
}

fn set_button(x: &X, number: u8, down: bool) -> Result<()> {
    x.fake(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number, [0, 0])
}

pub fn point(x: &X, pointing: Pointing) -> Result<()> {
    match pointing {
        Pointing::Move { x: left, y } => move_to(x, [left, y]).and_then(|()| x.focus().map(drop)),
        Pointing::Button { button, down } => {
            set_button(x, number(button), down).and_then(|()| x.catch_up_window_manager().map(drop))
        }
    }
}

pub fn click(x: &X, at: [u16; 2], button: Button, count: u8) -> Result<()> {
    move_to(x, at)?;
    (0..count).try_for_each(|_| {
        set_button(x, number(button), true)?;
        set_button(x, number(button), false)?;
        x.catch_up_window_manager().map(drop)
    })
}

pub fn scroll(x: &X, at: [u16; 2], direction: Direction, amount: u16) -> Result<()> {
    let number = match direction {
        Direction::Up => 4,
        Direction::Down => 5,
        Direction::Left => 6,
        Direction::Right => 7,
    };
    move_to(x, at)?;
    (0..amount).try_for_each(|_| set_button(x, number, true).and_then(|()| set_button(x, number, false)))
}

/// The button is released even if the drag is cut short.
pub fn drag(x: &X, path: &[[u16; 2]], button: Button, duration_ms: u32) -> Result<()> {
    let [start, _, ..] = path else { return Ok(()) };
    move_to(x, *start)?;
    set_button(x, number(button), true)?;
    let moved = x.catch_up_window_manager().and_then(|_| follow(x, path, duration_ms));
    set_button(x, number(button), false)?;
    moved.and_then(|()| x.catch_up_window_manager().map(drop))
}

fn follow(x: &X, path: &[[u16; 2]], duration_ms: u32) -> Result<()> {
    let (started, legs) = (Instant::now(), path.len() as u32 - 1);
    let moves = (duration_ms / DRAG_INTERVAL_MS / legs).max(MIN_MOVES);
    let points = path.windows(2).flat_map(|leg| {
        let along =
            move |axis: usize, share: f64| f64::from(leg[0][axis]) * (1.0 - share) + f64::from(leg[1][axis]) * share;
        (1..=moves).map(move |step| [0, 1].map(|axis| along(axis, f64::from(step) / f64::from(moves)).round() as u16))
    });
    for (done, point) in (1..).zip(points) {
        proceed()?;
        move_to(x, point)?;
        x.focus()?;
        let due = Duration::from_millis(duration_ms.into()) * done / (moves * legs);
        std::thread::sleep(due.saturating_sub(started.elapsed()));
    }
    // Toolkits merge moves, and start a drag only once they have seen one.
    x.catch_up_application(Duration::from_millis(500)).map(drop)
}
