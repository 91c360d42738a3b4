//! Drafting with a second right state, which a replay of the demonstration gives. What differs between the two is noise.

use crate::authoring::replay;
use crate::authoring::saved::Saved;
use crate::{Call, Episode, Request, Source, Spec, settle};
use deskcap_core::capture::Limitation;
use deskcap_core::demonstration::Demonstration;
use deskcap_core::draft::{Draft, Settler};
use deskcap_core::episode::{self, FINISH_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::roles::{Role, TRASH};
use deskcap_core::task::{Task, Verdict};
use deskcap_exporters::{Options, Rehearsal, Wording, draft, draft_with};
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::overlaid::Overlaid;
use deskcap_readers::recording::Recording;
use std::path::Path;
use std::sync::Arc;

/// What the last replay saved, so that drafting again needs no other.
#[derive(Clone, Default)]
pub struct Calibration(Option<(String, Arc<Saved>)>);

/// Drafts a task from the stopped capture in `folder`, and from a replay on a fresh computer like `spec`'s. The first
/// note is `calibrated`; or `not_calibrated`, with the reason why the draft was made without a replay. It blocks.
pub fn calibrate(
    folder: &Path,
    options: &Options,
    wording: Wording<'_>,
    spec: &Spec,
    known: &mut Calibration,
    call: &Call,
) -> Result<Draft> {
    let capture = CaptureFolder::open(folder)?;
    let plain = draft(&capture, options, wording)?;
    let Some(task) = &plain.task else { return Ok(plain) };
    let mut calibrated = || {
        let unrecorded = || Error::new(Code::NoDemonstration, "no action was recorded after the seed", "");
        let rehearsal = Rehearsal::of(&capture, options)?;
        let recording = rehearsal.recording.as_ref().ok_or_else(unrecorded)?;
        let replayed = format!(
            "{:?}",
            (&recording.folder, &options.seed_checkpoint, &options.end_checkpoint, &options.withholding)
        );
        let again = match known.0.take().filter(|own| own.0 == replayed) {
            Some((_, saved)) => saved,
            None => rehearse(&capture, &rehearsal, recording, spec, call)?.into(),
        };
        let again = &*known.0.insert((replayed, again)).1;
        let changed = task.right_finish().map(|own| (FINISH_FILE.to_owned(), Some(episode::bytes(&own))));
        let finished = Overlaid { base: again, changed: changed.into_iter().collect() };
        match draft_with(&capture, options, wording, Some(again)) {
            Ok(second) if task.grade(&finished).result == Verdict::Passed => return Ok(second),
            Ok(second) if keeps_edit(&plain, &second, &recording.demonstration) => return Ok(second),
            Err(error) if error.code != Code::TaskNotValid => return Err(error),
            _ => {}
        }
        let next_step = "The demonstration may rely on something that was not saved at the seed, such as a selection.";
        Err(Error::new(Code::Diverged, "the replay saved another edit than the demonstration did", next_step))
    };
    let (mut draft, note) = match calibrated() {
        Ok(second) => {
            let message = "The demonstration was replayed from the seed, and what came out differently is not checked.";
            (second, Limitation::new("calibrated", message))
        }
        Err(error) => {
            call.proceed()?;
            let message = format!("Drafted from the demonstration alone, as {}. {}", error.message, error.next_step);
            (plain, Limitation::new("not_calibrated", message.trim_end()))
        }
    };
    draft.notes.insert(0, note);
    Ok(draft)
}

/// The owned files after a replay, from the seed and the command that a bundle would have.
fn rehearse(
    capture: &CaptureFolder,
    rehearsal: &Rehearsal,
    recording: &Recording,
    spec: &Spec,
    call: &Call,
) -> Result<Saved> {
    let own = if let Source::Application(request) = &spec.source { request.clone() } else { Request::default() };
    let entry = capture.record.application.desktop_entry.as_ref().map(|entry| entry.id.clone());
    // As for a capture, so that the computer is the same and launches nothing by itself.
    let request = Request {
        desktop_entry: entry.unwrap_or(own.desktop_entry),
        window_class: Some(rehearsal.launch.window.class.clone()),
        files: Vec::new(),
        services: capture.record.services.clone(),
        for_capture: true,
        ..own
    };
    call.report("replaying the demonstration on a fresh computer");
    let spec = replay::spec_for(spec, Source::Application(request), &recording.demonstration);
    let mut episode = Episode::start(spec, call.clone())?;
    episode.rehearse(rehearsal)?;
    replay::Player::new(recording).play(&mut episode)?;
    let roots = [&rehearsal.owned[..], &[TRASH.to_owned()]].concat();
    episode.settle(roots.clone(), settle::QUIET)?;
    Saved::below(&episode.desktop, &roots)?.with_episode(&episode.desktop, true)
}

/// A replay that went wrong would pass the edit itself off as noise, and the task would no longer ask for it.
fn keeps_edit(plain: &Draft, second: &Draft, shown: &Demonstration) -> bool {
    let checked = |draft: &Draft| -> Vec<String> {
        let values = draft.files.iter().filter(|file| file.noise.is_none()).flat_map(|file| &file.values);
        values.filter(|value| value.noise.is_none()).flat_map(|value| &value.after).map(ToString::to_string).collect()
    };
    let (before, after) = (checked(plain), checked(second));
    let holds = |values: &[String], text: &str| values.iter().any(|value| value.contains(text));
    fn edited_documents(draft: &Draft) -> impl Iterator<Item = &String> {
        draft.files.iter().filter(|file| file.role == Role::Document && file.noise.is_none()).map(|file| &file.path)
    }
    // The same steps are no evidence that another way is right.
    let by_evidence = |draft: &Draft| draft.choices.iter().filter(|own| own.settled_by == Settler::Evidence).count();
    second.task.is_some()
        && plain.task.as_ref().map(Task::reads_live_state) == second.task.as_ref().map(Task::reads_live_state)
        && second.has_alternatives <= plain.has_alternatives
        && edited_documents(plain).eq(edited_documents(second))
        && by_evidence(second) <= by_evidence(plain)
        && shown.typed_lines().all(|text| !holds(&before, text) || holds(&after, text))
}
