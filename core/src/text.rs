//! Small string helpers shared by every crate.

use sha2::{Digest, Sha256};
use std::borrow::Cow;

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(DIGITS[usize::from(half)])).collect()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Trims `text` and turns each run of whitespace into one space.
pub fn collapse_whitespace(text: &str) -> Cow<'_, str> {
    let trimmed = text.trim();
    if !trimmed.contains("  ") && !trimmed.contains(|c: char| c.is_whitespace() && c != ' ') {
        return Cow::Borrowed(trimmed);
    }
    Cow::Owned(trimmed.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// The candidate that is spelled most like `name`, if that is close enough to be what was meant.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |candidate: &str| {
        let (name, candidate) = (name.to_lowercase(), candidate.to_lowercase());
        // In a short name, one slip is most of it.
        let is_one_slip = strsim::osa_distance(&name, &candidate) == 1;
        strsim::jaro_winkler(&name, &candidate).max(if is_one_slip { 0.9 } else { 0.0 })
    };
    candidates.into_iter().filter(|other| likeness(other) >= 0.8).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// The first eight items, and a count of the rest.
pub fn list_some<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(8).map(|item| item.as_ref().to_owned()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` with control characters spelled out, so that it stays on one line and cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            // A path's undecodable byte is a NUL and two hex digits.
            '\0' => shown.push_str("\\x"),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_default()),
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// Whether `needle` stands in `text` with no character beside it for which `continues` holds.
pub fn contains_whole(text: &str, needle: &str, continues: impl Fn(char) -> bool) -> bool {
    !needle.is_empty()
        && text.match_indices(needle).any(|(at, _)| {
            !text[..at].chars().next_back().is_some_and(&continues)
                && !text[at + needle.len()..].chars().next().is_some_and(&continues)
        })
}

/// Lowercase letters and digits, with a hyphen for each run of anything else, cut to `limit`.
pub fn slug(text: &str, limit: usize) -> String {
    let lowercase = text.to_lowercase();
    let parts: Vec<&str> =
        lowercase.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let joined = parts.join("-");
    joined[..joined.len().min(limit)].trim_end_matches('-').to_owned()
}

/// Whether every bundle format takes `name` for a folder and an id.
pub fn is_portable_name(name: &str) -> bool {
    !name.is_empty() && slug(name, 64) == name
}

/// The lowercase words of an identifier: `lastSave_time2` is `last`, `save`, `time`, `2`.
pub fn words(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let mut found: Vec<String> = Vec::new();
    for (at, &c) in chars.iter().enumerate().filter(|(_, c)| c.is_alphanumeric()) {
        let continues = at.checked_sub(1).map(|before| chars[before]).is_some_and(|before| {
            let starts_word = !before.is_uppercase() || chars.get(at + 1).is_some_and(|next| next.is_lowercase());
            before.is_alphanumeric() && before.is_numeric() == c.is_numeric() && !(c.is_uppercase() && starts_word)
        });
        match found.last_mut() {
            Some(word) if continues => word.extend(c.to_lowercase()),
            _ => found.push(c.to_lowercase().collect()),
        }
    }
    found
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_into_words() {
        assert_eq!(words("gnm:MaxCol"), ["gnm", "max", "col"]);
        assert_eq!(words("XMLFile_2d"), ["xml", "file", "2", "d"]);
        assert_eq!(words("FILE_NAME"), ["file", "name"]);
    }

    #[test]
    fn only_a_near_miss_is_suggested() {
        let meant = |name| nearest(name, ["version", "pointer", "zip", "screenshot"]);
        assert_eq!(["verison", "Pionter", "zpi"].map(meant), ["version", "pointer", "zip"].map(Some));
        assert_eq!(["operation", "zzzzz", "desktop_entry"].map(meant), [None; 3]);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\nb\x1b[2J\0ff"), "a\\nb\\u{1b}[2J\\xff");
    }
}
