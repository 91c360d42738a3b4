//! The prompt as evidence of what was meant. It counts through its values, which read alike in any language, and it is
//! never a filter: what it does not explain may still be the edit.

use super::calendar::{dates, days_meant_by};
use super::looks::{Name, is_clock_reading, is_integer};
use super::vocabulary::Vocabulary;
use crate::fold::composed;
use crate::text::{collapse_whitespace, contains_whole, words};

const FILLER: &str = "a an and the to of in on at it its is as for from with my set save change turn make file new else leave by or that this";

pub struct Prompt {
    original: String,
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
    collapse_whitespace(&composed(text).to_lowercase()).replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

/// Whether `c` would carry a word on. Chinese, Japanese and Thai put no space between words.
fn continues_word(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{e7f}' | '\u{2e80}'..='\u{d7af}')
}

fn number_tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text
        .split(|c: char| !continues_word(c) && !".,:/_-".contains(c))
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

impl Prompt {
    pub fn new(text: &str) -> Self {
        let (instruction, quoted) = super::quotes::split(text);
        let original = composed(text).into_owned();
        let (text, outside) = (folded(text), folded(&instruction));
        Self {
            quoted: quoted.into_iter().map(folded).filter(|piece| !piece.is_empty()).collect(),
            numbers: number_tokens(&outside).map(str::to_owned).collect(),
            days: dates(&words(&text)),
            words: words(&outside),
            text,
            original,
        }
    }

    pub(super) fn original(&self) -> &str {
        &self.original
    }

    pub(super) fn instruction(&self) -> &[String] {
        &self.words
    }

    pub fn is_given(&self) -> bool {
        !self.text.is_empty()
    }

    /// Whether the instruction has one of the words. That may make a check stricter, and never looser.
    pub fn speaks_of(&self, vocabulary: Vocabulary) -> bool {
        self.speaks_beyond(vocabulary, &[])
    }

    /// The same, leaving out the words that are there as the names of `fields`, as "first" is in "first name".
    pub fn speaks_beyond(&self, vocabulary: Vocabulary, fields: &[Name]) -> bool {
        let uses = |phrase: &[String]| self.words.windows(phrase.len()).filter(|own| *own == phrase).count();
        vocabulary.words().any(|known| {
            let naming = fields.iter().filter(|name| name.0.iter().any(|word| word == known));
            uses(&[known.to_owned()]) > naming.map(|name| uses(&name.0)).sum()
        })
    }

    /// The texts and longer words in it that could tell one file from another.
    pub fn telling_parts(&self) -> impl Iterator<Item = &String> {
        self.quoted.iter().chain(self.words.iter().filter(|word| word.len() >= 4))
    }

    /// Whether `value` is one of its dates, written out or as a count of days or seconds from a common epoch.
    pub fn gives_date(&self, value: &str) -> bool {
        !self.days.is_empty() && days_meant_by(value).iter().any(|day| self.days.contains(day))
    }

    /// Whether the prompt gives all of `value`, or `value` holds something that the prompt quotes.
    pub fn gives(&self, value: &str) -> bool {
        let value = folded(value);
        let core = value.trim_matches(|c: char| !c.is_alphanumeric());
        if let Some(size) = magnitude(&value) {
            let same = |token: &str| magnitude(token).is_some_and(|own| (own - size).abs() <= 1e-9 * size);
            let with_decimal_comma =
                |token: &str| same(&token.trim_matches([',', '.']).replace('.', "").replace(',', "."));
            let words = self.text.split(|c: char| !c.is_ascii_digit() && !",.".contains(c));
            return number_tokens(&self.text).any(same)
                || words.filter(|word| word.trim_matches(',').contains(',')).any(with_decimal_comma)
                || self.gives_day_of(&value);
        }
        core.len() >= 2
            && !FILLER.split(' ').any(|word| word == core)
            && contains_whole(&self.text, core, continues_word)
            || self.quoted.iter().any(|quoted| quoted.len() >= 3 && contains_whole(&value, quoted, continues_word))
            || self.gives_day_of(&value)
    }

    /// A task may be about today, and a stamp of today is still a stamp.
    fn gives_day_of(&self, value: &str) -> bool {
        self.gives_date(value) && !is_clock_reading(value)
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
        let stands = |phrase: &str| contains_whole(&self.text, phrase, continues_word);
        id.len() >= 3 && !is_integer(&id) && id.contains(|c: char| c.is_ascii_digit()) && stands(&id)
            || ["id ", "id=", "id is ", "id to ", "number ", "no. ", "#"]
                .iter()
                .any(|lead| ["", "\"", "'", "`"].iter().any(|mark| stands(&format!("{lead}{mark}{id}"))))
    }

    /// Whether it has this very name, punctuation and all.
    pub fn spells(&self, name: &str) -> bool {
        contains_whole(&self.text, &folded(name), continues_word)
    }

    /// Whether it speaks of files with this extension, other than in the name of one.
    pub fn names_type(&self, extension: &str) -> bool {
        let is_in_name = |c: char| continues_word(c) || c == '.';
        let stands = |text: &str| text.trim_matches('.') == folded(extension);
        self.text.split(|c: char| !is_in_name(c)).any(stands)
    }

    /// Whether it has this name with its very capitals, in which two names of files may differ.
    pub fn spells_exactly(&self, name: &str) -> bool {
        contains_whole(&self.original, &composed(name), continues_word)
    }

    /// Whether it names a file, by its name or by the words of its stem.
    pub fn names_file(&self, path: &str) -> bool {
        let stem = crate::paths::stem(path);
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
        assert!(Prompt::new("Trage 1.254,30 € ein.").gives("1254.3") && Prompt::new("牛乳を4本追加").gives("牛乳"));
        for other in ["54.03", "739962", "2026-11-12", "40", "the"] {
            assert!(!prompt.gives(other), "{other}");
        }
    }
}
