//! Finishing a capture whose process died. It can itself be killed, and run again.

use super::journal::{Beginning, Ended};
use super::ledger::Ledger;
use super::written;
use crate::prober::{AptProber, Describe, with_other_programs};
use crate::retry::Failures;
use crate::sampler::end_abandoned;
use crate::store::{Content, ContentStore, Folder};
use crate::supervisor::{Supervisor, blocking};
use crate::{Interrupt, Stage, host};
use deskcap_core::capture::{Capture, EndReason, Limitation, RECORD_FILE};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::list_some;
use deskcap_readers::capture_folder::CaptureFolder;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Writes the record of every acknowledged checkpoint in `path`, and ends the processes that the capture left.
/// The record of a finished capture is returned as it is.
pub async fn recover(path: PathBuf, interrupt: Interrupt) -> Result<Capture> {
    let (folder, ledger) = match blocking(move || open(&path)).await? {
        Found::Finished(capture) => return Ok(*capture),
        Found::Unfinished(folder, ledger) => (folder, *ledger),
    };
    let supervisor = Supervisor::start();
    let outcome = finish(&supervisor, folder, ledger, interrupt).await;
    supervisor.stop().await;
    outcome
}

enum Found {
    Finished(Box<Capture>),
    Unfinished(Folder, Box<Ledger>),
}

fn open(path: &Path) -> Result<Found> {
    match Folder::reopen(path)? {
        Some(folder) if !path.join(RECORD_FILE).exists() => {
            Ledger::replay(&folder).map(|ledger| Found::Unfinished(folder, ledger.into()))
        }
        folder => {
            let record = CaptureFolder::open(path)?.record;
            folder.map_or(Ok(()), |folder| folder.retire_journal()).map_err(|error| untidy(path, error))?;
            Ok(Found::Finished(record.into()))
        }
    }
}

fn untidy(path: &Path, error: std::io::Error) -> Error {
    Error::io(format_args!("tidy {}", path.display()), error).with_code(Code::Io)
}

async fn finish(supervisor: &Supervisor, folder: Folder, ledger: Ledger, interrupt: Interrupt) -> Result<Capture> {
    let (folder, mut ledger, ending, content, missing) = blocking(move || -> Result<_> {
        let Beginning { token, boot_id, budgets, .. } = &ledger.beginning;
        let is_same_boot = boot_id.is_some() && *boot_id == host::boot_id();
        let ending = end_abandoned(token, if is_same_boot { &ledger.observed.processes } else { &[] });
        let retained = || ledger.checkpoints.iter().flat_map(|checkpoint| &checkpoint.retained);
        let (mut content, wanted) = (Content::new(folder.content(), *budgets), retained().map(|file| &*file.sha256));
        let tidied = folder.remove_temporaries().and_then(|()| content.adopt(&wanted.collect::<HashSet<_>>()));
        tidied.map_err(|error| untidy(&folder.path, error))?;
        let missing: BTreeSet<String> =
            retained().filter(|file| !content.holds(&file.sha256)).map(|file| file.path.clone()).collect();
        Ok((folder, ledger, ending, content, missing))
    })
    .await?;

    let failures = Failures::since(Instant::now());
    let described = match ledger.described.take() {
        Some(described) => described,
        None => {
            let Beginning { identified, package_file, .. } = ledger.beginning.clone();
            let prober = failures.spawn::<AptProber>(supervisor, AptProber).await;
            prober.describe(Describe { identified, package_file, abandon: interrupt.clone() }).await
        }
    };
    interrupt.check()?;
    let store = ContentStore::new(folder.into(), content, |_, _| Stage::default());
    let store = failures.spawn::<ContentStore>(supervisor, store).await;
    let mut probed = described.retain_keys(&store).await?;

    let (last, cleanup) = (&ledger.checkpoints[ledger.checkpoints.len() - 1], ending.cleanup.clone());
    let cut_short = Ended::new(EndReason::Cancelled, last.at_ms, ending);
    let ended = match ledger.ended.take() {
        Some(ended) => Ended { cleanup_fault: cut_short.cleanup_fault, ..ended },
        None => {
            let message =
                format!("The capture died. Nothing is known of the time after the checkpoint {:?}.", last.name);
            probed.limitations.push(Limitation::new("recovered", message));
            cut_short
        }
    };
    if !missing.is_empty() {
        let message = format!("Content of these files was removed from the capture folder: {}.", list_some(missing));
        probed.limitations.push(Limitation::new("content_missing", message));
    }
    let capture = ledger.into_capture(probed, ended);
    let mut capture = blocking(move || with_other_programs(capture, interrupt)).await;
    capture.session.recovered = true;
    written(store.publish(capture).await?, cleanup)
}
