//! The capture record: `capture.json`, as it is stored.
//!
//! These types are a promise. A field may be added with a default; anything else needs a new [`FORMAT_VERSION`] and
//! a migration. Paths are spelled as [`crate::paths`] describes.

mod application;
pub mod entry;
mod history;
pub mod places;
pub mod protocol;

pub use application::*;
pub use history::{Content, History, Version};

use crate::error::{Code, Error, Result};
use crate::phrase::{Parameter, Phrase};
use crate::schema::SHA256_PATTERN;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const FORMAT_VERSION: u32 = 1;
pub const OPERATION: &str = "capture_desktop_application";
pub const PREDICATE_TYPE: &str = "deskcap.desktop-application-capture";
/// The code of the limitation of a capture during which apt did not answer.
pub const ORIGIN_UNKNOWN: &str = "package_sources_unknown";
pub const RECORD_FILE: &str = "capture.json";
/// Stands in the record's place until the capture is finished.
pub const JOURNAL_FILE: &str = "journal.jsonl";
pub const CONTENT_FOLDER: &str = "content";

pub const BASELINE: &str = "baseline";
pub const STOP: &str = "stop";
pub const TIME_LIMIT: &str = "time-limit";
pub const EXIT: &str = "exit";
pub const RESERVED_CHECKPOINTS: [&str; 4] = [BASELINE, STOP, TIME_LIMIT, EXIT];

/// The record of a capture. A later release may add fields. In a path, a byte that is not UTF-8 is written as a NUL
/// and two hex digits.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "deskcap capture")]
pub struct Capture {
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    pub format_version: u32,
    #[schemars(extend("const" = OPERATION))]
    pub operation: String,
    #[schemars(extend("const" = PREDICATE_TYPE))]
    pub predicate_type: String,
    pub host: Host,
    pub application: Application,
    /// The desktop's other applications.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Further>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<crate::service::Service>,
    /// What the session ran that the packages of its applications would not bring.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_programs: Vec<Program>,
    pub session: Session,
    pub state: State,
    pub limitations: Vec<Limitation>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Further {
    pub application: Application,
    /// Whether it is open at the start.
    pub open: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Program {
    pub path: String,
    pub package: Option<String>,
}

/// Something a command could not establish or do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limitation {
    pub code: String,
    pub message: String,
    /// The message, if it names a parameter.
    #[serde(skip)]
    phrase: Option<Box<Phrase>>,
}

impl Limitation {
    pub fn new(code: &str, message: impl Into<Phrase>) -> Self {
        let (message, phrase) = message.into().split();
        Self { code: code.to_owned(), message, phrase }
    }

    /// Calls each parameter what `name` calls it.
    pub fn word(&mut self, name: impl Fn(Parameter) -> String) {
        if let Some(phrase) = &self.phrase {
            self.message = phrase.worded(name);
        }
    }
}

/// The limitations that the parts of a draft or a plan gather.
#[derive(Default)]
pub struct Notes(pub Vec<Limitation>);

impl Notes {
    pub fn has(&self, code: &str) -> bool {
        self.0.iter().any(|note| note.code == code)
    }

    pub fn add(&mut self, code: &str, message: impl Into<Phrase>) {
        self.0.push(Limitation::new(code, message));
    }

