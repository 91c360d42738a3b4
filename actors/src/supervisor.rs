//! The one supervisor, and how its actors are started and asked.
//!
//! A crash loses the message in hand, which its sender sees as an error. The actor then restarts from a clone of its
//! arguments, so whatever must outlive a crash lives behind an `Arc` in them.

use deskcap_core::error::{Error, Result};
use kameo::Actor;
use kameo::actor::{ActorId, ActorRef, Spawn, WeakActorRef};
use kameo::error::{ActorStopReason, Infallible, SendError};
use kameo::mailbox;
use kameo::message::Message;
use kameo::supervision::RestartPolicy;
use std::ops::ControlFlow;
use std::time::Duration;

const MAILBOX_CAPACITY: usize = 16;
const RESTARTS: u32 = 5;
const RESTART_WINDOW: Duration = Duration::from_secs(5);

pub struct Supervisor(ActorRef<Root>);

struct Root;

impl Actor for Root {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(root: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(root)
    }

    /// One actor that is past restarting must not take the others along: they are needed to clean up.
    async fn on_link_died(
        &mut self,
        _: WeakActorRef<Self>,
        _: ActorId,
        _: ActorStopReason,
    ) -> Result<ControlFlow<ActorStopReason>, Infallible> {
        Ok(ControlFlow::Continue(()))
    }
}

impl Supervisor {
    /// Must be called inside a tokio runtime.
    pub fn start() -> Self {
        Self(Root::spawn_with_mailbox(Root, mailbox::bounded(MAILBOX_CAPACITY)))
    }

    /// Starts an actor that is restarted if it crashes.
    pub async fn spawn<A: Actor<Args: Clone + Sync>>(&self, args: A::Args) -> ActorRef<A> {
        self.hire_with_limit(args, RESTARTS).await
    }

    /// The same, with up to `restarts` in quick succession.
    pub(crate) async fn hire_with_limit<A: Actor<Args: Clone + Sync>>(
        &self,
        args: A::Args,
        restarts: u32,
    ) -> ActorRef<A> {
        let child = A::supervise(&self.0, args).restart_policy(RestartPolicy::Transient);
        let child = child.restart_limit(restarts, RESTART_WINDOW);
        child.spawn_with_mailbox(mailbox::bounded(MAILBOX_CAPACITY)).await
    }

    /// Stops every actor, and waits for them.
    pub async fn stop(self) {
        if self.0.stop_gracefully().await.is_ok() {
            self.0.wait_for_shutdown().await;
        }
    }
}

/// Sends `message` and waits for the answer. A crash of the actor is an internal error.
pub async fn ask<A, M, T>(actor: &ActorRef<A>, message: M) -> Result<T>
where
    A: Message<M, Reply = Result<T>>,
    M: Send + 'static,
    T: Send + 'static,
{
    actor.ask(message).await.map_err(|failure| match failure {
        SendError::HandlerError(error) => error,
        _ => {
            let [actor, message] = [<A as Actor>::name(), std::any::type_name::<M>()].map(without_module);
            Error::internal(format!("{actor} stopped before it answered {message}"))
        }
    })
}

fn without_module(type_name: &str) -> &str {
    type_name.rsplit("::").next().unwrap_or(type_name)
}

/// Runs `work` off the runtime's threads. Its panic is the caller's, so that the supervisor sees it.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskcap_core::error::Code;
    use kameo::message::Context;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    #[derive(Actor, Clone, Default)]
    struct Divider(Arc<AtomicU32>);

    impl Message<u32> for Divider {
        type Reply = Result<u32>;

        async fn handle(&mut self, divisor: u32, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
            let asked = self.0.fetch_add(1, Ordering::Relaxed) + 1;
            Ok(blocking(move || asked / divisor).await)
        }
    }

    #[tokio::test]
    async fn a_crash_is_an_error_and_the_restart_keeps_shared_state() {
        let supervisor = Supervisor::start();
        let divider = supervisor.spawn::<Divider>(Divider::default()).await;
        assert_eq!(ask(&divider, 0).await.unwrap_err().code, Code::Internal);
        assert_eq!(ask(&divider, 1).await.unwrap(), 2);
        supervisor.stop().await;
        assert!(ask(&divider, 1).await.is_err());
    }
}
