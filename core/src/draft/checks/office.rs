//! The goals and the guard of an office document: which of its changes are one part, and what that part is called.

use super::written::{Thing, Written};
use crate::draft::meaning::OfficeEdit;
use crate::draft::rules::WITH_A_LIST;
use crate::office::address::Area;
use crate::office::words::aspect_name;
use crate::office::{
    Change, Edit, Happening, Holds, Nature, ORDER, PRESENCE, RESIDUE, base_of, is_geometry, nature_of,
};
use crate::paths::file_name;
use crate::stored::Filled;
use crate::task::kinds::{DocumentChanged, DocumentKept, Kind};
use crate::task::{Asset, Check};
use crate::text::counted;
use foldhash::{HashMap, HashSet};

/// More separate edits of one kind than this are one edit in bulk.
const MOST_OF_A_KIND: usize = 6;

/// Whether it is about what a cell or a paragraph says.
fn is_of_content(change: &Change) -> bool {
    matches!(base_of(&change.aspect), "value" | "text" | "formula" | "formula spelling" | "uses")
}

struct Grouping<'a> {
    changes: &'a [&'a Change],
    /// The sites whose content changed, or that came or went, by the kind of edit.
    kinds: HashMap<(&'a str, u8), HashSet<&'a str>>,
    /// The first change at each site that is not of its residue.
    leads: HashMap<&'a str, &'a Change>,
    new_sheets: Vec<&'a str>,
    by_rule: HashSet<&'a str>,
}

impl<'a> Grouping<'a> {
    fn new(changes: &'a [&'a Change]) -> Self {
        let (kinds, leads, by_rule) = Default::default();
        let mut all = Self { changes, kinds, leads, new_sheets: Vec::new(), by_rule };
        for change in changes {
            let site = &change.site;
            if change.aspect == PRESENCE || is_of_content(change) {
                all.kinds.entry((&site.kind, site.happening as u8)).or_default().insert(&site.key);
            }
            if !change.aspect.starts_with(RESIDUE) && nature_of(&change.aspect) != Nature::Recipe && !change.follows {
                all.leads.entry(&site.key).or_insert(change);
            }
            all.new_sheets.extend(
                (site.kind == "sheet" && site.happening == Happening::Added && change.aspect == PRESENCE)
                    .then_some(&*site.key),
            );
            all.by_rule.extend((change.aspect == "by rule" && site.happening == Happening::Kept).then_some(&*site.key));
        }
        all
    }

    fn first(&self, is_it: impl Fn(&Change) -> bool) -> Option<String> {
        self.changes.iter().find(|own| is_it(own)).map(|own| self.key(own))
    }

    /// The same for the changes of one part.
    fn key(&self, change: &Change) -> String {
        let (site, aspect) = (&change.site, base_of(&change.aspect));
        let sheet = self
            .new_sheets
            .iter()
            .find(|key| site.key.strip_prefix(**key).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')));
        if let Some(sheet) = sheet.filter(|_| site.kind != "chart") {
            return (*sheet).to_owned();
        }
        let is_structural = |own: &Change| {
            !own.follows
                && (own.aspect == ORDER || own.aspect == PRESENCE && own.site.area.is_some() || own.aspect == "name")
        };
        let joined = match &*site.kind {
            _ if change.follows && aspect != "validation" => self.first(is_structural),
            "empty cells" => self.first(|own| own.aspect == aspect && own.site.kind != "empty cells"),
            _ => None,
        };
        let lead = self.leads.get(&*site.key).filter(|lead| lead.id != change.id);
        let is_bulk =
            self.kinds.get(&(&*site.kind, site.happening as u8)).is_some_and(|own| own.len() > MOST_OF_A_KIND);
        match (joined, change.area.as_ref()) {
            (Some(key), _) => key,
            _ if matches!(aspect, "by rule" | "threshold") => "rule".to_owned(),
            _ if is_bulk && (site.happening != Happening::Kept || is_of_content(change)) => {
                format!("{} {:?}", site.kind, site.happening)
            }
            _ if site.happening != Happening::Kept || is_of_content(change) || aspect == ORDER => self.of_site(change),
            _ if site.kind == "page setup"
                || matches!(aspect, "orientation" | "page_width" | "page_height")
                || is_geometry(aspect)
                || aspect == "name"
                || aspect == "notes" =>
            {
                format!("{} {}", site.key, is_geometry(aspect) || aspect == "name")
            }
            _ if self.by_rule.contains(&*site.key) => "rule".to_owned(),
            _ if aspect.starts_with(RESIDUE) || nature_of(aspect) == Nature::Recipe => {
                lead.map_or(aspect.split('@').next().unwrap_or_default().to_owned(), |own| self.key(own))
            }
            // The stretches of a paragraph's formats change with its text.
            _ if aspect != change.aspect && lead.is_some_and(|own| own.aspect == "text") => self.of_site(change),
            _ if aspect.starts_with("list")
                || aspect == "numbering"
                || WITH_A_LIST.contains(&aspect)
                    && self.first(|own| own.aspect == "list" && own.site.key == site.key).is_some() =>
            {
                "list".to_owned()
            }
            _ if aspect.starts_with("border_") || aspect.starts_with("frozen_") => aspect[..6].to_owned(),
            _ => format!("{aspect} {}", if aspect == "hidden" { site.kind.clone() } else { change.after.to_string() }),
        }
    }

    /// Single cells of one row are one record.
    fn of_site(&self, change: &Change) -> String {
        let is_of_cells = matches!(&*change.site.kind, "cells" | "new cells");
        let mut of_values =
            self.changes.iter().filter(|own| is_of_cells && own.site.key == change.site.key && own.aspect == "value");
        match of_values.find(|own| own.count == 1).and_then(|own| own.area.as_ref()) {
            Some(area) => format!("{} row {}", change.site.pointer, area.rows.start),
            None => change.site.key.clone(),
        }
    }
}

