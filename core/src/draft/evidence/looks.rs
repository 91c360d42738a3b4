//! What a value looks like, and what a name says.

use crate::text::words;
use regex_lite::Regex;
use std::sync::LazyLock;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns in this file are valid")
}

/// A date with a time of day; the groups are its seconds and their fraction.
static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]+ \d{4})[T ,_-]+\d\d:\d\d(?::(\d\d)([.,]\d+)?)?",
        r"|\d{8}[T_-]\d{4}(\d\d)"
    ))
});
static DAY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})"));

pub fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// One number or several, perhaps with units or the letters of a path.
pub fn is_numeric(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    text.contains(|c: char| c.is_ascii_digit())
        && (letters <= 2 || letters * 3 < text.len() && !is_prose(text) || text.ends_with(')'))
}

/// Seconds since 1970, from 2001 to 2100, or thousandths or millionths of them.
pub fn epoch_seconds(text: &str) -> Option<f64> {
    let number: f64 = text.rsplit(' ').next()?.parse().ok()?;
    [1.0, 1e3, 1e6, 1e9].into_iter().map(|scale| number / scale).find(|seconds| (1e9..4.1e9).contains(seconds))
}

pub fn is_moment(text: &str) -> bool {
    text.len() < 48 && (epoch_seconds(text).is_some() || text.len() >= 12 && MOMENT.is_match(text))
}

pub fn is_date(text: &str) -> bool {
    is_moment(text) || text.len() == 10 && DAY.is_match(text)
}

/// A moment to the second. People choose round minutes; clocks do not.
pub fn is_clock_reading(text: &str) -> bool {
    let has_seconds = |found: regex_lite::Captures<'_>| {
        found.iter().skip(1).flatten().any(|part| part.as_str().contains(|c| matches!(c, '1'..='9')))
    };
    text.len() < 48
        && epoch_seconds(text)
            .map_or_else(|| MOMENT.captures(text).is_some_and(has_seconds), |seconds| seconds % 60.0 != 0.0)
}

/// Each date with a time of day in `text`, and each count of seconds that could be one.
pub fn moments_in(text: &str) -> impl Iterator<Item = &str> {
    let counts = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| is_integer(word) && epoch_seconds(word).is_some());
    MOMENT.find_iter(text).map(|found| found.as_str()).chain(counts)
}

pub fn is_switch(text: &str) -> bool {
    ["true", "false", "yes", "no", "on", "off"].iter().any(|known| known.eq_ignore_ascii_case(text))
}

pub fn is_path(text: &str) -> bool {
    text.contains("%2F") || text.contains('/') && !is_date(text)
}

/// What comes before the moment in a line such as `Saved: 2026-01-02 10:11`.
pub fn before_moment(line: &str) -> Option<&str> {
    let found = MOMENT.find(line).filter(|found| line.len() - found.end() < 24)?;
    Some(&line[..found.start()]).filter(|start| start.trim().len() >= 3 && start.len() < 60)
}

/// A UUID, a digest, or another string that nobody typed.
pub fn is_random(text: &str) -> bool {
    let is_hex = |part: &str| part.len() >= 12 && part.bytes().all(|b| b.is_ascii_hexdigit()) && !is_integer(part);
    let shifts = |part: &str| {
        part.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
    };
    (12..200).contains(&text.len())
        && !text.contains(char::is_whitespace)
        && text
            .replace('-', "")
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|part| is_hex(part) || part.len() >= 12 && shifts(part) >= 4)
}

/// Words that somebody wrote.
pub fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.chars().filter(|c| c.is_alphabetic()).count() >= 2;
    text.split_whitespace().filter(is_word).nth(1).is_some() && !is_moment(text.trim())
}

pub const ID_WORDS: [&str; 12] =
    ["id", "uid", "uuid", "guid", "key", "handle", "pk", "rowid", "ref", "idref", "nb", "nr"];

/// The words of a node's name, without its prefix or the tag of a named property.
#[derive(Clone, Debug, Default)]
pub struct Name(pub Vec<String>);

impl Name {
    pub fn of(node_name: &str) -> Self {
        let name = node_name.trim_end_matches("[]");
        let own = name.strip_suffix(']').and_then(|name| name.split_once('[')).map(|(_, property)| property);
        Self(words(own.unwrap_or_else(|| name.split_once(':').map_or(name, |(_, local)| local))))
    }

    /// Names often run words together, as `nextobjectid` does. The shorter a word, the more it must stand apart.
    pub fn has(&self, vocabulary: &str) -> bool {
        let holds = |word: &str, known: &str| match known.len() {
            _ if word == known || word.strip_suffix('s') == Some(known) => true,
            6.. => word.contains(known),
            4.. => word.len() >= known.len() + 4 && (word.starts_with(known) || word.ends_with(known)),
            _ => false,
        };
        vocabulary.split(' ').any(|known| self.0.iter().any(|word| holds(word, known)))
    }

    /// Whether it is that of an id, or of a reference to one.
    pub fn is_id(&self) -> bool {
        const NOT_IDS: [&str; 10] =
            ["grid", "valid", "invalid", "paid", "unpaid", "solid", "void", "bid", "mid", "lid"];
        let is_id = |word: &str| ID_WORDS.contains(&word) || word.ends_with("id") && !NOT_IDS.contains(&word);
        self.0.last().is_some_and(|word| is_id(word))
    }

    pub fn is_geometry(&self) -> bool {
        const GEOMETRY: &str = "cx cy dx dy width height pos xpos ypos bb bbox bounds corner rect rectangle point \
            left top right bottom transform";
        let last_word = self.0.iter().rfind(|word| !is_integer(word));
        self.has(GEOMETRY) || last_word.is_some_and(|word| ["x", "y", "w", "h"].contains(&word.as_str()))
    }

    /// Whether it is that of a time that an application writes by itself.
    pub fn is_stamp(&self) -> bool {
        self.has(
            "modified modification mtime ctime atime changed change updated saved save lastsave created creation \
             accessed visited timestamp stamp dtstamp ts edited revision opened printed viewed played used seen synced last",
        )
    }

    pub fn is_just(&self, vocabulary: &str) -> bool {
        matches!(&self.0[..], [only] if vocabulary.split(' ').any(|known| known == only))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_reading_is_told_from_a_time_that_someone_chose() {
        for stamp in ["2026-12-25T11:46:37.541938Z", "Fri Dec 25 11:38:40 2026\n", "1798198721", "20261225T114637Z"] {
            assert!(is_clock_reading(stamp), "{stamp}");
        }
        for chosen in ["2027-03-14T09:30:00", "2027-03-14", "15:15", "1798198800", "1250"] {
            assert!(!is_clock_reading(chosen), "{chosen}");
        }
    }
}
