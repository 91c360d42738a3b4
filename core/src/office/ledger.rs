//! Keeps the account of one comparison: each change that the demonstration made, whether the attempt made it too, and
//! what else the attempt changed.

use super::address::{Area, Place};
use super::aspects::{self, Nature, hue_of, kind_of_number_format, nature_of};
use super::change::{ANY_ASPECT, Change, Happening, PLACE, PRESENCE, Site, id_of};
use super::hold::{Hold, Holds};
use super::words;
use crate::likeness::{Likeness, likeness_of};
use crate::value::Value;
use foldhash::HashMap;
use std::rc::Rc;

/// So many cells of a change are known one by one.
const LISTED_CELLS: usize = 24;
/// Excel measures columns in the theme's font, and two machines then differ by up to this share, which is no harm.
const WIDTH_DRIFT: f64 = 0.15;

#[derive(Debug, Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    /// For each change that the attempt did not make, what it has instead.
    pub misses: HashMap<String, String>,
    /// The first difference that was not asked for.
    pub harm: Option<String>,
    /// The aspect, and what was wanted and found, of a picture or a sound that is too far off. They go by the id of the
    /// change, which is empty for harm.
    pub unlike: HashMap<String, (String, [Value; 2])>,
}

/// One aspect in the seed, the end and the attempt.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub aspect: &'a str,
    pub values: [&'a Value; 3],
    pub cell: Option<Place>,
    pub is_inherited: bool,
}

impl<'a> Seen<'a> {
    pub fn new(aspect: &'a str, values: [&'a Value; 3]) -> Self {
        Self { aspect, values, cell: None, is_inherited: false }
    }
}

