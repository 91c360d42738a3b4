//! The fields of the checks on lines, values, rows and outlines.

use crate::fold::{Pattern, is_near};
use crate::form::{ENCODINGS, LineEnding};
use crate::outline::{Node, Query, Rules};
use crate::pointer::{Pointer, Selector, escape};
use crate::stored::{Amount, Filled, Flaw, Member, Pairs, Problem, Stored, allow_only, one_of, records, texts};
use crate::value::Value;
use schemars::JsonSchema;
use std::collections::BTreeMap;

texts! {
    #[schemars(inline)]
    pub struct Line(#[schemars(pattern("^[^\\n]*$"))] String):
        "a string with no line break", |text| !text.contains('\n');
    /// A dconf key, such as /org/example/editor/wrap.
    pub struct DconfKey(#[schemars(pattern("^/.*[^/]$"))] String):
        "a dconf key, such as /org/example/editor/wrap",
        |key| key.starts_with('/') && !key.ends_with('/');
    #[schemars(inline, extend("enum" = ENCODINGS))]
    pub struct EncodingName(String): "UTF-8, UTF-16LE, UTF-16BE or legacy", |name| ENCODINGS.contains(&name);
    #[schemars(inline)]
    pub struct Separator(#[schemars(length(equal = 1))] String): "one character", |text| text.chars().count() == 1;
}

impl DconfKey {
    pub fn pointer(&self) -> Pointer {
        let (group, key) = self.rsplit_once('/').unwrap_or_default();
        let spelled = format!("/groups/{}/{}", escape(group.strip_prefix('/').unwrap_or("/")), escape(key));
        Pointer::parse(&spelled).unwrap_or_default()
    }
}

/// RFC 6901, with selectors on arrays.
#[derive(JsonSchema)]
#[schemars(rename = "Pointer")]
#[expect(dead_code, reason = "it gives the schema of a pointer that names a value")]
struct ValuePointer(#[schemars(pattern("^/([^~]|~[01])*$"))] String);

#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub enum Count {
    Equals(u64),
    AtLeast(u64),
    AtMost(u64),
}

impl Count {
    pub fn holds(self, found: usize) -> bool {
        let found = found as u64;
        match self {
            Self::Equals(count) => found == count,
            Self::AtLeast(count) => found >= count,
            Self::AtMost(count) => found <= count,
        }
    }

    pub fn exactly(count: usize) -> Self {
        Self::Equals(count as u64)
    }
}

impl Count {
    /// "exactly 1 row", "at most 2 rows"
    pub(crate) fn of(self, noun: &str) -> String {
        let (Self::Equals(number) | Self::AtLeast(number) | Self::AtMost(number)) = self;
        format!("{self} {noun}{}", if number == 1 { "" } else { "s" })
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Equals(count) => write!(out, "exactly {count}"),
            Self::AtLeast(count) => write!(out, "at least {count}"),
            Self::AtMost(count) => write!(out, "at most {count}"),
        }
    }
}

/// Which lines are counted.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub enum LineTest {
    Exact(Line),
    Contains(Line),
    Matches(Pattern),
}

/// Makes an enum the member that is spelled as exactly one of several keys.
macro_rules! one_key_of {
    ($($name:ident { $($key:literal $variant:ident),* })*) => {$(
        impl Member for $name {
            fn keys_of(_: &'static str) -> Vec<&'static str> {
                vec![$($key),*]
            }

            fn read_from(object: &Value, name: &'static str) -> Result<Self, Problem> {
                let key = one_of(object, &Self::keys_of(name))?;
                $(if key == $key {
                    return Member::read_from(object, key).map(Self::$variant);
                })*
                Err(Problem::new(key, "is not a field here"))
            }

            fn write_to(&self, pairs: &mut Pairs, _: &'static str) {
                match self {
                    $(Self::$variant(own) => own.write_to(pairs, $key),)*
                }
            }
        }
    )*};
}

one_key_of! {
    Count { "equals" Equals, "at_least" AtLeast, "at_most" AtMost }
    LineTest { "exact" Exact, "contains" Contains, "matches" Matches }
}

/// What a cell must be.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum Wanted {
    /// Its whole text fits the pattern.
    Matches {
        matches: Pattern,
    },
    /// It is a number or numeral within the tolerance.
    Near {
        near: Value,
        tolerance: Amount,
    },
    /// It is one of these.
    AnyOf {
        any_of: Vec<Value>,
    },
    Exactly(Value),
}

impl Wanted {
    pub fn accepts(&self, found: &Value) -> bool {
        match self {
            Self::Matches { matches } => found.spelling().is_some_and(|text| matches.fits(text)),
            Self::Near { near, tolerance } => is_near(found, near, tolerance.0),
            Self::AnyOf { any_of } => any_of.contains(found),
            Self::Exactly(value) => value == found,
        }
    }
}

impl Stored for Wanted {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let read = || match ["matches", "near", "any_of"].into_iter().find(|key| value.get(key).is_some()) {
            Some(key @ "matches") => {
                allow_only(value, &[key]).and(Ok(Self::Matches { matches: Member::read_from(value, key)? }))
            }
            Some(key @ "any_of") => {
                allow_only(value, &[key]).and(Ok(Self::AnyOf { any_of: Member::read_from(value, key)? }))
            }
            Some(key) if !matches!(value.field(key), Value::Number(_)) => Err(Problem::new(key, "must be a number")),
            Some(key) => {
                allow_only(value, &[key, "tolerance"])?;
                Ok(Self::Near { near: value.field(key).clone(), tolerance: Member::read_from(value, "tolerance")? })
            }
            None => Ok(Self::Exactly(value.clone())),
        };
        read().map_err(|problem| Flaw::Invalid(problem.to_string()))
    }

    fn write(&self) -> Value {
        match self {
            Self::Matches { matches } => Value::object([("matches", matches.write())]),
            Self::Near { near, tolerance } => Value::object([("near", near.clone()), ("tolerance", tolerance.write())]),
            Self::AnyOf { any_of } => Value::object([("any_of", any_of.write())]),
            Self::Exactly(value) => value.clone(),
        }
    }
}

