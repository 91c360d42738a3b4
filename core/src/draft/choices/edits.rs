//! The questions about the edits inside a file: whether each is asked for, and whether its place is.

use super::asking::Asking;
use crate::draft::changes::{BULK, Path, RowChanges, SlotKey, Sort, chain, node_at};
use crate::draft::evidence::{Evidence, Vocabulary, choice_id};
use crate::draft::meaning::{Content, Judged, Scope, Tree, field_choice, is_beside, is_placed_by, order_choice};
use crate::draft::rules::{Class, Decided, Intent, is_scratch};
use crate::fold::without_idle_zeros;
use crate::outline::{LINE_NODE, SCHEMA_NODE};
use crate::paths::file_name;
use crate::table::Table;
use crate::text::shorten;
use std::collections::BTreeSet;

/// Of the changes that were taken for the application's, so many in one file are put to the author.
const MOST_DOUBTS: usize = 6;
/// What the ids of the choices about where an addition stands start with.
pub const PLACE: &str = "place";

/// What the task makes of an edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    Goal,
    /// It may be as it was before or as it is after.
    Either,
    /// Anything may be there.
    Free,
    /// Any number of them may be there.
    Repeated,
}

pub struct EditPlan {
    pub held: Held,
    /// An addition may stand anywhere among its siblings.
    pub floats: bool,
    /// The values in it that may be anything.
    pub free: Vec<Path>,
}

/// A few words by which a person would know an edit.
fn subject(tree: &Tree, judged: &Judged) -> String {
    let nodes = tree.outlines.chain(&judged.edit);
    match nodes[..] {
        [.., node] if node.is_field() => node.name[1..].to_owned(),
        [.., node] if judged.edit.sort == Sort::Changed && node.name != LINE_NODE => node.name.to_string(),
        [.., node] if !node.summary().is_empty() => node.summary().replace('"', ""),
        [.., node] => node.name.to_string(),
        [] => String::new(),
    }
}

fn described(content: &Content, tree: &Tree, judged: &Judged) -> String {
    let (node, file) = (tree.outlines.node(&judged.edit), file_name(&content.path));
    match judged.edit.sort {
        _ if judged.edit.after.is_empty() => format!("{} be as the demonstration left it", content.path),
        Sort::Changed if node.name == LINE_NODE => format!("a line of {file} read {:?}", shorten(node.text(), 60)),
        Sort::Changed => format!("{} in {file} be {:?}", subject(tree, judged), shorten(node.text(), 60)),
        Sort::Added => format!("{} be added to {file}", node.label()),
        Sort::Removed => format!("{} be removed from {file}", node.label()),
        Sort::Moved => format!("{} be moved in {file}", node.label()),
    }
}

/// In a document, an addition belongs where it was put. An application's own store keeps an order of its own.
fn is_placed_by_default(evidence: &Evidence<'_>, content: &Content) -> bool {
    content.class == Class::Document
        || evidence.is_pinned(&order_choice(&content.path))
        || !content.versions.wrongs.is_empty()
}

struct Planner<'a, 'b> {
    evidence: &'a Evidence<'a>,
    content: &'a Content,
    tree: &'a Tree,
    asking: &'a mut Asking<'b>,
    doubts: usize,
    /// Whether the file has a part in the task, so that its noise is worth a question.
    matters: bool,
}

impl Planner<'_, '_> {
    /// Asks about something that is free by default, while there is room.
    fn doubt(&mut self, id: String, question: String) -> bool {
        self.doubts += 1;
        (self.doubts <= MOST_DOUBTS || self.evidence.answers.contains_key(&id))
            && self.asking.whether(id, question, false)
    }

