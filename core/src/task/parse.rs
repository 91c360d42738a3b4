//! Validates a task file. Unknown keys are errors, since a misspelt one would silently weaken a check.

use super::fields::{Fields, strings, whole_number};
use super::{Check, Count, Kind, NAME_RULE, Target, Task, VERSION, is_name};
use crate::error::Result;
use crate::format_version;
use crate::outline::{Node, Query, Rules};
use crate::paths;
use crate::pointer::{Pointer, Selector, escape};
use crate::reader::{Shape, reader_named, readers};
use crate::roles::DCONF_DATABASE;

use crate::value::Value;

const COMMON_FIELDS: [&str; 8] =
    ["containing", "id", "kind", "description", "file", "file_pattern", "except", "format"];
const TEXT_FIELDS: &[&str] = &["pointer", "value", "normalize_whitespace", "text_attribute"];

/// Each kind of check, and the fields of its own.
const KINDS: [(&str, &[&str]); 17] = [
    ("file_present", &[]),
    ("file_absent", &[]),
    ("lines_present", &["lines"]),
    ("lines_absent", &["lines"]),
    ("line_count", &["exact", "contains", "equals", "at_least", "at_most"]),
    ("value_equals", &["pointer", "value", "tolerance"]),
    ("value_absent", &["pointer"]),
    ("text_equals", TEXT_FIELDS),
    ("text_contains", TEXT_FIELDS),
    ("member_count", &["pointer", "matching", "equals", "at_least", "at_most"]),
    ("row_present", &["table", "where"]),
    ("row_absent", &["table", "where"]),
    ("row_count", &["table", "where", "equals", "at_least", "at_most"]),
    ("dconf_equals", &["key", "value"]),
    ("dconf_absent", &["key"]),
    ("record_count", &["rules", "within", "record", "after", "equals", "at_least", "at_most"]),
    ("unchanged", &["rules", "expect"]),
];

impl Task {
    pub fn parse(source: Value) -> Result<Self> {
        let fields = Fields { owner: "the task".into(), object: &source };
        if source.as_object().is_none() {
            return Err(fields.refuse("name", "is missing, as the file is not a JSON object"));
        }
        let version = fields.optional("version", "1 or more", |v| whole_number(v).filter(|v| *v > 0))?;
        format_version::check("the task", version.unwrap_or(1), VERSION)?;
        fields.allow_only(&["$schema", "version", "name", "prompt", "checks"])?;
        let name = fields.required("name", NAME_RULE, |name| name.as_str().filter(|name| is_name(name)))?.to_owned();
        let prompt = fields.text("prompt")?;
        let listed = fields
            .required("checks", "a list of one check or more", |list| list.as_array().filter(|all| !all.is_empty()))?;
        let checks: Vec<Check> =
            listed.iter().enumerate().map(|(at, check)| Check::parse(check, at + 1)).collect::<Result<_>>()?;
        let mut ids = std::collections::HashSet::new();
        if let Some(twice) = checks.iter().find(|check| !ids.insert(&check.id)) {
            return Err(fields.refuse("checks", format_args!("has two checks with the id {:?}", twice.id)));
        }
        Ok(Self { name, prompt, checks, source })
    }
}

impl Check {
    /// `number` counts from 1, and gives the id if there is none.
    pub fn parse(source: &Value, number: usize) -> Result<Self> {
        let id = source
            .field("id")
            .as_str()
            .filter(|id| !id.is_empty())
            .map_or_else(|| format!("check-{number}"), str::to_owned);
        let fields = Fields { owner: format!("check {id:?}"), object: source };
        let any_field: Vec<&str> = KINDS.iter().flat_map(|kind| kind.1).chain(&COMMON_FIELDS).copied().collect();
        let name = fields.text("kind").or_else(|missing| fields.allow_only(&any_field).and(Err(missing)))?;
        let (_, own) = KINDS.iter().find(|kind| kind.0 == name).ok_or_else(|| {
            fields.unknown("kind", &format!("is {name:?}, which is no kind of check"), &name, KINDS.map(|kind| kind.0))
        })?;
        fields.allow_only(&[&COMMON_FIELDS, *own].concat())?;
        fields.optional_text("id")?;
        fields.optional_text("description")?;
        let format = fields.optional_text("format")?;
        let is_format =
            |name: &str| reader_named(name).is_some_and(|reader| reader.descriptor().shape != Shape::Compression);
        if let Some(format) = format.as_deref().filter(|format| !is_format(format) && *format != crate::reading::BINARY)
        {
            let known = readers().iter().map(|reader| reader.descriptor().name).filter(|name| is_format(name));
            return Err(fields.unknown(
                "format",
                &format!("is {format:?}, which this deskcap cannot force"),
                format,
                known,
            ));
        }
        let is_dconf = name.starts_with("dconf_");
        let target = if is_dconf && source.get("file").or(source.get("file_pattern")).is_none() {
            Target::File(DCONF_DATABASE.into())
        } else {
            target(&fields)?
        };
        let format = format.or(is_dconf.then(|| "dconf".to_owned()));
        Ok(Self { id, target, format, kind: kind(&name, &fields)?, source: source.clone() })
    }
}

fn target(fields: &Fields<'_>) -> Result<Target> {
    let field = fields.one_of(&["file", "file_pattern"])?;
    let wanted = "a path from the home, with no leading /, no . and no ..";
    let path =
        fields.required(field, wanted, |path| path.as_str().filter(|path| paths::is_plain_relative(path)))?.to_owned();
    let containing = fields.optional_text("containing")?;
    match (field, fields.optional("except", "a list of file names", strings)?) {
        ("file", _) if containing.is_some() => Err(fields.refuse("containing", "goes only with \"file_pattern\"")),
        ("file", None) => Ok(Target::File(path)),
        ("file", Some(_)) => Err(fields.refuse("except", "goes only with \"file_pattern\"")),
        _ if paths::parent(&path).contains('*') => Err(fields.refuse(field, "may have a * only in the file's name")),
        (_, except) => Ok(Target::Pattern { pattern: path, except: except.unwrap_or_default(), containing }),
    }
}

