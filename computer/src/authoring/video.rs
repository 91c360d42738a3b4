//! A recording of the screen: each change is kept as a PNG, and ffmpeg joins them at the end.

use crate::wire::Watch;
use crate::{Call, Desktop};
use deskcap_core::error::{Error, OrLog, Result};
use parking_lot::Mutex;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

const INTERVAL_MS: u64 = 200;
const MAX_BYTES: usize = 1 << 30;
/// An agent may think for minutes, and nobody wants to watch that.
const LONGEST_STILL: Duration = Duration::from_secs(2);
const ENCODE_LIMIT: Duration = Duration::from_secs(600);

pub(super) struct Video {
    folder: tempfile::TempDir,
    frames: Arc<Mutex<Frames>>,
}

#[derive(Default)]
struct Frames {
    /// When each picture was taken. Its file is named by its place here.
    times: Vec<Instant>,
    bytes: usize,
    is_cut: bool,
}

impl Video {
    pub fn start(desktop: &mut Desktop) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Error::io("make a folder for the recording", error))?;
        let (path, frames) = (folder.path().to_owned(), Arc::<Mutex<Frames>>::default());
        let shared = frames.clone();
        desktop.watch(Watch { interval_ms: INTERVAL_MS, whole: true }, move |_, png| {
            let mut frames = shared.lock();
            frames.bytes += png.len();
            frames.is_cut = frames.is_cut
                || frames.bytes > MAX_BYTES
                || fs::write(path.join(format!("{}.png", frames.times.len())), png).is_err();
            if !frames.is_cut {
                frames.times.push(Instant::now());
            }
        })?;
        Ok(Self { folder, frames })
    }

    pub fn is_cut(&self) -> bool {
        self.frames.lock().is_cut
    }

    /// Writes an MP4, or says why there is none.
    pub fn encode(&self, file: &Path, call: &Call) -> Result<(), String> {
        let (times, mut list) = (self.frames.lock().times.clone(), String::new());
        for (number, time) in times.iter().enumerate() {
            let length = times.get(number + 1).map_or(LONGEST_STILL, |next| (*next - *time).min(LONGEST_STILL));
            list += &format!("file {number}.png\nduration {:.3}\n", length.as_secs_f64());
        }
        // The last duration counts only if a picture follows it.
        list += &format!("file {}.png\n", times.len().saturating_sub(1));
        let at = |name: &str| self.folder.path().join(name);
        let log = fs::write(at("list"), list)
            .and_then(|()| fs::File::create(at("log")))
            .map_err(|error| error.to_string())?;
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args("-v error -y -f concat -i list -vf fps=5,pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p".split(' '));
        ffmpeg.args("-preset veryfast -movflags +faststart film.mp4".split(' ')).current_dir(self.folder.path());
        let spawned = ffmpeg.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn();
        let mut child = spawned.map_err(|error| format!("ffmpeg could not be started ({error})"))?;
        let deadline = Instant::now() + ENCODE_LIMIT;
        while child.try_wait().is_ok_and(|status| status.is_none()) {
            if Instant::now() >= deadline || call.sleep(Duration::from_millis(20)).is_err() {
                child.kill().or_log("end ffmpeg");
            }
        }
        if !child.wait().is_ok_and(|status| status.success()) {
            return Err(format!(
                "ffmpeg did not finish ({})",
                fs::read_to_string(at("log")).unwrap_or_default().trim()
            ));
        }
        fs::copy(at("film.mp4"), file).map(drop).map_err(|error| format!("it could not be written ({error})"))
    }
}
