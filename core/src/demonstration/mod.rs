//! `demonstration.json`: the actions that were made on a computer while it was captured.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`].

mod target;
mod words;

pub use target::{Bounds, Control, Target, Window, contains};

use crate::episode::{Finish, Live};
use serde::{Deserialize, Serialize};

pub const FILE: &str = "demonstration.json";
/// Format 2 added the actions `move` and `finish`, and those that hold a button or a key.
pub const FORMAT_VERSION: u32 = 2;
/// The folder of the screenshots, beside the file.
pub const SCREENS_FOLDER: &str = "screens";

/// One input, in pixels of the whole screen. Its fields are the arguments of the tool `computer_<action>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Click {
        x: u16,
        y: u16,
        button: Button,
        count: u8,
        modifiers: Vec<String>,
    },
    Move {
        x: u16,
        y: u16,
    },
    Drag {
        path: Vec<[u16; 2]>,
        button: Button,
        duration_ms: u32,
        modifiers: Vec<String>,
    },
    Scroll {
        direction: Direction,
        x: u16,
        y: u16,
        amount: u16,
        modifiers: Vec<String>,
    },
    Type {
        text: String,
    },
    /// One chord of W3C key values.
    Key {
        keys: Vec<String>,
        repeat: u16,
    },
    ButtonDown {
        x: u16,
        y: u16,
        button: Button,
    },
    ButtonUp {
        x: u16,
        y: u16,
        button: Button,
    },
    KeyDown {
        keys: Vec<String>,
    },
    KeyUp {
        keys: Vec<String>,
    },
    HoldKey {
        keys: Vec<String>,
        duration_ms: u32,
    },
    /// It ends the episode, and the application gets nothing.
    Finish(Finish),
}

impl Action {
    /// Where the pointer goes first.
    pub fn point(&self) -> Option<[u16; 2]> {
        match self {
            Self::Click { x, y, .. }
            | Self::Scroll { x, y, .. }
            | Self::Move { x, y }
            | Self::ButtonDown { x, y, .. }
            | Self::ButtonUp { x, y, .. } => Some([*x, *y]),
            Self::Drag { path, .. } => path.first().copied(),
            _ => None,
        }
    }

