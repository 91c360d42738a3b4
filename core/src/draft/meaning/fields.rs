//! Decides which kinds of place in a file count, and from that how its outline is made.

use super::context::Context;
use super::survey::{Survey, key_of};
use super::{keys, structure};
use crate::draft::changes::{self, Edit, Path, SlotKey, Sort, chain, leaves_below};
use crate::draft::evidence::choice_id;
use crate::draft::evidence::looks::{is_moment, is_prose, is_random};
use crate::draft::rules::{self, Class, Decided, FieldFacts, Rule, Slot, UNSEEN_NOISE};
use crate::nature::Nature;
use crate::outline::{Node, Rules, SCHEMA_NODE, Slots};
use crate::reader::Shape;
use crate::reading::Reading;
use crate::text::{contains_whole, words};
use crate::value::Text;
use std::collections::{BTreeMap, BTreeSet};

const FORMULA: &str = "@formula";
const RESULTS: [&str; 2] = ["@value", "@result"];

pub struct Fields {
    pub rules: Rules,
    pub decided: BTreeMap<SlotKey, Decided<bool>>,
    cached_result: Option<Decided<bool>>,
    /// The lists that have no order by their format.
    pub orderless: BTreeSet<String>,
    /// The outlines of the seed and the end with nothing left out, and the edits between them.
    pub whole: [Node; 2],
    pub whole_edits: Vec<Edit>,
}

/// The id of the choice whether a kind of place is checked.
pub fn field_choice(key: &SlotKey) -> String {
    choice_id("field", &key.1)
}

/// The kinds of place in which the `others` have other values than `base`, leaving out records that only one has.
fn differing(base: &Node, others: &[Node], orderless: &BTreeSet<String>) -> BTreeSet<SlotKey> {
    let slots = |other: &Node| {
        let slot = |edit: &Edit| {
            let (root, path) = edit.side(base, other);
            let nodes = chain(root, path);
            let is_value = edit.sort == Sort::Changed || edit.sort != Sort::Moved && nodes.last()?.children.is_empty();
            key_of(&nodes).filter(|_| is_value)
        };
        changes::between(base, other, orderless).iter().filter_map(slot).collect::<Vec<_>>()
    };
    others.iter().flat_map(slots).collect()
}

fn ignored<'a>(decided: impl IntoIterator<Item = (&'a SlotKey, &'a Decided<bool>)>) -> Slots {
    let mut slots = Slots::default();
    decided.into_iter().filter(|(_, own)| !own.answer).for_each(|((parent, name), _)| slots.insert(parent, name));
    slots
}

impl Fields {
    pub fn new(context: Context<'_>) -> Self {
        let (versions, natures) = (context.versions, context.versions.natures());
        let all: Vec<&Reading> =
            versions.seed.iter().chain(&versions.end).chain(&versions.other_ends).chain(&versions.resaves).collect();
        let has_residue =
            context.class == Class::Document && versions.latest().is_some_and(|reading| reading.form.is_some());
        let base = Rules {
            residue: has_residue && !natures.is_complete(),
            trim: versions.shape() == Some(Shape::Tree),
            ..Rules::default()
        };
        let mut rules = if natures.is_complete() { base } else { structure::rules(base, &all) };
        if versions.shape() == Some(Shape::Archive) {
            // An empty member is not the same as none.
            for entry in all.iter().flat_map(|reading| &reading.view).flat_map(|view| view.field("entries").items()) {
                rules.drop_empty.remove(entry.field("name").as_str().unwrap_or_default());
            }
        }
        let outline = |reading: &Reading| {
            let mut root = rules.whole_outline(reading);
            root.seal();
            root
        };
        let whole = [&versions.seed, &versions.end].map(|reading| reading.as_ref().map(outline).unwrap_or_default());
        let others = [&versions.other_ends, &versions.resaves, &versions.wrongs]
            .map(|all| all.iter().map(outline).collect::<Vec<_>>());
        let tables = whole.iter().filter(|_| versions.shape() == Some(Shape::Tables)).flat_map(|root| &root.children);
        let declared = whole.iter().flat_map(Node::walk).filter(|node| natures.is_unordered(&node.name));
        let lists = tables.filter(|table| table.name != SCHEMA_NODE).chain(declared).map(|list| list.name.as_str());
        let lists: BTreeSet<&str> = lists.collect();
        let orderless: BTreeSet<String> =
            lists.into_iter().map(str::to_owned).chain(rules.keyed.iter().cloned()).collect();
        let whole_edits = changes::between(&whole[0], &whole[1], &orderless);
        let mut fields = Self { rules, decided: BTreeMap::new(), cached_result: None, orderless, whole, whole_edits };
        fields.decide(context, &others);
        fields
    }

