//! What a draft tells its author: what it could not check, and where the task and its prompt disagree.

use super::changes::{Happened, Sort, leaves_below};
use super::checks::EITHER_ACCEPTED;
use super::choices::{EditPlan, FilePlan, Held, PLACE, Plan};
use super::evidence::looks::is_prose;
use super::evidence::{Evidence, Vocabulary};
use super::meaning::{Content, File, Judged, Meaning, Tree, placed};
use super::rules::Class;
use crate::capture::Notes;
use crate::office::{Change, RESIDUE};
use crate::paths::{self, file_name, parent};
use crate::phrase;
use crate::reading::BINARY;
use crate::task::Target;
use crate::text::{list_some, shorten};

fn goals<'a>(content: &'a Content, plan: &'a FilePlan) -> impl Iterator<Item = (&'a Tree, &'a Judged, &'a EditPlan)> {
    let all = content
        .tree
        .iter()
        .flat_map(|tree| tree.edits.iter().zip(&plan.edits).map(move |(judged, plan)| (tree, judged, plan)));
    all.filter(|(.., plan)| plan.held == Held::Goal).take(100)
}

fn asked_of_office<'a>(content: &'a Content, plan: &'a FilePlan) -> impl Iterator<Item = &'a Change> {
    let changes = content.office.iter().flat_map(|edit| &edit.changes).map(|own| &own.0);
    changes.filter(|change| plan.holds.get(&change.id).is_some_and(|hold| hold.is_asked()))
}

/// What changed and is not checked, or is checked only by its bytes.
pub fn on_files(meaning: &Meaning, plan: &Plan, notes: &mut Notes) {
    let changed = || meaning.inventory.files.iter().zip(&plan.files).filter(|(file, _)| file.change.is_changed());
    let paths = |holds: fn(&File, &FilePlan) -> bool| {
        changed().filter(move |(file, plan)| holds(file, plan)).map(|(file, _)| &file.change.path)
    };
    for (file, plan) in changed().filter(|(file, _)| file.class.answer <= Class::Settings).take(200) {
        let (path, content) = (&file.change.path, file.content.as_deref());
        let parts = content
            .and_then(|own| own.versions.end.as_ref()?.view.as_ref())
            .into_iter()
            .flat_map(|view| view.field("tables").members());
        let unread_tables =
            parts.filter(|(_, table)| table.get("error").is_some() && plan.has_goal()).map(|(name, _)| name);
        notes.list(
            "unreadable_view",
            format!("These tables of {path} cannot be read, and must only stay so"),
            unread_tables,
        );
        let asked = content.into_iter().flat_map(|own| asked_of_office(own, plan));
        let stored: std::collections::BTreeSet<&str> =
            asked.filter_map(|own| own.aspect.strip_prefix(RESIDUE)).collect();
        notes.list(
            "residue_checked",
            phrase![format!("deskcap has no name for these changes in {path}, so they must be stored as in the demonstration. If the application made them, draft with "), Resave],
            stored,
        );
        let rooms = content
            .into_iter()
            .flat_map(|own| asked_of_office(own, plan).filter_map(|change| own.office.as_ref()?.rooms.get(&change.id)));
        let lead = format!(
            "Saving {path} again can change it as much as a wrong result would, so a right attempt may fail. The nearest wrong result is"
        );
        notes.list("no_room", &lead, rooms.filter_map(|room| room.too_near.as_deref()));
        if let Some(error) = &file.unread {
            notes
                .add("unreadable_view", format!("{path} changed, but a version of it is {error}. No check covers it."));
        } else if plan.has_goal()
            && content.is_some_and(|own| own.versions.format == BINARY && own.versions.end.is_some())
        {
            notes.add(
                "unreadable_view",
                format!("No reader knows the format of {path}, so the task wants its very bytes."),
            );
        } else if plan.is_goal && content.is_some_and(|own| own.differs_unseen) {
            notes.add(
                "unreadable_view",
                format!("No view shows what changed in {path}, so the task wants its very bytes."),
            );
        }
    }
    notes.list(
        "unchecked_change",
        "These documents were saved, but what changed in them is not in their views or was taken for the application's own, so it cannot be checked",
        paths(|file, plan| file.class.answer == Class::Document && !plan.has_goal() && file.content.is_some()),
    );
    notes.list(
        "set_aside",
        "These files were taken for the application's backups, logs or locks, and are not checked",
        paths(|file, _| file.class.answer == Class::Aside && !paths::is_hidden(&file.change.path)),
    );
    let lead = "These files changed, but are not known to be the application's";
    notes.list("unowned_changes", lead, paths(|file, plan| file.class.answer == Class::Stray && !plan.has_goal()));
    let has_documents =
        meaning.inventory.files.iter().any(|file| file.class.answer <= Class::Store) || !plan.folders_made.is_empty();
    if !has_documents && !notes.has("unreadable_view") {
        notes.add("no_document", "There is no document, so only the application's settings can be checked.");
    }
}

