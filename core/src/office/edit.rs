//! An edit as a task stores it: the document before and after, and how closely each change is held.

use super::{Holds, Outcome, grid};
use crate::fingerprint::fingerprint;
use crate::stored::{Flaw, Member, Stored, allow_only};
use crate::value::Value;
use foldhash::HashMap;
use schemars::JsonSchema;

/// A document before and after a demonstration.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(rename = "DocumentEdit", extend("properties" = {
    "holds": {"type": "object", "additionalProperties": {"anyOf": [{"enum": ["exact", "hue", "kind", "present", "either", "free"]}, {"type": "number"}]}},
    "before": true, "after": true, "shared": {"type": "array"}
}))]
pub struct Edit {
    /// Null if the document is new.
    #[schemars(skip)]
    pub before: Value,
    #[schemars(skip)]
    pub after: Value,
    #[schemars(skip)]
    pub holds: Holds,
}

impl Edit {
    /// The cells of a large sheet are kept only as digests.
    pub fn new(before: &Value, after: &Value, holds: Holds) -> Self {
        Self { before: grid::packed(before), after: grid::packed(after), holds }
    }

    pub fn judge(&self, found: &Value) -> Outcome {
        super::compare(&self.before, &self.after, found, &self.holds)
    }
}

/// The key of an object that stands for a member of `shared`.
const SHARED: &str = "#";

/// Writes each value that occurs twice only once. Most of a document is the same before and after.
#[derive(Default)]
struct Sharing {
    counts: HashMap<u128, usize>,
    places: HashMap<u128, usize>,
    shared: Vec<Value>,
}

fn is_bulky(value: &Value) -> bool {
    value.is_container() || value.as_str().is_some_and(|text| text.len() > 32)
}

fn mapped(value: &Value, mut each: impl FnMut(&Value) -> Value) -> Value {
    match value {
        Value::Array(items) => Value::array(items.iter().map(each)),
        Value::Object(members) => Value::object(members.iter().map(|(key, own)| (key, each(own)))),
        other => other.clone(),
    }
}

impl Sharing {
    fn count(&mut self, value: &Value) {
        if is_bulky(value) && *self.counts.entry(fingerprint(value)).and_modify(|count| *count += 1).or_insert(1) == 1 {
            value.items().iter().chain(value.members().map(|own| own.1)).for_each(|own| self.count(own));
        }
    }

    fn written(&mut self, value: &Value) -> Value {
        let Some(key) = is_bulky(value).then(|| fingerprint(value)).filter(|key| self.counts[key] > 1) else {
            return mapped(value, |own| self.written(own));
        };
        if !self.places.contains_key(&key) {
            let own = mapped(value, |own| self.written(own));
            self.places.insert(key, self.shared.len());
            self.shared.push(own);
        }
        Value::object([(SHARED, self.places[&key].into())])
    }
}

fn expanded(value: &Value, shared: &[Value]) -> Value {
    let place = super::aspects::number(value.field(SHARED)).and_then(|at| shared.get(at as usize));
    place.cloned().unwrap_or_else(|| mapped(value, |own| expanded(own, shared)))
}

impl Stored for Edit {
    fn read(value: &Value) -> Result<Self, Flaw> {
        value.get("after").ok_or_else(|| Flaw::Not("a document as a draft writes it to --task-out".into()))?;
        let holds =
            allow_only(value, &["holds", "before", "after", "shared"]).and_then(|()| Member::read_from(value, "holds"));
        let mut shared = Vec::new();
        for own in value.field("shared").items() {
            shared.push(expanded(own, &shared));
        }
        let [before, after] = ["before", "after"].map(|key| expanded(value.field(key), &shared));
        Ok(Self { before, after, holds: holds.map_err(|problem| Flaw::Invalid(problem.to_string()))? })
    }

    fn write(&self) -> Value {
        let (mut sharing, both) = (Sharing::default(), [&self.before, &self.after]);
        both.iter().for_each(|own| sharing.count(own));
        let [before, after] = both.map(|own| sharing.written(own));
        Value::object([
            ("holds", self.holds.write()),
            ("before", before),
            ("after", after),
            ("shared", Value::array(sharing.shared)),
        ])
    }
}
