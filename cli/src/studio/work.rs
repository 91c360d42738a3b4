//! `studio.json`: what the studio needs to go on where it was closed.

use super::folders::{WORK_FILE as FILE, unused};
use super::state::{Authored, Studio, Take};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::{file_name, to_text};
use deskcap_exporters::{Options, Rehearsal, Withholding};
use deskcap_readers::capture_folder::CaptureFolder;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;

/// Not the folder itself, which an export locks.
const LOCK_FILE: &str = ".studio.lock";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Work {
    format_version: u32,
    desktop_entry: String,
    opened: Option<String>,
    capture: String,
    is_in_container: bool,
    seed_checkpoint: Option<String>,
    end_checkpoint: Option<String>,
    sign_in: Option<(String, String)>,
    tasks: Vec<Authored>,
    current: usize,
}

pub fn name_of(place: &Path) -> String {
    file_name(&to_text(place)).to_owned()
}

/// Two studios in one folder would each write over the other's list of tasks.
fn lock(studio: &mut Studio) -> Result<()> {
    let folder = &studio.settings.folder;
    if studio.lock.is_none() {
        let open = File::create(folder.join(LOCK_FILE))
            .map_err(|error| Error::io(format!("open {}", to_text(folder)), error))?;
        let taken = |_| {
            Error::new(
                Code::OutputNotEmpty,
                format!("another studio has {} open", to_text(folder)),
                "End that one first.",
            )
        };
        open.try_lock().map_err(taken)?;
        studio.lock = Some(open);
    }
    Ok(())
}

pub fn keep(studio: &mut Studio) -> Result<()> {
    lock(studio)?;
    let Take { capture, is_in_container, options, tasks, current, .. } = &studio.take;
    let work = Work {
        format_version: FORMAT_VERSION,
        desktop_entry: studio.settings.spec.source.name().into(),
        opened: studio.read(|view| view.opened.clone()),
        capture: name_of(capture),
        is_in_container: *is_in_container,
        seed_checkpoint: options.seed_checkpoint.clone(),
        end_checkpoint: options.end_checkpoint.clone(),
        sign_in: options.withholding.window.clone(),
        tasks: tasks.clone(),
        current: *current,
    };
    deskcap_computer::write_json(&studio.settings.folder.join(FILE), &work)
}

/// Before a new seed takes its place, the file gets a name of its own.
pub fn set_aside(studio: &mut Studio) -> Result<()> {
    lock(studio)?;
    let folder = &studio.settings.folder;
    let file = folder.join(FILE);
    let rename = || std::fs::rename(&file, unused(folder, "earlier-studio.json"));
    file.exists()
        .then(rename)
        .transpose()
        .map(drop)
        .map_err(|error| Error::io(format!("rename {}", to_text(&file)), error))
}

/// Takes up the work in the studio's folder, and says whether there is any.
pub fn reopen(studio: &mut Studio) -> Result<bool> {
    let (folder, file) = (studio.settings.folder.clone(), studio.settings.folder.join(FILE));
    if !file.exists() {
        return Ok(false);
    }
    lock(studio)?;
    let bytes = std::fs::read(&file).map_err(|error| Error::io(format!("read {}", to_text(&file)), error))?;
    deskcap_core::format_version::check_json(FILE, &bytes, FORMAT_VERSION)?;
    let refusal = |why: String| {
        Error::new(Code::OutputPath, format!("{} {why}", to_text(&file)), "Give --output another folder.")
    };
    let work: Work = serde_json::from_slice(&bytes).map_err(|error| refusal(format!("cannot be read: {error}")))?;
    if work.desktop_entry != studio.settings.spec.source.name() {
        return Err(refusal(format!("is of the application {}", work.desktop_entry)));
    }
    let Work { opened, capture, is_in_container, seed_checkpoint, end_checkpoint, sign_in, tasks, current, .. } = work;
    let names =
        tasks.iter().flat_map(|task| task.file.iter().chain(task.attempts.iter().map(|own| &own.0))).chain([&capture]);
    if current >= tasks.len() || names.into_iter().any(|name| name.contains('/') || name.starts_with('.')) {
        return Err(refusal("names work that is not in its folder".into()));
    }
    let withholding = Withholding { window: sign_in, ..Withholding::default() };
    let options = Options { seed_checkpoint, end_checkpoint, withholding, synthetic_seed: true, ..Options::default() };
    let capture = folder.join(capture);
    let Rehearsal { seed, contents, recording, .. } = Rehearsal::of(&CaptureFolder::open(&capture)?, &options)?;
    let seed = seed.files.into_iter().map(|file| file.path).zip(contents).collect::<Vec<_>>().into();
    // Its further demonstrations must have the first one's screen.
    if let Some(shown) = recording.map(|own| own.demonstration) {
        (studio.settings.spec.display.width, studio.settings.spec.display.height) = (shown.width, shown.height);
        studio.show(|view| (view.width, view.height) = (shown.width, shown.height));
    }
    studio.take = Take { seed, capture, is_in_container, options, tasks, current, ..Take::default() };
    studio.show(|view| view.opened = opened);
    Ok(true)
}
