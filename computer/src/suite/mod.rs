//! Many tasks. A suite is a folder of bundles, which are built from sources, or made from others as variants and chains.

mod chain;
mod dataset;
mod dice;
mod dropped;
mod remaking;
mod source;
mod store;
mod tally;
mod variation;
mod vary;

pub use chain::chain;
pub use dataset::{Dataset, Exporting};
use dice::Dice;
pub use remaking::{Draw, Making};
pub use source::{Building, Built, build, prove_all, sources};
pub use tally::Tally;
pub use variation::{Slot, SlotKind, Variation};
pub use vary::vary;

use crate::parallel::{cores, side_by_side};
use crate::{Bundle, DEFAULT_DISPLAY};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Task;
use deskcap_core::text::{list_some, nearest};
use deskcap_exporters::manifest;
use serde::Serialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How many folders may lie between a suite and its bundles.
const DEEPEST: usize = 4;

#[derive(Clone, Serialize)]
pub struct Entry {
    /// The task's own, with its bundle's folder before it if another task of the suite has that too.
    pub name: String,
    pub prompt: String,
    pub applications: Vec<String>,
    /// How many its demonstration has.
    pub steps: usize,
    pub parts: Vec<String>,
    /// The verdict of its proof, if it has one as it is now.
    pub proof: Option<String>,
    pub screen: [u16; 2],
    pub bundle: String,
    /// The demonstrations that it comes from.
    pub made_from: Vec<String>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Its name in its bundle.
    #[serde(skip)]
    pub task: String,
}

pub struct Suite {
    pub entries: Vec<Entry>,
    places: HashMap<String, usize>,
}

pub fn is_bundle(folder: &Path) -> bool {
    folder.join(manifest::FILE).exists()
}

/// Whether bundles lie in a folder that is none itself.
pub fn is_suite(folder: &Path) -> bool {
    !is_bundle(folder) && find_folders(folder, is_bundle, DEEPEST).is_ok_and(|found| !found.is_empty())
}

/// The folders at or below `folder` that `is_wanted`, in order. A hidden one is never entered.
pub fn find_folders(folder: &Path, is_wanted: fn(&Path) -> bool, depth: usize) -> Result<Vec<PathBuf>> {
    if is_wanted(folder) {
        return Ok(vec![folder.to_owned()]);
    }
    let listed =
        std::fs::read_dir(folder).map_err(|error| Error::io(format!("open the folder {}", to_text(folder)), error))?;
    let visible = listed.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut inner: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| depth > 0 && path.is_dir()).collect();
    inner.sort();
    Ok(inner.iter().map(|path| find_folders(path, is_wanted, depth - 1)).collect::<Result<Vec<_>>>()?.concat())
}

impl Bundle {
    /// The demonstrations that a task comes from. A variant has those of its original.
    pub(crate) fn origins(&self, task: &Task) -> Vec<String> {
        let own = || format!("{}-{}", task.name, self.manifest.capture_sha256.chars().take(8).collect::<String>());
        if self.manifest.made_from.is_empty() { vec![own()] } else { self.manifest.made_from.clone() }
    }
}

fn entries_of(folder: &Path) -> Result<Vec<Entry>> {
    let bundle = Bundle::without_seed(folder)?;
    let entry = |task: &Task| {
        let shown = bundle.recording(&task.name).ok().map(|own| own.demonstration);
        Entry {
            name: task.name.clone(),
            prompt: task.prompt.clone(),
            applications: [&bundle.manifest.application]
                .into_iter()
                .chain(bundle.manifest.also.iter().map(|own| &own.name))
                .cloned()
                .collect(),
            steps: shown.as_ref().map_or(0, |own| own.steps.len()),
            parts: task.parts.iter().map(|part| part.id.0.clone()).collect(),
            proof: bundle.stamp(task).map(|own| own.verdict.clone()),
            screen: shown.map_or([DEFAULT_DISPLAY.width, DEFAULT_DISPLAY.height], |own| [own.width, own.height]),
            bundle: to_text(&bundle.folder),
            made_from: bundle.origins(task),
            folder: bundle.folder.clone(),
            task: task.name.clone(),
        }
    };
    Ok(bundle.tasks.iter().map(entry).collect())
}

impl Suite {
    /// Each path is a bundle, or a folder of them.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut folders = Vec::new();
        for path in paths {
            let found = find_folders(path, is_bundle, DEEPEST)?;
            if found.is_empty() {
                let message = format!(
                    "{} is not a bundle: it holds no {}, and nor does a folder in it",
                    to_text(path),
                    manifest::FILE
                );
                return Err(Error::new(
                    Code::NotABundle,
                    message,
                    "Name the folder that `deskcap export` wrote, or one that holds such folders.",
                ));
            }
            folders.extend(found);
        }
        let mut entries = side_by_side(&folders, cores(), |folder| entries_of(folder))?.concat();
        let mut counts: HashMap<String, usize> = HashMap::new();
        entries.iter().for_each(|own| *counts.entry(own.task.clone()).or_default() += 1);
        let mut places = HashMap::new();
        for (at, entry) in entries.iter_mut().enumerate() {
            let parts: Vec<String> = entry.folder.iter().rev().map(to_text).collect();
            let qualified =
                |count: usize| parts[..count].iter().fold(entry.task.clone(), |name, part| format!("{part}/{name}"));
            let mut names = (usize::from(counts[&entry.task] > 1)..=parts.len()).map(qualified);
            let twice =
                || Error::new(Code::Usage, format!("the bundle {} is named twice", entry.bundle), "Name it once.");
            entry.name = names.find(|name| !places.contains_key(name)).ok_or_else(twice)?;
            places.insert(entry.name.clone(), at);
        }
        Ok(Self { entries, places })
    }

    /// The task of that name, or without one, the first.
    pub fn entry(&self, name: Option<&str>) -> Result<&Entry> {
        let at = name.map_or(Some(0), |name| self.places.get(name).copied());
        at.and_then(|at| self.entries.get(at)).ok_or_else(|| {
            let names = || self.entries.iter().map(|own| own.name.as_str());
            let next_step = match name.and_then(|name| nearest(name, names())) {
                Some(meant) => format!("Did you mean {meant}?"),
                None if self.entries.is_empty() => "Export it again with a task.".into(),
                None => format!("Name one of {}.", list_some(names())),
            };
            Error::new(
                Code::InvalidArgument,
                format!("there is no task{}", name.map(|own| format!(" {own:?}")).unwrap_or_default()),
                next_step,
            )
        })
    }

    /// All its tasks, or the one of that name.
    pub fn selection(&self, name: Option<&str>) -> Result<Vec<&Entry>> {
        let first = self.entry(name)?;
        Ok(if name.is_some() { vec![first] } else { self.entries.iter().collect() })
    }
}
