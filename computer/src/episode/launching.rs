//! The application on a computer: its launch, its window and its end.

use super::Episode;
use crate::Source;
use crate::desktop::{LONG_TIMEOUT, TIMEOUT};
use crate::wire::{Furnishing, Request, Shown};
use deskcap_core::error::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use std::time::Duration;

/// Of the stderr of an application that did not launch.
const LAST_LINES: usize = 20;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Readiness {
    /// Whether the application's main window is open. A splash screen or a dialog is not one.
    pub ready: bool,
    pub detail: String,
}

impl Readiness {
    pub(super) fn unlaunched() -> Self {
        Self { ready: false, detail: "the application is not launched".into() }
    }
}

impl From<Shown> for Readiness {
    fn from(shown: Shown) -> Self {
        let detail = match &shown {
            Shown::Main => "the application's main window is open".to_owned(),
            Shown::Dialog(title) => format!("only {title:?} is open, which is a dialog or has another window class"),
            Shown::Nothing { .. } | Shown::Exited { .. } => "the application has no window open".to_owned(),
        };
        Self { ready: matches!(shown, Shown::Main), detail }
    }
}

impl Episode {
    /// Launches the application, and waits for its window.
    pub fn launch(&mut self) -> Result<()> {
        self.launch_by(self.spec.source.furnishing())
    }

    pub(crate) fn launch_by(&mut self, furnishing: Furnishing) -> Result<()> {
        let Some(launch) = furnishing.applications.first().map(|own| own.launch.clone()) else {
            self.readiness = Readiness { ready: true, detail: "the desktop is up, with no application".into() };
            return Ok(());
        };
        let launched = self.furnish(furnishing).and_then(|()| self.desktop.ask::<()>(Request::Launch(launch), TIMEOUT));
        let launched = launched.and_then(|()| self.await_window());
        tracing::debug!(is_launched = launched.is_ok(), "waited for the application");
        self.launch_fault = launched.as_ref().err().map(|fault| format!("the application did not launch: {fault}"));
        launched
    }

    pub(crate) fn furnish(&self, furnishing: Furnishing) -> Result<()> {
        self.desktop.ask(Request::Furnish(furnishing), LONG_TIMEOUT)
    }

    /// Ends the applications and the services, and leaves the desktop.
    pub fn quit(&self) -> Result<()> {
        self.desktop.ask(Request::Quit, LONG_TIMEOUT)
    }

    pub(crate) fn await_window(&mut self) -> Result<()> {
        let name = self.spec.source.name().to_owned();
        self.desktop.call.report(&format!("waiting for the window of {name}"));
        let failed = |what: String, stderr: &str| {
            let lines: Vec<&str> = stderr.lines().collect();
            let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
            let said =
                if last.is_empty() { ", and printed nothing".into() } else { format!(". Its last lines:\n{last}") };
            let next_step = "Mend what it says. One that needs OpenGL wants the gl option, and Electron --no-sandbox.";
            Err(Error::new(Code::LaunchFailed, format!("{name} {what}{said}"), next_step))
        };
        match self.shown(LONG_TIMEOUT)? {
            Shown::Exited { status, stderr } => match (status.code, status.signal) {
                (Some(code), _) => failed(format!("exited at launch with status {code}"), &stderr),
                (_, Some(signal)) => failed(format!("was ended at launch by signal {signal}"), &stderr),
                _ => failed("exited at launch".into(), &stderr),
            },
            Shown::Nothing { stderr } => failed(format!("showed no window in {} s", LONG_TIMEOUT.as_secs()), &stderr),
            shown => {
                self.readiness = shown.into();
                self.desktop.ask(Request::OpenOthers, LONG_TIMEOUT * 2)
            }
        }
    }

    fn shown(&self, limit: Duration) -> Result<Shown> {
        let (class, timeout_ms) = (self.spec.source.window_class(), limit.as_millis() as u64);
        self.desktop.ask(Request::AwaitWindow { class, timeout_ms }, limit + TIMEOUT)
    }

    /// Whether the application's main window is open now.
    pub fn look_ready(&self) -> Result<Readiness> {
        let shown = self.shown(Duration::ZERO)?;
        Ok(if matches!(self.spec.source, Source::Empty) { self.readiness.clone() } else { shown.into() })
    }
}
