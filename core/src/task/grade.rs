//! Runs checks: finds each one's file, reads it once, and says whose fault it is if that fails.

use super::check::Check;
use super::commands::{CommandReader, Commands};
use super::found::{Found, Hint, Judgement, Verdict};
use super::judge::{self, Subject};
use super::kinds::{DocumentKept, Kind};
use super::score::{CheckResult, Grade};
use super::{Assets, Task};
use crate::episode::{self, FINISH_FILE, Finish, LIVE_FILE, Live, Status};
use crate::files::Files;
use crate::reader::ViewError;
use crate::reader::reader_named;
use crate::reading::{BINARY, CSV, Formats, Reading, TEXT, Views};
use std::collections::HashMap;

/// Grades checks on one set of files, as a task of one format does.
pub struct Grader<'a> {
    files: &'a dyn Files,
    version: u32,
    views: &'a Views,
    assets: &'a Assets,
    commands: Option<&'a Commands>,
    /// Checks on one file mostly stand together, so only the latest file's views are kept.
    path: String,
    /// By the command reader and the format.
    subjects: HashMap<[Option<String>; 2], Subject>,
    /// Read once, so that all checks see the same moment.
    live: Option<Result<Option<Live>, ViewError>>,
}

impl Task {
    pub fn grade(&self, files: &dyn Files) -> Grade {
        let mut grader = self.grader(files);
        Grade::new(self, self.checks.iter().map(|check| grader.run(check)).chain(self.false_claim(files)).collect())
    }

    fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.checks.iter().flat_map(Check::with_alternatives).map(|check| &check.kind)
    }

    /// A failed guard, if the agent says that this task cannot be done, and it can.
    pub fn false_claim(&self, files: &dyn Files) -> Option<CheckResult> {
        let finish: Finish = episode::read(files, FINISH_FILE).ok()??;
        let is_false =
            finish.status == Status::Infeasible && !self.kinds().any(|kind| matches!(kind, Kind::Infeasible));
        is_false.then(|| {
            let guard =
                Check { id: "can-be-done".into(), role: super::Role::Guard, ..Check::of_episode(Kind::Infeasible) };
            let found = judge::of_finish(&guard.kind, Some(&finish)).found;
            CheckResult {
                expected: "that the task is done, as it can be".into(),
                ..CheckResult::new(&guard, Verdict::Failed, found)
            }
        })
    }

    /// A finish that passes, if the task asks for one.
    pub fn right_finish(&self) -> Option<Finish> {
        self.kinds().find_map(|kind| match kind {
            Kind::AnswerIs(own) => Some(Finish::answering(own.spelled())),
            Kind::Infeasible => Some(Finish::infeasible()),
            _ => None,
        })
    }

    pub fn reads_live_state(&self) -> bool {
        self.kinds().any(|kind| kind.episode_file() == Some(LIVE_FILE))
    }

    pub fn grader<'a>(&'a self, files: &'a dyn Files) -> Grader<'a> {
        let commands = Some(&self.commands);
        Grader { version: self.version, views: &self.views, commands, ..Grader::latest(files, &self.assets) }
    }
}

impl<'a> Grader<'a> {
    /// For checks that are being made, and so go by today's format and readers.
    pub fn latest(files: &'a dyn Files, assets: &'a Assets) -> Self {
        let (version, views) = (super::VERSION, &Views::Latest);
        Self {
            files,
            version,
            views,
            assets,
            commands: None,
            path: String::new(),
            subjects: HashMap::new(),
            live: None,
        }
    }

    pub fn run(&mut self, check: &Check) -> CheckResult {
        let Judgement { verdict, found } = self.judge(check);
        let found = match self.hint(check, &found) {
            Some(hint) => Found::Hinted(Box::new(found), hint),
            None => found,
        };
        CheckResult::new(check, verdict, found)
    }

    pub fn passes(&mut self, check: &Check) -> bool {
        self.judge(check).verdict == Verdict::Passed
    }

    fn judge(&mut self, check: &Check) -> Judgement {
        self.try_to_judge(check).unwrap_or_else(|error| {
            // A valid task could read its files at its end, so it was the attempt that made one unreadable or huge.
            // Format 1 published another verdict for that.
            let has_failed =
                if self.version < 2 && check.reader.is_none() { error.is_damage() } else { error.is_the_files_own() };
            Judgement {
                verdict: if has_failed { Verdict::Failed } else { Verdict::Undecided },
                found: Found::Unread(error),
            }
        })
    }

    /// Why a check that found nothing may have looked in the wrong way. It changes no verdict.
    fn hint(&self, check: &Check, found: &Found) -> Option<Hint> {
        match found {
            Found::NoFile if check.target.spelling().starts_with("~/") => Some(Hint::PathHasTilde),
            Found::Nothing | Found::NoArray if check.reader.is_none() => {
                let pointer = check.kind.pointer()?;
                let reading = self.files.read(&check.target.candidates(self.files).ok()?.pop()?, Formats::All)?;
                pointer.resolve(reading.view.as_ref()?).ok()??;
                let reader = reader_named(reading.best_format()?)?.descriptor();
                match self.views.version_of(&reader) < reader.version {
                    true => Some(Hint::NeedsVersion(reader.name, reader.version)),
                    false => check.format.is_none().then_some(Hint::NeedsFormat(reader.name)),
                }
            }
            _ => None,
        }
    }

