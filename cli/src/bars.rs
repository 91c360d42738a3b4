//! A progress bar on a terminal, for a stage of work that takes long. It leaves no trace, and a pipe gets nothing.

use deskcap_actors::Stage;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread::JoinHandle;
use std::time::Duration;

/// A shorter stage would only flicker.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(100);

struct Bar {
    progress: ProgressBar,
    /// The thread that draws ends when the channel is closed.
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

pub fn meter(work: &'static str, steps: Option<usize>) -> Stage {
    if !io::stderr().is_terminal() {
        return Stage::default();
    }
    let bar = Bar::start(work, steps);
    Stage::new(move |steps| bar.advance(steps))
}

impl Bar {
    fn start(work: &'static str, steps: Option<usize>) -> Self {
        let progress = ProgressBar::with_draw_target(steps.map(|steps| steps as u64), ProgressDrawTarget::hidden());
        let (drawn, (open, closed)) = (progress.clone(), mpsc::channel::<()>());
        let thread = std::thread::spawn(move || {
            let mut wait = DELAY;
            while closed.recv_timeout(std::mem::replace(&mut wait, FRAME)) == Err(Timeout) {
                let figures = match (steps, drawn.position()) {
                    (Some(_), _) => "{bar:24} {human_pos} of {human_len} ",
                    (None, 0) => "",
                    (None, _) => "{human_pos} ",
                };
                if let Ok(style) =
                    ProgressStyle::with_template(&format!("{{spinner}} {work} {figures}{{elapsed:.dim}}"))
                {
                    drawn.set_style(style);
                }
                if drawn.is_hidden() {
                    drawn.set_draw_target(ProgressDrawTarget::stderr());
                }
                drawn.tick();
            }
        });
        Self { progress, painter: Some((open, thread)) }
    }

    fn advance(&self, steps: usize) {
        self.progress.inc(steps as u64);
    }
}

/// The bar is gone before the next line is printed.
impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((open, thread)) = self.painter.take() {
            drop(open);
            // A panic of the painter has been printed, and spoils no result.
            let _ = thread.join();
        }
        self.progress.finish_and_clear();
    }
}
