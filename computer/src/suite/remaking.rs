//! A new task from recorded steps: their replay on some seed, and the bundle that is written of it.

use super::Entry;
use super::dropped::{Attempted, Dropped};
use super::store::Store;
use crate::authoring::prove::{self, Attempt, Kind, Outcome, Proof, ProofStatus, Results, States, TaskProof};
use crate::authoring::{Player, Saved};
use crate::{Bundle, Call, Episode, Source, Spec};
use deskcap_core::demonstration::{self, Action, Demonstration, Step};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{join, outermost};
use deskcap_core::roles::Ownership;
use deskcap_core::task::Task;
use deskcap_core::text::sha256;
use deskcap_exporters::manifest::{self, Manifest, SeedFile};
use deskcap_exporters::{BundleFile, demonstration_files, image};
use deskcap_readers::files::Folder;
use deskcap_readers::recording::Recording;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const FILES_ROOT: &str = "files";
const DEMONSTRATION: &str = "demonstration";
const SAVE_LIMIT: Duration = Duration::from_secs(60);

pub struct Making<'a> {
    pub spec: &'a Spec,
    pub withheld_copy: Option<PathBuf>,
    pub jobs: usize,
}

/// How many new tasks are wanted, and what picks them.
#[derive(Clone, Copy)]
pub struct Draw {
    pub count: usize,
    pub random_seed: u64,
}

impl Making<'_> {
    pub(super) fn open(&self, entry: &Entry) -> Result<Arc<Bundle>> {
        Ok(Bundle::open(&entry.folder)?.with_copy(self.withheld_copy.clone()).into())
    }
}

pub struct Workshop<'a> {
    pub store: Store,
    pub how: &'a Making<'a>,
    pub call: &'a Call,
}

impl<'a> Workshop<'a> {
    pub fn open(out: &Path, how: &'a Making<'a>, call: &'a Call) -> Result<Self> {
        Ok(Self { store: Store::open(out)?, how, call })
    }
}

/// The bundle of a task that is proven. One that has no proof yet gets it now.
pub fn proven(entry: &Entry, shop: &Workshop<'_>) -> Result<Arc<Bundle>> {
    if entry.proof.as_deref() != Some("proven") {
        shop.call.report(&format!("proving {}", entry.name));
        let proof = prove::prove_unless_fresh(shop.how.open(entry)?, &entry.task, shop.how.spec, &shop.call.silent())?;
        if proof.verdict != ProofStatus::Proven {
            let why = proof.reasons.first().map_or("It has no recorded steps.", String::as_str);
            return Err(Error::new(
                Code::TaskNotValid,
                "the task is not proven",
                format!("{why} Mend that, and prove it."),
            ));
        }
    }
    shop.how.open(entry)
}

#[derive(Clone)]
pub struct Remake {
    /// It has the new seed, and its folder is the original's.
    pub bundle: Arc<Bundle>,
    /// They are played one after another.
    pub recordings: Vec<Recording>,
    pub screen: [u16; 2],
    /// The original, for its command readers and for whether the screen counts.
    task: Task,
    /// The places that the goals read.
    read: Vec<String>,
    saves_within: Option<Duration>,
    made_from: Vec<String>,
    started: Instant,
}

/// What one replay did and saved.
pub struct Made {
    pub shown: Demonstration,
    seed: Saved,
    pub end: Saved,
    /// The remake's task, with its command readers on computers like this one.
    pub hosted: Task,
    times: (u64, u64),
    backend: &'static str,
}

impl Made {
    /// `all` is not empty.
    pub fn results(all: &[&Self], ownership: Ownership) -> Results {
        let (ends, times) =
            (all.iter().map(|own| own.end.clone()).collect(), (all[0].times.0, all[all.len() - 1].times.1));
        Results {
            seed: all[0].seed.clone(),
            ends,
            rights: Vec::new(),
            wrongs: Vec::new(),
            ownership,
            times: Some(times),
        }
    }
}

impl Remake {
    pub fn of(bundle: &Arc<Bundle>, task: &Task) -> Result<Self> {
        let recording = bundle.recording(&task.name)?;
        Ok(Self {
            screen: [recording.demonstration.width, recording.demonstration.height],
            recordings: vec![recording],
            saves_within: bundle.time_to_save(task),
            made_from: bundle.origins(task),
            bundle: bundle.clone(),
            task: task.clone(),
            read: task.goals().flat_map(|own| task.places(own)).collect(),
            started: Instant::now(),
        })
    }

