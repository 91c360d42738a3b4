//! What the changes in an office document are, with the facts that the rules go by.

use super::context::Context;
use super::likeness::Room;
use crate::draft::evidence::{Prompt, Vocabulary};
use crate::draft::rules::{self, Decided, OfficeFacts, WITH_A_LIST};
use crate::office::address::{Area, place};
use crate::office::{self, Change, Happening, Hold, Holds, PLACE, base_of, document_of, is_geometry};
use crate::pointer::Pointer;
use crate::value::Value;
use foldhash::{HashMap, HashSet};

/// A document before and after, with a rule's word on each of its changes.
pub struct OfficeEdit {
    /// Null if it is new.
    pub before: Value,
    pub after: Value,
    pub changes: Vec<(Change, Decided<Hold>)>,
    /// For each change of a picture or a sound, by its id.
    pub rooms: HashMap<String, Room>,
}

/// The points in a centimetre, a millimetre, an inch and a pixel.
const UNITS: [f64; 4] = [72.0 / 2.54, 7.2 / 2.54, 72.0, 0.75];

/// What the site of a change is in `document`.
fn at<'a>(document: &'a Value, change: &Change) -> Option<&'a Value> {
    Pointer::parse(change.site.pointer.trim_start_matches("/document")).ok()?.resolve(document).ok()?
}

fn is_asked(prompt: &Prompt, change: &Change, before: &Value) -> bool {
    let (site, value) = (&change.site, change.after.spelling().unwrap_or_default());
    let subject = change.aspect.split_once(" of ").map_or("", |own| own.1.trim_matches('"'));
    let is_addressed =
        || Area::parse(value).is_some_and(|own| prompt.addresses().any(|given| given.first() == own.first()));
    match (base_of(&change.aspect), &*site.kind) {
        (PLACE, "column") => site.area.as_ref().is_some_and(|area| prompt.places_column(area.columns.start)),
        (PLACE, "sheet") => prompt.places_sheet(
            &before.field("sheets").items().iter().filter_map(|own| own.field("name").as_str()).collect::<Vec<_>>(),
        ),
        // Any cell of the table may be named, so only a range that goes beyond it says that empty cells are meant.
        (_, "empty cells") => site
            .area
            .as_ref()
            .is_some_and(|used| prompt.addresses().any(|own| own.within(used) != own && own.size() > 1)),
        ("location" | "anchor", _) if Area::parse(value).is_some() => is_addressed(),
        ("x" | "y" | "width" | "height", _) if site.happening == Happening::Added => {
            prompt.gives_length() && site.kind != "slide" && gives_measure(prompt, value)
        }
        ("x" | "y" | "width" | "height", _) => prompt.speaks_of(Vocabulary::Shaping),
        ("tag", _) => prompt.gives_tag(value),
        ("quality" | "resolution", _) => prompt.speaks_of_aspect(&change.aspect) && prompt.gives(value),
        ("rate", _) => {
            prompt.gives(value)
                || value
                    .parse::<f64>()
                    .is_ok_and(|rate| prompt.gives(&(rate / 1000.0).to_string()) && prompt.spells("khz"))
        }
        ("bits", _) => prompt.gives_bits(value),
        ("codec", _) => prompt.spells(value),
        ("uses", _) => prompt.spells_exactly(subject),
        ("threshold", _) => prompt.gives(subject),
        ("styles", _) => {
            prompt.speaks_of_aspect("style") && prompt.spells(subject) && change.before.is_null() && subject.len() > 3
        }
        ("formula spelling", _) => prompt.speaks_of_aspect("formula spelling"),
        ("style", _) => prompt.speaks_of_aspect("style") && prompt.spells(value),
        ("legend_position", _) => prompt.spells(value) && prompt.speaks_of_aspect("legend"),
        ("marker", _) => prompt.spells(value),
        ("theme_font", _) => false,
        ("name" | "font" | "table_style", _) => prompt.spells(value),
        ("size", _) => prompt.speaks_of_aspect("size") && prompt.gives(value),
        ("series_name" | "name_range" | "values_range" | "categories_range" | "source" | "language", _)
            if site.happening == Happening::Added =>
        {
            false
        }
        // The words for a fill or a colour are often said of other things in the same task.
        ("background" | "color", _) if site.happening == Happening::Added => {
            prompt.spells(value) || office::hue_of(&change.after).is_some_and(|hue| prompt.names_hue(hue))
        }
        (aspect, _) => prompt.speaks_of_aspect(aspect),
    }
}

