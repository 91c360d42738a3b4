//! The difference between two office documents, in the words of a draft.

use super::{Change, Item, Kind, Sort};
use crate::office::changes;
use crate::office::words::{Line, lines};
use crate::value::Value;

pub fn diff(before: &Value, after: &Value) -> Change {
    let mut all = Change::new(Kind::Values, None);
    for Line { is_order, place, pointer, before, after, .. } in lines(changes(before, after).iter()) {
        let sort = match (&before, &after) {
            _ if is_order => Sort::Moved,
            (None, _) => Sort::Added,
            (_, None) => Sort::Removed,
            _ => Sort::Changed,
        };
        all.record(sort, || Item { pointer, key: Some(place), before, after, ..Item::default() });
    }
    all
}
