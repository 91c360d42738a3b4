//! Computers that are started before they are asked for, so that a reset does not wait for a launch.

use deskcap_actors::Interrupt;
use deskcap_actors::supervisor::blocking;
use deskcap_computer::{Bundle, Call, Computer, Source, Spec};
use deskcap_core::error::{OrLog, Result};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::task::JoinHandle;

/// What a computer is started from, before its bundle has been read.
#[derive(Clone)]
pub struct Order {
    pub spec: Spec,
    /// In place of the spec's source.
    pub bundle: Option<PathBuf>,
    pub withheld_copy: Option<PathBuf>,
}

impl Order {
    pub fn is_like(&self, other: &Self) -> bool {
        let size = |own: &Self| (own.spec.display.width, own.spec.display.height);
        self.bundle == other.bundle && size(self) == size(other)
    }

    pub async fn start(self, call: Call) -> Result<Started> {
        let Self { mut spec, bundle, withheld_copy } = self;
        if let Some(folder) = bundle {
            spec.source =
                Source::Bundle(Arc::new(blocking(move || Bundle::open(&folder)).await?.with_copy(withheld_copy)));
        }
        Ok(Started { source: spec.source.clone(), computer: Computer::start(spec, call).await? })
    }
}

pub struct Started {
    pub computer: Computer,
    pub source: Source,
}

struct Spare {
    order: Order,
    abandon: Interrupt,
    starting: JoinHandle<Result<Started>>,
}

#[derive(Default)]
pub struct Spares {
    /// From the oldest.
    kept: Mutex<VecDeque<Spare>>,
    /// Read-locked by each computer that is being closed, so that the end of the server can wait for them.
    closing: Arc<tokio::sync::RwLock<()>>,
}

impl Spares {
    /// Starts one, and ends the oldest if there are then more than `most`.
    pub fn add(&self, order: Order, most: usize) {
        if most > 0 {
            let (abandon, ordered) = (Interrupt::default(), order.clone());
            let call = Call::new(abandon.clone(), |_| {});
            let starting = tokio::spawn(async move {
                let started = ordered.start(call.clone()).await?;
                // Its first screen is then ready too. Whoever takes it looks at its health.
                started.computer.with(call, |episode| episode.observe(false).map(drop)).await.or_log("settle a spare");
                Ok(started)
            });
            self.kept.lock().push_back(Spare { order, abandon, starting });
        }
        self.trim(most);
    }

    pub fn trim(&self, most: usize) {
        let mut kept = self.kept.lock();
        let excess = kept.len().saturating_sub(most);
        for Spare { abandon, starting, .. } in kept.drain(..excess) {
            abandon.raise();
            self.close_later(async { starting.await.ok()?.ok().map(|own| own.computer) });
        }
    }

    /// One that is still starting is nearer to ready than a new one would be.
    pub async fn take(&self, order: &Order) -> Option<Started> {
        let spare = {
            let mut kept = self.kept.lock();
            let at = kept.iter().position(|own| own.order.is_like(order))?;
            kept.remove(at)?
        };
        let started = spare.starting.await.ok()?.ok()?;
        if matches!(started.computer.with(Call::default(), |episode| episode.fault()).await, Ok(None)) {
            return Some(started);
        }
        self.close_later(async { Some(started.computer) });
        None
    }

    pub fn ready(&self) -> usize {
        self.kept.lock().iter().filter(|own| own.starting.is_finished()).count()
    }

    pub fn close_later(&self, computer: impl Future<Output = Option<Computer>> + Send + 'static) {
        let guard = self.closing.clone().try_read_owned();
        tokio::spawn(async move {
            if let Some(computer) = computer.await {
                computer.close().await.or_log("close a computer");
            }
            drop(guard);
        });
    }

    pub async fn close_all(&self) {
        self.trim(0);
        drop(self.closing.write().await);
    }
}
