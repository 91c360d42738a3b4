//! The known versions of one file, all read in one format.

use super::files::FileChange;
use crate::draft::evidence::{Evidence, State};
use crate::files::Files;
use crate::nature::Natures;
use crate::reader::{Shape, ViewError};
use crate::reading::{BINARY, Formats, MAILDIR, Reading, TEXT};
use crate::roles::DCONF_DATABASE;
use crate::task::Target;
use crate::value::Value;

/// An absent version is `None`.
#[derive(Default)]
pub struct Versions {
    /// The `format` that checks of the file force.
    pub format: &'static str,
    pub seed: Option<Reading>,
    pub end: Option<Reading>,
    pub other_ends: Vec<Reading>,
    pub resaves: Vec<Reading>,
    /// Wrong attempts that a first draft let pass. What tells them from the end is then no noise.
    pub wrongs: Vec<Reading>,
}

fn read(evidence: &Evidence<'_>, state: &State<'_>, path: &str, format: &'static str) -> Option<Reading> {
    let reading = state.read(path, Formats::Forced(format));
    match (format, &reading) {
        // Neither a folder of mail nor a database of settings is there before it holds something.
        (MAILDIR, None) => Some(Reading::of(MAILDIR, Value::object([("messages", Value::array::<Value>([]))]))),
        (_, None | Some(Reading { view: Some(_), .. })) if path == DCONF_DATABASE && format != BINARY => {
            let view = reading.and_then(|reading| reading.view).unwrap_or_default();
            Some(Reading::of("dconf", Value::object([("groups", evidence.ownership.own_dconf_groups(&view))])))
        }
        _ => reading,
    }
}

fn is_in(format: &str, reading: &Reading) -> bool {
    reading.best_format() == Some(format) && (reading.view_error.is_none() || reading.digest.is_some())
}

impl Versions {
    /// In the most telling format that reads both the seed's version and the end's. `as_stored` passes over the meaning
    /// of a document, for the form that it is stored in. The error is why not even the bytes can be had.
    pub fn new(evidence: &Evidence<'_>, file: &FileChange, as_stored: bool) -> Result<Self, ViewError> {
        let (path, states) = (&file.path, [&evidence.end, &evidence.seed]);
        let found: Vec<Reading> = match file.is_maildir {
            true => vec![Reading::of(MAILDIR, Value::Null)],
            false => states.iter().filter_map(|state| state.read(path, Formats::All)).collect(),
        };
        // An empty file is only text, where its other version is mail or a table.
        let mut formats: Vec<&'static str> = found
            .iter()
            .filter_map(if as_stored { |own: &Reading| own.format } else { Reading::best_format })
            .collect();
        formats.sort_by_key(|format| [TEXT, BINARY].contains(format));
        let is_dconf = (path == DCONF_DATABASE).then_some("dconf");
        let mut error = ViewError::Missing("it is in neither state".into());
        for format in is_dconf.into_iter().chain(formats).chain([TEXT, BINARY]) {
            let [end, seed] = states.map(|state| read(evidence, state, path, format));
            match end.iter().chain(&seed).find(|reading| !is_in(format, reading)) {
                None => return Ok(Self { format, seed, end, ..Self::default() }),
                Some(unread) => error = unread.view_error.clone().unwrap_or(error),
            }
        }
        Err(error)
    }

    /// With the versions of the other attempts, in which the file may have another name.
    pub fn with_others(self, evidence: &Evidence<'_>, target: &Target, wrongs: &[&State<'_>]) -> Self {
        let others = |states: &mut dyn Iterator<Item = &State<'_>>| {
            let own = |state: &State<'_>| read(evidence, state, &target.candidates(state).ok()?.pop()?, self.format);
            states.filter_map(own).filter(|reading| is_in(self.format, reading)).collect()
        };
        Self {
            other_ends: others(&mut evidence.other_ends.iter()),
            resaves: others(&mut evidence.resaves.iter()),
            wrongs: others(&mut wrongs.iter().copied()),
            ..self
        }
    }

    /// The latest version that exists.
    pub fn latest(&self) -> Option<&Reading> {
        self.end.as_ref().or(self.seed.as_ref())
    }

    pub fn shape(&self) -> Option<Shape> {
        self.latest().filter(|reading| reading.document().is_none()).and_then(Reading::shape)
    }

    pub fn natures(&self) -> Natures {
        self.latest().map_or(Natures::UNKNOWN, Reading::natures)
    }

    /// Null for an absent version.
    pub fn view(&self, at_end: bool) -> &Value {
        (if at_end { &self.end } else { &self.seed })
            .as_ref()
            .and_then(|reading| reading.view.as_ref())
            .unwrap_or(&Value::Null)
    }
}
