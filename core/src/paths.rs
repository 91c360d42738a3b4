//! Paths as text.
//!
//! A Linux path is any bytes but NUL, so a byte that is not UTF-8 is written as a NUL and two hex digits. Every
//! ordinary name stays as it is, and the mapping loses nothing.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

pub fn to_text(path: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for chunk in path.as_ref().as_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\0{byte:02x}")));
    }
    text
}

pub fn from_text(text: &str) -> PathBuf {
    let mut pieces = text.split('\0');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        // Only high bytes are ever escaped; reading `2e` or `2f` would let a name hide a `..` or a `/`.
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()).filter(|byte| !byte.is_ascii()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend([0].iter().chain(piece.as_bytes())),
        }
    }
    OsString::from_vec(bytes).into()
}

/// The part of `path` below `folder`, which is empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

pub fn join(folder: &str, rest: &str) -> String {
    match (folder, rest) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{}/{rest}", folder.trim_end_matches('/')),
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder that holds `path`; empty for a bare name.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above `path`, the outermost first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).filter(|folder| !folder.is_empty())
}

/// The file's name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    extension(path).map_or(name, |extension| &name[..name.len() - extension.len() - 1])
}

pub fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn is_hidden(relative: &str) -> bool {
    relative.split('/').any(|segment| segment.starts_with('.'))
}

/// Whether `path` is relative and cannot leave its base: no empty, `.` or `..` segment.
pub fn is_plain_relative(path: &str) -> bool {
    path.split('/').all(|segment| !matches!(segment, "" | "." | ".."))
        && to_text(from_text(path)) == path
        && !from_text(path).as_os_str().as_bytes().contains(&0)
}

/// The paths that lie inside no other, sorted.
pub fn outermost(paths: impl IntoIterator<Item = String>) -> Vec<String> {
    let all: std::collections::BTreeSet<String> = paths.into_iter().collect();
    let nested = |path: &str| ancestors(path).any(|folder| all.contains(folder));
    all.iter().filter(|path| !nested(path)).cloned().collect()
}

/// Whether `name` fits `pattern`, in which each `*` stands for any run of characters. Linear: nothing is retried.
pub fn fits_pattern(name: &str, pattern: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return name == pattern };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between
        .and_then(|between| middle.split('*').try_fold(between, |left, piece| Some(left.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_the_round_trip() {
        for name in [&b"plain"[..], b"caf\xe9\n.txt", b"\xff\xfeab", "é\\x41".as_bytes()] {
            let name = OsStr::from_bytes(name);
            assert_eq!(from_text(&to_text(name)), name);
        }
    }

    #[test]
    fn an_escape_cannot_spell_a_way_out() {
        for path in ["\u{0}2e\u{0}2e/x", "a/../b", "/a", "a//b", ""] {
            assert!(!is_plain_relative(path), "{path:?}");
        }
        assert!(is_plain_relative("Documents/caf\0e9.txt"));
    }

    #[test]
    fn patterns_match_whole_names() {
        assert!(fits_pattern("a-1-b.note", "a*-*.note"));
        assert!(!fits_pattern("a.note~", "*.note"));
        assert!(!fits_pattern("aba", "ab*ba"));
    }
}
