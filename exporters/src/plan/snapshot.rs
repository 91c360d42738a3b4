//! The application's files at a checkpoint, as a bundle would ship them: scrubbed, and without locks.

use super::owned;
use super::withhold::{self, Withholding};
use crate::logs::keeps_logs;
use crate::privacy::Identity;
use deskcap_core::capture::Content;
use deskcap_core::episode::{self, FINISH_FILE, LIVE_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::{Files, companion_owner, folders_above};
use deskcap_core::paths;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::roles::{DCONF_DATABASE, TRASH, TRASHED_FILES};
use deskcap_core::task::Task;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::{read_from, with_input};
use deskcap_readers::{Input, remove_xml_elements, select_dconf_groups};
use std::collections::{BTreeMap, BTreeSet};

/// LibreOffice lists its open documents here, and would start into recovering them.
const REGISTRY: &str = "registrymodifications.xcu";
const RECOVERY_LIST: &str = "/org.openoffice.Office.Recovery/RecoveryList";

/// What holds for every checkpoint of one export.
pub struct Seeder<'a> {
    pub capture: &'a CaptureFolder,
    pub identity: Identity,
    pub owned: Vec<String>,
    pub withheld: BTreeSet<String>,
    /// Withheld files that are seeded all the same.
    pub consented: BTreeSet<String>,
}

pub struct SnapshotFile {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

#[derive(Default)]
pub struct Snapshot {
    pub files: BTreeMap<String, SnapshotFile>,
    pub unretained: BTreeMap<String, ViewError>,
    folders: BTreeSet<String>,
    /// What is in the Trash. A check may look there, and it is never seeded.
    trashed: BTreeMap<String, Vec<u8>>,
    /// How the episode finished, and what was on the screen. It is neither listed nor seeded.
    pub episode: BTreeMap<String, Vec<u8>>,
    pub locks: Vec<String>,
    pub scrubbed: Vec<String>,
    pub recompressed: Vec<String>,
    pub without_recovery_list: Vec<String>,
    /// Those whose scrub took in the rows of their logs, which no longer fit them.
    rebuilt_databases: BTreeSet<String>,
}

impl<'a> Seeder<'a> {
    pub fn new(capture: &'a CaptureFolder, withholding: &Withholding, seed_withheld: bool) -> Result<Self> {
        let owned = owned::owned_paths(capture);
        let private = withhold::files(capture, &owned, withholding, seed_withheld)?;
        let (withheld, consented) = if seed_withheld { (BTreeSet::new(), private) } else { (private, BTreeSet::new()) };
        Ok(Self { capture, identity: Identity::of(&capture.record.host), owned, withheld, consented })
    }

    pub fn owns(&self, path: &str) -> bool {
        !paths::is_within(path, TRASH) && self.owned.iter().any(|folder| paths::is_within(path, folder))
    }

    /// Whether a check may read `place`, which is empty for the home. A folder may hold more than is owned.
    pub fn can_serve(&self, place: &str) -> bool {
        place == TRASH
            || episode::is_own(place)
            || self.owns(place)
            || self.owned.iter().any(|own| place.is_empty() || paths::is_within(own, place))
    }

    /// The owned paths of a bundle with these tasks. If one looks in the Trash, that is collected and reset too.
    pub fn owned_for(&self, tasks: &[Task]) -> Vec<String> {
        let needs_trash = |task: &Task| task.checks.iter().any(|check| task.places(check).contains(TRASH));
        paths::outermost(self.owned.iter().cloned().chain(tasks.iter().any(needs_trash).then(|| TRASH.to_owned())))
    }

    /// The visible folders that the application made before the first step, such as a browser's Downloads. They are no
    /// part of a task, so a seed from before the launch has them too.
    pub fn made_at_launch(&self, checkpoint: usize) -> Vec<String> {
        let recording = (checkpoint == 0).then(|| self.capture.recording().ok()).flatten().flatten();
        let first = recording.as_ref().and_then(|own| {
            own.demonstration.marks.first().filter(|mark| mark.steps_before == 0 && !own.demonstration.steps.is_empty())
        });
        let Some(launched) = first.and_then(|mark| self.capture.record.checkpoint(&mark.name).ok()) else {
            return Vec::new();
        };
        let before = owned::folders_at(self.capture, 0);
        let is_new = |folder: &String| !paths::is_hidden(folder) && !before.contains(folder) && self.owns(folder);
        owned::folders_at(self.capture, launched).into_iter().filter(is_new).collect()
    }

