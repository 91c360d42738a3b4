//! Gives each expected node that has a tolerance a found node of its own, whenever that can be done.
//!
//! The first that fits will not do: it may be the only one that fits a later node. So a node that finds none free
//! moves others along, which is the search for an augmenting path in a bipartite graph.

use super::{is_optional, matches};
use crate::outline::Node;
use foldhash::HashMap;
use std::collections::VecDeque;

pub struct Assignment<'w, 'p> {
    wanted: &'w [&'w Node],
    present: &'w [&'p Node],
    /// For each present node, the wanted one that has it.
    holders: Vec<Option<usize>>,
    /// The present nodes with each digest that no required equal has been offered yet.
    equals: HashMap<u128, Vec<usize>>,
    /// What fits each wanted node, once that had to be known in full.
    fitting: HashMap<usize, Vec<usize>>,
}

impl<'w, 'p> Assignment<'w, 'p> {
    pub fn new(wanted: &'w [&'w Node], present: &'w [&'p Node]) -> Self {
        let mut equals: HashMap<u128, Vec<usize>> = HashMap::default();
        present.iter().enumerate().rev().for_each(|(at, node)| equals.entry(node.digest).or_default().push(at));
        Self { wanted, present, holders: vec![None; present.len()], equals, fitting: HashMap::default() }
    }

    /// Finds one more place for a wanted node, and leaves every other with as many as it had.
    pub fn assign(&mut self, newcomer: usize) -> bool {
        let (wanted, present) = (self.wanted, self.present);
        let equals = self.equals.get_mut(&wanted[newcomer].digest).filter(|_| !is_optional(wanted[newcomer]));
        let equal = equals.and_then(Vec::pop);
        let is_free = |at: &usize| self.holders[*at].is_none();
        let fits = |at: &usize| matches(wanted[newcomer], present[*at]);
        if let Some(place) = equal.into_iter().chain(0..present.len()).filter(is_free).find(fits) {
            self.holders[place] = Some(newcomer);
            return true;
        }
        if !self.holders.contains(&None) {
            return false;
        }
        self.fitting.insert(newcomer, (0..present.len()).filter(|at| !is_free(at)).filter(fits).collect());
        self.make_room(newcomer)
    }

    fn make_room(&mut self, newcomer: usize) -> bool {
        let (wanted, present) = (self.wanted, self.present);
        // For each place that was reached: who would move into it, and the place that this one would leave.
        let mut moves: HashMap<usize, (usize, Option<usize>)> = HashMap::default();
        let mut pending = VecDeque::from([(newcomer, None)]);
        while let Some((mover, from)) = pending.pop_front() {
            let search = || (0..present.len()).filter(|&at| matches(wanted[mover], present[at])).collect();
            for &place in self.fitting.entry(mover).or_insert_with(search).iter() {
                if moves.contains_key(&place) {
                    continue;
                }
                moves.insert(place, (mover, from));
                let Some(holder) = self.holders[place] else {
                    for step in std::iter::successors(Some(place), |step| moves[step].1) {
                        self.holders[step] = Some(moves[&step].0);
                    }
                    return true;
                };
                pending.push_back((holder, Some(place)));
            }
        }
        false
    }

    pub fn unclaimed(&self) -> impl Iterator<Item = &'p Node> {
        self.present.iter().zip(&self.holders).filter(|(_, holder)| holder.is_none()).map(|(node, _)| *node)
    }
}

#[cfg(test)]
mod tests {
    use crate::outline::{Node, first_difference};

    fn list(children: impl Iterator<Item = Node>) -> Node {
        let mut list = Node::new("list", Default::default(), children.collect());
        list.allow().unordered = true;
        list.seal();
        list
    }

    /// Three nodes that each accept some of three values, in every way, against trying every order.
    #[test]
    fn an_unordered_list_matches_exactly_when_some_order_does() {
        const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let item = |value: usize| Node::new("item", value.into(), Vec::new());
        for sets in 0..512_usize {
            let accepts = |node: usize, value: usize| sets >> (3 * node + value) & 1 == 1;
            let loose = |node: usize| {
                let mut values = (0..3).filter(|value| accepts(node, *value));
                let mut own = item(values.next().unwrap_or(9));
                own.allow().other_values = values.map(Into::into).collect();
                own
            };
            let can_be_done = ORDERS.iter().any(|order| (0..3).all(|node| accepts(node, order[node])));
            let difference = first_difference(&list((0..3).map(loose)), &list((0..3).map(item)));
            assert_eq!(difference.is_none(), can_be_done, "{sets:09b}");
        }
    }
}
