//! Every decision of an export that does not depend on its target.

mod attempts;
mod commands;
mod download;
mod drafting;
mod install;
mod launch;
mod naming;
mod owned;
mod preview;
mod rehearsal;
mod seed;
mod snapshot;
mod solution;
mod validation;
mod withhold;

pub use attempts::{ATTEMPT_HOME, Attempt};
pub use commands::reading_seconds;
pub use deskcap_core::draft::Wording;
pub use download::{APPLICATION_FOLDERS, Described, DownloadInstall, ENTRIES, Unpacked, is_web_url};
pub use drafting::{draft, draft_with};
pub use preview::{Preview, withheld_files};
pub use rehearsal::Rehearsal;
pub use withhold::Withholding;

use crate::BundleFile;
use crate::manifest::{self, Manifest, Runtime, Withheld};
use crate::privacy::{Identity, find_secret};
use crate::runtime::{self, Base};
use deskcap_core::capture::{Capture, Limitation, Notes, Package};
use deskcap_core::draft::Checkpoints;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::phrase;
use deskcap_readers::capture_folder::CaptureFolder;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use snapshot::Seeder;
use std::path::PathBuf;

pub fn is_package_name(name: &str) -> bool {
    let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() >= 2 && name.starts_with(fits) && name.chars().all(|c| fits(c) || "+-.".contains(c))
}

/// The runner that a bundle is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    Agentenv,
    Harbor,
}

/// What Harbor's `reward.json` holds. Harbor gives pass@k only for a single key that is 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reward {
    /// `reward`, `score` and `checks_passed`.
    #[default]
    All,
    /// Only `reward`, as 0 or 1.
    Binary,
    /// Only `reward`, as the share of the parts that are done.
    Score,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    pub base_image: Option<String>,
    pub reward: Reward,
    /// Install the captured version of the package, or fail.
    pub pin: bool,
    pub name: Option<String>,
    pub seed_checkpoint: Option<String>,
    pub end_checkpoint: Option<String>,
    pub synthetic_seed: bool,
    pub tasks: Vec<deskcap_core::task::Task>,
    /// A task's name, and the checkpoint at which it is done.
    pub task_ends: Vec<(String, String)>,
    pub attempts: Vec<Attempt>,
    pub extra_packages: Vec<String>,
    pub package_url: Option<String>,
    pub download_install: Option<DownloadInstall>,
    /// An architecture, and a `deskcap` binary for it.
    pub runtimes: Vec<(String, PathBuf)>,
    pub withholding: Withholding,
    pub consent: Option<PathBuf>,
    pub seed_withheld: bool,
    /// Seed files, from the home, that may hold a key or a token.
    pub allowed_secrets: Vec<String>,
}

impl Options {
    /// The studio and the build tools mark `seed` and `end`, and a command takes neither unless it is told to.
    fn note_unused_marks(&self, record: &Capture, notes: &mut Notes) {
        let unused = [("seed", &self.seed_checkpoint), ("end", &self.end_checkpoint)]
            .into_iter()
            .filter(|(mark, chosen)| chosen.is_none() && record.checkpoint(mark).is_ok());
        let lead = "The capture has checkpoints that look meant for this, and are not used unless you add";
        notes.list("unused_checkpoints", lead, unused.map(|(mark, _)| format!("--{mark}-checkpoint {mark}")));
    }
}

/// What an export did. The lists from `scrubbed_files` on hold paths in the bundle.
#[derive(Clone, Default, Serialize)]
pub struct Report {
    pub operation: &'static str,
    pub predicate_type: &'static str,
    pub name: String,
    pub checkpoints: Checkpoints,
    pub architectures: Vec<String>,
    pub tasks: Vec<validation::Validation>,
    pub synthetic_seed: bool,
    pub owned_paths: Vec<String>,
    pub seed_files: Vec<String>,
    pub unseeded_files: Vec<String>,
    pub withheld_files: Vec<Withheld>,
    pub consented_files: Vec<String>,
    pub scrubbed_files: Vec<String>,
    pub recompressed_files: Vec<String>,
    pub unscrubbed_files: Vec<String>,
    pub written_files: Vec<String>,
    pub limitations: Vec<Limitation>,
}

