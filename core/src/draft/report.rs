//! The net change of each file, value by value, with the rule that decided each.

use super::changes::{Edit, Happened, Path, RowChanges, Sort, chain, node_at};
use super::choices::{FilePlan, Held, Plan};
use super::meaning::{Content, File, Meaning, OfficeEdit, Scope, Tree};
use super::rules::{Class, Decided, Rule};
use crate::office::words;
use crate::outline::{Node, follow};
use crate::pointer::{escape, spell};
use crate::reading::Room;
use crate::roles::Role;
use crate::table::Table;
use crate::text::{counted, shorten};
use crate::value::Value;
use serde::Serialize;
use std::collections::BTreeSet;

/// No more are listed, whatever room there is.
const MOST_FILES: usize = 500;
const MOST_VALUES: usize = 40;
const SHOWN_NODES: usize = 16;
const SHOWN_CHARACTERS: usize = 240;

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub role: Role,
    pub format: Option<&'static str>,
    /// `created`, `deleted` or `modified`.
    pub change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied_from: Option<String>,
    /// The rule that decided what the file is.
    pub rule: &'static str,
    /// Why the whole change is left unchecked, if it is.
    pub noise: Option<String>,
    /// The edits first, then the noise.
    pub values: Vec<ValueReport>,
    pub value_count: usize,
    /// Whether a version of it could not be had, so that nothing is known of the change.
    #[serde(skip)]
    pub is_unread: bool,
}

#[derive(Clone, Serialize)]
pub struct ValueReport {
    pub change: Sort,
    /// In the seed's view for what was removed, otherwise in the end's.
    pub pointer: String,
    /// In an office document, its place in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The rule that decided it.
    pub rule: &'static str,
    pub noise: Option<String>,
}

fn brief(value: &Value) -> Value {
    fn shortened(value: &Value) -> Value {
        match value {
            Value::String(text) => shorten(text, SHOWN_CHARACTERS).as_ref().into(),
            Value::Array(items) => Value::array(items.iter().map(shortened)),
            Value::Object(members) => Value::object(members.iter().map(|(key, member)| (key, shortened(member)))),
            other => other.clone(),
        }
    }
    shortened(&Room::new(SHOWN_NODES).take(value))
}

impl ValueReport {
    fn new(change: Sort, pointer: String, [before, after]: [Option<Value>; 2], decided: Decided<bool>) -> Self {
        let noise = (!decided.answer).then(|| decided.rule.explanation());
        Self { change, pointer, place: None, before, after, rule: decided.rule.name, noise }
    }
}

/// The changes of an outline, and how many there are.
fn of_tree(content: &Content, tree: &Tree, scope: &Scope, plan: &FilePlan) -> (Vec<ValueReport>, usize) {
    let (normal, whole) = ([&tree.outlines.before, &tree.outlines.after], tree.fields.whole.each_ref());
    let added = |path: &Path| Edit::of_file(Sort::Added).within(path.clone());
    let free = |rule: &'static Rule| Decided { rule, answer: false };
    let mut entries: Vec<([&Node; 2], Edit, Decided<bool>)> = Vec::new();
    for ((judged, scope), plan) in
        tree.edits.iter().zip(&scope.edits).zip(&plan.edits).filter(|((judged, _), _)| !judged.is_holder)
    {
        // A document's change is in the task by being meant, so the rule that says that is the telling one.
        let rule = scope
            .filter(|own| !own.answer || content.class > Class::Document)
            .map_or(judged.decided.rule, |own| own.rule);
        entries.push((normal, judged.edit.clone(), Decided { rule, answer: plan.held == Held::Goal }));
        let made_up = judged.made_up.iter().filter(|(path, _)| *path != judged.edit.after).take(MOST_VALUES);
        entries.extend(
            made_up.map(|(path, rule)| (normal, added(path), Decided { rule, answer: !plan.free.contains(path) })),
        );
    }
    for edit in tree.fields.whole_edits.iter().take(50 * MOST_VALUES) {
        let (root, path) = edit.side(whole[0], whole[1]);
        let list = chain(root, path).into_iter().rev().nth(1).filter(|_| edit.sort == Sort::Moved);
        let shuffled = list.and_then(|list| tree.outlines.unordered.get(list.name.as_str()).copied());
        match tree.fields.leaving_out(&chain(root, path)).map(|(_, rule)| rule).or(shuffled) {
            Some(rule) => entries.push((whole, edit.clone(), free(rule))),
            None if edit.sort == Sort::Added => {
                entries.extend(
                    tree.fields.left_out_of(edit).into_iter().map(|(path, _, rule)| (whole, added(&path), free(rule))),
                );
            }
            None => {}
        }
    }
    entries.sort_by_key(|(.., decided)| !decided.answer);
    let describe = |(roots, edit, decided): &([&Node; 2], Edit, Decided<bool>)| {
        let side = |at_end: bool, path: &[usize]| {
            let (root, view) = (roots[usize::from(at_end)], content.versions.view(at_end));
            let ((steps, stored), node) = (follow(view, chain(root, path)), node_at(root, path));
            let is_plain = edit.sort == Sort::Changed || node.children.is_empty();
            (
                steps,
                view,
                brief(if is_plain && stored.is_container() || stored.is_null() { &node.value } else { stored }),
            )
        };
        let before = matches!(edit.sort, Sort::Changed | Sort::Removed).then(|| side(false, &edit.before));
        let after = (edit.sort != Sort::Removed).then(|| side(true, &edit.after));
        let pointer = after.as_ref().or(before.as_ref()).map(|(steps, view, _)| spell(view, steps)).unwrap_or_default();
        ValueReport::new(edit.sort, pointer, [before, after].map(|own| own.map(|side| side.2)), *decided)
    };
    (entries.iter().take(MOST_VALUES).map(describe).collect(), entries.len())
}

