//! The application's files on their way from the desktop to the verifier.
//!
//! They travel as one tar archive, which arrives whole or not at all: `home/`, and then a note on what is not in it.

use crate::logs::{private_files, with_logs};
use crate::manifest::Manifest;
use deskcap_core::episode::{self, FINISH_FILE, Finish, LIVE_FILE, Live};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::service;
use deskcap_readers::files::{Folder, Unread, read_from, unreadable};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tar::{EntryType, Header};

const HOME: &str = "home";
const NOTE: &str = "collected.json";

/// What only the desktop's server knows of an episode.
#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    pub settled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<Result<Live, String>>,
    /// Why a failure would not be the agent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    #[serde(flatten)]
    ending: Ending,
    /// Each file or folder that could not be read, and why.
    unread: BTreeMap<String, Unread>,
}

/// Writes the owned files of `home`, but for the withheld ones, as the archive `destination`.
pub fn collect(manifest: &Manifest, home: &Path, ending: Ending, destination: &Path) -> Result<()> {
    let failed = |error| Error::io(format!("write {}", to_text(destination)), error);
    let staged = tempfile::NamedTempFile::new_in(destination.parent().unwrap_or(Path::new("."))).map_err(failed)?;
    let mut collector = Collector {
        folder: Folder::open(home)?,
        root: PathBuf::new(),
        archive: tar::Builder::new(BufWriter::new(staged.reopen().map_err(failed)?)),
        pending: Vec::new(),
        seen: private_files(manifest),
        note: Note { ending, unread: BTreeMap::new() },
    };
    collector.add(HOME.into(), EntryType::Directory, &[]).map_err(failed)?;
    for owned in manifest.owned_paths.iter().rev() {
        collector.root = service::root(home, owned).canonicalize().map_err(failed)?;
        collector.folder = Folder::unchecked(&collector.root);
        // A database that is owned by itself has its log beside it.
        collector.pending.extend(with_logs(owned));
        while let Some(path) = collector.pending.pop() {
            collector.visit(path).map_err(failed)?;
        }
    }
    let note = serde_json::to_vec(&collector.note).map_err(|error| Error::internal(error.to_string()))?;
    collector.add(NOTE.into(), EntryType::Regular, &note).map_err(failed)?;
    collector.archive.into_inner().and_then(|mut file| file.flush()).map_err(failed)?;
    staged.persist(destination).map(drop).map_err(|error| failed(error.error))
}

struct Collector {
    folder: Folder,
    root: PathBuf,
    archive: tar::Builder<BufWriter<File>>,
    pending: Vec<String>,
    seen: BTreeSet<String>,
    note: Note,
}

impl Collector {
    /// A link that stays in the home is kept as a link, and what it leads to is collected too.
    fn visit(&mut self, path: String) -> io::Result<()> {
        let above = path.match_indices('/').map(|(at, _)| &path[..at]);
        let link = above.chain([path.as_str()]).find(|start| self.root.join(from_text(start)).is_symlink());
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        if let Some(link) = link {
            let Some(target) = self.real(link) else { return Ok(()) };
            self.pending.extend(self.real(&path));
            if link != path && !self.seen.insert(link.to_owned()) {
                return Ok(());
            }
            let relative = "../".repeat(link.matches('/').count()) + if target.is_empty() { "." } else { &target };
            return self.archive.append_link(&mut header(EntryType::Symlink, 0), stored(link), from_text(&relative));
        }
        let place = self.root.join(from_text(&path));
        let problem = if place.is_dir() {
            self.add(stored(&path), EntryType::Directory, &[])?;
            let names = fs::read_dir(place).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
            let inside = |entry: &fs::DirEntry| paths::join(&path, &to_text(entry.file_name()));
            names.map(|names| self.pending.extend(names.iter().map(inside))).err().map(unreadable)
        } else {
            match self.folder.bytes(&path) {
                Ok(Some(bytes)) => return self.add(stored(&path), EntryType::Regular, &bytes),
                Ok(None) => None,
                Err(error) => {
                    // An empty file stands for it, so that it still exists and is listed.
                    if self.folder.exists(&path) == Ok(true) {
                        self.add(stored(&path), EntryType::Regular, &[])?;
                    }
                    Some(error)
                }
            }
        };
        self.note.unread.extend(problem.map(|problem| (path, problem.into())));
        Ok(())
    }

    /// Where a path leads, if that is in the home.
    fn real(&self, path: &str) -> Option<String> {
        Some(to_text(self.root.join(from_text(path)).canonicalize().ok()?.strip_prefix(&self.root).ok()?))
    }

    fn add(&mut self, path: PathBuf, kind: EntryType, bytes: &[u8]) -> io::Result<()> {
        self.archive.append_data(&mut header(kind, bytes.len()), path, bytes)
    }
}

fn stored(path: &str) -> PathBuf {
    Path::new(HOME).join(from_text(path))
}

fn header(kind: EntryType, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size as u64);
    header.set_mode(if kind == EntryType::Regular { 0o644 } else { 0o755 });
    header
}

/// An archive that [`collect`] wrote, unpacked.
pub struct Collected {
    home: Folder,
    note: Note,
    _scratch: tempfile::TempDir,
}

impl Collected {
    pub fn open(archive: &Path) -> Result<Self> {
        let fault = |error: io::Error| {
            let message = format!("the desktop's files did not arrive whole in {}: {error}", to_text(archive));
            Error::new(Code::Io, message, "See the desktop's collect hook in the trial's log, and run the trial again.")
        };
        let scratch = tempfile::tempdir().map_err(fault)?;
        File::open(archive).and_then(|file| tar::Archive::new(file).unpack(&scratch)).map_err(fault)?;
        let note = fs::read(scratch.path().join(NOTE)).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        Ok(Self { note: note.map_err(fault)?, home: Folder::open(&scratch.path().join(HOME))?, _scratch: scratch })
    }

    pub fn ending(&self) -> &Ending {
        &self.note.ending
    }

    fn was_read(&self, path: &str) -> Result<(), ViewError> {
        let gap = self.note.unread.iter().find(|(unread, _)| paths::is_within(path, unread));
        gap.map_or(Ok(()), |(_, why)| Err(why.clone().into()))
    }
}

impl Files for Collected {
    fn paths(&self) -> Vec<String> {
        self.home.paths()
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let is_gap = |path: &&String| paths::is_within(path, folder) && self.home.has_folder(path) == Ok(true);
        self.note
            .unread
            .keys()
            .filter(is_gap)
            .map(String::as_str)
            .chain([folder])
            .try_for_each(|path| self.was_read(path))?;
        self.home.paths_in(folder)
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        self.home.has_folder(path)
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        self.was_read(folder)?;
        self.home.names_in(folder)
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        self.home.exists(path).and_then(|exists| if exists { Ok(true) } else { self.was_read(path).map(|()| false) })
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        let Ending { finish, live, .. } = self.ending();
        match path {
            FINISH_FILE => Ok(finish.as_ref().map(episode::bytes)),
            LIVE_FILE => live
                .as_ref()
                .map(|own| own.as_ref().map(episode::bytes).map_err(|why| ViewError::Fault(why.clone())))
                .transpose(),
            _ => self.was_read(path).and_then(|()| self.home.bytes(path)),
        }
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
