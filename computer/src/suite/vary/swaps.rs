//! Texts that take the place of others, as whole words and all at once.

use super::tables::{is_same, number};

#[derive(Clone, Debug, Default)]
pub struct Swaps(pub Vec<(String, String)>);

/// Whether `needle` stands at `at`, and is not a piece of a word or of a number.
fn stands_at(text: &str, at: usize, needle: &str) -> bool {
    fn goes_on(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
        match (edge, beyond.next()) {
            (Some(edge), Some(next)) if edge.is_alphanumeric() && (next.is_alphanumeric() || next == '_') => true,
            (Some('0'..='9'), Some('.' | ',' | ':' | '-' | '/')) => {
                beyond.next().is_some_and(|own| own.is_ascii_digit())
            }
            _ => false,
        }
    }
    text[at..].strip_prefix(needle).filter(|_| !needle.is_empty()).is_some_and(|rest| {
        !goes_on(needle.chars().next(), text[..at].chars().rev()) && !goes_on(needle.chars().last(), rest.chars())
    })
}

/// Where `needle` stands whole in `text`.
pub fn places<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(needle).map(|own| own.0).filter(move |at| stands_at(text, *at, needle))
}

pub fn holds(text: &str, needle: &str) -> bool {
    places(text, needle).next().is_some()
}

/// The same, where a number may be spelled otherwise.
pub fn shows(text: &str, value: &str) -> bool {
    let mut numbers = text.split(|own: char| !own.is_ascii_digit() && own != '.').map(|own| own.trim_matches('.'));
    holds(text, value) || number(value).is_some() && numbers.any(|own| is_same(own, value))
}

impl Swaps {
    /// `None` if nothing changes. Of two that begin at one place, the longer is taken.
    pub fn edit(&self, text: &str) -> Option<String> {
        let mut found: Vec<(usize, &(String, String))> =
            self.0.iter().flat_map(|swap| places(text, &swap.0).map(move |at| (at, swap))).collect();
        found.sort_by_key(|(at, swap)| (*at, std::cmp::Reverse(swap.0.len())));
        let (mut new, mut done) = (String::new(), 0);
        for (at, (old, replacement)) in found {
            if at >= done {
                new.extend([&text[done..at], replacement]);
                done = at + old.len();
            }
        }
        (done > 0).then(|| new + &text[done..]).filter(|own| own != text)
    }

    pub fn apply(&self, text: &str) -> String {
        self.edit(text).unwrap_or_else(|| text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_values_are_swapped_and_none_twice() {
        let swaps = [("tea", "milk"), ("milk", "tea"), ("tea.txt", "é.txt"), ("12", "7")];
        let swaps = Swaps(swaps.map(|(old, new)| (old.into(), new.into())).into());
        assert_eq!(
            swaps.apply("tea, milk, teas in a/tea.txt: 12. 12.5 2026-12-01 B12"),
            "milk, tea, teas in a/é.txt: 7. 12.5 2026-12-01 B12"
        );
        assert_eq!(swaps.edit("nothing"), None);
        assert!(shows("[8.44999999999999999982]", "8.45") && !shows("18.45", "8.45"));
    }
}
