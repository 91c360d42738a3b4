//! Dates and times as a spreadsheet counts them: in days since the end of 1899.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

/// What to add to a day of the 1904 system.
pub const FROM_1904: f64 = 1_462.0;
const DAY: f64 = 86_400.0;

fn epoch() -> Option<NaiveDateTime> {
    Some(NaiveDate::from_ymd_opt(1899, 12, 30)?.into())
}

/// The day as in ISO 8601, with its time if it has one.
pub fn spelled(serial: f64) -> Option<String> {
    let moment = epoch()?.checked_add_signed(TimeDelta::try_seconds((serial * DAY).round() as i64)?)?;
    let (day, time) = (moment.date(), moment.time());
    Some(if time == NaiveTime::MIN { day.to_string() } else { format!("{day}T{time}") })
}

pub fn serial(text: &str) -> Option<f64> {
    let text = text.trim_end_matches('Z');
    let moment = text.parse::<NaiveDateTime>().or_else(|_| text.parse::<NaiveDate>().map(Into::into)).ok()?;
    Some((moment - epoch()?).num_milliseconds() as f64 / 1000.0 / DAY)
}

/// The days of a duration such as `PT12H30M00S`.
pub fn duration(text: &str) -> Option<f64> {
    let (sign, rest) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let units = rest.strip_prefix('P')?.replace('T', "");
    let seconds = units.split_inclusive(char::is_alphabetic).map(|piece| {
        let (count, unit) = piece.split_at_checked(piece.len() - 1)?;
        let (_, size) = [("D", DAY), ("H", 3_600.0), ("M", 60.0), ("S", 1.0)].into_iter().find(|own| own.0 == unit)?;
        Some(count.parse::<f64>().ok()? * size)
    });
    Some(sign * seconds.sum::<Option<f64>>()? / DAY)
}
