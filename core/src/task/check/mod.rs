//! One check of a task.

pub mod kinds;

use super::target::{Target, TargetFields};
use crate::fold::{composed_value, folded_value};
use crate::reader::{Shape, reader_named, readers};
use crate::reading::BINARY;
use crate::roles::DCONF_DATABASE;
use crate::stored::{Filled, Flaw, Member, Problem, Stored, allow_only, records};
use crate::value::Value;
use kinds::{KINDS, Kind};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It says that something was done, and counts towards the score.
    Goal,
    /// It says that nothing was harmed. If it fails, the score is 0.
    Guard,
}

impl Stored for Role {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let known = [Self::Goal, Self::Guard].into_iter().find(|role| role.write() == *value);
        known.ok_or_else(|| Flaw::Not("goal or guard".into()))
    }

    fn write(&self) -> Value {
        if *self == Self::Goal { "goal" } else { "guard" }.into()
    }
}

records! {
    /// The fields that any kind of check may have, beside its target.
    pub struct Common {
        /// Without one it is `check-N`.
        pub id: Option<Filled>,
        pub description: Option<Filled>,
        /// The reader to use; `binary` means the bytes themselves.
        pub format: Option<Filled>,
        /// The id of one of the task's `readers`. The check then sees what that prints, and may leave out its file.
        pub reader: Option<Filled>,
        /// Without one, `unchanged`, `rows_kept`, `document_kept` and `files_intact` are guards, and the other kinds are goals.
        pub role: Option<Role>,
        /// The id of the part that a goal belongs to.
        pub part: Option<Filled>,
    }
}

/// The fields that format 1 did not have.
const LATER_FIELDS: [&str; 3] = ["role", "part", "matches"];

#[derive(Clone, Debug)]
pub struct Check {
    pub id: String,
    pub description: Option<String>,
    pub role: Role,
    pub part: Option<String>,
    pub target: Target,
    /// The reader to use. Without one, only the base formats apply.
    pub format: Option<String>,
    /// The id of the command reader whose answer stands in for the file.
    pub reader: Option<String>,
    pub kind: Kind,
    /// The check as its file spells it.
    pub source: Value,
}

/// A check: a kind with its fields, and the file or folder that it looks at.
#[derive(JsonSchema)]
#[schemars(rename = "Check", extend("unevaluatedProperties" = false))]
#[expect(dead_code, reason = "it gives the schema of what `Check::parse` reads")]
pub(super) struct CheckFields {
    #[schemars(flatten)]
    common: Common,
    #[schemars(flatten)]
    target: TargetFields,
    #[schemars(flatten)]
    kind: Kind,
}

fn usual_role(kind: &Kind) -> Role {
    if matches!(kind, Kind::Unchanged(_) | Kind::RowsKept(_) | Kind::DocumentKept(_) | Kind::FilesIntact(_)) {
        Role::Guard
    } else {
        Role::Goal
    }
}

fn validate_format(format: &str) -> Result<(), Problem> {
    let is_format = |name: &&str| reader_named(name).is_some_and(|own| own.descriptor().shape != Shape::Compression);
    if format == BINARY || is_format(&format) {
        return Ok(());
    }
    let known = readers().iter().map(|reader| reader.descriptor().name).filter(is_format);
    Err(Problem::unknown("format", &format!("is {format:?}, which this deskcap cannot force"), format, known))
}

/// `source` with its text as views are folded. Paths stay, and so do the spaces in a text that is only searched for.
fn folded(source: &Value, kind: &str) -> Value {
    Value::object(source.members().map(|(key, value)| match key {
        "lines" | "exact" | "where" => (key, folded_value(value)),
        "value" if kind != "text_contains" => (key, folded_value(value)),
        "files" | "sets" | "to" | "renamed" | "nothing_else_in" | "except" | "checks" => (key, value.clone()),
        _ => (key, composed_value(value)),
    }))
}

impl Check {
    /// A check that a program makes. [`Check::spelled`] gives it its source.
    pub fn new(target: Target, format: Option<&str>, kind: Kind) -> Self {
        let (role, format) = (usual_role(&kind), format.map(str::to_owned));
        let (description, part, reader) = (None, None, None);
        Self { id: String::new(), description, role, part, target, format, reader, kind, source: Value::Null }
    }

    /// A check of the answer or of the live state, which names no file.
    pub fn of_episode(kind: Kind) -> Self {
        Self::new(Target::File(kind.episode_file().unwrap_or_default().into()), None, kind)
    }

    /// The check with a source that says what its fields do.
    pub fn spelled(self) -> Self {
        let text = |key: &'static str, text: Option<&String>| text.map(|text| (key, text.as_str().into()));
        let role = (self.role != usual_role(&self.kind)).then(|| ("role", self.role.write()));
        let head = [
            text("id", Some(&self.id).filter(|id| !id.is_empty())),
            Some(("kind", self.kind.name().into())),
            role,
            text("part", self.part.as_ref()),
            text("description", self.description.as_ref()),
        ];
        let pairs = head
            .into_iter()
            .flatten()
            .chain(self.target.fields().into_iter().filter(|_| self.kind.episode_file().is_none()));
        let reading = text("reader", self.reader.as_ref()).into_iter().chain(text("format", self.format.as_ref()));
        let source = Value::object(pairs.chain(reading).chain(self.kind.fields()));
        Self { source, ..self }
    }

    /// `number` counts from 1, and gives the id if there is none.
    pub(super) fn id_of(source: &Value, number: usize) -> String {
        let own = source.field("id").as_str().filter(|id| !id.is_empty());
        own.map_or_else(|| format!("check-{number}"), str::to_owned)
    }

