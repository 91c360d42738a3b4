//! A file that checks are run on, with the last outline, table and comparison that were made of it.

use super::tables::Digested;
use crate::outline::{Node, Rules};
use crate::reader::{Shape, ViewError};
use crate::reading::Reading;
use crate::table::{Table, TableName};
use crate::task::kinds::Kind;
use crate::value::Value;

pub struct Subject {
    pub(super) reading: Option<Reading>,
    /// The task's format.
    pub(super) version: u32,
    outline: Option<(Rules, Node)>,
    table: Option<(TableName, Option<Digested>)>,
    /// With the name of the asset that the document was held against.
    pub(super) comparison: Option<(String, crate::office::Outcome)>,
}

/// Why a table or an archive's entry has no view.
pub(super) fn part_error(part: &Value) -> Option<ViewError> {
    let is_entry = part.get("sha256").is_some() && part.field("view").is_null();
    let message = if is_entry { part.field("view_error") } else { part.field("error") }.as_str()?;
    Some(match ViewError::parse(message) {
        damage @ ViewError::Damaged(_) => damage,
        _ => ViewError::Unreadable(format!("a part of it is {message}")),
    })
}

/// What kept format 1 from making an outline. From format 2 on, such a part is in the outline as the error or the
/// checksum that stands for it, and so must be as it was.
fn obstacle(shape: Option<Shape>, view: &Value) -> Option<ViewError> {
    // An entry that could not be unpacked, as an encrypted one cannot, is as it was if it is still there.
    let is_locked = |entry: &Value| {
        let error = entry.field("view_error").as_str().map(ViewError::parse);
        entry.field("sha256").is_null() && matches!(error, Some(ViewError::Unreadable(_)))
    };
    match shape? {
        Shape::Tables => view.field("tables").members().find_map(|(_, table)| part_error(table)),
        Shape::Archive => {
            let entries = view.field("entries").items().iter().filter(|entry| !is_locked(entry));
            entries.filter_map(part_error).find(|error| !error.is_damage())
        }
        _ => None,
    }
}

impl Subject {
    pub fn new(reading: Option<Reading>, version: u32) -> Self {
        Self { reading, version, outline: None, table: None, comparison: None }
    }

    pub fn is_absent(&self) -> bool {
        self.reading.is_none()
    }

    /// Whether a pointer asks for the lines of a file that was only ever text to tools with fewer formats.
    pub fn is_asked_as_text(&self, kind: &Kind) -> bool {
        let Some(pointer) = kind.pointer() else { return false };
        let is_keys_or_tree =
            self.reading.as_ref().is_some_and(|reading| matches!(reading.format, Some("keyfile" | "xml")));
        is_keys_or_tree && pointer.segments().first().is_some_and(|first| first == "lines" || first == "line_count")
    }

    /// The view; null for an absent file. A file that fell back to text is damaged for all but line checks.
    pub(super) fn view(&self) -> Result<&Value, ViewError> {
        match &self.reading {
            None => Ok(&Value::Null),
            Some(Reading { view_error: Some(error), .. }) => Err(error.clone()),
            Some(Reading { view, .. }) => {
                view.as_ref().ok_or_else(|| ViewError::damaged("it is binary, and has no view"))
            }
        }
    }

    pub(super) fn outline(&mut self, rules: Option<&Rules>) -> Result<Option<&Node>, ViewError> {
        let Some(reading) = &self.reading else { return Ok(None) };
        if reading.digest.is_none() {
            let view = self.view()?;
            (self.version < 2).then(|| obstacle(reading.shape(), view)).flatten().map_or(Ok(()), Err)?;
        }
        let plain = Rules::default();
        let rules = rules.unwrap_or(&plain);
        if self.outline.as_ref().is_none_or(|(used, _)| used != rules) {
            self.outline = Some((rules.clone(), rules.outline(reading)));
        }
        Ok(self.outline.as_ref().map(|(_, outline)| outline))
    }

    pub(super) fn table(&mut self, name: &TableName) -> Result<Option<&mut Digested>, ViewError> {
        if self.table.as_ref().is_none_or(|(used, _)| used != name) {
            let view = self.view()?.clone();
            let table = match &name.record {
                Some(record) => {
                    let outline = self.outline(name.rules.as_ref())?;
                    outline.map(|root| Table::of_records(root, name.parent.as_deref(), record))
                }
                None => Table::of_view(name, &view),
            };
            self.table = Some((name.clone(), table.map(Digested::new)));
        }
        Ok(self.table.as_mut().and_then(|(_, table)| table.as_mut()))
    }
}
