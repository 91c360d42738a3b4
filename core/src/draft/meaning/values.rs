//! Decides what each edit of an outline is, and each value in a record that was added.

use super::context::Context;
use super::outlines::Outlines;
use crate::draft::changes::{Edit, Path, Sort, chain, leaves_below, node_at, slot_of};
use crate::draft::evidence::looks::{Name, is_clock_reading, is_prose};
use crate::draft::rules::{self, Decided, Intent, OtherEnds, Rule, ValueFacts};
use crate::nature::Nature;
use crate::outline::{LINE_NODE, Node, SCHEMA_NODE, follow};
use crate::value::Value;
use foldhash::{HashMap, HashSet};

/// The prompt is compared with the surroundings of this many edits, which is more than it can name.
const EDITS_A_PROMPT_NAMES: usize = 200;

pub struct Judged {
    pub edit: Edit,
    pub decided: Decided<Intent>,
    /// Whether the prompt gives its value, or names what was removed or moved.
    pub is_given: bool,
    /// Whether the prompt gives its value, or names its record.
    pub is_named: bool,
    /// The values in it that the application made up.
    pub made_up: Vec<(Path, &'static Rule)>,
    /// The values that other right attempts have in it.
    pub alternatives: Vec<(Path, Value)>,
    /// It is nothing but the additions inside it.
    pub is_holder: bool,
    /// The additions inside it that are edits by themselves.
    pub inner: Vec<Path>,
}

impl Judged {
    pub fn is_meant(&self) -> bool {
        self.decided.answer == Intent::Meant
    }
}

/// What is known of a file's edits as a whole.
struct Whole<'a> {
    context: Context<'a>,
    outlines: &'a Outlines,
    is_given: Vec<bool>,
    is_named: Vec<bool>,
    /// By its place in the end's outline, what other right attempts have there; `None` for nothing.
    elsewhere: HashMap<&'a [usize], Vec<Option<&'a Node>>>,
    /// The digests of what other right attempts have and the end does not.
    kept_elsewhere: HashSet<u128>,
    resaved: HashSet<(Sort, &'a [usize], u128)>,
    /// The values of removed records. One that was moved to another list keeps them, however generated they look.
    carried: HashSet<u128>,
    alike: HashMap<(u128, u128), usize>,
    /// The records in which the prompt gives some value.
    explained_records: HashSet<*const Node>,
    has_text: bool,
    records_gained: i64,
    number_is_unplaced: bool,
}

fn is_given(context: Context<'_>, outlines: &Outlines, edit: &Edit) -> bool {
    let (prompt, node) = (&context.evidence.prompt, outlines.node(edit));
    if edit.sort == Sort::Changed {
        return prompt.explains(outlines.earlier_text(edit), node.text());
    }
    // In a record of many numbers, a small one is in the prompt by chance.
    let is_telling = |text: &&str| node.children.is_empty() || text.len() >= 2;
    edit.after.is_empty() && prompt.names_file(context.path)
        || outlines.texts(edit).into_iter().filter(is_telling).any(|text| prompt.gives(text))
}

/// An addition is the same wherever it stands.
fn identity<'a>(edit: &'a Edit, node: &Node) -> (Sort, &'a [usize], u128) {
    (edit.sort, if edit.sort == Sort::Added { &[] } else { &edit.before }, node.digest)
}

