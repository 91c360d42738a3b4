//! One state of a home, with what has been read of it. A draft and its self-test ask for the same files many times.

use crate::files::Files;
use crate::paths;
use crate::reader::{Shape, ViewError};
use crate::reading::{DOCUMENT, Formats, Reading, Views};
use crate::task::commands::Commands;
use crate::value::Value;
use foldhash::HashMap;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

pub struct State<'a> {
    files: &'a dyn Files,
    commands: Option<&'a Commands>,
    pub paths: BTreeSet<String>,
    folders: OnceCell<BTreeSet<String>>,
    /// By the path and the forced format. They are folded, and in today's views.
    readings: RefCell<HashMap<(String, String), Option<Reading>>>,
}

impl<'a> State<'a> {
    pub fn new(files: &'a dyn Files, commands: Option<&'a Commands>) -> Self {
        let paths = files.paths().into_iter().collect();
        Self { files, commands, paths, folders: OnceCell::new(), readings: RefCell::default() }
    }

    pub fn known_folders(&self) -> &BTreeSet<String> {
        self.folders.get_or_init(|| self.files.folders())
    }

    /// A reading that is wanted once, and so is not kept.
    pub fn read_once(&self, path: &str) -> Option<Reading> {
        self.read_afresh(path, Formats::All)
    }

    fn read_afresh(&self, path: &str, formats: Formats<'_>) -> Option<Reading> {
        match self.commands.and_then(|commands| Some((commands, commands.of_file(path)?))) {
            Some((commands, reader)) => commands.read(reader, self.files, path, formats, &Views::Latest),
            None => self.files.read(path, formats),
        }
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &String> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.paths.range(start.clone()..).take_while(move |path| path.starts_with(&start))
    }
}

/// The entries of an office document are most of its view, and no check of its meaning reads them.
fn without_stored_form(mut reading: Reading) -> Reading {
    if let (Some(Shape::Archive), Some(document)) = (reading.shape(), reading.document()) {
        reading.view = Some(Value::object([(DOCUMENT, document.clone())]));
    }
    reading
}

impl Files for State<'_> {
    fn paths(&self) -> Vec<String> {
        self.paths.iter().cloned().collect()
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        let own = self.below(folder).filter(|path| paths::parent(path) == folder);
        Ok(own.map(|path| paths::file_name(path).to_owned()).collect())
    }

    fn paths_in(&self, folder: &str) -> Result<Vec<String>, ViewError> {
        Ok(self.below(folder).cloned().collect())
    }

    fn folders(&self) -> BTreeSet<String> {
        self.known_folders().clone()
    }

    fn has_folder(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.known_folders().contains(path))
    }

    fn exists(&self, path: &str) -> Result<bool, ViewError> {
        Ok(self.paths.contains(path))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, ViewError> {
        if self.paths.contains(path) || crate::episode::is_own(path) { self.files.bytes(path) } else { Ok(None) }
    }

    fn read_views(&self, path: &str, formats: Formats<'_>, _: &Views) -> Option<Reading> {
        let key = |format: &str| (path.to_owned(), format.to_owned());
        let asked = match formats {
            Formats::Forced(format) => format,
            Formats::All => "*",
            Formats::Base => "",
        };
        if let Some(known) = self.readings.borrow().get(&key(asked)) {
            return known.clone();
        }
        let reading = self.read_afresh(path, formats).map(without_stored_form).map(Reading::folded);
        let mut readings = self.readings.borrow_mut();
        // Forcing the reader that was found gives the same, but for the members of an archive.
        let is_same_if_forced = |own: &&Reading| {
            own.view_error.is_none() && (own.shape() != Some(Shape::Archive) || own.document().is_some())
        };
        if let Some(format) =
            reading.as_ref().filter(is_same_if_forced).filter(|own| own.view.is_some()).and_then(Reading::best_format)
        {
            readings.entry(key(format)).or_insert_with(|| reading.clone());
        }
        readings.insert(key(asked), reading.clone());
        reading
    }
}
