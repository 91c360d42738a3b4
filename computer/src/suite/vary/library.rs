//! The kind of a value, and others of that kind.

use crate::suite::{Dice, SlotKind};
use chrono::{Days, NaiveDate, NaiveTime};
use deskcap_core::paths::extension;
use deskcap_core::text::capitalised;

/// Each line is a group of words that can stand for each other.
const WORDS: &str = include_str!("words.txt");
const DATE_FORMATS: [&str; 9] = [
    "%Y-%m-%d",
    "%-d %B %Y",
    "%-d %b %Y",
    "%B %-d, %Y",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%-d/%-m/%Y",
    "%-m/%-d/%Y",
];
const NOUN_GROUPS: [&str; 6] = ["heading", "party", "food", "thing", "place", "topic"];
const MOST_DIGITS: usize = 12;

fn group(name: &str) -> Vec<&'static str> {
    WORDS
        .lines()
        .filter_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
        .flat_map(str::split_whitespace)
        .collect()
}

fn date(text: &str) -> Option<(NaiveDate, &'static str)> {
    let read = |format: &'static str| Some((NaiveDate::parse_from_str(text, format).ok()?, format));
    DATE_FORMATS.into_iter().filter_map(read).find(|(day, format)| day.format(format).to_string() == text)
}

fn is_amount(text: &str) -> bool {
    let is_digits =
        |part: &str| (1..=MOST_DIGITS).contains(&part.len()) && part.bytes().all(|own| own.is_ascii_digit());
    text.splitn(2, '.').all(is_digits)
}

impl SlotKind {
    /// `None` for what no library could vary, such as a formula or a cell's address.
    pub(super) fn of(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split(' ').collect();
        let is_plain = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
        let is_capital = |word: &str| is_plain(word) && word.starts_with(char::is_uppercase);
        let is_suffix = |own: &str| own.starts_with(char::is_alphabetic) && own.chars().all(char::is_alphanumeric);
        let is_prose = |own: char| own.is_alphanumeric() || " .,:;!?'’-&()".contains(own);
        Some(match words[..] {
            _ if date(text).is_some() => Self::Date,
            [one] if is_amount(one) => Self::Amount,
            [one] if NaiveTime::parse_from_str(one, "%H:%M").is_ok() => Self::Time,
            [one] if one.split_once('@').is_some_and(|(_, host)| host.contains('.')) => Self::Email,
            [one] if !one.contains('/') && extension(one).is_some_and(is_suffix) => Self::File,
            [one] if is_plain(one) && one.len() > 2 => Self::Word,
            [first, last] if is_capital(first) && is_capital(last) && group("first").contains(&first) => Self::Name,
            [_, _, ..] if text.chars().all(is_prose) && words.iter().filter(|own| is_plain(own)).count() > 1 => {
                Self::Phrase
            }
            _ => return None,
        })
    }
}

fn cased_like(model: &str, text: &str) -> String {
    match model.starts_with(char::is_uppercase) {
        true if model.len() > 1 && !model.contains(char::is_lowercase) => text.to_uppercase(),
        true => capitalised(text),
        false => text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect(),
    }
}

/// Between half of it and twice it, since a field often has a range.
fn amount(text: &str, dice: &mut Dice) -> Option<String> {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let (units, width) = (format!("{whole}{decimals}").parse::<usize>().ok()?, whole.len() + decimals.len());
    let (least, beyond) = (10_usize.checked_pow(width as u32 - 1)?, 10_usize.checked_pow(width as u32)?);
    let low = (units / 2).max(if text.starts_with('0') { 1 } else { least }).max(2);
    let mut digits = format!("{:0width$}", low + dice.below(units.saturating_mul(2).max(9).min(beyond - 1) + 1 - low));
    if !decimals.is_empty() {
        digits.insert(whole.len(), '.');
    }
    Some(digits)
}

