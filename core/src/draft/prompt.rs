//! The prompt as evidence of what was meant. It is never a filter: what it does not explain may still be the edit.

use super::looks::{Name, is_integer};
use crate::text::{collapse_whitespace, contains_whole, words};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const FILLER: &str = "a an and the to of in on at it its is as for from with my set save change turn make file new else leave by or that this";
const PLACING: &str = "end last first top bottom beginning after before above below between following preceding position second third fourth fifth append prepend order front behind";
const SHAPING: &str = "move drag resize width wide wider height high tall taller align centre center centred centered rotate scale position larger smaller bigger left right flip";

pub struct Prompt {
    /// Lowercase, with whitespace collapsed and quotes straight.
    text: String,
    /// The words outside quotes, which are the instruction rather than its content.
    words: Vec<String>,
    pub quoted: Vec<String>,
    pub numbers: Vec<String>,
    /// Days since 1970 of each date that it gives.
    days: Vec<i64>,
}

/// Word processors curl the quotes that are typed into them.
fn folded(text: &str) -> String {
    collapse_whitespace(&text.to_lowercase()).replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

fn number_tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text
        .split(|c: char| !c.is_alphanumeric() && !".,:/_-".contains(c))
        .map(|token| token.trim_matches(['.', ',', ':', '-']));
    // A comma parts two numbers, unless three digits follow it.
    let parts = tokens.flat_map(|token| {
        let is_grouped =
            token.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|digits| digits.len() == 3));
        token.split(move |c| c == ',' && !is_grouped)
    });
    parts.filter(|token| token.starts_with(|c: char| c.is_ascii_digit()) && !token.contains('/'))
}

/// The size of the number that `text` is, with any unit, GVariant type or thousands mark set aside.
fn magnitude(text: &str) -> Option<f64> {
    let typed = text.split_once(' ').filter(|(kind, _)| kind.contains("int")).map_or(text, |(_, number)| number);
    let digits = typed.trim_end_matches(|c: char| c.is_alphabetic() || c == '%').replace(',', "");
    digits.parse::<f64>().ok().filter(|_| typed.len() - digits.len() <= 3).map(f64::abs)
}

fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 12) } else { (year, month) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day - 719_469
}

fn dates(words: &[String]) -> Vec<i64> {
    let parts: Vec<&String> =
        words.iter().filter(|word| !matches!(word.as_str(), "st" | "nd" | "rd" | "th" | "of")).collect();
    let number =
        |word: &str, range: std::ops::RangeInclusive<i64>| word.parse().ok().filter(|number| range.contains(number));
    let month = |word: &str| {
        (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(number, _)| number)
    };
    let date = |[year, own_month, day]: [&&String; 3]| {
        Some(days_since_1970(
            number(year, 1900..=2200)?,
            month(own_month).or(number(own_month, 1..=12))?,
            number(day, 1..=31)?,
        ))
    };
    parts
        .windows(3)
        .flat_map(|p| [[&p[0], &p[1], &p[2]], [&p[2], &p[1], &p[0]], [&p[2], &p[0], &p[1]]])
        .filter_map(date)
        .collect()
}

impl Prompt {
    pub fn new(text: &str) -> Self {
        let (instruction, quoted) = super::quotes::split(text);
        let (text, outside) = (folded(text), folded(&instruction));
        Self {
            quoted: quoted.into_iter().map(folded).filter(|piece| !piece.is_empty()).collect(),
            numbers: number_tokens(&outside).map(str::to_owned).collect(),
            days: dates(&words(&text)),
            words: words(&outside),
            text,
        }
    }

    pub fn is_given(&self) -> bool {
        !self.text.is_empty()
    }

    fn speaks_of(&self, vocabulary: &str) -> bool {
        vocabulary.split(' ').any(|known| self.words.iter().any(|word| word == known))
    }

    pub fn cares_about_order(&self) -> bool {
        self.names_a_place() || self.asks_for_sorting() || self.speaks_of("move swap raise lower")
    }

    /// How many things it asks for, not counting saving and leaving the rest alone.
    pub fn requests(&self) -> usize {
        let is_closing = |verb: &str| {
            ["save", "apply", "close", "leave", "keep", "write", "confirm", "quit", "press"].contains(&verb)
        };
        1 + self.words.windows(2).filter(|pair| pair[0] == "and" && !is_closing(&pair[1])).count()
    }

    /// The texts and longer words in it that could tell one file from another.
    pub fn telling_parts(&self) -> impl Iterator<Item = &String> {
        self.quoted.iter().chain(self.words.iter().filter(|word| word.len() >= 4))
    }

    /// Whether it says where among its siblings something goes.
    pub fn names_a_place(&self) -> bool {
        self.speaks_of(PLACING) || self.text.contains("at the start")
    }

    pub fn asks_for_sorting(&self) -> bool {
        self.speaks_of("sort sorted reorder reverse alphabetical alphabetically")
    }

    pub fn speaks_of_many(&self) -> bool {
        self.speaks_of("all every each both")
    }

    /// Whether it says that the other settings are to stay as they are.
    pub fn keeps_other_settings(&self) -> bool {
        ["other preference", "other setting", "other option"].iter().any(|phrase| self.text.contains(phrase))
    }

    pub fn cares_about_geometry(&self) -> bool {
        self.speaks_of(SHAPING)
    }

    pub fn gives_a_date(&self) -> bool {
        !self.days.is_empty()
            || self
                .speaks_of("today tomorrow yesterday date due am pm noon midnight day days week weeks monday tuesday wednesday thursday friday saturday sunday")
            || self.speaks_of(&MONTHS.join(" "))
    }

