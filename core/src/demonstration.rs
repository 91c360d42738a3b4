//! `demonstration.json`: the actions that were made on a computer while it was captured.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`].

use serde::{Deserialize, Serialize};

pub const FILE: &str = "demonstration.json";
pub const FORMAT_VERSION: u32 = 1;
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// Since the capture began.
    pub at_ms: u64,
    /// The screen just before the action, as a path from the demonstration's folder.
    pub screen: Option<String>,
}

/// A checkpoint's place among the steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub steps_before: usize,
    pub screen: Option<String>,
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

    /// The steps from one checkpoint to another, without those between the two checkpoints of `withheld`.
    pub fn between(&self, from: &str, to: &str, withheld: Option<(&str, &str)>) -> Vec<&Step> {
        let span = |from, to| self.steps_before(from)..self.steps_before(to);
        let withheld = withheld.map_or(0..0, |(from, to)| span(from, to));
        span(from, to).filter(|at| !withheld.contains(at)).map(|at| &self.steps[at]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_is_left_out_of_the_steps() {
        let steps = (0..5).map(|at_ms| Step { action: Action::Type { text: String::new() }, at_ms, screen: None });
        let marks = [("seed", 1), ("in", 2), ("out", 3), ("end", 4)];
        let marks = marks.map(|(name, steps_before)| Mark { name: name.into(), steps_before, screen: None });
        let shown = Demonstration { steps: steps.collect(), marks: marks.into(), ..Demonstration::default() };
        let times = |steps: Vec<&Step>| steps.iter().map(|step| step.at_ms).collect::<Vec<_>>();
        assert_eq!(times(shown.between("seed", "end", Some(("in", "out")))), [1, 3]);
        assert_eq!(times(shown.between("baseline", "exit", None)), [0, 1, 2, 3, 4]);
    }
}
