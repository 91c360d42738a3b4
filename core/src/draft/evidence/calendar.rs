//! Dates, as counts of days since 1970.

use super::looks::{epoch_seconds, is_integer};
use crate::text::words;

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

fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 12) } else { (year, month) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day - 719_469
}

/// Every way in which three words in a row can be a date.
pub fn dates(words: &[String]) -> Vec<i64> {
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

/// The days that a saved value may stand for: written out, or counted in days or seconds from a common epoch.
pub fn days_meant_by(value: &str) -> Vec<i64> {
    // From 1970, from the spreadsheets' 1899, from the year 1, and the Julian day.
    const EPOCHS: [i64; 4] = [0, 25_569, 719_163, 2_440_588];
    const DAY: f64 = 86_400.0;
    let value = value.trim();
    if value.len() >= 48 || !value.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let compact =
        value.get(..8).filter(|digits| is_integer(digits)).map(|d| format!("{} {} {}", &d[..4], &d[4..6], &d[6..]));
    // C's form has the time of day between the day and the year.
    let without_time: Vec<&str> =
        value.split_whitespace().filter(|word| word.find(':').is_none_or(|at| at > 2)).collect();
    let mut days = dates(&words(&compact.unwrap_or_else(|| without_time.join(" "))));
    match (epoch_seconds(value), value.parse::<f64>()) {
        // The time zone is not known.
        (Some(seconds), _) => days.extend([-0.5, 0.5].map(|zone| (seconds / DAY + zone).floor() as i64)),
        (_, Ok(number)) if number.abs() < 1e7 => days.extend(EPOCHS.map(|epoch| number.floor() as i64 - epoch)),
        _ => {}
    }
    days
}

/// The first word of a line such as `Created Friday 2 January 2026`.
pub fn before_day(line: &str) -> Option<&str> {
    let (first, rest) = line.split_once(' ')?;
    let is_stamp = matches!(first.trim_end_matches(':'), "Created" | "Modified" | "Updated" | "Saved" | "Generated");
    (is_stamp && rest.split(' ').count() <= 4 && !days_meant_by(rest).is_empty()).then(|| &line[..=first.len()])
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_day_is_known_in_every_spelling() {
        for value in
            ["2026-12-25", "20261225T114637Z", "Fri Dec 25 11:38:40 2026", "25.12.2026", "1798198721000", "739975"]
        {
            assert!(super::days_meant_by(value).contains(&20_812), "{value}");
        }
    }
}
