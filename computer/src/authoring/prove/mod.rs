//! Testing a bundle's tasks: what is right must pass, and what is wrong must fail. A few attempts are made in the real
//! application, and many more on the files that it saved.

mod derive;
mod difference;
mod freshness;
mod record;
mod states;
mod trial;
mod verdict;

pub use freshness::{is_fresh, made_with};
pub use record::{Attempt, Counts, Difference, FILE, Kind, Outcome, Proof, ProofStatus, TaskProof};
pub use states::{Results, States};

use crate::authoring::replay;
use crate::authoring::saved::Saved;
use crate::parallel::side_by_side;
use crate::{Bundle, Call, Source, Spec};
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::{file_name, to_text};
use deskcap_core::roles::Ownership;
use deskcap_core::task::Task;
use deskcap_exporters::manifest::{Manifest, Standing};
use deskcap_readers::recording::Recording;
use difference::differences;
pub(crate) use states::{Draft, finish_of, wording_of};
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use trial::{Prover, Trial, Tried};

const REPLAYS: usize = 2;

/// Proves the bundle's task `name`, or all its tasks, on fresh computers like `spec`'s. The proof is also written into
/// the bundle. It blocks.
pub fn prove(bundle: Arc<Bundle>, name: Option<&str>, spec: &Spec, call: &Call) -> Result<Proof> {
    let tasks = match (name, &bundle.tasks[..]) {
        (None, all @ [_, ..]) => all.iter().collect(),
        _ => vec![bundle.task(name)?],
    };
    let has_end = |task: &Task| bundle.stored_results(&task.name).iter().any(|own| own.standing == Standing::Own);
    let recording = |task: &&Task| (!has_end(task)).then(|| bundle.recording(&task.name)).transpose();
    let recordings = tasks.iter().map(recording).collect::<Result<Vec<_>>>()?;
    tempfile::tempfile_in(&bundle.folder)
        .map_err(|error| Error::io(format!("write the proof into {}", to_text(&bundle.folder)), error))?;
    let mut proof = Proof::of(&bundle, Vec::new());
    for (task, recording) in tasks.into_iter().zip(&recordings) {
        proof.tasks.push(prove_task(&bundle, task, recording.as_ref(), spec, call)?);
        proof = Proof::of(&bundle, proof.tasks);
        proof.write(&bundle)?;
    }
    Ok(proof)
}

/// The stored proof of a task if that still holds, and otherwise a new one.
pub fn prove_unless_fresh(bundle: Arc<Bundle>, name: &str, spec: &Spec, call: &Call) -> Result<TaskProof> {
    let stored = if is_fresh(&bundle, bundle.task(Some(name))?) { Proof::read(&bundle.folder)? } else { None };
    let proof = stored.map_or_else(|| prove(bundle, Some(name), spec, call), Ok)?;
    proof.tasks.into_iter().find(|own| own.task == name).ok_or_else(|| Error::internal("a proof lacks its task"))
}

/// Whose each file is, going by the names that a bundle knows.
pub(crate) fn ownership(manifest: &Manifest) -> Ownership {
    let window = &manifest.launch.window;
    let names = [&manifest.name, &window.class, &window.instance].into_iter().chain(manifest.install.packages.first());
    let further = manifest
        .also
        .iter()
        .flat_map(|own| [own.desktop_entry.as_str(), own.command.first().map_or("", |word| file_name(word))]);
    Ownership::of_names(&names.cloned().chain(further.map(str::to_owned)).collect::<Vec<_>>())
        .with_services(&manifest.services)
}

fn stored_results(bundle: &Bundle, task: &Task) -> Result<Results> {
    let seed = Saved::seed_of(bundle);
    let of = |standing| {
        let stored = bundle.stored_results(&task.name).iter().filter(|own| own.standing == standing);
        stored.map(|own| seed.with_stored(bundle, own)).collect::<Result<Vec<_>>>()
    };
    Ok(Results {
        ownership: ownership(&bundle.manifest),
        ends: of(Standing::Own)?,
        rights: of(Standing::Right)?,
        wrongs: of(Standing::Wrong)?,
        times: None,
        seed,
    })
}