fn of_table(table: &RowChanges, decided: Decided<bool>) -> (Vec<ValueReport>, usize) {
    let list = match &table.name.parent {
        Some(parent) if parent != "file" => format!("/{}", escape(parent)),
        Some(_) => String::new(),
        None => "/rows".to_owned(),
    };
    let row = |change, sides: [Option<(&Table, usize)>; 2]| {
        let index = sides.iter().flatten().last().map_or(0, |(own, row)| own.row_number(*row) - 1);
        let pointer = if table.name == Default::default() || table.name.header {
            format!("{list}/{index}")
        } else {
            list.clone()
        };
        let cells = |(own, row): (&Table, usize)| {
            brief(&Value::array(own.cells(row).take(SHOWN_NODES).map(|(_, cell)| Table::cell_text(cell))))
        };
        ValueReport::new(change, pointer, sides.map(|side| side.map(cells)), decided)
    };
    let whole = |change, words: String| {
        let sides = if change == Sort::Removed { [Some(words.into()), None] } else { [None, Some(words.into())] };
        ValueReport::new(change, list.clone(), sides, decided)
    };
    let [old_order, new_order] = table.column_orders();
    let columns = table.filled.iter().map(|name| whole(Sort::Added, format!("the values of the column {name}")));
    let all = (columns.chain(table.dropped.iter().map(|name| whole(Sort::Removed, format!("the column {name}")))))
        .chain((old_order != new_order).then(|| whole(Sort::Moved, "the columns".into())))
        .chain((table.moved > 0).then(|| whole(Sort::Moved, counted(table.moved, "row"))))
        .chain(table.added.iter().map(|new| row(Sort::Added, [None, Some((&table.end, *new))])))
        .chain(table.removed.iter().map(|old| row(Sort::Removed, [Some((&table.seed, *old)), None])))
        .chain(
            table
                .changed
                .iter()
                .map(|(old, new)| row(Sort::Changed, [Some((&table.seed, *old)), Some((&table.end, *new))])),
        );
    let count = all.size_hint().0;
    (all.take(MOST_VALUES).collect(), count)
}

/// What is asked for, and then what is free.
fn of_office(edit: &OfficeEdit, plan: &FilePlan) -> (Vec<ValueReport>, usize) {
    let mut values = Vec::new();
    for line in words::lines(edit.changes.iter().map(|own| &own.0)) {
        let (change, decided) = &edit.changes[line.change];
        let decided =
            Decided { rule: decided.rule, answer: plan.holds.get(&change.id).is_some_and(|own| own.is_asked()) };
        let sort = match (&line.before, &line.after) {
            _ if line.is_order => Sort::Moved,
            (None, _) => Sort::Added,
            (_, None) => Sort::Removed,
            _ => Sort::Changed,
        };
        let sides = [line.before, line.after].map(|own| own.as_ref().map(brief));
        values.push(ValueReport { place: Some(line.place), ..ValueReport::new(sort, line.pointer, sides, decided) });
    }
    values.sort_by_key(|own| own.noise.is_some());
    let count = values.len();
    (values, count)
}

