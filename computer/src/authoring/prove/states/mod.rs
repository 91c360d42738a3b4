//! The part of a proof that needs no desktop: the task is graded on edited copies of what was saved.
//!
//! An edit of bytes may change nothing that matters, such as a time stamp. So a state that the task passes is wrong
//! only if it has lost a value that the prompt asks for, or if a fresh draft refuses it. Any other is named as left free.

mod cover;
mod ending;
mod making;
mod state;

use super::record::{Attempt, Kind, Outcome, complaint};
use crate::Call;
use crate::authoring::saved::Saved;
use crate::parallel::{cores, side_by_side};
use deskcap_core::draft::{Input, LIVE_CHOICE, Wording};
use deskcap_core::episode::FINISH_FILE;
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::paths::{is_hidden, is_within};
use deskcap_core::roles::Ownership;
use deskcap_core::task::{self, Task, Verdict};
use deskcap_core::text::{contains_whole, sha256};
use deskcap_readers::editing::unpacked_text;
use making::Making;
use state::State;

/// The homes that a proof goes by.
pub struct Results {
    pub seed: Saved,
    /// What the demonstration saves, once or more.
    pub ends: Vec<Saved>,
    /// What the further demonstrations saved.
    pub rights: Vec<Saved>,
    pub wrongs: Vec<Saved>,
    pub ownership: Ownership,
    /// When the ends were made, in milliseconds since 1970.
    pub times: Option<(u64, u64)>,
}

impl Results {
    /// What a draft is made from: the seed, and everything that is right.
    pub(crate) fn input<'a>(&'a self, wording: Wording<'a>) -> Input<'a> {
        let ends = self.ends.iter().chain(&self.rights).map(|own| own as &dyn Files).collect();
        let (resaves, wrongs, application) = Default::default();
        Input {
            seed: &self.seed,
            ends,
            resaves,
            wrongs,
            ownership: &self.ownership,
            application,
            times: self.times,
            wording,
        }
    }
}

/// The goal that says how the agent is to finish.
pub(crate) fn finish_of(task: &Task) -> Option<&task::Kind> {
    task.goals().map(|own| &own.kind).find(|kind| kind.episode_file() == Some(FINISH_FILE))
}

/// For a draft like `task`.
pub(crate) fn wording_of(task: &Task) -> Wording<'_> {
    Wording {
        prompt: Some(&task.prompt),
        guards: true,
        commands: Some(&task.commands),
        finish: finish_of(task),
        ..Wording::default()
    }
}

/// The task as deskcap would draft it today, with its author's choices.
pub(crate) struct Draft(pub Option<Task>);

impl Draft {
    pub fn new(task: &Task, results: &Results) -> Self {
        let draft = |pinned: &[String], freed: &[String]| {
            let input = results.input(Wording { pinned, freed, ..wording_of(task) });
            (!input.ends.is_empty()).then(|| input.draft().ok()).flatten()
        };
        let Some(plain) = draft(&[], &[]) else { return Self(None) };
        let overruled = |pinned: bool| -> Vec<String> {
            // A bundle does not have the seed's screen, so the draft cannot tell what is new on the end's.
            let answer = |id: &str| task.choice(id).or(id.starts_with(LIVE_CHOICE).then_some(false));
            let others = plain.choices.iter().filter(|own| own.pinned != pinned && answer(&own.id) == Some(pinned));
            others.map(|own| own.id.clone()).collect()
        };
        let (pinned, freed) = (overruled(true), overruled(false));
        Self(if pinned.is_empty() && freed.is_empty() {
            plain.task
        } else {
            draft(&pinned, &freed).and_then(|own| own.task)
        })
    }

    pub fn passes(&self, files: &dyn Files) -> bool {
        self.0.as_ref().is_some_and(|task| task.grade(files).result == Verdict::Passed)
    }

    fn refuses(&self, state: &State<'_>) -> bool {
        self.0.as_ref().and_then(|task| state.objection(task)).is_some_and(|own| own.result == Verdict::Failed)
    }
}

/// What came of the states.
#[derive(Default)]
pub struct States {
    pub attempts: Vec<Attempt>,
    /// In sentences.
    pub not_tried: Vec<String>,
}

/// What a prompt puts in quotes, and its numbers of three characters or more.
fn asked_values(prompt: &str) -> impl Iterator<Item = &str> {
    let quoted = prompt.split(['"', '“', '”']).skip(1).step_by(2);
    let numbers = prompt.split(|own: char| !own.is_ascii_digit() && own != '.').map(|own| own.trim_matches('.'));
    quoted.chain(numbers).filter(|own| own.len() >= 3)
}

struct Judge<'a> {
    task: &'a Task,
    results: &'a Results,
    draft: &'a Draft,
}

