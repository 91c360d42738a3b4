//! What this machine lacks, and the command that mends it.

use crate::sampler::WindowWatch;
use crate::tool::{NOT_INSTALLED, Tools};
use crate::{host, prober};
use deskcap_core::paths;
use serde::Serialize;

const COMPUTER: &str = "a sandboxed local computer";
pub const ENGINE_CLIENT_VARIABLE: &str = "DESKCAP_DOCKER_COMMAND";

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
    pub needed_for: &'static str,
    /// Whether `capture` cannot run without it. The others are advice.
    pub required: bool,
    /// A shell command, given when the check fails.
    pub fix: Option<String>,
}

impl Check {
    /// Whether a local computer cannot start without it.
    pub fn is_for_computers(&self) -> bool {
        self.needed_for == COMPUTER
    }
}

/// What was found, or what is wrong and the command that mends it.
type Finding = Result<String, (String, String)>;

fn lacking(detail: impl Into<String>, fix: impl Into<String>) -> Finding {
    Err((detail.into(), fix.into()))
}

/// Runs every check. Blocks, and changes nothing.
pub fn examine() -> Vec<Check> {
    let check = |name, needed_for, finding: Finding| {
        let (detail, fix) = finding.map_or_else(|(detail, fix)| (detail, Some(fix)), |detail| (detail, None));
        Check { name, ok: fix.is_none(), detail, needed_for, required: needed_for == "capture", fix }
    };
    let (display, window_manager) = desktop();
    let setting = |name: &str| std::fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/"))).ok();
    vec![
        check("display", "capture", display),
        check("window_manager", "capture", window_manager),
        check("proc", "capture", proc()),
        check("home", "capture", host::home().or_else(|error| lacking(error.message, "unset HOME; export HOME=~"))),
        check("wayland", "seeing every window", wayland()),
        check("dpkg", "naming the application's package", programs(&["dpkg-query"], "dpkg")),
        check("apt", "finding the package's source", programs(&["apt-cache", "apt-config"], "apt")),
        check("package_lists", "finding the package's source", package_lists()),
        check("gpgv", "verifying a vendor's repository", programs(&["gpgv"], "gpgv")),
        check("temporary_folder", "reading databases", temporary_folder()),
        check("user_namespaces", COMPUTER, user_namespaces(setting).and_then(trial_sandbox)),
        check("bubblewrap", COMPUTER, programs(&["bwrap"], "bubblewrap")),
        check("desktop", COMPUTER, programs(&["Xvfb", "openbox", "dbus-daemon"], "xvfb openbox dbus")),
        check("accessibility", "a computer's accessibility tree", service("org.a11y.Bus", "at-spi2-core")),
        check("dconf", "saving GNOME settings on a computer", service("ca.desrt.dconf", "dconf-service")),
        check("panel", "a computer with several applications", programs(&["tint2"], "tint2")),
        check("ffmpeg", "the witness's video", programs(&["ffmpeg"], "ffmpeg")),
        check("docker", "a computer in a container", engine()),
    ]
}

fn desktop() -> (Finding, Finding) {
    let start_manager = "sudo apt-get install openbox && (openbox &)";
    match WindowWatch::start() {
        Err(error) => (
            lacking(error.message, "sudo apt-get install xvfb && (Xvfb :99 &) && export DISPLAY=:99"),
            lacking("there is no display to look on", start_manager),
        ),
        Ok(watch) => {
            let fault = watch.table().fault.take();
            let listed = || Ok("it lists its windows (EWMH)".to_owned());
            let display = Ok(host::variable("DISPLAY").unwrap_or_default());
            (display, fault.map_or_else(listed, |fault| lacking(fault.message, start_manager)))
        }
    }
}

fn wayland() -> Finding {
    if host::variable("WAYLAND_DISPLAY").is_none() {
        return Ok("applications are not offered a Wayland display".to_owned());
    }
    lacking(
        "this is a Wayland session, in which only the windows of XWayland can be seen",
        "unset WAYLAND_DISPLAY; export GDK_BACKEND=x11 QT_QPA_PLATFORM=xcb",
    )
}

