//! The file whose changes are being judged.

use crate::draft::changes::Versions;
use crate::draft::evidence::Evidence;
use crate::draft::rules::Class;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub evidence: &'a Evidence<'a>,
    pub path: &'a str,
    pub class: Class,
    pub versions: &'a Versions,
    /// The signs left no edit in any file, so a word of the prompt may overrule them.
    pub nothing_else: bool,
}

impl Context<'_> {
    /// Whether it is a document in a format that people write in a text editor, where the names of fields are theirs.
    pub fn may_be_handwritten(&self) -> bool {
        let is_compressed = self.versions.latest().is_some_and(|reading| reading.compression.is_some());
        self.class == Class::Document
            && !is_compressed
            && matches!(self.versions.format, "json" | "jsonl" | "yaml" | "toml" | "keyfile")
    }
}