impl<'a> Whole<'a> {
    fn new(context: Context<'a>, outlines: &'a Outlines, edits: &'a [Edit]) -> Self {
        let prompt = &context.evidence.prompt;
        let first = || edits.iter().take(EDITS_A_PROMPT_NAMES);
        let mut given: Vec<bool> = first().map(|edit| is_given(context, outlines, edit)).collect();
        let around: Vec<Vec<String>> = first().map(|edit| outlines.surroundings(context, edit)).collect();
        let names = |edit: &Edit, texts: &Vec<String>| {
            // "The task" or "the branch" says what sort of record it is, and not which.
            let nodes = outlines.chain(edit);
            let sorts = nodes.windows(2).filter(|own| outlines.records.has_namesake(own[0], own[1]));
            let sorts: Vec<&str> = sorts.map(|own| own[1].name.as_str()).collect();
            let is_sort = |text: &str| sorts.iter().any(|sort| text == *sort || text.strip_suffix('s') == Some(sort));
            let is_telling = |text: &&String| (is_prose(text) || text.len() >= 4) && !text.starts_with('@');
            texts.iter().filter(is_telling).any(|text| prompt.gives(text) && !is_sort(text))
        };
        let mut is_named: Vec<bool> =
            first().zip(&around).zip(&given).map(|((edit, texts), is_given)| *is_given || names(edit, texts)).collect();
        [&mut given, &mut is_named].into_iter().for_each(|known| known.resize(edits.len(), false));
        let placed: Vec<String> = around.into_iter().flatten().chain([context.path.to_owned()]).collect();

        let (mut elsewhere, mut kept_elsewhere): (HashMap<_, Vec<_>>, HashSet<_>) = Default::default();
        for (other, edit) in
            outlines.other_ends.iter().flat_map(|(other, edits)| edits.iter().map(move |edit| (other, edit)))
        {
            match edit.sort {
                Sort::Added => drop(kept_elsewhere.insert(node_at(other, &edit.after).digest)),
                Sort::Changed => elsewhere.entry(&edit.before[..]).or_default().push(Some(node_at(other, &edit.after))),
                Sort::Removed => elsewhere.entry(&edit.before[..]).or_default().push(None),
                Sort::Moved => {}
            }
        }
        let resaved = outlines.resaves.iter().flat_map(|(resaved, edits)| {
            edits.iter().map(move |edit| {
                identity(edit, node_at(edit.side(&outlines.before, resaved).0, edit.side(&outlines.before, resaved).1))
            })
        });
        let mut alike = HashMap::default();
        for (edit, _) in
            edits.iter().zip(&is_named).filter(|(edit, is_named)| edit.sort == Sort::Changed && !**is_named)
        {
            *alike.entry((node_at(&outlines.before, &edit.before).digest, outlines.node(edit).digest)).or_default() +=
                1;
        }
        let removed = edits.iter().filter(|edit| edit.sort == Sort::Removed).map(|edit| outlines.node(edit));
        let explained = edits.iter().zip(&given).filter(|(_, is_given)| **is_given);
        let record = |(edit, _)| Some(outlines.chain(edit)[outlines.record_depth(context, edit)?] as *const Node);
        let records = |sort| {
            edits.iter().filter(|edit| edit.sort == sort && !outlines.node(edit).children.is_empty()).count() as i64
        };
        Self {
            context,
            outlines,
            elsewhere,
            kept_elsewhere,
            resaved: resaved.collect(),
            carried: removed.filter(|node| !node.is_field()).flat_map(Node::leaves).map(|leaf| leaf.digest).collect(),
            alike,
            explained_records: explained.filter_map(record).collect(),
            records_gained: records(Sort::Added) - records(Sort::Removed),
            has_text: edits.iter().any(|edit| outlines.node(edit).leaves().any(|leaf| !leaf.text().is_empty())),
            number_is_unplaced: prompt
                .values_missing_from(&placed)
                .iter()
                .any(|value| !prompt.quoted.iter().any(|own| own == value)),
            is_given: given,
            is_named,
        }
    }

    fn other_ends(&self, edit: &Edit) -> OtherEnds {
        let outlines = self.outlines;
        if edit.sort == Sort::Removed {
            return if self.kept_elsewhere.contains(&outlines.node(edit).digest) {
                OtherEnds::LeftItAlone
            } else {
                OtherEnds::Agree
            };
        }
        let is_as_before = |other: &Option<&Node>| match other {
            Some(node) => edit.sort == Sort::Changed && node.value == node_at(&outlines.before, &edit.before).value,
            // If they added something else instead, it is another way of doing the same.
            None => edit.sort == Sort::Added && (self.kept_elsewhere.is_empty() || outlines.node(edit).is_field()),
        };
        match self.elsewhere.get(&edit.after[..]).filter(|_| edit.sort != Sort::Moved) {
            Some(others) if others.iter().any(is_as_before) => OtherEnds::LeftItAlone,
            Some(_) => OtherEnds::HaveAnother,
            None => OtherEnds::Agree,
        }
    }

