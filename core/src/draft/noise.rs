//! Decides which kinds of place in a file are the application's own: by evidence first, then by signs.

use super::edits::{self, Edit, Sort, leaves_below, node_at};
use super::looks::{Name, before_moment, is_prose};
use super::prompt::Prompt;
use super::signs::{SIGNS, Test, UNSEEN_NOISE};
use super::survey::{Slot, SlotKey, Survey, slot_of};
use super::{keys, structure};
use crate::outline::{LINE_NODE, Node, Rules};
use crate::reader::Shape;
use crate::reading::Reading;
use crate::text::words;
use std::collections::{BTreeMap, BTreeSet};

pub const DIFFERS_BETWEEN_ENDS: &str = "second_attempt: it differs between two right attempts";
pub const CHANGED_BY_RESAVE: &str = "resave: a save with no change rewrites it";
const GENERATED_ID: &str = "generated_id: an id that the application hands out or renumbers";
const CACHED_RESULT: &str = "cached_result: a formula's result follows from its inputs";
const STAMPED_LINE: &str = "stamp: a line with a time that the application writes when it saves";
const UNSEEN: &str = "view_state: its name is that of view state or a stamp";

/// The known versions of one file. An absent one is `None`.
#[derive(Default)]
pub struct Versions {
    pub seed: Option<Reading>,
    pub end: Option<Reading>,
    pub other_ends: Vec<Reading>,
    pub resaves: Vec<Reading>,
    /// Wrong attempts that a first draft let pass. What tells them from the end is then no noise.
    pub wrongs: Vec<Reading>,
}

pub struct Noise {
    pub rules: Rules,
    reasons: BTreeMap<SlotKey, String>,
    /// The nodes whose children have no meaningful order.
    pub unordered: BTreeSet<String>,
    /// The outlines of the seed and the end with nothing left out.
    pub whole: [Node; 2],
    pub whole_edits: Vec<Edit>,
}

/// The slots in which two outlines have different values, leaving out records that only one of them has.
fn differing_slots(before: &Node, after: &Node, unordered: &BTreeSet<String>) -> BTreeSet<SlotKey> {
    let slot = |edit: &Edit| {
        let (root, path) = edit.side(before, after);
        (edit.sort == Sort::Changed || edit.sort != Sort::Moved && node_at(root, path).children.is_empty())
            .then(|| slot_of(root, path))
    };
    edits::between(before, after, unordered).iter().filter_map(slot).collect()
}

