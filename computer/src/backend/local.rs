//! A bubblewrap sandbox around the host's own programs. Its home and `/tmp` are memory, so it leaves nothing on disk.

use super::{Backend, NOBODY, RESIDENT, host_system, spawn_piped};
use crate::{Call, HOME, Spec};
use command_fds::{CommandFdExt, FdMapping};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::{paths, service};
use deskcap_exporters::image::system_files;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

const PROGRAM: &str = "/run/deskcap";
/// A read-only folder still opens the sockets in it, so none is listed in which a server keeps one.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/sys/devices/system/cpu",
    "/var/cache/fontconfig",
    "/var/lib/aspell",
    "/var/lib/dictionaries-common",
    "/var/lib/ghostscript",
    "/var/lib/libreoffice",
    "/var/lib/texmf",
    "/var/spool/libreoffice",
];
/// What a capture reads to name the application's package.
const PACKAGES: &[&str] = &["/var/lib/dpkg", "/var/lib/apt/lists", "/var/cache/apt"];
/// apt's sources can hold a password.
const APT_SETTINGS: &str = "/etc/apt";
const MACHINE_ID: &str = "0000000000000000000000000de5c0de\n";
/// The files that would tell of the host and its users.
const REPLACED: &[(&str, &str)] = &[
    (
        "/etc/passwd",
        "root:x:0:0::/root:/bin/sh\nuser:x:1000:1000:user:/home/user:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
    ),
    ("/etc/group", "root:x:0:\nuser:x:1000:\nnogroup:x:65534:\n"),
    ("/etc/passwd-", ""),
    ("/etc/group-", ""),
    ("/etc/subuid", ""),
    ("/etc/subgid", ""),
    ("/etc/hostname", "localhost\n"),
    ("/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"),
    ("/etc/resolv.conf", ""),
    ("/etc/environment", ""),
    ("/etc/machine-id", MACHINE_ID),
];

pub fn sees(path: &str) -> bool {
    SYSTEM.iter().any(|folder| Path::new(path).starts_with(folder))
}

#[derive(Clone)]
pub struct Local {
    /// A folder that must stay out of sight even if it lies in a system folder.
    secret: Option<PathBuf>,
    sees_packages: bool,
    has_services: bool,
    /// The names of the applications.
    declared: Vec<String>,
    disk_mb: u64,
}

/// bubblewrap's arguments, and the descriptors that they name.
#[derive(Default)]
struct Sandbox {
    words: Vec<OsString>,
    descriptors: Vec<FdMapping>,
}

impl Sandbox {
    fn add(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.extend(words.into_iter().map(Into::into));
    }

    fn pass(&mut self, descriptor: impl Into<OwnedFd>) -> String {
        let child_fd = 3 + self.descriptors.len() as i32;
        self.descriptors.push(FdMapping { parent_fd: descriptor.into(), child_fd });
        child_fd.to_string()
    }

    fn file(&mut self, path: &str, content: &str) -> io::Result<()> {
        let mut file = File::from(rustix::fs::memfd_create("content", rustix::fs::MemfdFlags::CLOEXEC)?);
        file.write_all(content.as_bytes()).and_then(|()| file.rewind())?;
        let number = self.pass(file);
        self.add(["--perms", "0644", "--ro-bind-data", &number, path]);
        Ok(())
    }

    /// Adds files to the read-only system. The nearest folder that the host has is made anew, with all that it held.
    fn system_files(&mut self, files: &[(&str, &str)]) -> io::Result<()> {
        let holder =
            |path: &str| Path::new(path).ancestors().skip(1).find(|folder| folder.is_dir()).map(paths::to_text);
        let mut holders: Vec<String> = files.iter().filter_map(|own| holder(own.0)).collect();
        holders.sort();
        holders.dedup();
        for folder in &holders {
            self.add(["--tmpfs", folder]);
            for path in std::fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
                match std::fs::read_link(&path) {
                    Ok(target) => self.add(["--symlink".as_ref(), target.as_os_str(), path.as_os_str()]),
                    Err(_) => self.add(["--ro-bind-try".as_ref(), path.as_os_str(), path.as_os_str()]),
                }
            }
        }
        files.iter().try_for_each(|(path, content)| self.file(path, content))?;
        holders.iter().for_each(|folder| self.add(["--remount-ro", folder]));
        Ok(())
    }

    /// The path by which the sandbox runs this very binary, without being able to change it.
    fn own_program(&mut self, is_root: bool) -> io::Result<String> {
        let (file, path) = (File::open("/proc/self/exe")?, std::env::current_exe()?);
        if is_root && file.metadata()?.permissions().mode() & 0o7 == 0o5 {
            // `nobody` may not be let into the folder that holds it, and has no right to the file but to run it.
            return Ok(format!("/proc/self/fd/{}", self.pass(file)));
        }
        if !is_root && path.is_file() {
            self.add(["--ro-bind".as_ref(), path.as_os_str(), PROGRAM.as_ref()]);
        } else {
            let number = self.pass(file);
            self.add(["--perms", "0555", "--ro-bind-data", &number, PROGRAM]);
        }
        Ok(PROGRAM.to_owned())
    }
}

