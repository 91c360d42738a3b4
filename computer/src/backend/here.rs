//! No sandbox: the container in which deskcap runs is itself the computer.

use super::{Backend, RESIDENT, spawn_piped};
use crate::{Call, HOME};
use deskcap_core::error::{Code, Error, Result};
use rustix::process::{DumpableBehavior, geteuid, set_dumpable_behavior};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

const SCRATCH: [&str; 5] = [HOME, "/@services", "/tmp", "/var/tmp", "/dev/shm"];

pub struct Here {
    /// What the scratch folders held before the first start, which a reset leaves.
    kept: Vec<PathBuf>,
}

fn scratch_entries() -> impl Iterator<Item = PathBuf> {
    SCRATCH.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path())
}

impl Here {
    /// A reset empties the home, so one that holds anything is refused.
    pub fn claim() -> Result<Self> {
        let is_own = fs::metadata(HOME).is_ok_and(|facts| facts.uid() == geteuid().as_raw());
        if geteuid().is_root() || !is_own || scratch_entries().any(|path| path.starts_with(HOME)) {
            let message =
                format!("the backend `here` needs an empty {HOME} that belongs to this user, who is not root");
            return Err(Error::new(
                Code::Usage,
                message,
                "Use it only in a container made for it; elsewhere leave --backend out.",
            ));
        }
        // The application runs as the same user, and must not read the tokens out of this process.
        set_dumpable_behavior(DumpableBehavior::NotDumpable).map_err(|error| Error::io("guard this process", error))?;
        Ok(Self { kept: scratch_entries().collect() })
    }
}

/// Even what the application has made read-only. No link is followed.
fn remove(path: &Path) -> std::io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
    fs::remove_dir(path)
}

impl Backend for Here {
    fn name(&self) -> &'static str {
        "here"
    }

    fn start(&mut self, _: &Call) -> Result<Child> {
        let is_own = |path: &PathBuf| path.symlink_metadata().is_ok_and(|facts| facts.uid() == geteuid().as_raw());
        fs::set_permissions(HOME, fs::Permissions::from_mode(0o755))
            .and_then(|()| {
                scratch_entries()
                    .filter(|path| !self.kept.contains(path))
                    .filter(is_own)
                    .try_for_each(|path| remove(&path))
            })
            .map_err(|error| Error::io("empty the home and /tmp", error))?;
        let mut command = Command::new("/proc/self/exe");
        command.arg(RESIDENT).env_clear().env("PATH", crate::PATH).current_dir(HOME);
        spawn_piped(&mut command).map_err(|error| Error::io("start the desktop", error))
    }

    fn for_reader(&self) -> Box<dyn Backend> {
        super::unsandboxed()
    }

    fn advice(&self) -> String {
        "Check that the image has xvfb, openbox and dbus.".to_owned()
    }
}
