//! Waiting until an application has stopped writing, since it may save on a timer after the last key.

use crate::Call;
use deskcap_core::error::Result;
use std::time::{Duration, Instant};

/// How long the files must hold still.
pub const QUIET: Duration = Duration::from_secs(3);
/// Files that never hold still are read as they are after this many quiet times.
const BOUND: u32 = 5;
const READS_IN_QUIET: u32 = 6;

/// Whether what `read` gives held for `quiet`, and at least until `not_before`, within the bound.
pub fn wait<T: PartialEq>(
    quiet: Duration,
    not_before: Option<Instant>,
    call: &Call,
    mut read: impl FnMut() -> Result<T>,
) -> Result<bool> {
    let bound = Instant::now() + quiet * BOUND;
    let mut last = read()?;
    // From when a read returned, so that a slow read does not count its own run as quiet.
    let mut since = Instant::now();
    while since.elapsed() < quiet || not_before.is_some_and(|time| Instant::now() < time) {
        if Instant::now() >= bound {
            return Ok(false);
        }
        call.sleep(quiet / READS_IN_QUIET)?;
        let current = read()?;
        if current != last {
            (last, since) = (current, Instant::now());
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_keep_changing_are_not_called_settled() {
        let (quiet, mut reads) = (Duration::from_millis(30), 0..);
        assert!(!wait(quiet, None, &Call::default(), || Ok(reads.next())).unwrap());
        assert!(wait(quiet * 20, None, &Call::default(), || Ok(1)).unwrap());
    }
}
