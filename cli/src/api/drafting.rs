use super::{Result, Task};
use deskcap_core::draft::{self, Input, Wording};
use deskcap_core::error::{Code, Error};
use deskcap_core::files::Files;
use deskcap_core::roles::Ownership;
use deskcap_core::task::commands::Commands;
use deskcap_exporters::Options;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::{Folder, parse_commands};
use std::path::{Path, PathBuf};

/// Drafts a task from a demonstration.
///
/// ```
/// # let case = std::path::Path::new("../fixtures/corpus/mousepad-line");
/// let draft = deskcap::Drafter::from_homes(case.join("seed"), case.join("end"), ["mousepad"])
///     .prompt("Add \"buy oat milk\" at the end of todo.txt.")
///     .draft()?;
/// let task = draft.task()?;
/// assert_eq!(task.grade(case.join("redo"))?.reward(), Some(1));
/// assert_eq!(task.grade(case.join("near"))?.reward(), Some(0));
/// # Ok::<(), deskcap::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Drafter {
    /// With the part of it that is used.
    pub(crate) capture: Option<(PathBuf, Options)>,
    pub(crate) seed: PathBuf,
    pub(crate) ends: Vec<PathBuf>,
    pub(crate) resaves: Vec<PathBuf>,
    pub(crate) wrongs: Vec<PathBuf>,
    pub(crate) application: Vec<String>,
    pub(crate) prompt: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) pinned: Vec<String>,
    pub(crate) freed: Vec<String>,
    pub(crate) commands: Commands,
    pub(crate) without_guards: bool,
}

impl Drafter {
    pub(crate) fn empty() -> Self {
        let (capture, seed, ends, resaves, wrongs, application) = Default::default();
        let (prompt, name, pinned, freed, commands, without_guards) = Default::default();
        Self {
            capture,
            seed,
            ends,
            resaves,
            wrongs,
            application,
            prompt,
            name,
            pinned,
            freed,
            commands,
            without_guards,
        }
    }

    /// From copies of a home before and after. `application` has its names: its package, program or window class.
    pub fn from_homes(
        seed: impl AsRef<Path>,
        end: impl AsRef<Path>,
        application: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let application = application.into_iter().map(Into::into).collect();
        Self { seed: seed.as_ref().into(), ends: vec![end.as_ref().into()], application, ..Self::empty() }
    }

    /// From the folder of a capture, between two of its checkpoints. `None` stands for its first, or its last.
    pub fn from_capture(folder: impl AsRef<Path>, seed: Option<&str>, end: Option<&str>) -> Self {
        let [seed_checkpoint, end_checkpoint] = [seed, end].map(|name| name.map(str::to_owned));
        let options = Options { seed_checkpoint, end_checkpoint, ..Options::default() };
        Self { capture: Some((folder.as_ref().into(), options)), ..Self::empty() }
    }

    /// What the agent is asked to do. It is also evidence of what was meant.
    pub fn prompt(self, text: impl Into<String>) -> Self {
        Self { prompt: Some(text.into()), ..self }
    }

    /// The task's name. Without one it is made from the application and the edit.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Answers one of the draft's choices with yes, so that the checks hold it.
    pub fn pin(mut self, choice: impl Into<String>) -> Self {
        self.pinned.push(choice.into());
        self
    }

    /// Answers one of the draft's choices with no, so that it is left free.
    pub fn free(mut self, choice: impl Into<String>) -> Self {
        self.freed.push(choice.into());
        self
    }

    /// Adds the home after another right attempt.
    pub fn right(mut self, home: impl AsRef<Path>) -> Self {
        self.ends.push(home.as_ref().into());
        self
    }

    /// Adds the home after a wrong attempt, which the task must fail.
    pub fn wrong(mut self, home: impl AsRef<Path>) -> Self {
        self.wrongs.push(home.as_ref().into());
        self
    }

    /// Adds the home after a save with no change.
    pub fn resave(mut self, home: impl AsRef<Path>) -> Self {
        self.resaves.push(home.as_ref().into());
        self
    }

    /// Declares command readers, as the JSON list that a task file has.
    pub fn readers(self, json: &str) -> Result<Self> {
        Ok(Self { commands: parse_commands(json.as_bytes(), "that were given")?, ..self })
    }

    /// The homes that it reads.
    pub(crate) fn homes(&self) -> impl Iterator<Item = &Path> {
        let others = [&self.ends, &self.resaves, &self.wrongs].into_iter().flatten();
        self.capture.is_none().then_some(&self.seed).into_iter().chain(others).map(PathBuf::as_path)
    }

    /// Reads the demonstration, and drafts.
    pub fn draft(&self) -> Result<Draft> {
        let wording = Wording {
            prompt: self.prompt.as_deref(),
            name: self.name.as_deref(),
            guards: !self.without_guards,
            pinned: &self.pinned,
            freed: &self.freed,
            commands: Some(&self.commands),
            finish: None,
        };
        if let Some((capture, options)) = &self.capture {
            if self.homes().next().is_some() {
                return Err(Error::new(
                    Code::Usage,
                    "a draft from a capture takes no further homes",
                    "Leave them out.",
                )
                .into());
            }
            return Ok(Draft(deskcap_exporters::draft(&CaptureFolder::open(capture)?, options, wording)?));
        }
        let open = |paths: &[PathBuf]| paths.iter().map(|path| Ok(Folder::open(path)?)).collect::<Result<Vec<_>>>();
        let seed = Folder::open(&self.seed)?;
        let (ends, resaves, wrongs) = (open(&self.ends)?, open(&self.resaves)?, open(&self.wrongs)?);
        let [ends, resaves, wrongs] =
            [&ends, &resaves, &wrongs].map(|all| all.iter().map(|folder| folder as &dyn Files).collect());
        let ownership = &Ownership::of_names(&self.application);
        let application = self.application.first().cloned().unwrap_or_default();
        Ok(Draft(Input { seed: &seed, ends, resaves, wrongs, ownership, application, times: None, wording }.draft()?))
    }
}

/// A task with what was decided on the way to it. It serialises as the JSON of `deskcap draft`.
#[derive(serde::Serialize)]
pub struct Draft(pub(crate) draft::Draft);

impl Draft {
    /// Fails with `no_change` if the demonstration changed nothing that a check could hold.
    pub fn task(&self) -> Result<Task> {
        let next_step = "Look at the draft's changes and choices, and see that the work was saved.";
        let no_task =
            || Error::new(Code::NoChange, format!("there is no task to write. {}", self.0.why_no_task()), next_step);
        Ok(Task(self.0.task.clone().ok_or_else(no_task)?))
    }

    /// What one demonstration cannot tell: each choice's id, its question, and whether the answer is yes.
    pub fn choices(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        self.0.choices.iter().map(|choice| (choice.id.as_str(), choice.question.as_str(), choice.pinned))
    }

    /// What the author should know, such as that a check wants text which the prompt never gives.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().map(|note| note.message.as_str())
    }
}
