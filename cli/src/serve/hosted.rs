//! A served episode: the computer that it runs on now, its task, and what it has been through.

use super::spares::{Order, Spares, Started};
use super::trajectory::Trajectory;
use crate::mcp::Drive;
use deskcap_actors::Interrupt;
use deskcap_computer::driver::{Object, Reply, Spaces};
use deskcap_computer::suite::Suite;
use deskcap_computer::wire::Executed;
use deskcap_computer::{Call, Choice, Computer, Episode, Readiness, Source, Spec};
use deskcap_core::error::{Code, Error, Result};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// What all the episodes of one server share.
pub struct Venue {
    /// With a suite, its source is replaced by each task's bundle.
    pub spec: Spec,
    pub suite: Option<Suite>,
    /// Whether every task gets the spec's screen, and not that of its demonstration.
    pub has_one_screen: bool,
    pub withheld_copy: Option<PathBuf>,
    pub allows_exec: bool,
    pub trajectories: Option<PathBuf>,
    pub spares: Spares,
    /// `None` is one for each episode.
    pub most_spares: Option<usize>,
    pub episodes: AtomicUsize,
}

/// What an episode is to begin with.
#[derive(Clone, Default)]
pub struct Wish {
    pub task: Option<String>,
    /// The task that the reset after this one will probably ask for.
    pub next: Option<String>,
    pub max_steps: Option<usize>,
    pub is_unlaunched: bool,
}

/// One run from a reset to the next.
#[derive(Clone)]
pub struct Run {
    pub computer: Computer,
    pub source: Source,
    /// As the server knows it, and as its bundle does.
    pub task: Option<(String, String)>,
    pub progress: Arc<Mutex<Progress>>,
    order: Order,
}

#[derive(Default)]
pub struct Progress {
    pub steps: usize,
    pub max_steps: Option<usize>,
    pub is_over: bool,
    pub trajectory: Option<Trajectory>,
    /// The latest commands, by their request's id.
    pub executed: VecDeque<(String, Executed)>,
}

pub struct Hosted {
    pub venue: Arc<Venue>,
    /// A reset holds it, so that the calls after it wait for the new run.
    run: tokio::sync::RwLock<Run>,
    /// Cancels every call that has come so far.
    ending: Mutex<Interrupt>,
    pub spaces: Mutex<Spaces>,
    /// As it was last seen.
    pub readiness: Mutex<Readiness>,
    pub is_looking: AtomicBool,
}

impl Venue {
    fn order(&self, task: Option<&str>) -> Result<(Order, Option<(String, String)>)> {
        let mut order = Order { spec: self.spec.clone(), bundle: None, withheld_copy: self.withheld_copy.clone() };
        let Some(suite) = &self.suite else {
            // A bundle that is served alone need not say which of its tasks is meant until the grade.
            let found = self.spec.source.task(task).map(|own| (own.name.clone(), own.name.clone()));
            return Ok((order, if task.is_some() { Some(found?) } else { found.ok() }));
        };
        let entry = suite.entry(task)?;
        order.bundle = Some(entry.folder.clone());
        if !self.has_one_screen {
            [order.spec.display.width, order.spec.display.height] = entry.screen;
        }
        Ok((order, Some((entry.name.clone(), entry.task.clone()))))
    }

    pub fn most_spares(&self) -> usize {
        let most = self.most_spares.unwrap_or(self.episodes.load(Ordering::Relaxed).max(1));
        if self.spec.backend == Choice::Here { 0 } else { most }
    }