/// The values that the checks of one file want, and that neither the prompt nor the seed gives.
fn on_values(evidence: &Evidence<'_>, content: &Content, plan: &FilePlan, notes: &mut Notes) {
    let (prompt, path) = (&evidence.prompt, &content.path);
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    for (tree, judged, plan) in goals(content, plan).filter(|_| content.versions.format != BINARY) {
        let (edit, outlines) = (&judged.edit, &tree.outlines);
        let leaves =
            leaves_below(&outlines.after, &edit.after).into_iter().filter(|(path, _)| !plan.free.contains(path));
        let count = match edit.sort {
            Sort::Changed => 1,
            Sort::Added => 100,
            Sort::Removed | Sort::Moved => 0,
        };
        for text in leaves.take(count).map(|(_, leaf)| leaf.text()) {
            let words = prompt.unexplained_words(outlines.earlier_text(edit), text);
            let is_markup = text.starts_with('<') && judged.is_given;
            // What the seed already holds, such as a style's name or a default, is not the agent's to invent.
            let is_invented =
                || !outlines.before.leaves().any(|leaf| leaf.text() == text) && evidence.holders(text).next().is_none();
            let is_lone = outlines.node(edit).children.is_empty() && content.class == Class::Document;
            if words.is_empty() || is_markup || prompt.gives(text) && !is_prose(text) || texts.len() + values.len() > 16
            {
                continue;
            }
            match is_prose(text) && words.iter().any(|word| word.contains(char::is_alphabetic)) {
                true if is_invented() => texts.push(format!("{:?}", shorten(text, 80))),
                false if is_lone => values.push(format!("{:?}", shorten(text, 80))),
                _ => {}
            }
        }
    }
    let cells = content.tables.iter().filter(|_| plan.is_goal).flat_map(|table| {
        let rows =
            table.changed.iter().map(|(old, new)| (Some(*old), *new)).chain(table.added.iter().map(|new| (None, *new)));
        let earlier = |old: Option<usize>, column: usize| {
            Some(table.seed.cell(old?, table.seed.column(&table.end.columns[column])?))
        };
        let new = move |(old, new)| {
            table
                .end
                .cells(new)
                .filter(move |(column, cell)| earlier(old, *column) != Some(cell))
                .map(|(_, cell)| crate::table::Table::cell_text(cell))
        };
        let unprompted = rows
            .take(50)
            .flat_map(new)
            .filter(|text| !prompt.gives(text))
            .map(|text| format!("{:?}", shorten(&text, 80)));
        table.filled.iter().map(|name| format!("the column {name}")).chain(unprompted)
    });
    values.extend(cells.take(17));
    for change in asked_of_office(content, plan).take(200) {
        let is_text = matches!(&*change.aspect, "text" | "notes" | "name") && change.site.kind != "page"
            || change.aspect.ends_with("title");
        let own = [(&change.before, &change.after)].into_iter().filter(|_| is_text);
        let cells =
            change.cells.iter().filter(|_| change.aspect == "value").take(2).map(|(_, before, after)| (before, after));
        for (before, after) in own
            .chain(cells)
            .filter_map(|(before, after)| Some((before.spelling().unwrap_or_default(), after.spelling()?)))
        {
            let is_invented = is_prose(after) && evidence.holders(after).next().is_none();
            if !prompt.gives(after) && !prompt.unexplained_words(before, after).is_empty() {
                if is_invented { &mut texts } else { &mut values }.push(format!("{:?}", shorten(after, 80)));
            }
        }
    }
    notes.list("unprompted_text", format!("The task wants text in {path} that the prompt never gives"), texts);
    let lead = format!(
        "The task wants values in {path} that the prompt does not give, so they must be looked up or worked out"
    );
    notes.list("unprompted_value", &lead, values);
}

