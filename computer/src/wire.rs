//! What the host and the resident of a computer say to each other. Both are the same build, so nothing here is stored
//! or promised.
//!
//! A packet is a count, then that many parts, each after its length. The first part is JSON, and the rest are blobs.

use deskcap_core::capture::ExitStatus;
use deskcap_core::demonstration::{self, Action, Bounds, Button};
use deskcap_core::error::Result;
use deskcap_core::service::Service;
use deskcap_exporters::manifest;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};

/// The most that one packet carries, and so the largest seed, upload or reading of files.
pub const PACKET_BYTES: u64 = 2 << 30;

pub type Blobs = Vec<Vec<u8>>;

#[derive(Serialize, Deserialize)]
pub enum ToResident {
    Call(u64, Box<Request>),
    /// Cuts short the call with this number, and any before it.
    Cancel(u64),
}

#[derive(Serialize, Deserialize)]
pub enum ToHost {
    Answer(u64, Result<serde_json::Value>),
    /// What a watched screen now shows in this area; the blob is a PNG.
    Patch(Area),
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Boot(Boot),
    /// Before a launch or a capture: sets what opens each kind of file, and starts the services and the panel.
    Furnish(Furnishing),
    /// Once the first application shows: opens those of the others that are open at the start.
    OpenOthers,
    /// Waits until nothing runs and the screen has stopped changing, for a short while at most.
    AwaitSettled,
    /// Answers whether no process had work left within this time.
    AwaitIdle {
        timeout_ms: u64,
    },
    /// Answers the pointer's place.
    Cursor,
    /// Answers [`deskcap_core::episode::Live`].
    Live,
    /// Answers what has gone wrong on the computer that is not the agent's doing, if anything.
    Fault,
    /// In place of a boot. The blob is the file, and the answer is a `Result` with what the command printed.
    RunReader(ReaderRun),
    /// A bundle's seed, as JSON. The blobs are its files, in order.
    Plant(serde_json::Value),
    /// Paths from the home, one for each blob.
    Write(Vec<String>),
    /// Fails if the application is not installed.
    Find(Launch),
    /// In place of any that was launched before.
    Launch(Launch),
    /// Ends the applications and the services, and leaves the desktop.
    Quit,
    /// Answers [`Shown`].
    AwaitWindow {
        class: Option<String>,
        timeout_ms: u64,
    },
    /// Answers the screen's hash, with a PNG unless the hash is this one.
    Screenshot(Option<u64>),
    /// Sends patches at most this often, or with `None`, no more.
    Watch(Option<Watch>),
    Act(Action),
    Point(Pointing),
    /// Answers [`Stillness`].
    AwaitStill {
        quiet_ms: u64,
        timeout_ms: u64,
    },
    /// Waits until the application has handled its input so far, or for this long.
    CatchUp {
        timeout_ms: u64,
    },
    Windows,
    /// Answers [`Scene`].
    Scene,
    /// Answers the [`Node`] at a point of the window or the menu that lies there, if it has a name.
    Control(Area, [u16; 2]),
    Tree {
        max_nodes: usize,
    },
    /// Answers every regular file at or below these paths.
    List(Vec<String>),
    /// Answers one hash of the names and bytes of those files.
    Digest(Vec<String>),
    /// This and the next four answer a `Result`, whose error is why the home could not be read.
    Names(String),
    PathsIn(String),
    HasFolder(String),
    Exists(String),
    /// One blob, or none if the file is absent.
    Read(String),
    Exec(Exec),
    StartCapture {
        desktop_entry: String,
        arguments: Vec<String>,
        state_paths: Vec<String>,
        package_file: Option<String>,
    },
    /// Answers the line that acknowledges it.
    Checkpoint(String),
    /// Answers the paths in the capture's folder but for these, one for each blob.
    CaptureSoFar(BTreeSet<String>),
    /// The same, once the capture has ended.
    StopCapture(BTreeSet<String>),
}

