//! Going back to the seed from the review: to show another way, to try the task, or to demonstrate a further one.

use super::protocol::{Phase, Purpose, Trial};
use super::state::{Authored, Studio};
use super::work;
use super::{demonstrating, drafting, out_of_turn, setting_up};
use deskcap_actors::supervisor::blocking;
use deskcap_computer::Computer;
use deskcap_computer::authoring::Author;
use deskcap_core::error::{Error, Result};
use deskcap_core::task::Verdict;
use deskcap_core::text::printable;
use deskcap_exporters::ATTEMPT_HOME;
use deskcap_exporters::manifest::Standing;
use deskcap_readers::files::Folder;

pub async fn begin(studio: &mut Studio, purpose: Purpose) -> Result<()> {
    let (capture, options, directory) =
        (studio.take.capture.clone(), studio.take.options.clone(), studio.unused("attempt"));
    studio.computer = Some(Computer::start(setting_up::spec_with_file(studio), studio.call()).await?);
    let start = move |author: &mut Author| {
        author.open_capture(&capture).and_then(|()| author.start_attempt(options, &directory))
    };
    if let Err(error) = async { studio.on_computer(start).await.and(setting_up::watch(studio).await) }.await {
        return studio.close_computer().await.and(Err(error));
    }
    studio.show(|view| {
        (view.phase, view.purpose, view.steps, view.trial, view.has_window) =
            (Phase::Record, Some(purpose), Vec::new(), None, true);
    });
    Ok(())
}

/// Its steps so far stay in its folder.
pub async fn cancel(studio: &mut Studio) -> Result<()> {
    studio.show(|view| (view.phase, view.purpose) = (Phase::Review, None));
    studio.close_computer().await
}

pub async fn end(studio: &mut Studio, purpose: Purpose) -> Result<()> {
    let stop = |author: &mut Author| {
        Ok((demonstrating::steps(author), author.episode.desktop.screen()?, author.stop_attempt()?))
    };
    let (steps, screen, folder) = studio.on_computer(stop).await?;
    cancel(studio).await?;
    let name = work::name_of(&folder);
    match purpose {
        Purpose::Right => learn(studio, name, Standing::Right).await,
        Purpose::Wrong => learn(studio, name, Standing::Wrong).await,
        Purpose::Task => {
            studio.take.tasks.push(Authored { attempts: vec![(name, Standing::Own)], ..Authored::default() });
            drafting::select(studio, studio.take.tasks.len() - 1).await?;
            studio.show(|view| (view.end_screen, view.steps) = (Some(screen), steps));
            Ok(())
        }
        Purpose::Try => {
            let task = drafting::current_task(studio)?;
            let grade =
                blocking(move || Ok::<_, Error>(task.grade(&Folder::open(&folder.join(ATTEMPT_HOME))?))).await?;
            let failed = grade.checks.iter().filter(|check| check.result != Verdict::Passed);
            let failures = failed
                .map(|check| printable(&format!("Expected {}, and found {}.", check.expected, check.found)))
                .collect();
            studio.show(|view| {
                view.trial = Some(Trial { result: grade.result, score: grade.score, failures, folder: name })
            });
            Ok(())
        }
    }
}

/// Makes what was only tried a way that the draft learns from.
pub async fn keep_trial(studio: &mut Studio, is_right: bool) -> Result<()> {
    let folder = studio.read(|view| view.trial.as_ref().map(|own| own.folder.clone())).ok_or_else(out_of_turn)?;
    learn(studio, folder, if is_right { Standing::Right } else { Standing::Wrong }).await
}

async fn learn(studio: &mut Studio, folder: String, standing: Standing) -> Result<()> {
    let mut authored = studio.authored()?.clone();
    authored.attempts.push((folder, standing));
    let advice = "The task is as it was. Show a way whose result differs in what the prompt asks for.";
    drafting::draft_anew(studio, authored)
        .await
        .map_err(|error| if standing == Standing::Wrong { error.advising(advice) } else { error })
}

/// Takes back a right or a wrong way. Its folder stays.
pub async fn forget(studio: &mut Studio, folder: String) -> Result<()> {
    let mut authored = studio.authored()?.clone();
    authored.attempts.retain(|own| own.0 != folder || own.1 == Standing::Own);
    drafting::draft_anew(studio, authored).await
}
