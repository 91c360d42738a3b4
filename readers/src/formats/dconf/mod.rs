//! dconf databases: a GVDB hash table of GVariant values.

mod spelling;

use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;
use gvdb::write::{FileWriter, HashTableBuilder};
use std::collections::{BTreeMap, BTreeSet};
use zvariant::Value as Variant;

const LARGEST_DATABASE: usize = 16 << 20;
const LONGEST_KEY: usize = 4_096;
/// A decoded value takes up to this many bytes for each stored one.
const COST_PER_BYTE: usize = 80;

struct Dconf;
deskcap_core::register_reader!(Dconf);

fn damaged(cause: impl std::fmt::Display) -> ViewError {
    ViewError::Damaged(format!("not a sound dconf database: {cause}"))
}

/// The group of a key, as `dconf dump` spells it, and its name.
fn split(key: &str) -> (&str, &str) {
    key.trim_start_matches('/').rsplit_once('/').unwrap_or(("/", key.trim_start_matches('/')))
}

/// Shows `visit` each key in order, with its value if that can be decoded.
pub(crate) fn each_key(
    bytes: &[u8],
    mut visit: impl FnMut(&str, Option<Variant<'_>>) -> Result<(), ViewError>,
) -> Result<(), ViewError> {
    if bytes.len() > LARGEST_DATABASE {
        return Err(crate::limits::exceeded("the database is", LARGEST_DATABASE));
    }
    let file = gvdb::read::File::from_bytes(bytes.into()).map_err(damaged)?;
    let table = file.hash_table().map_err(damaged)?;
    // Every key is checked before any lookup, since a lookup follows parents by recursion.
    let mut keys = BTreeSet::new();
    for key in table.keys() {
        let key = key.map_err(damaged)?;
        if key.len() > LONGEST_KEY || !keys.insert(key) {
            return Err(damaged("a key is repeated or endless"));
        }
    }
    keys.iter().filter(|key| !key.ends_with('/')).try_for_each(|key| visit(key, table.get_value(key).ok()))
}

/// A database of the groups that `keep` accepts, with its strings edited; `None` if no key is left.
pub fn select_groups(bytes: &[u8], keep: &dyn Fn(&str) -> bool, edit: Edit<'_>) -> Result<Option<Vec<u8>>, ViewError> {
    let mut table = HashTableBuilder::new();
    each_key(bytes, |key, value| {
        if !keep(split(key).0) {
            return Ok(());
        }
        let value = value.ok_or_else(|| ViewError::Unreadable(format!("the value of {key} cannot be decoded")))?;
        table.insert_value(key, spelling::edited(&value, edit).map_err(damaged)?).map_err(damaged)
    })?;
    (!table.is_empty()).then(|| FileWriter::new().write_to_vec_with_table(table).map_err(damaged)).transpose()
}

impl Reader for Dconf {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("dconf", "dconf databases, spelled as `dconf dump` does").rank(10).shape(Shape::Keys)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let is_gvdb = [b"GVariant\0", b"raVGtnai\0"].iter().any(|magic| source.bytes.starts_with(*magic));
        if is_gvdb { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        Natures::UNKNOWN.settings()
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        driver.charge(source.bytes.len().min(LARGEST_DATABASE) * COST_PER_BYTE)?;
        let mut groups: BTreeMap<String, Vec<(String, Value)>> = BTreeMap::new();
        let mut unreadable = Vec::new();
        each_key(source.bytes, |key, value| {
            let (group, name) = split(key);
            match value.as_ref().map(spelling::spell) {
                Some(text) => {
                    driver.charge(2 * text.len())?;
                    groups.entry(group.to_owned()).or_default().push((name.to_owned(), text.into()));
                }
                None => unreadable.push(key.to_owned()),
            }
            Ok(())
        })?;
        let view =
            Value::object([("groups", Value::object(groups.into_iter().map(|(g, keys)| (g, Value::object(keys)))))]);
        Ok(if unreadable.is_empty() { view } else { view.with("unreadable_keys", Value::array(unreadable)) })
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let changed = std::cell::Cell::new(false);
        let noting = |text: &str| edit(text).inspect(|_| changed.set(true));
        let rebuilt = select_groups(source.bytes, &|_| true, &noting)?;
        Ok(rebuilt.filter(|_| changed.get()).map_or(Rewritten::Unchanged, Rewritten::Bytes))
    }
}