    /// The facts of `edit`, which is number `at` or a value inside it.
    fn facts<'e>(&'e self, at: usize, edit: &'e Edit, in_new_record: bool) -> ValueFacts<'e> {
        let (context, outlines) = (self.context, self.outlines);
        let (nodes, node) = (outlines.chain(edit), outlines.node(edit));
        let record = outlines.record_depth(context, edit).map(|depth| nodes[depth]);
        let (before, is_schema) =
            (outlines.earlier_text(edit), nodes.get(1).is_some_and(|top| top.name == SCHEMA_NODE));
        let is_compound = !node.children.is_empty() && !in_new_record && edit.sort != Sort::Changed
            || edit.after.is_empty() && edit.sort != Sort::Changed;
        let natures = context.versions.natures();
        let is_explained_record =
            record.is_some_and(|record| self.explained_records.contains(&(record as *const Node)));
        ValueFacts {
            evidence: context.evidence,
            path: context.path,
            class: context.class,
            sort: edit.sort,
            names: nodes.iter().rev().take(3).map(|node| Name::of(&node.name)).collect(),
            before,
            after: if edit.sort == Sort::Removed { "" } else { node.text() },
            nature: if is_schema || nodes.len() == 1 { Some(Nature::Content) } else { natures.of_field(&node.name) },
            may_be_handwritten: context.may_be_handwritten(),
            is_compound,
            is_holder: false,
            is_empty_twin: !in_new_record
                && edit.sort == Sort::Added
                && at < EDITS_A_PROMPT_NAMES
                && !natures.is_complete()
                && self.is_empty_twin(&nodes),
            is_blank_line: edit.sort != Sort::Changed
                && edit.sort != Sort::Moved
                && node.name == LINE_NODE
                && node.text().is_empty()
                && self.has_text,
            in_record: record.is_some() || natures.is_complete(),
            is_header: record.is_none_or(|record| std::ptr::eq(record, node)),
            records_gained: self.records_gained,
            in_new_record,
            is_the_named_records_edit: !in_new_record && record.is_some() && !is_explained_record && self.is_named[at],
            is_given: if in_new_record { context.evidence.prompt.gives(node.text()) } else { self.is_given[at] },
            is_resaved: !in_new_record && self.resaved.contains(&identity(edit, node)),
            other_ends: self.other_ends(edit),
            has_wrong_attempt: !context.versions.wrongs.is_empty(),
            only_follows: edit.sort == Sort::Changed && self.only_follows(edit),
            is_carried: in_new_record && self.carried.contains(&node.digest),
            alike: if edit.sort == Sort::Changed {
                self.alike.get(&(node_at(&outlines.before, &edit.before).digest, node.digest)).copied().unwrap_or(0)
            } else {
                0
            },
            is_the_only_edit: self.is_given.len() == 1,
            edit_is_elsewhere: self.is_given.iter().take(EDITS_A_PROMPT_NAMES).any(|is_given| *is_given),
            number_is_unplaced: self.number_is_unplaced,
        }
    }

    /// Whether a reference reads differently only because the record that it leads to does.
    fn only_follows(&self, edit: &Edit) -> bool {
        let (outlines, versions) = (self.outlines, self.context.versions);
        let (parent, name) = slot_of(&outlines.after, &edit.after);
        let stored = |at_end, root, path| follow(versions.view(at_end), chain(root, path)).1;
        outlines.rules.keys.iter().any(|key| key.references.contains(&parent, &name))
            && stored(false, &outlines.before, &edit.before) == stored(true, &outlines.after, &edit.after)
    }

    /// Whether an added node is a copy of a sibling, or holds only fields and has the name of one that holds more.
    fn is_empty_twin(&self, nodes: &[&Node]) -> bool {
        let [.., parent, node] = nodes else { return false };
        let name = |node: &Node| node.naming_leaves().first().map(|leaf| leaf.value.clone());
        let is_full_twin = |other: &Node| {
            other.name == node.name && other.children.iter().any(|child| !child.is_field()) && name(other) == name(node)
        };
        let is_copy = !node.naming_leaves().is_empty()
            && parent.children.iter().filter(|other| other.digest == node.digest).count() > 1;
        is_copy && self.is_given.contains(&true)
            || node.value.is_null()
                && node.children.iter().all(Node::is_field)
                && parent.children.iter().any(is_full_twin)
    }

