//! Testing a bundle's tasks in the real application: what is right must pass, and what is wrong must fail.

mod derive;
mod difference;
mod record;
mod trial;

pub use record::{Attempt, Counts, Difference, FILE, Kind, Outcome, Proof, ProofStatus, TaskProof};

use crate::authoring::replay;
use crate::{Bundle, Call, Source, Spec};
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use trial::{Prover, Replayed, Trial};

const REPLAYS: usize = 3;
/// An attempt mostly waits, so even a small machine runs several. Memory sets the upper bound.
const COMPUTERS: (usize, usize) = (5, 10);
/// Views are recursive.
const STACK_BYTES: usize = 16 << 20;

/// Proves the bundle's task `name`, or all its tasks, on fresh computers like `spec`'s. The proof is also written into
/// the bundle. It blocks.
pub fn prove(bundle: Arc<Bundle>, name: Option<&str>, spec: &Spec, call: &Call) -> Result<Proof> {
    let tasks = match (name, &bundle.tasks[..]) {
        (None, all @ [_, ..]) => all.iter().collect(),
        _ => vec![bundle.task(name)?],
    };
    let recordings = tasks.iter().map(|task| bundle.recording(&task.name)).collect::<Result<Vec<_>>>()?;
    tempfile::tempfile_in(&bundle.folder)
        .map_err(|error| Error::io(format!("write the proof into {}", to_text(&bundle.folder)), error))?;
    let mut proof = Proof::of(&bundle, Vec::new());
    for (task, recording) in tasks.into_iter().zip(&recordings) {
        let spec = replay::spec_for(spec, Source::Bundle(bundle.clone()), &recording.demonstration);
        proof.tasks.push(Prover { bundle: &bundle, task, recording, spec, call, backend: OnceLock::new() }.prove()?);
        proof = Proof::of(&bundle, proof.tasks);
        proof.write(&bundle)?;
    }
    Ok(proof)
}

impl Prover<'_> {
    fn prove(&self) -> Result<TaskProof> {
        let started = Instant::now();
        self.call.report(&format!("proving {}: doing nothing, {REPLAYS} replays and a reset", self.task.name));
        let right = [Trial::Nothing].into_iter().chain((1..=REPLAYS).map(Trial::Replay)).chain([Trial::Reset]);
        let (mut attempts, replayed): (Vec<_>, Vec<_>) = self.side_by_side(right.collect())?.into_iter().unzip();
        let replayed: Vec<Replayed> = replayed.into_iter().flatten().collect();
        // A task that fails right attempts would catch every wrong one, and that would show nothing.
        if replayed.len() == REPLAYS {
            let deviations = derive::deviations(&self.recording.demonstration.steps, replayed[0].save);
            let ends: Vec<_> = replayed.into_iter().map(|own| own.end).collect();
            self.call.report(&format!("proving {}: attempts that are derived from the demonstration", self.task.name));
            let derived = deviations.into_iter().map(|deviation| Trial::Derived(deviation, &ends));
            attempts.extend(self.side_by_side(derived.collect())?.into_iter().map(|(attempt, _)| attempt));
        }
        let mut reasons: Vec<String> = Vec::new();
        for reason in attempts.iter().filter_map(Attempt::reason) {
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
        }
        Ok(TaskProof {
            task: self.task.name.clone(),
            task_sha256: self.task.digest(),
            verdict: attempts.iter().map(Attempt::verdict).max().unwrap_or(ProofStatus::Undecided),
            reasons,
            counts: Counts::of(&attempts),
            attempts,
            backend: self.backend.get().copied().unwrap_or_default().to_owned(),
            seconds: (started.elapsed().as_secs_f64() * 10.0).round() / 10.0,
            finished_at: crate::timestamp(),
        })
    }

    /// The results are in the order of the trials.
    fn side_by_side(&self, trials: Vec<Trial<'_>>) -> Result<Vec<(Attempt, Option<Replayed>)>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (waiting, done) = (Mutex::new(trials.iter().enumerate()), Mutex::new(Vec::new()));
        let next = || waiting.lock().next();
        let work = || {
            while let Some((at, trial)) = next() {
                let result = self.run(trial);
                if result.is_err() {
                    waiting.lock().by_ref().for_each(drop);
                }
                done.lock().push((at, result));
            }
        };
        let spawned = std::thread::scope(|scope| {
            (0..cores.clamp(COMPUTERS.0, COMPUTERS.1)).try_for_each(|_| {
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop)
            })
        });
        spawned.map_err(|error| Error::io("start a thread", error))?;
        let mut done = done.into_inner();
        done.sort_by_key(|(at, _)| *at);
        done.into_iter().map(|(_, result)| result).collect()
    }
}

impl Counts {
    fn of(attempts: &[Attempt]) -> Self {
        let count = |kinds: &[Kind], outcome| {
            attempts.iter().filter(|own| kinds.contains(&own.kind) && own.outcome == outcome).count()
        };
        let derived = |outcome| count(&[Kind::StoppedBeforeSave, Kind::Typo, Kind::StepDropped], outcome);
        Self {
            nothing_fails: count(&[Kind::Nothing], Outcome::Failed) > 0,
            replays: REPLAYS,
            replays_passed: count(&[Kind::Replay], Outcome::Passed),
            wrong_attempts: derived(Outcome::Failed) + derived(Outcome::Passed),
            wrong_caught: derived(Outcome::Failed),
            same_content: derived(Outcome::SameContent),
            reset_restores: count(&[Kind::Reset], Outcome::Restored) > 0,
        }
    }
}

impl Attempt {
    fn verdict(&self) -> ProofStatus {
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
            (Outcome::Diverged, _) => "diverged",
            (Outcome::Restored, _) => "the seed is restored",
            (Outcome::NotRestored, _) => "the seed is not restored",
            (Outcome::Undecided, _) => "undecided",
        }
    }

    /// What a reader should know beyond its result. The checks that caught a wrong attempt are no news.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let details = self.details.iter().filter(|_| !self.as_expected).cloned();
        details.chain(self.differences.iter().map(ToString::to_string))
    }

    /// Why it stands in the way of the proof, if it does.
    fn reason(&self) -> Option<String> {
        let (description, detail) = (&self.description, self.details.last().map_or("", String::as_str));
        Some(match (self.outcome, self.differences.first()) {
            _ if self.as_expected => return None,
            (Outcome::Undecided, _) => format!("Undecided ({description}): {detail}."),
            (Outcome::Diverged, _) => format!("The demonstration does not replay: {detail}."),
            (Outcome::NotRestored, _) => format!("A reset does not restore the seed: {detail}."),
            (Outcome::Passed, None) => "The task is too weak: doing nothing passes.".into(),
            (Outcome::Passed, Some(first)) => {
                format!("The task is too weak: an attempt that {description} passes, though {first}.")
            }
            _ => format!("The task is too strict, or the replay saves something else: {detail}."),
        })
    }
}
