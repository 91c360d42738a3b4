//! Validates a task file as a whole: its version, and what its checks refer to.

use super::check::Check;
use super::commands::{CommandReader, Commands, add_samples};
use super::file::{DEFAULT_PART, Part, Task, TaskFile};
use super::kinds::{FileList, Kind};
use super::target::Target;
use super::{Asset, Assets, VERSION};
use crate::error::{Code, Error, Result};
use crate::files::Files;
use crate::format_version;
use crate::reader::{reader_named, readers};
use crate::reading::Views;
use crate::stored::{Filled, Member, Problem, Record, Stored, allow_only};
use crate::value::Value;
use std::collections::{BTreeMap, HashSet};

/// Editors find the schema by it.
const SCHEMA_KEY: &str = "$schema";
const LATER_FIELDS: [&str; 4] = ["views", "parts", "choices", "assets"];

fn refusal(owner: &str, problem: Problem) -> Error {
    let next_step = "Mend the task file; `deskcap schema task` prints its JSON Schema.";
    Error::new(Code::InvalidTask, format!("{owner}: {problem}"), next_step)
}

fn of_task(problem: Problem) -> Error {
    refusal("the task", problem)
}

fn repeated<'a>(mut ids: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    ids.find(|id| !seen.insert(*id))
}

fn version(source: &Value) -> Result<u32> {
    if source.as_object().is_none() {
        return Err(of_task(Problem::new("name", "is missing, as the file is not a JSON object")));
    }
    let given = <Option<u64>>::read_from(source, "version").ok().filter(|version| *version != Some(0));
    let version = given.ok_or_else(|| of_task(Problem::new("version", "must be 1 or more")))?.unwrap_or(1);
    format_version::check("the task", version, VERSION)?;
    match LATER_FIELDS.into_iter().find(|key| version < 2 && source.get(key).is_some()) {
        Some(key) => Err(of_task(Problem::new(key, "needs task format 2; give the task \"version\": 2"))),
        None => Ok(version as u32),
    }
}

fn views(named: BTreeMap<String, u64>) -> Result<Views> {
    let version = |(name, version): (String, u64)| {
        let Some(reader) = reader_named(&name) else {
            let known = readers().iter().map(|reader| reader.descriptor().name);
            return Err(of_task(Problem::unknown(
                "views",
                &format!("names {name:?}, which is no reader"),
                &name,
                known,
            )));
        };
        format_version::check(&format!("the task's {name} view"), version, reader.descriptor().version)?;
        if version == 0 {
            return Err(of_task(Problem::new("views", "must give each reader a version of 1 or more")));
        }
        Ok((name, version as u32))
    };
    named.into_iter().map(version).collect::<Result<_>>().map(Views::Named)
}

/// The parts, with the one of the goals that name none.
fn parts(mut parts: Vec<Part>, checks: &[Check]) -> Result<Vec<Part>> {
    let refuse = |problem: String| Err(of_task(Problem::new("parts", problem)));
    if let Some(twice) = repeated(parts.iter().map(|part| &*part.id)) {
        return refuse(format!("has two parts with the id {twice:?}"));
    }
    let goals = || checks.iter().filter(|check| !check.is_guard());
    if goals().any(|goal| goal.part.is_none()) && !parts.iter().any(|part| &*part.id == DEFAULT_PART) {
        parts.push(Part { id: Filled(DEFAULT_PART.into()), weight: None, description: None });
    }
    let known: HashSet<&str> = parts.iter().map(|part| &*part.id).collect();
    if let Some((goal, part)) =
        goals().find_map(|goal| Some((goal, goal.part.as_deref().filter(|id| !known.contains(id))?)))
    {
        let what = format!("is {part:?}, which is not among the task's \"parts\"");
        let problem = Problem::unknown("part", &what, part, parts.iter().map(|part| &*part.id));
        return Err(refusal(&format!("check {:?}", goal.id), problem));
    }
    let used: HashSet<&str> = goals().map(|goal| goal.part.as_deref().unwrap_or(DEFAULT_PART)).collect();
    match parts.iter().find(|part| !used.contains(&*part.id) || part.weight() == 0.0) {
        Some(part) if part.weight() == 0.0 => refuse(format!("gives {:?} no weight; it must be above 0", &*part.id)),
        Some(part) => refuse(format!("has {:?}, which no goal belongs to, so doing nothing would earn it", &*part.id)),
        None => Ok(parts),
    }
}

fn validate_assets(check: &Check, assets: &Assets) -> Result<(), Problem> {
    let unknown = |field: &str, name: &str, holding: &str| {
        let what = format!("is {name:?}, and no asset of that name has {holding:?}");
        Err(Problem::unknown(field, &what, name, assets.keys().map(String::as_str)))
    };
    if let Some((asset, _)) =
        check.kind.document_edit().filter(|own| !matches!(assets.get(own.0), Some(Asset::Document(_))))
    {
        return unknown("asset", asset, "document");
    }
    let lists = match &check.kind {
        Kind::SameAs(own) if !matches!(assets.get(&*own.asset), Some(Asset::Base64(_))) => {
            return unknown("asset", &own.asset, "base64");
        }
        Kind::FilesPresent(own) => vec![&own.files],
        Kind::FilesMoved(own) => vec![&own.files],
        Kind::FilesDeleted(own) => vec![&own.files],
        Kind::FilesIntact(own) => own.sets.iter().map(|set| &set.files).collect(),
        _ => Vec::new(),
    };
    match lists.into_iter().find(|list| list.listing(assets).is_none()) {
        Some(FileList::Asset(name)) => unknown("files", name, "files"),
        _ => Ok(()),
    }
}

