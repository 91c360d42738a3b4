//! How a text file is stored. A view is the same for every form, and yet the form can be what a task is about.

use schemars::JsonSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub enum LineEnding {
    Lf,
    Crlf,
    Cr,
    Mixed,
}

impl LineEnding {
    pub const ALL: [Self; 4] = [Self::Lf, Self::Crlf, Self::Cr, Self::Mixed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lf => "lf",
            Self::Crlf => "crlf",
            Self::Cr => "cr",
            Self::Mixed => "mixed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// As the Encoding Standard names it. Which legacy encoding a file has is a guess, so those are all [`LEGACY`].
    pub encoding: &'static str,
    pub byte_order_mark: bool,
    /// `None` for a text of one unended line.
    pub line_ending: Option<LineEnding>,
    /// Whether any line ends in a space or a tab.
    pub trailing_spaces: bool,
    pub separator: Option<char>,
}

pub const UTF_8: &str = "UTF-8";
pub const LEGACY: &str = "legacy";
pub const ENCODINGS: [&str; 4] = [UTF_8, "UTF-16LE", "UTF-16BE", LEGACY];
