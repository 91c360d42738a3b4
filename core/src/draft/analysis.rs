//! One file's net change: each edit that is left once noise is ignored, and whether the user meant it.

use super::edits::{self, Edit, Path, Sort, chain, leaves_below, node_at};
use super::looks::Name;
use super::noise::{CHANGED_BY_RESAVE, DIFFERS_BETWEEN_ENDS, Noise, Versions};
use super::prompt::Prompt;
use super::signs::{Place, SIGNS, Test};
use super::survey::is_record;
use crate::outline::{LINE_NODE, Node, follow};
use crate::reading::{BINARY, Reading};
use crate::task::Target;
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};

const FOLLOWS_RENAME: &str = "follows_edit: it refers to a record whose name or content the edit changed";
const EMPTY_CONTAINER: &str = "empty_container: an empty twin or a copy of a container that was already there";
const REWRITTEN_ALIKE: &str = "rewritten_alike: the same change in several records that the prompt does not name";
const BLANK_LINE: &str = "blank_line: spacing around the edit";

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Meant,
    /// Right attempts have it as it was before or as it is after.
    Incidental(String),
    /// Right attempts may have anything here.
    Noise(String),
    /// Right attempts may have any number of these.
    Repeated(String),
}

pub struct Judged {
    pub edit: Edit,
    pub verdict: Verdict,
    /// Whether the prompt gives its value, or names what was removed or moved.
    pub explained: bool,
    /// In an added record, the values that are noise.
    pub free: Vec<(Path, String)>,
}

pub struct Analysis {
    pub path: String,
    pub target: Target,
    pub versions: Versions,
    pub noise: Noise,
    pub before: Node,
    pub after: Node,
    pub edits: Vec<Judged>,
    /// How other right attempts differ from the end, each with its outline.
    pub other_ends: Vec<(Node, Vec<Edit>)>,
}

fn is_in_record(nodes: &[&Node]) -> bool {
    nodes.windows(2).any(|pair| is_record(pair[0], pair[1]))
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Meant => None,
            Self::Incidental(reason) | Self::Noise(reason) | Self::Repeated(reason) => Some(reason),
        }
    }
}

impl Analysis {
    pub fn new(path: &str, target: Target, versions: Versions, prompt: &Prompt, nothing_else: bool) -> Self {
        let mut noise = Noise::new(&versions, prompt, nothing_else);
        let [before, after] = [0, 1].map(|side| noise.rules.normalize(noise.whole[side].clone()));
        let outlines =
            |readings: &[Reading]| readings.iter().map(|reading| noise.rules.outline(reading)).collect::<Vec<_>>();
        let (ends, resaves) = (outlines(&versions.other_ends), outlines(&versions.resaves));
        let whole_file = |sort| vec![Edit { sort, before: Vec::new(), after: Vec::new(), left: 0 }];
        let find = |unordered: &BTreeSet<String>| match (&versions.seed, &versions.end) {
            (None, _) => whole_file(Sort::Added),
            (_, None) => whole_file(Sort::Removed),
            _ => edits::between(&before, &after, unordered),
        };

        // An order that changes by itself means nothing.
        let mut found = find(&noise.unordered);
        let shuffled = |root: &Node, edits: &[Edit]| -> Vec<String> {
            let moves =
                edits.iter().filter(|edit| edit.sort == Sort::Moved && node_at(root, &edit.after).name != LINE_NODE);
            moves.map(|edit| node_at(root, &edit.after[..edit.after.len() - 1]).name.to_string()).collect()
        };
        // So does one that changes beside the edit, unless the prompt speaks of order and of what moved.
        let is_named = |edit: &Edit| {
            node_at(&after, &edit.after).leaves().any(|leaf| leaf.text().len() > 2 && prompt.gives(leaf.text()))
        };
        let unnamed_moves = found.iter().filter(|edit| edit.sort == Sort::Moved && !is_named(edit)).count();
        let is_unasked = (prompt.is_given() && !prompt.cares_about_order()
            || unnamed_moves >= 2 && !prompt.asks_for_sorting())
            && found.iter().any(|edit| edit.sort != Sort::Moved)
            && versions.wrongs.is_empty();
        let mut lists = if is_unasked { shuffled(&after, &found) } else { Vec::new() };
        for (base, other) in
            ends.iter().map(|other| (&after, other)).chain(resaves.iter().map(|other| (&before, other)))
        {
            lists.extend(shuffled(other, &edits::between(base, other, &noise.unordered)));
        }
        if !lists.is_empty() {
            noise.unordered.extend(lists);
            found = find(&noise.unordered);
        }

        let against = |base: &Node, others: Vec<Node>| {
            others
                .into_iter()
                .map(|other| (edits::between(base, &other, &noise.unordered), other))
                .map(|(edits, other)| (other, edits))
                .collect::<Vec<_>>()
        };
        let (other_ends, resaves) = (against(&after, ends), against(&before, resaves));
        let mut analysis =
            Self { path: path.to_owned(), target, versions, noise, before, after, edits: Vec::new(), other_ends };
        analysis.edits = found
            .into_iter()
            .map(|edit| Judged {
                explained: analysis.is_explained(&edit, prompt),
                edit,
                verdict: Verdict::Meant,
                free: Vec::new(),
            })
            .collect();
        analysis.judge(prompt, &resaves);
        analysis
    }

