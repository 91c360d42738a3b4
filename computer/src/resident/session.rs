//! The servers of a desktop: Xvfb, a session bus and Openbox, and the environment that leads to them.

use super::children::{Process, Tail};
use super::x::X;
use super::{RUNTIME, accessibility, associations, confinement, poll};
use crate::HOME;
use crate::wire::Display;
use deskcap_actors::capture::RUN_TOKEN_VARIABLE;
use deskcap_core::error::{Code, Error, Result};
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

const START_LIMIT: Duration = Duration::from_secs(60);

pub struct Session {
    pub x: X,
    pub display: String,
    pub bus: String,
    pub bus_process: Process,
    /// On a desktop with several applications, what each carries so that it can be followed and ended.
    pub token: Option<String>,
}

impl Session {
    pub fn start(size: Display) -> Result<Self> {
        prepare().map_err(|error| Error::io(format!("prepare {RUNTIME}"), error))?;
        // A lock or a socket that a dead server left must not block the start.
        let socket = |number: u32| format!("/tmp/.X11-unix/X{number}");
        let is_free = |number: &u32| {
            [socket(*number), format!("/tmp/.X{number}-lock")].iter().all(|path| fs::symlink_metadata(path).is_err())
        };
        let number = (0..u32::MAX).find(is_free).unwrap_or_default();
        let (display, bus) = (format!(":{number}"), format!("unix:path={RUNTIME}/bus"));

        // An abstract socket would be open to the whole network namespace, and a key that repeats by itself would be
        // typed twice on a busy machine.
        let mut xvfb = server("Xvfb");
        xvfb.arg(&display).args("-displayfd 1 -noreset -nolisten tcp -nolisten local -r -s 0 -dpi 96".split(' '));
        xvfb.args(["-screen", "0", &format!("{}x{}x24", size.width, size.height)]);
        xvfb.args([if size.gl { "+extension" } else { "-extension" }, "GLX"]);
        let mut xvfb = Server::start(xvfb, "xvfb")?;
        // Services that the bus starts inherit its environment.
        let mut daemon = command("dbus-daemon", &display, &bus);
        daemon.args(["--session", "--nofork", "--print-address", &format!("--address={bus}")]);
        let mut daemon = Server::start(daemon, "dbus")?;

        // Xvfb listens well before it answers, and its clients load meanwhile.
        xvfb.await_that(|| Ok(UnixStream::connect(socket(number)).ok()))?;
        let mut openbox = server("openbox");
        openbox.args(["--sm-disable", "--config-file", &format!("{RUNTIME}/openbox.xml")]).env("DISPLAY", &display);
        let mut openbox = Server::start(openbox, "openbox")?;
        Tail::of(openbox.process.child.stdout.take());
        daemon.await_line()?;
        accessibility::warm_up(bus.clone());
        xvfb.await_line()?;
        let x = X::connect(&display)?;
        openbox.await_that(|| x.window_manager())?;
        Ok(Self { x, display, bus, bus_process: daemon.process, token: None })
    }

    /// A program as the desktop's user would start it, with no input and no output.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program, &self.display, &self.bus);
        command.envs(self.token.iter().map(|token| (RUN_TOKEN_VARIABLE, token)));
        command
    }
}

fn prepare() -> std::io::Result<()> {
    DirBuilder::new().mode(0o700).create(RUNTIME)?;
    fs::create_dir_all("/tmp/.X11-unix")?;
    fs::write(format!("{RUNTIME}/openbox.xml"), include_str!("../../config/openbox.xml"))?;
    ["gtk-3.0", "gtk-4.0"].iter().try_for_each(|toolkit| {
        fs::create_dir_all(format!("{RUNTIME}/xdg/{toolkit}"))?;
        fs::write(format!("{RUNTIME}/xdg/{toolkit}/settings.ini"), include_str!("../../config/gtk.ini"))
    })
}

/// A server keeps its caches out of the home.
pub fn server(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs([("PATH", crate::PATH), ("LANG", "C.UTF-8"), ("HOME", RUNTIME)]).current_dir(HOME);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn command(program: impl AsRef<OsStr>, display: &str, bus: &str) -> Command {
    let mut command = server(program);
    command.envs([
        ("HOME", HOME),
        ("USER", "user"),
        ("LOGNAME", "user"),
        ("SHELL", "/bin/sh"),
        ("DISPLAY", display),
        ("DBUS_SESSION_BUS_ADDRESS", bus),
        ("XDG_RUNTIME_DIR", RUNTIME),
        ("XDG_CONFIG_DIRS", &format!("{RUNTIME}/xdg:/etc/xdg")),
        ("XDG_DATA_DIRS", &format!("{}:/usr/local/share:/usr/share", associations::data_folder())),
        ("GNOME_ACCESSIBILITY", "1"),
        ("XDG_SESSION_TYPE", "x11"),
        ("GIO_USE_VFS", "local"),
        ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ]);
    command
}

struct Server {
    name: String,
    process: Process,
    stderr: Tail,
}

impl Server {
    fn start(mut command: Command, package: &str) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = confinement::spawn(command).map_err(|error| {
            let next_step = format!("Install it: sudo apt-get install {package}");
            Error::new(Code::DeviceUnavailable, format!("could not start {name}: {error}"), next_step)
        })?;
        Ok(Self { name, stderr: Tail::of(process.child.stderr.take()), process })
    }

    fn await_that<T>(&self, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        let probe = || if self.process.exit().is_some() { Err(self.failure()) } else { probe() };
        poll(START_LIMIT, probe)?.ok_or_else(|| self.failure())
    }

    /// Waits for the line by which it says that it is ready. Its stdout stays open, since what it starts may write there.
    fn await_line(&mut self) -> Result<()> {
        let (mut stdout, mut line) = (self.process.child.stdout.take().map(BufReader::new), String::new());
        let read = stdout.as_mut().map(|stdout| stdout.read_line(&mut line));
        Tail::of(stdout);
        if matches!(read, Some(Ok(1..))) { Ok(()) } else { Err(self.failure()) }
    }

    fn failure(&self) -> Error {
        let message = format!("{} did not start: {}", self.name, self.stderr.last_words());
        Error::new(Code::DeviceUnavailable, message, "Run `deskcap doctor`.")
    }
}
