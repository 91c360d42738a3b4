//! Wrong attempts, each made from the demonstration by one change.

use super::record::Kind;
use crate::authoring::replay::{Deviation, describe};
use deskcap_core::demonstration::{Action, Step};
use deskcap_core::text::shorten;

const MOST_TYPOS: usize = 3;
const MOST_DROPS: usize = 6;

/// `save` is the step that made the task pass.
pub fn deviations(steps: &[Step], save: usize) -> Vec<Deviation> {
    let typo = |(at, step): (usize, &Step)| match &step.action {
        Action::Type { text } => Some(Deviation::Mistype(at, mistyped(text)?)),
        _ => None,
    };
    let typos = steps.iter().enumerate().filter_map(typo).collect();
    // To drop a last step that saves is to stop before the save.
    let drops = (0..steps.len()).filter(|at| *at != save || at + 1 < steps.len()).map(Deviation::Drop).collect();
    [Deviation::StopBefore(save)]
        .into_iter()
        .chain(spread(typos, MOST_TYPOS))
        .chain(spread(drops, MOST_DROPS))
        .collect()
}

/// The kind of attempt, and what it does in words.
pub fn label(steps: &[Step], deviation: &Deviation) -> (Kind, String) {
    let step = format!("step {}, {}", deviation.step() + 1, describe(&steps[deviation.step()].action));
    match deviation {
        Deviation::StopBefore(_) => (Kind::StoppedBeforeSave, format!("stopped before {step}")),
        Deviation::Drop(_) => (Kind::StepDropped, format!("dropped {step}")),
        Deviation::Mistype(at, text) => (Kind::Typo, format!("typed {:?} in step {}", shorten(text, 60), at + 1)),
    }
}

/// At most `most` items, evenly from the first to the last.
fn spread<T: Clone>(items: Vec<T>, most: usize) -> Vec<T> {
    if items.len() <= most {
        return items;
    }
    (0..most).map(|at| items[at * (items.len() - 1) / (most - 1)].clone()).collect()
}

/// The middle letter or digit becomes another of its kind, so that a field that takes the text takes the typo too.
fn mistyped(text: &str) -> Option<String> {
    let places: Vec<(usize, char)> = text.char_indices().filter(|(_, own)| own.is_alphanumeric()).collect();
    let (at, own) = *places.get(places.len() / 2)?;
    let other = match own {
        '9' | 'z' | 'Z' => char::from(own as u8 - 1),
        _ if own.is_ascii() => char::from(own as u8 + 1),
        _ => 'x',
    };
    Some(format!("{}{other}{}", &text[..at], &text[at + own.len_utf8()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_demonstration_gives_a_bounded_spread_of_attempts() {
        let typed = ["", "49", "日本", "- ", "az"].map(|text| mistyped(text).unwrap_or_default());
        assert_eq!(typed, ["", "48", "日x", "", "ay"]);
        let steps = vec![Step { action: Action::Type { text: "a".into() }, at_ms: 0, screen: None }; 102];
        let places: Vec<usize> = deviations(&steps, 101).iter().map(Deviation::step).collect();
        assert_eq!(places, [101, 0, 50, 101, 0, 20, 40, 60, 80, 100]);
    }
}
