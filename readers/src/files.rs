//! Files on disk. Nothing here writes, and no original is handed to a library that might.

use crate::driver::Input;
use crate::formats::mail;
use crate::limits;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::reader::{Companion, ViewError};
use deskcap_core::reading::{Formats, MAILDIR, Reading, Views};
use deskcap_core::task::Task;
use deskcap_core::task::commands::Commands;
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// Reads the file `path` of `files` with its companions.
pub fn read_from(files: &dyn Files, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
    if formats == Formats::Forced(MAILDIR) {
        return read_maildir(files, path, views);
    }
    let bytes = match files.bytes(path).transpose()? {
        Ok(bytes) => bytes,
        Err(error) => return Some(Reading::failed(None, error)),
    };
    // A reader is only told that a companion could not be had, and not whose fault that was.
    let fault = OnceCell::new();
    let beside = |suffix: &str| {
        let bytes = files.bytes(&format!("{path}{suffix}"));
        bytes.as_ref().err().filter(|error| !error.is_the_files_own()).map(|error| fault.get_or_init(|| error.clone()));
        companion(bytes)
    };
    let mut reading = Input { name: path, bytes: &bytes, companion: &beside }.read_views(formats, views);
    if let (Some(ViewError::Unreadable(cause)), Some(_)) = (&reading.view_error, fault.get()) {
        reading.view_error = Some(ViewError::Fault(cause.clone()));
    }
    Some(reading)
}

fn read_maildir(files: &dyn Files, folder: &str, views: &Views) -> Option<Reading> {
    match mail::packed_maildir(files, folder).transpose()? {
        Ok(packed) => Some(Input::alone(folder, &packed).read_views(Formats::Forced(MAILDIR), views)),
        Err(error) => Some(Reading::failed(None, error)),
    }
}

pub fn with_input<T>(files: &dyn Files, path: &str, bytes: &[u8], work: impl FnOnce(Input<'_>) -> T) -> T {
    work(Input { name: path, bytes, companion: &|suffix| companion(files.bytes(&format!("{path}{suffix}"))) })
}

fn companion(bytes: Result<Option<Vec<u8>>, ViewError>) -> Companion {
    match bytes {
        Ok(bytes) => bytes.map_or(Companion::Absent, Companion::Present),
        Err(error) => Companion::Unavailable(format!("it is {error}")),
    }
}

/// A mode is the file's own, and so is a name too long to be opened. Any other error is the machine's.
pub fn unreadable(error: io::Error) -> ViewError {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::InvalidFilename => ViewError::Unreadable(error.to_string()),
        _ => ViewError::Fault(error.to_string()),
    }
}

/// A [`ViewError`] on its way from the process that met it to the one that grades.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unread {
    message: String,
    is_the_files_own: bool,
}

impl From<ViewError> for Unread {
    fn from(error: ViewError) -> Self {
        Self { message: error.to_string(), is_the_files_own: error.is_the_files_own() }
    }
}

impl From<Unread> for ViewError {
    fn from(unread: Unread) -> Self {
        match Self::parse(&unread.message) {
            Self::Unreadable(cause) if !unread.is_the_files_own => Self::Fault(cause),
            error => error,
        }
    }
}

/// `None` where an error only says that there is no such file.
fn if_present<T>(result: io::Result<T>) -> Result<Option<T>, ViewError> {
    let is_loop = |error: &io::Error| error.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error());
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) || is_loop(&error) => {
            Ok(None)
        }
        other => other.map(Some).map_err(unreadable),
    }
}

fn read_bounded(file: File) -> Result<Vec<u8>, ViewError> {
    let too_large = || limits::exceeded("the file is", limits::FILE_BYTES);
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limits::FILE_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The bytes of a regular file. Anything else, such as a FIFO that would block, counts as absent.
pub(crate) fn read_regular(path: &Path) -> Result<Option<Vec<u8>>, ViewError> {
    if !if_present(path.metadata())?.is_some_and(|facts| facts.is_file()) {
        return Ok(None);
    }
    let opened = rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
    if_present(opened.map_err(io::Error::from))?.map(|file| read_bounded(file.into())).transpose()
}

/// Reads the file that a user named. A pipe will do; a missing file is an error, and a damaged one is not.
pub fn read_file(path: &Path, formats: Formats<'_>) -> Result<Reading> {
    let action = format!("read {}", to_text(path));
    let file = File::open(path).map_err(|error| Error::io(&action, error))?;
    if file.metadata().is_ok_and(|facts| facts.is_dir()) {
        let mail = read_maildir(&Folder::open(path)?, "", &Views::Latest);
        return mail.ok_or_else(|| Error::io(&action, ErrorKind::IsADirectory));
    }
    // SQLite keeps its log beside the file that a link leads to.
    let real = to_text(path.canonicalize().as_deref().unwrap_or(path));
    let beside = |suffix: &str| companion(read_regular(&from_text(&format!("{real}{suffix}"))));
    Ok(match read_bounded(file) {
        Ok(bytes) => Input { name: &to_text(path), bytes: &bytes, companion: &beside }.read(formats),
        Err(error) => Reading::failed(None, error),
    })
}

/// A folder such as a home directory. No link is followed out of it: what lies there counts as absent.
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let action = format!("open the folder {}", to_text(path));
        let root = path.canonicalize().map_err(|error| Error::io(&action, error))?;
        if !root.is_dir() {
            return Err(Error::new(Code::Usage, format!("{} is not a folder", to_text(path)), "Name a folder."));
        }
        std::fs::read_dir(&root).map_err(|error| Error::io(&action, error))?;
        Ok(Self { root })
    }

    /// A home that its own user may have shut. Whatever is in it is then unreadable.
    pub fn unchecked(path: &Path) -> Self {
        Self { root: path.canonicalize().unwrap_or_else(|_| path.to_owned()) }
    }

    fn locate(&self, path: &str) -> Result<Option<PathBuf>, ViewError> {
        Ok(if_present(self.root.join(from_text(path)).canonicalize())?.filter(|real| real.starts_with(&self.root)))
    }

    pub fn walk(&self) -> Walked {
        walk(&self.root, "")
    }
}