    fn held(&mut self, judged: &Judged, scope: Option<Decided<bool>>, is_few: bool) -> Held {
        let (content, tree) = (self.content, self.tree);
        let whole_file = || file_name(&content.path).to_owned();
        let id =
            || choice_id("change", &if judged.edit.after.is_empty() { whole_file() } else { subject(tree, judged) });
        let question = || format!("Must {}?", described(content, tree, judged));
        match (judged.decided.answer, scope) {
            (_, Some(Decided { answer: true, .. }))
                if judged.is_named && content.class <= Class::Store || judged.is_given || !is_few =>
            {
                Held::Goal
            }
            (_, Some(Decided { answer: true, .. })) => {
                if self.asking.whether(id(), question(), true) {
                    Held::Goal
                } else {
                    Held::Free
                }
            }
            (_, Some(Decided { rule, .. })) => {
                let is_doubtful = !rule.is_sure && content.class != Class::Stray && !is_scratch(&content.path);
                if is_doubtful && self.doubt(id(), question()) { Held::Goal } else { Held::Free }
            }
            _ if self.matters
                && !judged.decided.rule.is_sure
                && tree.outlines.node(&judged.edit).leaves().any(|leaf| !leaf.text().is_empty())
                && self.doubt(id(), question()) =>
            {
                Held::Goal
            }
            (Intent::Incidental, _) => Held::Either,
            (Intent::Repeated, _) => Held::Repeated,
            _ => Held::Free,
        }
    }

    fn floats(&mut self, judged: &Judged, held: Held) -> bool {
        let (outlines, content) = (&self.tree.outlines, self.content);
        let [.., parent, node] = outlines.chain(&judged.edit)[..] else { return false };
        if judged.edit.sort != Sort::Added || node.is_field() || outlines.unordered.contains_key(parent.name.as_str()) {
            return false;
        }
        let at = judged.edit.after[judged.edit.after.len() - 1];
        let default = is_placed_by_default(self.evidence, content)
            || is_placed_by(&self.evidence.prompt, parent, at, |other| is_beside(&outlines.edits, &judged.edit, other));
        if held != Held::Goal || !outlines.records.has_namesake(parent, node) || parent.name == SCHEMA_NODE {
            return !default && node.name != LINE_NODE;
        }
        let is_namesake = |other: &&crate::outline::Node| other.name == node.name;
        let place = match parent.children[..at].iter().rfind(is_namesake) {
            _ if !parent.children[at + 1..].iter().any(|other| is_namesake(&other)) => "be the last entry".to_owned(),
            Some(previous) => format!("come right after {}", previous.label()),
            None => "be the first entry".to_owned(),
        };
        let question = format!("Must {} {place} in {}?", node.label(), file_name(&content.path));
        !self.asking.how(choice_id(PLACE, &subject(self.tree, judged)), question, default)
    }

    fn plan(&mut self, judged: &Judged, scope: Option<Decided<bool>>, is_few: bool) -> EditPlan {
        let held = self.held(judged, scope, is_few);
        let (after, mut free) = (&self.tree.outlines.after, Vec::new());
        for (path, rule) in &judged.made_up {
            let leaf = node_at(after, path);
            let name = leaf.name.trim_start_matches('@');
            let question =
                || format!("Must {name} in {} be {:?}?", file_name(&self.content.path), shorten(leaf.text(), 60));
            if held != Held::Goal || rule.is_sure || !self.doubt(choice_id("value", name), question()) {
                free.push(path.clone());
            }
        }
        EditPlan { held, floats: is_few && self.floats(judged, held), free }
    }

    /// The kinds of place that changed and are left out. The answers to these went into the second stage.
    fn ask_about_fields(&mut self) {
        let (fields, file) = (&self.tree.fields, file_name(&self.content.path));
        for edit in fields.whole_edits.iter().take(200) {
            let (root, path) = edit.side(&fields.whole[0], &fields.whole[1]);
            let nodes = chain(root, path);
            let within = nodes.last().into_iter().flat_map(|node| node.walk().take(200));
            let within = within.flat_map(|node| node.children.iter().map(move |child| [node, child]));
            let pairs = nodes.windows(2).map(|pair| [pair[0], pair[1]]).chain(within.take(200));
            let pinned = pairs.map(|[parent, node]| (parent.name.clone(), node.name.clone()));
            let pinned = pinned.filter(|key| self.evidence.answers.contains_key(&field_choice(key)));
            let left_out =
                fields.leaving_out(&nodes).filter(|(_, rule)| !rule.is_sure && self.matters).map(|(key, _)| key);
            // Nobody chooses an id, but a time in a new record may have been asked for.
            let inside = if edit.sort == Sort::Added && self.matters { fields.left_out_of(edit) } else { Vec::new() };
            let is_id = |key: &SlotKey| fields.rules.keys.iter().any(|id| id.covers(&key.0, &key.1));
            let inside =
                inside.into_iter().filter(|(_, key, rule)| !rule.is_sure && !is_id(key)).map(|(_, key, _)| key);
            let keys: BTreeSet<SlotKey> = pinned.chain(left_out).chain(inside).collect();
            for key in keys {
                let name = key.1.trim_start_matches('@');
                self.doubt(
                    field_choice(&key),
                    format!("Is {name} in {file} the user's, and not something that the application keeps?"),
                );
            }
        }
    }
}