    /// The latest version that exists.
    pub fn reading(&self) -> Option<&Reading> {
        self.versions.end.as_ref().or(self.versions.seed.as_ref())
    }

    /// The `format` that its checks force.
    pub fn format(&self) -> &'static str {
        self.reading().and_then(|reading| reading.document_format.or(reading.format)).unwrap_or(BINARY)
    }

    pub fn meant(&self) -> impl Iterator<Item = &Judged> {
        self.edits.iter().filter(|judged| judged.verdict == Verdict::Meant)
    }

    pub fn node<'a>(&'a self, edit: &'a Edit) -> &'a Node {
        let (root, path) = edit.side(&self.before, &self.after);
        node_at(root, path)
    }

    /// What the view itself holds at `path` of the seed's outline or the end's.
    pub fn stored(&self, at_end: bool, path: &[usize]) -> (Vec<crate::pointer::Step<'_>>, &Value) {
        follow(self.view(at_end), chain(if at_end { &self.after } else { &self.before }, path))
    }

    pub fn view(&self, at_end: bool) -> &Value {
        (if at_end { &self.versions.end } else { &self.versions.seed })
            .as_ref()
            .and_then(|reading| reading.view.as_ref())
            .unwrap_or(&Value::Null)
    }

    /// The values that `edit` puts in place or takes away.
    pub fn texts<'a>(&'a self, edit: &'a Edit) -> Vec<&'a str> {
        match edit.sort {
            Sort::Changed => vec![self.node(edit).text()],
            _ => self.node(edit).leaves().map(Node::text).collect(),
        }
    }

    fn is_explained(&self, edit: &Edit, prompt: &Prompt) -> bool {
        let node = self.node(edit);
        if edit.sort == Sort::Changed {
            return prompt.explains(node_at(&self.before, &edit.before).text(), node.text());
        }
        // In a record of many numbers, a small one is in the prompt by chance.
        let is_telling = |text: &&str| node.children.is_empty() || text.len() >= 2;
        edit.after.is_empty() && prompt.names_file(&self.path)
            || self.texts(edit).into_iter().filter(is_telling).take(2_000).any(|text| prompt.gives(text))
    }

    fn judge(&mut self, prompt: &Prompt, resaves: &[(Node, Vec<Edit>)]) {
        let mut placed: Vec<String> = self.edits.iter().flat_map(|judged| self.context(&judged.edit)).collect();
        placed.push(self.path.clone());
        let number_is_unplaced =
            prompt.values_missing_from(&placed).iter().any(|value| !prompt.quoted.iter().any(|quoted| quoted == value));
        let edit_is_elsewhere = self.edits.iter().any(|judged| judged.explained);
        let unstable: BTreeSet<&Path> = self
            .other_ends
            .iter()
            .flat_map(|(_, edits)| edits)
            .filter(|edit| edit.sort != Sort::Added)
            .map(|edit| &edit.before)
            .collect();
        // A record that was moved to another list keeps its own values, however generated they look.
        let removed =
            self.edits.iter().filter(|judged| judged.edit.sort == Sort::Removed && !self.node(&judged.edit).is_field());
        let carried: BTreeSet<u128> =
            removed.flat_map(|judged| self.node(&judged.edit).leaves()).map(|leaf| leaf.digest).collect();
        let in_outline = |root: &Node, path: &Path, before: &str, in_new_record: bool| {
            let nodes = chain(root, path);
            let after = nodes[nodes.len() - 1].text();
            if std::ptr::eq(root, &self.after) && unstable.contains(path) {
                return Some(DIFFERS_BETWEEN_ENDS.to_owned());
            }
            if prompt.explains(before, after)
                || !self.versions.wrongs.is_empty()
                    && !super::looks::is_clock_reading(after)
                    && !super::looks::is_random(after)
            {
                return None;
            }
            let names: Vec<Name> = nodes.iter().rev().take(3).map(|node| Name::of(&node.name)).collect();
            let is_carried =
                in_new_record && carried.contains(&nodes[nodes.len() - 1].digest) && !names[0].is_geometry();
            if is_carried
                || prompt.overlap(&names[0]) > 0
                    && !super::looks::is_clock_reading(after)
                    && !super::looks::is_random(after)
                    && !in_new_record
            {
                return None;
            }

            let in_record = self.reading().is_some_and(|reading| reading.document().is_some()) || is_in_record(&nodes);
            let place =
                Place { names, before, after, in_new_record, in_record, edit_is_elsewhere, number_is_unplaced, prompt };
            SIGNS
                .iter()
                .find(|sign| matches!(sign.test, Test::Place(holds) if holds(&place)))
                .map(|sign| sign.explanation())
        };
        let by_sign = |path: &Path, before: &str, in_new_record| in_outline(&self.after, path, before, in_new_record);
        let is_resaved = |edit: &Edit| {
            let same = |(resaved, own): (&Node, &Edit)| {
                let (root, path) = own.side(&self.before, resaved);
                own.sort == edit.sort
                    && (edit.sort == Sort::Added || own.before == edit.before)
                    && node_at(root, path).digest == self.node(edit).digest
            };
            resaves.iter().flat_map(|(resaved, edits)| edits.iter().map(move |own| (resaved, own))).any(same)
        };
        let has_text =
            self.edits.iter().any(|judged| self.node(&judged.edit).leaves().any(|leaf| !leaf.text().is_empty()));

        let rewritten_alike = self.rewritten_alike(prompt);
        let verdicts: Vec<_> = (self.edits.iter())
            .map(|Judged { edit, explained, .. }| {
                let node = self.node(edit);
                let mut free = Vec::new();
                let verdict = match edit.sort {
                    Sort::Added
                        if !explained && self.is_empty_twin(edit) && (edit_is_elsewhere || self.edits.len() > 1) =>
                    {
                        Verdict::Repeated(EMPTY_CONTAINER.into())
                    }
                    _ if !explained && is_resaved(edit) => Verdict::Incidental(CHANGED_BY_RESAVE.into()),
                    Sort::Added | Sort::Removed if node.name == LINE_NODE && node.text().is_empty() && has_text => {
                        Verdict::Incidental(BLANK_LINE.into())
                    }
                    Sort::Changed if rewritten_alike.contains(&edit.after) => {
                        Verdict::Incidental(REWRITTEN_ALIKE.into())
                    }
                    Sort::Changed if self.only_follows(edit) => Verdict::Incidental(FOLLOWS_RENAME.into()),
                    Sort::Changed => by_sign(&edit.after, node_at(&self.before, &edit.before).text(), false)
                        .map_or(Verdict::Meant, Verdict::Noise),
                    // A time such as `deleted_at` says something by being there at all.
                    Sort::Added
                        if node.children.is_empty()
                            && super::looks::is_clock_reading(node.text())
                            && is_in_record(&chain(&self.after, &edit.after))
                            && !Name::of(&node.name).is_stamp() =>
                    {
                        free.extend(by_sign(&edit.after, "", false).map(|why| (edit.after.clone(), why)));
                        Verdict::Meant
                    }
                    Sort::Added if node.children.is_empty() => {
                        by_sign(&edit.after, "", false).map_or(Verdict::Meant, Verdict::Noise)
                    }
                    Sort::Added if unstable.contains(&edit.after) && !explained => {
                        Verdict::Incidental(DIFFERS_BETWEEN_ENDS.into())
                    }
                    Sort::Added => {
                        let leaves = leaves_below(&self.after, &edit.after);
                        free = leaves
                            .iter()
                            .filter_map(|(path, _)| Some((path.clone(), by_sign(path, "", true)?)))
                            .collect();
                        free.first()
                            .filter(|_| free.len() == leaves.len() && !edit.after.is_empty())
                            .map_or(Verdict::Meant, |(_, why)| Verdict::Noise(why.clone()))
                    }
                    Sort::Removed
                        if !explained
                            && self.other_ends.iter().any(|(other, edits)| {
                                edits.iter().any(|own| {
                                    own.sort == Sort::Added && node_at(other, &own.after).digest == node.digest
                                })
                            }) =>
                    {
                        Verdict::Incidental(DIFFERS_BETWEEN_ENDS.into())
                    }
                    Sort::Removed if node.is_field() => {
                        in_outline(&self.before, &edit.before, "", false).map_or(Verdict::Meant, Verdict::Noise)
                    }
                    Sort::Removed | Sort::Moved => Verdict::Meant,
                };
                (verdict, free)
            })
            .collect();
        for (judged, (verdict, free)) in self.edits.iter_mut().zip(verdicts) {
            (judged.verdict, judged.free) = (verdict, free);
        }
    }

    /// The changes that an application makes to its records on loading them, seen beside the edit of a named one.
    fn rewritten_alike(&self, prompt: &Prompt) -> BTreeSet<Path> {
        let is_named = |judged: &&Judged| {
            let around = self.context(&judged.edit);
            judged.explained || around.iter().any(|text| super::looks::is_prose(text) && prompt.gives(text))
        };
        let (named, others): (Vec<&Judged>, Vec<&Judged>) = self.edits.iter().partition(is_named);
        let mut alike: BTreeMap<(u128, u128), Vec<Path>> = BTreeMap::new();
        for Judged { edit, .. } in others.into_iter().filter(|judged| judged.edit.sort == Sort::Changed) {
            if prompt.overlap(&Name::of(&self.node(edit).name)) == 0 && self.node(edit).name != LINE_NODE {
                alike
                    .entry((node_at(&self.before, &edit.before).digest, self.node(edit).digest))
                    .or_default()
                    .push(edit.after.clone());
            }
        }
        let is_unasked = !named.is_empty() && !prompt.speaks_of_many() && self.versions.wrongs.is_empty();
        alike.into_values().filter(|places| is_unasked && places.len() >= 3).flatten().collect()
    }

    /// Whether a reference reads differently only because the record that it leads to does.
    fn only_follows(&self, edit: &Edit) -> bool {
        let (old, new) = (self.stored(false, &edit.before).1, self.stored(true, &edit.after).1);
        let (parent, name) = super::survey::slot_of(&self.after, &edit.after);
        old == new && self.noise.rules.keys.iter().any(|key| key.references.contains(&parent, &name))
    }

    /// Whether an added node is a copy of a sibling, or holds only fields and has the name of one that holds more.
    fn is_empty_twin(&self, edit: &Edit) -> bool {
        let [.., parent, node] = chain(&self.after, &edit.after)[..] else { return false };
        let name = |node: &Node| node.naming_leaves().first().map(|leaf| leaf.value.clone());
        let is_full_twin = |other: &Node| {
            other.name == node.name && other.children.iter().any(|child| !child.is_field()) && name(other) == name(node)
        };
        let is_copy = !node.naming_leaves().is_empty()
            && parent.children.iter().filter(|other| other.digest == node.digest).count() > 1;
        is_copy && self.edits.iter().any(|judged| judged.explained)
            || node.value.is_null()
                && node.children.iter().all(Node::is_field)
                && parent.children.iter().any(is_full_twin)
    }

    /// The values in and around an edit, before and after: whatever a prompt may have said to ask for it.
    pub fn context(&self, edit: &Edit) -> Vec<String> {
        let (root, path) = edit.side(&self.before, &self.after);
        let nodes = chain(root, path);
        let record = nodes.windows(2).find(|pair| is_record(pair[0], pair[1])).map_or(self.node(edit), |pair| pair[1]);
        let earlier = (edit.sort == Sort::Changed).then(|| node_at(&self.before, &edit.before));
        let around =
            nodes.iter().flat_map(|node| node.naming_leaves()).chain(record.leaves().take(2_000)).chain(earlier);
        around.map(|leaf| leaf.text().to_owned()).chain(nodes.iter().map(|node| node.name.to_string())).collect()
    }
}