    /// With each point moved, and kept on a screen of this size.
    pub fn shifted(&self, shift: [i32; 2], size: [u16; 2]) -> Self {
        let moved = |axis: usize, own: &mut u16| {
            *own = i32::from(*own).saturating_add(shift[axis]).min(i32::from(size[axis]) - 1).max(0) as u16;
        };
        let mut action = self.clone();
        match &mut action {
            Self::Click { x, y, .. }
            | Self::Scroll { x, y, .. }
            | Self::Move { x, y }
            | Self::ButtonDown { x, y, .. }
            | Self::ButtonUp { x, y, .. } => {
                moved(0, x);
                moved(1, y);
            }
            Self::Drag { path, .. } => {
                path.iter_mut().flat_map(|point| point.iter_mut().enumerate()).for_each(|(axis, own)| moved(axis, own))
            }
            _ => {}
        }
        action
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Demonstration {
    pub format_version: u32,
    pub width: u16,
    pub height: u16,
    pub steps: Vec<Step>,
    pub marks: Vec<Mark>,
    /// How many steps came before each pause in which an action went unrecorded.
    #[serde(default)]
    pub gaps: Vec<usize>,
    /// The steps before the seed that answered a question. An application may ask one only once in each run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// Since the capture began.
    pub at_ms: u64,
    /// The screen just before the action, as a path from the demonstration's folder.
    pub screen: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

impl Step {
    pub fn finish(&self) -> Option<&Finish> {
        if let Action::Finish(own) = &self.action { Some(own) } else { None }
    }

    /// The dialog that it was made in.
    pub fn dialog(&self) -> Option<&Window> {
        self.target.as_ref()?.window.as_ref().filter(|own| own.is_dialog)
    }
}

/// A checkpoint's place among the steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub steps_before: usize,
    pub screen: Option<String>,
    /// Only a capture has it, and never a bundle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
}

impl Demonstration {
    /// `baseline` precedes every step. A checkpoint that the capture took by itself follows them all.
    pub fn steps_before(&self, checkpoint: &str) -> usize {
        match self.marks.iter().find(|mark| mark.name == checkpoint) {
            Some(mark) => mark.steps_before.min(self.steps.len()),
            None if checkpoint == crate::capture::BASELINE => 0,
            None => self.steps.len(),
        }
    }

    /// The part from one checkpoint to another, with no step and no screen from between the two of `withheld`.
    pub fn excerpt(&self, from: &str, to: &str, withheld: Option<(&str, &str)>) -> Self {
        let span = |from, to| self.steps_before(from)..self.steps_before(to);
        let (whole, hidden) = (span(from, to), withheld.map(|(from, to)| span(from, to)));
        let is_hidden = |at: &usize| hidden.as_ref().is_some_and(|hidden| hidden.contains(at));
        let touches_hidden = |at: &usize| is_hidden(at) || hidden.as_ref().is_some_and(|hidden| hidden.end == *at);
        let kept: Vec<usize> = whole.clone().filter(|at| !is_hidden(at)).collect();
        let began = kept.first().map_or(0, |at| self.steps[*at].at_ms);
        let step = |at: &usize| Step { at_ms: self.steps[*at].at_ms.saturating_sub(began), ..self.steps[*at].clone() };

        // Marks with no step between them are told apart by their order.
        let order = |name: &str| match self.marks.iter().position(|mark| mark.name == name) {
            None if name == crate::capture::BASELINE => 0,
            found => found.unwrap_or(self.marks.len()) + 1,
        };
        let ends_inside = withheld.is_some_and(|(start, stop)| order(start) < order(to) && order(to) <= order(stop));
        let last = self.marks.iter().find(|mark| mark.name == to && !ends_inside).and_then(|mark| mark.screen.clone());
        let gaps = self.gaps.iter().filter(|gap| whole.start < **gap && **gap <= whole.end && !touches_hidden(gap));
        let answers = (0..whole.start).filter(|at| !is_hidden(at) && self.is_answer(*at));
        Self {
            format_version: FORMAT_VERSION,
            width: self.width,
            height: self.height,
            steps: kept.iter().map(step).collect(),
            marks: vec![Mark { name: to.into(), steps_before: kept.len(), screen: last, live: None }],
            gaps: gaps.map(|gap| kept.partition_point(|at| at < gap)).collect(),
            answers: answers.map(|at| Step { screen: None, at_ms: 0, ..self.steps[at].clone() }).collect(),
        }
    }

    /// How the steps before a checkpoint finished, and what was on the screen there.
    pub fn episode_at(&self, checkpoint: &str) -> (Option<&Finish>, Option<&Live>) {
        let count = self.steps_before(checkpoint);
        let finish = self.steps[..count].last().and_then(Step::finish);
        let named = self.marks.iter().find(|mark| mark.name == checkpoint);
        let mark = named.or(self.marks.iter().find(|mark| mark.steps_before == count));
        (finish, mark.and_then(|mark| mark.live.as_ref()))
    }

    /// Makes `finish` the last step.
    pub fn end_with(&mut self, finish: Finish) {
        let (screen, count) = (self.screen_before(self.steps.len()).map(str::to_owned), self.steps.len());
        match self.steps.last_mut() {
            Some(Step { action: Action::Finish(own), .. }) => *own = finish,
            last => {
                let at_ms = last.map_or(0, |step| step.at_ms);
                self.steps.push(Step { action: Action::Finish(finish), at_ms, screen, target: None });
                self.marks.iter_mut().filter(|mark| mark.steps_before == count).for_each(|mark| mark.steps_before += 1);
            }
        }
    }

    /// Whether a step is the only one in its dialog, and types nothing.
    pub fn is_answer(&self, at: usize) -> bool {
        let title = |at: usize| Some(&self.steps.get(at)?.dialog()?.title);
        let is_alone =
            title(at).is_some() && title(at + 1) != title(at) && at.checked_sub(1).and_then(title) != title(at);
        is_alone && matches!(self.steps[at].action, Action::Click { .. } | Action::Key { .. })
    }

    /// The screen before a step, counted from 0. After the last step, it is that of the mark there.
    pub fn screen_before(&self, step: usize) -> Option<&str> {
        match self.steps.get(step) {
            Some(step) => step.screen.as_deref(),
            None => self.marks.iter().rfind(|mark| mark.steps_before == step)?.screen.as_deref(),
        }
    }

    /// Each stretch of typed text that one field or line would hold.
    pub fn typed_lines(&self) -> impl Iterator<Item = &str> {
        let texts = self.steps.iter().map(|step| if let Action::Type { text } = &step.action { text } else { "" });
        texts.flat_map(|text| text.split(['\n', '\t'])).map(str::trim).filter(|line| !line.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_is_left_out_of_the_steps_and_the_screens() {
        let steps = (0..5).map(|at| Step {
            action: Action::Type { text: at.to_string() },
            at_ms: at,
            screen: None,
            target: None,
        });
        let marks = [("seed", 1), ("in", 2), ("out", 3), ("end", 4)];
        let marks = marks.map(|(name, steps_before)| Mark {
            name: name.into(),
            steps_before,
            screen: Some(name.into()),
            live: None,
        });
        let shown =
            Demonstration { steps: steps.collect(), marks: marks.into(), gaps: vec![3, 4], ..Default::default() };
        let task = shown.excerpt("seed", "end", Some(("in", "out")));
        assert_eq!(task.typed_lines().collect::<String>(), "13");
        assert_eq!((task.screen_before(2), &task.gaps[..]), (Some("end"), &[2][..]));
        assert_eq!(shown.excerpt("seed", "out", Some(("in", "end"))).screen_before(1), None);
        assert_eq!(shown.excerpt("baseline", "exit", None).typed_lines().collect::<String>(), "01234");
    }
}