    /// On another seed, in which each path has become `path` of it, and each word of a command `word` of it.
    pub fn reseeded(self, mut seed: Saved, path: impl Fn(&str) -> String, word: impl Fn(&str) -> String) -> Self {
        let (mut manifest, mut contents) = (self.bundle.manifest.clone(), Vec::new());
        manifest.seed.files.retain_mut(|file| {
            file.path = path(&file.path);
            let bytes = seed.files.remove(&file.path);
            file.sha256 = bytes.as_deref().map(sha256).unwrap_or_default();
            bytes.map(|bytes| contents.push(bytes)).is_some()
        });
        let places = manifest.seed.folders.iter_mut().map(|own| &mut own.path).chain(&mut manifest.owned_paths);
        places.for_each(|own| *own = path(own));
        let commands = manifest.also.iter_mut().map(|own| &mut own.command).chain([&mut manifest.launch.command]);
        commands.flat_map(|own| own.iter_mut().skip(1)).for_each(|own| *own = word(own));
        Self { bundle: self.bundle.with_seed(manifest, contents).into(), ..self }
    }

    /// Goes on with the steps of another, which has the same documents.
    pub fn join(&mut self, other: Self) {
        let mut manifest = self.bundle.manifest.clone();
        manifest.owned_paths =
            outermost(manifest.owned_paths.into_iter().chain(other.bundle.manifest.owned_paths.clone()));
        self.bundle = self.bundle.with_seed(manifest, self.bundle.seed.clone()).into();
        self.recordings.extend(other.recordings);
        self.saves_within = self.saves_within.zip(other.saves_within).map(|(one, other)| one.max(other));
        self.made_from.extend(other.made_from);
        self.read.extend(other.read);
    }

    fn start(&self, shop: &Workshop<'_>) -> Result<Episode> {
        let mut spec = Spec { source: Source::Bundle(self.bundle.clone()), ..shop.how.spec.clone() };
        [spec.display.width, spec.display.height] = self.screen;
        Episode::start(spec, shop.call.silent())
    }

    /// Has the application save the file that it opens, so that the seed holds the results of its formulas.
    pub fn recalculate(&mut self, file: &str, shop: &Workshop<'_>) -> Attempted<()> {
        let unsaved = |why: &str| Dropped::new("not_recalculated", format!("{file} has formulas, and {why}"));
        let mut seed = Saved::seed_of(&self.bundle);
        if !self.bundle.manifest.launch.command.iter().any(|own| own.ends_with(file)) {
            return Err(unsaved("the application does not open it"));
        }
        let (mut episode, started) = (self.start(shop)?, Instant::now());
        let saved = loop {
            episode.desktop.await_settled()?;
            // An application asks before it saves in another's format, and one that is still loading loses the keys.
            let is_asking = episode.desktop.target(None)?.window.is_some_and(|own| own.is_dialog);
            let keys = if is_asking { vec!["Enter".into()] } else { vec!["Control".into(), "s".into()] };
            episode.desktop.act(Action::Key { keys, repeat: 1 })?;
            episode.settle_promptly(vec![file.into()], Some(Duration::from_millis(100)))?;
            match episode.desktop.bytes(file).ok().flatten().filter(|own| Some(own) != seed.files.get(file)) {
                Some(bytes) => break bytes,
                None if started.elapsed() > SAVE_LIMIT => return Err(unsaved("Ctrl+S did not save it")),
                None => {}
            }
        };
        seed.files.insert(file.into(), saved);
        *self = self.clone().reseeded(seed, str::to_owned, str::to_owned);
        Ok(())
    }

