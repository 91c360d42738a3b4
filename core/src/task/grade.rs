//! Runs a task's checks: finds each file, reads it once, and sums up the results.

use super::judge::{Judgement, NO_ARRAY, NO_FILE, NOTHING, Subject, expectation};
use super::{Check, Kind, Target, Task};
use crate::paths;
use crate::reader::ViewError;
use crate::reading::{BINARY, Files, Formats, Reading, TEXT};
use crate::text::list_some;
use serde::Serialize;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The grader could not read something. It is never a score.
    Undecided,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckResult {
    pub id: String,
    pub kind: String,
    pub file: String,
    pub result: Verdict,
    pub expected: String,
    pub found: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Grade {
    pub task: String,
    pub result: Verdict,
    pub checks: Vec<CheckResult>,
}

impl Task {
    pub fn grade(&self, files: &dyn Files) -> Grade {
        let checks = grade_checks(&self.checks, files);
        Grade {
            task: self.name.clone(),
            result: checks.iter().map(|check| check.result).max().unwrap_or(Verdict::Failed),
            checks,
        }
    }
}

impl Target {
    /// The files that it names, whether or not a plain path exists.
    pub fn candidates(&self, files: &dyn Files) -> Result<Vec<String>, ViewError> {
        let Self::Pattern { pattern, except, containing } = self else { return Ok(vec![self.spelling().to_owned()]) };
        let (folder, pattern) = (paths::parent(pattern), paths::file_name(pattern));
        // As in a shell, a * does not match a leading dot.
        let fits = |name: &String| {
            paths::fits_pattern(name, pattern)
                && !except.contains(name)
                && (pattern.starts_with('.') || !name.starts_with('.'))
        };
        let mut found: Vec<String> =
            files.names_in(folder)?.into_iter().filter(fits).map(|name| paths::join(folder, &name)).collect();
        if let Some(text) = containing.as_deref().map(str::to_lowercase) {
            let holds = |path: &String| {
                Ok(files
                    .bytes(path)?
                    .is_some_and(|bytes| String::from_utf8_lossy(&bytes).to_lowercase().contains(&text)))
            };
            let verdicts: Vec<bool> = found.iter().map(holds).collect::<Result<_, ViewError>>()?;
            found = found.into_iter().zip(verdicts).filter_map(|(path, holds)| holds.then_some(path)).collect();
        }
        found.sort();
        Ok(found)
    }
}

pub fn grade_checks<'a>(checks: impl IntoIterator<Item = &'a Check>, files: &dyn Files) -> Vec<CheckResult> {
    // Checks on one file mostly stand together, so only the latest file's views are kept.
    let mut read = Cache { path: String::new(), subjects: HashMap::new() };
    let result = |check: &'a Check| {
        let Judgement { verdict, mut found } =
            run(check, files, &mut read).unwrap_or_else(|error| Judgement::unread(&error));
        found.extend(likely_slip(check, &found, files).map(|slip| format!("; {slip}")));
        let kind = check.source.field("kind").as_str().unwrap_or_default().to_owned();
        let file = check.target.spelling().to_owned();
        CheckResult { id: check.id.clone(), kind, file, result: verdict, expected: expectation(&check.kind), found }
    };
    checks.into_iter().map(result).collect()
}

/// Why a check that found nothing may have looked in the wrong way. It changes no verdict.
fn likely_slip(check: &Check, found: &str, files: &dyn Files) -> Option<String> {
    if found == NO_FILE && check.target.spelling().starts_with("~/") {
        return Some("a check's path starts at the home, so leave out the ~/".into());
    }
    let pointer = check.kind.pointer().filter(|_| check.format.is_none() && [NOTHING, NO_ARRAY].contains(&found))?;
    let reading = files.read(&check.target.candidates(files).ok()?.pop()?, Formats::All)?;
    pointer.resolve(reading.view.as_ref()?).ok()??;
    Some(format!("the pointer needs \"format\": \"{}\"", reading.document_format.or(reading.format)?))
}

struct Cache<'a> {
    path: String,
    subjects: HashMap<Formats<'a>, Subject>,
}

fn run<'a>(check: &'a Check, files: &dyn Files, cache: &mut Cache<'a>) -> Result<Judgement, ViewError> {
    let candidates = check.target.candidates(files)?;
    if let Kind::File { present } = check.kind {
        let exists = candidates.first().map_or(Ok(false), |path| files.exists(path))?;
        return Ok(Judgement::of(
            exists == present,
            if exists { format!("{} exists", candidates[0]) } else { NO_FILE.into() },
        ));
    }
    let path = match &candidates[..] {
        [] => return Subject::new(None).judge(&check.kind),
        [only] => only,
        several => return Ok(Judgement::of(false, format!("several files fit the pattern: {}", list_some(several)))),
    };
    if cache.path != *path {
        *cache = Cache { path: path.clone(), subjects: HashMap::new() };
    }
    let mut formats = match (&check.kind, check.format.as_deref()) {
        // Whatever else a text file is, it has lines.
        (Kind::Lines { .. } | Kind::LineCount { .. }, _) => Formats::Forced(TEXT),
        (_, None) => Formats::Base,
        (_, Some(format)) => Formats::Forced(format),
    };
    let load =
        |formats: &Formats<'_>| Subject::new(files.read(path, *formats).map(|reading| usable(reading, *formats)));
    if formats == Formats::Base && cache.subjects.entry(formats).or_insert_with_key(load).is_asked_as_text(&check.kind)
    {
        formats = Formats::Forced(TEXT);
    }
    cache.subjects.entry(formats).or_insert_with_key(load).judge(&check.kind)
}

/// A forced reader that did not produce its view leaves none, so that a plainer one is never mistaken for it.
fn usable(mut reading: Reading, formats: Formats<'_>) -> Reading {
    if let Formats::Forced(format) = formats
        && format != BINARY
        && ![reading.format, reading.document_format].contains(&Some(format))
    {
        (reading.view, reading.digest) = (None, None);
        reading.view_error.get_or_insert_with(|| ViewError::Damaged(format!("it is not {format}")));
    }
    reading
}