    /// `last` is the run before, whose computer is used again if there is no spare and it is of the right kind.
    async fn begin(&self, wish: &Wish, last: Option<&Run>, call: Call) -> Result<(Run, Readiness)> {
        let name = wish.task.as_ref().or(last.and_then(|own| Some(&own.task.as_ref()?.0))).map(String::as_str);
        let ((order, task), (next, _)) = (self.order(name)?, self.order(wish.next.as_deref().or(name))?);
        let spare = if wish.is_unlaunched { None } else { self.spares.take(&order).await };
        let (launches, alike) = (!wish.is_unlaunched, last.filter(|own| own.order.is_like(&order)));
        let is_reused = spare.is_none() && alike.is_some();
        let Started { computer, source } = match (spare, alike) {
            (Some(spare), _) => spare,
            (_, Some(own)) => Started { computer: own.computer.clone(), source: own.source.clone() },
            _ => order.clone().start(call.clone()).await?,
        };
        let reset = move |episode: &mut Episode| {
            (is_reused || !launches).then(|| episode.reset(launches)).transpose().map(|_| episode.readiness.clone())
        };
        let readiness = computer.with(call, reset).await;
        if let Some(unused) = if readiness.is_ok() { last.map(|own| &own.computer) } else { Some(&computer) }
            .filter(|_| !is_reused)
            .cloned()
        {
            self.spares.close_later(async { Some(unused) });
        }
        let readiness = readiness?;
        self.spares.add(next, self.most_spares());
        let prompt = task.as_ref().and_then(|own| source.task(Some(&own.1)).ok()).map(|own| own.prompt.as_str());
        let title = task.as_ref().map_or(source.name(), |own| &own.0);
        let trajectory = self
            .trajectories
            .as_ref()
            .map(|folder| Trajectory::new(folder, title, prompt.unwrap_or_default()))
            .transpose()?;
        let progress = Mutex::new(Progress { max_steps: wish.max_steps, trajectory, ..Progress::default() }).into();
        Ok((Run { computer, source, task, progress, order }, readiness))
    }
}

impl Hosted {
    pub async fn start(venue: Arc<Venue>, wish: &Wish, call: Call) -> Result<Arc<Self>> {
        let (run, readiness) = venue.begin(wish, None, call).await?;
        let (ending, spaces, is_looking) = Default::default();
        Ok(Arc::new(Self { venue, run: run.into(), ending, spaces, readiness: readiness.into(), is_looking }))
    }

    pub async fn run(&self) -> Run {
        self.run.read().await.clone()
    }

    /// Runs `work` in its turn, unless the episode is reset or closed first.
    pub async fn with<T: Send + 'static>(
        &self,
        call: Call,
        work: impl FnOnce(&mut Episode, &Run) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let call = call.or_until(self.ending.lock().clone());
        let (run, spaces) = (self.run().await, *self.spaces.lock());
        let computer = run.computer.clone();
        let work = move |episode: &mut Episode| {
            episode.driver.spaces = spaces;
            work(episode, &run)
        };
        computer.with(call, work).await
    }

    pub fn cancel_calls(&self) {
        std::mem::take(&mut *self.ending.lock()).raise();
    }

    /// It goes on even if its caller leaves, so that no computer is left half taken.
    pub async fn reset(self: Arc<Self>, wish: Wish) -> Result<Readiness> {
        [&wish.task, &wish.next].into_iter().flatten().try_for_each(|name| self.venue.order(Some(name)).map(drop))?;
        self.cancel_calls();
        let resetting = tokio::spawn(async move {
            let mut run = self.run.write().await;
            let (next, readiness) = self.venue.begin(&wish, Some(&run), Call::default()).await?;
            (*run, *self.readiness.lock()) = (next, readiness.clone());
            Ok(readiness)
        });
        resetting.await.map_err(|error| Error::new(Code::Internal, error.to_string(), "Reset it again."))?
    }

    pub async fn close(&self) -> Result<()> {
        self.cancel_calls();
        self.run().await.computer.close().await
    }
}

impl Drive for Hosted {
    fn spaces(&self) -> Spaces {
        *self.spaces.lock()
    }

    async fn drive(&self, call: Call, tool: &'static str, arguments: Object) -> Result<Reply> {
        self.with(call, move |episode, run| {
            let reply = episode.drive(tool, arguments.clone());
            if let Some(trajectory) = &mut run.progress.lock().trajectory {
                let (words, picture) = match &reply {
                    Ok(own) => (own.structured["summary"].as_str().unwrap_or_default(), own.picture.as_ref()),
                    Err(error) => (&*error.message, None),
                };
                trajectory.add(
                    vec![(tool.to_owned(), arguments, words.to_owned())],
                    picture.map(|own| (&own.bytes[..], own.mime_type)),
                )?;
            }
            reply
        })
        .await
    }
}
