//! Command readers: programs that turn a file into a view, for the formats that no built-in reader knows.

mod declaration;
mod output;

pub use declaration::{CommandReader, FILE_MARK, Output};

use super::{Asset, Assets};
use crate::files::Files;
use crate::paths;
use crate::reader::ViewError;
use crate::reading::{Formats, Reading, Views};
use crate::stored::{Filled, Problem};
use crate::text::sha256;
use declaration::MOST_READERS;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// A draft and a proof ask for the same few files many times, and a server must not keep every attempt's.
const REMEMBERED: usize = 16;

/// Why a command gave no answer. Each text completes "the reader …".
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Failure {
    /// It could not be run, whatever the file.
    NotRun(String),
    /// It ran, and failed or took too long.
    Failed(String),
}

/// Where commands run.
pub trait Sandbox: Send + Sync {
    /// What the command prints, on a fresh copy of the file called `name`.
    fn run(&self, reader: &CommandReader, name: &str, bytes: &[u8]) -> Result<String, Failure>;
}

/// The sandbox of the commands that are given none. The crate that can start one submits it.
pub struct UsualSandbox(pub &'static dyn Sandbox);

inventory::collect!(UsualSandbox);

/// The latest first, by the digest of the reader, the file's name and its bytes.
type Answers = VecDeque<(String, Arc<str>)>;

/// A task's command readers, with the place where they run.
#[derive(Clone, Default)]
pub struct Commands {
    readers: Vec<CommandReader>,
    /// The seed's files, by their readers' ids.
    samples: Vec<(String, Arc<[u8]>)>,
    sandbox: Option<Arc<dyn Sandbox>>,
    answers: Arc<Mutex<Answers>>,
}

impl std::fmt::Debug for Commands {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.readers.fmt(out)
    }
}

impl Commands {
    pub(super) fn new(readers: Vec<CommandReader>, assets: &Assets) -> Result<Self, Problem> {
        let refuse = |what: String| Err(Problem::new("readers", what));
        if readers.len() > MOST_READERS {
            return refuse(format!("has {} readers, and the limit is {MOST_READERS}", readers.len()));
        }
        let mut samples = Vec::new();
        for (at, reader) in readers.iter().enumerate() {
            let id = &*reader.id;
            if readers[..at].iter().any(|earlier| earlier.id == reader.id) {
                return refuse(format!("has two readers with the id {id:?}"));
            }
            if let Err(problem) = reader.validate() {
                return refuse(format!("is not valid: in {id:?}, {problem}"));
            }
            match reader.sample.as_ref().map(|name| (name, assets.get(&name.0))) {
                Some((_, Some(Asset::Base64(bytes)))) => samples.push((id.to_owned(), bytes[..].into())),
                Some((name, _)) => {
                    return refuse(format!("names the sample {:?}, which is no \"base64\" asset", name.0));
                }
                None => {}
            }
        }
        Ok(Self { readers, samples, ..Self::default() })
    }

    pub fn readers(&self) -> &[CommandReader] {
        &self.readers
    }

    pub fn named(&self, id: &str) -> Option<&CommandReader> {
        self.readers.iter().find(|reader| &*reader.id == id)
    }

    /// The first reader of that file.
    pub fn of_file(&self, path: &str) -> Option<&CommandReader> {
        self.readers.iter().find(|reader| reader.reads(path))
    }

    pub fn run_in(&mut self, sandbox: Arc<dyn Sandbox>) {
        self.sandbox = Some(sandbox);
    }

    /// Takes the sandbox of `other`, and what it has been answered.
    pub fn run_as(&mut self, other: &Self) {
        (self.sandbox, self.answers) = (other.sandbox.clone(), other.answers.clone());
    }

    fn answer(&self, reader: &CommandReader, name: &str, bytes: &[u8]) -> Result<Arc<str>, Failure> {
        let key = sha256(format!("{:?}", (&reader.id, &reader.argv, name, sha256(bytes))).as_bytes());
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = answers().iter().find(|own| own.0 == key) {
            return Ok(known.clone());
        }
        let usual = || inventory::iter::<UsualSandbox>.into_iter().next().map(|own| own.0);
        let sandbox = self.sandbox.as_deref().or_else(usual).ok_or(Failure::NotRun("has no sandbox".into()))?;
        let answer: Arc<str> = output::answer(sandbox.run(reader, name, bytes)?).into();
        if let Some(error) = output::read(&answer, reader.output.format(), |own| own.version).view_error {
            return Err(Failure::Failed(format!("printed JSON that is {error}")));
        }
        // A failure is not kept, since the next run may meet a machine that has recovered.
        let mut answers = answers();
        answers.push_front((key, answer.clone()));
        answers.truncate(REMEMBERED);
        Ok(answer)
    }

    /// What the reader says of the file; `None` if that is absent. The error says whose fault it is.
    pub fn text(&self, reader: &CommandReader, files: &dyn Files, path: &str) -> Result<Option<Arc<str>>, ViewError> {
        let Some(bytes) = files.bytes(path)? else { return Ok(None) };
        let (id, name) = (&*reader.id, paths::file_name(path));
        let why = match self.answer(reader, name, &bytes) {
            Ok(answer) => return Ok(Some(answer)),
            Err(Failure::NotRun(why)) => return Err(ViewError::Fault(format!("the reader {id} {why}"))),
            Err(Failure::Failed(why)) => why,
        };
        // The sample is run afresh, so that a command that has stopped working is noticed.
        let fresh = Self { sandbox: self.sandbox.clone(), ..Self::default() };
        match self.samples.iter().find(|own| own.0 == id).map(|own| fresh.answer(reader, name, &own.1)) {
            Some(Err(Failure::NotRun(why) | Failure::Failed(why))) => {
                Err(ViewError::Fault(format!("the reader {id} fails on the seed's file too, where it {why}")))
            }
            _ => Err(ViewError::Unreadable(format!("the reader {id} {why}"))),
        }
    }

    /// As [`Files::read_views`], with the reader's answer in the file's place.
    pub fn read(
        &self,
        reader: &CommandReader,
        files: &dyn Files,
        path: &str,
        formats: Formats<'_>,
        views: &Views,
    ) -> Option<Reading> {
        Some(match self.text(reader, files, path).transpose()? {
            Ok(answer) => {
                let format = match formats {
                    Formats::Forced(format) => format,
                    Formats::All if reader.output == Output::Lines => output::format_of_lines(&answer),
                    _ => reader.output.format(),
                };
                output::read(&answer, format, |own| views.version_of(own))
            }
            Err(error) => Reading::failed(None, error),
        })
    }
}

/// Gives each reader that has no sample the seed's file as one, if the seed has such a file.
pub fn add_samples(readers: &mut [CommandReader], assets: &mut Assets, seed: &dyn Files) {
    for reader in readers.iter_mut().filter(|reader| reader.sample.is_none()) {
        let path = seed.paths().into_iter().find(|path| reader.reads(path));
        if let Some(bytes) = path.and_then(|path| seed.bytes(&path).ok()?) {
            let name = format!("sample-{}", &sha256(&bytes)[..12]);
            assets.insert(name.clone(), Asset::Base64(bytes));
            reader.sample = Some(Filled(name));
        }
    }
}
