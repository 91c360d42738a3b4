//! The paths below one folder that a checkpoint must look at.

use super::tree::{Listing, Signature, below};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Dirty {
    /// Whether this path and everything below it must be looked at, and not only the names `inside`.
    pub is_whole: bool,
    pub inside: BTreeMap<Vec<u8>, Dirty>,
}

impl Dirty {
    /// Marks `path` whole, if it is within `root`, for which `self` stands. Returns how many names that added.
    pub fn mark(&mut self, root: &[u8], path: &[u8]) -> usize {
        let Some(rest) = below(path, root) else { return 0 };
        let (mut node, mut added) = (self, 0);
        for name in rest.split(|byte| *byte == b'/').filter(|name| !name.is_empty()) {
            if node.is_whole {
                return added;
            }
            node = node.inside.entry(name.to_vec()).or_insert_with(|| {
                added += 1;
                Self::default()
            });
        }
        *node = Self { is_whole: true, inside: BTreeMap::new() };
        added
    }

    /// Calls `each` with what `listing`, which is this folder's, knows of the dirty paths that have several names.
    pub fn linked_in(&self, listing: &Listing, each: &mut impl FnMut(Signature)) {
        if self.is_whole {
            return listing.visit(b"", &|found| found.is_linked, &mut |_, found| each(found));
        }
        for (item, below) in self.inside.iter().filter_map(|(name, below)| Some((listing.find(name)?, below))) {
            match item.inside {
                Some(inside) => below.linked_in(inside, each),
                None if item.signature.is_linked => each(item.signature),
                None => {}
            }
        }
    }
}
