//! The second stage: what each change is. It gathers the facts, and the rules decide.

mod content;
mod context;
mod fields;
mod form;
mod inventory;
mod keys;
mod likeness;
mod lists;
mod office;
mod outlines;
mod scope;
mod structure;
mod survey;
mod tables;
mod values;

pub use content::{Content, Tree};
pub use fields::field_choice;
pub use form::separator_of;
pub use inventory::{File, Inventory, Lens, by_pattern, file_choice, others_like};
pub use lists::{is_beside, is_placed_by, order_choice};
pub use office::{OfficeEdit, sheet_of};
pub use outlines::{Outlines, look_alike};
pub use scope::{Scope, placed};
pub use values::Judged;

use super::changes::FileChanges;
use super::evidence::{Evidence, State};

/// Every file with what its changes are, and whether each is part of the task.
pub struct Meaning {
    pub inventory: Inventory,
    /// One for each file.
    pub scopes: Vec<Scope>,
}

impl Meaning {
    /// `wrongs` are the wrong attempts that a first draft let pass.
    pub fn new(evidence: &Evidence<'_>, changes: &FileChanges, wrongs: &[&State<'_>]) -> Self {
        let usual = Self::through(Lens::Usual, evidence, changes, wrongs);
        if scope::is_convincing(&usual.scopes) {
            return usual;
        }
        // If the signs hid the only edit that the prompt accounts for, the task is about the zoom or the like.
        let closer = Self::through(Lens::NothingElse, evidence, changes, wrongs);
        if scope::is_convincing(&closer.scopes) || !usual.scopes.iter().any(Scope::has_any) { closer } else { usual }
    }

    pub fn through(lens: Lens, evidence: &Evidence<'_>, changes: &FileChanges, wrongs: &[&State<'_>]) -> Self {
        let inventory = Inventory::new(evidence, changes, lens, wrongs);
        Self { scopes: scope::scopes(evidence, &inventory), inventory }
    }

    /// Whether what was found is plainly the task.
    pub fn is_convincing(&self) -> bool {
        scope::is_convincing(&self.scopes)
    }

    /// The same, not counting what this rule alone took in.
    pub fn is_convincing_beyond(&self, rule: &str) -> bool {
        let is_weak = |scope: &&Scope| scope.has_any() && scope.all().all(|own| !own.answer || own.rule.name == rule);
        self.scopes.iter().filter(|own| !is_weak(own)).any(|own| scope::is_convincing(std::slice::from_ref(own)))
    }

    /// As if the task were about every meant change, wherever it is.
    pub fn with_all_in_scope(mut self) -> Self {
        let all = self.scopes.iter_mut().flat_map(|scope| scope.edits.iter_mut().flatten().chain(&mut scope.rest));
        all.for_each(|decided| decided.answer = true);
        self
    }

    pub fn files(&self) -> impl Iterator<Item = (&File, &Scope)> {
        self.inventory.files.iter().zip(&self.scopes)
    }
}
