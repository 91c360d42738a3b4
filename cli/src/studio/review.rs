//! A draft as switches: each check, guard and piece of noise, and the task that those which are on make.

use crate::change_text::{Line, readable_pointer};
use crate::plain_words;
use deskcap_core::draft::{Choice, Draft, FileReport, Noise, ValueReport};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::{Check, Illustration, Revision, Setting, Target, Task};
use deskcap_core::text::capitalised;
use deskcap_core::text::printable;
use deskcap_core::value::Value;
use deskcap_exporters::{Options, Preview};
use serde::Serialize;

const CALIBRATED: &str = "calibrated";

#[derive(Clone, Serialize)]
pub struct Review {
    edits: Vec<Edited>,
    choices: Vec<Choice>,
    switches: Vec<Switch>,
    parts: Vec<Weighed>,
    notes: Vec<String>,
    is_calibrated: bool,
    /// Why the switches, as they stand, make no valid task.
    pub objection: Option<Error>,
    #[serde(skip)]
    drafted: Option<Task>,
}

#[derive(Clone, Serialize)]
struct Weighed {
    id: String,
    description: String,
    weight: f64,
}

fn parts(task: Option<&Task>) -> Vec<Weighed> {
    let declared = task.iter().filter(|task| task.source.get("parts").is_some()).flat_map(|task| &task.parts);
    let weighed = |part: &deskcap_core::task::Part| Weighed {
        id: part.id.0.clone(),
        description: part.description.as_ref().unwrap_or(&part.id).0.clone(),
        weight: part.weight(),
    };
    declared.map(weighed).collect()
}

#[derive(Clone, Serialize)]
struct Edited {
    path: String,
    change: &'static str,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Check,
    Guard,
    Noise,
}

#[derive(Clone, Serialize)]
struct Switch {
    part: Part,
    is_on: bool,
    path: String,
    /// What a check wants, or why noise is noise.
    words: String,
    line: Option<Line>,
    settings: Vec<Setting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pictures: Option<Illustration>,
    /// For noise, made when it is first switched on.
    #[serde(serialize_with = "by_id")]
    check: Option<Check>,
    #[serde(skip)]
    noise: Option<Noise>,
}

fn by_id<S: serde::Serializer>(check: &Option<Check>, out: S) -> Result<S::Ok, S::Error> {
    check.as_ref().map(|own| &own.id).serialize(out)
}

fn line(file: &FileReport, value: &ValueReport) -> Line {
    let place =
        printable(&value.place.clone().unwrap_or_else(|| plain_words::place(&readable_pointer(&value.pointer))));
    if place.is_empty() {
        let whole = Value::from(file.change);
        let is_text = |content: &&Value| content.as_str().is_some() || content.get("lines").is_some();
        let content = value.after.as_ref().filter(is_text).map(|content| content.get("lines").unwrap_or(content));
        return Line::new(value.change, "the whole file".into(), None, content.or(Some(&whole)));
    }
    Line::new(value.change, place, value.before.as_ref(), value.after.as_ref())
}

fn noise_switches(file: &FileReport) -> Vec<Switch> {
    let switch = |reason: &str, value: Option<&ValueReport>| Switch {
        part: Part::Noise,
        is_on: false,
        path: printable(&file.path),
        words: printable(&capitalised(reason.split_once(": ").map_or(reason, |(_, words)| words))),
        line: value.filter(|value| !value.pointer.is_empty()).map(|value| line(file, value)),
        pictures: None,
        settings: Vec::new(),
        check: None,
        noise: Some(Noise::new(file, value)),
    };
    let listed = file.values.iter().filter_map(|value| Some(switch(value.noise.as_ref()?, Some(value))));
    let unlisted = (file.value_count > file.values.len()).then_some("there are more differences than are listed here");
    let whole = file.noise.as_deref().filter(|_| file.values.is_empty()).or(unlisted);
    listed.chain(whole.map(|reason| switch(reason, None))).collect()
}

