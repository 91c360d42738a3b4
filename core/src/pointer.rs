//! RFC 6901 pointers, with selectors that name a member of an array by what it holds.

use crate::text::collapse_whitespace;
use crate::value::Value;
use std::fmt;

const DEEPEST_SELECTOR_PATH: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pointer {
    segments: Vec<String>,
}

/// One or more conditions that a member must all meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    conditions: Vec<Condition>,
    spelling: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Condition {
    Field { key: String, value: String },
    Attribute { key: String, value: String },
    OwnText { value: String },
    Descendant { path: Vec<String>, attribute: Option<String>, value: String },
}

/// Why a pointer cannot be followed, as opposed to naming nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PointerError {
    #[error("a pointer must be empty or start with /")]
    NoLeadingSlash,
    #[error("~ must be followed by 0 or 1")]
    BadEscape,
    #[error("{0} is not a selector such as [KEY=VALUE], [@KEY=VALUE] or [>CHILD=VALUE]")]
    BadSelector(String),
    #[error("{0} matches no member")]
    NoMatch(String),
    #[error("{0} matches {1} members, not one")]
    Ambiguous(String, usize),
}

/// One segment of a pointer, escaped.
pub fn escape(segment: &str) -> String {
    segment.replace('~', "~0").replace('/', "~1")
}

impl Pointer {
    pub fn parse(text: &str) -> Result<Self, PointerError> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(PointerError::NoLeadingSlash);
        }
        if text.split('~').skip(1).any(|after| !after.starts_with(['0', '1'])) {
            return Err(PointerError::BadEscape);
        }
        Ok(Self { segments: text.split('/').skip(1).map(|raw| raw.replace("~1", "/").replace("~0", "~")).collect() })
    }

    pub fn segments(&self) -> &[String] {
        &self.segments
    }

    /// The value named, or `None` if there is none.
    pub fn resolve<'a>(&self, root: &'a Value) -> Result<Option<&'a Value>, PointerError> {
        let trail = self.trail(root)?;
        Ok(trail.get(self.segments.len()).copied())
    }

    /// `root` and each value passed on the way, as far as the pointer leads.
    pub fn trail<'a>(&self, root: &'a Value) -> Result<Vec<&'a Value>, PointerError> {
        let mut trail = vec![root];
        for (depth, segment) in self.segments.iter().enumerate() {
            let next = match trail[depth] {
                Value::Array(items) if segment.starts_with('[') => {
                    let selector = Selector::parse(segment)?;
                    let mut matches = items.iter().filter(|item| selector.matches(item));
                    match (matches.next(), matches.count()) {
                        (None, _) if depth + 1 < self.segments.len() => {
                            return Err(PointerError::NoMatch(segment.clone()));
                        }
                        (only, 0) => only,
                        (_, others) => return Err(PointerError::Ambiguous(segment.clone(), others + 1)),
                    }
                }
                Value::Array(items) => segment
                    .parse::<usize>()
                    .ok()
                    .filter(|index| index.to_string() == *segment)
                    .and_then(|i| items.get(i)),
                other => other.get(segment),
            };
            let Some(next) = next else { break };
            trail.push(next);
        }
        Ok(trail)
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments.iter().try_for_each(|segment| write!(out, "/{}", escape(segment)))
    }
}

impl Selector {
    /// Reads an unescaped segment such as `[name=Object][@id=7]`.
    pub fn parse(segment: &str) -> Result<Self, PointerError> {
        let inner = segment.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let conditions = inner.and_then(|inner| inner.split("][").map(Condition::parse).collect());
        let spelling = segment.to_owned();
        match conditions {
            Some(conditions) => Ok(Self { conditions, spelling }),
            None => Err(PointerError::BadSelector(spelling)),
        }
    }

    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    pub fn matches(&self, member: &Value) -> bool {
        self.conditions.iter().all(|condition| condition.matches(member))
    }

    /// The text that the last condition asks for.
    pub(crate) fn last_value(&self) -> &str {
        self.conditions.last().map_or("", |condition| match condition {
            Condition::Field { value, .. }
            | Condition::Attribute { value, .. }
            | Condition::OwnText { value }
            | Condition::Descendant { value, .. } => value,
        })
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let (subject, value) = text.split_once('=')?;
        let value = value.to_owned();
        let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        if let Some(key) = subject.strip_prefix('@') {
            return Some(Self::Attribute { key: named(key)?, value });
        }
        if subject == ">text()" {
            return Some(Self::OwnText { value });
        }
        let Some(path) = subject.strip_prefix('>') else { return Some(Self::Field { key: named(subject)?, value }) };
        let (path, attribute) = match path.split_once('@') {
            Some((path, attribute)) => (path, Some(named(attribute)?)),
            None => (path, None),
        };
        let path: Vec<String> = path.split('/').map(named).collect::<Option<_>>()?;
        (path.len() <= DEEPEST_SELECTOR_PATH).then_some(Self::Descendant { path, attribute, value })
    }

