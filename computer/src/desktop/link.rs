//! The host's end of the pipes to a resident. Every call has a deadline, and can be cancelled.

use crate::Call;
use crate::resident::Tail;
use crate::wire::{self, Area, Blobs, Request, ToHost, ToResident};
use deskcap_core::error::{Code, Error, OrLog, Result};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::io::{BufReader, BufWriter};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How often a waiting call looks whether it was cancelled.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a cancelled call may take to release its keys and answer.
const CANCEL_GRACE: Duration = Duration::from_secs(3);
const END_GRACE: Duration = Duration::from_secs(20);

/// Gets each patch of a watched screen: where it goes, and its PNG.
pub type Viewer = Box<dyn FnMut(Area, Vec<u8>) + Send>;
pub type SharedViewer = Arc<Mutex<Option<Viewer>>>;

pub struct Link {
    child: Child,
    /// Dropping it closes the resident's stdin.
    outgoing: Option<mpsc::Sender<(ToResident, Blobs)>>,
    answers: mpsc::Receiver<(u64, Result<serde_json::Value>, Blobs)>,
    stderr: Tail,
    calls: Cell<u64>,
}

impl Link {
    pub fn new(mut child: Child, viewer: SharedViewer) -> Result<Self> {
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| Error::internal("the backend gave no pipes"))?;
        // An image then crosses in one piece.
        let _ = rustix::pipe::fcntl_setpipe_size(&stdout, 256 << 10);
        let ((outgoing, queued), (answered, answers)) = (mpsc::channel::<(ToResident, Blobs)>(), mpsc::channel());
        std::thread::spawn(move || {
            let mut stdin = BufWriter::new(stdin);
            queued.into_iter().try_for_each(|(message, blobs)| wire::write(&mut stdin, &message, &blobs))
        });
        std::thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while let Ok((message, mut blobs)) = wire::read(&mut stdout) {
                match message {
                    ToHost::Answer(number, answer) => drop(answered.send((number, answer, blobs))),
                    ToHost::Patch(area) => {
                        if let Some((viewer, png)) = viewer.lock().as_mut().zip(blobs.pop()) {
                            viewer(area, png);
                        }
                    }
                }
            }
        });
        Ok(Self {
            stderr: Tail::of(child.stderr.take()),
            child,
            outgoing: Some(outgoing),
            answers,
            calls: Cell::new(0),
        })
    }

    /// Begins the end that dropping it waits for.
    pub fn hang_up(&mut self) {
        self.outgoing = None;
    }

    fn send(&self, message: ToResident, blobs: Blobs) {
        // If the resident is gone, the wait for its answer says so.
        let _ = self.outgoing.as_ref().map(|outgoing| outgoing.send((message, blobs)));
    }

    pub fn call<T: DeserializeOwned>(
        &self,
        request: Request,
        blobs: Blobs,
        limit: Duration,
        call: &Call,
    ) -> Result<(T, Blobs)> {
        call.proceed()?;
        if blobs.iter().map(|blob| blob.len() as u64).sum::<u64>() >= wire::PACKET_BYTES {
            let message = format!(
                "the files come to more than the {} GiB that a computer takes at once",
                wire::PACKET_BYTES >> 30
            );
            return Err(Error::new(Code::InvalidArgument, message, "Send fewer, or smaller ones."));
        }
        let number = self.calls.get() + 1;
        self.calls.set(number);
        self.send(ToResident::Call(number, Box::new(request)), blobs);
        let (mut deadline, mut is_cancelled) = (Instant::now() + limit, false);
        while Instant::now() < deadline {
            match self.answers.recv_timeout(POLL_INTERVAL) {
                Ok((answered, answer, blobs)) if answered == number => {
                    let value = serde_json::from_value(answer?).map_err(|error| Error::internal(error.to_string()))?;
                    return Ok((value, blobs));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let message = format!("the computer has ended. {}", self.stderr.last_words());
                    return Err(Error::new(Code::DeviceUnavailable, message.trim(), "Reset it, or start another."));
                }
                // The late answer of a call that was given up.
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            }
            if !is_cancelled && call.proceed().is_err() {
                self.send(ToResident::Cancel(number), Vec::new());
                (deadline, is_cancelled) = (deadline.min(Instant::now() + CANCEL_GRACE), true);
            }
        }
        call.proceed()?;
        self.send(ToResident::Cancel(number), Vec::new());
        let message = format!("the computer did not answer within {} s", limit.as_secs());
        Err(Error::new(Code::Timeout, message, "Take a screenshot. If that fails too, reset the computer."))
    }
}

/// Returns once the computer's processes are gone.
impl Drop for Link {
    fn drop(&mut self) {
        self.hang_up();
        let deadline = Instant::now() + END_GRACE;
        while self.child.try_wait().is_ok_and(|status| status.is_none()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.child.kill().or_log("kill a computer");
        self.child.wait().or_log("reap a computer");
    }
}
