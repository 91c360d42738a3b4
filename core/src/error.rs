//! The error every deskcap library returns: a stable code, the cause, and the next step.

use crate::phrase::{Parameter, Phrase};
use serde::{Deserialize, Serialize};

/// Why an operation did not happen. The `snake_case` spelling of each variant is a promise to scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    Usage,
    NotFound,
    UnknownFormat,
    NoDisplay,
    NoWindowManager,
    WindowListUnreadable,
    AlreadyRunning,
    NoHome,
    DesktopEntryNotFound,
    DesktopEntryInvalid,
    ProgramNotFound,
    ProgramOnRelativePath,
    LaunchFailed,
    OutputNotEmpty,
    OutputNotOwned,
    OutputPath,
    NotACapture,
    UnfinishedCapture,
    CaptureRunning,
    NewerFormat,
    DamagedBundle,
    UnknownCheckpoint,
    CheckpointOrder,
    InvalidName,
    InvalidTask,
    TaskNotValid,
    NoChange,
    UnknownChoice,
    NoWindow,
    NotInstallable,
    ExtraPackage,
    PackageUrl,
    DownloadInstall,
    Runtime,
    Withhold,
    Consent,
    SeedSecret,
    SeedUnsearchable,
    NotABundle,
    InvalidArgument,
    OutOfBounds,
    StaleFrame,
    /// No window has the keyboard.
    TargetUnavailable,
    Unsupported,
    PermissionDenied,
    UnknownComputer,
    OutOfOrder,
    /// The computer did not start, or has ended.
    DeviceUnavailable,
    Timeout,
    NoEngine,
    ImageBuild,
    CleanupUnverified,
    NoDemonstration,
    DamagedDemonstration,
    /// A replay met a screen that was not the recorded one.
    Diverged,
    Io,
    Internal,
    Interrupted,
}

/// Whose problem an error is, which decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Input,
    Machine,
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// As the command line words it.
    pub next_step: String,
    /// The next step, if it names a parameter.
    #[serde(skip)]
    advice: Option<Box<Phrase>>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: Code, message: impl Into<String>, next_step: impl Into<Phrase>) -> Self {
        let (next_step, advice) = next_step.into().split();
        Self { code, message: message.into(), next_step, advice }
    }

    /// The same error, with another next step.
    pub fn advising(self, next_step: impl Into<Phrase>) -> Self {
        Self::new(self.code, self.message, next_step)
    }

    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub fn advises(&self, parameter: Parameter) -> bool {
        self.advice.as_ref().is_some_and(|advice| advice.names(parameter))
    }

    /// With each parameter called what `name` calls it.
    pub fn worded(self, name: impl Fn(Parameter) -> String) -> Self {
        Self { next_step: self.advice.as_ref().map_or(self.next_step, |advice| advice.worded(name)), ..self }
    }

    /// A failed system call. `action` completes "could not …".
    pub fn io(action: impl std::fmt::Display, cause: impl Into<std::io::Error>) -> Self {
        use std::io::ErrorKind as Kind;
        let cause = cause.into();
        let (code, next_step) = match cause.kind() {
            Kind::NotFound | Kind::NotADirectory => (Code::NotFound, "Check the spelling of the path."),
            Kind::IsADirectory => (Code::Usage, "Name a file, not a folder."),
            Kind::PermissionDenied => (Code::Io, "Check the owner and permissions of the path."),
            Kind::StorageFull | Kind::QuotaExceeded => (Code::Io, "Free some disk space, or write to another disk."),
            _ => (Code::Io, "Mend the cause and run the command again."),
        };
        Self::new(code, format!("could not {action}: {cause}"), next_step)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Code::Internal, message, "This is a fault in deskcap. Please report it with the command you ran.")
    }

    pub fn interrupted() -> Self {
        Self::new(Code::Interrupted, "interrupted, and nothing was written", "Run the command again when ready.")
    }

    pub fn blame(&self) -> Blame {
        match self.code {
            Code::CleanupUnverified | Code::Io | Code::Internal => Blame::Machine,
            Code::DeviceUnavailable | Code::Timeout | Code::NoEngine | Code::ImageBuild => Blame::Machine,
            Code::Interrupted => Blame::Interrupted,
            _ => Blame::Input,
        }
    }
}

/// For a failure that changes nothing for the caller.
pub trait OrLog {
    /// `action` completes "could not …".
    fn or_log(self, action: &str);
}

impl<T, E: std::fmt::Display> OrLog for Result<T, E> {
    fn or_log(self, action: &str) {
        if let Err(error) = self {
            tracing::debug!(%error, "could not {action}");
        }
    }
}
