use super::{Episode, EpisodeOptions, Result, Task};
use deskcap_computer::Source;
use deskcap_computer::authoring::prove::{self, ProofStatus};
use std::path::Path;
use std::sync::Arc;

/// What `deskcap export` wrote: an application, its seed and its tasks.
#[derive(Clone)]
pub struct Bundle(pub(crate) Arc<deskcap_computer::Bundle>);

impl Bundle {
    /// Reads its manifest, its tasks and its seed.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(Arc::new(deskcap_computer::Bundle::open(folder.as_ref())?)))
    }

    /// All its tasks.
    pub fn tasks(&self) -> Vec<Task> {
        self.0.tasks.iter().cloned().map(Task).collect()
    }

    /// Its task of this name.
    pub fn task(&self, name: &str) -> Result<Task> {
        Ok(Task(self.0.task(Some(name))?.clone()))
    }

    /// Starts a private desktop from its seed, and returns once the application shows a window.
    pub fn start(&self, options: &EpisodeOptions) -> Result<Episode> {
        options.start(Source::Bundle(self.0.clone()))
    }

    /// Tests one task, or all, in the real application, and writes the proof into the bundle.
    ///
    /// ```no_run
    /// deskcap::init();
    /// let proof = deskcap::Bundle::open("bundle")?.prove(None, &Default::default())?;
    /// assert!(proof.is_proven(), "{:?}", proof.reasons());
    /// # Ok::<(), deskcap::Error>(())
    /// ```
    pub fn prove(&self, task: Option<&str>, options: &EpisodeOptions) -> Result<Proof> {
        Ok(Proof(prove::prove(self.0.clone(), task, &options.spec, &options.call)?))
    }
}

/// What proving found. It serialises as `proof.json`.
#[derive(serde::Serialize)]
pub struct Proof(pub(crate) prove::Proof);

impl Proof {
    /// Whether every right attempt passed and every wrong one failed.
    pub fn is_proven(&self) -> bool {
        self.0.verdict == ProofStatus::Proven
    }

    /// The same for a bundle with a task that has no recorded steps, of which only the files could be tried.
    pub fn is_proven_on_files(&self) -> bool {
        self.0.verdict <= ProofStatus::ProvenOnFiles
    }

    /// Why it is not, in sentences.
    pub fn reasons(&self) -> Vec<&str> {
        self.0.tasks.iter().flat_map(|task| &task.reasons).map(String::as_str).collect()
    }
}
