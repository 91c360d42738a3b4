//! Whether an answer says what was expected, however it is spelled.

use crate::task::kinds::AnswerIs;
use crate::value::Value;
use regex_lite::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const LEAD_INS: [&str; 6] = ["the answer is", "final answer:", "answer:", "it is", "it's", "they are"];
/// What is put around an answer without being part of it.
const WRAPPING: &str = "\"'`*_.!:“”‘’«»()[]•";
const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                     sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(&str, f64); 3] = [("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];
/// A word that takes back the number beside it, or offers another.
const HEDGES: [&str; 8] = ["or", "not", "either", "between", "than", "least", "most", "maybe"];

static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"-?[$€£¥]?(?:\d{1,3}(?:[ ']\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)(?:e[+-]?\d+)?(?: ?%)?").ok()
});

fn plain(text: &str) -> String {
    let folded = text.nfkc().collect::<String>().to_lowercase().replace('−', "-").replace('’', "'");
    let rest = folded.trim();
    LEAD_INS.iter().find_map(|lead| rest.strip_prefix(lead)?.strip_prefix([' ', ':'])).unwrap_or(rest).to_owned()
}

fn bare(text: &str) -> String {
    let inner = text.trim_matches(|c: char| c.is_whitespace() || WRAPPING.contains(c));
    inner.strip_prefix("- ").unwrap_or(inner).split_whitespace().collect()
}

/// What a number in digits can mean. `1,234` is over a thousand in one country, and just over one in another.
fn readings(spelled: &str) -> Vec<f64> {
    let digits: String = spelled.chars().filter(|c| !" '$€£¥%".contains(*c)).collect();
    let read = |(point, group): (char, char)| {
        let (whole, fraction) = digits.split_once(point).unwrap_or((&digits, ""));
        let is_grouped = whole.split(group).skip(1).all(|part| part.len() == 3)
            && !(whole.contains(group) && whole.trim_start_matches('-').starts_with('0'));
        let joined = format!("{}{}{fraction}", whole.replace(group, ""), if fraction.is_empty() { "" } else { "." });
        joined.parse::<f64>().ok().filter(|_| is_grouped)
    };
    let found: Vec<f64> = [('.', ','), (',', '.')].into_iter().filter_map(read).collect();
    let shares = found.iter().filter(|_| spelled.ends_with('%')).map(|number| number / 100.0);
    shares.chain(found.iter().copied()).collect()
}

/// Each number that is written in English words.
fn in_words(text: &str) -> Vec<f64> {
    let place = |list: &str, word: &str| list.split_whitespace().position(|own| own == word).map(|at| at as f64);
    let (mut found, mut current) = (Vec::new(), None::<(f64, f64)>);
    for word in text.split_inclusive([' ', '-', ',', ';']).chain([""]) {
        let (bare, (total, group)) = (word.trim_matches(|c: char| !c.is_alphabetic()), current.unwrap_or_default());
        let small = place(UNITS, bare).or(place(TENS, bare).map(|at| 20.0 + 10.0 * at));
        let scale = SCALES.iter().find(|own| own.0 == bare).map(|own| own.1);
        let goes_on = |small: f64| group % 100.0 == 0.0 || small < 10.0 && group % 10.0 == 0.0 && group % 100.0 >= 20.0;
        current = match (small, scale, bare) {
            (Some(small), ..) if goes_on(small) => Some((total, group + small)),
            (Some(small), ..) => {
                found.push(total + group);
                Some((0.0, small))
            }
            (_, Some(scale), _) => Some((total + group.max(1.0) * scale, 0.0)),
            (.., "hundred") => Some((total, group.max(1.0) * 100.0)),
            (.., "and") if current.is_some() => current,
            _ => {
                found.extend(current.map(|_| total + group));
                None
            }
        };
    }
    found
}

fn says_number(text: &str, wanted: f64, tolerance: f64) -> bool {
    let scale = |rest: &str| SCALES.iter().find(|own| rest.trim_start().starts_with(own.0)).map_or(1.0, |own| own.1);
    let matches = NUMBER.iter().flat_map(|pattern| pattern.find_iter(text));
    let scaled = |own: regex_lite::Match<'_>| {
        readings(own.as_str()).iter().map(|number| number * scale(&text[own.end()..])).collect()
    };
    let mut numbers: Vec<Vec<f64>> = matches.map(scaled).collect();
    if numbers.is_empty() {
        numbers = in_words(text).into_iter().map(|number| vec![number]).collect();
    }
    let is_near = |number: &f64| (number - wanted).abs() <= tolerance + wanted.abs() * 1e-12;
    let is_hedged = text.split(|c: char| !c.is_alphabetic()).any(|word| HEDGES.contains(&word));
    !is_hedged && matches!(&numbers[..], [only] if only.iter().any(is_near))
}

