//! What an export would ship, for a front end that lets a person look before it does.

use super::snapshot::{Seeder, Snapshot};
use super::{Options, Withholding, validation};
use crate::manifest::Standing;
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::BTreeSet;

pub struct Preview<'a> {
    seeder: Seeder<'a>,
    seed: Snapshot,
    end: Snapshot,
}

impl<'a> Preview<'a> {
    pub fn new(capture: &'a CaptureFolder, options: &Options) -> Result<Self> {
        let (seed, end) = capture.record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
        let seeder = Seeder::new(capture, &options.withholding, options.seed_withheld)?;
        let own = options.attempts_at(None, Standing::Own).next();
        let end = own.map_or_else(|| seeder.at(end), |own| own.snapshot(&seeder))?;
        Ok(Self { seed: seeder.at(seed)?, end, seeder })
    }

    pub fn seed(&self) -> &dyn Files {
        &self.seed
    }

    pub fn end(&self) -> &dyn Files {
        &self.end
    }

    /// Refuses what the export would refuse of the options' tasks.
    pub fn validate(&self, options: &Options) -> Result<()> {
        validation::validate(&self.seeder, &self.seed, options, |_, _| {}).map(drop)
    }
}

pub fn withheld_files(capture: &CaptureFolder, withholding: &Withholding) -> Result<BTreeSet<String>> {
    Ok(Seeder::new(capture, withholding, false)?.withheld)
}
