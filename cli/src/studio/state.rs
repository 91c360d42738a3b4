//! What the studio's steps share: the computer, the demonstration so far, and the view that the page shows.

use super::protocol::View;
use axum::body::Bytes;
use deskcap_actors::Interrupt;
use deskcap_computer::authoring::{Author, Calibration};
use deskcap_computer::{Call, Computer, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::task::Revision;
use deskcap_exporters::manifest::Standing;
use deskcap_exporters::{Attempt, Options};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::{broadcast, watch};

pub type Home = Vec<(String, Vec<u8>)>;

pub struct Settings {
    pub spec: Spec,
    pub state_paths: Vec<String>,
    pub folder: PathBuf,
}

/// One task of the environment. Its files and folders are named from the studio's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Authored {
    pub prompt: String,
    /// As the author gave it. It may be empty.
    pub name: String,
    /// Once it has been drafted.
    pub file: Option<String>,
    /// For each choice of the draft that the author has answered, whether it is pinned.
    pub answers: BTreeMap<String, bool>,
    /// They are made again on each new draft.
    pub revisions: Vec<Revision>,
    pub attempts: Vec<(String, Standing)>,
}

impl Authored {
    pub fn attempts_in(&self, folder: &Path, task: Option<&str>) -> Vec<Attempt> {
        let attempt = |(name, standing): &(String, Standing)| Attempt {
            directory: folder.join(name),
            standing: *standing,
            task: task.map(Into::into),
        };
        self.attempts.iter().map(attempt).collect()
    }
}

/// One seed, with its first demonstration and its tasks.
#[derive(Default)]
pub struct Take {
    /// The home at the seed, to start over from.
    pub seed: Arc<Home>,
    /// Whether a restart of the application could lose something.
    pub is_touched: bool,
    pub capture: PathBuf,
    pub is_in_container: bool,
    /// Its seed, its end and its sign-in.
    pub options: Options,
    pub tasks: Vec<Authored>,
    /// The task that is being worked on.
    pub current: usize,
    pub calibration: Calibration,
}

pub struct Studio {
    pub settings: Settings,
    /// `None` once the demonstration is over.
    pub computer: Option<Computer<Author>>,
    pub take: Take,
    pub view: watch::Sender<View>,
    pub patches: broadcast::Sender<Bytes>,
    pub interrupt: Interrupt,
    /// Held once its folder has work to reopen.
    pub lock: Option<std::fs::File>,
}

impl Studio {
    /// A new name in the studio's folder.
    pub fn unused(&self, stem: &str) -> PathBuf {
        super::folders::unused(&self.settings.folder, stem)
    }

    pub fn authored(&self) -> Result<&Authored> {
        self.take.tasks.get(self.take.current).ok_or_else(super::out_of_turn)
    }

    pub fn show(&self, change: impl FnOnce(&mut View)) {
        self.view.send_modify(change);
    }

    pub fn read<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        read(&self.view.borrow())
    }

    /// A call that Ctrl-C cancels, and whose progress the page shows.
    pub fn call(&self) -> Call {
        let view = self.view.clone();
        Call::new(self.interrupt.clone(), move |line| {
            view.send_if_modified(|view| {
                view.busy.as_mut().map(|busy| busy.progress = deskcap_core::text::capitalised(line)).is_some()
            });
        })
    }

    pub async fn on_computer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Author) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let gone = || Error::new(Code::DeviceUnavailable, "the computer is not running", "");
        let done = async { self.computer.as_ref().ok_or_else(gone)?.with(self.call(), work).await };
        // The computer's own advice is for an agent, which has screenshots and a reset.
        done.await.map_err(|error| match error.code {
            Code::DeviceUnavailable | Code::Timeout => error.advising("If the screen no longer answers, start over."),
            _ => error,
        })
    }

    pub async fn close_computer(&mut self) -> Result<()> {
        match self.computer.take() {
            Some(computer) => computer.close().await,
            None => Ok(()),
        }
    }
}
