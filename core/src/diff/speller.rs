//! Spells many pointers into one view, without scanning a long list for each.

use crate::pairing::hash_of;
use crate::pointer::{Selector, Step, candidate_selectors, escape, identifying_rank, spell};
use crate::text::collapse_whitespace;
use crate::value::Value;

/// A shorter list is scanned.
const LONG: usize = 256;

#[derive(Default)]
pub(super) struct Speller {
    /// For each long list, by its address: the hash of each text that a selector can ask for, with the place of the
    /// member that holds it, sorted. `None` until the list is met a second time.
    indexes: foldhash::HashMap<*const Value, Option<Vec<(u64, usize)>>>,
}

impl Speller {
    /// The same as [`spell`].
    pub fn spell(&mut self, root: &Value, steps: &[Step<'_>]) -> String {
        let (mut pointer, mut here) = (String::new(), root);
        for &step in steps {
            let (segment, next) = match step {
                Step::Key(key) => (None, here.field(key)),
                Step::Index(at) => (self.segment(here.items(), at), &here.items()[at]),
            };
            pointer += &segment.unwrap_or_else(|| spell(here, &[step]));
            here = next;
        }
        pointer
    }

    /// `None` where a scan serves.
    fn segment(&mut self, items: &[Value], at: usize) -> Option<String> {
        if items.len() < LONG {
            return None;
        }
        let known = self.indexes.entry(items.as_ptr()).and_modify(|known| {
            known.get_or_insert_with(|| index(items));
        });
        let index = known.or_default().as_ref()?;
        let names_it_alone = |text: &String| {
            let Some(selector) = Selector::parse(text).ok().filter(|s| s.matches(&items[at])) else { return false };
            let hash = hash_of(selector.last_value());
            let mut holders = index[index.partition_point(|entry| entry.0 < hash)..].iter().take_while(|e| e.0 == hash);
            holders.all(|&(_, other)| other == at || !selector.matches(&items[other]))
        };
        let selector = candidate_selectors(&items[at]).into_iter().find(names_it_alone);
        Some(format!("/{}", selector.map_or_else(|| at.to_string(), |selector| escape(&selector))))
    }
}

fn index(items: &[Value]) -> Vec<(u64, usize)> {
    let mut index = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let fields = item.members().chain(item.field("attributes").members()).filter_map(|(_, value)| value.as_str());
        index.extend(fields.map(|text| (hash_of(text), at)));
        let children = item.as_element().into_iter().flat_map(|element| element.elements());
        let naming = children.filter(|child| identifying_rank(child.name).is_some());
        index.extend(naming.map(|child| (hash_of(collapse_whitespace(&child.text()).as_ref()), at)));
    }
    index.sort_unstable();
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_spells_what_a_scan_does() {
        let text = |key: &str, number: usize| (key.to_owned(), Value::from(format!("v{number}")));
        let element = |name: &str, attributes: &[(String, Value)], children: Vec<Value>| {
            Value::element(name.into(), attributes.iter().cloned().collect(), children)
        };
        let member = |at: usize| match at % 4 {
            0 => Value::object([text("id", at % 200), text("title", at % 280)]),
            1 => element("a", &[text("id", at % 200), text("x", at % 7)], vec![]),
            2 => element("a", &[], vec![element("name", &[], vec![format!(" n  {}", at % 200).into()])]),
            _ => element(&format!("b{}", at % 200), &[], vec![]),
        };
        let (list, mut speller) = (Value::array((0..LONG + 44).map(member)), Speller::default());
        for step in (0..LONG + 44).map(Step::Index) {
            assert_eq!(speller.spell(&list, &[step]), spell(&list, &[step]));
        }
    }
}