fn proc() -> Finding {
    match procfs::process::Process::myself().and_then(|process| process.stat()) {
        Ok(stat) if stat.pid.unsigned_abs() == std::process::id() => Ok("processes can be read".to_owned()),
        _ => lacking("/proc does not show this process", "sudo mount -t proc proc /proc"),
    }
}

fn programs(names: &[&str], package: &str) -> Finding {
    let search = host::search_path();
    let find = |name: &&str| {
        let found = search.split(':').map(|folder| paths::join(folder, name)).find(|path| host::is_executable(path));
        found.ok_or_else(|| (format!("{name} is not on the PATH"), format!("sudo apt-get install {package}")))
    };
    Ok(names.iter().map(find).collect::<Result<Vec<_>, _>>()?.join(", "))
}

fn service(name: &str, package: &str) -> Finding {
    let file = format!("/usr/share/dbus-1/services/{name}.service");
    if host::exists(&file) {
        Ok(file)
    } else {
        lacking(format!("there is no {file}"), format!("sudo apt-get install {package}"))
    }
}

/// The container engine's command-line client.
pub fn engine_client() -> String {
    host::variable(ENGINE_CLIENT_VARIABLE).unwrap_or_else(|| "docker".to_owned())
}

fn engine() -> Finding {
    let client = engine_client();
    match Tools::default().output(&client, &["version", "--format", "{{.Server.Version}}"]) {
        Ok(version) => Ok(format!("{client} has an engine of version {}", version.trim())),
        Err(problem) if problem.ends_with(NOT_INSTALLED) => lacking(problem, "sudo apt-get install docker.io"),
        Err(problem) if problem.contains("permission denied") => {
            lacking(problem, "sudo usermod -aG docker \"$USER\" && newgrp docker")
        }
        Err(problem) => lacking(problem, "sudo systemctl start docker"),
    }
}

fn package_lists() -> Finding {
    if prober::package_lists_present() {
        return Ok("apt has package lists".to_owned());
    }
    lacking("apt has no package lists", "sudo apt-get update")
}

fn temporary_folder() -> Finding {
    let folder = paths::to_text(std::env::temp_dir());
    match tempfile::tempfile() {
        Ok(_) => Ok(folder),
        Err(error) => lacking(format!("{folder} cannot be written: {error}"), "export TMPDIR=\"$(mktemp -d -p ~)\""),
    }
}

fn user_namespaces(setting: impl Fn(&str) -> Option<String>) -> Finding {
    // Each switch, the value that forbids, one that allows, and who forbids.
    let switches = [
        ("kernel.apparmor_restrict_unprivileged_userns", "1", "0", "AppArmor, as is the default on Ubuntu 24.04"),
        ("kernel.unprivileged_userns_clone", "0", "1", "the kernel"),
        ("user.max_user_namespaces", "0", "15000", "a limit of none"),
    ];
    match switches.iter().find(|(name, forbids, ..)| setting(name).is_some_and(|value| value.trim() == *forbids)) {
        Some((name, forbids, allows, who)) => lacking(
            format!("unprivileged user namespaces are forbidden by {who} ({name}={forbids})"),
            format!("sudo sysctl -w {name}={allows}"),
        ),
        None => Ok("no kernel setting forbids unprivileged user namespaces".to_owned()),
    }
}

/// A container can forbid what no setting does, so the sandbox is tried. Without bubblewrap, `untried` stands.
fn trial_sandbox(untried: String) -> Finding {
    let words: Vec<&str> =
        "--unshare-all --unshare-user --ro-bind / / --proc /proc --dev /dev true".split(' ').collect();
    match Tools::default().output("bwrap", &words) {
        Ok(_) => Ok("a trial sandbox started".to_owned()),
        Err(problem) if problem.ends_with(NOT_INSTALLED) => Ok(untried),
        Err(problem) => lacking(
            format!("{problem}; if this is a container, start it with the options below"),
            "docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
             --security-opt systempaths=unconfined IMAGE",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_apparmor_switch_is_named() {
        let (detail, fix) = user_namespaces(|_| Some("1\n".to_owned())).unwrap_err();
        assert!(detail.contains("AppArmor") && detail.contains("Ubuntu 24.04"), "{detail}");
        assert_eq!(fix, "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0");
        assert!(user_namespaces(|_| None).is_ok());
    }
}