#[derive(Serialize, Deserialize)]
pub struct ReaderRun {
    pub argv: Vec<String>,
    pub stdin: String,
    /// The name of the file's copy.
    pub name: String,
    pub seconds: u64,
    pub display: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Display {
    pub width: u16,
    pub height: u16,
    /// Software OpenGL through GLX, which costs about 50 MB and a slower start.
    pub gl: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Boot {
    pub display: Display,
    /// Whether the applications are kept out of the services' folder.
    pub is_confined: bool,
    pub memory_mb: u64,
    /// `None` where a limit would count the processes of other computers too.
    pub processes: Option<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Furnishing {
    /// The first is the one that is launched.
    pub applications: Vec<Declared>,
    pub services: Vec<Service>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Declared {
    pub desktop_entry: Option<String>,
    /// Without one, it is that of its entry.
    pub name: Option<String>,
    pub launch: Launch,
    pub open: bool,
}

impl Furnishing {
    pub fn shipped(name: &str, first: &manifest::Launch, also: &[manifest::Further], services: &[Service]) -> Self {
        let further = |own: &manifest::Further| Declared {
            desktop_entry: Some(own.desktop_entry.clone()),
            name: Some(own.name.clone()),
            launch: Launch::Command { command: own.command.clone(), working_directory: own.working_directory.clone() },
            open: own.open,
        };
        let first = Declared {
            desktop_entry: first.desktop_entry.clone(),
            name: Some(name.into()),
            launch: first.into(),
            open: true,
        };
        Self {
            applications: [first].into_iter().chain(also.iter().map(further)).collect(),
            services: services.to_vec(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Launch {
    Command { command: Vec<String>, working_directory: String },
    DesktopEntry { id: String, arguments: Vec<String> },
}

impl From<&manifest::Launch> for Launch {
    fn from(launch: &manifest::Launch) -> Self {
        Self::Command { command: launch.command.clone(), working_directory: launch.working_directory.clone() }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Watch {
    pub interval_ms: u64,
    /// Whether each patch is the whole screen, or only what changed.
    pub whole: bool,
}

/// Half an action, from a person's mouse.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Pointing {
    Move { x: u16, y: u16 },
    Button { button: Button, down: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

impl From<Area> for Bounds {
    fn from(Area { x, y, width, height }: Area) -> Self {
        [x, y, width as i32, height as i32]
    }
}

/// How a wait for a still screen ended.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stillness {
    Still,
    /// The screen kept changing, while the application answered promptly.
    Moving,
    /// The application was working, or was not given the processor.
    Busy,
}

/// How far an application has come.
#[derive(Serialize, Deserialize)]
pub enum Shown {
    Main,
    /// Only a dialog, by its title, which probably waits for an answer.
    Dialog(String),
    Nothing {
        stderr: String,
    },
    Exited {
        status: ExitStatus,
        stderr: String,
    },
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub id: u32,
    pub title: String,
    pub class: String,
    pub instance: String,
    /// `normal`, `dialog`, `splash` and so on.
    #[serde(rename = "type")]
    pub window_type: String,
    /// Neither a splash screen, a dialog nor a tool window.
    pub main: bool,
    pub focused: bool,
    pub visible: bool,
    /// In screen pixels, without the frame.
    pub bounds: Area,
}

impl Window {
    pub fn is_panel(&self) -> bool {
        self.window_type == "dock"
    }
}

impl From<&Window> for demonstration::Window {
    fn from(window: &Window) -> Self {
        let Window { title, class, main, bounds, .. } = window.clone();
        Self { title, class, is_dialog: !main && !window.is_panel(), bounds: bounds.into() }
    }
}

/// What lies on the screen, each list from the lowest.
#[derive(Default, Serialize, Deserialize)]
pub struct Scene {
    pub windows: Vec<Window>,
    pub menus: Vec<Area>,
    /// Those of the menus that drop down from a field.
    pub lists: Vec<Area>,
}

impl Scene {
    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Window> {
        self.windows.iter().filter(|own| own.visible)
    }

    pub fn focused(&self) -> Option<&Window> {
        self.shown().find(|own| own.focused)
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    /// False when no application on the screen offers one; `reason` then says more.
    pub available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the bound on nodes or on time left some out.
    pub truncated: bool,
    /// What is showing, depth first.
    pub nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Node {
    pub depth: usize,
    pub role: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub states: Vec<String>,
    /// In screen pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Area>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exec {
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    pub env: BTreeMap<String, String>,
    pub timeout_ms: u64,
}

impl Exec {
    /// A short command of deskcap's own, run in the home.
    pub fn brief(words: &[&str]) -> Self {
        let argv = words.iter().map(|word| (*word).to_owned()).collect();
        Self { argv, cwd: None, env: BTreeMap::new(), timeout_ms: 30_000 }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Executed {
    /// Negative for a signal.
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
    pub timed_out: bool,
}

pub fn write(out: &mut impl Write, header: &impl Serialize, blobs: &[Vec<u8>]) -> io::Result<()> {
    out.write_all(&(blobs.len() as u64 + 1).to_le_bytes())?;
    for part in [&serde_json::to_vec(header)?].into_iter().chain(blobs) {
        out.write_all(&(part.len() as u64).to_le_bytes())?;
        out.write_all(part)?;
    }
    out.flush()
}

/// Memory grows only with what really arrives, whatever the lengths say.
pub fn read<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<(T, Blobs)> {
    fn number(input: &mut impl Read) -> io::Result<u64> {
        let mut bytes = [0; 8];
        input.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
    }
    fn part(input: &mut impl Read) -> io::Result<Vec<u8>> {
        let length = number(input)?;
        let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
        let count = input.take(length).read_to_end(&mut bytes)?;
        if count as u64 == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
    let input = &mut input.take(PACKET_BYTES);
    let count = number(input)?;
    let header = serde_json::from_slice(&part(input)?)?;
    Ok((header, (1..count).map(|_| part(input)).collect::<io::Result<_>>()?))
}
