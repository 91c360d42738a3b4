//! The questions about a whole file: its name, its form, the Trash, and the settings beside an edited one.

use super::asking::Asking;
use super::edits::{self, EditPlan, Held, TablePlan};
use crate::draft::changes::Happened;
use crate::draft::evidence::{Evidence, choice_id};
use crate::draft::meaning::{File, Scope, by_pattern, file_choice, others_like};
use crate::draft::rules::Class;
use crate::office::Holds;
use crate::paths::{self, file_name, parent};
use crate::reading::CSV;
use crate::task::Target;
use crate::task::kinds::ANY_FOLDERS;

pub struct FilePlan {
    pub target: Target,
    /// Whether what happened to it, apart from the edits of its outline, is a goal.
    pub is_goal: bool,
    pub edits: Vec<EditPlan>,
    pub tables: Vec<TablePlan>,
    /// For an office document, how closely each of its changes is held.
    pub holds: Holds,
    /// For each change of its form, whether it is a goal.
    pub form: Vec<bool>,
    pub keeps_separator: bool,
    /// For a deleted file, whether it must be in the Trash, or must not be.
    pub trashed: Option<bool>,
    pub guards_other_settings: bool,
}

/// Any new file of this type, in any folder below the one that the seed already had at the top.
fn anywhere(evidence: &Evidence<'_>, path: &str) -> Target {
    let top = paths::ancestors(path).next().unwrap_or_default();
    let Target::Pattern { pattern, .. } = others_like(path, [].into_iter()) else {
        return Target::File(path.to_owned());
    };
    let (name, known) = (file_name(&pattern), evidence.seed.paths.iter().filter(|own| !paths::is_hidden(own)));
    let below = known.filter_map(|own| if top.is_empty() { Some(own.as_str()) } else { paths::below(own, top) });
    let except = below.filter(|own| paths::fits_pattern(file_name(own), name)).map(str::to_owned).collect();
    let pattern = paths::join(&paths::join(top, ANY_FOLDERS), name);
    by_pattern(evidence, path, Target::Pattern { pattern, except, containing: None })
}

impl FilePlan {
    /// Whether the file has a part in the task.
    pub fn has_goal(&self) -> bool {
        self.is_goal || self.edits.iter().any(|own| own.held == Held::Goal)
    }

    pub(super) fn new(evidence: &Evidence<'_>, file: &File, scope: &Scope, asking: &mut Asking<'_>) -> Self {
        let (path, prompt) = (&file.change.path, &evidence.prompt);
        let (name, is_document) = (file_name(path), file.class.answer == Class::Document);
        let mut plan = Self {
            target: file.target.clone(),
            is_goal: scope.rest.is_some_and(|decided| decided.answer),
            edits: Vec::new(),
            tables: Vec::new(),
            holds: Holds::new(),
            form: Vec::new(),
            keeps_separator: false,
            trashed: None,
            guards_other_settings: false,
        };
        let is_doubtful = file.class.answer == Class::Aside && !file.class.rule.is_sure && !paths::is_hidden(path);
        if file.change.is_changed() && is_doubtful || evidence.answers.contains_key(&file_choice(path)) {
            asking.whether(
                file_choice(path),
                format!("Is {path} the user's work, and no backup or log of the application's?"),
                false,
            );
        }
        if plan.is_goal && is_document && matches!(file.change.happened, Happened::Deleted | Happened::Trashed) {
            let is_trashed = file.change.happened == Happened::Trashed;
            let (id, how) = if is_trashed {
                ("trash", "be in the Trash")
            } else {
                ("no-trash", "be gone for good, and not in the Trash")
            };
            plan.trashed = asking.how(id.into(), format!("Must the deleted files {how}?"), true).then_some(is_trashed);
        }
        let Some(content) = &file.content else { return plan };
        if content.differs_unseen {
            let question =
                format!("Must {path} have the very bytes of the demonstration? Only they show what changed.");
            plan.is_goal = asking.how(choice_id("bytes", name), question, plan.is_goal);
        }
        if let Some(edit) = &content.office {
            plan.holds = super::office::holds(prompt, edit, plan.is_goal, asking);
            plan.is_goal &= edit.changes.iter().any(|(change, _)| plan.holds[&change.id].is_asked());
        }
        plan.edits = edits::plans(evidence, content, scope, asking);
        plan.tables = content.tables.iter().map(|table| TablePlan::new(evidence, content, table, asking)).collect();
        for change in &content.form {
            let question = format!("Must the {} of {path} be {}?", change.aspect, change.after);
            plan.form.push(
                plan.is_goal
                    && !change.is_resaved
                    && asking.how(choice_id(&crate::text::slug(change.aspect, 16), name), question, true),
            );
        }
        let has_goal = plan.has_goal();
        if has_goal
            && content.versions.format == CSV
            && !content.is_new()
            && content.form.iter().all(|own| own.wanted.separator.is_none())
        {
            plan.keeps_separator =
                asking.how(choice_id("separator", name), format!("Must {path} keep its separator?"), true);
        }
        if has_goal && content.class == Class::Settings {
            let question =
                format!("Must the switches and numbers beside the changed settings in {path} stay as they are?");
            plan.guards_other_settings = asking.how("other-settings".into(), question, true);
        }
        let is_spelled = prompt.names_file(path)
            && (evidence.seed.known_folders().contains(parent(path))
                || parent(path).is_empty()
                || prompt.spells(file_name(parent(path))));
        if has_goal
            && is_document
            && content.is_new()
            && !is_spelled
            && matches!(file.target, Target::File(_))
            && !parent(path).contains('*')
        {
            let question = format!("Must the new file be {path}? The prompt does not give that path.");
            if !asking.how(choice_id("path", name), question, true) {
                plan.target = anywhere(evidence, path);
            }
        }
        plan
    }
}
