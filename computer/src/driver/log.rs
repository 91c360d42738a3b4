//! The bounded log of a computer's actions.

use super::tools::Object;
use deskcap_core::error::{Blame, Code, Error};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, VecDeque};

const KEPT_ENTRIES: usize = 256;
const KEPT_BYTES: usize = 256 << 10;
const STRING_BYTES: usize = 1 << 10;
const LIST_ITEMS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Applied,
    /// Nothing was sent.
    Refused,
    /// Some of it may have been.
    Failed,
}

impl Outcome {
    pub fn of(error: Option<&Error>) -> Self {
        match error {
            None => Self::Applied,
            // These are the input's fault too, but show only once something has been done.
            Some(Error { code: Code::LaunchFailed | Code::Diverged | Code::DamagedDemonstration, .. }) => Self::Failed,
            Some(error) if error.blame() == Blame::Input => Self::Refused,
            Some(_) => Self::Failed,
        }
    }
}

#[derive(Serialize)]
struct Entry {
    index: u64,
    action: String,
    arguments: Object,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    truncated_arguments: Vec<String>,
    started_at: String,
    ended_at: String,
    outcome: Outcome,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Default, Serialize)]
pub struct Log {
    /// Of every action, dropped or not. It is also the latest index.
    pub count: u64,
    dropped: u64,
    /// The index of the last applied action of each kind.
    last_applied: BTreeMap<String, u64>,
    /// The same for those that were not refused, and so may have been applied in part.
    #[serde(skip)]
    last_sent: BTreeMap<String, u64>,
    entries: VecDeque<Entry>,
}

/// Whether anything was cut.
fn cut(value: &mut Value) -> bool {
    match value {
        Value::String(text) if text.len() > STRING_BYTES => {
            text.truncate(text.floor_char_boundary(STRING_BYTES));
            true
        }
        Value::Array(items) => {
            let was_long = items.len() > LIST_ITEMS;
            items.truncate(LIST_ITEMS);
            items.iter_mut().map(cut).filter(|was_cut| *was_cut).count() > 0 || was_long
        }
        _ => false,
    }
}

impl Log {
    pub fn add(&mut self, action: &str, mut arguments: Object, started_at: String, outcome: Outcome) {
        self.count += 1;
        // The arguments may hold typed text.
        tracing::debug!(action, ?outcome, index = self.count, "acted");
        if outcome != Outcome::Refused {
            self.last_sent.insert(action.to_owned(), self.count);
        }
        if outcome == Outcome::Applied {
            self.last_applied.insert(action.to_owned(), self.count);
        }
        let truncated_arguments =
            arguments.iter_mut().filter_map(|(name, value)| cut(value).then(|| name.clone())).collect();
        let (index, action, ended_at) = (self.count, action.to_owned(), crate::timestamp());
        let mut entry =
            Entry { index, action, arguments, truncated_arguments, started_at, ended_at, outcome, bytes: 0 };
        entry.bytes = serde_json::to_vec(&entry).map_or(0, |json| json.len() + 1);
        self.entries.push_back(entry);
        let mut bytes: usize = self.entries.iter().map(|entry| entry.bytes).sum();
        while self.entries.len() > KEPT_ENTRIES || bytes > KEPT_BYTES {
            bytes -= self.entries.pop_front().map_or(0, |entry| entry.bytes);
            self.dropped += 1;
        }
    }

    /// The index of the last applied action among these kinds, or 0.
    pub fn last_applied(&self, kinds: &[&str]) -> u64 {
        latest(&self.last_applied, kinds)
    }

    /// The same, counting an action that failed midway.
    pub fn last_sent(&self, kinds: &[&str]) -> u64 {
        latest(&self.last_sent, kinds)
    }
}

fn latest(indexes: &BTreeMap<String, u64>, kinds: &[&str]) -> u64 {
    kinds.iter().filter_map(|kind| indexes.get(*kind)).copied().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_replay_that_stops_midway_is_not_said_to_have_sent_nothing() {
        let of = |code| Outcome::of(Some(&Error::new(code, "", "")));
        assert_eq!([Code::Diverged, Code::DamagedDemonstration].map(of), [Outcome::Failed; 2]);
        assert_eq!(of(Code::NoDemonstration), Outcome::Refused);
    }

    #[test]
    fn the_log_is_bounded_and_says_what_it_lost() {
        let add = |log: &mut Log, action, arguments: Value| {
            log.add(action, arguments.as_object().unwrap().clone(), String::new(), Outcome::Applied)
        };
        let mut log = Log::default();
        add(&mut log, "drag", json!({"path": vec![[1, 2]; 65], "button": "left"}));
        assert_eq!(log.entries[0].truncated_arguments, ["path"]);
        assert_eq!(log.entries[0].arguments["path"].as_array().unwrap().len(), 64);
        (0..300).for_each(|_| add(&mut log, "key", json!({})));
        assert_eq!((log.count, log.dropped, log.entries.len(), log.last_applied(&["drag"])), (301, 45, 256, 1));
        (0..300).for_each(|_| add(&mut log, "type", json!({"text": "日".repeat(400)})));
        assert_eq!(log.entries[0].arguments["text"], "日".repeat(341));
        assert!(log.entries.len() < 256 && serde_json::to_vec(&log.entries).unwrap().len() <= KEPT_BYTES + 1);
    }
}