#[derive(Default)]
pub struct Walked {
    /// The regular files, sorted.
    pub files: Vec<String>,
    pub folders: BTreeSet<String>,
    /// The folders that could not be listed, and why.
    pub gaps: Vec<(String, ViewError)>,
}

/// What is in `real`, by paths that start with `spelled`.
fn walk(real: &Path, spelled: &str) -> Walked {
    let (mut found, mut pending) = (Walked::default(), vec![(real.to_owned(), spelled.to_owned())]);
    while let Some((real, folder)) = pending.pop() {
        match if_present(std::fs::read_dir(real)) {
            Ok(entries) => {
                for entry in entries.into_iter().flatten().flatten() {
                    let path = paths::join(&folder, &to_text(entry.file_name()));
                    match entry.file_type() {
                        Ok(kind) if kind.is_dir() => {
                            found.folders.insert(path.clone());
                            pending.push((entry.path(), path));
                        }
                        Ok(kind) if kind.is_file() => found.files.push(path),
                        _ => {}
                    }
                }
            }
            Err(error) => found.gaps.push((folder, error)),
        }
    }
    found.files.sort();
    found
}

impl Files for Folder {
    fn paths(&self) -> Vec<String> {
        self.walk().files
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let Walked { files, gaps, .. } = self.locate(folder)?.map(|real| walk(&real, folder)).unwrap_or_default();
        gaps.into_iter().next().map_or(Ok(files), |(_, error)| Err(error))
    }

    fn folders(&self) -> BTreeSet<String> {
        self.walk().folders
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.locate(path)?.is_some_and(|real| real.is_dir()))
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let Some(real) = self.locate(folder)? else { return Ok(Vec::new()) };
        let entries = if_present(std::fs::read_dir(real))?.into_iter().flatten().flatten();
        let names = entries.map(|entry| to_text(entry.file_name()));
        Ok(names.filter(|name| self.exists(&paths::join(folder, name)) != Ok(false)).collect())
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.locate(path)?.is_some_and(|real| real.is_file()))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        self.locate(path)?.map_or(Ok(None), |real| read_regular(&real))
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}

/// Reads and validates a task file; `-` is standard input.
pub fn read_task(path: &Path) -> Result<Task> {
    let mut bytes = Vec::new();
    let read = |source: &mut dyn Read, bytes: &mut Vec<u8>| source.take(limits::FILE_BYTES as u64).read_to_end(bytes);
    let done = if path == Path::new("-") {
        read(&mut io::stdin(), &mut bytes)
    } else {
        File::open(path).and_then(|mut file| read(&mut file, &mut bytes))
    };
    done.map_err(|error| Error::io(format!("read the task {}", to_text(path)), error))?;
    let name = to_text(path);
    parse_task(&bytes, &name).map_err(|error| {
        // One of several tasks must be told from the others.
        let message = if error.message.starts_with(&format!("the task {name} ")) {
            error.message.clone()
        } else {
            format!("{name}: {error}")
        };
        error.with_message(message)
    })
}

/// `origin` completes "the readers …" in a refusal.
pub fn parse_commands(bytes: &[u8], origin: &str) -> Result<Commands> {
    let refuse = |error| Error::new(Code::InvalidTask, format!("the readers {origin} are {error}"), "Mend their JSON.");
    Commands::parse(&crate::parse_json(bytes).map_err(refuse)?)
}

/// `origin` completes "the task …" in a refusal.
pub fn parse_task(bytes: &[u8], origin: &str) -> Result<Task> {
    let refuse = |what: &dyn std::fmt::Display, next_step| {
        Error::new(Code::InvalidTask, format!("the task {origin} is {what}"), next_step)
    };
    let source = crate::parse_json(bytes).map_err(|error| refuse(&error, "Mend its JSON."))?;
    // deskcap writes other JSON files that are easily taken for the task.
    let next_step = "Name the file that `deskcap draft --task-out` wrote. A bundle has its tasks in deskcap.json.";
    if source.get("predicate_type").is_some() || source.get("format_version").is_some() {
        return Err(refuse(&"a command's result or a record, and no task file", next_step));
    }
    if source.items().iter().any(|step| step.get("env_id").is_some()) {
        return Err(refuse(&"a list of agentenv's steps, and no task file", next_step));
    }
    Task::parse(source)
}
