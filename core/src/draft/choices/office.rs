//! The questions about the changes in an office document.

use super::asking::Asking;
use crate::draft::evidence::{Prompt, choice_id};
use crate::draft::meaning::{OfficeEdit, sheet_of};
use crate::office::words::aspect_name;
use crate::office::{
    ANY_ASPECT, Change, Happening, Hold, Holds, Nature, ORDER, PLACE, PRESENCE, RESIDUE, WORKING_CELLS, base_of, id_of,
    is_geometry, nature_of,
};

/// The new things that may have no look beyond that of the demonstration.
const PLAIN_UNLESS_ASKED: [&str; 4] = ["paragraph", "text-box", "slide", "row"];

/// Of the aspects that something new has by default, those that an author is likely to care about.
const WORTH_ASKING: [&str; 11] = [
    "name",
    "number_format",
    "bold",
    "background",
    "legend",
    "legend_position",
    "markers",
    "smooth",
    "layout",
    "style",
    "validation",
];

/// What tells a site from the others in an id.
fn name(change: &Change) -> &str {
    or_the_file(change.site.words.rsplit(" › ").next().unwrap_or_default())
}

/// A whole document has no words of its own.
fn or_the_file(words: &str) -> &str {
    if words.is_empty() { "the file" } else { words }
}

fn hold(change: &Change, default: Hold, asking: &mut Asking<'_>) -> Hold {
    let (aspect, is_new) = (base_of(&change.aspect), change.site.happening == Happening::Added);
    let (id, question) = match aspect {
        PRESENCE | ORDER => return default,
        _ if default == Hold::Either && nature_of(aspect) == Nature::Recipe => return Hold::Free,
        _ if default == Hold::Either || nature_of(aspect) == Nature::Content => return default,
        "formula" if change.after.is_null() => {
            ("constants".to_owned(), "Must the cells whose formulas were replaced hold constants?".to_owned())
        }
        "formula" => {
            ("formula".to_owned(), "Must the cells that the demonstration worked out hold formulas?".to_owned())
        }
        "by rule" => {
            ("rule".to_owned(), "Must the cells be coloured by a conditional format, and not by hand?".to_owned())
        }
        "uses" => (
            choice_id("uses", &change.aspect["uses of ".len()..]),
            format!("Must the formulas use {}?", &change.aspect["uses of ".len()..]),
        ),
        "threshold" => (
            "threshold".to_owned(),
            "Must a conditional format compare with the numbers of the demonstration?".to_owned(),
        ),
        _ if aspect == PLACE || is_new && (is_geometry(aspect) || matches!(aspect, "location" | "column_width")) => {
            let topic = if matches!(aspect, "width" | "height" | "anchor_end" | "end_x" | "end_y" | "column_width") {
                "size"
            } else {
                "place"
            };
            (
                choice_id(topic, name(change)),
                format!("Must {} have the {topic} that the demonstration gave it?", or_the_file(&change.site.words)),
            )
        }
        // Nobody chose these, and they are too many to ask about.
        _ if !default.is_asked()
            && (is_new && !WORTH_ASKING.contains(&aspect) || matches!(aspect, "styles" | "theme_font")) =>
        {
            return default;
        }
        _ if aspect.starts_with(RESIDUE) => {
            ("stored-details".to_owned(), "Must the changes that deskcap has no name for be made too?".to_owned())
        }
        _ => {
            let topic = if is_new {
                format!("new {} {aspect}", change.site.kind.trim_start_matches("new "))
            } else {
                aspect.to_owned()
            };
            (choice_id("look", &topic), format!("Must {} have {}?", or_the_file(&change.place()), change.outcome()))
        }
    };
    match (asking.how(id, question, default.is_asked()), default) {
        (false, _) if is_new || !default.is_asked() || nature_of(aspect) == Nature::Recipe => Hold::Free,
        (false, _) => Hold::Either,
        (true, Hold::Exact | Hold::Hue | Hold::Kind | Hold::Free) => closeness(change, default, asking),
        (true, _) => default,
    }
}

