//! Where the studio writes. Nothing that is there from an earlier run or take is written over.

use deskcap_core::capture::JOURNAL_FILE;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{from_text, to_text};
use deskcap_core::text::slug;
use deskcap_readers::capture_folder::{recover_command, unfinished};
use std::fs::File;
use std::path::{Path, PathBuf};

pub const WORK_FILE: &str = "studio.json";

/// `task.json`, `task-2.json` and so on, in `folder`.
fn numbered(folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
    (1..).map(move |number| folder.join(if number == 1 { name.to_owned() } else { format!("{stem}-{number}{ending}") }))
}

fn is_taken(place: &Path) -> bool {
    place.symlink_metadata().is_ok()
}

pub(super) fn unused(folder: &Path, stem: &str) -> PathBuf {
    numbered(folder, stem).find(|place| !is_taken(place)).unwrap_or_default()
}

/// The `given` folder, which may hold earlier work, or a new one that is named after the application. That is not made
/// yet, but shown to be usable, which is better learnt now than after the demonstration.
pub fn output_folder(given: Option<PathBuf>, desktop_entry: &str) -> Result<PathBuf> {
    let entry = desktop_entry.trim_end_matches(".desktop");
    let name = entry.rsplit(['.', '/']).find(|part| part.starts_with(char::is_alphabetic)).unwrap_or("desktop");
    let (here, stem) = (Path::new(""), slug(&format!("{name} task"), 60));
    match &given {
        Some(folder) => report_lost_captures(folder),
        None => numbered(here, &stem).take_while(|place| is_taken(place)).for_each(|run| report_lost_captures(&run)),
    }
    if let Some(earlier) = given.as_ref().filter(|own| own.join(WORK_FILE).exists()) {
        return earlier.canonicalize().map_err(|error| Error::io(format!("open {}", to_text(earlier)), error));
    }
    let folder = deskcap_actors::vacant(&given.unwrap_or_else(|| unused(here, &stem)))?;
    deskcap_exporters::check_location(Default::default(), &folder)?;
    let nearest = from_text(&folder).ancestors().find(|place| place.exists()).map(PathBuf::from).unwrap_or_default();
    tempfile::tempfile_in(nearest).map_err(|error| {
        Error::new(Code::OutputPath, format!("{folder} cannot be written: {error}"), "Give --output another folder.")
    })?;
    Ok(from_text(&folder))
}

/// How to go on from a demonstration whose studio was killed, or whose computer died.
pub(super) fn recovery(capture: &Path) -> String {
    let command = recover_command(capture);
    format!("The demonstration in {} was cut off. `{command}` restores it up to its last checkpoint.", to_text(capture))
}

fn report_lost_captures(folder: &Path) {
    // A capture that is under way holds a lock on its journal.
    let has_died = |capture: &PathBuf| {
        unfinished(capture).is_some() && File::open(capture.join(JOURNAL_FILE)).is_ok_and(|own| own.try_lock().is_ok())
    };
    let captures = numbered(folder, "capture").take_while(|place| is_taken(place));
    captures.filter(has_died).for_each(|capture| crate::output::progress(&recovery(&capture)));
}
