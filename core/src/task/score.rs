//! Sums up the results of a task's checks. Every reward and score comes from here.

use super::check::{Check, Role};
use super::file::{DEFAULT_PART, Task};
use super::found::{Found, Pictures, Verdict};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct CheckResult {
    pub id: String,
    pub kind: &'static str,
    pub role: Role,
    /// Of a goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub file: String,
    pub result: Verdict,
    pub expected: String,
    pub found: Found,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pictures: Option<Pictures>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PartResult {
    pub id: String,
    pub weight: f64,
    pub result: Verdict,
}

/// The three figures are `None` when the grade is undecided: a fault is never a score.
#[derive(Clone, Debug, Serialize)]
pub struct Grade {
    pub task: String,
    pub result: Verdict,
    /// 1 if every check passed, and otherwise 0.
    pub reward: Option<u8>,
    /// The weighted share of the parts that are done, or 0 unless every guard passed.
    pub score: Option<f64>,
    /// The share of the goals that passed.
    pub checks_passed: Option<f64>,
    pub parts: Vec<PartResult>,
    pub checks: Vec<CheckResult>,
}

impl CheckResult {
    pub(super) fn new(check: &Check, result: Verdict, found: Found) -> Self {
        let part = (!check.is_guard()).then(|| check.part.as_deref().unwrap_or(DEFAULT_PART).to_owned());
        let (id, file) = (check.id.clone(), check.target.spelling().to_owned());
        let pictures = if let Found::Illustrated(_, own) = &found { Some((**own).clone()) } else { None };
        Self {
            pictures,
            id,
            kind: check.kind.name(),
            role: check.role,
            part,
            file,
            result,
            expected: check.expectation(),
            found,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.result == Verdict::Passed
    }
}

impl Grade {
    pub(super) fn new(task: &Task, checks: Vec<CheckResult>) -> Self {
        let result = checks.iter().map(|check| check.result).max().unwrap_or(Verdict::Failed);
        let mut worst: foldhash::HashMap<&str, Verdict> = Default::default();
        for (part, result) in checks.iter().filter_map(|check| Some((check.part.as_deref()?, check.result))) {
            worst.entry(part).and_modify(|own| *own = result.max(*own)).or_insert(result);
        }
        let part = |part: &super::file::Part| {
            let result = worst.get(&*part.id).copied().unwrap_or(Verdict::Failed);
            PartResult { id: part.id.0.clone(), weight: part.weight(), result }
        };
        let parts: Vec<PartResult> = task.parts.iter().map(part).collect();
        let reward = u8::from(result == Verdict::Passed);
        // A task of guards alone is all or nothing.
        let share = |all: Vec<(f64, Verdict)>| {
            let largest = all.iter().map(|(weight, _)| *weight).fold(0.0, f64::max);
            let sum = |counts: fn(Verdict) -> bool| {
                all.iter().filter(|(_, own)| counts(*own)).fold(0.0, |sum, (weight, _)| sum + weight / largest)
            };
            if all.is_empty() { reward.into() } else { sum(|own| own == Verdict::Passed) / sum(|_| true) }
        };
        let (guards, goals): (Vec<_>, Vec<_>) = checks.iter().partition(|check| check.role == Role::Guard);
        let is_unharmed = guards.iter().all(|guard| guard.has_passed());
        let score =
            if is_unharmed { share(parts.iter().map(|part| (part.weight, part.result)).collect()) } else { 0.0 };
        let checks_passed = share(goals.iter().map(|goal| (1.0, goal.result)).collect());
        let is_decided = result != Verdict::Undecided;
        Self {
            task: task.name.clone(),
            result,
            reward: is_decided.then_some(reward),
            score: is_decided.then_some(score),
            checks_passed: is_decided.then_some(checks_passed),
            parts,
            checks,
        }
    }
}
