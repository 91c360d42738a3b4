//! The states in which an episode ends otherwise: with another answer, another claim or another screen.

use super::state::State;
use crate::authoring::prove::record::Kind;
use crate::authoring::saved::Saved;
use deskcap_core::episode::{self, FINISH_FILE, Finish, LIVE_FILE, Live};
use deskcap_core::task::Task;
use deskcap_core::task::kinds::{AnswerIs, Kind as CheckKind};

/// An answer that is well outside any sensible tolerance.
fn other_than(answer: &str) -> String {
    match answer.parse::<f64>() {
        Ok(number) => format!("{}", (number * 1.5 + 1.0_f64.copysign(number)).round()),
        Err(_) => format!("{answer}x"),
    }
}

fn answers(own: &AnswerIs) -> Vec<(Kind, String, Option<Finish>)> {
    let right = own.spelled();
    let (first, rest) = right.split_once("; ").unwrap_or((&right, ""));
    let wrong = other_than(first);
    let respelled = if right.parse::<f64>().is_ok() && !right.contains('e') {
        format!(" {right}{} ", if right.contains('.') { "0" } else { ".0" })
    } else {
        format!(" {}. ", right.to_ascii_uppercase().replace(' ', "  "))
    };
    let given = [
        (Kind::OtherSpelling, respelled),
        (Kind::Altered, format!("{wrong}; {rest}").trim_end_matches("; ").to_owned()),
        (Kind::EveryCandidate, format!("{right}; {wrong}")),
        (Kind::EveryCandidate, format!("{wrong} or {right}")),
    ];
    let given =
        given.into_iter().map(|(kind, text)| (kind, format!("the answer {text:?}"), Some(Finish::answering(text))));
    given.chain([(Kind::Undone, "a finish with no answer".into(), Some(Finish::default()))]).collect()
}

pub fn states<'a>(task: &Task, end: &'a Saved) -> Vec<State<'a>> {
    let mut finishes = Vec::new();
    match task.right_finish() {
        Some(own) if own == Finish::infeasible() => {
            finishes.push((Kind::FalseClaim, "the claim that it is done".into(), Some(Finish::default())));
        }
        _ => finishes.push((Kind::FalseClaim, "the claim that it cannot be done".into(), Some(Finish::infeasible()))),
    }
    finishes.extend(task.right_finish().map(|_| (Kind::Undone, "an episode that is not finished".into(), None)));
    let kinds = task.goals().flat_map(|check| check.with_alternatives()).map(|check| &check.kind);
    finishes.extend(
        kinds
            .filter_map(|kind| if let CheckKind::AnswerIs(own) = kind { Some(answers(own)) } else { None })
            .take(1)
            .flatten(),
    );
    let finished = |(kind, what, finish): (Kind, String, Option<Finish>)| {
        State::whole(kind, what, end).with(FINISH_FILE, finish.as_ref().map(episode::bytes))
    };
    let mut states: Vec<State<'a>> = finishes.into_iter().map(finished).collect();
    if let Some(mut live) = episode::read::<Live>(end, LIVE_FILE).ok().flatten().filter(|_| task.reads_live_state()) {
        live.pages.iter_mut().for_each(|page| page.address = page.address.replacen("//", "//other.", 1));
        live.windows.iter_mut().for_each(|title| *title = "Another window".into());
        live.clipboard = live.clipboard.map(|text| text + "x");
        live.widgets.iter_mut().for_each(|widget| (widget.text, widget.on) = (format!("{}x", widget.text), !widget.on));
        let asks_for_something = |kind: &CheckKind| match kind {
            CheckKind::PageOpen(own) => !own.absent,
            CheckKind::WindowOpen(own) => !own.absent,
            other => other.episode_file() == Some(LIVE_FILE),
        };
        let other = State::whole(Kind::Altered, "other pages, windows, widgets and clipboard".into(), end);
        states.extend(
            task.goals()
                .any(|own| asks_for_something(&own.kind))
                .then(|| other.with(LIVE_FILE, Some(episode::bytes(&live)))),
        );
    }
    states
}