fn says_item(text: &str, wanted: &Value, tolerance: f64) -> bool {
    match wanted.as_str() {
        Some(wanted) => bare(text) == bare(&plain(wanted)),
        None => wanted.to_string().parse().is_ok_and(|number| says_number(text, number, tolerance)),
    }
}

/// An item may hold a comma or an "and" itself, so the rarer separators are tried first.
fn says_list(text: &str, wanted: &[Value], check: &AnswerIs, tolerance: f64) -> bool {
    let splittings: [&[&str]; 5] =
        [&["\n", ";"], &["\n", ";", ", and ", ", "], &["\n", ";", ", and ", ", ", " and "], &[",", " and "], &[" "]];
    splittings.iter().any(|separators| {
        let marked = separators.iter().fold(text.to_owned(), |text, separator| text.replace(separator, "\n"));
        let mut items: Vec<&str> = marked.lines().filter(|item| !bare(item).is_empty()).collect();
        items.len() == wanted.len()
            && wanted.iter().all(|value| {
                let candidates = &items[..if check.ordered { 1 } else { items.len() }];
                candidates
                    .iter()
                    .position(|item| says_item(item, value, tolerance))
                    .map(|at| items.remove(at))
                    .is_some()
            })
    })
}

pub fn says(answer: &str, check: &AnswerIs) -> bool {
    let (text, tolerance) = (plain(answer), check.tolerance.map_or(0.0, |own| own.0));
    check.alternatives.iter().chain([&check.value]).any(|wanted| match wanted.as_array() {
        Some(list) => says_list(&text, list, check, tolerance),
        None => says_item(&text, wanted, tolerance),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Amount;
    use crate::value::Number;

    fn number(text: &str) -> Value {
        Value::Number(Number::parse(text).unwrap())
    }

    #[track_caller]
    fn judge(check: AnswerIs, right: &[&str], wrong: &[&str]) {
        right.iter().for_each(|answer| assert!(says(answer, &check), "{answer:?} is right"));
        wrong.iter().for_each(|answer| assert!(!says(answer, &check), "{answer:?} is wrong"));
    }

    fn of(value: Value) -> AnswerIs {
        AnswerIs { value, alternatives: Vec::new(), tolerance: None, ordered: false }
    }

    #[test]
    fn a_number_may_be_spelled_in_any_way_but_only_once() {
        let right =
            ["1234.5", "1,234.50", "1.234,5", "1 234,5", "1'234.5", "$1,234.50.", "1.2345e3", "It is 1234.5 kg"];
        let wrong = ["", "1234", "-1234.5", "-$1,234.50", "12345", "1234.5 or 7", "7, 1234.5", "not 1234.5", "12,34.5"];
        judge(of(number("1234.5")), &right, &wrong);
        judge(of(number("142")), &["One hundred and forty-two", "１４２", "142.0"], &["forty-two", "0.142", "142 143"]);
        judge(of(number("3")), &["three", "**3**"], &["three, four", "two or three", "one two", "3 million"]);
        judge(of(number("0.25")), &["25%", ".25", "0,25"], &["25"]);
        judge(AnswerIs { tolerance: Some(Amount(0.05)), ..of(number("2.5")) }, &["2.46", "2.55"], &["2.56"]);
    }

    #[test]
    fn a_text_stands_alone_and_a_list_is_whole() {
        let city = AnswerIs { alternatives: vec!["NYC".into()], ..of("New York".into()) };
        judge(
            city,
            &[" new  york.", "\"NEW YORK\"", "The answer is: nyc"],
            &["York", "New York or Oslo", "New York, NYC"],
        );
        let list = || of(Value::array(["Oslo".into(), "Trinidad and Tobago".into(), number("1200")]));
        let right = ["oslo, trinidad and tobago, 1,200", "- 1200\n- Oslo\n- Trinidad and Tobago"];
        judge(list(), &right, &["Oslo, 1200", "Oslo, Oslo, 1200", "Oslo, Trinidad and Tobago, 1200, Rome"]);
        judge(AnswerIs { ordered: true, ..list() }, &right[..1], &right[1..]);
    }
}
