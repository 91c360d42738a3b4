//! The difference between two trees, as pointers.

use super::speller::Speller;
use super::{Change, Item, Kind, Sort};
use crate::fingerprint::fingerprint;
use crate::pairing::{Member, Pairing, hash_of};
use crate::pointer::{Step, identifying_rank};
use crate::reading::BINARY;
use crate::value::{Object, Value};

impl Member for Value {
    fn content(&self) -> u128 {
        fingerprint(self)
    }

    fn kind(&self) -> u64 {
        hash_of((self.is_container(), self.as_element().map(|element| element.name)))
    }

    fn identities(&self) -> Vec<u64> {
        let fields = if self.as_element().is_some() { self.field("attributes") } else { self };
        let named = fields.members().filter(|(key, _)| identifying_rank(key).is_some());
        named.filter_map(|(key, value)| Some(hash_of((self.kind(), key, value.spelling()?)))).collect()
    }

    fn features(&self) -> Vec<u64> {
        let field = |(key, value): (&str, &Value)| hash_of((key, fingerprint(value)));
        match self.as_element() {
            Some(element) => {
                element.attributes().map(field).chain(element.children.iter().map(|child| field(("", child)))).collect()
            }
            None => {
                let cells = self.items().iter().enumerate().map(|(at, item)| hash_of((at, fingerprint(item))));
                self.members().map(field).chain(cells).collect()
            }
        }
    }
}

/// A value with its fingerprint, which then also tells whether a pair differs.
struct Hashed<'a>(&'a Value, u128);

impl Member for Hashed<'_> {
    fn content(&self) -> u128 {
        self.1
    }

    fn kind(&self) -> u64 {
        self.0.kind()
    }

    fn identities(&self) -> Vec<u64> {
        self.0.identities()
    }

    fn features(&self) -> Vec<u64> {
        self.0.features()
    }
}

struct Walk<'a> {
    roots: [&'a Value; 2],
    /// The way down, before and after.
    trails: [Vec<Step<'a>>; 2],
    speller: Speller,
    change: Change,
}

/// Compares the member `only` of two views, or the whole of them.
pub(super) fn diff<'a>(before: &'a Value, after: &'a Value, only: Option<&'a str>, archive: bool) -> Change {
    let mut walk = Walk {
        roots: [before, after],
        trails: Default::default(),
        speller: Speller::default(),
        change: Change::new(Kind::Values, None),
    };
    match only {
        Some(key) => walk.inside([Step::Key(key); 2], |walk| walk.compare(before.field(key), after.field(key))),
        None if archive => walk.archive(before, after),
        None => walk.compare(before, after),
    }
    walk.change
}

