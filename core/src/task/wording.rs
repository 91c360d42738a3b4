//! What a check wants, in words.

use super::check::Check;
use super::found::{quoted, shown};
use super::kinds::*;
use crate::stored::{Record, Stored};
use crate::text::{counted, list_some};
use crate::value::Value;

fn lines(lead: &str, own: &Lines) -> String {
    format!("{lead} {}", quoted(own.lines.iter().map(|line| &**line)))
}

fn rows(count: Count, table: Option<&str>, filter: Option<&Filter>) -> String {
    let table = table.map(|name| format!(" in {name}")).unwrap_or_default();
    let filter = filter.map(|filter| format!(" with {}", shown(&filter.write()))).unwrap_or_default();
    format!("{}{table}{filter}", count.of("row"))
}

fn files(list: &FileList) -> String {
    match list {
        FileList::Listed(listing) => list_some(listing.0.keys()),
        FileList::Asset(name) => format!("the files of the asset {name}"),
    }
}

impl Kind {
    fn expectation(&self) -> String {
        match self {
            Self::FilePresent => "the file exists".into(),
            Self::FileAbsent => "no such file".into(),
            Self::FolderPresent => "the folder exists".into(),
            Self::FolderAbsent => "no such folder".into(),
            Self::LinesPresent(own) => lines("the lines", own),
            Self::LinesAbsent(own) => lines("none of the lines", own),
            Self::LineCount(LineCount { test, count }) => {
                let (verb, text) = match test {
                    LineTest::Exact(text) => ("reading", &**text),
                    LineTest::Contains(text) => ("containing", &**text),
                    LineTest::Matches(pattern) => ("matching", pattern.as_str()),
                };
                format!("{} {verb} {}", count.of("line"), quoted([text]))
            }
            Self::ValueEquals(ValueEquals { pointer, value, tolerance }) => match tolerance {
                Some(near) => format!("{value} ± {} at {pointer}", near.0),
                None => format!("{} at {pointer}", shown(value)),
            },
            Self::DconfEquals(own) => format!("{} at {}", quoted([&*own.value]), own.key.pointer()),
            Self::ValueAbsent(own) => format!("nothing at {}", own.pointer),
            Self::DconfAbsent(own) => format!("nothing at {}", own.key.pointer()),
            Self::TextEquals(own) => format!("text that is {} at {}", quoted([&*own.value]), own.pointer),
            Self::TextContains(own) => format!("text that contains {} at {}", quoted([&*own.value]), own.pointer),
            Self::TextMatches(own) => {
                format!("text that matches {} at {}", quoted([own.pattern.as_str()]), own.pointer)
            }
            Self::MemberCount(MemberCount { pointer, matching, count }) => {
                format!("{count} {}members at \"{pointer}\"", if matching.is_some() { "matching " } else { "" })
            }
            Self::RowPresent(own) => rows(Count::AtLeast(1), own.table.as_deref(), Some(&own.r#where)),
            Self::RowAbsent(own) => rows(Count::Equals(0), own.table.as_deref(), Some(&own.r#where)),
            Self::RowCount(own) => rows(own.count, own.table.as_deref(), own.r#where.as_ref()),
            Self::RecordCount(own) => format!("{} of {}", own.count, own.query().describe()),
            Self::DocumentChanged(own) => format!("the changes {}", list_some(&own.changes)),
            Self::Unchanged(_) | Self::DocumentKept(_) => "everything else as it was".into(),
            Self::ContentEquals(_) => "the content of the demonstration".into(),
            Self::StoredAs(own) => format!("text that is stored as {}", Value::object(own.fields())),
            Self::SameAs(own) => format!("the very bytes of the asset {}", &*own.asset),
            Self::RowsKept(_) => "every other row as it was".into(),
            Self::RowsChanged(own) => {
                format!("{} there, and {} gone", counted(own.present.0.len(), "row"), own.absent.0.len())
            }
            Self::RowsOrdered(own) => format!("{} in the order of the demonstration", counted(own.rows.0.len(), "row")),
            Self::ColumnValues(own) => {
                format!("the values of the column {} in {}", own.column, counted(own.values.0.len(), "row"))
            }
            Self::Columns(own) if own.order.len() < 2 => format!("no column {}", list_some(&own.absent)),
            Self::Columns(own) => format!("the columns in the order {}", list_some(&own.order)),
            Self::FilesPresent(own) => format!("{}, with the right content", files(&own.files)),
            Self::FilesMoved(own) => {
                let to = own.to.iter().map(|to| format!("moved to {}", &**to));
                let names = list_some(own.renamed.values().map(|name| &**name));
                let renamed = (!names.is_empty()).then(|| format!("renamed to {names}"));
                format!("{} {}", files(&own.files), to.chain(renamed).collect::<Vec<_>>().join(" and "))
            }
            Self::FilesDeleted(own) => {
                let how =
                    own.trashed.map_or("gone", |trashed| if trashed { "in the Trash" } else { "deleted for good" });
                format!("{} {how}", files(&own.files))
            }
            Self::FilesIntact(_) => "every other file as it was".into(),
            Self::AnswerIs(own) => {
                let all: Vec<String> = [&own.value].into_iter().chain(&own.alternatives).map(shown).collect();
                let near = own.tolerance.map(|near| format!(" ± {}", near.0)).unwrap_or_default();
                format!("the answer {}{near}", all.join(" or "))
            }
            Self::Infeasible => "that the agent says it cannot be done".into(),
            Self::WindowOpen(own) => {
                format!("{} window with {} in its title", if own.absent { "no" } else { "a" }, quoted([&*own.title]))
            }
            Self::ClipboardIs(own) => format!("{} on the clipboard", quoted([&*own.text])),
            Self::WidgetIs(own) => {
                let name = own.name.iter().map(|name| format!(" called {}", quoted([&**name])));
                let text = own.text.iter().map(|text| format!(" that reads {}", quoted([&**text])));
                let state = own.on.map(|on| format!(" that is {}", if on { "on" } else { "off" }));
                format!("a {} widget{}", &*own.widget, name.chain(text).chain(state).collect::<String>())
            }
            Self::PageOpen(own) => {
                let (article, place) =
                    (if own.absent { "no" } else { "a" }, if own.in_front { " in front" } else { "" });
                format!("{article} tab{place} with the address {}", &*own.address)
            }
            Self::AnyOf(own) => own.checks.iter().take(8).map(Check::expectation).collect::<Vec<_>>().join("; or "),
        }
    }

    /// Whether its fields are digests or an outline, which tell a person nothing.
    pub fn is_opaque(&self) -> bool {
        matches!(
            self,
            Self::ContentEquals(_)
                | Self::DocumentChanged(_)
                | Self::SameAs(_)
                | Self::RowsKept(_)
                | Self::RowsChanged(_)
                | Self::RowsOrdered(_)
                | Self::ColumnValues(_)
                | Self::FilesPresent(_)
                | Self::FilesMoved(_)
                | Self::FilesDeleted(_)
        )
    }
}

impl Check {
    /// What it wants, in words.
    pub fn expectation(&self) -> String {
        self.description
            .clone()
            .filter(|_| self.kind.is_opaque() && !self.is_guard())
            .unwrap_or_else(|| self.kind.expectation())
    }
}
