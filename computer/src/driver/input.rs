//! The tools that give the application something: their arguments checked, and sent.

use super::arguments::*;
use super::{Driver, Object, Tool};
use crate::desktop::Desktop;
use crate::keys;
use deskcap_core::demonstration::Action;
use deskcap_core::episode::Finish;
use deskcap_core::error::Result;
use deskcap_core::text::counted;
use serde_json::Value;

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

fn chord(keys: &[String]) -> Result<Vec<String>> {
    within("the number of keys", keys.len(), 1..=MAX_CHORD_KEYS)?;
    keys::chord(keys)
}

/// A model may send a number or a list as such.
fn as_text(answer: &Value) -> String {
    match answer {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

impl Driver {
    /// An input tool's arguments, checked, and with their points on the screen.
    pub(super) fn action(&self, desktop: &Desktop, tool: &Tool, arguments: Object) -> Result<Action> {
        let display = desktop.display;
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
            "button_down" | "button_up" => {
                let own: HalfClick = tool.parse::<Then<_>>(arguments)?.own;
                let [x, y] = match (own.x, own.y) {
                    (Some(x), Some(y)) => self.grid(display, &own.aim)?.point([x, y])?,
                    (None, None) => desktop.cursor()?,
                    _ => return Err(invalid("a point has two numbers", "Give both x and y, or neither.")),
                };
                let button = own.button.unwrap_or_default();
                if tool.name == "button_down" {
                    Action::ButtonDown { x, y, button }
                } else {
                    Action::ButtonUp { x, y, button }
                }
            }
            "key_down" => Action::KeyDown { keys: chord(&tool.parse::<Then<HalfKey>>(arguments)?.own.keys)? },
            "key_up" => Action::KeyUp { keys: chord(&tool.parse::<Then<HalfKey>>(arguments)?.own.keys)? },
            "hold_key" => {
                let own: HoldKey = tool.parse::<Then<_>>(arguments)?.own;
                Action::HoldKey {
                    keys: chord(&own.keys)?,
                    duration_ms: within("duration_ms", own.duration_ms, 0..=MAX_WAIT_MS)?,
                }
            }
            "finish" => {
                let own: Finishing = tool.parse(arguments)?;
                let answer = own.answer.as_ref().map(as_text);
                within(
                    "the length of answer",
                    answer.as_ref().map_or(0, |text| text.chars().count()),
                    0..=MAX_TEXT_LENGTH,
                )?;
                Action::Finish(Finish { status: own.status.unwrap_or_default(), answer })
            }
            _ => {
                let own: Key = tool.parse::<Then<_>>(arguments)?.own;
                Action::Key {
                    keys: chord(&own.keys)?,
                    repeat: within("repeat", own.repeat.unwrap_or(1), 1..=MAX_KEY_REPEAT)?,
                }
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
        Action::ButtonDown { x, y, .. } => format!("The button is down at ({x}, {y}) on the screen."),
        Action::ButtonUp { x, y, .. } => format!("Released the button at ({x}, {y}) on the screen."),
        Action::KeyDown { keys } => format!("{} is down.", keys.join("+")),
        Action::KeyUp { keys } => format!("Released {}.", keys.join("+")),
        Action::HoldKey { keys, duration_ms } => format!("Held {} for {duration_ms} ms.", keys.join("+")),
        Action::Finish(_) => "The task is over.".into(),
    }
}
