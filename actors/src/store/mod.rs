//! The content store: the one actor that writes in the capture folder. What it has answered for is on the disk.

mod content;
mod folder;

pub use content::{Budgets, Content, Outcome};
pub use folder::Folder;

use crate::retry::{Restartable, Retrying};
use crate::supervisor::blocking;
use crate::walker::Signature;
use crate::{Interrupt, Meter, fault};
use deskcap_core::capture::Capture;
use deskcap_core::error::{Code, Error, Result};
use kameo::Actor;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
use std::io;
use std::sync::Arc;

#[derive(Actor, Clone)]
pub struct ContentStore {
    folder: Arc<Folder>,
    content: Arc<Mutex<Content>>,
    meter: Meter,
}

impl Restartable for ContentStore {
    const NAME: &str = "content store";
    const COST: &str = "Its writes were repeated, so that checkpoint was late.";
}

/// Copies each file that is still the version the walk saw. Answers in the same order.
#[derive(Clone)]
pub struct Retain(pub Arc<[(String, Signature)]>, pub Interrupt);

/// Keeps content that is no file of its own, within the same budgets.
#[derive(Clone)]
pub struct RetainBytes(pub Vec<u8>);

/// Hashes each such file, and copies nothing.
#[derive(Clone)]
pub struct Fingerprint(pub Arc<[(String, Signature)]>);

/// Ends the journal with this line, at this offset.
#[derive(Clone)]
pub struct Append(pub u64, pub Arc<Vec<u8>>);

#[derive(Clone)]
struct Publish(Arc<Capture>);

/// Removes all that the store wrote.
#[derive(Clone)]
pub struct Discard;

impl ContentStore {
    pub fn new(folder: Arc<Folder>, content: Content, meter: Meter) -> Self {
        Self { folder, content: Arc::new(Mutex::new(content)), meter }
    }

    /// Runs `work` off the runtime. `action` completes "could not … FOLDER".
    async fn with<T: Send + 'static>(
        &self,
        action: &'static str,
        work: impl FnOnce(&Folder, &mut Content) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { folder, content, .. } = self.clone();
        blocking(move || {
            work(&folder, &mut content.lock()).map_err(|error| {
                let next_step = match error.kind() {
                    io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space on that disk.",
                    _ => "Check that the output folder stays in place, writable, on a disk with room.",
                };
                Error::new(Code::Io, format!("could not {action} {}: {error}", folder.path.display()), next_step)
            })
        })
        .await
    }
}

impl Retrying<ContentStore> {
    /// Writes the record in place of the journal, and hands it back.
    pub async fn publish(&self, capture: Capture) -> Result<Capture> {
        let capture = Arc::new(capture);
        self.ask(Publish(capture.clone())).await.map(|()| Arc::unwrap_or_clone(capture))
    }
}

impl Message<Retain> for ContentStore {
    type Reply = Result<Vec<Outcome>>;

    async fn handle(&mut self, Retain(files, interrupt): Retain, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let (watched, meter) = (interrupt.clone(), self.meter);
        let retain = move |_: &Folder, content: &mut Content| {
            let stage = meter("keeping files", Some(files.len()));
            content.durably(|content| {
                let wanted = files.iter().take_while(|_| !watched.is_raised()).inspect(|_| stage.advance(1));
                let outcomes = wanted.map(|(path, walked)| content.retain(path, *walked)).collect();
                fault::point("store");
                outcomes
            })
        };
        let outcomes = self.with("store content in", retain).await?;
        interrupt.check().map(|()| outcomes)
    }
}

impl Message<RetainBytes> for ContentStore {
    type Reply = Result<Outcome>;

    async fn handle(&mut self, RetainBytes(bytes): RetainBytes, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("store content in", move |_, content| content.durably(|content| content.retain_bytes(&bytes))).await
    }
}

impl Message<Fingerprint> for ContentStore {
    type Reply = Result<Vec<Outcome>>;

    async fn handle(&mut self, Fingerprint(files): Fingerprint, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("hash files for", move |_, content| {
            files.iter().map(|(path, walked)| content.fingerprint(path, *walked)).collect()
        })
        .await
    }
}

impl Message<Append> for ContentStore {
    type Reply = Result<()>;

    async fn handle(&mut self, Append(offset, line): Append, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("write the journal in", move |folder, _| {
            folder.append(offset, &line).inspect(|()| fault::point("journal"))
        })
        .await
    }
}

impl Message<Publish> for ContentStore {
    type Reply = Result<()>;

    async fn handle(&mut self, Publish(capture): Publish, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("write the record in", move |folder, _| folder.publish(&capture)).await
    }
}

impl Message<Discard> for ContentStore {
    type Reply = Result<()>;

    async fn handle(&mut self, _: Discard, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with("remove the unfinished capture", |folder, _| folder.discard()).await
    }
}
