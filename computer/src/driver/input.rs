//! The tools that give the application something: their arguments checked, and sent.

use super::arguments::*;
use super::{Driver, Object, Tool};
use crate::keys;
use crate::wire::Display;
use deskcap_core::demonstration::Action;
use deskcap_core::error::Result;
use deskcap_core::text::counted;

fn modifiers(names: Option<Vec<String>>) -> Result<Vec<String>> {
    let names = names.unwrap_or_default();
    within("the number of modifiers", names.len(), 0..=MAX_CHORD_KEYS)?;
    let modifier = |name: &String| {
        Some(keys::canonical(name)?)
            .filter(|key| keys::MODIFIERS.contains(&key.as_str()))
            .ok_or_else(|| invalid(format!("{name:?} is not a modifier"), "Hold only Shift, Control, Alt or Meta."))
    };
    names.iter().map(modifier).collect()
}

impl Driver {
    /// An input tool's arguments, checked, and with their points on the screen.
    pub(super) fn action(&self, display: Display, tool: &Tool, arguments: Object) -> Result<Action> {
        Ok(match tool.name {
            "click" => {
                let own: Click = tool.parse::<Then<_>>(arguments)?.own;
                let count = within("count", own.count.unwrap_or(1), 1..=MAX_CLICK_COUNT)?;
                let [x, y] = self.grid(display, &own.aim)?.point([own.x, own.y])?;
                Action::Click {
                    x,
                    y,
                    count,
                    button: own.button.unwrap_or_default(),
                    modifiers: modifiers(own.modifiers)?,
                }
            }
            "move" => {
                let own: Move = tool.parse::<Then<_>>(arguments)?.own;
                let [x, y] = self.grid(display, &own.aim)?.point([own.x, own.y])?;
                Action::Move { x, y }
            }
            "drag" => {
                let own: Drag = tool.parse::<Then<_>>(arguments)?.own;
                within("the number of points", own.path.len(), 2..=MAX_DRAG_POINTS)?;
                let grid = self.grid(display, &own.aim)?;
                Action::Drag {
                    duration_ms: within("duration_ms", own.duration_ms.unwrap_or(500), 0..=MAX_DURATION_MS)?,
                    path: own.path.into_iter().map(|point| grid.point(point)).collect::<Result<_>>()?,
                    button: own.button.unwrap_or_default(),
                    modifiers: modifiers(own.modifiers)?,
                }
            }
            "scroll" => {
                let own: Scroll = tool.parse::<Then<_>>(arguments)?.own;
                let amount = within("amount", own.amount.unwrap_or(3), 1..=MAX_SCROLL_AMOUNT)?;
                let [x, y] = self.grid(display, &own.aim)?.point([own.x, own.y])?;
                Action::Scroll { x, y, amount, direction: own.direction, modifiers: modifiers(own.modifiers)? }
            }
            "type" => {
                let Type { text } = tool.parse::<Then<_>>(arguments)?.own;
                within("the length of text", text.chars().count(), 0..=MAX_TEXT_LENGTH)?;
                if let Some(control) = text.chars().find(|c| c.is_control() && !['\n', '\t'].contains(c)) {
                    let next_step = "Of the control characters, type only newline and tab. Press others as keys.";
                    return Err(invalid(format!("the text holds the control character {control:?}"), next_step));
                }
                Action::Type { text }
            }
            _ => {
                let own: Key = tool.parse::<Then<_>>(arguments)?.own;
                within("the number of keys", own.keys.len(), 1..=MAX_CHORD_KEYS)?;
                let keys = own.keys.iter().map(|key| keys::canonical(key)).collect::<Result<_>>()?;
                Action::Key { keys, repeat: within("repeat", own.repeat.unwrap_or(1), 1..=MAX_KEY_REPEAT)? }
            }
        })
    }
}

pub(super) fn summarise(action: &Action) -> String {
    match action {
        Action::Click { x, y, .. } => format!("Clicked at ({x}, {y}) on the screen."),
        Action::Move { x, y } => format!("Moved the pointer to ({x}, {y}) on the screen."),
        Action::Drag { path, .. } => format!("Dragged through {}.", counted(path.len(), "point")),
        Action::Scroll { x, y, amount, .. } => format!("Scrolled by {amount} at ({x}, {y}) on the screen."),
        Action::Type { text } => format!("Typed {}.", counted(text.chars().count(), "character")),
        Action::Key { keys, .. } => format!("Pressed {}.", keys.join("+")),
    }
}
