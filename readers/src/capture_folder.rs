//! Loads a capture folder, and reads its files as they were at a checkpoint.

use crate::files::{read_from, read_regular};
use crate::recording::Recording;
use deskcap_core::capture::{self, Capture, Content, History};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_core::format_version;
use deskcap_core::paths::to_text;
use deskcap_core::reader::ViewError;
use deskcap_core::reading::{Formats, Reading, Views};
use deskcap_core::roles::{DCONF_DATABASE, Ownership, Role};
use deskcap_core::text::{is_sha256, sha256};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct CaptureFolder {
    pub record: Capture,
    /// The SHA-256 of `capture.json`, by which a bundle names its capture.
    pub digest: String,
    pub history: History,
    pub ownership: Ownership,
    /// The physical path of each file, by its spelling from the home.
    pub files: BTreeMap<String, String>,
    /// Physical paths that lost their home spelling to another file.
    pub shadowed: Vec<String>,
    /// Content that was learnt after the capture, by its digest.
    pub late_content: BTreeMap<String, Vec<u8>>,
    has_dconf_keys: bool,
    folder: PathBuf,
}

/// The refusal of `folder`, if a capture has begun in it and written no record.
pub fn unfinished(folder: &Path) -> Option<Error> {
    let holds = |name| folder.join(name).exists();
    (holds(capture::JOURNAL_FILE) && !holds(capture::RECORD_FILE)).then(|| {
        let message = format!("the capture in {} is not finished", to_text(folder));
        let next_step = format!("If it still runs, stop it. If it died, run `{}`.", recover_command(folder));
        Error::new(Code::UnfinishedCapture, message, next_step)
    })
}

/// The shell command that finishes the capture in `folder`.
pub fn recover_command(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    format!("deskcap recover {}", shlex::try_quote(&folder).unwrap_or(folder.clone()))
}

/// Fails if the `format_version` in `json` is one that this release cannot read.
pub fn refuse_newer(json: &[u8]) -> Result<()> {
    format_version::check_json("the capture", json, capture::FORMAT_VERSION)
}

fn load(folder: &Path) -> Result<(Capture, String)> {
    let refuse = |problem: String| {
        let next_step = "Name the folder that `deskcap capture --output` wrote.";
        Error::new(Code::NotACapture, format!("{} is not a capture: {problem}", to_text(folder)), next_step)
    };
    let bytes =
        read_regular(&folder.join(capture::RECORD_FILE)).map_err(|error| refuse(format!("its record is {error}")))?;
    let lack = if folder.join(".").is_dir() {
        format!("it holds no {}", capture::RECORD_FILE)
    } else {
        "there is no such folder".into()
    };
    let absent = || unfinished(folder).unwrap_or_else(|| refuse(lack));
    let bytes = bytes.ok_or_else(absent)?;
    refuse_newer(&bytes)?;
    let damaged = |error| refuse(format!("{} is damaged: {error}", capture::RECORD_FILE));
    let record: Capture = serde_json::from_slice(&bytes).map_err(damaged)?;
    if record.state.checkpoints.is_empty() || record.application.program_index >= record.application.command.len() {
        return Err(refuse("its record has no baseline or no command".into()));
    }
    Ok((record, sha256(&bytes)))
}

