//! Decides one check. An absent file has no lines, values or rows, and a missing value matches nothing.

mod answers;
mod documents;
mod episode;
mod files;
mod subject;
mod tables;
mod values;

pub use documents::judge_document;
pub use episode::{of_finish, of_live};
pub use files::{of_folder, same_as};
pub use subject::Subject;

use super::found::{Found, Judgement};
use super::kinds::{Count, Kind, RowCount, RowWith};
use crate::outline::first_difference;
use crate::reader::ViewError;
use crate::table::TableName;

fn table_of(kind: &Kind) -> Option<&TableName> {
    match kind {
        Kind::RowsKept(own) => Some(&own.table),
        Kind::RowsChanged(own) => Some(&own.table),
        Kind::RowsOrdered(own) => Some(&own.table),
        Kind::ColumnValues(own) => Some(&own.table),
        Kind::Columns(own) => Some(&own.table),
        _ => None,
    }
}

/// Whether the check makes sense of no other format, so that it need not name this one.
pub fn needs_separated_values(kind: &Kind) -> bool {
    match kind {
        Kind::RowPresent(RowWith { table, .. })
        | Kind::RowAbsent(RowWith { table, .. })
        | Kind::RowCount(RowCount { table, .. }) => table.is_none(),
        Kind::StoredAs(own) => own.separator.is_some(),
        _ => table_of(kind).is_some_and(|table| table.sheet.is_none() && table.record.is_none()),
    }
}

impl Subject {
    pub fn judge(&mut self, kind: &Kind) -> Result<Judgement, ViewError> {
        let judgement = match kind {
            Kind::LinesPresent(own) => self.lines(own, true)?,
            Kind::LinesAbsent(own) => self.lines(own, false)?,
            Kind::LineCount(own) => self.line_count(own)?,
            Kind::ValueEquals(own) => self.value_equals(&own.pointer, &own.value, own.tolerance)?,
            Kind::DconfEquals(own) => self.value_equals(&own.key.pointer(), &(*own.value).into(), None)?,
            Kind::ValueAbsent(own) => self.value_absent(&own.pointer)?,
            Kind::DconfAbsent(own) => self.value_absent(&own.key.pointer())?,
            Kind::TextEquals(own) => self.text(own, true)?,
            Kind::TextContains(own) => self.text(own, false)?,
            Kind::TextMatches(own) => self.text_matches(own)?,
            Kind::MemberCount(own) => self.member_count(own)?,
            Kind::RowPresent(own) => self.rows(own.table.as_deref(), Some(&own.r#where), Count::AtLeast(1))?,
            Kind::RowAbsent(own) => self.rows(own.table.as_deref(), Some(&own.r#where), Count::Equals(0))?,
            Kind::RowCount(own) => self.rows(own.table.as_deref(), own.r#where.as_ref(), own.count)?,
            Kind::StoredAs(own) => self.stored_as(own)?,
            Kind::RecordCount(own) => {
                let found = self.outline(own.rules.as_ref())?.map_or(0, |root| own.query().count(root));
                Judgement::of(own.count.holds(found), Found::Count(found, "record"))
            }
            Kind::Unchanged(own) | Kind::ContentEquals(own) => {
                let as_expected =
                    if matches!(kind, Kind::Unchanged(_)) { Found::NoOtherChange } else { Found::AsExpected };
                match self.outline(own.rules.as_ref())? {
                    None => Judgement::of(own.expect.allows(|tolerances| tolerances.optional), Found::NoFile),
                    Some(found) => Judgement::unless(first_difference(&own.expect, found), as_expected),
                }
            }
            _ => match table_of(kind) {
                Some(name) => match self.table(name)? {
                    Some(table) => tables::judge(kind, table),
                    None => {
                        Judgement::of(false, Found::NoTable(name.sheet.clone().unwrap_or_else(|| "of rows".into())))
                    }
                },
                None => Judgement::of(false, Found::NoFile),
            },
        };
        Ok(if self.is_absent() { Judgement { found: Found::NoFile, ..judgement } } else { judgement })
    }
}