fn phrase(text: &str, dice: &mut Dice) -> String {
    let mut word = |name: &str| dice.pick(&group(name)).map_or(String::new(), |own| own.replace('_', " "));
    let (figures, words): (Vec<&str>, Vec<&str>) = text.split(' ').partition(|own| own.starts_with(char::is_numeric));
    let goods = if text.len().is_multiple_of(2) { "food" } else { "thing" };
    let new = match words.len() {
        _ if words.iter().all(|own| own.starts_with(char::is_uppercase)) => {
            format!("{} {}", word("quality"), word("topic"))
        }
        ..=2 => format!("{} {}", word("verb"), word(goods).to_lowercase()),
        3 => format!("{} {} {}", word("verb"), word(goods).to_lowercase(), word("time")),
        _ => format!("{} the {} {}", word("verb"), word(goods).to_lowercase(), word("when")),
    };
    // Such as the time at the start of an agenda's line.
    let lead = figures.first().filter(|own| text.starts_with(**own)).map_or(String::new(), |own| format!("{own} "));
    format!("{lead}{}{}", cased_like(words.first().unwrap_or(&text), &new), if text.ends_with('.') { "." } else { "" })
}

/// Another value of the kind, spelled as `text` is. All dates move by the same whole `weeks`, so that their order and
/// their weekdays hold.
pub fn another(kind: SlotKind, text: &str, weeks: u64, dice: &mut Dice) -> Option<String> {
    let mut word = |name: &str| dice.pick(&group(name)).copied();
    Some(match kind {
        SlotKind::Name if text.contains(' ') => format!("{} {}", word("first")?, word("last")?),
        SlotKind::Name => word("first")?.into(),
        SlotKind::Date => {
            let (day, format) = date(text)?;
            day.checked_add_days(Days::new(7 * weeks))?.format(format).to_string()
        }
        SlotKind::Time => format!("{:02}:{:02}", 8 + dice.below(11), 5 * dice.below(12)),
        SlotKind::Amount => amount(Some(text).filter(|own| is_amount(own))?, dice)?,
        SlotKind::Email => format!("{}.{}@example.org", word("first")?, word("last")?).to_lowercase(),
        SlotKind::File => {
            let stem = if text.contains('-') {
                format!("{}-{}", word("quality")?, word("topic")?)
            } else {
                word("topic")?.into()
            };
            cased_like(text, &stem.to_lowercase()) + extension(text).and(text.rfind('.')).map_or("", |dot| &text[dot..])
        }
        SlotKind::Word => {
            let holds = |name: &&str| group(name).iter().any(|own| own.eq_ignore_ascii_case(text));
            cased_like(text, word(NOUN_GROUPS.into_iter().chain(["first"]).find(holds).unwrap_or("topic"))?)
        }
        SlotKind::Phrase => phrase(text, dice),
        SlotKind::Target => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use SlotKind::*;

    #[test]
    fn another_value_is_of_the_same_kind_and_spelling() {
        let values = [
            ("Lena Corvin", Name, r"^[A-Z][a-z]+ [A-Z][a-z]+$"),
            ("14 March 2027", Date, r"^4 April 2027$"),
            ("2026-12-25", Date, r"^2027-01-15$"),
            ("09:30", Time, r"^\d\d:\d\d$"),
            ("8.45", Amount, r"^[4-9]\.\d\d$"),
            ("0.12", Amount, r"^0\.\d\d$"),
            ("1", Amount, r"^[2-9]$"),
            ("a@b.org", Email, r"^[a-z.]+@example\.org$"),
            ("half-year.ODS", File, r"^[a-z]+-[a-z]+\.ODS$"),
            ("marquee", Word, r"^[a-z]+$"),
            ("buy milk", Phrase, r"^[a-z]+ [a-z]+$"),
            ("14:00 Tour of the yard", Phrase, r"^14:00 [A-Z][a-z]+ the "),
        ];
        for (text, kind, pattern) in values {
            assert_eq!(SlotKind::of(text), Some(kind), "{text}");
            for number in 0..50 {
                let new = another(kind, text, 3, &mut Dice::new(number, text)).unwrap();
                assert!(regex_lite::Regex::new(pattern).unwrap().is_match(&new), "{text} became {new}");
            }
        }
        assert_eq!(["=C2*D2", "E2:E9", "C5", "a/b.txt", ""].map(SlotKind::of), [None; 5]);
    }
}
