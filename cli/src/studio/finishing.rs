//! The steps after the demonstration: the draft, its review, and the export with its proof and report.

use super::protocol::{Outcome, Phase};
use super::review::Review;
use super::session::{Session, out_of_turn};
use crate::output::shell_word;
use crate::report::Report;
use deskcap_actors::Export;
use deskcap_actors::supervisor::blocking;
use deskcap_computer::{Bundle, calibrate, prove};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::Task;
use deskcap_core::text::{printable, slug};
use deskcap_exporters::{Options, Shipment, Target, Wording};
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::BTreeMap;

pub(super) const TASK_FILE: &str = "task.json";
const REPORT_FILE: &str = "report.html";

impl Session {
    /// Makes the review anew, or changes it, with the files as an export would ship them.
    async fn revise(
        &self,
        work: impl FnOnce(&CaptureFolder, &Shipment<'_>, &Options) -> Result<Review> + Send + 'static,
    ) -> Result<()> {
        let (folder, options) = (self.take.capture.clone(), self.take.options.clone());
        let revise = move || {
            let capture = CaptureFolder::open(&folder)?;
            work(&capture, &Shipment::new(&capture, &options)?, &options)
        };
        let review = blocking(revise).await?;
        self.show(|view| view.review = Some(review));
        Ok(())
    }

    /// What changed, as far as can be told before there is a prompt.
    pub(super) async fn survey(&self) -> Result<()> {
        self.revise(|capture, _, options| {
            Ok(Review::new(deskcap_exporters::draft(capture, options, Wording::default())?))
        })
        .await
    }

    pub(super) async fn draft(&mut self, prompt: String, name: String) -> Result<()> {
        let (prompt, name) = (prompt.trim().to_owned(), slug(&name, 64));
        if prompt.is_empty() {
            return Err(Error::new(Code::InvalidArgument, "the prompt is empty", "Write what the agent is to do."));
        }
        self.show(|view| (view.prompt, view.name) = (prompt.clone(), name.clone()));
        self.draft_with(BTreeMap::new()).await
    }

    /// Answers one of the draft's choices, and drafts again.
    pub(super) async fn choose(&mut self, id: String, pinned: bool) -> Result<()> {
        let mut answers = self.take.answers.clone();
        answers.insert(id, pinned);
        self.draft_with(answers).await
    }

    async fn draft_with(&mut self, answers: BTreeMap<String, bool>) -> Result<()> {
        let (prompt, name) = self.read(|view| (view.prompt.clone(), view.name.clone()));
        let [pinned, freed] = [true, false]
            .map(|wanted| answers.iter().filter(|own| *own.1 == wanted).map(|own| own.0.clone()).collect::<Vec<_>>());
        let (folder, spec, call) = (self.take.capture.clone(), self.settings.spec.clone(), self.call());
        self.revise(move |_, shipment, options| {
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
                return Err(Error::new(
                    Code::NoChange,
                    format!("there is no task. {}", draft.why_no_task()),
                    next_step,
                ));
            }
            let mut review = Review::new(draft);
            review.validate(shipment, options);
            Ok(review)
        })
        .await?;
        self.take.answers = answers;
        self.show(|view| view.phase = Phase::Review);
        self.keep_task().map(drop)
    }

    pub(super) async fn switch(&self, id: usize, is_on: bool) -> Result<()> {
        let mut review = self.read(|view| view.review.clone()).ok_or_else(out_of_turn)?;
        self.revise(move |_, shipment, options| {
            review.switch(id, is_on, shipment)?;
            review.validate(shipment, options);
            Ok(review)
        })
        .await?;
        self.show(|view| view.error = None);
        // While the switches make no task, the file keeps the last one that they did.
        if self.read(|view| view.review.iter().all(|own| own.objection.is_none())) {
            self.keep_task().map(drop)
        } else {
            Ok(())
        }
    }

    fn keep_task(&self) -> Result<Task> {
        let task = self.read(|view| view.review.as_ref().map(Review::task)).ok_or_else(out_of_turn)??;
        deskcap_computer::write_whole(&self.settings.folder.join(TASK_FILE), task.file_text())?;
        Ok(task)
    }

    pub(super) async fn export(&mut self, harbor: bool) -> Result<()> {
        self.read(|view| view.review.as_ref().and_then(|review| review.objection.clone())).map_or(Ok(()), Err)?;
        let (task, call, bundle) = (self.keep_task()?, self.call(), self.unused("bundle"));
        let target = if harbor { Target::Harbor } else { Target::Agentenv };
        let mut options = Options { target, tasks: vec![task.clone()], ..self.take.options.clone() };
        self.settings.spec.inform(self.take.is_in_container, &mut options);
        let withheld_copy = options.withholding.window.is_some().then(|| self.unused("sign-in"));
        call.report("writing the bundle");
        let (capture, interrupt) = (self.take.capture.clone(), self.interrupt.clone());
        let export = Export {
            capture: capture.clone(),
            destination: bundle.clone(),
            withheld_copy: withheld_copy.clone(),
            options: options.clone(),
            interrupt,
        };
        let exported = export.run().await?;

        let (spec, report) = (self.settings.spec.clone(), self.settings.folder.join(REPORT_FILE));
        let finish = move || {
            let withheld_copy = withheld_copy.filter(|_| !exported.withheld_files.is_empty());
            let proof = prove(Bundle::open(&bundle)?.with_copy(withheld_copy.clone()), None, &spec, &call);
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
        self.show(|view| (view.phase, view.outcome) = (Phase::Done, Some(outcome)));
        Ok(())
    }
}
