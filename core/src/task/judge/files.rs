//! The checks on folders, on sets of files, and on a file's very bytes.

use crate::files::Files;
use crate::paths;
use crate::reader::ViewError;
use crate::roles::TRASHED_FILES;
use crate::task::found::{Found, Judgement};
use crate::task::kinds::*;
use crate::task::{Asset, Assets};
use crate::text::{sha256, shorten};

/// Gathers what is wrong with a set of files: the first fault in words, and how many there are.
#[derive(Default)]
struct Faults {
    first: Option<String>,
    count: usize,
}

impl Faults {
    fn add(&mut self, path: &str, fault: Option<&str>) {
        if let Some(fault) = fault {
            self.first.get_or_insert_with(|| format!("{path} {fault}"));
            self.count += 1;
        }
    }

    fn judgement(self, found: Found) -> Judgement {
        let more = if self.count > 1 { format!(", and {} more are wrong", self.count - 1) } else { String::new() };
        Judgement::unless(self.first.map(|first| first + &more), found)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Sound,
    Missing,
    Changed,
}

impl State {
    fn of(files: &dyn Files, path: &str, digest: &FileDigest) -> Result<Self, ViewError> {
        Ok(match files.bytes(path)? {
            Some(bytes) if digest.is_of(&bytes) => Self::Sound,
            Some(_) => Self::Changed,
            None => Self::Missing,
        })
    }

    fn fault(self) -> Option<&'static str> {
        match self {
            Self::Sound => None,
            Self::Missing => Some("is missing"),
            Self::Changed => Some("has other content"),
        }
    }
}

fn listed<'a>(list: &'a FileList, assets: &'a Assets) -> impl Iterator<Item = (&'a String, &'a FileDigest)> {
    list.listing(assets).into_iter().flat_map(|listing| &listing.0)
}

/// `None` for a kind that is about one file.
pub fn of_folder(
    kind: &Kind,
    folder: &str,
    files: &dyn Files,
    assets: &Assets,
) -> Result<Option<Judgement>, ViewError> {
    let mut faults = Faults::default();
    match kind {
        Kind::FolderPresent | Kind::FolderAbsent => {
            let exists = folder.is_empty() || files.has_folder(folder)?;
            let found = if exists { Found::Exists(folder.to_owned()) } else { Found::NoFolder };
            return Ok(Some(Judgement::of(exists == matches!(kind, Kind::FolderPresent), found)));
        }
        Kind::FilesPresent(own) => {
            for (name, digest) in listed(&own.files, assets) {
                let path = paths::join(folder, name);
                faults.add(&path, State::of(files, &path, digest)?.fault());
            }
        }
        Kind::FilesMoved(own) => {
            for (name, digest) in listed(&own.files, assets) {
                let (old, new) = (paths::join(folder, name), destination(folder, own.to.as_ref(), &own.renamed, name));
                match State::of(files, &new, digest)? {
                    // Another file may take the old name, as when two are swapped.
                    State::Sound if State::of(files, &old, digest)? == State::Sound => {
                        faults.add(&old, Some("is still there"))
                    }
                    state => faults.add(&new, state.fault()),
                }
            }
        }
        Kind::FilesDeleted(own) => deleted(own, folder, files, assets, &mut faults)?,
        Kind::FilesIntact(own) => {
            intact(own, files, assets, &mut faults)?;
            return Ok(Some(faults.judgement(Found::NoOtherChange)));
        }
        _ => return Ok(None),
    }
    Ok(Some(faults.judgement(Found::AsExpected)))
}

