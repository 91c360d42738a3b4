//! The steps after the demonstration: the draft, its review, and the export with its proof and report.

use super::out_of_turn;
use super::protocol::{Outcome, Phase};
use super::review::Review;
use super::state::Studio;
use crate::output::shell_word;
use crate::report::Report;
use deskcap_actors::Export;
use deskcap_actors::supervisor::blocking;
use deskcap_computer::Bundle;
use deskcap_computer::authoring::calibrate;
use deskcap_computer::authoring::prove::prove;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Task;
use deskcap_core::text::{printable, slug};
use deskcap_exporters::{Options, Preview, Target, Wording};
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::BTreeMap;

pub(super) const TASK_FILE: &str = "task.json";
const REPORT_FILE: &str = "report.html";

/// Makes the review anew, or changes it, with the files as an export would ship them.
async fn revise(
    studio: &Studio,
    work: impl FnOnce(&CaptureFolder, &Preview<'_>, &Options) -> Result<Review> + Send + 'static,
) -> Result<()> {
    let (folder, options) = (studio.take.capture.clone(), studio.take.options.clone());
    let revise = move || {
        let capture = CaptureFolder::open(&folder)?;
        work(&capture, &Preview::new(&capture, &options)?, &options)
    };
    let review = blocking(revise).await?;
    studio.show(|view| view.review = Some(review));
    Ok(())
}

/// What changed, as far as can be told before there is a prompt.
pub async fn survey(studio: &Studio) -> Result<()> {
    revise(studio, |capture, _, options| {
        Ok(Review::new(deskcap_exporters::draft(capture, options, Wording::default())?))
    })
    .await
}

pub async fn draft(studio: &mut Studio, prompt: String, name: String) -> Result<()> {
    let (prompt, name) = (prompt.trim().to_owned(), slug(&name, 64));
    if prompt.is_empty() {
        return Err(Error::new(Code::InvalidArgument, "the prompt is empty", "Write what the agent is to do."));
    }
    studio.show(|view| (view.prompt, view.name) = (prompt.clone(), name.clone()));
    draft_with(studio, BTreeMap::new()).await
}

/// Answers one of the draft's choices, and drafts again.
pub async fn choose(studio: &mut Studio, id: String, pinned: bool) -> Result<()> {
    let mut answers = studio.take.answers.clone();
    answers.insert(id, pinned);
    draft_with(studio, answers).await
}

async fn draft_with(studio: &mut Studio, answers: BTreeMap<String, bool>) -> Result<()> {
    let (prompt, name) = studio.read(|view| (view.prompt.clone(), view.name.clone()));
    let [pinned, freed] = [true, false]
        .map(|wanted| answers.iter().filter(|own| *own.1 == wanted).map(|own| own.0.clone()).collect::<Vec<_>>());
    let (folder, spec, call) = (studio.take.capture.clone(), studio.settings.spec.clone(), studio.call());
    revise(studio, move |_, preview, options| {
        let name = Some(&*name).filter(|name| !name.is_empty());
        let wording =
            Wording { prompt: Some(&prompt), name, guards: true, pinned: &pinned, freed: &freed, commands: None };
        let draft = calibrate(&folder, options, wording, &spec, &call)?;
        if draft.task.is_none() {
            let next_step = if freed.is_empty() {
                "Start over, and make an edit that a file shows."
            } else {
                "Leave that choice on."
            };
            return Err(Error::new(Code::NoChange, format!("there is no task. {}", draft.why_no_task()), next_step));
        }
        let mut review = Review::new(draft);
        review.validate(preview, options);
        Ok(review)
    })
    .await?;
    studio.take.answers = answers;
    studio.show(|view| view.phase = Phase::Review);
    keep_task(studio).map(drop)
}

pub async fn switch(studio: &Studio, id: usize, is_on: bool) -> Result<()> {
    let mut review = studio.read(|view| view.review.clone()).ok_or_else(out_of_turn)?;
    revise(studio, move |_, preview, options| {
        review.switch(id, is_on, preview)?;
        review.validate(preview, options);
        Ok(review)
    })
    .await?;
    studio.show(|view| view.error = None);
    // While the switches make no task, the file keeps the last one that they did.
    if studio.read(|view| view.review.iter().all(|own| own.objection.is_none())) {
        keep_task(studio).map(drop)
    } else {
        Ok(())
    }
}

fn keep_task(studio: &Studio) -> Result<Task> {
    let task = studio.read(|view| view.review.as_ref().map(Review::task)).ok_or_else(out_of_turn)??;
    deskcap_computer::write_whole(&studio.settings.folder.join(TASK_FILE), task.file_text())?;
    Ok(task)
}

pub async fn export(studio: &mut Studio, harbor: bool) -> Result<()> {
    studio.read(|view| view.review.as_ref().and_then(|review| review.objection.clone())).map_or(Ok(()), Err)?;
    let (task, call, bundle) = (keep_task(studio)?, studio.call(), studio.unused("bundle"));
    let target = if harbor { Target::Harbor } else { Target::Agentenv };
    let mut options = Options { target, tasks: vec![task.clone()], ..studio.take.options.clone() };
    studio.settings.spec.inform(studio.take.is_in_container, &mut options);
    let withheld_copy = options.withholding.window.is_some().then(|| studio.unused("sign-in"));
    call.report("writing the bundle");
    let (capture, interrupt) = (studio.take.capture.clone(), studio.interrupt.clone());
    let export = Export {
        capture: capture.clone(),
        destination: bundle.clone(),
        withheld_copy: withheld_copy.clone(),
        options: options.clone(),
        interrupt,
    };
    let exported = blocking(move || export.run()).await?;

    let (spec, report) = (studio.settings.spec.clone(), studio.settings.folder.join(REPORT_FILE));
    let finish = move || {
        let withheld_copy = withheld_copy.filter(|_| !exported.withheld_files.is_empty());
        let proof = prove(Bundle::open(&bundle)?.with_copy(withheld_copy.clone()).into(), None, &spec, &call);
        let proof_file = proof.is_ok().then_some(&*bundle);
        Report { capture: &capture, options: &options, task: Some(&task), proof: proof_file }.write(&report)?;
        let flag = withheld_copy.map(|copy| format!(" --withheld-copy {}", shell_word(copy)));
        let unscrubbed = exported.unscrubbed_files.iter().map(|file| format!("{file} still names this machine."));
        let notes = unscrubbed.chain(exported.limitations.iter().map(|note| note.message.clone()));
        Ok::<_, Error>(Outcome {
            command: format!("deskcap serve {}{}", shell_word(&bundle), flag.unwrap_or_default()),
            bundle: to_text(&bundle),
            report: to_text(&report),
            proof: proof.as_ref().ok().and_then(|proof| proof.tasks.first()).map(Into::into),
            obstacle: proof.err(),
            notes: notes.map(|note| printable(&note)).collect(),
        })
    };
    let outcome = blocking(finish).await?;
    studio.show(|view| (view.phase, view.outcome) = (Phase::Done, Some(outcome)));
    Ok(())
}