    /// The steps come back as they were made here, and without screenshots.
    pub fn replay(&self, shop: &Workshop<'_>) -> Result<Made> {
        let (began, mut episode, is_live) = (crate::now_ms(), self.start(shop)?, self.task.reads_live_state());
        let ([width, height], mut seed) = (self.screen, None);
        let mut shown =
            Demonstration { format_version: demonstration::FORMAT_VERSION, width, height, ..Default::default() };
        for recording in &self.recordings {
            let (mut player, steps) = (Player::brisk(recording), &recording.demonstration.steps);
            let since = shown.steps.last().map_or(0, |own| own.at_ms + 1000);
            // Files are waited for below, as a grade waits for them. The last screen matters only if it counts, or may ask.
            let awaits_end = is_live || !recording.demonstration.answers.is_empty();
            for (at, step) in steps.iter().map(Some).chain(awaits_end.then_some(None)).enumerate() {
                let action = player.reach(&mut episode, at)?;
                if seed.is_none() {
                    seed = Some(Saved::seed_of(&self.bundle).with_episode(&episode.desktop, is_live)?);
                }
                let Some((action, step)) = action.zip(step) else { continue };
                let target = step.finish().is_none().then(|| episode.desktop.target(action.point())).transpose()?;
                shown.steps.push(Step { action: action.clone(), at_ms: since + step.at_ms, screen: None, target });
                episode.desktop.act(action).map_err(|error| match error.code {
                    Code::TargetUnavailable => Error::new(Code::Diverged, error.message, ""),
                    _ => error,
                })?;
            }
            shown.answers.extend(recording.demonstration.answers.iter().cloned());
        }
        let manifest = &self.bundle.manifest;
        let visible = manifest.owned_paths.iter().filter(|own| !deskcap_core::paths::is_hidden(own)).cloned();
        episode.settle_promptly(visible.chain(self.read.clone()).collect(), self.saves_within)?;
        let mut end = Saved::below(&episode.desktop, &manifest.owned_paths)?.with_episode(&episode.desktop, is_live)?;
        end.files.retain(|path, _| manifest.withheld_files.iter().all(|own| own.path != *path));
        let (hosted, backend) = (episode.hosting(&self.task).into_owned(), episode.desktop.backend());
        let seed = seed.unwrap_or_else(|| Saved::seed_of(&self.bundle));
        Ok(Made { shown, seed, end, hosted, times: (began, crate::now_ms()), backend })
    }

    /// Proves the task on the files, and writes its bundle. `draft` is a fresh draft of it, and `attempts` are the further
    /// ones that were made in the application.
    pub fn publish(
        &self,
        task: &Task,
        made: &Made,
        results: &Results,
        draft: Option<Task>,
        mut attempts: Vec<Attempt>,
        shop: &Workshop<'_>,
    ) -> Attempted<()> {
        let mut states = States::beside(task, results, &prove::Draft(draft), shop.call)?;
        states.not_tried.push(
            "The reset and the derived attempts were tried only with the task that this one was made from.".into(),
        );
        attempts.insert(
            0,
            Attempt { outcome: Outcome::Passed, as_expected: true, ..Attempt::new(Kind::Replay, "replay 1".into()) },
        );
        let mut proof = TaskProof::of(task, attempts, states, ProofStatus::Proven, self.started);
        if proof.verdict != ProofStatus::Proven {
            return Err(Dropped::new("not_proven", proof.reasons.join(" ")));
        }
        let staged = shop.store.stage()?;
        let own = &self.bundle.manifest;
        let install = image::stored_files(own, &Folder::open(&self.bundle.folder)?)?;
        for path in install.iter().chain(own.runtimes.iter().map(|own| &own.file)) {
            staged.share_from(&self.bundle.folder, &join(&own.files_root, path), &join(FILES_ROOT, path))?;
        }
        let mut manifest = Manifest {
            files_root: FILES_ROOT.into(),
            tasks: vec![
                serde_json::value::RawValue::from_string(task.source.to_string())
                    .map_err(|error| Error::internal(error.to_string()))?,
            ],
            demonstrations: [(task.name.clone(), DEMONSTRATION.into())].into(),
            results: Default::default(),
            made_from: self.made_from.clone(),
            limitations: own.limitations.iter().filter(|own| own.code != "solution_screens").cloned().collect(),
            ..own.clone()
        };
        for (SeedFile { file, sha256: digest, .. }, bytes) in manifest.seed.files.iter_mut().zip(&self.bundle.seed) {
            *file = format!("seed/{}", digest.chars().take(32).collect::<String>());
            staged.share(&join(FILES_ROOT, file), bytes)?;
        }
        let recording = Recording { demonstration: made.shown.clone(), folder: PathBuf::new() };
        for file in demonstration_files(task, &recording)? {
            staged.write(&BundleFile { path: join(DEMONSTRATION, &file.path), ..file })?;
        }
        staged.write_json(manifest::FILE, &manifest)?;
        let written = Bundle::without_seed(staged.path())?;
        (proof.made_with, proof.backend) = (Some(prove::made_with(&written, task)), made.backend.into());
        proof.saves_within_ms = self.saves_within.map(|own| own.as_millis() as u64);
        staged.write_json(prove::FILE, &Proof::of(&written, vec![proof]))?;
        staged.publish(&task.name)?;
        Ok(())
    }
}