impl Review {
    pub fn new(draft: Draft) -> Self {
        let edited = |file: &FileReport| Edited {
            path: printable(&file.path),
            change: file.change,
            lines: file.values.iter().filter(|value| value.noise.is_none()).map(|value| line(file, value)).collect(),
        };
        let is_edited = |check: &Check| !matches!(&check.target, Target::File(path) if draft.files.iter().all(|file| file.path != *path));
        let switch = |check: &Check| {
            let (part, words) = match check.is_guard() {
                true if is_edited(check) => (Part::Guard, plain_words::check(check)),
                true => (Part::Guard, "The file is unchanged".into()),
                false => (Part::Check, plain_words::check(check)),
            };
            let path = printable(check.target.spelling());
            let pictures = draft.task.as_ref().and_then(|task| Illustration::of(task, check));
            let settings = draft.task.iter().flat_map(|task| Setting::all_of(task, check)).collect();
            Switch {
                part,
                is_on: true,
                path,
                words,
                line: None,
                settings,
                pictures,
                check: Some(check.clone()),
                noise: None,
            }
        };
        let checks = draft.task.iter().flat_map(|task| &task.checks).map(switch);
        let survivors = draft.self_test.survivors.iter().map(|missed| format!("The checks would miss this: {missed}"));
        let notes = draft.notes.iter().filter(|note| note.code != CALIBRATED);
        let notes = notes.map(|note| note.message.clone()).chain(survivors);
        Self {
            edits: draft.files.iter().filter(|file| file.noise.is_none()).map(edited).collect(),
            switches: checks.chain(draft.files.iter().flat_map(noise_switches)).collect(),
            notes: notes.map(|note| printable(&note)).collect(),
            is_calibrated: draft.notes.iter().any(|note| note.code == CALIBRATED),
            objection: None,
            parts: parts(draft.task.as_ref()),
            choices: draft
                .choices
                .into_iter()
                .map(|own| Choice { question: printable(&own.question), ..own })
                .collect(),
            drafted: draft.task,
        }
    }

    pub fn switch(&mut self, id: usize, is_on: bool, preview: &Preview<'_>) -> Result<()> {
        let switch = self.switches.get_mut(id).ok_or_else(super::out_of_turn)?;
        if let (true, None, Some(noise)) = (is_on, &switch.check, &switch.noise) {
            let task = self.drafted.as_ref().ok_or_else(super::out_of_turn)?;
            switch.check = Some(noise.check(&format!("switched-on-{id}"), task, preview.seed(), preview.end())?);
        }
        switch.is_on = is_on;
        Ok(())
    }

    pub fn revise(&mut self, revision: &Revision) -> Result<()> {
        let task = revision.applied_to(self.drafted.as_ref().ok_or_else(super::out_of_turn)?)?;
        // The drafted checks come first, and in their order.
        for (switch, check) in self.switches.iter_mut().zip(&task.checks) {
            (switch.settings, switch.check) = (Setting::all_of(&task, check), Some(check.clone()));
            if switch.part == Part::Check {
                switch.words = plain_words::check(check);
            }
        }
        (self.parts, self.drafted) = (parts(Some(&task)), Some(task));
        Ok(())
    }

    fn chosen(&self) -> impl Iterator<Item = &Check> + Clone {
        self.switches.iter().filter(|switch| switch.is_on).filter_map(|switch| switch.check.as_ref())
    }

    pub fn task(&self) -> Result<Task> {
        self.drafted.as_ref().ok_or_else(super::out_of_turn)?.with_checks(self.chosen())
    }

    /// Grades the seed and the end with what is switched on, as the export will.
    pub fn validate(&mut self, preview: &Preview<'_>, options: &Options) {
        let validated = || {
            let mut on_seed = self.drafted.as_ref().ok_or_else(super::out_of_turn)?.grader(preview.seed());
            if self.chosen().all(|check| on_seed.passes(check)) {
                let message = "an agent that does nothing would pass, since all that is switched on holds at the seed";
                return Err(Error::new(Code::TaskNotValid, message, "Switch on a check of your edit."));
            }
            preview.validate(&Options { tasks: vec![self.task()?], ..options.clone() })
        };
        self.objection = validated().err();
    }
}
