//! Works out how a file is built: which elements are named properties, prose, runs or plain containers.

use crate::draft::evidence::looks::{Name, is_random};
use crate::outline::{Node, RESIDUE_NODE, Rules, TEXT_NODE};
use crate::reading::Reading;
use std::collections::{BTreeMap, BTreeSet};

const PROPERTY_TAGS: &str =
    "attribute attr property prop param parameter setting option pref preference config meta m var variable";
const PLAIN_RUN_TAGS: &str = "span tspan run";

/// The rules that change how a view is spelled as an outline, and lose nothing.
pub fn rules(mut rules: Rules, readings: &[&Reading]) -> Rules {
    let outlines: Vec<Node> = readings.iter().map(|reading| rules.whole_outline(reading)).collect();
    let all = || outlines.iter().flat_map(Node::walk);
    let is_element = |node: &&Node| !node.is_field() && node.name != TEXT_NODE && node.name != RESIDUE_NODE;
    let tags: BTreeSet<&str> = all().filter(is_element).map(|node| node.name.as_str()).collect();

    for tag in tags.iter().filter(|tag| !tag.ends_with("[]")) {
        let name = Name::of(tag);
        let is_generic = name.0.first().is_some_and(|word| PROPERTY_TAGS.split(' ').any(|known| known == word));
        let naming = |node: &Node| {
            let field = node
                .children
                .iter()
                .find(|c| c.is_field() && Name::of(&c.name).is_just(if is_generic { "name key" } else { "key" }))?;
            (field.text().starts_with(char::is_alphabetic)
                && !is_random(field.text())
                && (is_generic || !field.text().contains(' ')))
            .then(|| field.name.clone())
        };
        if is_generic || name.is_just("entry item value") {
            let mut fields = all().filter(|node| node.name == *tag).map(naming);
            if let Some(Some(field)) = fields.next().filter(|first| fields.all(|other| other == *first)) {
                rules.named_by.insert((*tag).to_owned(), field[1..].to_owned());
            }
        }
    }
    let is_keyed = |node: &&Node| {
        !node.children.is_empty() && node.children.iter().all(|child| is_random(child.name.trim_start_matches('@')))
    };
    rules.keyed = all().filter(is_keyed).map(|node| node.name.to_string()).collect();

    // Runs are the elements that stand inside text, and whatever holds a run is prose.
    let is_mixed =
        |node: &&Node| node.children.iter().any(|child| child.name == TEXT_NODE && !child.text().trim().is_empty());
    let mut runs: BTreeSet<&str> = all()
        .filter(is_mixed)
        .flat_map(Node::walk)
        .skip(1)
        .filter(|node| !is_mixed(node))
        .filter(is_element)
        .map(|node| node.name.as_str())
        .collect();
    let plain: BTreeSet<&str> = tags.iter().copied().filter(|tag| Name::of(tag).is_just(PLAIN_RUN_TAGS)).collect();
    runs.extend(&plain);
    let only_runs = |node: &&Node| {
        let mut inner = node.children.iter().filter(is_element).peekable();
        inner.peek().is_some()
            && inner.all(|child| runs.contains(child.name.as_str()) && child.leaves().any(|leaf| !leaf.is_field()))
    };
    rules.prose = all().filter(|node| is_mixed(node) || only_runs(node)).map(|node| node.name.to_string()).collect();
    // A run that sometimes has attributes gets its meaning from them; `<b>` has it in its name.
    let has_fields = |node: &&Node| {
        runs.contains(node.name.as_str()) && !node.value.is_null() && node.children.iter().any(Node::is_field)
    };
    rules.plain_runs = all()
        .filter(has_fields)
        .map(|node| node.name.as_str())
        .chain(plain.iter().copied())
        .map(str::to_owned)
        .collect();

    rules.drop_blank = entries(all());

    let mut fullest: BTreeMap<&str, bool> = BTreeMap::new();
    all()
        .filter(is_element)
        .filter(|node| !node.name.ends_with("[]") && node.name != crate::outline::LINE_NODE)
        .for_each(|node| {
            *fullest.entry(&node.name).or_default() |= !node.children.is_empty() || !node.value.is_null();
        });
    // Blank paragraphs are content, and so are cells that hold a place.
    let repeats =
        |parent: &Node, name: &str| parent.children.iter().filter(|child| child.name == name).nth(1).is_some();
    let listed: BTreeSet<&str> = all()
        .filter(|node| node.children.len() > 1)
        .flat_map(|parent| {
            let names: BTreeSet<&str> =
                parent.children.iter().filter(is_element).map(|child| child.name.as_str()).collect();
            names.into_iter().filter(move |name| parent.children.len() < 1_000 && repeats(parent, name))
        })
        .collect();
    if fullest.len() < 500 {
        rules.drop_empty = fullest
            .into_iter()
            .filter(|(name, full)| *full && !listed.contains(name))
            .map(|(name, _)| name.to_owned())
            .collect();
    }
    rules
}

/// The elements that are always a key and a value and no more, with the name of the value. Where a version holds a
/// blank one, being there may be what it says.
fn entries<'a>(nodes: impl Iterator<Item = &'a Node>) -> BTreeMap<String, String> {
    let mut found: BTreeMap<&str, Option<&str>> = BTreeMap::new();
    for node in nodes.filter(|node| !node.children.is_empty()) {
        let known = found.get(node.name.as_str());
        if known == Some(&None) {
            continue;
        }
        let value = match &node.children[..] {
            [key, value]
                if !value.is_field() && Name::of(&key.name).has("key") && Name::of(&value.name).has("value") =>
            {
                let is_filled = !value.text().is_empty() || value.children.iter().any(|own| !own.is_field());
                Some(value.name.as_str()).filter(|name| is_filled && known.is_none_or(|own| *own == Some(name)))
            }
            _ => None,
        };
        found.insert(&node.name, value);
    }
    found.into_iter().filter_map(|(entry, value)| Some((entry.to_owned(), value?.to_owned()))).collect()
}
