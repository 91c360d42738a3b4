//! The fields of the checks on whole files and on sets of them.

use crate::paths;
use crate::stored::{Filled, Flaw, Stored, records, texts};
use crate::task::target::{FolderPath, HomePath};
use crate::text::sha256;
use crate::value::Value;
use schemars::JsonSchema;
use std::collections::BTreeMap;

/// No attempt sees a digest, so none can aim at one.
const SHORTEST_DIGEST: usize = 16;

texts! {
    /// The SHA-256 of a file, or 16 digits or more from its start.
    pub struct FileDigest(#[schemars(pattern("^[0-9a-f]{16,64}$"))] String):
        "16 to 64 lowercase hexadecimal digits of a SHA-256",
        |text| (SHORTEST_DIGEST..=64).contains(&text.len()) && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
}

impl FileDigest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(sha256(bytes)[..SHORTEST_DIGEST].to_owned())
    }

    pub fn is_of(&self, bytes: &[u8]) -> bool {
        self.fits(&sha256(bytes))
    }

    /// Whether it is the start of this whole SHA-256.
    pub fn fits(&self, whole: &str) -> bool {
        whole.starts_with(&self.0)
    }
}

/// Files by their paths from a folder, each with the digest of its content.
#[derive(Clone, Debug, Default, JsonSchema)]
pub struct Listing(pub BTreeMap<String, FileDigest>);

impl Stored for Listing {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let files: BTreeMap<String, FileDigest> = Stored::read(value)?;
        match files.keys().find(|name| !paths::is_plain_relative(name)) {
            Some(name) => Err(Flaw::Invalid(format!("{name:?} is not a path from the folder"))),
            None if files.is_empty() => Err(Flaw::Not("an object with one file or more".into())),
            None => Ok(Self(files)),
        }
    }

    fn write(&self) -> Value {
        self.0.write()
    }
}

/// Some files, or the name of the asset that lists them.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum FileList {
    Asset(String),
    Listed(Listing),
}

impl Stored for FileList {
    fn read(value: &Value) -> Result<Self, Flaw> {
        value.as_str().map_or_else(|| Listing::read(value).map(Self::Listed), |name| Ok(Self::Asset(name.to_owned())))
    }

    fn write(&self) -> Value {
        match self {
            Self::Asset(name) => name.write(),
            Self::Listed(files) => files.write(),
        }
    }
}

records! {
    pub struct SameAs {
        pub asset: Filled,
    }

    pub struct FilesPresent {
        pub files: FileList,
    }

    pub struct FilesMoved {
        pub files: FileList,
        /// The folder that they are moved to. Without one, they stay in theirs.
        pub to: Option<FolderPath>,
        /// The new name of each file that gets one.
        #[schemars(default)]
        pub renamed: BTreeMap<String, HomePath>,
    }

    pub struct FilesDeleted {
        pub files: FileList,
        /// Whether their content must be in the Trash, or must not be. Without it, either will do.
        pub trashed: Option<bool>,
    }

    /// Files of one folder that must keep their content, there or at the place that the task moves them to.
    #[schemars(deny_unknown_fields)]
    pub struct KeptFiles {
        pub folder: FolderPath,
        pub files: FileList,
        /// The folder that they may be moved to.
        pub to: Option<FolderPath>,
        /// The name that each may get.
        #[schemars(default)]
        pub renamed: BTreeMap<String, HomePath>,
        /// They may also be absent.
        #[schemars(default)]
        pub optional: bool,
    }

    pub struct FilesIntact {
        #[schemars(default)]
        pub sets: Vec<KeptFiles>,
        /// Folders in which no other file may be, unless it is hidden.
        #[schemars(default)]
        pub nothing_else_in: Vec<FolderPath>,
        /// The other files that may be there all the same, by their paths from the home. A name may have a `*`.
        #[schemars(default)]
        pub others: Vec<String>,
        /// If it is given, the only visible folders that may be in `nothing_else_in`, by their paths from the home.
        pub only_folders: Option<Vec<String>>,
        /// Folders that must still be there, though they hold no file.
        #[schemars(default)]
        pub kept_folders: Vec<FolderPath>,
    }
}

/// Where a file of `folder` goes.
pub fn destination(folder: &str, to: Option<&FolderPath>, renamed: &BTreeMap<String, HomePath>, name: &str) -> String {
    paths::join(to.map_or(folder, FolderPath::path), renamed.get(name).map_or(name, |new| new))
}
