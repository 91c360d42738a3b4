//! The differences between two walks.

use super::tree::{Item, Listing, Signature, join, text};
use deskcap_core::capture::{ChangeKind, FileType};

pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    pub before: Option<Signature>,
    pub after: Option<Signature>,
}

#[derive(Default)]
pub struct Differences {
    pub changes: Vec<Change>,
    /// Paths that one walk has and the other lacks, where the other could not have seen them.
    pub unconfirmed: usize,
    /// Those of them that only the earlier walk has.
    pub unseen: usize,
}

impl Differences {
    /// Notes how `new` differs from `old`, and returns all that is now known of `folder`: where `new` is incomplete
    /// the old entries stay, so that a later walk is compared with them.
    pub fn merge(&mut self, folder: &[u8], mut old: Listing, mut new: Listing) -> Listing {
        if new.is_unchanged() {
            return old;
        }
        let (old_complete, new_complete, amended) = (old.complete, new.complete, new.gone.take());
        let stays =
            |name: &[u8]| amended.as_ref().is_some_and(|gone| gone.binary_search_by(|g| g[..].cmp(name)).is_err());
        let (mut olds, mut merged) = (old.take_items().peekable(), Vec::new());
        for item in new.take_items() {
            while let Some(old) = olds.next_if(|old| old.name < item.name) {
                merged.extend(if stays(old.name) { Some(old) } else { self.missing(folder, old, new_complete) });
            }
            merged.push(match olds.next_if(|old| old.name == item.name) {
                Some(old) => self.kept(folder, old, item),
                None => self.appeared(folder, item, old_complete),
            });
        }
        for old in olds {
            merged.extend(if stays(old.name) { Some(old) } else { self.missing(folder, old, new_complete) });
        }
        Listing::of(merged, old_complete || new_complete)
    }

    fn note(&mut self, path: &[u8], kind: ChangeKind, before: Option<Signature>, after: Option<Signature>) {
        self.changes.push(Change { path: text(path), kind, before, after });
    }

    fn missing<'a>(&mut self, folder: &[u8], item: Item<'a, Listing>, confirmed: bool) -> Option<Item<'a, Listing>> {
        let path = join(folder, item.name);
        if confirmed {
            self.note(&path, ChangeKind::Deleted, Some(item.signature), None);
        } else {
            self.unconfirmed += 1;
            self.unseen += 1;
        }
        let inside = item.inside.map(|inside| self.merge(&path, inside, Listing::empty(confirmed)));
        (!confirmed).then_some(Item { inside, ..item })
    }

    fn appeared<'a>(&mut self, folder: &[u8], item: Item<'a, Listing>, confirmed: bool) -> Item<'a, Listing> {
        let path = join(folder, item.name);
        if confirmed {
            self.note(&path, ChangeKind::Created, None, Some(item.signature));
        } else {
            self.unconfirmed += 1;
        }
        Item { inside: item.inside.map(|inside| self.merge(&path, Listing::empty(confirmed), inside)), ..item }
    }

    fn kept<'a>(&mut self, folder: &[u8], old: Item<Listing>, new: Item<'a, Listing>) -> Item<'a, Listing> {
        let (before, after) = (old.signature, new.signature);
        let kind = match after.file_type() {
            now if now != before.file_type() => Some(ChangeKind::TypeChanged),
            // A folder's times and size only echo what happens inside it.
            FileType::Directory => (before.permissions() != after.permissions()).then_some(ChangeKind::Modified),
            _ => (before != after).then_some(ChangeKind::Modified),
        };
        if let Some(kind) = kind {
            self.note(&join(folder, new.name), kind, Some(before), Some(after));
        }
        if old.inside.is_none() && new.inside.is_none() {
            return new;
        }
        let is_folder = new.inside.is_some();
        let [was, is] = [old.inside, new.inside].map(|inside| inside.unwrap_or_else(|| Listing::empty(true)));
        let inside = self.merge(&join(folder, new.name), was, is);
        Item { inside: is_folder.then_some(inside), ..new }
    }
}