/// Whether the prompt gives a measure in points, in any unit.
fn gives_measure(prompt: &Prompt, points: &str) -> bool {
    let given = prompt
        .numbers
        .iter()
        .filter_map(|own| own.trim_end_matches(char::is_alphabetic).replace(',', ".").parse::<f64>().ok());
    let mut lengths = given.flat_map(|own| UNITS.map(|unit| own * unit));
    points.parse::<f64>().is_ok_and(|points| lengths.any(|own| (own - points).abs() <= 0.5 + points / 200.0))
}

/// What the other changes of a document say about each one.
struct Causes<'a> {
    /// The sites with a change of something else than their size, and all the sites around those.
    edited: HashSet<&'a str>,
    lists: HashSet<&'a str>,
    transitions: HashSet<&'a str>,
    hides_rows: bool,
    /// A header or a footer came or went.
    has_new_margins: bool,
    /// The sheets whose columns or rows changed in size.
    resized: HashSet<&'a str>,
    /// The sheets in which rows were frozen from a cell to the right of the table, which freezes all its columns too.
    all_frozen: HashSet<&'a str>,
}

/// The key of the sheet that a site is in.
pub fn sheet_of(key: &str) -> &str {
    key.match_indices('/').nth(1).map_or(key, |(at, _)| &key[..at])
}

fn is_size(aspect: &str) -> bool {
    is_geometry(aspect) || matches!(aspect, "column_width" | "row_height")
}

impl<'a> Causes<'a> {
    fn new(changes: &'a [Change], after: &Value) -> Self {
        let keys =
            |holds: fn(&Change) -> bool| changes.iter().filter(move |own| holds(own)).map(|own| own.site.key.as_str());
        let around = |key: &'a str| key.match_indices('/').map(|(at, _)| &key[..at]).chain([key]);
        let is_all_frozen = |change: &&Change| {
            let sheet = at(after, change);
            let frozen =
                sheet.and_then(|own| own.field("format").field("frozen_columns").spelling()?.parse::<usize>().ok());
            sheet.zip(frozen).is_some_and(|(own, frozen)| {
                own.field("cells").members().filter_map(|own| place(own.0)).all(|own| own.1 < frozen)
            })
        };
        Self {
            all_frozen: changes
                .iter()
                .filter(|own| own.aspect == "frozen_rows")
                .filter(is_all_frozen)
                .map(|own| &*own.site.key)
                .collect(),
            edited: keys(|own| !is_size(&own.aspect) && office::nature_of(&own.aspect) != office::Nature::Recipe)
                .flat_map(around)
                .collect(),
            has_new_margins: keys(|own| own.aspect == office::PRESENCE)
                .any(|key| key.contains("/headers ") || key.contains("/footers ")),
            transitions: keys(|own| own.aspect == "transition").collect(),
            lists: keys(|own| own.aspect == "list").collect(),
            hides_rows: keys(|own| own.aspect == "hidden" && own.site.kind == "row sizes").next().is_some(),
            resized: keys(|own| own.site.key.starts_with("document/sheets") && !is_geometry(&own.aspect))
                .map(sheet_of)
                .collect(),
        }
    }

    fn has_one_for(&self, change: &Change) -> bool {
        let (key, aspect) = (change.site.key.as_str(), base_of(&change.aspect));
        let is_in_edited_sheet = self.resized.contains(sheet_of(key));
        let is_slight = || {
            let [before, after] =
                [&change.before, &change.after].map(|own| own.spelling().and_then(|own| own.parse::<f64>().ok()));
            before.zip(after).is_some_and(|(before, after)| (after / before - 1.0).abs() < 0.15)
        };
        match aspect {
            _ if change.site.kind == "empty cells" => change.is_inherited,
            "column_width" => {
                self.edited.contains(key)
                    || is_slight()
                    || change.site.kind == "empty columns" && self.edited.contains(sheet_of(key))
            }
            "filter" | "filter_buttons" => self.hides_rows,
            _ if change.site.kind == "page setup" => {
                self.has_new_margins && ["top", "bottom", "header", "footer"].iter().any(|side| aspect.contains(side))
            }
            "transition_speed" => self.transitions.contains(key),
            "paper" => change.before.is_null(),
            "frozen_columns" => self.all_frozen.contains(key),
            _ if is_geometry(aspect) => {
                change.site.happening == Happening::Kept && (self.edited.contains(key) || is_in_edited_sheet)
            }
            _ => self.lists.contains(key) && (WITH_A_LIST.contains(&aspect) || aspect.starts_with(office::RESIDUE)),
        }
    }
}

