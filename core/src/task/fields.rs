//! Reads the fields of one object of a task file, with errors that say which object and which field.

use super::Count;
use crate::error::{Code, Error, Result};
use crate::pointer::Pointer;
use crate::text::nearest;
use crate::value::Value;

pub const COUNT_FIELDS: [&str; 3] = ["equals", "at_least", "at_most"];

pub struct Fields<'a> {
    /// "the task", or `check "milk"`.
    pub owner: String,
    pub object: &'a Value,
}

impl<'a> Fields<'a> {
    pub fn refuse(&self, field: &str, problem: impl std::fmt::Display) -> Error {
        let next_step = "Mend the task file; `deskcap schema task` prints its JSON Schema.";
        Error::new(Code::InvalidTask, format!("{}: \"{field}\" {problem}", self.owner), next_step)
    }

    pub fn unknown<'n>(&self, field: &str, what: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> Error {
        let known: Vec<&str> = known.into_iter().collect();
        match nearest(name, known.iter().copied()) {
            Some(meant) => self.refuse(field, format_args!("{what}; the nearest valid name is {meant:?}")),
            None => self.refuse(field, format_args!("{what}; the valid names are {}", known.join(", "))),
        }
    }

    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        match self.object.members().find(|(key, _)| !known.contains(key)) {
            Some((key, _)) => Err(self.unknown(key, "is not a field here", key, known.iter().copied())),
            None => Ok(()),
        }
    }

    /// The field converted, if it is there. `wanted` completes "must be".
    pub fn optional<T>(
        &self,
        field: &str,
        wanted: &str,
        convert: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        self.object
            .get(field)
            .map(|value| convert(value).ok_or_else(|| self.refuse(field, format_args!("must be {wanted}"))))
            .transpose()
    }

    pub fn required<T>(&self, field: &str, wanted: &str, convert: impl Fn(&'a Value) -> Option<T>) -> Result<T> {
        self.optional(field, wanted, convert)?
            .ok_or_else(|| self.refuse(field, format_args!("is missing; it must be {wanted}")))
    }

    pub fn optional_text(&self, field: &str) -> Result<Option<String>> {
        self.optional(field, "a string that is not empty", filled)
    }

    pub fn text(&self, field: &str) -> Result<String> {
        self.required(field, "a string that is not empty", filled)
    }

    /// The one of `fields` that is given.
    pub fn one_of(&self, fields: &[&'a str]) -> Result<&'a str> {
        match fields.iter().filter(|field| self.object.get(field).is_some()).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ => {
                Err(self
                    .refuse(fields[0], format_args!("or another must be given: exactly one of {}", fields.join(", "))))
            }
        }
    }

    pub fn count(&self) -> Result<Count> {
        let field = self.one_of(&COUNT_FIELDS)?;
        let count = self.required(field, "a whole number, 0 or more", whole_number)?;
        Ok(match field {
            "equals" => Count::Equals(count),
            "at_least" => Count::AtLeast(count),
            _ => Count::AtMost(count),
        })
    }

    pub fn pointer(&self, may_be_empty: bool) -> Result<Pointer> {
        let text = self.required("pointer", "a string", Value::as_str)?;
        if text.is_empty() && !may_be_empty {
            return Err(self.refuse("pointer", "is empty, which names the whole file; name a value in it"));
        }
        Pointer::parse(text).map_err(|error| self.refuse("pointer", format_args!("is not valid: {error}")))
    }
}

fn filled(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn whole_number(value: &Value) -> Option<u64> {
    let Value::Number(number) = value else { return None };
    Some(number.to_f64()).filter(|count| *count >= 0.0 && count.fract() == 0.0).map(|count| count as u64)
}

pub fn strings(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
}
