//! What each file is to the task, and what changed in those that matter.

use super::content::Content;
use crate::draft::changes::{FileChange, FileChanges, Happened, Versions};
use crate::draft::evidence::looks::{is_moment, is_random};
use crate::draft::evidence::{Evidence, State, Vocabulary, choice_id};
use crate::draft::rules::{self, Class, Decided, FileFacts, is_sidecar_of};
use crate::files::{Files, same_bytes};
use crate::nature::Natures;
use crate::paths::{self, extension, file_name, parent};
use crate::reader::{ViewError, reader_named};
use crate::reading::{Formats, MAILDIR, Reading};
use crate::roles::Role;
use crate::task::Target;
use crate::transient::is_lock;
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, OnceCell};

/// Of the hidden files that did not change, so many are opened to see whether they hold the user's records.
const OPENED_HIDDEN_FILES: usize = 300;
/// More new documents than this in one folder are held by their bytes.
const NEW_FILES_BY_CONTENT: usize = 100;

/// How hard a draft looks for the edit. It looks harder only if it has found none.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Lens {
    Usual,
    /// A word of the prompt overrules the signs, and a document is read as it is stored if its meaning is the same.
    NothingElse,
}

pub struct File {
    pub change: FileChange,
    pub role: Role,
    pub class: Decided<Class>,
    /// Whether it is in the application's folder, in a format that holds the user's records.
    pub has_records: bool,
    /// Where a check looks for it.
    pub target: Target,
    /// For a file that was written and is not set aside. Boxed, since thousands of moved files have none.
    pub content: Option<Box<Content>>,
    /// Why it has no content, though it was written.
    pub unread: Option<ViewError>,
}

pub struct Inventory {
    /// The more telling classes first.
    pub files: Vec<File>,
    pub folders_made: Vec<String>,
    pub folders_removed: Vec<String>,
}

/// The id of the choice whether a file that looks like a backup is a document.
pub fn file_choice(path: &str) -> String {
    choice_id("file", file_name(path))
}

/// The files beside `path` that have its extension, but for the `known` ones.
pub fn others_like<'a>(path: &str, known: impl Iterator<Item = &'a String>) -> Target {
    let pattern = extension(path).map_or("*".to_owned(), |extension| format!("*.{extension}"));
    let is_sibling = |other: &&String| {
        *other != path && parent(other) == parent(path) && paths::fits_pattern(file_name(other), &pattern)
    };
    let except: std::collections::BTreeSet<&str> = known.filter(is_sibling).map(|other| file_name(other)).collect();
    let except = except.into_iter().map(str::to_owned).collect();
    Target::Pattern { pattern: paths::join(parent(path), &pattern), except, containing: None }
}

/// The files of each folder, for the rules that go by a file's neighbours.
struct Neighbours<'a> {
    /// The first of the visible files that were modified.
    saved: Vec<&'a FileChange>,
    all: HashSet<&'a str>,
    /// By folder and stem, or rather by the part of the name before its first dot.
    documents: HashMap<(&'a str, &'a str), Vec<&'a FileChange>>,
    changed: HashSet<&'a str>,
    /// The paths of the new files, without their digits.
    new_shapes: HashSet<String>,
    busy_folders: HashSet<&'a str>,
}

fn without_digits(path: &str) -> String {
    path.replace(|c: char| c.is_ascii_digit(), "0")
}

/// What a file's name and those of its backups start with.
fn root_of(name: &str) -> &str {
    name.trim_start_matches(['#', '~', '$']).split(['.', '-', '_', '~', '#']).next().unwrap_or_default()
}

fn hidden_folder(path: &str) -> Option<&str> {
    paths::ancestors(path).find(|folder| paths::is_hidden(folder))
}

impl<'a> Neighbours<'a> {
    fn new(files: &'a [FileChange]) -> Self {
        let mut documents: HashMap<_, Vec<_>> = HashMap::default();
        let stays =
            |file: &&FileChange| matches!(file.happened, Happened::Nothing | Happened::Modified | Happened::Created);
        for file in files.iter().filter(stays).filter(|file| !paths::is_hidden(&file.path)) {
            documents.entry((parent(&file.path), root_of(file_name(&file.path)))).or_default().push(file);
        }
        let changed: HashSet<&str> =
            files.iter().filter(|file| file.is_changed()).map(|file| file.path.as_str()).collect();
        let busy_folders = changed.iter().filter_map(|path| hidden_folder(path)).collect();
        let is_new = |file: &&FileChange| matches!(file.happened, Happened::Created | Happened::CopiedFrom(_));
        let new_shapes = files.iter().filter(is_new).map(|file| without_digits(&file.path)).collect();
        let all = files.iter().map(|file| file.path.as_str()).collect();
        let saved = files.iter().filter(|file| file.happened == Happened::Modified && !paths::is_hidden(&file.path));
        Self { all, documents, saved: saved.take(200).collect(), changed, new_shapes, busy_folders }
    }

