//! The export of the environment's tasks, with their proof and a report.

use super::drafting;
use super::protocol::{Outcome, Phase};
use super::state::Studio;
use crate::output::shell_word;
use crate::report::Report;
use deskcap_actors::Export;
use deskcap_actors::supervisor::blocking;
use deskcap_computer::Bundle;
use deskcap_computer::authoring::prove::prove;
use deskcap_computer::suite::Variation;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::printable;
use deskcap_exporters::{Options, Target};

pub async fn export(studio: &mut Studio, harbor: bool) -> Result<()> {
    studio.read(|view| view.review.as_ref().and_then(|review| review.objection.clone())).map_or(Ok(()), Err)?;
    let (task, call, bundle) = (drafting::current_task(studio)?, studio.call(), studio.unused("bundle"));
    let target = if harbor { Target::Harbor } else { Target::Agentenv };
    let mut options = Options { target, ..studio.take.options.clone() };
    for (authored, stored) in drafting::stored_tasks(studio) {
        let stored = stored?;
        options.attempts.extend(authored.attempts_in(&studio.settings.folder, Some(&stored.name)));
        options.tasks.push(stored);
    }
    // The report tells of the capture, which is the first task's demonstration.
    let reported = options.tasks.first().cloned();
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

    let (spec, report) = (studio.settings.spec.clone(), studio.unused("report.html"));
    let finish = move || {
        let withheld_copy = withheld_copy.filter(|_| !exported.withheld_files.is_empty());
        let proof = prove(Bundle::open(&bundle)?.with_copy(withheld_copy.clone()).into(), None, &spec, &call);
        let proof_file = proof.is_ok().then_some(&*bundle);
        Report { capture: &capture, options: &options, task: reported.as_ref(), proof: proof_file }.write(&report)?;
        let flag = withheld_copy.map(|copy| format!(" --withheld-copy {}", shell_word(copy)));
        let unscrubbed = exported.unscrubbed_files.iter().map(|file| format!("{file} still names this machine."));
        let notes = unscrubbed.chain(exported.limitations.iter().map(|note| note.message.clone()));
        let (word, flag) = (shell_word(&bundle), flag.unwrap_or_default());
        Ok::<_, Error>(Outcome {
            command: format!("deskcap serve {word}{flag}"),
            vary_command: format!(
                "deskcap vary {word} {} --count 50{flag}",
                shell_word(bundle.with_file_name("variants"))
            ),
            variation: Variation::of(&Bundle::open(&bundle)?, Some(&task.name)).ok(),
            bundle: to_text(&bundle),
            report: to_text(&report),
            proofs: proof.iter().flat_map(|proof| &proof.tasks).map(Into::into).collect(),
            current: task.name,
            obstacle: proof.err(),
            notes: notes.map(|note| printable(&note)).collect(),
        })
    };
    let outcome = blocking(finish).await?;
    studio.show(|view| (view.phase, view.outcome) = (Phase::Done, Some(outcome)));
    Ok(())
}

pub async fn keep_slots(studio: &Studio, variation: Variation) -> Result<()> {
    let exported = studio.read(|view| view.outcome.as_ref().map(|own| (own.bundle.clone(), own.current.clone())));
    let (bundle, task) = exported.ok_or_else(|| Error::internal("nothing has been exported"))?;
    let keep = move || {
        let bundle = Bundle::open(&deskcap_core::paths::from_text(&bundle))?;
        variation.keep(&bundle, Some(&task)).and_then(|()| Variation::of(&bundle, Some(&task)))
    };
    let kept = blocking(keep).await?;
    studio.show(|view| view.outcome.iter_mut().for_each(|own| own.variation = Some(kept.clone())));
    Ok(())
}
