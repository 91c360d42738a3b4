//! Attempts in the application, each made from the demonstration by one change.

use super::record::Kind;
use deskcap_core::demonstration::{Action, Step};
use deskcap_core::text::shorten;
use deskcap_readers::editing::mistyped;

/// Shorter text may be a shortcut, which Backspace would not take back.
const SHORTEST_CORRECTED: usize = 3;

/// Steps are counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Deviation {
    Drop(usize),
    Mistype(usize, String),
    /// A slip that is corrected in this step, and a second save with this chord. Either may be missing.
    Detour(Option<usize>, Option<Action>),
}

/// The edits of the files cover most ways of being wrong, so few attempts need a computer.
pub fn deviations(all: &[Step]) -> Vec<Deviation> {
    let steps = all.split_last().filter(|own| own.0.finish().is_some()).map_or(all, |own| own.1);
    let texts = steps.iter().enumerate().filter_map(|(at, step)| match &step.action {
        Action::Type { text } => Some((at, text)),
        _ => None,
    });
    let longest = texts.max_by_key(|(_, text)| text.trim().len());
    let is_save = |action: &&Action| matches!(action, Action::Key { keys, .. } if keys == &["Control", "s"]);
    let save = steps.iter().map(|step| &step.action).rfind(is_save).cloned();
    let corrected = longest.filter(|own| own.1.trim().len() >= SHORTEST_CORRECTED).map(|own| own.0);
    let detour = (corrected.is_some() || save.is_some()).then_some(Deviation::Detour(corrected, save));
    let typo = longest.and_then(|(at, text)| Some(Deviation::Mistype(at, mistyped(text)?)));
    // To drop the last step is mostly to save nothing.
    let dropped = (steps.len() > 1).then(|| Deviation::Drop((steps.len() - 2) / 2));
    [detour, typo, dropped].into_iter().flatten().collect()
}

impl Deviation {
    pub fn step(&self) -> Option<usize> {
        match self {
            Self::Drop(at) | Self::Mistype(at, _) => Some(*at),
            Self::Detour(at, _) => *at,
        }
    }

    /// What is done in the place of the step `at`.
    pub fn revise(&self, at: usize, action: Action) -> Vec<Action> {
        match (self, action) {
            (_, action) if self.step() != Some(at) => vec![action],
            (Self::Drop(_), _) => Vec::new(),
            (Self::Mistype(_, text), _) => vec![Action::Type { text: text.clone() }],
            (Self::Detour(..), Action::Type { text }) => {
                let (body, ending) = text.split_at(text.trim_end_matches(['\n', '\t']).len());
                let correction = Action::Key { keys: vec!["Backspace".into()], repeat: 1 };
                vec![Action::Type { text: format!("{body}q") }, correction, Action::Type { text: ending.into() }]
            }
            (Self::Detour(..), action) => vec![action],
        }
    }

    /// The kind of attempt, and what it does in words.
    pub fn label(&self, steps: &[Step]) -> (Kind, String) {
        match self {
            Self::Drop(at) => (Kind::StepDropped, format!("dropped step {} ({})", at + 1, steps[*at].words())),
            Self::Mistype(at, text) => (Kind::Typo, format!("typed {:?} in step {}", shorten(text, 60), at + 1)),
            Self::Detour(at, save) => {
                let corrected = at.map(|at| format!("corrected a slip in step {}", at + 1));
                let detours: Vec<String> =
                    corrected.into_iter().chain(save.as_ref().map(|_| "saved twice".into())).collect();
                (Kind::Detour, detours.join(" and "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_corrected_before_the_key_that_enters_the_text() {
        let typed = ["", "49", "日本", "- ", "az"].map(|text| mistyped(text).unwrap_or_default());
        assert_eq!(typed, ["", "59", "日x", "", "ay"]);
        let typing = |text: &str| Action::Type { text: text.into() };
        let steps =
            ["a", "oat milk\n", "b"].map(|text| Step { action: typing(text), at_ms: 0, screen: None, target: None });
        let found = deviations(&steps);
        assert_eq!(
            found,
            [Deviation::Detour(Some(1), None), Deviation::Mistype(1, "oat nilk\n".into()), Deviation::Drop(0)]
        );
        let actions = found[0].revise(1, typing("oat milk\n"));
        assert_eq!((&actions[0], &actions[2]), (&typing("oat milkq"), &typing("\n")));
    }
}