    /// `lead` and the items, if there are any.
    pub fn list<T: AsRef<str>>(&mut self, code: &str, lead: impl Into<Phrase>, items: impl IntoIterator<Item = T>) {
        let listed = crate::text::list_some(items);
        if !listed.is_empty() {
            self.add(code, lead.into().then(format!(": {listed}.")));
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Host {
    pub platform: String,
    /// As Debian names it: `amd64`, `arm64`.
    pub architecture: String,
    pub display: String,
    /// As `$HOME` spells it.
    pub home: String,
    /// With links resolved. Every walked path is spelled this way.
    pub physical_home: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hostname: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    pub release: Option<Release>,
}

/// A distribution's release. Debian's suite names move, so it is known by its codename.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Release {
    pub distribution: String,
    pub codename: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    Stop,
    EndOfInput,
    TimeLimit,
    ApplicationExited,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    /// Milliseconds since 1970. Every other time in the record counts from here.
    pub started_at_ms: u64,
    pub duration_ms: u64,
    pub end_reason: EndReason,
    pub exit_status: Option<ExitStatus>,
    pub processes: Vec<Process>,
    pub windows: Vec<Window>,
    pub first_window_ms: Option<u64>,
    /// The commonest class pair among the application's windows.
    pub window_match: Option<WindowClass>,
    pub open_files: Vec<String>,
    pub stderr: String,
    pub cleanup_verified: bool,
    /// Whether `deskcap recover` wrote the record, after the capture had died.
    #[serde(default)]
    pub recovered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ExitStatus {
    pub code: Option<i32>,
    pub signal: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Process {
    pub pid: i32,
    pub parent_pid: i32,
    /// Clock ticks since boot, which tell a reused pid from the first.
    pub start_time: u64,
    pub name: String,
    pub started_by_capture: bool,
    /// Its executable, and the script that it was given, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct WindowClass {
    pub instance: String,
    pub class: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub id: u32,
    #[serde(flatten)]
    pub class: WindowClass,
    pub titles: Vec<String>,
    pub pid: Option<i32>,
    /// The EWMH type without its prefix: `normal`, `dialog`, `splash`.
    #[serde(rename = "type")]
    pub window_type: String,
    pub skips_taskbar: bool,
    pub first_seen_ms: u64,
    pub belongs_to_application: bool,
}

impl Window {
    /// Whether this is a window to work in, and no splash screen or dialog.
    pub fn is_main(&self) -> bool {
        self.window_type == "normal" && !self.skips_taskbar
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct State {
    pub roots: Vec<String>,
    pub content_roots: Vec<String>,
    /// The application's state directories, with links resolved.
    pub state_directories: Vec<Spelling>,
    /// `--state-path` values, and arguments that name a file.
    pub selected_paths: Vec<Spelling>,
    pub excluded_paths: Vec<String>,
    /// Where the application held files open whose starting content was not retained.
    pub unretained_open_directories: Vec<String>,
    pub checkpoints: Vec<Checkpoint>,
}

/// A path as it was named, and where it really is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spelling {
    pub path: String,
    pub physical: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoint {
    pub name: String,
    pub at_ms: u64,
    pub path_count: usize,
    pub truncated: bool,
    pub unchecked_paths: usize,
    /// The paths that could not be read or entered.
    pub gaps: Vec<String>,
    pub changes: Vec<PathChange>,
    pub unconfirmed_changes: usize,
    pub retained: Vec<Retained>,
    pub omitted: Vec<Omitted>,
    /// At the baseline, the folders under the content roots.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<Folder>,
    #[serde(default)]
    pub method: Method,
    /// Why this was a walk, although the capture was to watch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub walk_reason: Option<String>,
}

/// How a checkpoint chose the paths to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Every path.
    #[default]
    Walk,
    /// The content roots, the files held open, and the paths that inotify named.
    Watch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
    TypeChanged,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PathChange {
    pub path: String,
    pub kind: ChangeKind,
    pub before: Option<FileFacts>,
    pub after: Option<FileFacts>,
    pub in_state_directory: bool,
    pub held_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileType {
    File,
    Directory,
    Symlink,
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileFacts {
    #[serde(rename = "type")]
    pub file_type: FileType,
    pub size: u64,
    /// Permission bits.
    #[schemars(range(max = 0o7777))]
    pub mode: u32,
    pub modified_ms: i64,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Retained {
    pub path: String,
    #[schemars(pattern(SHA256_PATTERN))]
    pub sha256: String,
    pub size: u64,
    /// Permission bits.
    #[schemars(range(max = 0o7777))]
    pub mode: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Folder {
    pub path: String,
    /// Permission bits.
    #[schemars(range(max = 0o7777))]
    pub mode: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Omitted {
    pub path: String,
    pub reason: Omission,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    TooLarge,
    OverContentBudget,
    ChangedSinceWalk,
    ChangedDuringRead,
    Unreadable,
}

impl Omission {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::TooLarge => "it is larger than --max-file-bytes",
            Self::OverContentBudget => "it would exceed --max-content-bytes",
            Self::ChangedSinceWalk => "it changed between the walk and the read",
            Self::ChangedDuringRead => "it changed while it was being read",
            Self::Unreadable => "it could not be read",
        }
    }
}

impl Capture {
    /// The first application, and then the others.
    pub fn applications(&self) -> impl Iterator<Item = &Application> {
        [&self.application].into_iter().chain(self.also.iter().map(|own| &own.application))
    }

    /// The position of the checkpoint `name`.
    pub fn checkpoint(&self, name: &str) -> Result<usize> {
        let names = || self.state.checkpoints.iter().map(|checkpoint| checkpoint.name.as_str());
        let mut places = names().enumerate().filter(|(_, other)| *other == name);
        match (places.next(), places.next()) {
            (Some((place, _)), None) => Ok(place),
            (first, _) => Err(Error::new(
                Code::UnknownCheckpoint,
                format!(
                    "the capture has {} checkpoint named {name:?}",
                    if first.is_some() { "more than one" } else { "no" }
                ),
                format!("Name one of: {}.", names().collect::<Vec<_>>().join(", ")),
            )),
        }
    }

    /// The seed and end checkpoints, by default the baseline and the last.
    pub fn span(&self, seed: Option<&str>, end: Option<&str>) -> Result<(usize, usize)> {
        let seed = self.checkpoint(seed.unwrap_or(BASELINE))?;
        let end = end.map_or(Ok(self.state.checkpoints.len() - 1), |name| self.checkpoint(name))?;
        if end < seed {
            let name = |at: usize| &self.state.checkpoints[at].name;
            return Err(Error::new(
                Code::CheckpointOrder,
                format!("the end checkpoint {:?} was taken before the seed checkpoint {:?}", name(end), name(seed)),
                "Name an end checkpoint that comes after the seed.",
            ));
        }
        Ok((seed, end))
    }
}
