//! A capture runs inside its computer, whose memory ends with deskcap. This keeps a copy of it on the host.

use crate::desktop::{Desktop, LONG_TIMEOUT};
use crate::wire::Request;
use deskcap_core::capture::{CONTENT_FOLDER, JOURNAL_FILE, RECORD_FILE};
use deskcap_core::error::{Error, OrLog, Result};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_readers::output::{remove_if_there, replace};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Mirror {
    pub folder: PathBuf,
    /// The content files that are here already.
    copied: BTreeSet<String>,
    /// Locked while the capture runs, so that `recover` leaves it alone.
    journal: Option<File>,
    journal_lines: usize,
}

/// The processes that the journal names ran in the computer. With no boot named, `recover` looks for none of them here.
fn without_boot(beginning: &[u8]) -> io::Result<Vec<u8>> {
    let mut fields: serde_json::Map<String, serde_json::Value> = serde_json::from_slice(beginning)?;
    fields.insert("boot_id".into(), serde_json::Value::Null);
    Ok([serde_json::to_vec(&fields)?, b"\n".into()].concat())
}

impl Mirror {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, copied: BTreeSet::new(), journal: None, journal_lines: 0 }
    }

    /// Returns once every checkpoint so far is on the host's disk.
    pub fn update(&mut self, desktop: &Desktop) -> Result<()> {
        self.fetch(desktop, Request::CaptureSoFar(self.copied.clone()))
    }

    /// Stops the capture, and puts its record in the journal's place.
    pub fn finish(&mut self, desktop: &Desktop) -> Result<()> {
        self.fetch(desktop, Request::StopCapture(self.copied.clone()))?;
        remove_if_there(&self.folder.join(JOURNAL_FILE)).or_log("remove the journal of a finished capture");
        self.journal = None;
        Ok(())
    }

    fn fetch(&mut self, desktop: &Desktop, request: Request) -> Result<()> {
        let (names, contents) = desktop.exchange::<Vec<String>>(request, Vec::new(), LONG_TIMEOUT)?;
        // The names come from inside the computer.
        let mut files: Vec<_> =
            names.into_iter().zip(contents).filter(|own| paths::is_plain_relative(&own.0)).collect();
        // Content comes before what names it.
        files.sort_by_key(|(name, _)| [JOURNAL_FILE, RECORD_FILE].contains(&name.as_str()));
        for (name, bytes) in files {
            let path = self.folder.join(from_text(&name));
            self.keep(name, &path, &bytes).map_err(|error| Error::io(format!("write {}", to_text(&path)), error))?;
        }
        Ok(())
    }

    fn keep(&mut self, name: String, path: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.folder.join(CONTENT_FOLDER))?;
        if name == JOURNAL_FILE {
            return self.extend_journal(path, bytes);
        }
        fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| replace(path, bytes))?;
        self.copied.extend(Some(name).filter(|name| paths::is_within(name, CONTENT_FOLDER)));
        Ok(())
    }

    fn extend_journal(&mut self, path: &Path, whole: &[u8]) -> io::Result<()> {
        let mut journal = match self.journal.take() {
            Some(open) => open,
            None => File::create(path).inspect(|new| new.try_lock().or_log("lock the journal"))?,
        };
        let lines = whole.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let written = lines.skip(self.journal_lines).try_for_each(|line| {
            journal.write_all(&if self.journal_lines == 0 { without_boot(line)? } else { line.to_vec() })?;
            self.journal_lines += 1;
            Ok(())
        });
        written.and(self.journal.insert(journal).sync_data())
    }
}