impl Noise {
    /// `nothing_else` says that the signs left no edit anywhere, so the prompt's words may overrule them.
    pub fn new(versions: &Versions, prompt: &Prompt, nothing_else: bool) -> Self {
        let main: Vec<&Reading> = versions.seed.iter().chain(&versions.end).collect();
        let all: Vec<&Reading> = main.iter().copied().chain(&versions.other_ends).chain(&versions.resaves).collect();
        let (shape, by_meaning) =
            main.last().map_or((None, false), |reading| (reading.shape(), reading.document().is_some()));
        let rules = if shape == Some(Shape::Lines) || by_meaning { Rules::default() } else { structure::rules(&all) };
        let outline = |reading: &Reading| {
            let mut root = rules.whole_outline(reading);
            root.seal();
            root
        };
        let whole = [&versions.seed, &versions.end].map(|reading| reading.as_ref().map(outline).unwrap_or_default());
        let [ends, resaves, wrongs] = [&versions.other_ends, &versions.resaves, &versions.wrongs]
            .map(|all| all.iter().map(outline).collect::<Vec<_>>());
        let tables = whole.iter().filter(|_| shape == Some(Shape::Tables)).flat_map(|root| &root.children);
        let unordered: BTreeSet<String> =
            tables.map(|table| table.name.to_string()).chain(rules.keyed.iter().cloned()).collect();
        let whole_edits = edits::between(&whole[0], &whole[1], &unordered);
        let mut noise = Self { rules, reasons: BTreeMap::new(), unordered, whole, whole_edits };

        let known: Vec<&Node> = noise.whole.iter().chain(&ends).chain(&resaves).collect();
        if known.iter().flat_map(|root| root.walk()).any(|node| node.child("@formula").is_some()) {
            noise.rules.ignore_beside =
                ["@value", "@result"].map(|name| (name.to_owned(), "@formula".to_owned())).into();
        }
        if shape == Some(Shape::Lines) {
            noise.rules.ignore_lines = stamped_lines(&known, prompt);
        }
        if shape == Some(Shape::Lines) || by_meaning {
            return noise;
        }

        let mut survey = Survey::new(&known);
        survey.note_changes(&noise.whole[0], &noise.whole[1], &noise.whole_edits);
        let mut reasons = by_signs(&survey, shape);
        let kept = kept_for_prompt(&survey, &reasons, prompt, nothing_else);
        let keys = keys::find(&known, &ignored(&reasons), shape == Some(Shape::Tables), prompt);
        let mut by_evidence = BTreeMap::new();
        for (base, others, reason) in
            [(&noise.whole[0], &resaves, CHANGED_BY_RESAVE), (&noise.whole[1], &ends, DIFFERS_BETWEEN_ENDS)]
        {
            let slots = others.iter().flat_map(|other| differing_slots(base, other, &noise.unordered));
            by_evidence.extend(slots.map(|slot| (slot, reason.to_owned())));
        }
        by_evidence.retain(|key, _| {
            !keys.iter().any(|own| own.covers(&key.0, &key.1))
                && survey.0.get(key).is_some_and(|slot| cannot_be_content(slot, prompt))
                && (prompt.is_given() || reasons.contains_key(key))
        });
        let telling: BTreeSet<SlotKey> =
            wrongs.iter().flat_map(|wrong| differing_slots(&noise.whole[1], wrong, &noise.unordered)).collect();
        let is_sure = |reason: &String| ["stamp", "preview", "fresh_token"].iter().any(|name| reason.starts_with(name));
        let telling: Vec<SlotKey> = telling
            .into_iter()
            .filter(|key| !by_evidence.contains_key(key) && !reasons.get(key).is_some_and(is_sure))
            .collect();
        reasons.extend(by_evidence);
        for key in with_ancestors(&survey, kept.into_iter().chain(telling)) {
            reasons.remove(&key);
        }

        noise.rules.ignore = ignored(&reasons);
        noise.rules.ignore_words = UNSEEN_NOISE.split(' ').map(str::to_owned).collect();
        for key in survey.0.keys().filter(|key| !reasons.contains_key(*key)) {
            if words(&key.1).iter().any(|word| noise.rules.ignore_words.contains(word)) {
                noise.rules.keep.insert(&key.0, &key.1);
            }
        }
        if wrongs.is_empty() {
            let renumbered: BTreeSet<SlotKey> = differing_slots(&noise.whole[0], &noise.whole[1], &noise.unordered);
            let lists = known
                .iter()
                .flat_map(|root| root.walk())
                .filter(|list| keys::has_storage_order(list, &keys, &renumbered, prompt));
            noise.unordered.extend(lists.map(|list| list.name.to_string()).collect::<Vec<_>>());
        }
        (noise.rules.keys, noise.reasons) = (keys, reasons);
        noise
    }

    /// Why the rules leave out the last of `nodes`, which is a chain from the root of a whole outline.
    pub fn reason(&self, nodes: &[&Node]) -> Option<String> {
        nodes.windows(2).find_map(|pair| {
            let (parent, node, rules) = (pair[0], pair[1], &self.rules);
            let holds = [
                (rules.keys.iter().any(|key| parent.name == key.record && node.name == key.field), GENERATED_ID),
                (
                    rules.ignore_beside.get(node.name.as_str()).is_some_and(|beside| parent.child(beside).is_some()),
                    CACHED_RESULT,
                ),
                (
                    node.name == LINE_NODE && rules.ignore_lines.iter().any(|start| node.text().starts_with(start)),
                    STAMPED_LINE,
                ),
                (
                    words(&node.name).iter().any(|word| rules.ignore_words.contains(word))
                        && !rules.keep.contains(&parent.name, &node.name),
                    UNSEEN,
                ),
            ];
            let own = self.reasons.get(&(parent.name.clone(), node.name.clone())).cloned();
            own.or_else(|| holds.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason.to_owned()))
        })
    }

    /// The whole outline's values that the rules leave out of an added record.
    pub fn ignored_within(&self, edit: &Edit) -> Vec<(edits::Path, String)> {
        let reason = |path: edits::Path| self.reason(&edits::chain(&self.whole[1], &path)).map(|reason| (path, reason));
        leaves_below(&self.whole[1], &edit.after).into_iter().filter_map(|(path, _)| reason(path)).collect()
    }
}

