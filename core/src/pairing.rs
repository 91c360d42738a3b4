//! Pairs the members of two lists one to one: by content, then identity, then likeness, then position.
//!
//! Every pass is a hash lookup or a sort, so the cost grows with the lists and not with their product.

use foldhash::{HashMap, HashMapExt};
use std::collections::VecDeque;

/// A member of a list, as the pairing sees it.
pub trait Member {
    /// Equal for members with equal content.
    fn content(&self) -> u128;
    /// Only members of one kind can be versions of each other.
    fn kind(&self) -> u64;
    /// Hashes of the fields that name it, such as an id.
    fn identities(&self) -> Vec<u64>;
    /// Hashes of its parts.
    fn features(&self) -> Vec<u64>;
}

pub struct Pairing {
    /// For each member before, its place after.
    pub forward: Vec<Option<usize>>,
    /// For each member after, its place before.
    pub backward: Vec<Option<usize>>,
}

/// A feature that more members than this share says nothing about any of them.
const COMMON: usize = 8;

pub(crate) fn hash_of(parts: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), parts)
}

impl Pairing {
    /// In an `ordered` list, members left over between the same neighbours are versions of each other.
    pub fn new<M: Member>(before: &[M], after: &[M], ordered: bool) -> Self {
        let mut pairing = Self { forward: vec![None; before.len()], backward: vec![None; after.len()] };
        pairing.by_content(before, after);
        if pairing.forward.contains(&None) && pairing.backward.contains(&None) {
            pairing.by_identity(before, after);
            pairing.by_likeness(before, after);
            if ordered {
                pairing.by_position(before, after);
            }
        }
        pairing
    }

