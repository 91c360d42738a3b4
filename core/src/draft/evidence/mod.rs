//! What a draft goes by: the states of the home, the prompt, the clock, and the author's answers.

mod answers;
pub mod calendar;
mod clock;
pub mod looks;
mod lookups;
mod prompt;
mod quotes;
mod requests;
mod state;
mod vocabulary;

pub use answers::{Answers, choice_id};
pub use clock::Clock;
pub use prompt::Prompt;
pub use state::State;
pub use vocabulary::Vocabulary;

use crate::files::Files;
use crate::roles::{DCONF_DATABASE, Ownership, Role};
use crate::task::commands::Commands;
use lookups::Lookups;
use std::cell::OnceCell;

pub struct Input<'a> {
    pub seed: &'a dyn Files,
    /// The demonstration, then any other right attempts. Never empty.
    pub ends: Vec<&'a dyn Files>,
    /// The seed, saved with no change.
    pub resaves: Vec<&'a dyn Files>,
    pub wrongs: Vec<&'a dyn Files>,
    pub ownership: &'a Ownership,
    pub application: String,
    /// When the demonstration began and ended, in milliseconds since 1970, if that is known.
    pub times: Option<(u64, u64)>,
    pub wording: Wording<'a>,
}

/// What the author says of a task.
#[derive(Clone, Copy, Default)]
pub struct Wording<'a> {
    pub prompt: Option<&'a str>,
    pub name: Option<&'a str>,
    /// Whether the guards go into the task, or are listed apart.
    pub guards: bool,
    /// The ids of the choices that are answered with yes, and with no.
    pub pinned: &'a [String],
    pub freed: &'a [String],
    /// The command readers through which their files are seen.
    pub commands: Option<&'a Commands>,
    /// A check of the kind `answer_is` or `infeasible`, in place of what the demonstration finished with.
    pub finish: Option<&'a crate::task::Kind>,
}

pub struct Evidence<'a> {
    pub seed: State<'a>,
    pub end: State<'a>,
    pub other_ends: Vec<State<'a>>,
    pub resaves: Vec<State<'a>>,
    pub wrongs: Vec<State<'a>>,
    pub ownership: &'a Ownership,
    pub prompt: Prompt,
    pub answers: Answers,
    /// Whether the end is known to hold an edit. It is not when two results are only compared.
    pub has_edit: bool,
    times: Option<(u64, u64)>,
    clock: OnceCell<Clock>,
    lookups: OnceCell<Lookups>,
}

impl<'a> Evidence<'a> {
    pub fn new(input: &Input<'a>) -> Self {
        let Wording { prompt, pinned, freed, commands, .. } = input.wording;
        let states = |all: &[&'a dyn Files]| all.iter().map(|files| State::new(*files, commands)).collect();
        let answers = pinned.iter().map(|id| (id.clone(), true)).chain(freed.iter().map(|id| (id.clone(), false)));
        Self {
            seed: State::new(input.seed, commands),
            end: State::new(input.ends[0], commands),
            other_ends: states(&input.ends[1..]),
            resaves: states(&input.resaves),
            wrongs: states(&input.wrongs),
            ownership: input.ownership,
            prompt: Prompt::new(prompt.unwrap_or_default()),
            answers: answers.collect(),
            has_edit: true,
            times: input.times,
            clock: OnceCell::new(),
            lookups: OnceCell::new(),
        }
    }

    pub fn role(&self, path: &str) -> Role {
        if path == DCONF_DATABASE { Role::ApplicationState } else { self.ownership.role(path, false) }
    }

    pub fn clock(&self) -> &Clock {
        let recorded = self.times.map(|(start, end)| Clock::between(start, end));
        self.clock.get_or_init(|| recorded.unwrap_or_else(|| Clock::gathered(&self.seed, &self.end)))
    }

    /// The files of the seed in which `value` stands.
    pub fn holders<'s>(&'s self, value: &'s str) -> impl Iterator<Item = &'s str> {
        self.lookups.get_or_init(|| Lookups::new(&self.seed)).holders(value)
    }

    /// Whether a value that looks made up, and is now in the file `path`, could be read in the seed. The seed's own
    /// stamps are often of the same day, so a date counts only in another document.
    pub fn is_looked_up(&self, value: &str, path: &str) -> bool {
        let is_telling = looks::is_random(value) || looks::is_clock_reading(value.trim());
        let is_other_document = |holder: &str| !holder.starts_with(path) && !crate::paths::is_hidden(holder);
        value.len() >= 6 && self.holders(value).any(|holder| is_telling || is_other_document(holder))
    }

    pub fn is_pinned(&self, id: &str) -> bool {
        self.answers.get(id) == Some(&true)
    }
}
