//! Decides which of the meant changes in all the files the task is about.

use super::content::{Content, Tree};
use super::inventory::{File, Inventory};
use super::values::Judged;
use crate::draft::changes::{Happened, Sort};
use crate::draft::evidence::Evidence;
use crate::draft::evidence::looks::{Name, is_path};
use crate::draft::rules::{self, Class, Decided, ScopeFacts};
use crate::files::same_bytes;
use crate::nature::Natures;
use crate::outline::Node;
use crate::paths::{extension, file_name, parent, stem};
use crate::reading::BINARY;

/// For one file, whether each of its changes is part of the task.
#[derive(Default)]
pub struct Scope {
    /// For each edit of its outline; `None` for one that is not meant.
    pub edits: Vec<Option<Decided<bool>>>,
    /// For all that is no such edit: its rows, its form, or its being moved, copied or deleted.
    pub rest: Option<Decided<bool>>,
    /// The prompt's values or names point to it, or it is the user's own work.
    is_convincing: bool,
}

impl Scope {
    pub fn all(&self) -> impl Iterator<Item = &Decided<bool>> {
        self.edits.iter().flatten().chain(&self.rest)
    }

    pub fn has_any(&self) -> bool {
        self.all().any(|decided| decided.answer)
    }
}

/// Whether what was found is plainly the task.
pub fn is_convincing(scopes: &[Scope]) -> bool {
    scopes.iter().any(|scope| scope.is_convincing)
}

/// What the more telling files have settled.
#[derive(Default)]
struct Earlier {
    is_found: bool,
    is_opaque: bool,
    /// The values and names around what is part of the task.
    placed: Vec<String>,
}

/// The names that an edit goes by: its own, those of the keys that it added, and that of a setting whose value it is.
fn own_names(nodes: &[&Node]) -> Vec<Name> {
    let Some((own, above)) = nodes.split_last() else { return Vec::new() };
    let holders = above.iter().rev().take(2).copied().filter(|_| Name::of(&own.name).is_just("value val"));
    let names = own.walk().take(50).chain(holders);
    names
        .flat_map(|node| [node.name.as_str()].into_iter().chain(node.naming_leaves().into_iter().map(Node::text)))
        .map(Name::of)
        .collect()
}

fn file_facts<'a>(evidence: &Evidence<'_>, inventory: &Inventory, file: &'a File, earlier: &Earlier) -> ScopeFacts<'a> {
    let (path, content, prompt) = (&file.change.path, file.content.as_deref(), &evidence.prompt);
    let is_media = |own: &Content| own.office.as_ref().is_some_and(|edit| edit.is_media());
    let is_binary =
        content.is_some_and(|own| own.versions.format == BINARY && own.versions.end.is_some() || is_media(own));
    // Of pictures or sounds that were edited in place, none is made from another, nor from itself.
    let is_edited_media = file.change.happened == Happened::Modified && content.is_some_and(is_media);
    let is_source = |own: &Content| own.versions.format != BINARY && !(is_edited_media && is_media(own));
    let is_edited_namesake = |other: &File| {
        let is_edited = other.change.happened == Happened::Modified
            && other.content.as_deref().is_some_and(|own| is_source(own) && own.has_meant_change());
        is_edited && (parent(&other.change.path), stem(&other.change.path)) == (parent(path), stem(path))
    };
    let is_asked_for =
        || prompt.spells(file_name(path)) || extension(path).is_some_and(|own| own.len() > 2 && prompt.names_type(own));
    let is_untouched = |other: &crate::draft::evidence::State<'_>| {
        let is_new = matches!(file.target, crate::task::Target::Pattern { .. });
        !file.change.is_maildir
            && same_bytes(&evidence.seed, other, path)
            && (!is_new || file.target.candidates(other).is_ok_and(|own| own.is_empty()))
            && !matches!(file.change.happened, Happened::CopiedFrom(_))
    };
    ScopeFacts {
        path,
        class: file.class.answer,
        natures: content.map_or(Natures::UNKNOWN, |own| own.versions.natures()),
        is_binary,
        is_new_file: content.is_some_and(Content::is_new),
        is_untouched_by_another: evidence.other_ends.iter().any(is_untouched)
            && !(file.class.answer == Class::Document && is_asked_for()),
        is_named_after_edit: is_binary && !is_asked_for() && inventory.files.iter().any(is_edited_namesake),
        differs_in_wrong: false,
        sort: Sort::Changed,
        names: Name::default(),
        texts: Vec::new(),
        holds_geometry: false,
        supplies_value: false,
        named_words: 0,
        is_named_in_full: false,
        found_earlier: earlier.is_found,
        earlier_is_opaque: earlier.is_opaque,
        asked_in_class: false,
        asked_in_file: false,
        asked_in_group: false,
    }
}

