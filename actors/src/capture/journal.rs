//! The journal of a running capture. Its first line is the [`Beginning`], and each other a list of [`Entry`].
//!
//! A line is on the disk before the next is begun, and after the content that it names. So a crash can tear only the
//! last line, which nobody was told of. A field may be added with a default, as in the record.

use super::news::News;
use super::recorder::Taken;
use crate::prober::{Described, Probed};
use crate::retry::{Failures, Retrying};
use crate::sampler::Ending;
use crate::store::{Append, Budgets, ContentStore, Folder};
use deskcap_core::capture::{EndReason, ExitStatus, Further, Host, Limitation, Process, State};
use deskcap_core::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::Mutex;

#[derive(Clone, Serialize, Deserialize)]
pub struct Beginning {
    pub format_version: u32,
    pub started_at_ms: u64,
    pub boot_id: Option<String>,
    /// What the processes of this run carry in their environment, and no others.
    pub token: String,
    pub budgets: Budgets,
    pub package_file: Option<String>,
    pub host: Host,
    pub identified: Probed,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Further>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<deskcap_core::service::Service>,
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

/// It keeps no entry in memory, so that a long capture costs no more of that than a short one.
#[derive(Clone)]
pub struct Journal {
    folder: Arc<Folder>,
    store: Retrying<ContentStore>,
    failures: Failures,
    written: Arc<Mutex<Written>>,
}

#[derive(Default)]
struct Written {
    length: u64,
    failures: Vec<Limitation>,
}

impl Journal {
    pub fn new(folder: Arc<Folder>, store: Retrying<ContentStore>, failures: Failures) -> Self {
        Self { folder, store, failures, written: Arc::default() }
    }

    pub async fn begin(&self, beginning: &Beginning) -> Result<()> {
        self.written.lock().await.length = self.append(0, beginning).await?;
        Ok(())
    }

    /// Returns once all of `entries` are on the disk. A crash leaves all or none.
    pub async fn write(&self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut written = self.written.lock().await;
        let failures = self.failures.limitations();
        let failed = (failures != written.failures).then(|| Entry::Failed(failures.clone()));
        let entries: Vec<Entry> = entries.into_iter().chain(failed).collect();
        *written = Written { length: self.append(written.length, &entries).await?, failures };
        Ok(())
    }

    /// The journal's new length.
    async fn append(&self, offset: u64, value: &impl Serialize) -> Result<u64> {
        let mut line = serde_json::to_vec(value).map_err(|error| Error::internal(error.to_string()))?;
        line.push(b'\n');
        let end = offset + line.len() as u64;
        self.store.ask(Append(offset, Arc::new(line))).await.map(|()| end)
    }

    /// Its folder, and the failures up to now.
    pub fn close(self) -> (Arc<Folder>, Vec<Limitation>) {
        (self.folder, self.failures.limitations())
    }
}
