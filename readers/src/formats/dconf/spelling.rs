//! GVariant values as text, the way GLib prints them, and with their strings edited.

// zvariant 6 drops GVariant, and `gvdb` will choose its successor; until then both stay on 5.
#![allow(deprecated)]

use deskcap_core::reader::Edit;
use zvariant::{Array, Dict, Maybe, StructureBuilder, Value};

pub fn spell(value: &Value<'_>) -> String {
    print(value, true)
}

/// With `typed`, the text says its type wherever a parser could not tell it.
fn print(value: &Value<'_>, typed: bool) -> String {
    let named = |name: &str, text: String| if typed { format!("{name} {text}") } else { text };
    let annotated = |text: &str| named(&format!("@{}", value.value_signature()), text.to_owned());
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::U8(byte) => named("byte", format!("0x{byte:02x}")),
        Value::I16(number) => named("int16", number.to_string()),
        Value::U16(number) => named("uint16", number.to_string()),
        Value::I32(number) => number.to_string(),
        Value::U32(number) => named("uint32", number.to_string()),
        Value::I64(number) => named("int64", number.to_string()),
        Value::U64(number) => named("uint64", number.to_string()),
        Value::F64(number) => double(*number),
        Value::Str(text) => string(text),
        Value::ObjectPath(path) => named("objectpath", format!("'{path}'")),
        Value::Signature(signature) => named("signature", format!("'{}'", signature.to_string_no_parens())),
        Value::Value(inner) => format!("<{}>", print(inner, true)),
        Value::Maybe(maybe) => annotated(&match maybe.inner().as_ref().map(|inner| print(inner, false)) {
            None => "nothing".to_owned(),
            Some(inner) if inner.ends_with("nothing") => format!("just {inner}"),
            Some(inner) => inner,
        }),
        Value::Array(items) if items.is_empty() => annotated("[]"),
        Value::Array(items) => byte_string(items).unwrap_or_else(|| {
            format!("[{}]", joined(items.iter().enumerate().map(|(at, item)| print(item, typed && at == 0))))
        }),
        Value::Dict(pairs) if pairs.iter().next().is_none() => annotated("{}"),
        Value::Dict(pairs) => {
            let pair =
                |(at, (key, item))| format!("{}: {}", print(key, typed && at == 0), print(item, typed && at == 0));
            format!("{{{}}}", joined(pairs.iter().enumerate().map(pair)))
        }
        Value::Structure(tuple) => {
            let comma = if tuple.fields().len() == 1 { "," } else { "" };
            format!("({}{comma})", joined(tuple.fields().iter().map(|field| print(field, typed))))
        }
        Value::Fd(handle) => named("handle", handle.to_string()),
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// C's `%.17g`, with `.0` after a whole number.
fn double(number: f64) -> String {
    let scientific = format!("{number:.16e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-4..17).contains(&exponent) {
        return format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let fixed = format!("{number:.*}", (16 - exponent).max(1) as usize);
    let fixed = fixed.trim_end_matches('0');
    format!("{fixed}{}", if fixed.ends_with('.') { "0" } else { "" })
}

fn string(text: &str) -> String {
    let quote = if text.contains('\'') { '"' } else { '\'' };
    let escape = |c: char| match c {
        '\\' => "\\\\".to_owned(),
        _ if c == quote => format!("\\{c}"),
        '\x07'..='\r' => format!("\\{}", char::from(b"abtnvfr"[c as usize - 7])),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}

/// Bytes that end in their only NUL are written as `b'…'`.
fn byte_string(items: &Array<'_>) -> Option<String> {
    let bytes: Vec<u8> =
        items.iter().map(|item| if let Value::U8(byte) = item { Some(*byte) } else { None }).collect::<Option<_>>()?;
    let bytes = bytes.strip_suffix(&[0]).filter(|bytes| !bytes.contains(&0))?;
    let quote = if bytes.contains(&b'\'') { '"' } else { '\'' };
    let escape = |&byte: &u8| match byte {
        b'\\' | b'"' => format!("\\{}", char::from(byte)),
        8..=13 => format!("\\{}", char::from(b"btnvfr"[usize::from(byte) - 8])),
        32..=126 => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    Some(format!("b{quote}{}{quote}", bytes.iter().map(escape).collect::<String>()))
}

/// `value` with each string edited. Dictionary keys, byte strings, paths and signatures stay.
pub fn edited(value: &Value<'_>, edit: Edit<'_>) -> zvariant::Result<Value<'static>> {
    Ok(match value {
        Value::Str(text) => edit(text).unwrap_or_else(|| text.to_string()).into(),
        Value::Value(inner) => Value::Value(Box::new(edited(inner, edit)?)),
        Value::Maybe(maybe) if let Some(inner) = maybe.inner() => Value::Maybe(Maybe::just(edited(inner, edit)?)),
        Value::Array(items) => {
            let mut copy = Array::new(items.element_signature());
            items.iter().try_for_each(|item| copy.append(edited(item, edit)?))?;
            Value::Array(copy)
        }
        Value::Dict(pairs) if let zvariant::Signature::Dict { key, value } = pairs.signature() => {
            let mut copy = Dict::new(key, value);
            pairs.iter().try_for_each(|(key, item)| copy.append(key.try_to_owned()?.into(), edited(item, edit)?))?;
            Value::Dict(copy)
        }
        Value::Structure(tuple) => {
            let mut copy = StructureBuilder::new();
            tuple.fields().iter().try_for_each(|field| edited(field, edit).map(|field| copy.push_value(field)))?;
            Value::Structure(copy.build()?)
        }
        other => other.try_to_owned()?.into(),
    })
}
