//! The [`Reader`] trait, and the registry that readers join with [`register_reader!`](crate::register_reader).

#[doc(hidden)]
pub mod reading;

use crate::nature::Natures;
use crate::value::Value;
use serde::Serialize;
use std::sync::LazyLock;

/// What a reader says about itself. Listings, selection and diffs are all derived from it.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Descriptor {
    /// The `format` of its views.
    pub name: &'static str,
    /// One line for `deskcap readers`.
    pub summary: &'static str,
    /// Raised whenever the view of some file changes. The reader still gives each earlier view, when
    /// [`Source::version`] asks for it.
    pub version: u32,
    /// Among equal claims the lower rank reads first; the name breaks a tie.
    pub rank: u8,
    pub shape: Shape,
    /// The format whose view this reader interprets. Its own view is added to that one as `document`.
    pub refines: Option<&'static str>,
    /// Suffixes of files beside the one being read that are part of its state, such as `-wal`.
    pub companions: &'static [&'static str],
}

impl Descriptor {
    /// Version 1 of a format whose view is any JSON value, tried before the built-in text formats.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, version: 1, rank: 20, shape: Shape::Values, refines: None, companions: &[] }
    }

    pub const fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    pub const fn rank(self, rank: u8) -> Self {
        Self { rank, ..self }
    }

    pub const fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub const fn refines(self, format: &'static str) -> Self {
        Self { refines: Some(format), ..self }
    }

    pub const fn companions(self, companions: &'static [&'static str]) -> Self {
        Self { companions, ..self }
    }
}

/// The layout of a view, which decides how it is cut, compared and checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// Any JSON value.
    Values,
    /// `{"lines", "line_count", "truncated"}`
    Lines,
    /// `{"groups": {GROUP: {KEY: string}}}`
    Keys,
    /// `{"tables": {NAME: {"columns", "primary_key", "rows", "truncated"}}, "tables_truncated"}`
    Tables,
    /// `{"root": element, "truncated"}`
    Tree,
    /// `{"entries": [{"name", "size", "sha256", "format", "view", "view_error"}], "entry_count", "truncated"}`
    Archive,
    /// No view of its own: the reader yields the bytes inside, from [`Reader::decompress`].
    Compression,
}

/// How sure a reader is that a file is its own. Stronger claims are tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    No,
    /// Worth a try. If the read finds damage, the file was something else and nothing is reported.
    Possible,
    /// If the read finds damage, that is reported, and the next reader still gets its turn.
    Likely,
    /// A signature proves it. If the read fails, the file has no view.
    Certain,
}

/// A file beside the one being read.
#[derive(Clone, Debug)]
pub enum Companion {
    Present(Vec<u8>),
    Absent,
    /// It could not be had, for this reason.
    Unavailable(String),
}

/// The file or archive member that a reader is given.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Source<'a> {
    /// A hint between formats that the content allows alike; never proof.
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// The bytes decoded, without a byte-order mark, if they are text.
    pub text: Option<&'a str>,
    /// For a reader that refines another format, that format's view.
    pub base: Option<&'a Value>,
    /// The version of the view that is wanted. A task names the one that it was written for.
    pub version: u32,
    /// The file whose name is this one's and the given suffix.
    pub companion: &'a dyn Fn(&str) -> Companion,
}

impl<'a> Source<'a> {
    #[doc(hidden)]
    pub fn new(name: &'a str, bytes: &'a [u8], companion: &'a dyn Fn(&str) -> Companion) -> Self {
        Self { name, bytes, text: None, base: None, version: 1, companion }
    }

    /// The text, or the error that a text format gives for other bytes.
    pub fn require_text(&self) -> Result<&'a str, ViewError> {
        self.text.ok_or_else(|| ViewError::damaged("the file is not text"))
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        crate::paths::extension(self.name).is_some_and(|own| extensions.iter().any(|e| own.eq_ignore_ascii_case(e)))
    }
}

/// Why a file has no view.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    #[error("damaged: {0}")]
    Damaged(String),
    #[error("too large: {0}")]
    TooLarge(String),
    #[error("not retained: {0}")]
    NotRetained(String),
    #[error("missing: {0}")]
    Missing(String),
    #[error("altered: {0}")]
    Altered(String),
    /// The bytes may be sound, but something about the file is in the way, such as a permission or a password.
    #[error("unreadable: {0}")]
    Unreadable(String),
    /// The machine or a reader failed, and the file is not to blame.
    #[error("unreadable: {0}")]
    Fault(String),
}

