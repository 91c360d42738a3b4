//! Whether each part of a fresh draft is asked for by a goal of the task.
//!
//! A change that is undone piece by piece often leaves a file that a guard refuses. That would hide a missing goal, so
//! here the guards have no say.

use super::state::State;
use crate::authoring::prove::record::Kind;
use deskcap_core::task::{Part, Task};
use std::collections::BTreeSet;

fn undone_parts<'a>(task: &'a Task, state: &State<'_>) -> BTreeSet<Option<&'a str>> {
    let mut grader = task.grader(state);
    task.goals().filter(|check| !grader.passes(check)).map(|check| check.part.as_deref()).collect()
}

/// The parts that can be undone with every goal of the task passing, and whose undoing alone fails none.
pub fn unasked_parts<'a>(task: &Task, draft: &'a Task, states: &[State<'_>]) -> Vec<&'a Part> {
    let is_in_task = |part: &Part| {
        let mut goals = draft.goals().filter(|goal| goal.part.as_deref() == Some(&part.id.0));
        goals.all(|goal| task.goals().any(|own| own.source == goal.source))
    };
    let doubtful: Vec<&Part> = draft.parts.iter().filter(|part| !is_in_task(part)).collect();
    let undone = states.iter().filter(|state| state.kind == Kind::Undone && !doubtful.is_empty());
    let graded: Vec<_> =
        undone.map(|state| (undone_parts(draft, state), undone_parts(task, state).is_empty())).collect();
    let is_unasked = |part: &&Part| {
        let mut own = graded.iter().filter(|(parts, _)| parts.contains(&Some(&part.id.0)));
        own.clone().any(|(_, is_done)| *is_done) && own.all(|(parts, is_done)| *is_done || parts.len() > 1)
    };
    doubtful.into_iter().filter(is_unasked).collect()
}