pub struct Plan {
    pub manifest: Manifest,
    /// The files that the manifest names, counted from its `files_root`.
    pub files: Vec<BundleFile>,
    pub solutions: solution::Solutions,
    pub results: attempts::Results,
    pub tasks: Vec<deskcap_core::task::Task>,
    pub reward: Reward,
    pub consent: Option<Vec<u8>>,
    pub withheld_copies: Vec<BundleFile>,
    pub identity: Identity,
    /// With paths counted from `files_root`, for the renderer to complete.
    pub report: Report,
}

impl Plan {
    pub fn new(capture: &CaptureFolder, options: &Options) -> Result<Self> {
        let record = &capture.record;
        let name = naming::environment_name(&record.application, options.name.as_deref())?;
        let (seed_at, end_at) = record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
        let checkpoint_name = |at: usize| record.state.checkpoints[at].name.clone();
        let (mut notes, mut files) = (Notes::default(), Vec::new());

        let base_image = base_image(record, options)?;
        let window = launch::window(record)?;
        let consent = withhold::consent(options)?;
        let seeder = Seeder::new(capture, &options.withholding, options.seed_withheld)?;
        let shipped = seeder.at(seed_at)?;
        let options = &commands::provide(options, &shipped, &mut notes)?;
        let (install, only_architecture) = install::plan(capture, options, &mut files, &mut notes)?;
        let launch = launch::plan(&seeder, &shipped, seed_at, window, &mut notes);
        let seed = seed::plan(&seeder, &shipped, seed_at, options, &mut files, &mut notes)?;
        let (withheld_files, withheld_copies) = withhold::settings(capture, &seeder.withheld, seed_at, &name)?;

        let mut ends = Vec::new();
        let keep_end = |task: &_, end: &_| ends.push(attempts::stored(task, manifest::Standing::Own, &shipped, end));
        let validations = validation::validate(&seeder, &shipped, options, keep_end)?;
        let owned_paths = seeder.owned_for(&options.tasks);
        let tasks = stored_tasks(options, &mut notes)?;
        let solutions = solution::plan(&seeder, &checkpoint_name(seed_at), &validations, options, &mut notes)?;
        let ends =
            options.tasks.iter().zip(ends).map(|(task, end)| (!solutions.contains_key(&task.name)).then_some(end));
        let results = attempts::results(&seeder, &shipped, options, ends, &mut notes)?;

        let base = base_image.as_deref().map_or(Base::AGENTENV, Base::of_image);
        let runtimes = runtimes(options, base, only_architecture, &seeder.identity, &mut files)?;

        // A limitation can quote a path of the capture host.
        let scrubbed = |note: Limitation| match seeder.identity.scrub(&note.message) {
            Some(message) => Limitation::new(&note.code, message),
            None => note,
        };
        let limitations: Vec<Limitation> = notes.0.into_iter().map(scrubbed).collect();
        let stored = |paths: &[String]| {
            seed.files.iter().filter(|file| paths.contains(&file.path)).map(|file| file.file.clone()).collect()
        };
        // This is about the command, and so stays out of the bundle.
        let mut reported = Notes(limitations.clone());
        options.note_unused_marks(record, &mut reported);
        let report = Report {
            operation: "export_desktop_application",
            predicate_type: "deskcap.desktop-application-export",
            name: name.clone(),
            tasks: validations,
            checkpoints: Checkpoints { seed: checkpoint_name(seed_at), end: checkpoint_name(end_at) },
            architectures: runtimes.iter().map(|runtime| runtime.architecture.clone()).collect(),
            synthetic_seed: options.synthetic_seed,
            owned_paths: owned_paths.clone(),
            seed_files: shipped.paths_of_files(),
            unseeded_files: shipped.unretained.keys().cloned().collect(),
            withheld_files: withheld_files.clone(),
            consented_files: seeder
                .consented
                .iter()
                .filter(|path| shipped.files.contains_key(*path))
                .cloned()
                .collect(),
            scrubbed_files: stored(&shipped.scrubbed),
            recompressed_files: stored(&shipped.recompressed),
            limitations: reported.0,
            ..Report::default()
        };
        let manifest = Manifest {
            format_version: if record.also.is_empty() && record.services.is_empty() {
                1
            } else {
                manifest::FORMAT_VERSION
            },
            also: launch::further(&seeder),
            services: record.services.clone(),
            made_from: Vec::new(),
            application: record.application.display_name().to_owned(),
            capture_sha256: capture.digest.clone(),
            release: record.host.release.clone(),
            files_root: format!("envs/{name}"),
            base_image,
            owned_paths,
            synthetic_seed: options.synthetic_seed,
            demonstrations: Default::default(),
            results: Default::default(),
            tasks,
            name,
            runtimes,
            install,
            launch,
            seed,
            withheld_files,
            limitations,
        };
        let (tasks, reward, identity) = (options.tasks.clone(), options.reward, seeder.identity);
        Ok(Self { manifest, files, solutions, results, tasks, reward, consent, withheld_copies, identity, report })
    }
}

