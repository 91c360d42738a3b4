//! Each file that changed: its role, and what it held before and after.

use crate::change_text::{self, Line};
use deskcap_core::diff::{self, Change, Kind};
use deskcap_core::draft::Sort;
use deskcap_core::error::Result;
use deskcap_core::reading::Reading;
use deskcap_core::roles::Role;
use deskcap_core::text::printable;
use deskcap_core::value::Value;
use deskcap_exporters::Options;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::state::{PathState, Step, inspect};
use serde::Serialize;

/// How much of a file that came or went is shown.
const WHOLE_FILE_LINES: usize = 30;

#[derive(Default, Serialize)]
pub struct Files {
    /// The user's documents and the application's state.
    own: Vec<File>,
    /// Only named, since what they hold is none of the application's business.
    others: Vec<File>,
    unchanged: usize,
}

#[derive(Serialize)]
struct File {
    path: String,
    role: &'static str,
    is_document: bool,
    is_withheld: bool,
    changes: Vec<Shown>,
}

#[derive(Serialize)]
struct Shown {
    from: String,
    to: String,
    whole: Option<&'static str>,
    lines: Vec<Line>,
    remarks: Vec<String>,
}

pub fn of(capture: &CaptureFolder, options: &Options) -> Result<Files> {
    let withheld = deskcap_exporters::withheld_files(capture, &options.withholding)?;
    let mut files = Files::default();
    for state in inspect(capture).paths {
        if state.changes.is_empty() {
            files.unchanged += 1;
            continue;
        }
        let (is_own, is_withheld) = (state.role <= Role::ApplicationState, withheld.contains(&state.path));
        let steps = state.changes.iter().filter(|_| is_own && !is_withheld);
        let file = File {
            path: printable(&state.path),
            role: match state.role {
                Role::Document => "Document",
                Role::ApplicationState => "Application state",
                Role::SharedDesktop => "Shared by the desktop",
                Role::Unrelated => "Unrelated",
            },
            is_document: state.role == Role::Document,
            is_withheld,
            changes: steps.map(|step| shown(&state, step)).collect(),
        };
        if is_own { &mut files.own } else { &mut files.others }.push(file);
    }
    Ok(files)
}

fn shown(state: &PathState, step: &Step) -> Shown {
    let reading = |at: &str| state.versions.iter().find(|version| version.checkpoint == at).map(|own| &own.reading);
    let content = match step.change.kind {
        Kind::Created => reading(&step.to).and_then(|reading| content(reading, Sort::Added)),
        Kind::Deleted => reading(&step.from).and_then(|reading| content(reading, Sort::Removed)),
        _ => None,
    };
    let change = content.as_ref().unwrap_or(&step.change);
    Shown {
        from: printable(&step.from),
        to: printable(&step.to),
        whole: change_text::whole_change(&step.change),
        lines: side_by_side(change_text::lines(change)),
        remarks: change_text::remarks(change),
    }
}

/// What was added where something was removed shares its row.
fn side_by_side(lines: Vec<Line>) -> Vec<Line> {
    let mut rows: Vec<Line> = Vec::new();
    for line in lines {
        let is_gap = |row: &&mut Line| line.sort == Sort::Added && row.after.is_none() && row.place == line.place;
        match rows.iter_mut().find(is_gap) {
            Some(row) => row.after = line.after,
            None => rows.push(line),
        }
    }
    rows.into_iter().map(|row| Line { place: crate::plain_words::place(&row.place), ..row }).collect()
}

/// What a whole file holds, as its difference from an empty one.
fn content(reading: &Reading, sort: Sort) -> Option<Change> {
    let emptied = |member: &Value| match member {
        Value::Array(_) => Value::array(Vec::<Value>::new()),
        Value::Object(_) => Value::object(Vec::<(&str, Value)>::new()),
        other => other.clone(),
    };
    let mut empty = reading.clone();
    empty.view = Some(Value::object(reading.view.as_ref()?.members().map(|(key, member)| (key, emptied(member)))));
    let (before, after) = if sort == Sort::Added { (&empty, reading) } else { (reading, &empty) };
    let mut change = diff::between(Some(before), Some(after))?;
    change.added.truncate(WHOLE_FILE_LINES);
    change.removed.truncate(WHOLE_FILE_LINES);
    Some(change)
}
