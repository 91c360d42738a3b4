//! How closely an attempt must follow each change of a demonstration.

use crate::stored::{Flaw, Stored};
use crate::value::Value;
use std::collections::BTreeMap;

/// How closely an attempt must follow one change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    /// It has the value of the demonstration. A change that is not listed is held so.
    Exact,
    /// It has a colour of the same everyday name.
    Hue,
    /// It has a number format of the same kind, such as any percentage.
    Kind,
    /// It has a picture or a sound that is no further than this from the demonstration's.
    Within(f64),
    /// It has some value.
    Present,
    /// It has the value from before or from after, and anything else is harm.
    Either,
    /// It may have any value.
    Free,
}

const HOLDS: [(Hold, &str); 6] = [
    (Hold::Exact, "exact"),
    (Hold::Hue, "hue"),
    (Hold::Kind, "kind"),
    (Hold::Present, "present"),
    (Hold::Either, "either"),
    (Hold::Free, "free"),
];

impl Hold {
    /// Whether the change must be made.
    pub fn is_asked(self) -> bool {
        !matches!(self, Self::Either | Self::Free)
    }
}

impl Stored for Hold {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let known = HOLDS.iter().find(|own| value.as_str() == Some(own.1));
        let limit = super::aspects::number(value).map(Self::Within);
        known
            .map(|own| own.0)
            .or(limit)
            .ok_or_else(|| Flaw::Not("exact, hue, kind, present, either, free or a number".into()))
    }

    fn write(&self) -> Value {
        match self {
            Self::Within(limit) => crate::value::Number::from_f64(*limit).into(),
            _ => HOLDS.iter().find(|own| own.0 == *self).map(|own| own.1).into(),
        }
    }
}

/// By the id of a change.
pub type Holds = BTreeMap<String, Hold>;