/// The check with its reader's file, if it names a reader and no file. So too each of its alternatives.
fn with_readers_file(source: &Value, commands: &Commands, has_target: bool) -> Result<Value, Problem> {
    let mut has_target = has_target || Target::FILE_KEYS.iter().any(|key| source.get(key).is_some());
    let mut whole = source.clone();
    if let Some(id) = source.field("reader").as_str() {
        let known = commands.readers().iter().map(|reader| &*reader.id);
        let what = format!("is {id:?}, which is not among the task's \"readers\"");
        let (key, file) =
            commands.named(id).ok_or_else(|| Problem::unknown("reader", &what, id, known))?.target_field();
        if !std::mem::replace(&mut has_target, true) {
            whole = whole.with(key, file);
        }
    }
    let Some(alternatives) = source.field("checks").as_array() else { return Ok(whole) };
    let each = alternatives.iter().map(|own| with_readers_file(own, commands, has_target));
    Ok(whole.with("checks", Value::array(each.collect::<Result<Vec<_>, _>>()?)))
}

impl Commands {
    /// From a list such as a task's `readers`, or from an object that has one.
    pub fn parse(source: &Value) -> Result<Self> {
        let holder = Value::object([("readers", source.get("readers").unwrap_or(source).clone())]);
        let readers = Vec::<CommandReader>::read_from(&holder, "readers");
        let without_samples = |all: Vec<_>| all.into_iter().map(|own| CommandReader { sample: None, ..own }).collect();
        readers.and_then(|all| Self::new(without_samples(all), &Assets::new())).map_err(|problem| {
            let next_step = "Give a list of {id, file, argv, output}; `deskcap schema task` describes each field.";
            Error::new(Code::InvalidTask, problem.to_string(), next_step)
        })
    }
}

impl Task {
    /// The task with the seed's file as the sample of each reader that has none.
    pub fn with_samples(&self, seed: &dyn Files) -> Result<Self> {
        let (mut readers, mut assets) = (self.commands.readers().to_vec(), self.assets.clone());
        add_samples(&mut readers, &mut assets, seed);
        if readers.iter().map(|own| &own.sample).eq(self.commands.readers().iter().map(|own| &own.sample)) {
            return Ok(self.clone());
        }
        self.respelled(self.source.with("readers", readers.write()).with("assets", assets.write()))
    }

    /// Another task whose commands run where this one's do.
    pub(super) fn respelled(&self, source: Value) -> Result<Self> {
        let mut task = Self::parse(source)?;
        task.commands.run_as(&self.commands);
        Ok(task)
    }

    pub fn parse(source: Value) -> Result<Self> {
        let version = version(&source)?;
        allow_only(&source, &[vec![SCHEMA_KEY], TaskFile::keys()].concat()).map_err(of_task)?;
        let file = TaskFile::read_fields(&source).map_err(of_task)?;
        if file.checks.is_empty() {
            return Err(of_task(Problem::new("checks", "must be a list of one check or more")));
        }
        let commands = Commands::new(file.readers, &file.assets).map_err(of_task)?;
        let check = |(at, source): (usize, &Value)| {
            let id = Check::id_of(source, at + 1);
            let whole = with_readers_file(source, &commands, false);
            let parsed = whole.and_then(|whole| Check::parse(&whole, id.clone(), version)).and_then(|check| {
                check.with_alternatives().into_iter().try_for_each(|own| validate_assets(own, &file.assets))?;
                Ok(check)
            });
            parsed.map_err(|problem| refusal(&format!("check {id:?}"), problem))
        };
        let checks: Vec<Check> = file.checks.iter().enumerate().map(check).collect::<Result<_>>()?;
        if let Some(twice) = repeated(checks.iter().map(|check| check.id.as_str())) {
            return Err(of_task(Problem::new("checks", format_args!("has two checks with the id {twice:?}"))));
        }
        let (views, parts) = (views(file.views)?, parts(file.parts, &checks)?);
        Ok(Self {
            version,
            name: file.name.0,
            prompt: file.prompt.0,
            views,
            commands,
            parts,
            checks,
            assets: file.assets,
            source,
        })
    }

    /// The task with these checks in place of its own, and without the parts that none of them belongs to.
    pub fn with_checks<'a>(&self, checks: impl Iterator<Item = &'a Check> + Clone) -> Result<Self> {
        let is_used = |part: &&Value| checks.clone().any(|check| check.part.as_deref() == part.field("id").as_str());
        let parts = Value::array(self.source.field("parts").items().iter().filter(is_used).cloned());
        let source = self.source.with("checks", Value::array(checks.clone().map(|check| check.source.clone())));
        // A document that no check reads any more would only tell what is in it.
        let is_read = |name: &str| {
            checks
                .clone()
                .flat_map(Check::with_alternatives)
                .any(|own| own.kind.document_edit().is_some_and(|own| own.0 == name))
        };
        let assets =
            source.field("assets").members().filter(|(name, own)| own.get("document").is_none() || is_read(name));
        let source = if self.assets.is_empty() {
            source.clone()
        } else {
            source.with("assets", Value::object(assets.map(|(name, own)| (name, own.clone()))))
        };
        self.respelled(if self.source.get("parts").is_some() { source.with("parts", parts) } else { source })
    }

    /// The JSON Schema of a task file of any format.
    pub fn schema() -> schemars::Schema {
        let mut schema = crate::schema::of::<TaskFile>();
        // The parser takes no null for a field that is left out.
        crate::schema::forbid_null(&mut schema);
        if let Some(properties) = schema.get_mut("properties").and_then(serde_json::Value::as_object_mut) {
            properties.shift_insert(0, SCHEMA_KEY.into(), serde_json::json!({"type": "string"}));
        }
        schema
    }
}
