//! The checkpoints in order, each with its picture and the steps that led to it.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::capture::{Capture, ChangeKind, Checkpoint};
use deskcap_core::demonstration::Step;
use deskcap_core::error::Result;
use deskcap_core::files::Files;
use deskcap_core::text::{counted, printable};
use deskcap_exporters::Options;
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::files::Folder;
use serde::Serialize;
use std::path::Path;
use std::time::{Duration, SystemTime};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The last moment of the year 9999, past which no date can be written.
const LATEST_MS: u64 = 253_402_300_799_000;

#[derive(Serialize)]
pub struct Moment {
    name: String,
    time: String,
    /// `seed` or `end`, where that is not its name.
    part: Option<&'static str>,
    summary: String,
    /// A PNG in base64.
    picture: Option<String>,
    is_withheld: bool,
    first_step: usize,
    steps: Vec<String>,
}

pub fn start(record: &Capture) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(record.session.started_at_ms.min(LATEST_MS))
}

pub fn clock(ms: u64) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

pub fn of(capture: &CaptureFolder, folder: &Path, options: &Options) -> Result<Vec<Moment>> {
    let (record, files) = (&capture.record, Folder::open(folder)?);
    let (seed, end) = record.span(options.seed_checkpoint.as_deref(), options.end_checkpoint.as_deref())?;
    let window = options.withholding.window.as_ref();
    let withheld = window.map(|(from, to)| Ok(record.checkpoint(from)? + 1..record.checkpoint(to)? + 1));
    let withheld = withheld.unwrap_or(Result::<_>::Ok(0..0))?;
    let shown = capture.recording()?.map(|own| own.demonstration).unwrap_or_default();
    let mut done = 0;
    let moment = |(at, checkpoint): (usize, &Checkpoint)| {
        let first = done;
        done = shown.steps_before(&checkpoint.name).max(done);
        let is_withheld = withheld.contains(&at);
        let marked = shown.marks.iter().find(|mark| mark.name == checkpoint.name).and_then(|mark| mark.screen.clone());
        let file = marked.unwrap_or_else(|| deskcap_actors::screenshot::file(at));
        let png = files.bytes(&file).ok().flatten().filter(|png| png.starts_with(PNG_SIGNATURE) && !is_withheld);
        let parts = [("seed", seed, &options.seed_checkpoint), ("end", end, &options.end_checkpoint)];
        let part = parts.into_iter().find(|(_, place, named)| *place == at && named.is_some()).map(|(part, ..)| part);
        let steps = shown.steps[first..done].iter().filter(|_| !is_withheld);
        Moment {
            name: printable(&checkpoint.name),
            time: clock(checkpoint.at_ms),
            part: part.filter(|part| *part != checkpoint.name),
            summary: if at == 0 { "Before the launch".into() } else { summary(checkpoint) },
            picture: png.map(|png| BASE64_STANDARD.encode(png)),
            is_withheld,
            first_step: first + 1,
            steps: steps.map(Step::words).collect(),
        }
    };
    Ok(record.state.checkpoints.iter().enumerate().map(moment).collect())
}

fn summary(checkpoint: &Checkpoint) -> String {
    let kinds = [
        (&[ChangeKind::Created][..], "created"),
        (&[ChangeKind::Modified, ChangeKind::TypeChanged], "modified"),
        (&[ChangeKind::Deleted], "deleted"),
    ];
    let parts = kinds.into_iter().filter_map(|(kinds, word)| {
        let count = checkpoint.changes.iter().filter(|change| kinds.contains(&change.kind)).count();
        (count > 0).then(|| format!("{} {word}", counted(count, "path")))
    });
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty()).unwrap_or("Nothing changed".into())
}