fn prove_task(
    bundle: &Arc<Bundle>,
    task: &Task,
    recording: Option<&Recording>,
    spec: &Spec,
    call: &Call,
) -> Result<TaskProof> {
    let (started, started_ms, mut results) = (Instant::now(), crate::now_ms(), stored_results(bundle, task)?);
    let (mut tried, mut backend, mut hosted, mut not_tried) = (Vec::new(), None, None, Vec::new());
    if let Some(recording) = recording {
        let spec = replay::spec_for(spec, Source::Bundle(bundle.clone()), &recording.demonstration);
        let prover = Prover { bundle, task, recording, spec, call, backend: OnceLock::new(), hosted: OnceLock::new() };
        let derived = derive::deviations(&recording.demonstration.steps).into_iter().map(Trial::Derived);
        let trials: Vec<Trial> = (1..=REPLAYS).map(Trial::Replay).chain(derived).collect();
        call.report(&format!(
            "proving {}: {REPLAYS} replays, a reset, and attempts that are derived from them",
            task.name
        ));
        // An attempt mostly waits, so even a small machine runs them all at once.
        tried = side_by_side(&trials, trials.len(), |trial| prover.run(trial))?;
        let passed = tried[..REPLAYS].iter_mut().filter(|own| own.attempt.as_expected);
        (results.ends, results.times) =
            (passed.filter_map(|own| own.end.take()).collect(), Some((started_ms, crate::now_ms())));
        (backend, hosted) = (prover.backend.into_inner(), prover.hosted.into_inner());
    } else {
        not_tried.push("Nothing was tried in the application, since the task has no recorded steps.".to_owned());
        not_tried
            .push("Changes to files that no check reads were not tried, since the bundle does not hold them.".into());
    }
    let (task, mut states) = (hosted.as_ref().unwrap_or(task), States::default());
    // A task that fails right attempts would catch every wrong one, and that would show nothing.
    if results.ends.len() == REPLAYS || recording.is_none() {
        call.report(&format!("proving {}: right and wrong states of its files", task.name));
        let draft = Draft::new(task, &results);
        for (own, recording) in tried.iter_mut().skip(REPLAYS).zip(recording.into_iter().cycle()) {
            judge(own, task, recording, &results, &draft);
        }
        states = States::beside(task, &results, &draft, call)?;
    } else {
        tried.truncate(REPLAYS);
        not_tried.push("No wrong attempt and no state of the files was tried, since a replay did not pass.".into());
    }
    not_tried.append(&mut states.not_tried);
    let saves_within_ms = tried.iter().find_map(|own| own.saves_within).map(|own| own.as_millis() as u64);
    let mut attempts: Vec<Attempt> =
        tried.into_iter().flat_map(|own| own.others.into_iter().chain([own.attempt])).collect();
    attempts.sort_by_key(|own| own.kind);
    let best = if recording.is_some() { ProofStatus::Proven } else { ProofStatus::ProvenOnFiles };
    let proof = TaskProof::of(task, attempts, States { not_tried, ..states }, best, started);
    Ok(TaskProof {
        saves_within_ms,
        made_with: Some(made_with(bundle, task)),
        backend: backend.unwrap_or_default().to_owned(),
        ..proof
    })
}

impl TaskProof {
    /// `best` is its verdict if everything went as it must.
    pub(crate) fn of(task: &Task, attempts: Vec<Attempt>, states: States, best: ProofStatus, started: Instant) -> Self {
        let all = || attempts.iter().chain(&states.attempts);
        Self {
            task: task.name.clone(),
            task_sha256: task.digest(),
            verdict: all().map(Attempt::verdict).fold(best, Ord::max),
            reasons: verdict::reasons(all()),
            counts: Counts::of(&attempts, &states.attempts),
            attempts,
            states: states.attempts,
            not_tried: states.not_tried,
            saves_within_ms: None,
            made_with: None,
            backend: String::new(),
            seconds: (started.elapsed().as_secs_f64() * 10.0).round() / 10.0,
            finished_at: crate::timestamp(),
        }
    }
}

/// Whether a derived attempt was right or wrong is told by what it saved, whatever it was meant to be.
fn judge(Tried { attempt, end, .. }: &mut Tried, task: &Task, recording: &Recording, results: &Results, draft: &Draft) {
    let Some(saved) = end.as_ref().filter(|_| attempt.outcome != Outcome::Undecided) else { return };
    let unlike = |ends: &[Saved]| differences(&results.ownership, task, &recording.demonstration, ends, saved);
    let (found, has_passed) = (unlike(&results.ends), attempt.outcome == Outcome::Passed);
    (attempt.outcome, attempt.as_expected) = match (has_passed, found.is_empty()) {
        // The files cannot tell such an attempt from a right one.
        (false, true) if task.reads_live_state() && !draft.passes(saved) => (Outcome::Failed, true),
        (true, true) if attempt.kind == Kind::Detour => (Outcome::Passed, true),
        (true, true) => (Outcome::SameContent, true),
        (true, false) => (Outcome::Passed, false),
        (false, true) if draft.passes(saved) => (Outcome::Failed, false),
        (false, _) if unlike(std::slice::from_ref(&results.seed)).is_empty() => (Outcome::SavedNothing, true),
        (false, _) => (Outcome::Failed, true),
    };
    attempt.differences = if has_passed { found } else { Vec::new() };
}
