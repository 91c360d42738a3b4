//! One actor for each computer. Requests come from many tasks at once, and its mailbox puts them in order.

use crate::{Call, Episode, Spec};
use deskcap_actors::Interrupt;
use deskcap_actors::supervisor::{Supervisor, ask, blocking};
use deskcap_core::error::{Code, Error, Result};
use kameo::Actor;
use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
use std::sync::Arc;

/// What a computer runs: an episode, or something that is built around one.
pub trait Running: From<Episode> + AsMut<Episode> + Send + 'static {}

impl<T: From<Episode> + AsMut<Episode> + Send + 'static> Running for T {}

/// What runs outlives a crash of its actor. It is `None` once closed.
struct Queue<R>(Arc<Mutex<Option<R>>>);

impl<R: Running> Actor for Queue<R> {
    type Args = Arc<Mutex<Option<R>>>;
    type Error = kameo::error::Infallible;

    async fn on_start(running: Self::Args, _: ActorRef<Self>) -> Result<Self, Self::Error> {
        Ok(Self(running))
    }
}

type Work<R, T> = dyn FnOnce(&mut Option<R>) -> Result<T> + Send;

struct Job<R, T>(Box<Work<R, T>>);

impl<R: Running, T: Send + 'static> Message<Job<R, T>> for Queue<R> {
    type Reply = Result<T>;

    async fn handle(&mut self, Job(work): Job<R, T>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let running = self.0.clone();
        blocking(move || work(&mut running.lock())).await
    }
}

/// A handle on a running computer. Its clones share it.
pub struct Computer<R: Running = Episode> {
    queue: ActorRef<Queue<R>>,
    supervisor: Arc<Mutex<Option<Supervisor>>>,
    closing: Interrupt,
}

impl<R: Running> Clone for Computer<R> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), supervisor: self.supervisor.clone(), closing: self.closing.clone() }
    }
}

fn closed() -> Error {
    Error::new(Code::UnknownComputer, "the computer is closed", "Start another.")
}

impl<R: Running> Computer<R> {
    /// Returns once the application, if it is launched, has shown a window.
    pub async fn start(spec: Spec, call: Call) -> Result<Self> {
        let episode = blocking(move || Episode::start(spec, call)).await?;
        let supervisor = Supervisor::start();
        let queue = supervisor.spawn::<Queue<R>>(Arc::new(Mutex::new(Some(episode.into())))).await;
        Ok(Self { queue, supervisor: Arc::new(Mutex::new(Some(supervisor))), closing: Interrupt::default() })
    }

    /// Runs `work` after the calls that came before it, on a thread on which it may block.
    pub async fn with<T: Send + 'static>(
        &self,
        call: Call,
        work: impl FnOnce(&mut R) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let closing = self.closing.clone();
        closing.check().map_err(|_| closed())?;
        let call = call.or_until(closing.clone());
        let job = move |running: &mut Option<R>| {
            let running = running.as_mut().filter(|_| !closing.is_raised()).ok_or_else(closed)?;
            call.proceed()?;
            running.as_mut().desktop.call = call;
            work(running)
        };
        ask(&self.queue, Job(Box::new(job))).await
    }

    /// Cancels the call in progress, refuses those that wait, and ends the computer. After a failure it can be tried again.
    pub async fn close(&self) -> Result<()> {
        self.close_after(|_| {}).await
    }

    /// As [`Self::close`], with one `last` piece of work before the end.
    pub async fn close_after(&self, last: fn(&mut R)) -> Result<()> {
        self.closing.raise();
        if self.supervisor.lock().is_none() {
            return Ok(());
        }
        let end = move |running: &mut Option<R>| {
            running.iter_mut().for_each(last);
            running.as_mut().map(|own| own.as_mut().desktop.shut_down()).transpose()?;
            *running = None;
            Ok(())
        };
        ask(&self.queue, Job(Box::new(end))).await?;
        let supervisor = self.supervisor.lock().take();
        if let Some(supervisor) = supervisor {
            supervisor.stop().await;
        }
        Ok(())
    }
}