fn kind(name: &str, fields: &Fields<'_>) -> Result<Kind> {
    let node = |field: &str, value: &Value| {
        Node::from_value(value).map_err(|problem| fields.refuse(field, format_args!("is not valid: {problem}")))
    };
    let any = |field: &str| fields.required(field, "any JSON value", Some);
    Ok(match name {
        "file_present" | "file_absent" => Kind::File { present: name == "file_present" },
        "lines_present" | "lines_absent" => {
            let usable = |lines: &Vec<String>| !lines.is_empty() && !lines.iter().any(|line| line.contains('\n'));
            let lines = fields.required("lines", "a list of one string or more, none with a line break", |v| {
                strings(v).filter(usable)
            })?;
            Kind::Lines { lines, present: name == "lines_present" }
        }
        "line_count" => {
            let field = fields.one_of(&["exact", "contains"])?;
            let text = fields
                .required(field, "a string with no line break", |v| v.as_str().filter(|text| !text.contains('\n')))?;
            Kind::LineCount { text: text.to_owned(), whole: field == "exact", count: fields.count()? }
        }
        "value_equals" => {
            let number = |value: &Value| if let Value::Number(number) = value { Some(number.to_f64()) } else { None };
            let (value, tolerance) = (
                any("value")?,
                fields.optional("tolerance", "a number, 0 or more", |v| number(v).filter(|t| *t >= 0.0))?,
            );
            if tolerance.is_some() && number(value).is_none() {
                return Err(fields.refuse("value", "must be a number, as there is a tolerance"));
            }
            Kind::ValueEquals { pointer: fields.pointer(false)?, value: value.clone(), tolerance }
        }
        "value_absent" => Kind::ValueAbsent { pointer: fields.pointer(false)? },
        "text_equals" | "text_contains" => {
            let whole = name == "text_equals";
            let switch = |value: &Value| if let Value::Bool(on) = value { Some(*on) } else { None };
            let normalize_whitespace =
                fields.optional("normalize_whitespace", "true or false", switch)?.unwrap_or(false);
            let value = fields.required("value", "a string", Value::as_str)?;
            if !whole && (if normalize_whitespace { value.trim() } else { value }).is_empty() {
                return Err(fields.refuse("value", "is empty, and every text contains that"));
            }
            let (pointer, attribute) = (fields.pointer(false)?, fields.optional_text("text_attribute")?);
            Kind::Text { pointer, value: value.to_owned(), whole, normalize_whitespace, attribute }
        }
        "member_count" => {
            let selector = |text: &Value| Selector::parse(&text.as_str()?.replace("~1", "/").replace("~0", "~")).ok();
            let matching = fields.optional("matching", "a selector, such as [name=item]", selector)?;
            Kind::MemberCount { pointer: fields.pointer(true)?, matching, count: fields.count()? }
        }
        "row_present" | "row_absent" | "row_count" => {
            let columns =
                |value: &Value| value.as_object().filter(|columns| !columns.is_empty()).map(|_| value.clone());
            let wanted = "an object with a value for one column or more";
            let (filter, count) = match name {
                "row_count" => (fields.optional("where", wanted, columns)?.unwrap_or_default(), fields.count()?),
                "row_present" => (fields.required("where", wanted, columns)?, Count::AtLeast(1)),
                _ => (fields.required("where", wanted, columns)?, Count::Equals(0)),
            };
            Kind::Rows { table: fields.text("table")?, filter, count }
        }
        "dconf_equals" | "dconf_absent" => {
            let pointer = fields.required("key", "a dconf key, such as /org/example/editor/wrap", |key| {
                let (group, key) =
                    key.as_str().filter(|key| key.starts_with('/') && !key.ends_with('/'))?.rsplit_once('/')?;
                Pointer::parse(&format!("/groups/{}/{}", escape(group.strip_prefix('/').unwrap_or("/")), escape(key)))
                    .ok()
            })?;
            match name {
                "dconf_absent" => Kind::ValueAbsent { pointer },
                _ => Kind::ValueEquals { pointer, value: fields.text("value")?.into(), tolerance: None },
            }
        }
        "record_count" => {
            let within = fields.optional("within", "a list of nodes", Value::as_array)?.unwrap_or_default();
            let after = fields
                .object
                .get("after")
                .map(|after| (!after.is_null()).then(|| node("after", after)).transpose())
                .transpose()?;
            let within = within.iter().map(|step| node("within", step)).collect::<Result<_>>()?;
            let query = Box::new(Query { within, record: node("record", any("record")?)?, after });
            Kind::RecordCount { rules: rules(fields)?, query, count: fields.count()? }
        }
        _ => {
            let wanted = "the expected outline, which a draft writes only to --task-out";
            let expected =
                node("expect", fields.required("expect", wanted, |value| value.as_object().map(|_| value))?)?;
            Kind::Unchanged { rules: rules(fields)?, expected: Box::new(expected) }
        }
    })
}

fn rules(fields: &Fields<'_>) -> Result<Box<Rules>> {
    let Some(stored) = fields.object.get("rules") else { return Ok(Box::default()) };
    serde_json::from_str(&stored.to_string()).map_err(|error| {
        let problem = error.to_string();
        fields.refuse("rules", format_args!("is not valid: {}", problem.split(" at line ").next().unwrap_or_default()))
    })
}