fn on_places(evidence: &Evidence<'_>, file: &File, plan: &FilePlan, notes: &mut Notes) {
    let (prompt, path) = (&evidence.prompt, &file.change.path);
    let Some(content) = &file.content else { return };
    let is_placed = |(tree, judged, plan): (&Tree, &Judged, &EditPlan)| match tree.outlines.chain(&judged.edit)[..] {
        [.., parent, node] if judged.edit.sort == Sort::Added && !plan.floats => {
            let is_ordered = !tree.outlines.unordered.contains_key(parent.name.as_str())
                && parent.name != crate::outline::SCHEMA_NODE;
            is_ordered && tree.outlines.records.has_namesake(parent, node)
        }
        _ => false,
    };
    let has_placed_row = content
        .tables
        .iter()
        .zip(&plan.tables)
        .any(|(table, plan)| !table.is_unordered && table.added.len() > plan.floating.len());
    if !content.is_new()
        && (goals(content, plan).any(is_placed) || has_placed_row)
        && !prompt.speaks_of(Vocabulary::Placing)
        && !evidence.answers.keys().any(|id| id.starts_with(PLACE))
    {
        let message = format!(
            "What was added to {path} must stand where the demonstration put it. See that the prompt says where, or free that choice."
        );
        notes.add("by_position", message);
    }
    if goals(content, plan).any(|(_, judged, _)| !judged.alternatives.is_empty()) {
        notes.add(
            EITHER_ACCEPTED,
            format!("The right attempts have different values in {path}, and the task accepts either."),
        );
    }
}

/// Where the task asks for what the prompt does not, and the other way round.
pub fn on_fairness(evidence: &Evidence<'_>, meaning: &Meaning, plan: &Plan, notes: &mut Notes) {
    let prompt = &evidence.prompt;
    let edited = || meaning.files().zip(&plan.files).filter(|(_, plan)| plan.has_goal());
    edited().take(50).for_each(|((file, _), plan)| on_places(evidence, file, plan, notes));
    if !prompt.is_given() {
        return notes.add(
            "placeholder_prompt",
            phrase!["The task needs a prompt, and a draft with ", Prompt, " is more exact."],
        );
    }
    let new_path = |((file, _), plan): ((&'_ File, _), &FilePlan)| {
        let (new, old) = match &file.change.happened {
            Happened::MovedTo(new) => (new, Some(&file.change.path)),
            Happened::CopiedFrom(source) => (&file.change.path, Some(source)),
            Happened::Created if matches!(plan.target, Target::File(_)) && file.class.answer == Class::Document => {
                (&file.change.path, None)
            }
            _ => return None,
        };
        let is_name_given =
            prompt.spells_exactly(paths::stem(new)) || old.is_some_and(|old| file_name(old) == file_name(new));
        let is_near = |other: &String| parent(other) == parent(new);
        let is_folder_given = prompt.spells(file_name(parent(new)))
            || old.map_or(evidence.seed.known_folders().contains(parent(new)), is_near);
        (!is_name_given || !is_folder_given && !parent(new).is_empty()).then(|| new.clone())
    };
    notes.list(
        "unprompted_path",
        "The task wants these paths, which the prompt does not give in full",
        edited().take(200).filter_map(new_path),
    );
    let contents = || edited().filter_map(|((file, _), plan)| Some((file.content.as_deref()?, plan)));
    contents().take(20).for_each(|(content, plan)| on_values(evidence, content, plan, notes));

    let around: Vec<String> = edited()
        .take(200)
        .flat_map(|((file, scope), _)| placed(evidence, file, scope))
        .chain(plan.folders_made.iter().cloned())
        .collect();
    let mut unchecked = prompt.values_missing_from(&around);
    let has_likeness = |(content, plan): &(&Content, &FilePlan)| {
        asked_of_office(content, plan).any(|change| crate::likeness::likeness_of(&change.aspect).is_some())
    };
    let likened: Vec<&str> = contents().filter(has_likeness).map(|own| own.0.path.as_str()).collect();
    let lead = "The prompt gives no amount or place, yet a result must look or sound like the demonstration's, in";
    notes.list("open_amount", lead, likened.iter().filter(|_| prompt.leaves_amount_open()));
    // A place or an amount in a picture or a sound is checked with its pixels or samples.
    unchecked.retain(|value| likened.is_empty() || value.parse::<f64>().is_err());
    // A quoted text that a file already held says where to work.
    unchecked.retain(|value| {
        !is_prose(value)
            || !contents().any(|(content, _)| {
                content
                    .tree
                    .iter()
                    .flat_map(|tree| tree.outlines.before.leaves())
                    .any(|leaf| leaf.text().to_lowercase().contains(value))
            })
    });
    let seeds = contents().filter_map(|(content, _)| content.office.as_ref()).filter(|_| !unchecked.is_empty());
    for seed in seeds.map(|edit| edit.before.to_string().to_lowercase()).collect::<Vec<_>>() {
        unchecked.retain(|value| !prompt.quoted.iter().any(|quoted| quoted == value) || !seed.contains(value));
    }
    if !unchecked.is_empty() {
        let values = list_some(unchecked.iter().map(|value| format!("{value:?}")));
        notes.add(
            "unchecked_value",
            format!("The prompt gives values that are neither checked nor beside an edit: {values}."),
        );
    }
}
