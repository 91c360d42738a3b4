//! An outline as a task file spells it.

use super::{Node, Tolerances};
use crate::fold::Pattern;
use crate::text::nearest;
use crate::value::{Number, Value};
use schemars::JsonSchema;
use std::collections::BTreeMap;

type Switch = (&'static str, fn(&mut Tolerances) -> &mut bool);

const SWITCHES: [Switch; 6] = [
    ("optional", |tolerances| &mut tolerances.optional),
    ("repeats", |tolerances| &mut tolerances.repeats),
    ("floats", |tolerances| &mut tolerances.floats),
    ("any_value", |tolerances| &mut tolerances.any_value),
    ("unordered", |tolerances| &mut tolerances.unordered),
    ("open", |tolerances| &mut tolerances.open),
];
const KEYS: [&str; 8] = ["name", "value", "fields", "children", "other_values", "pattern", "tolerance", "digest"];

/// A node of an outline: an element, object, row, group or line.
#[derive(JsonSchema)]
#[schemars(rename = "Node", deny_unknown_fields)]
#[expect(dead_code, reason = "it gives the schema of what `to_value` writes")]
struct Spelling {
    name: String,
    value: Option<Value>,
    /// Its attributes or plain members, by name.
    fields: Option<BTreeMap<String, Value>>,
    children: Option<Vec<Spelling>>,
    /// Values that will do as well.
    other_values: Option<Vec<Value>>,
    /// Any text that fits will do.
    pattern: Option<Pattern>,
    /// Any number this near to the value will do.
    #[schemars(range(min = 0))]
    tolerance: Option<f64>,
    /// Stands for its content. The value is then only a label.
    #[schemars(pattern("^[0-9a-fA-F]{1,32}$"))]
    digest: Option<String>,
    /// It may be absent.
    optional: Option<bool>,
    /// It may be there any number of times.
    repeats: Option<bool>,
    /// It may stand anywhere among its siblings.
    floats: Option<bool>,
    any_value: Option<bool>,
    /// Its children may come in any order.
    unordered: Option<bool>,
    /// It may have more children.
    open: Option<bool>,
}

impl JsonSchema for Node {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        Spelling::schema_name()
    }

    fn schema_id() -> std::borrow::Cow<'static, str> {
        Spelling::schema_id()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Spelling::json_schema(generator)
    }
}

impl Node {
    pub fn to_value(&self) -> Value {
        // Plain fields are spelled as one object, as far as that keeps their order.
        let plain = self
            .children
            .iter()
            .take_while(|c| c.is_field() && c.tolerances.is_none() && c.children.is_empty())
            .count();
        let (fields, children) = self.children.split_at(plain);
        let mut pairs = vec![("name", self.name.clone().into())];
        pairs.extend((!self.value.is_null()).then(|| ("value", self.value.clone())));
        pairs.extend(
            (plain > 0).then(|| ("fields", Value::object(fields.iter().map(|f| (&f.name[1..], f.value.clone()))))),
        );
        if let Some(mut tolerances) = self.tolerances.as_deref().cloned() {
            pairs.extend(
                SWITCHES
                    .iter()
                    .filter(|(_, switch)| *switch(&mut tolerances))
                    .map(|(key, _)| (*key, true.into()))
                    .collect::<Vec<_>>(),
            );
            pairs.extend(tolerances.pattern.as_ref().map(|pattern| ("pattern", pattern.as_str().into())));
            pairs.extend(tolerances.tolerance.map(|near| ("tolerance", Number::from_f64(near).into())));
            pairs.extend(tolerances.digest_only.then(|| ("digest", format!("{:032x}", self.digest).into())));
            pairs.extend(
                (!tolerances.other_values.is_empty()).then(|| ("other_values", Value::array(tolerances.other_values))),
            );
        }
        pairs.extend((!children.is_empty()).then(|| ("children", Value::array(children.iter().map(Node::to_value)))));
        Value::object(pairs)
    }

    pub fn from_value(stored: &Value) -> Result<Self, String> {
        let name = stored.field("name").as_str().ok_or("each node must be an object with a name")?;
        let mut node = Node::new(name, Value::Null, Vec::new());
        let mut children = Vec::new();
        for (key, value) in stored.members() {
            match (key, value, SWITCHES.iter().find(|(name, _)| *name == key)) {
                ("name", ..) => {}
                ("value", value, _) if !value.is_container() => node.value = value.clone(),
                ("fields", Value::Object(fields), _) => {
                    node.children.extend(
                        fields
                            .iter()
                            .map(|(key, value)| Node::new(ecow::eco_format!("@{key}"), value.clone(), Vec::new())),
                    );
                    node.children.sort_by(|a, b| a.name.cmp(&b.name));
                    node.children.iter_mut().for_each(Node::seal_alone);
                }
                ("children", Value::Array(items), _) => {
                    children = items.iter().map(Node::from_value).collect::<Result<_, _>>()?
                }
                ("other_values", Value::Array(items), _) => node.allow().other_values = items.to_vec(),
                ("pattern", Value::String(text), _) => node.allow().pattern = Some(Pattern::new(text)?),
                ("tolerance", Value::Number(near), _) if near.to_f64() >= 0.0 => {
                    node.allow().tolerance = Some(near.to_f64());
                }
                ("digest", Value::String(hex), _) if let Ok(digest) = u128::from_str_radix(hex, 16) => {
                    (node.digest, node.allow().digest_only) = (digest, true);
                }
                (_, Value::Bool(on), Some((_, switch))) => *switch(node.allow()) = *on,
                _ => {
                    let known = KEYS.into_iter().chain(SWITCHES.map(|(name, _)| name));
                    return Err(match nearest(key, known) {
                        Some(meant) if meant == key => format!("{key:?} of the node {name:?} has the wrong type"),
                        Some(meant) => {
                            format!("the node {name:?} has the unknown key {key:?}; the nearest is {meant:?}")
                        }
                        None => format!("the node {name:?} has the unknown key {key:?}"),
                    });
                }
            }
        }
        node.children.extend(children);
        node.seal_alone();
        Ok(node)
    }
}
