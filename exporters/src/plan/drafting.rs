//! Drafts a task from the files as a bundle ships them.

use super::Options;
use super::owned::unowned_folders;
use super::snapshot::Seeder;
use super::validation::near_checkpoint;
use crate::manifest::Standing;
use deskcap_core::capture::Notes;
use deskcap_core::draft::{Checkpoints, Draft, Input, Wording};
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::phrase;
use deskcap_readers::capture_folder::CaptureFolder;

pub fn draft(capture: &CaptureFolder, options: &Options, wording: Wording<'_>) -> Result<Draft> {
    draft_with(capture, options, wording, None)
}

/// `again` is a second right state, reached from the seed as it is shipped.
pub fn draft_with(
    capture: &CaptureFolder,
    options: &Options,
    wording: Wording<'_>,
    again: Option<&dyn Files>,
) -> Result<Draft> {
    let record = &capture.record;
    let (seed_at, end_at) = record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
    let seeder = Seeder::new(capture, &options.withholding, false)?;
    let shown =
        |standing| options.attempts_at(None, standing).map(|own| own.snapshot(&seeder)).collect::<Result<Vec<_>>>();
    let (own, rights, wrongs) = (shown(Standing::Own)?.pop(), shown(Standing::Right)?, shown(Standing::Wrong)?);
    let is_captured = own.is_none();
    let (seed, end) = (seeder.at(seed_at)?, own.map_or_else(|| seeder.at(end_at), Ok)?);
    let near = wording
        .name
        .and_then(|name| record.checkpoint(&near_checkpoint(name)).ok())
        .map(|at| seeder.at(at))
        .transpose()?;
    let input = Input {
        seed: &seed,
        ends: [&end as &dyn Files].into_iter().chain(again).chain(rights.iter().map(|own| own as _)).collect(),
        resaves: Vec::new(),
        wrongs: near.iter().chain(&wrongs).map(|own| own as _).collect(),
        ownership: &capture.ownership,
        application: record.application.display_name().to_owned(),
        times: is_captured.then_some((
            record.session.started_at_ms,
            record.session.started_at_ms.saturating_add(record.session.duration_ms),
        )),
        wording,
    };
    let mut draft = input.draft()?;
    let name = |at: usize| record.state.checkpoints[at].name.clone();
    draft.checkpoints = Some(Checkpoints { seed: name(seed_at), end: name(end_at) });
    draft.withheld_files = seeder.withheld.iter().cloned().collect();
    let mut notes = Notes(draft.notes);
    let lead = phrase!["Files changed in places that are not the application's; capture again with ", StatePath];
    notes.list("unowned_changes", lead, unowned_folders(capture, &seeder.owned));
    notes.list("guard_dropped", "These files are withheld, and so have no guard", &seeder.withheld);
    let checks = || draft.task.iter().flat_map(|task| &task.checks);
    let respelled = end.scrubbed.iter().filter(|path| checks().any(|check| check.target.spelling() == *path));
    let lead = "The task spells this host and home as a bundle does, so on your own home it can fail for";
    notes.list("scrubbed_files", lead, respelled);
    options.note_unused_marks(record, &mut notes);
    (draft.notes, draft.owned_paths) = (notes.0, seeder.owned);
    Ok(draft)
}
