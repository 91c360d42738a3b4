//! The processes of a computer. The resident is their reaper, so only this module waits for any of them.

use deskcap_core::capture::ExitStatus;
use deskcap_core::error::{Error, Result};
use parking_lot::{Condvar, Mutex};
use rustix::process::{self as sys, DumpableBehavior, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

type Exit = Arc<OnceLock<(ExitStatus, Instant)>>;

static AWAITED: Mutex<Vec<(Pid, Exit)>> = Mutex::new(Vec::new());
static SPAWNED: Condvar = Condvar::new();

/// Namespaces leave a process the descriptors and the session keyring of whoever started deskcap. No child gets them.
#[expect(unsafe_code, reason = "rustix has neither system call")]
fn disinherit() {
    // SAFETY: Neither call touches this process's memory or closes a descriptor; the keyring's name may be null.
    // A container's filter may refuse either, and its runtime has then done the same already.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
        libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, std::ptr::null::<libc::c_char>());
    }
}

/// Makes this process the parent of every orphan, and puts it out of reach of a debugger that runs as the same user.
pub fn adopt() -> Result<()> {
    disinherit();
    sys::set_child_subreaper(Some(sys::getpid()))
        .and_then(|()| sys::set_dumpable_behavior(DumpableBehavior::NotDumpable))
        .map_err(|error| Error::io("become the computer's first process", error))?;
    std::thread::spawn(|| {
        loop {
            // This only blocks until there is news. The wait below gets it, or the error.
            let _ = sys::waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            // Reaped under the lock, so that no child is reaped before it is listed.
            let mut awaited = AWAITED.lock();
            match sys::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) => {
                    for (_, exit) in awaited.extract_if(.., |(own, _)| *own == pid) {
                        // A process is reaped once, so this is set once.
                        let _ = exit.set((
                            ExitStatus { code: status.exit_status(), signal: status.terminating_signal() },
                            Instant::now(),
                        ));
                    }
                }
                Err(rustix::io::Errno::CHILD) => SPAWNED.wait(&mut awaited),
                _ => {}
            }
        }
    });
    Ok(())
}

/// A child in a process group of its own.
pub struct Process {
    pub child: Child,
    exit: Exit,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut awaited = AWAITED.lock();
        let (child, exit) = (command.process_group(0).spawn()?, Exit::default());
        awaited.push((Pid::from_child(&child), exit.clone()));
        SPAWNED.notify_one();
        Ok(Self { child, exit })
    }

    pub fn exit(&self) -> Option<ExitStatus> {
        self.exit.get().map(|own| own.0)
    }

    pub fn exited_at(&self) -> Option<Instant> {
        self.exit.get().map(|own| own.1)
    }

    /// Whether its group still had a process to signal.
    pub fn signal_group(&self, signal: Signal) -> bool {
        sys::kill_process_group(Pid::from_child(&self.child), signal).is_ok()
    }
}

/// The end of what a pipe has carried. It is read for as long as it is open, so that no writer blocks.
#[derive(Clone, Default)]
pub struct Tail(Arc<(Mutex<Vec<u8>>, AtomicBool)>);

impl Tail {
    const BYTES: usize = 16 << 10;

    pub fn of(pipe: Option<impl Read + Send + 'static>) -> Self {
        let tail = Self::default();
        let (kept, mut buffer) = (tail.clone(), [0; 4096]);
        std::thread::spawn(move || {
            let mut pipe = pipe;
            while let Some(Ok(count @ 1..)) = pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
                let mut bytes = kept.0.0.lock();
                bytes.extend(&buffer[..count]);
                let excess = bytes.len().saturating_sub(Self::BYTES);
                bytes.drain(..excess);
            }
            kept.0.1.store(true, Ordering::Release);
        });
        tail
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.0.lock()).trim().to_owned()
    }

    pub fn is_closed(&self) -> bool {
        self.0.1.load(Ordering::Acquire)
    }

    /// The text of a writer that has exited, once what was on its way has arrived.
    pub fn last_words(&self) -> String {
        let timeout = Instant::now() + std::time::Duration::from_secs(1);
        while !self.is_closed() && Instant::now() < timeout {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        self.text()
    }
}

/// The first process of a pid namespace takes the others along. Any other kills its children, and so inherits theirs,
/// until none is left.
pub fn end_all_and_exit() -> ! {
    let (own, _no_more_children) = (sys::getpid(), AWAITED.lock());
    while !own.is_init() {
        let all = procfs::process::all_processes().into_iter().flatten().flatten();
        for child in all.filter_map(|process| process.stat().ok()).filter(|stat| stat.ppid == own.as_raw_pid()) {
            // It may have exited since it was listed.
            let _ = Pid::from_raw(child.pid).map(|pid| sys::kill_process(pid, Signal::KILL));
        }
        match sys::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => std::thread::sleep(std::time::Duration::from_millis(1)),
            Err(_) => break,
        }
    }
    std::process::exit(0)
}
