//! What changed between two readings of a file.

mod flat;
mod office;
mod speller;
mod values;

use crate::office::document_of;
use crate::reader::Shape;
use crate::reading::{DOCUMENT, Reading, Room};
use crate::value::Value;
use serde::Serialize;

/// How many of each sort of difference are listed. All are counted.
pub const LISTED: usize = 100;
/// A listed value is cut after this many nodes.
const LISTED_NODES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Created,
    Deleted,
    Format,
    Content,
    Unreadable,
    Lines,
    Values,
    Keys,
    Rows,
}

/// One thing added, removed, changed or moved.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Item {
    /// Where it is: in the earlier view if it was removed, otherwise in the later one.
    pub pointer: String,
    /// Where it was in the earlier view, if that is spelled differently.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_pointer: Option<String>,
    /// `group/key` for a key, the table and primary key for a row, and in an office document its place in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The names of a row's values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub moved: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    pub added: Vec<Item>,
    pub removed: Vec<Item>,
    pub changed: Vec<Item>,
    pub moved: Vec<Item>,
    pub counts: Counts,
    /// What the lists cannot say: a change of format, or a part that could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Added,
    Removed,
    Changed,
    Moved,
}

impl Change {
    fn new(kind: Kind, note: Option<String>) -> Self {
        Self { kind, added: vec![], removed: vec![], changed: vec![], moved: vec![], counts: Counts::default(), note }
    }

    /// Counts a difference, and builds its item only if there is room to list it.
    fn record(&mut self, sort: Sort, item: impl FnOnce() -> Item) {
        let (list, count) = match sort {
            Sort::Added => (&mut self.added, &mut self.counts.added),
            Sort::Removed => (&mut self.removed, &mut self.counts.removed),
            Sort::Changed => (&mut self.changed, &mut self.counts.changed),
            Sort::Moved => (&mut self.moved, &mut self.counts.moved),
        };
        *count += 1;
        if list.len() < LISTED {
            let mut item = item();
            item.before_pointer.take_if(|before| *before == item.pointer);
            for value in [&mut item.before, &mut item.after].into_iter().flatten() {
                let mut room = Room::new(LISTED_NODES);
                *value = room.take(value);
                item.truncated |= room.ran_out;
            }
            list.push(item);
        }
    }

    fn is_empty(&self) -> bool {
        let Counts { added, removed, changed, moved } = self.counts;
        added + removed + changed + moved == 0
    }
}

/// The change from `before` to `after`, where `None` is an absent file. `None` if they say the same.
pub fn between(before: Option<&Reading>, after: Option<&Reading>) -> Option<Change> {
    let (before, after) = match (before, after) {
        (None, None) => return None,
        (None, Some(_)) => return Some(Change::new(Kind::Created, None)),
        (Some(_), None) => return Some(Change::new(Kind::Deleted, None)),
        (Some(before), Some(after)) => (before, after),
    };
    if let Some((side, unread)) = [("later", after), ("earlier", before)].into_iter().find(|(_, r)| !r.is_read()) {
        let note = unread.view_error.as_ref().map(|error| format!("the {side} version is {error}"));
        return Some(Change::new(Kind::Unreadable, note));
    }
    if before.format != after.format {
        let mut note = format!("from {} to {}", before.format.unwrap_or("?"), after.format.unwrap_or("?"));
        note.extend(after.view_error.as_ref().map(|error| format!(" ({error})")));
        return Some(Change::new(Kind::Format, Some(note)));
    }
    let (Some(old), Some(new)) = (&before.view, &after.view) else {
        return (before.digest != after.digest).then(|| Change::new(Kind::Content, None));
    };
    let mut note = None;
    if before.document().is_some() && after.document().is_some() {
        let change = match document_of(before).zip(document_of(after)) {
            Some((before, after)) => office::diff(before, after),
            None => values::diff(old, new, Some(DOCUMENT), false),
        };
        if !change.is_empty() {
            return Some(change);
        }
        note = Some("the document's content is the same; these are differences in how it is stored".to_owned());
    }
    let mut change = match after.shape() {
        Some(Shape::Lines) => flat::lines(old, new),
        Some(Shape::Keys) => flat::keys(old, new),
        Some(Shape::Tables) => flat::rows(old, new),
        shape => values::diff(old, new, None, shape == Some(Shape::Archive)),
    };
    let incomplete = change.note.is_some();
    change.note = change.note.or(note);
    (!change.is_empty() || incomplete && old != new).then_some(change)
}