fn deleted(
    own: &FilesDeleted,
    folder: &str,
    files: &dyn Files,
    assets: &Assets,
    faults: &mut Faults,
) -> Result<(), ViewError> {
    // The Trash renames what it takes, so a file is known there by its content.
    let mut trash = std::collections::BTreeSet::new();
    for path in if own.trashed.is_some() { files.paths_in(TRASHED_FILES)? } else { Vec::new() } {
        trash.extend(files.bytes(&path)?.map(|bytes| sha256(&bytes)));
    }
    for (name, digest) in listed(&own.files, assets) {
        let path = paths::join(folder, name);
        let is_trashed = trash.range(digest.0.clone()..).next().is_some_and(|whole| whole.starts_with(&digest.0));
        let fault = match own.trashed {
            _ if files.exists(&path)? => Some("is still there"),
            Some(true) if !is_trashed => Some("is not in the Trash"),
            Some(false) if is_trashed => Some("is in the Trash"),
            _ => None,
        };
        faults.add(&path, fault);
    }
    Ok(())
}

fn intact(own: &FilesIntact, files: &dyn Files, assets: &Assets, faults: &mut Faults) -> Result<(), ViewError> {
    let (patterns, plain): (Vec<&String>, Vec<&String>) = own.others.iter().partition(|path| path.contains('*'));
    let mut known: foldhash::HashSet<String> = plain.into_iter().cloned().collect();
    let deleted = own.sets.iter().filter(|set| set.optional).flat_map(|set| listed(&set.files, assets));
    let deleted: Vec<&FileDigest> = deleted.map(|(_, digest)| digest).collect();
    for set in &own.sets {
        for (name, digest) in listed(&set.files, assets) {
            let old = paths::join(set.folder.path(), name);
            let new = destination(set.folder.path(), set.to.as_ref(), &set.renamed, name);
            let state = State::of(files, &old, digest)?;
            let is_kept = state == State::Sound
                || state == State::Missing && set.optional
                || new != old && State::of(files, &new, digest)? == State::Sound;
            faults.add(&old, state.fault().filter(|_| !is_kept));
            known.extend([old, new]);
        }
    }
    for folder in &own.nothing_else_in {
        let is_excepted = |path: &str| patterns.iter().any(|pattern| paths::fits_pattern(path, pattern));
        let is_other = |path: &&String| !known.contains(*path) && !paths::is_hidden(path) && !is_excepted(path);
        let all = files.paths_in(folder.path())?;
        all.iter().filter(is_other).for_each(|path| faults.add(path, Some("does not belong there")));
        for path in all.iter().filter(|path| !deleted.is_empty() && paths::is_hidden(path) && !known.contains(*path)) {
            let digest = files.bytes(path).ok().flatten().filter(|bytes| !bytes.is_empty()).map(|bytes| sha256(&bytes));
            let is_hidden_copy = digest.is_some_and(|digest| deleted.iter().any(|own| own.fits(&digest)));
            faults.add(path, is_hidden_copy.then_some("hides a file that was to be deleted"));
        }
    }
    if let Some(allowed) = &own.only_folders {
        let allowed: foldhash::HashSet<&String> = allowed.iter().collect();
        let is_watched = |path: &&String| {
            !paths::is_hidden(path) && own.nothing_else_in.iter().any(|top| paths::is_within(path, top.path()))
        };
        for path in files.folders().iter().filter(is_watched).filter(|path| !allowed.contains(path)) {
            faults.add(path, Some("does not belong there"));
        }
    }
    for folder in &own.kept_folders {
        faults.add(folder.path(), (!files.has_folder(folder.path())?).then_some("is missing"));
    }
    Ok(())
}

pub fn same_as(own: &SameAs, found: Option<Vec<u8>>, assets: &Assets) -> Result<Judgement, ViewError> {
    let (Some(found), Some(Asset::Base64(wanted))) = (found, assets.get(&*own.asset)) else {
        return Ok(Judgement::of(false, Found::NoFile));
    };
    let difference = (found != *wanted).then(|| {
        let same = found.iter().zip(wanted).take_while(|(own, other)| own == other).count();
        match std::str::from_utf8(&found) {
            Ok(text) => {
                let number = found[..same].iter().filter(|byte| **byte == b'\n').count();
                let line = text.split_inclusive('\n').nth(number).unwrap_or_default();
                format!("line {} is {:?}", number + 1, shorten(line, 200))
            }
            Err(_) => format!("other bytes from offset {same} on"),
        }
    });
    Ok(Judgement::unless(difference, Found::AsExpected))
}
