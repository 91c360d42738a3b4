//! The state view of a capture: each file's role, its versions, and what changed between them.

use crate::capture_folder::CaptureFolder;
use deskcap_core::capture::{Content, Limitation};
use deskcap_core::diff::{self, Change};
use deskcap_core::files::{Files, companion_owner, companion_suffixes};
use deskcap_core::reading::{Formats, Reading};
use deskcap_core::roles::{Ownership, Reason, Role};
use deskcap_core::value::Value;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct State {
    pub operation: &'static str,
    pub predicate_type: &'static str,
    pub capture: Summary,
    pub paths: Vec<PathState>,
    pub limitations: Vec<Limitation>,
}

#[derive(Serialize)]
pub struct Summary {
    pub sha256: String,
    pub application: String,
    pub checkpoints: Vec<String>,
}

#[derive(Serialize)]
pub struct PathState {
    /// Relative to the home if it lies there.
    pub path: String,
    pub role: Role,
    pub reasons: Vec<Reason>,
    pub versions: Vec<Version>,
    pub changes: Vec<Step>,
}

#[derive(Serialize)]
pub struct Version {
    pub checkpoint: String,
    pub present: bool,
    pub sha256: Option<String>,
    #[serde(flatten)]
    pub reading: Reading,
}

#[derive(Serialize)]
pub struct Step {
    pub from: String,
    pub to: String,
    #[serde(flatten)]
    pub change: Change,
}

pub fn inspect(capture: &CaptureFolder) -> State {
    let record = &capture.record;
    let is_own = |path: &&String| !companion_owner(path).is_some_and(|owner| capture.files.contains_key(owner));
    let mut paths: Vec<PathState> = capture.files.keys().filter(is_own).map(|path| path_state(capture, path)).collect();
    paths.sort_by_key(|state| state.role);
    State {
        operation: "inspect_desktop_application_state",
        predicate_type: "deskcap.desktop-application-state",
        capture: Summary {
            sha256: capture.digest.clone(),
            application: record.application.display_name().to_owned(),
            checkpoints: record.state.checkpoints.iter().map(|checkpoint| checkpoint.name.clone()).collect(),
        },
        paths,
        limitations: record.limitations.clone(),
    }
}

fn path_state(capture: &CaptureFolder, path: &str) -> PathState {
    let spellings = companion_suffixes().chain([""]).map(|suffix| format!("{path}{suffix}"));
    let checkpoints: BTreeSet<usize> = spellings.flat_map(|path| capture.changes_of(&path)).collect();
    let reasons = capture.ownership.reasons(path, capture.holds_dconf_keys(path));
    let mut state =
        PathState { path: path.to_owned(), role: capture.role(path), reasons, versions: vec![], changes: vec![] };
    let mut previous: Option<Reading> = None;
    for checkpoint in checkpoints {
        let snapshot = capture.at(checkpoint);
        let reading = snapshot.read(path, Formats::All).map(|reading| own_dconf_groups(reading, &capture.ownership));
        let name = capture.record.state.checkpoints[checkpoint].name.clone();
        if let Some(last) = state.versions.last() {
            if previous.is_none() && reading.is_none() {
                continue;
            }
            let change = diff::between(previous.as_ref(), reading.as_ref());
            state.changes.extend(change.map(|change| Step { from: last.checkpoint.clone(), to: name.clone(), change }));
        }
        let sha256 = if let Content::Retained { sha256, .. } = snapshot.content(path) { Some(sha256) } else { None };
        let shown = reading.as_ref().map(Reading::cut).unwrap_or_default();
        state.versions.push(Version { checkpoint: name, present: reading.is_some(), sha256, reading: shown });
        previous = reading;
    }
    state
}

/// Other applications' settings are none of this capture's business, so their groups are only named.
fn own_dconf_groups(mut reading: Reading, ownership: &Ownership) -> Reading {
    if let (Some("dconf"), Some(view)) = (reading.format, &mut reading.view) {
        let others =
            view.field("groups").members().map(|(group, _)| group).filter(|group| !ownership.owns_dconf_group(group));
        *view = view.with("groups", ownership.own_dconf_groups(view)).with("other_groups", Value::array(others));
    }
    reading
}
