//! Whether the user meant an edit, or the application made it by itself.

use super::analysis::{Analysis, Judged, Other, Verdict};
use super::edits::{Edit, Path, Sort, chain, leaves_below, node_at};
use super::looks::{Name, is_clock_reading, is_prose, is_random};
use super::noise::{CHANGED_BY_RESAVE, DIFFERS_BETWEEN_ENDS};
use super::prompt::Prompt;
use super::signs::{Place, SIGNS, Test};
use super::survey::{is_record, slot_of};
use crate::outline::{LINE_NODE, Node};
use std::collections::{BTreeMap, BTreeSet};

const FOLLOWS_RENAME: &str = "follows_edit: it refers to a record whose name or content the edit changed";
const EMPTY_CONTAINER: &str = "empty_container: an empty twin or a copy of a container that was already there";
const REWRITTEN_ALIKE: &str = "rewritten_alike: the same change in several records that the prompt does not name";
const BLANK_LINE: &str = "blank_line: spacing around the edit";

/// What is known of a file's edits as a whole, against which each is judged.
pub struct Jury<'a> {
    analysis: &'a Analysis,
    prompt: &'a Prompt,
    resaves: &'a [Other],
    /// The places in the end's outline at which right attempts differ.
    unstable: BTreeSet<&'a Path>,
    /// The values of removed records. One that was moved to another list keeps them, however generated they look.
    carried: BTreeSet<u128>,
    rewritten_alike: BTreeSet<&'a Path>,
    has_explained_edit: bool,
    has_text: bool,
    number_is_unplaced: bool,
}

fn is_in_record(nodes: &[&Node]) -> bool {
    nodes.windows(2).any(|pair| is_record(pair[0], pair[1]))
}

fn noise_or_meant(reason: Option<String>) -> Verdict {
    reason.map_or(Verdict::Meant, Verdict::Noise)
}

impl<'a> Jury<'a> {
    pub fn new(analysis: &'a Analysis, prompt: &'a Prompt, resaves: &'a [Other]) -> Self {
        let edits = || analysis.edits.iter().map(|judged| &judged.edit);
        let placed: Vec<String> =
            edits().flat_map(|edit| analysis.context(edit)).chain([analysis.path.clone()]).collect();
        let differences = analysis.other_ends.iter().flat_map(|(_, edits)| edits);
        let removed = edits().filter(|edit| edit.sort == Sort::Removed).map(|edit| analysis.node(edit));
        Self {
            analysis,
            prompt,
            resaves,
            unstable: differences.filter(|edit| edit.sort != Sort::Added).map(|edit| &edit.before).collect(),
            carried: removed.filter(|node| !node.is_field()).flat_map(Node::leaves).map(|leaf| leaf.digest).collect(),
            rewritten_alike: rewritten_alike(analysis, prompt),
            has_explained_edit: analysis.edits.iter().any(|judged| judged.explained),
            has_text: edits().any(|edit| analysis.node(edit).leaves().any(|leaf| !leaf.text().is_empty())),
            number_is_unplaced: (prompt.values_missing_from(&placed).iter())
                .any(|value| !prompt.quoted.iter().any(|quoted| quoted == value)),
        }
    }

    pub fn judge(&self, &Judged { ref edit, explained, .. }: &Judged) -> Judged {
        let (analysis, mut free) = (self.analysis, Vec::new());
        let node = analysis.node(edit);
        let incidental = |reason: &str| Verdict::Incidental(reason.into());
        let verdict = match edit.sort {
            Sort::Added if !explained && analysis.edits.len() > 1 && self.is_empty_twin(edit) => {
                Verdict::Repeated(EMPTY_CONTAINER.into())
            }
            _ if !explained && self.is_resaved(edit) => incidental(CHANGED_BY_RESAVE),
            Sort::Added | Sort::Removed if node.name == LINE_NODE && node.text().is_empty() && self.has_text => {
                incidental(BLANK_LINE)
            }
            Sort::Changed if self.rewritten_alike.contains(&edit.after) => incidental(REWRITTEN_ALIKE),
            Sort::Changed if self.only_follows(edit) => incidental(FOLLOWS_RENAME),
            Sort::Changed => {
                noise_or_meant(self.noise_at_end(&edit.after, node_at(&analysis.before, &edit.before).text(), false))
            }
            Sort::Added if self.marks_a_record(edit) => {
                free.extend(self.noise_at_end(&edit.after, "", false).map(|why| (edit.after.clone(), why)));
                Verdict::Meant
            }
            Sort::Added if node.children.is_empty() => noise_or_meant(self.noise_at_end(&edit.after, "", false)),
            Sort::Added if !explained && self.unstable.contains(&edit.after) => incidental(DIFFERS_BETWEEN_ENDS),
            Sort::Added => {
                let leaves = leaves_below(&analysis.after, &edit.after);
                let reason = |(path, _): &(Path, &Node)| Some((path.clone(), self.noise_at_end(path, "", true)?));
                free = leaves.iter().filter_map(reason).collect();
                let is_all_noise = free.len() == leaves.len() && !edit.after.is_empty();
                noise_or_meant(free.first().filter(|_| is_all_noise).map(|(_, why)| why.clone()))
            }
            Sort::Removed if !explained && self.another_end_has(node) => incidental(DIFFERS_BETWEEN_ENDS),
            Sort::Removed if node.is_field() => {
                noise_or_meant(self.sign(&chain(&analysis.before, &edit.before), "", false))
            }
            Sort::Removed | Sort::Moved => Verdict::Meant,
        };
        Judged { edit: edit.clone(), verdict, explained, free }
    }

