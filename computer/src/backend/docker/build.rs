//! Builds a recipe's image. It is named after all that goes into it, so one that exists is the right one.

use super::client::Client;
use crate::Call;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::from_text;
use deskcap_core::text::{printable, sha256, slug};
use deskcap_exporters::BundleFile;
use deskcap_exporters::image::{FAILURE_MARK, Recipe};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

const REPOSITORY: &str = "deskcap-computer";
const LOG_BYTES: usize = 16 << 10;
/// A download prints nothing while it runs.
const SILENCE: Duration = Duration::from_secs(3600);

/// Builds that ran side by side would each make the layers that they could share.
static TURN: Mutex<()> = Mutex::new(());

pub fn image(client: &Client, name: &str, recipe: &Recipe, options: &[String], call: &Call) -> Result<String> {
    let files = recipe.resident_context()?;
    let digests: Vec<_> = files.iter().map(|file| (&file.path, sha256(&file.bytes))).collect();
    let digest = sha256(format!("{digests:?} {options:?}").as_bytes());
    let image = format!("{REPOSITORY}:{}", slug(&format!("{} {}", slug(name, 60), &digest[..16]), 80));
    let exists = || client.output(&["images", "--quiet", &image], call).map(|id| !id.is_empty());
    if exists()? {
        return Ok(image);
    }
    let _turn = loop {
        if let Some(turn) = TURN.try_lock() {
            break turn;
        }
        call.report("waiting for another image to be built");
        call.sleep(Duration::from_secs(1))?;
    };
    if exists()? {
        return Ok(image);
    }

    call.report(&format!("building the image {image}"));
    let context = write(files).map_err(|error| Error::io("write the image's build context", error))?;
    let mut command = client.command();
    command.args(["build", "--force-rm", "--tag", &image]).args(options).arg(context.path());
    let mut log = Log::default();
    let is_built = client.run(&mut command, SILENCE, call, |_, line| {
        if !line.trim().is_empty() {
            let line = printable(&line);
            call.report(&line);
            log.add(line);
        }
    })?;
    if is_built { Ok(image) } else { Err(log.failure(name)) }
}

fn write(files: Vec<BundleFile>) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("deskcap-image-").tempdir()?;
    for file in files {
        let path = folder.path().join(from_text(&file.path));
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, &file.bytes)?;
        fs::set_permissions(path, Permissions::from_mode(if file.executable { 0o755 } else { 0o644 }))?;
    }
    Ok(folder)
}

/// The end of a build's output.
#[derive(Default)]
struct Log {
    lines: VecDeque<String>,
    bytes: usize,
}

impl Log {
    fn add(&mut self, line: String) {
        self.bytes += line.len() + 1;
        self.lines.push_back(line);
        while self.bytes > LOG_BYTES && self.lines.len() > 1 {
            self.bytes -= self.lines.pop_front().map_or(0, |line| line.len() + 1);
        }
    }

    fn failure(mut self, name: &str) -> Error {
        let cause = self.lines.iter().rev().find_map(|line| line.split_once(FAILURE_MARK));
        let cause = cause.map(|(_, cause)| format!(": {cause}")).unwrap_or_default();
        let log = self.lines.make_contiguous().join("\n");
        let next_step = deskcap_core::phrase![
            "Mend what it says. Name another base with ",
            BaseImage,
            " or DESKCAP_BASE_IMAGE, and give the \
                         build a proxy or the host's network with --build-option or DESKCAP_BUILD_OPTIONS."
        ];
        let message = format!("the image for {name} could not be built{cause}. The end of its log:\n{log}");
        Error::new(Code::ImageBuild, message, next_step)
    }
}