fn described(changes: &[&Change]) -> String {
    let rank = |own: &Change| match &*own.aspect {
        _ if own.follows || own.aspect.starts_with(RESIDUE) || nature_of(&own.aspect) == Nature::Recipe => 4,
        PRESENCE if own.site.kind == "pivot table" => 0,
        PRESENCE | ORDER | "orientation" | "list" => 1,
        "value" | "text" | "pixels" | "samples" => 2,
        _ => 3,
    };
    let Some(first) = changes.iter().min_by_key(|own| rank(own)) else { return String::new() };
    let alike: Vec<&&Change> =
        changes.iter().filter(|own| own.aspect == first.aspect && own.site.kind == first.site.kind).collect();
    let areas = || alike.iter().filter_map(|own| own.area.clone());
    let around = areas().reduce(Area::with);
    match alike.len() {
        1 => first.sentence(),
        2 | 3 if rank(first) <= 2 && first.aspect != "list" => {
            alike.iter().map(|own| own.sentence()).collect::<Vec<_>>().join(", and ")
        }
        _ if around.is_some() && rank(first) == 3 => Change { area: around, ..(*first).clone() }.sentence(),
        _ if is_geometry(&first.aspect) => first.sentence(),
        count if rank(first) == 3 || first.aspect == "list" => {
            format!("{}, and likewise in {}", first.sentence(), counted(count - 1, "more place"))
        }
        count if first.aspect == PRESENCE => format!("{}, and {} more", first.sentence(), count - 1),
        count => format!(
            "{}, and the {} in {}",
            first.sentence(),
            aspect_name(&first.aspect),
            counted(count - 1, "more place")
        ),
    }
}

/// `check` makes a check on the file at `path`. `whole` is the one part of a document that is new. `sha256` is that of a
/// file that the demonstration left alone.
pub fn write(
    edit: &OfficeEdit,
    holds: &Holds,
    path: &str,
    whole: &Thing,
    sha256: Option<Filled>,
    check: impl Fn(Kind) -> Check,
    written: &mut Written,
) {
    let name = file_name(path);
    let asked: Vec<&Change> = edit.changes.iter().map(|own| &own.0).filter(|own| holds[&own.id].is_asked()).collect();
    let asset = Filled(written.asset(name, Asset::Document(Edit::new(&edit.before, &edit.after, holds.clone()))));
    let (grouping, mut parts, mut places) =
        (Grouping::new(&asked), Vec::<(String, Vec<&Change>)>::new(), HashMap::default());
    // A save that rewrites the residue may rewrite more. What nothing speaks for is then no part of its own, or a save
    // alone would earn it.
    let is_old = |own: &Change| own.site.happening == Happening::Kept;
    let is_converted = asked.iter().any(|own| is_old(own) && own.aspect.starts_with(RESIDUE));
    let unexplained: HashSet<&str> = edit
        .changes
        .iter()
        .filter(|(own, decided)| is_converted && is_old(own) && decided.rule.is_last_resort())
        .map(|own| &*own.0.id)
        .collect();
    let host = asked.iter().find(|own| !unexplained.contains(&*own.id)).map(|own| grouping.key(own));
    for change in &asked {
        let key = match &host {
            _ if edit.before.is_null() || edit.after.get("pixels").is_some() => String::new(),
            Some(key) if unexplained.contains(&*change.id) => key.clone(),
            _ => grouping.key(change),
        };
        let at = *places.entry(key.clone()).or_insert(parts.len());
        parts.extend((at == parts.len()).then(|| (key, Vec::new())));
        parts[at].1.push(change);
    }
    for (key, changes) in parts {
        let way = if key == "rule" { " by a conditional format" } else { "" };
        let own = Thing {
            key: format!("{path} {key}"),
            description: described(
                &changes
                    .iter()
                    .copied()
                    .filter(|own| host.is_none() || !unexplained.contains(&*own.id))
                    .collect::<Vec<_>>(),
            ) + way,
        };
        let goal =
            DocumentChanged { asset: asset.clone(), changes: changes.iter().map(|own| own.id.clone()).collect() };
        let thing = if edit.before.is_null() { whole } else { &own };
        written.goal(thing, &thing.description, check(Kind::DocumentChanged(goal)));
    }
    written.guard(&format!("rest of {name}"), check(Kind::DocumentKept(DocumentKept { asset, sha256 })));
}
