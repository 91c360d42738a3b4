//! The running capture: samples, input lines and the clock, until one of them ends it.

use super::Controls;
use super::findings::checkpoint_line;
use super::journal::{Entry, Journal};
use super::news::News;
use super::recorder::{Recorder, Taken};
use crate::retry::Retrying;
use crate::sampler::{End, Ending, Observe, Observed, Sample, Sampler, TakeSample, end_abandoned};
use crate::supervisor::blocking;
use deskcap_core::capture::protocol::{Request, interpret};
use deskcap_core::capture::{EndReason, STOP, TIME_LIMIT, Window};
use deskcap_core::error::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);
const SCREENSHOT_LIMIT: Duration = Duration::from_secs(10);

pub struct Session<'a> {
    pub sampler: Retrying<Sampler>,
    pub recorder: Recorder,
    pub journal: Journal,
    pub controls: Controls<'a>,
    pub window_opened: Arc<Notify>,
    pub started: Instant,
    /// Whether the last window to be announced was a main one.
    pub announced: Option<bool>,
    /// Of the checkpoints so far.
    pub names: Vec<String>,
    /// As of the last entry in the journal.
    pub observed: Observed,
    /// The capture's folder, if screenshots are kept in it.
    pub pictures: Option<std::path::PathBuf>,
    /// Whether a panel can start an application once all have quit.
    pub outlives_applications: bool,
}

impl Session<'_> {
    pub fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    /// Watches the launched application for at most `limit`, and takes every checkpoint but `exit`.
    pub async fn watch(&mut self, limit: Duration) -> Result<EndReason> {
        let reason = self.until_end(limit).await?;
        self.sample(true).await;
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
            let is_gone = self.sample(line.is_some()).await && !self.outlives_applications;
            if let Some(line) = line.take() {
                let taken: Vec<&str> = self.names.iter().map(String::as_str).collect();
                match interpret(&line, self.elapsed_ms(), &taken) {
                    Request::Stop => return Ok(EndReason::Stop),
                    Request::Checkpoint(name) => self.checkpoint(&name).await?,
                    Request::Refused(reason) => (self.controls.progress)(&reason),
                }
            } else if is_gone && gone_since.is_some_and(|since: Instant| since.elapsed() >= SAMPLE_INTERVAL) {
                return Ok(EndReason::ApplicationExited);
            }
            gone_since = is_gone.then(|| gone_since.unwrap_or_else(Instant::now));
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

    /// Whether the application is known to have gone. The capture goes on without a sample that fails.
    async fn sample(&mut self, is_thorough: bool) -> bool {
        let sample = self.sampler.poll(TakeSample { is_thorough }).await;
        sample.inspect(|sample| self.announce(sample)).is_some_and(|sample| sample.is_gone)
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

    pub async fn baseline(&mut self) -> Result<()> {
        let taken = self.recorder.baseline(&self.controls.interrupt).await?;
        self.acknowledge(None, taken).await
    }

    pub async fn checkpoint(&mut self, name: &str) -> Result<()> {
        let (at_ms, news) = (self.elapsed_ms(), self.observe().await);
        self.take_screenshot().await;
        let taken = self.recorder.checkpoint(name, at_ms, &self.observed.held).await?;
        self.acknowledge(news, taken).await
    }

    /// The capture goes on without a picture that fails.
    async fn take_screenshot(&self) {
        let Some(folder) = self.pictures.clone() else { return };
        let (at, windows) = (self.names.len(), self.observed.windows.clone());
        let taking =
            tokio::time::timeout(SCREENSHOT_LIMIT, blocking(move || crate::screenshot::keep(&folder, at, &windows)));
        if let Err(cause) = taking.await.unwrap_or_else(|late| Err(late.into())) {
            (self.controls.progress)(&format!("no screenshot was taken: {cause}"));
        }
    }

    /// What the journal lacks of all that the sampler has seen. The caller must write it.
    pub async fn observe(&mut self) -> Option<Entry> {
        let observed = self.sampler.ask(Observe(self.started)).await.ok()?;
        let news = News::between(&self.observed, &observed);
        self.observed = observed;
        Some(Entry::Seen(news))
    }

    /// The line is printed only once the checkpoint would survive a crash.
    async fn acknowledge(&mut self, news: Option<Entry>, taken: Taken) -> Result<()> {
        let line = checkpoint_line(&taken.checkpoint);
        self.names.push(taken.checkpoint.name.clone());
        self.journal.write(news.into_iter().chain([Entry::Taken(Box::new(taken))])).await?;
        (self.controls.progress)(&line);
        Ok(())
    }

    /// Ends what the capture started, even if the sampler cannot.
    pub async fn end(&self, token: String) -> Ending {
        match self.sampler.ask(End).await {
            Ok(ending) => ending,
            Err(_) => {
                let seen = self.sampler.ask(Observe(self.started)).await.unwrap_or_default().processes;
                blocking(move || end_abandoned(&token, &seen)).await
            }
        }
    }
}
