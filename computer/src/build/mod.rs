//! Building an environment on a computer: capture, draft, export, and the witness. A step that is asked for again,
//! because its answer was lost, repeats that answer.

mod capture;
mod film;
mod gestures;
mod recorder;
mod witness;

pub use capture::{Marked, Stopped};
pub use gestures::Gesture;
pub use recorder::is_lost_capture;
pub use witness::{Filed, Stage};

use crate::Machine;
use deskcap_actors::Export;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::sha256;
use deskcap_exporters::Options;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const CONSENT_FILE: &str = "consent.json";

#[derive(Default)]
pub(crate) struct State {
    capture: Option<capture::Capture>,
    recorder: Option<recorder::Recorder>,
    recorded_actions: usize,
    hands: gestures::Hands,
    witness: Option<witness::Witness>,
    consents: Vec<Consent>,
    /// The report of each export of the capture, by a digest of all that was asked.
    exports: BTreeMap<String, serde_json::Value>,
}

impl State {
    pub(crate) fn is_paused(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.is_paused)
    }
}

#[derive(Clone, Serialize, schemars::JsonSchema)]
pub struct Consent {
    pub kind: String,
    /// What the person agreed to, in their words.
    pub statement: String,
    pub recorded_at: String,
}

fn out_of_order(message: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(Code::OutOfOrder, message, next_step)
}

impl Machine {
    /// Keeps a person's consent for the bundles that this computer exports, and gives all so far.
    pub fn record_consent(&mut self, kind: String, statement: String) -> Result<Vec<Consent>> {
        if kind.trim().is_empty() || statement.trim().is_empty() {
            let next_step = "Ask the person, and pass on what they said.";
            return Err(Error::new(Code::Consent, "a consent needs its kind and the person's words", next_step));
        }
        if !self.build.consents.iter().any(|given| given.kind == kind && given.statement == statement) {
            self.build.consents.push(Consent { kind, statement, recorded_at: crate::timestamp() });
        }
        Ok(self.build.consents.clone())
    }

    /// Writes a bundle of the stopped capture, and gives the export's report. Must be called inside a tokio runtime.
    pub fn export(
        &mut self,
        directory: &Path,
        mut options: Options,
        withheld_copy: Option<PathBuf>,
    ) -> Result<serde_json::Value> {
        self.default_span(&mut options);
        self.keep_withholding(&mut options.withholding);
        let asked =
            sha256(format!("{:?}", (directory, &options, &withheld_copy, self.build.consents.len())).as_bytes());
        if let Some(report) =
            self.build.exports.get(&asked).filter(|_| directory.join(deskcap_exporters::manifest::FILE).exists())
        {
            return Ok(report.clone());
        }
        let capture = self.capture_folder()?.to_owned();
        if !self.build.consents.is_empty() {
            let file = options.consent.insert(capture.join(CONSENT_FILE));
            crate::write_json(file, &serde_json::json!({ "consents": self.build.consents }))?;
        }
        options.synthetic_seed = true;
        options.tasks.iter_mut().for_each(|task| self.host(&mut task.commands));
        self.spec.inform(self.is_container(), &mut options);
        self.call.report("writing the bundle");
        let export =
            Export { capture, destination: directory.into(), withheld_copy, options, interrupt: self.call.interrupt() };
        let report = crate::json(tokio::runtime::Handle::current().block_on(export.run())?)?;
        self.build.exports.insert(asked, report.clone());
        Ok(report)
    }
}
