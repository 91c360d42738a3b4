//! A command reader, as a task file spells it.

use crate::paths;
use crate::stored::{Filled, Flaw, Problem, Stored, records};
use crate::task::target::HomePath;
use crate::value::Value;
use schemars::JsonSchema;

/// In a word of `argv`, it stands for the path of the file's copy.
pub const FILE_MARK: &str = "{file}";
pub const MOST_READERS: usize = 8;
const USUAL_SECONDS: u64 = 60;
const MOST_SECONDS: u64 = 300;
/// Programs that readers often name, and the packages that have them.
const INTERPRETERS: [(&str, &str); 6] = [
    ("python3", "python3"),
    ("perl", "perl"),
    ("ruby", "ruby"),
    ("node", "nodejs"),
    ("jq", "jq"),
    ("sqlite3", "sqlite3"),
];

#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(inline, rename_all = "snake_case")]
pub enum Output {
    Json,
    Lines,
}

impl Output {
    /// The format of the view that it gives.
    pub fn format(self) -> &'static str {
        if self == Self::Json { "json" } else { crate::reading::TEXT }
    }
}

impl Stored for Output {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let known = [Self::Json, Self::Lines].into_iter().find(|own| own.write() == *value);
        known.ok_or_else(|| Flaw::Not("json or lines".into()))
    }

    fn write(&self) -> Value {
        if *self == Self::Json { "json" } else { "lines" }.into()
    }
}

records! {
    /// A command that prints what a file holds. It runs on a copy of the file, in a sandbox.
    #[schemars(deny_unknown_fields)]
    pub struct CommandReader {
        /// A check names it as its `reader`.
        pub id: Filled,
        /// The file that it reads. A `*` in the last segment stands for any characters.
        pub file: HomePath,
        /// The program and its arguments. `{file}` stands for the path of the copy.
        #[schemars(length(min = 1))]
        pub argv: Vec<String>,
        /// What the command reads on its standard input.
        pub stdin: Option<String>,
        /// Whether it prints one JSON value or lines. If some lines start with `REA `, only the rest of those counts.
        pub output: Output,
        /// Without one it is 60.
        #[schemars(range(min = 1, max = MOST_SECONDS))]
        pub timeout_s: Option<u64>,
        /// Whether it needs an X server.
        #[schemars(default)]
        pub display: bool,
        /// The Debian packages that it needs beside the application.
        #[schemars(default)]
        pub packages: Vec<String>,
        /// The asset that holds the seed's file. A command that fails on that too is at fault, and the attempt is not.
        pub sample: Option<Filled>,
    }
}

impl CommandReader {
    pub fn seconds(&self) -> u64 {
        self.timeout_s.unwrap_or(USUAL_SECONDS)
    }

    pub fn reads(&self, path: &str) -> bool {
        paths::parent(path) == paths::parent(&self.file)
            && paths::fits_pattern(paths::file_name(path), paths::file_name(&self.file))
    }

    /// The field by which a check would name its file.
    pub(in crate::task) fn target_field(&self) -> (&'static str, Value) {
        (if self.file.contains('*') { "file_pattern" } else { "file" }, self.file.write())
    }

    /// What a bundle installs for it.
    pub fn needed_packages(&self) -> impl Iterator<Item = &str> {
        let program = self.argv.first().map(|word| paths::file_name(word));
        let interpreter = INTERPRETERS.iter().find(move |own| Some(own.0) == program).map(|own| own.1);
        self.packages.iter().map(String::as_str).chain(interpreter).chain(self.display.then_some("xvfb"))
    }

    pub(super) fn validate(&self) -> Result<(), Problem> {
        if self.argv.first().is_none_or(String::is_empty) || self.argv.iter().any(|word| word.contains('\0')) {
            return Err(Problem::new("argv", "must be a list of a program and its arguments"));
        }
        if !(1..=MOST_SECONDS).contains(&self.seconds()) {
            return Err(Problem::new("timeout_s", format_args!("must be from 1 to {MOST_SECONDS}")));
        }
        if paths::parent(&self.file).contains('*') {
            return Err(Problem::new("file", "may have a * only in the file's name"));
        }
        Ok(())
    }
}
