//! The questions of one draft, and who answered each.

use crate::draft::evidence::Answers;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Settler {
    Default,
    /// Another right attempt does it otherwise.
    Evidence,
    Author,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub id: String,
    /// Yes pins it, and no frees it.
    pub question: String,
    pub pinned_by_default: bool,
    pub pinned: bool,
    pub settled_by: Settler,
    /// It is about the way in which something was done, which a second right attempt can show to be free.
    #[serde(skip)]
    pub is_about_the_way: bool,
}

pub struct Asking<'a> {
    answers: &'a Answers,
    shown_free: &'a [String],
    pub choices: Vec<Choice>,
    asked: foldhash::HashSet<String>,
}

impl<'a> Asking<'a> {
    /// `shown_free` are the choices that other right attempts have settled.
    pub fn new(answers: &'a Answers, shown_free: &'a [String]) -> Self {
        Self { answers, shown_free, choices: Vec::new(), asked: Default::default() }
    }

    /// Whether something must have been done. Subjects that share an id share the author's answer.
    pub fn whether(&mut self, id: String, question: String, default: bool) -> bool {
        self.ask(id, question, default, false)
    }

    /// Whether something must have been done in the demonstration's way.
    pub fn how(&mut self, id: String, question: String, default: bool) -> bool {
        self.ask(id, question, default, true)
    }

    fn ask(&mut self, id: String, question: String, default: bool, is_about_the_way: bool) -> bool {
        let (pinned, settled_by) = match self.answers.get(&id) {
            Some(&answer) => (answer, Settler::Author),
            None if self.shown_free.contains(&id) => (false, Settler::Evidence),
            None => (default, Settler::Default),
        };
        if self.asked.insert(id.clone()) {
            self.choices.push(Choice {
                id,
                question,
                pinned_by_default: default,
                pinned,
                settled_by,
                is_about_the_way,
            });
        }
        pinned
    }
}
