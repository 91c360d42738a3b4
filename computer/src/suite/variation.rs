//! What may differ between the variants of a task. An author's own is kept in the bundle, as `slots/TASK.json`.

use crate::Bundle;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::files::Files;
use deskcap_readers::files::Folder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FOLDER: &str = "slots";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variation {
    /// Default: those that deskcap finds.
    pub slots: Option<Vec<Slot>>,
    /// Whether the numbers in the seed's tables vary. Default: if the steps write a formula, or copy a number of the seed.
    pub numbers: Option<bool>,
    /// Further wordings of the prompt, each with the same values in it.
    #[serde(default)]
    pub prompts: Vec<String>,
    /// Further sizes of the screen, each as [width, height].
    #[serde(default)]
    pub screens: Vec<[u16; 2]>,
}

/// A text that is replaced wherever it stands: in the prompt, in the steps and in the seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub text: String,
    pub kind: SlotKind,
    /// What takes its place. Default: values of its kind from deskcap's library.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SlotKind {
    /// A person's.
    Name,
    Date,
    Time,
    /// Any number. It keeps its digits and its decimals.
    Amount,
    Email,
    /// The name of a file or a folder. It keeps its extension.
    File,
    Word,
    Phrase,
    /// One of the seed's rows, files or slides. A variant names another, and the seed stays.
    Target,
}

fn file(task: &str) -> String {
    format!("{FOLDER}/{task}.json")
}

impl Variation {
    /// As the author left it, if at all.
    pub fn stored(bundle: &Bundle, task: &str) -> Result<Self> {
        let damaged = |problem: String| {
            Error::new(
                Code::DamagedBundle,
                format!("{} of the bundle is wrong: {problem}", file(task)),
                "Mend it, or remove it.",
            )
        };
        let bytes = Folder::open(&bundle.folder)?.bytes(&file(task)).map_err(|error| damaged(error.to_string()))?;
        bytes.map_or(Ok(Self::default()), |bytes| {
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.to_string()))
        })
    }

    pub fn store(&self, bundle: &Path, task: &str) -> Result<()> {
        let folder = bundle.join(FOLDER);
        // A bundle may be a stranger's, and a link in it must not lead a write elsewhere.
        let unlinked = if folder.is_symlink() { std::fs::remove_file(&folder) } else { Ok(()) };
        unlinked.and_then(|()| std::fs::create_dir_all(folder)).map_err(|error| Error::io("keep the slots", error))?;
        crate::write_json(&bundle.join(file(task)), self)
    }
}
