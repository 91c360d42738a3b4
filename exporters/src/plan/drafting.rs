//! Drafts a task from the files as a bundle ships them.

use super::Options;
use super::owned::unowned_folders;
use super::shipped::Shipping;
use super::validation::near_checkpoint;
use deskcap_core::capture::Limitation;
use deskcap_core::draft::{Checkpoints, Draft, Input};
use deskcap_core::error::Result;
use deskcap_core::reading::Files;
use deskcap_core::text::list_some;
use deskcap_readers::capture_folder::CaptureFolder;

/// What `draft` takes beside its evidence.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub prompt: Option<&'a str>,
    pub name: Option<&'a str>,
    pub guards: bool,
}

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
    let shipping = Shipping::new(capture, &options.withholding, false)?;
    let (seed, end) = (shipping.at(seed_at)?, shipping.at(end_at)?);
    let near = wording
        .name
        .and_then(|name| record.checkpoint(&near_checkpoint(name)).ok())
        .map(|at| shipping.at(at))
        .transpose()?;
    let input = Input {
        seed: &seed,
        ends: [&end as &dyn Files].into_iter().chain(again).collect(),
        resaves: Vec::new(),
        wrongs: near.iter().map(|near| near as _).collect(),
        ownership: &capture.ownership,
        application: record.application.display_name().to_owned(),
        prompt: wording.prompt,
        name: wording.name,
        guards: wording.guards,
    };
    let mut draft = input.draft()?;
    let name = |at: usize| record.state.checkpoints[at].name.clone();
    draft.checkpoints = Some(Checkpoints { seed: name(seed_at), end: name(end_at) });
    draft.withheld_files = shipping.withheld.iter().cloned().collect();
    let lists = [
        (
            "unowned_changes",
            "Files changed in places that are not the application's; capture again with --state-path",
            list_some(unowned_folders(capture, &shipping.owned)),
        ),
        ("guard_dropped", "These files are withheld, and so have no guard", list_some(&shipping.withheld)),
    ];
    let lists = lists.into_iter().filter(|(.., listed)| !listed.is_empty());
    draft.notes.extend(lists.map(|(code, lead, listed)| Limitation::new(code, format!("{lead}: {listed}."))));
    draft.owned_paths = shipping.owned;
    Ok(draft)
}
