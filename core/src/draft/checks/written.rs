//! The checks of a draft as they are gathered, with their parts and assets.

use crate::stored::Filled;
use crate::task::{Assets, Check, Part, Role};
use crate::text::{shorten, slug};
use foldhash::HashMap;

/// A separate thing that was changed. Changes with one key are one part, even in two files.
#[derive(Clone)]
pub struct Thing {
    pub key: String,
    pub description: String,
}

#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    fn next(&mut self, about: &str) -> String {
        let stem = Some(slug(about, 40)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "edit".into());
        let mut id = stem.clone();
        while self.0.contains_key(&id) {
            id = format!("{stem}-{}", self.0.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1));
        }
        self.0.insert(id.clone(), 1);
        id
    }
}

#[derive(Default)]
pub struct Written {
    /// File by file, each one's goals before its guards.
    pub checks: Vec<Check>,
    pub parts: Vec<Part>,
    pub assets: Assets,
    /// Those that the checked files are packed in.
    pub compressions: std::collections::BTreeSet<&'static str>,
    part_ids: HashMap<String, String>,
    ids: [Ids; 3],
}

impl Written {
    /// `about` is a few words for its id.
    pub fn goal(&mut self, thing: &Thing, about: &str, check: Check) {
        let part = self.part_ids.entry(thing.key.clone()).or_insert_with(|| {
            let id = self.ids[0].next(&thing.description);
            let description = Some(Filled(shorten(&thing.description, 200).into_owned()));
            self.parts.push(Part { id: Filled(id.clone()), weight: None, description });
            id
        });
        let description = check.kind.is_opaque().then(|| thing.description.clone());
        let goal = Check { role: Role::Goal, part: Some(part.clone()), description, ..check };
        self.add(about, goal);
    }

    pub fn guard(&mut self, about: &str, check: Check) {
        self.add(about, Check { role: Role::Guard, ..check });
    }

    fn add(&mut self, about: &str, check: Check) {
        self.checks.push(Check { id: self.ids[1].next(about), ..check });
    }

    /// Gives the asset's name.
    pub fn asset(&mut self, about: &str, asset: crate::task::Asset) -> String {
        let name = self.ids[2].next(about);
        self.assets.insert(name.clone(), asset);
        name
    }
}
