//! The bundle writer: plans an export, writes it beside its destination, and publishes it by one rename.

use crate::{Interrupt, Meter, Stage, host, prober};
use deskcap_core::error::{Code, Error, OrLog, Result};
use deskcap_core::paths::{self, from_text, to_text};
use deskcap_core::phrase;
use deskcap_exporters::{BundleFile, Options, Report, Twin};
use deskcap_readers::capture_folder::CaptureFolder;
use deskcap_readers::output::check_apart;
use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
use std::fs;
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub struct Export {
    pub capture: PathBuf,
    pub destination: PathBuf,
    /// Where the withheld files are copied.
    pub withheld_copy: Option<PathBuf>,
    pub options: Options,
    pub interrupt: Interrupt,
}

impl Export {
    /// It blocks.
    pub fn run(&self) -> Result<Report> {
        self.run_metered(|_, _| Stage::default())
    }

    pub fn run_metered(&self, meter: Meter) -> Result<Report> {
        let destination = replaceable(&self.destination)?;
        check_apart(&self.destination, [])?;
        deskcap_exporters::check_location(self.options.target, &destination)?;
        let copy = self.withheld_copy.as_deref().map(replaceable).transpose()?;
        if copy
            .as_ref()
            .is_some_and(|copy| paths::is_within(copy, &destination) || paths::is_within(&destination, copy))
        {
            let message = "the withheld files would be copied into the bundle, or the bundle among them";
            return Err(Error::new(
                Code::Withhold,
                message,
                phrase!["Give ", WithheldCopy, " a folder apart from the bundle."],
            ));
        }
        let planning = meter("planning the bundle", None);
        let mut capture = CaptureFolder::open(&self.capture)?;
        prober::ask_again(&mut capture, &self.interrupt)?;
        let bundle = deskcap_exporters::export(&capture, &self.options)?;
        drop(planning);
        let writing = meter("writing files", Some(bundle.files.len() + bundle.withheld_copies.len()));
        let staged = self.stage(&bundle.files, &destination, 0o644, &writing)?;
        link(&bundle.twins, staged.path()).map_err(|error| Error::io(format!("write {destination}"), error))?;
        let staged_copy =
            copy.as_ref().map(|copy| self.stage(&bundle.withheld_copies, copy, 0o600, &writing)).transpose()?;
        self.interrupt.check()?;
        if let Some((staged, copy)) = staged_copy.zip(copy.as_ref()) {
            publish(staged, copy)?;
        }
        publish(staged, &destination).inspect_err(|_| drop(copy.map(|copy| fs::remove_dir_all(from_text(&copy)))))?;
        Ok(bundle.report)
    }

    /// Writes the files into a hidden folder on the destination's file system, which is removed when it is dropped.
    fn stage(&self, files: &[BundleFile], destination: &str, mode: u32, writing: &Stage) -> Result<Staged> {
        let failed = |error| Error::io(format!("write {destination}"), error);
        let destination = from_text(destination);
        let nearest = destination.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("/"));
        let staged = Staged::new(nearest).map_err(failed)?;
        for file in files {
            self.interrupt.check()?;
            writing.advance(1);
            let path = staged.path().join(from_text(&file.path));
            let mut options = fs::File::options();
            options.write(true).create_new(true).mode(if file.executable { 0o755 } else { mode });
            fs::create_dir_all(path.parent().unwrap_or(staged.path()))
                .and_then(|()| options.open(&path)?.write_all(&file.bytes))
                .map_err(failed)?;
        }
        Ok(staged)
    }
}

/// A hidden folder that is locked while its export lives, by which the next tells it from one that a kill left behind.
struct Staged {
    folder: tempfile::TempDir,
    _lock: fs::File,
}

impl Staged {
    const PREFIX: &str = ".deskcap-";
    const RANDOM_CHARACTERS: usize = 6;

    fn new(parent: &Path) -> std::io::Result<Self> {
        // So that no other export sees the new folder before it is locked. Not every file system has locks.
        let turn = fs::File::open(parent).and_then(|open| open.lock().map(|()| open));
        if turn.is_ok() {
            Self::remove_abandoned(parent).or_log("remove what a killed export left");
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(Self::PREFIX).rand_bytes(Self::RANDOM_CHARACTERS).permissions(fs::Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        let lock = fs::File::open(&folder)?;
        lock.try_lock().or_log("lock an export's folder");
        Ok(Self { folder, _lock: lock })
    }

    fn remove_abandoned(parent: &Path) -> std::io::Result<()> {
        let is_ours = |entry: &fs::DirEntry| {
            let random = entry.file_name().to_str().and_then(|name| name.strip_prefix(Self::PREFIX).map(str::len));
            let is_private = |facts: fs::Metadata| facts.is_dir() && facts.permissions().mode() & 0o777 == 0o700;
            random == Some(Self::RANDOM_CHARACTERS) && entry.metadata().is_ok_and(is_private)
        };
        let paths = fs::read_dir(parent)?.flatten().filter(is_ours).map(|entry| entry.path());
        paths
            .filter(|path| fs::File::open(path).is_ok_and(|open| open.try_lock().is_ok()))
            .try_for_each(fs::remove_dir_all)
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Gives files their second names: by a hard link, or by a copy where the file system has none.
fn link(twins: &[Twin], root: &Path) -> std::io::Result<()> {
    twins.iter().try_for_each(|twin| {
        let (original, path) = (root.join(from_text(&twin.original)), root.join(from_text(&twin.path)));
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::hard_link(&original, &path).or_else(|_| fs::copy(&original, &path).map(drop))
    })
}

/// The physical path of a folder that is new or empty.
pub fn vacant(folder: &Path) -> Result<String> {
    let absolute = std::path::absolute(folder)
        .map_err(|_| Error::new(Code::Usage, "a folder's name is empty", "Name a folder."))?;
    let physical = host::physical(&host::absolute(&to_text(absolute), "/"));
    if host::exists(&physical) && !fs::read_dir(from_text(&physical)).is_ok_and(|mut entries| entries.next().is_none())
    {
        let message = format!("{} exists and is not an empty folder", to_text(folder));
        return Err(Error::new(Code::OutputNotEmpty, message, "Name a new folder, or an empty one."));
    }
    Ok(physical)
}

/// The same, for a folder that a rename must put in place.
fn replaceable(folder: &Path) -> Result<String> {
    let physical = vacant(folder)?;
    let facts = statx(CWD, from_text(&physical), AtFlags::empty(), StatxFlags::empty());
    if facts.is_ok_and(|facts| facts.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)) {
        let message = format!("{} is a mount point, so it cannot appear whole by a rename", to_text(folder));
        return Err(Error::new(Code::OutputPath, message, "Name a new folder inside it."));
    }
    Ok(physical)
}

fn publish(mut staged: Staged, destination: &str) -> Result<()> {
    let path = from_text(destination);
    fs::create_dir_all(path.parent().unwrap_or(&path))
        .and_then(|()| fs::rename(staged.path(), &path))
        .map_err(|error| Error::io(format!("publish {destination}"), error))?;
    staged.folder.disable_cleanup(true);
    Ok(())
}