fn edit_facts<'a>(
    evidence: &Evidence<'_>,
    content: &'a Content,
    tree: &'a Tree,
    judged: &'a Judged,
    of_file: &ScopeFacts<'a>,
    missing: &[&str],
) -> ScopeFacts<'a> {
    let (prompt, outlines) = (&evidence.prompt, &tree.outlines);
    if content.class == Class::Document {
        return of_file.clone();
    }
    let (nodes, texts) = (outlines.chain(&judged.edit), outlines.texts(&judged.edit));
    let supplies = || {
        let own: Vec<String> =
            texts.iter().filter(|text| !is_path(text) || prompt.spells(text)).map(|text| (*text).to_owned()).collect();
        let still = prompt.values_missing_from(&own);
        !own.is_empty()
            && (!of_file.found_earlier && own.iter().any(|text| prompt.gives(text))
                || missing.iter().any(|value| !still.contains(value)))
    };
    let is_whole_file = judged.edit.after.is_empty() && judged.edit.sort != Sort::Changed;
    let names = if is_whole_file { Vec::new() } else { own_names(&nodes) };
    // In markup, the name of a group of settings is often an attribute.
    let labels = nodes.iter().skip(1).flat_map(|node| {
        node.children.iter().take(4).filter(|own| own.is_field() && Name::of(&own.name).is_just("path name"))
    });
    let all_names =
        nodes.iter().skip(1).map(|node| node.name.as_str()).chain(labels.map(Node::text)).flat_map(crate::text::words);
    let differs = |wrong: &crate::reading::Reading| {
        let found = outlines.rules.outline(wrong);
        judged.edit.sort != Sort::Removed && !found.walk().any(|node| node.digest == outlines.node(&judged.edit).digest)
    };
    ScopeFacts {
        sort: judged.edit.sort,
        names: Name(all_names.collect()),
        holds_geometry: !is_whole_file
            && outlines.node(&judged.edit).children.iter().take(16).any(|own| Name::of(&own.name).is_geometry()),
        supplies_value: judged.is_given && supplies()
            || !of_file.found_earlier && judged.is_given && content.class == Class::Store,
        named_words: names.iter().map(|name| prompt.overlap(name)).max().unwrap_or(0),
        is_named_in_full: names.iter().any(|name| !name.0.is_empty() && prompt.overlap(name) == name.0.len()),
        differs_in_wrong: !of_file.found_earlier && content.versions.wrongs.iter().any(differs),
        texts,
        ..of_file.clone()
    }
}

/// The facts of one file: for each edit that is meant, and for the rest.
struct Candidate<'a> {
    at: usize,
    edits: Vec<Option<ScopeFacts<'a>>>,
    rest: Option<ScopeFacts<'a>>,
}

fn candidate<'a>(
    evidence: &Evidence<'_>,
    inventory: &'a Inventory,
    at: usize,
    earlier: &Earlier,
    missing: &[&str],
) -> Candidate<'a> {
    let file = &inventory.files[at];
    let of_file = file_facts(evidence, inventory, file, earlier);
    let Some(content) = &file.content else {
        return Candidate { at, edits: Vec::new(), rest: file.unread.is_none().then_some(of_file) };
    };
    let facts = |judged: &'a Judged| {
        let tree = content.tree.as_ref().filter(|_| judged.is_meant())?;
        Some(edit_facts(evidence, content, tree, judged, &of_file, missing))
    };
    Candidate {
        at,
        edits: content.edits().iter().map(facts).collect(),
        rest: content.has_other_changes().then(|| of_file.clone()),
    }
}