/// Adds a binary for each architecture on which the application can be installed.
fn runtimes(
    options: &Options,
    base: Base<'_>,
    only_architecture: Option<String>,
    identity: &Identity,
    files: &mut Vec<BundleFile>,
) -> Result<Vec<Runtime>> {
    let mut binaries = runtime::gather(&options.runtimes, base)?;
    if let Some(only) = only_architecture {
        binaries.retain(|architecture, _| *architecture == only);
        if binaries.is_empty() {
            let message = format!("the application installs only on {only}, and there is no deskcap binary for it");
            return Err(Error::new(
                Code::Runtime,
                message,
                phrase!["Add one with ", Runtime, format!(" {only}=PATH.")],
            ));
        }
    }
    let mut runtimes = Vec::new();
    for (architecture, mut bytes) in binaries {
        identity.blank_build_paths(&mut bytes);
        let file = runtime::file(&architecture);
        files.push(BundleFile::new(&file, bytes));
        runtimes.push(Runtime { architecture, file });
    }
    Ok(runtimes)
}

/// The tasks as a manifest holds them.
fn stored_tasks(options: &Options, notes: &mut Notes) -> Result<Vec<Box<RawValue>>> {
    let (mut stored, mut with_secret) = (Vec::new(), Vec::new());
    for task in &options.tasks {
        let text = to_raw_value(&task.source).map_err(|error| Error::internal(error.to_string()))?;
        // A check can quote what was saved after the seed, which no other search sees.
        with_secret.extend(find_secret(text.get().as_bytes()).map(|kind| format!("{} ({kind})", task.name)));
        stored.push(text);
    }
    notes.list("task_secret", "These tasks hold a secret, and the bundle holds them", with_secret);
    Ok(stored)
}

/// The image that the bundle builds on. agentenv brings its own computer, and so has none.
fn base_image(record: &Capture, options: &Options) -> Result<Option<String>> {
    if options.target == Target::Agentenv {
        if options.base_image.is_some() || options.pin {
            let message =
                "agentenv installs by name on its own Ubuntu 24.04, so it takes no base image and no pinned version";
            return Err(Error::new(
                Code::Usage,
                message,
                phrase!["Leave out ", BaseImage, " and ", Pin, ", or add ", Target, " harbor."],
            ));
        }
        return Ok(None);
    }
    if options.tasks.is_empty() {
        let next_step = phrase!["Draft one, and add it with ", Task, "."];
        return Err(Error::new(Code::Usage, "Harbor runs tasks, and none was given", next_step));
    }
    // A derivative such as Linux Mint has no image, but its packages may come from an archive that has one.
    let archive = match &record.application.package {
        Package::Deb(package) => package.archive.as_ref(),
        _ => None,
    };
    runtime::base_image(options.base_image.as_deref(), record.host.release.iter().chain(archive)).map(Some)
}
