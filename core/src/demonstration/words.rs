//! A step as a person would say it.

use super::{Action, Button, Direction, Step, Window};
use crate::episode::{Finish, Status};
use crate::text::{capitalised, printable, shorten};

const QUOTED_CHARACTERS: usize = 200;
const NAME_CHARACTERS: usize = 60;

fn key_name(key: &str) -> String {
    match key {
        "Control" => "Ctrl".into(),
        " " => "Space".into(),
        _ => capitalised(key.trim_start_matches("Arrow")),
    }
}

impl std::fmt::Display for Window {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (title, noun) =
            (shorten(self.title.trim(), NAME_CHARACTERS), if self.is_dialog { "dialog" } else { "window" });
        if title.is_empty() { write!(out, "a {noun}") } else { write!(out, "the {title} {noun}") }
    }
}

impl Step {
    /// Such as "Click Save in the Export dialog".
    pub fn words(&self) -> String {
        let held = |modifiers: &[String]| modifiers.iter().map(|key| format!("{}+", key_name(key))).collect::<String>();
        let side = |button: &Button| match button {
            Button::Left => "",
            Button::Middle => "middle-",
            Button::Right => "right-",
        };
        let chord = |keys: &[String]| keys.iter().map(|key| key_name(key)).collect::<Vec<_>>().join("+");
        let target = self.target.as_ref();
        let name = target
            .and_then(|own| Some(shorten(own.control.as_ref()?.name.trim(), NAME_CHARACTERS)))
            .filter(|own| !own.is_empty());
        let place = |word: &str, x: &u16, y: &u16| name.as_ref().map_or(format!("{word}{x}, {y}"), ToString::to_string);
        let action = match &self.action {
            Action::Click { x, y, button, count, modifiers } => {
                let times = match count {
                    2 => "double-",
                    3 => "triple-",
                    _ => "",
                };
                format!("{}{times}{}click {}", held(modifiers), side(button), place("at ", x, y))
            }
            Action::Move { x, y } => format!("point at {}", place("", x, y)),
            Action::Drag { path, button, modifiers, .. } => {
                let [[x, y], [to_x, to_y]] =
                    [path.first(), path.last()].map(|point| point.copied().unwrap_or_default());
                format!("{}{}drag from {} to {to_x}, {to_y}", held(modifiers), side(button), place("", &x, &y))
            }
            Action::Scroll { direction, amount, modifiers, .. } => {
                let way = match direction {
                    Direction::Up => "up",
                    Direction::Down => "down",
                    Direction::Left => "left",
                    Direction::Right => "right",
                };
                format!("{}scroll {way} by {amount}", held(modifiers))
            }
            Action::Type { text } => format!("type “{}”", shorten(&text.replace('\n', "↵"), QUOTED_CHARACTERS)),
            Action::Key { keys, repeat } => {
                format!("press {}{}", chord(keys), if *repeat > 1 { format!(" {repeat} times") } else { String::new() })
            }
            Action::ButtonDown { x, y, button } => format!("{}press the button on {}", side(button), place("", x, y)),
            Action::ButtonUp { x, y, .. } => format!("release the button on {}", place("", x, y)),
            Action::KeyDown { keys } => format!("hold down {}", chord(keys)),
            Action::KeyUp { keys } => format!("release {}", chord(keys)),
            Action::HoldKey { keys, duration_ms } => format!("hold {} for {duration_ms} ms", chord(keys)),
            Action::Finish(Finish { status: Status::Infeasible, .. }) => "say that it cannot be done".into(),
            Action::Finish(Finish { answer: Some(text), .. }) => {
                format!("answer “{}”", shorten(text, QUOTED_CHARACTERS))
            }
            Action::Finish(_) => "finish".into(),
        };
        let within = match self.dialog() {
            _ if self.action.point().is_some() && target.is_some_and(|own| !own.menus.is_empty()) => {
                " in the menu".into()
            }
            Some(dialog) => format!(" in {dialog}"),
            None => String::new(),
        };
        printable(&capitalised(&(action + &within)))
    }
}
