//! Types that a task file stores. One declaration gives a type's reading, its writing and its JSON Schema.
//!
//! They are read from a [`Value`] and not through serde, which would round large integers.

use crate::fold::Pattern;
use crate::form::LineEnding;
use crate::outline::{Node, Rules};
use crate::pointer::{Pointer, Selector};
use crate::text::nearest;
use crate::value::{Number, Value};
use schemars::JsonSchema;
use std::collections::BTreeMap;

/// What is wrong with one field of an object.
#[derive(Debug, thiserror::Error)]
#[error("\"{field}\" {problem}")]
pub struct Problem {
    pub field: String,
    pub problem: String,
}

impl Problem {
    pub fn new(field: &str, problem: impl std::fmt::Display) -> Self {
        Self { field: field.to_owned(), problem: problem.to_string() }
    }

    /// `name` is none of the `known`, as `what` says.
    pub fn unknown<'n>(field: &str, what: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match nearest(name, known.iter().copied()) {
            Some(meant) => Self::new(field, format_args!("{what}; the nearest valid name is {meant:?}")),
            None if known.is_empty() => Self::new(field, what),
            None => Self::new(field, format_args!("{what}; the valid names are {}", known.join(", "))),
        }
    }
}

/// A misspelt key would silently weaken a check, so it is an error.
pub fn allow_only(object: &Value, known: &[&str]) -> Result<(), Problem> {
    match object.members().find(|(key, _)| !known.contains(key)) {
        Some((key, _)) => Err(Problem::unknown(key, "is not a field here", key, known.iter().copied())),
        None => Ok(()),
    }
}

/// The one of `fields` that `object` has.
pub fn one_of<'f>(object: &Value, fields: &[&'f str]) -> Result<&'f str, Problem> {
    match fields.iter().filter(|field| object.get(field).is_some()).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => {
            Err(Problem::new(fields[0], format_args!("or another must be given: exactly one of {}", fields.join(", "))))
        }
    }
}

/// Why a value is not of its type.
pub enum Flaw {
    /// What it should have been; this completes "must be".
    Not(String),
    Invalid(String),
}

fn not(wanted: &str) -> Flaw {
    Flaw::Not(wanted.to_owned())
}

/// A type that is stored as one JSON value.
pub trait Stored: Sized {
    fn read(value: &Value) -> Result<Self, Flaw>;
    fn write(&self) -> Value;

    /// What stands for it where it is left out, if it may be.
    fn when_absent() -> Option<Self> {
        None
    }

    fn is_absent(&self) -> bool {
        false
    }
}

