use super::{Grade, Result, Task};
use deskcap_computer::driver::arguments::{Screenshot, invalid};
use deskcap_computer::{Call, Choice, Request, Source, Spec, keys};
use serde_json::json;

/// Where a computer runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// `Local` if the application is installed on this machine, and otherwise `Docker`.
    #[default]
    Auto,
    /// A sandbox around this machine's own applications.
    Local,
    /// A container that installs what the bundle declares.
    Docker,
}

/// How a computer is started. By default its screen is 1280 by 800, and its backend is [`Backend::Auto`].
#[derive(Clone)]
pub struct EpisodeOptions {
    /// Its source is replaced at the start.
    pub(crate) spec: Spec,
    pub(crate) call: Call,
}

impl Default for EpisodeOptions {
    fn default() -> Self {
        Self { spec: Spec::of(Source::Empty), call: Call::default() }
    }
}

impl EpisodeOptions {
    /// The size of the screen, in pixels.
    pub fn screen(mut self, width: u16, height: u16) -> Self {
        (self.spec.display.width, self.spec.display.height) = (width, height);
        self
    }

    /// Where the computer runs.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.spec.backend = match backend {
            Backend::Auto => Choice::Auto,
            Backend::Local => Choice::Local,
            Backend::Docker => Choice::Docker,
        };
        self
    }

    pub(super) fn start(&self, source: Source) -> Result<Episode> {
        Ok(Episode(deskcap_computer::Episode::start(Spec { source, ..self.spec.clone() }, self.call.clone())?))
    }
}

/// An application that is installed on this machine, with the files that its home starts with.
#[derive(Clone)]
pub struct Application(Request);

impl Application {
    /// By the id of its desktop entry, such as `org.xfce.mousepad`.
    pub fn new(desktop_entry: impl Into<String>) -> Self {
        Self(Request { desktop_entry: desktop_entry.into(), ..Request::default() })
    }

    /// Adds an argument, such as the path from the home of a file to open.
    pub fn argument(mut self, word: impl Into<String>) -> Self {
        self.0.arguments.push(word.into());
        self
    }

    /// Adds a file, by its path from the home.
    pub fn file(mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.0.files.push((path.into(), content.into()));
        self
    }

    /// Starts it on a private desktop, and returns once it shows a window.
    pub fn start(&self, options: &EpisodeOptions) -> Result<Episode> {
        options.start(Source::Application(self.0.clone()))
    }
}

/// A private desktop with its application. Every method blocks, and dropping it ends the desktop.
///
/// ```no_run
/// deskcap::init();
/// let bundle = deskcap::Bundle::open("bundle")?;
/// let mut episode = bundle.start(&Default::default())?;
/// episode.type_text("buy milk")?;
/// episode.press("ctrl+s")?;
/// println!("{:?}", episode.grade(&bundle.task("add-milk")?)?.reward());
/// # Ok::<(), deskcap::Error>(())
/// ```
pub struct Episode(deskcap_computer::Episode);

impl Episode {
    /// The screen now, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        Ok(self.0.driver.picture(&mut self.0.desktop, &Screenshot::default())?.bytes.to_vec())
    }

    /// Runs any of an agent's tools, named without `computer_`, such as `scroll` or `accessibility_tree`. Its arguments
    /// and its result are those that the tool has over MCP.
    pub fn act(&mut self, tool: &str, arguments: serde_json::Value) -> Result<serde_json::Value> {
        let serde_json::Value::Object(arguments) = arguments else {
            return Err(invalid("the arguments are no JSON object", "Give an object, or {} for none.").into());
        };
        Ok(self.0.drive(tool, arguments)?.structured)
    }

    /// Clicks the left button at a pixel of the screen.
    pub fn click(&mut self, x: u16, y: u16) -> Result<()> {
        self.act("click", json!({"x": x, "y": y})).map(drop)
    }

    /// Types any Unicode text.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        self.act("type", json!({"text": text})).map(drop)
    }

    /// Presses one key or chord, such as `Enter` or `ctrl+s`.
    pub fn press(&mut self, chord: &str) -> Result<()> {
        self.act("key", json!({"keys": keys::translate(chord)})).map(drop)
    }

    /// Waits until the files have settled, and grades them. The task never enters the computer.
    pub fn grade(&self, task: &Task) -> Result<Grade> {
        Ok(Grade(self.0.grade_promptly(&task.0)?.grade))
    }

    /// Starts again from the seed, on a new desktop.
    pub fn reset(&mut self) -> Result<()> {
        Ok(self.0.reset(true)?)
    }
}