impl CaptureFolder {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = if path.ends_with(capture::RECORD_FILE) { path.parent().unwrap_or(path) } else { path };
        let (record, digest) = load(folder)?;
        let history = History::of(&record);
        let (mut files, mut shadowed) = (BTreeMap::<String, String>::new(), Vec::new());
        // Of two files with one spelling, the one that was there before the capture wins.
        let mut physical: Vec<&String> = history.files.keys().collect();
        physical.sort_by_key(|path| history.at(path, 0) == Some(&Content::Absent));
        for path in physical {
            if files.entry(record.home_spelling(path)).or_insert_with(|| path.clone()) != path {
                shadowed.push(path.clone());
            }
        }
        let ownership = Ownership::of_capture(&record);
        let mut opened = Self {
            record,
            digest,
            history,
            ownership,
            files,
            shadowed,
            late_content: BTreeMap::new(),
            has_dconf_keys: false,
            folder: folder.into(),
        };
        opened.has_dconf_keys = opened.changes_of(DCONF_DATABASE).into_iter().any(|checkpoint| {
            let view = opened.at(checkpoint).read(DCONF_DATABASE, Formats::Base).and_then(|reading| reading.view);
            view.is_some_and(|view| {
                view.field("groups").members().any(|(group, _)| opened.ownership.owns_dconf_group(group))
            })
        });
        Ok(opened)
    }

    pub fn holds_dconf_keys(&self, path: &str) -> bool {
        self.has_dconf_keys && path == DCONF_DATABASE
    }

    pub fn role(&self, path: &str) -> Role {
        self.ownership.role(path, self.holds_dconf_keys(path))
    }

    /// The checkpoints at which `path` has a version.
    pub fn changes_of(&self, path: &str) -> Vec<usize> {
        let versions = self.files.get(path).and_then(|physical| self.history.files.get(physical));
        versions.into_iter().flatten().map(|version| version.checkpoint).collect()
    }

    pub fn at(&self, checkpoint: usize) -> Snapshot<'_> {
        Snapshot { capture: self, checkpoint }
    }

    /// The actions that were recorded, if the capture was made on a computer.
    pub fn recording(&self) -> Result<Option<Recording>> {
        Recording::open(&self.folder)
    }

    /// Retained bytes, checked against their digest.
    pub fn content(&self, digest: &str) -> Result<Vec<u8>, ViewError> {
        if let Some(bytes) = self.late_content.get(digest) {
            return Ok(bytes.clone());
        }
        let path = self.folder.join(capture::CONTENT_FOLDER).join(digest);
        let bytes = if is_sha256(digest) { read_regular(&path)? } else { None };
        let bytes = bytes.ok_or_else(|| ViewError::Missing(format!("the capture folder has no content/{digest}")))?;
        if sha256(&bytes) != digest {
            return Err(ViewError::Altered(format!("content/{digest} no longer has that SHA-256")));
        }
        Ok(bytes)
    }
}

/// The captured files at one checkpoint, by their spelling from the home.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    capture: &'a CaptureFolder,
    checkpoint: usize,
}

impl Snapshot<'_> {
    pub fn content(&self, path: &str) -> Content {
        let CaptureFolder { record, history, files, .. } = self.capture;
        if let Some(content) = files.get(path).and_then(|physical| history.at(physical, self.checkpoint)) {
            return content.clone();
        }
        let owner = deskcap_core::files::companion_owner(path)
            .and_then(|owner| Some((files.get(owner)?, &path[owner.len()..])));
        let root = deskcap_core::service::root(Path::new(&record.host.physical_home), path).to_string_lossy();
        let physical = owner.map_or_else(|| deskcap_core::paths::join(&root, path), |(o, s)| format!("{o}{s}"));
        // Outside the content roots, a file that never changed looks the same as one that was never there.
        if record.proves_absent(&physical) { Content::Absent } else { Content::NotRetained(UNKNOWN) }
    }
}

const UNKNOWN: &str = "the capture does not say whether it existed; capture again with --state-path naming its folder";

impl Files for Snapshot<'_> {
    fn paths(&self) -> Vec<String> {
        self.capture.files.keys().filter(|path| self.content(path) != Content::Absent).cloned().collect()
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        match self.content(path) {
            Content::NotRetained(UNKNOWN) => Err(ViewError::NotRetained(UNKNOWN.into())),
            content => Ok(content != Content::Absent),
        }
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        match self.content(path) {
            Content::Absent => Ok(None),
            Content::Retained { sha256, .. } => self.capture.content(&sha256).map(Some),
            Content::NotRetained(why) => Err(ViewError::NotRetained(why.into())),
        }
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, views: &Views) -> Option<Reading> {
        read_from(self, path, formats, views)
    }
}