    fn decide(&mut self, context: Context<'_>, [ends, resaves, wrongs]: &[Vec<Node>; 3]) {
        let (evidence, natures, shape) = (context.evidence, context.versions.natures(), context.versions.shape());
        let known: Vec<&Node> = self.whole.iter().chain(ends).chain(resaves).collect();
        let mut survey = Survey::new(&known);
        survey.note_changes(&self.whole[0], &self.whole[1], &self.whole_edits);
        let mut families: BTreeMap<&str, Vec<&Slot>> = BTreeMap::new();
        survey.0.iter().for_each(|((parent, _), slot)| families.entry(parent).or_default().push(slot));
        let in_resave = differing(&self.whole[0], resaves, &self.orderless);
        let [in_ends, in_wrong] = [ends, wrongs].map(|others| differing(&self.whole[1], others, &self.orderless));
        let facts_of = |(key, slot): (&'_ SlotKey, _)| {
            let slot: &Slot = slot;
            let is_schema = key.0.starts_with(SCHEMA_NODE) || key.1 == SCHEMA_NODE;
            FieldFacts {
                siblings: &families[key.0.as_str()],
                nature: if is_schema { Some(Nature::Content) } else { natures.of_field(&key.1) },
                is_outermost: key.0 == "file" && slot.values.is_empty() && shape != Some(Shape::Archive),
                may_be_handwritten: context.may_be_handwritten(),
                is_pinned: !evidence.answers.is_empty() && evidence.is_pinned(&field_choice(key)),
                differs_in_wrong: in_wrong.contains(key),
                differs_in_resave: in_resave.contains(key),
                differs_between_ends: in_ends.contains(key),
                ..FieldFacts::of(evidence, context.path, slot)
            }
        };
        let mut facts: BTreeMap<&SlotKey, FieldFacts<'_>> = survey.0.iter().map(|own| (own.0, facts_of(own))).collect();
        let decide = |facts: &BTreeMap<&SlotKey, FieldFacts<'_>>| -> BTreeMap<SlotKey, Decided<bool>> {
            facts.iter().map(|(key, own)| ((*key).clone(), rules::field_counts(own))).collect()
        };

