//! Lines up one list of the seed, the end and an attempt, so that each member is known in all three.

use super::change::{Happening, ORDER, Site};
use super::ledger::{Ledger, Seen};
use crate::pairing::{Member, Pairing};
use crate::value::Value;
use foldhash::HashSet;
use std::rc::Rc;

pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;
pub const FOUND: usize = 2;

/// One member's place in each of the three lists.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line(pub [Option<usize>; 3]);

impl Line {
    /// `None` for one that only the attempt has.
    pub fn happening(self) -> Option<Happening> {
        match self.0 {
            [Some(_), Some(_), _] => Some(Happening::Kept),
            [Some(_), None, _] => Some(Happening::Removed),
            [None, Some(_), _] => Some(Happening::Added),
            [None, None, _] => None,
        }
    }

    pub fn is(self, happening: Happening) -> bool {
        self.happening() == Some(happening)
    }

    /// What it goes by in the key of a site.
    pub fn key(self) -> String {
        match self.0 {
            [Some(at), ..] => (at + 1).to_string(),
            [None, at, _] => format!("+{}", at.map_or(0, |at| at + 1)),
        }
    }
}

impl<M: Member> Member for &M {
    fn content(&self) -> u128 {
        (*self).content()
    }

    fn kind(&self) -> u64 {
        (*self).kind()
    }

    fn identities(&self) -> Vec<u64> {
        (*self).identities()
    }

    fn features(&self) -> Vec<u64> {
        (*self).features()
    }
}

/// In the order of the end, with what was removed where it stood, and last what only the attempt has.
pub fn line_up<M: Member>([before, after, found]: [&[M]; 3]) -> Vec<Line> {
    let shown = Pairing::new(before, after, true);
    let removed_from = |from: usize| {
        let gone = (from..before.len()).take_while(|at| shown.forward[*at].is_none());
        gone.map(|at| Line([Some(at), None, None]))
    };
    let mut lines: Vec<Line> = removed_from(0).collect();
    for (at, old) in shown.backward.iter().enumerate() {
        lines.push(Line([*old, Some(at), None]));
        lines.extend(old.iter().flat_map(|old| removed_from(old + 1)));
    }
    let present: HashSet<u128> = found.iter().map(M::content).collect();
    let likeliest = |line: &Line| {
        let versions = [line.0[AFTER].map(|at| &after[at]), line.0[BEFORE].map(|at| &before[at])];
        versions.into_iter().flatten().min_by_key(|own| !present.contains(&own.content()))
    };
    // An attempt is first held against the end alone, so that one which is just like it pairs in just that way.
    let (mut taken, wanted) = (vec![false; found.len()], lines.iter().filter(|line| line.0[AFTER].is_some()));
    let is_as_shown =
        found.len() == after.len() && found.iter().zip(after).all(|(one, other)| one.content() == other.content());
    let places: Vec<Option<usize>> = match is_as_shown {
        true => lines.iter().map(|line| line.0[AFTER]).collect(),
        false
            if found.len() == after.len()
                && lines.len() > after.len()
                && wanted.filter_map(likeliest).all(|own| present.contains(&own.content())) =>
        {
            let tried = Pairing::new(after, found, true);
            lines.iter().map(|line| tried.forward[line.0[AFTER]?]).collect()
        }
        false => {
            Pairing::new(
                &lines.iter().filter_map(likeliest).collect::<Vec<_>>(),
                &found.iter().collect::<Vec<_>>(),
                true,
            )
            .forward
        }
    };
    for (line, place) in lines.iter_mut().zip(places) {
        line.0[FOUND] = place;
        place.into_iter().for_each(|at| taken[at] = true);
    }
    // What is new and has no like may be anywhere, and may be wrong.
    let mut left: std::collections::VecDeque<usize> = (0..found.len()).filter(|at| !taken[*at]).collect();
    for line in lines.iter_mut().filter(|line| line.is(Happening::Added) && line.0[FOUND].is_none()) {
        let kind = line.0[AFTER].map(|at| after[at].kind());
        line.0[FOUND] =
            left.iter().take(64).position(|at| Some(found[*at].kind()) == kind).and_then(|at| left.remove(at));
    }
    lines.extend(left.into_iter().map(|at| Line([None, None, Some(at)])));
    lines
}

/// Whether the members that were kept stand in one order in two of the lists.
pub fn is_in_order(lines: &[Line], [one, other]: [usize; 2]) -> bool {
    let kept = lines.iter().filter(|line| line.is(Happening::Kept));
    let mut places: Vec<(usize, usize)> = kept.filter_map(|line| line.0[one].zip(line.0[other])).collect();
    places.sort_unstable();
    places.is_sorted_by_key(|own| own.1)
}

/// Holds the order of the members that were kept against the demonstration. `summary` says what the new order is.
pub fn judge_order(ledger: &mut Ledger<'_>, lines: &[Line], site: Site, summary: impl FnOnce() -> String) {
    let (is_done, site) = (is_in_order(lines, [AFTER, FOUND]), Rc::new(site));
    let words = || format!("{} stand in another order", site.words);
    if !is_in_order(lines, [BEFORE, AFTER]) {
        let number = ledger.record(&site, Seen::new(ORDER, [&Value::Null, &summary().into(), &Value::Null]));
        if !is_done {
            ledger.miss(number, is_in_order(lines, [BEFORE, FOUND]), words);
        }
    } else if !is_done {
        ledger.stray(&site, ORDER, words);
    }
}

/// For each line that was added, whether the attempt has it after as many kept ones, and after the new one before it.
pub fn places(lines: &[Line]) -> Vec<bool> {
    let is_anchor = |line: &&Line| line.is(Happening::Kept) && line.0[FOUND].is_some();
    let mut anchors: Vec<usize> = lines.iter().filter(is_anchor).filter_map(|line| line.0[FOUND]).collect();
    anchors.sort_unstable();
    let (mut passed, mut previous) = (0, None);
    let is_in_place = |line: &Line| {
        passed += usize::from(is_anchor(&line));
        let Some(at) = line.0[FOUND].filter(|_| line.is(Happening::Added)) else { return false };
        anchors.partition_point(|anchor| *anchor < at) == passed && previous.replace(at) < Some(at)
    };
    lines.iter().map(is_in_place).collect()
}