    fn is_sidecar(&self, file: &FileChange) -> bool {
        let name = file_name(&file.path);
        // Most names say at a glance that they are none, which keeps a folder of thousands from costing their square.
        let may_be = crate::transient::is_backup(name)
            || extension(name) == Some("log")
            || name.matches('.').count() > 1
            || extension(name).is_some_and(|own| own.ends_with(|c: char| c.is_ascii_digit()));
        let documents =
            self.documents.get(&(parent(&file.path), root_of(name))).filter(|_| may_be).into_iter().flatten();
        let is_of = |document: &&FileChange| {
            let own = file_name(&document.path);
            // A log that was there, and has only the document's stem, is as likely the user's.
            let is_the_users =
                file.happened == Happened::Modified && extension(name) == Some("log") && !name.starts_with(own);
            !is_the_users && is_sidecar_of(name, own, document.is_changed())
        };
        // An application clears out its earlier ones, which differ from the new only in their time.
        let is_earlier = || self.new_shapes.contains(&without_digits(&file.path));
        // Some keep their backups in another folder than the document's.
        let elsewhere = self.saved.iter().filter(|_| crate::transient::is_backup(name));
        (file.is_changed() || may_be && is_earlier()) && documents.take(200).chain(elsewhere).any(is_of)
    }
}

fn classify(
    evidence: &Evidence<'_>,
    file: &FileChange,
    neighbours: &Neighbours<'_>,
    opened: &Cell<usize>,
) -> (Role, Decided<Class>, bool) {
    let (path, prompt) = (file.path.as_str(), &evidence.prompt);
    let (role, name, is_hidden) = (evidence.role(path), file_name(path), paths::is_hidden(path));
    let is_own = role == Role::ApplicationState && !evidence.ownership.is_selected_itself(path);
    let is_lock = is_lock(path, evidence.ownership.state_directory(path), |other| neighbours.all.contains(other));
    let is_lock_of_a_file = || {
        extension(name).is_some() && !parent(path).is_empty() || file.happened == Happened::Created && file.size < 200
    };
    let is_asked_copy = matches!(file.happened, Happened::CopiedFrom(_))
        && !name.ends_with(['~', '#'])
        && prompt.speaks_of(Vocabulary::Copies);
    let known = OnceCell::new();
    let format = || {
        let reading = match (file.is_maildir, file.is_changed()) {
            (true, _) => return (None, reader_named(MAILDIR).map_or(Natures::UNKNOWN, |reader| reader.natures())),
            (_, true) => [&evidence.end, &evidence.seed]
                .map(|state| state.read(path, Formats::All))
                .into_iter()
                .flatten()
                .max_by_key(|own| own.document().is_some()),
            _ if opened.replace(opened.get() + 1) < OPENED_HIDDEN_FILES => evidence.seed.read_once(path),
            _ => None,
        };
        (reading.as_ref().and_then(Reading::shape), reading.as_ref().map_or(Natures::UNKNOWN, Reading::natures))
    };
    let facts = FileFacts {
        path,
        role,
        is_changed: file.is_changed(),
        is_named: !is_own
            && (!is_hidden || file.is_changed() && name.contains('.'))
            && !file.is_maildir
            && prompt.spells(name)
            || !evidence.answers.is_empty() && evidence.is_pinned(&file_choice(path)),
        is_lock: is_lock && (is_hidden || is_lock_of_a_file()),
        is_sidecar: !is_asked_copy && neighbours.is_sidecar(file),
        extends_changed_file: path.rsplit_once('.').is_some_and(|(other, _)| neighbours.changed.contains(other)),
        is_in_busy_folder: hidden_folder(path).is_some_and(|folder| neighbours.busy_folders.contains(folder)),
        is_unpacked: is_hidden
            && file.is_changed()
            && paths::ancestors(path).any(|own| !paths::is_hidden(own) && !evidence.seed.known_folders().contains(own))
            && prompt.speaks_of_unpacking(),
        format: &|| *known.get_or_init(format),
    };
    let class = rules::class_of(&facts);
    (role, class, known.get().is_some_and(|(_, natures)| natures.has_records()))
}