pub fn scopes(evidence: &Evidence<'_>, inventory: &Inventory) -> Vec<Scope> {
    let mut scopes: Vec<Scope> = inventory.files.iter().map(|_| Scope::default()).collect();
    let mut earlier = Earlier {
        is_found: !inventory.folders_made.is_empty() || !inventory.folders_removed.is_empty(),
        ..Earlier::default()
    };
    // Records of a known format are as telling as documents, and the application's other stores are then its indexes.
    let rank = |file: &File| match file.content.as_deref().is_some_and(|own| own.versions.natures().has_records()) {
        true => Class::Document,
        false => file.class.answer,
    };
    for class in [Class::Document, Class::Store, Class::Settings, Class::Stray] {
        let missing = evidence.prompt.values_missing_from(&earlier.placed);
        let is_own = |at: &usize| {
            let file = &inventory.files[*at];
            file.change.is_changed() && file.class.answer != Class::Aside && rank(file) == class
        };
        let candidates: Vec<Candidate<'_>> =
            (0..scopes.len()).filter(is_own).map(|at| candidate(evidence, inventory, at, &earlier, &missing)).collect();
        // What the prompt itself points to is what holds even if something else in the class is asked for.
        let is_asked = |facts: &Option<ScopeFacts<'_>>| {
            facts
                .as_ref()
                .is_some_and(|own| rules::is_in_scope(&ScopeFacts { asked_in_class: true, ..own.clone() }).answer)
        };
        let asked_in_class = candidates.iter().any(|own| own.edits.iter().any(is_asked));
        for Candidate { at, edits, rest } in candidates {
            let file = &inventory.files[at];
            let judged = file.content.as_deref().map_or(&[][..], Content::edits);
            let group = |own: &'_ Judged| own.edit.after.split_last().map(|(_, group)| group.to_vec());
            let asked_groups: std::collections::BTreeSet<_> =
                judged.iter().zip(&edits).filter(|(_, facts)| is_asked(facts)).map(|(own, _)| group(own)).collect();
            // A format with one group for all says nothing by it.
            let is_flat = judged.first().is_some_and(|own| own.edit.after.len() <= 2)
                && edits.iter().flatten().any(|own| own.natures.is_settings())
                && file.change.path != crate::roles::DCONF_DATABASE;
            let decide = |facts: Option<ScopeFacts<'_>>, in_group: bool| {
                let (asked_in_file, asked_in_group) = (!asked_groups.is_empty() && !is_flat, in_group && !is_flat);
                Some(rules::is_in_scope(&ScopeFacts { asked_in_class, asked_in_file, asked_in_group, ..facts? }))
            };
            let edits = judged
                .iter()
                .zip(edits)
                .map(|(own, facts)| decide(facts, asked_groups.contains(&group(own))))
                .collect();
            let mut scope = Scope { edits, rest: decide(rest, false), is_convincing: false };
            scope.is_convincing = scope.has_any() && (class <= Class::Store || !asked_groups.is_empty());
            scopes[at] = scope;
        }
        for (file, scope) in
            inventory.files.iter().zip(&scopes).filter(|(file, scope)| rank(file) == class && scope.has_any()).take(200)
        {
            earlier.is_found = true;
            earlier.placed.extend(placed(evidence, file, scope));
            earlier.is_opaque |= file
                .content
                .as_deref()
                .is_some_and(|own| own.versions.format == BINARY || !own.tables.is_empty() || own.office.is_some());
        }
    }
    if let (Some(first), false) =
        (scopes.first_mut(), inventory.folders_made.is_empty() && inventory.folders_removed.is_empty())
    {
        first.is_convincing = true;
    }
    scopes
}

/// The values and names in and around what a file adds to the task.
pub fn placed(evidence: &Evidence<'_>, file: &File, scope: &Scope) -> Vec<String> {
    let mut found = vec![file.change.path.clone()];
    if let Happened::MovedTo(other) | Happened::CopiedFrom(other) = &file.change.happened {
        found.push(other.clone());
    }
    let Some(content) = &file.content else { return found };
    if let Some(tree) = &content.tree {
        let asked = tree.edits.iter().zip(&scope.edits).filter(|(_, own)| own.is_some_and(|own| own.answer)).take(200);
        found.extend(asked.flat_map(|(judged, _)| tree.outlines.surroundings(content.context(evidence), &judged.edit)));
    }
    found.extend(content.office.iter().flat_map(|own| own.texts()));
    for table in &content.tables {
        let old = table.removed.iter().chain(table.changed.iter().map(|(old, _)| old)).map(|row| (&table.seed, *row));
        let new = table.added.iter().chain(table.changed.iter().map(|(_, new)| new)).map(|row| (&table.end, *row));
        let cells = old.take(50).chain(new.take(50)).flat_map(|(own, row)| own.cells(row).take(100));
        found.extend(
            cells
                .map(|(_, cell)| crate::table::Table::cell_text(cell))
                .chain(table.end.columns.iter().chain(&table.dropped).cloned()),
        );
    }
    found
}