        // What the signs alone leave is needed to see which of the prompt's values they would hide, and where the ids are.
        let by_signs = decide(&facts);
        let is_content = |key: &SlotKey| facts.get(key).is_some_and(holds_no_ids);
        let keys = keys::find(&known, &ignored(&by_signs), &is_content, shape == Some(Shape::Tables), &evidence.prompt);
        let asked = self.asked_for(context, &survey, &by_signs);
        for (key, own) in &mut facts {
            own.is_asked_for = asked.contains(*key);
            let is_covered = keys.iter().any(|id| id.covers(&key.0, &key.1));
            (own.differs_in_resave, own.differs_between_ends) =
                (own.differs_in_resave && !is_covered, own.differs_between_ends && !is_covered);
            own.is_key = keys.iter().any(|id| id.record == key.0.as_str() && id.field == key.1.as_str());
        }
        let is_put_back = |own: &FieldFacts<'_>| {
            own.is_pinned || own.is_asked_for || own.differs_in_wrong && rules::field_counts(own).answer
        };
        let put_back: Vec<&SlotKey> = facts.iter().filter(|(_, own)| is_put_back(own)).map(|(key, _)| *key).collect();
        for key in survey.around(put_back.into_iter()) {
            facts.entry(key).and_modify(|own| own.holds_content = !by_signs[key].answer);
        }
        self.decided = decide(&facts);

        let (rules, unknown) = (&mut self.rules, Slot::default());
        for ((parent, name), _) in self.decided.iter().filter(|(key, own)| !own.answer && !facts[key].is_key) {
            match survey.0[&(parent.clone(), name.clone())].is_line {
                true => drop(rules.ignore_lines.insert(name.to_string())),
                false => rules.ignore.insert(parent, name),
            }
        }
        if survey.0.keys().any(|(_, name)| name == FORMULA) && !context.may_be_handwritten() {
            let result = FieldFacts { is_cached_result: true, ..FieldFacts::of(evidence, context.path, &unknown) };
            self.cached_result = Some(rules::field_counts(&result));
            rules.ignore_beside = RESULTS.map(|name| (name.to_owned(), FORMULA.to_owned())).into();
        }
        // A field that no known version has may still appear.
        for name in natures.bookkeeping() {
            let holders = survey.0.keys().map(|(_, holder)| holder).filter(|holder| natures.is_record(holder));
            let own = if natures.is_complete() { format!("@{name}") } else { name.to_owned() };
            let unseen = holders.filter(|holder| !survey.0.contains_key(&((*holder).clone(), own.as_str().into())));
            unseen.for_each(|holder| rules.ignore.insert(holder, &own));
        }
        if !natures.is_complete() && !context.may_be_handwritten() {
            rules.ignore_words = UNSEEN_NOISE.split_whitespace().map(str::to_owned).collect();
            let counting = self.decided.iter().filter(|(key, own)| own.answer || facts[key].is_key).map(|(key, _)| key);
            for key in counting.filter(|key| words(&key.1).iter().any(|word| rules.ignore_words.contains(word))) {
                rules.keep.insert(&key.0, &key.1);
            }
        }
        rules.keys = keys;
    }

    /// The kinds of place that the signs would hide, and in which the demonstration did what the prompt asks.
    fn asked_for(
        &self,
        context: Context<'_>,
        survey: &Survey,
        by_signs: &BTreeMap<SlotKey, Decided<bool>>,
    ) -> BTreeSet<SlotKey> {
        let prompt = &context.evidence.prompt;
        let (mut hidden, mut plain, mut in_named_records) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        for edit in self.whole_edits.iter().take(500) {
            let (root, path) = edit.side(&self.whole[0], &self.whole[1]);
            for (path, leaf) in
                leaves_below(root, path).into_iter().take(if edit.sort == Sort::Changed { 1 } else { 200 })
            {
                let nodes = chain(root, &path);
                let keys: Vec<SlotKey> = (2..=nodes.len()).filter_map(|end| key_of(&nodes[..end])).collect();
                match (keys.iter().any(|key| by_signs.get(key).is_some_and(|own| !own.answer)), keys.last()) {
                    (true, Some(key)) => {
                        let names_record = |record: &&Node| {
                            record.leaves().any(|own| is_prose(own.text()) && prompt.gives(own.text()))
                        };
                        let is_alone = path.len() == edit.after.len()
                            && nodes.iter().rev().nth(1).is_some_and(|record| {
                                context.versions.natures().is_record(&record.name) && names_record(record)
                            });
                        in_named_records.extend(
                            (is_alone
                                && !is_moment(leaf.text())
                                && !leaf.text().contains(|c: char| c.is_ascii_digit()))
                            .then(|| key.clone()),
                        );
                        hidden.insert(key.clone());
                    }
                    _ => plain.push(leaf.text()),
                }
            }
        }
        let is_asked_for = |key: &SlotKey| {
            let Some(slot) = survey.0.get(key) else { return false };
            let overlap = prompt.overlap(&slot.name);
            // "In row 10" says where to work, and not where to leave the cursor.
            let is_spoken_of =
                overlap > usize::from(slot.name.0.len() > 1 && slot.name.has("row col column line page"));
            let is_unplaced = |new: &str| {
                prompt.gives(new) && !plain.iter().any(|other| contains_whole(other, new, char::is_alphanumeric))
            };
            let is_bookkeeping = context.versions.natures().of_field(&key.1) == Some(Nature::Bookkeeping);
            let is_telling = |new: &str| new.len() >= 3 && !is_prose(new) && !new.contains('/') && !is_moment(new);
            let holds_value = slot.changes.iter().any(|(_, new)| {
                let is_spelled = slot.is_line || context.may_be_handwritten() || is_moment(new) && prompt.spells(new);
                is_unplaced(new) && (is_spoken_of || context.nothing_else || is_telling(new) || is_spelled)
            });
            let is_named = overlap >= 2 && overlap == slot.name.0.len() || context.nothing_else && overlap > 0;
            in_named_records.contains(key) || (holds_value || is_named) && (!is_bookkeeping || context.nothing_else)
        };
        hidden.into_iter().filter(is_asked_for).collect()
    }

    /// The rule by which the outline leaves out the last of `nodes`, which is a chain from the root of a whole outline.
    pub fn leaving_out(&self, nodes: &[&Node]) -> Option<(SlotKey, &'static Rule)> {
        (2..=nodes.len()).find_map(|end| {
            let (key, parent) = (key_of(&nodes[..end])?, nodes[end - 2]);
            let decided = match self.rules.ignore_beside.get(key.1.as_str()).and_then(|beside| parent.child(beside)) {
                Some(_) => self.cached_result?,
                None => *self.decided.get(&key)?,
            };
            (!decided.answer).then_some((key, decided.rule))
        })
    }

    /// The rules by which the kinds of place on the way to each edit count.
    pub fn keeping(&self) -> impl Iterator<Item = &'static Rule> {
        let of_edit = |edit: &Edit| {
            let (root, path) = edit.side(&self.whole[0], &self.whole[1]);
            let nodes = chain(root, path);
            let decided = (2..=nodes.len()).filter_map(|end| self.decided.get(&key_of(&nodes[..end])?));
            decided.take_while(|own| own.answer).map(|own| own.rule).collect::<Vec<_>>()
        };
        self.whole_edits.iter().take(200).flat_map(of_edit)
    }

    /// The whole outline's values that the rules leave out of an added record.
    pub fn left_out_of(&self, edit: &Edit) -> Vec<(Path, SlotKey, &'static Rule)> {
        let own = |(path, _): (Path, &Node)| {
            self.leaving_out(&chain(&self.whole[1], &path)).map(|(key, rule)| (path, key, rule))
        };
        leaves_below(&self.whole[1], &edit.after).into_iter().filter_map(own).collect()
    }
}

/// Whether a place that is named as an id is the user's: a number that they keep, or a code that they looked up.
fn holds_no_ids(facts: &FieldFacts<'_>) -> bool {
    let (slot, path) = (facts.slot, facts.path);
    let is_new = |value: &&Text| !slot.values[..slot.seed_values].contains(value);
    let new: Vec<&Text> = slot.changes.iter().map(|(_, new)| new).filter(is_new).take(4).collect();
    let is_elsewhere = |value: &&Text| {
        let is_other_document = |holder: &str| !holder.starts_with(path) && !crate::paths::is_hidden(holder);
        value.len() >= 4 && facts.evidence.holders(value).any(is_other_document)
    };
    facts.is_pinned
        || facts.nature.is_some()
        || facts.may_be_handwritten && !slot.values.iter().any(|id| is_random(id))
        || !new.is_empty() && new.iter().all(is_elsewhere)
}