/// What one column or more must hold.
#[derive(Clone, Debug, JsonSchema)]
pub struct Filter(
    #[schemars(with = "BTreeMap<String, Wanted>", extend("minProperties" = 1))] pub Vec<(String, Wanted)>,
);

impl Stored for Filter {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let wanted = || Flaw::Not("an object with a value for one column or more".into());
        let columns = value.as_object().filter(|columns| !columns.is_empty()).ok_or_else(wanted)?;
        columns.iter().map(|(name, own)| Ok((name.to_owned(), Wanted::read(own)?))).collect::<Result<_, _>>().map(Self)
    }

    fn write(&self) -> Value {
        Value::object(self.0.iter().map(|(name, wanted)| (name.as_str(), wanted.write())))
    }
}

/// The previous sibling of the same name, or null for none.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum Previous {
    None,
    Sibling(Node),
}

impl Stored for Previous {
    fn read(value: &Value) -> Result<Self, Flaw> {
        if value.is_null() { Ok(Self::None) } else { Node::read(value).map(Self::Sibling) }
    }

    fn write(&self) -> Value {
        self.sibling().map(Node::write).into()
    }
}

impl Previous {
    fn sibling(&self) -> Option<&Node> {
        if let Self::Sibling(node) = self { Some(node) } else { None }
    }
}

records! {
    pub struct Lines {
        #[schemars(length(min = 1))]
        pub lines: Vec<Line>,
    }

    pub struct LineCount {
        #[schemars(flatten)]
        pub test: LineTest,
        #[schemars(flatten)]
        pub count: Count,
    }

    #[schemars(extend("dependentSchemas" = {"tolerance": {"properties": {"value": {"type": "number"}}}}))]
    pub struct ValueEquals {
        #[schemars(with = "ValuePointer")]
        pub pointer: Pointer,
        pub value: Value,
        /// With it, any number or numeral that is this near will do.
        pub tolerance: Option<Amount>,
    }

    pub struct ValueAbsent {
        #[schemars(with = "ValuePointer")]
        pub pointer: Pointer,
    }

    pub struct TextAt {
        #[schemars(with = "ValuePointer")]
        pub pointer: Pointer,
        pub value: String,
        #[schemars(default)]
        pub normalize_whitespace: bool,
        /// In place of the text, the values of this attribute in and below the element, joined.
        pub text_attribute: Option<Filled>,
    }

    pub struct TextMatches {
        #[schemars(with = "ValuePointer")]
        pub pointer: Pointer,
        pub pattern: Pattern,
        #[schemars(default)]
        pub normalize_whitespace: bool,
        /// In place of the text, the values of this attribute in and below the element, joined.
        pub text_attribute: Option<Filled>,
    }

    pub struct MemberCount {
        /// It is empty for the whole file.
        #[schemars(with = "String", pattern("^(/([^~]|~[01])*)?$"))]
        pub pointer: Pointer,
        /// A selector, such as `[name=item]`.
        #[schemars(with = "Option<String>", pattern("^\\[[\\s\\S]+\\]$"))]
        pub matching: Option<Selector>,
        #[schemars(flatten)]
        pub count: Count,
    }

    pub struct RowWith {
        /// The table of a database. Without one, the file is separated values with a header.
        pub table: Option<Filled>,
        pub r#where: Filter,
    }

    pub struct RowCount {
        /// The table of a database. Without one, the file is separated values with a header.
        pub table: Option<Filled>,
        pub r#where: Option<Filter>,
        #[schemars(flatten)]
        pub count: Count,
    }

    pub struct DconfEquals {
        pub key: DconfKey,
        pub value: Filled,
    }

    pub struct DconfAbsent {
        pub key: DconfKey,
    }

    pub struct RecordCount {
        /// Every step down to the record's parent. A node here names only what matters.
        #[schemars(default)]
        pub within: Vec<Node>,
        pub record: Node,
        pub after: Option<Previous>,
        #[schemars(flatten)]
        pub count: Count,
        pub rules: Option<Rules>,
    }

    pub struct Outline {
        pub rules: Option<Rules>,
        pub expect: Node,
    }

    #[derive(Default, PartialEq)]
    pub struct StoredAs {
        pub line_ending: Option<LineEnding>,
        /// Every encoding of one byte for each character, or of a national standard, is `legacy`.
        pub encoding: Option<EncodingName>,
        pub byte_order_mark: Option<bool>,
        /// Whether any line ends in a space or a tab.
        pub trailing_spaces: Option<bool>,
        /// What stands between two cells.
        pub separator: Option<Separator>,
    }
}

impl RecordCount {
    pub fn query(&self) -> Query {
        let after = self.after.as_ref().map(|previous| previous.sibling().cloned());
        Query { within: self.within.clone(), record: self.record.clone(), after }
    }
}