fn values_of(file: &File, scope: &Scope, plan: &FilePlan) -> (Vec<ValueReport>, usize) {
    let rest = scope.rest.map(|decided| Decided { answer: plan.is_goal, ..decided });
    let whole =
        |change| Vec::from_iter(rest.map(|decided| ValueReport::new(change, String::new(), [None, None], decided)));
    let mut lists = Vec::new();
    let Some(content) = &file.content else {
        let is_gone = matches!(file.change.happened, Happened::Deleted | Happened::Trashed | Happened::MovedTo(_));
        let values = whole(if is_gone { Sort::Removed } else { Sort::Added });
        return (values.clone(), values.len());
    };
    lists.extend(content.tables.iter().filter_map(|table| Some(of_table(table, rest?))));
    lists.extend(content.differs_unseen.then(|| (whole(Sort::Changed), 1)));
    for (change, is_goal) in content.form.iter().zip(&plan.form) {
        let [before, after] = [change.before.as_ref(), Some(&change.after)]
            .map(|words| words.map(|own| format!("{}: {own}", change.aspect).into()));
        lists.extend(rest.map(|decided| {
            (
                vec![ValueReport::new(
                    Sort::Changed,
                    String::new(),
                    [before, after],
                    Decided { answer: *is_goal, ..decided },
                )],
                1,
            )
        }));
    }
    lists.extend(content.office.as_ref().map(|edit| of_office(edit, plan)));
    lists.extend(content.tree.as_ref().map(|tree| of_tree(content, tree, scope, plan)));
    let count = lists.iter().map(|(_, count)| count).sum();
    (lists.into_iter().flat_map(|(values, _)| values).take(MOST_VALUES).collect(), count)
}

/// The entry of a file, and if it was moved, that of its new place.
pub fn of_file(file: &File, scope: &Scope, plan: &FilePlan) -> Vec<FileReport> {
    let ((values, value_count), happened) = (values_of(file, scope, plan), &file.change.happened);
    let is_checked = plan.has_goal();
    let noise = match (scope.all().find(|own| !own.answer), &file.unread) {
        _ if is_checked => None,
        _ if file.class.answer == Class::Aside => Some(file.class.rule.explanation()),
        (_, Some(error)) => Some(format!("unreadable: a version of it is {error}")),
        (Some(decided), _) => Some(decided.rule.explanation()),
        _ if scope.has_any() => Some("freed: it is a choice, and the answer is no".to_owned()),
        _ => Some("same_content: it was saved again, and only noise differs".to_owned()),
    };
    let entry = |path: &String, change, values| FileReport {
        path: path.clone(),
        role: file.role,
        format: file.content.as_deref().map(|content| content.versions.format),
        change,
        moved_to: None,
        moved_from: None,
        copied_from: None,
        rule: file.class.rule.name,
        noise: noise.clone(),
        values,
        value_count,
        is_unread: file.unread.is_some(),
    };
    let path = &file.change.path;
    match happened {
        Happened::MovedTo(new) => {
            let arrived = values.iter().map(|value| ValueReport { change: Sort::Added, ..value.clone() }).collect();
            vec![
                FileReport { moved_to: Some(new.clone()), ..entry(path, "deleted", values) },
                FileReport { moved_from: Some(path.clone()), ..entry(new, "created", arrived) },
            ]
        }
        Happened::CopiedFrom(source) => {
            vec![FileReport { copied_from: Some(source.clone()), ..entry(path, "created", values) }]
        }
        Happened::Created => vec![entry(path, "created", values)],
        Happened::Deleted | Happened::Trashed => vec![entry(path, "deleted", values)],
        Happened::Modified | Happened::Nothing => vec![entry(path, "modified", values)],
    }
}

/// The changed files, those that are noise last, and how many there are.
pub fn of_files(meaning: &Meaning, plan: &Plan) -> (Vec<FileReport>, usize) {
    let changed = || meaning.files().zip(&plan.files).filter(|((file, _), _)| file.change.is_changed());
    let count =
        changed().map(|((file, _), _)| if matches!(file.change.happened, Happened::MovedTo(_)) { 2 } else { 1 }).sum();
    let mut files: Vec<FileReport> =
        changed().take(MOST_FILES).flat_map(|((file, scope), plan)| of_file(file, scope, plan)).collect();
    files.sort_by_key(|file| file.noise.is_some());
    (files, count)
}

/// The rules that had a say and stand beside no change: what the other files are, and which places and orders count.
pub fn background_rules(meaning: &Meaning, plan: &Plan) -> BTreeSet<&'static str> {
    let mut rules = BTreeSet::new();
    for (file, plan) in meaning.inventory.files.iter().zip(&plan.files) {
        rules.extend((file.class.answer == Class::Document).then_some(file.class.rule.name));
        let office = file.content.iter().flat_map(|own| &own.office).flat_map(|edit| &edit.changes);
        rules.extend(office.map(|(_, decided)| decided.rule.name));
        if let Some(tree) = file.content.as_deref().and_then(|own| own.tree.as_ref()).filter(|_| plan.has_goal()) {
            let orders = tree.outlines.orders.values().map(|own| own.rule);
            let holders = tree.edits.iter().filter(|own| own.is_holder).map(|own| own.decided.rule);
            rules.extend(tree.fields.keeping().chain(orders).chain(holders).map(|rule| rule.name));
        }
    }
    rules
}
