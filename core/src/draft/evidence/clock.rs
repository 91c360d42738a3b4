//! The day of the demonstration. A time of that day may be the application's own, and any other was put there.

use super::calendar::days_meant_by;
use super::looks::moments_in;
use super::state::State;
use crate::files::Files;
use crate::paths;
use std::collections::BTreeSet;

const SEARCHED_FILES: usize = 200;
const SEARCHED_BYTES: usize = 1 << 20;
const SEARCHED_LINES: usize = 400;

#[derive(Default)]
pub struct Clock {
    days: BTreeSet<i64>,
    /// Whether the capture recorded it. Otherwise it is gathered from times that may be others'.
    pub is_certain: bool,
}

impl Clock {
    /// From milliseconds since 1970. The time zone is not known.
    pub fn between(start_ms: u64, end_ms: u64) -> Self {
        const DAY_MS: i64 = 86_400_000;
        let days = (start_ms as i64 - DAY_MS / 2) / DAY_MS..=(end_ms as i64 + DAY_MS / 2) / DAY_MS;
        Self { days: days.take(400).collect(), is_certain: true }
    }

    /// From the times that appeared in hidden files, where only applications write.
    pub fn gathered(seed: &State<'_>, end: &State<'_>) -> Self {
        let text = |state: &State<'_>, path: &str| {
            let bytes = state.bytes(path).ok().flatten().filter(|bytes| bytes.len() <= SEARCHED_BYTES);
            bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
        };
        let hidden = end.paths.iter().filter(|path| paths::is_hidden(path));
        let changed = hidden.map(|path| (text(seed, path), text(end, path))).filter(|(old, new)| old != new);
        let mut days = BTreeSet::new();
        for (old, new) in changed.take(SEARCHED_FILES) {
            let known: foldhash::HashSet<&str> = old.lines().collect();
            let lines = new.lines().filter(|line| line.len() < 2_000 && !known.contains(line)).take(SEARCHED_LINES);
            days.extend(lines.flat_map(moments_in).filter(|moment| !old.contains(moment)).flat_map(days_meant_by));
        }
        Self { days, is_certain: false }
    }

    pub fn is_day_of(&self, value: &str) -> bool {
        days_meant_by(value).iter().any(|day| self.days.contains(day))
    }
}