fn gather_formats<'a>(thing: &'a Value, found: &mut HashSet<(&'a str, &'a str)>) {
    found.extend(thing.field("format").members().filter_map(|(aspect, value)| Some((aspect, value.spelling()?))));
    let inner = thing.members().filter(|(key, _)| !matches!(*key, "cells" | "format")).map(|own| own.1);
    inner.chain(thing.items()).for_each(|own| gather_formats(own, found));
}

impl OfficeEdit {
    /// `None` unless the end is an office document, and the seed one too or absent.
    pub fn new(context: Context<'_>) -> Option<Self> {
        let (versions, prompt) = (context.versions, &context.evidence.prompt);
        let after = document_of(versions.end.as_ref()?)?.clone();
        let before = versions.seed.as_ref().map_or(Some(&Value::Null), document_of)?.clone();
        let changes = if before == after { Vec::new() } else { office::changes(&before, &after) };
        let misses = |other: &crate::reading::Reading| {
            Some(office::compare(&before, &after, document_of(other)?, &Holds::new()).misses)
        };
        let [resaves, wrongs] =
            [&versions.resaves, &versions.wrongs].map(|all| all.iter().filter_map(misses).collect::<Vec<_>>());
        let of_seed = versions.seed.as_ref().filter(|_| !resaves.is_empty()).and_then(misses).unwrap_or_default();
        let has_seed_missed = |id: &String| of_seed.contains_key(id);
        let (causes, mut formats) = (Causes::new(&changes, &after), HashSet::default());
        gather_formats(if changes.is_empty() { &Value::Null } else { &before }, &mut formats);
        let room = |change: &Change| Some((change.id.clone(), Room::new(context, change)?));
        let rooms: HashMap<String, Room> = changes.iter().filter_map(room).collect();
        let decide = |change: &Change, is_all_there_is: bool| {
            let code = office::kind_of_number_format(&change.after).filter(|_| change.aspect == "number_format");
            let is_saved_again = rooms.get(&change.id).is_some_and(|own| own.is_saved_again);
            rules::hold_on(&OfficeFacts {
                change,
                is_resaved: resaves.iter().any(|own| !own.contains_key(&change.id) && has_seed_missed(&change.id)),
                differs_in_wrong: wrongs.iter().any(|own| own.contains_key(&change.id)),
                is_asked: is_asked(prompt, change, &before),
                is_named_hue: office::hue_of(&change.after).is_some_and(|hue| prompt.names_hue(hue)),
                is_named_kind: code.is_some_and(|kind| prompt.names_only_kind_of_format(&kind)),
                has_cause: causes.has_one_for(change),
                is_in_seed: change
                    .after
                    .spelling()
                    .is_some_and(|value| formats.contains(&(base_of(&change.aspect), value))),
                is_all_there_is: is_all_there_is && (context.evidence.has_edit || !is_saved_again),
                is_saved_again,
            })
        };
        let mut decided: Vec<Decided<Hold>> = changes.iter().map(|own| decide(own, false)).collect();
        if !decided.iter().any(|own| own.answer.is_asked()) {
            decided = changes.iter().map(|own| decide(own, true)).collect();
        }
        Some(Self { changes: changes.iter().cloned().zip(decided).collect(), rooms, before, after })
    }

    pub fn has_asked_change(&self) -> bool {
        self.changes.iter().any(|(_, decided)| decided.answer.is_asked())
    }

    /// Whether it is a picture, a PDF or a recording, of which applications also make previews and caches.
    pub fn is_media(&self) -> bool {
        !matches!(self.after.field("type").as_str(), Some("spreadsheet" | "text" | "presentation" | "drawing"))
    }

    /// The values and names in and around its changes.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.changes.iter().take(2_000).flat_map(|(change, _)| {
            let cells = change.cells.iter().flat_map(|(_, before, after)| [before, after]);
            let values =
                cells.chain([&change.before, &change.after]).filter_map(|own| own.spelling().map(str::to_owned));
            let is_new = change.aspect == office::PRESENCE && change.site.happening == Happening::Added;
            let inside = is_new.then(|| at(&self.after, change).map(office::text_in)).flatten();
            let points =
                change.after.spelling().and_then(|own| own.parse::<f64>().ok()).filter(|_| is_size(&change.aspect));
            let lengths = points.into_iter().flat_map(|points| UNITS.map(|unit| format!("{:.2}", points / unit)));
            values.filter(|own| own.len() < 2_000).chain(inside).chain(lengths).chain([
                change.place(),
                change.site.summary.clone(),
                change.aspect.clone(),
            ])
        })
    }
}