    fn link(&mut self, old: usize, new: usize) {
        self.forward[old] = Some(new);
        self.backward[new] = Some(old);
    }

    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.forward.len()).filter(|&old| self.forward[old].is_none())
    }

    pub fn added(&self) -> impl Iterator<Item = usize> {
        (0..self.backward.len()).filter(|&new| self.backward[new].is_none())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.backward.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    fn by_content<M: Member>(&mut self, before: &[M], after: &[M]) {
        let old: Vec<u128> = before.iter().map(M::content).collect();
        let new: Vec<u128> = after.iter().map(M::content).collect();
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        (0..head).for_each(|at| self.link(at, at));
        (1..=tail).for_each(|back| self.link(old.len() - back, new.len() - back));
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);

        // Members that stayed in step pair without a lookup, which keeps twins in order and large lists in cache.
        if old_end == new_end {
            let in_step: Vec<usize> = (head..old_end).filter(|&at| old[at] == new[at]).collect();
            if 2 * in_step.len() >= old_end - head {
                in_step.into_iter().for_each(|at| self.link(at, at));
            }
        }
        // The first place of each content, and from each place the next with the same content.
        let unpaired = || (head..old_end).filter(|&at| self.forward[at].is_none());
        let mut places: HashMap<u128, usize> = HashMap::with_capacity(unpaired().count());
        let mut next_twin = vec![None; old.len()];
        for at in unpaired().rev() {
            next_twin[at] = places.insert(old[at], at);
        }
        // Content that occurs once anchors the rest: a twin then follows its neighbour.
        let mut expected = head;
        for (at, content) in (head..).zip(&new[head..new_end]) {
            if self.backward[at].is_none() {
                let in_step = expected < old_end && self.forward[expected].is_none() && old[expected] == *content;
                let only = || places.get(content).copied().filter(|&first| next_twin[first].is_none());
                if let Some(place) = in_step.then_some(expected).or_else(only).filter(|&p| self.forward[p].is_none()) {
                    self.link(place, at);
                }
            }
            expected = self.backward[at].map_or(expected, |place| place + 1);
        }
        for at in (head..new_end).rev() {
            let next = self.backward.get(at + 1).map_or(Some(old.len()), |place| *place);
            let place = next.and_then(|next| next.checked_sub(1)).filter(|&p| self.forward[p].is_none());
            if let Some(place) = place.filter(|&p| self.backward[at].is_none() && old[p] == new[at]) {
                self.link(place, at);
            }
        }
        for at in self.added().collect::<Vec<_>>() {
            let Some(first) = places.get_mut(&new[at]) else { continue };
            let twins = std::iter::successors(Some(*first), |&twin| next_twin[twin]);
            if let Some(place) = twins.inspect(|&twin| *first = twin).find(|&p| self.forward[p].is_none()) {
                self.link(place, at);
            }
        }
    }

    fn by_identity<M: Member>(&mut self, before: &[M], after: &[M]) {
        // Sorting reads memory in order, which a large list repays. An identity counts if each side has it once.
        let mut held = Vec::new();
        for (is_after, members, places) in [(false, before, &self.forward), (true, after, &self.backward)] {
            for at in (0..members.len()).filter(|&at| places[at].is_none()) {
                held.extend(
                    members[at].identities().into_iter().zip(0_u32..).map(|(id, rank)| (id, is_after, rank, at)),
                );
            }
        }
        held.sort_unstable();
        let shared = held.chunk_by(|a, b| a.0 == b.0).filter_map(|holders| match *holders {
            [(_, false, _, place), (_, true, rank, at)] => Some((at, rank, place)),
            _ => None,
        });
        let mut shared: Vec<_> = shared.collect();
        shared.sort_unstable();
        for (at, _, place) in shared {
            if self.backward[at].is_none() && self.forward[place].is_none() && before[place].kind() == after[at].kind()
            {
                self.link(place, at);
            }
        }
    }

    fn by_likeness<M: Member>(&mut self, before: &[M], after: &[M]) {
        let features = |member: &M| {
            let mut all: Vec<u64> = member.features().into_iter().map(|f| hash_of((member.kind(), f))).collect();
            all.sort_unstable();
            all.dedup();
            all
        };
        let old: HashMap<usize, Vec<u64>> = self.removed().map(|at| (at, features(&before[at]))).collect();
        let holders = index(self.removed(), |at| old[&at].clone());
        let mut candidates = Vec::new();
        for at in self.added() {
            let own = features(&after[at]);
            let telling = own.iter().filter_map(|feature| holders.get(feature)).filter(|all| all.len() <= COMMON);
            let mut places: Vec<usize> = telling.flatten().copied().take(8 * COMMON).collect();
            places.sort_unstable();
            places.dedup();
            for place in places {
                let shared = own.iter().filter(|feature| old[&place].binary_search(feature).is_ok()).count();
                let percent = 200 * shared / (own.len() + old[&place].len());
                if percent >= 50 {
                    candidates.push((std::cmp::Reverse(percent), place.abs_diff(at), place, at));
                }
            }
        }
        candidates.sort_unstable();
        for (_, _, place, at) in candidates {
            if self.forward[place].is_none() && self.backward[at].is_none() {
                self.link(place, at);
            }
        }
    }

    fn by_position<M: Member>(&mut self, before: &[M], after: &[M]) {
        let mut gaps: HashMap<(Option<usize>, u64), VecDeque<usize>> = HashMap::default();
        let mut neighbour = None;
        for (at, member) in before.iter().enumerate() {
            match self.forward[at] {
                Some(_) => neighbour = Some(at),
                None => gaps.entry((neighbour, member.kind())).or_default().push_back(at),
            }
        }
        let mut neighbour = None;
        for (at, member) in after.iter().enumerate() {
            if self.backward[at].is_some() {
                neighbour = self.backward[at];
            } else if let Some(gap) = gaps.get_mut(&(neighbour, member.kind()))
                // Two records that each have a name, and share none, are not one record.
                && let Some(&place) = gap.front()
                && (member.identities().is_empty() || before[place].identities().is_empty())
            {
                gap.pop_front();
                self.link(place, at);
            }
        }
    }

    /// The places after of the fewest paired members whose moving explains the new order.
    pub fn moved(&self, counts: impl Fn(usize) -> bool) -> Vec<usize> {
        let pairs: Vec<(usize, usize)> = self.pairs().filter(|&(_, new)| counts(new)).collect();
        if pairs.is_sorted() {
            return Vec::new();
        }
        // The longest increasing run of old places stayed put.
        let mut ends: Vec<usize> = Vec::new();
        let mut previous = vec![None; pairs.len()];
        for (at, &(old, _)) in pairs.iter().enumerate() {
            let length = ends.partition_point(|&end| pairs[end].0 < old);
            previous[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
            if length == ends.len() { ends.push(at) } else { ends[length] = at }
        }
        let mut stayed = vec![false; pairs.len()];
        std::iter::successors(ends.last().copied(), |&at| previous[at]).for_each(|at| stayed[at] = true);
        pairs.iter().zip(stayed).filter(|(_, stayed)| !stayed).map(|(pair, _)| pair.1).collect()
    }
}

fn index(places: impl Iterator<Item = usize>, keys: impl Fn(usize) -> Vec<u64>) -> HashMap<u64, Vec<usize>> {
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
    for at in places {
        keys(at).into_iter().for_each(|key| holders.entry(key).or_default().push(at));
    }
    holders
}
