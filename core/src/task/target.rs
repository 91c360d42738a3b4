//! What a check looks at.

use crate::files::Files;
use crate::paths;
use crate::reader::ViewError;
use crate::stored::{Filled, Member, Pairs, Problem, one_of, texts};
use crate::value::Value;
use schemars::JsonSchema;

/// As a pattern's last folder, it stands for any folders or none.
pub const ANY_FOLDERS: &str = "**";
/// How a task spells the home itself.
const HOME: &str = ".";

texts! {
    /// A path from the home.
    #[schemars(extend("minLength" = 1, "not" = {"pattern": "(^|/)\\.{0,2}(/|$)"}))]
    pub struct HomePath(String): "a path from the home, with no leading /, no . and no ..", paths::is_plain_relative;
    /// A folder's path from the home, or `.` for the home.
    #[schemars(extend("minLength" = 1, "not" = {"pattern": "(^|/)\\.{0,2}/|/\\.{0,2}$|^\\.\\.$"}))]
    pub struct FolderPath(String):
        "a path from the home, or . for the home", |path| path == HOME || paths::is_plain_relative(path);
}

impl FolderPath {
    pub fn new(folder: &str) -> Self {
        Self(if folder.is_empty() { HOME } else { folder }.to_owned())
    }

    /// Empty for the home.
    pub fn path(&self) -> &str {
        if self.0 == HOME { "" } else { &self.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File(String),
    /// The one file whose name fits, among those not excepted.
    Pattern {
        pattern: String,
        except: Vec<String>,
        /// Text that the file holds, in any letter case.
        containing: Option<String>,
    },
    Folder(FolderPath),
}

/// The fields that spell a [`Target`].
#[derive(JsonSchema)]
#[schemars(extend("dependentRequired" = {"except": ["file_pattern"], "containing": ["file_pattern"]}))]
#[expect(dead_code, reason = "it gives the schema of what `Target::read` reads")]
pub struct TargetFields {
    file: Option<HomePath>,
    /// In place of `file`: a path with `*` in its last segment, and perhaps `**` as its last folder.
    file_pattern: Option<HomePath>,
    /// Files that the pattern passes over, by their paths from its folder.
    except: Option<Vec<String>>,
    /// Text that the file holds, in any letter case.
    containing: Option<Filled>,
    /// For the kinds that are about a folder.
    folder: Option<FolderPath>,
}

impl Target {
    pub(super) const FILE_KEYS: [&str; 4] = ["file", "file_pattern", "except", "containing"];
    pub(super) const FOLDER_KEY: &str = "folder";

    pub fn folder(path: &str) -> Self {
        Self::Folder(FolderPath::new(path))
    }

    pub(super) fn read(source: &Value) -> Result<Self, Problem> {
        let field = one_of(source, &["file", "file_pattern"])?;
        let HomePath(path) = Member::read_from(source, field)?;
        if field == "file" {
            let stray = ["containing", "except"].into_iter().find(|key| source.get(key).is_some());
            return stray.map_or(Ok(Self::File(path)), |key| Err(Problem::new(key, "goes only with \"file_pattern\"")));
        }
        if Self::searched(&path).0.contains('*') {
            return Err(Problem::new(field, "may have a * only in the file's name, and a ** only as its last folder"));
        }
        let containing: Option<Filled> = Member::read_from(source, "containing")?;
        let except = Member::read_from(source, "except")?;
        Ok(Self::Pattern { pattern: path, except, containing: containing.map(|text| text.0) })
    }

    pub(super) fn fields(&self) -> Pairs {
        let mut pairs = Vec::new();
        match self {
            Self::File(path) => path.write_to(&mut pairs, "file"),
            Self::Folder(path) => path.write_to(&mut pairs, Self::FOLDER_KEY),
            Self::Pattern { pattern, except, containing } => {
                pattern.write_to(&mut pairs, "file_pattern");
                except.write_to(&mut pairs, "except");
                containing.write_to(&mut pairs, "containing");
            }
        }
        pairs
    }

    /// The folder that a pattern is sought in, and whether the folders in it are searched too.
    fn searched(pattern: &str) -> (&str, bool) {
        let folder = paths::parent(pattern);
        if paths::file_name(folder) == ANY_FOLDERS { (paths::parent(folder), true) } else { (folder, false) }
    }

    /// The path, or the pattern.
    pub fn spelling(&self) -> &str {
        match self {
            Self::File(path) | Self::Pattern { pattern: path, .. } => path,
            Self::Folder(path) => path,
        }
    }

    /// The file or folder that holds all it can name. It is empty for the home.
    pub fn root(&self) -> &str {
        match self {
            Self::File(path) => path,
            Self::Pattern { pattern, .. } => Self::searched(pattern).0,
            Self::Folder(path) => path.path(),
        }
    }

    /// The files that it names, whether or not a plain path exists.
    pub fn candidates(&self, files: &dyn Files) -> Result<Vec<String>, ViewError> {
        let Self::Pattern { pattern, except, containing } = self else { return Ok(vec![self.root().to_owned()]) };
        let ((folder, is_deep), pattern) = (Self::searched(pattern), paths::file_name(pattern));
        let except: foldhash::HashSet<&str> = except.iter().map(String::as_str).collect();
        // As in a shell, a * does not match a leading dot.
        let fits = |name: &String| {
            paths::fits_pattern(paths::file_name(name), pattern)
                && !except.contains(name.as_str())
                && !paths::is_hidden(if pattern.starts_with('.') { paths::parent(name) } else { name })
        };
        let below = |path: String| paths::below(&path, folder).unwrap_or(&path).to_owned();
        let names =
            if is_deep { files.paths_in(folder)?.into_iter().map(below).collect() } else { files.names_in(folder)? };
        let mut found: Vec<String> = names.into_iter().filter(fits).map(|name| paths::join(folder, &name)).collect();
        if let Some(text) = containing.as_deref().map(str::to_lowercase) {
            let holds = |path: &String| {
                let bytes = files.bytes(path)?;
                Ok(bytes.is_some_and(|bytes| String::from_utf8_lossy(&bytes).to_lowercase().contains(&text)))
            };
            let verdicts: Vec<bool> = found.iter().map(holds).collect::<Result<_, ViewError>>()?;
            found = found.into_iter().zip(verdicts).filter_map(|(path, holds)| holds.then_some(path)).collect();
        }
        found.sort();
        Ok(found)
    }
}
