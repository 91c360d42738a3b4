//! What the changes inside one file are.

use super::context::Context;
use super::fields::Fields;
use super::form::{self, FormChange};
use super::office::OfficeEdit;
use super::outlines::Outlines;
use super::tables;
use super::values::{self, Judged};
use crate::draft::changes::{RowChanges, Versions};
use crate::draft::evidence::Evidence;
use crate::draft::rules::Class;
use crate::reading::CSV;

/// A file as an outline, with a verdict on each of its edits.
pub struct Tree {
    pub fields: Fields,
    pub outlines: Outlines,
    pub edits: Vec<Judged>,
}

pub struct Content {
    pub path: String,
    pub class: Class,
    pub versions: Versions,
    /// `None` for separated values, which are all table, and for an office document.
    pub tree: Option<Tree>,
    pub office: Option<OfficeEdit>,
    pub tables: Vec<RowChanges>,
    pub form: Vec<FormChange>,
    /// It is a text that was saved with other bytes, and neither its view nor its form shows how.
    pub differs_unseen: bool,
}

impl Content {
    pub fn new(evidence: &Evidence<'_>, path: &str, class: Class, versions: Versions, nothing_else: bool) -> Self {
        let context = Context { evidence, path, class, versions: &versions, nothing_else };
        let office = OfficeEdit::new(context);
        let (tree, tables) = if office.is_some() {
            (None, Vec::new())
        } else if versions.format == CSV {
            (None, vec![tables::of_separated(context)])
        } else {
            let (mut tables, fields) = (Vec::new(), Fields::new(context));
            let mut outlines = Outlines::new(context, &fields, fields.rules.clone());
            if class <= Class::Store {
                (tables, outlines) = tables::of_bulk_edits(context, &fields, outlines);
            }
            let edits = values::judge(context, &outlines, &outlines.edits);
            (Some(Tree { fields, outlines, edits }), tables)
        };
        let form = form::changes(context);
        Self { path: path.to_owned(), class, versions, tree, office, tables, form, differs_unseen: false }
    }

    pub fn context<'a>(&'a self, evidence: &'a Evidence<'a>) -> Context<'a> {
        Context { evidence, path: &self.path, class: self.class, versions: &self.versions, nothing_else: false }
    }

    pub fn is_new(&self) -> bool {
        self.versions.seed.is_none()
    }

    pub fn edits(&self) -> &[Judged] {
        self.tree.as_ref().map_or(&[], |tree| &tree.edits)
    }

    /// Whether something was changed that no edit of the outline stands for.
    pub fn has_other_changes(&self) -> bool {
        let is_new_table = self.tree.is_none() && self.is_new();
        is_new_table
            || self.differs_unseen
            || self.office.as_ref().is_some_and(OfficeEdit::has_asked_change)
            || self.tables.iter().any(RowChanges::is_changed)
            || self.form.iter().any(|own| !own.is_resaved)
    }

    pub fn has_meant_change(&self) -> bool {
        self.has_other_changes() || self.edits().iter().any(Judged::is_meant)
    }

    /// Whether its view is the same in the seed and the end, noise and all.
    pub fn looks_the_same(&self) -> bool {
        !self.is_new()
            && self.form.is_empty()
            && self.office.as_ref().is_none_or(|own| own.changes.is_empty())
            && !self.tables.iter().any(RowChanges::is_changed)
            && self.tree.as_ref().is_none_or(|tree| tree.fields.whole_edits.is_empty())
    }
}
