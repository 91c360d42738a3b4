use deskcap_core::error::{self, Blame};
use deskcap_core::phrase::Parameter;

/// Why something did not happen, and what to do next.
///
/// ```
/// let error = deskcap::Task::open("no-such-task.json").unwrap_err();
/// assert_eq!(error.code(), "not_found");
/// assert!(!error.is_fault());
/// ```
#[derive(Clone, Debug)]
pub struct Error(pub(crate) error::Error);

/// The result of whatever can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The `code` that the command prints in JSON, such as `invalid_task`.
    pub fn code(&self) -> String {
        serde_json::json!(self.0.code).as_str().unwrap_or_default().to_owned()
    }

    /// What to do about it, as a sentence.
    pub fn next_step(&self) -> String {
        let name = |parameter: Parameter| match parameter {
            Parameter::Prompt | Parameter::Pin | Parameter::Free | Parameter::Resave => {
                format!("`Drafter::{}`", parameter.words().concat())
            }
            _ => format!("the command line's {}", parameter.flag()),
        };
        self.0.clone().worded(name).next_step
    }

    /// Whether the machine is to blame, and not the input. A fault must never be counted as a reward of 0.
    pub fn is_fault(&self) -> bool {
        self.0.blame() == Blame::Machine
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<error::Error> for Error {
    fn from(error: error::Error) -> Self {
        Self(error)
    }
}

#[doc(hidden)]
impl From<Error> for error::Error {
    fn from(error: Error) -> Self {
        error.0
    }
}
