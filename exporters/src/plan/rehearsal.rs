//! What a computer needs to replay a capture's demonstration as a bundle of it would, before there is a task to export.

use super::snapshot::Seeder;
use super::{Notes, Options, launch, seed, solution};
use crate::manifest::{Further, Launch, Seed};
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::recording::Recording;

pub struct Rehearsal {
    pub launch: Launch,
    pub name: String,
    pub also: Vec<Further>,
    pub seed: Seed,
    /// The content of each seed file, in their order.
    pub contents: Vec<Vec<u8>>,
    /// The files that a bundle's user would supply, by path from the home.
    pub withheld: Vec<(String, Vec<u8>)>,
    pub owned: Vec<String>,
    /// `None` if no action was recorded between the seed and the end.
    pub recording: Option<Recording>,
}

impl Rehearsal {
    pub fn of(capture: &CaptureFolder, options: &Options) -> Result<Self> {
        let record = &capture.record;
        let (seed_at, end_at) = record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
        let seeder = Seeder::new(capture, &options.withholding, false)?;
        let name = |at: usize| &record.state.checkpoints[at].name;
        let recording = solution::steps(&seeder, options, None, name(seed_at), name(end_at))?;
        let (shipped, notes, mut files) = (seeder.at(seed_at)?, &mut Notes::default(), Vec::new());
        // Nothing leaves this machine, so no secret is in the way.
        let options = Options { allowed_secrets: shipped.paths_of_files(), ..options.clone() };
        let captured = |path: &String| Some((path.clone(), capture.at(seed_at).bytes(path).ok()??));
        Ok(Self {
            launch: launch::plan(&seeder, &shipped, seed_at, launch::window(record)?, notes),
            name: record.application.display_name().to_owned(),
            also: launch::further(&seeder),
            seed: seed::plan(&seeder, &shipped, seed_at, &options, &mut files, notes)?,
            contents: files.into_iter().map(|file| file.bytes).collect(),
            withheld: seeder.withheld.iter().filter_map(captured).collect(),
            owned: seeder.owned.clone(),
            recording: recording.filter(|own| !own.demonstration.steps.is_empty()),
        })
    }
}
