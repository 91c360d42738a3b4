//! XML, element by element.

use super::elements::{Node, parse};
use super::splices::{Change, Compared, aligned, quoted, spliced};
use super::{Way, Wish, office, spread};

fn compare(compared: &mut Compared<'_>, old: &Node<'_>, new: &Node<'_>) {
    let (old_text, new_text) = (compared.old, compared.new);
    let same_tag = old_text[old.start_tag.clone()] == new_text[new.start_tag.clone()];
    let is_small =
        new.children.iter().all(|child| child.children.iter().all(|own| own.name.is_empty())) && new.children.len() < 2;
    // The tag of a run of empty rows must not get a new row's cells, which would then stand a million times.
    let is_run = [&old_text[old.start_tag.clone()], &new_text[new.start_tag.clone()]]
        .iter()
        .any(|tag| tag.contains("-repeated="));
    if old.children.is_empty() || new.children.is_empty() || !same_tag && (is_small || is_run) {
        return compared.changes.push(Change { old: old.whole.clone(), new: new.whole.clone(), is_whole: true });
    }
    if !same_tag {
        compared.changes.push(Change { old: old.start_tag.clone(), new: new.start_tag.clone(), is_whole: false });
    }
    let old_texts: Vec<&str> = old.children.iter().map(|own| &old_text[own.whole.clone()]).collect();
    let new_texts: Vec<&str> = new.children.iter().map(|own| &new_text[own.whole.clone()]).collect();
    for (removed, added) in
        aligned(&old_texts, &new_texts, |one, other| old.children[one].name == new.children[other].name)
    {
        let gap = added
            .start
            .checked_sub(1)
            .and_then(|at| new.children.get(at))
            .map_or(new.start_tag.end, |own| own.whole.end);
        let (old, new) = match (old.children[removed].first(), new.children[added].first()) {
            (Some(old), Some(new)) => {
                compare(compared, old, new);
                continue;
            }
            (old, new) => (old.map_or(0..0, |own| own.whole.clone()), new.map_or(gap..gap, |own| own.whole.clone())),
        };
        compared.changes.push(Change { old, new, is_whole: true });
    }
}

/// `None` unless the new text is XML.
pub fn edits(wish: Wish, name: &str, old: &str, new: &str) -> Option<Vec<(String, String)>> {
    let root = parse(new)?;
    let nodes = root.all();
    let is_text = |node: &&&Node<'_>| node.name.is_empty() && !new[node.whole.clone()].contains("<![");
    let texts = nodes.iter().filter(is_text).map(|node| node.whole.clone());
    let attributes = nodes.iter().flat_map(|node| node.attributes(new)).filter(|own| !own.0.starts_with("xmlns"));
    let values = vec![texts.collect(), attributes.map(|own| own.1).collect()];
    let mut compared = Compared { old, new, changes: Vec::new(), values };
    match parse(old).filter(|own| own.name == root.name) {
        Some(earlier) if old[earlier.whole.clone()] == new[root.whole.clone()] => {}
        Some(earlier) => compare(&mut compared, &earlier, &root),
        None => compared.changes.extend(root.children.iter().map(|own| Change {
            old: 0..0,
            new: own.whole.clone(),
            is_whole: true,
        })),
    }
    Some(match wish.way {
        Way::Respell => office::respelled(&compared, &nodes).into_iter().collect(),
        Way::Hide => {
            office::hidden(name, &compared, &nodes).map_or_else(|| in_comments(&compared, wish.most), |own| vec![own])
        }
        Way::Recode => {
            let end = root.start_tag.end - if new[root.start_tag.clone()].ends_with("/>") { 2 } else { 1 };
            vec![("its XML spaced otherwise".into(), spliced(new, [(end..end, " ")]))]
        }
        _ => compared.edits(wish),
    })
}

fn in_comments(compared: &Compared<'_>, most: usize) -> Vec<(String, String)> {
    let text = |change: &Change| &compared.new[change.new.clone()];
    let can_hide = |change: &&Change| change.is_whole && !text(change).is_empty() && !text(change).contains("--");
    let hide = |change: &Change| {
        let hidden = format!("{}<!-- {} -->", &compared.old[change.old.clone()], text(change));
        (format!("{} only in a comment", quoted(text(change))), spliced(compared.new, [(change.new.clone(), hidden)]))
    };
    spread(compared.changes.iter().filter(can_hide).collect(), most).into_iter().map(hide).collect()
}
