//! The walker: which paths exist under the roots, and which differ from the scan before.

mod compare;
mod dirty;
mod mounts;
mod scan;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod watcher;

pub use compare::{Change, Differences};
pub use table::{Coverage, Extent};
pub use tree::Signature;
pub use watcher::watch_allowance;

use crate::retry::Restartable;
use crate::supervisor::blocking;
use crate::{Interrupt, Meter};
use deskcap_core::error::Result;
use kameo::Actor;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
use std::sync::Arc;
use table::Table;

#[derive(Actor, Clone)]
pub struct Walker(Arc<Mutex<Table>>);

impl Restartable for Walker {
    const NAME: &str = "walker";
    const COST: &str = "Its scan was repeated as a full walk, so that checkpoint was late.";
}

/// The first walk. Answers with every path under the content roots.
#[derive(Clone)]
pub struct WalkBaseline(pub Interrupt);

/// Any later scan. Answers with what differs.
#[derive(Clone)]
pub struct WalkAgain {
    /// Files that may have changed with no event.
    pub held: Vec<String>,
    /// Whether the capture is ending. From then on nothing is left to events.
    pub is_closing: bool,
}

/// Answers with those of the paths that the table holds.
#[derive(Clone)]
pub struct LookUp(pub Vec<String>);

impl Walker {
    pub fn new(extent: &Extent, meter: Meter) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Table::new(extent, meter)?))))
    }

    async fn with<T: Send + 'static>(&self, work: impl FnOnce(&mut Table) -> T + Send + 'static) -> T {
        let table = self.0.clone();
        blocking(move || work(&mut table.lock())).await
    }
}

impl Message<WalkBaseline> for Walker {
    type Reply = Result<(Coverage, Vec<(String, Signature)>)>;

    async fn handle(&mut self, walk: WalkBaseline, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let WalkBaseline(interrupt) = walk;
        self.with(move |table| {
            let walked = table.baseline(&interrupt);
            interrupt.check().map(|()| walked)
        })
        .await
    }
}

impl Message<WalkAgain> for Walker {
    type Reply = Result<(Coverage, Differences)>;

    async fn handle(&mut self, walk: WalkAgain, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(move |table| {
            if walk.is_closing {
                table.stop_watching();
            }
            Ok(table.update(&walk.held))
        })
        .await
    }
}

impl Message<LookUp> for Walker {
    type Reply = Result<Vec<(String, Signature)>>;

    async fn handle(&mut self, LookUp(wanted): LookUp, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with(|table| {
            Ok(wanted.into_iter().filter_map(|path| table.look_up(&path).map(|found| (path, found))).collect())
        })
        .await
    }
}