impl Judge<'_> {
    fn text(bytes: Option<&Vec<u8>>) -> String {
        bytes.map(|bytes| unpacked_text(bytes)).unwrap_or_default()
    }

    /// A value of the prompt that the demonstration put into a document which a goal reads, and the state lacks.
    fn lost_value(&self, state: &State<'_>) -> Option<&str> {
        let path = &state.path;
        self.task.goals().find(|check| !is_hidden(path) && check.target.spelling() == path)?;
        let texts =
            [self.results.seed.files.get(path), self.results.ends.first()?.files.get(path), state.content(path)]
                .map(Self::text);
        let holders = |value: &str| texts.each_ref().map(|text| contains_whole(text, value, char::is_alphanumeric));
        asked_values(&self.task.prompt).find(|value| holders(value) == [false, true, false])
    }

    /// Whether the very thing that a right state does otherwise is what the task is about.
    fn is_the_edit(&self, state: &State<'_>) -> bool {
        let has_same_content = || {
            let [seed, end] = [Some(&self.results.seed), self.results.ends.first()]
                .map(|own| Self::text(own.and_then(|own| own.files.get(&state.path))));
            !seed.is_empty() && seed == end
        };
        let may_be = match state.kind {
            Kind::OtherFormula => self.task.prompt.contains('='),
            Kind::OtherEncoding => has_same_content(),
            _ => false,
        };
        may_be && self.draft.refuses(state)
    }

    /// `None` for a state that turns out to be neither right nor wrong.
    fn attempt(&self, state: &State<'_>) -> Option<Attempt> {
        let mut attempt = Attempt::new(state.kind, state.description.clone());
        let is_right =
            matches!(state.kind, Kind::Demonstrated | Kind::OtherEncoding | Kind::OtherFormula | Kind::OtherSpelling);
        if let Some(objection) = state.objection(self.task) {
            attempt.details.push(complaint(&objection));
            if objection.result == Verdict::Failed {
                (attempt.outcome, attempt.as_expected) = (Outcome::Failed, !is_right);
            }
            return Some(attempt).filter(|_| !self.is_the_edit(state));
        }
        (attempt.outcome, attempt.as_expected) = (Outcome::Passed, is_right);
        if is_right || state.path.is_empty() {
            return Some(attempt);
        }
        let lost = self.lost_value(state).map(|value| format!("the prompt asks for {value:?}, which it lacks"));
        let why = lost.or_else(|| self.draft.refuses(state).then(|| "a fresh draft of the task refuses it".into()));
        Some(self.missed(attempt, &format!("{:?} {}", state.kind, state.path), why))
    }

    /// An attempt that passed is left free unless there is a reason `why` it is wrong, and the task does not allow it.
    fn missed(&self, mut attempt: Attempt, subject: &str, why: Option<String>) -> Attempt {
        let choice = format!("state-{}", &sha256(subject.as_bytes())[..8]);
        match why {
            Some(why) if self.task.choice(&choice) != Some(false) => {
                attempt.details.push(format!("{why}. If the task is to allow that, leave the choice {choice} free"));
                attempt.choice = Some(choice);
            }
            _ => (attempt.outcome, attempt.as_expected) = (Outcome::LeftFree, true),
        }
        attempt
    }
}

impl States {
    /// Makes the states from `results`, and grades each.
    pub fn of(task: &Task, results: &Results, call: &Call) -> Result<Self> {
        Self::beside(task, results, &Draft::new(task, results), call)
    }

    pub(crate) fn beside(task: &Task, results: &Results, draft: &Draft, call: &Call) -> Result<Self> {
        let Some(end) = results.ends.first() else { return Ok(Self::default()) };
        let judge = Judge { task, results, draft };
        let mut states = vec![State::whole(Kind::Nothing, "the seed".into(), &results.seed)];
        states.push(State::whole(Kind::Demonstrated, "the demonstration's result".into(), end));
        for (kind, word, homes) in
            [(Kind::Demonstrated, "right", &results.rights), (Kind::ShownWrong, "wrong", &results.wrongs)]
        {
            states.extend(
                homes
                    .iter()
                    .zip(1..)
                    .map(|(home, number)| State::whole(kind, format!("{word} way {number} that was shown"), home)),
            );
        }
        let checks =
            [task].into_iter().chain(&draft.0).flat_map(|task| task.checks.iter().map(move |check| (task, check)));
        let places: Vec<String> = checks.flat_map(|(task, check)| task.places(check)).collect();
        // A check of a folder passes over what is hidden in it.
        let covers = |place: &str, path: &str| {
            (place.is_empty() || is_within(path, place)) && is_hidden(place) == is_hidden(path)
        };
        let mut not_tried = Vec::new();
        if states[1].objection(task).is_none() {
            let made = Making::new(&results.seed, end, |path| places.iter().any(|place| covers(place, path)));
            not_tried = made.not_tried;
            states.extend(made.states.into_iter().chain(ending::states(task, end)));
        }
        if draft.0.is_none() {
            not_tried.push(
                "No fresh draft could be made, so only the prompt's values told a wrong state from a free one.".into(),
            );
        }
        let attempts = side_by_side(&states, cores(), |state| call.proceed().map(|()| judge.attempt(state)))?;
        let neither = states.iter().zip(&attempts).filter(|own| own.1.is_none());
        not_tried.extend(neither.map(|(state, _)| {
            format!("{} is not counted as right, since that is what the task is about.", state.description)
        }));
        let mut attempts: Vec<Attempt> = attempts.into_iter().flatten().collect();
        for part in draft.0.iter().flat_map(|draft| cover::unasked_parts(task, draft, &states)) {
            let description =
                format!("an attempt that leaves out this part: {}", part.description.as_ref().unwrap_or(&part.id).0);
            let attempt = Attempt { outcome: Outcome::Passed, ..Attempt::new(Kind::Undone, description) };
            attempts.push(judge.missed(
                attempt,
                &part.id.0,
                Some("a fresh draft asks for it, and no goal of the task does".into()),
            ));
        }
        attempts.sort_by_key(|own| own.kind);
        Ok(Self { attempts, not_tried })
    }
}