pub type Pairs = Vec<(&'static str, Value)>;

/// A member of a record. Most take the one key that is their name.
pub trait Member: Sized {
    fn keys_of(name: &'static str) -> Vec<&'static str>;
    fn read_from(object: &Value, name: &'static str) -> Result<Self, Problem>;
    fn write_to(&self, pairs: &mut Pairs, name: &'static str);
}

impl<T: Stored> Member for T {
    fn keys_of(name: &'static str) -> Vec<&'static str> {
        vec![name]
    }

    fn read_from(object: &Value, name: &'static str) -> Result<Self, Problem> {
        let Some(value) = object.get(name) else {
            return T::when_absent().ok_or_else(|| match T::read(&Value::Null) {
                Err(Flaw::Not(wanted)) => Problem::new(name, format_args!("is missing; it must be {wanted}")),
                _ => Problem::new(name, "is missing"),
            });
        };
        T::read(value).map_err(|flaw| match flaw {
            Flaw::Not(wanted) => Problem::new(name, format_args!("must be {wanted}")),
            Flaw::Invalid(why) => Problem::new(name, format_args!("is not valid: {why}")),
        })
    }

    fn write_to(&self, pairs: &mut Pairs, name: &'static str) {
        pairs.extend((!self.is_absent()).then(|| (name, self.write())));
    }
}

/// A type that is stored as the fields of an object.
pub trait Record: Sized {
    fn keys() -> Vec<&'static str>;
    fn read_fields(object: &Value) -> Result<Self, Problem>;
    fn fields(&self) -> Pairs;
}

/// Declares structs that are [`Record`]s, and so [`Stored`] too.
macro_rules! records {
    ($($(#[$about:meta])* pub struct $name:ident { $($(#[$own:meta])* pub $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Debug, schemars::JsonSchema)]
        $(#[$about])*
        pub struct $name { $($(#[$own])* pub $field: $type,)* }

        impl $crate::stored::Record for $name {
            fn keys() -> Vec<&'static str> {
                [$(<$type as $crate::stored::Member>::keys_of($crate::stored::key!($field))),*].concat()
            }

            fn read_fields(object: &$crate::value::Value) -> Result<Self, $crate::stored::Problem> {
                Ok(Self { $($field: $crate::stored::Member::read_from(object, $crate::stored::key!($field))?,)* })
            }

            fn fields(&self) -> $crate::stored::Pairs {
                let mut pairs = Vec::new();
                $($crate::stored::Member::write_to(&self.$field, &mut pairs, $crate::stored::key!($field));)*
                pairs
            }
        }

        impl $crate::stored::Stored for $name {
            fn read(value: &$crate::value::Value) -> Result<Self, $crate::stored::Flaw> {
                $crate::stored::read_record(value)
            }

            fn write(&self) -> $crate::value::Value {
                $crate::value::Value::object($crate::stored::Record::fields(self))
            }
        }
    )*};
}

macro_rules! key {
    ($field:ident) => {
        stringify!($field).trim_start_matches("r#")
    };
}

/// Declares strings that must pass a test. `wanted` completes "must be".
macro_rules! texts {
    ($($(#[$about:meta])* pub struct $name:ident($(#[$own:meta])* String): $wanted:expr, $test:expr;)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, schemars::JsonSchema)]
        $(#[$about])*
        pub struct $name($(#[$own])* pub String);

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl $crate::stored::Stored for $name {
            fn read(value: &$crate::value::Value) -> Result<Self, $crate::stored::Flaw> {
                let test: fn(&str) -> bool = $test;
                let text = value.as_str().filter(|text| test(text));
                text.map(|text| Self(text.to_owned())).ok_or_else(|| $crate::stored::Flaw::Not($wanted.to_owned()))
            }

            fn write(&self) -> $crate::value::Value {
                self.0.as_str().into()
            }
        }
    )*};
}

pub(crate) use {key, records, texts};

pub fn read_record<T: Record>(value: &Value) -> Result<T, Flaw> {
    value.as_object().ok_or_else(|| not("an object"))?;
    let read = allow_only(value, &T::keys()).and_then(|()| T::read_fields(value));
    read.map_err(|problem| Flaw::Invalid(problem.to_string()))
}

texts! {
    #[schemars(inline)]
    pub struct Filled(#[schemars(length(min = 1))] String): "a string that is not empty", |text| !text.is_empty();
}

/// A number that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(inline)]
pub struct Amount(#[schemars(range(min = 0))] pub f64);

impl<T: Stored> Stored for Option<T> {
    fn read(value: &Value) -> Result<Self, Flaw> {
        T::read(value).map(Some)
    }

    fn write(&self) -> Value {
        self.as_ref().map(T::write).into()
    }

    fn when_absent() -> Option<Self> {
        Some(None)
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

fn of_each(flaw: Flaw, container: &str) -> Flaw {
    match flaw {
        Flaw::Not(wanted) => Flaw::Not(format!("{container}, each member of which is {wanted}")),
        invalid => invalid,
    }
}

/// An empty list may be left out.
impl<T: Stored> Stored for Vec<T> {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let items = value.as_array().ok_or_else(|| not("a list"))?;
        items.iter().map(T::read).collect::<Result<_, _>>().map_err(|flaw| of_each(flaw, "a list"))
    }

    fn write(&self) -> Value {
        Value::array(self.iter().map(T::write))
    }

    fn when_absent() -> Option<Self> {
        Some(Self::new())
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

/// An empty object may be left out.
impl<T: Stored> Stored for BTreeMap<String, T> {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let members = value.as_object().ok_or_else(|| not("an object"))?.iter();
        let read = members.map(|(key, member)| Ok((key.to_owned(), T::read(member)?)));
        read.collect::<Result<_, _>>().map_err(|flaw| of_each(flaw, "an object"))
    }

    fn write(&self) -> Value {
        Value::object(self.iter().map(|(key, member)| (key.as_str(), member.write())))
    }

    fn when_absent() -> Option<Self> {
        Some(Self::new())
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

/// False may be left out.
impl Stored for bool {
    fn read(value: &Value) -> Result<Self, Flaw> {
        if let Value::Bool(on) = value { Ok(*on) } else { Err(not("true or false")) }
    }

    fn write(&self) -> Value {
        (*self).into()
    }

    fn when_absent() -> Option<Self> {
        Some(false)
    }

    fn is_absent(&self) -> bool {
        !self
    }
}

macro_rules! stored_as {
    ($($type:ty: |$value:ident| $read:expr, |$own:ident| $write:expr;)*) => {$(
        impl Stored for $type {
            fn read($value: &Value) -> Result<Self, Flaw> {
                $read
            }

            fn write(&self) -> Value {
                let $own = self;
                $write
            }
        }
    )*};
}

fn string(value: &Value) -> Result<&str, Flaw> {
    value.as_str().ok_or_else(|| not("a string"))
}

fn amount(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number.to_f64()).filter(|number| *number >= 0.0) } else { None }
}

/// Rules hold only strings and switches, so serde loses nothing of them.
fn from_json(json: serde_json::Value) -> Value {
    match json {
        serde_json::Value::Object(members) => {
            Value::object(members.into_iter().map(|(key, own)| (key, from_json(own))))
        }
        serde_json::Value::Array(items) => Value::array(items.into_iter().map(from_json)),
        serde_json::Value::Bool(on) => on.into(),
        other => other.as_str().into(),
    }
}

stored_as! {
    Value: |value| Ok(value.clone()), |own| own.clone();
    String: |value| string(value).map(str::to_owned), |own| own.as_str().into();
    u64: |value| {
        let whole = amount(value).filter(|number| number.fract() == 0.0);
        whole.map(|number| number as u64).ok_or_else(|| not("a whole number, 0 or more"))
    }, |own| (*own).into();
    Amount: |value| amount(value).filter(|number| number.is_finite()).map(Amount).ok_or_else(|| not("a number, 0 or more")),
        |own| if own.0.fract() == 0.0 && own.0 < 1e15 { (own.0 as u64).into() } else { Number::from_f64(own.0).into() };
    Pattern: |value| Pattern::new(string(value)?).map_err(Flaw::Invalid), |own| own.as_str().into();
    Pointer: |value| Pointer::parse(string(value)?).map_err(|error| Flaw::Invalid(error.to_string())),
        |own| own.to_string().into();
    Selector: |value| {
        let parsed = value.as_str().and_then(|text| Selector::parse(&text.replace("~1", "/").replace("~0", "~")).ok());
        parsed.ok_or_else(|| not("a selector, such as [name=item]"))
    }, |own| crate::pointer::escape(own.spelling()).into();
    LineEnding: |value| {
        let known = LineEnding::ALL.into_iter().find(|ending| value.as_str() == Some(ending.name()));
        known.ok_or_else(|| not("lf, crlf, cr or mixed"))
    }, |own| own.name().into();
    Node: |value| {
        value.as_object().ok_or_else(|| not("a node of an outline, which a draft writes whole only to --task-out"))?;
        Node::from_value(value).map_err(Flaw::Invalid)
    }, |own| own.to_value();
    Rules: |value| {
        let parsed = serde_json::from_str::<serde_json::Value>(&value.to_string()).and_then(serde_json::from_value);
        parsed.map_err(|error| Flaw::Invalid(error.to_string()))
    }, |own| from_json(serde_json::to_value(own).unwrap_or_default());
}
