//! A bundle, as a computer needs it: `deskcap.json` and the seed that it names. Nothing in a bundle is run on the host.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::format_version;
use deskcap_core::paths::{self, to_text};
use deskcap_core::task::Task;
use deskcap_core::text::list_some;
use deskcap_exporters::manifest::{self, Manifest};
use deskcap_readers::files::{Folder, parse_task};
use deskcap_readers::recording::Recording;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

pub struct Bundle {
    /// With links resolved.
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub tasks: Vec<Task>,
    withheld_copy: Option<PathBuf>,
    /// The content of each seed file, read once, so that every reset lays the same bytes.
    pub(crate) seed: Vec<Vec<u8>>,
    stamps: OnceLock<Vec<ProofStamp>>,
}

/// The little of a task's proof that is needed to list it and to run it.
#[derive(serde::Deserialize)]
pub(crate) struct ProofStamp {
    task_sha256: String,
    pub verdict: String,
    saves_within_ms: Option<u64>,
    pub made_with: Option<String>,
}

pub(crate) const PROOF_FILE: &str = "proof.json";

impl Bundle {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path, true)
    }

    /// Enough to describe its tasks, and not to run them.
    pub(crate) fn without_seed(path: &Path) -> Result<Self> {
        Self::read(path, false)
    }

    /// `None` unless the bundle has a proof of the task as it is now.
    pub(crate) fn stamp(&self, task: &Task) -> Option<&ProofStamp> {
        #[derive(serde::Deserialize)]
        struct Stamps {
            tasks: Vec<ProofStamp>,
        }
        let read = || serde_json::from_slice::<Stamps>(&Folder::unchecked(&self.folder).bytes(PROOF_FILE).ok()??).ok();
        let stamps = self.stamps.get_or_init(|| read().map(|own| own.tasks).unwrap_or_default());
        let digest = (!stamps.is_empty()).then(|| task.digest())?;
        stamps.iter().find(|own| own.task_sha256 == digest)
    }

    pub(crate) fn time_to_save(&self, task: &Task) -> Option<Duration> {
        self.stamp(task)?.saves_within_ms.map(|ms| Duration::from_millis(ms.min(60_000)))
    }

    fn read(path: &Path, with_seed: bool) -> Result<Self> {
        let (files, name) = (Folder::open(path)?, to_text(path));
        let damaged = |problem: String| {
            Error::new(Code::DamagedBundle, format!("the bundle {name} is damaged: {problem}"), "Export it again.")
        };
        let read = |file: &str| files.bytes(file).map_err(|error| damaged(format!("{file} is {error}")));
        let bytes = read(manifest::FILE)?.ok_or_else(|| {
            let message = format!("{name} is not a bundle: it holds no {}", manifest::FILE);
            Error::new(Code::NotABundle, message, "Name the folder that `deskcap export` wrote.")
        })?;
        format_version::check_json("the bundle", &bytes, manifest::FORMAT_VERSION)?;
        let unparsed = |error| damaged(format!("{}: {error}", manifest::FILE));
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(unparsed)?;
        let content = |file: &manifest::SeedFile| {
            let stored = paths::join(&manifest.files_root, &file.file);
            read(&stored)?.ok_or_else(|| damaged(format!("it lacks {stored}")))
        };
        Ok(Self {
            folder: path.canonicalize().map_err(|error| Error::io(format!("open {name}"), error))?,
            tasks: manifest
                .tasks
                .iter()
                .map(|task| parse_task(task.get().as_bytes(), "of the bundle"))
                .collect::<Result<_>>()?,
            seed: manifest.seed.files.iter().filter(|_| with_seed).map(content).collect::<Result<_>>()?,
            withheld_copy: None,
            stamps: OnceLock::new(),
            manifest,
        })
    }

    /// The same environment with another seed, which is stored nowhere yet.
    pub(crate) fn with_seed(&self, manifest: Manifest, seed: Vec<Vec<u8>>) -> Self {
        let (folder, withheld_copy) = (self.folder.clone(), self.withheld_copy.clone());
        Self { folder, manifest, tasks: Vec::new(), withheld_copy, seed, stamps: OnceLock::new() }
    }

    /// With the export's copy of the withheld files, to use in place of their variables.
    pub fn with_copy(self, withheld_copy: Option<PathBuf>) -> Self {
        Self { withheld_copy, ..self }
    }

    /// The task of that name, or without one, the only task.
    pub fn task(&self, name: Option<&str>) -> Result<&Task> {
        let names = list_some(self.tasks.iter().map(|task| &task.name));
        let (message, next_step) = match (name, &self.tasks[..]) {
            (None, [only]) => return Ok(only),
            (_, []) => ("the bundle has no task".to_owned(), "Export it again with a task.".to_owned()),
            (None, _) => ("the bundle has several tasks".to_owned(), format!("Name one of {names}.")),
            (Some(name), tasks) => match tasks.iter().find(|task| task.name == name) {
                Some(task) => return Ok(task),
                None => (format!("the bundle has no task {name:?}"), format!("Name one of {names}.")),
            },
        };
        Err(Error::new(Code::InvalidArgument, message, next_step))
    }

    pub(crate) fn stored_results(&self, task: &str) -> &[manifest::StoredResult] {
        self.manifest.results.get(task).map_or(&[], Vec::as_slice)
    }

    /// The recorded steps that do a task. There is at least one.
    pub fn recording(&self, task: &str) -> Result<Recording> {
        let Some(folder) = self.manifest.demonstrations.get(task) else {
            let next_step = "Demonstrate it in `deskcap studio` or through `deskcap mcp`, and export that capture. \
                A capture on your own display records no keys.";
            let message = format!("the task {task} has no recorded demonstration");
            return Err(Error::new(Code::NoDemonstration, message, next_step));
        };
        let real = self.folder.join(folder).canonicalize().ok().filter(|real| real.starts_with(&self.folder));
        let recording = real.map(|real| Recording::open(&real)).transpose()?.flatten();
        recording.filter(|own| !own.demonstration.steps.is_empty()).ok_or_else(|| {
            let message = format!("the bundle is damaged: {folder} does not hold the demonstration of {task}");
            Error::new(Code::DamagedBundle, message, "Export it again.")
        })
    }

    /// Each withheld file, from the copy or else from the variable that carries it.
    pub(crate) fn withheld_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let copy = self.withheld_copy.as_deref().map(Folder::open).transpose()?;
        let given = |file: &manifest::Withheld| {
            if let Some(Ok(Some(bytes))) = copy.as_ref().map(|copy| copy.bytes(&file.path)) {
                return Ok((file.path.clone(), bytes));
            }
            // A stranger's bundle must not be able to ask for any variable of the host.
            let own_prefix = format!("DESKCAP_{}_", self.manifest.name.replace('-', "_").to_uppercase());
            let is_ours = file.variable.starts_with(&own_prefix) && file.variable != "DESKCAP_AGENT_TOKEN";
            let value = std::env::var(&file.variable).ok().filter(|_| is_ours);
            let bytes =
                value.and_then(|value| BASE64_STANDARD.decode(value.split_whitespace().collect::<String>()).ok());
            bytes.map(|bytes| (file.path.clone(), bytes)).ok_or_else(|| {
                let (path, variable) = (&file.path, &file.variable);
                let lacking = self.withheld_copy.as_ref().map(|copy| format!(", {} lacks it", to_text(copy)));
                let lacking = lacking.unwrap_or_default();
                let message =
                    format!("the bundle withholds ~/{path}{lacking}, and {variable} does not hold it in base64");
                let next_step = deskcap_core::phrase![
                    "Give ",
                    WithheldCopy,
                    " the folder that the export copied it into, or set it before deskcap starts: ",
                    format!("export {variable}=$(base64 -w0 FILE)")
                ];
                Error::new(Code::Withhold, message, next_step)
            })
        };
        self.manifest.withheld_files.iter().map(given).collect()
    }
}
