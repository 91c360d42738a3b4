//! What the page about a suite shows: its tasks, by the demonstrations that they come from.

use deskcap_computer::suite::{Entry, Suite};
use deskcap_core::error::Result;
use deskcap_core::text::counted;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

pub fn of(folder: &Path) -> Result<Value> {
    let (suite, mut families) = (Suite::open(&[folder.to_owned()])?, BTreeMap::<_, Vec<&Entry>>::new());
    suite.entries.iter().for_each(|own| families.entry(own.made_from.join(" + ")).or_default().push(own));
    let proven = |all: &[&Entry]| all.iter().filter(|own| own.proof.as_deref() == Some("proven")).count();
    let families: Vec<Value> =
        families.iter().map(|(name, all)| json!({"name": name, "tasks": all, "proven": proven(all)})).collect();
    let all = Vec::from_iter(&suite.entries);
    Ok(json!({"title": counted(all.len(), "task"), "proven": proven(&all), "families": families}))
}
