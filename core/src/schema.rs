//! The JSON Schemas of the files that deskcap stores, made from their types.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::Value;

pub const SHA256_PATTERN: &str = "^[0-9a-f]{64}$";

pub fn of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>()
}

/// Takes back the null that an `Option` allows.
pub fn forbid_null(schema: &mut Schema) {
    let without_null = |schema: &mut Schema| {
        for key in ["type", "enum"] {
            if let Some(Value::Array(allowed)) = schema.get_mut(key) {
                allowed.retain(|own| own != "null" && !own.is_null());
            }
        }
        if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
            schema.insert("type".into(), only.clone());
        }
        if let Some([Value::Object(only), null]) = schema.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
            && null["type"] == "null"
        {
            let only = only.clone();
            schema.remove("anyOf");
            schema.ensure_object().extend(only);
        }
    };
    RecursiveTransform(without_null).transform(schema);
}