impl<'a> Walk<'a> {
    fn inside(&mut self, steps: [Step<'a>; 2], work: impl FnOnce(&mut Self)) {
        self.trails[0].push(steps[0]);
        self.trails[1].push(steps[1]);
        work(self);
        self.trails[0].pop();
        self.trails[1].pop();
    }

    fn record(&mut self, sort: Sort, before: Option<&Value>, after: Option<&Value>) {
        let Self { roots, trails, speller, change } = self;
        change.record(sort, || {
            let old = before.map(|_| speller.spell(roots[0], &trails[0]));
            let new = after.map(|_| speller.spell(roots[1], &trails[1]));
            let before = before.filter(|_| sort != Sort::Moved).cloned();
            let pointer = new.or_else(|| old.clone()).unwrap_or_default();
            Item { pointer, before_pointer: old, before, after: after.cloned(), ..Item::default() }
        });
    }

    fn compare(&mut self, before: &'a Value, after: &'a Value) {
        match (before, after) {
            (Value::Object(old), Value::Object(new)) => self.objects(old, new),
            (Value::Array(old), Value::Array(new)) => self.arrays(old, new),
            _ if before == after => {}
            _ => self.record(Sort::Changed, Some(before), Some(after)),
        }
    }

    fn objects(&mut self, before: &'a Object, after: &'a Object) {
        let in_step = before.iter().zip(after.iter()).take_while(|(old, new)| old.0 == new.0).count();
        for ((key, old), (_, new)) in before.iter().zip(after.iter()).take(in_step) {
            self.inside([Step::Key(key); 2], |walk| walk.compare(old, new));
        }
        if in_step == before.len().max(after.len()) {
            return;
        }
        let (find_old, find_new) = (before.index(), after.index());
        for (key, old) in before.iter().skip(in_step).filter(|(key, _)| find_new(key).is_none()) {
            self.inside([Step::Key(key); 2], |walk| walk.record(Sort::Removed, Some(old), None));
        }
        for (key, new) in after.iter().skip(in_step) {
            self.inside([Step::Key(key); 2], |walk| match find_old(key) {
                Some(old) => walk.compare(old, new),
                None => walk.record(Sort::Added, None, Some(new)),
            });
        }
    }

    fn arrays(&mut self, before: &'a [Value], after: &'a [Value]) {
        // One member that changed in place needs no pairing, which spares a tree from being hashed once per level.
        if before.len() == after.len() {
            let mut differing = (0..before.len()).filter(|&at| before.len() == 1 || before[at] != after[at]);
            let Some(at) = differing.next() else { return };
            let (old, new) = (&before[at], &after[at]);
            if differing.next().is_none() && old.kind() == new.kind() && old.identities() == new.identities() {
                return self.inside([Step::Index(at); 2], |walk| walk.compare(old, new));
            }
        }
        let hashed = |items: &'a [Value]| items.iter().map(|item| Hashed(item, fingerprint(item))).collect::<Vec<_>>();
        let (earlier, later) = (hashed(before), hashed(after));
        let pairing = Pairing::new(&earlier, &later, true);
        self.unpaired(&pairing, before, after);
        for (old, new) in pairing.pairs().filter(|&(old, new)| earlier[old].1 != later[new].1) {
            self.inside([Step::Index(old), Step::Index(new)], |walk| walk.compare(&before[old], &after[new]));
        }
        for new in pairing.moved(|_| true) {
            let Some(old) = pairing.backward[new] else { continue };
            let steps = [Step::Index(old), Step::Index(new)];
            self.inside(steps, |walk| walk.record(Sort::Moved, Some(&before[old]), Some(&after[new])));
        }
    }

    fn unpaired(&mut self, pairing: &Pairing, before: &'a [Value], after: &'a [Value]) {
        for old in pairing.removed() {
            self.inside([Step::Index(old); 2], |walk| walk.record(Sort::Removed, Some(&before[old]), None));
        }
        for new in pairing.added() {
            self.inside([Step::Index(new); 2], |walk| walk.record(Sort::Added, None, Some(&after[new])));
        }
    }

    /// Entries pair by name in any order. Size and digest follow from a view, so they count only where there is none.
    fn archive(&mut self, before: &'a Value, after: &'a Value) {
        let (before, after) = (before.field("entries").items(), after.field("entries").items());
        let pairing = Pairing::new(before, after, false);
        self.inside([Step::Key("entries"); 2], |walk| {
            walk.unpaired(&pairing, before, after);
            for (at_old, at_new) in pairing.pairs() {
                let (old, new) = (&before[at_old], &after[at_new]);
                let is_unread = |e: &&Value| e.field("view").is_null() && e.field("format").as_str() != Some(BINARY);
                if let Some(error) =
                    [old, new].into_iter().filter(is_unread).find_map(|e| e.field("view_error").as_str())
                {
                    walk.change.note = Some(format!("incomplete: the entry {} is {error}", new.field("name")));
                }
                let viewed = old.field("format") == new.field("format") && !new.field("view").is_null();
                for key in ["name", if viewed { "view" } else { "sha256" }] {
                    walk.inside([Step::Index(at_old), Step::Index(at_new)], |walk| {
                        walk.inside([Step::Key(key); 2], |walk| walk.compare(old.field(key), new.field(key)));
                    });
                }
            }
        });
    }
}
