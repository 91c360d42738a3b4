//! Asking an actor that may fail: the question is put again after a growing pause, and each failure is remembered.

use crate::supervisor::{Supervisor, ask};
use deskcap_core::capture::Limitation;
use deskcap_core::error::{Blame, Result};
use deskcap_core::text::counted;
use kameo::Actor;
use kameo::actor::ActorRef;
use kameo::message::Message;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// An actor that is restarted however often it crashes. Every message to it must be safe to handle twice.
pub trait Restartable: Actor<Args: Clone + Sync> {
    const NAME: &str;
    /// What a failure can cost the capture, as a sentence.
    const COST: &str;
}

/// The failures of a capture's actors: one sum for each, so that it cannot grow.
#[derive(Clone)]
pub struct Failures {
    since: Instant,
    by_actor: Arc<Mutex<BTreeMap<&'static str, Failed>>>,
}

struct Failed {
    cost: &'static str,
    count: usize,
    first: Instant,
    last: Instant,
    cause: String,
    in_a_row: u32,
}

impl Failures {
    pub fn since(since: Instant) -> Self {
        Self { since, by_actor: Arc::default() }
    }

    pub async fn spawn<A: Restartable>(&self, supervisor: &Supervisor, args: A::Args) -> Retrying<A> {
        Retrying { actor: supervisor.hire_with_limit(args, u32::MAX).await, failures: self.clone() }
    }

    pub fn limitations(&self) -> Vec<Limitation> {
        let seconds = |at: Instant| at.duration_since(self.since).as_secs_f64();
        let describe = |(name, Failed { cost, count, first, last, cause, .. }): (_, &Failed)| {
            let (times, first, last) = (counted(*count, "time"), seconds(*first), seconds(*last));
            let when = if *count == 1 { format!("at {last:.1} s") } else { format!("from {first:.1} to {last:.1} s") };
            Limitation::new("actor_restarted", format!("The {name} failed {times}, {when}: {cause}. {cost}"))
        };
        self.by_actor.lock().iter().map(describe).collect()
    }
}

pub struct Retrying<A: Actor> {
    actor: ActorRef<A>,
    failures: Failures,
}

impl<A: Actor> Clone for Retrying<A> {
    fn clone(&self) -> Self {
        Self { actor: self.actor.clone(), failures: self.failures.clone() }
    }
}

fn pause_after(failures: u32) -> Duration {
    FIRST_PAUSE.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(LONGEST_PAUSE)
}

impl<A: Restartable> Retrying<A> {
    /// The answer, or the last of several failures. A refusal or an interruption is an answer.
    pub async fn ask<M: Clone + Send + 'static, T: Send + 'static>(&self, message: M) -> Result<T>
    where
        A: Message<M, Reply = Result<T>>,
    {
        for failures in 1..ATTEMPTS {
            match self.attempt(message.clone()).await {
                Err(error) if error.blame() == Blame::Machine => tokio::time::sleep(pause_after(failures)).await,
                answer => return answer,
            }
        }
        self.attempt(message).await
    }

    /// For a question that comes round again anyway: it is put once, and not during the pause after a failure.
    pub async fn poll<M: Send + 'static, T: Send + 'static>(&self, message: M) -> Option<T>
    where
        A: Message<M, Reply = Result<T>>,
    {
        let pauses = |failed: &Failed| failed.in_a_row > 0 && failed.last.elapsed() < pause_after(failed.in_a_row);
        let is_paused = self.failures.by_actor.lock().get(A::NAME).is_some_and(pauses);
        if is_paused { None } else { self.attempt(message).await.ok() }
    }

    async fn attempt<M: Send + 'static, T: Send + 'static>(&self, message: M) -> Result<T>
    where
        A: Message<M, Reply = Result<T>>,
    {
        let answer = ask(&self.actor, message).await;
        let (mut all, now) = (self.failures.by_actor.lock(), Instant::now());
        match &answer {
            Err(error) if error.blame() == Blame::Machine => {
                let none = Failed { cost: A::COST, count: 0, first: now, last: now, cause: String::new(), in_a_row: 0 };
                let failed = all.entry(A::NAME).or_insert(none);
                (failed.count, failed.in_a_row) = (failed.count + 1, failed.in_a_row.saturating_add(1));
                (failed.last, failed.cause) = (now, error.message.clone());
            }
            _ => all.get_mut(A::NAME).into_iter().for_each(|failed| failed.in_a_row = 0),
        }
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit() {
        assert_eq!([1, 2, 3, 11, u32::MAX].map(|n| pause_after(n).as_millis()), [50, 100, 200, 30_000, 30_000]);
    }
}
