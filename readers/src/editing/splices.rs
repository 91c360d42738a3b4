//! Edits of any text whose changes and values are known as stretches of it.

use super::{Way, Wish, spread};
use deskcap_core::text::{collapse_whitespace, shorten};
use std::ops::Range;

pub type Stretch = Range<usize>;

/// A stretch of the old text that became one of the new. Either may be empty.
#[derive(Clone)]
pub struct Change {
    pub old: Stretch,
    pub new: Stretch,
    /// Whether it is a whole line or element, which can stand twice.
    pub is_whole: bool,
}

pub struct Compared<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// In order, and apart.
    pub changes: Vec<Change>,
    /// The stretches of the new text that can be altered with no harm to its syntax, the more telling first.
    pub values: Vec<Vec<Stretch>>,
}

/// One letter or digit becomes another of its kind, so that whatever takes the text takes the typo too. A number
/// changes in its first digit, which no tolerance is meant to cover.
pub fn mistyped(text: &str) -> Option<String> {
    let mut is_escaped = false;
    // An entity or an escape must stay as it is.
    let is_plain = |(_, own): &(usize, char)| {
        let is_plain = !is_escaped && own.is_alphanumeric();
        is_escaped = matches!(own, '&' | '\\') || is_escaped && !matches!(own, ';' | ' ');
        is_plain
    };
    let places: Vec<(usize, char)> = text.char_indices().filter(is_plain).collect();
    let (at, own) = *places.get(if text.trim().parse::<f64>().is_ok() { 0 } else { places.len() / 2 })?;
    let other = match own {
        '9' | 'z' | 'Z' => char::from(own as u8 - 1),
        _ if own.is_ascii() => char::from(own as u8 + 1),
        _ => 'x',
    };
    Some(format!("{}{other}{}", &text[..at], &text[at + own.len_utf8()..]))
}

pub fn altered(value: &str) -> Option<String> {
    match value {
        "true" => Some("false".into()),
        "false" => Some("true".into()),
        "null" => None,
        _ => mistyped(value),
    }
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", shorten(collapse_whitespace(text).trim(), 70))
}

/// `text` with each of these stretches, which are in order, replaced.
pub fn spliced<T: AsRef<str>>(text: &str, replacements: impl IntoIterator<Item = (Stretch, T)>) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (stretch, replacement) in replacements {
        result.extend([&text[done..stretch.start], replacement.as_ref()]);
        done = stretch.end;
    }
    result + &text[done..]
}

