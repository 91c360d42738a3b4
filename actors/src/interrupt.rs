//! A request to stop early, which both blocking and async code can watch.

use deskcap_core::error::{Error, Result};
use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    /// Fails with [`Error::interrupted`] once raised.
    pub fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::interrupted()) } else { Ok(()) }
    }

    pub async fn raised(&self) {
        // The channel cannot close while `self` is its sender.
        let _ = self.0.subscribe().wait_for(|raised| *raised).await;
    }
}
