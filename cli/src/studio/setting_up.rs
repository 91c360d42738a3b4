//! The first step: a live computer, the files in its home, and the one that the application opens.

use super::protocol::Phase;
use super::state::{Home, Studio};

use deskcap_actors::capture::{Target, find};
use deskcap_computer::authoring::Author;
use deskcap_computer::wire::{Exec, Watch};
use deskcap_computer::{Call, Computer, HOME, Source, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths;

const FRAME_MS: u64 = 30;
/// A capture keeps no larger file, so a seed could not hold it.
const LARGEST_UPLOAD: usize = 64 << 20;
pub const DOCUMENTS: &str = "Documents";
const LISTED_FILES: usize = 500;

pub fn application_name(spec: &Spec) -> String {
    let id = spec.source.name();
    let found = find(&Target::DesktopEntry(id.into()), &[], "/", "/");
    found.map_or(id.to_owned(), |(application, _)| application.display_name().to_owned())
}

fn run(author: &Author, words: &[&str]) -> Result<()> {
    let ran = author.episode.desktop.exec(Exec::brief(words))?;
    if ran.exit_code == 0 { Ok(()) } else { Err(Error::new(Code::Io, ran.stderr.trim(), "Try again.")) }
}

pub async fn set_up(studio: &mut Studio, files: Home, call: Call) -> Result<()> {
    let mut spec = spec_with_file(studio);
    if let Source::Application(request) = &mut spec.source {
        request.files = if files.is_empty() { std::mem::take(&mut request.files) } else { files };
    }
    studio.computer = Some(Computer::start(spec, call).await?);
    watch(studio).await?;
    studio
        .on_computer(|author| run(author, &["mkdir", "-p", DOCUMENTS]).and_then(|()| author.episode.launch()))
        .await?;
    poll_state(studio).await
}

/// With the chosen file as the application's last argument.
pub fn spec_with_file(studio: &Studio) -> Spec {
    let mut spec = studio.settings.spec.clone();
    if let Source::Application(request) = &mut spec.source {
        request.arguments.extend(studio.read(|view| view.opened.as_ref().map(|path| paths::join(HOME, path))));
    }
    spec
}

pub async fn watch(studio: &Studio) -> Result<()> {
    let patches = studio.patches.clone();
    studio
        .on_computer(|author| {
            author.episode.desktop.watch(Watch { interval_ms: FRAME_MS, whole: false }, move |area, png| {
                let corner = [area.x, area.y].map(|side| (side as u16).to_le_bytes());
                // No page may be open.
                let _ = patches.send([corner.as_flattened(), &png].concat().into());
            })
        })
        .await
}

/// Notices files that the application saved, and that it has quit.
pub async fn poll_state(studio: &Studio) -> Result<()> {
    let is_setup = studio.read(|view| view.phase == Phase::Setup);
    let look = move |author: &mut Author| {
        Ok((is_setup.then(|| author.episode.state_paths()).transpose()?, author.episode.look_ready()?.ready))
    };
    let (files, has_window) = studio.on_computer(look).await?;
    studio.view.send_if_modified(|view| {
        let mut files = files.unwrap_or_else(|| view.files.clone());
        let opened = view.opened.clone().filter(|path| files.contains(path));
        files.sort_by_key(|path| (path.matches('/').count(), path.clone()));
        files.truncate(LISTED_FILES);
        let is_news = files != view.files || has_window != view.has_window;
        (view.files, view.opened, view.has_window) = (files, opened, has_window);
        is_news
    });
    Ok(())
}

pub async fn upload(studio: &mut Studio, path: String, bytes: Vec<u8>) -> Result<()> {
    if bytes.len() > LARGEST_UPLOAD {
        let message = format!("{path} is larger than the {} MiB that a seed keeps of one file", LARGEST_UPLOAD >> 20);
        return Err(Error::new(Code::InvalidArgument, message, "Use a smaller file."));
    }
    let file = (path.clone(), bytes);
    studio.on_computer(|author| author.episode.desktop.write(vec![file])).await?;
    let is_first = studio.read(|view| view.files.is_empty()) && !paths::is_hidden(&path);
    poll_state(studio).await?;
    if is_first { open(studio, Some(path)).await } else { Ok(()) }
}

pub async fn remove(studio: &mut Studio, path: String) -> Result<()> {
    if studio.read(|view| view.files.contains(&path)) {
        studio.on_computer(move |author| run(author, &["rm", "-f", "--", &path])).await?;
    }
    poll_state(studio).await
}

pub async fn open(studio: &mut Studio, path: Option<String>) -> Result<()> {
    studio.show(|view| view.opened = path.filter(|path| view.files.contains(path)));
    if studio.take.is_touched { Ok(()) } else { relaunch(studio).await }
}

pub async fn relaunch(studio: &mut Studio) -> Result<()> {
    let source = spec_with_file(studio).source;
    studio.take.is_touched = false;
    studio
        .on_computer(|author| {
            author.episode.spec.source = source;
            author.episode.quit().and_then(|()| author.episode.launch())
        })
        .await?;
    poll_state(studio).await
}
