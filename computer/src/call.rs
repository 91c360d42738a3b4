//! One call on a computer, as its caller steers it.

use deskcap_actors::Interrupt;
use deskcap_core::error::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How the caller of one call cancels it, and hears how it is going.
#[derive(Clone)]
pub struct Call {
    /// Any of them cancels.
    interrupts: Vec<Interrupt>,
    progress: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Default for Call {
    fn default() -> Self {
        Self::new(Interrupt::default(), |_| {})
    }
}

impl Call {
    pub fn new(interrupt: Interrupt, progress: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { interrupts: vec![interrupt], progress: Arc::new(progress) }
    }

    /// The same call, for work whose progress is not worth a line.
    pub(crate) fn silent(&self) -> Self {
        Self { interrupts: self.interrupts.clone(), progress: Arc::new(|_| {}) }
    }

    /// The same call, which `interrupt` cancels too.
    pub fn or_until(mut self, interrupt: Interrupt) -> Self {
        self.interrupts.push(interrupt);
        self
    }

    pub fn report(&self, line: &str) {
        (self.progress)(line);
    }

    /// Fails once the call is cancelled.
    pub fn proceed(&self) -> Result<()> {
        if self.interrupts.iter().any(Interrupt::is_raised) { Err(crate::cancelled()) } else { Ok(()) }
    }

    /// The caller's own.
    pub(crate) fn interrupt(&self) -> Interrupt {
        self.interrupts.first().cloned().unwrap_or_default()
    }

    pub fn sleep(&self, length: Duration) -> Result<()> {
        let end = Instant::now() + length;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.proceed()?;
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        Ok(())
    }
}