    /// A check of a task of the format `version`.
    pub(super) fn parse(source: &Value, id: String, version: u32) -> Result<Self, Problem> {
        use crate::stored::Record;
        let common = || [Common::keys(), vec!["kind"]].concat();
        let name = <Filled as Member>::read_from(source, "kind").or_else(|missing| {
            let own = KINDS.iter().flat_map(|kind| (kind.keys)());
            let any: Vec<&str> = own.chain(common()).chain(Target::FILE_KEYS).chain([Target::FOLDER_KEY]).collect();
            allow_only(source, &any).and(Err(missing))
        })?;
        let known = KINDS.iter().find(|kind| kind.name == &*name).ok_or_else(|| {
            let what = format!("is {:?}, which is no kind of check", &*name);
            Problem::unknown("kind", &what, &name, KINDS.iter().map(|kind| kind.name))
        })?;
        let later = LATER_FIELDS.into_iter().find(|key| version < 2 && source.get(key).is_some());
        if let Some(field) = later.or((known.since > version).then_some("kind")) {
            return Err(Problem::new(field, "needs task format 2; give the task \"version\": 2"));
        }
        let allowed = |target: &[&'static str]| allow_only(source, &[&common(), target, &(known.keys)()].concat());
        allowed(&[&Target::FILE_KEYS[..], &[Target::FOLDER_KEY]].concat())?;
        let Common { description, format, reader, role, part, .. } = Common::read_fields(source)?;
        format.as_deref().map(validate_format).transpose()?;
        let kind = if version < 2 { (known.read)(source) } else { (known.read)(&folded(source, &name)) }?;
        kind.validate()?;
        let is_dconf = matches!(kind, Kind::DconfEquals(_) | Kind::DconfAbsent(_));
        let target = if let Some(file) = kind.episode_file() {
            allowed(&[])?;
            Target::File(file.into())
        } else if kind.is_about_a_folder() || matches!(kind, Kind::AnyOf(_)) && source.get(Target::FOLDER_KEY).is_some()
        {
            allowed(&[Target::FOLDER_KEY])?;
            Target::Folder(Member::read_from(source, Target::FOLDER_KEY)?)
        } else if is_dconf && source.get("file").or(source.get("file_pattern")).is_none() {
            Target::File(DCONF_DATABASE.into())
        } else {
            allowed(&Target::FILE_KEYS)?;
            Target::read(source)?
        };
        if kind.document_edit().is_some() && format.is_none() {
            return Err(Problem::new("format", "is missing; it must be opendocument or ooxml"));
        }
        if reader.is_some() && matches!(target, Target::Folder(_)) {
            return Err(Problem::new("reader", "goes only with a check of one file"));
        }
        let role = role.unwrap_or(usual_role(&kind));
        if role == Role::Guard && part.is_some() {
            return Err(Problem::new("part", "goes only with a goal, and this check is a guard"));
        }
        let text = |own: Option<Filled>| own.map(|text| text.0);
        let format = text(format).or(is_dconf.then(|| "dconf".to_owned()));
        Ok(Self {
            id,
            description: text(description),
            role,
            part: text(part),
            target,
            format,
            reader: text(reader),
            kind,
            source: source.clone(),
        })
    }

    pub fn is_guard(&self) -> bool {
        self.role == Role::Guard
    }

    /// The check, and each alternative in it at any depth.
    pub fn with_alternatives(&self) -> Vec<&Check> {
        let inner = if let Kind::AnyOf(own) = &self.kind { &own.checks[..] } else { &[] };
        [self].into_iter().chain(inner.iter().flat_map(Check::with_alternatives)).collect()
    }
}

/// The alternatives of an `any_of`.
#[derive(Clone, Debug, JsonSchema)]
pub struct AnyOf {
    /// One that names no file or folder has that of the `any_of`, and its format and reader.
    #[schemars(with = "Vec<CheckFields>", length(min = 1))]
    pub checks: Vec<Check>,
}

impl crate::stored::Record for AnyOf {
    fn keys() -> Vec<&'static str> {
        vec!["checks"]
    }

    fn read_fields(object: &Value) -> Result<Self, Problem> {
        let target_keys = || Target::FILE_KEYS.into_iter().chain([Target::FOLDER_KEY]);
        let alternative = |(at, source): (usize, &Value)| {
            let has_target = target_keys().any(|key| source.get(key).is_some());
            let inherited = target_keys().chain(["format", "reader"]).filter(|_| !has_target);
            let inherited = inherited.filter_map(|key| Some((key, object.get(key)?)));
            let whole = Value::object(inherited.chain(source.members()).map(|(key, own)| (key, own.clone())));
            let parsed = match ["role", "part"].into_iter().find(|key| source.get(key).is_some()) {
                Some(key) => Err(Problem::new(key, "goes on the any_of itself")),
                None => Check::parse(&whole, Check::id_of(source, at + 1), super::VERSION),
            };
            parsed.map_err(|problem| {
                Problem::new("checks", format_args!("is not valid: in number {}, {problem}", at + 1))
            })
        };
        let sources: Vec<Value> = Member::read_from(object, "checks")?;
        Ok(Self { checks: sources.iter().enumerate().map(alternative).collect::<Result<_, _>>()? })
    }

    fn fields(&self) -> crate::stored::Pairs {
        vec![("checks", Value::array(self.checks.iter().map(|check| check.source.clone())))]
    }
}
