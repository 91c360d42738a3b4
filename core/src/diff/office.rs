//! The difference between two office documents, in the words of a draft.

use super::{Change, Item, Kind, Sort};
use crate::office::{self, ORDER, words::Line};
use crate::value::Value;

pub fn diff(before: &Value, after: &Value) -> Change {
    let mut all = Change::new(Kind::Values, None);
    for change in office::changes(before, after).iter().filter(|change| !change.is_detail()) {
        for Line { place, pointer, before, after } in change.lines() {
            let sort = match (&before, &after) {
                _ if change.aspect == ORDER => Sort::Moved,
                (None, _) => Sort::Added,
                (_, None) => Sort::Removed,
                _ => Sort::Changed,
            };
            all.record(sort, || Item { pointer, key: Some(place), before, after, ..Item::default() });
        }
    }
    all
}
