//! The first step: a live computer, the files in its home, and the one that the application opens.

use super::protocol::Phase;
use super::session::Session;
use deskcap_actors::capture::{Target, find};
use deskcap_computer::wire::{Exec, Watch};
use deskcap_computer::{Call, Computer, HOME, Machine, Source, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths;

const FRAME_MS: u64 = 30;
/// A capture keeps no larger file, so a seed could not hold it.
const LARGEST_UPLOAD: usize = 64 << 20;
pub const DOCUMENTS: &str = "Documents";
const LISTED_FILES: usize = 500;

pub type Home = Vec<(String, Vec<u8>)>;

pub fn application_name(spec: &Spec) -> String {
    let id = spec.source.name();
    let found = find(&Target::DesktopEntry(id.into()), &[], "/", "/");
    found.map_or(id.to_owned(), |(application, _)| application.display_name().to_owned())
}

fn run(machine: &Machine, words: &[&str]) -> Result<()> {
    let ran = machine.exec(Exec::brief(words))?;
    if ran.exit_code == 0 { Ok(()) } else { Err(Error::new(Code::Io, ran.stderr.trim(), "Try again.")) }
}

impl Session {
    pub(super) async fn set_up(&mut self, files: Home, call: Call) -> Result<()> {
        let mut spec = self.spec_with_file();
        if let Source::Application(request) = &mut spec.source {
            request.files = files;
        }
        self.computer = Some(Computer::start(spec, call).await?);
        self.watch().await?;
        self.on_computer(|machine| run(machine, &["mkdir", "-p", DOCUMENTS]).and_then(|()| machine.launch())).await?;
        self.glance().await
    }

    /// With the chosen file as the application's last argument.
    pub(super) fn spec_with_file(&self) -> Spec {
        let mut spec = self.settings.spec.clone();
        if let Source::Application(request) = &mut spec.source {
            request.arguments.extend(self.read(|view| view.opened.as_ref().map(|path| paths::join(HOME, path))));
        }
        spec
    }

    pub(super) async fn watch(&self) -> Result<()> {
        let patches = self.patches.clone();
        self.on_computer(|machine| {
            machine.watch(Watch { interval_ms: FRAME_MS, whole: false }, move |area, png| {
                let corner = [area.x, area.y].map(|side| (side as u16).to_le_bytes());
                let _ = patches.send([corner.as_flattened(), &png].concat().into());
            })
        })
        .await
    }

    /// Notices files that the application saved, and that it has quit.
    pub(super) async fn glance(&self) -> Result<()> {
        let is_setup = self.read(|view| view.phase == Phase::Setup);
        let look = move |machine: &mut Machine| {
            Ok((is_setup.then(|| machine.state_paths()).transpose()?, machine.look_ready()?.ready))
        };
        let (files, has_window) = self.on_computer(look).await?;
        self.view.send_if_modified(|view| {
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

    pub(super) async fn upload(&mut self, path: String, bytes: Vec<u8>) -> Result<()> {
        if bytes.len() > LARGEST_UPLOAD {
            let message =
                format!("{path} is larger than the {} MiB that a seed keeps of one file", LARGEST_UPLOAD >> 20);
            return Err(Error::new(Code::InvalidArgument, message, "Use a smaller file."));
        }
        let file = (path.clone(), bytes);
        self.on_computer(|machine| machine.write(vec![file])).await?;
        let is_first = self.read(|view| view.files.is_empty()) && !paths::is_hidden(&path);
        self.glance().await?;
        if is_first { self.open(Some(path)).await } else { Ok(()) }
    }

    pub(super) async fn remove(&mut self, path: String) -> Result<()> {
        if self.read(|view| view.files.contains(&path)) {
            self.on_computer(move |machine| run(machine, &["rm", "-f", "--", &path])).await?;
        }
        self.glance().await
    }

    pub(super) async fn open(&mut self, path: Option<String>) -> Result<()> {
        self.show(|view| view.opened = path.filter(|path| view.files.contains(path)));
        if self.take.is_touched { Ok(()) } else { self.relaunch().await }
    }

    pub(super) async fn relaunch(&mut self) -> Result<()> {
        let source = self.spec_with_file().source;
        self.take.is_touched = false;
        self.on_computer(|machine| {
            machine.spec.source = source;
            machine.quit().and_then(|()| machine.launch())
        })
        .await?;
        self.glance().await
    }
}