    /// Whether `value` is one of its dates, written out or as a count of days or seconds from a common epoch.
    pub fn gives_date(&self, value: &str) -> bool {
        // From 1970, from the spreadsheets' 1899, from the year 1, and the Julian day.
        const EPOCHS: [i64; 4] = [0, 25_569, 719_163, 2_440_588];
        let compact =
            value.get(..8).filter(|digits| is_integer(digits)).map(|d| format!("{} {} {}", &d[..4], &d[4..6], &d[6..]));
        let written = || dates(&words(compact.as_deref().unwrap_or(value)));
        let number = value.parse::<f64>().unwrap_or(f64::NAN);
        self.days.iter().any(|&day| {
            EPOCHS.iter().any(|epoch| number.floor() == (day + epoch) as f64)
                || [86_400.0, 86_400e3]
                    .iter()
                    .any(|scale| (number / scale - day as f64 - 0.5).abs() <= 1.0 && number % 60.0 == 0.0)
                || value.len() < 40 && written().contains(&day)
        })
    }

    /// Whether the prompt gives all of `value`, or `value` holds something that the prompt quotes.
    pub fn gives(&self, value: &str) -> bool {
        let value = folded(value);
        let core = value.trim_matches(|c: char| !c.is_alphanumeric());
        if let Some(size) = magnitude(&value) {
            let same = |token: &str| magnitude(token).is_some_and(|own| (own - size).abs() <= 1e-9 * size);
            return number_tokens(&self.text).any(same) || self.gives_date(&value);
        }
        core.len() >= 2
            && !FILLER.split(' ').any(|word| word == core)
            && contains_whole(&self.text, core, char::is_alphanumeric)
            || self
                .quoted
                .iter()
                .any(|quoted| quoted.len() >= 3 && contains_whole(&value, quoted, char::is_alphanumeric))
            || self.gives_date(&value)
    }

    /// The words of `after` that are neither in `before` nor in the prompt.
    pub fn unexplained_words(&self, before: &str, after: &str) -> Vec<String> {
        let (known, own): (std::collections::HashSet<String>, _) =
            (words(before).into_iter().collect(), words(&self.text));
        words(after).into_iter().filter(|word| !known.contains(word) && !own.contains(word)).collect()
    }

    /// Whether the prompt accounts for the change: it gives the new value, or every word that came or went.
    pub fn explains(&self, before: &str, after: &str) -> bool {
        let is_text = before.contains(' ') || after.contains(' ');
        let (came, went) = (self.unexplained_words(before, after), self.unexplained_words(after, before));
        self.gives(after)
            || self.is_given() && is_text && came.is_empty() && went.is_empty() && magnitude(after).is_none()
    }

    /// How many words of `name` the instruction uses.
    pub fn overlap(&self, name: &Name) -> usize {
        let stem =
            |word: &str| word.trim_end_matches("ing").trim_end_matches("ed").trim_end_matches(['s', 'e']).to_owned();
        let telling = name.0.iter().filter(|word| word.len() >= 3 && !FILLER.split(' ').any(|filler| filler == *word));
        telling
            .filter(|word| {
                self.words.iter().any(|own| {
                    stem(own) == stem(word) || own.len() >= 4 && word.len() >= own.len() + 3 && word.contains(own)
                })
            })
            .count()
    }

    /// Whether it picks a record by this id, as in "P-15979", "id 7" or "#7".
    pub fn names_id(&self, id: &str) -> bool {
        let id = folded(id);
        let stands = |phrase: &str| contains_whole(&self.text, phrase, char::is_alphanumeric);
        id.len() >= 3 && !is_integer(&id) && id.contains(|c: char| c.is_ascii_digit()) && stands(&id)
            || ["id ", "id=", "id is ", "id to ", "number ", "no. ", "#"]
                .iter()
                .any(|lead| ["", "\"", "'", "`"].iter().any(|mark| stands(&format!("{lead}{mark}{id}"))))
    }

    /// Whether it has this very name, punctuation and all.
    pub fn spells(&self, name: &str) -> bool {
        contains_whole(&self.text, &folded(name), char::is_alphanumeric)
    }

    /// Whether it names a file, by its name or by the words of its stem.
    pub fn names_file(&self, path: &str) -> bool {
        let name = crate::paths::file_name(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        self.gives(stem) || self.gives(&stem.replace(['_', '-'], " "))
    }

    /// Its quoted texts and numbers that stand in none of `texts`.
    pub fn values_missing_from(&self, texts: &[String]) -> Vec<&str> {
        let texts: Vec<String> = texts.iter().map(|text| folded(text)).collect();
        let date_is_there = texts.iter().any(|text| self.gives_date(text));
        let is_there = |value: &str| {
            let size = magnitude(value);
            let is_in_date = date_is_there
                && size.is_none_or(|size| size.fract() == 0.0 && (size <= 31.0 || (1900.0..2200.0).contains(&size)));
            is_in_date && !self.quoted.iter().any(|quoted| quoted == value)
                || texts.iter().any(|text| {
                    let same = size.zip(magnitude(text)).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a);
                    same || contains_whole(text, value.trim_matches(|c: char| !c.is_alphanumeric()), |c| {
                        c.is_alphanumeric() && size.is_some()
                    })
                })
        };
        self.quoted.iter().chain(&self.numbers).map(String::as_str).filter(|value| !is_there(value)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_recognised_however_it_is_saved() {
        let prompt = Prompt::new("Add 54.30 on 11 December 2026, with the memo \"Weekly shop\" and a width of 4.");
        for saved in ["-54.3", "739961", "46367", "2026-12-11", "20261211T000000", "#Weekly shop#", "uint32 4"] {
            assert!(prompt.gives(saved), "{saved}");
        }
        for other in ["54.03", "739962", "2026-11-12", "40", "the"] {
            assert!(!prompt.gives(other), "{other}");
        }
    }
}
