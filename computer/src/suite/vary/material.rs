//! A task with its steps and its seed, as variants are made from them.

use super::swaps::holds;
use super::tables::{Contents, is_same, number};
use crate::Bundle;
use crate::authoring::Saved;
use crate::suite::SlotKind;
use deskcap_core::demonstration::Demonstration;
use deskcap_core::error::Result;
use deskcap_core::office::address::place;
use deskcap_core::paths::{is_hidden, is_within};
use deskcap_core::task::Task;

pub struct Material {
    pub task: Task,
    pub shown: Demonstration,
    pub seed: Saved,
    pub contents: Contents,
    /// What the steps type and answer, one value each.
    pub said: Vec<String>,
    /// The hidden places that the task reads.
    stores: Vec<String>,
}

pub fn is_address(text: &str) -> bool {
    text.split(':').all(|own| own.len() <= 7 && place(own).is_some())
}

impl Material {
    pub fn of(bundle: &Bundle, task: &Task) -> Result<Self> {
        let (shown, seed) = (bundle.recording(&task.name)?.demonstration, Saved::seed_of(bundle));
        let answers =
            shown.steps.iter().filter_map(|own| own.finish()?.answer.as_deref()).flat_map(|own| own.split("; "));
        let said = shown.typed_lines().chain(answers).map(str::to_owned).collect();
        let stores = task.goals().flat_map(|own| task.places(own)).filter(|own| is_hidden(own)).collect();
        let contents = Contents { tables: Vec::new(), texts: Default::default() };
        let mut material = Self { task: task.clone(), shown, seed, contents, said, stores };
        material.contents = Contents::of(&material.seed, |path| material.is_content(path));
        Ok(material)
    }

    /// Whether a file is the user's, and not just the application's.
    pub fn is_content(&self, path: &str) -> bool {
        !deskcap_core::episode::is_own(path) && (!is_hidden(path) || self.stores.iter().any(|own| is_within(path, own)))
    }

    pub fn is_in_seed(&self, text: &str) -> bool {
        self.contents.texts.iter().any(|(path, own)| holds(path, text) || holds(own, text))
    }

    /// Whether the steps say something that the demonstrator may have worked out, and that other data would make wrong.
    pub fn has_worked_out(&self, looked_up: &[&str]) -> bool {
        let prompt = self.task.prompt.to_lowercase();
        self.said.iter().any(|own| {
            let is_explained = own.starts_with('=')
                || is_address(own)
                || holds(&prompt, &own.to_lowercase())
                || looked_up.iter().any(|cell| is_same(cell, own));
            let mut numbers =
                own.split(|own: char| !own.is_ascii_digit() && own != '.').filter(|own| number(own).is_some());
            !is_explained && (SlotKind::of(own).is_some() || numbers.any(|own| !holds(&prompt, own)))
        })
    }
}
