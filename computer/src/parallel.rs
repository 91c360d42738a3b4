//! Blocking work on several threads.

use deskcap_core::error::{Error, Result};
use parking_lot::Mutex;

/// Views are recursive.
const STACK_BYTES: usize = 16 << 20;

/// The results are in the order of the items. After an error, no further item is begun.
pub fn side_by_side<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    threads: usize,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (waiting, done) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
    let next = || waiting.lock().next();
    let work = || {
        while let Some((at, item)) = next() {
            let result = work(item);
            if result.is_err() {
                waiting.lock().by_ref().for_each(drop);
            }
            done.lock().push((at, result));
        }
    };
    let spawned = std::thread::scope(|scope| {
        (0..threads)
            .try_for_each(|_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop))
    });
    spawned.map_err(|error| Error::io("start a thread", error))?;
    let mut done = done.into_inner();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
