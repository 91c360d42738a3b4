//! The tree that every view is made of: JSON's data model, with exact numbers and cheap clones.

use serde::ser::{Serialize, Serializer};
use std::fmt;
use std::sync::{Arc, LazyLock};

/// A string that is stored inline when short and shared when cloned.
pub type Text = ecow::EcoString;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Arc<[Value]>),
    Object(Object),
}

/// A number of any size and precision, kept as its JSON spelling. `1.0` equals `1`.
#[derive(Clone, Debug)]
pub struct Number(Text);

/// Keys and values in file order. Equality ignores the order.
#[derive(Clone, Debug)]
pub struct Object(Members);

#[derive(Clone, Debug)]
enum Members {
    Pairs(Arc<[(Text, Value)]>),
    /// An XML element. A large document has millions, so their three keys are not stored. A fourth part, which no
    /// pointer reaches, holds [`Element::content`] where that differs from the children.
    Element(Arc<[Value]>),
}

const ELEMENT_KEYS: [&str; 3] = ["name", "attributes", "children"];
/// Above this many members, lookups go through an index.
const FEW: usize = 16;

static NO_ITEMS: LazyLock<Arc<[Value]>> = LazyLock::new(|| Arc::new([]));
static NO_PAIRS: LazyLock<Arc<[(Text, Value)]>> = LazyLock::new(|| Arc::new([]));

impl Number {
    /// Reads JSON's number syntax and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let (whole, fraction, exponent) = split_number(text.strip_prefix('-').unwrap_or(text));
        let valid = digits(whole)
            && (whole == "0" || !whole.starts_with('0'))
            && fraction.is_none_or(digits)
            && exponent.is_none_or(|exponent| digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent)));
        valid.then(|| Self(text.into()))
    }

    /// The shortest spelling of a finite float.
    pub fn from_f64(number: f64) -> Option<Self> {
        number.is_finite().then(|| Self(format!("{number:?}").into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_f64(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    /// One spelling for all that are the same number.
    pub(crate) fn canonical(&self) -> String {
        let (sign, unsigned) = self.0.strip_prefix('-').map_or(("", self.as_str()), |rest| ("-", rest));
        let (whole, fraction, exponent) = split_number(unsigned);
        let Ok(exponent) = exponent.unwrap_or("0").parse::<i64>() else { return self.0.to_string() };
        let digits = [whole, fraction.unwrap_or("")].concat();
        let significant = digits.trim_end_matches('0');
        let exponent = i128::from(exponent) + whole.len() as i128 - significant.len() as i128;
        match significant.trim_start_matches('0') {
            "" => "0".to_owned(),
            significant => format!("{sign}{significant}e{exponent}"),
        }
    }
}

fn split_number(unsigned: &str) -> (&str, Option<&str>, Option<&str>) {
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = mantissa.split_once('.').map_or((mantissa, None), |(w, f)| (w, Some(f)));
    (whole, fraction, exponent)
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.canonical() == other.canonical()
    }
}

impl Object {
    /// Takes pairs whose keys the caller knows to be distinct.
    pub fn from_distinct(pairs: impl ExactSizeIterator<Item = (Text, Value)>) -> Self {
        Self(Members::Pairs(if pairs.len() == 0 { NO_PAIRS.clone() } else { pairs.collect() }))
    }

    pub fn len(&self) -> usize {
        match &self.0 {
            Members::Pairs(pairs) => pairs.len(),
            Members::Element(_) => ELEMENT_KEYS.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        match (&self.0, key) {
            (Members::Pairs(pairs), _) => pairs.iter().find_map(|(name, value)| (name == key).then_some(value)),
            (Members::Element(parts), "name") => parts.first(),
            (Members::Element(parts), "attributes") => parts.get(1),
            (Members::Element(parts), "children") => parts.get(2),
            _ => None,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    pub(crate) fn at(&self, index: usize) -> (&str, &Value) {
        match &self.0 {
            Members::Pairs(pairs) => (&pairs[index].0, &pairs[index].1),
            Members::Element(parts) => (ELEMENT_KEYS[index], &parts[index]),
        }
    }

    /// A lookup that stays fast on a large object.
    pub(crate) fn index<'a>(&'a self) -> impl Fn(&str) -> Option<&'a Value> {
        let index: Option<foldhash::HashMap<&str, &Value>> = (self.len() > FEW).then(|| self.iter().collect());
        move |key| index.as_ref().map_or_else(|| self.get(key), |index| index.get(key).copied())
    }
}

/// Of a repeated key, the last value wins and the first place is kept.
impl<K: Into<Text>> FromIterator<(K, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(pairs: I) -> Self {
        let mut kept: Vec<(Text, Value)> = Vec::new();
        let mut places: foldhash::HashMap<Text, usize> = foldhash::HashMap::default();
        for (key, value) in pairs {
            let key = key.into();
            let place = match kept[..kept.len().min(FEW)].iter().position(|(name, _)| *name == key) {
                None if kept.len() >= FEW => *places.entry(key.clone()).or_insert(kept.len()),
                place => place.unwrap_or(kept.len()),
            };
            match kept.get_mut(place) {
                Some(pair) => pair.1 = value,
                None => kept.push((key, value)),
            }
        }
        Self::from_distinct(kept.into_iter())
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        if self.len() != other.len() {
            return false;
        }
        if self.iter().zip(other.iter()).all(|((ours, _), (theirs, _))| ours == theirs) {
            return self.iter().eq(other.iter());
        }
        let theirs = other.index();
        self.iter().all(|(key, value)| theirs(key) == Some(value))
    }
}

/// The parts of an XML element in a view.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub name: &'a str,
    attributes: &'a Value,
    pub children: &'a [Value],
    /// The children with the spaces between them, which part two words if the children are runs of text.
    pub content: &'a [Value],
}

impl<'a> Element<'a> {
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes.get(name)?.as_str()
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a Value)> + Clone {
        self.attributes.members()
    }

    pub fn elements(self) -> impl Iterator<Item = Element<'a>> + Clone {
        self.children.iter().filter_map(Value::as_element)
    }

    /// All the text inside, descendants included.
    pub fn text(self) -> String {
        fn gather(children: &[Value], text: &mut String) {
            for child in children {
                match child.as_element() {
                    Some(element) => gather(element.children, text),
                    None => text.push_str(child.as_str().unwrap_or_default()),
                }
            }
        }
        let mut text = String::new();
        gather(self.children, &mut text);
        text
    }
}

