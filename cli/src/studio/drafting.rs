//! The draft of a task, and what its author changes in it.

use super::out_of_turn;
use super::protocol::{Phase, Way};
use super::review::Review;
use super::state::{Authored, Studio};
use super::work;
use deskcap_actors::supervisor::blocking;
use deskcap_computer::authoring::calibrate;
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::task::{Revision, Task};
use deskcap_core::text::{printable, slug};
use deskcap_exporters::manifest::Standing;
use deskcap_exporters::{Options, Preview, Wording};
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::read_task;

/// Does `work` with the files of this task as an export would ship them.
async fn with_files<T: Send + 'static>(
    studio: &Studio,
    authored: &Authored,
    work: impl FnOnce(&CaptureFolder, &Preview<'_>, &Options) -> Result<T> + Send + 'static,
) -> Result<T> {
    let attempts = authored.attempts_in(&studio.settings.folder, None);
    let (folder, options) = (studio.take.capture.clone(), Options { attempts, ..studio.take.options.clone() });
    blocking(move || {
        let capture = CaptureFolder::open(&folder)?;
        work(&capture, &Preview::new(&capture, &options)?, &options)
    })
    .await
}

/// Turns to one of the environment's tasks: to its review as it was left, or to what changed if it has no draft yet.
pub async fn select(studio: &mut Studio, at: usize) -> Result<()> {
    let authored = studio.take.tasks.get(at).ok_or_else(out_of_turn)?.clone();
    let file = authored.file.as_ref().map(|name| studio.settings.folder.join(name));
    let review = with_files(studio, &authored, move |capture, preview, options| {
        let stored = file.map(|file| read_task(&file)).transpose()?;
        let wording = Wording {
            prompt: stored.as_ref().map(|own| own.prompt.as_str()),
            guards: stored.is_some(),
            ..Wording::default()
        };
        let mut draft = deskcap_exporters::draft(capture, options, wording)?;
        let Some(stored) = stored else { return Ok(Review::new(draft)) };
        draft.choices.retain_mut(|choice| stored.choice(&choice.id).map(|pinned| choice.pinned = pinned).is_some());
        draft.task = Some(stored);
        let mut review = Review::new(draft);
        review.validate(preview, options);
        Ok(review)
    });
    let review = review.await?;
    studio.take.current = at;
    let phase = if authored.file.is_some() { Phase::Review } else { Phase::Prompt };
    studio.show(|view| {
        (view.phase, view.review, view.end_screen, view.take) = (phase, Some(review), None, view.take + 1)
    });
    publish(studio)
}

/// Shows the tasks as they are now, and writes them down.
fn publish(studio: &mut Studio) -> Result<()> {
    let Authored { prompt, name, attempts, .. } = studio.authored()?.clone();
    let shown = attempts.into_iter().filter(|own| own.1 != Standing::Own);
    let ways = shown.map(|(folder, standing)| Way { folder, is_right: standing == Standing::Right }).collect();
    let tasks = studio.take.tasks.iter().map(|own| printable(&own.prompt)).collect();
    studio.show(|view| {
        (view.prompt, view.name, view.ways, view.tasks, view.current, view.trial) =
            (prompt, name, ways, tasks, studio.take.current, None);
    });
    work::keep(studio)
}

pub async fn draft(studio: &mut Studio, prompt: String, name: String) -> Result<()> {
    let (prompt, name) = (prompt.trim().to_owned(), slug(&name, 64));
    if prompt.is_empty() {
        return Err(Error::new(Code::InvalidArgument, "the prompt is empty", "Write what the agent is to do."));
    }
    studio.show(|view| (view.prompt, view.name) = (prompt.clone(), name.clone()));
    let authored = Authored { prompt, name, ..studio.authored()?.clone() };
    draft_anew(studio, authored).await
}

/// Answers one of the draft's choices, and drafts again.
pub async fn choose(studio: &mut Studio, id: String, pinned: bool) -> Result<()> {
    let mut authored = studio.authored()?.clone();
    authored.answers.insert(id, pinned);
    draft_anew(studio, authored).await
}

/// The tasks that have been drafted, as their files have them.
pub fn stored_tasks(studio: &Studio) -> impl Iterator<Item = (&Authored, Result<Task>)> {
    studio.take.tasks.iter().filter_map(|own| Some((own, read_task(&studio.settings.folder.join(own.file.as_ref()?)))))
}

