//! Making a task on a computer: capture, draft, export, replay, witness and proof. A step that is asked for again,
//! because its answer was lost, repeats that answer.

mod answer;
mod attempt;
mod calibrate;
mod capture;
mod gestures;
mod mirror;
pub mod prove;
mod recorder;
mod replay;
mod saved;
mod video;
mod witness;

pub use answer::Answer;
pub use attempt::Mending;
pub use calibrate::{Calibration, calibrate};
pub use capture::{Marked, Stopped};
pub use gestures::{Gesture, Gestures};
pub(crate) use replay::Player;
pub use replay::replay_task;
pub use saved::Saved;
pub use witness::{Filed, Stage, Witnessing};

use crate::Episode;
use crate::driver::{InputSink, Object, Outcome, Reply};
use deskcap_actors::Export;
use deskcap_core::demonstration::Step;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::Task;
use deskcap_core::text::sha256;
use deskcap_exporters::{Attempt, Options, Report};
use recorder::{Recorded, Recorder};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const CONSENT_FILE: &str = "consent.json";

/// An episode in which a task is made or witnessed.
pub struct Author {
    pub episode: Episode,
    pub witnessing: Witnessing,
    capture: Option<capture::Capture>,
    attempting: Option<attempt::Attempting>,
    recorder: Option<Recorder>,
    recorded_actions: usize,
    pending: gestures::Pending,
    consents: Vec<Consent>,
    /// The report of each export of the capture, by a digest of all that was asked.
    exports: BTreeMap<String, Report>,
}

impl From<Episode> for Author {
    fn from(episode: Episode) -> Self {
        let (witnessing, capture, attempting, recorder, recorded_actions, pending, consents, exports) =
            Default::default();
        Self { episode, witnessing, capture, attempting, recorder, recorded_actions, pending, consents, exports }
    }
}

impl AsMut<Episode> for Author {
    fn as_mut(&mut self) -> &mut Episode {
        &mut self.episode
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
    Error::new(Code::OutOfOrder, message, next_step.into())
}

fn make_private_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)))
        .map_err(|error| Error::io(format!("make {}", deskcap_core::paths::to_text(folder)), error))
}

impl Author {
    fn sink(&mut self) -> Recorded<'_> {
        Recorded { desktop: &mut self.episode.desktop, recorder: self.recorder.as_mut() }
    }

    /// Runs one of an agent's tools, and records its input.
    pub fn drive(&mut self, tool: &str, arguments: Object) -> Result<Reply> {
        let mut sink = Recorded { desktop: &mut self.episode.desktop, recorder: self.recorder.as_mut() };
        self.episode.driver.drive(&mut sink, tool, arguments)
    }

    /// For a person's input, which is recorded too.
    pub fn gestures(&mut self) -> Gestures<'_> {
        let sink = Recorded { desktop: &mut self.episode.desktop, recorder: self.recorder.as_mut() };
        Gestures { pending: &mut self.pending, sink }
    }

    /// Does `work`, and logs it as the action `name` whatever comes of it.
    pub fn logged<T>(&mut self, name: &str, arguments: Object, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (started_at, result) = (crate::timestamp(), work(self));
        let arguments = if self.sink().is_private() { Object::new() } else { arguments };
        self.episode.driver.log.add(name, arguments, started_at, Outcome::of(result.as_ref().err()));
        result
    }

    /// While it is paused, no action or screenshot is kept, and the log holds no arguments.
    pub fn pause_recording(&mut self, is_paused: bool) -> Result<()> {
        let no_capture =
            || out_of_order("no capture is under way, so nothing is being recorded", "Start a capture first.");
        self.recorder.as_mut().ok_or_else(no_capture)?.is_paused = is_paused;
        Ok(())
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Of the capture or the attempt that is under way.
    pub fn recorded_steps(&self) -> &[Step] {
        self.recorder.as_ref().map_or(&[], Recorder::steps)
    }

    /// The bundle's task of that name, or the drafted one. With no name, it is the last that was drafted.
    pub fn known_task(&self, name: Option<&str>) -> Result<Task> {
        let drafted = self.capture.iter().flat_map(|capture| capture.drafted.iter().rev());
        drafted
            .map(|own| &own.0)
            .find(|task| name.is_none_or(|name| name == task.name))
            .map_or_else(|| self.episode.spec.source.task(name), Ok)
            .cloned()
    }

    /// The attempts that these tasks were drafted with, each with its task's name.
    pub fn drafted_attempts(&self, tasks: &[Task]) -> Vec<Attempt> {
        let drafted = self
            .capture
            .iter()
            .flat_map(|capture| &capture.drafted)
            .filter(|own| tasks.iter().any(|task| task.name == own.0.name));
        drafted
            .flat_map(|(task, attempts)| {
                attempts.iter().map(|own| Attempt { task: Some(task.name.clone()), ..own.clone() })
            })
            .collect()
    }

    /// Keeps a person's consent for the bundles that this computer exports, and gives all so far.
    pub fn record_consent(&mut self, kind: String, statement: String) -> Result<Vec<Consent>> {
        if kind.trim().is_empty() || statement.trim().is_empty() {
            let next_step = "Ask the person, and pass on what they said.";
            return Err(Error::new(Code::Consent, "a consent needs its kind and the person's words", next_step));
        }
        if !self.consents.iter().any(|given| given.kind == kind && given.statement == statement) {
            self.consents.push(Consent { kind, statement, recorded_at: crate::timestamp() });
        }
        Ok(self.consents.clone())
    }

    /// Writes a bundle of the stopped capture, and gives the export's report.
    pub fn export(&mut self, directory: &Path, mut options: Options, withheld_copy: Option<PathBuf>) -> Result<Report> {
        self.default_span(&mut options);
        self.keep_withholding(&mut options.withholding);
        let asked = sha256(format!("{:?}", (directory, &options, &withheld_copy, self.consents.len())).as_bytes());
        if let Some(report) =
            self.exports.get(&asked).filter(|_| directory.join(deskcap_exporters::manifest::FILE).exists())
        {
            return Ok(report.clone());
        }
        let capture = self.capture_folder()?.to_owned();
        if !self.consents.is_empty() {
            let file = options.consent.insert(capture.join(CONSENT_FILE));
            crate::write_json(file, &serde_json::json!({ "consents": self.consents }))?;
        }
        options.synthetic_seed = true;
        options.tasks.iter_mut().for_each(|task| self.episode.host(&mut task.commands));
        self.episode.spec.inform(self.episode.desktop.is_container(), &mut options);
        self.episode.desktop.call.report("writing the bundle");
        let export = Export {
            capture,
            destination: directory.into(),
            withheld_copy,
            options,
            interrupt: self.episode.desktop.call.interrupt(),
        };
        let report = export.run()?;
        self.exports.insert(asked, report.clone());
        Ok(report)
    }
}