/// A new file is looked for by a pattern if the application made its name up.
fn target(evidence: &Evidence<'_>, file: &FileChange, class: Class) -> Target {
    let (path, prompt) = (file.path.as_str(), &evidence.prompt);
    let (name, stem) = (file_name(path), paths::stem(path));
    let is_made_up = || {
        let is_drawn = (is_random(name) || is_moment(stem)) && !evidence.is_looked_up(stem, path);
        let is_numbered = class == Class::Store && name.contains(|c: char| c.is_ascii_digit());
        (is_drawn || is_numbered) && !prompt.names_file(path)
            || evidence.other_ends.iter().any(|end| !end.paths.contains(path))
    };
    if file.happened != Happened::Created || class == Class::Aside || parent(path).contains('*') || !is_made_up() {
        return Target::File(path.to_owned());
    }
    by_pattern(evidence, path, others_like(path, evidence.seed.paths.iter()))
}

/// `any_new`, narrowed until it finds only `path` at the end; or else the path itself.
pub fn by_pattern(evidence: &Evidence<'_>, path: &str, any_new: Target) -> Target {
    let Target::Pattern { pattern, except, .. } = any_new.clone() else { return any_new };
    // Of several new files, each is known by something that the prompt gives and it alone holds.
    let holding = |text: &String| Target::Pattern {
        pattern: pattern.clone(),
        except: except.clone(),
        containing: Some(text.clone()),
    };
    let mut targets = [any_new].into_iter().chain(evidence.prompt.telling_parts().map(holding));
    let finds_it = |target: &Target| target.candidates(&evidence.end).is_ok_and(|found| found == [path]);
    targets.find(finds_it).unwrap_or_else(|| Target::File(path.to_owned()))
}

impl File {
    /// Reads a file, whether or not it changed. `wrongs` are the wrong attempts that a first draft let pass.
    pub fn read(&self, evidence: &Evidence<'_>, lens: Lens, wrongs: &[&State<'_>]) -> Result<Content, ViewError> {
        let (path, class) = (&self.change.path, self.class.answer);
        let read = |as_stored| {
            let versions =
                Versions::new(evidence, &self.change, as_stored)?.with_others(evidence, &self.target, wrongs);
            Ok(Content::new(evidence, path, class, versions, lens == Lens::NothingElse && !as_stored))
        };
        let mut content = read(false)?;
        let reading = content.versions.latest();
        if self.change.happened != Happened::Modified || class != Class::Document || content.has_meant_change() {
            return Ok(content);
        }
        if reading.is_some_and(|own| own.document().is_some()) {
            // What a document's meaning does not show, such as a column's width, its stored form does.
            return if lens == Lens::NothingElse && !content.versions.natures().has_records() {
                read(true)
            } else {
                Ok(content)
            };
        }
        let is_resaved = evidence.resaves.iter().any(|resave| same_bytes(resave, &evidence.end, path));
        let is_text = reading.is_some_and(|own| own.form.is_some() && own.compression.is_none());
        content.differs_unseen = is_text
            && !is_resaved
            && content.looks_the_same()
            && (lens == Lens::NothingElse || evidence.prompt.spells(file_name(path)));
        Ok(content)
    }
}

impl Inventory {
    pub fn new(evidence: &Evidence<'_>, changes: &FileChanges, lens: Lens, wrongs: &[&State<'_>]) -> Self {
        let (neighbours, opened) = (Neighbours::new(&changes.files), Cell::new(0));
        let mut new_in: HashMap<&str, usize> = HashMap::default();
        let mut files = Vec::with_capacity(changes.files.len());
        for change in changes.files.iter().filter(|change| change.happened == Happened::Created) {
            *new_in.entry(parent(&change.path)).or_default() += 1;
        }
        for change in &changes.files {
            let (role, class, has_records) = classify(evidence, change, &neighbours, &opened);
            let is_written = match change.happened {
                Happened::Modified => true,
                Happened::Created => new_in[parent(&change.path)] <= NEW_FILES_BY_CONTENT,
                Happened::CopiedFrom(_) => false,
                // A record of the application's is known by what it held.
                Happened::Deleted => class.answer != Class::Document,
                _ => false,
            };
            let is_read = is_written && class.answer != Class::Aside;
            let target =
                if is_read { target(evidence, change, class.answer) } else { Target::File(change.path.clone()) };
            let mut file =
                File { change: change.clone(), role, class, has_records, target, content: None, unread: None };
            match is_read.then(|| file.read(evidence, lens, wrongs)) {
                Some(Ok(content)) => file.content = Some(Box::new(content)),
                Some(Err(error)) => file.unread = Some(error),
                None => {}
            }
            files.push(file);
        }
        files.sort_by_key(|file| file.class.answer);
        Self { files, folders_made: changes.folders_made.clone(), folders_removed: changes.folders_removed.clone() }
    }
}
