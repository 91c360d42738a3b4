//! The journal of a running capture. Its first line is the [`Beginning`], and each other a list of [`Entry`].
//!
//! A line is on the disk before the next is begun, and after the content that it names. So a crash can tear only the
//! last line, which nobody was told of. A field may be added with a default, as in the record.

use super::ledger::Ledger;
use super::recorder::Taken;
use crate::prober::{Described, Probed};
use crate::retry::{Failures, Retrying};
use crate::sampler::{Ending, Observed};
use crate::store::{Append, Budgets, ContentStore};
use deskcap_core::capture::{EndReason, ExitStatus, Host, Limitation, Process, State, Window};
use deskcap_core::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::Mutex;

#[derive(Clone, Serialize, Deserialize)]
pub struct Beginning {
    pub format_version: u32,
    pub started_at_ms: u64,
    pub boot_id: Option<String>,
    pub token: String,
    pub budgets: Budgets,
    pub package_file: Option<String>,
    pub host: Host,
    pub identified: Probed,
    /// With no checkpoints.
    pub state: State,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Seen(News),
    Taken(Box<Taken>),
    /// Every failure of an actor so far.
    Failed(Vec<Limitation>),
    Described(Box<Described>),
    Ended(Ended),
}

/// What the sampler has seen since the entry before. Processes and windows come with their places in the record.
#[derive(Serialize, Deserialize)]
pub struct News {
    pub processes: Vec<(usize, Process)>,
    pub windows: Vec<(usize, Window)>,
    pub open_files: Vec<String>,
    pub stderr: Option<String>,
    pub blind_samples: usize,
    pub display_lost_ms: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ended {
    pub reason: EndReason,
    pub duration_ms: u64,
    pub exit_status: Option<ExitStatus>,
    pub left_running: Vec<Process>,
    pub cleanup_fault: Option<String>,
}

impl Ended {
    pub fn new(reason: EndReason, duration_ms: u64, Ending { exit_status, left_running, cleanup }: Ending) -> Self {
        Self { reason, duration_ms, exit_status, left_running, cleanup_fault: cleanup.err().map(|error| error.message) }
    }
}

/// Writes entries, and keeps their sum. A record is made from that sum whether or not the capture died.
#[derive(Clone)]
pub struct Journal {
    store: Retrying<ContentStore>,
    failures: Failures,
    written: Arc<Mutex<Written>>,
}

struct Written {
    length: u64,
    ledger: Ledger,
}

impl Journal {
    pub fn new(beginning: Beginning, store: Retrying<ContentStore>, failures: Failures) -> Self {
        Self { store, failures, written: Arc::new(Mutex::new(Written { length: 0, ledger: Ledger::new(beginning) })) }
    }

    pub async fn begin(&self) -> Result<()> {
        let mut written = self.written.lock().await;
        written.length = self.append(0, &written.ledger.beginning).await?;
        Ok(())
    }

    pub async fn news(&self, observed: &Observed) -> Entry {
        Entry::Seen(self.written.lock().await.ledger.news(observed))
    }

    /// Returns once all of `entries` are on the disk. A crash leaves all or none.
    pub async fn write(&self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut written = self.written.lock().await;
        let failed = Some(self.failures.limitations()).filter(|failed| *failed != written.ledger.failures);
        let entries: Vec<Entry> = entries.into_iter().chain(failed.map(Entry::Failed)).collect();
        written.length = self.append(written.length, &entries).await?;
        entries.into_iter().for_each(|entry| written.ledger.enter(entry));
        Ok(())
    }

    /// The journal's new length.
    async fn append(&self, offset: u64, value: &impl Serialize) -> Result<u64> {
        let mut line = serde_json::to_vec(value).map_err(|error| Error::internal(error.to_string()))?;
        line.push(b'\n');
        let end = offset + line.len() as u64;
        self.store.ask(Append(offset, Arc::new(line))).await.map(|()| end)
    }

    /// Takes the sum out of the journal, with the failures up to now.
    pub async fn close(self) -> Ledger {
        let ledger = &mut self.written.lock().await.ledger;
        ledger.enter(Entry::Failed(self.failures.limitations()));
        std::mem::replace(ledger, Ledger::new(ledger.beginning.clone()))
    }
}