pub struct Ledger<'a> {
    holds: &'a Holds,
    outcome: Outcome,
    places: HashMap<String, usize>,
    /// A difference that a part which was left undone would explain.
    doubt: Option<String>,
    /// What something new has and should not, by the id of that aspect, with the id of its presence.
    excess: Vec<(String, String, String)>,
    /// How far a shape may be off, in points.
    slack: f64,
    may_drift: bool,
    /// The width and height of a slide.
    pub slide: [Option<f64>; 2],
    pub is_spreadsheet: bool,
    /// Rows, columns or sheets came, went, moved or were renamed.
    pub is_restructured: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(holds: &'a Holds, after: &Value) -> Self {
        let is_in_pixels = after.get("layers").or(after.get("pixels")).is_some();
        let slack = if is_in_pixels {
            0.0
        } else {
            aspects::number(after.field("format").field("page_width")).map_or(2.0, |width| width / 200.0)
        };
        let (outcome, places, is_spreadsheet) = (Outcome::default(), HashMap::default(), after.get("sheets").is_some());
        let may_drift =
            after.field("sheets").items().iter().any(|own| own.field("usual_format").get("theme_font").is_some());
        Self {
            holds,
            may_drift,
            slide: ["page_width", "page_height"]
                .map(|key| after.get("slides").and(aspects::number(after.field("format").field(key)))),
            outcome,
            places,
            doubt: None,
            excess: Vec::new(),
            slack,
            is_spreadsheet,
            is_restructured: false,
        }
    }

    pub fn changes(&self) -> &[Change] {
        &self.outcome.changes
    }

    pub fn hold(&self, site: &Site, aspect: &str) -> Option<Hold> {
        self.holds.get(&id_of(site, aspect)).copied()
    }

    pub fn is_same(&self, aspect: &str, one: &Value, other: &Value) -> bool {
        aspects::is_same(aspect, one, other, self.slack)
    }

    pub fn harm(&mut self, words: impl FnOnce() -> String) {
        self.outcome.harm.get_or_insert_with(words);
    }

    /// Harm only in an attempt that made every change.
    pub fn doubt(&mut self, words: impl FnOnce() -> String) {
        self.doubt.get_or_insert_with(words);
    }

    /// Notes a change of the demonstration, and gives its number.
    pub fn record(&mut self, site: &Rc<Site>, seen: Seen<'_>) -> usize {
        let changes = &mut self.outcome.changes;
        let number = *self.places.entry(id_of(site, seen.aspect)).or_insert_with_key(|id| {
            let [before, after, _] = seen.values.map(Value::clone);
            let follows =
                self.is_restructured && site.happening == Happening::Kept && aspects::is_positional(seen.aspect);
            let (id, site, aspect) = (id.clone(), site.clone(), seen.aspect.to_owned());
            changes.push(Change {
                id,
                site,
                aspect,
                before,
                after,
                count: 0,
                area: None,
                cells: Vec::new(),
                is_inherited: true,
                follows,
            });
            changes.len() - 1
        });
        changes[number].is_inherited &= seen.is_inherited;
        self.repeat(number, seen.cell, Some([seen.values[0], seen.values[1]]));
        number
    }

    /// Counts one more cell for a change.
    pub fn repeat(&mut self, number: usize, cell: Option<Place>, values: Option<[&Value; 2]>) {
        let change = &mut self.outcome.changes[number];
        change.count += 1;
        let Some((row, column)) = cell else { return };
        change.area = change.area.take().into_iter().chain([Area::of_cell((row, column))]).reduce(Area::with);
        if let Some([before, after]) = values.filter(|_| change.cells.len() < LISTED_CELLS) {
            change.cells.push(((row, column), before.clone(), after.clone()));
        }
    }

    /// The attempt does not have a change as the demonstration made it.
    pub fn miss(&mut self, number: usize, is_as_before: bool, words: impl FnOnce() -> String) {
        let id = &self.outcome.changes[number].id;
        match self.holds.get(id) {
            Some(Hold::Free) => {}
            Some(Hold::Either) if is_as_before => {}
            Some(Hold::Either) => self.harm(words),
            _ if self.outcome.misses.contains_key(id) => {}
            _ => drop(self.outcome.misses.insert(id.clone(), words())),
        }
    }

    /// The attempt differs from the end in an aspect that the demonstration left alone.
    pub fn stray(&mut self, site: &Site, aspect: &str, words: impl FnOnce() -> String) {
        let is_new = site.happening == Happening::Added;
        let any = || {
            self.hold(site, ANY_ASPECT)
                .filter(|_| is_new && nature_of(aspect) == Nature::Look && !aspects::is_geometry(aspect))
        };
        let nature = if site.kind == "page" && aspect == "rotation" { Nature::Content } else { nature_of(aspect) };
        match (self.hold(site, aspect).or_else(any), nature) {
            (Some(Hold::Free), _) | (None, Nature::Recipe) => {}
            (None, Nature::Look) if is_new => {}
            _ if is_new && self.excess.len() >= 1_000 => self.harm(words),
            _ if is_new => self.excess.push((id_of(site, aspect), id_of(site, PRESENCE), words())),
            (_, Nature::Recipe) => {}
            _ if self.is_restructured && aspects::is_positional(aspect) => self.doubt(words),
            _ => self.harm(words),
        }
    }

    /// Holds one aspect against the demonstration. Gives the number of the change, if it is one.
    pub fn judge(&mut self, site: &Rc<Site>, seen: Seen<'_>) -> Option<usize> {
        let Seen { aspect, values: [before, after, found], .. } = seen;
        if let Some(likeness) = likeness_of(aspect) {
            return self.judge_likeness(site, seen, likeness);
        }
        let words = || words::difference(site, seen.cell, aspect, after, found);
        if self.is_same(aspect, before, after) {
            let share = aspects::number(found).zip(aspects::number(after)).map(|(found, wanted)| found / wanted);
            let is_drift =
                self.may_drift && aspect == "column_width" && share.is_some_and(|own| (own - 1.0).abs() <= WIDTH_DRIFT);
            // A sheet that names no paper gets that of the printer when it is next saved.
            let is_drift = is_drift || aspect == "paper" && after.is_null();
            if !is_drift && !self.is_same(aspect, after, found) {
                self.stray(site, aspect, words);
            }
            return None;
        }
        let number = self.record(site, seen);
        let is_loosely_same = || match self.hold(site, aspect) {
            _ if after.is_null() || found.is_null() || self.is_same(aspect, before, found) => false,
            Some(Hold::Hue) => hue_of(after).is_some() && hue_of(after) == hue_of(found),
            Some(Hold::Kind) => kind_of_number_format(after) == kind_of_number_format(found),
            Some(Hold::Present) => true,
            _ => false,
        };
        if !self.is_same(aspect, after, found) && !is_loosely_same() {
            self.miss(number, self.is_same(aspect, before, found), words);
        }
        Some(number)
    }

    /// A picture or a sound is held to be near enough. Any difference at all is a change, and the task says how near.
    fn judge_likeness(&mut self, site: &Rc<Site>, seen: Seen<'_>, likeness: &dyn Likeness) -> Option<usize> {
        let [before, after, found] = seen.values;
        let limit =
            if let Some(Hold::Within(limit)) = self.hold(site, seen.aspect) { limit } else { likeness.usual_limit() };
        let distance = |one: &Value| match one.as_str().zip(found.as_str()) {
            _ if one == found => 0.0,
            Some((one, found)) => likeness.distance(one, found),
            None => f64::INFINITY,
        };
        let number = (before != after).then(|| self.record(site, seen));
        let own = distance(after);
        if own > limit {
            let words = || words::unlikeness(site, seen.aspect, own, limit);
            match number {
                Some(number) => self.miss(number, distance(before) <= limit, words),
                None => self.stray(site, seen.aspect, words),
            }
            let id = number.map_or(String::new(), |number| self.outcome.changes[number].id.clone());
            self.outcome.unlike.entry(id).or_insert_with(|| (seen.aspect.to_owned(), [after.clone(), found.clone()]));
        }
        number
    }

    /// Holds something that came or went against the demonstration.
    pub fn judge_presence(&mut self, site: &Rc<Site>, is_there: bool) {
        let (summary, is_new) = (Value::from(site.summary.as_str()), site.happening == Happening::Added);
        let [before, after] = if is_new { [&Value::Null, &summary] } else { [&summary, &Value::Null] };
        let number = self.record(site, Seen::new(PRESENCE, [before, after, after]));
        if is_there != is_new {
            self.miss(number, true, || format!("{} is {}", site.words, if is_new { "missing" } else { "still there" }));
        }
    }

    /// Holds where something new stands against the demonstration.
    pub fn judge_place(&mut self, site: &Rc<Site>, is_in_place: bool) {
        let number = self.record(site, Seen::new(PLACE, [&Value::Null, &true.into(), &Value::Null]));
        if !is_in_place {
            self.miss(number, true, || format!("{} is in another place", site.words));
        }
    }

    pub fn finish(mut self) -> Outcome {
        for (id, presence, words) in std::mem::take(&mut self.excess) {
            match self.places.get(&id).or(self.places.get(&presence)) {
                Some(number) => self.miss(*number, false, || words),
                None => self.harm(|| words),
            }
        }
        let doubt = self.doubt.filter(|_| self.outcome.misses.is_empty());
        Outcome { harm: self.outcome.harm.or(doubt), ..self.outcome }
    }
}
