//! Writing a result so that nothing is lost: by rename, and never over what it was made from.

use deskcap_core::capture::{CONTENT_FOLDER, JOURNAL_FILE, RECORD_FILE};
use deskcap_core::demonstration;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::to_text;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// After a failure or a kill, the file is whole: the old one or the new. A link in its place is replaced, not followed.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let kept = path.symlink_metadata().ok().filter(fs::Metadata::is_file).map(|own| own.permissions());
    replace_as(path, content.as_ref(), kept.map_or(0o666, |own| own.mode()))
}

/// The same, with a mode from which the umask is taken.
pub fn replace_as(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut staged = tempfile::Builder::new().permissions(fs::Permissions::from_mode(mode)).tempfile_in(folder)?;
    staged.write_all(content).and_then(|()| staged.as_file().sync_data())?;
    staged.persist(path).map(drop).map_err(|failure| failure.error)
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// With the links resolved, as far as the path exists.
fn physical(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(resolved).unwrap_or(path.clone())
}

fn is_part_of_a_capture(path: &Path) -> bool {
    let own = [RECORD_FILE, JOURNAL_FILE, CONTENT_FOLDER, demonstration::FILE, demonstration::SCREENS_FOLDER];
    let is_capture =
        |folder: &Path| folder.join(CONTENT_FOLDER).is_dir() && own[..2].iter().any(|name| folder.join(name).exists());
    path.ancestors().any(|place| own.iter().any(|name| place.ends_with(name)) && place.parent().is_some_and(is_capture))
}

/// Refuses an output that is one of the `inputs`, lies in one, or is among a capture's own files.
pub fn check_apart<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let target = physical(output);
    let problem = match inputs.into_iter().map(physical).find(|input| target.starts_with(input)) {
        Some(input) if input == target => "is one of the inputs".to_owned(),
        Some(input) => format!("lies in {}, which is one of the inputs", to_text(input)),
        None if is_part_of_a_capture(&target) => "is a part of a capture".to_owned(),
        None => return Ok(()),
    };
    Err(Error::new(
        Code::OutputPath,
        format!("{} {problem}, and would be spoiled", to_text(output)),
        "Write to another place.",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_may_stand_beside_its_inputs_and_not_in_their_place() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| scratch.path().join(path);
        ["home", "capture/content"].iter().for_each(|folder| fs::create_dir_all(at(folder)).unwrap());
        ["task.json", "capture/capture.json"].iter().for_each(|file| fs::write(at(file), "").unwrap());
        std::os::unix::fs::symlink("home", at("link")).unwrap();
        let is_apart = |output| check_apart(&at(output), [&*at("home"), &*at("task.json")]).is_ok();
        for output in ["task.json", "home/new/a", "link/a", "capture/capture.json", "capture/content/a"] {
            assert!(!is_apart(output), "{output}");
        }
        assert!(["other.json", "home2/a", "capture/task.json"].into_iter().all(is_apart));
    }
}
