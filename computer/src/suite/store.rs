//! The folder of a suite that is being written. Its bundles share each file's content through a hard link, and each
//! appears whole by one rename, so that an interrupted run leaves only finished ones.

use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{from_text, to_text};
use deskcap_exporters::BundleFile;
use deskcap_readers::files::Folder;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

const SHARED: &str = ".shared";
const STAGING: &str = ".staging";

pub struct Store {
    pub root: PathBuf,
    /// The shared copy of each file that has been linked, by its device and inode.
    known: Mutex<HashMap<(u64, u64), PathBuf>>,
    _lock: fs::File,
}

/// A folder that is removed unless it is published.
pub struct Staged<'a> {
    store: &'a Store,
    folder: tempfile::TempDir,
}

impl Store {
    /// The folder must be new or empty, or one that an earlier run wrote.
    pub fn open(root: &Path) -> Result<Self> {
        if !root.join(SHARED).is_dir() {
            deskcap_actors::vacant(root)?;
        }
        let failed = |error| Error::io(format!("write {}", to_text(root)), error);
        let lock =
            fs::create_dir_all(root.join(SHARED)).and_then(|()| fs::File::open(root.join(SHARED))).map_err(failed)?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(Error::new(
                Code::AlreadyRunning,
                format!("another deskcap is writing {}", to_text(root)),
                "Wait for it, or name another folder.",
            ));
        }
        fs::remove_dir_all(root.join(STAGING)).or_log("remove what an earlier run left");
        fs::create_dir_all(root.join(STAGING)).map_err(failed)?;
        Ok(Self { root: root.canonicalize().map_err(failed)?, known: Mutex::default(), _lock: lock })
    }

    /// For a folder that nothing more is written into. Its files stay linked with each other.
    pub fn close(self) -> Result<()> {
        fs::remove_dir_all(self.root.join(SHARED)).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::io(format!("write {}", to_text(&self.root)), error)
    }

    pub fn stage(&self) -> Result<Staged<'_>> {
        let mut builder = tempfile::Builder::new();
        let folder = builder.permissions(fs::Permissions::from_mode(0o755)).tempdir_in(self.root.join(STAGING));
        Ok(Staged { store: self, folder: folder.map_err(|error| self.failed(error))? })
    }

    fn shared(&self, bytes: &[u8], is_executable: bool) -> io::Result<PathBuf> {
        let (digest, mode) = (xxhash_rust::xxh3::xxh3_128(bytes), if is_executable { 0o755 } else { 0o644 });
        let path = self.root.join(SHARED).join(format!("{digest:032x}-{mode:o}"));
        // Compared, since the hash is quick and not proof against a stranger's bundle, and a link may have been edited.
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            deskcap_readers::output::replace_as(&path, bytes, mode)?;
        }
        Ok(path)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        fs::remove_dir_all(self.root.join(STAGING)).or_log("remove the staging folder");
    }
}

impl Staged<'_> {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn place(&self, path: &str) -> io::Result<PathBuf> {
        deskcap_core::paths::is_plain_relative(path).then_some(()).ok_or(io::ErrorKind::InvalidFilename)?;
        let place = self.path().join(from_text(path));
        fs::create_dir_all(place.parent().unwrap_or(&place)).map(|()| place)
    }

    /// A file system may have no links, or only so many of them.
    fn link(&self, shared: &Path, path: &str) -> io::Result<()> {
        let place = self.place(path)?;
        deskcap_readers::output::remove_if_there(&place)?;
        fs::hard_link(shared, &place).or_else(|_| fs::copy(shared, &place).map(drop))
    }

    /// For a file that is this folder's alone, or that someone may edit.
    pub fn write(&self, file: &BundleFile) -> Result<()> {
        let write = |place: PathBuf| {
            fs::write(&place, &file.bytes)?;
            fs::set_permissions(place, fs::Permissions::from_mode(if file.executable { 0o755 } else { 0o644 }))
        };
        self.place(&file.path).and_then(write).map_err(|error| self.store.failed(error))
    }

    /// On one line, since there may be many thousands.
    pub fn write_json(&self, path: &str, content: &impl serde::Serialize) -> Result<()> {
        let bytes = serde_json::to_vec(content).map_err(|error| Error::internal(error.to_string()))?;
        self.write(&BundleFile { path: path.into(), bytes, executable: false })
    }

    pub fn share(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.store
            .shared(bytes, false)
            .and_then(|shared| self.link(&shared, path))
            .map_err(|error| self.store.failed(error))
    }

    /// Shares the file `original` of a bundle. However large it is, it is read once.
    pub fn share_from(&self, bundle: &Path, original: &str, path: &str) -> Result<()> {
        let real = bundle
            .join(from_text(original))
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(bundle) && real.is_file());
        let lacking = || {
            Error::new(
                Code::DamagedBundle,
                format!("the bundle {} is damaged: it lacks {original}", to_text(bundle)),
                "Export it again.",
            )
        };
        let share = |real: PathBuf| {
            let facts = real.metadata()?;
            let mut known = self.store.known.lock();
            let shared = match known.get(&(facts.dev(), facts.ino())) {
                Some(shared) => shared.clone(),
                None => self.store.shared(&fs::read(&real)?, facts.mode() & 0o100 != 0)?,
            };
            // A file of the staged folder is about to go, and its inode may be used again.
            known.extend((!real.starts_with(self.path())).then(|| ((facts.dev(), facts.ino()), shared.clone())));
            drop(known);
            self.link(&shared, path)
        };
        share(real.ok_or_else(lacking)?).map_err(|error| self.store.failed(error))
    }

    /// Shares what is already in this folder of it.
    pub fn share_all(&self, folder: &str) -> Result<()> {
        let paths = Folder::open(self.path())?.paths_in(folder).unwrap_or_default();
        paths.iter().try_for_each(|path| self.share_from(self.path(), path, path))
    }

    pub fn publish(mut self, name: &str) -> Result<PathBuf> {
        let place = self.store.root.join(name);
        let moved = fs::create_dir_all(place.parent().unwrap_or(&place)).and_then(|()| fs::rename(self.path(), &place));
        moved.map_err(|error| self.store.failed(error))?;
        self.folder.disable_cleanup(true);
        Ok(place)
    }
}