    pub fn at(&self, checkpoint: usize) -> Result<Snapshot> {
        let snapshot = self.capture.at(checkpoint);
        let folders = owned::folders_at(self.capture, checkpoint).into_iter().filter(|folder| self.can_serve(folder));
        let folders = folders.chain(self.made_at_launch(checkpoint));
        let mut shipped = Snapshot { folders: folders.collect(), ..Snapshot::default() };
        if let Ok(Some(recording)) = self.capture.recording() {
            let (finish, live) =
                recording.demonstration.episode_at(&self.capture.record.state.checkpoints[checkpoint].name);
            shipped.episode.extend(finish.map(|own| (FINISH_FILE.to_owned(), episode::bytes(own))));
            shipped.episode.extend(live.map(|own| (LIVE_FILE.to_owned(), episode::bytes(own))));
        }
        // Sorted, so that a database comes before its log.
        for path in snapshot.paths().into_iter().filter(|path| !self.withheld.contains(path)) {
            let owner = companion_owner(&path).filter(|owner| self.capture.files.contains_key(*owner));
            let is_folded_in = |owner: &str| path.ends_with("-shm") || shipped.rebuilt_databases.contains(owner);
            if paths::is_within(&path, TRASHED_FILES) {
                let bytes = snapshot.bytes(&path).ok().flatten();
                shipped.trashed.extend(bytes.map(|bytes| (path.clone(), self.scrubbed_alike(&path, bytes))));
            } else if owned::is_lock(self.capture, &path) {
                shipped.locks.extend(self.owns(&path).then_some(path));
            } else if self.owns(&path) && !owner.is_some_and(is_folded_in) {
                match (snapshot.bytes(&path), snapshot.content(&path)) {
                    (Ok(Some(bytes)), Content::Retained { mode, .. }) => {
                        self.add(&snapshot, &path, bytes, mode, &mut shipped)
                    }
                    (Err(error @ ViewError::NotRetained(_)), _) => drop(shipped.unretained.insert(path, error)),
                    (Err(error), _) => {
                        let next_step = "Restore the capture folder, or capture again.";
                        return Err(Error::new(
                            Code::NotACapture,
                            format!("the content of {path} is {error}"),
                            next_step,
                        ));
                    }
                    _ => {}
                }
            }
        }
        Ok(shipped)
    }

    /// The same of a home that a private computer left.
    pub fn of_home(&self, home: &dyn Files) -> Result<Snapshot> {
        let mut shipped = Snapshot {
            folders: home.folders().into_iter().filter(|own| !episode::is_own(own)).collect(),
            ..Snapshot::default()
        };
        for path in home.paths().into_iter().filter(|path| !self.withheld.contains(path)) {
            let unread =
                |error| Error::new(Code::Io, format!("the attempt's {path} is {error}"), "Make the attempt again.");
            let Some(bytes) = home.bytes(&path).map_err(unread)? else { continue };
            if episode::is_own(&path) {
                shipped.episode.insert(path, bytes);
            } else if paths::is_within(&path, TRASHED_FILES) {
                shipped.trashed.insert(path, bytes);
            } else if self.owns(&path) && !owned::is_lock(self.capture, &path) {
                shipped.files.insert(path, SnapshotFile { bytes, mode: 0 });
            }
        }
        Ok(shipped)
    }

    /// The bytes that a file would have been seeded with.
    fn scrubbed_alike(&self, path: &str, bytes: Vec<u8>) -> Vec<u8> {
        let mut alone = Snapshot::default();
        self.add(&Snapshot::default(), path, bytes, 0, &mut alone);
        alone.files.into_values().next().map(|file| file.bytes).unwrap_or_default()
    }

    fn add(&self, snapshot: &dyn Files, path: &str, mut bytes: Vec<u8>, mode: u32, shipped: &mut Snapshot) {
        let changed = std::cell::Cell::new(false);
        let scrub = |text: &str| self.identity.scrub(text).inspect(|_| changed.set(true));
        if path == DCONF_DATABASE {
            match select_dconf_groups(&bytes, &|group| self.capture.ownership.owns_dconf_group(group), &scrub) {
                Ok(Some(own)) => bytes = own,
                Ok(None) => return,
                Err(error) => return drop(shipped.unretained.insert(path.to_owned(), error)),
            }
        } else {
            if paths::file_name(path) == REGISTRY
                && let Some(cut) = remove_xml_elements(&bytes, "item", "oor:path", RECOVERY_LIST)
            {
                bytes = cut;
                shipped.without_recovery_list.push(path.to_owned());
            }
            let rewritten = with_input(snapshot, path, &bytes, |input| {
                let rewritten = input.rewrite(&scrub).ok().flatten()?;
                // A file that would no longer open ships as captured, and the search for leftovers names it.
                let kind = |reading: &Reading| (reading.format, reading.document_format, reading.view_error.is_some());
                let reading = input.read(Formats::All);
                (kind(&Input::alone(path, &rewritten).read(Formats::All)) == kind(&reading))
                    .then(|| (rewritten, keeps_logs(&reading)))
            });
            match rewritten {
                Some((rewritten, is_database)) if changed.get() => {
                    bytes = rewritten;
                    shipped.rebuilt_databases.extend(is_database.then(|| path.to_owned()));
                }
                Some((rewritten, _)) => {
                    bytes = rewritten;
                    shipped.recompressed.push(path.to_owned());
                }
                None => changed.set(false),
            }
        }
        shipped.scrubbed.extend(changed.get().then(|| path.to_owned()));
        shipped.files.insert(path.to_owned(), SnapshotFile { bytes, mode: mode & 0o777 });
    }
}

impl Snapshot {
    /// An author may give the answer in the task, and not as a step.
    pub fn finish_as(&mut self, task: &Task) {
        match task.right_finish() {
            Some(finish) => self.episode.insert(FINISH_FILE.into(), episode::bytes(&finish)),
            None => self.episode.remove(FINISH_FILE),
        };
    }

    pub fn paths_of_files(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }
}

impl Files for Snapshot {
    fn paths(&self) -> Vec<String> {
        self.files.keys().chain(self.unretained.keys()).chain(self.trashed.keys()).cloned().collect()
    }

    fn folders(&self) -> BTreeSet<String> {
        self.folders.iter().cloned().chain(folders_above(self.files.keys())).collect()
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.files.contains_key(path) || self.unretained.contains_key(path) || self.trashed.contains_key(path))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        self.unretained.get(path).map_or_else(
            || {
                Ok(self
                    .files
                    .get(path)
                    .map(|file| &file.bytes)
                    .or(self.trashed.get(path))
                    .or(self.episode.get(path))
                    .cloned())
            },
            |why| Err(why.clone()),
        )
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