    fn try_to_judge(&mut self, check: &Check) -> Result<Judgement, ViewError> {
        if let Kind::AnyOf(own) = &check.kind {
            return Ok(self.any_of(&own.checks));
        }
        match check.kind.episode_file() {
            Some(LIVE_FILE) => {
                let live = self.live.get_or_insert_with(|| episode::read(self.files, LIVE_FILE));
                let live = live.as_ref().map_err(Clone::clone)?.as_ref();
                if live.is_some_and(|own| own.lacks_tree) && matches!(check.kind, Kind::WidgetIs(_) | Kind::PageOpen(_))
                {
                    return Err(ViewError::Fault(
                        "the desktop has no accessibility bus, which at-spi2-core gives".into(),
                    ));
                }
                return Ok(judge::of_live(&check.kind, live));
            }
            Some(file) => return Ok(judge::of_finish(&check.kind, episode::read(self.files, file)?.as_ref())),
            None => {}
        }
        if let Some(judgement) = judge::of_folder(&check.kind, check.target.root(), self.files, self.assets)? {
            return Ok(judgement);
        }
        let candidates = check.target.candidates(self.files)?;
        if let Kind::FilePresent | Kind::FileAbsent = check.kind {
            let exists = candidates.first().map_or(Ok(false), |path| self.files.exists(path))?;
            let found = if exists { Found::Exists(candidates[0].clone()) } else { Found::NoFile };
            return Ok(Judgement::of(exists == matches!(check.kind, Kind::FilePresent), found));
        }
        let assets = self.assets;
        let judged = |subject: &mut Subject| match check.kind.document_edit() {
            Some((asset, changes)) => judge::judge_document(subject, asset, changes, assets),
            None => subject.judge(&check.kind),
        };
        let path = match (&candidates[..], &check.kind) {
            ([], _) => return judged(&mut Subject::new(None, self.version)),
            ([only], Kind::SameAs(own)) => return judge::same_as(own, self.content(check, only)?, self.assets),
            ([only], Kind::DocumentKept(DocumentKept { sha256: Some(digest), .. }))
                if self.files.bytes(only)?.is_some_and(|bytes| crate::text::sha256(&bytes) == **digest) =>
            {
                return Ok(Judgement::of(true, Found::NoOtherChange));
            }
            ([only], _) => only,
            _ => return Ok(Judgement::of(false, Found::SeveralFiles(candidates))),
        };
        let mut format = match (&check.kind, check.format.as_deref()) {
            // Whatever else a text file is, it has lines.
            (Kind::LinesPresent(_) | Kind::LinesAbsent(_) | Kind::LineCount(_), _) => Some(TEXT),
            (kind, None) if judge::needs_separated_values(kind) => Some(CSV),
            (_, format) => format,
        };
        if format.is_none() && self.subject(check, path, None).is_asked_as_text(&check.kind) {
            format = Some(TEXT);
        }
        judged(self.subject(check, path, format))
    }

    /// One that passes is enough. Short of that, one that is undecided might have passed.
    fn any_of(&mut self, alternatives: &[Check]) -> Judgement {
        let (mut verdict, mut found) = (Verdict::Failed, Vec::new());
        for alternative in alternatives {
            let judgement = self.judge(alternative);
            if judgement.verdict == Verdict::Passed {
                return judgement;
            }
            verdict = verdict.min(judgement.verdict);
            found.push(judgement.found);
        }
        Judgement { verdict, found: Found::Alternatives(found) }
    }

    fn command(&self, check: &Check) -> Option<(&'a Commands, &'a CommandReader)> {
        Some((self.commands?, self.commands?.named(check.reader.as_deref()?)?))
    }

    /// The file's bytes, or what the check's command reader prints.
    fn content(&self, check: &Check, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        match self.command(check) {
            Some((commands, reader)) => Ok(commands.text(reader, self.files, path)?.map(|own| own.as_bytes().into())),
            None => self.files.bytes(path),
        }
    }

    fn subject(&mut self, check: &Check, path: &str, format: Option<&str>) -> &mut Subject {
        if self.path != path {
            (self.path, self.subjects) = (path.to_owned(), HashMap::new());
        }
        let (command, formats) = (self.command(check), format.map_or(Formats::Base, Formats::Forced));
        self.subjects.entry([check.reader.clone(), format.map(str::to_owned)]).or_insert_with(|| {
            let reading = match command {
                Some((commands, reader)) => commands.read(reader, self.files, path, formats, self.views),
                None => self.files.read_views(path, formats, self.views),
            };
            let reading = reading.map(|reading| usable(reading, format));
            Subject::new(if self.version < 2 { reading } else { reading.map(Reading::folded) }, self.version)
        })
    }
}

/// A forced reader that did not produce its view leaves none, so that a plainer one is never mistaken for it.
fn usable(mut reading: Reading, forced: Option<&str>) -> Reading {
    if let Some(format) = forced
        && format != BINARY
        && ![reading.format, reading.document_format].contains(&Some(format))
    {
        (reading.view, reading.digest) = (None, None);
        reading.view_error.get_or_insert_with(|| ViewError::Damaged(format!("it is not {format}")));
    }
    reading
}
