//! Whether the computer's processes have work left. A toolkit may put off what a key does until it has nothing else
//! to do, and answer a ping before that. On a busy machine, that can be long.

use super::proceed;
use deskcap_core::error::Result;
use std::fs;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Longer than the shortest timers by which toolkits put work off.
const BETWEEN_LOOKS: Duration = Duration::from_millis(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    /// Those that handle input.
    Main,
    All,
}

#[derive(Default)]
struct Look {
    is_running: bool,
    /// How often the main threads have been given a processor, and how long all that were looked at have had one.
    turns: u64,
    nanoseconds: u64,
}

/// The folder in `/proc` of each process that the computer runs. deskcap's own do not count.
pub fn processes() -> impl Iterator<Item = std::path::PathBuf> {
    let own = [Some(rustix::process::getpid()), rustix::process::getppid()].map(|pid| pid.map(|own| own.as_raw_pid()));
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter(move |entry| {
            entry.file_name().to_str().and_then(|name| name.parse().ok()).is_some_and(|pid| !own.contains(&Some(pid)))
        })
        .map(|entry| entry.path())
}

/// The kernel's letter for what a process or a thread is doing.
pub fn state(folder: &Path) -> Option<u8> {
    let stat = fs::read(folder.join("stat")).ok()?;
    stat.get(stat.iter().rposition(|byte| *byte == b')')? + 2).copied()
}

fn look(threads: Threads) -> Look {
    let mut look = Look::default();
    for process in processes() {
        let tasks = (threads == Threads::All)
            .then(|| fs::read_dir(process.join("task")))
            .into_iter()
            .flatten()
            .flatten()
            .flatten();
        let others = tasks.filter(|task| Some(&*task.file_name()) != process.file_name()).map(|task| task.path());
        for (at, thread) in [process.clone()].into_iter().chain(others).enumerate() {
            let is_running = matches!(state(&thread), Some(b'R' | b'D'));
            look.is_running |= is_running;
            if at == 0 || is_running {
                let times = fs::read_to_string(thread.join("schedstat")).unwrap_or_default();
                let number =
                    |place| times.split_whitespace().nth(place).and_then(|own| own.parse::<u64>().ok()).unwrap_or(0);
                look.nanoseconds += number(0);
                look.turns += if at == 0 { number(2) } else { 0 };
            }
        }
    }
    look
}

/// Whether all went to sleep, before they had used `work` of processor time or `limit` had passed.
pub fn wait(threads: Threads, work: Duration, limit: Duration) -> Result<bool> {
    let (started, mut last, mut used) = (Instant::now(), look(threads), Duration::ZERO);
    loop {
        std::thread::sleep(BETWEEN_LOOKS.max(started.elapsed() / 20).min(Duration::from_millis(40)));
        let now = look(threads);
        if !last.is_running && !now.is_running && now.turns == last.turns {
            return Ok(true);
        }
        // A thread that has just been seen to run brings all its past with it.
        used += Duration::from_nanos(now.nanoseconds.saturating_sub(last.nanoseconds)).min(Duration::from_millis(40));
        // Something that wakes all the time and hardly works is no reason to wait either.
        used += if now.is_running { Duration::ZERO } else { work / 10 };
        if used >= work || started.elapsed() >= limit {
            return Ok(false);
        }
        proceed()?;
        last = now;
    }
}

fn await_main_threads() -> Result<bool> {
    wait(Threads::Main, Duration::from_millis(500), Duration::from_secs(10))
}

/// Before more input, so that it cannot overtake what is being done about the last.
pub fn before_input() -> Result<()> {
    await_main_threads().map(drop)
}

/// Watches from the end of one input, so that the next need not wait if the work was seen to end before it came.
#[derive(Default)]
pub struct Pacing(Option<JoinHandle<Result<bool>>>);

impl Pacing {
    /// Without a thread to watch, the next input only waits longer.
    pub fn from_now() -> Self {
        Self(std::thread::Builder::new().spawn(await_main_threads).ok())
    }

    pub fn before_input(self) -> Result<()> {
        let has_rested = self.0.is_some_and(|watch| watch.is_finished() && matches!(watch.join(), Ok(Ok(true))));
        if has_rested && !look(Threads::Main).is_running { Ok(()) } else { before_input() }
    }
}