pub fn plans(evidence: &Evidence<'_>, content: &Content, scope: &Scope, asking: &mut Asking<'_>) -> Vec<EditPlan> {
    let Some(tree) = &content.tree else { return Vec::new() };
    let matters = content.class == Class::Document || scope.has_any();
    let mut planner = Planner { evidence, content, tree, asking, doubts: 0, matters };
    let is_few = scope.edits.iter().flatten().filter(|decided| decided.answer).count() <= BULK;
    let plans =
        tree.edits.iter().zip(&scope.edits).map(|(judged, scope)| planner.plan(judged, *scope, is_few)).collect();
    planner.ask_about_fields();
    let id = order_choice(&content.path);
    let is_free = tree.outlines.unordered.values().any(|rule| !rule.is_sure);
    if matters && is_free || evidence.answers.contains_key(&id) {
        asking.whether(id, format!("Does the order of the records in {} count?", file_name(&content.path)), false);
    }
    plans
}

pub struct TablePlan {
    /// The added rows that may stand anywhere.
    pub floating: Vec<usize>,
    /// The new columns that must stand where they were put.
    pub placed_columns: Vec<String>,
    /// The filled columns whose numbers may be written with more decimals or fewer.
    pub any_decimals: Vec<String>,
}

impl TablePlan {
    pub(super) fn new(evidence: &Evidence<'_>, content: &Content, table: &RowChanges, asking: &mut Asking<'_>) -> Self {
        let file = file_name(&content.path);
        let default = is_placed_by_default(evidence, content) || evidence.prompt.speaks_of(Vocabulary::Placing);
        let has_places = !content.is_new() && !table.is_unordered && table.moved == 0 && !table.added.is_empty();
        let floating = match table.added.len() {
            _ if !has_places => Vec::new(),
            ..=BULK => {
                let is_free = |row: &usize| {
                    let (summary, number) = (table.end.summary(*row), table.end.row_number(*row));
                    !asking.how(
                        choice_id(PLACE, &summary),
                        format!("Must the row ({summary}) be row {number} of {file}?"),
                        default,
                    )
                };
                table.added.iter().copied().filter(is_free).collect()
            }
            _ if asking.how(
                choice_id(PLACE, file),
                format!("Must the new rows of {file} stand where they were put?"),
                default,
            ) =>
            {
                Vec::new()
            }
            _ => table.added.clone(),
        };
        let is_placed = |column: &&String| {
            let question = || format!("Must the column {column} stand where it was put in {file}?");
            table.name.header
                && table.seed.column(column).is_none()
                && asking.how(choice_id(PLACE, column), question(), true)
        };
        let placed_columns = table.filled.iter().filter(is_placed).cloned().collect();
        let has_any_decimals = |column: &&String| {
            let question =
                || format!("Must the numbers in the column {column} of {file} have as many decimals as these?");
            is_padded(table, column)
                .is_some_and(|default| !asking.how(choice_id("decimals", column), question(), default))
        };
        Self { floating, placed_columns, any_decimals: table.filled.iter().filter(has_any_decimals).cloned().collect() }
    }
}

/// For a filled column of numerals, whether zeros at the end of a fraction came or went, which is done on purpose.
fn is_padded(table: &RowChanges, column: &str) -> Option<bool> {
    let padding = |own: &Table, rows: usize| {
        let at = own.column(column)?;
        let texts = || (0..rows).map(|row| own.cell(row, at).as_str().unwrap_or("?")).filter(|text| !text.is_empty());
        let is_numeral = |text: &str| text.bytes().all(|byte| b"0123456789.,-".contains(&byte));
        texts().all(is_numeral).then(|| texts().any(|text| without_idle_zeros(text).is_some()))
    };
    Some(padding(&table.end, table.after.len())? || padding(&table.seed, table.before.len()) == Some(true))
}
