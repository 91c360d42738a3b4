//! How two saved states differ, with noise marked as a draft would mark it.

use super::choice::Choice;
use super::files::Class;
use super::prompt::Prompt;
use super::{FileReport, Input, Notes, report};
use crate::capture::Limitation;

impl Input<'_> {
    /// From `seed` to the first end: the user's documents and records, and whatever else `matters`. The notes name the
    /// files that could not be compared.
    pub fn contrast(&self, matters: impl Fn(&str) -> bool) -> (Vec<FileReport>, Vec<Limitation>) {
        let mut notes = Notes::default();
        let inventory = self.inventory(&Prompt::new(self.prompt.unwrap_or_default()), false, &[], &mut notes);
        let files = inventory.changed.iter().filter(|file| file.class <= Class::Store || matters(&file.analysis.path));
        (files.map(|file| report::file_report(file, &Choice::All)).collect(), notes.0)
    }
}
