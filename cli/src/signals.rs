//! Turning the signals that would end the process into a request to stop in good order.

use deskcap_actors::Interrupt;
use deskcap_core::error::{Error, Result};
use tokio::signal::unix::{SignalKind, signal};

/// Raised by SIGINT, SIGTERM or SIGHUP, none of which ends the process from now on. Call it inside the runtime.
pub fn interrupt() -> Result<Interrupt> {
    let interrupt = Interrupt::default();
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let mut arrivals = signal(kind).map_err(|error| Error::io("listen for signals", error))?;
        let interrupt = interrupt.clone();
        tokio::spawn(async move { arrivals.recv().await.map(|()| interrupt.raise()) });
    }
    Ok(interrupt)
}
