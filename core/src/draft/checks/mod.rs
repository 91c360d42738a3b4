//! The fourth stage: the plan as goals and guards. A goal says that one thing was done. A guard passes on the seed,
//! at the end and wherever some parts are done, and fails on any other change to what is the user's.

mod content;
mod expected;
mod files;
mod goals;
mod office;
mod parts;
mod patterns;
mod settling;
mod tables;
mod written;

pub use settling::{EITHER_ACCEPTED, accept_alternatives, failures_on, settle_roles};
pub use written::{Thing, Written};

use super::changes::Happened;
use super::choices::Plan;
use super::evidence::{Evidence, State};
use super::meaning::{File, Lens, Meaning};
use super::rules::{Class, is_scratch};
use crate::files::{Files, same_bytes};
use crate::outline::Rules;
use crate::paths::{extension, file_name, parent};
use crate::reader::Shape;
use crate::reading::{BINARY, Formats};
use crate::task::Check;
use crate::task::kinds::{Kind, Outline};
use content::ContentWriter;
use files::FileWriter;

/// Of the files that did not change, so many are guarded by their content, and the rest by their bytes.
const GUARDED_BY_CONTENT: usize = 200;
const LARGEST_BY_CONTENT: usize = 4 << 20;
const ALL_BY_CONTENT: usize = 32 << 20;
/// What a database starts with. Asking the readers would mean reading every large file whole.
const SQLITE_SIGNATURE: &[u8] = b"SQLite format 3\0";

/// Whether a file that has no part in the task is the user's, and so is guarded.
fn is_guarded(evidence: &Evidence<'_>, file: &File, edited_stores: &[&File], wrongs: &[&State<'_>]) -> bool {
    let (path, class) = (&file.change.path, file.class.answer);
    // A database beside an edited one is the application's, as a file of the same kind beside a record is not.
    let is_beside = |store: &&File| {
        let is_database = store
            .content
            .as_deref()
            .is_some_and(|own| own.versions.latest().and_then(|own| own.shape()) == Some(Shape::Tables));
        !is_database && (parent(&store.change.path), extension(&store.change.path)) == (parent(path), extension(path))
    };
    let is_harmed = || wrongs.iter().any(|wrong| !same_bytes(&evidence.end, *wrong, path));
    let is_empty = file.change.happened == Happened::Nothing && file.change.size == 0 && !file.change.is_maildir;
    class == Class::Document
        || class <= Class::Settings
            && !is_scratch(path)
            && !is_empty
            && (file.has_records || edited_stores.iter().any(is_beside))
        || class == Class::Store && is_harmed()
}

/// An empty file has no format to tell by. Beside a folder of mail it is one too, and a message could be copied there.
fn guard_empty_neighbours<'a>(
    evidence: &Evidence<'_>,
    stores: &[&File],
    others: impl Iterator<Item = &'a File>,
    written: &mut Written,
) {
    let place = |file: &File| (parent(&file.change.path).to_owned(), extension(&file.change.path).map(str::to_owned));
    let is_empty = |file: &&File| !file.change.is_changed() && file.change.size == 0 && !file.change.is_maildir;
    for file in others.filter(is_empty).filter(|file| file.class.answer != Class::Aside).take(GUARDED_BY_CONTENT) {
        let beside = stores.iter().filter(|store| store.has_records && place(store) == place(file));
        let format = beside.filter_map(|store| store.content.as_deref()).map(|own| own.versions.format).next();
        let reading = format.and_then(|format| evidence.seed.read(&file.change.path, Formats::Forced(format)));
        if let Some(reading) = reading.filter(|own| own.view_error.is_none()) {
            let kind = Kind::Unchanged(Outline { rules: None, expect: Rules::default().outline(&reading) });
            written.guard(
                &format!("rest of {}", file_name(&file.change.path)),
                Check::new(file.target.clone(), format, kind),
            );
        }
    }
}

/// The checks of a plan, and the files that should have a guard and have none, as their content is not known.
pub fn write(evidence: &Evidence<'_>, meaning: &Meaning, plan: &Plan, wrongs: &[&State<'_>]) -> (Written, Vec<String>) {
    let (mut written, mut by_bytes, mut unguarded) = (Written::default(), FileWriter::default(), Vec::new());
    let all = meaning.inventory.files.iter().zip(&plan.files);
    let (edited, others): (Vec<_>, Vec<_>) = all.partition(|(_, plan)| plan.has_goal());
    for (file, plan) in &edited {
        match &file.content {
            Some(content) => ContentWriter { evidence, content, target: &plan.target }.write(plan, &mut written),
            None => by_bytes.add_goal(file, plan, &mut written),
        }
    }
    let stores: Vec<&File> =
        edited.iter().map(|(file, _)| *file).filter(|file| file.class.answer == Class::Store).take(50).collect();
    guard_empty_neighbours(evidence, &stores, others.iter().map(|(file, _)| *file), &mut written);
    let (mut count, mut room) = (0, ALL_BY_CONTENT);
    for (file, plan) in others.into_iter().filter(|(file, _)| is_guarded(evidence, file, &stores, wrongs)) {
        let target = &file.target;
        if let Some(content) = &file.content {
            // What it changed to is the application's doing, so there is nothing to hold it to.
            let is_rewritten = content.is_new() || content.versions.end.is_none() || content.versions.format == BINARY;
            if !is_rewritten && (content.class == Class::Document || !content.has_meant_change()) {
                ContentWriter { evidence, content, target }.write_guards(&plan.edits, &plan.holds, &mut written);
            }
            continue;
        }
        if file.change.is_changed() {
            continue;
        }
        // Opening a database may rewrite it, so that always goes by its content.
        let has_room = count < GUARDED_BY_CONTENT && file.change.size <= LARGEST_BY_CONTENT.min(room);
        let is_database = || {
            let bytes = evidence.seed.bytes(&file.change.path).ok().flatten();
            bytes.is_some_and(|bytes| bytes.starts_with(SQLITE_SIGNATURE))
        };
        let content = (has_room || is_database()).then(|| file.read(evidence, Lens::Usual, wrongs).ok()).flatten();
        match content.filter(|own| own.versions.format != BINARY) {
            Some(content) => {
                (count, room) = (count + 1, room.saturating_sub(file.change.size));
                ContentWriter { evidence, content: &content, target }.write_guards(
                    &[],
                    &Default::default(),
                    &mut written,
                );
            }
            None if file.change.digest.is_some() => by_bytes.keep(file),
            None => unguarded.push(file.change.path.clone()),
        }
    }
    by_bytes.write(evidence, meaning, plan, &mut written);
    (written, unguarded)
}
