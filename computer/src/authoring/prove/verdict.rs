//! What the attempts of a proof come to, in counts and in words.

use super::record::{Attempt, Counts, Kind, Outcome, ProofStatus};

const MOST_REASONS: usize = 8;

impl Counts {
    pub(super) fn of(attempts: &[Attempt], states: &[Attempt]) -> Self {
        let count = |all: &[Attempt], fits: &dyn Fn(&Attempt) -> bool| all.iter().filter(|own| fits(own)).count();
        let is_derived = |own: &Attempt| matches!(own.kind, Kind::Typo | Kind::StepDropped | Kind::Detour);
        let ended = |own: &Attempt, outcome, as_expected| own.outcome == outcome && own.as_expected == as_expected;
        let (caught, missed) =
            (|own: &Attempt| ended(own, Outcome::Failed, true), |own: &Attempt| ended(own, Outcome::Passed, false));
        let (accepted, refused) =
            (|own: &Attempt| ended(own, Outcome::Passed, true), |own: &Attempt| ended(own, Outcome::Failed, false));
        let is_right = |own: &Attempt| accepted(own) || refused(own);
        let is_met = |kind| attempts.iter().chain(states).any(|own| own.kind == kind && own.as_expected);
        Self {
            nothing_fails: is_met(Kind::Nothing),
            replays: count(attempts, &|own| own.kind == Kind::Replay),
            replays_passed: count(attempts, &|own| own.kind == Kind::Replay && own.as_expected),
            wrong_attempts: count(attempts, &|own| is_derived(own) && (caught(own) || missed(own))),
            wrong_caught: count(attempts, &|own| is_derived(own) && caught(own)),
            same_content: count(attempts, &|own| own.outcome == Outcome::SameContent),
            reset_restores: is_met(Kind::Reset),
            saved_nothing: count(attempts, &|own| own.outcome == Outcome::SavedNothing),
            wrong_states: count(states, &|own| caught(own) || missed(own)),
            wrong_states_caught: count(states, &caught),
            right_states: count(states, &is_right) + count(attempts, &|own| is_derived(own) && is_right(own)),
            right_states_passed: count(states, &accepted) + count(attempts, &|own| is_derived(own) && accepted(own)),
            left_free: count(states, &|own| own.outcome == Outcome::LeftFree),
        }
    }
}

/// Why these attempts prove nothing, if that is so: one reason of each kind first.
pub fn reasons<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Vec<String> {
    let mut found: Vec<(usize, Kind, String)> = Vec::new();
    for (kind, reason) in attempts.filter_map(|own| Some((own.kind, own.reason()?))) {
        let rank = found.iter().filter(|own| own.1 == kind).count();
        if found.iter().all(|own| own.2 != reason) {
            found.push((rank, kind, reason));
        }
    }
    found.sort_by_key(|own| own.0);
    found.into_iter().take(MOST_REASONS).map(|own| own.2).collect()
}

impl Attempt {
    pub(super) fn verdict(&self) -> ProofStatus {
        match self.outcome {
            _ if self.as_expected => ProofStatus::Proven,
            Outcome::Undecided => ProofStatus::Undecided,
            _ => ProofStatus::Failed,
        }
    }

    /// The outcome in words.
    pub fn result(&self) -> &'static str {
        match (self.outcome, self.as_expected) {
            (Outcome::Passed, true) => "passed",
            (Outcome::Passed, false) => "passed, and should not have",
            (Outcome::Failed, true) => "failed, as it should",
            (Outcome::Failed, false) => "failed, and should have passed",
            (Outcome::SameContent, _) => "passed, and saved the same content",
            (Outcome::SavedNothing, _) => "saved nothing, and so shows nothing",
            (Outcome::LeftFree, _) => "passed, since the task leaves that free",
            (Outcome::Diverged, _) => "diverged",
            (Outcome::Restored, _) => "the seed is restored",
            (Outcome::NotRestored, _) => "the seed is not restored",
            (Outcome::Undecided, _) => "undecided",
        }
    }

    /// What a reader should know beyond its result. The checks that caught a wrong attempt are no news.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let details = self.details.iter().filter(|_| !self.as_expected || self.kind == Kind::Replay).cloned();
        let screens = [("recorded", &self.recorded_screenshot), ("met", &self.screenshot)].into_iter();
        let screens = screens
            .filter_map(|(word, file)| Some(format!("the screen that was {word} is {} in the bundle", file.as_ref()?)));
        details.chain(self.differences.iter().map(ToString::to_string)).chain(screens)
    }

    /// Why it stands in the way of the proof, if it does.
    pub fn reason(&self) -> Option<String> {
        let (description, detail) = (&self.description, self.details.last().map_or("", String::as_str));
        Some(match (self.outcome, self.differences.first()) {
            _ if self.as_expected => return None,
            (Outcome::Undecided, _) => format!("Undecided ({description}): {detail}."),
            (Outcome::Diverged, _) => format!("The demonstration does not replay: {detail}."),
            (Outcome::NotRestored, _) => format!("A reset does not restore the seed: {detail}."),
            (Outcome::Passed, _) if self.kind == Kind::Nothing => "The task is too weak: doing nothing passes.".into(),
            (Outcome::Passed, Some(first)) => {
                format!("The task is too weak: an attempt that {description} passes, though {first}.")
            }
            (Outcome::Passed, None) => format!("The task is too weak: it passes {description}."),
            _ if self.kind == Kind::Replay => {
                format!("The task is too strict, or the replay saves something else: {detail}.")
            }
            _ if self.step.is_some() || self.kind == Kind::Detour => {
                format!(
                    "The task is too strict: an attempt that {description} saves the same content and fails, as {detail}."
                )
            }
            _ => format!("The task is too strict: it fails {description}, as {detail}."),
        })
    }
}
