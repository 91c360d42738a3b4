//! The running capture: samples, input lines and the clock, until one of them ends it.

use super::recorder::Recorder;
use super::{Controls, findings};
use crate::sampler::{ListHeld, Sample, Sampler, TakeSample};
use crate::supervisor::ask;
use deskcap_core::capture::protocol::{Request, interpret};
use deskcap_core::capture::{EndReason, STOP, TIME_LIMIT, Window};
use deskcap_core::error::Result;
use kameo::actor::ActorRef;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);

pub struct Session<'a> {
    pub sampler: ActorRef<Sampler>,
    pub recorder: Recorder,
    pub controls: Controls<'a>,
    pub window_opened: Arc<Notify>,
    pub started: Instant,
    /// Whether the last window to be announced was a main one.
    pub announced: Option<bool>,
}

impl Session<'_> {
    pub fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    /// Watches the launched application for at most `limit`, and takes every checkpoint but `exit`.
    pub async fn watch(&mut self, limit: Duration) -> Result<EndReason> {
        let reason = self.until_end(limit).await?;
        match reason {
            // Ctrl-C also ends a driver in the same pipeline, and its end of input can arrive first.
            _ if self.controls.interrupt.is_raised() => return Ok(EndReason::Cancelled),
            EndReason::Stop | EndReason::EndOfInput => self.checkpoint(STOP).await?,
            EndReason::TimeLimit => self.checkpoint(TIME_LIMIT).await?,
            EndReason::ApplicationExited | EndReason::Cancelled => {}
        }
        Ok(reason)
    }

    async fn until_end(&mut self, limit: Duration) -> Result<EndReason> {
        let (launched, mut gone_since, mut line) = (Instant::now(), None, None::<String>);
        loop {
            // A line is handled after a fresh sample, so that its checkpoint knows what is open.
            let sample = ask(&self.sampler, TakeSample).await?;
            self.announce(&sample);
            if let Some(line) = line.take() {
                let taken: Vec<&str> = self.recorder.state.checkpoints.iter().map(|taken| &*taken.name).collect();
                match interpret(&line, self.elapsed_ms(), &taken) {
                    Request::Stop => return Ok(EndReason::Stop),
                    Request::Checkpoint(name) => self.checkpoint(&name).await?,
                    Request::Refused(reason) => (self.controls.progress)(&reason),
                }
            } else if sample.is_gone && gone_since.is_some_and(|since: Instant| since.elapsed() >= SAMPLE_INTERVAL) {
                return Ok(EndReason::ApplicationExited);
            }
            gone_since = sample.is_gone.then(|| gone_since.unwrap_or_else(Instant::now));
            let Some(time_left) = limit.checked_sub(launched.elapsed()) else { return Ok(EndReason::TimeLimit) };
            tokio::select! {
                biased;
                () = self.controls.interrupt.raised() => return Ok(EndReason::Cancelled),
                next = self.controls.lines.recv() => match next {
                    Some(next) => line = Some(next),
                    None => return Ok(EndReason::EndOfInput),
                },
                () = self.window_opened.notified() => {}
                () = tokio::time::sleep(time_left.min(SAMPLE_INTERVAL)) => {}
            }
        }
    }

    fn announce(&mut self, sample: &Sample) {
        let Some(window @ Window { window_type, .. }) = &sample.window else { return };
        let title = window.titles.last().map_or("", String::as_str);
        let line = match (self.announced, window.is_main()) {
            (None, true) => format!("window opened: {title}"),
            (None, false) => format!("window opened ({window_type}, not yet a main window): {title}"),
            (Some(false), true) => format!("main window shown: {title}"),
            _ => return,
        };
        self.announced = Some(window.is_main());
        (self.controls.progress)(&line);
    }

    pub async fn checkpoint(&mut self, name: &str) -> Result<()> {
        let (at_ms, held) = (self.elapsed_ms(), ask(&self.sampler, ListHeld).await?);
        let taken = self.recorder.checkpoint(name, at_ms, &held).await?;
        (self.controls.progress)(&findings::checkpoint_line(taken));
        Ok(())
    }
}
