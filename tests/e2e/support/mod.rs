//! Running the binary and outside tools.

pub mod apt;
pub mod desktop;
pub mod made;
pub mod mcp;
pub mod served;

use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

pub const DESKCAP: &str = env!("CARGO_BIN_EXE_deskcap");

/// A path in the checkout.
pub fn project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The result of a command that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 0, "{self:?}");
        self.json()
    }

    /// The message of a command that must have been refused with `code`.
    #[track_caller]
    pub fn refused(&self, code: &str) -> String {
        let error = &self.json()["error"];
        assert_eq!((self.status, error["code"].as_str()), (2, Some(code)), "{self:?}");
        assert!(!error["next_step"].as_str().unwrap().is_empty());
        error["message"].as_str().unwrap().to_owned()
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Ran {
    command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs the tools")).into()
}

/// Runs deskcap with words and paths mixed: `deskcap(&[&"view", &path])`.
#[track_caller]
pub fn deskcap(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    run(Command::new(DESKCAP).args(arguments))
}

/// The output of an outside tool that must succeed.
#[track_caller]
pub fn tool(command: &mut Command) -> String {
    let ran = run(command);
    assert_eq!(ran.status, 0, "{command:?}: {ran:?}");
    ran.stdout
}

/// A program of the Python environment that `scripts/test` makes. It gets none of the user's settings or keys.
pub fn from_venv(program: &str, home: &Path) -> Command {
    let mut command = Command::new(project("target/venv/bin").join(program));
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home).current_dir(home);
    // Otherwise a library of agentenv's fetches a price list as it is imported.
    command.env("LITELLM_LOCAL_MODEL_COST_MAP", "True").env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

/// Writes a file, and the folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
    let path = path.as_ref();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
    path.to_owned()
}

#[track_caller]
pub fn read_json(path: impl AsRef<Path>) -> Value {
    let path = path.as_ref();
    let bytes = std::fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    serde_json::from_slice(&bytes).unwrap_or_else(|error| panic!("{path:?}: {error}"))
}

/// Polls until `probe` gives a value. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