    fn alternatives(&self, path: &Path) -> impl Iterator<Item = (Path, Value)> {
        self.elsewhere.get(&path[..]).into_iter().flatten().flatten().map(|other| (path.clone(), other.value.clone()))
    }

    fn judge(&self, at: usize, edit: &Edit, inner: Vec<Path>) -> Judged {
        let (outlines, mut facts) = (self.outlines, self.facts(at, edit, false));
        let (mut made_up, mut alternatives) = (Vec::new(), Vec::from_iter(self.alternatives(&edit.after)));
        let is_inner = |path: &Path| {
            (edit.after.len()..=path.len()).any(|end| inner.binary_search_by(|own| own[..].cmp(&path[..end])).is_ok())
        };
        let mut own_leaves = if edit.sort == Sort::Added && facts.is_compound {
            leaves_below(&outlines.after, &edit.after)
        } else {
            Vec::new()
        };
        own_leaves.retain(|(path, _)| !is_inner(path));
        let mut first_made_up = None;
        for (path, _) in &own_leaves {
            let decided = rules::intent_of(&self.facts(at, &edit.within(path.clone()), true));
            match decided.answer {
                Intent::Meant => alternatives.extend(self.alternatives(path).filter(|_| *path != edit.after)),
                _ => made_up.push((path.clone(), first_made_up.insert(decided).rule)),
            }
        }
        let is_new_store = edit.after.is_empty() && self.context.versions.natures().has_records();
        facts.is_holder = !inner.is_empty() && own_leaves.is_empty() && !is_new_store;
        let (mut decided, is_holder) = (rules::intent_of(&facts), facts.is_holder);
        match (decided.answer, first_made_up) {
            (Intent::Meant, Some(own))
                if made_up.len() == own_leaves.len() && !edit.after.is_empty() && !facts.is_the_only_edit =>
            {
                decided = own
            }
            // A time such as `deleted_at` says something by being there at all.
            (Intent::MadeUp, _)
                if edit.sort == Sort::Added
                    && facts.in_record
                    && is_clock_reading(facts.after)
                    && !facts.names[0].is_stamp() =>
            {
                made_up.push((edit.after.clone(), decided.rule));
                decided = rules::intent_of(&ValueFacts { is_compound: true, ..facts });
            }
            _ => {}
        }
        let is_undone =
            |value: &Value| edit.sort == Sort::Changed && *value == node_at(&outlines.before, &edit.before).value;
        alternatives.retain(|(_, value)| matches!(edit.sort, Sort::Changed | Sort::Added) && !is_undone(value));
        Judged {
            edit: edit.clone(),
            decided,
            is_given: self.is_given[at],
            is_named: self.is_named[at],
            made_up,
            alternatives,
            is_holder,
            inner,
        }
    }
}

pub fn judge(context: Context<'_>, outlines: &Outlines, edits: &[Edit]) -> Vec<Judged> {
    let whole = Whole::new(context, outlines, edits);
    let judged = |(at, edit): (usize, &Edit)| {
        let is_inside = |other: &&Edit| {
            edit.sort == Sort::Added && other.sort == Sort::Added && other.after.starts_with(&edit.after)
        };
        whole.judge(at, edit, edits[at + 1..].iter().take_while(is_inside).map(|other| other.after.clone()).collect())
    };
    let mut judged: Vec<Judged> = edits.iter().enumerate().map(judged).collect();
    // Where right attempts differ in several values, a mix of them is not right. The other's file is then accepted whole.
    let places: HashSet<&Path> =
        judged.iter().filter(|own| own.is_meant()).flat_map(|own| &own.alternatives).map(|(path, _)| path).collect();
    if places.len() > 1 {
        judged.iter_mut().filter(|own| own.is_meant()).for_each(|own| own.alternatives.clear());
    }
    judged
}
