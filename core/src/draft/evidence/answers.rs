//! What the author has said of the draft's choices, and how a choice gets its id.

use crate::text::{sha256, slug};
use std::collections::BTreeMap;

/// For each choice's id, whether it is pinned.
pub type Answers = BTreeMap<String, bool>;

/// The same for the same subject in every draft of one demonstration, whatever else was settled.
pub fn choice_id(topic: &str, subject: &str) -> String {
    const LONGEST: usize = 32;
    let words = slug(subject, LONGEST);
    let says_all = subject.is_ascii() && words == slug(subject, usize::MAX) && !words.is_empty();
    let mark = if says_all { String::new() } else { sha256(subject.as_bytes())[..4].to_owned() };
    [topic, &words, &mark].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}