impl Value {
    pub fn object<K: Into<Text>>(pairs: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Object(pairs.into_iter().collect())
    }

    pub fn array<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        let items = items.into_iter().map(Into::into);
        Self::Array(if items.size_hint().1 == Some(0) { NO_ITEMS.clone() } else { items.collect() })
    }

    /// An XML element: `{"name", "attributes", "children"}`.
    pub fn element(name: Text, attributes: Object, children: impl IntoIterator<Item = Value>) -> Self {
        Self::Object(Object(Members::Element(Arc::new([name.into(), Self::Object(attributes), Self::array(children)]))))
    }

    /// An element whose `content` is elements and spaces, of which only the elements are its children.
    pub fn spaced_element(name: Text, attributes: Object, content: Vec<Value>) -> Self {
        let children = Self::array(content.iter().filter(|child| child.is_container()).cloned());
        Self::Object(Object(Members::Element(Arc::new([
            name.into(),
            attributes.into(),
            children,
            Self::array(content),
        ]))))
    }

    /// The parts of a value made by [`Value::element`].
    pub fn as_element(&self) -> Option<Element<'_>> {
        let Self::Object(Object(Members::Element(parts))) = self else { return None };
        Some(Element {
            name: parts[0].as_str()?,
            attributes: &parts[1],
            children: parts[2].items(),
            content: parts.last()?.items(),
        })
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_object()?.get(key)
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The members of an array; none for anything else.
    pub fn items(&self) -> &[Value] {
        self.as_array().unwrap_or_default()
    }

    /// The members of an object; none for anything else.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.as_object().into_iter().flat_map(Object::iter)
    }

    /// The member `key`, or null.
    pub fn field(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Self::Null)
    }

    /// A copy of this object with `key` set.
    pub fn with(&self, key: &str, value: impl Into<Value>) -> Self {
        Self::object(self.members().map(|(key, value)| (key, value.clone())).chain([(key, value.into())]))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    /// A string, number or boolean as it would be typed.
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::Number(number) => Some(number.as_str()),
            Self::Bool(truth) => Some(if *truth { "true" } else { "false" }),
            _ => None,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$it:ident| $value:expr;)*) => {
        $(impl From<$source> for Value {
            fn from($it: $source) -> Self {
                $value
            }
        })*
    };
}

value_from! {
    bool => |truth| Self::Bool(truth);
    &str => |text| Self::String(text.into());
    String => |text| Self::String(text.into());
    Text => |text| Self::String(text);
    Number => |number| Self::Number(number);
    Object => |object| Self::Object(object);
    i64 => |number| Self::Number(Number(ecow::eco_format!("{number}")));
    u64 => |number| Self::Number(Number(ecow::eco_format!("{number}")));
    usize => |number| Self::from(number as u64);
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(truth) => out.serialize_bool(*truth),
            Self::Number(number) => match number.0.parse::<i64>() {
                Ok(whole) => out.serialize_i64(whole),
                // Written as it was read, since a float would round it.
                Err(_) => serde_json::from_str::<&serde_json::value::RawValue>(&number.0)
                    .map_err(serde::ser::Error::custom)?
                    .serialize(out),
            },
            Self::String(text) => out.serialize_str(text),
            Self::Array(items) => out.collect_seq(items.iter()),
            Self::Object(object) => out.collect_map(object.iter()),
        }
    }
}

impl schemars::JsonSchema for Value {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        true.into()
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_exactly_whatever_their_spelling() {
        let number = |text| Number::parse(text).unwrap();
        assert_eq!(number("1.0"), number("1"));
        assert_eq!(number("1200"), number("1.2e3"));
        assert_eq!(number("0.050"), number("5E-2"));
        assert_eq!(number("-0.0"), number("0"));
        assert_ne!(number("9007199254740993"), number("9007199254740992"));
        assert!(["", "-", "01", "1.", ".5", "+1", "1e", "0x1", "NaN"].iter().all(|text| Number::parse(text).is_none()));
    }

    #[test]
    fn the_last_duplicate_key_wins_in_an_object_of_any_size() {
        for size in [3_usize, 40] {
            let object = Value::object((0..2 * size).map(|n| (format!("k{}", n % size), n.into())));
            assert_eq!(object, Value::object((0..size).rev().map(|n| (format!("k{n}"), (n + size).into()))));
        }
    }
}
