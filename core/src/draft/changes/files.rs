//! What happened to each file and folder. Files are followed by their content, so a move is told from a copy.

use crate::draft::evidence::{Evidence, State};
use crate::files::{Files, companion_owner, same_bytes};
use crate::paths::{self, file_name, parent};
use crate::roles::TRASHED_FILES;
use crate::task::kinds::FileDigest;
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq)]
pub enum Happened {
    Nothing,
    Modified,
    Created,
    Deleted,
    /// It was deleted, and its content is now in the Trash.
    Trashed,
    /// It was moved or renamed to this path.
    MovedTo(String),
    /// It is new, and has the content that this file had in the seed.
    CopiedFrom(String),
}

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: String,
    pub happened: Happened,
    /// Of its last version. `None` if the bytes are not known, and for a file that is not followed.
    pub digest: Option<FileDigest>,
    pub size: usize,
    /// It is a folder of mail, which is read as one document.
    pub is_maildir: bool,
}

pub struct FileChanges {
    /// Every file of the seed or the end, but for the new place of one that was moved.
    pub files: Vec<FileChange>,
    /// The visible folders that came and went, none inside another.
    pub folders_made: Vec<String>,
    pub folders_removed: Vec<String>,
}

/// The Maildir that `path` is a message of.
fn maildir_of<'a>(path: &'a str, states: [&State<'_>; 2]) -> Option<&'a str> {
    let (place, folder) = (file_name(parent(path)), parent(parent(path)));
    let has = |name: &str| states.iter().any(|state| state.known_folders().contains(&paths::join(folder, name)));
    let name = file_name(path);
    let is_delivered =
        name.split_once('.').is_some_and(|(time, _)| time.len() >= 9 && time.bytes().all(|b| b.is_ascii_digit()));
    let is_message = || name.contains(":2,") || is_delivered || place == "cur" && has("tmp");
    (matches!(place, "cur" | "new" | "tmp") && !folder.is_empty() && is_message()).then_some(folder)
}

fn measured(state: &State<'_>, path: &str) -> (Option<FileDigest>, usize) {
    state.bytes(path).ok().flatten().map_or((None, 0), |bytes| (Some(FileDigest::of(&bytes)), bytes.len()))
}

impl FileChange {
    fn new(evidence: &Evidence<'_>, path: &str) -> Self {
        let (seed, end) = (&evidence.seed, &evidence.end);
        let happened = match (seed.paths.contains(path), end.paths.contains(path)) {
            (false, _) => Happened::Created,
            (_, false) => Happened::Deleted,
            _ if same_bytes(seed, end, path) => Happened::Nothing,
            _ => Happened::Modified,
        };
        let is_followed = happened != Happened::Modified && !paths::is_hidden(path) || happened == Happened::Nothing;
        let last = if happened == Happened::Deleted { seed } else { end };
        let (digest, size) = if is_followed { measured(last, path) } else { (None, 0) };
        Self { path: path.to_owned(), happened, digest, size, is_maildir: false }
    }

    pub fn is_changed(&self) -> bool {
        self.happened != Happened::Nothing
    }
}

impl FileChanges {
    pub fn new(evidence: &Evidence<'_>) -> Self {
        let (seed, end) = (&evidence.seed, &evidence.end);
        let exists = |path: &str| seed.paths.contains(path) || end.paths.contains(path);
        let (mut files, mut maildirs) = (Vec::new(), BTreeMap::<&str, bool>::new());
        for path in seed.paths.union(&end.paths).filter(|path| !companion_owner(path).is_some_and(exists)) {
            match maildir_of(path, [seed, end]) {
                Some(folder) => *maildirs.entry(folder).or_default() |= !same_bytes(seed, end, path),
                None => files.push(FileChange::new(evidence, path)),
            }
        }
        follow(evidence, &mut files);
        files.extend(maildirs.iter().map(|(folder, is_changed)| FileChange {
            path: (*folder).to_owned(),
            happened: if *is_changed { Happened::Modified } else { Happened::Nothing },
            digest: None,
            size: 0,
            is_maildir: true,
        }));
        let only_in = |own: &State<'_>, other: &State<'_>| {
            let is_mail = |folder: &str| maildirs.keys().any(|maildir| paths::is_within(folder, maildir));
            let folders = own.known_folders().difference(other.known_folders());
            paths::outermost(folders.filter(|folder| !paths::is_hidden(folder) && !is_mail(folder)).cloned())
        };
        files.shrink_to_fit();
        Self { files, folders_made: only_in(end, seed), folders_removed: only_in(seed, end) }
    }
}

/// Pairs the visible files that went with those that came, and with the Trash.
fn follow(evidence: &Evidence<'_>, files: &mut Vec<FileChange>) {
    let with = |wanted: Happened| {
        let own = files.iter().enumerate().filter(|(_, file)| file.happened == wanted && !paths::is_hidden(&file.path));
        own.filter_map(|(at, file)| Some((at, file.digest.clone()?))).collect::<Vec<_>>()
    };
    let (created, deleted) = (with(Happened::Created), with(Happened::Deleted));
    let mut arrivals = BTreeSet::new();
    // Of files with the same content, those that keep their name are paired first.
    for by_name in [true, false] {
        let key =
            |at: usize, digest: &FileDigest| (digest.clone(), by_name.then(|| file_name(&files[at].path).to_owned()));
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::default();
        for (at, digest) in created.iter().rev().filter(|(at, _)| !arrivals.contains(at)) {
            waiting.entry(key(*at, digest)).or_default().push(*at);
        }
        let left = deleted.iter().filter(|(at, _)| files[*at].happened == Happened::Deleted);
        let pairs: Vec<(usize, usize)> =
            left.filter_map(|(at, digest)| Some((*at, waiting.get_mut(&key(*at, digest))?.pop()?))).collect();
        for (old, new) in pairs {
            files[old].happened = Happened::MovedTo(files[new].path.clone());
            arrivals.insert(new);
        }
    }
    let new_in_trash = evidence.end.paths_in(TRASHED_FILES).unwrap_or_default().into_iter();
    let new_in_trash = new_in_trash.filter(|path| !evidence.seed.paths.contains(path));
    let trash: foldhash::HashSet<FileDigest> =
        new_in_trash.filter_map(|path| measured(&evidence.end, &path).0).collect();
    for (at, digest) in &deleted {
        if files[*at].happened == Happened::Deleted && trash.contains(digest) {
            files[*at].happened = Happened::Trashed;
        }
    }
    let is_source =
        |file: &&FileChange| file.size > 0 && file.happened != Happened::Created && !paths::is_hidden(&file.path);
    let sources: HashMap<FileDigest, String> = files
        .iter()
        .rev()
        .filter(is_source)
        .filter_map(|file| Some((file.digest.clone()?, file.path.clone())))
        .collect();
    for (at, digest) in created.iter().filter(|(at, _)| !arrivals.contains(at)) {
        if let Some(source) = sources.get(digest) {
            files[*at].happened = Happened::CopiedFrom(source.clone());
        }
    }
    let mut places = 0..;
    files.retain(|_| places.next().is_some_and(|at| !arrivals.contains(&at)));
}
