//! The third stage: what one demonstration cannot tell is put as a question. The answers, or their defaults, make the
//! plan that the checks are written from.

mod asking;
mod edits;
mod files;
mod office;

pub use asking::{Asking, Choice, Settler};
pub use edits::{EditPlan, Held, PLACE, TablePlan};
pub use files::FilePlan;

use super::changes::Happened;
use super::evidence::{Evidence, choice_id};
use super::meaning::File;
use super::meaning::Meaning;
use super::rules::Class;
use crate::task::Target;

pub struct Plan {
    /// One for each file.
    pub files: Vec<FilePlan>,
    /// The folders that must have been made, and removed, for their own sake.
    pub folders_made: Vec<String>,
    pub folders_removed: Vec<String>,
    /// Whether no other file may appear in the folders that the task tidies.
    pub forbids_other_files: bool,
    /// The new files and folders whose names the prompt does not give, so that an attempt could try several.
    pub unnamed: Vec<String>,
    pub choices: Vec<Choice>,
}

impl Plan {
    /// `shown_free` are the ids of the choices that other right attempts have settled.
    pub fn new(evidence: &Evidence<'_>, meaning: &Meaning, shown_free: &[String]) -> Self {
        let mut asking = Asking::new(&evidence.answers, shown_free);
        let files: Vec<FilePlan> =
            meaning.files().map(|(file, scope)| FilePlan::new(evidence, file, scope, &mut asking)).collect();
        let mut folders = |all: &[String], are_made: bool| {
            let verb = if are_made { "made" } else { "gone" };
            let is_asked = |folder: &&String| {
                evidence.prompt.spells(crate::paths::file_name(folder)) && are_made
                    || asking.how(choice_id("folder", folder), format!("Must the folder {folder} be {verb}?"), true)
            };
            all.iter().filter(is_asked).cloned().collect::<Vec<_>>()
        };
        let holds_file =
            |folder: &String| crate::files::Files::paths_in(&evidence.end, folder).is_ok_and(|own| !own.is_empty());
        let is_asked_for =
            |folder: &&String| !holds_file(folder) || evidence.prompt.spells(crate::paths::file_name(folder));
        let made: Vec<String> = meaning.inventory.folders_made.iter().filter(is_asked_for).cloned().collect();
        let (folders_made, folders_removed) =
            (folders(&made, true), folders(&meaning.inventory.folders_removed, false));
        let is_tidying = meaning.files().zip(&files).any(|((file, _), plan)| plan.is_goal && file.content.is_none());
        let is_new = |((file, _), plan): &((&File, _), &FilePlan)| {
            let is_created = file.change.happened == Happened::Created && file.class.answer == Class::Document;
            is_created && plan.has_goal() && matches!(plan.target, Target::File(_))
        };
        let new = meaning.files().zip(&files).filter(is_new).map(|((file, _), _)| &file.change.path);
        let is_unnamed = |path: &&String| evidence.prompt.is_given() && !evidence.prompt.names_file(path);
        let unnamed: Vec<String> = new.chain(&folders_made).filter(is_unnamed).cloned().collect();
        let question = "Must no other file or folder appear where files are made, moved, copied or deleted?";
        let forbids_other_files =
            (is_tidying || !unnamed.is_empty()) && asking.how("other-files".into(), question.into(), true);
        Self { files, folders_made, folders_removed, forbids_other_files, unnamed, choices: asking.choices }
    }
}
