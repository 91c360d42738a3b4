//! One actor for each computer, so that its mailbox puts its calls in order.

use crate::{Machine, Spec};
use deskcap_actors::Interrupt;
use deskcap_actors::supervisor::{Supervisor, ask, blocking};
use deskcap_core::error::{Code, Error, Result};
use kameo::Actor;
use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use parking_lot::Mutex;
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

/// The machine outlives a crash of its actor. It is `None` once closed.
#[derive(Actor, Clone)]
struct Operator(Arc<Mutex<Option<Machine>>>);

type Work<T> = dyn FnOnce(&mut Option<Machine>) -> Result<T> + Send;

struct Job<T>(Box<Work<T>>);

impl<T: Send + 'static> Message<Job<T>> for Operator {
    type Reply = Result<T>;

    async fn handle(&mut self, Job(work): Job<T>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let machine = self.0.clone();
        blocking(move || work(&mut machine.lock())).await
    }
}

/// A handle on a running computer. Its clones share it.
#[derive(Clone)]
pub struct Computer {
    operator: ActorRef<Operator>,
    supervisor: Arc<Mutex<Option<Supervisor>>>,
    closing: Interrupt,
}

fn closed() -> Error {
    Error::new(Code::UnknownComputer, "the computer is closed", "Start another.")
}

impl Computer {
    /// Returns once the application, if it is launched, has shown a window.
    pub async fn start(spec: Spec, call: Call) -> Result<Self> {
        let machine = blocking(move || Machine::start(spec, call)).await?;
        let supervisor = Supervisor::start();
        let operator = supervisor.hire::<Operator>(Operator(Arc::new(Mutex::new(Some(machine))))).await;
        Ok(Self { operator, supervisor: Arc::new(Mutex::new(Some(supervisor))), closing: Interrupt::default() })
    }

    /// Runs `work` after the calls that came before it, on a thread on which it may block.
    pub async fn with<T: Send + 'static>(
        &self,
        mut call: Call,
        work: impl FnOnce(&mut Machine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let closing = self.closing.clone();
        closing.check().map_err(|_| closed())?;
        call.interrupts.push(closing.clone());
        let job = move |machine: &mut Option<Machine>| {
            let machine = machine.as_mut().filter(|_| !closing.is_raised()).ok_or_else(closed)?;
            call.proceed()?;
            machine.call = call;
            work(machine)
        };
        ask(&self.operator, Job(Box::new(job))).await
    }

    /// Cancels the call in progress, refuses those that wait, and ends the computer. After a failure it can be tried again.
    pub async fn close(&self) -> Result<()> {
        self.close_after(|_| {}).await
    }

    /// As [`Self::close`], with one `last` piece of work before the end.
    pub async fn close_after(&self, last: fn(&mut Machine)) -> Result<()> {
        self.closing.raise();
        if self.supervisor.lock().is_none() {
            return Ok(());
        }
        let end = move |machine: &mut Option<Machine>| {
            machine.iter_mut().for_each(last);
            machine.as_mut().map(Machine::shut_down).transpose()?;
            *machine = None;
            Ok(())
        };
        ask(&self.operator, Job(Box::new(end))).await?;
        let supervisor = self.supervisor.lock().take();
        if let Some(supervisor) = supervisor {
            supervisor.stop().await;
        }
        Ok(())
    }
}