/// Puts `authored` in the place of the current task, if it can be drafted.
pub async fn draft_anew(studio: &mut Studio, authored: Authored) -> Result<()> {
    let others = stored_tasks(studio).filter(|own| own.0.file != authored.file);
    let taken = others.map(|own| own.1.map(|task| task.name)).collect::<Result<Vec<_>>>()?;
    let (folder, spec, call) = (studio.take.capture.clone(), studio.settings.spec.clone(), studio.call());
    let (mut revised, mut calibration) = (authored.clone(), studio.take.calibration.clone());
    let drafted = with_files(studio, &authored, move |capture, preview, options| {
        let Authored { prompt, name, answers, revisions, .. } = &mut revised;
        // Another prompt or another way may have done away with a question.
        let plain = deskcap_exporters::draft(capture, options, Wording { prompt: Some(prompt), ..Wording::default() })?;
        answers.retain(|id, _| plain.choices.iter().any(|own| own.id == *id));
        let [pinned, freed] = [true, false]
            .map(|wanted| answers.iter().filter(|own| *own.1 == wanted).map(|own| own.0.clone()).collect::<Vec<_>>());
        let wished = Some(name.clone()).filter(|own| !own.is_empty()).or(plain.task.map(|own| own.name));
        let numbered =
            |stem: String| (2..).map(|number| format!("{}-{number}", slug(&stem, 58))).find(|own| !taken.contains(own));
        let name = wished.and_then(|own| if taken.contains(&own) { numbered(own) } else { Some(own) });
        let wording = Wording {
            prompt: Some(prompt),
            name: name.as_deref(),
            guards: true,
            pinned: &pinned,
            freed: &freed,
            ..Wording::default()
        };
        let draft = calibrate(&folder, options, wording, &spec, &mut calibration, &call)?;
        if draft.task.is_none() {
            let next_step = if freed.is_empty() {
                "Start over, and make an edit that a file shows."
            } else {
                "Leave that choice on."
            };
            return Err(Error::new(Code::NoChange, format!("there is no task. {}", draft.why_no_task()), next_step));
        }
        let mut review = Review::new(draft);
        revisions.iter().for_each(|own| review.revise(own).or_log("make a revision again, whose check may be gone"));
        review.validate(preview, options);
        Ok((review, revised, calibration))
    });
    let (review, authored, calibration) = drafted.await?;
    let file = authored.file.clone().unwrap_or_else(|| work::name_of(&studio.unused("task.json")));
    deskcap_computer::write_whole(&studio.settings.folder.join(&file), review.task()?.file_text())?;
    let current = studio.take.current;
    (studio.take.tasks[current], studio.take.calibration) = (Authored { file: Some(file), ..authored }, calibration);
    studio.show(|view| (view.phase, view.review) = (Phase::Review, Some(review)));
    publish(studio)
}

pub async fn switch(studio: &mut Studio, id: usize, is_on: bool) -> Result<()> {
    change(studio, move |review, preview| review.switch(id, is_on, preview)).await
}

pub async fn revise(studio: &mut Studio, revision: Revision) -> Result<()> {
    let made = revision.clone();
    change(studio, move |review, _| review.revise(&made)).await?;
    let current = studio.take.current;
    studio.take.tasks[current].revisions.push(revision);
    studio.show(|view| view.phase = Phase::Review);
    work::keep(studio)
}

async fn change(
    studio: &Studio,
    work: impl FnOnce(&mut Review, &Preview<'_>) -> Result<()> + Send + 'static,
) -> Result<()> {
    let (mut review, authored) = (studio.read(|view| view.review.clone()).ok_or_else(out_of_turn)?, studio.authored()?);
    let changed = with_files(studio, authored, move |_, preview, options| {
        work(&mut review, preview)?;
        review.validate(preview, options);
        Ok(review)
    });
    let review = changed.await?;
    // While the switches make no task, the file keeps the last one that they did.
    if let Some(file) = authored.file.as_ref().filter(|_| review.objection.is_none()) {
        deskcap_computer::write_whole(&studio.settings.folder.join(file), review.task()?.file_text())?;
    }
    studio.show(|view| (view.review, view.error) = (Some(review), None));
    Ok(())
}

pub fn current_task(studio: &Studio) -> Result<Task> {
    studio.read(|view| view.review.as_ref().map(Review::task)).ok_or_else(out_of_turn)?
}
