//! The sum of a journal's entries, and the record that it makes. That is the way to a record, whether or not the
//! capture died.

use super::findings;
use super::journal::{Beginning, Ended, Entry};
use crate::prober::{Described, Probed};
use crate::sampler::Observed;
use crate::store::Folder;
use deskcap_core::capture::{self as record, Capture, Checkpoint, JOURNAL_FILE, Limitation, Session};
use deskcap_core::error::{Code, Error, Result};
use deskcap_readers::capture_folder::refuse_newer;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

pub struct Ledger {
    pub beginning: Beginning,
    pub checkpoints: Vec<Checkpoint>,
    mount_points: BTreeSet<String>,
    pub observed: Observed,
    pub failures: Vec<Limitation>,
    pub described: Option<Described>,
    pub ended: Option<Ended>,
}

impl Ledger {
    fn new(beginning: Beginning) -> Self {
        let (checkpoints, mount_points, observed, failures, described, ended) = Default::default();
        Self { beginning, checkpoints, mount_points, observed, failures, described, ended }
    }

    pub fn replay(folder: &Folder) -> Result<Self> {
        let path = folder.path.join(JOURNAL_FILE);
        let (mut journal, mut line, mut ledger) = (BufReader::new(&folder.journal), Vec::new(), None::<Self>);
        let unreadable = |error| Error::io(format_args!("read {}", path.display()), error);
        for number in 1.. {
            line.clear();
            journal.read_until(b'\n', &mut line).map_err(unreadable)?;
            // A crash cuts the last line short. A power cut can also leave a hole of zeros in it.
            if !line.ends_with(b"\n") || line.contains(&0) && journal.fill_buf().map_err(unreadable)?.is_empty() {
                break;
            }
            let damaged = |error: serde_json::Error| {
                let next_step = "Restore the file. Or keep a copy of the folder, cut the file before that line, and run this again.";
                Error::new(
                    Code::NotACapture,
                    format!("line {number} of {} is damaged: {error}", path.display()),
                    next_step,
                )
            };
            match &mut ledger {
                Some(ledger) => serde_json::from_slice::<Vec<Entry>>(&line)
                    .map_err(damaged)?
                    .into_iter()
                    .for_each(|entry| ledger.enter(entry)),
                None => {
                    refuse_newer(&line)?;
                    ledger = Some(Self::new(serde_json::from_slice(&line).map_err(damaged)?));
                }
            }
        }
        ledger.filter(|ledger| !ledger.checkpoints.is_empty()).ok_or_else(|| {
            let message =
                format!("the capture in {} died before its baseline, and had launched nothing", folder.path.display());
            Error::new(Code::NotACapture, message, "Remove the folder, and capture again.")
        })
    }

    fn enter(&mut self, entry: Entry) {
        match entry {
            Entry::Seen(news) => news.add_to(&mut self.observed),
            Entry::Taken(taken) => {
                self.mount_points.extend(taken.mount_points);
                self.checkpoints.push(taken.checkpoint);
            }
            Entry::Failed(failures) => self.failures = failures,
            Entry::Described(described) => self.described = Some(*described),
            Entry::Ended(ended) => self.ended = Some(ended),
        }
    }

    pub fn into_capture(self, Probed { application, mut limitations }: Probed, ended: Ended) -> Capture {
        let Self { beginning: Beginning { started_at_ms, host, mut state, also, services, .. }, observed, .. } = self;
        state.checkpoints = self.checkpoints;
        state.unretained_open_directories = findings::unretained_open_directories(&observed.held.open, &state);
        limitations.extend(findings::session_limitations(&observed, &ended));
        limitations.extend(findings::state_limitations(&state, &self.mount_points));
        limitations.extend(self.failures);
        let own_windows = observed.windows.iter().filter(|window| window.belongs_to_application);
        let session = Session {
            started_at_ms,
            duration_ms: ended.duration_ms,
            end_reason: ended.reason,
            exit_status: ended.exit_status,
            first_window_ms: own_windows.map(|window| window.first_seen_ms).min(),
            window_match: findings::window_match(&observed.windows, &application, !also.is_empty()),
            processes: observed.processes,
            windows: observed.windows,
            open_files: observed.held.open.into_iter().collect(),
            stderr: observed.stderr,
            cleanup_verified: ended.cleanup_fault.is_none(),
            recovered: false,
        };
        Capture {
            format_version: record::FORMAT_VERSION,
            operation: record::OPERATION.to_owned(),
            predicate_type: record::PREDICATE_TYPE.to_owned(),
            host,
            application,
            also,
            services,
            other_programs: Vec::new(),
            session,
            state,
            limitations,
        }
    }
}