impl Compared<'_> {
    /// The change that holds a stretch of the new text.
    pub fn change_of(&self, stretch: &Stretch) -> Option<&Change> {
        let next = self.changes.partition_point(|change| change.new.end < stretch.end);
        self.changes.get(next).filter(|change| change.new.start <= stretch.start)
    }

    /// Each with what it is in words.
    pub fn edits(&self, Wish { way, most }: Wish) -> Vec<(String, String)> {
        match way {
            Way::Undo => self.undone(most),
            Way::Alter | Way::Double => {
                let is_new = |value: &Stretch| {
                    let fits = |change: &&Change| way == Way::Alter || change.is_whole;
                    let change = self.change_of(value).filter(fits);
                    change.is_some_and(|change| !self.old[change.old.clone()].contains(&self.new[value.clone()]))
                };
                self.chosen(most, is_new).iter().filter_map(|value| self.with_altered(value, way)).collect()
            }
            Way::Harm => {
                let harmed = |value: Stretch| {
                    let (text, other) = (&self.new[value.clone()], altered(&self.new[value.clone()])?);
                    Some((
                        format!("{} altered to {}", quoted(text), quoted(&other)),
                        spliced(self.new, [(value, other)]),
                    ))
                };
                self.chosen(most, |value| self.change_of(value).is_none()).into_iter().filter_map(harmed).collect()
            }
            Way::Hide | Way::Recode | Way::Respell => Vec::new(),
        }
    }

    fn chosen(&self, most: usize, fits: impl Fn(&Stretch) -> bool) -> Vec<Stretch> {
        let mut chosen = Vec::new();
        for rank in &self.values {
            let can_alter =
                |value: &&Stretch| self.new[(*value).clone()].contains(char::is_alphanumeric) && fits(value);
            chosen.extend(spread(rank.iter().filter(can_alter).cloned().collect(), most - chosen.len()));
        }
        chosen
    }

    /// Every change is undone once: alone, or with its neighbours if there are too many. The last is always alone.
    fn undone(&self, most: usize) -> Vec<(String, String)> {
        let Some((last, others)) = self.changes.split_last() else { return Vec::new() };
        let groups = others.chunks(others.len().div_ceil(most.max(2) - 1).max(1)).chain([std::slice::from_ref(last)]);
        let undo = |group: &[Change]| {
            let (old, new) = (&self.old[group[0].old.clone()], &self.new[group[0].new.clone()]);
            // Two long stretches may differ only near their ends.
            let common = old.char_indices().zip(new.chars()).take_while(|((_, one), other)| one == other);
            let skipped: Vec<usize> = common.map(|((at, _), _)| at).collect();
            let from = skipped.len().checked_sub(30).map_or(0, |at| skipped[at]);
            let what = match (old.is_empty(), new.is_empty()) {
                (true, _) => format!("{} left out", quoted(new)),
                (_, true) => format!("{} kept", quoted(old)),
                _ => format!("{} in place of {}", quoted(&old[from..]), quoted(&new[from..])),
            };
            let more =
                if group.len() > 1 { format!(", and the next {} undone", group.len() - 1) } else { String::new() };
            (what + &more, spliced(self.new, group.iter().map(|own| (own.new.clone(), &self.old[own.old.clone()]))))
        };
        groups.map(undo).collect()
    }

    /// A cell holds its number and also the text that shows it, so each copy of the value in the change is altered.
    fn with_altered(&self, value: &Stretch, way: Way) -> Option<(String, String)> {
        let (change, text) = (&self.change_of(value)?.new, &self.new[value.clone()]);
        let other = altered(text)?;
        let is_copy =
            |own: &&Stretch| change.start <= own.start && own.end <= change.end && &self.new[(*own).clone()] == text;
        let mut copies: Vec<Stretch> = self.values.iter().flatten().filter(is_copy).cloned().collect();
        copies.sort_by_key(|own| own.start);
        let within = copies.into_iter().map(|own| (own.start - change.start..own.end - change.start, &other));
        let piece = spliced(&self.new[change.clone()], within);
        let (relation, place) = if way == Way::Double {
            ("as well as", change.start..change.start)
        } else {
            ("in place of", change.clone())
        };
        Some((format!("{} {relation} {}", quoted(&other), quoted(text)), spliced(self.new, [(place, piece)])))
    }
}

/// The places at which two lists differ: an item that was changed, removed or added, with where it stands in each.
/// Two items that `pairs` accepts are one that changed.
pub fn aligned(old: &[&str], new: &[&str], pairs: impl Fn(usize, usize) -> bool) -> Vec<(Range<usize>, Range<usize>)> {
    let mut found = Vec::new();
    for operation in similar::capture_diff_slices(similar::Algorithm::Myers, old, new) {
        if matches!(operation, similar::DiffOp::Equal { .. }) {
            continue;
        }
        let (mut removed, mut added) = (operation.old_range(), operation.new_range());
        while !removed.is_empty() || !added.is_empty() {
            let is_pair = !removed.is_empty() && !added.is_empty() && pairs(removed.start, added.start);
            let is_removal = !is_pair && removed.len() > added.len();
            let (from_old, from_new) = (usize::from(is_pair || is_removal), usize::from(!is_removal));
            found.push((removed.start..removed.start + from_old, added.start..added.start + from_new));
            (removed.start, added.start) = (removed.start + from_old, added.start + from_new);
        }
    }
    // The library gives no promise about the place of a removal in the new list, so it is counted here.
    let mut shift = 0_isize;
    for (old, new) in &mut found {
        if new.start == new.end {
            *new = old.start.saturating_add_signed(shift)..old.start.saturating_add_signed(shift);
        }
        shift += new.len() as isize - old.len() as isize;
    }
    found
}
