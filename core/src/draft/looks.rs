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
fn epoch_seconds(text: &str) -> Option<f64> {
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
    let joined = text.replace('-', "");
    !text.contains(char::is_whitespace)
        && text.len() < 200
        && joined
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|part| is_hex(part) || part.len() >= 12 && shifts(part) >= 4)
}

/// Words that somebody wrote.
pub fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.chars().filter(|c| c.is_alphabetic()).count() >= 2;
    text.split_whitespace().filter(is_word).nth(1).is_some() && !is_moment(text.trim())
}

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
