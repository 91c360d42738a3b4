//! dconf databases, key by key.

use super::splices::mistyped;
use super::{Edited, Way, Wish, spread};
use crate::formats::dconf::each_key;
use gvdb::write::{FileWriter, HashTableBuilder};
use std::collections::{BTreeMap, BTreeSet};
use zvariant::Value;

type Keys = BTreeMap<String, Value<'static>>;

fn keys(bytes: &[u8]) -> Option<Keys> {
    let mut keys = Keys::new();
    let read = each_key(bytes, |key, value| {
        keys.extend(value.and_then(|own| own.try_to_owned().ok()).map(|own| (key.to_owned(), own.into())));
        Ok(())
    });
    read.ok().map(|()| keys)
}

fn altered(value: &Value<'_>) -> Option<Value<'static>> {
    Some(match value {
        Value::Bool(own) => (!own).into(),
        Value::I32(own) => own.wrapping_add(1).into(),
        Value::U32(own) => own.wrapping_add(1).into(),
        Value::F64(own) => (own + 1.0).into(),
        Value::Str(own) => mistyped(own)?.into(),
        _ => return None,
    })
}

pub fn edits(wish: Wish, before: Option<&[u8]>, after: &[u8]) -> Option<Vec<Edited>> {
    let (old, new) = (before.and_then(keys).unwrap_or_default(), keys(after)?);
    let edit = |key: &'_ String| match (wish.way, old.get(key) != new.get(key)) {
        (Way::Undo, true) => Some((key.clone(), "as it was", old.get(key).and_then(|own| own.try_clone().ok()))),
        (Way::Alter, true) | (Way::Harm, false) => Some((key.clone(), "altered", Some(altered(new.get(key)?)?))),
        _ => None,
    };
    let write = |(key, what, value): (String, &str, Option<Value<'_>>)| {
        let mut table = HashTableBuilder::new();
        for (name, value) in new.iter().filter(|own| *own.0 != key).chain(value.iter().map(|value| (&key, value))) {
            table.insert_value(name, value.try_clone().ok()?).ok()?;
        }
        Some(Edited { what: format!("{key} {what}"), bytes: FileWriter::new().write_to_vec_with_table(table).ok()? })
    };
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    Some(spread(names.into_iter().filter_map(edit).collect(), wish.most).into_iter().filter_map(write).collect())
}