    fn matches(&self, member: &Value) -> bool {
        match self {
            Self::Field { key, value } => member.field(key).as_str() == Some(value),
            Self::Attribute { key, value } => member.field("attributes").field(key).as_str() == Some(value),
            // A member that is no element may have a key of this name, which format 1 could already ask for.
            Self::OwnText { value } => match member.as_element() {
                Some(_) => has_descendant(member, &[], None, value),
                None => member.field("text()").as_str() == Some(value),
            },
            Self::Descendant { path, attribute, value } => has_descendant(member, path, attribute.as_deref(), value),
        }
    }
}

fn has_descendant(member: &Value, path: &[String], attribute: Option<&str>, value: &str) -> bool {
    match (path.split_first(), member.as_element()) {
        (Some((name, rest)), Some(element)) => element.children.iter().any(|child| {
            child.as_element().is_some_and(|child| child.name == name) && has_descendant(child, rest, attribute, value)
        }),
        (Some((key, rest)), None) => member.get(key).is_some_and(|inner| has_descendant(inner, rest, attribute, value)),
        (None, Some(element)) => match attribute {
            Some(attribute) => element.attribute(attribute) == Some(value),
            None => collapse_whitespace(&element.text()) == collapse_whitespace(value),
        },
        (None, None) => attribute.is_none() && member.as_str() == Some(value),
    }
}

/// Fields that tell a record from its siblings, best first.
pub(crate) const IDENTIFYING: [&str; 8] = ["id", "uid", "uuid", "guid", "key", "name", "title", "label"];

/// How well the field `name` identifies its record, lower being better; a namespace prefix does not count.
pub(crate) fn identifying_rank(name: &str) -> Option<usize> {
    let local = name.rsplit([':', '@']).next().unwrap_or(name);
    IDENTIFYING.iter().position(|known| known.eq_ignore_ascii_case(local))
}

/// Selectors that `member` meets, the most telling first.
pub(crate) fn candidate_selectors(member: &Value) -> Vec<String> {
    let condition = |prefix: &str, (key, value): (&str, &Value)| {
        let value = value.as_str().filter(|value| value.len() <= 80 && !value.contains(['[', ']', '\n']))?;
        (!key.is_empty() && !key.contains(['[', ']', '=', '@', '>'])).then(|| format!("[{prefix}{key}={value}]"))
    };
    let identifying = |prefix: &str, holder: &Value| {
        let mut fields: Vec<_> = holder.members().filter(|(key, _)| identifying_rank(key).is_some()).collect();
        fields.sort_by_key(|(key, _)| identifying_rank(key));
        fields.into_iter().filter_map(|field| condition(prefix, field)).collect::<Vec<_>>()
    };
    let Some(element) = member.as_element() else { return identifying("", member) };
    let tag = format!("[name={}]", element.name);
    let mut refinements = vec![String::new()];
    refinements.extend(identifying("@", member.field("attributes")));
    refinements.extend(
        element.elements().take(8).filter(|child| identifying_rank(child.name).is_some()).filter_map(|child| {
            condition(">", (child.name, &Value::from(collapse_whitespace(&child.text()).as_ref())))
        }),
    );
    let leading: Vec<String> = element.attributes().take(2).filter_map(|field| condition("@", field)).collect();
    refinements.extend((1..=leading.len()).map(|count| leading[..count].concat()));
    refinements.into_iter().map(|refinement| format!("{tag}{refinement}")).collect()
}

/// The escaped segment for the member at `index`: a selector if one names it alone, else its position.
pub(crate) fn segment_for(items: &[Value], index: usize) -> String {
    let names_it_alone = |text: &String| {
        Selector::parse(text).is_ok_and(|selector| {
            items.iter().enumerate().all(|(other, item)| selector.matches(item) == (other == index))
        })
    };
    candidate_selectors(&items[index])
        .into_iter()
        .find(names_it_alone)
        .map_or_else(|| index.to_string(), |s| escape(&s))
}

/// A step from a container to one of its members.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The pointer that follows `steps` from `root`, with selectors where they serve.
pub(crate) fn spell(root: &Value, steps: &[Step<'_>]) -> String {
    let mut pointer = String::new();
    let mut here = root;
    for step in steps {
        let (segment, next) = match *step {
            Step::Key(key) => (escape(key), here.field(key)),
            Step::Index(index) if index < here.items().len() => {
                (segment_for(here.items(), index), &here.items()[index])
            }
            Step::Index(index) => (index.to_string(), &Value::Null),
        };
        pointer.push('/');
        pointer.push_str(&segment);
        here = next;
    }
    pointer
}