/// Whether a colour or a number format must be the very one.
fn closeness(change: &Change, default: Hold, asking: &mut Asking<'_>) -> Hold {
    let value = change.after.as_str().unwrap_or_default();
    let (loose, id, question) = match crate::office::hue_of(&change.after) {
        Some(hue) => (
            Hold::Hue,
            choice_id("shade", value),
            format!("Must the {} be exactly {value}, and no other {hue}?", aspect_name(base_of(&change.aspect))),
        ),
        None if change.aspect == "number_format" && !value.is_empty() => (
            Hold::Kind,
            "number-format".to_owned(),
            format!("Must the number format display just as {value} does, and not only be of its kind?"),
        ),
        None => return Hold::Exact,
    };
    if asking.how(id, question, default != loose) { Hold::Exact } else { loose }
}

/// How closely each change is held. If the document has no part in the task, none is asked for.
pub fn holds(prompt: &Prompt, edit: &OfficeEdit, is_goal: bool, asking: &mut Asking<'_>) -> Holds {
    let mut holds = Holds::new();
    for (change, decided) in &edit.changes {
        let own = match is_goal {
            true => hold(change, decided.answer, asking),
            false if decided.answer.is_asked() => Hold::Either,
            false => decided.answer,
        };
        let limit = edit.rooms.get(&change.id).filter(|_| own == Hold::Exact).map(|room| Hold::Within(room.limit));
        holds.insert(change.id.clone(), limit.unwrap_or(own));
        // The button that merges cells centres them too.
        if change.aspect == "merged" {
            holds.entry(id_of(&change.site, "vertical_align")).or_insert(Hold::Free);
        }
        if is_goal
            && change.aspect == PRESENCE
            && change.site.happening == Happening::Added
            && PLAIN_UNLESS_ASKED.contains(&&*change.site.kind)
        {
            let question = "Must new text have no formatting beyond that of the demonstration?".to_owned();
            holds.extend(
                asking.how("plain-text".into(), question, true).then(|| (id_of(&change.site, ANY_ASPECT), Hold::Exact)),
            );
        }
    }
    let question = "Must the new file have no tags beyond those of the demonstration?";
    if is_goal
        && edit.before.is_null()
        && edit.is_media()
        && asking.how("no-other-tags".into(), question.into(), prompt.speaks_of_aspect("metadata"))
    {
        holds.insert(format!("document {ANY_ASPECT}"), Hold::Exact);
    }
    if is_goal {
        allow_means(edit, &mut holds, asking);
    }
    holds
}

/// What another way of doing the task leaves in a sheet.
fn allow_means(edit: &OfficeEdit, holds: &mut Holds, asking: &mut Asking<'_>) {
    let asked = edit.changes.iter().map(|own| &own.0).filter(|own| own.site.key.starts_with("document/sheets"));
    let is_emphasis = |aspect: &str| matches!(aspect, "background" | "color" | "bold" | "italic" | "underline");
    for change in asked.filter(|own| holds[&own.id].is_asked()).collect::<Vec<_>>() {
        let (sheet, is_kept) = (sheet_of(&change.site.key), change.site.happening == Happening::Kept);
        let is_picking = !change.is_inherited
            && (is_emphasis(&change.aspect) || is_kept && change.aspect == "hidden")
            && (change.count > 1 || !is_kept && change.site.kind != "rows")
            || change.aspect == ORDER;
        let has_buttons = || {
            edit.before.field("sheets").items().iter().any(|own| own.field("format").get("filter_buttons").is_some())
        };
        if is_picking
            && !has_buttons()
            && !asking.how("no-filter".into(), "Must no filter be left on, even one that hides nothing?".into(), false)
        {
            holds.entry(format!("{sheet} filter_buttons")).or_insert(Hold::Free);
        }
        let is_worked_out =
            change.aspect == "formula" && !change.after.is_null() || is_picking && change.aspect != ORDER;
        if is_worked_out
            && !asking.how("no-working".into(), "Must no cell be added for a formula or a rule to read?".into(), false)
        {
            holds.insert(format!("{sheet} {WORKING_CELLS}"), Hold::Free);
        }
    }
}