/// Evidence about one value condemns its whole kind only where the kind cannot be the user's content.
fn cannot_be_content(slot: &Slot, prompt: &Prompt) -> bool {
    let is_edit = prompt.overlap(&slot.name) > 0 || slot.changes.iter().any(|(old, new)| prompt.explains(old, new));
    let is_lone = slot.outside_records && !slot.repeats;
    !slot.holds_prose && !is_edit && (is_lone || slot.name.has("sequence revision rev version time date"))
}

fn ignored(reasons: &BTreeMap<SlotKey, String>) -> crate::outline::Slots {
    let mut slots = crate::outline::Slots::default();
    reasons.keys().for_each(|(parent, name)| slots.insert(parent, name));
    slots
}

fn by_signs(survey: &Survey, shape: Option<Shape>) -> BTreeMap<SlotKey, String> {
    let mut families: BTreeMap<&str, Vec<&Slot>> = BTreeMap::new();
    survey.0.iter().for_each(|((parent, _), slot)| families.entry(parent).or_default().push(slot));
    let reason = |(key, slot): (&SlotKey, &Slot)| {
        // A group, a table or a root element called "view" or "window" may hold anything.
        let is_top = key.0 == "file"
            && slot.values.is_empty()
            && (shape != Some(Shape::Archive) && !slot.name.has("state recent session geometry"));
        let sign = SIGNS
            .iter()
            .find(|sign| matches!(sign.test, Test::Slot(holds) if !is_top && holds(slot, &families[key.0.as_str()])))?;
        Some((key.clone(), sign.explanation()))
    };
    survey.0.iter().filter_map(reason).collect()
}

/// The slots in which the demonstration did what the prompt asks, whatever their names suggest.
fn kept_for_prompt(
    survey: &Survey,
    reasons: &BTreeMap<SlotKey, String>,
    prompt: &Prompt,
    nothing_else: bool,
) -> Vec<SlotKey> {
    let is_noise = |key: &SlotKey| with_ancestors(survey, [key.clone()]).iter().any(|key| reasons.contains_key(key));
    let changed: Vec<(&SlotKey, &Slot, bool)> = survey
        .0
        .iter()
        .filter(|(_, slot)| !slot.changes.is_empty())
        .map(|(key, slot)| (key, slot, is_noise(key)))
        .collect();
    let plain: Vec<&str> = changed
        .iter()
        .filter(|(.., noise)| !noise)
        .flat_map(|(_, slot, _)| &slot.changes)
        .map(|(_, new)| new.as_str())
        .collect();
    let is_asked_for = |slot: &Slot| {
        let overlap = prompt.overlap(&slot.name);
        let is_unplaced = |new: &str| {
            prompt.gives(new)
                && !plain.iter().any(|other| crate::text::contains_whole(other, new, char::is_alphanumeric))
        };
        let holds_value = slot.changes.iter().any(|(_, new)| {
            is_unplaced(new)
                && (overlap > 0
                    || nothing_else
                    || new.len() >= 3 && !is_prose(new) && !new.contains('/') && !super::looks::is_moment(new))
        });
        holds_value || overlap >= 2 && overlap == slot.name.0.len() || nothing_else && overlap > 0
    };
    changed.into_iter().filter(|(_, slot, noise)| *noise && is_asked_for(slot)).map(|(key, ..)| key.clone()).collect()
}

/// The slots, and every slot that one of them can lie inside.
fn with_ancestors(survey: &Survey, slots: impl IntoIterator<Item = SlotKey>) -> BTreeSet<SlotKey> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(slots));
    while let Some(key) = pending.pop() {
        if !found.contains(&key) {
            pending.extend(survey.0.keys().filter(|(_, name)| *name == key.0).cloned());
            found.insert(key);
        }
    }
    found
}

/// The starts of lines such as `Last saved: 2026-01-02 10:11`.
fn stamped_lines(versions: &[&Node], prompt: &Prompt) -> BTreeSet<String> {
    let is_stamp = |line: &&Node| !prompt.gives_date(line.text());
    let starts = versions
        .iter()
        .flat_map(|root| &root.children)
        .filter(|line| line.text().len() < 120 && line.text().contains(':'))
        .filter(is_stamp);
    let is_named = |start: &&str| {
        Name(words(start))
            .has("modified modification changed updated saved created creation revision generated timestamp")
            && words(start).len() <= 5
    };
    starts.filter_map(|line| before_moment(line.text())).filter(is_named).map(str::to_owned).collect()
}
