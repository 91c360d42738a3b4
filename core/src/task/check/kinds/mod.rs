//! The kinds of check, each with its own fields. The doc comments are those of the JSON Schema.

mod documents;
mod episode;
mod files;
mod tables;
mod values;

pub use super::AnyOf;
pub use crate::task::target::{ANY_FOLDERS, FolderPath, HomePath};
pub use documents::*;
pub use episode::*;
pub use files::*;
pub use tables::*;
pub use values::*;

use crate::pointer::Pointer;
use crate::stored::{Pairs, Problem, Record};
use crate::value::Value;
use schemars::JsonSchema;

/// What the parser must know of a kind before it reads one.
pub(in crate::task) struct KindName {
    pub name: &'static str,
    /// The first task format that has it.
    pub since: u32,
    pub keys: fn() -> Vec<&'static str>,
    pub read: fn(&Value) -> Result<Kind, Problem>,
}

macro_rules! kinds {
    ($($(#[$about:meta])* $since:literal $name:literal $variant:ident $(($fields:ty))?,)*) => {
        #[derive(Clone, Debug, JsonSchema)]
        #[schemars(tag = "kind")]
        pub enum Kind {
            $($(#[$about])* #[schemars(rename = $name)] $variant $(($fields))?,)*
        }

        pub(in crate::task) const KINDS: &[KindName] = &[$(KindName {
            name: $name,
            since: $since,
            keys: || [Vec::new() $(, <$fields as Record>::keys())?].concat(),
            read: |_object| Ok(Kind::$variant $((<$fields as Record>::read_fields(_object)?))?),
        },)*];

        impl Kind {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }

            pub(in crate::task) fn fields(&self) -> Pairs {
                $($(if let Self::$variant(own) = self {
                    return <$fields as Record>::fields(own);
                })?)*
                Vec::new()
            }
        }
    };
}

kinds! {
    /// The file exists.
    1 "file_present" FilePresent,
    /// There is no such file.
    1 "file_absent" FileAbsent,
    /// Each is a whole line of the file.
    1 "lines_present" LinesPresent(Lines),
    /// None is a whole line of the file.
    1 "lines_absent" LinesAbsent(Lines),
    /// So many lines match.
    1 "line_count" LineCount(LineCount),
    /// The pointer names this value.
    1 "value_equals" ValueEquals(ValueEquals),
    /// The pointer names nothing.
    1 "value_absent" ValueAbsent(ValueAbsent),
    /// The text at the pointer is this one.
    1 "text_equals" TextEquals(TextAt),
    /// The text at the pointer holds this one.
    1 "text_contains" TextContains(TextAt),
    /// The whole text at the pointer fits the pattern.
    2 "text_matches" TextMatches(TextMatches),
    /// So many members of the array match.
    1 "member_count" MemberCount(MemberCount),
    /// Some row has these values.
    1 "row_present" RowPresent(RowWith),
    /// No row has these values.
    1 "row_absent" RowAbsent(RowWith),
    /// So many rows have these values.
    1 "row_count" RowCount(RowCount),
    /// The dconf key has this GVariant text.
    1 "dconf_equals" DconfEquals(DconfEquals),
    /// The dconf key is not set.
    1 "dconf_absent" DconfAbsent(DconfAbsent),
    /// The outline has so many such records.
    1 "record_count" RecordCount(RecordCount),
    /// The outline is the expected one. It is a guard.
    1 "unchanged" Unchanged(Outline),
    /// The outline is the expected one. It is a goal.
    2 "content_equals" ContentEquals(Outline),
    /// The text is stored in this way.
    2 "stored_as" StoredAs(StoredAs),
    /// The file has the very bytes of an asset.
    2 "same_as" SameAs(SameAs),
    /// The table has its rows, and no others. It is a guard.
    2 "rows_kept" RowsKept(RowsKept),
    /// Rows have come and gone.
    2 "rows_changed" RowsChanged(RowsChanged),
    /// Those of these rows that are there stand in this order.
    2 "rows_ordered" RowsOrdered(RowsOrdered),
    /// Each row has its value in this column.
    2 "column_values" ColumnValues(ColumnValues),
    /// The columns stand in this order, and some are gone.
    2 "columns" Columns(Columns),
    /// These changes of a demonstration have been made to an office document.
    2 "document_changed" DocumentChanged(DocumentChanged),
    /// An office document has no change but those of a demonstration. It is a guard.
    2 "document_kept" DocumentKept(DocumentKept),
    /// The folder exists.
    2 "folder_present" FolderPresent,
    /// There is no such folder.
    2 "folder_absent" FolderAbsent,
    /// The files are in the folder, with this content.
    2 "files_present" FilesPresent(FilesPresent),
    /// The files have left the folder, and are at their new places with the same content.
    2 "files_moved" FilesMoved(FilesMoved),
    /// The files are gone from the folder.
    2 "files_deleted" FilesDeleted(FilesDeleted),
    /// The files still have their content. It is a guard.
    2 "files_intact" FilesIntact(FilesIntact),
    /// The agent finished with this answer.
    2 "answer_is" AnswerIs(AnswerIs),
    /// The agent finished by saying that the task cannot be done.
    2 "infeasible" Infeasible,
    /// A window with such a title is open.
    2 "window_open" WindowOpen(WindowOpen),
    /// The clipboard holds this text.
    2 "clipboard_is" ClipboardIs(ClipboardIs),
    /// A widget on the screen has this text or state.
    2 "widget_is" WidgetIs(WidgetIs),
    /// A browser has a tab with this address.
    2 "page_open" PageOpen(PageOpen),
    /// One of the checks passes.
    2 "any_of" AnyOf(AnyOf),
}

impl Kind {
    pub fn pointer(&self) -> Option<&Pointer> {
        match self {
            Self::ValueEquals(ValueEquals { pointer, .. })
            | Self::ValueAbsent(ValueAbsent { pointer })
            | Self::TextEquals(TextAt { pointer, .. })
            | Self::TextContains(TextAt { pointer, .. })
            | Self::TextMatches(TextMatches { pointer, .. })
            | Self::MemberCount(MemberCount { pointer, .. }) => Some(pointer),
            _ => None,
        }
    }

    /// For a check on an office document, its asset and the changes that it asks for.
    pub fn document_edit(&self) -> Option<(&str, &[String])> {
        match self {
            Self::DocumentChanged(own) => Some((&own.asset, &own.changes)),
            Self::DocumentKept(own) => Some((&own.asset, &[])),
            _ => None,
        }
    }

    /// The record of the episode that it reads, if it reads no file of the home.
    pub fn episode_file(&self) -> Option<&'static str> {
        match self {
            Self::AnswerIs(_) | Self::Infeasible => Some(crate::episode::FINISH_FILE),
            Self::WindowOpen(_) | Self::ClipboardIs(_) | Self::WidgetIs(_) | Self::PageOpen(_) => {
                Some(crate::episode::LIVE_FILE)
            }
            Self::AnyOf(own) if own.checks.iter().all(|check| check.kind.episode_file().is_some()) => {
                own.checks.first()?.kind.episode_file()
            }
            _ => None,
        }
    }

    /// Whether its target is a folder.
    pub(in crate::task) fn is_about_a_folder(&self) -> bool {
        matches!(
            self,
            Self::FolderPresent
                | Self::FolderAbsent
                | Self::FilesPresent(_)
                | Self::FilesMoved(_)
                | Self::FilesDeleted(_)
                | Self::FilesIntact(_)
        )
    }

    /// What no single field's type can say.
    pub(in crate::task) fn validate(&self) -> Result<(), Problem> {
        let refuse = |field: &str, problem: &str| Err(Problem::new(field, problem));
        let is_whole_file = self.pointer().is_some_and(|pointer| pointer.segments().is_empty());
        match self {
            Self::MemberCount(_) => Ok(()),
            _ if is_whole_file => refuse("pointer", "is empty, which names the whole file; name a value in it"),
            Self::LinesPresent(own) | Self::LinesAbsent(own) if own.lines.is_empty() => {
                refuse("lines", "must be a list of one string or more, none with a line break")
            }
            Self::ValueEquals(ValueEquals { value, tolerance: Some(_), .. }) if !matches!(value, Value::Number(_)) => {
                refuse("value", "must be a number, as there is a tolerance")
            }
            Self::TextContains(own)
                if (if own.normalize_whitespace { own.value.trim() } else { &own.value }).is_empty() =>
            {
                refuse("value", "is empty, and every text contains that")
            }
            Self::StoredAs(own) if own.fields().is_empty() => {
                refuse("line_ending", "or another must be given, or any text would pass")
            }
            Self::Columns(own) if own.order.len() < 2 && own.absent.is_empty() => {
                refuse("order", "needs two columns, or \"absent\" one, or any table would pass")
            }
            Self::RowsChanged(own) if own.present.0.is_empty() && own.absent.0.is_empty() => {
                refuse("present", "or \"absent\" must be given, or any table would pass")
            }
            Self::DocumentChanged(own) if own.changes.is_empty() => {
                refuse("changes", "must be a list of one id or more")
            }
            Self::AnswerIs(own) if !own.is_sound() => refuse(
                "value",
                "and each alternative must be a number, a text with a letter or a digit, or a list of them",
            ),
            Self::WidgetIs(own) if own.text.is_none() && own.on.is_none() => {
                refuse("text", "or \"on\" must be given, or any such widget would pass")
            }
            Self::AnyOf(own) if own.checks.is_empty() => refuse("checks", "must be a list of one check or more"),
            _ => Ok(()),
        }
    }
}