impl Local {
    pub fn of(spec: &Spec) -> Self {
        let furnishing = spec.source.furnishing();
        Self {
            secret: spec.source.bundle().map(|bundle| bundle.folder.clone()),
            sees_packages: spec.source.is_for_capture(),
            has_services: !furnishing.services.is_empty(),
            declared: host_system::declared_names(&furnishing),
            disk_mb: spec.limits.disk_mb,
        }
    }

    fn sandbox(&self, is_root: bool) -> io::Result<Sandbox> {
        let mut sandbox = Sandbox::default();
        sandbox.add("--unshare-all --unshare-user --uid 1000 --gid 1000 --hostname localhost".split(' '));
        sandbox.add("--as-pid-1 --new-session --clearenv --proc /proc --dev /dev".split(' '));
        sandbox.add(["--setenv", "PATH", crate::PATH, "--chdir", HOME]);
        let packages = if self.sees_packages { PACKAGES } else { &[] };
        for folder in SYSTEM.iter().chain(packages) {
            match std::fs::read_link(folder) {
                Ok(target) if target.starts_with("usr") || target.starts_with("/usr") => {
                    sandbox.add(["--symlink".as_ref(), target.as_os_str(), folder.as_ref()]);
                }
                _ => sandbox.add(["--ro-bind-try", folder, folder]),
            }
        }
        sandbox.system_files(&system_files(&self.declared))?;
        for program in host_system::undeclared_terminals(&self.declared).iter().filter(|own| sees(own)) {
            sandbox.add(["--ro-bind", "/dev/null", program]);
        }
        let home = std::env::var_os("HOME").and_then(|home| Path::new(&home).canonicalize().ok());
        let apt = (!self.sees_packages).then(|| PathBuf::from(APT_SETTINGS));
        let homes = Path::new("/home").canonicalize().ok();
        for folder in [&self.secret, &home, &homes, &apt].into_iter().flatten() {
            let is_shown = SYSTEM.iter().any(|system| folder.starts_with(system) && folder != Path::new(system));
            if is_shown && folder.is_dir() && !(is_root && is_closed_to_others(folder)) {
                sandbox.add(["--tmpfs".as_ref(), folder.as_os_str()]);
            }
        }
        for (path, content) in REPLACED {
            if Path::new(path).symlink_metadata().is_ok_and(|facts| facts.is_file()) {
                sandbox.file(path, content)?;
            }
        }
        sandbox.file("/var/lib/dbus/machine-id", MACHINE_ID)?;
        let (services, size) = (format!("/{}", service::FOLDER), self.disk_mb.saturating_mul(1 << 20).to_string());
        let writable = [(HOME, "0755"), ("/tmp", "1777"), ("/dev/shm", "1777")];
        for (folder, mode) in writable.into_iter().chain(self.has_services.then_some((&*services, "0755"))) {
            sandbox.add(["--size", &size].into_iter().filter(|_| host_system::can_size_folders()));
            sandbox.add(["--perms", mode, "--tmpfs", folder]);
        }
        sandbox.add(["--symlink", "/tmp", "/var/tmp"]);
        let program = sandbox.own_program(is_root)?;
        sandbox.add(["--remount-ro", "/", "--", &program, RESIDENT]);
        Ok(sandbox)
    }
}

/// Such a folder is hidden from `nobody` already, who could not even mount over it.
fn is_closed_to_others(folder: &Path) -> bool {
    folder.ancestors().skip(1).any(|above| above.metadata().is_ok_and(|facts| facts.permissions().mode() & 1 == 0))
}

impl Backend for Local {
    fn name(&self) -> &'static str {
        "local"
    }

    fn start(&mut self, _: &Call) -> Result<Child> {
        let is_root = rustix::process::geteuid().is_root();
        let sandbox = self.sandbox(is_root).map_err(|error| Error::io("prepare the sandbox", error))?;
        let mut command = Command::new("bwrap");
        command.args(sandbox.words).current_dir("/");
        command.fd_mappings(sandbox.descriptors).map_err(|error| Error::internal(error.to_string()))?;
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        spawn_piped(&mut command).map_err(|error| {
            let message = format!("could not start bwrap, which makes the sandbox: {error}");
            Error::new(Code::DeviceUnavailable, message, "Install it: sudo apt-get install bubblewrap")
        })
    }

    fn for_reader(&self) -> Box<dyn Backend> {
        Box::new(Self { sees_packages: false, ..self.clone() })
    }

    fn counts_processes_apart(&self) -> bool {
        host_system::counts_processes_apart()
    }

    fn can_overlap(&self) -> bool {
        true
    }

    fn advice(&self) -> String {
        "Run `deskcap doctor`: the sandbox needs unprivileged user namespaces, which AppArmor forbids by default on \
         Ubuntu 24.04 and most containers lack."
            .to_owned()
    }
}