impl ViewError {
    pub fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Damaged(_))
    }

    /// Whether the cause lies in the file as it was left, and not in the machine or in a capture's gaps.
    pub fn is_the_files_own(&self) -> bool {
        matches!(self, Self::Damaged(_) | Self::TooLarge(_) | Self::Unreadable(_))
    }

    /// The inverse of `to_string`, for the errors that a view holds as text. Their first words are part of the format.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Self {
        let (kind, cause) = text.split_once(": ").unwrap_or(("", text));
        let kinds = [Self::Damaged, Self::TooLarge, Self::NotRetained, Self::Missing, Self::Altered];
        let is_it = |make: &fn(String) -> Self| make(String::new()).to_string().strip_suffix(": ") == Some(kind);
        kinds.into_iter().find(is_it).unwrap_or(Self::Unreadable)(cause.to_owned())
    }
}

impl Serialize for ViewError {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// Gives the replacement for a string, or `None` to keep it.
pub type Edit<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The new content of a file whose strings were rewritten.
#[derive(Debug)]
pub enum Rewritten {
    Unchanged,
    /// The driver encodes it as the original was, byte-order mark included.
    Text(String),
    Bytes(Vec<u8>),
}

/// What a reader may ask of the driver that runs it.
pub trait Driver {
    /// Counts about `bytes` of memory against this file's budget. A reader whose view can be far larger than its
    /// input calls this as it goes.
    fn charge(&mut self, bytes: usize) -> Result<(), ViewError>;

    /// Reads packed content to its end, within the limits on expansion.
    fn unpack(&mut self, content: &mut dyn std::io::Read) -> Result<Vec<u8>, ViewError>;

    /// Detects and reads a member of a container.
    fn read_member(&mut self, name: &str, bytes: &[u8]) -> crate::reading::Reading;

    /// Rewrites the strings of a member; `None` if nothing changed.
    fn rewrite_member(&mut self, name: &str, bytes: &[u8], edit: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError>;
}

/// One file format. A reader knows no application and calls no other reader.
pub trait Reader: Sync {
    fn descriptor(&self) -> Descriptor;

    /// A quick look at the content. It runs on every file, so it must not parse.
    fn detect(&self, source: &Source<'_>) -> Claim;

    /// The whole view, never cut.
    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError>;

    /// Passes the file's strings through `edit` and keeps its syntax. By default the whole text is one string, which
    /// suits any text format without escapes; other bytes stay as they are.
    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _driver: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        Ok(source.text.and_then(edit).map_or(Rewritten::Unchanged, Rewritten::Text))
    }

    /// What the format says of its fields and lists, so that a draft need not guess.
    fn natures(&self) -> Natures {
        Natures::UNKNOWN
    }

    /// What people wrote in the file that its view has no place for, such as comments. It is guarded as it stands.
    fn residue(&self, _source: &Source<'_>) -> Vec<String> {
        Vec::new()
    }

    /// The texts that the file holds packed or encoded and that its view does not show, such as a picture's compressed
    /// comments. An export searches them for secrets.
    fn packed_texts(&self, _source: &Source<'_>, _driver: &mut dyn Driver) -> Result<Vec<Vec<u8>>, ViewError> {
        Ok(Vec::new())
    }

    /// For separated values only: the character between two cells.
    #[doc(hidden)]
    fn separator(&self, _source: &Source<'_>) -> Option<char> {
        None
    }

    /// For [`Shape::Compression`] only: the bytes inside.
    fn decompress(&self, _source: &Source<'_>, _driver: &mut dyn Driver) -> Result<Vec<u8>, ViewError> {
        Err(ViewError::Unreadable(format!("{} is not a compression", self.descriptor().name)))
    }
}

#[doc(hidden)]
pub struct Registration(pub &'static dyn Reader);

inventory::collect!(Registration);

/// Adds a reader to the registry of whatever program links this code.
#[macro_export]
macro_rules! register_reader {
    ($reader:expr) => {
        $crate::inventory::submit! { $crate::reader::Registration(&$reader) }
    };
}

/// Every registered reader, by rank and then name, since the order of linking is arbitrary.
pub fn readers() -> &'static [&'static dyn Reader] {
    static SORTED: LazyLock<Vec<&'static dyn Reader>> = LazyLock::new(|| {
        let mut all: Vec<_> = inventory::iter::<Registration>.into_iter().map(|entry| entry.0).collect();
        all.sort_by_key(|reader| (reader.descriptor().rank, reader.descriptor().name));
        all
    });
    &SORTED
}

#[doc(hidden)]
pub fn reader_named(name: &str) -> Option<&'static dyn Reader> {
    readers().iter().copied().find(|reader| reader.descriptor().name == name)
}
