//! Finds the argument that serde refused. It cannot name one of a flattened or tagged type, so the schema is asked.

use serde_json::Value;

fn is_of(kind: &Value, value: &Value) -> bool {
    match kind.as_str() {
        Some("null") => value.is_null(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        Some("string") => value.is_string(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => kind.as_array().is_none_or(|kinds| kinds.iter().any(|kind| is_of(kind, value))),
    }
}

/// The path, such as `source.files[0].text`, of the first part of `value` that `schema` does not allow.
pub fn misfit(schema: &Value, value: &Value, path: String) -> Option<String> {
    if value.is_null() {
        return None;
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        let is_meant = |choice: &&Value| {
            let tag = &choice["properties"]["kind"]["const"];
            is_of(&choice["type"], value)
                && (tag.is_null() || *tag == value["kind"])
                && choice.get("const").is_none_or(|only| only == value)
        };
        return choices.iter().find(is_meant).map_or(Some(path.clone()), |choice| misfit(choice, value, path));
    }
    let is_outside = |size: Option<f64>, least: &str, most: &str| {
        size.is_some_and(|size| {
            schema[least].as_f64().is_some_and(|least| size < least)
                || schema[most].as_f64().is_some_and(|most| size > most)
        })
    };
    if !is_of(&schema["type"], value)
        || schema["enum"].as_array().is_some_and(|allowed| !allowed.contains(value))
        || is_outside(value.as_f64(), "minimum", "maximum")
        || is_outside(value.as_array().map(|items| items.len() as f64), "minItems", "maxItems")
    {
        return Some(path);
    }
    match value {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, item)| misfit(&schema["items"], item, format!("{path}[{at}]")))
        }
        Value::Object(members) => members
            .iter()
            .find_map(|(name, member)| misfit(&schema["properties"][name], member, format!("{path}.{name}"))),
        _ => None,
    }
}

/// Whether an object of `schema` can have a member `name`.
pub fn has_member(schema: &Value, name: &str) -> bool {
    let mut choices = ["oneOf", "anyOf"].iter().filter_map(|key| schema[key].as_array()).flatten();
    schema["properties"].get(name).is_some() || choices.any(|choice| has_member(choice, name))
}
