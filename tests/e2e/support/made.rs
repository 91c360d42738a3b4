//! A capture folder that a test writes itself: the application `pen`, run by `ada` with `~/Documents` selected.

use super::{DESKCAP, Ran, run, tool, write};
use deskcap_core::capture::*;
use deskcap_core::paths::join;
use deskcap_core::text::sha256;
use serde_json::json;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const HOME: &str = "/home/ada";
pub const HOST: &str = "e81232be457d";

pub struct Made {
    pub record: Capture,
    present: HashMap<String, FileFacts>,
    folder: tempfile::TempDir,
}

/// A path from the home, or an absolute one.
pub fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.into() } else { join(HOME, path) }
}

pub fn spelling(path: &str, physical: &str) -> Spelling {
    Spelling { path: absolute(path), physical: absolute(physical) }
}

pub fn architecture() -> &'static str {
    if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" }
}

/// The file `out` that a shell script writes, given `input` as the file `in`.
pub fn made_by(script: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("in"), input);
    tool(Command::new("sh").args(["-ec", script]).current_dir(&folder));
    std::fs::read(folder.path().join("out")).unwrap()
}

pub fn dconf(keys: &str) -> Vec<u8> {
    made_by("mkdir d; mv in d/keys; dconf compile out d", keys)
}

pub fn sqlite(statements: &str) -> Vec<u8> {
    made_by("sqlite3 out <in", statements)
}

impl Made {
    pub fn new() -> Self {
        let places = |paths: &[&str]| paths.iter().map(|path| spelling(path, path)).collect::<Vec<_>>();
        let entry =
            DesktopEntry { id: "pen".into(), name: Some("Pen".into()), exec: "pen %F".into(), ..Default::default() };
        let noble = Release { distribution: "ubuntu".into(), codename: "noble".into() };
        let package = DebPackage {
            name: "pen".into(),
            version: "1.0".into(),
            archive: Some(noble.clone()),
            package_lists_present: true,
            ..Default::default()
        };
        let record = json!({
            "format_version": FORMAT_VERSION, "operation": OPERATION, "predicate_type": PREDICATE_TYPE,
            "host": {"platform": "linux", "architecture": architecture(), "display": ":0", "home": HOME,
                     "physical_home": HOME, "hostname": HOST, "user": "ada", "release": noble},
            "application": Application {
                desktop_entry: Some(entry),
                command: vec!["pen".into()],
                working_directory: HOME.into(),
                executable: Executable { path: "/usr/bin/pen".into(), resolved: "/usr/bin/pen".into() },
                package: Package::Deb(Box::new(package)),
                ..Default::default()
            },
            "session": {"started_at_ms": 0, "duration_ms": 1, "end_reason": "stop", "processes": [], "windows": [],
                        "window_match": {"instance": "pen", "class": "Pen"}, "open_files": [], "stderr": "",
                        "cleanup_verified": true},
            "state": State {
                content_roots: vec![HOME.into()],
                state_directories: places(&[".config/pen", ".local/share/pen", ".pen"]),
                selected_paths: places(&["Documents"]),
                ..Default::default()
            },
            "limitations": [],
        });
        let record = serde_json::from_value(record).unwrap();
        Self { record, present: HashMap::new(), folder: tempfile::tempdir().unwrap() }.checkpoint(BASELINE)
    }

    /// What is recorded from here on belongs to this checkpoint.
    pub fn checkpoint(mut self, name: &str) -> Self {
        self.record.state.checkpoints.push(Checkpoint { name: name.into(), ..Default::default() });
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut Capture)) -> Self {
        change(&mut self.record);
        self
    }

    pub fn with_package(mut self, change: impl FnOnce(&mut DebPackage)) -> Self {
        let Package::Deb(package) = &mut self.record.application.package else { panic!("not a package") };
        change(package);
        self
    }

    pub fn titled(self, title: &str) -> Self {
        let window = Window { titles: vec![title.into()], belongs_to_application: true, ..Default::default() };
        self.with(|record| record.session.windows.push(window))
    }

    fn latest(&mut self) -> &mut Checkpoint {
        self.record.state.checkpoints.last_mut().unwrap()
    }

    fn change(&mut self, path: &str, after: Option<(FileType, u32)>) {
        let path = absolute(path);
        let after = after.map(|(file_type, mode)| FileFacts { file_type, size: 0, mode, modified_ms: 0, sha256: None });
        let before = self.present.remove(&path);
        self.present.extend(after.clone().map(|facts| (path.clone(), facts)));
        let kind = match (&before, &after) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        if self.latest().name != BASELINE {
            let change = PathChange { path, kind, before, after, in_state_directory: false, held_open: false };
            self.latest().changes.push(change);
        }
    }

    /// Puts bytes in the content store, and gives their digest.
    pub fn keep(&self, bytes: impl AsRef<[u8]>) -> String {
        let digest = sha256(bytes.as_ref());
        write(self.path("capture/content").join(&digest), bytes);
        digest
    }

    pub fn file(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.file_with_mode(path, bytes, 0o644)
    }

    pub fn file_with_mode(mut self, path: &str, bytes: impl AsRef<[u8]>, mode: u32) -> Self {
        self.change(path, Some((FileType::File, mode)));
        let kept =
            Retained { path: absolute(path), sha256: self.keep(&bytes), size: bytes.as_ref().len() as u64, mode };
        self.latest().retained.push(kept);
        self
    }

    pub fn folder(mut self, path: &str, mode: u32) -> Self {
        self.change(path, Some((FileType::Directory, mode)));
        if self.latest().name == BASELINE {
            self.latest().folders.push(Folder { path: absolute(path), mode });
        }
        self
    }

    pub fn too_large(mut self, path: &str) -> Self {
        self.change(path, Some((FileType::File, 0o644)));
        self.latest().omitted.push(Omitted { path: absolute(path), reason: Omission::TooLarge });
        self
    }

    pub fn deleted(mut self, path: &str) -> Self {
        self.change(path, None);
        self
    }

    /// A path in the test's own folder, which holds `capture`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes the record, and gives a command that runs in the test's folder.
    pub fn command(&self, program: &str) -> Command {
        write(self.path("capture/capture.json"), serde_json::to_vec(&self.record).unwrap());
        let mut command = Command::new(program);
        command.current_dir(&self.folder);
        command
    }

    pub fn deskcap(&self, arguments: &[&str]) -> Ran {
        run(self.command(DESKCAP).args(arguments))
    }
}
