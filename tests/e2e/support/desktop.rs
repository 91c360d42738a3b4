//! A private X11 desktop with a throwaway home, and a capture running on it.

use super::{DESKCAP, Ran, tool, wait_for, write};
use rustix::process::{Pid, Signal, geteuid, kill_process};
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const NOBODY: u32 = 65534;

/// A process that ends with the test.
pub struct Owned(pub Child);

impl Owned {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs the tools")))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    fn first_line(&mut self) -> String {
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next();
        line.expect("a server of the desktop exited before it was ready").unwrap()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            self.signal(Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

pub struct Desktop {
    pub window_manager: Option<Owned>,
    servers: Vec<Owned>,
    variables: Vec<(&'static str, String)>,
    as_nobody: bool,
    /// A name for the host that deskcap, and whatever it launches, will see.
    pub hostname: Option<&'static str>,
    /// Holds the home, and is itself outside it.
    pub root: PathBuf,
    pub home: PathBuf,
    _folder: tempfile::TempDir,
}

impl Desktop {
    /// Xvfb, Openbox and a session bus.
    pub fn start() -> Self {
        Self::servers(false).with_openbox()
    }

    /// The same for a user whom permissions bind: `nobody`, if the tests run as root.
    pub fn unprivileged() -> Self {
        Self::servers(geteuid().is_root()).with_openbox()
    }

    pub fn without_window_manager() -> Self {
        Self::servers(false)
    }

    fn servers(as_nobody: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "run", "bin"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        fs::set_permissions(root.join("run"), Permissions::from_mode(0o700)).unwrap();
        let at = |name: &str| root.join(name).display().to_string();
        let variables = vec![
            ("HOME", at("home")),
            ("XDG_RUNTIME_DIR", at("run")),
            ("PATH", format!("{}:/usr/bin:/bin", at("bin"))),
            ("LANG", "C.UTF-8".into()),
            ("NO_AT_BRIDGE", "1".into()),
            ("GIO_USE_VFS", "local".into()),
        ];
        let (home, servers) = (root.join("home"), Vec::new());
        let mut desktop =
            Self { window_manager: None, servers, variables, as_nobody, hostname: None, root, home, _folder: folder };
        if as_nobody {
            // The build folder may be closed to other users.
            tool(Command::new("cp").arg(DESKCAP).arg(desktop.root.join("deskcap")));
        }
        // Whoever starts the first X server owns the folder of sockets, so that is not left to `nobody`.
        let options = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1024x768x24"];
        let number = desktop.serve(Command::new("Xvfb").args(options));
        desktop.variables.push(("DISPLAY", format!(":{number}")));
        let address = format!("--address=unix:dir={}", desktop.root.join("run").display());
        let mut daemon = desktop.command("dbus-daemon");
        // It ignores HOME, and would offer the services of the real user's home.
        daemon.env("XDG_DATA_HOME", desktop.home.join(".local/share"));
        let bus = desktop.serve(daemon.args(["--session", "--print-address", &address]));
        desktop.variables.push(("DBUS_SESSION_BUS_ADDRESS", bus));
        desktop
    }

    /// Starts a server, and gives the line by which it says that it is ready.
    fn serve(&mut self, command: &mut Command) -> String {
        let mut server = Owned::spawn(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let line = server.first_line();
        self.servers.insert(0, server);
        line
    }

    fn with_openbox(mut self) -> Self {
        let mut openbox = self.command("openbox");
        openbox
            .args(["--startup", "touch ready"])
            .env("HOME", self.root.join("run"))
            .current_dir(self.root.join("run"));
        self.window_manager = Some(Owned::spawn(openbox.stdout(Stdio::null()).stderr(Stdio::null())));
        wait_for("Openbox", || self.root.join("run/ready").exists().then_some(()));
        self
    }

    /// Ends the X server, which was the first to start.
    pub fn end_display(&mut self) {
        self.servers.pop();
    }

    /// Sets a variable for the commands that are made from now on.
    pub fn set_variable(&mut self, name: &'static str, path: &Path) {
        self.variables.push((name, path.display().to_string()));
    }

    /// A command of the desktop's user, in the home, with nothing of the test's own environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(&self.home).stdin(Stdio::null());
        if self.as_nobody {
            // The user is given whatever the test has written so far. A running program's files may vanish meanwhile.
            super::run(Command::new("chown").args(["-hR", &format!("{NOBODY}:{NOBODY}")]).arg(&self.root));
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn deskcap(&self) -> Command {
        let program = if self.as_nobody { self.root.join("deskcap") } else { DESKCAP.into() };
        let Some(name) = self.hostname else { return self.command(program) };
        let mut command = self.command("bwrap");
        command.args(["--dev-bind", "/", "/", "--die-with-parent", "--unshare-uts", "--hostname", name]).arg(program);
        command
    }

    /// Puts a shell script first on the desktop's `PATH`.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let path = write(self.root.join("bin").join(name), format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Starts `deskcap capture` with a new output folder, and `arguments`.
    pub fn capture(&self, arguments: &[&dyn AsRef<OsStr>]) -> Capturing {
        self.capture_with(arguments, |command| command)
    }

    /// The same, after `adjust` has changed the command, say its environment.
    pub fn capture_with(
        &self,
        arguments: &[&dyn AsRef<OsStr>],
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Capturing {
        let logs = tempfile::tempdir_in(&self.root).unwrap().keep();
        let (folder, log) = (logs.join("capture"), |name| File::create(logs.join(name)).unwrap());
        let mut command = self.deskcap();
        command.args(["capture", "--output"]).arg(&folder).args(arguments);
        command.stdin(Stdio::piped()).stdout(log("stdout")).stderr(log("stderr"));
        Capturing { process: Owned::spawn(adjust(&mut command)), folder, logs }
    }

    /// Starts capturing Mousepad on `Documents/todo.txt`, and waits for its window. The file holds `water the plants`.
    #[track_caller]
    pub fn capture_todo_list(&self) -> (Capturing, PathBuf) {
        let document = write(self.home.join("Documents/todo.txt"), "water the plants\n");
        let mut capturing = self.capture(&[&"--desktop-entry", &"org.xfce.mousepad", &"--argument", &document]);
        capturing.wait_for_window();
        (capturing, document)
    }

    /// Types `text` at the end of the open `document`, and waits until it is saved.
    #[track_caller]
    pub fn append_and_save(&self, document: &Path, text: &str) {
        let (name, before) = (document.file_name().unwrap().to_str().unwrap(), fs::read_to_string(document).unwrap());
        self.wait_for_title(|title| title.contains(name));
        self.press("ctrl+End");
        self.type_text(text);
        self.press("ctrl+s");
        wait_for_content(document, &(before + text));
    }

    /// Waits until the window with the keyboard has a title that `fits`.
    pub fn wait_for_title(&self, fits: impl Fn(&str) -> bool) {
        let title = || super::run(self.command("xdotool").args(["getactivewindow", "getwindowname"]));
        wait_for("a window title", || Some(title()).filter(|ran| ran.status == 0 && fits(ran.stdout.trim_end())));
    }

    pub fn type_text(&self, text: &str) {
        self.wait_for_title(|_| true);
        tool(self.command("xdotool").args(["type", "--", text]));
    }

    /// Presses a chord such as `ctrl+s`.
    pub fn press(&self, keys: &str) {
        self.wait_for_title(|_| true);
        tool(self.command("xdotool").args(["key", keys]));
    }
}

pub struct Capturing {
    pub process: Owned,
    /// The `--output` folder.
    pub folder: PathBuf,
    logs: PathBuf,
}

impl Capturing {
    fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.join(name)).unwrap()).into_owned()
    }

    /// Waits for `text` on stderr.
    #[track_caller]
    pub fn wait_for_progress(&mut self, text: &str) {
        wait_for(text, || {
            let (exited, stderr) = (self.process.0.try_wait().unwrap(), self.log("stderr"));
            assert!(stderr.contains(text) || exited.is_none(), "the capture ended without {text:?}: {stderr}");
            stderr.contains(text).then_some(())
        });
    }

    #[track_caller]
    pub fn wait_for_window(&mut self) {
        self.wait_for_progress("window opened");
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Takes a checkpoint, and waits until it is acknowledged.
    #[track_caller]
    pub fn checkpoint(&mut self, name: &str) {
        self.send(&format!("checkpoint {name}"));
        self.wait_for_progress(&format!("checkpoint {name}: "));
    }

    pub fn stop(&mut self) -> Ran {
        self.send("stop");
        self.finish()
    }

    /// Waits for the capture to end by itself; its stdin stays open.
    pub fn finish(&mut self) -> Ran {
        let status = wait_for("the capture to end", || self.process.0.try_wait().unwrap());
        Ran { status: status.code().unwrap_or(-1), stdout: self.log("stdout"), stderr: self.log("stderr") }
    }
}

/// Waits until the file at `path` holds exactly `content`.
#[track_caller]
pub fn wait_for_content(path: &Path, content: &str) {
    wait_for(content, || fs::read_to_string(path).ok().filter(|found| found == content));
}