    /// Why the value at `path` of the end's outline, which replaced `before`, is noise.
    fn noise_at_end(&self, path: &Path, before: &str, in_new_record: bool) -> Option<String> {
        if self.unstable.contains(path) {
            return Some(DIFFERS_BETWEEN_ENDS.to_owned());
        }
        self.sign(&chain(&self.analysis.after, path), before, in_new_record)
    }

    /// The first sign that holds for the last of `nodes`, unless the prompt or a wrong attempt overrules the signs.
    fn sign(&self, nodes: &[&Node], before: &str, in_new_record: bool) -> Option<String> {
        let (leaf, prompt) = (nodes.last()?, self.prompt);
        let names: Vec<Name> = nodes.iter().rev().take(3).map(|node| Name::of(&node.name)).collect();
        let may_be_chosen = !is_clock_reading(leaf.text()) && !is_random(leaf.text());
        let is_named = !in_new_record && prompt.overlap(&names[0]) > 0;
        let is_carried = in_new_record && self.carried.contains(&leaf.digest) && !names[0].is_geometry();
        if prompt.explains(before, leaf.text())
            || is_carried
            || may_be_chosen && (is_named || !self.analysis.versions.wrongs.is_empty())
        {
            return None;
        }
        let by_meaning = self.analysis.reading().is_some_and(|reading| reading.document().is_some());
        let place = Place {
            names,
            before,
            after: leaf.text(),
            in_new_record,
            in_record: by_meaning || is_in_record(nodes),
            edit_is_elsewhere: self.has_explained_edit,
            number_is_unplaced: self.number_is_unplaced,
            prompt,
        };
        let sign = SIGNS.iter().find(|sign| matches!(sign.test, Test::Place(holds) if holds(&place)))?;
        Some(sign.explanation())
    }

    /// Whether a save with no change made this very edit.
    fn is_resaved(&self, edit: &Edit) -> bool {
        let is_same = |resaved: &Node, own: &Edit| {
            let (root, path) = own.side(&self.analysis.before, resaved);
            own.sort == edit.sort
                && (edit.sort == Sort::Added || own.before == edit.before)
                && node_at(root, path).digest == self.analysis.node(edit).digest
        };
        self.resaves.iter().any(|(resaved, edits)| edits.iter().any(|own| is_same(resaved, own)))
    }

    fn another_end_has(&self, removed: &Node) -> bool {
        self.analysis.other_ends.iter().any(|(other, edits)| {
            edits.iter().any(|own| own.sort == Sort::Added && node_at(other, &own.after).digest == removed.digest)
        })
    }

    /// A time such as `deleted_at` says something by being there at all.
    fn marks_a_record(&self, added: &Edit) -> bool {
        let node = self.analysis.node(added);
        node.children.is_empty()
            && is_clock_reading(node.text())
            && is_in_record(&chain(&self.analysis.after, &added.after))
            && !Name::of(&node.name).is_stamp()
    }

    /// Whether a reference reads differently only because the record that it leads to does.
    fn only_follows(&self, edit: &Edit) -> bool {
        let analysis = self.analysis;
        let (parent, name) = slot_of(&analysis.after, &edit.after);
        analysis.stored(false, &edit.before).1 == analysis.stored(true, &edit.after).1
            && analysis.noise.rules.keys.iter().any(|key| key.references.contains(&parent, &name))
    }

    /// Whether an added node is a copy of a sibling, or holds only fields and has the name of one that holds more.
    fn is_empty_twin(&self, edit: &Edit) -> bool {
        let [.., parent, node] = chain(&self.analysis.after, &edit.after)[..] else { return false };
        let name = |node: &Node| node.naming_leaves().first().map(|leaf| leaf.value.clone());
        let is_full_twin = |other: &Node| {
            other.name == node.name && other.children.iter().any(|child| !child.is_field()) && name(other) == name(node)
        };
        let is_copy = !node.naming_leaves().is_empty()
            && parent.children.iter().filter(|other| other.digest == node.digest).count() > 1;
        is_copy && self.has_explained_edit
            || node.value.is_null()
                && node.children.iter().all(Node::is_field)
                && parent.children.iter().any(is_full_twin)
    }
}

/// The changes that an application makes to its records on loading them, seen beside the edit of a named one.
fn rewritten_alike<'a>(analysis: &'a Analysis, prompt: &Prompt) -> BTreeSet<&'a Path> {
    let is_named = |judged: &&Judged| {
        judged.explained || analysis.context(&judged.edit).iter().any(|text| is_prose(text) && prompt.gives(text))
    };
    let (named, others): (Vec<&Judged>, Vec<&Judged>) = analysis.edits.iter().partition(is_named);
    let mut alike: BTreeMap<(u128, u128), Vec<&Path>> = BTreeMap::new();
    for Judged { edit, .. } in others.into_iter().filter(|judged| judged.edit.sort == Sort::Changed) {
        let (old, new) = (node_at(&analysis.before, &edit.before), analysis.node(edit));
        if prompt.overlap(&Name::of(&new.name)) == 0 && new.name != LINE_NODE {
            alike.entry((old.digest, new.digest)).or_default().push(&edit.after);
        }
    }
    let is_unasked = !named.is_empty() && !prompt.speaks_of_many() && analysis.versions.wrongs.is_empty();
    alike.into_values().filter(|places| is_unasked && places.len() >= 3).flatten().collect()
}
