//! The task as a whole, and as its file spells it.

use super::check::{Check, CheckFields};
use super::commands::{CommandReader, Commands};
use super::kinds::{FileList, Kind, destination};
use super::{Assets, VERSION};
use crate::paths;
use crate::reading::Views;
use crate::roles::TRASH;
use crate::stored::{Amount, Filled, records, texts};
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};

/// What a draft without `--prompt` holds, and an export refuses.
pub const PLACEHOLDER_PROMPT: &str = "REPLACE: say what the agent is to do, as the user would ask for it.";
/// The part of the goals that name none.
pub const DEFAULT_PART: &str = "task";
/// Completes "must be".
pub const NAME_RULE: &str = "up to 64 lowercase letters, digits and single hyphens, and not \"smoke\"";

/// An agentenv bundle has a task `smoke` of its own.
pub fn is_name(name: &str) -> bool {
    crate::text::is_portable_name(name) && name != "smoke"
}

texts! {
    #[schemars(inline, extend("not" = {"const": "smoke"}))]
    pub struct TaskName(#[schemars(length(max = 64), pattern("^[a-z0-9]+(-[a-z0-9]+)*$"))] String): NAME_RULE, is_name;
}

records! {
    /// One separate thing that is to be done. It is done when all its goals pass.
    #[schemars(deny_unknown_fields)]
    pub struct Part {
        pub id: Filled,
        /// Its share of the score, beside the other parts' weights. Without one it is 1.
        #[schemars(extend("exclusiveMinimum" = 0))]
        pub weight: Option<Amount>,
        pub description: Option<Filled>,
    }

    /// A question that the draft could not answer, and how it was settled. Grading does not read it.
    #[schemars(deny_unknown_fields)]
    pub struct Choice {
        pub id: Filled,
        pub question: Filled,
        /// Whether the answer is yes, so that the checks hold it.
        #[schemars(default)]
        pub pinned: bool,
    }

    /// A prompt, and the checks that grade it.
    #[schemars(title = "deskcap task", deny_unknown_fields)]
    pub struct TaskFile {
        /// The format of the file. Without one it is 1.
        #[schemars(range(min = 1, max = VERSION))]
        pub version: Option<u64>,
        pub name: TaskName,
        pub prompt: Filled,
        /// The version of each reader's view that the checks were written for. A reader that is not named gives its first.
        #[schemars(default)]
        pub views: BTreeMap<String, u64>,
        /// Commands that read the files which no built-in reader knows.
        #[schemars(default, length(max = 8))]
        pub readers: Vec<CommandReader>,
        #[schemars(default)]
        pub parts: Vec<Part>,
        #[schemars(default)]
        pub choices: Vec<Choice>,
        #[schemars(with = "Vec<CheckFields>", length(min = 1))]
        pub checks: Vec<Value>,
        #[schemars(default)]
        pub assets: Assets,
    }
}

impl Part {
    pub fn weight(&self) -> f64 {
        self.weight.map_or(1.0, |weight| weight.0)
    }
}

#[derive(Clone, Debug)]
pub struct Task {
    pub version: u32,
    pub name: String,
    pub prompt: String,
    pub views: Views,
    pub commands: Commands,
    /// Each has a goal, and each goal has one of them.
    pub parts: Vec<Part>,
    pub checks: Vec<Check>,
    pub assets: Assets,
    /// The file as it was read, which is also how it is written.
    pub source: Value,
}

impl Task {
    /// Each field of a check on a line of its own, so that the file can be read and edited and bulk data stays one line.
    pub fn file_text(&self) -> String {
        let line = |indent: &str, (key, value): (&str, &Value)| format!("{indent}{}: {value}", Value::from(key));
        let block = |key: &str, marks: [char; 2], lines: Vec<String>| {
            format!("  \"{key}\": {}\n{}\n  {}", marks[0], lines.join(",\n"), marks[1])
        };
        let check = |check: &Value| {
            format!(
                "    {{\n{}\n    }}",
                check.members().map(|own| line("      ", own)).collect::<Vec<_>>().join(",\n")
            )
        };
        let member = |(key, value): (&str, &Value)| match key {
            "checks" => block(key, ['[', ']'], value.items().iter().map(check).collect()),
            "readers" | "parts" | "choices" => {
                block(key, ['[', ']'], value.items().iter().map(|own| format!("    {own}")).collect())
            }
            "assets" => block(key, ['{', '}'], value.members().map(|own| line("    ", own)).collect()),
            _ => line("  ", (key, value)),
        };
        format!("{{\n{}\n}}\n", self.source.members().map(member).collect::<Vec<_>>().join(",\n"))
    }

    /// The same for any layout of the same file.
    pub fn digest(&self) -> String {
        crate::text::sha256(self.source.to_string().as_bytes())
    }

    /// Whether the choice of this id is pinned, if the task has it.
    pub fn choice(&self, id: &str) -> Option<bool> {
        let choice = self.source.field("choices").items().iter().find(|own| own.field("id").as_str() == Some(id));
        choice.map(|own| *own.field("pinned") == true.into())
    }

    pub fn goals(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.is_guard())
    }

    /// Every file and folder that `check` reads, by its path from the home. The empty path is the home.
    pub fn places(&self, check: &Check) -> BTreeSet<String> {
        let names = |list: &'_ FileList| {
            list.listing(&self.assets).into_iter().flat_map(|own| own.0.keys().cloned()).collect::<Vec<_>>()
        };
        let mut places = BTreeSet::new();
        for check in check.with_alternatives() {
            let folder = check.target.root();
            let inside =
                |folder: &str, list| names(list).into_iter().map(|name| paths::join(folder, &name)).collect::<Vec<_>>();
            match &check.kind {
                Kind::FilesPresent(own) => places.extend(inside(folder, &own.files)),
                Kind::FilesDeleted(own) => {
                    places.extend(inside(folder, &own.files));
                    places.extend(own.trashed.map(|_| TRASH.to_owned()));
                }
                Kind::FilesMoved(own) => {
                    places.extend(inside(folder, &own.files));
                    places.extend(
                        names(&own.files).iter().map(|name| destination(folder, own.to.as_ref(), &own.renamed, name)),
                    );
                }
                Kind::FilesIntact(own) => {
                    places.extend(own.sets.iter().flat_map(|set| inside(set.folder.path(), &set.files)));
                    places.extend(own.nothing_else_in.iter().map(|folder| folder.path().to_owned()));
                }
                Kind::AnyOf(_) => {}
                _ => drop(places.insert(folder.to_owned())),
            }
        }
        places
    }
}
