//! What the studio's steps share: the computer, the demonstration so far, and the view that the page shows.

use super::protocol::View;
use axum::body::Bytes;
use deskcap_actors::Interrupt;
use deskcap_computer::authoring::Author;
use deskcap_computer::{Call, Computer, Spec};
use deskcap_core::error::{Code, Error, Result};
use deskcap_exporters::Options;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::{broadcast, watch};

pub type Home = Vec<(String, Vec<u8>)>;

pub struct Settings {
    pub spec: Spec,
    pub state_paths: Vec<String>,
    pub folder: PathBuf,
}

/// One go at the demonstration.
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
    /// For each choice of the draft that the author has answered, whether it is pinned.
    pub answers: std::collections::BTreeMap<String, bool>,
}

pub struct Studio {
    pub settings: Settings,
    /// `None` once the demonstration is over.
    pub computer: Option<Computer<Author>>,
    pub take: Take,
    pub view: watch::Sender<View>,
    pub patches: broadcast::Sender<Bytes>,
    pub interrupt: Interrupt,
}

impl Studio {
    /// A new name in the studio's folder.
    pub fn unused(&self, stem: &str) -> PathBuf {
        super::folders::unused(&self.settings.folder, stem)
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
                view.busy.as_mut().map(|busy| busy.progress = crate::plain_words::capitalised(line)).is_some()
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
